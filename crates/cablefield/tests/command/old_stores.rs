//! Stores of format 1 whose observables have since changed, and βs that differ only by rounding.

use crate::models::assert_refused;
use crate::{call, lines};
use std::path::Path;
use std::process::Command;

const CHANGED: [(&str, &str); 4] = [
    ("crossing", "gff --graph grid:4x4 --boundary left=1 --boundary top=-1 --observe crossing"),
    ("reference", "villain --graph box:3x3 --boundary all=1 --boundary 0,0=2 --observe cos"),
    ("loops", "xy --graph torus:3x1 --observe edge_cosine"),
    ("profile", "villain --graph torus:4x4 --from 0,0 --profile --observe cos"),
];
const AXES: &str = "run xy --graph torus:3x4 --observe helicity_modulus --store axes";
const MAP: &str = "run gff --graph box:4x4 --level -0.5 --observe connected --map --out map.json";
const BETAS: &str = "run gff --graph box:3x3 --observe susceptibility --seed 1";

fn copy_of_fixtures() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores/format-1/meanings/.");
    assert!(Command::new("cp").arg("-R").arg(fixtures).arg(folder.path()).status().unwrap().success());
    folder
}

#[test]
fn a_changed_meaning_is_reported_and_not_extended() {
    let folder = copy_of_fixtures();
    let folder = folder.path();
    for (store, arguments) in CHANGED {
        let before = lines(folder, &format!("report {store}"));
        assert_refused(folder, &format!("run {arguments} --sweeps 200 --store {store}"), "cannot be extended");
        assert!(before[0]["sweeps"] == 100 && lines(folder, &format!("report {store}")) == before);
        for sweeps in [100, 200] {
            lines(folder, &format!("run {arguments} --sweeps {sweeps} --store new-{store}"));
        }
    }
    assert_eq!(lines(folder, "report profile")[0]["arrays"]["cos"]["coordinates"], serde_json::json!([1.0, 2.0]));
    let larger = "run villain --graph torus:6x6 --from 0,0 --profile --observe cos --store profile";
    assert_refused(folder, larger, "cannot be extended");
}

#[test]
fn other_stores_go_on_and_gain_what_is_new() {
    let folder = copy_of_fixtures();
    let folder = folder.path();
    lines(folder, &format!("{AXES} --sweeps 200"));
    let extended = lines(folder, &format!("{AXES} --sweeps 1000"));
    assert!(extended[0]["observables"]["helicity_modulus(1)"]["error"].is_f64());
    assert_eq!(lines(folder, "report axes"), extended);

    let map = |store: &str| -> [Vec<f64>; 2] {
        lines(folder, &format!("{MAP} --seed 1 --sweeps 1000 {store}"));
        let file: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.join("map.json")).unwrap()).unwrap();
        ["connected", "connected_error"].map(|column| serde_json::from_value(file["map"][column].clone()).unwrap())
    };
    assert_eq!(map("--store map"), map(""));
}

#[test]
fn betas_that_differ_by_rounding_are_one_point() {
    let folder = copy_of_fixtures();
    let folder = folder.path();
    let old = lines(folder, "report betas");
    assert!(old.len() == 1 && old[0]["sweeps"] == 100);
    let plain = lines(folder, &format!("{BETAS} --beta 1.14 --sweeps 300"));
    lines(folder, &format!("{BETAS} --beta 1.14 --sweeps 100 --store new"));
    for store in ["betas", "new"] {
        let extended = lines(folder, &format!("{BETAS} --beta 1.1400000000000001 --sweeps 300 --store {store}"));
        assert_eq!(extended[0]["observables"], plain[0]["observables"]);
        assert!(extended[0]["beta"] == 1.14 && lines(folder, &format!("report {store}")) == extended);
    }
    lines(folder, &format!("{BETAS} --beta 1.1400000000000001,1.14,1.140000001 --sweeps 100 --store both"));
    assert_eq!(lines(folder, "report both new").len(), 2);
    assert_eq!(call(folder, "report betas").status.code(), Some(0));
}

#[test]
fn a_store_keeps_its_estimators() {
    let folder = copy_of_fixtures();
    let folder = folder.path();
    let observables = |arguments: &str| lines(folder, arguments)[0]["observables"].clone();
    let old = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores/format-1/villain");
    assert!(Command::new("cp").arg("-R").arg(old).arg(folder).status().unwrap().success());
    let resumed = observables("run villain --graph box:4x4 --at 1,1 --sweeps 300 --store villain");
    assert!(resumed["cos"]["variance"].as_f64().unwrap() > 0.01, "{resumed}");

    // The first part ends between two measurements.
    let run = "run villain --graph torus:6x6 --beta 0.75 --observe susceptibility --seed 1 --warmup 200";
    observables(&format!("{run} --sweeps 100 --store auto"));
    assert_eq!(observables(&format!("{run} --sweeps 300 --store auto")), observables(&format!("{run} --sweeps 300")));
    assert_refused(folder, &format!("{run} --estimator plain --store auto"), "`estimator` was auto");
    observables(&format!("{run} --sweeps 100 --estimator plain --store plain"));
    let plain = observables(&format!("{run} --sweeps 300 --estimator plain"));
    assert_eq!(observables(&format!("{run} --sweeps 300 --store plain")), plain);
}
