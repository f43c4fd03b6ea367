//! Small tables of numbers: a weight, the rates of a chain, and the positions of vertices.

use crate::columns::Header;
use crate::escape::unescape_cell;
use crate::numbers::is_number;
use crate::table::{Row, Table};
use crate::text::{parse_file, quoted};
use cablefield_graph::Graph;
use cablefield_numerics::{Result, ensure, invalid};
use std::f64::consts::PI;
use std::path::Path;

/// Rows of an angle in radians and its weight. A single column has the weights at even steps from 0 to π.
pub fn read_weight(path: &Path) -> Result<Vec<[f64; 2]>> {
    parse_file(path, |text| {
        let (header, rows) = numbers(text, false)?;
        let named = |names: [&str; 3]| Header::new(header.iter().map(String::as_str)).find_any(names);
        let (angle, weight) = (named(["angle", "theta", "x"])?, named(["weight", "w", "value"])?);
        let columns = match (angle, weight, rows[0].len()) {
            (_, _, 1) => {
                return Ok((0..)
                    .zip(&rows)
                    .map(|(k, row)| [PI * f64::from(k) / (rows.len() - 1).max(1) as f64, row[0]])
                    .collect());
            }
            (Some(angle), Some(weight), width) if angle.max(weight) < width => [angle, weight],
            (Some(1), _, 2) | (_, Some(0), 2) => [1, 0],
            (_, _, 2) => [0, 1],
            (_, _, width) => {
                return Err(invalid!("the table has {width} columns: name two of them 'angle' and 'weight'"));
            }
        };
        Ok(rows.iter().map(|row| columns.map(|column| row[column])).collect())
    })
}

/// A square table, whose row i has the rates from state i. Its rows and columns may have names, or their numbers.
pub fn read_rates(path: &Path) -> Result<Vec<Vec<f64>>> {
    parse_file(path, |text| {
        let (_, mut rows) = numbers(text, true)?;
        let counts =
            |numbers: &mut dyn Iterator<Item = f64>| numbers.zip(0..).all(|(number, k)| number == f64::from(k));
        if rows.len() > 2 && counts(&mut rows[0].iter().copied()) && rows[0].len() + 1 == rows.len() {
            rows.remove(0);
        }
        if rows[0].len() == rows.len() + 1 && counts(&mut rows.iter().map(|row| row[0])) {
            rows.iter_mut().for_each(|row| _ = row.remove(0));
        }
        Ok(rows)
    })
}

/// The last row of words above the numbers, and the rows of numbers, which have one width. With `names`, a word may
/// come first in each.
fn numbers(text: &str, names: bool) -> Result<(Vec<String>, Vec<Vec<f64>>)> {
    let skipped = |row: &Row| usize::from(names && row.width() > 1 && !is_number(row.cell(0)));
    let is_data = |row: &Row| row.cells().skip(skipped(row)).all(is_number) && !(names && row.cell(0).is_empty());
    let table = Table::best(text, |table| {
        let rows = || table.sampled_rows().filter(|row| is_data(row));
        (
            rows().filter(|row| skipped(row) == 0 || !row.cell(0).contains([',', ';', '\t', ' '])).count(),
            rows().any(|row| row.width() > 1),
        )
    });
    let mut reader = table.numbers(0..table.sampled_rows().map(Row::width).max().unwrap_or(0));
    let (mut header, mut rows) = (Vec::new(), Vec::<Vec<f64>>::new());
    table.for_each(|row| {
        if rows.is_empty() && (!row.cells().any(is_number) || (names && row.cell(0).is_empty())) {
            header = row.cells().map(String::from).collect();
        } else if !row.is_comment {
            let own =
                row.cells().skip(skipped(row)).map(|cell| reader.read(cell, "entry")).collect::<Result<Vec<_>>>()?;
            let width = rows.first().map_or(own.len(), Vec::len);
            ensure!(own.len() == width, "this row has {} numbers, and the first has {width}", own.len());
            rows.push(own);
        }
        Ok(())
    })?;
    ensure!(!rows.is_empty(), "the file has no numbers");
    Ok((header, rows))
}

/// The position of each vertex, from rows of a label, x and y. A header is optional, and further columns are ignored.
pub fn read_positions(path: &Path, graph: &Graph) -> Result<Vec<[f64; 2]>> {
    parse_file(path, |text| {
        let is_data = |row: &Row| is_number(row.cell(1)) && is_number(row.cell(2));
        let table = Table::best(text, |table| table.sampled_rows().filter(|row| is_data(row)).count());
        let (mut reader, mut positions) = (table.numbers([1, 2]), vec![None; graph.vertex_count()]);
        let (mut has_begun, mut columns) = (false, [1, 2]);
        table.for_each(|row| {
            if !has_begun && !is_number(row.cell(1)) && !is_number(row.cell(2)) {
                let is_swapped = Header::new(row.cells()).find_any(["y", "lat", "latitude"])? == Some(1);
                columns = if is_swapped { [2, 1] } else { [1, 2] };
            } else if is_data(row) || !row.is_comment {
                let vertex = graph.vertex(unescape_cell(row.cell(0)))?;
                let at = [reader.read(row.cell(columns[0]), "x")?, reader.read(row.cell(columns[1]), "y")?];
                let earlier = positions[vertex].replace(at);
                ensure!(earlier.is_none_or(|own| own == at), "{} already has a position", quoted(row.cell(0)));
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
