//! The formats of the DIMACS challenges. A line `p PROBLEM n m` announces the vertices 1 to n and m edges. Each later
//! line starts with a letter that says what it is: `a` an arc, `e` an edge, `n` a fact about a vertex, `c` a comment.

use crate::columns::{Columns, Header};
use crate::numbers::{Numbers, index_from_one};
use crate::text::{at, content_lines, head, offset_of, quoted};
use crate::{Arcs, Direction, ReadOptions};
use cablefield_numerics::{Result, ensure, invalid};

fn lines(text: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| line.starts_with('c') && !line[1..].starts_with(char::is_alphanumeric);
    content_lines(text, '#').filter(move |line| !is_comment(line))
}

pub fn recognises(text: &str) -> bool {
    let first = lines(head(text)).take(1).flat_map(str::split_whitespace).take(6).collect::<Vec<_>>();
    matches!(first[..], ["p", problem, _, .., count]
        if problem.chars().all(char::is_alphabetic) && count.parse::<u64>().is_ok())
}

/// The names of the numbers on the line of an edge. Only those of a shortest-path problem are lengths.
fn column_names(problem: &str) -> &'static [&'static str] {
    match problem {
        "sp" => &["source", "target", "length"],
        "max" => &["source", "target", "capacity"],
        "min" => &["source", "target", "low", "capacity", "cost"],
        _ => &["source", "target", "weight"],
    }
}

pub fn read(text: &str, options: &ReadOptions) -> Result<Arcs> {
    let mut lines = lines(text);
    let first = lines.next().unwrap_or(text);
    let (problem, vertices, announced) = announcement(first).map_err(at(text, offset_of(first, text)))?;
    let header = Header::new(column_names(problem).iter().copied());
    let ends = header.ends(options, None)?;
    let measure = header.measure(options, &ends)?;
    let mut columns = Columns::new(header, ends, measure, Numbers::default())?;
    let mut arcs = Arcs::default();
    arcs.number_vertices(vertices)?;
    let mut cells = Vec::new();
    for line in lines {
        cells.clear();
        cells.extend(line.split_ascii_whitespace());
        let mut add = |cells: &[&str]| {
            let width = columns.header.width();
            ensure!((2..=width).contains(&cells.len()), "{} is no edge of a '{problem}' problem", quoted(line));
            let [tail, head] = ends.map(|column| index_from_one(cells.get(column).unwrap_or(&""), vertices as usize));
            // An undirected graph may list its edges from both ends too.
            let (length, direction) = columns.read(&cells, Direction::Directed)?;
            arcs.push([tail?, head?], length, direction);
            Ok(())
        };
        let added = match cells[..] {
            ["n", ..] => Ok(()),
            ["a" | "e", ..] => add(&cells[1..]),
            // The PACE challenges leave the letter out.
            _ => add(&cells),
        };
        added.map_err(at(text, offset_of(line, text)))?;
    }
    let listed = arcs.ends.len() as u64;
    // Some undirected graphs count each edge from both ends, and list it once.
    let is_counted_twice = matches!(problem, "edge" | "edges" | "col") && announced == 2 * listed;
    ensure!(listed == announced || is_counted_twice, "the line 'p' gives {announced} edges, and the file has {listed}");
    arcs.notes.note(format!("a DIMACS '{problem}' problem"));
    arcs.notes.note(columns.measure.note(&columns.header));
    Ok(arcs)
}

/// The problem, and its numbers of vertices and edges.
fn announcement(line: &str) -> Result<(&str, u64, u64)> {
    let no_graph =
        || invalid!("{} announces no graph: give the DIMACS file with a line like 'p sp 9 12'", quoted(line));
    match line.split_whitespace().take(5).collect::<Vec<_>>()[..] {
        ["p", problem, vertices, edges] if problem != "cnf" => {
            Ok((problem, vertices.parse().map_err(|_| no_graph())?, edges.parse().map_err(|_| no_graph())?))
        }
        _ => Err(no_graph()),
    }
}
