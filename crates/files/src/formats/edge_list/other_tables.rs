//! Tables and texts that could be cut into edges, but are more likely something else.

use super::layout::Start;
use crate::Arcs;
use crate::columns::Columns;
use crate::foreign::CONVERT;
use crate::formats::{adjacency, matrix};
use crate::numbers::{MISSING, is_number, is_whole};
use crate::table::{Row, Table};
use crate::text::{at, counted, line, quoted};
use cablefield_graph::Labels;
use cablefield_numerics::{Result, ensure, invalid};

const OR_EDGES: &str = "or --format edges if each row is an edge";

/// Asks unless the sampled rows look like edges.
pub fn check(table: &Table, start: Start) -> Result<()> {
    ensure!(
        !matrix::resembles(table),
        "this looks like an adjacency matrix: give --format matrix if its entries are conductances, --format distances \
         if they are lengths, {OR_EDGES}"
    );
    let rows = start.edges(table);
    let Some(&first) = rows.first() else { return Ok(()) };
    let here = || at(table.text, first.offset);
    if !matches!(start, Start::Edge(_)) {
        return check_second_header(first).map_err(here());
    }
    check_adjacency(table, &rows)?;
    check_tags(&rows).map_err(here())?;
    check_measurements(&rows).map_err(here())?;
    for row in rows {
        if let Some(cell) = row.cells().take(2).find(|cell| is_syntax(cell)) {
            let cause = invalid!("{} looks like the syntax of another format: {CONVERT}, {OR_EDGES}", quoted(cell));
            return Err(at(table.text, row.offset)(cause));
        }
    }
    Ok(())
}

/// The first row below a header may be a rule of dashes, or give units in brackets.
fn check_second_header(row: &Row) -> Result<()> {
    let is_unit =
        |cell: &str| cell.starts_with(['(', '[']) && !cell.contains([',', ' ']) && !cell.contains(char::is_numeric);
    ensure!(
        !row.cells().all(|cell| cell.is_empty() || is_punctuation(cell) || is_unit(cell)),
        "this row looks like a rule or a row of units: remove it, or give --format edges if it is an edge"
    );
    Ok(())
}

fn check_adjacency(table: &Table, rows: &[&Row]) -> Result<()> {
    if !adjacency::resembles(rows) {
        return Ok(());
    }
    let advice = format!("give --format adjacency if each row is a vertex and its neighbours, {OR_EDGES}");
    let Some(other) = rows.iter().find(|row| row.width() != rows[0].width()) else {
        return Err(invalid!("this looks like an adjacency list: {advice}"));
    };
    let [first, other] = [rows[0], other]
        .map(|row| format!("line {} has {}", line(table.text, row.offset), counted(row.width(), "cell")));
    Err(invalid!("{first} and {other}, so a cell is missing or this is an adjacency list: {advice}"))
}

/// In `1 -> 2`, `1 pp 2` or `e 1 2`, the cell that is the same in every row is no end.
fn check_tags(rows: &[&Row]) -> Result<()> {
    for (column, [source, target]) in [(1, [0, 2]), (0, [1, 2])] {
        let tag = rows[0].cell(column);
        let has_tag = |row: &&Row| {
            row.width() >= 3 && row.cell(column) == tag && is_whole(row.cell(source)) == is_whole(row.cell(target))
        };
        // The hub of a star is in every row too, but then the third cells are lengths.
        let could_be_tag = !is_number(tag) && (column == 1 || tag.len() == 1);
        let meets_another = |row: &&Row| rows.iter().any(|other| other.cell(source) == row.cell(target));
        let are_ends = is_punctuation(tag) || (rows.len() > 1 && rows.iter().any(meets_another));
        ensure!(
            !(could_be_tag && rows.iter().all(has_tag) && are_ends),
            "every row has {} in column {}: give --source {} --target 3 --length {} if that is no end, {OR_EDGES}",
            quoted(tag),
            column + 1,
            source + 1,
            if is_number(rows[0].cell(3)) { "4" } else { "unit" }
        );
    }
    Ok(())
}

/// A column of fractions is a measurement, unless they are labels in the other column too.
fn check_measurements(rows: &[&Row]) -> Result<()> {
    let is_fraction = |cell: &str| cell.parse().is_ok_and(|number: f64| number.fract().abs() > 0.0);
    for (column, other) in [(0, 1), (1, 0)] {
        let cells = || rows.iter().map(|row| row.cell(column));
        if let Some(fraction) = cells().find(|cell| is_fraction(cell))
            && (is_fraction(rows[0].cell(column)) || cells().all(is_number))
            && !cells().any(|cell| is_fraction(cell) && rows.iter().any(|row| row.cell(other) == cell))
        {
            return Err(invalid!(
                "column {} has numbers like {}, which look like no labels: give the numbers of the ends' columns as \
                 --source and --target, or --format edges if these are the ends",
                column + 1,
                quoted(fraction)
            ));
        }
    }
    Ok(())
}

/// Whether a cell is an arrow or a rule.
fn is_punctuation(cell: &str) -> bool {
    !cell.is_empty() && cell.chars().all(|character| "-<>=:→".contains(character))
}

/// Whether a cell is a piece of a program: punctuation, a bracket with no partner, or the end of a statement.
fn is_syntax(cell: &str) -> bool {
    let is_unbalanced = |[open, close]: [char; 2]| cell.contains(open) != cell.contains(close);
    is_punctuation(cell)
        || cell.ends_with([':', ';'])
        || cell.contains("->")
        || [['(', ')'], ['[', ']'], ['{', '}']].into_iter().any(is_unbalanced)
}

/// Asks about a last row of totals, and warns of a vertex that stands for a missing value.
pub fn check_labels(columns: &Columns, arcs: &mut Arcs) -> Result<()> {
    if let Some((last, others)) = arcs.ends.split_last()
        && let Some(first_end) = columns.ends.iter().position(|&column| column == 0)
    {
        let [label, other] = [first_end, 1 - first_end].map(|end| arcs.labels.name(last[end] as usize));
        let is_total =
            ["total", "totals", "sum", "grand total"].contains(&label.trim_end_matches(':').to_lowercase().as_str());
        ensure!(
            !is_total || !is_number(other) || others.iter().flatten().any(|&end| end == last[first_end]),
            "the last row starts with {}: remove it, or give --format edges if it is an edge",
            quoted(label)
        );
    }
    if let Some(label) = MISSING.into_iter().find(|label| arcs.labels.find(label).is_some()) {
        arcs.notes.warn(format!("'{label}' is a vertex, though it may stand for a missing value"));
    } else if let Some(label) = only_word(&arcs.labels).map(quoted) {
        arcs.notes.warn(format!("{label} is a vertex, though all the others are numbers"));
    }
    Ok(())
}

/// The one label that is a word, among several that are numbers.
fn only_word(labels: &Labels) -> Option<&str> {
    let mut words = labels.names().filter(|label| !matches!(label.as_bytes(), [b'0'..=b'9' | b'-', ..]));
    let word = words.next()?;
    (labels.count() > 4 && words.next().is_none()).then_some(word)
}
