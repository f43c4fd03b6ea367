//! Every model through every command, and pictures.

use crate::{call, lines};
use serde_json::Value;
use std::path::Path;

const WITH_CABLES: [&str; 8] = [
    "villain",
    "gff --mass 0.5",
    "integer-gff",
    "sphere",
    "sphere --n 4",
    "dilute-ising --leave 0.5",
    "dilute-potts --q 4 --enter 2",
    "chain --rates rates.csv --boundary all=1",
];
const WITH_BONDS: [&str; 4] = ["xy", "weight --weight weight.csv", "on --n 1", "on --n 5"];

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rates.csv"), "-1,1,0\n2,-3,1\n0,0.5,-0.5\n").unwrap();
    std::fs::write(folder.path().join("weight.csv"), "angle,weight\n0,3\n1,2.5\n2,1\n3.1416,0.5\n").unwrap();
    folder
}

#[track_caller]
pub fn assert_refused(folder: &Path, arguments: &str, cause: &str) {
    let output = call(folder, arguments);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && message.contains(cause), "{arguments}: {message}");
}

#[test]
fn every_model_samples_explores_runs_and_draws() {
    let folder = folder();
    let (folder, read) = (folder.path(), |name: &str| std::fs::read(folder.path().join(name)).unwrap());
    for model in WITH_CABLES.into_iter().chain(WITH_BONDS) {
        let common = format!("{model} --graph box:7x7 --seed 1");
        let found = lines(folder, &format!("explore {common} --cluster center --clusters --out set.json"));
        assert!(found[0]["set"]["vertices"].as_u64() >= Some(1) && found[1]["clusters"]["count"].as_u64() >= Some(1));
        let written: Value = serde_json::from_slice(&read("set.json")).unwrap();
        assert_eq!(written["cut"]["offset"].as_array().unwrap().len() as u64, found[0]["set"]["cuts"], "{model}");
        assert!(lines(folder, &format!("run {common} --sweeps 300"))[0]["observables"]["edge_cosine"]["mean"].is_f64());
        lines(folder, &format!("run {common} --sweeps 300 --at 2,2 --out run.svg"));
        lines(folder, &format!("explore {common} --cluster center --clusters --size 100 --out set.png"));
        assert!(read("set.png").starts_with(b"\x89PNG") && read("run.svg").starts_with(b"<svg"));
        if WITH_BONDS.contains(&model) {
            assert_refused(folder, &format!("sample {common} --at e0:0.5"), "bonds but no cables");
            assert_refused(folder, &format!("run {common} --at e0:0.5"), "bonds but no cables");
        } else {
            assert_eq!(
                lines(folder, &format!("sample {common} --spacing 0.5 --out mesh.npz"))[0]["field"]["points"],
                252
            );
            lines(folder, &format!("explore {common} --cluster e30:0.5 --resample --details --out again.csv"));
        }
    }
}

#[test]
fn a_model_refuses_what_it_does_not_have() {
    let folder = folder();
    std::fs::write(folder.path().join("rising.csv"), "0,3\n1,1\n2,2\n3.1416,0.5\n").unwrap();
    std::fs::write(folder.path().join("leaking.csv"), "-1,1\n1,-2\n").unwrap();
    for (model, cause) in [
        ("xy --mass 1", "the model xy has no --mass: that is for gff"),
        ("dilute-ising --q 3", "no --q"),
        ("sphere --n 7", "not 7"),
        ("weight", "--weight FILE"),
        ("weight --weight rising.csv", "from 1 at angle 1 to 2 at 2"),
        ("chain --rates leaking.csv", "row of state 1 sums to -1"),
        ("chain --rates rates.csv", "no default state"),
        ("dilute-potts --boundary left=4", "a state from 0 to 3"),
        ("gff --mass 1 --first-passage -1", "only the level 0"),
        ("sphere --two-valued -1,1", "by hemisphere"),
        ("chain --rates rates.csv --out rates.csv", "would be overwritten"),
    ] {
        assert_refused(folder.path(), &format!("explore {model} --graph box:5x5"), cause);
    }
}

#[test]
fn rates_and_weights_read_the_same_however_they_were_saved() {
    let folder = folder();
    let run = |model: &str, text: &str| {
        std::fs::write(folder.path().join("table.txt"), text).unwrap();
        lines(folder.path(), &format!("run {model} table.txt --graph cycle:4 --sweeps 200 --seed 1"))[0]["observables"]
            .clone()
    };
    let rates = [
        "-1 1\n0.5 -0.5",
        "\u{feff}Rates\r\n;a;b\r\na;-1;1\r\nb;0,5;-0,5\r\n;;\r\n",
        ",0,1\n0,-1,1\n1,0.5,-0.5\n",
        "0,1\n-1,1\n0.5,-0.5\n",
        "# Q\n-1e0\t1\n5e-1\t-5e-1\n",
    ];
    rates
        .iter()
        .for_each(|text| assert_eq!(run("chain --rates", text), run("chain --rates", "-1,1\n0.5,-0.5\n"), "{text}"));
    let weights = [
        "Weight;Angle\r\n2,5;0\r\n1;3,14\r\n",
        "2.5\n1\n",
        "note,weight,angle\ntop,2.5,0\n,1,3.14\n",
        "-3.14 1\n0 2.5\n3.14 1\n",
    ];
    weights
        .iter()
        .for_each(|text| assert_eq!(run("weight --weight", text), run("weight --weight", "0,2.5\n3.14,1\n"), "{text}"));
}

#[test]
fn a_title_in_an_svg_stays_text() {
    let folder = folder();
    lines(folder.path(), "sample gff --graph village.csv --title <b>&x --out field.svg");
    let svg = std::fs::read_to_string(folder.path().join("field.svg")).unwrap();
    assert!(svg.contains("&lt;b&gt;&amp;x") && !svg.contains("<b>"));
}
