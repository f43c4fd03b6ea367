//! The lazy loops against exact values, and against the plain walk that they replace.

use super::closed_walks::ClosedWalks;
use super::{LazyBox, LazyCluster, LazySoup, lattice_of};
use cablefield_graph::{Graph, Vertex};
use cablefield_numerics::goodness::{THRESHOLD, chi_square, kolmogorov_smirnov, same_law, z_test};
use cablefield_numerics::{Error, Key, Result, Stream};
use cablefield_sample::{Fate, Urn, layers};
use statrs::function::gamma::{gamma_lr, ln_gamma};

fn never_stop() -> Result<()> {
    Ok(())
}

#[track_caller]
fn assert_mean(values: &[f64], exact: f64, case: &str) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
    assert!(z_test((mean - exact) / (variance / count).sqrt()) > THRESHOLD, "{case}: {mean} is not {exact}");
}

/// The chance that the walk of Z^d is back after 2m steps, for each m up to `longest`. Each axis that is added takes a
/// binomial share of the steps.
fn return_chances(dimension: usize, longest: usize) -> Vec<f64> {
    let ln_factorials = Vec::from_iter((0..=2 * longest).map(|n| ln_gamma(n as f64 + 1.0)));
    let binomial = |n: usize, k: usize, p: f64| {
        let ways = ln_factorials[n] - ln_factorials[k] - ln_factorials[n - k];
        (ways + k as f64 * p.ln() + (n - k) as f64 * (1.0 - p).ln()).exp()
    };
    let line = Vec::from_iter((0..=longest).map(|m| binomial(2 * m, m, 0.5)));
    let mut chances = line.clone();
    for axes in 2..=dimension {
        let with_one_more =
            |m: usize| (0..=m).map(|k| binomial(2 * m, 2 * k, 1.0 / axes as f64) * line[k] * chances[m - k]).sum();
        chances = (0..=longest).map(with_one_more).collect();
    }
    chances
}

#[test]
fn closed_walks_of_each_length_come_at_the_rate_of_returns() {
    const LONGEST: usize = 1536;
    let bin = |m: usize| {
        if m <= 1024 { (m - 1).checked_ilog2().map_or(0, |log| log as usize + 1) } else { 3 + (m - 1) / 128 }
    };
    for (dimension, proposals) in [(1, 100_000), (2, 200_000), (3, 1_000_000), (7, 300_000)] {
        let walks = ClosedWalks::new(dimension, LONGEST as f64);
        let dropped = bin(LONGEST) + 1;
        let mut chances = vec![0.0; dropped];
        for (m, chance) in return_chances(dimension, LONGEST).into_iter().enumerate().skip(1) {
            chances[bin(m)] += chance / walks.rate();
        }
        chances.push((1.0 - chances.iter().sum::<f64>()).max(0.0));
        let mut stream = Key::new(1).with(dimension as u64).stream();
        let mut counts = vec![0; dropped + 1];
        for _ in 0..proposals {
            counts[walks.propose(&mut stream).map_or(dropped, |own| bin(own.iter().sum::<u64>() as usize))] += 1;
        }
        assert!(chi_square(&counts, &chances) > THRESHOLD, "{dimension}: {counts:?}");
    }
}

/// Far out the rate is 2(d/4πm)^(d/2), up to a share of order 1/m.
#[test]
fn walks_of_up_to_a_million_million_steps_come_at_their_rate() {
    let walks = ClosedWalks::new(2, 1e12);
    let mut stream = Key::new(2).stream();
    let mut counts = [0; 9];
    for _ in 0..100_000 {
        let m = walks.propose(&mut stream).map_or(1, |own| own.iter().sum::<u64>());
        counts[(m - 1).max(1).ilog10().saturating_sub(3) as usize] += 1;
    }
    let mut chances = [10f64.ln() / std::f64::consts::PI / walks.rate(); 9];
    chances[0] = 1.0 - 8.0 * chances[1];
    assert!(chi_square(&counts, &chances) > THRESHOLD, "{counts:?}");
}

/// The vertices that the loops through each root in turn step to, by walking from it until the walk dies.
fn by_plain_walks(graph: &Graph, intensity: f64, roots: &[Vertex], stream: &mut Stream) -> Vec<Vertex> {
    let strides = lattice_of(graph).strides();
    let mut is_dead = vec![false; graph.vertex_count()];
    graph.boundary().iter().for_each(|&(vertex, _)| is_dead[vertex] = true);
    let mut visited = Vec::new();
    for &root in roots {
        for layer in layers(intensity) {
            let mut urn = Urn::default();
            let mut kept = visited.len();
            let mut vertex = root;
            while !is_dead[vertex] {
                let direction = stream.below(2 * strides.len());
                let stride = strides[direction / 2];
                vertex = if direction.is_multiple_of(2) { vertex + stride } else { vertex - stride };
                visited.push(vertex);
                if vertex == root {
                    if urn.draw(layer, stream.bits()) == Fate::Dropped {
                        visited.truncate(kept);
                    }
                    kept = visited.len();
                }
            }
            visited.truncate(kept);
        }
        is_dead[root] = true;
    }
    visited
}

/// The same by the lazy route, and whether it had put a strand aside. A window over the whole box brings those back.
fn lazily(soup: &mut LazySoup, roots: &[Vertex]) -> Result<(Vec<Vertex>, bool)> {
    for &root in roots {
        soup.knot_anywhere(root)?;
    }
    let has_jumped = !soup.aside.is_empty();
    for corner in [0, soup.law.graph.vertex_count() - 1] {
        soup.surround(&soup.coordinates(corner))?;
    }
    assert!(soup.aside.is_empty());
    let visited = soup.visits.iter().flat_map(|(&vertex, &visits)| std::iter::repeat_n(vertex, visits as usize));
    Ok((visited.collect(), has_jumped))
}

#[test]
fn loops_with_jumps_are_those_of_the_plain_walk() -> Result<()> {
    const SAMPLES: usize = 4000;
    let cases = [
        ("box:81", 0.5, &["30", "31", "60"][..], SAMPLES / 100),
        ("box:101x81", 0.8, &["50,40", "51,40", "44,48"], SAMPLES / 20),
        ("box:61x61x61", 2.5, &["30,30,30", "30,31,30", "27,30,33"], SAMPLES / 100),
        ("box:3x5x4x5x6", 2.5, &["1,2,2,2,2", "1,2,1,2,2", "1,1,2,3,2"], 0),
    ];
    for (name, intensity, roots, least_jumped) in cases {
        let graph = Graph::named(name)?;
        let roots = roots.iter().map(|label| graph.vertex(label)).collect::<Result<Vec<_>>>()?;
        let lattice = lattice_of(&graph);
        let distance = |&vertex: &Vertex| -> usize {
            lattice.coordinates(vertex).zip(lattice.coordinates(roots[0])).map(|(x, y)| x.abs_diff(y)).sum()
        };
        let describe = |visited: &[Vertex]| {
            let visits_to = |root: Vertex| visited.iter().filter(|&&vertex| vertex == root).count();
            let farthest = visited.iter().map(distance).max().unwrap_or(0);
            let far_out = visited.iter().filter(|vertex| distance(vertex) > 15).count();
            [visited.len(), farthest, far_out, visits_to(roots[0]), visits_to(roots[1]), visits_to(roots[2])]
        };
        let law = LazyBox::new(&graph, intensity)?;
        let key = Key::new(3).named(name);
        let mut soup = LazySoup::new(&law, key, &[], &never_stop);
        let mut stream = key.stream();
        let mut pairs = Vec::new();
        let mut jumped = 0;
        for sample in 0..SAMPLES {
            soup.renew(key.with(sample as u64));
            let (visited, has_jumped) = lazily(&mut soup, &roots)?;
            jumped += usize::from(has_jumped);
            pairs.push([describe(&visited), describe(&by_plain_walks(&graph, intensity, &roots, &mut stream))]);
        }
        assert!(jumped >= least_jumped, "{name}: only {jumped} soups had a jump");
        for column in 0..6 {
            let of_route = |route: usize| pairs.iter().map(move |pair| pair[route][column] as f64);
            assert!(same_law(of_route(0), of_route(1)) > THRESHOLD, "{name}, column {column}");
            // The long loops are rare, and weigh more in a mean.
            let differences = Vec::from_iter(of_route(0).zip(of_route(1)).map(|(lazy, plain)| lazy - plain));
            if differences.iter().any(|&difference| difference != 0.0) {
                assert_mean(&differences, 0.0, name);
            }
        }
    }
    Ok(())
}

#[test]
fn a_cluster_that_would_fill_the_memory_can_be_stopped() -> Result<()> {
    let graph = Graph::named("box:49^7")?;
    let law = LazyBox::new(&graph, 2.0)?;
    let mut soup = LazySoup::new(&law, Key::new(1), &[], &|| Err(Error::Stopped));
    let mut cluster = LazyCluster::new(&mut soup, graph.center().into())?;
    assert_eq!(cluster.length(&mut soup), Err(Error::Stopped));
    Ok(())
}

/// L_x is G(x,x)·Gamma(α), E exp(−Σ k_x L_x) is det(1 + G diag k)^(−α), and an edge is crossed 2αG(x,y) times.
#[test]
fn occupations_and_crossings_have_their_exact_laws() -> Result<()> {
    let cases =
        [("box:41x41", "22,18"), ("box:15x9x12", "8,5,6"), ("box:5^4", "1,2,2,1"), ("box:3x4x5^3", "1,1,2,2,2")];
    for (name, other) in cases {
        let graph = Graph::named(name)?;
        let x = graph.center();
        let y = graph.vertex(other)?;
        let edge = lattice_of(&graph).edge(x, lattice_of(&graph).sides().len() - 1);
        let [gxx, gxy, gyy] = [graph.green(x, x)?, graph.green(x, y)?, graph.green(y, y)?];
        for intensity in [0.25, 0.5, 0.8, 1.0, 2.5] {
            let case = format!("{name} at {intensity}");
            let law = LazyBox::new(&graph, intensity)?;
            let key = Key::new(4).named(&case);
            let mut soup = LazySoup::new(&law, key, &[], &never_stop);
            let mut samples = Vec::new();
            for sample in 0..if name == "box:41x41" { 2000 } else { 20_000 } {
                soup.renew(key.with(sample));
                let knots = [soup.knot_anywhere(y)?, soup.knot_anywhere(x + 1)?, soup.knot_anywhere(x)?];
                let crossings = soup.gap(edge, [knots[2], knots[1]]).shape - intensity;
                samples.push([knots[2].occupation / gxx, knots[0].occupation / gyy, crossings]);
            }
            for point in 0..2 {
                let uniforms = samples.iter().map(|sample| gamma_lr(intensity, sample[point]));
                assert!(kolmogorov_smirnov(uniforms) > THRESHOLD, "{case}");
            }
            let transforms = Vec::from_iter(samples.iter().map(|sample| (-sample[0] - sample[1]).exp()));
            assert_mean(&transforms, (4.0 - gxy * gxy / (gxx * gyy)).powf(-intensity), &case);
            let crossings = Vec::from_iter(samples.iter().map(|sample| sample[2]));
            assert_mean(&crossings, 2.0 * intensity * graph.green(x, x + 1)?, &case);
        }
    }
    Ok(())
}
