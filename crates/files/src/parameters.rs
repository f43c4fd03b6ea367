//! Small tables of numbers: a weight, and the rates of a chain.

use crate::columns::Header;
use crate::numbers::{Numbers, is_number, stands_for_a_number};
use crate::table::{Row, Table};
use crate::text::{line, parse_file};
use cablefield_numerics::{Result, ensure, invalid};
use std::f64::consts::PI;
use std::path::Path;

const ANGLES: [&str; 3] = ["angle", "theta", "x"];
const WEIGHTS: [&str; 3] = ["weight", "w", "value"];

/// Rows of an angle in radians and its weight. A single column has the weights at even steps from 0 to π.
pub fn read_weight(path: impl AsRef<Path>) -> Result<Vec<[f64; 2]>> {
    parse_file(path.as_ref(), |text| {
        let mut table = NumberTable::read(text)?;
        table.drop_counters();
        let header = Header::new(&table.names);
        let rows = &table.rows;
        let columns = match (header.find_any(ANGLES)?, header.find_any(WEIGHTS)?, rows[0].len()) {
            (Some(_), None, 1) => return Err(invalid!("the table has angles, and no column of weights")),
            (_, name, 1) => {
                let is_named = name.is_some() || table.names == ["0"];
                check_no_gaps(text, &table, is_named)?;
                let step = PI / (rows.len() - 1).max(1) as f64;
                return Ok((0..).zip(rows).map(|(k, row)| [step * f64::from(k), row[0]]).collect());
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

/// Fails if a single column has an emptied cell, which would shift the angles of its weights. Such a cell is saved as `""`
/// or as a blank line. Equally many blank lines between all the weights shift nothing.
fn check_no_gaps(text: &str, table: &NumberTable, is_named: bool) -> Result<()> {
    let missing = |number: usize| {
        invalid!("line {number}: a weight is missing, which would shift the others: fill it in, or remove the line")
    };
    let header = table.header.map(|offset| line(text, offset));
    let first = line(text, table.offsets[0]);
    let text = text.replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r']).map(str::trim));
    let lines: Vec<(usize, &str)> =
        lines.skip(header.unwrap_or(0)).filter(|(_, own)| !own.starts_with(['#', '%'])).collect();
    if let Some(&(number, _)) = lines.iter().find(|(_, own)| *own == "\"\"") {
        return Err(missing(number));
    }
    // Each weight, with the blank lines above it.
    let is_weight = |&(_, own): &(usize, &str)| own.contains(char::is_numeric);
    let mut groups: Vec<_> = lines.split_inclusive(is_weight).filter(|group| group.iter().any(is_weight)).collect();
    let usual = groups.iter().skip(1).map(|group| group.len()).min().unwrap_or(1);
    // A blank line above the first weight is a cell only under the column's name, and not under a title.
    if !is_named {
        groups.retain(|group| group[0].0 > first);
    }
    groups.iter().find(|group| group.len() > usual).map_or(Ok(()), |group| Err(missing(group[0].0)))
}

/// A square table, whose row i has the rates from state i. Its rows and columns may have names, or their numbers.
pub fn read_rates(path: impl AsRef<Path>) -> Result<Vec<Vec<f64>>> {
    parse_file(path.as_ref(), |text| {
        let NumberTable { names, labels, mut rows, .. } = NumberTable::read(text)?;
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
    /// Where the row of names starts in the text, and each of the `rows`.
    header: Option<usize>,
    offsets: Vec<usize>,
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
                found.header = Some(row.offset);
            } else if !row.is_comment || stands_for_a_number(row.cell(0)) {
                row.check_width(width)?;
                found.labels.extend(others.first().map(|&column| row.cell(column).to_string()));
                let entries = columns.iter().map(|&column| reader.read(row.cell(column), "entry"));
                found.rows.push(entries.collect::<Result<_>>()?);
                found.offsets.push(row.offset);
            }
            Ok(())
        })?;
        ensure!(!found.rows.is_empty() && !columns.is_empty(), "the file has no numbers");
        Ok(found)
    }

    /// Drops the numbers that pandas gives to the rows and the columns of a weight. Those of the columns cannot be a row
    /// of it if they give the weight 0, or a second weight at the angle 0.
    fn drop_counters(&mut self) {
        let counts_rows = self.rows.iter().zip(0..).all(|(row, number)| row[0] == f64::from(number));
        if counts_rows && self.names.len() > 1 && self.names[0].is_empty() {
            self.names.remove(0);
            for row in &mut self.rows {
                row.remove(0);
            }
        }
        let [first, others @ ..] = &self.rows[..] else { return };
        let is_header = match first[..] {
            [0.0] => !others.is_empty(),
            [0.0, 1.0] => others.iter().any(|row| row[0] == 0.0),
            _ => false,
        };
        if is_header && self.header.is_none() {
            self.names = self.rows.remove(0).iter().map(f64::to_string).collect();
            self.header = Some(self.offsets.remove(0));
        }
    }
}
