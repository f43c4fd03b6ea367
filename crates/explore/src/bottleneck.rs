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
//!
//! Threads each take a *strip* of the nodes. A node that points out of its strip stays a root, for which the formula
//! holds as well. Once such roots hold the work up, the strips join in pairs. The source is a node after all strips.

use cablefield_graph::{BLOCK, Blocks, Gathered, Graph, Vertex};
use cablefield_numerics::{memory, threads};
use std::hint::select_unpredictable;
use std::ops::Range;

/// Strips join after a round that keeps more than this share of their nodes.
const MOST_KEPT: f64 = 0.6;

/// Stands for the source's basin until the others are counted.
const SOURCE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Link {
    ends: [u32; 2],
    height: f64,
}

/// Some nodes, with all links that have an end among them and perhaps others. No link is a self-loop.
struct Strip {
    nodes: Range<usize>,
    links: Vec<Link>,
}

/// The highest link of each node of a strip: its height, and its other end. Nodes count from the strip's first.
struct Highest<'a> {
    first: u32,
    heights: &'a mut [f64],
    towards: &'a mut [u32],
}

/// The basin of each node, and of the source, which is last among both.
struct Basins {
    of_node: Vec<u32>,
    /// The basins of each strip.
    strips: Vec<Range<usize>>,
    /// The height of each node's highest link.
    heights: Vec<f64>,
}

impl Highest<'_> {
    /// Of equal links the first wins at both its ends, so pointers make no cycle of more than two nodes.
    #[inline(always)]
    fn offer(&mut self, links: impl Iterator<Item = Link>) {
        let heights = &mut self.heights[..];
        let towards = &mut self.towards[..heights.len()];
        for Link { ends, height } in links {
            let [tail, head] = ends.map(|end| end.wrapping_sub(self.first));
            for (node, other) in [(tail as usize, head), (head as usize, tail)] {
                if let Some(&highest) = heights.get(node) {
                    towards[node] = select_unpredictable(height > highest, other, towards[node]);
                    heights[node] = if height > highest { height } else { highest };
                }
            }
        }
    }

    /// Replaces each pointer by the number of its basin in the strip, or by [`SOURCE`]. It returns how many there are.
    fn number_basins(self, source: u32) -> usize {
        let (towards, source) = (self.towards, source - self.first);
        let mut numbers: Vec<u32> = memory::zeros(towards.len());
        let mut count = 0;
        for node in 0..towards.len() {
            let next = towards[node];
            // Of two nodes that point at each other, the first becomes the root.
            let back = towards.get(next as usize).copied().unwrap_or(node as u32);
            let is_root = back == node as u32;
            towards[node] = select_unpredictable(is_root, node as u32, next);
            if next == source {
                numbers[node] = SOURCE;
            } else {
                numbers[node] = count;
                count += u32::from(is_root);
            }
        }
        let nodes = 0..towards.len();
        while jump(towards, nodes.clone()) && jump(towards, nodes.clone().rev()) {}
        for root in towards {
            *root = numbers[*root as usize];
        }
        count as usize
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

fn node_count(strips: &[Range<usize>]) -> usize {
    strips.last().map_or(0, |last| last.end)
}

impl Basins {
    /// `offer_links` is given the index of a strip. Threads share it as work on `size` elements.
    fn new(strips: &[Range<usize>], size: usize, offer_links: impl Fn(usize, &mut Highest) + Sync) -> Self {
        let source = node_count(strips);
        let (mut heights, mut of_node) = (memory::zeros(source + 1), memory::zeros(source + 1));
        let widths = || strips.iter().map(Range::len);
        let own = threads::parts(&mut heights, widths()).zip(threads::parts(&mut of_node, widths())).enumerate();
        let counts = threads::map(size, own, |(strip, (heights, towards))| {
            heights.fill(f64::NEG_INFINITY);
            towards.iter_mut().zip(0..).for_each(|(pointer, node)| *pointer = node);
            let mut highest = Highest { first: strips[strip].start as u32, heights, towards };
            offer_links(strip, &mut highest);
            highest.number_basins(source as u32)
        });

        let mut basins: Vec<Range<usize>> = Vec::new();
        for count in counts {
            let first = node_count(&basins);
            basins.push(first..first + count);
        }
        let source_basin = node_count(&basins) as u32;
        threads::map(size, threads::parts(&mut of_node, widths()).zip(&basins), |(of_node, own)| {
            for basin in of_node {
                *basin = if *basin == SOURCE { source_basin } else { *basin + own.start as u32 };
            }
        });
        (heights[source], of_node[source]) = (f64::INFINITY, source_basin);
        Self { of_node, strips: basins, heights }
    }

    /// Makes these the links between the basins of their ends.
    fn relabel(&self, links: &mut Vec<Link>) {
        let mut kept = 0;
        for index in 0..links.len() {
            let link = Link { ends: links[index].ends.map(|node| self.of_node[node as usize]), ..links[index] };
            links[kept] = link;
            kept += usize::from(link.ends[0] != link.ends[1]);
        }
        links.truncate(kept);
    }

    /// The level of each node, given the links between basins that each strip has.
    fn levels(mut self, links: Vec<Vec<Link>>) -> Vec<f64> {
        let is_held_up = node_count(&self.strips) as f64 > MOST_KEPT * (self.of_node.len() - 1) as f64;
        let strips = self.strips.into_iter().zip(links).map(|(nodes, links)| Strip { nodes, links }).collect();
        let of_basin = levels_of_nodes(if is_held_up { join_in_pairs(strips) } else { strips });
        threads::for_each_piece(&mut self.heights, |first, levels| {
            for (level, &basin) in levels.iter_mut().zip(&self.of_node[first..]) {
                let own = of_basin[basin as usize];
                *level = if own < *level { own } else { *level };
            }
        });
        self.heights
    }
}

fn join_in_pairs(strips: Vec<Strip>) -> Vec<Strip> {
    let mut strips = strips.into_iter();
    let join_next = || {
        let mut first = strips.next()?;
        if let Some(second) = strips.next() {
            first.nodes.end = second.nodes.end;
            memory::reserve(&mut first.links, second.links.len());
            first.links.extend(second.links);
        }
        Some(first)
    };
    std::iter::from_fn(join_next).collect()
}

/// The level of each node, and then the source's.
fn levels_of_nodes(strips: Vec<Strip>) -> Vec<f64> {
    let nodes = Vec::from_iter(strips.iter().map(|strip| strip.nodes.clone()));
    let size = strips.iter().map(|strip| strip.links.len()).sum();
    let basins = Basins::new(&nodes, size, |strip, highest| highest.offer(strips[strip].links.iter().copied()));
    if size == 0 {
        return basins.heights;
    }
    let links = threads::map(size, strips, |Strip { mut links, .. }| {
        basins.relabel(&mut links);
        links
    });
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
    let (strips, blocks): (Vec<_>, Vec<_>) = graph.strips_with_blocks().into_iter().unzip();
    let from_source = |strip: usize| {
        let own = &strips[strip];
        let sources = sources.iter().filter(|(vertex, _)| own.contains(vertex));
        sources.map(|&(vertex, height)| Link { ends: [vertex as u32, vertices as u32], height })
    };
    let minima_of = |block: usize| &minima[block * BLOCK..][..BLOCK];

    // The graph's own edges are never listed: they come block by block, once to find the basins and once to join them.
    let mut numbers: Vec<u32> = memory::zeros(vertices);
    threads::for_each_piece(&mut numbers, |first, numbers| {
        numbers.iter_mut().zip(first as u32..).for_each(|(number, vertex)| *number = vertex);
    });
    let basins = Basins::new(&strips, vertices, |strip, highest| {
        highest.offer(from_source(strip));
        let mut gathered = Gathered::default();
        for &block in &blocks[strip] {
            let [tails, heads] = graph.gather(block, &numbers, &mut gathered);
            highest.offer(tails.iter().zip(heads).zip(minima_of(block)).map(|((&tail, &head), &height)| {
                // A self-loop leads nowhere.
                Link { ends: [tail, head], height: if tail == head { f64::NEG_INFINITY } else { height } }
            }));
        }
    });
    drop(numbers);

    let links = threads::map(vertices, blocks.iter().enumerate(), |(strip, blocks)| {
        let mut links = memory::room_for(graph.edge_count().min(blocks.len() * BLOCK) + from_source(strip).count());
        links.extend(from_source(strip));
        basins.relabel(&mut links);
        let (mut gathered, mut room) = (Gathered::default(), [Link::default(); BLOCK]);
        for &block in blocks {
            let ends = graph.gather(block, &basins.of_node[..vertices], &mut gathered);
            links.extend_from_slice(between(ends, minima_of(block), &mut room));
        }
        links
    });
    let mut levels = basins.levels(links);
    levels.truncate(vertices);
    levels
}
