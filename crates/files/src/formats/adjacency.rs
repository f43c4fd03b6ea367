//! Adjacency lists: a row is a vertex, perhaps a colon, and its neighbours. An edge may be listed from one end or both.

use super::unit_lengths;
use crate::table::{Row, Table};
use crate::text::{content_lines, quoted};
use crate::{Arcs, Direction, ReadOptions};
use cablefield_numerics::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn read(text: &str, options: &ReadOptions) -> Result<Arcs> {
    unit_lengths(options, "an adjacency list")?;
    // After a colon, commas and blanks may both part the neighbours.
    let has_colons = content_lines(text, '#').all(|line| line.contains(": ") || line.ends_with(':'));
    let spaced;
    let text = if has_colons {
        spaced = text.replace([':', ',', '[', ']'], " ");
        &spaced
    } else {
        text
    };
    let table = Table::best(text, options.comments, |table| table.sampled_rows().filter(|row| row.width() > 1).count());
    let mut arcs = Arcs::default();
    let mut has_row = FxHashSet::default();
    let mut awaits_header = options.header == Some(true);
    table.for_each(|row| {
        if row.is_comment || std::mem::take(&mut awaits_header) {
            return Ok(());
        }
        ensure!(!row.cell(0).is_empty(), "this row starts with no vertex");
        let vertex = arcs.labels.intern(row.cell(0));
        ensure!(has_row.insert(vertex), "there is already a row for {}", quoted(row.cell(0)));
        for label in row.cells().skip(1).filter(|label| !label.is_empty()) {
            let neighbour = arcs.labels.intern(label);
            arcs.push([vertex, neighbour], 1.0, Direction::Directed);
        }
        Ok(())
    })?;
    arcs.notes.note("an adjacency list, with unit lengths");
    Ok(arcs)
}

/// Whether these rows could be an adjacency list. Each starts with another vertex; and they have colons, or differ in
/// their widths, or list each other.
pub fn resembles(rows: &[&Row]) -> bool {
    let row_of: FxHashMap<&str, &Row> = rows.iter().map(|&row| (row.cell(0), row)).collect();
    let most = rows.iter().map(|row| row.width()).max().unwrap_or(0);
    if row_of.len() < rows.len() || rows.len() < 2 {
        return false;
    }
    if rows.iter().all(|row| row.cell(0).ends_with(':') || row.cell(0).contains(": ")) {
        return true;
    }
    let mut neighbours = rows.iter().flat_map(|row| row.cells().skip(1).map(|neighbour| (row.cell(0), neighbour)));
    if rows.iter().any(|row| row.width() < most) {
        // A vertex is named more than once, and a length need not be.
        let is_vertex = |cell: &str| row_of.contains_key(cell) || rows.iter().any(|row| row.cell(1) == cell);
        let further: Vec<&str> = rows.iter().flat_map(|row| row.cells().skip(2)).collect();
        return 2 * further.iter().filter(|cell| is_vertex(cell)).count() >= further.len();
    }
    // In a long file, the sample lacks the rows of many neighbours.
    let mut answered = 0;
    let mut open = 0;
    let is_mutual = neighbours.all(|(vertex, neighbour)| match row_of.get(neighbour) {
        Some(row) => {
            answered += 1;
            vertex != neighbour && row.cells().skip(1).any(|cell| cell == vertex)
        }
        None => {
            open += 1;
            true
        }
    });
    most > 2 && is_mutual && (open == 0 || answered >= 20)
}
