//! The spins as a chain holds them, and the sums over them that every model has.
//!
//! An angle is the vector (cos θ, sin θ). The q colours of a dilute model, or all states of another chain, are the corners
//! of a regular simplex, so that σ·σ′ is 1 or −1/(q − 1); the vacant state is the zero vector.

use crate::{Kind, moments};
use cablefield_bridge::{Angle, longitude, radians, to_angle};
use cablefield_graph::{BLOCK, Blocks, Gathered, Graph, Vertex};
use cablefield_numerics::{bits, sum, vectorized};
use fearless_simd::{prelude::*, u8x64};
use std::ops::Range;

/// The values of a chain.
#[derive(Clone, Copy, Debug)]
pub enum State<'a> {
    /// On the circle.
    Angles(&'a [Angle]),
    /// On the line.
    Heights(&'a [f64]),
    /// Unit vectors, component by component.
    Vectors(&'a [Vec<f64>]),
    /// States of this kind, counted from 0.
    States(&'a [u8], Kind),
}

impl State<'_> {
    /// The coordinate of the spin at a vertex.
    pub fn coordinate(self, vertex: Vertex) -> f64 {
        match self {
            Self::Angles(angles) => radians(angles[vertex]),
            Self::Heights(heights) => heights[vertex],
            Self::Vectors(parts) => longitude(&[parts[0][vertex], parts.get(1).map_or(0.0, |second| second[vertex])]),
            Self::States(states, kind) => kind.states().next().unwrap_or_default() + f64::from(states[vertex]),
        }
    }

    /// The square of the chord between the spins at two vertices; for states, 1 if they differ.
    pub(crate) fn separation(self, [a, b]: [Vertex; 2]) -> f64 {
        match self {
            Self::Angles(angles) => (2.0 * (radians(angles[a].wrapping_sub(angles[b])) / 2.0).sin()).powi(2),
            Self::Heights(heights) => (heights[a] - heights[b]).powi(2),
            Self::Vectors(parts) => parts.iter().map(|part| (part[a] - part[b]).powi(2)).sum(),
            Self::States(states, _) => f64::from(states[a] != states[b]),
        }
    }

    /// The components of the sum of the spins, or of the heights, at these vertices.
    pub fn magnetisation(self, vertices: Range<usize>) -> Vec<f64> {
        match self {
            Self::Angles(angles) => moments::magnetisation(&angles[vertices]).into(),
            Self::Heights(heights) => vec![sum(&heights[vertices])],
            Self::Vectors(parts) => parts.iter().map(|part| sum(&part[vertices.clone()])).collect(),
            Self::States(states, kind) => magnetisation_of_states(&states[vertices], kind),
        }
    }

    /// The mean of 1 − σ_x·σ_y over the edges; for heights, of the angles that they are modulo 2π.
    pub fn mean_versine(self, graph: &Graph) -> f64 {
        let total: f64 = match self {
            Self::Angles(angles) => return moments::mean_versine(graph, angles),
            Self::Heights(heights) => {
                let angles = vectorized!(_ => Vec::from_iter(heights.iter().map(|&height| to_angle(height))));
                return moments::mean_versine(graph, &angles);
            }
            Self::Vectors(parts) => {
                let mut room = Gathered::default();
                let mut chords = [0.0; BLOCK];
                let of_block = |block| {
                    let slots = moments::squared_chords(graph, block, parts, &mut room, &mut chords);
                    let empty = graph.edges_of(block).map(|word| !word);
                    bits::for_each(&empty[..slots / 64], |slot| chords[slot] = 0.0);
                    sum(&chords[..slots]) / 2.0
                };
                (0..graph.block_count()).map(of_block).sum()
            }
            Self::States(states, kind) => {
                let [alike, unlike] = coloured_edges(graph, states, kind);
                graph.edge_count() as f64 - alike as f64 - unlike as f64 * kind.simplex_cosine()
            }
        };
        total / graph.edge_count().max(1) as f64
    }
}

/// The sum of the states' corners of the simplex, with a component for each colour.
fn magnetisation_of_states(states: &[u8], kind: Kind) -> Vec<f64> {
    // Four counters a state take turns, so that a run of one state does not wait on one of them.
    let mut counters = [[0u32; 4]; 128];
    for (index, &state) in states.iter().enumerate() {
        counters[usize::from(state) % 128][index % 4] += 1;
    }
    let colours = kind.states().zip(counters).filter(|&(state, _)| !kind.is_vacant(state));
    let counts = Vec::from_iter(colours.map(|(_, own)| f64::from(own.iter().sum::<u32>())));
    let q = counts.len() as f64;
    let total: f64 = counts.iter().sum();
    counts.iter().map(|count| if q == 1.0 { total } else { (count - total / q) * (q / (q - 1.0)).sqrt() }).collect()
}

/// The number of edges whose ends have one colour, and of those whose ends have two.
fn coloured_edges(graph: &Graph, states: &[u8], kind: Kind) -> [u64; 2] {
    let vacant = kind.states().position(|state| kind.is_vacant(state)).map_or(u8::MAX, |index| index as u8);
    let mut room = Gathered::default();
    let [mut alike, mut unlike] = [0; 2];
    vectorized!(simd => for block in 0..graph.block_count() {
        let [tails, heads] = graph.gather(block, states, &mut room).map(|ends| ends.as_chunks::<64>().0);
        for ((tails, heads), edges) in tails.iter().zip(heads).zip(graph.edges_of(block)) {
            let [tails, heads] = [u8x64::load_array_ref(simd, tails), u8x64::load_array_ref(simd, heads)];
            let coloured = edges & !(tails.simd_eq(vacant) | heads.simd_eq(vacant)).to_bitmask();
            let equal = tails.simd_eq(heads).to_bitmask();
            alike += u64::from((coloured & equal).count_ones());
            unlike += u64::from((coloured & !equal).count_ones());
        }
    });
    [alike, unlike]
}
