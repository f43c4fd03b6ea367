//! Where to draw the vertices.

use crate::boundary::LABELS;
use crate::columns::Header;
use crate::escape::unescape_cell;
use crate::numbers::is_number;
use crate::parameters::table_of;
use crate::text::{parse_file, quoted};
use cablefield_graph::Graph;
use cablefield_numerics::{Result, ensure, invalid};
use std::path::Path;

/// The usual names of a vertex's coordinates.
pub(crate) const COORDINATES: [[&str; 2]; 5] =
    [["x", "y"], ["lon", "lat"], ["lng", "lat"], ["long", "lat"], ["longitude", "latitude"]];

/// The position of each vertex, from rows of a label, x and y. A header may give them another order.
pub fn read_positions(path: impl AsRef<Path>, graph: &Graph) -> Result<Vec<[f64; 2]>> {
    let graph = graph.uncut();
    parse_file(path.as_ref(), |text| {
        let (table, mut reader) = table_of(text);
        let mut positions = vec![None; graph.vertex_count()];
        let mut columns = [0, 1, 2];
        let mut has_begun = false;
        table.for_each(|row| {
            if !has_begun && !row.cells().any(is_number) {
                columns = named_columns(&Header::new(row.cells()))?.unwrap_or(columns);
            } else if !row.is_comment || is_number(row.cell(columns[1])) {
                let [label, x, y] = columns.map(|column| row.cell(column));
                let vertex = graph.vertex(unescape_cell(label))?;
                let position = [reader.read(x, "x")?, reader.read(y, "y")?];
                let earlier = positions[vertex].replace(position);
                ensure!(earlier.is_none_or(|own| own == position), "{} already has a position", quoted(label));
                has_begun = true;
            }
            Ok(())
        })?;
        let found = |(vertex, at): (usize, Option<_>)| {
            at.ok_or_else(|| invalid!("vertex {} has no position", quoted(&graph.label(vertex))))
        };
        positions.into_iter().enumerate().map(found).collect()
    })
}

/// The columns of the label, x and y, if a header names both coordinates.
fn named_columns(header: &Header) -> Result<Option<[usize; 3]>> {
    let [x, y] = [0, 1].map(|axis| header.find_any(COORDINATES.map(|pair| pair[axis])));
    let (Some(x), Some(y)) = (x?, y?) else { return Ok(None) };
    let first_other = (0..).find(|&column| column != x && column != y);
    Ok(header.find_any(LABELS)?.or(first_other).map(|label| [label, x, y]))
}
