//! Edge lists: a row for each edge, with or without a header, and perhaps a title above it.
//!
//! Almost any text can be cut into rows of two words, so that a list can be read shows little. `layout.rs` finds the
//! likeliest reading, `first_row.rs` asks where the first row could be a header or an edge, and `other_tables.rs` asks
//! where the rows may be no edges at all.

mod comments;
mod first_row;
mod layout;
mod other_tables;

use super::dictionaries;
use crate::batches::Batches;
use crate::columns::{Cells, Columns};
use crate::escape::unescape_cell;
use crate::numbers::is_number;
use crate::table::{Row, Table};
use crate::text::{at, counted, line};
use crate::{Arcs, Direction, ReadOptions};
use cablefield_numerics::{Error, Result, ensure};
use comments::Comments;
use layout::Start;

pub fn read(text: &str, options: &ReadOptions) -> Result<Arcs> {
    if dictionaries::recognises(text) {
        return dictionaries::read(text, options);
    }
    let table = Table::best(text, options.comments, |table| layout::plausibility(table, options));
    let start = Start::of(&table, options)?;
    if !options.says_rows_are_edges() {
        other_tables::check(&table, start)?;
    }
    let here = || at(text, start.row().offset);
    if options.header.is_none() {
        first_row::check_before_reading(&table, start).map_err(here())?;
    }
    let mut columns = start.columns(&table, options).map_err(here())?;

    let mut arcs = Arcs::default();
    let mut comments = Comments::default();
    let mut titles = 0;
    let mut take = |row: &Row, batches: &mut Batches| {
        if row.offset > start.row().offset && !row.is_comment {
            add_edge(row, &table, &mut columns, batches)?;
        } else if row.offset == start.row().offset {
            if let Start::Edge(_) = start {
                add_edge(row, &table, &mut columns, batches).map_err(|error| with_advice(error, row, options))?;
            }
        } else if row.is_comment {
            comments.add(row, &columns);
        } else {
            let has_length = columns.measure.column().is_some_and(|column| is_number(row.cell(column)));
            let is_edge = has_length && row.width() == columns.header.width();
            ensure!(!is_edge, "this looks like an edge, but it is above the header");
            titles += 1;
        }
        Ok(())
    };
    arcs.extend(text, |batches| table.for_each(|row| take(row, batches)))?;
    ensure!(arcs.labels.count() > 0, "there is a header, but no edge below it");

    let header = match start {
        Start::Edge(_) => "no header".into(),
        _ => format!("a header on line {}", line(text, start.row().offset)),
    };
    arcs.notes.note(format!("an edge list with {} between cells and {header}", table.separator_name()));
    let skipped = format!("skipped {} above the table", counted(titles, "row"));
    match start {
        _ if titles == 0 => {}
        // With no header, nothing shows that the table starts where it seems to.
        Start::Edge(_) => arcs.notes.warn(skipped),
        _ => arcs.notes.note(skipped),
    }
    comments.account_for(&mut arcs, options, text)?;
    if options.header.is_none() {
        first_row::check_after_reading(&table, start, &columns, &mut arcs).map_err(here())?;
    }
    if options.format.is_none() {
        other_tables::check_labels(&columns, &mut arcs)?;
    }
    columns.add_notes(&mut arcs.notes);
    Ok(arcs)
}

#[inline(always)]
fn add_edge(row: &Row, table: &Table, columns: &mut Columns, batches: &mut Batches) -> Result<()> {
    let width = columns.header.width();
    row.check_width(width)?;
    let label = |column| match row.cell(column) {
        "" => Err(columns.missing(column)),
        cell => Ok(unescape_cell(cell)),
    };
    let ends = [label(columns.ends[0])?, label(columns.ends[1])?];
    let (length, direction) = columns.read(row, Direction::Unstated)?;
    ensure!(!table.is_spaced() || row.width() == width, "this row has only {} of {width} cells", row.width());
    batches.push(ends, length, direction);
    Ok(())
}

/// The fault of the first row of a list with no header, and what else that row may be.
fn with_advice(error: Error, row: &Row, options: &ReadOptions) -> Error {
    let mut message = error.to_string();
    if options.header.is_none() {
        message += "; if this row is no edge, give --header yes";
    }
    if row.width() > 2 && !is_number(row.cell(2)) {
        message += "; if the list has no lengths, give --length unit; and if its ends are not in the first two \
                    columns, give their numbers as --source and --target";
    }
    Error::Invalid(message)
}

impl Cells for Row<'_> {
    #[inline]
    fn cell(&self, column: usize) -> &str {
        self.cell(column)
    }

    fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells().enumerate()
    }
}
