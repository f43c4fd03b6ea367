//! The network files of Transportation Network Test Problems. Lines like `<NUMBER OF LINKS> 76` come first. Then each
//! row is a directed link, closed by a semicolon. A comment starts with `~`, and the last one above the links names
//! their columns.

use crate::columns::{Columns, Header};
use crate::numbers::{Numbers, index_from_one};
use crate::text::{at, content_lines, head, offset_of, quoted};
use crate::{Arcs, Direction, ReadOptions};
use cablefield_numerics::{Result, ensure, invalid};

/// The columns of a file that does not name them.
const COLUMNS: [&str; 10] =
    ["init_node", "term_node", "capacity", "length", "free_flow_time", "b", "power", "speed", "toll", "link_type"];

pub fn recognises(text: &str) -> bool {
    let first = content_lines(head(text), '~').next().unwrap_or("");
    first.get(..11).is_some_and(|start| start.eq_ignore_ascii_case("<NUMBER OF ")) || first.starts_with("<FIRST THRU")
}

pub fn read(text: &str, options: &ReadOptions) -> Result<Arcs> {
    let links = || content_lines(text, '~').filter(|line| !line.starts_with('<'));
    let preamble = &text[..links().next().map_or(text.len(), |first| offset_of(first, text))];
    let announced = metadata(preamble, "NUMBER OF LINKS")?.ok_or_else(|| {
        invalid!("this TNTP file has no <NUMBER OF LINKS>, so it is no network: give the one whose name ends in _net")
    })?;
    let header = header(preamble, links().next().map_or(COLUMNS.len(), |first| cells(first).count()))?;
    let ends = header.ends(options, Some([0, 1]))?;
    let measure = header.measure(options, &ends)?;
    let mut columns = Columns::new(header, ends, measure, Numbers::default())?;

    let mut arcs = Arcs::default();
    // Most files number their nodes from 1, and then those on no link are vertices too.
    if let Some(nodes) = metadata(preamble, "NUMBER OF NODES")?
        && links().flat_map(|link| cells(link).take(2)).all(|end| index_from_one(end, nodes as usize).is_ok())
    {
        arcs.number_vertices(nodes)?;
    }
    let mut row = Vec::new();
    for link in links() {
        row.clear();
        row.extend(cells(link));
        let width = columns.header.width();
        let mut add = || {
            ensure!(row.len() == width, "this link has {} cells, and the first has {width}", row.len());
            let (length, direction) = columns.read(&row.as_slice(), Direction::Directed)?;
            let ends = ends.map(|column| arcs.labels.intern(row[column]));
            arcs.push(ends, length, direction);
            Ok(())
        };
        add().map_err(at(text, offset_of(link, text)))?;
    }
    let listed = arcs.ends.len() as u64;
    ensure!(listed == announced, "<NUMBER OF LINKS> is {announced}, and the file has {listed}");
    arcs.notes.note("a TNTP network");
    columns.add_notes(&mut arcs.notes);
    if let Some(first @ 2..) = metadata(preamble, "FIRST THRU NODE")? {
        arcs.notes
            .warn(format!("the nodes below {first} are zones, which no traffic crosses: their links are cables too"));
    }
    Ok(arcs)
}

fn cells(link: &str) -> impl Iterator<Item = &str> {
    link.trim_end_matches(';').split_ascii_whitespace()
}

/// The number that follows `<name>`.
fn metadata(preamble: &str, name: &str) -> Result<Option<u64>> {
    let mut entries = content_lines(preamble, '~').filter_map(|line| line.strip_prefix('<')?.split_once('>'));
    let Some((_, value)) = entries.find(|(key, _)| key.trim().eq_ignore_ascii_case(name)) else { return Ok(None) };
    value
        .trim()
        .parse()
        .map(Some)
        .map_err(|_| invalid!("<{name}> must be a whole number, not {}", quoted(value.trim())))
}

/// The names of the `width` columns. They may have spaces in them, as `Init node` has.
fn header(preamble: &str, width: usize) -> Result<Header> {
    ensure!(width >= 2, "a link needs two ends");
    let mut comments = preamble.rsplit(['\n', '\r']).filter_map(|line| line.trim().strip_prefix('~'));
    let names_columns = |line: &&str| {
        let lower = line.to_lowercase();
        let first_word = lower.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
        matches!(first_word, Some("init" | "from" | "tail" | "source" | "start"))
    };
    let standard =
        (0..width).map(|column| COLUMNS.get(column).map_or((column + 1).to_string(), |name| name.to_string()));
    let Some(line) = comments.find(names_columns) else {
        ensure!(
            width >= 4,
            "the links have only {width} columns: name them above, as in '~ init_node term_node length'"
        );
        return Ok(Header::new(standard));
    };
    let line = line.trim_end_matches(';');
    let mut names: Vec<String> =
        line.split('\t').map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect();
    if names.len() != width {
        names.clear();
        for word in line.split_whitespace() {
            let continues = word.starts_with('(')
                || ["node", "flow", "time", "limit"].iter().any(|second| word.eq_ignore_ascii_case(second));
            match names.last_mut() {
                Some(name) if continues => name.extend([" ", word]),
                _ => names.push(word.into()),
            }
        }
    }
    if names.len() == width {
        return Ok(Header::new(names));
    }
    let is_standard = width >= 4 && names.get(3).is_some_and(|name| name.to_lowercase().starts_with("length"));
    ensure!(is_standard, "the line '~' names {} columns, and the first link has {width}", names.len());
    Ok(Header::new(standard))
}
