//! The points of an even mesh on one edge.

use cablefield_graph::Spot;

/// What a store that keeps a leg for each point of a mesh needs for one.
pub const BYTES_A_LEG: f64 = 300.0;

/// The least number of equal parts of an edge that are no longer than `spacing`, give or take rounding.
#[inline(always)]
pub fn parts(length: f64, spacing: f64) -> usize {
    ((length / spacing * (1.0 - 1e-12)).ceil() as usize).max(1)
}

/// The offsets that cut an edge into those parts, without its ends.
pub fn offsets(length: f64, spacing: f64) -> impl Iterator<Item = f64> {
    let parts = parts(length, spacing);
    (1..parts).map(move |k| length * (k as f64 / parts as f64))
}

/// The places at those offsets.
pub fn spots(length: f64, spacing: f64) -> impl Iterator<Item = Spot> {
    offsets(length, spacing).map(move |offset| Spot::at(offset, length))
}
