//! Single sites of a model of states: each free vertex in turn chooses, by heat-bath, between its state and another.

use crate::markov::Move;
use crate::states::{States, Tables, sum_over};
use crate::sweep::Sweep;
use cablefield_graph::{BLOCK, Blocks, Vertex};
use cablefield_numerics::{Bits, Key, fill_logistic};
use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub(crate) struct HeatBath;

impl Move<States> for HeatBath {
    fn apply(&mut self, spins: &mut States, _: &mut Sweep, key: Key) {
        let key = key.named("sites");
        let tables = &*spins.tables;
        let states: &mut [AtomicU8] = zerocopy::transmute_mut!(&mut spins.states[..]);
        let held = spins.graph.boundary_mask();
        if let Some(rows) = &tables.plain_rows {
            let gain = |_, _, [new, old, k]: [u8; 3]| {
                rows[usize::from(new % 128)][usize::from(k % 128)] - rows[usize::from(old % 128)][usize::from(k % 128)]
            };
            return tables.shifts.for_each(|piece| visit(tables, states, piece, held, key, gain));
        }
        // A self-loop is listed twice, and moves with its vertex.
        let gain = |kernel, is_loop, [new, old, k]: [u8; 3]| match is_loop {
            true => tables.field(kernel, [new, old], k),
            false => tables.at(kernel, new, k) - tables.at(kernel, old, k),
        };
        tables.shifts.for_each(|piece| visit(tables, states, piece, held, key, gain));
    }
}

/// `gain` is what an edge adds to the log-odds of a new state against the old: from its kernel, whether it is a loop, and
/// the two states with that of its other end.
#[inline(never)]
fn visit(
    tables: &Tables,
    states: &[AtomicU8],
    piece: Range<Vertex>,
    held: &Bits,
    key: Key,
    gain: impl Fn(u32, bool, [u8; 3]) -> f64,
) {
    let count = tables.count as u8;
    let mut thresholds = [0.0; BLOCK];
    for first in piece.clone().step_by(BLOCK) {
        let block = first..piece.end.min(first + BLOCK);
        fill_logistic(&mut thresholds[..block.len()], key.with(first as u64));
        let mut offers = key.named("offers").with(first as u64).stream();
        // The even vertices come first, so that on a lattice none waits for the one before it.
        for start in [first, first + 1] {
            for vertex in (start..block.end).step_by(2) {
                // The offer is as likely as the way back.
                let old = states[vertex].load(Relaxed);
                let offer = (((offers.bits() >> 32) * u64::from(count - 1)) >> 32) as u8;
                let new = offer + u8::from(offer >= old);
                let term = |&[other, kernel]: &[u32; 2]| {
                    gain(kernel, other as usize == vertex, [new, old, states[other as usize].load(Relaxed)])
                };
                let prior = tables.log_law[usize::from(new)] - tables.log_law[usize::from(old)];
                let odds = sum_over(tables.around(vertex), prior - thresholds[vertex % BLOCK], term);
                let change = (old ^ new) & u8::from((odds > 0.0) & !held.contains(vertex)).wrapping_neg();
                states[vertex].store(old ^ change, Relaxed);
            }
        }
    }
}
