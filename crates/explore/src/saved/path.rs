//! A path in an archive: its spins at the vertices, and what has been [`Revealed`] between them.

use super::archive::{Reader, Writer, damaged, sound};
use super::tables::{Numbering, place};
use crate::edges::revealed::{Exploration, Knots, Outcomes, Revealed};
use crate::edges::{self, Path, Vertices};
use cablefield_bridge::Band;
use cablefield_graph::{End, Graph, Spot};
use cablefield_numerics::{Key, Result, memory};
use cablefield_sample::Model;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// With `questions`, the seed of what is still to be drawn. No earlier answer rests on either.
    key: u64,
    questions: u64,
    explorations: Vec<ExplorationHeader>,
}

#[derive(Serialize, Deserialize)]
struct ExplorationHeader {
    question: u64,
    cuts: bool,
}

/// Writes spins at the vertices, shaped like the lattice if there is one.
pub(super) fn write_spins(out: &mut Writer, name: &str, Vertices { graph, spins, .. }: &Vertices) -> Result<()> {
    let mut shape = graph.lattice().map_or(vec![graph.vertex_count()], |lattice| lattice.sides().to_vec());
    if spins.len() > graph.vertex_count() {
        shape.push(spins.len() / graph.vertex_count());
    }
    out.shaped(name, &shape, &spins[..])
}

pub(super) fn read_spins(source: &mut Reader, name: &str, model: &dyn Model) -> Result<Vertices> {
    let spins: Vec<f64> = source.exactly(name, model.graph().vertex_count() * model.kind().width())?;
    let states = Vec::from_iter(model.kind().states());
    let fits = |spin: &f64| if states.is_empty() { spin.is_finite() } else { states.contains(spin) };
    sound(spins.iter().all(fits), format_args!("{name} has a value that the model lacks"))?;
    Ok(Vertices::new(model, spins))
}

pub(super) fn write_bands(out: &mut Writer, name: &str, bands: impl Iterator<Item = Band>) -> Result<()> {
    out.rows(name, &Vec::from_iter(bands.map(|band| [band.low, band.high])))
}

pub(super) fn read_bands(source: &mut Reader, name: &str) -> Result<Vec<Band>> {
    Ok(source.rows(name)?.into_iter().map(|[low, high]| Band { low, high }).collect())
}

/// Writes all of a path but its spins.
pub(super) fn write(out: &mut Writer, at: &str, numbering: &Numbering, path: &dyn Path) -> Result<Header> {
    let Revealed { key, questions, windings, explorations, minima, knots, traffic } = path.revealed();
    if let Some(traffic) = traffic {
        super::traffic::write(out, at, numbering.graph, &traffic)?;
    }
    out.rows(&format!("{at}/windings"), &windings)?;
    write_bands(out, &format!("{at}/bands"), explorations.iter().map(|exploration| exploration.band))?;
    let mut header = Header { key: key.state(), questions, explorations: Vec::new() };
    for (index, Exploration { question, outcomes, .. }) in explorations.iter().enumerate() {
        let at = format!("{at}/exploration{index}");
        let stayed = outcomes.iter().map(|(block, own)| (*block, &own.stayed));
        numbering.write_edges(out, &format!("{at}/stayed"), stayed)?;
        let cuts = outcomes.iter().any(|(_, own)| own.cuts.is_some());
        if cuts {
            let patches = outcomes.iter().filter_map(|(block, own)| Some((*block, own.cuts.as_deref()?)));
            numbering.write_cuts(out, &at, patches)?;
        } else {
            let left = outcomes.iter().map(|(block, own)| (*block, &own.left));
            numbering.write_edges(out, &format!("{at}/left"), left)?;
        }
        header.explorations.push(ExplorationHeader { question: *question, cuts });
    }
    out.list(&format!("{at}/minima/place"), &memory::collect(minima.iter().map(|(spot, _)| spot.signed_distance())))?;
    out.list(&format!("{at}/minima/value"), &memory::collect(minima.iter().map(|&(_, value)| value)))?;
    write_knots(out, &format!("{at}/knots"), &knots)?;
    Ok(header)
}

/// Reads the path that has these spins.
pub(super) fn read(
    source: &mut Reader,
    at: &str,
    header: &Header,
    model: &dyn Model,
    vertices: Vertices,
) -> Result<Arc<dyn Path>> {
    let numbering = Numbering::new(model.graph());
    let mut revealed = Revealed::nothing(Key::from_state(header.key), header.questions);
    sound(header.questions < 1 << 63, "it counts too many questions")?;
    revealed.windings = source.rows(&format!("{at}/windings"))?;
    let bands = read_bands(source, &format!("{at}/bands"))?;
    sound(bands.len() == header.explorations.len(), "each exploration needs one band")?;
    for (index, (band, own)) in bands.into_iter().zip(&header.explorations).enumerate() {
        let outcomes = read_outcomes(source, &format!("{at}/exploration{index}"), &numbering, own.cuts)?;
        revealed.explorations.push(Exploration { band, question: own.question, outcomes });
    }
    revealed.minima = read_minima(source, &format!("{at}/minima"), &vertices)?;
    revealed.knots = read_knots(source, &format!("{at}/knots"), model.graph())?;
    if model.as_soup().is_some() {
        revealed.traffic = Some(Arc::new(super::traffic::read(source, at, model.graph())?));
    }
    let mut path = edges::fresh(vertices, &model.bridges(), revealed.key);
    path.restore(revealed).map_err(damaged)?;
    Ok(path.into())
}

fn read_outcomes(
    source: &mut Reader,
    at: &str,
    numbering: &Numbering,
    has_cuts: bool,
) -> Result<Vec<(usize, Outcomes)>> {
    let stayed = numbering.read_edges(source, &format!("{at}/stayed"))?;
    let mut outcomes = BTreeMap::<usize, Outcomes>::new();
    if has_cuts {
        for (block, patch) in numbering.read_patches(source, at, stayed)? {
            outcomes.insert(block, Outcomes::of_patch(patch));
        }
    } else {
        for (block, mask) in stayed {
            outcomes.entry(block).or_default().stayed = mask;
        }
        for (block, mask) in numbering.read_edges(source, &format!("{at}/left"))? {
            outcomes.entry(block).or_default().left = mask;
        }
    }
    Ok(outcomes.into_iter().collect())
}

fn read_minima(source: &mut Reader, at: &str, vertices: &Vertices) -> Result<Vec<(Spot, f64)>> {
    let values: Vec<f64> = source.list(&format!("{at}/value"))?;
    let places: Vec<f64> = source.exactly(&format!("{at}/place"), values.len())?;
    sound(values.is_empty() || values.len() == vertices.graph.edge_count(), "each edge needs one minimum")?;
    let mut minima = memory::room_for(values.len());
    for (number, (distance, value)) in (0..).zip(places.into_iter().zip(values)) {
        let (edge, spot) = place(&vertices.graph, number, distance)?;
        let is_least = value.is_finite() && vertices.end_values(edge).iter().all(|&end| value <= end);
        sound(is_least, format_args!("the minimum of edge {number} is not below its ends"))?;
        minima.push((spot, value));
    }
    Ok(minima)
}

fn write_knots(out: &mut Writer, at: &str, knots: &Knots) -> Result<()> {
    out.list(&format!("{at}/edge"), &knots.edges)?;
    out.list(&format!("{at}/stop"), &knots.stops)?;
    out.list(&format!("{at}/place"), &Vec::from_iter(knots.spots.iter().map(|spot| spot.signed_distance())))?;
    out.shaped(&format!("{at}/value"), &[knots.spots.len(), knots.width()], &knots.values)?;
    out.list(&format!("{at}/within"), &knots.within)?;
    write_bands(out, &format!("{at}/bands"), knots.bands.iter().copied())
}

fn read_knots(source: &mut Reader, at: &str, graph: &Graph) -> Result<Knots> {
    let mut knots = Knots::default();
    knots.edges = source.list(&format!("{at}/edge"))?;
    knots.stops = source.exactly(&format!("{at}/stop"), knots.edges.len())?;
    let count = knots.stops.last().map_or(0, |&stop| stop as usize);
    let places: Vec<f64> = source.exactly(&format!("{at}/place"), count)?;
    knots.values = source.list(&format!("{at}/value"))?;
    knots.within = source.exactly(&format!("{at}/within"), count)?;
    knots.bands = read_bands(source, &format!("{at}/bands"))?;
    sound(knots.edges.is_sorted() && knots.stops.is_sorted(), "its knots are out of order")?;
    sound(knots.within.iter().all(|&band| (band as usize) < knots.bands.len()), "a knot has no band")?;
    knots.spots.reserve_exact(count);
    for (&number, &stop) in knots.edges.iter().zip(&knots.stops) {
        let start = knots.spots.len();
        for &distance in &places[start..stop as usize] {
            knots.spots.push(place(graph, number, distance)?.1);
        }
        let own = &knots.spots[start..];
        let are_in_order = own.first() == Some(&Spot::end(End::Tail)) && own.is_sorted();
        sound(are_in_order, format_args!("the knots of edge {number} are out of order"))?;
    }
    Ok(knots)
}
