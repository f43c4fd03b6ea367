//! What a user can say about a file that does not say it itself.

use cablefield_numerics::{Error, Result, invalid};

/// Choices that override the reader's own. A column is given by its name, in any letter case, or by its number from 1
/// in a list with no header.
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
}

impl ReadOptions {
    pub(crate) fn asks_for_unit_lengths(&self) -> bool {
        self.length.as_ref().is_some_and(|name| name == "1" || name.eq_ignore_ascii_case("unit"))
    }

    pub(crate) fn names_an_end(&self) -> bool {
        self.source.is_some() || self.target.is_some()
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

impl std::str::FromStr for Opposite {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().as_str() {
            "join" => Ok(Self::Join),
            "keep" => Ok(Self::Keep),
            _ => Err(invalid!("--opposite is join or keep, not '{text}'")),
        }
    }
}
