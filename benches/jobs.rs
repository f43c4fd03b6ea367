//! Times one job through the public API and prints nanoseconds for each unit of its work. `benches/run.py` calls it
//! beside the baselines.
//!
//!     cargo bench --bench jobs -- JOB GRAPH [BETA [THREADS]]

use cablefield::{
    Field, Gff, Graph, Key, Model, ReadOptions, Result, RunOptions, Sample, Start, Study, Update, Villain,
};
use std::hint::black_box;
use std::time::Instant;

/// The least time of `work`, over at least three calls and half a second. `prepare` is not timed.
fn best<P, T>(mut prepare: impl FnMut(u64) -> Result<P>, mut work: impl FnMut(P) -> Result<T>) -> Result<f64> {
    let (start, mut least) = (Instant::now(), f64::INFINITY);
    for call in (0..).take_while(|&call| call < 3 || start.elapsed().as_secs_f64() < 0.5) {
        let input = prepare(call)?;
        let clock = Instant::now();
        black_box(work(input)?);
        least = least.min(clock.elapsed().as_secs_f64());
    }
    Ok(1e9 * least)
}

/// As [`best`], for work whose cost depends on the field: the mean over five fields of the least time for each.
fn typical<P, T>(prepare: impl Fn(u64) -> Result<P>, work: impl Fn(P) -> Result<T>) -> Result<f64> {
    (0..5).map(|seed| Ok(best(|_| prepare(seed), &work)? / 5.0)).sum()
}

fn sweeps(villain: &Villain, update: Update) -> Result<f64> {
    let graph = villain.graph();
    let (mut settling, mut step) = (villain.chain(Start::Cold, Update::Auto)?, 0..);
    // Batches are long enough to average over the mirrors, on which the cost depends.
    let batch = (4_000_000 / graph.vertex_count()).max(8);
    step.by_ref().take(batch.min(200)).for_each(|step| settling.step(Key::new(step)));
    let mut chain = villain.chain(Start::Values(&settling.values()), update)?;
    let time = best(Ok, |_| {
        step.by_ref().take(batch).for_each(|step| chain.step(Key::new(step)));
        Ok(())
    })?;
    Ok(time / (batch * graph.vertex_count()) as f64)
}

/// The cost of a measured sweep of the default update, with these observables.
fn measured(villain: &Villain, names: &str) -> Result<f64> {
    let (vertices, observe) = (villain.graph().vertex_count(), Some(names.split(',').map(String::from).collect()));
    let sweeps = (8_000_000 / vertices as u64).max(64);
    let options = RunOptions {
        seed: Some(1),
        sweeps: Some(sweeps),
        warmup: Some(0),
        chains: Some(1),
        observe,
        ..Default::default()
    };
    Ok(best(Ok, |_| villain.run(&options))? / (sweeps as f64 * vertices as f64))
}

fn time(job: &str, name: &str, beta: f64) -> Result<f64> {
    let open = || cablefield::open(name, &ReadOptions::default());
    let graph: Graph = open()?;
    let (villain, gff, vertices) = (Villain::new(&graph, beta)?, Gff::new(&graph, beta)?, graph.vertex_count() as f64);
    let explored = |seed| gff.sample(seed).and_then(|field| field.first_passage_set(-1.0).map(|_| field));
    let length = |field: Field, level| Ok(field.first_passage_set(level)?.length());
    Ok(match job {
        "sweep" => sweeps(&villain, Update::Clusters)?,
        "auto" => sweeps(&villain, Update::Auto)?,
        "wolff" => sweeps(&villain, Update::Wolff)?,
        "gff" => best(Ok, |seed| gff.sample(seed))? / vertices,
        "factor" => best(|_| open(), |graph| Gff::new(&graph, beta)?.sample(1))? / vertices,
        "sign_clusters" => typical(Ok, |seed| gff.sample(seed)?.clusters())? / vertices,
        "first_passage" => typical(Ok, |seed| length(gff.sample(seed)?, -1.0))? / vertices,
        "first_set" => typical(|seed| gff.sample(seed), |field| length(field, -1.0))? / vertices,
        "wider_set" => typical(explored, |field| length(field, -1.5))? / vertices,
        "narrower_set" => typical(explored, |field| length(field, -0.7))? / vertices,
        "two_valued" => {
            typical(|seed| gff.sample(seed), |field| Ok(field.two_valued_set(-1.5, 1.5)?.length()))? / vertices
        }
        "circle_bridges" => {
            let angles: Vec<f64> = (0..graph.vertex_count())
                .map(|vertex| std::f64::consts::TAU * Key::new(1).uniform(vertex as u64))
                .collect();
            best(|seed| villain.extend(angles.clone(), seed), |field| field.refine(1.0 / 64.0))?
                / (63 * graph.edge_count()) as f64
        }
        names => measured(&villain, names)?,
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [job, graph, rest @ ..] = &arguments[..] else {
        return Err("give a job and a graph, or run benches/run.py".into());
    };
    let (beta, threads) =
        (rest.first().map_or(Ok(1.0), |beta| beta.parse())?, rest.get(1).map_or(Ok(1), |threads| threads.parse())?);
    println!("{:.3}", cablefield::with_threads(threads, || time(job, graph, beta))??);
    Ok(())
}
