//! The observables of a point x, among them both sides of the paper's identities:
//!
//! ```text
//! k = 1:  ⟨cos θ_x⟩  = E[cos θ_x;  x ↔ ∂]               ≤ P(x ↔ ∂)
//! k = 2:  ⟨cos 2θ_x⟩ = E[cos 2θ_x; x ↔₊ ∂ and x ↔₋ ∂]   ≤ P(both)
//! ```
//!
//! Both bonds of k = 2 are questions about one field, so they come from one path. With no boundary, a second point
//! takes its place, and angles are measured from the angle there.

use super::snapshot::Bond;
use super::{Formula, Observable, Probe, Snapshot};
use crate::RunOptions;
use cablefield_graph::{Point, Ruler, Vertex};
use cablefield_numerics::vector::cosines;
use cablefield_numerics::{Result, ensure};
use cablefield_sample::{Bridges, Kind, Model, State};
use std::f64::consts::FRAC_PI_2;

/// A network's profile has this many shells, unless their radii are given.
const SHELLS: usize = 16;

/// Reads an observable of a point at x, or as a mean over a shell.
type Reading = Box<dyn Fn(&Snapshot, Local) -> Result<f64> + Send + Sync>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Local {
    Cos,
    Sin,
    Cos2,
    Connected,
    DoublyConnected,
    CosConnected,
    Cos2Connected,
    TwoValued,
    Magnetisation,
}

impl Local {
    pub const COUNT: usize = 9;

    /// The observable of this name, or the numerator and the denominator of a ratio.
    pub fn parts_of(name: &str) -> Option<&'static [Self]> {
        Some(match name {
            "cos" => &[Self::Cos],
            "sin" => &[Self::Sin],
            "cos2" => &[Self::Cos2],
            "connected" => &[Self::Connected],
            "doubly_connected" => &[Self::DoublyConnected],
            "cos_connected" => &[Self::CosConnected],
            "cos2_connected" => &[Self::Cos2Connected],
            "cos_ratio" => &[Self::CosConnected, Self::Connected],
            "cos2_ratio" => &[Self::Cos2Connected, Self::DoublyConnected],
            "two_valued" => &[Self::TwoValued],
            "magnetisation" => &[Self::Magnetisation],
            _ => return None,
        })
    }

    /// It is a value of the spin at x if x is joined in all these ways, and else 0. With no value, it is 1.
    fn recipe(self) -> (&'static [Bond], Option<Self>) {
        match self {
            Self::Connected => (&[Bond::Plain], None),
            Self::DoublyConnected => (&[Bond::Left, Bond::Right], None),
            Self::TwoValued => (&[Bond::TwoValued], None),
            Self::CosConnected => (&[Bond::Plain], Some(Self::Cos)),
            Self::Cos2Connected => (&[Bond::Left, Bond::Right], Some(Self::Cos2)),
            Self::Cos | Self::Sin | Self::Cos2 | Self::Magnetisation => (&[], Some(self)),
        }
    }

    /// The k and the φ with which it is cos(kθ + φ).
    fn wave(self, snapshot: &Snapshot) -> Result<[f64; 2]> {
        let rate = if self == Self::Cos2 { 2.0 } else { 1.0 };
        Ok([rate, -rate * snapshot.reference()? - if self == Self::Sin { FRAC_PI_2 } else { 0.0 }])
    }

    /// Its value at every vertex.
    pub(super) fn at_vertices(self, snapshot: &Snapshot) -> Result<Vec<f64>> {
        let ((bonds, value), vertices) = (self.recipe(), snapshot.model.graph().vertex_count());
        let mut values = match (value, snapshot.chain.state()) {
            (None, _) => vec![1.0; vertices],
            (Some(wave), State::Angles(_) | State::Heights(_)) => {
                let ([rate, phase], mut values) = (wave.wave(snapshot)?, snapshot.chain.values());
                cosines(&mut values, rate, phase);
                values
            }
            (Some(Self::Cos), State::Vectors(parts)) => {
                let mut values = vec![0.0; vertices];
                for (part, along) in parts.iter().zip(snapshot.reference_spin(parts)?) {
                    values.iter_mut().zip(part).for_each(|(value, own)| *value += along * own);
                }
                values
            }
            (Some(value), _) => (0..vertices).map(|x| value.at(snapshot, x.into())).collect::<Result<_>>()?,
        };
        for &bond in bonds {
            let mut kept = vec![0.0; vertices];
            snapshot.connection(bond)?.vertices().for_each(|vertex| kept[vertex] = values[vertex]);
            values = kept;
        }
        Ok(values)
    }

    pub fn at(self, snapshot: &Snapshot, x: Point) -> Result<f64> {
        let (bonds, value) = self.recipe();
        for &bond in bonds {
            if !snapshot.connection(bond)?.contains(x)? {
                return Ok(0.0);
            }
        }
        match (value, snapshot.chain.state()) {
            (None, _) => Ok(1.0),
            (Some(Self::Cos), State::Vectors(parts)) => snapshot.cosine(parts, x),
            (Some(Self::Magnetisation), _) => {
                let (kind, own, other) = (snapshot.model.kind(), snapshot.value(x)?, snapshot.reference()?);
                Ok(match snapshot.probe.from[..] {
                    [] => f64::from(own == 1.0) - f64::from(own == 2.0 || own == -1.0),
                    _ if kind.is_vacant(own) || kind.is_vacant(other) => 0.0,
                    _ => {
                        if own == other {
                            1.0
                        } else {
                            kind.simplex_cosine()
                        }
                    }
                })
            }
            (Some(wave), _) => {
                let [rate, phase] = wave.wave(snapshot)?;
                Ok((rate * snapshot.value(x)? + phase).cos())
            }
        }
    }

    /// Fails if the model's spins do not have it.
    fn check_kind(self, model: &dyn Model) -> Result<()> {
        let (kind, is_double) = (model.kind(), matches!(self, Self::DoublyConnected | Self::Cos2Connected));
        let (applies, others) = match kind {
            Kind::Heights => (!is_double && self != Self::CosConnected, "two_valued, or connected with --level"),
            Kind::Angles | Kind::Vectors { width: 2, isotropic: true } => (true, "cos or connected"),
            Kind::Vectors { isotropic, .. } => (
                matches!(self, Self::Cos | Self::Connected) || (isotropic && self == Self::CosConnected),
                "cos or connected",
            ),
            Kind::States { dilute: true, .. } => (self == Self::Connected, "magnetisation, occupation or connected"),
            Kind::States { .. } => (self == Self::Connected, "occupation or connected"),
        };
        let applies = if self == Self::Magnetisation { kind.is_vacant(0.0) } else { applies };
        ensure!(applies, "it is not defined for the {} of {}: try {others}", kind.name(), model.name());
        if let (Bridges::Bonds(Some(weight)), true) = (model.bridges(), is_double) {
            let [shortest, longest] =
                [model.graph().lengths().min, model.graph().lengths().max].map(|length| length / model.beta());
            let steps = (4.0 * (longest / shortest).ln()).ceil().max(0.0);
            (0..=steps as u32).try_for_each(|k| {
                weight.check_two_axes(shortest * (longest / shortest).powf(f64::from(k) / steps.max(1.0)))
            })?;
        }
        Ok(())
    }

    /// Fails if it has no meaning here, or is zero by construction.
    fn check(self, model: &dyn Model, options: &RunOptions, probe: &Probe) -> Result<()> {
        self.check_kind(model)?;
        let (boundary, to_boundary) = (model.graph().boundary(), probe.from.is_empty());
        ensure!(probe.from.len() <= 1, "it is relative to one point, and --from names {}", probe.from.len());
        ensure!(
            !to_boundary || !boundary.is_empty(),
            "it is zero by symmetry on a graph with no boundary: give --from POINT to measure between two points, or --boundary"
        );
        match (self, model.kind()) {
            (Self::Connected, Kind::Heights) if probe.level.is_none() => {
                let on_zero =
                    |point: &Point| matches!(point, &Point::Vertex(vertex) if boundary.contains(&(vertex, 0.0)));
                ensure!(
                    if to_boundary {
                        boundary.iter().any(|entry| entry.1 != 0.0)
                    } else {
                        !probe.from.iter().any(on_zero)
                    },
                    "it is zero by construction, since no sign cluster reaches a point where the field is 0: \
                     give --level to ask about a first passage set, or --from a free point, or try two_valued or one_arm"
                );
                ensure!(
                    !to_boundary || !(options.profile || options.map),
                    "each vertex has its own sign, so a map or profile of it needs --level or --from"
                );
            }
            (Self::CosConnected | Self::Cos2Connected, _) => {
                ensure!(probe.level.is_none(), "it is about half circles, so it takes no --level");
            }
            _ => {}
        }
        super::clusters::check_origin(model, probe, self == Self::Connected, self == Self::TwoValued)
    }
}

/// The observable at x, or one for each shell of a profile.
pub(super) fn observables(
    name: &str,
    parts: &'static [Local],
    model: &dyn Model,
    options: &RunOptions,
    probe: &Probe,
) -> Result<Vec<Observable>> {
    parts.iter().try_for_each(|part| part.check(model, options, probe))?;
    let build = |name: &str, value: Reading| match *parts {
        [top, bottom] => Observable::derived(
            name,
            move |snapshot| Ok([value(snapshot, top)?, value(snapshot, bottom)?]),
            Formula::Ratio,
        ),
        _ => Observable::mean(name, move |snapshot| value(snapshot, parts[0])),
    };
    if !options.profile {
        let (x, is_event) =
            (probe.at(model), matches!(parts, [Local::Connected | Local::DoublyConnected | Local::TwoValued]));
        return Ok(vec![Observable {
            is_event,
            ..build(name, Box::new(move |snapshot, local| local.at(snapshot, x)))
        }]);
    }
    let shell_mean = |(radius, vertices): (f64, Vec<Vertex>)| {
        let mean = move |snapshot: &Snapshot, local| {
            let values = snapshot.everywhere(local)?;
            Ok(vertices.iter().map(|&vertex| values[vertex]).sum::<f64>() / vertices.len() as f64)
        };
        build(&format!("{name}({radius})"), Box::new(mean))
    };
    Ok(shells(model, options, probe)?.into_iter().map(shell_mean).collect())
}

/// The chance of each state at x.
pub(super) fn occupations(model: &dyn Model, probe: &Probe) -> Result<Vec<Observable>> {
    ensure!(
        model.kind().states().next().is_some(),
        "it is about states, and {} has {}",
        model.name(),
        model.kind().name()
    );
    let x = probe.at(model);
    let chance = |state: f64| {
        Observable::event(&format!("occupation({state})"), move |snapshot| Ok(snapshot.value(x)? == state))
    };
    Ok(model.kind().states().map(chance).collect())
}

/// The vertices by their distance from `from` or from the boundary. On a graph with edges of one length a shell has
/// those at exactly its radius; otherwise those beyond the radius before.
fn shells(model: &dyn Model, options: &RunOptions, probe: &Probe) -> Result<Vec<(f64, Vec<Vertex>)>> {
    let (graph, lengths) = (model.graph(), model.graph().lengths());
    let distances = match probe.from.first() {
        Some(&from) => {
            Ruler::new(graph, from).map(|ruler| (0..graph.vertex_count()).map(|vertex| ruler.to(vertex)).collect())?
        }
        None => graph.distances_to_boundary(),
    };
    let farthest = distances.iter().copied().filter(|distance| distance.is_finite()).fold(0.0, f64::max);
    let (is_even, mut radii) = (lengths.min == lengths.max, options.radius.clone());
    if radii.is_empty() {
        let steps = (farthest / lengths.min - 1e-9).ceil();
        // Every distance up to 32 steps, and from there steps of a tenth.
        let growing = std::iter::successors(Some(1f64), |&k| Some(if k < 32.0 { k + 1.0 } else { (1.1 * k).ceil() }));
        let width = 10f64.powf((farthest / SHELLS as f64).log10().floor() - 1.0);
        radii = match is_even {
            true => growing.take_while(|&k| k <= steps).map(|k| k * lengths.min).collect(),
            false => (1..=SHELLS)
                .map(|k| {
                    format!("{:.5e}", (farthest / SHELLS as f64 / width).ceil() * width * k as f64)
                        .parse()
                        .unwrap_or(farthest)
                })
                .collect(),
        };
    }
    radii.sort_by(f64::total_cmp);
    radii.dedup();
    let mut shells: Vec<_> = radii.iter().map(|&radius| (radius, Vec::new())).collect();
    for (vertex, &distance) in distances.iter().enumerate().filter(|(_, distance)| **distance > 0.0) {
        let shell = shells.get_mut(radii.partition_point(|radius| radius * (1.0 + 1e-9) < distance));
        shell
            .filter(|shell| !is_even || distance > shell.0 - lengths.min * (1.0 - 1e-9))
            .into_iter()
            .for_each(|shell| shell.1.push(vertex));
    }
    shells.retain(|shell| !shell.1.is_empty());
    ensure!(!shells.is_empty(), "no vertex is at any of the distances of the profile: the farthest is at {farthest}");
    Ok(shells)
}
