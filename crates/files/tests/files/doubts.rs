//! Tables that could be read in two ways. Each is asked about, and the option that the question names works.

use crate::{asks, gives, gives_quietly, load, refuses, warns};

#[test]
fn a_first_row_that_may_be_no_edge_is_asked_about() {
    for (content, expected) in [
        ("4 4 3\n1 2 0.5\n2 3 0.5\n3 4 0.5\n", "1-2:0.5 2-3:0.5 3-4:0.5"),
        ("3 2\n0 1\n1 2\n", "0-1:1 1-2:1"),
        ("2 3\na b 4\nb c 5\n", "a-b:4 b-c:5"),
        ("5 2 0\n1 2 4\n2 3 5\n", "1-2:4 2-3:5"),
        ("0,1,2\n10,20,1.5\n20,30,2.5\n", "10-20:1.5 20-30:2.5"),
        ("0,1,2\n1,2,1.5\n2,3,2.5\n", "1-2:1.5 2-3:2.5"),
        ("0,1\n0,1\n1,2\n", "0-1:1 1-2:1"),
        ("0,1\na,b\nb,c\n", "a-b:1 b-c:1"),
        ("town1,town2\nMill,Ford\nFord,Hill\n", "Mill-Ford:1 Ford-Hill:1"),
        ("user,friend\nAnn,Bob\nCy,Di\n", "Ann-Bob:1 Cy-Di:1"),
        ("Roads of the county\n1 2 4\n2 3 5\n", "1-2:4 2-3:5"),
    ] {
        let graph = asks("a.txt", content, "--header yes", expected);
        assert!(graph.warnings().is_empty());
    }
    asks("a.txt", "3 2\n1 2\n3 1\n", "--header no", "3-2:1 1-2:1 3-1:1");
    asks("a.txt", "u v\nv w\n", "--header no", "u-v:1 v-w:1");
    refuses("a.csv", "from,to\na,b\nfrom,to\nb,c\n", "comes again below");
    warns(&gives("a.csv", "0,1,2\n1,2,3\n", "0-1:2 1-2:3"), "could be a header");
    warns(&gives("a.csv", "a,b\nc,d\n", "a-b:1 c-d:1"), "could be a header");
    warns(&gives("a.txt", "3\na b\nb c\n", "a-b:1 b-c:1"), "skipped 1 row");
}

#[test]
fn the_column_numbers_of_pandas_are_told_by_the_rows_below() {
    asks("a.csv", "0,1,2\n0,2,1e-05\n2,1,0.5\n", "--header yes", "0-2:0.00001 2-1:0.5");
    asks("a.csv", "0;1;2\n0;2;1,5\n2;1;0,5\n", "--header yes", "0-2:1.5 2-1:0.5");
    asks("a.csv", "0,1\n0,ash\n1,ash\n", "--header yes", "0-ash:1 1-ash:1");
    let rows: String = (0..12).map(|k| format!("{k} {} 0.5\n", k + 1)).collect();
    refuses("a.txt", &format!("0 1 2\n{rows}"), "no other whole number");
    for (content, reason) in [
        ("0,1\n1,2\n2,3\n3,1\n", "do not have its first end"),
        ("0,1\n7,5\n5,0\n1,7\n", "does not go on from it"),
        ("0 1\n0 1\n1 2\n", "comes again"),
        ("0 1 2\n0 2 0.5\n1 2 1.0\n", "no other whole number"),
    ] {
        warns(&load("a.txt", content).unwrap(), reason);
        for answer in ["yes", "no"] {
            assert!(load(&format!("a.txt --header {answer}"), content).unwrap().warnings().is_empty());
        }
    }
}

#[test]
fn the_counts_of_a_long_list_are_checked_against_all_of_it() {
    let rows: String = (1..1000).map(|k| format!("{k} {}\n", k + 1)).collect();
    refuses("a.txt", &format!("1000 999\n{rows}"), "--header yes");
    assert_eq!(load("a.txt", format!("1000 500\n{rows}")).unwrap().edge_count(), 1000);
}

#[test]
fn ordinary_lists_are_not_asked_about() {
    for (content, expected) in [
        ("0,1\n1,2\n2,0", "0-1:1 1-2:1 2-0:1"),
        ("0,1\n1,2\n2,3", "0-1:1 1-2:1 2-3:1"),
        ("0,1\n0,9\n1,9", "0-1:1 0-9:1 1-9:1"),
        ("0,1\n2,3\n1,2", "0-1:1 2-3:1 1-2:1"),
        ("0,1\n0,-1", "0-1:1 0--1:1"),
        ("1 2\n3 4\n4 5", "1-2:1 3-4:1 4-5:1"),
        ("0 1 1\n1 2 1\n2 0 1", "0-1:1 1-2:1 2-0:1"),
        ("0 1 1\n0 1 1\n0 1 1", "0-1:1 0-1:1 0-1:1"),
        ("3 1 2\n1 2 1\n2 3 1", "3-1:2 1-2:1 2-3:1"),
        ("0 1 2\n1 2 0.5", "0-1:2 1-2:0.5"),
        ("1.1 1.2\n1.2 1.3", "1.1-1.2:1 1.2-1.3:1"),
        ("a hub 1\nb hub 2", "a-hub:1 b-hub:2"),
        ("a b 1\nc d 2\nd e 3", "a-b:1 c-d:2 d-e:3"),
        ("source,target\nsource,a\na,target", "source-a:1 a-target:1"),
        ("Mill (old),Ford\nFord,Hill", "Mill (old)-Ford:1 Ford-Hill:1"),
    ] {
        gives_quietly("a.txt", content, expected);
    }
}

#[test]
fn the_index_of_pandas_or_r_is_no_end() {
    let expected = "a-b:1.5 b-c:2.5";
    gives_quietly("a.txt", "\"from\" \"to\" \"length\"\n\"1\" \"a\" \"b\" 1.5\n\"2\" \"b\" \"c\" 2.5\n", expected);
    gives_quietly("a.csv", ",0,1,2\n0,a,b,1.5\n1,b,c,2.5\n", expected);
    let unquoted = "from to length\n1 a b 1.5\n2 b c 2.5\n";
    asks("a.txt", unquoted, "--header yes --source 2 --target 3 --length 4", expected);
}

#[test]
fn a_comment_that_may_be_an_edge_is_asked_about() {
    let tags = "#rain sun\nsun #wind\n#snow sun\n";
    asks("a.txt", tags, "--comments no", "#rain-sun:1 sun-#wind:1 #snow-sun:1");
    asks("a.txt", tags, "--comments yes", "sun-#wind:1");
    asks("a.txt", "#rain #sun\n#sun #wind\n", "--comments no", "#rain-#sun:1 #sun-#wind:1");
    warns(&gives("a.txt", "#rain sun\nsun wind\n", "sun-wind:1"), "--comments no");
    warns(&gives("a.csv", "a,b,1\n#a,c,2\n", "a-b:1 #a-c:2"), "'a' and '#a'");
}

#[test]
fn a_matrix_is_read_when_the_options_say_what_its_entries_are() {
    asks("a.csv", "0,1,1\n1,0,1\n1,1,0\n", "--format matrix", "1-2:1 1-3:1 2-3:1");
    asks("a.txt", "2 -1 -1\n-1 2 -1\n-1 -1 2\n", "--format matrix", "1-2:1 1-3:1 2-3:1");
    asks("a.txt", "0\n2 0\n0 4 0\n", "--format distances", "2-1:2 3-2:4");
    for content in [
        ",u,v,w\nu,0,2,0\nv,2,0,4\nw,0,4,0\n",
        "town;u;v;w\nu;;2;\nw;;;\nv;;;4,0\n",
        "u,v,w\n0,2,0\n2,0,4\n0,4,0\n",
        ",u,v,w\n0,0,2,0\n1,2,0,4\n2,0,4,0\n",
        "u 0 2 inf\nv 2 0 4\nw inf 4 0\n",
        "\"u\" \"v\" \"w\"\n\"u\" 0 2 0\n\"v\" 2 0 4\n\"w\" 0 4 0\n",
    ] {
        asks("a.txt", content, "--format distances", "u-v:2 v-w:4");
        gives("a.txt --format matrix", content, "u-v:0.5 v-w:0.25");
    }
    refuses("a.csv --format matrix", ",a,b\nx,0,1\ny,1,0\n", "line 2: there is a row for 'x', and no column");
    refuses("a.csv --format matrix", "0,1,1,1\n1,0,1,1\n", "no square table");
    refuses("a.csv --format matrix", "0,1\n2,0\n", "--opposite join");
    refuses("a.json", "[[0, 1, 1], [1, 0, 1], [1, 1, 0]]", "adjacency matrix");

    let row = |i: usize| (0..300).map(|j| if i.abs_diff(j) == 1 { "1 " } else { "0 " }).collect::<String>() + "\n";
    let path: Vec<String> = (1..300).map(|k| format!("{k}-{}:1", k + 1)).collect();
    asks("a.txt", &(0..300).map(row).collect::<String>(), "--format matrix", &path.join(" "));
}

#[test]
fn an_adjacency_list_is_read_when_the_options_say_so() {
    let expected = "1-2:1 1-3:1 2-3:1";
    for content in ["1 2 3\n2 3\n3\n", "1,2,3\n2,1,3\n3,1,2\n", "1: 2, 3\n2: 1, 3\n3: 1, 2\n"] {
        asks("a.txt", content, "--format adjacency", expected);
    }
    gives("a.adjlist", "# by NetworkX\n1 2 3\n2 3\n3\n", expected);
}

#[test]
fn cells_that_are_no_labels_are_asked_about() {
    for content in ["1 -> 2\n2 -> 3\n", "1 pp 2\n2 pp 3\n"] {
        asks("a.txt", content, "--source 1 --target 3 --length unit", "1-2:1 2-3:1");
    }
    asks("a.txt", "a 1 2 7\na 2 3 5\n", "--source 2 --target 3 --length 4", "1-2:7 2-3:5");
    asks("a.txt", "ford 1.5\nford 2.5\n", "--format edges", "ford-1.5:1 ford-2.5:1");
    asks("a.csv", "from,to\n1,2\nTotal,2\n", "--format edges", "1-2:1 Total-2:1");
    refuses("a.txt", "(0, 1)\n(1, 2)\n", "syntax of another format");
    refuses("a.txt", "| from | to |\n|---|---|\n| a | b |\n", "line 2: this row looks like a rule");
    refuses("a.csv", "from,to\n(id),(id)\n1,2\n", "line 2: this row looks like a rule or a row of units");
    refuses("a.json", r#"[["source", "target"], ["a", "b"]]"#, "looks like a header");
    warns(&gives("a.csv", "from,to\n1,NA\n2,NA\n", "1-NA:1 2-NA:1"), "missing value");
    warns(&gives("a.csv", "from,to\n1,2\n2,3\n3,4\n4,?\n", "1-2:1 2-3:1 3-4:1 4-?:1"), "all the others are numbers");
}
