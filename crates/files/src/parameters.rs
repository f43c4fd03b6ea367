//! Small tables of numbers: a weight, and the rates of a chain.

use crate::columns::Header;
use crate::numbers::{Numbers, is_number};
use crate::table::{Row, Table};
use crate::text::parse_file;
use cablefield_numerics::{Result, ensure, invalid};
use std::f64::consts::PI;
use std::path::Path;

/// Rows of an angle in radians and its weight. A single column has the weights at even steps from 0 to π.
pub fn read_weight(path: &Path) -> Result<Vec<[f64; 2]>> {
    parse_file(path, |text| {
        let (header, rows) = numbers(text)?;
        let named = |names: [&str; 3]| Header::new(header.iter().map(String::as_str)).find_any(names);
        let columns = match (named(["angle", "theta", "x"])?, named(["weight", "w", "value"])?, rows[0].len()) {
            (Some(_), None, 1) => return Err(invalid!("the table has angles, and no column of weights")),
            (_, _, 1) => {
                let step = PI / (rows.len() - 1).max(1) as f64;
                return Ok((0..).zip(&rows).map(|(k, row)| [step * f64::from(k), row[0]]).collect());
            }
            (Some(angle), Some(weight), _) => [angle, weight],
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
        let (_, mut rows) = numbers(text)?;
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

/// The table in which most cells are numbers, with a reader for them.
pub(crate) fn table_of(text: &str) -> (Table<'_>, Numbers) {
    let table =
        Table::best(text, |table| table.sampled_rows().flat_map(Row::cells).filter(|cell| is_number(cell)).count());
    let numbers = table.numbers(0..table.sampled_rows().map(Row::width).max().unwrap_or(0));
    (table, numbers)
}

/// The names of the columns that have numbers, and their rows. Columns of words alone are labels or notes.
fn numbers(text: &str) -> Result<(Vec<String>, Vec<Vec<f64>>)> {
    let (table, mut reader) = table_of(text);
    // A header of numbers has an empty corner.
    let is_header = |row: &Row| !row.cells().any(is_number) || (row.cell(0).is_empty() && row.cell(1) == "0");
    let body = || table.sampled_rows().skip_while(|row| is_header(row));
    let width = body().map(Row::width).max().unwrap_or(0);
    let columns: Vec<usize> = (0..width).filter(|&column| body().any(|row| is_number(row.cell(column)))).collect();
    let (mut header, mut rows) = (Vec::new(), Vec::new());
    table.for_each(|row| {
        if rows.is_empty() && is_header(row) {
            header = columns.iter().map(|&column| row.cell(column).to_string()).collect();
        } else if !row.is_comment {
            row.check_width(width)?;
            rows.push(columns.iter().map(|&column| reader.read(row.cell(column), "entry")).collect::<Result<_>>()?);
        }
        Ok(())
    })?;
    ensure!(!rows.is_empty(), "the file has no numbers");
    Ok((header, rows))
}
