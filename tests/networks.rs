//! The chains of large networks, which run on a renumbered copy, against lattices and exact values.

use crate::{assert_agree, assert_near, model, named, observing};
use cablefield::*;

/// A lattice as a network whose vertices and edges are in a random order, and the new number of each vertex.
fn shuffled(lattice: &Graph, length: impl Fn(usize) -> f64) -> (Graph, Vec<Vertex>) {
    let in_random_order = |count: usize| {
        let mut numbers = Vec::from_iter(0..count);
        numbers.sort_by_key(|&number| Key::new(1).bits(number as u64));
        numbers
    };
    let numbers = in_random_order(lattice.vertex_count());
    let edge = |number: usize| {
        let [tail, head] = lattice.ends(lattice.edge(number).unwrap());
        (numbers[tail], numbers[head], length(number))
    };
    let network = Graph::from_edges(in_random_order(lattice.edge_count()).into_iter().map(edge)).unwrap();
    let held = lattice.given_boundary().map(|(vertex, held)| (numbers[vertex], held));
    (network.with_boundary(held).unwrap(), numbers)
}

fn uneven(number: usize) -> f64 {
    (4.0 * Key::new(2).uniform(number as u64) - 2.5).exp()
}

#[test]
fn a_shuffled_box_has_the_law_of_the_box() {
    let lattice = named("box:47x47");
    let (network, numbers) = shuffled(&lattice, |_| 1.0);
    let near_a_side = lattice.vertex("2,20").unwrap();
    for (name, beta, observe) in
        [("villain", 0.75, "cos edge_cosine"), ("xy", 1.1, "cos"), ("on", 1.5, "cos"), ("integer-gff", 1.0, "variance")]
    {
        let run = |graph: &Graph, x: Vertex| {
            model(name, graph, beta).run(&RunOptions { at: Some(x.into()), ..observing(observe, 1500) }).unwrap()
        };
        let runs = [run(&lattice, near_a_side), run(&network, numbers[near_a_side])];
        observe.split(' ').for_each(|key| assert_agree(runs[0][key], runs[1][key]));
    }
}

#[test]
fn a_cold_network_of_uneven_lengths_is_a_free_field() {
    let (network, numbers) = shuffled(&named("box:47x47"), uneven);
    let x = numbers[47 * 3 + 20];
    let beta = 10.0;
    for estimator in [Estimators::Plain, Estimators::default()] {
        let options = RunOptions { at: Some(x.into()), estimator, ..observing("cos", 1500) };
        let estimate = model("villain", &network, beta).run(&options).unwrap()["cos"];
        let exact = (-network.green(x, x).unwrap() / (2.0 * beta)).exp();
        // With no vortex, the default estimator has nothing random left.
        if (estimate.mean - exact).abs() > 1e-7 {
            assert_near(estimate, exact);
        }
    }
}

#[test]
fn a_chain_starts_from_shows_and_saves_the_spins_in_the_order_of_its_graph() {
    let (network, _) = shuffled(&named("box:47x47"), uneven);
    for name in ["villain", "xy", "on", "integer-gff"] {
        for update in [Update::Auto, Update::Wolff] {
            let model = model(name, &network, 1.0);
            let mut chain = model.chain(Start::Hot(Key::new(3)), update).unwrap();
            (0..5).for_each(|step| chain.step(Key::new(step)));
            let values = chain.values();
            let held = model.boundary_spins();
            let spins = Vec::from_iter(values.chunks(model.kind().width()));
            assert!(network.boundary().iter().flat_map(|&(vertex, _)| spins[vertex]).eq(&held), "{name}");

            let mut resumed = model.chain(Start::Saved(&chain.save()), update).unwrap();
            assert!(resumed.values() == values, "{name}");
            for step in 5..10 {
                chain.step(Key::new(step));
                resumed.step(Key::new(step));
            }
            assert!(resumed.save() == chain.save() && chain.values() != values, "{name}");
        }
    }
}

#[test]
fn threads_change_no_bit_on_a_network() {
    let (network, _) = shuffled(&named("torus:270x270"), uneven);
    let work = || {
        let mut chain = model("villain", &network, 2.0).chain(Start::Cold, Update::Auto).unwrap();
        let estimates = Vec::from_iter((0..4).map(|step| chain.step_and_estimate(Key::new(step))));
        (estimates, chain.values(), model("gff", &network, 1.0).sample(1).unwrap().vertex_values().to_vec())
    };
    let [one, two, five] = [1, 2, 5].map(|threads| with_threads(threads, work).unwrap());
    assert!(one == two && one == five);
}
