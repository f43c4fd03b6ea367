//! Clusters of a model of states that choose between two states.
//!
//! For a pair of states i and j, equal neighbours that have one of the two are joined with probability
//! 1 − p(i,j)/√(p(i,i) p(j,j)). What is left of the weight is a field on each vertex, and each cluster picks i or
//! j by heat-bath in its total. The boundary is part of the field, so a cold cluster can go over from one of its states
//! to another. Between two colours of a dilute model there is no other field, and a boundary of one state holds its
//! clusters as in the paper's sweep.

use crate::Kind;
use crate::markov::Move;
use crate::states::States;
use crate::sweep::{Sweep, open_edges};
use cablefield_bridge::keep_open_by_exponents;
use cablefield_graph::{BlockMask, Blocks, Edge, Graph, Slotted};
use cablefield_numerics::{Bits, Key, Stream, bits, fill_logistic, memory, vectorized};
use fearless_simd::{mask8x64, prelude::*, u8x64};

pub(crate) struct StatePairs {
    /// Whether a dilute model takes two pairs, one with the vacant state and one of colours, and not one uniform pair.
    takes_both_sorts: bool,
    /// The vertices in each state of the present pair.
    members: [Bits; 2],
    odds: Vec<f64>,
}

impl Move<States> for StatePairs {
    fn apply(&mut self, spins: &mut States, sweep: &mut Sweep, key: Key) {
        let mut rng = key.named("pairs").stream();
        let count = spins.tables.count;
        match spins.kind {
            Kind::States { first, dilute: true, .. } if self.takes_both_sorts => {
                let vacant = first.unsigned_abs() as usize;
                let colour = (vacant + 1 + rng.below(count - 1)) % count;
                self.choose_between(spins, sweep, [vacant as u8, colour as u8], key.with(0));
                if count > 2 {
                    self.choose_between(spins, sweep, draw_pair(count, Some(vacant), &mut rng), key.with(1));
                }
            }
            _ => self.choose_between(spins, sweep, draw_pair(count, None, &mut rng), key),
        }
    }
}

/// Two different states of `count`, from those that are not `left_out`.
fn draw_pair(count: usize, left_out: Option<usize>, rng: &mut Stream) -> [u8; 2] {
    let count = count - usize::from(left_out.is_some());
    let first = rng.below(count);
    let second = (first + 1 + rng.below(count - 1)) % count;
    [first, second].map(|k| (k + usize::from(left_out.is_some_and(|out| k >= out))) as u8)
}

impl StatePairs {
    pub fn new(graph: &Graph, takes_both_sorts: bool) -> Self {
        let members = [Bits::new(graph.vertex_count()), Bits::new(graph.vertex_count())];
        Self { takes_both_sorts, members, odds: Vec::new() }
    }

    fn bond(&mut self, spins: &States, sweep: &mut Sweep, pair: [u8; 2], with_boundary: bool, key: Key) {
        let States { graph, tables, states, .. } = spins;
        let members = &mut self.members;
        for (members, state) in members.iter_mut().zip(pair) {
            let ((whole, rest), words) = (states.as_chunks::<64>(), members.words_mut());
            vectorized!(simd => for (word, states) in words.iter_mut().zip(whole) {
                *word = u8x64::load_array_ref(simd, states).simd_eq(state).to_bitmask();
            });
            let last = rest.iter().rev().fold(0, |word, &own| word << 1 | u64::from(own == state));
            words[whole.len()..].fill(last);
            if !with_boundary {
                words.iter_mut().zip(graph.boundary_mask().words()).for_each(|(word, held)| *word &= !held);
            }
        }
        open_edges(graph, key, &mut sweep.open, |block, exponents: &mut Vec<f32>, key, open: &mut BlockMask| {
            let [first, second] = members.each_ref().map(|members| graph.gather_bits(block, members));
            (0..open.len()).for_each(|k| open[k] &= first[0][k] & first[1][k] | second[0][k] & second[1][k]);
            let slots = bits::extent(open).next_multiple_of(64);
            let kernel = |slot| tables.kernel_of.get(Edge::of(block, slot).index()).copied().unwrap_or(0);
            if exponents.len() < slots {
                exponents.resize(slots, tables.closed(0, pair) as f32);
            }
            if !tables.kernel_of.is_empty() {
                bits::for_each(open, |slot| exponents[slot] = tables.closed(kernel(slot), pair) as f32);
            }
            keep_open_by_exponents([&exponents[..slots]; 2], key, open, |slot, u| {
                u.ln() > tables.closed(kernel(slot), pair)
            });
        });
    }

    /// The clusters of a pair of states choose between the two.
    fn choose_between(&mut self, spins: &mut States, sweep: &mut Sweep, pair @ [i, j]: [u8; 2], key: Key) {
        let is_colour =
            |state: u8| matches!(spins.kind, Kind::States { first, dilute: true, .. } if i32::from(state) + first != 0);
        let boundary = spins.graph.boundary();
        let is_symmetric = is_colour(i) && is_colour(j) && boundary.iter().all(|entry| entry.1 == boundary[0].1);
        self.bond(spins, sweep, pair, is_symmetric, key);
        let States { graph, tables, states, .. } = spins;
        let Self { members, odds, .. } = self;
        let either = members[0].words().iter().zip(members[1].words()).map(|(first, second)| first | second);
        if is_symmetric {
            let flipped = sweep
                .toss(graph, graph.boundary_mask(), key)
                .words()
                .iter()
                .zip(either)
                .map(|(heads, either)| heads & either);
            return swap(states, pair, flipped);
        }
        sweep.clusters.relabel(graph, &sweep.open);
        let (labels, count) = std::mem::take(&mut sweep.clusters).into_labels(&Bits::default());
        // A cluster takes i if its log-odds exceed a logistic number.
        memory::reserve(odds, count.saturating_sub(odds.len()));
        odds.resize(count, 0.0);
        fill_logistic(odds, key.named("choices"));
        let prior = tables.log_law[usize::from(i)] - tables.log_law[usize::from(j)];
        if tables.kernel_of.is_empty() {
            let mut fields = [0.0; 256];
            (0..tables.count).for_each(|k| fields[k] = tables.field(0, pair, k as u8));
            tables.add_up(states, &labels, prior, odds, |_, k| fields[usize::from(k)]);
        } else {
            tables.add_up(states, &labels, prior, odds, |kernel, k| tables.field(kernel, pair, k));
        }
        for &(vertex, _) in graph.boundary() {
            for &[other, kernel] in tables.around(vertex) {
                let k = states[vertex];
                let total = &mut odds[labels[other as usize] as usize];
                *total += tables.at(kernel, i, k) - tables.at(kernel, j, k) - tables.field(kernel, pair, k);
            }
        }
        let wants_first: Vec<u8> = vectorized!(_ => odds.iter().map(|&odds| u8::from(odds > 0.0)).collect());
        let mut changed = Vec::from_iter(either);
        for ((changed, labels), firsts) in changed.iter_mut().zip(labels.chunks(64)).zip(members[0].words()) {
            *changed &=
                firsts ^ labels.iter().rev().fold(0, |word, &label| word << 1 | u64::from(wants_first[label as usize]));
        }
        swap(states, pair, changed);
    }
}

/// Gives the other state of the pair to the vertices that are marked, a word at a time.
fn swap(states: &mut [u8], [i, j]: [u8; 2], marked: impl IntoIterator<Item = u64>) {
    vectorized!(simd => for (states, word) in states.chunks_mut(64).zip(marked) {
        let changes = mask8x64::from_bitmask(simd, word).select(u8x64::splat(simd, i ^ j), u8x64::splat(simd, 0));
        states.iter_mut().zip(changes.iter()).for_each(|(state, change)| *state ^= change);
    });
}
