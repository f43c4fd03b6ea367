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
pub fn read_positions(path: &Path, graph: &Graph) -> Result<Vec<[f64; 2]>> {
    parse_file(path, |text| {
        let ((table, mut reader), mut positions) = (table_of(text), vec![None; graph.vertex_count()]);
        let (mut has_begun, mut columns) = (false, [0, 1, 2]);
        table.for_each(|row| {
            if !has_begun && !row.cells().any(is_number) {
                let header = Header::new(row.cells());
                let named = (
                    header.find_any(COORDINATES.map(|pair| pair[0]))?,
                    header.find_any(COORDINATES.map(|pair| pair[1]))?,
                );
                if let (Some(x), Some(y)) = named {
                    let other = (0..).find(|&column| column != x && column != y);
                    columns = [header.find_any(LABELS)?.or(other).unwrap_or(0), x, y];
                }
            } else if !row.is_comment || is_number(row.cell(columns[1])) {
                let [label, x, y] = columns.map(|column| row.cell(column));
                let (vertex, at) = (graph.vertex(unescape_cell(label))?, [reader.read(x, "x")?, reader.read(y, "y")?]);
                ensure!(
                    positions[vertex].replace(at).is_none_or(|own| own == at),
                    "{} already has a position",
                    quoted(label)
                );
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
