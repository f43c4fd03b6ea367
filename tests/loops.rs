//! Loop soups: their exact laws beyond those of `validate`, and that all answers about one soup agree.

use crate::{assert_near, assert_passed, observing};
use cablefield::statistics::{THRESHOLD, normal_cdf, same_law, z_test};
use cablefield::validate::{Check, SOUPS, connection_chance, irregular_graph, soup_laws, tree_of_free_points};
use cablefield::*;

const INTENSITIES: [f64; 5] = [0.25, 0.5, 0.8, 1.0, 2.5];

fn soups(model: &LoopSoup, count: u64) -> impl Iterator<Item = Field> {
    (0..count).map(|seed| model.sample(seed).unwrap())
}

fn held_at(graph: &Graph, value: impl Fn(Vertex) -> f64) -> Result<Graph> {
    graph.with_boundary(graph.boundary().iter().map(|&(vertex, _)| (vertex, value(vertex))))
}

#[test]
fn the_laws_hold_at_vertices_and_at_two_points_of_one_edge() -> Result<()> {
    let graph = irregular_graph()?;
    for intensity in INTENSITIES {
        let model = LoopSoup::new(&graph, 0.7, intensity)?;
        assert_passed(&soup_laws("vertices", &model, [3.into(), 2.into()], 6, 1)?);
        assert_passed(&soup_laws("one edge", &model, [graph.point(3, 0.8)?, graph.point(3, 1.1)?], 2, 1)?);
        assert_passed(&soup_laws("to the boundary", &model, [graph.point(1, 0.2)?, graph.point(7, 1.5)?], 5, 1)?);
    }
    Ok(())
}

#[test]
fn the_laws_hold_on_lattices_of_either_parity_and_with_any_boundary() -> Result<()> {
    let holed = Graph::named("box:7x6")?.with_boundary([(14, 0.0), (15, 0.0)])?;
    let named = ["box:6", "box:5x4x5", "torus:3x2x1"].map(|name| Graph::named(name).unwrap());
    let plain = Graph::named("box:4x5")?;
    let longer = plain.with_lengths(&vec![3.0; plain.edge_count()])?;
    let uneven = plain.with_lengths(&Vec::from_iter((0..plain.edge_count()).map(|k| 0.4 + (k % 5) as f64)))?;
    for (graph, intensity) in named.into_iter().chain([holed, longer, uneven]).zip([0.8, 1.3, 0.5, 0.25, 0.6, 0.9]) {
        let model = LoopSoup::new(&graph, 2.0, intensity)?;
        let graph = model.graph();
        let is_free = |edge| graph.ends(edge).iter().all(|&end| graph.green(end, end).unwrap() > 0.0);
        let edge = graph.edges().position(is_free).unwrap();
        let [_, head] = graph.ends(graph.edge(edge)?);
        assert_passed(&soup_laws("lattice", &model, [head.into(), graph.point(edge, 0.3)?], edge, 1)?);
    }
    Ok(())
}

#[test]
fn the_occupation_of_a_network_of_many_patches_has_its_mean_at_every_vertex() -> Result<()> {
    let plain = Graph::named("disc:8")?;
    let uneven = plain.with_lengths(&Vec::from_iter((0..plain.edge_count()).map(|k| 0.1 + (k % 7) as f64)))?;
    for graph in [plain, uneven] {
        let mut sums = vec![0.0; graph.vertex_count()];
        for soup in soups(&LoopSoup::new(&graph, 1.0, 0.6)?, 4000) {
            sums.iter_mut().zip(soup.vertex_values()).for_each(|(sum, value)| *sum += value);
        }
        for (vertex, sum) in sums.into_iter().enumerate().filter(|&(_, sum)| sum > 0.0) {
            let z = (sum / graph.green(vertex, vertex)? - 2400.0) / 2400f64.sqrt();
            assert!(z_test(z) > THRESHOLD / graph.vertex_count() as f64, "{vertex}: {z}");
        }
    }
    Ok(())
}

#[test]
fn the_laws_hold_on_lengths_over_many_decades_and_at_intensities_near_one() -> Result<()> {
    let edges = [(0, 1, 1e-9), (1, 2, 3e-8), (2, 3, 1e-2), (2, 3, 1e11), (3, 4, 2e-2), (4, 5, 1e9), (5, 5, 1e10)];
    let graph = Graph::from_edges(edges)?.with_boundary([(0, 0.0), (4, 0.0)])?;
    for intensity in [0.03, 0.999, 1.0 - 1e-16, 1.001] {
        let model = LoopSoup::new(&graph, 1.0, intensity)?;
        assert_passed(&soup_laws("short", &model, [graph.point(1, 1e-8)?, graph.point(3, 1e-8)?], 6, 1)?);
    }
    Ok(())
}

#[test]
fn a_box_that_is_halved_has_the_mean_crossings_and_the_same_bits_on_any_threads() -> Result<()> {
    // Along a narrow strip the Green function is the same in each row, so the rows at the cuts can be told from the rest.
    let graph = Graph::named("box:44000x6")?;
    let model = LoopSoup::new(&graph, 1.0, 1.0)?;
    let short = Graph::named("box:41x6")?;
    let green = short.green(20 * 6 + 2, 21 * 6 + 2)?;
    let mut by_row = vec![0.0; 44000];
    for soup in soups(&model, 60) {
        let crossings = soup.crossings()?;
        for (sum, row) in by_row.iter_mut().zip(crossings[..43999 * 6].chunks(6)) {
            *sum += f64::from(row[2] + row[3]) / 120.0;
        }
    }
    let apart = Vec::from_iter(by_row[20..43980].iter().step_by(10).copied());
    assert_passed(&[Check::mean("all rows", 2.0 * green, &apart)]);
    assert!(by_row[20..43980].iter().all(|&mean| mean > 0.15 * 2.0 * green), "some row is never crossed");

    let model = LoopSoup::new(&Graph::named("box:600x500")?, 1.0, 0.7)?.with_loops();
    let [one, three] = [1, 3].map(|threads| with_threads(threads, || model.sample(1).unwrap()).unwrap());
    assert!(one.vertex_values() == three.vertex_values() && one.loops()? == three.loops()?);
    assert!(one.clusters()?.labels() == with_threads(3, || three.clusters())??.labels());
    assert_walks_make_the_crossings(&one)
}

fn assert_walks_make_the_crossings(soup: &Field) -> Result<()> {
    let graph = soup.graph();
    let is_held = |vertex| graph.boundary().binary_search_by_key(&vertex, |entry| entry.0).is_ok();
    let mut counts = vec![0; graph.edge_count()];
    for (walks, are_loops) in [(soup.loops()?, true), (soup.excursions()?, false)] {
        for walk in walks.iter() {
            let vertices = Vec::from_iter(walk.vertices(graph));
            for (&edge, step) in walk.edges.iter().zip(vertices.windows(2)) {
                assert!(graph.ends(edge) == step || graph.ends(edge) == [step[1], step[0]]);
                counts[graph.edge_number(edge)] += 1;
            }
            let &[first, ref inner @ .., last] = &vertices[..] else { panic!("a walk crosses no edge") };
            assert!(!inner.iter().any(|&vertex| is_held(vertex)));
            assert!(if are_loops { first == last && !is_held(first) } else { is_held(first) && is_held(last) });
        }
    }
    assert!(counts == soup.crossings()?);
    Ok(())
}

#[test]
fn keeping_the_loops_changes_no_soup_and_they_have_the_loop_measure() -> Result<()> {
    for graph in [irregular_graph()?, Graph::named("box:5x6")?] {
        let plain = LoopSoup::new(&held_at(&graph, |vertex| (vertex % 3) as f64)?, 1.0, 1.4)?;
        for (soup, kept) in soups(&plain, 200).zip(soups(&plain.clone().with_loops(), 200)) {
            assert_eq!(soup.vertex_values(), kept.vertex_values());
            assert_eq!(
                soup.cluster(graph.point(9 % graph.edge_count(), 0.1)?)?.length(),
                kept.cluster(graph.point(9 % graph.edge_count(), 0.1)?)?.length()
            );
            assert!(soup.loops().is_err());
            assert_walks_make_the_crossings(&kept)?;
        }
    }
    // The loops that visit x are Poisson in number, with the mean α ln(λ_x G(x, x)).
    for (graph, x, rate) in
        [(irregular_graph()?, 3, 1.0 / 1.2 + 2.5 + 2.0 / 1.5 + 0.5), (Graph::named("box:6x7")?, 17, 4.0)]
    {
        for intensity in [0.25, 2.5] {
            let model = LoopSoup::new(&graph, 1.0, intensity)?.with_loops();
            let visits_x = |walk: &Walk| walk.vertices(&graph).any(|vertex| vertex == x);
            let counts = Vec::from_iter(
                soups(&model, SOUPS).map(|soup| soup.loops().unwrap().iter().filter(visits_x).count() as f64),
            );
            let mean = intensity * (rate * graph.green(x, x)?).ln();
            let none = Vec::from_iter(counts.iter().map(|&count| count == 0.0));
            assert_passed(&[Check::mean("loops", mean, &counts), Check::chance("no loop", (-mean).exp(), &none)]);
        }
    }
    Ok(())
}

#[test]
fn points_are_joined_with_the_beta_law_and_clusters_of_crossings_alone_are_caught() -> Result<()> {
    let tree = tree_of_free_points()?;
    let irregular = irregular_graph()?;
    for (graph, intensity) in [(&tree, 0.02), (&tree, 0.25), (&tree, 0.8), (&tree, 0.995), (&irregular, 0.5)] {
        let model = LoopSoup::new(graph, 1.3, intensity)?;
        for points in [
            [1.into(), 5.into()],
            [graph.point(3, 0.1)?, graph.point(3, 0.8)?],
            [graph.point(1, 0.3)?, graph.point(1, 1.2)?],
        ] {
            let is_joined = |(index, soup): (usize, Field)| {
                if index % 2 == 0 {
                    soup.refine(0.5).unwrap();
                }
                soup.cluster(points[0]).unwrap().contains(points[1])
            };
            let joined = Vec::from_iter(soups(&model, SOUPS / 2).enumerate().map(is_joined));
            assert_passed(&[Check::chance(
                format!("{intensity} {points:?}"),
                connection_chance(&model, points)?,
                &joined,
            )]);
        }
    }
    for intensity in [0.25, 0.5, 0.8] {
        // The planted fault: the loops that stay inside the edge from 1 to 2, or come in from one end, join nothing.
        let model = LoopSoup::new(&tree, 1.0, intensity)?;
        let crossed = Vec::from_iter(soups(&model, SOUPS).map(|soup| soup.crossings().unwrap()[2] > 0));
        assert!(!Check::chance("", connection_chance(&model, [1.into(), 2.into()])?, &crossed).passed);
    }
    Ok(())
}

#[test]
fn subdividing_changes_no_law() -> Result<()> {
    let graph = held_at(&irregular_graph()?, |vertex| if vertex == 0 { 0.5 } else { 0.0 })?;
    let finer = graph.subdivide(3)?;
    let places = finer.vertices_in(&graph)?;
    // A new vertex of the finer graph, on the longer of the parallel edges.
    let vertex = places
        .iter()
        .position(|&place| matches!(place, Point::Inside { edge, .. } if edge == graph.edge(3).unwrap()))
        .unwrap();
    for intensity in INTENSITIES {
        let [coarse, fine] = [(&graph, places[vertex]), (&finer, vertex.into())].map(|(graph, x)| {
            let model = LoopSoup::new(graph, 1.0, intensity).unwrap();
            // Lengths that are whole edges differ by rounding.
            let measure = |soup: Field| [soup.at(x).unwrap(), (soup.cluster(x).unwrap().length() * 1e6).round()];
            Vec::from_iter(soups(&model, SOUPS / 2).map(measure))
        });
        for column in 0..2 {
            let p = same_law(coarse.iter().map(|row| row[column]), fine.iter().map(|row| row[column]));
            assert!(p > THRESHOLD, "{intensity} {column}: {p}");
        }
    }
    Ok(())
}

/// All that a soup says about its clusters and about some points, in an order that depends on `turn`.
fn answers(soup: &Field, turn: usize) -> Result<Vec<Vec<f64>>> {
    let graph = soup.graph();
    let x = graph.point(graph.edge_count() / 2, 0.37 * graph.lengths().min)?;
    let mut answers = vec![Vec::new(); 4];
    for question in (turn..turn + 4).map(|question| question % 4) {
        answers[question] = match question {
            0 => soup.refine(0.3 * graph.lengths().max)?.inner_values().to_vec(),
            1 => soup.clusters()?.lengths(),
            2 => soup.cluster(x)?.intervals().flat_map(|part| [part.from, part.to]).collect(),
            _ => vec![soup.at(x)?],
        };
    }
    Ok(answers)
}

#[test]
fn all_answers_agree_in_any_order_and_in_a_saved_copy() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("soup.npz");
    let with_excursions = held_at(&Graph::named("box:7x8")?, |vertex| (vertex / 20) as f64)?;
    for graph in [irregular_graph()?, Graph::named("box:25x24")?, with_excursions] {
        for intensity in [1e-300, 1e-3, 0.25, 0.5, 0.9999, 1.0, 2.5] {
            let model = LoopSoup::new(&graph, 1.0, intensity)?.with_loops();
            for (turn, soup) in soups(&model, 4).enumerate() {
                let first = answers(&soup, turn)?;
                assert!(first.concat().iter().all(|&number| number >= 0.0 && number.is_finite()));
                assert!(first[0].iter().all(|&value| value > 0.0) && answers(&soup, turn + 1)? == first);
                soup.save(&file)?;
                let copy = Field::load(&file)?;
                assert!(answers(&copy, turn + 2)? == first && copy.loops()? == soup.loops()?);
                assert!(copy.crossings()? == soup.crossings()? && copy.excursions()? == soup.excursions()?);

                let clusters = soup.clusters()?;
                let center = graph.center();
                let label = clusters.labels()[center] as usize;
                let grown = soup.grow(Origin::Points(&[center.into()]), soup.sides(0.0)?[0])?.finish();
                for cluster in [soup.cluster(center)?, grown] {
                    assert_eq!(cluster.vertex_count(), clusters.sizes()[label]);
                    assert!((cluster.length() - first[1][label]).abs() < 1e-9);
                    // A cut that rounds onto a vertex or a known point has the value there, which is next to nothing.
                    assert!(cluster.boundary().all(|(cut, value)| value == 0.0 && soup.at(cut).unwrap() < 1e-12));
                }
                let is_zero = |(&value, &label): (&f64, &u32)| (value == 0.0) == (label == Clusters::NONE);
                assert!(soup.vertex_values().iter().zip(clusters.labels()).all(is_zero));
            }
        }
    }
    Ok(())
}

#[test]
fn from_intensity_one_all_free_points_are_one_cluster_which_the_boundary_does_not_join() -> Result<()> {
    let graph = Graph::from_edges([(0, 1, 1.0), (1, 2, 2.0), (1, 3, 4.0), (3, 4, 8.0), (1, 1, 16.0)])?;
    let soup = LoopSoup::new(&graph.with_boundary([(1, 0.0)])?, 1.0, 1.0)?.sample(1)?;
    assert_eq!(soup.clusters()?.lengths(), [1.0, 2.0, 12.0]);
    assert_eq!(soup.cluster(graph.point(4, 3.0)?)?.length(), 16.0);
    assert!(soup.cluster(1)?.is_empty() && !soup.cluster(3)?.contains(1));
    assert!(soup.cluster(3)?.joins(&[graph.point(2, 1.0)?], &[4.into()]));
    Ok(())
}

#[test]
fn the_free_field_has_the_clusters_and_the_revealed_values_of_its_soup() -> Result<()> {
    let with_excursions = held_at(&Graph::named("box:9x8")?, |vertex| (vertex / 30) as f64 * 0.3)?;
    for graph in [irregular_graph()?, Graph::named("box:35x34")?, with_excursions] {
        for soup in soups(&LoopSoup::new(&graph, 0.8, 0.5)?, 10) {
            let points = Vec::from_iter((0..27).map(|k| graph.point(k % 9, 0.1 + 0.13 * (k / 9) as f64).unwrap()));
            let occupation = soup.at_all(&points)?;
            let field = soup.free_field(0)?;
            let is_root =
                |(height, occupation): (&f64, &f64)| (height * height - 2.0 * occupation).abs() <= 1e-14 * occupation;
            assert!(field.vertex_values().iter().zip(soup.vertex_values()).all(is_root));
            assert!(field.at_all(&points)?.iter().zip(&occupation).all(is_root));
            assert!(graph.boundary().iter().all(|&(vertex, value)| field.at(vertex) == Ok(value)));
            field.first_passage_set(-0.3)?;
            assert_eq!(field.clusters()?.labels(), soup.clusters()?.labels());
            for x in points.into_iter().chain([graph.center().into()]) {
                assert!(field.cluster(x)?.intervals().eq(soup.cluster(x)?.intervals()));
            }
            assert!(field.first_passage_set(0.0)?.intervals().eq(soup.first_passage_set(0.0)?.intervals()));
        }
    }
    Ok(())
}

#[test]
fn with_unequal_boundary_values_the_free_field_has_the_harmonic_mean() -> Result<()> {
    for graph in [irregular_graph()?, Graph::named("box:5x4")?] {
        let graph = held_at(&graph, |vertex| [1.5, 0.4, 0.0][vertex % 3])?;
        let x = graph.point(5, 0.3)?;
        let mean = graph.harmonic(x)?;
        let deviation = (graph.green(x, x)? / 2.0).sqrt();
        let rank = |soup: Field| {
            soup.at(x).unwrap();
            normal_cdf((soup.free_field(0).unwrap().at(x).unwrap() - mean) / deviation)
        };
        let ranks = Vec::from_iter(soups(&LoopSoup::new(&graph, 2.0, 0.5)?, SOUPS / 2).map(rank));
        assert_passed(&[Check::distribution("normal", &ranks)]);
    }
    Ok(())
}

#[test]
fn runs_measure_soups_and_refuse_what_is_about_spins() -> Result<()> {
    let graph = Graph::named("box:7x7")?;
    let model = LoopSoup::new(&graph, 1.0, 0.5)?;
    let options = RunOptions { from: vec![16.into()], radius: vec![2.0], ..observing("occupation connected", 10_000) };
    let run = model.run(&options)?;
    assert_near(run["occupation"], 0.5 * graph.green(24, 24)?);
    assert_near(run["connected"], connection_chance(&model, [16.into(), 24.into()])?);

    let options = RunOptions { radius: vec![1.0], around: Some(1.0), ..observing("one_arm cluster_size", 5000) };
    let of_soups = model.run(&options)?;
    let of_fields = Gff::new(&graph, 1.0)?.run(&options)?;
    ["one_arm", "cluster_size"].iter().for_each(|&name| crate::assert_agree(of_soups[name], of_fields[name]));

    let options = RunOptions { threshold: vec![2.0, 6.0], ..observing("cluster_volume capacity", 3000) };
    let of_soups = model.run(&options)?;
    let of_fields = Gff::new(&graph, 1.0)?.run(&options)?;
    ["cluster_volume(2)", "capacity(6)"].iter().for_each(|&name| crate::assert_agree(of_soups[name], of_fields[name]));

    let on_torus = LoopSoup::new(&Graph::named("torus:6x6")?, 1.0, 0.5)?;
    for name in "susceptibility binder correlation_length structure_factor energy edge_cosine cos two_valued".split(' ')
    {
        assert!(on_torus.run(&observing(name, 10)).is_err(), "{name}");
    }
    Ok(())
}

#[test]
fn what_has_no_meaning_or_too_many_steps_is_refused() -> Result<()> {
    let graph = irregular_graph()?;
    let model = LoopSoup::new(&graph, 1.0, 0.8)?;
    let soup = model.sample(1)?;
    let cluster = soup.cluster(3)?;
    let gff = Gff::new(&graph, 1.0)?.sample(1)?;
    let short = Graph::from_edges([(0, 1, 3.0), (1, 2, 1e-11)])?;
    let refusals = [
        (soup.free_field(0).err(), "intensity 0.5"),
        (soup.first_passage_set(-1.0).err(), "no sets but its clusters"),
        (soup.clusters_above(0.5).err(), "no sets but its clusters"),
        (soup.clusters_around(1.0).err(), "no axis"),
        (soup.reflect(&cluster).err(), "can be reflected"),
        (soup.resample_outside(&cluster, 1).err(), "cannot be resampled"),
        (model.extend(soup.vertex_values().to_vec(), 1).err(), "crossings"),
        (gff.crossings().err(), "only a loop soup"),
        (LoopSoup::new(&graph, 1.0, 0.0).err(), "positive"),
        (LoopSoup::new(&graph, 1.0, f64::NAN).err(), "positive"),
        (LoopSoup::new(&graph.with_boundary([(0, -1.0)])?, 1.0, 0.5).err(), "0 or more"),
        (LoopSoup::new(&short, 1.0, 0.5).err(), "about 6.0e11 steps"),
        (LoopSoup::new(&graph, 1.0, 1e300).err(), "steps"),
        (LoopSoup::new(&graph.with_boundary([(0, 1e9)])?, 1.0, 0.5).err(), "steps"),
        (LoopSoup::new(&Graph::named("box:400000")?, 1.0, 0.5).err(), "e10 steps"),
    ];
    for (error, words) in refusals {
        assert!(error.as_ref().is_some_and(|error| error.to_string().contains(words)), "{error:?} for {words}");
    }
    // A short edge at the boundary costs nothing, and one elsewhere only time.
    LoopSoup::new(&short.with_boundary([(2, 0.0)])?, 1.0, 0.5)?.sample(1)?;
    let slow = LoopSoup::new(&Graph::from_edges([(0, 1, 1.0), (1, 2, 3e-7)])?, 1.0, 1.0)?.with_loops();
    // Some of these walks are too long to store.
    let mut longest = 0;
    for soup in soups(&slow, 3) {
        assert_walks_make_the_crossings(&soup)?;
        longest = longest.max(soup.crossings()?[1]);
    }
    assert!(longest > 1 << 21);
    Ok(())
}

/// From the intensity 1 on, the one cluster of a box is all of it but the boundary, whose vertices have none.
#[test]
fn arms_from_many_origins_end_on_the_boundary() -> Result<()> {
    let graph = Graph::named("box:5x5")?;
    let arms = |intensity: f64| -> Result<Vec<f64>> {
        let options = RunOptions { around: Some(2.0), radius: vec![0.0, 2.0], ..crate::observing("one_arm", 20) };
        let run = LoopSoup::new(&graph, 1.0, intensity)?.run(&options)?;
        Ok(run.observables.values().map(|estimate| estimate.mean).collect())
    };
    let inside = 9.0 / 25.0;
    assert_eq!(arms(0.5)?[0], inside);
    assert_eq!([arms(1.0)?, arms(2.5)?], [[inside; 2]; 2]);
    Ok(())
}
