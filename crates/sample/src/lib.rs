//! The law at the vertices: exact samplers, Markov chains and their warm-up.

mod angles;
mod catalogue;
mod gff;
mod kind;
mod model;
mod moments;
mod state;
mod states;
mod sweep;
mod vectors;
mod warm_up;
mod wolff;

pub use angles::{Rotors, Villain, rises};
pub use catalogue::{MODELS, ModelSpec, remarks};
pub use gff::Gff;
pub use kind::{Bridges, Kind, open_bonds};
pub use model::{Chain, Model, Start, Update};
pub use state::State;
pub use states::Jumps;
pub use vectors::Vectors;
pub use warm_up::{WarmUp, Warming, warm_up};
