//! Where the lines of GeoJSON meet, and what its coordinates are.

use crate::{edges, gives, gives_quietly, load, refuses, warns};
use cablefield_graph::Graph;

fn lines(coordinates: &str) -> String {
    format!(r#"{{"type": "MultiLineString", "coordinates": [{coordinates}]}}"#)
}

fn counts(graph: &Graph) -> [usize; 3] {
    [graph.vertex_count(), graph.edge_count(), graph.component_count()]
}

#[test]
fn ends_at_the_same_place_meet() {
    for coordinates in [
        "[[0, 0], [0.3, 0.1]], [[0.30000000000000004, 0.1], [1, 1]]",
        "[[179, -17], [180, -17]], [[-180, -17], [-179, -17]]",
        "[[359, 5], [360, 5]], [[0, 5], [1, 5]]",
        "[[10, 89], [10, 90]], [[100, 90], [100, 89]]",
        "[[5e5, 9e6], [500003, 9000004]], [[500003, 9000004.000000002], [5e5, 9000008]]",
    ] {
        let graph = load("a.geojson", lines(coordinates)).unwrap();
        assert_eq!((counts(&graph), graph.warnings()), ([3, 2, 1], &[][..]), "{coordinates}");
    }
}

#[test]
fn other_contacts_are_joined_by_the_option_that_the_warning_names() {
    for (coordinates, snap, expected) in [
        ("[[0, 0], [4, 0], [10, 0]], [[4, 0], [4, 5]]", "0", "0,0-4,0:4 4,0-10,0:6 4,0-4,5:5"),
        ("[[0, 0], [8, 0]], [[2, 0], [2, 5]]", "0", "0,0-2,0:2 2,0-8,0:6 2,0-2,5:5"),
        ("[[0, 0], [2, 0], [8, 0]], [[2, -1], [2, 0], [2, 3]]", "0", "0,0-2,0:2 2,0-8,0:6 2,-1-2,0:1 2,0-2,3:3"),
        ("[[0, 0], [8, 0]], [[8.0625, 0], [16.0625, 0]]", "0.07", "0,0-8,0:8 8,0-16.0625,0:8"),
        ("[[0, 0], [8, 0]], [[2, 0.0625], [2, 8.0625]]", "0.07", "0,0-2,0.0625:2 2,0.0625-8,0:6 2,0.0625-2,8.0625:8"),
    ] {
        let apart = load("a.geojson --crs planar", lines(coordinates)).unwrap();
        assert_eq!(counts(&apart), [4, 2, 2]);
        warns(&apart, &format!("give --snap {snap} to"));
        gives_quietly(&format!("a.geojson --crs planar --snap {snap}"), &lines(coordinates), expected);
    }
    let streets = lines("[[10, 50], [10.001, 50], [10.002, 50]], [[10.001, 50], [10.001, 50.001]]");
    let [apart, joined] = ["a.geojson", "a.geojson --snap 0"].map(|name| load(name, &streets).unwrap());
    warns(&apart, "10.001,50: give --snap 0");
    assert_eq!(counts(&joined), [4, 3, 1]);
    assert!((joined.lengths().total - apart.lengths().total).abs() < 1e-9);
    refuses("a.geojson --snap 1e9", &streets, "--snap must be from 0");
    refuses("a.csv --snap 1", "a,b", "for GeoJSON");
}

#[test]
fn bridges_and_the_two_ways_of_a_street_are_no_junctions() {
    for name in ["a.geojson --crs planar", "a.geojson --crs planar --snap 0"] {
        gives_quietly(name, &lines("[[0, 0], [8, 0]], [[2, -1], [2, 3]]"), "0,0-8,0:8 2,-1-2,3:4");
        let street = lines("[[0, 0], [3, 4], [6, 0], [6, 0]], [[6, 0], [3, 4], [0, 0]]");
        gives_quietly(&format!("{name} --opposite join"), &street, "0,0-6,0:10");
    }
    let over_the_date_line = lines("[[179, 0], [-179, 0]], [[0, 0], [0, 3]]");
    assert_eq!(counts(&load("a.geojson --snap 1", over_the_date_line).unwrap()), [4, 2, 2]);
}

#[test]
fn a_long_line_is_cut_at_each_of_many_ends() {
    let teeth: Vec<String> = (1..512).map(|k| format!("[[{k}, {k}], [{k}, {}]]", k + 1)).collect();
    let comb = load("a.geojson --snap 0", lines(&format!("[[0, 0], [512, 512]], {}", teeth.join(", ")))).unwrap();
    assert_eq!(counts(&comb), [1024, 1023, 1], "{}", edges(&comb));
    assert!((comb.lengths().total - 511.0 - 512.0 * 2f64.sqrt()).abs() < 1e-9);
}

#[test]
fn another_system_is_asked_about_unless_its_coordinates_tell() {
    let in_system = |code: u32, coordinates: &str| {
        format!(
            r#"{{"crs": {{"properties": {{"name": "urn:ogc:def:crs:EPSG::{code}"}}}}, {}"#,
            &lines(coordinates)[1..]
        )
    };
    let rome = in_system(6706, "[[12.5, 41.9], [12.5, 41.909]]");
    refuses("a.geojson", &rome, "give --crs degrees or --crs planar");
    assert_eq!(load("a.geojson --crs degrees", &rome).unwrap().lengths().total.round(), 1001.0);
    gives("a.geojson --length unit", &rome, "12.5,41.9-12.5,41.909:1");
    let metres = in_system(4839, "[[5000, 0], [5003, 4]]");
    gives_quietly("a.geojson", &metres, "5000,0-5003,4:5");
    refuses("a.geojson --crs degrees", &metres, "too large");
    warns(&load("a.geojson", lines("[[35, 139], [35.1, 139]]")).unwrap(), "a latitude and then a longitude");
}
