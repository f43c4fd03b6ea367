//! What the rest of cablefield knows of a chain: how it starts, what a sweep is, and how to read it.

use crate::{Parts, State, Traffic};
use cablefield_numerics::{Error, Key, Result, invalid};
use std::sync::Arc;

/// A sequence of vertex values. An exact sampler is a chain too.
///
/// The trait is sealed: chains come from [`Model::chain`](crate::Model::chain).
pub trait Chain: Send + crate::sealed::Sealed {
    /// Moves on by one sweep, with the draws of `key`.
    fn step(&mut self, key: Key);

    /// The present spins, as the chain holds them. Unlike [`Chain::values`], this copies nothing.
    fn state(&self) -> State<'_>;

    /// The present spins, as users see them: [`Kind::width`](crate::Kind::width) numbers for each vertex in turn.
    fn values(&self) -> Vec<f64>;

    /// For a loop soup, what its present loops do between the vertices.
    fn traffic(&self) -> Option<Arc<Traffic>> {
        None
    }

    /// All that it needs to go on, bit for bit, from [`Start::Saved`].
    fn save(&self) -> Vec<u8>;

    /// Whether each step is an independent, exact sample.
    fn is_exact(&self) -> bool {
        false
    }

    /// As [`Chain::step`], and returns an estimate of |Σ σ_x|² from the clusters, if they give a better one than the
    /// spins do.
    fn step_and_estimate(&mut self, key: Key) -> Option<f64> {
        self.step(key);
        None
    }

    /// The spin wave and the vortex part of the present angles, if the last sweep ended by drawing that spin wave. They
    /// then cost half a solve.
    fn parts(&self) -> Option<Parts> {
        None
    }
}

/// Where a chain starts. The boundary always has its own values.
#[derive(Clone, Copy, Debug)]
pub enum Start<'a> {
    /// All spins aligned: with the first of the boundary, if there is one.
    Cold,
    /// Independent spins, as at β = 0, drawn with this key. Heights are uniform in a range around the boundary's.
    Hot(Key),
    /// All spins equal to this one.
    Aligned(&'a [f64]),
    /// These values.
    Values(&'a [f64]),
    /// Where a chain of the same model and update was when it was [saved](Chain::save).
    Saved(&'a [u8]),
}

/// What one sweep of a chain does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Update {
    /// Reflections at right angles, and whatever else the model, its graph and its boundary need in the cold.
    #[default]
    Auto,
    /// The paper's algorithm alone: one reflection of all clusters. It stalls in the cold.
    Clusters,
    /// Reflections of single clusters, as many as cover the graph about once. It stalls in the cold.
    Wolff,
    /// Parallel tempering: [`Update::Auto`] at many temperatures, up to disorder, which trade their spins. It goes
    /// between phases that nothing else connects, at the cost of a sweep for each temperature.
    Tempering,
}

impl Update {
    const ALL: [Self; 4] = [Self::Auto, Self::Clusters, Self::Wolff, Self::Tempering];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Clusters => "clusters",
            Self::Wolff => "wolff",
            Self::Tempering => "tempering",
        }
    }
}

impl std::str::FromStr for Update {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|update| update.name() == name);
        found.ok_or_else(|| invalid!("unknown update '{name}': choose auto, clusters, wolff or tempering"))
    }
}
