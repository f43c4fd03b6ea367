//! Standard output: a summary for people, or lines of JSON.

use serde_json::Value;
use std::fmt::Display;
use std::io::Write;

pub(super) struct Printer {
    pub json: bool,
}

impl Printer {
    /// Prints a line for people.
    pub fn say(&self, line: impl Display) {
        if !self.json {
            print(line);
        }
    }

    /// Prints a result for programs: `own`, followed by the entries of `about` that it lacks.
    pub fn record(&self, own: Value, about: &Value) {
        if self.json {
            print(merged(own, about));
        }
    }

    /// Prints rows for people, in aligned columns.
    pub fn table(&self, rows: &[Vec<String>]) {
        let width =
            |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0);
        let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
        for row in rows {
            self.say(
                row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect::<String>().trim_end(),
            );
        }
    }
}

pub(super) fn merged(mut own: Value, about: &Value) -> Value {
    if let (Some(own), Some(about)) = (own.as_object_mut(), about.as_object()) {
        for (key, value) in about {
            own.entry(key).or_insert_with(|| value.clone());
        }
    }
    own
}

/// A reader that has gone away, like `head`, is no reason to stop: files may still be due.
fn print(line: impl Display) {
    _ = writeln!(std::io::stdout(), "{line}");
}

/// A number to six digits.
pub(super) fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}
