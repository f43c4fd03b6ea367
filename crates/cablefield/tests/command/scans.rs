//! Scans over a model's other numbers, their tables, and their crossings.

use crate::models::assert_refused;
use crate::{call, lines};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

/// The table of this name that a command writes.
fn table(folder: &Path, arguments: &str, name: &str) -> Value {
    lines(folder, &format!("{arguments} --out table.json"));
    serde_json::from_slice::<Value>(&std::fs::read(folder.join("table.json")).unwrap()).unwrap()[name].take()
}

#[test]
fn any_number_is_scanned_stored_and_sharded_as_beta_is() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (model, name, values) in [
        ("gff --observe energy", "mass", ["0", "0.5"]),
        ("on --observe binder --boundary 0,0", "n", ["1", "3"]),
        ("dilute-potts --observe occupation", "q", ["2", "3"]),
        ("dilute-ising --enter 0.5,2", "leave", ["0.5", "1"]),
    ] {
        let run = format!("run {model} --graph torus:3x3 --beta 0.5,1 --seed 1 --sweeps 200 --{name}");
        let both = values.join(",");
        let scan = lines(folder, &format!("{run} {both}"));
        let singles = values.map(|value| lines(folder, &format!("{run} {value}")));
        assert_eq!(scan, singles.concat());
        assert_eq!(scan[0][name].as_f64(), values[0].parse().ok());

        lines(folder, &format!("{run} {} --store {name}", values[1]));
        assert_eq!(lines(folder, &format!("{run} {both} --store {name}")), scan);
        assert_eq!(lines(folder, &format!("report {name}")), scan);
        for shard in 0..3 {
            lines(folder, &format!("{run} {both} --shard {shard}/3 --store {name}{}", shard % 2));
        }
        assert_eq!(lines(folder, &format!("report {name}0 {name}1")), scan);
    }
    let run = "run gff --observe energy --graph torus:3x3 --beta 0.5 --sweeps 200 --store mass --mass";
    assert_eq!(lines(folder, &format!("{run} 0.5000000000000001"))[0]["mass"], 0.5);
    assert_refused(folder, &format!("{run} 2 --boundary 1,1"), "boundary");
    assert_refused(folder, &format!("{run} 2 --observe binder"), "observables");
    assert_refused(folder, &format!("{run} nan"), "finite");
    assert_refused(folder, "run on --graph torus:3x3 --n 2:3:0.5", "whole number");
    assert_refused(folder, "run xy --graph torus:3x3 --n 2,3", "has no --n");
    assert_refused(folder, "sample on --graph torus:3x3 --n 2,3", "only `run` scans");
}

#[test]
fn a_store_of_format_1_keeps_its_chains_in_a_scan_of_another_number() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores/format-1/dilute-ising");
    assert!(Command::new("cp").arg("-R").arg(fixture).arg(folder.join("old")).status().unwrap().success());
    let before = lines(folder, "report old").remove(0);
    assert_eq!([&before["side"], &before["leave"]], [&json!(4), &json!(1.0)]);
    let run = format!("run dilute-ising --graph box:4x4 --at 1,1 --sweeps {} --store old", before["sweeps"]);
    let scan = lines(folder, &format!("{run} --leave 0.5,1"));
    assert_eq!(scan[1]["observables"]["connected"]["mean"], before["observables"]["connected"]["mean"]);
    assert_eq!(lines(folder, "report old"), scan);
    assert_eq!(std::fs::read_dir(folder.join("old/chains")).unwrap().count(), 4);
}

#[test]
fn tables_are_tidy_and_sorted() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let run = "run gff --graph box:11x11 --graph box:9x9 --mass 1,0.5 --observe one_arm,energy --radius 2,1 --seed 1";
    let all = table(folder, &format!("{run} --sweeps 200 --store kept"), "estimate");
    assert_eq!(all["observable"].as_array().unwrap()[..3], ["one_arm", "one_arm", "energy"]);
    assert_eq!(all["radius"].as_array().unwrap()[..3], [json!(1.0), json!(2.0), Value::Null]);
    let chosen = table(folder, "report kept --observe one_arm(2)", "estimate");
    assert_eq!(chosen["side"], json!([9, 9, 11, 11]));
    assert_eq!(chosen["vertices"], json!([81, 81, 121, 121]));
    assert_eq!(chosen["mass"], json!([0.5, 1.0, 0.5, 1.0]));
    assert!(chosen["radius"][0] == 2.0 && chosen["key"][0] == "one_arm(2)" && chosen["mean"][0] == all["mean"][1]);

    let printed = String::from_utf8(call(folder, "report kept --observe energy").stdout).unwrap();
    let rows: Vec<Vec<&str>> = printed.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(rows[0], ["graph", "mass", "beta", "energy"]);
    assert!(rows.len() == 5 && rows[1][..3] == ["box:9x9", "0.5", "1"], "{printed}");
    assert_refused(folder, "report kept --observe binder", "choose from energy, one_arm");
    assert_refused(folder, "report kept --crossing one_arm", "name one");

    let run = "run gff --graph box:9x9 --observe one_arm --radius 2,1 --sweeps 100 --seed 1 --level";
    let several = table(folder, &format!("{run} 0.5,-0.5"), "estimate");
    assert_eq!(several["level"], json!([-0.5, -0.5, 0.5, 0.5]));
    assert_eq!(several["radius"], json!([1.0, 2.0, 1.0, 2.0]));
    assert_eq!(table(folder, &format!("{run} 0.5"), "estimate")["level"], json!([0.5, 0.5]));
}

#[test]
fn report_finds_the_critical_point_of_ising() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let graphs = "--graph torus:24x24 --graph torus:12x12 --sweeps 25000";
    lines(
        folder,
        &format!("run on --n 1 {graphs} --beta 0.42:0.46:0.01 --observe correlation_length --seed 1 --store s"),
    );
    let found = &lines(folder, "report s --crossing correlation_length --out plot.svg")[0];
    let [crossing, error] = ["crossing", "error"].map(|name| found[name].as_f64().unwrap());
    assert!((crossing - 0.44069).abs() < 0.003 && error < 0.001 && found["sides"] == json!([12, 24]), "{found}");
    assert!(std::fs::read_to_string(folder.join("plot.svg")).unwrap().contains("correlation_length/L"));
    assert_eq!(table(folder, "report s --crossing correlation_length", "crossing")["crossing"][0], crossing);
    assert_refused(folder, "report s --crossing correlation_length --power 1", "do not cross");
    assert_refused(folder, "report s --crossing correlation_length --along n", "not scanned");
}

#[test]
fn a_point_that_has_not_begun_says_only_that() {
    let folder = tempfile::tempdir().unwrap();
    let scan = "run villain --graph torus:64x64 --beta 0.6:0.9:0.1 --sweeps 10000000 --time 0.2 --threads 1 --store s";
    call(folder.path(), scan);
    let printed = String::from_utf8(call(folder.path(), "report s").stdout).unwrap();
    assert!(printed.contains("nothing is measured yet: no chain has begun") && !printed.contains("NaN"), "{printed}");
}

#[test]
fn a_changed_store_quotes_the_difference_however_late_it_comes() {
    let folder = tempfile::tempdir().unwrap();
    let run = "run gff --graph box:33x33 --observe one_arm --sweeps 10 --seed 1 --store s --radius";
    lines(folder.path(), &format!("{run} 1:15:0.5"));
    assert_refused(folder.path(), &format!("{run} 1:15.5:0.5"), "14.5,15.0,15.5]");
}
