//! The edge lists that NetworkX writes by default: two ends and a Python dictionary, as in `a b {'length': 1.5}`.

use crate::records::Records;
use crate::text::{at, content_lines, offset_of};
use crate::{Arcs, Direction, ReadOptions};
use cablefield_numerics::{Result, ensure, invalid};

pub fn recognises(text: &str) -> bool {
    content_lines(text, '#').next().and_then(parts).is_some()
}

pub fn read(text: &str, options: &ReadOptions) -> Result<Arcs> {
    let mut edges = Records::default();
    for line in content_lines(text, '#') {
        let offset = offset_of(line, text);
        edges.begin(offset, Direction::Unstated);
        fill(&mut edges, line).map_err(at(text, offset))?;
    }
    let mut arcs = Arcs::default();
    arcs.notes.note("an edge list with a dictionary for each edge");
    edges.add_edges(&mut arcs, text, options)?;
    Ok(arcs)
}

fn fill(edges: &mut Records, line: &str) -> Result<()> {
    let (ends, items) =
        parts(line).ok_or_else(|| invalid!("expected two ends and a dictionary, as on the first line"))?;
    for (name, end) in ["source", "target"].into_iter().zip(ends) {
        // A tuple is spelt as the coordinates of a lattice are.
        let tuple = end.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        edges.set_named(name, &tuple.unwrap_or(end).replace(", ", ","));
    }
    for item in split_outside_brackets(items, b",", b"'\"") {
        let pair = split_outside_brackets(item, b":", b"'\"");
        ensure!(pair.len() == 2, "each item of the dictionary must be a name, a colon and a value");
        // NumPy spells its numbers as in `np.float64(1.5)`.
        let number = pair[1].strip_prefix("np.").and_then(|call| call.strip_suffix(')')?.split_once('('));
        let [name, value] = [pair[0], number.map_or(pair[1], |call| call.1)].map(|part| part.trim_matches(['\'', '"']));
        edges.set_named(name, value);
    }
    Ok(())
}

/// The two ends of a line, and what is between its braces.
fn parts(line: &str) -> Option<([&str; 2], &str)> {
    let (ends, items) = line.strip_suffix('}')?.split_once('{')?;
    let separator = [&b"\t"[..], b",", b" "].into_iter().find(|separator| ends.as_bytes().ends_with(separator))?;
    Some((split_outside_brackets(ends, separator, b"").try_into().ok()?, items))
}

/// The pieces, trimmed and not empty, between those `separators` that are in no brackets and no `quotes`.
fn split_outside_brackets<'a>(text: &'a str, separators: &[u8], quotes: &[u8]) -> Vec<&'a str> {
    let mut depth = 0usize;
    let mut open_quote = None;
    let mut escaped = false;
    let is_cut = |c: char| {
        let Ok(byte @ 0..128) = u8::try_from(c) else { return false };
        match byte {
            _ if escaped => escaped = false,
            _ if open_quote == Some(byte) => open_quote = None,
            _ if open_quote.is_some() => escaped = byte == b'\\',
            _ if quotes.contains(&byte) => open_quote = Some(byte),
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            _ => return depth == 0 && separators.contains(&byte),
        }
        false
    };
    text.split(is_cut).map(str::trim).filter(|piece| !piece.is_empty()).collect()
}
