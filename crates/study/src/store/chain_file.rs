//! The file of one chain: its task, its record, and the states of the chain and its rivals.

use super::Definition;
use super::archive::{Reader, Writer, damaged};
use crate::map::Batches;
use crate::record::Record;
use cablefield_numerics::series::Series;
use cablefield_numerics::{Result, ensure};
use cablefield_sample::{Trial, Verdict, Warming};
use serde::{Deserialize, Serialize};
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
    goal: u64,
    /// For other programs: the sweeps in a whole bin of a series.
    bin_size: u64,
    /// The sweeps in a batch of each map.
    batch_sizes: Vec<u64>,
}

pub(crate) fn encode(definition: &Definition, record: &Record, party: &[Vec<u8>]) -> io::Result<Vec<u8>> {
    let Record { chain, is_exact, ref warming, sweeps, goal, ref series, ref maps } = *record;
    let trial = &warming.trial;
    let (state, rivals) = party.split_first().map_or((&[][..], party), |(state, rivals)| (state, rivals));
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
    }
    file.bytes("state", state)?;
    for (index, rival) in rivals.iter().enumerate() {
        file.bytes(&format!("rival_{index}"), rival)?;
    }
    file.finish()
}

pub(crate) fn header(source: impl Read + Seek) -> Result<Header> {
    Ok(Reader::open(source)?.1)
}

/// The record and the saved party of a chain, which must be one of the `expected` task.
pub(crate) fn decode(source: impl Read + Seek, expected: &Definition) -> Result<(Record, Vec<Vec<u8>>)> {
    let (mut file, header) = Reader::open::<Header>(source)?;
    let Header { definition, chain, is_exact, warmup, sweeps, goal, .. } = header;
    expected.check_continues(&definition)?;
    ensure!(definition.name() == expected.name(), "it holds a chain of another graph or beta");
    let mut read = |kind: &str, index: usize, rows: u64, width: usize| {
        let [first, sums, products] = PARTS.map(|part| file.array(&format!("{kind}_{index}_{part}")));
        let series = Series::from_parts(rows, [first?, sums?, products?]).filter(|series| series.width() == width);
        series.ok_or_else(|| damaged("a series has the wrong shape"))
    };
    let observables = expected.layout.observables.iter().enumerate();
    let series = observables.map(|(index, own)| read("series", index, sweeps, own.width)).collect::<Result<_>>()?;
    let watched = header.watched.iter().enumerate();
    let watched = watched.map(|(index, &rows)| read("watched", index, rows, 1)).collect::<Result<_>>()?;
    let read_map = |(index, &size): (usize, &u64)| {
        let sums = file.array::<f64>(&format!("map_{index}"))?.as_chunks().0.to_vec();
        let fits = sums.len() == expected.layout.vertices && size > 0;
        fits.then_some(Batches { sums, size, rows: sweeps }).ok_or_else(|| damaged("a map has the wrong shape"))
    };
    let maps = header.batch_sizes.iter().enumerate().map(read_map).collect::<Result<_>>()?;
    let plain_verdict = |(_, settled)| if settled { Verdict::Passed { tau: 0.0 } } else { Verdict::Drifting };
    let (steps, verdict) = header.trial.unwrap_or((warmup, header.verdict.map(plain_verdict)));
    let length = header.verdict.map(|(length, _)| length);
    let warming = Warming { steps: warmup, length, trial: Trial { steps, watched, verdict } };
    let names = ["state".to_string()].into_iter().chain((0..header.rivals).map(|index| format!("rival_{index}")));
    let party = names.map(|name| file.array(&name)).collect::<Result<_>>()?;
    Ok((Record { chain, is_exact, warming, sweeps, goal, series, maps }, party))
}
