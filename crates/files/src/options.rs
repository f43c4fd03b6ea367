//! What a user can say about a file that does not say it itself.

use cablefield_numerics::{Error, Result, invalid};
use std::str::FromStr;

/// Choices that override the reader's own. A column is given by its name, in any letter case, or by its number from 1
/// in a list with no header. A message that asks for one of these spells it as the command does, like `--header yes`.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The column of each edge's first end.
    pub source: Option<String>,
    /// The column of each edge's second end.
    pub target: Option<String>,
    /// The column of lengths. `unit` or `1` makes every length 1, unless a column has that name.
    pub length: Option<String>,
    /// The column of conductances, which are the inverses of lengths.
    pub conductance: Option<String>,
    /// What opposite arcs of equal length are, whatever the file says.
    pub opposite: Option<Opposite>,
    /// Makes the file a table with such rows, whatever it looks like.
    pub format: Option<TableFormat>,
    /// Whether an edge list starts with a row that is no edge: names, counts or a title.
    pub header: Option<bool>,
    /// Whether the rows of a table that start with `#` or `%` are comments.
    pub comments: Option<bool>,
    /// What the coordinates of GeoJSON are, whatever the file says.
    pub crs: Option<Crs>,
    /// Makes the lines of GeoJSON meet wherever they share a position, or one ends within this distance of another.
    pub snap: Option<f64>,
}

impl ReadOptions {
    pub(crate) fn asks_for_unit_lengths(&self) -> bool {
        self.length.as_ref().is_some_and(|name| name == "1" || name.eq_ignore_ascii_case("unit"))
    }

    pub(crate) fn names_an_end(&self) -> bool {
        self.source.is_some() || self.target.is_some()
    }

    /// Whether the user has said that each row of a table is an edge.
    pub(crate) fn says_rows_are_edges(&self) -> bool {
        self.format == Some(TableFormat::Edges) || self.names_an_end()
    }
}

/// What to make of an arc from a to b and one of the same length from b to a.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opposite {
    /// They are one cable, listed from both ends.
    Join,
    /// They are two cables.
    Keep,
}

/// What the rows of a table are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// Each is an edge.
    Edges,
    /// Each is a vertex and its neighbours.
    Adjacency,
    /// They are a square matrix of conductances.
    Matrix,
    /// They are a square matrix of lengths.
    Distances,
}

/// What the coordinates of a map are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crs {
    /// Longitude and latitude. Lengths are in metres.
    Degrees,
    /// Those of a plane. Lengths are in their unit.
    Planar,
}

impl FromStr for Opposite {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choose("--opposite", text, &[("join", Self::Join), ("keep", Self::Keep)])
    }
}

impl FromStr for TableFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let choices = [
            ("edges", Self::Edges),
            ("adjacency", Self::Adjacency),
            ("matrix", Self::Matrix),
            ("distances", Self::Distances),
        ];
        choose("--format", text, &choices)
    }
}

impl FromStr for Crs {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choose("--crs", text, &[("degrees", Self::Degrees), ("planar", Self::Planar)])
    }
}

fn choose<T: Copy>(option: &str, text: &str, choices: &[(&str, T)]) -> Result<T> {
    match choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim())) {
        Some(&(_, choice)) => Ok(choice),
        None => {
            let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
            Err(invalid!("{option} is {}, not '{text}'", names.join(" or ")))
        }
    }
}
