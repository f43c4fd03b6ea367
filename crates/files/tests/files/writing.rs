//! What written files look like, and what a failure leaves behind.

use crate::{edges, load, with_file};
use cablefield_files::{ReadOptions, read, write, write_atomically};
use cablefield_graph::Graph;
use std::io::Write;

fn written(graph: &Graph, name: &str) -> String {
    with_file(name, "", |path| write(graph, path).map(|()| std::fs::read_to_string(path).unwrap())).unwrap()
}

#[test]
fn labels_stay_text() {
    let graph = load("a.csv", "=1+1,<b>,1.5\n-2,<b>,1e-7\nalone,alone,0\n").unwrap();
    let rows = "0,'=1+1,<b>,1.5,false\n1,-2,<b>,1e-7,false\n,alone,alone,0.0,false\n";
    assert_eq!(written(&graph, "a.csv"), format!("edge,source,target,length,directed\n{rows}"));
    assert!(written(&graph, "a.graphml").contains(r#"source="=1+1" target="&lt;b&gt;""#));
}

#[test]
fn lattices_and_families_read_back() {
    for graph in ["torus:3x3", "box:3x4x3", "disc:2", "path:2"].map(|name| Graph::named(name).unwrap()) {
        for name in ["a.csv", "a.json", "a.graphml"] {
            assert_eq!(edges(&load(name, written(&graph, name)).unwrap()), edges(&graph));
        }
    }
}

#[test]
fn a_failure_leaves_the_old_file_and_no_other() {
    with_file("a.graphml", "old", |path| {
        let error = write_atomically(path, |out| write!(out, "new").and(Err(std::io::Error::other("no room"))));
        assert_eq!(error.unwrap_err().to_string(), format!("cannot write {}: no room", path.display()));
        assert!(write(&load("a.csv", "a\u{1},b").unwrap(), path).unwrap_err().to_string().contains("XML cannot hold"));
        assert!(write(&Graph::named("path:2").unwrap(), path.with_extension("png")).is_err());
        assert_eq!(std::fs::read_to_string(path).unwrap(), "old");
        assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 1);
    });
}

#[test]
fn a_written_file_has_ordinary_permissions() {
    with_file("a.json", "old", |path| {
        let ordinary = path.metadata().unwrap().permissions();
        write(&Graph::named("path:2").unwrap(), path).unwrap();
        assert_eq!(path.metadata().unwrap().permissions(), ordinary);
        assert_eq!(read(path, &ReadOptions::default()).unwrap().edge_count(), 1);
    });
}
