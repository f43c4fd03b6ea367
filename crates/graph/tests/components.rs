//! Blocks and components, against one edge at a time and petgraph's union–find.

use cablefield_graph::{Blocks, Components, Edge, Gathered, Graph, Slotted};
use cablefield_numerics::{Bits, Key, bits, simd, threads::with_threads};
use petgraph::unionfind::UnionFind;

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
        let (mut room, mut divergence, mut expected) =
            (Gathered::default(), vec![0.0; identity.len()], vec![0.0; identity.len()]);
        for block in 0..graph.block_count() {
            let (ends, masks) = (graph.gather(block, &identity, &mut room), graph.gather_bits(block, &chosen));
            let mut flow = vec![0.0; ends[0].len()];
            for slot in bits::indices(&graph.edges_of(block)) {
                let [tail, head] = graph.ends(Edge::of(block, slot));
                assert_eq!(ends.map(|end| end[slot]), [tail, head], "{graph:?}");
                assert_eq!(masks.map(|mask| bits::contains(&mask, slot)), [tail, head].map(|end| chosen.contains(end)));
                flow[slot] = slot as f64;
                expected[tail] += flow[slot];
                expected[head] -= flow[slot];
            }
            graph.add_divergence(block, &flow, &mut divergence);
        }
        assert_eq!(divergence, expected, "{graph:?}");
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

/// Checks everything that `Components` gives, and returns its coins.
fn check(graph: &Graph, density: f64) -> Bits {
    let (n, key) = (graph.vertex_count(), Key::new(density.to_bits()));
    let (mut open, mut plain) = (graph.no_edges(), UnionFind::new(n));
    for edge in graph.edges().filter(|edge| key.uniform(edge.index() as u64) < density) {
        open.insert(edge.index());
        plain.union(graph.ends(edge)[0], graph.ends(edge)[1]);
    }
    let (mut numbers, mut count) = (vec![None; n], 0);
    let mut number = |root: usize| *numbers[root].get_or_insert_with(|| (count, count += 1).0);
    let expected: Vec<u32> = plain.into_labeling().into_iter().map(&mut number).collect();
    let mut components = Components::of(graph, &open);
    assert!(
        components.clone().into_labels(&Bits::default()) == (expected.clone(), count as usize)
            && components.count() == count as usize,
        "{graph:?} at {density}"
    );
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
    for name in ["torus:300x301", "box:45x43x41", "cycle:70001", "torus:2x40000"] {
        let graph = Graph::named(name).unwrap();
        for density in [0.25, 0.5, 0.99999] {
            let [one, two, seven] = [1, 2, 7].map(|threads| with_threads(threads, || check(&graph, density)).unwrap());
            assert!(one == two && one == seven, "{name}");
        }
    }
}
