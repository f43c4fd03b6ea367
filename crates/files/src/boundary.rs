//! A file of boundary values: rows of a point and, unless that is left to the model, its value.

use crate::columns::Header;
use crate::escape::unescape_cell;
use crate::numbers::is_number;
use crate::table::{Row, TYPED_ROWS, Table};
use crate::text::{at, parse_file, quoted};
use cablefield_graph::{Graph, Held, Level, Point, Slotted, Vertex};
use cablefield_numerics::{Result, ensure, invalid};
use rustc_hash::FxHashMap;
use std::path::Path;

pub(crate) const LABELS: [&str; 8] = ["vertex", "node", "label", "id", "vertexid", "nodeid", "name", "point"];
const VALUES: [&str; 6] = ["value", "boundaryvalue", "angle", "height", "level", "potential"];

/// As [`read_held`], for a table of vertices and numbers alone.
///
/// ```
/// # mod cablefield { pub use {cablefield_files::*, cablefield_graph::*}; }
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("ends.csv");
/// std::fs::write(&path, "vertex,value\n0,-1.5\n8\n")?;
/// let graph = cablefield::Graph::named("path:9")?;
/// assert_eq!(cablefield::read_boundary(&path, &graph)?, [(0, Some(-1.5)), (8, None)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_boundary(path: impl AsRef<Path>, graph: &Graph) -> Result<Vec<(Vertex, Option<f64>)>> {
    let plain = |(point, held)| match (point, held) {
        (Point::Vertex(vertex), Held::Default) => Ok((vertex, None)),
        (Point::Vertex(vertex), Held::Value(value)) => Ok((vertex, Some(value))),
        _ => Err(invalid!("{} is no vertex with a number: use read_held", quoted(&graph.describe(point)))),
    };
    read_held(path, graph)?.into_iter().map(plain).collect()
}

/// The points of `graph` that a table lists, in its order, with their values, for [`Graph::with_boundary`]. A point may be
/// inside an edge, like `e3:0.25`, and a value may be like `2lambda`. A header is optional.
pub fn read_held(path: impl AsRef<Path>, graph: &Graph) -> Result<Vec<(Point, Held)>> {
    parse_file(path.as_ref(), |text| {
        let point = |row: &Row, column| graph.locate(unescape_cell(row.cell(column)));
        let table = Table::best(text, None, |table| {
            // A faulty header is a header all the same, so it beats a separator that finds nothing.
            let Ok(layout) = Layout::of(table, graph) else { return (0, true) };
            let fits = |row: &&Row| point(row, layout.label).is_ok() && row.width() <= layout.width;
            (table.sample.iter().filter(fits).count(), table.sampled_rows().any(|row| row.width() > 1))
        });
        check_first_row(&table)?;
        let layout = Layout::of(&table, graph)?;
        let mut numbers = table.numbers(layout.value);
        let mut values = Vec::new();
        let mut seen = FxHashMap::default();
        table.for_each(|row| {
            if row.offset < layout.start || (row.is_comment && point(row, layout.label).is_err()) {
                return Ok(());
            }
            let point = point(row, layout.label)?;
            row.check_width(layout.width)?;
            let cell = layout.value.map_or("", |column| row.cell(column));
            let given = match cell {
                "" => None,
                _ if cell.contains("lambda") || cell.contains('λ') => Some(cell.parse()?),
                _ => Some(Level::Value(numbers.read(cell, "value")?)),
            };
            let value = given.unwrap_or(Level::Value(0.0));
            let place = match point {
                Point::Vertex(vertex) => (vertex, None),
                Point::Inside { edge, offset } => (edge.index(), Some(offset.to_bits())),
            };
            match seen.insert(place, value) {
                None => values.push((point, given.map_or(Held::Default, Held::from))),
                Some(earlier) => {
                    ensure!(earlier == value, "{} already has the value {earlier}", quoted(&graph.describe(point)))
                }
            }
            Ok(())
        })?;
        ensure!(!values.is_empty(), "the file lists no vertex");
        Ok(values)
    })
}

/// Refuses a first row `0,1` if a program wrote the values below it, and would have written its 1 as `1.0`.
fn check_first_row(table: &Table) -> Result<()> {
    let Some(first) = table.sampled_rows().next().filter(|row| row.cells().eq(["0", "1"])) else { return Ok(()) };
    let values: Vec<&str> = table.rows_below(first).map(|row| row.cell(1)).collect();
    let are_floats = values.iter().all(|value| is_number(value) && value.parse::<i64>().is_err());
    if are_floats && (values.len() >= TYPED_ROWS || values.iter().any(|value| value.ends_with(".0"))) {
        return Err(at(table.text, first.offset)(invalid!(
            "this row could be a header of column numbers, as pandas writes it: put 'vertex' and 'value' in its place \
             if it is, or above it if vertex 0 has the value 1"
        )));
    }
    Ok(())
}

struct Layout {
    /// Where the rows of values start in the text.
    start: usize,
    label: usize,
    value: Option<usize>,
    width: usize,
}

impl Layout {
    /// The header is above every row that starts with a vertex. It has a usual name, or a word where a value would be.
    fn of(table: &Table, graph: &Graph) -> Result<Self> {
        let is_data = |row: &Row| graph.locate(unescape_cell(row.cell(0))).is_ok();
        let above: Vec<&Row> = table.sampled_rows().take_while(|row| !is_data(row)).collect();
        // pandas writes a Series under an empty corner and its name, which is 0 if it has none.
        let mut start = above.first().filter(|row| row.cells().eq(["", "0"])).map_or(0, |row| row.offset + 1);
        for row in above.into_iter().filter(|row| !row.cells().any(is_number)) {
            let header = Header::new(row.cells());
            let value = header.find_any(VALUES)?;
            let width = header.width();
            let other = |column: usize| (width == 2).then(|| 1 - column);
            if let Some(label) = header.find_any(LABELS)?.or(value.and_then(other)) {
                ensure!(value.is_some() || width <= 2, "cannot tell which column has the values: name it 'value'");
                return Ok(Self { start: row.offset + 1, label, value: value.or(other(label)), width });
            }
            if width == 2 && !table.is_spaced() && start == 0 {
                start = row.offset + 1;
            }
        }
        Ok(Self { start, label: 0, value: Some(1), width: 2 })
    }
}
