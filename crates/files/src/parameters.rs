//! Small tables of numbers: a weight, and the rates of a chain.

use crate::columns::Header;
use crate::numbers::{Numbers, is_number, stands_for_a_number};
use crate::table::{Row, Table};
use crate::text::parse_file;
use cablefield_numerics::{Result, ensure, invalid};
use std::f64::consts::PI;
use std::path::Path;

const ANGLES: [&str; 3] = ["angle", "theta", "x"];
const WEIGHTS: [&str; 3] = ["weight", "w", "value"];

/// Rows of an angle in radians and its weight. A single column has the weights at even steps from 0 to π.
pub fn read_weight(path: impl AsRef<Path>) -> Result<Vec<[f64; 2]>> {
    parse_file(path.as_ref(), |text| {
        let NumberTable { names, rows, .. } = NumberTable::read(text)?;
        let header = Header::new(names);
        let columns = match (header.find_any(ANGLES)?, header.find_any(WEIGHTS)?, rows[0].len()) {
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
pub fn read_rates(path: impl AsRef<Path>) -> Result<Vec<Vec<f64>>> {
    parse_file(path.as_ref(), |text| {
        let NumberTable { names, labels, mut rows } = NumberTable::read(text)?;
        let counts_from_zero = |numbers: &[f64]| numbers.iter().zip(0..).all(|(&number, k)| number == f64::from(k));
        if rows.len() > 2 && counts_from_zero(&rows[0]) && rows[0].len() + 1 == rows.len() {
            rows.remove(0);
        }
        let first_column: Vec<f64> = rows.iter().map(|row| row[0]).collect();
        if rows[0].len() == rows.len() + 1 && counts_from_zero(&first_column) {
            return Ok(rows.iter().map(|row| row[1..].to_vec()).collect());
        }
        // With names on both sides, the columns may come in another order than the rows.
        let order: Vec<usize> = labels.iter().filter_map(|label| names.iter().position(|name| name == label)).collect();
        if order.len() == rows.len() && order.len() == names.len() {
            return Ok(rows.iter().map(|row| order.iter().map(|&column| row[column]).collect()).collect());
        }
        Ok(rows)
    })
}

/// The table in which most cells are numbers, with a reader for them.
pub(crate) fn table_of(text: &str) -> (Table<'_>, Numbers) {
    let table = Table::most_numeric(text, None);
    let numbers = table.numbers(0..table.sampled_rows().map(Row::width).max().unwrap_or(0));
    (table, numbers)
}

/// The columns of a table that have numbers. Columns of words alone are labels or notes.
#[derive(Default)]
struct NumberTable {
    names: Vec<String>,
    /// Each row's cell in the first column of words.
    labels: Vec<String>,
    rows: Vec<Vec<f64>>,
}

impl NumberTable {
    fn read(text: &str) -> Result<Self> {
        let (table, mut reader) = table_of(text);
        let is_header = |row: &Row| match row.width() {
            // A faulty number must not pass for a name: the steps of a single column would shift.
            1 => !stands_for_a_number(row.cell(0)),
            // A header of numbers has an empty corner.
            _ => !row.cells().any(is_number) || (row.cell(0).is_empty() && row.cell(1) == "0"),
        };
        let body = || table.sampled_rows().skip_while(|row| is_header(row));
        let width = body().map(Row::width).max().unwrap_or(0);
        let (columns, others): (Vec<usize>, Vec<usize>) =
            (0..width).partition(|&column| body().any(|row| is_number(row.cell(column))));
        let mut found = Self::default();
        table.for_each(|row| {
            if found.rows.is_empty() && is_header(row) {
                found.names = columns.iter().map(|&column| row.cell(column).to_string()).collect();
            } else if !row.is_comment || stands_for_a_number(row.cell(0)) {
                row.check_width(width)?;
                found.labels.extend(others.first().map(|&column| row.cell(column).to_string()));
                let entries = columns.iter().map(|&column| reader.read(row.cell(column), "entry"));
                found.rows.push(entries.collect::<Result<_>>()?);
            }
            Ok(())
        })?;
        ensure!(!found.rows.is_empty() && !columns.is_empty(), "the file has no numbers");
        Ok(found)
    }
}
