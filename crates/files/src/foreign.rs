//! The kinds of file that are not read, so that each is refused by its name and with a way out.

use cablefield_numerics::{Error, Result, invalid};

/// The way out where no tool is known.
pub const CONVERT: &str = "save the network as GraphML, or as CSV with a row for each edge";
const UNPACK: &str = "unpack it, and give the file that is in it";
const EXPORT: &str = "export its table as CSV";
const FROM_PYTHON: &str = "load it in Python, and use Graph.from_edges, Graph.from_networkx or Graph.from_scipy";
const FROM_MAP: &str = "save its lines as GeoJSON, as `ogr2ogr lines.geojson FILE` does";

/// A name, and how to get something that is read.
type Refusal = (&'static str, WayOut);

#[derive(Clone, Copy)]
enum WayOut {
    Do(&'static str),
    /// The function of NetworkX that reads it.
    NetworkX(&'static str),
}

const PAJEK: Refusal = ("Pajek", WayOut::NetworkX("read_pajek"));
const GML: Refusal = ("GML", WayOut::NetworkX("read_gml"));
const GEXF: Refusal = ("GEXF", WayOut::NetworkX("read_gexf"));
const DOT: Refusal = ("Graphviz DOT", WayOut::NetworkX("nx_pydot.read_dot"));
const LEDA: Refusal = ("LEDA", WayOut::NetworkX("read_leda"));
const GRAPH6: Refusal = ("graph6", WayOut::NetworkX("read_graph6"));
const SPARSE6: Refusal = ("sparse6", WayOut::NetworkX("read_sparse6"));
const MULTILINE: Refusal = ("multiline adjacency list", WayOut::NetworkX("read_multiline_adjlist"));
const METIS: Refusal = ("METIS", WayOut::Do(CONVERT));
const LGL: Refusal = ("LGL", WayOut::Do("convert it with igraph, by igraph.Graph.Read_Lgl(FILE).write_ncol(NEW)"));
const TGF: Refusal = ("Trivial Graph Format (TGF)", WayOut::Do("keep only the edges, which are below the line '#'"));
const UCINET: Refusal = ("UCINET DL", WayOut::Do(CONVERT));
const STEINLIB: Refusal = ("SteinLib", WayOut::Do(CONVERT));
const GDF: Refusal = ("GDF", WayOut::Do(CONVERT));
const BIPARTITE: Refusal = (
    "bipartite KONECT",
    WayOut::Do("each side counts from 1, so put a letter before the labels of one side, and remove the line '% bip'"),
);
const SPREADSHEET: Refusal = ("spreadsheet", WayOut::Do(EXPORT));
const MAP: Refusal = ("map", WayOut::Do(FROM_MAP));

const EXTENSIONS: &[(&[&str], Refusal)] = &[
    (&["net", "paj", "pajek"], PAJEK),
    (&["gml"], GML),
    (&["gexf"], GEXF),
    (&["dot", "gv"], DOT),
    (&["gw", "leda"], LEDA),
    (&["g6", "graph6"], GRAPH6),
    (&["s6", "sparse6"], SPARSE6),
    (&["metis", "chaco"], METIS),
    (&["lgl"], LGL),
    (&["tgf"], TGF),
    (&["dl"], UCINET),
    (&["gdf"], GDF),
    (&["sif"], ("Cytoscape SIF", WayOut::Do(CONVERT))),
    (&["stp"], STEINLIB),
    (&["nwk", "newick"], ("Newick", WayOut::Do(CONVERT))),
    (&["tsp", "atsp"], ("TSPLIB", WayOut::Do(CONVERT))),
    (&["yaml", "yml"], ("YAML", WayOut::Do(CONVERT))),
    (&["obj", "off", "ply", "stl", "vtk"], ("mesh", WayOut::Do(CONVERT))),
    (&["kml", "gpx", "wkt", "topojson"], MAP),
];

/// The same, for files that are no text.
const BINARY_EXTENSIONS: &[(&[&str], Refusal)] = &[
    (&["xlsx", "xlsm", "xls", "ods", "numbers"], SPREADSHEET),
    (&["npz", "pkl", "pickle", "gpickle", "mat", "h5", "hdf5"], ("binary data", WayOut::Do(FROM_PYTHON))),
    (&["rds", "rda", "rdata"], ("R data", WayOut::Do(EXPORT))),
    (&["shp", "gpkg", "fgb", "kmz", "pbf"], MAP),
];

/// The bytes that a file has at an offset.
const SIGNATURES: &[(usize, &[u8], Refusal)] = &[
    (0, b"PK\x03\x04", ("zip", WayOut::Do("unpack it or, if it is a spreadsheet, export it as CSV"))),
    (0, b"\x1f\x8b", ("gzip", WayOut::Do(UNPACK))),
    (4, b"1AY&SY", ("bzip2", WayOut::Do(UNPACK))),
    (0, b"\xfd7zXZ\0", ("xz", WayOut::Do(UNPACK))),
    (0, b"\x28\xb5\x2f\xfd", ("Zstandard", WayOut::Do(UNPACK))),
    (0, b"7z\xbc\xaf", ("7-Zip", WayOut::Do(UNPACK))),
    (257, b"ustar", ("tar", WayOut::Do(UNPACK))),
    (0, b"\xd0\xcf\x11\xe0", SPREADSHEET),
    (0, b"PAR1", ("Parquet", WayOut::Do(EXPORT))),
    (0, b"ARROW1", ("Arrow", WayOut::Do(EXPORT))),
    (0, b"SQLite format 3\0", ("SQLite", WayOut::Do(EXPORT))),
    (0, b"\x93NUMPY", ("NumPy", WayOut::Do(FROM_PYTHON))),
];

fn refuse((name, way_out): Refusal, extension: &str) -> Error {
    let suffix = if extension.is_empty() { String::new() } else { format!(" (.{extension})") };
    match way_out {
        WayOut::Do(advice) => invalid!("cannot read {name} files{suffix}: {advice}"),
        WayOut::NetworkX(reader) => invalid!(
            "cannot read {name} files{suffix}: {CONVERT}; or in Python use Graph.from_networkx(networkx.{reader}(FILE))"
        ),
    }
}

fn check_among(known: &[(&[&str], Refusal)], extension: &str) -> Result<()> {
    match known.iter().find(|(extensions, _)| extensions.contains(&extension)) {
        Some(&(_, refusal)) => Err(refuse(refusal, extension)),
        None => Ok(()),
    }
}

/// Names a file that is no text, if its kind is known.
pub fn check_binary(bytes: &[u8], extension: &str) -> Result<()> {
    check_among(BINARY_EXTENSIONS, extension)?;
    let has = |offset: usize, signature| bytes.get(offset..).is_some_and(|rest| rest.starts_with(signature));
    match SIGNATURES.iter().find(|(offset, signature, _)| has(*offset, signature)) {
        Some(&(_, _, refusal)) => Err(refuse(refusal, "")),
        None => Ok(()),
    }
}

/// Refuses a text in a format that is not read, which shows in its extension or in its first lines.
pub fn check_text(text: &str, extension: &str) -> Result<()> {
    check_among(EXTENSIONS, extension)?;
    let head = &text[..text.floor_char_boundary(1 << 14)].to_lowercase();
    let lines: Vec<&str> = head.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).take(200).collect();
    match by_content(&lines).or_else(|| is_metis(text).then_some(METIS)) {
        Some(refusal) => Err(refuse(refusal, "")),
        None => Ok(()),
    }
}

/// Refuses a text that has a JSON value on each line.
pub fn check_json_lines(text: &str) -> Result<()> {
    let is_value = |line: &&str| crate::json::check(line).is_ok();
    let values = text.lines().take(2).take_while(is_value).count();
    if values < 2 {
        return Ok(());
    }
    Err(refuse(("JSON Lines", WayOut::Do("put [ and ] around its lines, and commas between them")), ""))
}

/// The refusal of an XML document with this root.
pub fn refuse_xml(root: &str) -> Error {
    match root {
        "gexf" => refuse(GEXF, ""),
        "Workbook" => refuse(SPREADSHEET, ""),
        "kml" | "gpx" => refuse(MAP, root),
        "osm" => invalid!("cannot read OpenStreetMap XML: save its streets as GraphML, as OSMnx does"),
        _ => invalid!("this XML starts with {}, not with 'graphml': {CONVERT}", crate::text::quoted(root)),
    }
}

/// The format that starts with these lines, which are trimmed and in lower case.
fn by_content(lines: &[&str]) -> Option<Refusal> {
    let is_comment = |line: &str| line.starts_with(['#', '%']) || line.starts_with("//") || line.starts_with("/*");
    let content: Vec<&str> = lines.iter().copied().filter(|line| !is_comment(line)).collect();
    let words: Vec<&str> = content.iter().take(6).flat_map(|line| line.split_whitespace()).take(40).collect();
    let first = *words.first()?;
    let second = words.get(1).copied().unwrap_or("");
    let opens_gml = |pair: &[&str]| pair[0].starts_with("graph[") || (pair[0] == "graph" && pair[1] == "[");
    let opens_a_block = words.iter().take(8).any(|word| word.contains('{'));
    match first.split('{').next()? {
        "*vertices" | "*network" => Some(PAJEK),
        "graph" | "digraph" | "strict" if opens_a_block => Some(DOT),
        "33d32945" => Some(STEINLIB),
        "leda.graph" => Some(LEDA),
        "dl" if second.starts_with("n=") || content[0] == "dl" || content[0].contains('=') => Some(UCINET),
        _ if words.windows(2).any(opens_gml) => Some(GML),
        _ if first.starts_with("nodedef>") => Some(GDF),
        _ if first.starts_with(">>graph6<<") => Some(GRAPH6),
        _ if first.starts_with(">>sparse6<<") => Some(SPARSE6),
        _ if lines[0].strip_prefix('%').is_some_and(|rest| rest.split_whitespace().next() == Some("bip")) => {
            Some(BIPARTITE)
        }
        _ if is_multiline(&content) => Some(MULTILINE),
        _ if is_lgl(lines) => Some(LGL),
        _ if is_tgf(lines) => Some(TGF),
        _ => None,
    }
}

fn first_word(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or("")
}

/// A vertex and its degree, and below them a neighbour and a dictionary.
fn is_multiline(lines: &[&str]) -> bool {
    let has_dictionary = |line: &str| line[first_word(line).len()..].trim_start().starts_with('{');
    let has_degree = |line: &str| line[first_word(line).len()..].trim_start().parse::<u64>().is_ok();
    has_degree(lines[0]) && lines.iter().any(|line| has_dictionary(line))
}

/// Each `# vertex` is followed by its neighbours, which have such lines too.
fn is_lgl(lines: &[&str]) -> bool {
    let (marked, neighbours): (Vec<&str>, Vec<&str>) = lines.iter().partition(|line| line.starts_with('#'));
    let is_a_neighbour = |line: &&str| neighbours.iter().any(|other| first_word(other) == line[1..].trim());
    lines[0].starts_with("# ")
        && lines.iter().all(|line| line.split_whitespace().count() <= 2)
        && marked.iter().skip(1).any(is_a_neighbour)
}

/// Vertices with their names, a line `#`, and edges between those vertices.
fn is_tgf(lines: &[&str]) -> bool {
    let Some(divide) = lines.iter().position(|&line| line == "#") else { return false };
    let vertices: Vec<&str> = lines[..divide].iter().map(|line| first_word(line)).collect();
    let edges = &lines[divide + 1..];
    let joins_vertices = |edge: &&str| edge.split_whitespace().take(2).all(|end| vertices.contains(&end));
    let is_first = |place: usize| !vertices[..place].contains(&vertices[place]);
    !edges.is_empty() && edges.iter().all(joins_vertices) && (0..divide).all(is_first)
}

/// The numbers of vertices and edges, and a code for what else there is. Then line i has the neighbours of vertex i.
fn is_metis(text: &str) -> bool {
    let numbers = |line: &str| line.split_whitespace().map(|word| word.parse().ok()).collect::<Option<Vec<u64>>>();
    let mut lines = text.trim_start().lines().filter(|line| !line.starts_with('%'));
    let (vertices, edges, code, weights) = match lines.next().and_then(numbers).as_deref() {
        Some(&[vertices, edges]) => (vertices, edges, 0, 1),
        Some(&[vertices, edges, code]) => (vertices, edges, code, 1),
        Some(&[vertices, edges, code, weights]) => (vertices, edges, code, weights),
        _ => return false,
    };
    // The three digits of the code say whether a vertex has a size, whether it has weights, and whether an edge has one.
    let before_neighbours = (code / 100 % 2).saturating_add(code / 10 % 2 * weights) as usize;
    let step = 1 + code as usize % 2;
    // Each edge is listed from both of its ends, so a sum that is odd in the two ends is zero.
    let mut listed = 0u64;
    let mut balance = 0u64;
    for (vertex, line) in (1..).zip(lines) {
        let Some(row) = numbers(line) else { return false };
        for neighbour in row.into_iter().skip(before_neighbours).step_by(step) {
            if vertex > vertices || neighbour == vertex || !(1..=vertices).contains(&neighbour) {
                return false;
            }
            listed += 1;
            balance = balance.wrapping_add(vertex.wrapping_mul(neighbour).wrapping_mul(vertex.wrapping_sub(neighbour)));
        }
    }
    listed > 2 && listed / 2 == edges && balance == 0
}
