//! What is written, before it has a format.

use cablefield_graph::Graph;
use std::borrow::Cow;

/// A column of a table.
#[derive(Clone, Debug)]
pub enum Column<'a> {
    /// Real numbers. NaN means that there is none.
    Real(Cow<'a, [f64]>),
    /// Whole numbers.
    Whole(Vec<i64>),
    /// Text.
    Text(Vec<String>),
    /// The label of each vertex of a graph. On a lattice only CSV lists them; the other formats give the shape. As
    /// the first column, it leaves out the rows of points that are held inside edges.
    Vertices(&'a Graph),
}

impl Column<'_> {
    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::Real(values) => values.len(),
            Self::Whole(values) => values.len(),
            Self::Text(values) => values.len(),
            Self::Vertices(graph) => graph.uncut().vertex_count(),
        }
    }
}

impl FromIterator<f64> for Column<'_> {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Self::Real(values.into_iter().collect())
    }
}

impl FromIterator<usize> for Column<'_> {
    fn from_iter<I: IntoIterator<Item = usize>>(values: I) -> Self {
        Self::Whole(values.into_iter().map(|value| value as i64).collect())
    }
}

impl FromIterator<String> for Column<'_> {
    fn from_iter<I: IntoIterator<Item = String>>(values: I) -> Self {
        Self::Text(values.into_iter().collect())
    }
}

/// Named columns of equal length.
#[derive(Clone, Debug)]
pub struct Table<'a> {
    /// Its name.
    pub name: &'static str,
    /// Its columns.
    pub columns: Vec<(String, Column<'a>)>,
    /// The shape of each column as an array, unless that is flat or that of a lattice's vertices.
    pub shape: Option<Vec<usize>>,
}

impl<'a> Table<'a> {
    /// The table with these columns.
    pub fn new(name: &'static str, columns: impl IntoIterator<Item = (impl Into<String>, Column<'a>)>) -> Self {
        Self { name, columns: columns.into_iter().map(|(name, column)| (name.into(), column)).collect(), shape: None }
    }

    pub(crate) fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.1.rows())
    }

    /// The shape of its arrays, if it has a row for each vertex or face of a lattice.
    pub(crate) fn lattice_shape(&self) -> Option<&[usize]> {
        if let Some(shape) = &self.shape {
            return Some(shape);
        }
        self.columns.iter().find_map(|column| {
            if let Column::Vertices(graph) = column.1 { Some(graph.uncut().lattice()?.sides()) } else { None }
        })
    }
}

/// Tables, and what they are of.
#[derive(Clone, Debug, Default)]
pub struct Document<'a> {
    /// The model, graph, seed and summaries. CSV has no place for it.
    pub about: serde_json::Value,
    /// The tables that every format gets.
    pub tables: Vec<Table<'a>>,
    /// Further tables, which CSV leaves out so as to stay one table.
    pub extras: Vec<Table<'a>>,
}

impl<'a> Document<'a> {
    /// The document of one table.
    pub fn new(about: serde_json::Value, table: Table<'a>) -> Self {
        Self { about, tables: vec![table], extras: Vec::new() }
    }
}
