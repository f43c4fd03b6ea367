//! Blocks and components, against one edge at a time and petgraph's union–find.

use cablefield_graph::{Blocks, Components, Edge, Gathered, Graph, Slotted};
use cablefield_numerics::{Bits, Key, bits, simd, threads::with_threads};
use petgraph::unionfind::UnionFind;
use std::collections::BTreeSet;

fn graphs() -> Vec<Graph> {
    let names = "torus:1 cycle:2 path:1 path:130 cycle:1025 torus:1x1 torus:2x2 torus:3x1x5 grid:7x9 box:3x700 torus:700x3 \
                 torus:64x64 torus:1500x2 grid:3x2100 torus:40x1x50 torus:9x20x21 \
                 torus:5x4x3x7 box:12x11x13 torus:33x65 annulus:3x20 tree:3x5 honeycomb:9x8 \
                 cylinder:33x65 grid:40x70p grid:5x4px3x7p box:12px11x13p cylinder:1x2 triangular:9px8p honeycomb:8px7";
    let mut graphs: Vec<Graph> = names.split_whitespace().map(|name| Graph::named(name).unwrap()).collect();
    let mut rng = Key::new(1).stream();
    graphs.push(Graph::from_edges((0..3000).map(|_| (rng.below(1500), rng.below(1500), 0.1 + rng.uniform()))).unwrap());
    graphs
}

#[test]
fn blocks_numbers_and_incidence_describe_the_same_edges() {
    for graph in graphs() {
        let identity: Vec<usize> = (0..graph.vertex_count()).collect();
        let chosen = Bits::from_indices(
            identity.len(),
            identity.iter().copied().filter(|&v| Key::new(2).uniform(v as u64) < 0.5),
        );
        let mut room = Gathered::default();
        for block in 0..graph.block_count() {
            let (ends, masks) = (graph.gather(block, &identity, &mut room), graph.gather_bits(block, &chosen));
            for slot in bits::indices(&graph.edges_of(block)) {
                let [tail, head] = graph.ends(Edge::of(block, slot));
                assert_eq!(ends.map(|end| end[slot]), [tail, head], "{graph:?}");
                assert_eq!(masks.map(|mask| bits::contains(&mask, slot)), [tail, head].map(|end| chosen.contains(end)));
            }
        }
        assert!(graph.edges().enumerate().all(|(k, edge)| graph.edge_number(edge) == k && graph.edge(k) == Ok(edge)));
        let mut incidences = 0;
        for vertex in identity {
            graph.for_each_incident(vertex, |edge, end| {
                incidences += usize::from(graph.ends(edge)[end as usize] == vertex)
            });
        }
        assert_eq!((graph.edges().count(), incidences), (graph.edge_count(), 2 * graph.edge_count()));
    }
}

/// A network of 70,000 vertices whose edges are short, but for a few. So threads cut it into strips.
fn banded_network() -> Graph {
    let mut rng = Key::new(4).stream();
    let mut edge = |k: usize| {
        let head = if k % 50_000 == 7 { rng.below(70_000) } else { (k / 2 + rng.below(300)).saturating_sub(150) };
        (k / 2, head.min(69_999), 1.0)
    };
    Graph::from_edges((0..140_000).map(&mut edge)).unwrap()
}

#[test]
fn the_divergence_adds_up_the_edges_on_any_threads() {
    for graph in graphs().into_iter().chain([banded_network()]) {
        let divergence = |flow_on: &(dyn Fn(Edge) -> f64 + Sync)| {
            let mut charges = vec![f64::NAN; graph.vertex_count()];
            graph.divergence(usize::MAX, &mut charges, |(), block, flow| {
                flow.fill(0.0);
                bits::for_each(&graph.edges_of(block), |slot| flow[slot] = flow_on(Edge::of(block, slot)));
            });
            charges
        };
        let mut expected = vec![0.0; graph.vertex_count()];
        for edge in graph.edges() {
            expected[graph.ends(edge)[0]] += edge.index() as f64;
            expected[graph.ends(edge)[1]] -= edge.index() as f64;
        }
        let rounded = [1, 2, 7].map(|threads| {
            with_threads(threads, || {
                assert!(divergence(&|edge| edge.index() as f64) == expected, "{graph:?} on {threads} threads");
                divergence(&|edge| Key::new(5).uniform(edge.index() as u64))
            })
        });
        assert!(rounded.iter().all(|own| *own == rounded[0]), "{graph:?}");
    }
}

/// Checks everything that `Components` gives, and returns its coins.
fn check(graph: &Graph, density: f64) -> Bits {
    let (n, key) = (graph.vertex_count(), Key::new(density.to_bits()));
    let (mut open, mut plain) = (graph.no_edges(), UnionFind::new(n));
    for edge in graph.edges().filter(|edge| key.uniform(edge.index() as u64) < density) {
        open.insert(edge.index());
        plain.union(graph.ends(edge)[0], graph.ends(edge)[1]);
    }
    let mut numbers = vec![None; n];
    let mut count = 0;
    let mut number = |root: usize| {
        *numbers[root].get_or_insert_with(|| {
            count += 1;
            count - 1
        })
    };
    let expected: Vec<u32> = plain.into_labeling().into_iter().map(&mut number).collect();
    let mut components = Components::of(graph, &open);
    assert!(
        components.clone().into_labels(&Bits::default()) == (expected.clone(), count as usize)
            && components.count() == count as usize,
        "{graph:?} at {density}"
    );
    let mut sizes = vec![0; n];
    expected.iter().for_each(|&label| sizes[label as usize] += 1);
    let left_out = Bits::from_indices(n, (0..n).step_by(3).filter(|&v| sizes[expected[v] as usize] == 1));
    let kept = Vec::from_iter((0..n).filter(|&v| !left_out.contains(v)).map(|v| expected[v]).collect::<BTreeSet<_>>());
    let rank = |label: &u32| kept.binary_search(label).map_or(u32::MAX, |rank| rank as u32);
    assert!(components.clone().into_labels(&left_out) == (expected.iter().map(rank).collect(), kept.len()));
    assert!((0..n).all(|v| (components.root(v) == components.root(n / 2)) == (expected[v] == expected[n / 2])));

    let sources = Bits::from_indices(n, [0, n / 3, n - 1]);
    let met = |v: usize| sources.iter().any(|source| expected[source] == expected[v]);
    assert!(components.reached_from(&sources) == Bits::from_indices(n, (0..n).filter(|&v| met(v))));
    let (mut heads, mut coins) = (Bits::new(n), vec![None; n]);
    components.toss_coins(key, &sources, &mut heads);
    assert!(
        (0..n).all(|v| *coins[expected[v] as usize].get_or_insert(heads.contains(v) && !met(v)) == heads.contains(v))
    );

    let weight = |v: usize| (key.bits(v as u64) as i32) >> 11;
    let mut totals = vec![0.0; n];
    (0..n).for_each(|v| totals[expected[v] as usize] += f64::from(weight(v)));
    let sum =
        components.sum_of_squared_totals(|first, out| out.iter_mut().zip(first..).for_each(|(w, v)| *w = weight(v)));
    assert!((sum / totals.iter().map(|total| total * total).sum::<f64>() - 1.0).abs() < 1e-12);
    heads
}

#[test]
fn components_match_a_plain_union_find_on_every_instruction_set() {
    for graph in graphs() {
        for density in [0.0, 0.2, 0.5, 0.8, 0.995, 1.0] {
            let coins: Vec<_> =
                simd::available().iter().map(|level| simd::with_level(level.1, || check(&graph, density))).collect();
            assert!(coins.iter().all(|heads| *heads == coins[0]));
        }
    }
}

#[test]
fn threads_share_many_sources() {
    // Runs that are longer than a strip, and strips that are thinner than a layer.
    for (name, density) in [("cycle:70001", 0.9999), ("torus:300x301", 0.5), ("box:5x130x131", 0.25)] {
        let (graph, key) = (Graph::named(name).unwrap(), Key::new(3));
        let n = graph.vertex_count();
        let mut open = graph.no_edges();
        graph
            .edges()
            .filter(|edge| key.uniform(edge.index() as u64) < density)
            .for_each(|edge| open.insert(edge.index()));
        let (labels, count) = with_threads(1, || Components::of(&graph, &open).into_labels(&Bits::default())).unwrap();
        let sources = Bits::from_indices(n, n / 2 + 100..n - 100);
        let met = Bits::from_indices(count, sources.iter().map(|v| labels[v] as usize));
        let expected = Bits::from_indices(n, (0..n).filter(|&v| met.contains(labels[v] as usize)));
        for threads in [1, 2, 24] {
            let reached = with_threads(threads, || Components::of(&graph, &open).reached_from(&sources)).unwrap();
            assert!(reached == expected, "{name} on {threads} threads");
        }
    }
}

#[test]
fn threads_change_nothing() {
    let names = ["torus:300x301", "box:45x43x41", "cycle:70001", "torus:2x40000"];
    for graph in names.map(|name| Graph::named(name).unwrap()).into_iter().chain([banded_network()]) {
        for density in [0.25, 0.5, 0.99999] {
            let [one, two, seven] = [1, 2, 7].map(|threads| with_threads(threads, || check(&graph, density)).unwrap());
            assert!(one == two && one == seven, "{graph:?}");
        }
    }
}
