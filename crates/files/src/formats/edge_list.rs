//! Edge lists: a row for each edge, with or without a header, and perhaps a title above it.

use super::dictionaries;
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
    table.for_each(|row| {
        match start {
            Start::Header(offset) if row.offset == offset => {}
            _ if row.is_comment => comments.push((row.offset, row.cell(0).to_owned())),
            Start::Header(offset) | Start::Edge(offset) if row.offset < offset => titles += 1,
            _ => {
                row.check_width(width)?;
                let mut vertex = |column| match row.cell(column) {
                    "" => Err(columns.missing(column)),
                    cell => Ok(arcs.labels.intern(unescape_cell(cell))),
                };
                let ends = [vertex(columns.ends[0])?, vertex(columns.ends[1])?];
                let (length, direction) = columns.read(row, Direction::Unstated)?;
                ensure!(!is_spaced || row.width() == width, "this row has only {} of {width} cells", row.width());
                arcs.push(ends, length, direction);
            }
        }
        Ok(())
    })?;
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

impl Cells for Row {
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

/// The first row that names both ends, unless it is more likely a sentence or an edge from `u` to `v`.
fn named_header<'t>(table: &'t Table, options: &ReadOptions) -> Option<&'t Row> {
    let mut above: Option<&Row> = None;
    for (index, row) in table.sample.iter().enumerate() {
        let could_be_edge = above.is_some_and(|above| above.width() == row.width())
            && (is_number(row.cell(2)) || row.cells().all(|cell| cell.len() <= 2));
        if !could_be_edge && !row.cells().take(3).all(is_number) {
            let header = header_of(row, table);
            let mut below = table.sample[index + 1..].iter().filter(|row| !row.is_comment);
            let could_be_prose = row.is_comment || table.is_spaced();
            if header.names_ends(options)
                && !(above.is_none() && header.width() == 3 && is_number(row.cell(2)))
                && (!could_be_prose || below.next().is_none_or(|next| next.width() == header.width()))
            {
                return Some(row);
            }
        }
        above = if row.is_comment { above } else { Some(row) };
    }
    None
}

/// Whether the first row is a header of unusual names: it has only words, and a column below it only numbers.
fn heads_numbers(first: &Row, table: &Table) -> bool {
    let below = || table.sampled_rows().filter(|row| row.offset > first.offset);
    let is_numeric = |column| 2 * below().filter(|row| is_number(row.cell(column))).count() > below().count();
    let is_label = |cell: &str| below().any(|row| row.cell(0) == cell || row.cell(1) == cell);
    !first.cells().any(is_number)
        && match first.width() {
            2 => (0..2).all(|column| is_numeric(column) && !is_label(first.cell(column))),
            width => {
                (2..width).any(is_numeric) || (0..width).any(|column| first.cell(column).eq_ignore_ascii_case("length"))
            }
        }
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
        if named.is_some() || heads_numbers(first, table) {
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
