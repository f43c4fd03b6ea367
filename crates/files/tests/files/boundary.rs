//! Files of boundary values.

use crate::{load, with_file};
use cablefield_files::read_boundary;
use cablefield_graph::Graph;

fn boundary(graph: &Graph, text: &str) -> Result<Vec<(usize, f64)>, String> {
    with_file("boundary.csv", text, |path| read_boundary(path, graph))
        .map(|held| held.into_iter().map(|(vertex, value)| (vertex, value.unwrap_or(0.0))).collect())
        .map_err(|error| error.to_string())
}

#[test]
fn every_ordinary_way_to_save_it_gives_the_same_values() {
    let graph = load("a.csv", "New York,=1,1\n=1,#2,1\n").unwrap();
    for text in [
        "#2,-1.5\nNew York\n",
        "\u{feff}Node;Value\r\n#2;-1,5\r\n;\r\nNew York;\r\n",
        "Heights\n\nvalue,note,vertex\n-1.5,low,#2\n0,,New York\n",
        "city,metres\n #2 , -1.5 \nNew York,0\nNew York,0",
        ",0\n#2,-1.5\nNew York,0\n",
        "\"vertex\" \"value\"\n\"1\" \"#2\" -1.5\n\"2\" \"New York\" 0\n",
        "# the ends\n#2\t-1.5\nNew York\t0\n",
        "#2 -1.5\n\"New York\"  0\n",
    ] {
        assert_eq!(boundary(&graph, text), Ok(vec![(2, -1.5), (0, 0.0)]), "{text}");
    }
    assert_eq!(boundary(&graph, "vertex\n'=1\nNew York\n"), Ok(vec![(1, 0.0), (0, 0.0)]));
}

#[test]
fn a_lattice_has_coordinates_for_labels() {
    let grid = Graph::named("grid:3x3").unwrap();
    let vertex = grid.vertex("1,2").unwrap();
    for (text, value) in [("1,2\n", 0.0), ("1,2 0.5\n", 0.5), ("\"1,2\",0.5\n", 0.5), ("1,2;0,5\n", 0.5)] {
        assert_eq!(boundary(&grid, text), Ok(vec![(vertex, value)]), "{text}");
    }
}

#[test]
fn vertex_0_may_have_the_value_1() {
    let path = Graph::named("path:3").unwrap();
    for (text, value) in [("0,1\n2,0\n", 0.0), ("0,1\n2,0.5\n", 0.5), ("vertex,value\n0,1\n2,0.0\n", 0.0)] {
        assert_eq!(boundary(&path, text), Ok(vec![(0, 1.0), (2, value)]), "{text}");
    }
}

#[test]
fn a_bad_row_is_named_with_its_cause() {
    let path = Graph::named("path:3").unwrap();
    for (text, cause) in [
        ("9,1\n0,1\n", "line 1: unknown vertex '9'"),
        ("typo\n0\n", "line 1: unknown vertex 'typo'"),
        ("0,1\n1,high\n", "line 2: the value 'high' is not a finite number"),
        ("0,1\n1,1,5\n", "line 2: this row has 3 cells"),
        ("0,1\n0,2\n", "line 2: '0' already has the value 1"),
        ("0,1\n1,0.0\n2,0.5\n", "line 1: this row could be a header"),
        ("vertex,p,q\n0,1,2\n", "name it 'value'"),
        ("vertex,value\n", "lists no vertex"),
    ] {
        let message = boundary(&path, text).unwrap_err();
        assert!(message.contains("boundary.csv") && message.contains(cause), "{message}");
    }
}
