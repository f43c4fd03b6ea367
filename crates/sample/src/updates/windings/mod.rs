//! Changing the windings of a model of angles: going to another sector, or moving a vortex.
//!
//! Let ρ_e be the *rise* of the angle along an edge. A *seam* c is a set of directed edges. The move adds ±2π to their
//! rises, and turns the spins by the δ that spreads that as thinly as possible, so the rises change by the harmonic
//! form h = ±2πc + ∇δ. It is accepted by the weights, with Hastings's correction. Any seam is valid, and three kinds are
//! useful:
//!
//! - the edges into a piece of the boundary, or across a torus, change the sector (`pieces.rs`);
//! - a single edge changes the winding of a long cycle, or moves a vortex by a step;
//! - the edges that a segment crosses carry a vortex from one of its ends to the other (`segments.rs`).
//!
//! The last two are aimed at the vortices, which show in the *relaxed* rises: those left when the spin wave is taken
//! away. The sign is most often the one that works against the relaxed rises on the seam.

mod pieces;
mod segments;

use crate::markov::{Move, Spins};
use crate::parts::rises;
use crate::parts::to_currents;
use crate::sweep::Sweep;
use crate::terrain::{Twist, is_stringy};
use cablefield_bridge::{Angle, Weight, radians, wrap};
use cablefield_graph::{BLOCK, Blocks, Edge, Gathered, Graph, Laplacian, Slotted};
use cablefield_numerics::{Bits, Key, Result, Stream, bits, memory, sum, vectorized};
use segments::Plane;
use std::borrow::Cow;
use std::f64::consts::TAU;
use std::sync::Arc;

/// With no edge shorter than this, windings come and go by themselves.
const HOT: f64 = 4.0;

/// Unless the boundary is strongly twisted, one sweep in this many has the move.
const SELDOM: f64 = 16.0;

/// The chance of the sign that works against the relaxed rises.
const AGAINST: f64 = 0.85;

/// No ratio of the chances of two proposals makes up for a cost above this.
const HOPELESS: f64 = 40.0;

/// Directed edges: each with +1 if it counts from its tail to its head, and otherwise −1.
type Seam = Vec<(Edge, f64)>;

/// Spins that are angles.
pub(crate) trait Planar: Spins {
    fn angles(&self) -> Cow<'_, [Angle]>;

    /// Adds to each angle.
    fn turn_each(&mut self, turns: &[f64]);
}

/// What the rise of an edge is.
pub(crate) enum Lift {
    /// That of its Brownian bridge, whose winding is drawn. It costs ρ²/2t.
    Bridges,
    /// The shorter way round, which costs −ln w(ρ).
    ShortestArcs(Weight),
}

/// The length of an array by the index of the edge. A small network need not fill its block.
fn slot_count(graph: &Graph) -> usize {
    if graph.lattice().is_some() { graph.block_count() * BLOCK } else { graph.edge_count().next_multiple_of(64) }
}

impl Lift {
    /// The rises, by the index of the edge.
    fn rises(&self, graph: &Graph, beta: f64, angles: &[Angle], key: Key) -> Vec<f64> {
        if let Self::Bridges = self {
            let mut rises = rises(graph, beta, angles, key);
            rises.truncate(slot_count(graph));
            return rises;
        }
        let mut rises = memory::zeros(slot_count(graph));
        let mut room = Gathered::default();
        for (block, rises) in rises.chunks_mut(BLOCK).enumerate() {
            let [tails, heads] = graph.gather(block, angles, &mut room);
            bits::for_each(&graph.edges_of(block), |slot| rises[slot] = radians(heads[slot].wrapping_sub(tails[slot])));
        }
        rises
    }

    /// −ln of the weight of these rises.
    fn energy(&self, graph: &Graph, beta: f64, rises: &[f64]) -> f64 {
        let mut terms = [0.0; BLOCK];
        let of_block = |(block, rises): (usize, &[f64])| {
            let lengths = graph.lengths_of(block);
            let slots = bits::extent(&graph.edges_of(block));
            let terms = &mut terms[..slots];
            match self {
                Self::Bridges => {
                    vectorized!(_ => for ((term, rise), length) in terms.iter_mut().zip(rises).zip(lengths) {
                        *term = beta / 2.0 * rise * rise / length;
                    })
                }
                Self::ShortestArcs(weight) => {
                    terms.copy_from_slice(&rises[..slots]);
                    weight.replace_by_energies(terms, lengths, beta);
                }
            }
            sum(terms)
        };
        rises.chunks(BLOCK).enumerate().map(of_block).sum()
    }
}

/// What the move knows of a graph. All its chains share it.
pub(crate) struct Seams {
    /// The edges with both ends on the boundary, which have nothing to do with the spins.
    held_edges: Bits,
    /// Seams that change the sector, in families of one scale.
    sectors: Vec<Vec<Seam>>,
    plane: Option<Plane>,
    /// The share of the sweeps that have the move.
    rate: f64,
}

impl Seams {
    /// The seams of a graph, unless reflections find the windings as well. They do where the boundary is not twisted:
    /// folding a field that winds gives one that does not, at no cost.
    pub fn if_useful(graph: &Graph, beta: f64, twist: Twist) -> Result<Option<Self>> {
        let has_cycles = graph.edge_count() >= graph.vertex_count() || graph.boundary().len() > 1;
        let has_long_cycles = has_cycles && is_stringy(graph);
        if graph.edge_count() == 0 || graph.lengths().min > HOT * beta || (twist == Twist::None && !has_long_cycles) {
            return Ok(None);
        }
        Laplacian::of(graph).map_err(|error| error.within("moves between sectors (--update clusters has none)"))?;
        let mut held_edges = graph.no_edges();
        for (block, mask) in held_edges.words_mut().as_chunks_mut().0.iter_mut().enumerate() {
            *mask = graph.edges_within(block, graph.boundary_mask());
        }
        let is_strong = twist == Twist::Strong;
        Ok(Some(Self {
            held_edges,
            sectors: pieces::sector_seams(graph),
            plane: if is_strong { Plane::of(graph) } else { None },
            rate: if is_strong { 1.0 } else { SELDOM.recip() },
        }))
    }
}

pub(crate) struct Windings {
    pub seams: Arc<Seams>,
    pub lift: Lift,
}

impl<S: Planar> Move<S> for Windings {
    fn apply(&mut self, spins: &mut S, _: &mut Sweep, key: Key) {
        let key = key.named("windings");
        let mut rng = key.stream();
        if rng.uniform() > self.seams.rate {
            return;
        }
        let graph = spins.graph();
        let Ok(laplacian) = Laplacian::of(graph) else { return };
        let setting = Setting { graph, laplacian, beta: spins.beta(), lift: &self.lift, seams: &self.seams };
        let rises = self.lift.rises(graph, setting.beta, &spins.angles(), key);
        let energy = self.lift.energy(graph, setting.beta, &rises);
        let mut state = setting.wound(rises, energy);
        let mut total: Option<Vec<f64>> = None;
        for kind in [Kind::Sector, Kind::Edge, Kind::Segment, Kind::Segment] {
            let Some(offer) = setting.offer(kind, &state, &mut rng) else { continue };
            // Metropolis's rule would swap two equal sectors in every sweep, and every second field would be alike.
            let allowance = match kind {
                Kind::Sector | Kind::Edge => (rng.uniform().recip() - 1.0).ln(),
                Kind::Segment => rng.exponential(),
            };
            let Some((next, mut turns)) = setting.attempt(&offer, &state, allowance, &mut rng) else { continue };
            if let Some(earlier) = total {
                turns.iter_mut().zip(earlier).for_each(|(turn, earlier)| *turn += earlier);
            }
            (state, total) = (next, Some(turns));
        }
        if let Some(turns) = total {
            spins.turn_each(&turns);
        }
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Sector,
    Edge,
    Segment,
}

/// The rises of a field, with what proposals are aimed by.
struct Wound {
    rises: Vec<f64>,
    energy: f64,
    /// The relaxed rises over the lengths.
    currents: Vec<f64>,
    attention: Attention,
}

/// A law on the edges that favours the cores of vortices.
struct Attention {
    /// Up to a factor, the chance of an edge is its entry here plus `background`.
    peaks: Vec<f32>,
    peak_total: f64,
    background: f64,
    total: f64,
}

impl Attention {
    fn chance(&self, edge: Edge) -> f64 {
        (f64::from(self.peaks[edge.index()]) + self.background) / self.total
    }

    fn draw(&self, graph: &Graph, rng: &mut Stream) -> Option<Edge> {
        let mut left = rng.uniform() * self.total;
        if left >= self.peak_total {
            return graph.edge(rng.below(graph.edge_count())).ok();
        }
        let index = self.peaks.iter().position(|&peak| {
            left -= f64::from(peak);
            left < 0.0
        });
        index.map(|index| Edge::of(index / BLOCK, index % BLOCK))
    }
}

/// The chance of a proposal, up to a factor that is the same for its reverse: `base`, plus the attention to some edges.
#[derive(Clone, Default)]
struct Aim {
    base: f64,
    edges: Vec<Edge>,
}

impl Aim {
    fn chance(&self, state: &Wound) -> f64 {
        self.base + self.edges.iter().map(|&edge| state.attention.chance(edge)).sum::<f64>()
    }
}

/// A seam, with the ways in which it and its reverse are proposed.
struct Offer<'a> {
    seam: Cow<'a, [(Edge, f64)]>,
    there: Aim,
    back: Aim,
}

struct Setting<'a> {
    graph: &'a Graph,
    laplacian: &'a Laplacian,
    beta: f64,
    lift: &'a Lift,
    seams: &'a Seams,
}

impl<'a> Setting<'a> {
    fn wound(&self, rises: Vec<f64>, energy: f64) -> Wound {
        let graph = self.graph;
        let mut turns = memory::zeros(graph.vertex_count());
        graph.divergence(turns.len(), &mut turns, |(), block, flow| {
            vectorized!(_ => {
                flow.iter_mut().zip(&rises[block * BLOCK..]).for_each(|(flow, &rise)| *flow = rise);
                to_currents(graph, block, flow);
            });
        });
        self.laplacian.solve(&mut turns, None);
        let mut currents = memory::copy(&rises);
        self.add_gradient(&turns, &mut currents);
        // The square of the strain ρ²/ℓ, in units of the median length. Unlike the strain, it falls off quickly.
        let unit = graph.lengths().median;
        let mut peaks: Vec<f32> = memory::zeros(rises.len());
        vectorized!(_ => for (block, (peaks, relaxed)) in peaks.chunks_mut(BLOCK).zip(currents.chunks(BLOCK)).enumerate() {
            for ((peak, rise), length) in peaks.iter_mut().zip(relaxed).zip(graph.lengths_of(block)) {
                *peak = (rise * rise * unit / length).powi(2).min(1e20) as f32;
            }
        });
        currents.chunks_mut(BLOCK).enumerate().for_each(|(block, rises)| to_currents(graph, block, rises));
        bits::for_each(self.seams.held_edges.words(), |index| peaks[index] = 0.0);
        // The constant drowns the rounding, which is all there is in a field with no vortex.
        let peak_total = sum(&peaks);
        let spread = peak_total / 4.0 + 1e-12;
        let background = spread / graph.edge_count() as f64;
        let attention = Attention { peaks, peak_total, background, total: peak_total + spread };
        Wound { rises, energy, currents, attention }
    }

    /// Adds to the rises what turning the spins does to them. Empty slots stay at 0.
    fn add_gradient(&self, turns: &[f64], rises: &mut [f64]) {
        let mut room = Gathered::default();
        vectorized!(_ => for (block, rises) in rises.chunks_mut(BLOCK).enumerate() {
            let [tails, heads] = self.graph.gather(block, turns, &mut room);
            for (rise, (tail, head)) in rises.iter_mut().zip(tails.iter().zip(heads)) {
                *rise += head - tail;
            }
            for (word, edges) in self.graph.edges_of(block)[..tails.len() / 64].iter().enumerate() {
                bits::Ones(!edges).for_each(|bit| rises[64 * word + bit] = 0.0);
            }
        });
    }

    fn offer(&self, kind: Kind, state: &Wound, rng: &mut Stream) -> Option<Offer<'a>> {
        let Seams { held_edges, sectors, plane, .. } = self.seams;
        match kind {
            Kind::Sector if sectors.is_empty() => None,
            Kind::Sector => {
                let family = &sectors[rng.below(sectors.len())];
                let blind = Aim { base: 1.0, edges: Vec::new() };
                Some(Offer { seam: Cow::from(&family[rng.below(family.len())]), there: blind.clone(), back: blind })
            }
            Kind::Edge => {
                let edge = state.attention.draw(self.graph, rng)?;
                let aim = Aim { base: 0.0, edges: vec![edge] };
                let offer = Offer { seam: vec![(edge, 1.0)].into(), there: aim.clone(), back: aim };
                (!held_edges.contains(edge.index())).then_some(offer)
            }
            Kind::Segment => plane.as_ref()?.offer(self.graph, held_edges, &state.attention, rng),
        }
    }

    /// If the offer costs less than the `allowance`, the new state and the turns of the spins that lead to it. An
    /// exponential allowance gives Metropolis's rule, and a logistic one the heat-bath.
    fn attempt(&self, offer: &Offer, state: &Wound, allowance: f64, rng: &mut Stream) -> Option<(Wound, Vec<f64>)> {
        let graph = self.graph;
        let chance_of_sign = |sign: f64, state: &Wound| {
            let current: f64 = offer.seam.iter().map(|&(edge, way)| way * state.currents[edge.index()]).sum();
            match sign * current * graph.lengths().median {
                ..-1e-6 => AGAINST,
                1e-6.. => 1.0 - AGAINST,
                _ => 0.5,
            }
        };
        let sign = if rng.uniform() < chance_of_sign(1.0, state) { 1.0 } else { -1.0 };
        let mut rises = memory::copy(&state.rises);
        let mut turns = memory::zeros(graph.vertex_count());
        for &(edge, way) in offer.seam.iter() {
            let [tail, head] = graph.ends(edge);
            let rise = TAU * sign * way;
            rises[edge.index()] += rise;
            turns[tail] += rise / graph.length(edge);
            turns[head] -= rise / graph.length(edge);
        }
        self.laplacian.solve(&mut turns, None);
        self.add_gradient(&turns, &mut rises);
        if let Lift::ShortestArcs(_) = self.lift {
            vectorized!(_ => rises.iter_mut().for_each(|rise| *rise = wrap(*rise)));
        }
        let energy = self.lift.energy(graph, self.beta, &rises);
        let excess = energy - state.energy - allowance;
        if excess > HOPELESS {
            return None;
        }
        let next = self.wound(rises, energy);
        let there = offer.there.chance(state) * chance_of_sign(sign, state);
        let back = offer.back.chance(&next) * chance_of_sign(-sign, &next);
        (excess < (back / there).ln()).then_some((next, turns))
    }
}
