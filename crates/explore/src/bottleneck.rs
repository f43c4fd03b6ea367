//! For every vertex, the greatest over all paths from the sources of the least height along the path.
//!
//! This is Borůvka's method. Each node points along its highest link, and the nodes that lead to one root are a *basin*.
//! Heights never fall on the way to the root, and no link out of a node is higher than its own. So
//!
//! ```text
//! level(node) = min(height of its highest link, level(its basin)),
//! ```
//!
//! where the basins are the nodes of the same problem, with at most half as many that have a link. Every pass reads its
//! links in order and takes no branch that depends on them, which makes this faster than a flood with a heap.

use cablefield_graph::{BLOCK, Blocks, Gathered, Graph, Vertex};
use cablefield_numerics::memory;
use std::hint::select_unpredictable;

#[derive(Clone, Copy, Default)]
struct Link {
    ends: [u32; 2],
    height: f64,
}

/// The highest link of each node: its height, and its other end. The last node is the source.
struct Highest {
    heights: Vec<f64>,
    towards: Vec<u32>,
}

/// The basin of each node. The last basin is the source's.
struct Basins {
    of_node: Vec<u32>,
    count: usize,
    /// The height of each node's highest link.
    heights: Vec<f64>,
}

impl Highest {
    fn new(nodes: usize) -> Self {
        Self { heights: memory::filled(f64::NEG_INFINITY, nodes), towards: memory::collect(0..nodes as u32) }
    }

    /// Of equal links the first wins at both its ends, so pointers make no cycle of more than two nodes.
    #[inline(always)]
    fn offer(&mut self, links: impl Iterator<Item = Link>) {
        let heights = &mut self.heights[..];
        let towards = &mut self.towards[..heights.len()];
        for Link { ends: [tail, head], height } in links {
            for (node, other) in [(tail as usize, head), (head as usize, tail)] {
                let highest = heights[node];
                towards[node] = select_unpredictable(height > highest, other, towards[node]);
                heights[node] = if height > highest { height } else { highest };
            }
        }
    }

    fn into_basins(self) -> Basins {
        let Self { mut heights, mut towards } = self;
        let source = towards.len() - 1;
        heights[source] = f64::INFINITY;
        towards[source] = source as u32;
        // Of two nodes that point at each other, the first becomes the root.
        let mut numbers: Vec<u32> = memory::zeros(towards.len());
        let mut count = 0;
        for node in 0..towards.len() {
            let next = towards[node];
            let is_root = towards[next as usize] == node as u32;
            towards[node] = select_unpredictable(is_root, node as u32, next);
            numbers[node] = count;
            count += u32::from(is_root);
        }
        while jump(&mut towards, 0..source) && jump(&mut towards, (0..source).rev()) {}
        for root in &mut towards {
            *root = numbers[*root as usize];
        }
        Basins { of_node: towards, count: count as usize, heights }
    }
}

/// Moves the pointer of each node two steps on, and says whether any had not reached its root.
fn jump(towards: &mut [u32], nodes: impl Iterator<Item = usize>) -> bool {
    let mut has_moved = false;
    for node in nodes {
        let second = towards[towards[node] as usize];
        let third = towards[second as usize];
        has_moved |= third != second;
        towards[node] = third;
    }
    has_moved
}

impl Basins {
    fn relabelled(&self, link: Link) -> Link {
        Link { ends: link.ends.map(|node| self.of_node[node as usize]), ..link }
    }

    /// The level of each node, given the links between the basins.
    fn levels(mut self, links: Vec<Link>) -> Vec<f64> {
        let of_basin = levels_of_nodes(self.count, links);
        for (level, &basin) in self.heights.iter_mut().zip(&self.of_node) {
            let own = of_basin[basin as usize];
            *level = if own < *level { own } else { *level };
        }
        self.heights
    }
}

/// The level of each node, of which the last is the source. No link is a self-loop.
fn levels_of_nodes(nodes: usize, mut links: Vec<Link>) -> Vec<f64> {
    let mut highest = Highest::new(nodes);
    highest.offer(links.iter().copied());
    let basins = highest.into_basins();
    if links.is_empty() {
        return basins.heights;
    }
    let mut kept = 0;
    for index in 0..links.len() {
        let link = basins.relabelled(links[index]);
        links[kept] = link;
        kept += usize::from(link.ends[0] != link.ends[1]);
    }
    links.truncate(kept);
    basins.levels(links)
}

/// The edges of a block that join two different labels, as links between those. They are written to `room`.
#[inline(always)]
fn between<'a>([tails, heads]: [&[u32]; 2], heights: &[f64], room: &'a mut [Link; BLOCK]) -> &'a [Link] {
    let mut kept = 0;
    for ((&tail, &head), &height) in tails.iter().zip(heads).zip(heights) {
        room[kept % BLOCK] = Link { ends: [tail, head], height };
        kept += usize::from((tail != head) & (height > f64::NEG_INFINITY));
    }
    &room[..kept]
}

/// The level of each vertex, or −∞ where no path leads. An edge's height is in `minima` at its index, and a path that starts at one of
/// the `sources` starts with the height beside it.
pub(crate) fn levels(graph: &Graph, minima: &[f64], sources: &[(Vertex, f64)]) -> Vec<f64> {
    let vertices = graph.vertex_count();
    let from_source =
        || sources.iter().map(|&(vertex, height)| Link { ends: [vertex as u32, vertices as u32], height });
    let mut gathered = Gathered::default();
    let mut room = [Link::default(); BLOCK];

    // The graph's own edges are never listed: they come block by block, once to find the basins and once to join them.
    let mut highest = Highest::new(vertices + 1);
    highest.offer(from_source());
    let numbers: Vec<u32> = memory::collect(0..vertices as u32);
    for (block, heights) in minima.chunks(BLOCK).enumerate() {
        let [tails, heads] = graph.gather(block, &numbers, &mut gathered);
        highest.offer(tails.iter().zip(heads).zip(heights).map(|((&tail, &head), &height)| {
            // A self-loop leads nowhere.
            Link { ends: [tail, head], height: if tail == head { f64::NEG_INFINITY } else { height } }
        }));
    }
    drop(numbers);
    let basins = highest.into_basins();

    let mut links = memory::room_for(graph.edge_count() + sources.len());
    links.extend(from_source().map(|link| basins.relabelled(link)).filter(|link| link.ends[0] != link.ends[1]));
    for (block, heights) in minima.chunks(BLOCK).enumerate() {
        let ends = graph.gather(block, &basins.of_node[..vertices], &mut gathered);
        links.extend_from_slice(between(ends, heights, &mut room));
    }
    let mut levels = basins.levels(links);
    levels.truncate(vertices);
    levels
}
