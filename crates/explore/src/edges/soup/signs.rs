//! The Brownian path ±√(2L) of a soup of intensity ½, as far as the soup has been revealed.
//!
//! Each cluster that has a vertex or a knot gets a fair sign, and one that has a vertex of the boundary the sign +. Between
//! the first and the last zero of a gap the path is a free bridge from 0 to 0, and elsewhere it keeps its sign.

use super::SoupEdges;
use super::history::History;
use crate::edges::revealed::{Knots, Revealed};
use crate::edges::{HEAD, TAIL};
use cablefield_bridge::Band;
use cablefield_graph::{Slotted, Spot};
use cablefield_numerics::{Key, memory};
use rustc_hash::FxHashSet;

const SIGNS: [Band; 2] = [Band { low: 0.0, ..Band::ALL }, Band { high: 0.0, ..Band::ALL }];

impl SoupEdges {
    /// The heights at the vertices, whose clusters have these `labels`.
    pub(super) fn signed_heights(&self, labels: &[u32], key: Key) -> Vec<f64> {
        let boundary = self.vertices.graph.boundary();
        let held = FxHashSet::from_iter(boundary.iter().map(|&(vertex, _)| labels[vertex]));
        let key = key.named("vertices");
        let height = |(&occupation, label): (&f64, &u32)| {
            let is_negative = key.bits((*label).into()) & 1 == 1 && !held.contains(label);
            signed_root(occupation, is_negative)
        };
        let mut heights = memory::collect(self.vertices.values.iter().zip(labels).map(height));
        boundary.iter().for_each(|&(vertex, value)| heights[vertex] = value);
        heights
    }

    /// What is known between those `heights`.
    pub(super) fn signed_path(&self, heights: &[f64], key: Key) -> Revealed {
        let sign_at = |vertex: usize| (heights[vertex] != 0.0).then_some(usize::from(heights[vertex] < 0.0));
        let explorations = self.explorations(SIGNS, sign_at);
        let knots = self.knots(|edge, history, knots| {
            let ends = self.vertices.graph.ends(edge).map(|end| heights[end]);
            write_signed_knots(history, ends, key.named("edges").with(edge.index() as u64), knots);
        });
        // Another field from the same soup and key draws afresh, if more has been revealed since.
        let key = key.named("cables").with(knots.spots.len() as u64);
        Revealed { explorations, knots, ..Revealed::nothing(key, SIGNS.len() as u64) }
    }
}

fn signed_root(occupation: f64, is_negative: bool) -> f64 {
    let root = (2.0 * occupation).sqrt();
    if is_negative { -root } else { root }
}

/// Adds the knots of one edge of the path ±√(2L), which has these heights at its ends. Its zeros are knots too.
fn write_signed_knots(history: &History, [tail, head]: [f64; 2], key: Key, knots: &mut Knots) {
    let last_broken = history.0.range(..HEAD).rfind(|(_, knot)| knot.inside.zeros().is_some()).map(|(&spot, _)| spot);
    let mut is_negative = tail < 0.0;
    let mut signs = key.stream();
    for ((&spot, knot), &next) in history.0.iter().zip(history.0.keys().skip(1)) {
        let height = if spot == TAIL { tail } else { signed_root(knot.value, is_negative) };
        let band = SIGNS[usize::from(is_negative)];
        let Some([first, last]) = knot.inside.zeros() else {
            knots.push(spot, band, &[&[height]]);
            continue;
        };
        is_negative = if Some(spot) == last_broken { head < 0.0 } else { signs.bits() & 1 == 1 };
        // Knots must be at different places. A zero is at one that is taken if that is a zero boundary, or by rounding.
        let is_inside = |zero: Spot| spot < zero && zero < next;
        knots.push(spot, if is_inside(first) { band } else { Band::ALL }, &[&[height]]);
        if is_inside(first) && first < last {
            knots.push(first, Band::ALL, &[&[0.0]]);
        }
        if is_inside(last) {
            knots.push(last, SIGNS[usize::from(is_negative)], &[&[0.0]]);
        }
    }
    knots.push(HEAD, Band::ALL, &[&[head]]);
}
