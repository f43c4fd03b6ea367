//! The likeliest reading of an edge list: what parts its cells, where it starts, and what its columns are.

use super::first_row;
use crate::ReadOptions;
use crate::columns::{Columns, Header};
use crate::numbers::{counts_up, is_number, is_whole};
use crate::table::{Row, Table};
use cablefield_numerics::{Result, invalid};

/// The first row of the table itself.
#[derive(Clone, Copy)]
pub enum Start<'t> {
    /// It names both ends.
    Named(&'t Row<'t>),
    /// It is no edge for another reason.
    Unnamed(&'t Row<'t>),
    Edge(&'t Row<'t>),
}

/// How much the rows look like edges: a header names the ends, most have a length third, most have two ends, and most
/// have two cells at all.
pub fn plausibility(table: &Table, options: &ReadOptions) -> [bool; 4] {
    // Blanks are not the separator if they leave another one dangling, as in `1 , 2`.
    let dangles = |cell: &str| table.is_spaced() && (cell.starts_with([',', ';']) || cell.ends_with([',', ';']));
    let has_ends = |row: &Row| (0..2).all(|end| !row.cell(end).is_empty() && !dangles(row.cell(end)));
    let holds_for_most = |test: &dyn Fn(&Row) -> bool| {
        let count = table.sampled_rows().filter(|row| test(row)).count();
        count > 0 && 2 * count >= table.sampled_rows().count()
    };
    [
        named_header(table, options).is_some(),
        holds_for_most(&|row| has_ends(row) && is_number(row.cell(2))),
        holds_for_most(&has_ends),
        holds_for_most(&|row| row.width() > 1),
    ]
}

impl<'t> Start<'t> {
    pub fn of(table: &'t Table, options: &ReadOptions) -> Result<Self> {
        if let Some(row) = named_header(table, options) {
            return Ok(Self::Named(row));
        }
        let Some(first) = table.sampled_rows().find(|row| row.width() > 1) else {
            // A fault that cut the sample short is the better message.
            table.for_each(|_| Ok(()))?;
            let has_comments = table.sample.iter().any(|row| row.is_comment);
            let advice = if has_comments { "; if the rows with # or % are edges, give --comments no" } else { "" };
            return Err(invalid!(
                "no edge found: a row needs two ends, with a comma, semicolon, tab or blank between{advice}"
            ));
        };
        Ok(match options.header {
            Some(true) => {
                let could_be_header = names_columns(first) || first_row::counts_the_rows(table, first);
                Self::Unnamed(if could_be_header { first } else { table.sampled_rows().next().unwrap_or(first) })
            }
            None if is_header(first, table, options) => Self::Unnamed(first),
            _ => Self::Edge(first),
        })
    }

    #[inline]
    pub fn row(self) -> &'t Row<'t> {
        let (Self::Named(row) | Self::Unnamed(row) | Self::Edge(row)) = self;
        row
    }

    /// The sampled rows that are edges.
    pub fn edges(self, table: &'t Table) -> Vec<&'t Row<'t>> {
        let first_edge = self.row().offset + usize::from(!matches!(self, Self::Edge(_)));
        table.sampled_rows().filter(|row| row.offset >= first_edge).collect()
    }

    pub fn columns(self, table: &'t Table, options: &ReadOptions) -> Result<Columns> {
        let edges = self.edges(table);
        let header = match self {
            Self::Named(row) | Self::Unnamed(row) if options.header.is_none() => header_of(row, table),
            Self::Named(row) | Self::Unnamed(row) if heads(&header_of(row, table), row, &edges) => {
                header_of(row, table)
            }
            _ => {
                // A row that lacks its length must not make a list of three columns one of two.
                let least = if edges.iter().any(|row| row.width() > 2) { 3 } else { 2 };
                let width = edges.first().map_or(least, |first| first.width().max(least));
                Header::new((1..=width).map(|number| number.to_string()))
            }
        };
        let (ends, measure) = header.ends_and_measure(options)?;
        let numbers = table.numbers(measure.column());
        Columns::new(header, ends, measure, numbers)
    }
}

/// Whether a row that is no edge has a name for each column, and so is no title or line of counts.
fn heads(header: &Header, row: &Row, edges: &[&Row]) -> bool {
    let widest = edges.iter().map(|edge| edge.width()).max().unwrap_or(0);
    names_columns(row) && (widest == header.width() || (widest < header.width() && header.names_usual_ends()))
}

/// Whether the cells are words, or the numbers that pandas gives to columns with no names.
fn names_columns(row: &Row) -> bool {
    let cells: Vec<&str> = row.cells().skip_while(|cell| cell.is_empty()).collect();
    !cells.iter().take(2).any(|cell| is_number(cell)) || counts_up(&cells)
}

/// The row as a header. Between blanks, the mark of a comment is no column.
fn header_of(row: &Row, table: &Table) -> Header {
    let has_mark = table.is_spaced() && matches!(row.cell(0), "#" | "%");
    Header::new(row.cells().skip(usize::from(has_mark)))
}

/// Whether either of a row's first two cells is also one of the first two of a row below it.
fn has_labels(row: &Row, table: &Table) -> bool {
    table.rows_below(row).flat_map(|other| other.cells().take(2)).any(|end| end == row.cell(0) || end == row.cell(1))
}

/// The first row that names both ends, unless it is more likely a sentence, or an edge from `start` to `end`.
fn named_header<'t>(table: &'t Table, options: &ReadOptions) -> Option<&'t Row<'t>> {
    if options.header == Some(false) {
        return None;
    }
    table.sample.iter().find(|row| {
        let header = header_of(row, table);
        if !header.names_ends(options) && !header.names_usual_ends() {
            return false;
        }
        let above = table.sampled_rows().take_while(|other| other.offset < row.offset).last();
        let below = table.rows_below(row).next();
        let is_prose =
            (row.is_comment || table.is_spaced()) && below.is_some_and(|next| next.width() != header.width());
        let is_edge = match above {
            Some(above) if above.width() == row.width() => {
                is_number(row.cell(2)) || (row.width() == 2 && has_labels(above, table))
            }
            _ => row.width() == 3 && is_number(row.cell(2)),
        };
        !is_prose && !is_edge
    })
}

/// Whether the first row is a header though it does not name both ends. It has the empty corner of a table with an
/// index; or it has only words, and one names a measure, or else they are no labels and head numbers.
fn is_header(first: &Row, table: &Table, options: &ReadOptions) -> bool {
    let below = || table.rows_below(first);
    if first.cell(0).is_empty() {
        return names_columns(first) && below().all(|row| is_whole(row.cell(0)));
    }
    let is_numeric = |column| 2 * below().filter(|row| is_number(row.cell(column))).count() > below().count();
    let heads_numbers = if first.width() == 2 { (0..2).all(is_numeric) } else { (2..first.width()).any(is_numeric) };
    !first.cells().any(is_number)
        && (header_of(first, table).names_a_measure(options) || (heads_numbers && !has_labels(first, table)))
}
