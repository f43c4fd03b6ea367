//! The law at the vertices: exact samplers, Markov chains and their warm-up.

mod angles;
mod catalogue;
mod chain;
mod gff;
mod heights;
mod kind;
mod loops;
mod markov;
mod model;
mod moments;
mod numbers;
mod parts;
mod renumbered;
mod state;
mod states;
mod sweep;
mod terrain;
mod updates;
mod vectors;
mod warm_up;

pub use angles::{Rotors, Villain};
pub use catalogue::{MODELS, ModelSpec, NUMBERS, remarks};
pub use chain::{Chain, Start, Update};
pub use gff::Gff;
pub use heights::IntegerGff;
pub use kind::{Bridges, Kind, open_bonds};
pub use loops::{Fate, LoopSoup, Traffic, Urn, Walk, Walks, layers};
pub use model::Model;
pub use moments::{BLOCKS_A_PIECE, add_squared_differences};
pub use parts::{Parts, clear_empty_slots, to_currents, weighted_rises};
pub use state::State;
pub use states::Jumps;
pub use updates::spin_wave_period;
pub use vectors::Vectors;
pub use warm_up::{ChainOptions, Party, Trial, Verdict, Warming, warmed_chain};

mod sealed {
    /// Keeps other crates from implementing a trait, which may then gain methods.
    pub trait Sealed {}
}
