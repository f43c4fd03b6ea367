//! The observables, and the plan of what a run measures.

mod clusters;
mod global;
mod local;
mod snapshot;

use crate::RunOptions;
use crate::formula::Formula;
use cablefield_numerics::{Error, Result, ensure};
use cablefield_sample::{Bridges, Kind, Model, Update};
pub(crate) use global::has_plaquettes;
use local::Local;
pub(crate) use snapshot::{Probe, Snapshot};

/// The name and the meaning of each observable. M is the sum of the V spins, or of the heights.
pub const OBSERVABLES: [(&str, &str); 23] = [
    ("susceptibility", "<|M|^2>/V"),
    ("binder", "<|M|^4>/<|M|^2>^2"),
    ("correlation_length", "the second-moment correlation length of a torus, along its first axis"),
    ("helicity_modulus", "the stiffness of a torus against a twist; it includes beta"),
    ("edge_cosine", "the mean of sigma_x . sigma_y, or cos(theta_x - theta_y), over the edges"),
    ("vortex_density", "the mean size of a plaquette's winding: along the bridges, or else the shortest arcs"),
    ("cos", "<cos theta_x>, or <sigma_x . sigma_y>, relative to the boundary or to --from"),
    ("sin", "<sin theta_x>"),
    ("cos2", "<cos 2 theta_x>"),
    ("connected", "the chance that x is joined to the boundary, or to --from, in its half circle, sign or state"),
    ("doubly_connected", "the chance that it is joined in both half circles at +-pi/4"),
    ("cos_connected", "E[cos theta_x; connected]: it equals cos, with less noise"),
    ("cos2_connected", "E[cos 2 theta_x; doubly connected]: it equals cos2, with less noise"),
    ("cos_ratio", "cos / connected"),
    ("cos2_ratio", "cos2 / doubly_connected"),
    ("magnetisation", "in a dilute model, P(colour 1) - P(colour 2) at x; with --from, <sigma_x . sigma_y>"),
    ("occupation", "the chance of each state at x"),
    ("two_valued", "the chance that x is in the two-valued set of --band"),
    ("two_valued_length", "the length of that set"),
    ("one_arm", "the chance that K_x reaches each --radius"),
    ("crossing", "the chance that one cluster joins --from to --to"),
    ("cluster_size", "the length of K_x"),
    ("first_passage_length", "the length of the first passage set of --level"),
];

/// What one sweep gives an observable: one number, or two for a derived quantity.
pub(crate) type Row = [f64; 2];

type Measure = Box<dyn Fn(&Snapshot) -> Result<Row> + Send + Sync>;

pub(crate) struct Observable {
    pub name: String,
    pub width: usize,
    /// Whether it is 0 or 1.
    pub is_event: bool,
    pub measure: Measure,
    /// The estimate, from the mean row.
    pub derive: Formula,
}

impl Observable {
    fn mean(name: &str, measure: impl Fn(&Snapshot) -> Result<f64> + Send + Sync + 'static) -> Self {
        Self { width: 1, ..Self::derived(name, move |snapshot| Ok([measure(snapshot)?, 0.0]), Formula::Mean) }
    }

    fn event(name: &str, happens: impl Fn(&Snapshot) -> Result<bool> + Send + Sync + 'static) -> Self {
        Self { is_event: true, ..Self::mean(name, move |snapshot| happens(snapshot).map(f64::from)) }
    }

    fn derived(
        name: &str,
        measure: impl Fn(&Snapshot) -> Result<Row> + Send + Sync + 'static,
        derive: Formula,
    ) -> Self {
        Self { name: name.to_string(), width: 2, is_event: false, measure: Box::new(measure), derive }
    }
}

pub(crate) struct Plan {
    pub probe: Probe,
    pub observables: Vec<Observable>,
    pub maps: Vec<(String, Local)>,
    /// Whether a sweep's cluster estimate is wanted.
    pub uses_clusters: bool,
    /// About what a chain and its measuring take.
    pub bytes_a_vertex: f64,
}

impl Plan {
    pub fn new(model: &dyn Model, options: &RunOptions) -> Result<Self> {
        let mut names = options.observe.clone().unwrap_or_else(|| default_names(model, options));
        names.retain(|name| name != "none");
        let (probe, uses_clusters) = (Probe::new(model, options)?, names.iter().any(|name| name == "susceptibility"));
        let spin_bytes = if model.kind() == Kind::Angles { 0.0 } else { 8.0 * model.kind().width() as f64 };
        let bytes_a_vertex = spin_bytes + if options.update == Update::Auto { 26.0 } else { 10.0 };
        let mut plan = Self { probe, observables: Vec::new(), maps: Vec::new(), uses_clusters, bytes_a_vertex };
        for (name, function) in options.custom.clone() {
            plan.observables.push(Observable::mean(&name, move |snapshot| function(snapshot.field())));
        }
        let mut needs_field = !options.custom.is_empty();
        let own = std::mem::take(&mut plan.observables);
        for name in &names {
            let added = match global::named(name, model) {
                Ok(None) => (needs_field = true, plan.add_explored(name, model, options)).1,
                found => found.map(|observable| plan.observables.extend(observable)),
            };
            added.map_err(|error| error.within(format_args!("observable {name}")))?;
        }
        plan.observables.extend(own);
        plan.bytes_a_vertex += if needs_field { 30.0 + spin_bytes } else { 0.0 };
        ensure!(!options.map || !plan.maps.is_empty(), "a map needs an observable of a point, like cos or connected");
        let mut seen = std::collections::HashSet::new();
        for observable in &plan.observables {
            ensure!(seen.insert(&observable.name), "{} is asked for twice", observable.name);
        }
        Ok(plan)
    }

    fn add_explored(&mut self, name: &str, model: &dyn Model, options: &RunOptions) -> Result<()> {
        if let Some(parts) = Local::parts_of(name) {
            self.maps.extend(
                parts.first().filter(|_| options.map && parts.len() == 1).map(|&local| (name.to_string(), local)),
            );
            self.observables.extend(local::observables(name, parts, model, options, &self.probe)?);
            return Ok(());
        }
        if name == "occupation" {
            self.observables.extend(local::occupations(model, &self.probe)?);
            return Ok(());
        }
        let unknown =
            || Error::Unknown(format!("no such observable: choose from {}", OBSERVABLES.map(|row| row.0).join(", ")));
        self.observables.extend(clusters::named(name, model, options, &self.probe)?.ok_or_else(unknown)?);
        Ok(())
    }
}

fn default_names(model: &dyn Model, options: &RunOptions) -> Vec<String> {
    let about_points = options.at.is_some() || !options.from.is_empty() || options.profile || options.map;
    let names: &[&str] = match model.kind() {
        _ if !options.custom.is_empty() => &[],
        _ if !options.to.is_empty() => &["crossing"],
        _ if !options.radius.is_empty() && !options.profile => &["one_arm"],
        Kind::Heights if about_points && options.from.is_empty() && options.level.is_none() => match model.bridges() {
            Bridges::Brownian => &["cos", "two_valued"],
            _ => &["cos"],
        },
        Kind::States { dilute: true, .. } if about_points => &["magnetisation", "connected"],
        Kind::States { .. } if about_points && (options.profile || options.map) => &["connected"],
        Kind::States { .. } if about_points => &["occupation", "connected"],
        _ if about_points => &["cos", "connected"],
        _ if options.level.is_some() => &["first_passage_length"],
        _ => &["susceptibility", "edge_cosine"],
    };
    names.iter().map(ToString::to_string).collect()
}
