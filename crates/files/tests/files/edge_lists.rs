//! Edge lists: their dialects, their columns and their faults.

use crate::{gives, gives_however_saved, load, notes, refuses};
use cablefield_numerics::threads::with_threads;

const ROADS: &str = "007-a#1:1.5 a#1-Zürich:2 Zürich-7:1234.25";

#[test]
fn every_ordinary_way_to_save_a_list_gives_the_same_graph() {
    let rows = "007,a#1,1.5\na#1,Zürich,2\nZürich,7,1234.25\n";
    let heads = [
        "",
        "source,target,length\n",
        " From , TO , Length (km) \n",
        "V1,V2,dist\n",
        "from_node_,to_node_id,LENGTH\n",
        "here,there,length\n",
        "Roads\n,,\nu,v,length\n",
        "Exported,2024-01-31\n\nsource,target,length\n",
        "# roads from east to west\n% source,target,length\n",
    ];
    for table in heads.map(|head| format!("{head}{rows}")) {
        let semicolons = table.replace(',', ";");
        let quoted = table.lines().map(|line| match line.starts_with(['#', '%']) {
            true => format!("{line}\n"),
            false => format!("\"{}\"\n", line.replace(',', "\",\"")),
        });
        let quoted: String = quoted.collect();
        for text in [
            table.replace(',', "\t"),
            table.replace(',', "\t").replace('.', ","),
            table.replace(',', " , "),
            table.replace(',', "|"),
            table.replace('\n', ",\n") + ",,,\n",
            semicolons.replace('.', ","),
            format!("sep=;\n{semicolons}"),
            quoted.replace(',', ", "),
            semicolons,
            quoted,
            table,
        ] {
            gives_however_saved("roads.CSV", &text, ROADS);
        }
    }
    for head in ["", "source target length\n", "# FromNodeId\tToNodeId Length\n", "Roads from A to B\ni j length\n"] {
        for blank in [" ", "   ", " \t", "\t\t"] {
            gives_however_saved("roads.txt", &format!("{head}{}", rows.replace(',', blank)), ROADS);
        }
    }
    gives("roads", "007 a#1 1,5 # short\n\"a#1\" Zürich 2\nZürich 7 1234,25", ROADS);
}

#[test]
fn columns_are_found_by_name_or_by_option() {
    gives("a.csv", "id,Length,weight,shape,to,from\n1,2.5,9,\"LINE (0 0,\n1 1)\",b,a\n", "a-b:2.5");
    gives("a.csv", "source,target,conductance\na,b,4\n", "a-b:0.25");
    let odd = "p,q,r,Cost\nx,y,z,4\n";
    refuses("a.csv", odd, "give --source and --target");
    gives("a.csv --source r --target P --length cost", odd, "z-x:4");
    gives("a.csv --source p --target q --conductance cost", odd, "x-y:0.25");
    refuses("a.csv --source p --target q --length km", odd, "no such column among 'p', 'q', 'r', 'Cost'");
    refuses("a.csv --length cost --conductance cost", odd, "not both");
    refuses("a.csv", "source,target,length,length\na,b,1,2\n", "2 columns are named 'length'");
    refuses("a.csv", "target,length\na,1\n", "give --source and --target");
    gives("a.txt --source 2 --target 3 --length 4", "e 2 3 0.5\n", "2-3:0.5");
    gives("a.txt --conductance 3", "a b 4\n", "a-b:0.25");
}

#[test]
fn unit_lengths_are_for_files_with_no_numbers() {
    notes(&gives("a.csv", "id,source,target,kind\n1,a,b,road\n", "a-b:1"), "unit lengths");
    gives("a.csv", "x,y\n1,2\n2,3\n", "1-2:1 2-3:1");
    let weighted = "source,target,weight,lanes\na,b,,\nb,c,2,4\n";
    refuses("a.csv", weighted, "line 3: the numbers in 'weight', 'lanes' could be lengths, conductances or neither");
    refuses("a.txt", "a b 1 2\n", "column 3, column 4");
    gives("a.csv --length unit", weighted, "a-b:1 b-c:1");
    gives("a.txt --length 1", "a b 5\n", "a-b:1");
    gives("a.csv --length unit", "source,target,unit\na,b,3\n", "a-b:3");
}

#[test]
fn labels_that_look_like_something_else_are_labels() {
    gives("a.csv", "a,start\nstart,end\nend,b\n", "a-start:1 start-end:1 end-b:1");
    gives("a.csv", "u,v,1\nsource,target,2\n", "u-v:1 source-target:2");
    gives("a.csv", "#1,#2,1\n#2,New York,2\n", "#1-#2:1 #2-New York:2");
    gives("a.csv", "source,target\n's-Hertogenbosch,'=1+1\n", "'s-Hertogenbosch-=1+1:1");
    gives("a.txt", "0,0 0,1 1.5\n", "0,0-0,1:1.5");
    gives("a.tsv", "Paris, TX\tSan Jose\t3\n", "Paris, TX-San Jose:3");
    refuses("a.txt", "a #2 1\n#2 b 1\n", "line 2: '#2' starts a comment, but '#2' is a vertex");
}

#[test]
fn what_is_skipped_is_said() {
    let graph = gives("a.csv", &format!("Roads\n{}source,target\na,b\n", "# note\n".repeat(300)), "a-b:1");
    ["header on line 302", "skipped 1 row above", "skipped 300 comment lines"].iter().for_each(|n| notes(&graph, n));
}

#[test]
fn a_bad_row_is_named_with_its_cause() {
    for (row, cause) in [
        ("b,c,", "the length is missing"),
        ("b,c", "the length is missing"),
        ("b,c,-2", "the length '-2' is negative"),
        ("b,c,NaN", "the length 'NaN' is not a finite number"),
        ("b,c,1e999", "the length '1e999' is not a finite number"),
        ("b,c,2 km", "the length '2 km' is not a finite number"),
        ("b,c,1,5", "this row has 4 cells"),
        ("b,c,\"1,234\"", "the comma in the length '1,234' could mark decimals or thousands"),
        ("Total,,3", "an end of the edge is missing"),
        ("b,\"c,2", "a double quote opens a cell here and does not close it"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let text = format!("source,target,length\na,b,1\n\n{row}\nc,d,1\n").replace('\n', end);
            refuses("a.csv", &text, &format!("line 4: {cause}"));
        }
    }
    refuses("a.csv", "a,b\nb,c,2\n", "line 1: the length is missing");
    refuses("a.csv", "a,b,n/a\nb,c,2\n", "line 1: the length 'n/a'");
    refuses("a.csv", "a;b;1,5\nb;c;1.234\n", "line 2: '1.234' has a point and '1,5' a comma");
    refuses("a.csv", "from,to,name\na,b,\"x\nb,c,\"y\n", "line 2: a double quote");
    refuses("a.csv", "a,b,1\nsource,target,length\nb,c,2\n", "line 1: this looks like an edge");
    refuses("a.csv", "from,to,conductance\na,b,0\n", "line 2: a conductance of 0.0");
    refuses("a.txt", "from to length lanes\na b 1 2\nb c 2\n", "line 3: this row has only 3 of 4 cells");
    refuses("a.csv", "source,target\n", "no edge");
    refuses("a.csv", " \n", "empty");
    assert!(load("a.csv", b"a,b\nZ\xfcrich,b\n").unwrap_err().to_string().contains("line 2: this is not UTF-8"));
}

#[test]
fn a_large_list_is_the_same_on_any_number_of_threads() {
    let rows = || (0..40_000).map(|k| (format!("north{}", k * 7 % 9001), k * 13 % 8999, k + 1));
    let text: String = rows().map(|(tail, head, length)| format!("{tail},{head},{length}\n")).collect();
    let expected: Vec<_> = rows().map(|(tail, head, length)| format!("{tail}-{head}:{length}")).collect();
    let [one, two] =
        [1, 2].map(|threads| with_threads(threads, || gives("a.csv", &text, &expected.join(" "))).unwrap());
    assert_eq!(one.fingerprint(), two.fingerprint());
    with_threads(2, || refuses("a.csv", &format!("{text}a,b,-1"), "line 40001")).unwrap();
}

#[test]
fn the_dictionaries_of_networkx_are_attributes() {
    let text = "(0, 0) (0, 1) {'name': \"it's {a}, b: c\", 'length': 1.5}\n(0, 1) x {'length': np.float64(2.0)}\n";
    gives_however_saved("a.edgelist", text, "0,0-0,1:1.5 0,1-x:2");
    gives("a.edgelist", "a b {}\n", "a-b:1");
    refuses("a.edgelist", "a b {'weight': 2}\n", "the numbers in 'weight'");
    refuses("a.edgelist", "a b {}\nb c\n", "line 2: expected two ends and a dictionary");
}
