//! Opposite arcs, and edges of no length.

use crate::{gives, notes, refuses};
use cablefield_files::{Arcs, Direction};

#[test]
fn each_row_may_say_whether_it_is_directed() {
    let text = "from,to,length,directed\na,b,1000,1\nc,d,2,0\nb,a,1000.9,TRUE\nd,c,2,no\ne,f,1000,1\nf,e,1002,1\n";
    let graph = gives("a.csv", text, "a-b:1000 c-d:2 d-c:2 e-f:1000 f-e:1002");
    notes(&graph, "joined 1 pair of opposite arcs");
    notes(&graph, "kept 1 pair of opposite arcs apart");
    gives("a.csv", "from,to,length,directed\na,a,1,1\na,a,1,1\na,a,1,1\na,a,1,0\n", "a-a:1 a-a:1 a-a:1");
    refuses("a.csv", "from,to,directed\na,b,maybe\n", "line 2: 'directed' must be true or false");
}

#[test]
fn parallel_streets_pair_off_one_to_one() {
    gives("a.txt", "a b 1\na b 2\na b 1\nb a 2\nb a 1\nb a 1\n", "a-b:1 a-b:2 a-b:1");
    gives("a.txt", "a b 1000\na b 1001\nb a 1000.6\nb a 1001.6\n", "a-b:1000 a-b:1001");
}

#[test]
fn a_list_that_does_not_say_is_joined_only_if_every_row_has_its_opposite() {
    gives("a.txt", "a b 1\nc b 2\nb a 1\nb c 2\nc c 3\n", "a-b:1 c-b:2 c-c:3");
    gives("a.txt", "a b 1\na b 1\nb a 2\nc c 3\nc c 3\n", "a-b:1 a-b:1 b-a:2 c-c:3 c-c:3");
    let some = "a b 1\nb a 1\nb c 2\n";
    refuses("a.txt", some, "2 of 3 edges are listed in both directions, like the one from 'b' to 'a': give --opposite");
    gives("a.txt --opposite join", some, "a-b:1 b-c:2");
    gives("a.txt --opposite keep", some, "a-b:1 b-a:1 b-c:2");
}

#[test]
fn an_edge_of_no_length_merges_its_ends() {
    let graph = gives("a.txt", "a b 1\nb c 0\nd c 1e-12\nd e 2\nb d 3\ne f 1e-8\n", "a-b:1 b-e:2 b-b:3 e-f:0.00000001");
    assert_eq!(["a", "b", "c", "d", "e"].map(|label| graph.vertex(label).unwrap()), [0, 1, 1, 1, 2]);
    notes(&graph, "merged the ends of 2 edges of no length, leaving 4 of 6 vertices");
    gives("a.txt", "a b 0\nb c -0.0\nc d 0\nd e 1e-15\ne f 1\nf g 1\n", "a-f:1 f-g:1");
    assert_eq!(gives("a.txt", "a b 0\n", "").vertex_count(), 1);
}

#[test]
fn arcs_from_another_library_are_checked() {
    for (head, length, cause) in [(1, -1.0, "from 'a' to 'b'"), (1, f64::NAN, "NaN"), (2, 1.0, "no vertex")] {
        let mut arcs = Arcs::default();
        arcs.labels.intern_all(["a", "b"], drop);
        arcs.push([0, head], length, Direction::Directed);
        assert!(arcs.into_graph(None).unwrap_err().to_string().contains(cause));
    }
}
