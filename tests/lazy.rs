//! The lazy route, against whole fields and exact values.

use crate::{assert_near, observing};
use cablefield::statistics::{THRESHOLD, z_test};
use cablefield::{Error, Graph, ModelSpec, Point, Result, Route, Run, RunOptions, Stop, Study, with_threads};
use statrs::function::beta::beta_reg;
use std::time::Duration;

const ALL: &str = "one_arm connected cluster_volume cluster_size";

/// The free field, or the loops of an intensity.
fn model(intensity: Option<f64>, beta: f64) -> ModelSpec {
    ModelSpec { intensity, ..ModelSpec::new(if intensity.is_some() { "loops" } else { "gff" }, beta) }
}

/// A vertex like `2,3,4`, or a point like `2,3.25,4` of the edge between two.
fn point(graph: &Graph, coordinates: &str) -> Point {
    let lattice = graph.lattice().unwrap();
    let coordinates: Vec<f64> = coordinates.split(',').map(|x| x.parse().unwrap()).collect();
    let tail = lattice.vertex(&Vec::from_iter(coordinates.iter().map(|&x| x as usize))).unwrap();
    match coordinates.iter().position(|x| x.fract() > 0.0) {
        Some(axis) => Point::Inside { edge: lattice.edge(tail, axis), offset: coordinates[axis].fract() },
        None => tail.into(),
    }
}

fn between(graph: &Graph, x: &str, y: &str, options: RunOptions) -> RunOptions {
    RunOptions { at: Some(point(graph, x)), from: vec![point(graph, y)], ..options }
}

#[track_caller]
fn assert_same_law(lazy: &Run, whole: &Run, case: &str) {
    assert_eq!([lazy.route, whole.route], [Route::Lazy, Route::Whole]);
    assert!(lazy.observables.keys().eq(whole.observables.keys()) && lazy.arrays == whole.arrays);
    // A run gives a rare event no error, so this goes by the variances, which are those of independent samples.
    for (key, own) in &lazy.observables {
        let other = whole[key];
        let error = ((own.variance + other.variance) / (lazy.chains as f64 * lazy.sweeps as f64)).sqrt().max(1e-9);
        assert!(z_test((own.mean - other.mean) / error) > THRESHOLD, "{case}, {key}: {own} and {other}");
    }
}

#[test]
fn it_agrees_with_whole_fields() -> Result<()> {
    let cases = [
        ("box:11^3", "5,5,5", "6,7,5", &[1.0, 2.0, 4.0, 4.2][..]),
        ("box:7^4", "3,3,3,3", "3,4,4,3", &[0.0, 0.4, 1.0, 2.0]),
        // Inside edges: on two, on one, next to the boundary, and along it.
        ("box:5x9x6", "1,2.25,3", "2.5,3,3", &[0.5, 0.75, 1.1, 3.0]),
        ("box:5^4", "2,2,1.75,2", "2,2,1.25,2", &[0.1, 0.6, 1.25]),
        ("box:5^3", "0.5,2,2", "2,2,2", &[0.3, 0.5, 2.0, 3.5, 3.75]),
        ("box:3^3", "0,1.25,1", "0,1.5,1", &[0.25, 0.5, 0.75]),
        ("box:5x7", "2,2", "3,3.5", &[1.5, 3.0]),
    ];
    for (name, x, y, radii) in cases {
        let graph = Graph::named(name)?;
        for (intensity, beta, sweeps) in
            [(None, 2.5, 3000), (Some(0.3), 1.0, 3000), (Some(0.6), 0.4, 600), (Some(1.0), 1.0, 5), (Some(2.5), 1.0, 5)]
        {
            let model = model(intensity, beta).on(&graph)?;
            let options =
                RunOptions { radius: radii.to_vec(), threshold: vec![1.0, 2.0, 6.0], ..observing(ALL, sweeps) };
            let options = between(&graph, x, y, options);
            let run = |route| model.run(&RunOptions { route, ..options.clone() });
            assert_same_law(&run(Route::Lazy)?, &run(Route::Whole)?, &format!("{name} at {intensity:?}"));
        }
    }
    Ok(())
}

/// P(x ↔ y) is I_{r²}(1 − α, α): the arcsine law at ½ on every graph, and at any α < 1 where the free points form a tree.
#[test]
fn points_are_joined_by_the_arcsine_law() -> Result<()> {
    let cases = [
        (None, "box:17^3", "8,8,8", "11,10,8"),
        (None, "box:9^4", "4,4,4,4", "4,5.5,3,4"),
        (None, "box:5^6", "2,2,2,2,2,2", "2,2,2,2,2,3"),
        (None, "box:7^3", "3,3.125,3", "3,3.75,3"),
        (Some(0.5), "box:9^4", "4,4,4,4", "4,5,3,4"),
        (Some(0.25), "box:12x3x3", "3,1,1", "4.5,1,1"),
        (Some(0.8), "box:3x3x3x9", "1,1,1,2", "1,1,1,5"),
    ];
    for (intensity, name, x, y) in cases {
        let graph = Graph::named(name)?;
        let options = RunOptions { route: Route::Lazy, ..between(&graph, x, y, observing("connected", 10_000)) };
        let [x, y] = [x, y].map(|own| point(&graph, own));
        let squared_correlation = graph.green(x, y)?.powi(2) / (graph.green(x, x)? * graph.green(y, y)?);
        let alpha = intensity.unwrap_or(0.5);
        let run = model(intensity, 1.0).on(&graph)?.run(&options)?;
        assert_near(run["connected"], beta_reg(1.0 - alpha, alpha, squared_correlation));
    }
    Ok(())
}

/// The walk of Z^d returns with a chance that is known, and is the correlation of neighbours. The walls are too far to matter.
#[test]
fn neighbours_in_boxes_that_no_memory_holds_are_joined_as_in_the_whole_lattice() -> Result<()> {
    for (name, return_chance) in [("box:1000001^3", 0.340537), ("box:10001^4", 0.193202), ("box:49^7", 0.085845f64)] {
        let graph = Graph::named(name)?;
        let options = RunOptions { from: vec![(graph.center() + 1).into()], ..observing("connected", 8000) };
        let run = model(None, 1.0).on(&graph)?.run(&options)?;
        assert_near(run["connected"], return_chance.asin() / std::f64::consts::FRAC_PI_2);
    }
    Ok(())
}

#[test]
fn the_route_follows_the_request() -> Result<()> {
    let arm = RunOptions { radius: vec![2.0], ..observing("one_arm", 1) };
    let free = model(None, 1.0);
    let massive = ModelSpec { mass: Some(0.5), ..free.clone() };
    let cube = Graph::named("box:9^3")?;
    let grid = Graph::named("grid:9^3")?;
    let rimmed = grid.with_boundary(grid.select("outer")?.into_iter().map(|vertex| (vertex, 0.0)))?;
    let route = |spec: &ModelSpec, graph: &Graph, options: &RunOptions| Ok(spec.on(graph)?.run(options)?.route);
    assert_eq!(free.on(&rimmed)?.run(&arm)?.to_string(), free.on(&cube)?.run(&arm)?.to_string());
    assert_eq!(route(&free, &cube, &arm), Ok(Route::Lazy));
    assert_eq!(route(&free, &Graph::named("box:257^2")?, &arm), Ok(Route::Lazy));
    assert_eq!(route(&free, &Graph::named("box:33^2")?, &arm), Ok(Route::Whole));

    // Above the intensity ½ a cluster can be most of the box.
    let dense = model(Some(0.8), 1.0);
    let length = observing("cluster_size", 1);
    assert_eq!(route(&dense, &cube, &arm), Ok(Route::Lazy));
    assert_eq!(route(&dense, &cube, &length), Ok(Route::Whole));
    assert!(matches!(route(&dense, &Graph::named("box:49^7")?, &length), Err(Error::TooLarge(_))));

    let closed = [
        (&massive, cube.clone(), arm.clone(), "no mass"),
        (&ModelSpec::new("villain", 1.0), cube.clone(), arm.clone(), "for loops"),
        (&free, cube.with_boundary([(0, 1.0)])?, arm.clone(), "outer layer"),
        (&free, cube.with_boundary([(cube.center() + 1, 0.0)])?, arm.clone(), "outer layer"),
        (&free, Graph::named("box:9x9x9p")?, arm.clone(), "outer layer"),
        (&free, grid, arm.clone(), "outer layer"),
        (&free, cube.clone(), RunOptions { level: Some(0.0), ..arm.clone() }, "--level"),
        (&free, cube.clone(), RunOptions { around: Some(1.0), ..arm.clone() }, "--around"),
        (&free, cube.clone(), RunOptions { radius: vec![2.0], ..observing("one_arm cos", 1) }, "not cos"),
    ];
    for (spec, graph, options, cause) in closed {
        assert_eq!(route(spec, &graph, &options), Ok(Route::Whole), "{cause}");
        let refusal: Result<Route> = route(spec, &graph, &RunOptions { route: Route::Lazy, ..options });
        assert!(refusal.unwrap_err().to_string().contains(cause), "{cause}");
    }
    Ok(())
}

/// From the intensity 1 on, the cluster is all the inside of the box.
#[test]
fn growth_stops_once_the_answers_are_known() -> Result<()> {
    let graph = Graph::named("box:49^7")?;
    let names = "one_arm connected cluster_volume";
    let options = RunOptions { radius: vec![24.0], threshold: vec![500.0], ..observing(names, 5) };
    let run =
        model(Some(1.5), 1.0).on(&graph)?.run(&between(&graph, "24,24,24,24,24,24,24", "1,2,3,4,5,6,7", options))?;
    assert!(run.observables.values().all(|estimate| estimate.mean == 1.0));

    // Below it no cluster reaches the boundary, though many fill a share of the box.
    let dense = model(Some(0.9), 1.0).on(&graph)?;
    assert_eq!(dense.run(&RunOptions { radius: vec![24.0], ..observing("one_arm", 20) })?["one_arm"].mean, 0.0);
    let vast = RunOptions { threshold: vec![6e11], ..observing("cluster_volume", 20) };
    assert!(matches!(dense.run(&vast), Err(Error::TooLarge(_))));
    Ok(())
}

#[test]
fn threads_change_no_bit_and_a_stop_ends_the_work() -> Result<()> {
    let graph = Graph::named("box:49^7")?;
    let free = model(None, 1.0).on(&graph)?;
    let options = RunOptions { radius: vec![2.0, 5.0], keep_series: true, ..observing("one_arm", 2000) };
    let run = |threads| with_threads(threads, || free.run(&options)).flatten();
    assert_eq!(run(1)?, run(3)?);

    let stop = Stop::default();
    let endless = RunOptions { stop: stop.clone(), sweeps: Some(u64::MAX), ..options };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(50));
            stop.raise();
        });
        assert_eq!(free.run(&endless), Err(Error::Stopped));
    });
    Ok(())
}

/// The hash names stores and keys the draws, so a box must have that of its listed outer layer.
#[test]
fn a_box_that_is_not_built_has_the_hash_of_its_boundary() -> Result<()> {
    for sides in [&[5000][..], &[3, 5000], &[1500, 3], &[300, 40, 3], &[7, 6, 5, 8, 9, 4], &[4, 5, 4097]] {
        let grid = Graph::grid(sides)?;
        let listed = grid.with_boundary(grid.select("outer")?.into_iter().map(|vertex| (vertex, 0.0)))?;
        assert_eq!(Graph::boxed(sides)?.fingerprint_with_boundary(), listed.fingerprint_with_boundary(), "{sides:?}");
    }
    Ok(())
}
