//! DIMACS and TNTP.

use crate::{asks, gives, gives_however_saved, gives_quietly, refuses, warns};

pub const DIMACS: &str = "c lanes\np sp 3 4\na 1 2 7\na 2 1 7\nc \"the other\na 2 3 5\na 3 2 5\n";

pub const TNTP: &str = "<NUMBER OF NODES> 3\n<NUMBER OF LINKS> 2\n<ORIGINAL HEADER>~\tInit node\tTerm node\tLength\t;\n\
                        <END OF METADATA>\n\n~\tinit_node\tterm_node\tlength\t;\n\t1\t2\t7\t;\n\t2\t3\t5\t;\n";

#[test]
fn dimacs() {
    let expected = "1-2:7 2-3:5";
    assert_eq!(gives_however_saved("lanes.gr", DIMACS, expected).vertex_count(), 3);
    assert_eq!(gives_quietly("lanes.txt", &DIMACS.replace("sp 3", "sp 5"), expected).vertex_count(), 5);
    gives("a.gr --length unit", DIMACS, "1-2:1 2-3:1");
    gives("a.col", "p edge 3 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n", "1-2:1 2-3:1");
    gives("a.gr", "p tw 3 2\n1 2\n2 3\n", "1-2:1 2-3:1");
    let flow = "p max 3 2\nn 1 s\nn 3 t\na 1 2 4\na 2 3 5\n";
    asks("a.max", flow, "--length unit", "1-2:1 2-3:1");
    gives("a.max --conductance capacity", flow, "1-2:0.25 2-3:0.2");
    refuses("a.gr", &DIMACS.replace("3 4", "3 5"), "gives 5 edges, and the file has 4");
    refuses("a.gr", &DIMACS.replace("a 2 3", "a 2 4"), "line 6: an index is from 1 to 3, not '4'");
    refuses("a.gr", &DIMACS.replace("a 2 3 5", "a 2 3"), "line 6: the length is missing");
    refuses("a.gr", "p sp 1000000000000 0\n", "at most 2^31");
    refuses("a.co", "p aux sp co 1\nv 1 0 0\n", "announces no graph");
}

#[test]
fn tntp() {
    assert_eq!(gives_however_saved("lanes.tntp", TNTP, "1-2:7 2-3:5").vertex_count(), 3);
    let links = "1 2 900 7 6 0.15 4 0 0 1;\n2 1 800 7 6 0.15 4 0 0 1;\n2 30 900 5 4 0.15 4 0 0 1;\n";
    for header in [
        "",
        "~ \tInit node \tTerm node \tCapacity \tLength \tFree Flow Time \tB\tPower\tSpeed limit \tToll \tType\t;\n",
        "~ Tail Head Capacity (veh/h) Length (ft) Free Flow Time (min) B Power Speed (ft/min) Toll Type ;\n~ main\n",
    ] {
        let content = format!(
            "<NUMBER OF ZONES> 1\n<NUMBER OF NODES> 3\n<FIRST THRU NODE> 2\n<NUMBER OF LINKS> 3\n{header}{links}"
        );
        warns(&gives("a_net.txt", &content, "1-2:7 2-30:5"), "zones");
        gives("a.net --length B", &content, "1-2:0.15 2-30:0.15");
    }
    refuses("a.tntp", &TNTP.replace("LINKS> 2", "LINKS> 3"), "<NUMBER OF LINKS> is 3, and the file has 2");
    refuses("a.tntp", &TNTP.replace("\t5\t", "\t"), "line 8: this link has 2 cells");
    refuses("a_trips.tntp", "<NUMBER OF ZONES> 2\n<END OF METADATA>\nOrigin 1\n2 : 5.0;\n", "no network");
}
