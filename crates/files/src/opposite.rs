//! Finding the arcs that are one cable listed from both ends.
//!
//! The arcs between two vertices are sorted by length, and each is paired with the shortest that waits for it in the
//! other direction, which pairs as many as can be. Two loops at a vertex are opposite to each other.

use std::collections::VecDeque;

/// Two lengths or conductances are equal if they differ by at most this share of the greater.
const TOLERANCE: f64 = 1e-3;

pub fn nearly_equal(a: f64, b: f64) -> bool {
    (a - b).abs() <= TOLERANCE * a.max(b)
}

#[derive(Default)]
pub struct Pairs {
    /// The later arc of each pair.
    pub later: Vec<usize>,
    /// How many more pairs there would be if lengths did not count.
    pub unequal: usize,
}

impl Pairs {
    /// The pairs among the arcs that are `eligible`.
    pub fn among(ends: &[[u32; 2]], lengths: &[f64], eligible: impl Fn(usize) -> bool) -> Self {
        let arcs = candidates(ends, (0..ends.len()).filter(|&arc| eligible(arc)));
        let mut arcs: Vec<(u64, usize)> = arcs.map(|arc| (link(ends[arc]), arc)).collect();
        arcs.sort_unstable();
        let mut pairs = Self::default();
        let mut waiting = [VecDeque::new(), VecDeque::new()];
        for between in arcs.chunk_by_mut(|a, b| a.0 == b.0).filter(|between| between.len() > 1) {
            between.sort_by(|a, b| lengths[a.1].total_cmp(&lengths[b.1]));
            let mut listed = [0usize; 2];
            let paired_before = pairs.later.len();
            for &(_, arc) in &*between {
                let [tail, head] = ends[arc];
                let (own, other) = (usize::from(tail > head), usize::from(tail < head));
                listed[own] += 1;
                // What is too short for this arc is too short for all that follow.
                let mut shortest_first = std::iter::from_fn(|| waiting[other].pop_front());
                match shortest_first.find(|&partner: &usize| nearly_equal(lengths[partner], lengths[arc])) {
                    Some(partner) => pairs.later.push(arc.max(partner)),
                    None => waiting[own].push_back(arc),
                }
            }
            pairs.unequal += listed[0].min(listed[1]).saturating_sub(pairs.later.len() - paired_before);
            waiting.iter_mut().for_each(VecDeque::clear);
        }
        pairs
    }

    pub fn and(mut self, other: Self) -> Self {
        self.later.extend(other.later);
        Self { unequal: self.unequal + other.unequal, ..self }
    }
}

/// The two ends, whichever comes first.
fn link([tail, head]: [u32; 2]) -> u64 {
    u64::from(tail.min(head)) << 32 | u64::from(tail.max(head))
}

/// All the arcs that have an opposite, and a few more. Most lists have none, and a table of two bits for each hashed
/// link, one for each direction, shows that for much less than sorting costs.
fn candidates(ends: &[[u32; 2]], arcs: impl Iterator<Item = usize> + Clone) -> impl Iterator<Item = usize> {
    let bytes = (2 * ends.len()).next_power_of_two();
    let place = move |arc: usize| {
        let hash = u128::from(link(ends[arc]) ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        let hash = (hash ^ hash >> 64) as usize;
        ((hash >> 2) & (bytes - 1), 2 * (hash & 3))
    };
    let mut seen = vec![0u8; bytes];
    for arc in arcs.clone() {
        let [tail, head] = ends[arc];
        let (byte, shift) = place(arc);
        seen[byte] |= (u8::from(tail <= head) | u8::from(tail >= head) << 1) << shift;
    }
    arcs.filter(move |&arc| {
        let (byte, shift) = place(arc);
        seen[byte] >> shift & 3 == 3
    })
}
