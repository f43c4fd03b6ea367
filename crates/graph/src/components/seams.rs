//! Joining the strips. This is the part of labelling that grows with the number of threads and is left to one of them,
//! so it neither sorts nor searches.

use super::{COST_OF_A_ROOT, Components, Runs, count_before, forest};
use cablefield_numerics::{Bits, memory, threads, vectorized};

impl Components {
    /// Lists the merges that the links across `seams` cause.
    pub(super) fn sew(&mut self, mut seams: Vec<Vec<[u32; 2]>>) {
        self.merges.clear();
        let links: usize = seams.iter().map(Vec::len).sum();
        if links == 0 {
            return;
        }
        threads::map(2 * links * COST_OF_A_ROOT, &mut seams, |seam| {
            seam.as_flattened_mut().iter_mut().for_each(|run| *run = self.root_in_strip(*run));
            seam.dedup();
        });

        // The roots that have a link are numbered in order, as the starts of runs are, and make a small forest.
        let mut linked = Bits::new(self.run_count());
        for seam in &seams {
            seam.as_flattened().iter().for_each(|&root| linked.insert(root as usize));
        }
        let mut before = memory::zeros(linked.words().len() + 1);
        vectorized!(_ => count_before(linked.words(), &mut before));
        let numbers = Runs { starts: linked.words(), before: &before };
        let roots = memory::collect(linked.iter().map(|root| root as u32));
        let mut forest = memory::collect(0..roots.len() as u32);
        vectorized!(_ => for seam in &seams {
            for &[a, b] in seam {
                forest::unite(&mut forest, numbers.of(a as usize), numbers.of(b as usize));
            }
        });
        for (index, &root) in roots.iter().enumerate() {
            forest[index] = forest[forest[index] as usize];
            let first = roots[forest[index] as usize];
            if first != root {
                self.merges.push([root, first]);
            }
        }
    }
}
