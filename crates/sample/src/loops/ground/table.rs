//! The walk on any graph, by Walker's alias method: a step is one look into a table, whatever the lengths and the degree.
//!
//! The table has an *entry* for each end of an edge. A step picks one of its site's entries uniformly. It takes that
//! entry's own way if further bits are at most the entry's *share*, and otherwise the way of its *alias*.
//!
//! A walk waits for each look before it knows the next, so its speed is that of the cache. Hence the sites are numbered
//! patch by patch, and what the walk must wait for is kept apart from the rest.

use super::{Ground, Site, pick};
use cablefield_graph::{BLOCK, Blocks, Edge, Graph, Slotted, Vertex};
use cablefield_numerics::{Bits, Error, memory, unwind};
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::hint::select_unpredictable;
use std::ops::Range;

/// The sites of a patch are this many that are near to one of them.
const PATCH: usize = 64;

pub(crate) struct Table {
    /// The free vertices patch by patch, and then the boundary.
    vertices: Vec<u32>,
    sites: Vec<u32>,
    roots: Bits,
    /// Where the entries of each site start, and where the last end.
    starts: Vec<u32>,
    /// For each entry, the site that its own way leads to.
    ends: Vec<u32>,
    /// The high half of its share, and the site that its alias leads to. If all edges are equally long, there are none.
    aliases: Vec<[u32; 2]>,
    /// The low half of its share.
    fine_shares: Vec<u32>,
    /// The indices of the edges of its two ways.
    edges: Vec<[u32; 2]>,
    /// These two are by vertex.
    ways: Ways,
    mean_stays: Vec<f64>,
}

/// The index of an edge, and the vertex that it leads to.
type Way = [u32; 2];

/// The ways out of each vertex.
struct Ways {
    starts: Vec<u32>,
    ways: Vec<Way>,
}

impl Ways {
    fn new(graph: &Graph) -> Self {
        let mut starts: Vec<u32> = memory::zeros(graph.vertex_count() + 1);
        graph.edges().flat_map(|edge| graph.ends(edge)).for_each(|vertex| starts[vertex] += 1);
        // For now each is where the vertex's ways end. Filling them from there brings it back to their start.
        for vertex in 0..graph.vertex_count() {
            starts[vertex + 1] += starts[vertex];
        }
        let mut ways = memory::zeros(2 * graph.edge_count());
        for edge in graph.edges() {
            let [tail, head] = graph.ends(edge);
            for [from, end] in [[tail, head], [head, tail]] {
                starts[from] -= 1;
                ways[starts[from] as usize] = [edge.index() as u32, end as u32];
            }
        }
        Self { starts, ways }
    }

    fn of(&self, vertex: u32) -> &[Way] {
        &self.ways[range(&self.starts, vertex as usize)]
    }

    /// The free vertices. Each patch is found by a search from a vertex beside an earlier one, if there is any.
    fn free_vertices_by_patches(&self, graph: &Graph) -> Vec<u32> {
        let mut listed = graph.boundary_mask().clone();
        let mut order = memory::room_for(graph.vertex_count());
        let mut beside = VecDeque::new();
        let mut all = 0..graph.vertex_count() as u32;
        while let Some(seed) = beside.pop_front().or_else(|| all.next()) {
            let first = order.len();
            let mut searched = first;
            let mut reach = |vertex: u32, order: &mut Vec<u32>| {
                if listed.contains(vertex as usize) {
                    return;
                }
                if order.len() - first < PATCH {
                    listed.insert(vertex as usize);
                    order.push(vertex);
                } else {
                    beside.push_back(vertex);
                }
            };
            reach(seed, &mut order);
            while let Some(&vertex) = order.get(searched) {
                self.of(vertex).iter().for_each(|&[_, end]| reach(end, &mut order));
                searched += 1;
            }
        }
        order
    }
}

#[inline(always)]
fn range(starts: &[u32], index: usize) -> Range<usize> {
    starts[index] as usize..starts[index + 1] as usize
}

#[inline(always)]
fn edge_of(index: u32) -> Edge {
    Edge::of(index as usize / BLOCK, index as usize % BLOCK)
}

impl Table {
    pub fn new(graph: &Graph, beta: f64) -> Self {
        if graph.block_count() * BLOCK >= 1 << 30 {
            unwind::raise(Error::TooLarge("only a box can have a loop soup on 2^30 edges or more".into()));
        }
        let ways = Ways::new(graph);
        let mut vertices = ways.free_vertices_by_patches(graph);
        let free = vertices.len();
        vertices.extend(graph.boundary().iter().map(|&(vertex, _)| vertex as u32));
        let mut sites = memory::zeros(vertices.len());
        vertices.iter().zip(0..).for_each(|(&vertex, site)| sites[vertex as usize] = site);

        let has_aliases = !graph.lengths().are_equal();
        let alias_count = if has_aliases { ways.ways.len() } else { 0 };
        let mut table = Self {
            roots: Bits::from_indices(vertices.len(), 0..free),
            starts: memory::room_for(vertices.len() + 1),
            ends: memory::room_for(ways.ways.len()),
            aliases: memory::room_for(alias_count),
            fine_shares: memory::room_for(alias_count),
            edges: memory::room_for(ways.ways.len()),
            mean_stays: memory::zeros(vertices.len()),
            vertices,
            sites,
            ways,
        };
        table.starts.push(0);
        for &vertex in &table.vertices {
            let own = table.ways.of(vertex);
            let rates = Few::from_iter(own.iter().map(|&[edge, _]| beta / graph.length(edge_of(edge))));
            table.mean_stays[vertex as usize] = rates.iter().sum::<f64>().recip();
            for (&[edge, end], (share, alias)) in own.iter().zip(shares_and_aliases(rates)) {
                let [alias_edge, alias_end] = own[alias];
                table.ends.push(table.sites[end as usize]);
                table.edges.push([edge, alias_edge]);
                if has_aliases {
                    table.aliases.push([(share >> 32) as u32, table.sites[alias_end as usize]]);
                    table.fine_shares.push(share as u32);
                }
            }
            table.starts.push(table.ends.len() as u32);
        }
        table
    }
}

type Few<T> = SmallVec<[T; 16]>;

/// The share of each of these weights, in units of 2⁻⁶⁴, and its alias: a heavier one that fills it up to their mean.
fn shares_and_aliases(mut weights: Few<f64>) -> Few<(u64, usize)> {
    let mean = weights.iter().sum::<f64>() / weights.len() as f64;
    weights.iter_mut().for_each(|weight| *weight /= mean);
    let mut entries = Few::from_iter((0..weights.len()).map(|index| (u64::MAX, index)));
    let (mut light, mut heavy): (Few<usize>, Few<usize>) = (0..weights.len()).partition(|&index| weights[index] < 1.0);
    while let (Some(&giver), Some(taker)) = (heavy.last(), light.pop()) {
        entries[taker] = ((weights[taker] * 2f64.powi(64)) as u64, giver);
        weights[giver] -= 1.0 - weights[taker];
        if weights[giver] < 1.0 {
            heavy.pop();
            light.push(giver);
        }
    }
    entries
}

impl Ground for Table {
    const SPACING: usize = 1;

    const EDGES_A_MOVE: usize = 1;

    fn site(&self, vertex: Vertex) -> Site {
        self.sites[vertex] as usize
    }

    fn vertex(&self, site: Site) -> Vertex {
        self.vertices[site] as usize
    }

    #[inline(always)]
    fn is_free(&self, site: Site) -> bool {
        self.roots.contains(site)
    }

    fn roots(&self) -> &Bits {
        &self.roots
    }

    fn reach(&self) -> Option<usize> {
        None
    }

    #[inline(always)]
    fn step(&self, from: Site, bits: u64) -> (Edge, Site) {
        let (choice, end) = self.advance(from, bits);
        (edge_of(self.edges.as_flattened()[choice as usize]), end)
    }

    /// The choice is twice the entry, plus 1 for its alias.
    #[inline(always)]
    fn advance(&self, from: Site, bits: u64) -> (u32, Site) {
        let Range { start, end } = range(&self.starts, from);
        let (index, rest) = pick(end.wrapping_sub(start), bits);
        let entry = start.wrapping_add(index);
        let own_end = self.ends[entry];
        let Some(&[share, alias_end]) = self.aliases.get(entry) else { return ((entry as u32) << 1, own_end as usize) };
        let coarse = (rest >> 32) as u32;
        let mut takes_alias = coarse > share;
        if coarse == share {
            std::hint::cold_path();
            takes_alias = rest as u32 > self.fine_shares[entry];
        }
        ((entry as u32) << 1 | u32::from(takes_alias), select_unpredictable(takes_alias, alias_end, own_end) as usize)
    }

    #[inline(always)]
    fn edges(&self, _: Site, choice: u32) -> impl IntoIterator<Item = Edge> {
        [edge_of(self.edges.as_flattened()[choice as usize])]
    }

    fn add_crossings_at(&self, first: Vertex, crossings: &[u32], sums: &mut [u32]) {
        for (sum, vertex) in sums.iter_mut().zip(first as u32..) {
            let own = self.ways.of(vertex);
            *sum = own.iter().fold(*sum, |sum, &[edge, _]| sum.wrapping_add(crossings[edge as usize]));
        }
    }

    fn mean_stays(&self, first: Vertex) -> &[f64] {
        &self.mean_stays[first..]
    }
}
