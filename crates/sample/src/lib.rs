//! The law at the vertices: exact samplers, Markov chains and their warm-up.

mod gff;
mod model;
pub mod moments;
mod villain;
mod warm_up;

pub use gff::Gff;
pub use model::{Chain, Model, Start, State, Update};
pub use villain::{Villain, rises};
pub use warm_up::{WarmUp, Warming, warm_up};
