//! The command, as a user calls it.
#![cfg(feature = "command")]

mod domains;
mod fields;
mod lazy;
#[cfg(unix)]
mod limits;
mod models;
#[cfg(unix)]
mod old_stores;
#[cfg(unix)]
mod scans;
#[cfg(unix)]
mod stores;

use serde_json::Value;
use std::path::Path;
use std::process::{Command, Output};

const VILLAGE: &str = "source,target,length\nshore,mill,0.6\nmill,gate,1.5\ngate,shore,2\ngate,gate,1\ngate,=1+1,1\n";

fn call(folder: &Path, arguments: &str) -> Output {
    std::fs::write(folder.join("village.csv"), VILLAGE).unwrap();
    Command::new(env!("CARGO_BIN_EXE_cablefield"))
        .current_dir(folder)
        .args(arguments.split_whitespace())
        .output()
        .unwrap()
}

fn lines(folder: &Path, arguments: &str) -> Vec<Value> {
    let output = call(folder, &format!("{arguments} --json"));
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn graph_says_what_it_read_and_gives_potentials() {
    let folder = tempfile::tempdir().unwrap();
    let said = &lines(folder.path(), "graph village.csv --boundary shore=2 --at e1:0.5 --from shore")[0];
    assert_eq!([&said["vertices"], &said["edges"], &said["components"]], [4, 5, 1]);
    for (key, exact) in [
        ("total_length", 6.1),
        ("distance", 1.1),
        ("resistance", 3.3 / 4.1),
        ("variance", 3.3 / 4.1),
        ("harmonic", 2.0),
    ] {
        assert!((said[key].as_f64().unwrap() - exact).abs() < 1e-12, "{key}");
    }
}

#[test]
fn every_command_warns_of_a_doubtful_reading() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("roads.csv"), "town1,town2\nquay,Mill\nquay,mill\n").unwrap();
    let effort = "--sweeps 20 --warmup 8 --beta 1 --graph";
    for command in [
        "graph",
        "sample gff --graph",
        "explore gff --clusters --graph",
        &format!("run gff {effort}"),
        &format!("analogy {effort}"),
    ] {
        let said = |options: &str| {
            let output = call(folder.path(), &format!("{command} roads.csv --boundary Mill --json {options}"));
            (output.status.code(), String::from_utf8(output.stderr).unwrap())
        };
        assert!(matches!(said(""), (Some(2), error) if error.contains("--header yes")), "{command}");
        let (status, warning) = said("--header yes");
        assert!(status == Some(0) && warning.contains("'Mill' and 'mill'"), "{command}: {warning}");
    }
}

#[test]
fn one_seed_gives_one_output_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    let commands = [
        "explore gff --graph box:300x260 --first-passage -1,-0.5 --two-valued -1,2 --cluster center --clusters",
        "explore villain --graph torus:260x255 --beta 0.2 --cluster 3,4 --axis 1 --clusters",
        "sample gff --graph grid:42x40x41 --spacing 0.5",
        "run villain --graph box:270x250 --beta 0.752 --sweeps 5 --warmup 9 --chains 3",
    ];
    for command in commands {
        let outputs = [1, 2, 7].map(|threads| {
            let printed = lines(folder.path(), &format!("{command} --seed 5 --threads {threads} --out out.npz"));
            (printed, std::fs::read(folder.path().join("out.npz")).unwrap())
        });
        assert!(outputs[0] == outputs[1] && outputs[0] == outputs[2], "{command}");
    }
}

#[test]
fn the_files_of_explore_hold_what_it_prints() {
    let folder = tempfile::tempdir().unwrap();
    let command =
        "explore gff --graph village.csv --boundary shore --seed 3 --two-valued -0.5,0.4 --first-passage -0.5";
    let sets = lines(folder.path(), &format!("{command} --resample --out sets.json"));
    assert_eq!([&sets[0]["set"]["kind"], &sets[1]["set"]["kind"]], ["two_valued", "first_passage"]);
    let file: Value = serde_json::from_slice(&std::fs::read(folder.path().join("sets.json")).unwrap()).unwrap();
    let column = |table: &str, name: &str| -> Vec<f64> { serde_json::from_value(file[table][name].clone()).unwrap() };
    let total: f64 = column("interval", "to").iter().zip(column("interval", "from")).map(|(to, from)| to - from).sum();
    assert!((total - sets.iter().map(|line| line["set"]["length"].as_f64().unwrap()).sum::<f64>()).abs() < 1e-12);
    assert!(
        column("cut", "value").iter().all(|value| [-0.5, 0.4].contains(value))
            && column("vertex", "resampled")[0] == 0.0
    );

    lines(folder.path(), &format!("{command} --clusters --out sets.csv --complement rest.csv"));
    assert!(std::fs::read_to_string(folder.path().join("sets.csv")).unwrap().contains(",'=1+1,"));
    let rest = &lines(folder.path(), "graph rest.csv --boundary-file rest.boundary.csv")[0];
    assert!((rest["total_length"].as_f64().unwrap() + sets[1]["set"]["length"].as_f64().unwrap() - 6.1).abs() < 1e-9);
}

#[test]
fn bad_input_is_named_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (name, length) in [("negative", "-1"), ("nan", "NaN"), ("infinite", "inf")] {
        std::fs::write(
            folder.path().join(format!("{name}.csv")),
            format!("source,target,length\na,b,1\nb,c,{length}\n"),
        )
        .unwrap();
    }
    let cases = [
        ("graph negative.csv", "line 3"),
        ("graph nan.csv", "line 3"),
        ("graph infinite.csv", "line 3"),
        ("graph missing.csv", "missing.csv"),
        ("graph box:9xx9", "box:65x65"),
        ("sample villain --graph box:9x9 --beta -1", "beta must be positive"),
        ("sample villain --graph box:9x9 --beta nan", "beta must be positive"),
        ("run villain --graph box:9x9 --beta 1,inf", "beta must be positive"),
        ("sample villain --graph box:9x9 --beta 1e13", "1e-12"),
        ("sample potts --graph box:9x9", "villain"),
        ("sample villain --graph torus:100000x100000", "GB of memory"),
        ("sample gff --graph box:9x9 --spacing 1e-15", "GB of memory"),
        ("sample gff --graph box:9x9 --spacing 0", "positive"),
        ("sample gff --graph village.csv --boundary pier=1", "pier"),
        ("explore villain --graph village.csv --cluster pier", "unknown vertex 'pier'"),
        ("explore villain --graph village.csv --cluster e1:1.6", "whose length is 1.5"),
        ("explore villain --graph village.csv --cluster e5:0.1", "no edge 5"),
        ("explore gff --graph box:9x9 --first-passage 1", "like -1"),
        ("explore gff --graph box:9x9 --two-valued 1,-1", "lower level first"),
        ("explore gff --graph box:9x9 --two-valued 1,2", "either side of 0"),
        ("explore gff --graph box:9x9 --joins left right --joins top bottom", "--joins once"),
        ("explore villain --graph torus:9x9 --first-passage -1", "no boundary"),
        ("run gff --graph box:9x9 --observe connected", "two_valued"),
        ("run gff --graph box:9x9 --observe crossing", "zero by construction"),
        ("run villain --graph torus:9x9 --observe cos", "--from"),
        ("run villain --graph box:9x9 --observe helicity_modulus", "torus"),
        ("run villain --graph box:9x9 --observe entropy", "susceptibility"),
    ];
    for (command, cause) in cases {
        std::fs::write(folder.path().join("kept.json"), "earlier").unwrap();
        let output = call(folder.path(), &format!("{command} --out kept.json"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{command}: {message}");
        assert_eq!(std::fs::read_to_string(folder.path().join("kept.json")).unwrap(), "earlier");
    }
    assert_eq!(call(folder.path(), "sample gff --graph village.csv --out village.csv").status.code(), Some(2));
}

#[test]
fn one_seed_gives_one_field() {
    use cablefield::{Graph, Sample, Villain};
    let (folder, graph) = (tempfile::tempdir().unwrap(), Graph::named("box:9x9").unwrap());
    let said = lines(folder.path(), "sample villain --graph box:9x9 --beta 0.8 --seed 7 --at 3,4 --at e20:0.25");
    let points = ["3,4", "e20:0.25"].map(|text| graph.locate(text).unwrap());
    let values = Villain::new(&graph, 0.8).unwrap().sample(7).unwrap().at_all(&points).unwrap();
    assert_eq!([&said[0]["at"]["3,4"], &said[0]["at"]["e20:0.25"]], [values[0], values[1]]);
}
