//! The chain of a model of states: single sites, and clusters that choose between two states.
//!
//! For a pair of states i and j, equal neighbours that have one of the two are joined with probability
//! 1 − p(i,j)/√(p(i,i) p(j,j)). What is left of the weight is a field on each vertex, and each cluster picks i or
//! j by heat-bath in its total. The boundary is part of the field, so a cold cluster can go over from one of its states
//! to another. Between two colours of a dilute model there is no other field, and a boundary of one state holds its
//! clusters as in the paper's sweep.

use super::Jumps;
use super::tables::{Tables, sum_over};
use crate::sweep::{Sweep, open_edges};
use crate::{Chain, Kind, Model, Start, State, Update};
use cablefield_bridge::keep_open_by_exponents;
use cablefield_graph::{BLOCK, BlockMask, Edge, Graph};
use cablefield_numerics::{Bits, Key, Result, Stream, bits, ensure, fill_logistic, memory, vectorized};
use fearless_simd::{mask8x64, prelude::*, u8x64};
use std::sync::Arc;

pub(super) struct StateChain {
    graph: Graph,
    kind: Kind,
    tables: Arc<Tables>,
    /// Counted from 0.
    states: Vec<u8>,
    update: Update,
    sweep: Sweep,
    /// The vertices in each state of the present pair.
    members: [Bits; 2],
    odds: Vec<f64>,
}

impl StateChain {
    pub fn new(model: &Jumps, tables: Arc<Tables>, start: Start, update: Update) -> Result<Self> {
        let (graph, vertices, count) = (&model.graph, model.graph.vertex_count(), tables.count);
        memory::require(20.0 * vertices as f64, "a chain on this graph")?;
        let index = |value: f64| (value - f64::from(model.generator.first())) as u8;
        let mut states: Vec<u8> = match start {
            Start::Saved(bytes) => bytes.to_vec(),
            Start::Cold => {
                vec![index(graph.boundary().first().map_or(f64::from(model.dilute), |entry| entry.1)); vertices]
            }
            // Where a vacant and a coloured phase compete, one chain starts in each.
            Start::Hot(_) if model.dilute => vec![index(0.0); vertices],
            Start::Hot(key) => (0..vertices).map(|vertex| (key.bits(vertex as u64) % count as u64) as u8).collect(),
            Start::Values(values) => values.iter().copied().map(index).collect(),
        };
        let fits = states.len() == vertices && states.iter().all(|&state| usize::from(state) < count);
        ensure!(fits, "those are not the states of {vertices} vertices");
        graph.boundary().iter().for_each(|&(vertex, value)| states[vertex] = index(value));
        let (members, sweep) = ([Bits::new(vertices), Bits::new(vertices)], Sweep::new(graph));
        Ok(Self { graph: graph.clone(), kind: model.kind(), tables, states, update, sweep, members, odds: Vec::new() })
    }

    /// Each free vertex in turn chooses, by heat-bath, between its state and another.
    fn visit_sites(&mut self, key: Key) {
        let (tables, states, held) = (&*self.tables, &mut self.states[..], self.graph.boundary_mask());
        if let Some(rows) = &tables.plain_rows {
            let gain = |_, _, [new, old, k]: [u8; 3]| {
                rows[usize::from(new % 128)][usize::from(k % 128)] - rows[usize::from(old % 128)][usize::from(k % 128)]
            };
            return visit(tables, states, held, key, gain);
        }
        // A self-loop is listed twice, and moves with its vertex.
        visit(tables, states, held, key, |kernel, is_loop, [new, old, k]| match is_loop {
            true => tables.field(kernel, [new, old], k),
            false => tables.at(kernel, new, k) - tables.at(kernel, old, k),
        });
    }

    fn bond(&mut self, pair: [u8; 2], with_boundary: bool, key: Key) {
        let Self { graph, tables, states, members, sweep, .. } = self;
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
            let slots = 64 * open.iter().rposition(|&word| word != 0).map_or(0, |word| word + 1);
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
    fn choose_between(&mut self, pair @ [i, j]: [u8; 2], key: Key) {
        let is_colour =
            |state: u8| matches!(self.kind, Kind::States { first, dilute: true, .. } if i32::from(state) + first != 0);
        let boundary = self.graph.boundary();
        let is_symmetric = is_colour(i) && is_colour(j) && boundary.iter().all(|entry| entry.1 == boundary[0].1);
        self.bond(pair, is_symmetric, key);
        let Self { graph, tables, states, sweep, members, odds, .. } = self;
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
                let (k, total) = (states[vertex], &mut odds[labels[other as usize] as usize]);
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

    /// Two different states, from those that are not `left_out`.
    fn pair(&self, left_out: Option<usize>, rng: &mut Stream) -> [u8; 2] {
        let count = self.tables.count - usize::from(left_out.is_some());
        let first = rng.below(count);
        [first, (first + 1 + rng.below(count - 1)) % count]
            .map(|k| (k + usize::from(left_out.is_some_and(|out| k >= out))) as u8)
    }
}

/// Gives the other state of the pair to the vertices that are marked, a word at a time.
fn swap(states: &mut [u8], [i, j]: [u8; 2], marked: impl IntoIterator<Item = u64>) {
    vectorized!(simd => for (states, word) in states.chunks_mut(64).zip(marked) {
        let changes = mask8x64::from_bitmask(simd, word).select(u8x64::splat(simd, i ^ j), u8x64::splat(simd, 0));
        states.iter_mut().zip(changes.iter()).for_each(|(state, change)| *state ^= change);
    });
}

/// `gain` is what an edge adds to the log-odds of a new state against the old: from its kernel, whether it is a loop, and
/// the two states with that of its other end.
#[inline(never)]
fn visit(tables: &Tables, states: &mut [u8], held: &Bits, key: Key, gain: impl Fn(u32, bool, [u8; 3]) -> f64) {
    let (mut thresholds, count) = ([0.0; BLOCK], tables.count as u8);
    for (first, ends) in (0usize..).step_by(BLOCK).zip(tables.ends.chunks(BLOCK)) {
        fill_logistic(&mut thresholds[..ends.len()], key.with(first as u64));
        let (mut start, mut offers) =
            (first.checked_sub(1).map_or(0, |last| tables.ends[last]), key.named("offers").with(first as u64).stream());
        for ((vertex, &end), &threshold) in (first..).zip(ends).zip(&thresholds) {
            // The offer is as likely as the way back.
            let (old, offer) = (states[vertex], (((offers.bits() >> 32) * u64::from(count - 1)) >> 32) as u8);
            let new = offer + u8::from(offer >= old);
            let term = |&[other, kernel]: &[u32; 2]| {
                gain(kernel, other as usize == vertex, [new, old, states[other as usize]])
            };
            let prior = tables.log_law[usize::from(new)] - tables.log_law[usize::from(old)];
            let odds = sum_over(&tables.neighbours[std::mem::replace(&mut start, end)..end], prior - threshold, term);
            states[vertex] = old ^ ((old ^ new) & u8::from((odds > 0.0) & !held.contains(vertex)).wrapping_neg());
        }
    }
}

impl Chain for StateChain {
    fn step(&mut self, key: Key) {
        let mut rng = key.named("pairs").stream();
        if self.update == Update::Clusters {
            return self.choose_between(self.pair(None, &mut rng), key);
        }
        self.visit_sites(key.named("sites"));
        let Kind::States { first, count, dilute: true } = self.kind else {
            return self.choose_between(self.pair(None, &mut rng), key);
        };
        let vacant = first.unsigned_abs() as usize;
        self.choose_between(
            [vacant, (vacant + 1 + rng.below(count - 1)) % count].map(|state| state as u8),
            key.with(0),
        );
        if count > 2 {
            self.choose_between(self.pair(Some(vacant), &mut rng), key.with(1));
        }
    }

    /// A byte for each vertex: its state, counted from 0.
    fn save(&self) -> Vec<u8> {
        self.states.clone()
    }

    fn state(&self) -> State<'_> {
        State::States(&self.states, self.kind)
    }

    fn values(&self) -> Vec<f64> {
        let first = self.kind.states().next().unwrap_or_default();
        self.states.iter().map(|&state| first + f64::from(state)).collect()
    }
}
