//! Times one job through the public API and prints nanoseconds for each unit of its work. `benches/run.py` calls it
//! beside the baselines.
//!
//!     cargo bench --bench jobs -- JOB GRAPH [BETA [THREADS [MODEL]]]
//!
//! MODEL is a name, or its description in JSON. A job that is not listed in `time` is a list of observables,
//! which may include `profile` or `map`. With the variable `ONLY_SERIAL` set, work that threads share is not counted.

use cablefield::{
    Field, Fields, Gff, Graph, Key, Model, ModelSpec, ReadOptions, Result, RunOptions, Sample, Start, Stop, Study,
    Update,
};
use cablefield_numerics::threads::time_shared;
use std::hint::black_box;
use std::time::Instant;

/// The least time of `work`, over at least three calls and half a second. `prepare` is not timed.
fn best<P, T>(mut prepare: impl FnMut(u64) -> Result<P>, mut work: impl FnMut(P) -> Result<T>) -> Result<f64> {
    let only_serial = std::env::var_os("ONLY_SERIAL").is_some();
    let start = Instant::now();
    let mut least = f64::INFINITY;
    for call in (0..).take_while(|&call| call < 3 || start.elapsed().as_secs_f64() < 0.5) {
        let input = prepare(call)?;
        let shared_before = time_shared();
        let clock = Instant::now();
        black_box(work(input)?);
        let spent = if only_serial { clock.elapsed() - (time_shared() - shared_before) } else { clock.elapsed() };
        least = least.min(spent.as_secs_f64());
    }
    Ok(1e9 * least)
}

/// As [`best`], for work whose cost depends on the field: the mean over five fields of the least time for each.
fn typical<P, T>(prepare: impl Fn(u64) -> Result<P>, work: impl Fn(P) -> Result<T>) -> Result<f64> {
    (0..5).map(|seed| Ok(best(|_| prepare(seed), &work)? / 5.0)).sum()
}

fn sweeps(model: &dyn Model, update: Update) -> Result<f64> {
    let graph = model.graph();
    let (mut settling, mut step) = (model.chain(Start::Cold, Update::Auto)?, 0..);
    // Batches are long enough to average over the mirrors, on which the cost depends.
    let batch = (2_000_000 / graph.vertex_count()).clamp(8, 20_000);
    step.by_ref().take(batch.min(200)).for_each(|step| settling.step(Key::new(step)));
    let mut chain = model.chain(Start::Values(&settling.values()), update)?;
    let time = best(Ok, |_| {
        step.by_ref().take(batch).for_each(|step| chain.step(Key::new(step)));
        Ok(())
    })?;
    Ok(time / (batch * graph.vertex_count()) as f64)
}

/// The cost of a measured sweep of the default update, with these observables.
fn measured(model: &dyn Model, names: &str) -> Result<f64> {
    let listed = names.split(',').filter(|name| !["profile", "map"].contains(name));
    let (vertices, observe) = (model.graph().vertex_count(), Some(listed.map(String::from).collect()));
    let sweeps = (2_000_000 / vertices as u64).clamp(100, 20_000);
    let has = |name| names.split(',').any(|own| own == name);
    let options = RunOptions {
        radius: if has("one_arm") { vec![2.0, 4.0, 8.0] } else { Vec::new() },
        level: (has("first_passage_length") || has("crossing")).then_some(-1.0),
        profile: has("profile"),
        map: has("map"),
        seed: Some(1),
        sweeps: Some(sweeps),
        warmup: Some(0),
        chains: Some(1),
        observe,
        ..Default::default()
    };
    Ok(best(Ok, |_| model.run(&options))? / (sweeps as f64 * vertices as f64))
}

/// The cost of a field in a run of `connected` at this many levels.
fn connected(gff: &Gff, levels: u32) -> Result<f64> {
    let fields = (20_000_000 / gff.graph().vertex_count() as u64).clamp(16, 20_000);
    let options = RunOptions {
        levels: (0..levels).map(|k| -2.0 * (f64::from(k) + 0.5) / f64::from(levels)).collect(),
        observe: Some(vec!["connected".into()]),
        seed: Some(1),
        sweeps: Some(fields),
        chains: Some(1),
        ..Default::default()
    };
    Ok(best(Ok, |_| gff.run(&options))? / fields as f64)
}

/// The cost of a part of each field of a chain, in a loop that holds a field until it has the next.
fn part_of_each(model: &dyn Model, part: fn(&Field) -> Result<usize>) -> Result<f64> {
    let stop = Stop::default();
    let mut fields = Fields::new(model.shared(), 1, Update::Auto, Some(30), 1, &stop)?;
    let mut held = None;
    best(|_| Ok(held.insert(fields.next_until(&stop)?.0).clone()), |field| part(&field))
}

fn time(job: &str, name: &str, spec: &ModelSpec) -> Result<f64> {
    let open = || cablefield::open(name, &ReadOptions::default());
    let graph: Graph = open()?;
    let (model, gff, vertices) = (spec.on(&graph)?, Gff::new(&graph, spec.beta)?, graph.vertex_count() as f64);
    let explored = |seed| gff.sample(seed).and_then(|field| field.first_passage_set(-1.0).map(|_| field));
    let length = |field: Field, level| Ok(field.first_passage_set(level)?.length());
    Ok(match job {
        "sweep" => sweeps(&*model, Update::Clusters)?,
        "auto" => sweeps(&*model, Update::Auto)?,
        "wolff" => sweeps(&*model, Update::Wolff)?,
        "gff" => best(Ok, |seed| gff.sample(seed))? / vertices,
        "factor" => best(|_| open(), |graph| Gff::new(&graph, spec.beta)?.sample(1))? / vertices,
        "sign_clusters" => typical(Ok, |seed| gff.sample(seed)?.clusters())? / vertices,
        "soup" => {
            // The steps of a soup vary widely, so each batch has the same seeds and many of them.
            let count = (8_000_000 / graph.vertex_count() as u64).clamp(4, 1000);
            let batch = |_| (0..count).try_for_each(|seed| model.sample(seed)?.clusters().map(drop));
            best(Ok, batch)? / (count as f64 * vertices)
        }
        "first_passage" => typical(Ok, |seed| length(gff.sample(seed)?, -1.0))? / vertices,
        "first_passage_levels" => typical(Ok, |seed| gff.sample(seed)?.first_passage_levels())? / vertices,
        "connected_at_1" => connected(&gff, 1)? / vertices,
        "connected_at_100" => connected(&gff, 100)? / vertices,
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
            best(|seed| model.extend(angles.clone(), seed), |field| field.refine(1.0 / 64.0))?
                / (63 * graph.edge_count()) as f64
        }
        "vortices" => part_of_each(&*model, |field| field.vortices().map(<[_]>::len))? / vertices,
        "vortex_part" => part_of_each(&*model, |field| field.vortex_part().map(<[_]>::len))? / vertices,
        "cluster" | "clusters" | "refine" => {
            let spins = model.sample(1)?.vertex_spins().to_vec();
            let work = |field: Field| match job {
                "cluster" => Ok(field.clusters()?.unions().len()),
                "clusters" => Ok(field.clusters()?.count()),
                _ => Ok(field.refine(graph.lengths().median / 4.0)?.point_count()),
            };
            best(|seed| model.extend(spins.clone(), seed), work)? / vertices
        }
        _ if ["questions:", "levels:", "levels_after_clusters:"].iter().any(|name| job.starts_with(name)) => {
            let count: u32 = job.rsplit(':').next().and_then(|count| count.parse().ok()).unwrap_or(1);
            let ask = |field: &Field, k: u32| match job.starts_with("levels") {
                true => field.first_passage_set(-2.0 * f64::from(k + 1) / f64::from(count)).map(|set| set.length()),
                false => field.at(graph.point(0, Key::new(1).uniform(k.into()))?),
            };
            let prepare = |seed| {
                let field = model.sample(seed)?;
                if job.contains("after_clusters") {
                    field.clusters()?;
                }
                Ok(field)
            };
            best(prepare, |field| (0..count).map(|k| ask(&field, k)).sum::<Result<f64>>())? / f64::from(count)
        }
        names => measured(&*model, names)?,
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [job, graph, rest @ ..] = &arguments[..] else {
        return Err("give a job and a graph, or run benches/run.py".into());
    };
    let (beta, threads) =
        (rest.first().map_or(Ok(1.0), |beta| beta.parse())?, rest.get(1).map_or(Ok(1), |threads| threads.parse())?);
    let model = rest.get(2).map_or("villain", String::as_str);
    let spec = if model.starts_with('{') { serde_json::from_str(model)? } else { ModelSpec::new(model, beta) };
    println!("{:.3}", cablefield::with_threads(threads, || time(job, graph, &spec.at(beta)))??);
    Ok(())
}
