//! SWC neurons. A row is a point: id, type, x, y, z, radius and the id of its parent, which is -1 at a root. An edge
//! runs straight from each parent to its child.

use super::unit_lengths;
use crate::numbers::is_number;
use crate::table::{Row, Table};
use crate::text::{at, counted, quoted};
use crate::{Arcs, Direction, ReadOptions};
use cablefield_numerics::{Result, ensure, invalid};

const COLUMNS: usize = 7;
const PARENT: usize = 6;

pub fn read(text: &str, options: &ReadOptions) -> Result<Arcs> {
    let is_unit = unit_lengths(options, "SWC")?;
    let text = &without_comments(text);
    let table = Table::best(text, |table| table.sampled_rows().filter(|row| is_point(row)).count());
    let (mut arcs, mut numbers) = (Arcs::default(), table.numbers(2..5));
    let (mut points, mut parents, mut titles) = (Vec::new(), Vec::new(), 0);
    table.for_each(|row| {
        if points.is_empty() && !row.cells().any(is_number) {
            titles += 1;
            return Ok(());
        }
        ensure!(
            row.width() >= COLUMNS,
            "a point has an id, type, x, y, z, radius and parent, and this row {}",
            counted(row.width(), "cell")
        );
        ensure!(arcs.labels.intern(row.cell(0)) == points.len(), "there is already a point {}", quoted(row.cell(0)));
        let [x, y, z] = [2, 3, 4].map(|column| numbers.read(row.cell(column), "coordinate"));
        points.push([x?, y?, z?]);
        parents.push((row.offset, row.cell(PARENT).to_owned()));
        Ok(())
    })?;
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
    let lengths = if is_unit { "unit lengths, as asked" } else { "lengths are the distances to parents" };
    arcs.notes.extend(["an SWC neuron".into(), lengths.into()]);
    if titles > 0 {
        arcs.notes.push(format!("skipped {} above the points", counted(titles, "row")));
    }
    Ok(arcs)
}

fn is_point(row: &Row) -> bool {
    (2..COLUMNS).all(|column| is_number(row.cell(column)))
}

/// Comments hold anything, lone quotes too, so each becomes a blank before the table is read.
fn without_comments(text: &str) -> String {
    let mut in_comment = false;
    let keep = |c: char| {
        in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
        if in_comment { (c == '#').then_some(' ') } else { Some(c) }
    };
    text.chars().filter_map(keep).collect()
}
