//! SWC neurons. A row is a point: id, type, x, y, z, radius and the id of its parent, which is -1 at a root. An edge
//! runs straight from each parent to its child.

use super::unit_lengths;
use crate::columns::Header;
use crate::numbers::{is_number, is_whole};
use crate::table::{Row, Table};
use crate::text::{at, content_lines, counted, quoted};
use crate::{Arcs, Direction, ReadOptions};
use cablefield_graph::standard_spelling;
use cablefield_numerics::{Result, ensure, invalid};

const COLUMNS: usize = 7;
const PARENT: usize = 6;

/// Whether the first row has seven numbers, and is that of a root.
pub fn recognises(text: &str) -> bool {
    let first: Vec<&str> = content_lines(text, '#').take(1).flat_map(str::split_whitespace).take(COLUMNS + 1).collect();
    first.len() == COLUMNS && first[PARENT] == "-1" && is_whole(first[0]) && first.iter().all(|cell| is_number(cell))
}

pub fn read(text: &str, options: &ReadOptions) -> Result<Arcs> {
    let is_unit = unit_lengths(options, "SWC")?;
    let text = &without_comments(text);
    let table = Table::best(text, None, |table| table.sampled_rows().filter(|row| is_point(row)).count());
    let mut arcs = Arcs::default();
    let mut numbers = table.numbers(2..5);
    let mut points = Vec::new();
    let mut parents = Vec::new();
    let mut titles = 0;
    let mut columns = [0, 2, 3, 4, PARENT];
    table.for_each(|row| {
        if points.is_empty() && !row.cells().any(is_number) {
            columns = named_columns(row)?.unwrap_or(columns);
            titles += 1;
            return Ok(());
        }
        ensure!(
            row.width() >= COLUMNS,
            "a point has an id, type, x, y, z, radius and parent, and this row {}",
            counted(row.width(), "cell")
        );
        let [id, x, y, z, parent] = columns.map(|column| row.cell(column));
        let id = standard_spelling(id);
        ensure!(arcs.labels.intern(&id) == points.len(), "there is already a point {}", quoted(&id));
        let [x, y, z] = [x, y, z].map(|cell| numbers.read(cell, "coordinate"));
        points.push([x?, y?, z?]);
        parents.push((row.offset, standard_spelling(parent).into_owned()));
        Ok(())
    })?;
    ensure!(!points.is_empty(), "there is no point: a row needs an id, type, x, y, z, radius and parent");
    for (child, (offset, label)) in parents.iter().enumerate() {
        let fault = |cause| Err(at(text, *offset)(invalid!("the parent {} {cause}", quoted(label))));
        match arcs.labels.find(label) {
            Some(parent) if parent == child => return fault("is the point itself"),
            Some(parent) => {
                let [x, y, z] = [0, 1, 2].map(|axis| points[child][axis] - points[parent][axis]);
                arcs.push([parent, child], if is_unit { 1.0 } else { x.hypot(y).hypot(z) }, Direction::Undirected);
            }
            None if label.parse().is_ok_and(|id: f64| id <= 0.0) => {}
            None => return fault("is no point of the file"),
        }
    }
    arcs.positions = Some(points.iter().map(|&[x, y, _]| [x, y]).collect());
    arcs.notes.note("an SWC neuron");
    arcs.notes.note(if is_unit { "unit lengths, as asked" } else { "lengths are the distances to parents" });
    if titles > 0 {
        arcs.notes.note(format!("skipped {} above the points", counted(titles, "row")));
    }
    Ok(arcs)
}

/// The columns of the id, x, y, z and the parent, if this row is a header that names them all.
fn named_columns(row: &Row) -> Result<Option<[usize; 5]>> {
    const NAMES: [&[&str]; 5] = [
        &["id", "n", "node_id", "index", "sample", "PointNo"],
        &["x"],
        &["y"],
        &["z"],
        &["parent", "parent_id", "pid"],
    ];
    let header = Header::new(row.cells());
    let found = NAMES.iter().map(|&names| header.find_any(names)).collect::<Result<Option<Vec<usize>>>>()?;
    Ok(found.and_then(|columns| columns.try_into().ok()))
}

fn is_point(row: &Row) -> bool {
    (2..COLUMNS).all(|column| is_number(row.cell(column)))
}

/// Comments hold anything, lone quotes too, so each becomes a blank before the table is read.
fn without_comments(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, comment)) = rest.split_once('#') {
        kept.extend([before, " "]);
        rest = &comment[comment.find(['\n', '\r']).unwrap_or(comment.len())..];
    }
    kept + rest
}
