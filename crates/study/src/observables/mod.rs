//! The table of observables. Each is one [`Observable`], in a file of its own or of its family.

mod arms;
mod clusters;
mod crossing;
mod duality;
mod edge_cosine;
mod energy;
mod entry;
mod face_pairs;
mod heights;
mod helicity;
pub(crate) mod lazy;
mod levels;
mod local;
mod no_spin_wave;
mod occupation;
mod order;
mod origins;
mod own;
mod plan;
mod point;
mod probe;
mod profile;
mod shapes;
mod snapshot;
mod structure_factor;
mod tails;
mod translations;
mod unseen;
mod vortices;

use crate::RunOptions;
use cablefield_sample::{Bridges, Kind, Model};
pub(crate) use duality::Dual;
use entry::{Estimator, Observable, Reads, Setting};
pub(crate) use plan::Plan;
use probe::Probe;
pub use probe::boundary_in_words;
pub(crate) use snapshot::Snapshot;
pub(crate) use unseen::{Unseen, bound_on_effect, error_with_all_events, with_allowance};

const TABLE: &[Observable] = &[
    order::SUSCEPTIBILITY,
    order::BINDER,
    order::CORRELATION_LENGTH,
    structure_factor::STRUCTURE_FACTOR,
    helicity::HELICITY_MODULUS,
    heights::SQUARED_WIDTH,
    heights::ROUGHNESS,
    energy::ENERGY,
    energy::SPECIFIC_HEAT,
    edge_cosine::EDGE_COSINE,
    vortices::VORTEX_DENSITY,
    vortices::VORTEX_CORRELATION,
    duality::VORTEX_VARIANCE,
    point::COS,
    point::SIN,
    point::COS2,
    point::COS3,
    point::VORTEX_FACTOR,
    point::CONNECTED,
    point::DOUBLY_CONNECTED,
    point::COS_CONNECTED,
    point::COS2_CONNECTED,
    point::COS_RATIO,
    point::COS2_RATIO,
    point::MAGNETISATION,
    heights::VARIANCE,
    occupation::OCCUPATION,
    point::TWO_VALUED,
    clusters::TWO_VALUED_LENGTH,
    clusters::ONE_ARM,
    crossing::CROSSING,
    clusters::CLUSTER_SIZE,
    tails::CLUSTER_VOLUME,
    tails::CAPACITY,
    shapes::LARGEST_CLUSTER,
    shapes::CHEMICAL_DISTANCE,
    shapes::WRAPPING,
    clusters::FIRST_PASSAGE_LENGTH,
];

/// The name and the meaning of each observable. M is the sum of the V spins, or of the heights.
pub const OBSERVABLES: [(&str, &str); TABLE.len()] = {
    let mut rows = [("", ""); TABLE.len()];
    let mut row = 0;
    while row < TABLE.len() {
        rows[row] = (TABLE[row].name, TABLE[row].help);
        row += 1;
    }
    rows
};

/// The observables of a run, but for the user's own.
fn names<'a>(model: &dyn Model, options: &'a RunOptions) -> Vec<&'a str> {
    match &options.observe {
        Some(names) => names.iter().map(String::as_str).filter(|&name| name != "none").collect(),
        None => default_names(model, options).to_vec(),
    }
}

/// The observables of a run that names none.
fn default_names(model: &dyn Model, options: &RunOptions) -> &'static [&'static str] {
    let about_points =
        options.at.is_some() || options.around.is_some() || !options.from.is_empty() || options.profile || options.map;
    let has_level = !options.all_levels().is_empty();
    match model.kind() {
        _ if options.has_custom() => &[],
        _ if !options.to.is_empty() => &["crossing"],
        _ if !options.threshold.is_empty() => &["cluster_volume"],
        _ if !options.radius.is_empty() && !options.profile => &["one_arm"],
        _ if model.has_whole_heights() && !has_level && about_points => &["variance"],
        _ if model.has_whole_heights() && !has_level => &["squared_width", "edge_cosine"],
        Kind::Occupations if has_level || options.profile || options.map => &["connected"],
        Kind::Occupations if !options.from.is_empty() => &["occupation", "connected"],
        Kind::Occupations => &["occupation", "cluster_size"],
        Kind::Heights if about_points && options.from.is_empty() && !has_level => match model.bridges() {
            Bridges::Brownian => &["cos", "two_valued"],
            _ => &["cos"],
        },
        Kind::States { dilute: true, .. } if about_points => &["magnetisation", "connected"],
        Kind::States { .. } if about_points && (options.profile || options.map) => &["connected"],
        Kind::States { .. } if about_points => &["occupation", "connected"],
        _ if about_points => &["cos", "connected"],
        _ if has_level => &["first_passage_length"],
        _ => &["susceptibility", "edge_cosine"],
    }
}
