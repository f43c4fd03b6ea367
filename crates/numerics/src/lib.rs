//! What the rest of cablefield computes with: keyed random streams, vector maths, transforms, sparse factorisation
//! and error analysis. Nothing here knows of graphs or fields.

pub mod bits;
pub mod cholesky;
pub mod columns;
pub mod dense;
pub mod doubt;
mod error;
pub mod fourier;
pub mod gamma;
mod gamma_draws;
pub mod goodness;
mod lanes;
pub mod memory;
mod random;
pub mod series;
pub mod simd;
mod stop;
mod sums;
pub mod threads;
pub mod transform;
pub mod unwind;
pub mod vector;

pub use bits::Bits;
pub use error::{Error, Result};
pub use gamma_draws::draw_gammas;
pub use lanes::{Lanes, add_normals, fill_logistic};
pub use random::{Key, Stream, bits_x8, fresh_seed, unit_interval};
pub use stop::Stop;
pub use sums::{inner_product, sum, sum_of};
