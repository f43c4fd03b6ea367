//! The neighbours of all vertices in one array, for the searches that order a network.

use cablefield_numerics::memory;

/// The neighbours of each end of some links.
pub(crate) struct Adjacency {
    starts: Vec<usize>,
    neighbours: Vec<u32>,
}

impl Adjacency {
    /// That of `links` between `n` vertices.
    pub fn new(links: impl ExactSizeIterator<Item = [u32; 2]> + Clone, n: usize) -> Self {
        let mut starts: Vec<usize> = memory::zeros(n + 1);
        links.clone().flatten().for_each(|end| starts[end as usize] += 1);
        (0..n).for_each(|i| starts[i + 1] += starts[i]);
        let mut neighbours = memory::zeros(2 * links.len());
        for [from, to] in links.flat_map(|[a, b]| [[a, b], [b, a]]) {
            starts[from as usize] -= 1;
            neighbours[starts[from as usize]] = to;
        }
        Self { starts, neighbours }
    }

    #[inline]
    pub fn of(&self, from: u32) -> &[u32] {
        &self.neighbours[self.starts[from as usize]..self.starts[from as usize + 1]]
    }

    /// The vertices in the order of a search from each of `roots` that no earlier one has reached. Also the most cycles
    /// that close in one level of it, which is a rough size for a separator.
    pub fn breadth_first(&self, roots: impl Iterator<Item = u32>) -> (Vec<u32>, usize) {
        let n = self.starts.len() - 1;
        let mut depth = memory::filled(u32::MAX, n);
        let mut order = memory::room_for(n);
        let mut widest = 0;
        for root in roots {
            if depth[root as usize] != u32::MAX {
                continue;
            }
            let mut level = order.len()..order.len() + 1;
            depth[root as usize] = 0;
            order.push(root);
            while !level.is_empty() {
                let here = depth[order[level.start] as usize];
                let mut cycles = 0;
                for index in level.clone() {
                    for &to in self.of(order[index]) {
                        if depth[to as usize] == u32::MAX {
                            depth[to as usize] = here + 1;
                            order.push(to);
                        } else {
                            cycles += usize::from(depth[to as usize] >= here);
                        }
                    }
                }
                widest = widest.max(cycles.min(level.len()));
                level = level.end..order.len();
            }
        }
        (order, widest)
    }
}
