//! Formats that are not read are refused by name, whatever the file is called.

use crate::{gives, load, refuses};

#[test]
fn texts_are_known_by_their_content() {
    for (content, name) in [
        ("4 4\n2 4\n1 3\n2 4\n1 3\n", "METIS"),
        ("% weights on the edges\n4 2 1\n2 5\n1 5 4 7\n\n2 7\n", "METIS"),
        ("# mill\nford 1.5\n# ford\nhill 2.5\n", "LGL"),
        ("% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 2\n", "bipartite KONECT"),
        ("*Vertices 2\n1 \"a\"\n2 \"b\"\n*Edges\n1 2\n", "Pajek"),
        ("Creator \"yEd\"\ngraph\n[\n  node [ id 1 ]\n]\n", "GML"),
        ("// roads\nstrict digraph G {\n  a -> b\n}\n", "Graphviz DOT"),
        ("<?xml version=\"1.0\"?>\n<gexf><graph/></gexf>", "GEXF"),
        ("1 mill\n2 ford\n#\n1 2\n", "Trivial Graph Format"),
        ("a 1\nb {}\nb 0\n", "multiline adjacency list"),
        ("dl n=2\nformat = edgelist1\ndata:\n1 2\n", "UCINET DL"),
        ("{\"source\": 1, \"target\": 2}\n{\"source\": 2, \"target\": 3}\n", "JSON Lines"),
        ("{\"nodes\": [], \"adjacency\": []}", "NetworkX's adjacency JSON"),
        ("{\"type\": \"Topology\", \"objects\": {}, \"arcs\": []}", "TopoJSON"),
    ] {
        for file in ["a.graph", "a.csv"] {
            refuses(file, content, &format!("cannot read {name}"));
        }
    }
}

#[test]
fn an_extension_is_enough_unless_the_options_overrule_it() {
    for (file, name) in [("a.lgl", "LGL"), ("a.NET", "Pajek"), ("a.sif", "Cytoscape SIF")] {
        refuses(file, "a b\n", &format!("cannot read {name}"));
        gives(&format!("{file} --format edges"), "a b\n", "a-b:1");
    }
    gives("a.graph", "a b\n", "a-b:1");
}

#[test]
fn files_that_are_no_text_are_named() {
    let tar = [&b"a.csv"[..], &[0; 252], b"ustar\0a,b\n"].concat();
    for (file, bytes, cause) in [
        ("a.csv.gz", &b"\x1f\x8b\x08\0"[..], "gzip files: unpack"),
        ("a.zip", b"PK\x03\x04\x14\0", "zip files: unpack"),
        ("a.xlsx", b"PK\x03\x04\x14\0", "spreadsheet files (.xlsx): export"),
        ("a.shp", b"\0\0\x27\x0a", "save its lines as GeoJSON"),
        ("a", &tar, "tar files"),
        ("a.csv", b"a\0,\0b\0", "has a NUL"),
    ] {
        let message = load(file, bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
