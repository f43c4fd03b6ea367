//! Whether the first row is what it seems. The rule is that an edge's ends are vertices like the others, and a header's
//! cells are not. Where the rest of the file speaks against the reading, the user is asked.

use super::layout::Start;
use crate::Arcs;
use crate::columns::{Columns, Header};
use crate::numbers::{counts_up, is_number};
use crate::table::{Row, Table};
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
        Verdict::Warn => {
            arcs.notes.warn(format!("read {} as an edge, though it could be a header: {ADVICE}", shown(row)))
        }
        Verdict::Ask(cause) => return Err(doubt(row, cause)),
    }
    Ok(())
}

enum Verdict {
    Sound,
    Warn,
    Ask(&'static str),
}

/// A header of two names could be an edge, and the header of files that were put together comes again as one.
fn judge_header(row: &Row, columns: &Columns, arcs: &Arcs) -> Verdict {
    if columns.header.width() != 2 || row.is_comment {
        return Verdict::Sound;
    }
    let names = columns.ends.map(|column| row.cell(column));
    match names.map(|name| arcs.labels.find(name).map(|vertex| vertex as u32)) {
        [Some(tail), Some(head)] if arcs.ends.contains(&[tail, head]) => {
            Verdict::Ask("looks like a header, but comes again below, where it is an edge unless you remove it")
        }
        [None, None] => Verdict::Sound,
        // A network may well have vertices called source and target.
        _ if names[0].len() > 2 && columns.header.names_usual_ends() => Verdict::Sound,
        _ => Verdict::Ask("looks like a header, but names a vertex"),
    }
}

fn judge_edge(table: &Table, row: &Row, columns: &Columns, arcs: &Arcs) -> Verdict {
    let (first, others) = (arcs.ends[0], &arcs.ends[1..]);
    let cells: Vec<&str> = row.cells().collect();
    let ends = columns.ends.map(|column| row.cell(column));
    let is_apart = || !others.iter().flatten().any(|end| first.contains(end));
    if others.is_empty() {
        return Verdict::Sound;
    }
    if counts_up(&cells) && (cells[0] == "0" || cells.len() > 2) {
        let is_length_alone_whole = cells.len() > 2 && table.rows_below(row).all(|other| other.cell(2).contains('.'));
        let labels_go_on = arcs.labels.find(&cells.len().to_string()).is_some();
        let is_unlike_the_rest = cells[0] == "0" && (is_length_alone_whole || others.contains(&first));
        return if (is_apart() && !labels_go_on) || (is_unlike_the_rest && !table.is_spaced()) {
            Verdict::Ask("could be the numbers of the columns, as pandas writes them")
        } else if is_apart() || (cells.starts_with(&["0", "1", "2"]) && !table.is_spaced()) {
            Verdict::Warn
        } else {
            Verdict::Sound
        };
    }
    if ends.iter().any(|end| is_number(end)) || !is_apart() {
        return Verdict::Sound;
    }
    let below: Vec<&str> = table.rows_below(row).flat_map(|other| columns.ends.map(|end| other.cell(end))).collect();
    let cause = "could be a header, since no other edge has these ends";
    if cells.iter().any(|cell| is_number(cell)) {
        // A number could be a length, so only the words can make this a header.
        let is_named = names_ends(row) && !has_another_lone_edge(arcs);
        return if is_named || below.iter().all(|end| is_number(end)) { Verdict::Ask(cause) } else { Verdict::Sound };
    }
    let is_spelt_like_the_rest = ends.iter().all(|end| below.iter().any(|other| pattern(other) == pattern(end)));
    if is_spelt_like_the_rest && has_another_lone_edge(arcs) { Verdict::Warn } else { Verdict::Ask(cause) }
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
