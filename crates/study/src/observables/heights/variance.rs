//! The variance of the height at x, or of its difference from that at `from`.
//!
//! At one point it is ⟨d²⟩ − ⟨d⟩², which assumes nothing of the law. Over many vertices it is a mean of squares, and so
//! needs the mean height at each. That is the harmonic extension of the boundary for the free field with no mass, and
//! for other heights it is known only where a mirror keeps their law.

use super::{require_heights, steps_of_mean};
use crate::formula::Formula;
use crate::layout::Quantity;
use crate::observables::probe::held_value;
use crate::observables::profile::Profile;
use crate::observables::translations::{self, Components, Pairs, Reading};
use crate::observables::unseen::Unseen;
use crate::observables::{Estimator, Observable, Reads, Setting, Snapshot, origins};
use crate::{Array, Over};
use cablefield_graph::{Point, Vertex};
use cablefield_numerics::{Bits, Result, ensure, memory};
use cablefield_sample::{Bridges, Model};

pub(in crate::observables) const VARIANCE: Observable = Observable {
    name: "variance",
    help: "the variance of the height at x, or of its difference from that at --from",
    estimator,
};

/// The ⟨d⟩² of a run is off by about the variance over the number of independent samples, which a linearised error
/// leaves out. That is all the error there is if d takes two values equally often, so this many times it is allowed for.
const SECOND_ORDER: f64 = 4.0;

fn estimator(setting: &Setting) -> Result<Estimator> {
    require_heights(setting)?;
    let Setting { options, probe, .. } = *setting;
    ensure!(probe.from.len() <= 1, "it is relative to one point, and --from names {}", probe.from.len());
    if options.profile {
        ensure!(
            !probe.from.is_empty() || !setting.graph().boundary().is_empty(),
            "a profile needs a place to start on a graph with no boundary: give --from POINT, or --boundary"
        );
        let Profile { distances, shells, convention, .. } = Profile::new(setting)?;
        let array = Array::new(setting.name, Over::Distance, distances);
        let estimator = over_shells(setting, &array.keys, shells)?;
        return Ok(Estimator { array: Some(array), conventions: vec![convention], ..estimator });
    }
    let vertices = if probe.from.is_empty() { origins::of_one_point(setting)? } else { origins::around(setting)? };
    let keys = [setting.name.to_string()];
    match (vertices, setting.x()) {
        (Some(vertices), _) => over_shells(setting, &keys, vec![vertices]),
        (None, Point::Vertex(x)) if origin_of_translations(setting).is_some() => {
            over_shells(setting, &keys, vec![vec![x]])
        }
        (None, x) => at_point(setting, x),
    }
}

fn origin_of_translations(setting: &Setting) -> Option<Vertex> {
    translations::origin(setting).filter(|_| translations::are_differences_invariant(setting))
}

/// Whether the height at x is known, relative to that at `from` if there is one.
fn is_fixed(&Setting { model, probe, .. }: &Setting, x: Point) -> bool {
    let is_held = |point: Point| held_value(model, point).is_some();
    match probe.from.first() {
        Some(&from) => x == from || (is_held(x) && is_held(from)),
        None => is_held(x),
    }
}

/// The vertices at which a map is constant, if one is asked for.
fn fixed_in_map(setting: &Setting) -> Option<Bits> {
    let vertices = setting.graph().vertex_count();
    let fixed = (0..vertices).filter(|&vertex| is_fixed(setting, vertex.into()));
    setting.options.map.then(|| Bits::from_indices(vertices, fixed))
}

fn at_point(setting: &Setting, x: Point) -> Result<Estimator> {
    let deviations = Deviations::new(setting)?;
    let has_map = setting.options.map;
    if has_map {
        check_means_are_known(setting.model)?;
    }
    let quantity = Quantity {
        is_fixed: is_fixed(setting, x),
        unseen: [steps_of_mean(setting, 1), vec![Unseen::times_mean(SECOND_ORDER, 1.0)]].concat(),
        ..Quantity::new(setting.name, Formula::Variance)
    };
    let estimator = Estimator::new(vec![quantity], Reads::Field, move |snapshot, rows| {
        let origin = deviations.at_origin(snapshot)?;
        let difference = deviations.at(snapshot, x)? - origin;
        rows.push(&[difference, difference * difference]);
        if has_map {
            rows.push_map(&deviations.squares(snapshot, origin));
        }
        Ok(())
    });
    Ok(Estimator { map: fixed_in_map(setting), ..estimator })
}

/// The estimator of the mean over each of some sets of vertices, which have these keys.
fn over_shells(setting: &Setting, keys: &[String], shells: Vec<Vec<Vertex>>) -> Result<Estimator> {
    check_means_are_known(setting.model)?;
    let origin = origin_of_translations(setting);
    // A step changes the pairs that have one end in it. So one at a lone origin changes them all.
    let averaged = |shell: &[Vertex]| match origin {
        Some(_) => setting.graph().vertex_count().div_ceil(2),
        None if setting.probe.from.is_empty() => shell.len(),
        None => 1,
    };
    let quantity = |(key, shell): (&String, &Vec<Vertex>)| Quantity {
        is_fixed: shell.iter().all(|&vertex| is_fixed(setting, vertex.into())),
        unseen: steps_of_mean(setting, averaged(shell)),
        ..Quantity::mean(key)
    };
    let quantities = keys.iter().zip(&shells).map(quantity).collect();

    let estimator = if let Some(origin) = origin {
        let reading = Reading::new(setting, origin, &shells);
        Estimator::new(quantities, Reads::Spins, move |snapshot, rows| {
            reading.push(&Pairs::Spins(&Components::of_differences(snapshot.heights())), |_| -2.0, rows);
            Ok(())
        })
    } else {
        let deviations = Deviations::new(setting)?;
        let has_map = setting.options.map;
        Estimator::new(quantities, Reads::Field, move |snapshot, rows| {
            let squares = deviations.squares(snapshot, deviations.at_origin(snapshot)?);
            for shell in &shells {
                rows.push(&[shell.iter().map(|&vertex| squares[vertex]).sum::<f64>() / shell.len() as f64]);
            }
            if has_map {
                rows.push_map(&squares);
            }
            Ok(())
        })
    };
    Ok(Estimator { map: fixed_in_map(setting), ..estimator })
}

/// Fails unless the [`Deviations`] are from the mean.
fn check_means_are_known(model: &dyn Model) -> Result<()> {
    let value = model.graph().only_boundary_value();
    let (is_known, needed) = match model.bridges() {
        Bridges::Massive(_) => (value == Some(0.0), "a boundary at 0"),
        _ if model.is_gaussian() => return Ok(()),
        _ => (value.is_some_and(|value| (2.0 * value).fract() == 0.0), "one boundary value, whole or halfway between"),
    };
    ensure!(
        is_known,
        "with --around, --profile or --map it needs the mean heights, which this model has in closed form only for \
         {needed}: ask for one point, with --at"
    );
    Ok(())
}

/// The heights less a function that is their mean, or else near enough to it that a variance keeps its digits.
struct Deviations {
    /// That function at the vertices.
    centres: Vec<f64>,
    from: Option<Point>,
}

impl Deviations {
    fn new(setting: &Setting) -> Result<Self> {
        let graph = setting.graph();
        let centres = match (setting.model.bridges(), graph.only_boundary_value()) {
            (Bridges::Massive(_), _) => memory::zeros(graph.vertex_count()),
            (_, Some(value)) => memory::filled(value, graph.vertex_count()),
            (_, None) => memory::copy(graph.harmonic_values()?),
        };
        Ok(Self { centres, from: setting.probe.from.first().copied() })
    }

    fn at(&self, snapshot: &Snapshot, point: Point) -> Result<f64> {
        Ok(snapshot.value(point)? - snapshot.model.graph().interpolate(&self.centres, point))
    }

    /// That at `from`, or else 0.
    fn at_origin(&self, snapshot: &Snapshot) -> Result<f64> {
        self.from.map_or(Ok(0.0), |from| self.at(snapshot, from))
    }

    /// At each vertex, the square of its difference from that at the `origin`.
    fn squares(&self, snapshot: &Snapshot, origin: f64) -> Vec<f64> {
        let pairs = snapshot.heights().iter().zip(&self.centres);
        memory::collect(pairs.map(|(height, centre)| (height - centre - origin).powi(2)))
    }
}
