//! The lazy route: what it says, its stores, and boxes that are too large for anything else.

use crate::models::assert_refused;
use crate::{call, lines};

const ARMS: &str = "run gff --graph box:49^7 --graph box:9x9x9 --observe one_arm --radius 1,3 --chains 3 --seed 1";

#[test]
fn it_says_so_and_its_shards_and_extensions_equal_one_plain_run() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let expected = lines(folder, &format!("{ARMS} --sweeps 900"));
    assert!(expected.iter().all(|line| line["route"] == "lazy"));
    assert_eq!(expected[0]["vertices"], 49u64.pow(7));
    for shard in 0..2 {
        lines(folder, &format!("{ARMS} --sweeps 250 --shard {shard}/2 --store s{shard}"));
        lines(folder, &format!("{ARMS} --sweeps 900 --shard {shard}/2 --store s{shard} --threads 3"));
    }
    assert_eq!(lines(folder, "report s0 s1"), expected);
    for command in [&format!("{ARMS} --sweeps 10"), "report s0 s1"] {
        assert!(String::from_utf8(call(folder, command).stdout).unwrap().contains("the lazy route"), "{command}");
    }
}

#[test]
fn a_store_keeps_the_route_of_each_point() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let run = "run gff --graph box:7x7x7 --observe one_arm --radius 2 --beta 1,2,3 --seed 1";
    for (route, other) in [("whole", "lazy"), ("lazy", "whole")] {
        lines(folder, &format!("{run} --sweeps 100 --route {route} --store {route}"));
        let changed = format!("{run} --sweeps 300 --route {other} --store {route}");
        assert_refused(folder, &changed, &format!("`route` was {route} and is now {other}"));
        let resumed = lines(folder, &format!("{run} --sweeps 300 --store {route}"));
        assert_eq!(resumed, lines(folder, &format!("{run} --sweeps 300 --route {route}")));
        assert_eq!(resumed, lines(folder, &format!("report {route}")));
    }
    assert_refused(folder, "report lazy whole", "`route`");
}

#[test]
fn anything_else_is_refused_of_a_box_past_the_limit() {
    let folder = tempfile::tempdir().unwrap();
    let arm = "run gff --observe one_arm --radius 4";
    let commands = [
        "run gff",
        "run gff --observe cos",
        "run gff --observe capacity --threshold 20",
        "run gff --observe none",
        "run villain --observe one_arm --radius 4",
        &format!("{arm} --route whole"),
        &format!("{arm} --level 0"),
        &format!("{arm} --mass 1"),
        &format!("{arm} --around 1"),
        &format!("{arm} --boundary left=1"),
        "run gff --observe connected --from left",
        "run gff --observe connected --from center --profile",
        "sample gff",
        "explore gff --cluster center",
        "analogy",
    ];
    for graph in ["box:49^7", "box:1301^3"] {
        for command in commands {
            assert_refused(folder.path(), &format!("{command} --graph {graph}"), "2^31");
        }
        for option in ["--at center", "--out a.csv", "--out a.png"] {
            assert_refused(folder.path(), &format!("graph {graph} {option}"), "2^31");
        }
    }
    assert_eq!(lines(folder.path(), "graph box:49^7")[0]["boundary"], 49u64.pow(7) - 47u64.pow(7));
}
