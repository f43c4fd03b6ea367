//! A file of lengths for the edges of a graph that is already there, such as a lattice.

use crate::columns::{Header, length_of_conductance};
use crate::escape::unescape_cell;
use crate::numbers::{is_number, stands_for_a_number};
use crate::table::{Row, Table};
use crate::text::{parse_file, quoted};
use cablefield_graph::{End, Graph, check_length, standard_spelling};
use cablefield_numerics::{Result, ensure, invalid, memory};
use std::path::Path;

/// The length of each edge of `graph`, for [`Graph::with_lengths`].
///
/// The file is one column of lengths in the order of the edges, or a table with a column `length` or `conductance`. Its
/// rows may come in any order if it has a column `edge` of their numbers, or else `source` and `target`. So the edge list
/// that [`write`](crate::write()) gives can be edited and read.
///
/// ```
/// # mod cablefield { pub use {cablefield_files::*, cablefield_graph::*}; }
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("couplings.csv");
/// std::fs::write(&path, "source,target,conductance\n2,1,4\n0,1,0.5\n")?;
/// assert_eq!(cablefield::read_lengths(&path, &cablefield::Graph::named("path:3")?)?, [2.0, 0.25]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_lengths(path: impl AsRef<Path>, graph: &Graph) -> Result<Vec<f64>> {
    graph.build()?;
    parse_file(path.as_ref(), |text| {
        let table = Table::best(text, None, |table| {
            let names = header_of(table).map(|(row, _)| row.cells().filter(|cell| !cell.is_empty()).count());
            (names, table.sampled_rows().filter(|row| is_number(row.cell(0))).count())
        });
        let layout = Layout::of(&table)?;
        let mut numbers = table.numbers([layout.value]);
        let mut lengths = memory::filled(f64::NAN, graph.edge_count());
        let mut rows = 0;
        table.for_each(|row| {
            if row.offset < layout.start || row.is_comment {
                return Ok(());
            }
            row.check_width(layout.width)?;
            let number = layout.edge_of(row, graph, &lengths)?.unwrap_or(rows);
            graph.edge(number)?;
            ensure!(lengths[number].is_nan(), "edge {number} already has a length");
            let cell = row.cell(layout.value);
            lengths[number] = if layout.are_conductances {
                check_length(length_of_conductance(numbers.read(cell, "conductance")?)?)?
            } else {
                check_length(numbers.read(cell, "length")?)?
            };
            rows += 1;
            Ok(())
        })?;
        match lengths.iter().position(|length| length.is_nan()) {
            Some(missing) => {
                Err(invalid!("edge {missing} has no length: the file lists {rows} of {} edges", lengths.len()))
            }
            None => Ok(lengths),
        }
    })
}

const LENGTHS: [&str; 2] = ["length", "resistance"];

/// The first row that names a column of lengths or conductances.
fn header_of<'t, 'a>(table: &'t Table<'a>) -> Option<(&'t Row<'a>, Header)> {
    let names_values = |header: &Header| header.find_any(LENGTHS.into_iter().chain(["conductance"])) != Ok(None);
    table.sampled_rows().map(|row| (row, Header::new(row.cells()))).find(|(_, header)| names_values(header))
}

#[derive(Default)]
struct Layout {
    /// Where the rows of lengths start in the text.
    start: usize,
    width: usize,
    value: usize,
    are_conductances: bool,
    number: Option<usize>,
    ends: Option<[usize; 2]>,
}

impl Layout {
    fn of(table: &Table) -> Result<Self> {
        let Some((row, header)) = header_of(table) else {
            let first = table.sampled_rows().next();
            ensure!(
                first.is_some_and(|row| row.width() == 1 && stands_for_a_number(row.cell(0))),
                "give one column of lengths, or a header with 'length' or 'conductance'"
            );
            // No length is 0, and pandas writes that above a column with no name.
            let start = first.filter(|row| row.cell(0) == "0").map_or(0, |row| row.offset + 1);
            return Ok(Self { start, width: 1, ..Self::default() });
        };
        let (value, are_conductances) = match (header.find_any(LENGTHS)?, header.find("conductance")?) {
            (Some(length), None) => (length, false),
            (None, Some(conductance)) => (conductance, true),
            _ => return Err(invalid!("it has both lengths and conductances: keep one")),
        };
        let number = header.find("edge")?;
        let ends = header.find("source")?.zip(header.find("target")?).map(<[usize; 2]>::from);
        ensure!(
            row.cells().filter(|name| !name.is_empty()).count() == 1 || number.is_some() || ends.is_some(),
            "cannot tell which edge a row is about: name a column 'edge', or two 'source' and 'target'"
        );
        Ok(Self { start: row.offset + 1, width: row.width(), value, are_conductances, number, ends })
    }

    /// The number of the edge that a row names, if it does. Parallel edges take the rows between their ends in turn.
    fn edge_of(&self, row: &Row, graph: &Graph, lengths: &[f64]) -> Result<Option<usize>> {
        let parsed = |column| {
            standard_spelling(row.cell(column))
                .parse()
                .map_err(|_| invalid!("{} is no edge's number", quoted(row.cell(column))))
        };
        let number: Option<usize> = self.number.map(parsed).transpose()?;
        let Some(columns) = self.ends else { return Ok(number) };
        let [source, target] = columns.map(|column| unescape_cell(row.cell(column)));
        let far_end = graph.vertex(target)?;
        let mut between = Vec::new();
        graph.for_each_incident(graph.vertex(source)?, |edge, end| {
            if graph.ends(edge)[end.other() as usize] == far_end {
                between.push((end == End::Head, graph.edge_number(edge)));
            }
        });
        between.retain(|&(_, own)| number.is_none_or(|number| number == own));
        let best = between.into_iter().min_by_key(|&(is_reversed, own)| (!lengths[own].is_nan(), is_reversed, own));
        match best {
            Some((_, number)) => Ok(Some(number)),
            None => Err(invalid!("the graph has no such edge between {} and {}", quoted(source), quoted(target))),
        }
    }
}
