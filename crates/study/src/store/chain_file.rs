//! The file of one chain: its task, its record, and the states of the chain and its rivals.

use super::Definition;
use super::archive::{Reader, Writer, damaged};
use crate::map::Batches;
use crate::record::Record;
use cablefield_numerics::series::Series;
use cablefield_numerics::{Bits, Result, ensure};
use cablefield_sample::{Trial, Verdict, Warming};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::io::{self, Read, Seek};

/// The arrays of a series, in the order of [`Series::parts`].
const PARTS: [&str; 3] = ["first", "sums", "products"];

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    #[serde(flatten)]
    pub definition: Definition,
    chain: usize,
    is_exact: bool,
    /// The sweeps of warm-up so far.
    pub warmup: u64,
    /// The length of the warm-up once that is known, and whether nothing has been found against the chain.
    verdict: Option<(u64, bool)>,
    /// The sweeps of the trial, and its outcome. In format 1 the trial is the warm-up.
    #[serde(default)]
    trial: Option<(u64, Option<Verdict>)>,
    #[serde(default)]
    rivals: usize,
    /// The rows of each series that the trial is watching.
    watched: Vec<u64>,
    pub sweeps: u64,
    /// The rows of each series. An extra quantity has fewer than `sweeps` if the chain began without it.
    #[serde(default)]
    rows: Vec<u64>,
    goal: u64,
    /// For other programs: the sweeps in a whole bin of a series.
    bin_size: u64,
    /// The sweeps in a batch of each map.
    batch_sizes: Vec<u64>,
}

pub(crate) fn encode(definition: &Definition, record: &Record, party: &[Vec<u8>]) -> io::Result<Vec<u8>> {
    let Record { chain, is_exact, ref warming, sweeps, goal, ref series, ref maps, ref latest } = *record;
    let trial = &warming.trial;
    // What a worker sends back has no states.
    let (state, rivals) = match party {
        [state, rivals @ ..] => (state.as_slice(), rivals),
        [] => (&[][..], party),
    };
    let mut file = Writer::new(&Header {
        definition: definition.clone(),
        chain,
        is_exact,
        warmup: warming.steps,
        verdict: warming.length.map(|length| (length, trial.verdict.and_then(Verdict::doubt).is_none())),
        trial: Some((trial.steps, trial.verdict)),
        rivals: rivals.len(),
        watched: trial.watched.iter().map(Series::rows).collect(),
        sweeps,
        rows: series.iter().map(Series::rows).collect(),
        goal,
        bin_size: series.first().map_or(1, Series::bin_size),
        batch_sizes: maps.iter().map(|map| map.size).collect(),
    })?;
    for (kind, list) in [("series", series), ("watched", &trial.watched)] {
        for (index, series) in list.iter().enumerate() {
            for (part, values) in PARTS.iter().zip(series.parts()) {
                file.reals(&format!("{kind}_{index}_{part}"), series.width(), values)?;
            }
        }
    }
    for (index, map) in maps.iter().enumerate() {
        file.reals(&format!("map_{index}"), 4, map.sums.as_flattened())?;
        file.reals(&format!("map_{index}_powers"), 3, map.powers.as_flattened())?;
        let fixed: Vec<u8> = (0..map.sums.len()).map(|vertex| map.fixed.contains(vertex).into()).collect();
        file.bytes(&format!("map_{index}_fixed"), &fixed)?;
    }
    if definition.layout.contents.quantities.iter().any(|quantity| quantity.period > 1) {
        file.reals("latest", 1, latest)?;
    }
    file.bytes("state", state)?;
    for (index, rival) in rivals.iter().enumerate() {
        file.bytes(&format!("rival_{index}"), rival)?;
    }
    file.finish()
}

pub(crate) fn header(source: impl Read + Seek) -> Result<Header> {
    let (_, header) = Reader::open(source)?;
    Ok(header)
}

/// The record and the saved party of a chain, which must be one of the `expected` task.
pub(crate) fn decode(source: impl Read + Seek, expected: &Definition) -> Result<(Record, Vec<Vec<u8>>)> {
    let (mut file, header) = Reader::open::<Header>(source)?;
    let Header { mut definition, chain, is_exact, warmup, sweeps, goal, .. } = header;
    definition.upgrade();
    expected.check_continues(&definition)?;
    ensure!(definition.identity() == expected.identity(), "it holds a chain of another graph, beta or other number");
    let mut read = |kind: &str, index: usize, rows: u64, width: usize| {
        let [first, sums, products] = PARTS.map(|part| file.array(&format!("{kind}_{index}_{part}")));
        let series = Series::from_parts(rows, [first?, sums?, products?]).filter(|series| series.width() == width);
        series.ok_or_else(|| damaged("a series has the wrong shape"))
    };
    let stored: HashMap<_, _> = definition.layout.contents.quantities.iter().map(|own| &own.name).zip(0..).collect();
    let mut series = Vec::new();
    for quantity in &expected.layout.contents.quantities {
        series.push(match stored.get(&quantity.name) {
            Some(&index) => read("series", index, header.rows.get(index).copied().unwrap_or(sweeps), quantity.width)?,
            None => Series::new(quantity.width),
        });
    }
    let mut watched = Vec::new();
    for (index, &rows) in header.watched.iter().enumerate() {
        watched.push(read("watched", index, rows, 1)?);
    }
    let mut maps = Vec::new();
    for (index, &size) in header.batch_sizes.iter().enumerate() {
        maps.push(read_map(&mut file, index, expected.layout.vertices, size, sweeps)?);
    }

    let plain_verdict = |(_, settled)| if settled { Verdict::UNTRIED } else { Verdict::Drifting };
    let (steps, verdict) = header.trial.unwrap_or((warmup, header.verdict.map(plain_verdict)));
    let length = header.verdict.map(|(length, _)| length);
    let warming = Warming { steps: warmup, length, trial: Trial { steps, watched, verdict } };

    let mut party = vec![file.array("state")?];
    for index in 0..header.rivals {
        party.push(file.array(&format!("rival_{index}"))?);
    }
    let latest = if file.has("latest") { file.array("latest")? } else { Vec::new() };
    Ok((Record { chain, is_exact, warming, sweeps, goal, series, maps, latest }, party))
}

fn read_map(
    file: &mut Reader<impl Read + Seek>,
    index: usize,
    vertices: usize,
    size: u64,
    rows: u64,
) -> Result<Batches> {
    let misshapen = || damaged("a map has the wrong shape");
    let sums = file.array::<f64>(&format!("map_{index}"))?.as_chunks().0.to_vec();
    if sums.len() != vertices || size == 0 {
        return Err(misshapen());
    }
    if !file.has(&format!("map_{index}_powers")) {
        return Ok(Batches::of_format_1(sums, size, rows));
    }
    let powers = file.array::<f64>(&format!("map_{index}_powers"))?.as_chunks().0.to_vec();
    let marks = file.array::<u8>(&format!("map_{index}_fixed"))?;
    if powers.len() != vertices || marks.len() != vertices {
        return Err(misshapen());
    }
    let fixed = Bits::from_indices(vertices, (0..vertices).filter(|&vertex| marks[vertex] != 0));
    Ok(Batches { sums, powers, fixed, size, rows })
}
