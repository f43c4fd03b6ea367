//! A square matrix written out as a table, with or without labels above it and to its left.
//!
//! Nothing in such a table says whether its entries are conductances or lengths, and a small one could be an edge list.
//! So it is read only when the options ask for it.

use super::entries::{Entries, Size};
use super::unit_lengths;
use crate::columns::Header;
use crate::escape::unescape_cell;
use crate::numbers::{counts_up, is_number, is_whole};
use crate::table::{Row, Table};
use crate::text::quoted;
use crate::{Arcs, ReadOptions, TableFormat};
use cablefield_graph::{Labels, Vertex};
use cablefield_numerics::{Result, ensure, invalid};

pub fn read(text: &str, options: &ReadOptions) -> Result<Arcs> {
    let size = match options.format {
        _ if unit_lengths(options, "a matrix")? => Size::Ignored,
        Some(TableFormat::Distances) => Size::Length,
        _ => Size::Conductance,
    };
    let table = Table::most_numeric(text, options.comments);
    let frame = Frame::of(&table).ok_or_else(|| {
        invalid!("this is no square table of numbers, with at most a row of labels above it and a column to its left")
    })?;
    let mut arcs = Arcs::default();
    arcs.notes.note(format!("a matrix with {} between cells", table.separator_name()));
    if let Some(names) = &frame.names {
        for (place, name) in names.iter().enumerate() {
            ensure!(arcs.labels.intern(unescape_cell(name)) == place, "two columns are named {}", quoted(name));
        }
    } else if frame.margin == 0 {
        arcs.number_vertices(frame.size as u64)?;
        arcs.notes.note("its rows have no labels, so they are numbered from 1");
    }
    let columns = frame.margin..frame.margin + frame.size;
    let mut numbers = table.numbers(columns.clone());
    let mut entries = Entries::default();
    let mut has_row = vec![false; frame.size];
    let mut place = 0;
    table.for_each(|row| {
        if row.is_comment || row.offset < frame.body[0].offset {
            return Ok(());
        }
        row.check_width(columns.end)?;
        let vertex = frame.vertex_of(row, place, &mut arcs.labels)?;
        ensure!(!has_row[vertex], "there is already a row for {}", quoted(row.cell(0)));
        has_row[vertex] = true;
        place += 1;
        for (other, cell) in row.cells().skip(frame.margin).enumerate() {
            if !is_no_edge(cell) {
                let entry = numbers.read(cell, "entry")?;
                ensure!(entry > 0.0 || size != Size::Length, "the length {} is negative", quoted(cell));
                entries.add([vertex, other], [entry, 0.0], row.offset);
            }
        }
        Ok(())
    })?;
    entries.add_to(&mut arcs, size, options.opposite, text)?;
    Ok(arcs)
}

/// Whether a table is more likely a matrix than a list of edges.
pub fn resembles(table: &Table) -> bool {
    Frame::of(table).is_some_and(|frame| frame.is_convincing(table))
}

fn is_no_edge(cell: &str) -> bool {
    matches!(cell, "" | "0" | "-" | "inf" | "Inf" | "NA") || cell.replacen(',', ".", 1).parse() == Ok(0.0)
}

/// Where the entries are in a table.
struct Frame<'t> {
    /// The labels above the columns.
    names: Option<Vec<&'t str>>,
    /// The number of columns before the entries: 1 if the rows have labels.
    margin: usize,
    /// The number of vertices.
    size: usize,
    /// The rows of entries that are in the table's sample.
    body: Vec<&'t Row<'t>>,
}

impl<'t> Frame<'t> {
    /// The frame that makes the entries square, if one does.
    fn of(table: &'t Table) -> Option<Self> {
        let is_title = |row: &&Row| row.width() == 1 && !is_number(row.cell(0));
        let rows: Vec<&Row> = table.sampled_rows().skip_while(is_title).collect();
        let (&first, below) = rows.split_first()?;
        let width = rows.iter().map(|row| row.width()).max()?;
        if rows.len() > width + 2 {
            return None;
        }
        let height = table.count_rows_from(first.offset);
        let top: Vec<&str> = first.cells().collect();
        let are_labels = |cells: &[&str]| !cells.iter().any(|cell| is_number(cell)) || counts_up(cells);
        let left: Vec<&str> = below.iter().map(|row| row.cell(0)).collect();
        let (names, margin) = if top.len() == height && !is_number(top[0]) && !top[1..].contains(&"") {
            (Some(top[1..].to_vec()), 1)
        } else if top.len() + 1 == height && width == height && (are_labels(&top) || top.starts_with(&left)) {
            (Some(top), 1)
        } else if top.len() + 1 == height && are_labels(&top) {
            (Some(top), 0)
        } else if width == height + 1 && are_labels(&[&top[..1], &left].concat()) {
            (None, 1)
        } else {
            (None, 0)
        };
        let body = if names.is_some() { below.to_vec() } else { rows };
        let size = height - usize::from(names.is_some());
        // A triangle below the diagonal may leave its last column empty.
        let fits = (size.saturating_sub(1)..=size).contains(&(width - margin));
        (fits && !body.is_empty()).then_some(Self { names, margin, size, body })
    }

    /// The vertex of the row at this place. With labels on both sides, the rows may come in another order.
    fn vertex_of(&self, row: &Row, place: usize, labels: &mut Labels) -> Result<Vertex> {
        let label = unescape_cell(row.cell(0));
        if self.margin == 0 {
            Ok(place)
        } else if self.names.is_none() {
            Ok(labels.intern(label))
        } else if self.rows_are_only_counted() {
            Ok(place)
        } else {
            labels.find(label).ok_or_else(|| invalid!("there is a row for {}, and no column", quoted(label)))
        }
    }

    /// Whether the labels of the rows are the index that pandas or R gave them, and not those of the columns.
    fn rows_are_only_counted(&self) -> bool {
        let left: Vec<&str> = self.body.iter().map(|row| row.cell(0)).collect();
        !self.has_matching_labels() && counts_up(&left)
    }

    fn has_matching_labels(&self) -> bool {
        let names = self.names.as_deref().unwrap_or_default();
        self.margin == 1 && self.body.iter().all(|row| names.contains(&row.cell(0)))
    }

    fn is_convincing(&self, table: &Table) -> bool {
        let is_entry = |cell: &str| is_number(cell) || is_no_edge(cell);
        if !self.body.iter().all(|row| row.cells().skip(self.margin).all(is_entry)) {
            return false;
        }
        if self.has_matching_labels() {
            return self.size >= 2;
        }
        let names_ends = self.names.as_ref().is_some_and(|names| Header::new(names.clone()).names_usual_ends());
        let entry = |i: usize, j: usize| self.body[i].cell(self.margin + j);
        let rows = || 0..self.body.len();
        let all = |holds: &dyn Fn(usize, usize) -> bool| rows().all(|i| rows().all(|j| holds(i, j)));
        let is_hollow = rows().all(|i| is_no_edge(entry(i, i)));
        let is_symmetric = all(&|i, j| entry(i, j) == entry(j, i));
        let is_binary = all(&|i, j| is_no_edge(entry(i, j)) || entry(i, j).parse() == Ok(1.0));
        let starts_with_labels = all(&|i, j| j >= 2 || is_whole(entry(i, j)));
        // Between blanks no cell is empty, so a row can be short only in a triangle.
        let is_aligned = |i: usize| [i + 1, self.size].contains(&(self.body[i].width() - self.margin));
        match self.size {
            _ if table.is_spaced() && !rows().all(is_aligned) => false,
            0 | 1 => false,
            // R calls the columns of a matrix V1, V2, and so on.
            _ if names_ends => self.size > 2 && is_hollow && is_symmetric,
            // `0 1` and `1 0` are the same graph either way.
            2 => self.margin == 0 && is_hollow && is_symmetric && !is_binary,
            3 => is_hollow || (is_symmetric && (is_binary || !starts_with_labels)),
            _ => is_hollow || is_symmetric || is_binary,
        }
    }
}
