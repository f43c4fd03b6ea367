//! Lengths, held points and λ on the command line.

use crate::{call, lines};
use serde_json::Value;
use std::f64::consts::PI;

#[test]
fn lengths_come_from_a_list_or_from_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let distance = |lengths: &str| {
        lines(folder.path(), &format!("graph grid:2x2 --lengths {lengths} --from 0,0 --at 1,1"))[0]["distance"].clone()
    };
    assert_eq!(distance("0.5,2 --out edges.csv"), 2.5);
    assert_eq!(distance("edges.csv"), 2.5);
    let files = [
        ("1\n8\n16\n2\n", Some(3.0)),
        ("# couplings\nconductance\n1\n0.125\n0.0625\n0.5\n", Some(3.0)),
        ("edge;length\n3;2,5\n0;1\n1;8\n2;16\n", Some(3.5)),
        (
            "source,target,length\n\"1,1\",\"1,0\",2\n\"0,0\",\"1,0\",1\n\"0,1\",\"1,1\",8\n\"0,0\",\"0,1\",16\n",
            Some(3.0),
        ),
        ("Sample 4\n\nedge,length,\n3.0,2,\n0.0,1,\n1.0,8,\n2.0,16,\n", Some(3.0)),
        ("from,to,length\na,b,1\na,b,1\na,b,1\na,b,1\n", None),
        ("1\n8\n16\n", None),
        ("1\n8\n16\n2\n3\n", None),
        ("1\n8\n-16\n2\n", None),
        ("edge,length\n0,1\n0,1\n1,1\n2,1\n", None),
        ("source,target,length\n\"0,0\",\"1,1\",1\n", None),
    ];
    for (text, expected) in files {
        std::fs::write(folder.path().join("lengths.txt"), text).unwrap();
        match expected {
            Some(expected) => assert_eq!(distance("lengths.txt"), expected, "{text}"),
            None => {
                assert_eq!(call(folder.path(), "graph grid:2x2 --lengths lengths.txt").status.code(), Some(2), "{text}")
            }
        }
    }
}

#[test]
fn a_held_point_leaves_the_edges_and_the_shape_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let said = &lines(folder.path(), "graph path:6 --boundary 0 --boundary e3:0.25=1 --at e3:0.125")[0];
    assert_eq!([&said["vertices"], &said["edges"], &said["boundary"]], [6, 5, 2]);
    assert!((said["harmonic"].as_f64().unwrap() - 3.125 / 3.25).abs() < 1e-12);

    std::fs::write(folder.path().join("held.csv"), "point,value\ne3:0.25,2lambda\n").unwrap();
    let field = "gff --graph grid:4x3 --boundary-file held.csv --beta 4 --seed 1";
    let at = &lines(folder.path(), &format!("sample {field} --at e3:0.25"))[0]["at"]["e3:0.25"];
    assert_eq!(at, 2.0 * (PI / 32.0).sqrt());
    lines(folder.path(), &format!("explore {field} --first-passage -100lambda --clusters --out sets.json"));
    let tables: Value = serde_json::from_slice(&std::fs::read(folder.path().join("sets.json")).unwrap()).unwrap();
    assert_eq!(tables["vertex"]["shape"], serde_json::json!([4, 3]));
    assert_eq!(tables["vertex"]["cluster"].as_array().unwrap().len(), 12);
    assert_eq!(tables["interval"]["edge"], Value::from_iter(0..17));
    assert_eq!(tables["interval"]["to"], Value::from_iter([1.0; 17]));
}

#[test]
fn lambda_is_read_wherever_a_level_is() {
    let folder = tempfile::tempdir().unwrap();
    let lambda = (PI / 16.0).sqrt();
    let sets = "--two-valued -2lambda,2lambda --first-passage -lambda:0:0.5lambda --cluster center --level lambda";
    let said = lines(folder.path(), &format!("explore gff --graph disc:6 --beta 2 --seed 1 {sets}"));
    assert_eq!([&said[0]["set"]["low"], &said[0]["set"]["high"]], [-2.0 * lambda, 2.0 * lambda]);
    assert_eq!(
        [1, 2, 3, 4].map(|index| said[index]["set"]["level"].as_f64().unwrap()),
        [-1.0, -0.5, 0.0, 1.0].map(|count| count * lambda)
    );
    let scan = "run gff --graph box:5x5 --boundary left=lambda --level -lambda --observe connected --sweeps 50 --seed 1 --store s";
    lines(folder.path(), &format!("{scan} --beta 1"));
    assert_eq!(lines(folder.path(), &format!("{scan} --beta 1,2"))[1]["level"], -lambda);
    let refusal = call(folder.path(), "explore gff --graph box:5x5x5 --two-valued -2lambda,2lambda");
    assert!(String::from_utf8(refusal.stderr).unwrap().contains("square lattice"));
}
