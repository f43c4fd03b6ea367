//! Edge lists: a row for each edge, with or without a header, and perhaps a title above it.

use super::dictionaries;
use crate::batches::Batches;
use crate::columns::{Cells, Columns, Header, Measure};
use crate::escape::unescape_cell;
use crate::numbers::is_number;
use crate::table::{Row, Table};
use crate::text::{at, counted, line, quoted};
use crate::{Arcs, Direction, ReadOptions};
use cablefield_numerics::{Result, ensure, invalid};

pub fn read(text: &str, options: &ReadOptions) -> Result<Arcs> {
    if dictionaries::recognises(text) {
        return dictionaries::read(text, options);
    }
    let table = Table::best(text, |table| plausibility(table, options));
    let (start, mut columns) = layout(&table, options, text)?;
    let (width, is_spaced) = (columns.header.width(), table.is_spaced());
    let (mut arcs, mut comments, mut titles) = (Arcs::default(), Vec::new(), 0);
    let mut take = |row: &Row, batches: &mut Batches| {
        match start {
            Start::Header(offset) if row.offset == offset => {}
            _ if row.is_comment => comments.push((row.offset, row.cell(0).to_owned())),
            Start::Header(offset) | Start::Edge(offset) if row.offset < offset => {
                let has_length = columns.measure.column().is_some_and(|column| is_number(row.cell(column)));
                ensure!(!has_length || row.width() != width, "this looks like an edge, but it is above the header");
                titles += 1;
            }
            _ => {
                row.check_width(width)?;
                let label = |column| match row.cell(column) {
                    "" => Err(columns.missing(column)),
                    cell => Ok(unescape_cell(cell)),
                };
                let ends = [label(columns.ends[0])?, label(columns.ends[1])?];
                let (length, direction) = columns.read(row, Direction::Unstated)?;
                ensure!(!is_spaced || row.width() == width, "this row has only {} of {width} cells", row.width());
                batches.push(ends, length, direction);
            }
        }
        Ok(())
    };
    arcs.extend(text, |batches| table.for_each(|row| take(row, batches)))?;
    ensure!(arcs.labels.count() > 0, "there is a header, but no edge below it");
    if let Some((offset, label)) = comments.iter().find(|comment| arcs.labels.find(&comment.1).is_some()) {
        let cause = invalid!("{} starts a comment but is also a vertex: put it in double quotes", quoted(label));
        return Err(at(text, *offset)(cause));
    }
    let header = match start {
        Start::Header(offset) => format!("a header on line {}", line(text, offset)),
        Start::Edge(_) => "no header".into(),
    };
    arcs.notes.push(format!("an edge list with {} between cells and {header}", table.separator_name()));
    if titles > 0 {
        arcs.notes.push(format!("skipped {} above the table", counted(titles, "row")));
    }
    if !comments.is_empty() {
        arcs.notes.push(format!("skipped {}", counted(comments.len(), "comment line")));
    }
    arcs.notes.extend(columns.notes());
    Ok(arcs)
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

/// The first row of the table itself, by its offset.
#[derive(Clone, Copy)]
enum Start {
    Header(usize),
    Edge(usize),
}

/// How much the rows look like edges: a header names the ends, most have a length third, most have two ends.
fn plausibility(table: &Table, options: &ReadOptions) -> [bool; 3] {
    // Blanks are not the separator if they leave another one dangling, as in `1 , 2`.
    let dangles = |cell: &str| table.is_spaced() && (cell.starts_with([',', ';']) || cell.ends_with([',', ';']));
    let has_ends = |row: &&Row| (0..2).all(|end| !row.cell(end).is_empty() && !dangles(row.cell(end)));
    let are_most = |count: usize| count > 0 && 2 * count >= table.sampled_rows().count();
    let edges = || table.sampled_rows().filter(has_ends);
    let is_named = named_header(table, options).is_some();
    [is_named, are_most(edges().filter(|row| is_number(row.cell(2))).count()), are_most(edges().count())]
}

/// The row as a header. Between blanks, the mark of a comment is no column.
fn header_of(row: &Row, table: &Table) -> Header {
    Header::new(row.cells().skip(usize::from(table.is_spaced() && matches!(row.cell(0), "#" | "%"))))
}

/// Whether either of a row's first two cells is also one of the first two of a row below it.
fn has_labels(row: &Row, table: &Table) -> bool {
    let mut below = table.sampled_rows().filter(|other| other.offset > row.offset);
    below.any(|other| (0..2).any(|end| (0..2).any(|own| other.cell(end) == row.cell(own))))
}

/// The first row that names both ends, unless it is more likely a sentence, or an edge from `start` to `end`.
fn named_header<'t>(table: &'t Table, options: &ReadOptions) -> Option<&'t Row<'t>> {
    table.sample.iter().find(|row| {
        let header = header_of(row, table);
        if !header.names_ends(options) && !header.names_ends(&ReadOptions::default()) {
            return false;
        }
        let above = table.sampled_rows().take_while(|other| other.offset < row.offset).last();
        let below = table.sampled_rows().find(|other| other.offset > row.offset);
        let is_prose =
            (row.is_comment || table.is_spaced()) && below.is_some_and(|next| next.width() != header.width());
        let is_edge = match above.filter(|above| above.width() == row.width()) {
            Some(above) => is_number(row.cell(2)) || (row.width() == 2 && has_labels(above, table)),
            None => row.width() == 3 && is_number(row.cell(2)),
        };
        !is_prose && !is_edge
    })
}

/// Whether the first row is a header though it does not name both ends. It has only words, and one names a measure; or
/// else they are no labels, and head numbers.
fn is_header(first: &Row, table: &Table, options: &ReadOptions) -> bool {
    let below = || table.sampled_rows().filter(|row| row.offset > first.offset);
    let is_numeric = |column| 2 * below().filter(|row| is_number(row.cell(column))).count() > below().count();
    let heads_numbers = if first.width() == 2 { (0..2).all(is_numeric) } else { (2..first.width()).any(is_numeric) };
    !first.cells().any(is_number)
        && (header_of(first, table).names_a_measure(options) || (heads_numbers && !has_labels(first, table)))
}

fn layout(table: &Table, options: &ReadOptions, text: &str) -> Result<(Start, Columns)> {
    let named = named_header(table, options);
    let Some(first) = named.or_else(|| table.sampled_rows().find(|row| row.width() > 1)) else {
        // A fault that cut the sample short is the better message.
        table.for_each(|_| Ok(()))?;
        return Err(invalid!("no edge found: a row needs two ends, with a comma, semicolon, tab or blank between"));
    };
    let choose = || {
        let (start, header, ends, measure);
        if named.is_some() || is_header(first, table, options) {
            (start, header) = (Start::Header(first.offset), header_of(first, table));
            let measured = header.measure(options, &[])?.column();
            let others: Vec<usize> = (0..header.width()).filter(|&column| Some(column) != measured).collect();
            ends = header.ends(options, others.try_into().ok())?;
            measure = header.measure(options, &ends)?;
        } else {
            // A row that lacks its length must not make a list of three columns one of two.
            let has_third = table.sampled_rows().any(|row| row.width() > 2);
            let width = first.width().max(2 + usize::from(has_third));
            (start, header) = (Start::Edge(first.offset), Header::new((1..=width).map(|number| number.to_string())));
            ends = header.ends(options, Some([0, 1]))?;
            measure = match (header.measure(options, &ends)?, (0..width).find(|column| !ends.contains(column))) {
                (Measure::Unnamed(_), Some(third)) if width == 3 => Measure::Length(third),
                (measure, _) => measure,
            };
        }
        let numbers = table.numbers(measure.column());
        Ok((start, Columns::new(header, ends, measure, numbers)?))
    };
    choose().map_err(at(text, first.offset))
}
