//! Loop soups.

mod urn;

pub use urn::{Fate, Urn, layers};
