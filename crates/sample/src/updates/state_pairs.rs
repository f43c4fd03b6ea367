//! Clusters of a model of states that choose between two states.
//!
//! For a pair of states i and j, equal neighbours that have one of the two are joined with probability
//! 1 − p(i,j)/√(p(i,i) p(j,j)). What is left of the weight is a field on each vertex, and each cluster picks i or
//! j by heat-bath in its total. The boundary is part of the field, so a cold cluster can go over from one of its states
//! to another. Between two colours of a dilute model there is no other field, and a boundary of one state holds its
//! clusters as in the paper's sweep.

use crate::Kind;
use crate::markov::Move;
use crate::states::{States, Tables, sum_over};
use crate::sweep::{Sweep, open_edges};
use cablefield_bridge::keep_open_by_exponents;
use cablefield_graph::{BlockMask, Blocks, Edge, Graph, Slotted};
use cablefield_numerics::{Bits, Key, Stream, bits, fill_logistic, memory, threads, vectorized};
use fearless_simd::{mask8x64, prelude::*, u8x64};

/// The vertices whose fields a thread adds up at a time.
const PIECE: usize = 1 << 13;

pub(crate) struct StatePairs {
    /// Whether a dilute model takes two pairs, one with the vacant state and one of colours, and not one uniform pair.
    takes_both_sorts: bool,
    /// The vertices in each state of the present pair.
    members: [Bits; 2],
    odds: Vec<f64>,
    /// For each piece, the cluster and the total field of each of its runs of members.
    runs: Vec<Vec<(u32, f64)>>,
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
        Self {
            takes_both_sorts,
            members,
            odds: Vec::new(),
            runs: vec![Vec::new(); graph.vertex_count().div_ceil(PIECE)],
        }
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
        let Self { members, odds, runs, .. } = self;
        let either = memory::collect(members[0].words().iter().zip(members[1].words()).map(|(a, b)| a | b));
        if is_symmetric {
            let heads = sweep.toss(graph, graph.boundary_mask(), key).words();
            return swap(states, pair, heads.iter().zip(either).map(|(heads, either)| heads & either));
        }
        sweep.clusters.relabel(graph, &sweep.open);
        let (labels, count) = std::mem::take(&mut sweep.clusters).into_labels(&Bits::default());
        // A cluster takes i if its log-odds exceed a logistic number.
        memory::reserve(odds, count.saturating_sub(odds.len()));
        odds.resize(count, 0.0);
        threads::for_each_piece(odds, |first, odds| fill_logistic(odds, key.named("choices").with(first as u64)));
        let prior = tables.log_law[usize::from(i)] - tables.log_law[usize::from(j)];
        let clusters = Clusters { tables, states, members: &either, labels: &labels, prior };
        if tables.kernel_of.is_empty() {
            let mut fields = [0.0; 256];
            (0..tables.count).for_each(|k| fields[k] = tables.field(0, pair, k as u8));
            clusters.add_up(runs, odds, |_, k| fields[usize::from(k)]);
        } else {
            clusters.add_up(runs, odds, |kernel, k| tables.field(kernel, pair, k));
        }
        for &(vertex, _) in graph.boundary() {
            for &[other, kernel] in tables.around(vertex) {
                let k = states[vertex];
                let total = &mut odds[labels[other as usize] as usize];
                *total += tables.at(kernel, i, k) - tables.at(kernel, j, k) - tables.field(kernel, pair, k);
            }
        }
        let mut wants_first: Vec<u8> = memory::zeros(count);
        threads::for_each_piece(&mut wants_first, |first, wants| {
            vectorized!(_ => wants.iter_mut().zip(&odds[first..]).for_each(|(wants, &odds)| *wants = u8::from(odds > 0.0)));
        });
        let pieces = states.chunks_mut(PIECE).zip(either.chunks(PIECE / 64)).zip((0..).step_by(PIECE));
        threads::map(labels.len(), pieces, |((states, either), first)| {
            let takes_first = labels[first..].chunks(64).map(|labels| {
                labels.iter().rev().fold(0, |word, &label| word << 1 | u64::from(wants_first[label as usize]))
            });
            let changes = takes_first.zip(&members[0].words()[first / 64..]).map(|(takes, has)| takes ^ has);
            // They are listed first, since inside the vector code of `swap` their loop is slower.
            swap(states, pair, Vec::from_iter(either.iter().zip(changes).map(|(either, change)| either & change)));
        });
    }
}

/// The clusters of a pair of states.
struct Clusters<'a> {
    tables: &'a Tables,
    states: &'a [u8],
    /// The vertices that have one of the two states.
    members: &'a [u64],
    labels: &'a [u32],
    /// What each member adds to the log-odds of the first state, whatever its neighbours.
    prior: f64,
}

impl Clusters<'_> {
    /// Adds to each member's cluster the prior, and the `field` of each neighbour's kernel and state. Threads sum the
    /// `runs` of consecutive members of one cluster, which leaves little to add.
    fn add_up(&self, runs: &mut [Vec<(u32, f64)>], totals: &mut [f64], field: impl Fn(u32, u8) -> f64 + Sync) {
        let pieces = runs.iter_mut().zip((0..).step_by(PIECE));
        let counts = threads::map(self.labels.len(), pieces, |(runs, first)| self.sum_runs(first, runs, &field));
        for (runs, count) in runs.iter().zip(counts) {
            runs[..count].iter().for_each(|&(cluster, sum)| totals[cluster as usize] += sum);
        }
    }

    /// Writes the runs of the piece that starts at `first`, and returns their number.
    #[inline(never)]
    fn sum_runs(&self, first: usize, runs: &mut Vec<(u32, f64)>, field: impl Fn(u32, u8) -> f64) -> usize {
        let members = &self.members[first / 64..];
        runs.resize(PIECE.min(self.labels.len()) + 1, (0, 0.0));
        let mut count = 0;
        let (mut cluster, mut sum) = (self.labels[first], 0.0);
        bits::for_each(&members[..members.len().min(PIECE / 64)], |offset| {
            let vertex = first + offset;
            let term = |&[other, kernel]: &[u32; 2]| field(kernel, self.states[other as usize]);
            let own = sum_over(self.tables.around(vertex), self.prior, term);
            let goes_on = self.labels[vertex] == cluster;
            runs[count] = (cluster, sum);
            count += usize::from(!goes_on);
            // A branch here could not be predicted.
            sum = own + sum * f64::from(goes_on);
            cluster = self.labels[vertex];
        });
        runs[count] = (cluster, sum);
        count + 1
    }
}

/// Gives the other state of the pair to the vertices that are marked, a word at a time.
fn swap(states: &mut [u8], [i, j]: [u8; 2], marked: impl IntoIterator<Item = u64>) {
    vectorized!(simd => for (states, word) in states.chunks_mut(64).zip(marked) {
        let changes = mask8x64::from_bitmask(simd, word).select(u8x64::splat(simd, i ^ j), u8x64::splat(simd, 0));
        states.iter_mut().zip(changes.iter()).for_each(|(state, change)| *state ^= change);
    });
}
