//! Which column holds what: the ends of an edge, its length and its direction. The attributes of JSON and GraphML are
//! columns too. Names are compared by their letters and digits, in lower case.

use crate::numbers::{Numbers, is_number};
use crate::text::{listed, quoted};
use crate::{Direction, ReadOptions};
use cablefield_graph::Notes;
use cablefield_numerics::{Error, Result, ensure, invalid};

/// The usual names of the two ends, the surest first.
const ENDS: [[&str; 2]; 17] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["src", "dest"],
    ["src", "tgt"],
    ["source", "destination"],
    ["origin", "destination"],
    ["tail", "head"],
    ["init", "term"],
    ["u", "v"],
    ["v1", "v2"],
    ["node1", "node2"],
    ["nodea", "nodeb"],
    ["vertex1", "vertex2"],
    ["start", "end"],
    ["parent", "child"],
    ["i", "j"],
];
/// What may follow the name of an end, as in `from_node_id`.
const END_SUFFIXES: [&str; 6] = ["", "id", "node", "nodeid", "vertex", "label"];

/// The usual names of a length, the surest first. The resistance of a cable is its length.
const LENGTHS: [&str; 5] = ["length", "len", "distance", "dist", "resistance"];
/// What may follow the name of a length, as in `Length (km)`.
const UNITS: [&str; 14] = ["", "m", "km", "cm", "mm", "um", "µm", "μm", "ft", "mi", "meters", "metres", "miles", "ohm"];

/// Columns that number the rows, and measure nothing.
const COUNTERS: [&str; 10] = ["", "id", "key", "edge", "index", "fid", "osmid", "edgeid", "linkid", "unnamed0"];

/// The names of the columns.
pub struct Header {
    names: Vec<String>,
    folded: Vec<String>,
}

fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Header {
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        Self { folded: names.iter().map(|name| fold(name)).collect(), names }
    }

    pub fn width(&self) -> usize {
        self.names.len()
    }

    /// A column as a message names it.
    pub fn name(&self, column: usize) -> String {
        let name = &self.names[column];
        if is_number(name) { format!("column {name}") } else { quoted(name) }
    }

    /// The column of this name. If several have it, the one spelt exactly so.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let folded = fold(name);
        let alike: Vec<usize> = (0..self.width()).filter(|&column| self.folded[column] == folded).collect();
        let exact: Vec<usize> = alike.iter().copied().filter(|&column| self.names[column] == name).collect();
        match (alike.as_slice(), exact.as_slice()) {
            ([], _) => Ok(None),
            (&[column], _) | (_, &[column]) => Ok(Some(column)),
            _ => Err(invalid!("{} columns are named {}: rename all but one", alike.len(), quoted(name))),
        }
    }

    /// The column with the earliest of these names.
    pub fn find_any(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Option<usize>> {
        names.into_iter().find_map(|name| self.find(name.as_ref()).transpose()).transpose()
    }

    /// The column that an option names.
    fn chosen(&self, option: &str, name: &str) -> Result<usize> {
        let unknown = || Error::Unknown(format!("{option} {name}: no such column among {}", self.all()));
        self.find(name)?.ok_or_else(unknown)
    }

    fn all(&self) -> String {
        listed((0..self.width()).map(|column| self.name(column)))
    }

    /// The ways to spell one end of a pair of usual names.
    fn end_names(pair: [&str; 2], end: usize) -> [String; END_SUFFIXES.len()] {
        END_SUFFIXES.map(|suffix| format!("{}{suffix}", pair[end]))
    }

    /// Whether a column has this name. A number is a place in a list with no header, and no name.
    fn has(&self, name: &str) -> bool {
        !is_number(name) && self.folded.contains(&fold(name))
    }

    /// The first pair of usual names that covers the ends which the options leave open.
    fn usual_ends(&self, options: &ReadOptions) -> Option<[&'static str; 2]> {
        let is_named = |stem: &str| {
            self.folded.iter().any(|name| name.strip_prefix(stem).is_some_and(|rest| END_SUFFIXES.contains(&rest)))
        };
        ENDS.into_iter().find(|[source, target]| {
            (options.source.is_some() || is_named(source)) && (options.target.is_some() || is_named(target))
        })
    }

    /// Whether both ends have a column, by a usual name or by the one that the options give.
    pub fn names_ends(&self, options: &ReadOptions) -> bool {
        self.usual_ends(options).is_some() && options.source.iter().chain(&options.target).all(|name| self.has(name))
    }

    pub fn names_usual_ends(&self) -> bool {
        self.usual_ends(&ReadOptions::default()).is_some()
    }

    /// The ends and the measure in a table. Where names do not say, the ends are the only two columns that are left;
    /// and columns that have numbers for names are two ends and perhaps a length. A first one with no name is an index.
    pub fn ends_and_measure(&self, options: &ReadOptions) -> Result<([usize; 2], Measure)> {
        let has_index = self.width() > 2 && matches!(self.folded[0].as_str(), "" | "unnamed0");
        let mut open: Vec<usize> = (usize::from(has_index)..self.width()).collect();
        if open.iter().all(|&column| is_number(&self.names[column])) {
            let ends = self.ends(options, open.first_chunk().copied())?;
            open.retain(|column| !ends.contains(column));
            return match (self.measure(options, &ends)?, open.as_slice()) {
                (Measure::Unnamed(_), &[third]) => Ok((ends, Measure::Length(third))),
                (measure, _) => Ok((ends, measure)),
            };
        }
        let measured = self.measure(options, &[])?.column();
        open.retain(|&column| Some(column) != measured);
        let ends = self.ends(options, open.try_into().ok())?;
        Ok((ends, self.measure(options, &ends)?))
    }

    /// The columns of the two ends. If their names say nothing, they are the two in `otherwise`.
    pub fn ends(&self, options: &ReadOptions, otherwise: Option<[usize; 2]>) -> Result<[usize; 2]> {
        let usual = self.usual_ends(options);
        let column = |end: usize, option: &str, given: &Option<String>| {
            let found = match (given, usual) {
                (Some(name), _) => Some(self.chosen(option, name)?),
                (None, Some(pair)) => self.find_any(Self::end_names(pair, end))?,
                (None, None) => otherwise.map(|columns| columns[end]),
            };
            found.ok_or_else(|| {
                invalid!("cannot tell which of {} are the ends of an edge: give --source and --target", self.all())
            })
        };
        let ends = [column(0, "--source", &options.source)?, column(1, "--target", &options.target)?];
        ensure!(ends[0] != ends[1], "both ends would be in {}: give --source and --target", self.name(ends[0]));
        Ok(ends)
    }

    /// Whether a column is named like a length, a conductance or a weight, or as the options say.
    pub fn names_a_measure(&self, options: &ReadOptions) -> bool {
        let given = options.length.iter().chain(&options.conductance).map(String::as_str);
        given.chain(["conductance", "weight"]).any(|name| self.has(name)) || self.length_among(&LENGTHS) != Ok(None)
    }

    /// The measure that the options ask for, if they do.
    pub fn chosen_measure(&self, options: &ReadOptions, ends: &[usize]) -> Result<Option<Measure>> {
        let is_free = |name| self.find(name).map(|found| found.is_some_and(|column| !ends.contains(&column)));
        Ok(match (&options.length, &options.conductance) {
            (Some(_), Some(_)) => return Err(invalid!("give --length or --conductance, not both")),
            (Some(name), _) if options.asks_for_unit_lengths() && !is_free(name)? => Some(Measure::Unit),
            (Some(name), _) => Some(Measure::Length(self.chosen("--length", name)?)),
            (_, Some(name)) => Some(Measure::Conductance(self.chosen("--conductance", name)?)),
            (None, None) => None,
        })
    }

    /// The question about columns of numbers whose names do not say what they are.
    fn unknown_measure(&self, columns: impl Iterator<Item = usize>) -> Error {
        invalid!(
            "the numbers in {} could be lengths, conductances or neither: give --length COLUMN, --conductance COLUMN, \
             or --length unit for lengths of 1",
            listed(columns.map(|column| self.name(column)))
        )
    }

    /// The column named like the first of `stems` that has one, with or without a unit.
    pub fn length_among(&self, stems: &[&str]) -> Result<Option<usize>> {
        self.find_any(stems.iter().flat_map(|stem| UNITS.map(|unit| format!("{stem}{unit}"))))
    }

    /// The measure that the options ask for, or else the one that the names show.
    pub fn measure(&self, options: &ReadOptions, ends: &[usize]) -> Result<Measure> {
        if let Some(measure) = self.chosen_measure(options, ends)? {
            return Ok(measure);
        }
        if let Some(column) = self.length_among(&LENGTHS)? {
            return Ok(Measure::Length(column));
        }
        if let Some(column) = self.find("conductance")? {
            return Ok(Measure::Conductance(column));
        }
        let could_measure = |column: usize| {
            let folded = self.folded[column].as_str();
            let is_id = COUNTERS.contains(&folded) || self.names[column].to_lowercase().ends_with("_id");
            !(ends.contains(&column) || is_id || folded == "directed")
        };
        Ok(Measure::Unnamed((0..self.width()).map(could_measure).collect()))
    }
}

/// Where the lengths come from.
pub enum Measure {
    Length(usize),
    Conductance(usize),
    Unit,
    /// No name says. Lengths are 1 as long as the columns marked here offer no number.
    Unnamed(Vec<bool>),
}

/// The cells of one edge.
pub trait Cells {
    /// The cell in a column, or nothing.
    fn cell(&self, column: usize) -> &str;
    /// Every cell, with its column.
    fn filled(&self) -> impl Iterator<Item = (usize, &str)>;
}

impl Cells for &[&str] {
    #[inline]
    fn cell(&self, column: usize) -> &str {
        self.get(column).copied().unwrap_or("")
    }

    fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.iter().copied().enumerate()
    }
}

impl Measure {
    pub fn column(&self) -> Option<usize> {
        if let Self::Length(column) | Self::Conductance(column) = *self { Some(column) } else { None }
    }

    pub fn note(&self, header: &Header) -> String {
        match *self {
            Self::Length(column) => format!("lengths from {}", header.name(column)),
            Self::Conductance(column) => format!("lengths are 1 over the conductances in {}", header.name(column)),
            Self::Unit => "unit lengths, as asked".into(),
            Self::Unnamed(_) => "unit lengths, since the file gives none".into(),
        }
    }

    /// The length of an edge, which may be zero.
    #[inline]
    pub fn length(&self, edge: &impl Cells, header: &Header, numbers: &mut Numbers) -> Result<f64> {
        match self {
            Self::Length(column) => {
                let length = numbers.read(edge.cell(*column), "length")?;
                ensure!(length >= 0.0, "the length {} is negative", quoted(edge.cell(*column)));
                Ok(length)
            }
            Self::Conductance(column) => length_of_conductance(numbers.read(edge.cell(*column), "conductance")?),
            Self::Unit => Ok(1.0),
            Self::Unnamed(open) => {
                let offered = || edge.filled().filter(|&(column, cell)| open[column] && is_number(cell));
                if offered().next().is_some() {
                    return Err(header.unknown_measure(offered().map(|(column, _)| column)));
                }
                Ok(1.0)
            }
        }
    }
}

pub fn length_of_conductance(conductance: f64) -> Result<f64> {
    let length = conductance.recip();
    ensure!(length >= 0.0, "the conductance {conductance} is negative");
    ensure!(length.is_finite(), "a conductance of {conductance:?} is no cable at all: leave this edge out");
    Ok(length)
}

/// What a cell or an attribute named `directed` says. An empty one leaves it to `default`.
#[inline]
pub fn direction(cell: &str, default: Direction) -> Result<Direction> {
    let is_among = |words: [&str; 7]| words.iter().any(|word| cell.trim().eq_ignore_ascii_case(word));
    match cell {
        "" => Ok(default),
        _ if is_among(["false", "0", "0.0", "no", "n", "f", "undirected"]) => Ok(Direction::Undirected),
        _ if is_among(["true", "1", "1.0", "yes", "y", "t", "directed"]) => Ok(Direction::Directed),
        _ => Err(invalid!("'directed' must be true or false, not {}", quoted(cell))),
    }
}

impl std::str::FromStr for Direction {
    type Err = Error;

    /// Reads a cell of a column named `directed`.
    fn from_str(cell: &str) -> Result<Self> {
        direction(cell, Self::Unstated)
    }
}

/// All that is read from the columns of an edge.
pub struct Columns {
    pub header: Header,
    pub ends: [usize; 2],
    pub measure: Measure,
    pub numbers: Numbers,
    directed: Option<usize>,
}

impl Columns {
    pub fn new(header: Header, ends: [usize; 2], measure: Measure, numbers: Numbers) -> Result<Self> {
        Ok(Self { directed: header.find("directed")?, header, ends, measure, numbers })
    }

    /// The length and direction of an edge.
    #[inline]
    pub fn read(&mut self, edge: &impl Cells, default: Direction) -> Result<(f64, Direction)> {
        let length = self.measure.length(edge, &self.header, &mut self.numbers)?;
        Ok((length, self.directed.map_or(Ok(default), |column| direction(edge.cell(column), default))?))
    }

    /// The error for an edge that lacks an end.
    pub fn missing(&self, column: usize) -> Error {
        invalid!("an end of the edge is missing: there is nothing in {}", self.header.name(column))
    }

    pub fn add_notes(&self, notes: &mut Notes) {
        let [source, target] = self.ends.map(|column| self.header.name(column));
        notes.note(format!("ends from {source} and {target}"));
        notes.note(self.measure.note(&self.header));
    }
}

/// The columns that a file with the same header would be read by, for a table that another library holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EdgeColumns {
    /// The columns of the two ends.
    pub ends: [usize; 2],
    /// The column of lengths. With neither this nor conductances, every length is 1.
    pub length: Option<usize>,
    /// The column of conductances.
    pub conductance: Option<usize>,
    /// The column whose cells are each a [`Direction`].
    pub directed: Option<usize>,
}

impl EdgeColumns {
    /// Chooses among columns, each given by its name and by whether it has numbers.
    pub fn choose(columns: &[(String, bool)], options: &ReadOptions) -> Result<Self> {
        let header = Header::new(columns.iter().map(|(name, _)| name));
        let (ends, measure) = header.ends_and_measure(options)?;
        let mut chosen = Self { ends, length: None, conductance: None, directed: header.find("directed")? };
        match measure {
            Measure::Length(column) => chosen.length = Some(column),
            Measure::Conductance(column) => chosen.conductance = Some(column),
            Measure::Unit => {}
            Measure::Unnamed(open) => {
                let mut offered = (0..columns.len()).filter(|&column| open[column] && columns[column].1).peekable();
                if offered.peek().is_some() {
                    return Err(header.unknown_measure(offered));
                }
            }
        }
        Ok(chosen)
    }
}
