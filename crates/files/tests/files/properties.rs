//! What holds for every graph and for every file.

use crate::formats::{GEOJSON, GRAPHML, MATRIX, NODE_LINK, SWC};
use crate::roads::{DIMACS, TNTP};
use crate::{edges, load, with_file};
use cablefield_files::{Arcs, Direction, ReadOptions, read, read_boundary, write};
use cablefield_graph::{Graph, Labels, Network};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const SAMPLES: [(&str, &str); 11] = [
    ("a.csv", "Roads\nfrom;to;length;directed\n\"a;é\";b;1,5;1\nb;\"a;é\";1,5;1\nb;c;0;0\n"),
    ("a.txt", "# roads\n1 2 0.5\n2\t3 2 # long\n"),
    ("a.edgelist", "(0, 1) b {'length': 1.5, 'name': 'é'}\n"),
    ("a.json", NODE_LINK),
    ("a.graphml", GRAPHML),
    ("a.geojson --crs planar --snap 1", GEOJSON),
    ("a.swc", SWC),
    ("a.mtx", MATRIX),
    ("a.gr", DIMACS),
    ("a.tntp", TNTP),
    ("a.csv --format matrix", ",a,b,c\na,0,1,2\nb,1,0,\nc,2,,0\n"),
];

/// Few vertices, so that loops, parallel and opposite edges and isolated vertices are all common.
fn graphs() -> impl Strategy<Value = Graph> {
    let label = prop_oneof!["[-=+@#%'\",; \t\r\n<>&{}\\\\0-9aé]{0,5}", "\\PC{1,12}", "source|length|NaN"];
    let length = prop_oneof![Just(1.0), 1e-4..1e4];
    let parts = (vec((label, [-9.0..9.0, -9.0..9.0]), 1..7), vec((any::<[Index; 2]>(), length), 0..10), -200..200);
    parts.prop_map(|(vertices, edges, exponent)| {
        let mut labels = Labels::default();
        labels.intern_all(vertices.iter().map(|vertex| vertex.0.as_str()), drop);
        let mut network = Network::new(labels.count());
        for ([tail, head], length) in edges {
            network.add_edge(tail.index(labels.count()), head.index(labels.count()), length * 10f64.powi(exponent));
        }
        network.positions = Some(vertices.iter().take(labels.count()).map(|vertex| vertex.1).collect());
        Graph::from_network(Network { labels: Some(labels), ..network }).unwrap()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_written_reads_back(graph in graphs(), name in select(&["a.csv", "a.json", "a.graphml"])) {
        let back = with_file(name, "", |path| write(&graph, path).and_then(|()| read(path, &ReadOptions::default())))?;
        prop_assert_eq!((edges(&back), back.vertex_count()), (edges(&graph), graph.vertex_count()));
        for vertex in 0..graph.vertex_count() {
            let found = back.vertex(&graph.label(vertex))?;
            prop_assert_eq!(back.label(found), graph.label(vertex));
            prop_assert!(name == "a.csv" || (found, back.position(found)) == (vertex, graph.position(vertex)));
        }
    }

    #[test]
    fn joining_agrees_with_a_search_of_all_pairs(listed in vec(([0..5usize, 0..5], 1..4u8), 0..60)) {
        let (mut arcs, mut kept) = (Arcs::default(), Vec::<([usize; 2], u8, bool)>::new());
        arcs.labels.intern_all(["0", "1", "2", "3", "4"], drop);
        for ([tail, head], length) in listed {
            arcs.push([tail, head], length.into(), Direction::Directed);
            match kept.iter_mut().find(|arc| **arc == ([head, tail], length, false)) {
                Some(partner) => partner.2 = true,
                None => kept.push(([tail, head], length, false)),
            }
        }
        let expected: Vec<_> = kept.iter().map(|([tail, head], length, _)| format!("{tail}-{head}:{length}")).collect();
        prop_assert_eq!(edges(&arcs.into_graph(None)?), expected.join(" "));
    }

    #[test]
    fn a_mutated_file_gives_a_graph_or_an_error(
        edits in vec((any::<Index>(), 0..4usize, "[-,;\"'#<>/&{}\\[\\]:. \r\n0-9eé]{0,3}|1e308|NaN|null"), 1..5),
    ) {
        for (name, sample) in SAMPLES {
            let mut bytes = sample.as_bytes().to_vec();
            for (place, cut, put) in &edits {
                let start = place.index(bytes.len());
                bytes.splice(start..bytes.len().min(start + cut), put.bytes());
            }
            match load(name, &bytes) {
                Ok(graph) => prop_assert!(graph.lengths().min > 0.0 && graph.lengths().total.is_finite()),
                Err(error) => prop_assert!(error.to_string().contains(&name[..4])),
            }
            let path = Graph::named("path:4")?;
            let values = with_file(name, &bytes, |file| read_boundary(file, &path)).unwrap_or_default();
            prop_assert!(path.with_boundary(values).is_ok());
        }
    }
}
