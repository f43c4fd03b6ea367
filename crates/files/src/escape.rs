//! Keeping a label text in a spreadsheet, and getting it back.
//!
//! An apostrophe goes before what would be a formula, and around what a reader would trim. Both tests look past any
//! apostrophes that the label has itself, so they give the same answer after the escape, which is how it is undone.

use std::borrow::Cow;

/// A label as a CSV cell that no spreadsheet runs as a formula. Numbers and coordinates are left alone. Commas and
/// double quotes are the CSV writer's to protect.
///
/// ```
/// use cablefield_files::escape_cell;
///
/// assert_eq!(["=1+1", "-2.5", "-1,3", "Zürich"].map(escape_cell), ["'=1+1", "-2.5", "-1,3", "Zürich"]);
/// ```
pub fn escape_cell(label: &str) -> Cow<'_, str> {
    match label {
        _ if is_padded(label) => format!("'{label}'").into(),
        _ if is_formula(label) => format!("'{label}").into(),
        _ => label.into(),
    }
}

/// The label that [`escape_cell`] made this cell of.
#[cfg(feature = "formats")]
#[inline]
pub fn unescape_cell(cell: &str) -> &str {
    match cell.strip_prefix('\'') {
        Some(rest) if is_padded(cell) => rest.strip_suffix('\'').unwrap_or(cell),
        Some(rest) if is_formula(cell) => rest,
        _ => cell,
    }
}

fn is_padded(label: &str) -> bool {
    let core = label.trim_matches('\'');
    core.is_empty() || core.trim() != core
}

fn is_formula(label: &str) -> bool {
    let core = label.trim_start_matches('\'');
    core.starts_with(['=', '+', '-', '@']) && !core.split(',').all(|part| part.parse().is_ok_and(f64::is_finite))
}
