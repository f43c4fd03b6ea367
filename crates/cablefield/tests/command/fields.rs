//! Saved fields, and the limits of `sample` and `explore`.

use crate::lines;
use crate::models::assert_refused;

#[test]
fn a_saved_field_gives_its_sets_again_and_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let lines = |arguments: &str| lines(folder.path(), arguments);
    for model in ["gff --graph box:40x30", "villain --graph village.csv --boundary shore --beta 2"] {
        let first = lines(&format!("explore {model} --first-passage -0.3 --seed 1 --save f.npz"));
        assert_eq!(lines("explore --field f.npz --first-passage -0.3"), first);
        let value = lines("sample --field f.npz --at e1:0.25 --save g.npz");
        let wider = lines("explore --field g.npz --first-passage -0.8,-0.3 --save h.npz");
        assert!(wider[0]["set"]["length"].as_f64() > first[0]["set"]["length"].as_f64() && wider[1] == first[0]);
        assert_eq!(lines("sample --field h.npz --at e1:0.25"), value);
    }
    lines("sample gff --graph box:5x5 --out table.npz");
    for (arguments, cause) in [
        ("sample gff --field f.npz", "of the model villain"),
        ("sample --field f.npz --mass 1", "brings its model"),
        ("sample --field f.npz --boundary mill", "cannot be used with"),
        ("sample --field f.npz --beta 3", "cannot be used with"),
        ("sample --graph box:5x5", "<MODEL>"),
        ("sample --field table.npz", "no saved field"),
        ("sample --field village.csv", "no saved field"),
        ("sample gff --graph box:5x5 --save f.csv", "end its name in .npz"),
    ] {
        assert_refused(folder.path(), arguments, cause);
    }
}

#[test]
fn a_boundary_value_past_the_limit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let command = "explore gff --graph box:9x9 --boundary all=1e308 --two-valued 0,1.5e308";
    assert_refused(folder.path(), command, "from -1e12 to 1e12");
}

#[test]
fn no_file_is_named_twice() {
    let folder = tempfile::tempdir().unwrap();
    lines(folder.path(), "sample gff --graph box:5x5 --save f.npz");
    std::fs::create_dir(folder.path().join("below")).unwrap();
    for (arguments, cause) in [
        ("explore gff --graph box:5x5 --complement y.csv --out y.csv", "two outputs"),
        ("explore gff --graph box:5x5 --complement y.csv --out below/../y.boundary.csv", "two outputs"),
        ("sample gff --graph box:5x5 --save y.npz --out ./y.npz", "two outputs"),
        ("sample --field f.npz --out f.npz", "is an input"),
        ("explore --field f.npz --save f.npz", "is an input"),
        ("explore chain --graph box:5x5 --rates village.csv --complement village.csv", "is an input"),
        ("explore gff --graph box:5x5 --coordinates village.csv --complement village.csv --out y.png", "is an input"),
    ] {
        assert_refused(folder.path(), arguments, cause);
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn explore_writes_the_geometry_that_it_prints() {
    let folder = tempfile::tempdir().unwrap();
    let lines = |arguments: &str| lines(folder.path(), arguments);
    let written = |table: &str, column: &str| -> Vec<f64> {
        let file: serde_json::Value =
            serde_json::from_slice(&std::fs::read(folder.path().join("a.json")).unwrap()).unwrap();
        serde_json::from_value(file[table][column].clone()).unwrap()
    };
    let length = |line: &serde_json::Value| line["set"]["length"].as_f64().unwrap();
    let gff = "explore gff --graph box:9x9 --boundary left=1 --boundary right=-1 --seed 1";

    let said = lines(&format!("{gff} --cluster center --first-passage -0.2 --union --intersection --distance 4,4 4,4"));
    assert!((length(&said[0]) + length(&said[1]) - length(&said[2]) - length(&said[3])).abs() < 1e-9);
    assert!(said[2]["set"]["local"].is_null() && said[3]["set"]["local"] == false && said[0]["set"]["distance"] == 0.0);

    let said = lines(&format!("{gff} --clusters --cluster-number 2 --hole 0 --outer-boundary --out a.json"));
    assert!((written("cluster", "length")[2] - length(&said[1])).abs() < 1e-9);
    assert!((written("hole", "length")[0] - length(&said[3])).abs() < 1e-9);
    assert!(written("cluster", "sign")[0] == 1.0 && written("cluster", "outermost")[0] == 1.0);
    assert!(written("cluster", "diameter").iter().all(|&diameter| diameter > 0.0 && diameter <= 8.0));
    assert_eq!(written("walk", "x").first(), written("walk", "x").last());

    let said = lines(&format!("{gff} --interface left right --resample --as-graph own.csv --out a.json"));
    let own = &lines("graph own.csv --boundary-file own.boundary.csv")[0];
    assert!((own["total_length"].as_f64().unwrap() - length(&said[0])).abs() < 1e-9);

    lines("explore villain --graph torus:3x3 --beta 50 --clusters --level -3.14 --seed 1 --out a.json");
    assert_eq!(written("cluster", "wraps_1"), [1.0]);
    for (arguments, cause) in [
        (format!("{gff} --clusters --cluster-number 0 --resample --out a.json"), "not local"),
        (format!("{gff} --clusters --cluster-number 99"), "no cluster 99"),
        (format!("{gff} --clusters --holes"), "--holes needs a set"),
        (format!("{gff} --cluster center --union"), "two or more sets"),
        ("explore gff --graph box:5x5x5 --outer-boundary".into(), "in the plane"),
    ] {
        assert_refused(folder.path(), &arguments, cause);
    }
}

#[test]
fn each_line_says_which_set_it_is_about() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = "explore gff --graph box:9x9 --first-passage -1 --within 1,2.5 --at center --seed 1";
    let printed = String::from_utf8(crate::call(folder.path(), arguments).stdout).unwrap();
    for part in ["first passage set of -1, within 1: length", "within 2.5: length", "\n  the point is not in it\n"] {
        assert!(printed.contains(part), "{printed}");
    }
    assert_eq!(lines(folder.path(), arguments)[1]["set"]["within"], 2.5);
}
