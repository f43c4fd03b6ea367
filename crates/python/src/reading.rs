//! Making a graph: from its name, a file, the arcs that another library holds, or the parts in a pickle.

use crate::arrays::{copied, long_list, pairs};
use crate::graph::Graph;
use crate::work::{Cost, OrRaise, work};
use cablefield::{Labels, Network, Notes, ReadOptions, Result};
use cablefield_files::{Arcs, Direction, EdgeColumns};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use std::str::FromStr;

fn interned(names: &[String]) -> Labels {
    let mut labels = Labels::default();
    labels.intern_all(names.iter().map(String::as_str), drop);
    labels
}

/// The options of reading, as `reading.py` gives them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Reading {
    source: Option<String>,
    target: Option<String>,
    length: Option<String>,
    conductance: Option<String>,
    opposite: Option<String>,
    format: Option<String>,
    header: Option<bool>,
    comments: Option<bool>,
    crs: Option<String>,
    snap: Option<f64>,
}

impl Reading {
    fn parsed(self) -> PyResult<ReadOptions> {
        let Self { source, target, length, conductance, opposite, format, header, comments, crs, snap } = self;
        let (opposite, format, crs) = (choice(opposite)?, choice(format)?, choice(crs)?);
        Ok(ReadOptions { source, target, length, conductance, opposite, format, header, comments, crs, snap })
    }
}

fn choice<T: FromStr<Err = cablefield::Error>>(word: Option<String>) -> PyResult<Option<T>> {
    word.map(|word| word.parse()).transpose().or_raise()
}

/// A network that Python holds, as `networks.py` gives it.
#[derive(FromPyObject)]
pub struct Listing<'py> {
    #[pyo3(from_py_with = long_list)]
    names: Vec<String>,
    /// Whether the names are the user's own labels, and so are compared as a file's are.
    are_text: bool,
    ends: PyReadonlyArray2<'py, u32>,
    lengths: PyReadonlyArray1<'py, f64>,
    positions: Option<PyReadonlyArray2<'py, f64>>,
}

/// The columns of the two ends, and those of the lengths, the conductances and the directions.
type Columns = ([usize; 2], [Option<usize>; 3]);

#[pyfunction]
pub fn open_graph(py: Python, name: String, reading: Reading) -> PyResult<Graph> {
    let options = reading.parsed()?;
    work(py, Cost::UNBOUNDED, move |_| cablefield::open(&name, &options).map(Graph))
}

#[pyfunction]
pub fn choose_columns(columns: Vec<(String, bool)>, reading: Reading) -> PyResult<Columns> {
    let chosen = EdgeColumns::choose(&columns, &reading.parsed()?).or_raise()?;
    Ok((chosen.ends, [chosen.length, chosen.conductance, chosen.directed]))
}

#[pyfunction]
pub fn graph_from_parts(
    py: Python,
    #[pyo3(from_py_with = long_list)] names: Vec<String>,
    aliases: Vec<(String, usize)>,
    ends: PyReadonlyArray2<u32>,
    lengths: PyReadonlyArray1<f64>,
    positions: Option<PyReadonlyArray2<f64>>,
    notes: [Vec<String>; 2],
) -> PyResult<Graph> {
    let ends = pairs(&ends)?;
    let lengths = copied(&lengths)?;
    let positions = positions.as_ref().map(pairs).transpose()?;
    work(py, Cost::each(200.0, names.len() + ends.len()), move |_| {
        let mut labels = interned(&names);
        aliases.iter().for_each(|(name, vertex)| labels.alias(name, *vertex));
        let network = Network { vertices: names.len(), ends, lengths, labels: Some(labels), positions };
        let [all, warnings] = notes;
        cablefield::Graph::from_network_with_notes(network, Notes { all, warnings }).map(Graph)
    })
}

/// `directed` has a word for all arcs, or one for each. With none, each arc is an edge as it stands.
#[pyfunction]
pub fn graph_from_arcs(
    py: Python,
    listing: Listing,
    #[pyo3(from_py_with = long_list)] directed: Vec<String>,
    opposite: Option<String>,
) -> PyResult<Graph> {
    let Listing { names, are_text, .. } = listing;
    let ends = pairs(&listing.ends)?;
    let lengths = copied(&listing.lengths)?;
    let positions = listing.positions.as_ref().map(pairs).transpose()?;
    let directions = directed.iter().map(|word| word.parse()).collect::<Result<Vec<Direction>>>().or_raise()?;
    let opposite = choice(opposite)?;
    work(py, Cost::each(500.0, names.len() + ends.len()), move |_| {
        let mut arcs = Arcs::default();
        arcs.labels = interned(&names);
        arcs.positions = positions;
        let mut each_direction = directions.iter().copied().cycle();
        for (ends, length) in ends.into_iter().zip(lengths) {
            arcs.push(ends.map(|end| end as usize), length, each_direction.next().unwrap_or_default());
        }
        if are_text {
            arcs.unify_spellings();
        }
        let graph = if directions.is_empty() { arcs.into_graph_as_listed() } else { arcs.into_graph(opposite) };
        graph.map(Graph)
    })
}
