//! Files as users have them, through the public API.

mod boundary;
mod doubts;
mod edge_lists;
mod foreign;
mod formats;
mod joining;
mod labels;
mod limits;
mod maps;
mod parameters;
mod properties;
mod roads;
mod writing;

use cablefield_files::{ReadOptions, read};
use cablefield_graph::Graph;
use cablefield_numerics::Result;
use std::path::Path;

/// Saves `content` in a file of this name, and lends its path.
fn with_file<T>(name: &str, content: impl AsRef<[u8]>, job: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    job(&path)
}

/// Reads a file. `name` may be followed by options, as on a command line.
fn load(name: &str, content: impl AsRef<[u8]>) -> Result<Graph> {
    let words: Vec<&str> = name.split(' ').collect();
    let option = |flag| words.iter().position(|word| *word == flag).map(|place| words[place + 1].to_owned());
    let [source, target, length, conductance] = ["--source", "--target", "--length", "--conductance"].map(option);
    let [header, comments] = ["--header", "--comments"].map(|flag| option(flag).map(|answer| answer == "yes"));
    let options = ReadOptions {
        source,
        target,
        length,
        conductance,
        opposite: option("--opposite").map(|choice| choice.parse().unwrap()),
        format: option("--format").map(|choice| choice.parse().unwrap()),
        header,
        comments,
        crs: option("--crs").map(|choice| choice.parse().unwrap()),
        snap: option("--snap").map(|distance| distance.parse().unwrap()),
    };
    with_file(words[0], content, |path| read(path, &options))
}

/// The edges in order, as in `a-b:1.5 b-c:2`.
fn edges(graph: &Graph) -> String {
    let spell = |edge| {
        let [tail, head] = graph.ends(edge).map(|end| graph.label(end));
        format!("{tail}-{head}:{}", graph.length(edge))
    };
    graph.edges().map(spell).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn gives(name: &str, content: &str, expected: &str) -> Graph {
    let graph = load(name, content).unwrap_or_else(|error| panic!("{error}\n{content}"));
    assert_eq!(edges(&graph), expected, "{content}");
    graph
}

#[track_caller]
fn refuses(name: &str, content: &str, cause: &str) {
    let message = load(name, content).map(|graph| edges(&graph)).expect_err(content).to_string();
    let file = name.split(' ').next().unwrap();
    assert!(message.contains(file) && message.contains(cause), "'{message}' lacks '{cause}'");
}

#[track_caller]
fn notes(graph: &Graph, note: &str) {
    assert!(graph.notes().iter().any(|found| found.contains(note)), "{:?} lacks '{note}'", graph.notes());
}

/// Checks that a file is refused with a message that names `options`, and gives these edges with them.
#[track_caller]
fn asks(name: &str, content: &str, options: &str, expected: &str) -> Graph {
    refuses(name, content, options);
    gives(&format!("{name} {options}"), content, expected)
}

#[track_caller]
fn warns(graph: &Graph, warning: &str) {
    assert!(graph.warnings().iter().any(|found| found.contains(warning)), "{:?} lacks '{warning}'", graph.warnings());
}

/// As [`gives`], with no warning.
#[track_caller]
fn gives_quietly(name: &str, content: &str, expected: &str) -> Graph {
    let graph = gives(name, content, expected);
    assert_eq!(graph.warnings(), [""; 0], "{content}");
    graph
}

/// Checks that the ways in which editors and systems save any text change nothing.
#[track_caller]
fn gives_however_saved(name: &str, content: &str, expected: &str) -> Graph {
    let ends = ["\r\n", "\r", "\n\n", " \n  \n"].map(|end| content.replace('\n', end));
    for variant in [format!("\u{feff}{content}"), content.trim_end().into()].iter().chain(&ends) {
        gives(name, variant, expected);
    }
    let wide: Vec<u8> = format!("\u{feff}{content}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(edges(&load(name, wide).unwrap()), expected);
    gives(name, content, expected)
}
