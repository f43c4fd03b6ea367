//! Whether the first row is what it seems. The rule is that an edge's ends are vertices like the others, and a header's
//! cells are not. Where the rest of the file speaks against the reading, the user is asked.

use super::layout::Start;
use crate::Arcs;
use crate::columns::{Columns, Header};
use crate::numbers::{counts_up, is_number};
use crate::table::{Row, TYPED_ROWS, Table};
use crate::text::quoted;
use cablefield_numerics::{Error, Result, invalid};
use rustc_hash::FxHashSet;

const ADVICE: &str = "give --header yes if it is no edge, or --header no if it is one";

fn shown(row: &Row) -> String {
    quoted(&row.cells().collect::<Vec<_>>().join(" "))
}

fn names_ends(row: &Row) -> bool {
    Header::new(row.cells()).names_usual_ends()
}

fn doubt(row: &Row, cause: &str) -> Error {
    invalid!("{} {cause}: {ADVICE}", shown(row))
}

/// Asks about a first row that counts the others, or does not fit them.
pub fn check_before_reading(table: &Table, start: Start) -> Result<()> {
    let first = start.row();
    let mut widths = table.rows_below(first).map(Row::width);
    let Some(width) = widths.next() else { return Ok(()) };
    let is_even = widths.all(|other| other == width);
    let misfits = is_even && (width > first.width() || (width < first.width() && table.is_spaced()));
    match start {
        Start::Edge(_) if counts_the_rows(table, first) => {
            Err(doubt(first, "could be the numbers of vertices and edges, and not an edge"))
        }
        _ if !misfits || first.is_comment || first.cells().any(is_number) => Ok(()),
        _ if width == first.width() + 1 && names_ends(first) => Err(invalid!(
            "the header has {} names, and the rows have {width} cells: name every column; or, if each row starts with \
             its own name, give --header yes --source 2 --target 3{}",
            first.width(),
            if width == 3 { " --length unit" } else { " --length 4" }
        )),
        // Reading says what such a row lacks.
        Start::Edge(_) if width > first.width() => Ok(()),
        Start::Named(_) => Ok(()),
        _ => Err(invalid!(
            "{} has {} cells, and the rows below it have {width}: mend it, or give --header yes if it is no edge",
            shown(first),
            first.width()
        )),
    }
}

/// Whether a row gives the numbers of vertices and of edges, as `n m`, `m n`, `n m flag` or `rows columns m`.
pub fn counts_the_rows(table: &Table, first: &Row) -> bool {
    let Some(counts) = first.cells().map(|cell| cell.parse().ok()).collect::<Option<Vec<usize>>>() else {
        return false;
    };
    let below: Vec<[&str; 2]> = table.rows_below(first).map(|row| [row.cell(0), row.cell(1)]).collect();
    let fits = |end: usize, vertices: usize, edges: usize| {
        let labels: FxHashSet<&str> = below.iter().map(|ends| ends[end]).collect();
        let largest = labels.iter().filter_map(|label| label.parse().ok()).max().unwrap_or(0);
        // Some vertices may be on no edge, but not nearly all.
        (labels.len().max(largest)..=edges.saturating_mul(8)).contains(&vertices)
    };
    let is_listed_both_ways = below.len() > 2 && below.iter().any(|&[tail, head]| below.contains(&[head, tail]));
    let announces = |tails: usize, heads: usize, edges: usize| {
        fits(0, tails, edges) && fits(1, heads, edges) && {
            let rows = table.count_rows_from(first.offset + 1);
            edges == rows || (is_listed_both_ways && edges.checked_mul(2) == Some(rows))
        }
    };
    match counts[..] {
        [a, b] => announces(a, a, b) || (a > 1 && announces(b, b, a)),
        [a, b, c] => (b > 1 && announces(a, a, b)) || ((c > 1 || a > 2) && announces(a, b, c)),
        [a, b, ..] => announces(a, a, b),
        _ => false,
    }
}

/// Asks, or warns, if the graph that was read speaks against the reading of its first row.
pub fn check_after_reading(table: &Table, start: Start, columns: &Columns, arcs: &mut Arcs) -> Result<()> {
    let row = start.row();
    let verdict = match start {
        Start::Edge(_) => judge_edge(table, row, columns, arcs),
        _ => judge_header(row, columns, arcs),
    };
    match verdict {
        Verdict::Sound => {}
        Verdict::Warn(cause) => arcs.notes.warn(format!("read {} as an edge, though it {cause}: {ADVICE}", shown(row))),
        Verdict::Ask(cause) => return Err(doubt(row, &cause)),
    }
    Ok(())
}

enum Verdict {
    Sound,
    Warn(String),
    Ask(String),
}

/// A header of two names could be an edge, and the header of files that were put together comes again as one.
fn judge_header(row: &Row, columns: &Columns, arcs: &Arcs) -> Verdict {
    if columns.header.width() != 2 || row.is_comment {
        return Verdict::Sound;
    }
    let names = columns.ends.map(|column| row.cell(column));
    match names.map(|name| arcs.labels.find(name).map(|vertex| vertex as u32)) {
        [Some(tail), Some(head)] if arcs.ends.contains(&[tail, head]) => {
            Verdict::Ask("looks like a header, but comes again below, where it is an edge unless you remove it".into())
        }
        [None, None] => Verdict::Sound,
        // A network may well have vertices called source and target.
        _ if names[0].len() > 2 && columns.header.names_usual_ends() => Verdict::Sound,
        _ => Verdict::Ask("looks like a header, but names a vertex".into()),
    }
}

fn judge_edge(table: &Table, row: &Row, columns: &Columns, arcs: &Arcs) -> Verdict {
    let cells: Vec<&str> = row.cells().collect();
    let ends = columns.ends.map(|column| row.cell(column));
    if arcs.ends.len() == 1 {
        return Verdict::Sound;
    }
    if counts_up(&cells) && (cells[0] == "0" || cells.len() > 2) {
        return judge_column_numbers(table, row, arcs);
    }
    if ends.iter().any(|end| is_number(end)) || !is_first_edge_apart(arcs) {
        return Verdict::Sound;
    }
    let below: Vec<&str> = table.rows_below(row).flat_map(|other| columns.ends.map(|end| other.cell(end))).collect();
    let cause = "could be a header, since no other edge has these ends".to_string();
    if cells.iter().any(|cell| is_number(cell)) {
        // A number could be a length, so only the words can make this a header.
        let is_named = names_ends(row) && !has_another_lone_edge(arcs);
        return if is_named || below.iter().all(|end| is_number(end)) { Verdict::Ask(cause) } else { Verdict::Sound };
    }
    let is_spelt_like_the_rest = ends.iter().all(|end| below.iter().any(|other| pattern(other) == pattern(end)));
    if is_spelt_like_the_rest && has_another_lone_edge(arcs) { Verdict::Warn(cause) } else { Verdict::Ask(cause) }
}

/// Above columns with no names, pandas writes `0,1` or `0,1,2`. Those are common first edges too, so only the rows below
/// can tell.
fn judge_column_numbers(table: &Table, row: &Row, arcs: &Arcs) -> Verdict {
    let since = |reason: &str| format!("could be a header of column numbers, as pandas writes it, since {reason}");
    let (first, others) = arcs.ends.split_first().expect("the row is an edge");
    let is_apart = is_first_edge_apart(arcs);
    let labels_go_on = arcs.labels.find(&row.width().to_string()).is_some();
    let counts_from_zero = row.cell(0) == "0";
    // People put blanks between cells, and pandas seldom does: there it takes more to doubt.
    if counts_from_zero && has_column_of_another_kind(table, row) && (others.len() > 1 || !table.is_spaced()) {
        let cause = since("one column has no other whole number");
        let may_be_typed = table.is_spaced() && others.len() < TYPED_ROWS && (labels_go_on || !is_apart);
        return if may_be_typed { Verdict::Warn(cause) } else { Verdict::Ask(cause) };
    }
    if is_apart {
        let cause = since("no other edge has these ends");
        return if labels_go_on { Verdict::Warn(cause) } else { Verdict::Ask(cause) };
    }
    if !counts_from_zero {
        return Verdict::Sound;
    }
    if others.contains(first) {
        let cause = since("that edge comes again");
        return if table.is_spaced() { Verdict::Warn(cause) } else { Verdict::Ask(cause) };
    }
    // Paths and trees often start from a leaf, and other graphs seldom do.
    let has_cycle = arcs.ends.len() >= arcs.labels.count();
    if has_cycle && !others.as_flattened().contains(&first[0]) {
        return Verdict::Warn(since("the other edges do not have its first end"));
    }
    // A list that is sorted, or numbers its vertices as they come, goes on with one of the next two.
    let is_far = |end: &u32| arcs.labels.name(*end as usize).parse().is_ok_and(|number: u64| number > 3);
    if others[0].iter().all(is_far) {
        return Verdict::Warn(since("the next edge does not go on from it"));
    }
    if row.width() > 2 && !table.is_spaced() {
        return Verdict::Warn(since("its cells count up"));
    }
    Verdict::Sound
}

/// Whether some column has no whole number below this row.
fn has_column_of_another_kind(table: &Table, row: &Row) -> bool {
    (0..row.width()).any(|column| table.rows_below(row).all(|other| other.cell(column).parse::<i64>().is_err()))
}

/// Whether no other edge has an end of the first.
fn is_first_edge_apart(arcs: &Arcs) -> bool {
    !arcs.ends[1..].as_flattened().iter().any(|end| arcs.ends[0].contains(end))
}

/// Whether an edge other than the first is a component of its own.
fn has_another_lone_edge(arcs: &Arcs) -> bool {
    let mut degrees = vec![0u32; arcs.labels.count()];
    for &end in arcs.ends.iter().flatten() {
        degrees[end as usize] += 1;
    }
    arcs.ends[1..].iter().any(|ends| ends.iter().all(|&end| degrees[end as usize] == 1))
}

/// The kinds of character in a label: `Mill` is `Aa`, and `town12` is `a0`.
fn pattern(label: &str) -> Vec<char> {
    let kind = |character: char| match character {
        _ if character.is_uppercase() => 'A',
        _ if character.is_alphabetic() => 'a',
        _ if character.is_numeric() => '0',
        other => other,
    };
    let mut kinds: Vec<char> = label.chars().map(kind).collect();
    kinds.dedup();
    kinds
}
