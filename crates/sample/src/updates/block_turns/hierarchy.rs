//! Nested blocks of vertices, bound by the shortest edges first.
//!
//! At first each free vertex is a block. Then the blocks pair up along their strongest links, and any that is left
//! over joins its strongest neighbour, so their number halves at each level. One that is bound far more strongly to
//! the boundary than to any neighbour is held from then on.

use cablefield_graph::Graph;
use cablefield_numerics::memory;
use petgraph::unionfind::UnionFind;
use std::ops::Range;

/// A link is weak if one of its ends has another that is this many times as strong.
const WEAK: f64 = 4.0;

/// The block of a vertex that no longer moves.
const HELD: u32 = u32::MAX;

/// An edge out of a block.
#[derive(Clone, Copy)]
pub(crate) struct Exit {
    /// The end inside the block, and the end outside.
    pub ends: [u32; 2],
    pub length: f64,
}

pub(crate) struct Block<'a> {
    pub members: &'a [u32],
    pub exits: &'a [Exit],
    /// Σ 1/ℓ over the exits.
    pub conductance: f64,
}

/// The blocks of all levels that have a short edge among their exits.
#[derive(Default)]
pub(crate) struct Hierarchy {
    /// Each block's members, its exits and their conductance.
    blocks: Vec<(Range<usize>, Range<usize>, f64)>,
    members: Vec<u32>,
    exits: Vec<Exit>,
}

impl Hierarchy {
    /// An edge is short if its length is below `short`.
    pub fn new(graph: &Graph, short: f64) -> Self {
        let mut hierarchy = Self::default();
        let mut block_of: Vec<u32> = memory::collect(0..graph.vertex_count() as u32);
        graph.boundary().iter().for_each(|&(vertex, _)| block_of[vertex] = HELD);
        let mut exits = memory::room_for(2 * graph.edge_count());
        for edge in graph.edges() {
            let [tail, head] = graph.ends(edge).map(|end| end as u32);
            exits.extend([[tail, head], [head, tail]].map(|ends| Exit { ends, length: graph.length(edge) }));
        }
        loop {
            let blocks = |exit: &Exit| exit.ends.map(|end| block_of[end as usize]);
            exits.retain(|exit| matches!(blocks(exit), [inside, outside] if inside != outside && inside != HELD));
            if exits.iter().all(|exit| exit.length >= short) {
                return hierarchy;
            }
            exits.sort_by_key(blocks);
            hierarchy.add_level(&block_of, &exits, short);
            block_of = merged(&block_of, &exits);
        }
    }

    /// The exits are in the order of their blocks.
    fn add_level(&mut self, block_of: &[u32], exits: &[Exit], short: f64) {
        let block = |vertex: u32| block_of[vertex as usize];
        let mut vertices: Vec<u32> = memory::collect(0..block_of.len() as u32);
        vertices.sort_by_key(|&vertex| block(vertex));
        for own in exits.chunk_by(|a, b| block(a.ends[0]) == block(b.ends[0])) {
            if own.iter().any(|exit| exit.length < short) {
                let number = block(own[0].ends[0]);
                let from_first = &vertices[vertices.partition_point(|&vertex| block(vertex) < number)..];
                let (first_member, first_exit) = (self.members.len(), self.exits.len());
                self.members.extend(from_first.iter().take_while(|&&vertex| block(vertex) == number));
                memory::reserve(&mut self.exits, own.len());
                self.exits.extend(own);
                self.blocks.push((first_member..self.members.len(), first_exit..self.exits.len(), conductance(own)));
            }
        }
    }

    /// From the smallest to the largest.
    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.blocks.iter().map(|(members, exits, conductance)| Block {
            members: &self.members[members.clone()],
            exits: &self.exits[exits.clone()],
            conductance: *conductance,
        })
    }
}

fn conductance(exits: &[Exit]) -> f64 {
    exits.iter().map(|exit| exit.length.recip()).sum()
}

/// The block of each vertex at the next level. The exits are in the order of the blocks at their two ends.
fn merged(block_of: &[u32], exits: &[Exit]) -> Vec<u32> {
    let blocks = |exit: &Exit| exit.ends.map(|end| block_of[end as usize]);
    let mut to_boundary = memory::zeros(block_of.len());
    let mut links = Vec::new();
    for parallel in exits.chunk_by(|a, b| blocks(a) == blocks(b)) {
        match blocks(&parallel[0]) {
            [inside, HELD] => to_boundary[inside as usize] = conductance(parallel),
            [inside, outside] => memory::push(&mut links, (conductance(parallel), inside as usize, outside as usize)),
        }
    }
    links.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut strongest = memory::zeros::<f64>(block_of.len());
    links.iter().for_each(|&(strength, block, _)| strongest[block] = strongest[block].max(strength));
    let is_held = |block: usize| to_boundary[block] >= WEAK * strongest[block];
    links.retain(|&(strength, a, b)| !is_held(a) && !is_held(b) && WEAK * strength >= strongest[a]);

    let mut forest = UnionFind::<usize>::new(block_of.len());
    let mut is_merged = vec![false; block_of.len()];
    for &(strength, a, b) in &links {
        if !is_merged[a] && !is_merged[b] && WEAK * strength >= strongest[b] {
            forest.union(a, b);
            (is_merged[a], is_merged[b]) = (true, true);
        }
    }
    for &(_, a, b) in &links {
        if !is_merged[a] {
            forest.union(a, b);
            is_merged[a] = true;
        }
    }
    let roots = forest.into_labeling();
    let next = |block: usize| if is_held(block) { HELD } else { roots[block] as u32 };
    block_of.iter().map(|&block| if block == HELD { HELD } else { next(block as usize) }).collect()
}
