//! The observables of a point x, among them both sides of the paper's identities:
//!
//! ```text
//! k = 1:  ⟨cos θ_x⟩  = E[cos θ_x;  x ↔ ∂]               ≤ P(x ↔ ∂)
//! k = 2:  ⟨cos 2θ_x⟩ = E[cos 2θ_x; x ↔₊ ∂ and x ↔₋ ∂]   ≤ P(both)
//! ```
//!
//! Both bonds of k = 2 are questions about one field, so they come from one path. Angles are measured from the boundary
//! vertex nearest to x, or from the point `from`, which then takes the boundary's place. Each observable here can be had
//! at x, in the mean around x, as a profile or as a map.

mod constants;
mod requirements;
mod translated;

use super::entry::Rows;
use super::levels::{at_each_level, has_one_pass, in_one_pass};
use super::local::Local;
use super::profile::Profile;
use super::unseen::{self, Unseen};
use super::{Estimator, Observable, Reads, Setting, no_spin_wave, origins};
use crate::formula::Formula;
use crate::layout::Quantity;
use crate::{Array, Over};
use cablefield_graph::{Point, Vertex};
use cablefield_numerics::{Bits, Result, ensure};
use constants::Constants;

pub(super) const COS: Observable = Observable {
    name: "cos",
    help: "<cos theta_x>, or <sigma_x . sigma_y>, relative to the boundary vertex nearest to x, or to --from",
    estimator: |setting| estimator(setting, &[Local::Cos]),
};

pub(super) const SIN: Observable =
    Observable { name: "sin", help: "<sin theta_x>", estimator: |setting| estimator(setting, &[Local::Sin]) };

pub(super) const COS2: Observable = Observable {
    name: "cos2",
    help: "<cos 2 theta_x>",
    estimator: |setting| estimator(setting, &[Local::CosTimes(2)]),
};

/// It is the row of every higher k too.
pub(super) const COS3: Observable =
    Observable { name: "cos3", help: "<cos 3 theta_x>, and likewise cos4, cos5 and so on", estimator: higher_cosine };

pub(super) const VORTEX_FACTOR: Observable = Observable {
    name: "vortex_factor",
    help: "<cos v_x> for Villain's vortex part v: cos is this times the free field's",
    estimator: |setting| estimator(setting, &[Local::VortexFactor]),
};

pub(super) const CONNECTED: Observable = Observable {
    name: "connected",
    help: "the chance that x is joined to the boundary, or to --from, in its half circle, sign or state",
    estimator: connected,
};

pub(super) const DOUBLY_CONNECTED: Observable = Observable {
    name: "doubly_connected",
    help: "the chance that it is joined in both half circles at +-pi/4",
    estimator: |setting| estimator(setting, &[Local::DoublyConnected]),
};

pub(super) const COS_CONNECTED: Observable = Observable {
    name: "cos_connected",
    help: "E[cos theta_x; connected]: it equals cos, with less noise, and is refused where it would not",
    estimator: |setting| estimator(setting, &[Local::CosConnected]),
};

pub(super) const COS2_CONNECTED: Observable = Observable {
    name: "cos2_connected",
    help: "E[cos 2 theta_x; doubly connected]: likewise for cos2",
    estimator: |setting| estimator(setting, &[Local::Cos2Connected]),
};

pub(super) const COS_RATIO: Observable = Observable {
    name: "cos_ratio",
    help: "cos / connected",
    estimator: |setting| estimator(setting, &[Local::CosConnected, Local::Connected]),
};

pub(super) const COS2_RATIO: Observable = Observable {
    name: "cos2_ratio",
    help: "cos2 / doubly_connected",
    estimator: |setting| estimator(setting, &[Local::Cos2Connected, Local::DoublyConnected]),
};

pub(super) const MAGNETISATION: Observable = Observable {
    name: "magnetisation",
    help: "in a dilute model, P(colour 1) - P(colour 2) at x; with --from, <sigma_x . sigma_y>",
    estimator: |setting| estimator(setting, &[Local::Magnetisation]),
};

pub(super) const TWO_VALUED: Observable = Observable {
    name: "two_valued",
    help: "the chance that x is in the two-valued set of --band",
    estimator: |setting| estimator(setting, &[Local::TwoValued]),
};

/// A chain's angles are multiples of 2⁻³² turns, which a larger k would begin to see.
const HIGHEST_RATE: u32 = 1_000_000;

/// The k ≥ 3 in a name like `cos5`.
pub(super) fn higher_rate(name: &str) -> Option<u64> {
    let rate: u64 = name.strip_prefix("cos")?.parse().ok()?;
    (rate >= 3 && name == format!("cos{rate}")).then_some(rate)
}

fn higher_cosine(setting: &Setting) -> Result<Estimator> {
    let rate = higher_rate(setting.name).unwrap_or(u64::MAX);
    ensure!(rate <= HIGHEST_RATE.into(), "the highest multiple of the angle is cos{HIGHEST_RATE}");
    estimator(setting, &[Local::CosTimes(rate as u32)])
}

fn connected(setting: &Setting) -> Result<Estimator> {
    let each = at_each_level(setting, |setting| estimator(setting, &[Local::Connected]))?;
    if setting.options.profile || !has_one_pass(setting, setting.probe.origin()) {
        return Ok(each);
    }
    let points = match origins::around(setting)? {
        Some(vertices) => vertices.into_iter().map(Point::Vertex).collect(),
        None => vec![setting.x()],
    };
    Ok(in_one_pass(setting, each, move |snapshot, levels| {
        let entries = snapshot.entry_levels()?.at_all(&points)?;
        let share =
            |&level: &f64| entries.iter().filter(|&&entry| entry >= level).count() as f64 / entries.len() as f64;
        Ok(levels.iter().map(share).collect())
    }))
}

/// The estimator of the mean of one part, or of the ratio of two.
fn estimator(setting: &Setting, parts: &[Local]) -> Result<Estimator> {
    parts.iter().try_for_each(|&part| requirements::check(part, setting))?;
    let constants = Constants::new(setting, parts);
    let mut estimator = if setting.options.profile {
        let Profile { distances, shells, convention, since } = Profile::new(setting)?;
        let array = Array::new(setting.name, Over::Distance, distances);
        let estimator = over_shells(setting, parts, &constants, &array.keys, shells)?;
        Estimator { array: Some(array), conventions: vec![convention], since, ..estimator }
    } else if let Some(vertices) = origins::around(setting)? {
        over_shells(setting, parts, &constants, &[setting.name.to_string()], vec![vertices])?
    } else {
        at_x(setting, parts, &constants)?
    };
    if mapped(setting, parts).is_some() {
        let vertices = setting.graph().vertex_count();
        let fixed = (0..vertices).filter(|&vertex| constants.contains(vertex.into()));
        estimator.map = Some(Bits::from_indices(vertices, fixed));
    }
    if uses_reference(setting, parts[0]) {
        let reference = setting.probe.reference(setting.model);
        estimator.conventions.extend(reference.convention.clone());
        estimator.since = estimator.since.max(reference.since);
    }
    Ok(estimator)
}

fn uses_reference(setting: &Setting, local: Local) -> bool {
    let is_absolute = match local {
        Local::TwoValued | Local::Magnetisation => true,
        Local::Connected => setting.probe.level.is_some(),
        _ => false,
    };
    setting.probe.from.is_empty() && !is_absolute
}

/// What a map has at each vertex, if one is asked for. A ratio has none.
fn mapped(setting: &Setting, parts: &[Local]) -> Option<Local> {
    (setting.options.map && parts.len() == 1).then_some(parts[0])
}

fn formula(parts: &[Local]) -> Formula {
    if parts.len() == 2 { Formula::Ratio } else { Formula::Mean }
}

fn is_chance(parts: &[Local]) -> bool {
    matches!(parts, [Local::Connected | Local::DoublyConnected | Local::TwoValued])
}

/// Pushes the row that has what `read` gives for each part.
fn push_row(rows: &mut Rows, parts: &[Local], read: impl Fn(Local) -> Result<f64>) -> Result<()> {
    match *parts {
        [top, bottom] => rows.push(&[read(top)?, read(bottom)?]),
        _ => rows.push(&[read(parts[0])?]),
    }
    Ok(())
}

fn at_x(setting: &Setting, parts: &[Local], constants: &Constants) -> Result<Estimator> {
    let x = setting.x();
    let is_event = is_chance(parts);
    let quantities = vec![Quantity {
        is_event,
        is_fixed: constants.contains(x),
        // All changes of an event are of one size, so those that were seen speak for those that were not.
        unseen: if is_event { Vec::new() } else { Hazards::new(setting, parts).for_mean_over(1) },
        ..Quantity::new(setting.name, formula(parts))
    }];
    let shell = if let Point::Vertex(vertex) = x { Some(vec![vertex]) } else { None };
    if let Some(better) = improved(setting, parts, shell.as_slice(), &quantities)? {
        return Ok(better);
    }
    let mapped = mapped(setting, parts);
    let parts = parts.to_vec();
    Ok(Estimator::new(quantities, Reads::Field, move |snapshot, rows| {
        push_row(rows, &parts, |local| local.at(snapshot, x))?;
        if let Some(local) = mapped {
            rows.push_map(&snapshot.everywhere(local)?);
        }
        Ok(())
    }))
}

/// The estimator of the mean over each of some sets of vertices, which have these keys.
fn over_shells(
    setting: &Setting,
    parts: &[Local],
    constants: &Constants,
    keys: &[String],
    shells: Vec<Vec<Vertex>>,
) -> Result<Estimator> {
    let hazards = Hazards::new(setting, parts);
    let quantity = |(key, shell): (&String, &Vec<Vertex>)| Quantity {
        is_fixed: shell.iter().all(|&vertex| constants.contains(vertex.into())),
        unseen: hazards.for_mean_over(shell.len()),
        ..Quantity::new(key, formula(parts))
    };
    let quantities: Vec<Quantity> = keys.iter().zip(&shells).map(quantity).collect();
    if let Some(better) = improved(setting, parts, &shells, &quantities)? {
        return Ok(better);
    }
    let mapped = mapped(setting, parts);
    let parts = parts.to_vec();
    Ok(Estimator::new(quantities, Reads::Field, move |snapshot, rows| {
        for shell in &shells {
            push_row(rows, &parts, |local| {
                let values = snapshot.everywhere(local)?;
                Ok(shell.iter().map(|&vertex| values[vertex]).sum::<f64>() / shell.len() as f64)
            })?;
        }
        if let Some(local) = mapped {
            rows.push_map(&snapshot.everywhere(local)?);
        }
        Ok(())
    }))
}

/// An estimator of the `plain` quantities that uses more of the field, if there is one. An x inside an edge has no shell.
fn improved(
    setting: &Setting,
    parts: &[Local],
    shells: &[Vec<Vertex>],
    plain: &[Quantity],
) -> Result<Option<Estimator>> {
    let &[local] = parts else { return Ok(None) };
    let options = setting.options;
    let is_x_alone = !options.profile && !options.map && options.around.is_none();
    if !shells.is_empty()
        && let Some(estimator) = translated::estimator(setting, local, shells, plain)
    {
        return Ok(Some(estimator));
    }
    match no_spin_wave::Cosine::of(local) {
        Some(cosine) if is_x_alone => no_spin_wave::at_point(setting, cosine, &plain[0]),
        Some(cosine) if !shells.is_empty() => no_spin_wave::in_box(setting, cosine, shells, plain),
        _ => Ok(None),
    }
}

/// The rare events that change an observable of a point at many vertices at once.
struct Hazards<'a> {
    /// Those that change it at all of them.
    global: Vec<Unseen>,
    flips: &'a unseen::Flips,
}

impl<'a> Hazards<'a> {
    fn new(setting: &Setting<'a>, parts: &[Local]) -> Self {
        let mut hazards = Self::with_no_origin(setting);
        if parts == [Local::VortexFactor] {
            // No spin wave moves it, so a vortex that was not seen may outweigh all that was.
            let chance = unseen::vortices::chance_of_any(setting.graph(), setting.model.beta());
            hazards.global.push(Unseen::of_size(2.0, chance));
        }
        if let Some(&from) = setting.probe.from.first() {
            // The origin alone may be cut off, or flip.
            hazards.global.push(if is_chance(parts) {
                Unseen::times_mean(1.0, 1.0)
            } else {
                Unseen::times_mean(2.0, unseen::flip_of_point(setting.model, from))
            });
        }
        hazards
    }

    fn with_no_origin(setting: &Setting<'a>) -> Self {
        let flips = setting.probe.flips(setting.model);
        let global = vec![Unseen::of_size(2.0, unseen::other_sector(setting.model)), Unseen::of_size(1.0, flips.phase)];
        Self { global, flips }
    }

    /// The events for a mean over this many vertices. A flip changes the sign of the mean at those that it takes.
    fn for_mean_over(&self, vertices: usize) -> Vec<Unseen> {
        let flips = self.flips.sets.iter().map(|flip| {
            let share = (flip.vertices / vertices as f64).min(1.0);
            Unseen::times_mean(2.0 * share, flip.chance)
        });
        unseen::greatest(self.global.iter().copied().chain(flips))
    }
}
