//! Numbers as people write them: with a decimal point or a decimal comma, but one of the two throughout a file.

use crate::text::quoted;
use cablefield_graph::standard_spelling;
use cablefield_numerics::{Result, ensure, invalid};

/// Whether a cell is a finite number, with either decimal mark.
pub fn is_number(cell: &str) -> bool {
    cell.trim().replacen(',', ".", 1).parse().is_ok_and(f64::is_finite)
}

/// What programs write for a value that they lack.
pub const MISSING: [&str; 10] = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "None", "null", "NULL", "\\N"];

/// Whether a cell was meant for a number, even if it cannot be read as one.
pub fn stands_for_a_number(cell: &str) -> bool {
    let is_spreadsheet_error = cell.starts_with('#') && cell.ends_with(['!', '?']) && !cell.contains(' ');
    let is_digits = cell.contains(char::is_numeric) && !cell.contains(char::is_alphabetic) && !cell.starts_with('#');
    cell.parse::<f64>().is_ok() || is_digits || is_spreadsheet_error || MISSING.contains(&cell)
}

/// Whether a cell is nothing but digits.
pub fn is_whole(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the cells are 0, 1, 2, … or 1, 2, 3, …
pub fn counts_up(cells: &[&str]) -> bool {
    let counts_from = |first: usize| cells.iter().zip(first..).all(|(cell, count)| cell.parse() == Ok(count));
    !cells.is_empty() && (counts_from(0) || counts_from(1))
}

/// The place from 0 of a number from 1 to `count`.
#[inline]
pub fn index_from_one(word: &str, count: usize) -> Result<usize> {
    match word.parse::<usize>().or_else(|_| standard_spelling(word).parse()) {
        Ok(index) if (1..=count).contains(&index) => Ok(index - 1),
        _ => Err(invalid!("an index is from 1 to {count}, not {}", quoted(word))),
    }
}

/// What a comma in a number means.
#[derive(Clone, Copy, Default, PartialEq)]
enum Comma {
    /// The format has no such numbers.
    #[default]
    Nothing,
    Unsure,
    Decimal,
}

/// Reads the numbers of one file, and refuses those whose comma or point might separate thousands. Only a table can
/// have decimal commas.
#[derive(Default)]
pub struct Numbers {
    meaning: Comma,
    /// The first number with a point, and the first with a comma.
    point: Option<String>,
    comma: Option<String>,
}

impl Numbers {
    /// For a table whose cells are parted by `separator`. Semicolons come with decimal commas.
    pub fn between(separator: u8) -> Self {
        Self { meaning: if separator == b';' { Comma::Decimal } else { Comma::Unsure }, ..Self::default() }
    }

    /// Takes note of a cell that is still to come: `0,5` anywhere settles what `1,234` means.
    pub fn preview(&mut self, cell: &str) {
        if let Some((whole, fraction)) = cell.split_once(',') {
            let whole = whole.trim_start_matches(['-', '+']);
            let could_be_thousands = fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
            if !could_be_thousands && is_number(cell) {
                self.meaning = Comma::Decimal;
            }
        }
    }

    /// The finite number in a cell. `what` names it in an error.
    #[inline]
    pub fn read(&mut self, cell: &str, what: &str) -> Result<f64> {
        // Most numbers teach nothing new: a point has been seen before, or they have none.
        match cell.parse::<f64>() {
            Ok(number) if number.is_finite() && (self.point.is_some() || !cell.bytes().any(|byte| byte == b'.')) => {
                Ok(number)
            }
            _ => self.read_with_care(cell.trim(), what),
        }
    }

    fn read_with_care(&mut self, cell: &str, what: &str) -> Result<f64> {
        ensure!(!cell.is_empty(), "the {what} is missing");
        let has_comma = self.meaning != Comma::Nothing && cell.contains(',');
        let number = if has_comma { cell.replacen(',', ".", 1).parse() } else { cell.parse::<f64>() };
        let number = number.ok().filter(|number| number.is_finite()).ok_or_else(|| {
            let grouped = is_number(&cell.replace(|c: char| c.is_whitespace() || ".,'".contains(c), ""));
            let advice = if grouped { ": write it as in 1234.5, with no separator between thousands" } else { "" };
            invalid!("the {what} {} is not a finite number{advice}", quoted(cell))
        })?;
        if has_comma {
            self.preview(cell);
            ensure!(
                self.meaning == Comma::Decimal,
                "the comma in the {what} {} could mark decimals or thousands: write it with a point, or no comma",
                quoted(cell)
            );
            self.comma.get_or_insert_with(|| quoted(cell));
        } else if cell.contains('.') {
            self.point.get_or_insert_with(|| quoted(cell));
        }
        match (&self.point, &self.comma) {
            (Some(point), Some(comma)) => Err(invalid!(
                "{point} has a point and {comma} a comma, so one may separate thousands: use one decimal mark throughout"
            )),
            _ => Ok(number),
        }
    }
}
