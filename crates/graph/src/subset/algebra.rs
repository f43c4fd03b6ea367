//! Unions and intersections of subsets. Both work block by block, and look only at the edges that have a cut.

use super::Subset;
use crate::{BlockMask, Cut, End, Patch};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, bits, ensure, threads};
use std::collections::BTreeMap;
use std::sync::Arc;

impl Subset {
    /// The points that lie in either of two subsets of one graph.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_graph::*}; }
    /// use cablefield::{Graph, Interval, Subset};
    ///
    /// let graph = Graph::named("path:2")?;
    /// let part = |from, to| Subset::new(&graph, &[], &[Interval { edge: graph.edge(0)?, from, to }]);
    /// let [first, second] = [part(0.0, 0.5)?, part(0.25, 0.75)?];
    /// assert_eq!(first.union(&second)?.length(), 0.75);
    /// assert_eq!(first.intersection(&second)?.length(), 0.25);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn union(&self, other: &Self) -> Result<Self> {
        let [smaller, larger] = self.by_size(other)?;
        catch(|| {
            let mut union = larger.clone();
            for (&page, words) in &smaller.vertices {
                let own = union.vertices.entry(page).or_default();
                *own = Arc::new(either(own, words));
            }
            union.patches.extend(smaller.patches.iter().map(|(&block, patch)| (block, patch.clone())));
            union.patches.extend(covered_patches(smaller, larger, 1));
            Ok(union)
        })
    }

    /// The points that lie in both of two subsets of one graph.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        let [smaller, larger] = self.by_size(other)?;
        catch(|| {
            let mut vertices = BTreeMap::new();
            for (&page, words) in &smaller.vertices {
                let common = larger.vertices.get(&page).map(|own| both(own, words)).unwrap_or_default();
                if common != BlockMask::default() {
                    vertices.insert(page, Arc::new(common));
                }
            }
            let mut patches = BTreeMap::from_iter(covered_patches(smaller, larger, 2));
            patches.retain(|_, patch| patch.slots().next().is_some());
            Ok(Self { graph: self.graph.clone(), vertices, patches })
        })
    }

    /// The one that touches fewer blocks, and the other. Fails if their graphs differ.
    fn by_size<'a>(&'a self, other: &'a Self) -> Result<[&'a Self; 2]> {
        ensure!(self.graph.fingerprint() == other.graph.fingerprint(), "those sets lie on different graphs");
        Ok(if self.patches.len() <= other.patches.len() { [self, other] } else { [other, self] })
    }
}

fn either(a: &BlockMask, b: &BlockMask) -> BlockMask {
    std::array::from_fn(|k| a[k] | b[k])
}

fn both(a: &BlockMask, b: &BlockMask) -> BlockMask {
    std::array::from_fn(|k| a[k] & b[k])
}

/// For each block that both subsets touch, the points that at least `needed` of the two cover.
fn covered_patches(smaller: &Subset, larger: &Subset, needed: usize) -> Vec<(usize, Arc<Patch>)> {
    /// A cut takes about as long as this many edges of a sweep.
    const WORK_A_CUT: usize = 10;
    let shared =
        smaller.patches.iter().filter_map(|(&block, own)| Some((block, [&**own, larger.patches.get(&block)?])));
    let work = WORK_A_CUT * smaller.cut_count();
    threads::map(work, shared, |(block, patches)| (block, Arc::new(covered(patches, needed))))
}

/// Goes along each edge that has a cut, and counts the patches that cover it. The result has a cut wherever that count
/// rises to `needed`, or falls from it.
fn covered(patches: [&Patch; 2], needed: usize) -> Patch {
    let [first, second] = patches;
    let mut whole = if needed == 1 { either(&first.whole, &second.whole) } else { both(&first.whole, &second.whole) };
    let all_cuts = patches.map(|patch| Vec::from_iter(patch.cuts()));
    let mut unseen = all_cuts.each_ref().map(Vec::as_slice);
    let mut kept = Vec::with_capacity(first.cut_count() + second.cut_count());
    bits::for_each(&either(first.cut_edges(), second.cut_edges()), |slot| {
        let mut on_edge = unseen.each_mut().map(|cuts| {
            let (own, later) = cuts.split_at(cuts.iter().take_while(|cut| cut.slot == slot).count());
            *cuts = later;
            own
        });
        let covers_tail = |k: usize| match on_edge[k].first() {
            Some(cut) => cut.side == End::Tail,
            None => bits::contains(&patches[k].whole, slot),
        };
        let mut count = usize::from(covers_tail(0)) + usize::from(covers_tail(1));
        let has_tail = count >= needed;
        let kept_before = kept.len();
        while let Some(&cut) = take_nearest(&mut on_edge) {
            let count_beyond = if cut.side == End::Head { count + 1 } else { count.saturating_sub(1) };
            if count.max(count_beyond) == needed {
                kept.push(cut);
            }
            count = count_beyond;
        }
        if has_tail && kept.len() == kept_before {
            bits::insert(&mut whole, slot);
        }
    });
    Patch::from_cuts(whole, &kept)
}

/// Takes from two lists of cuts the one that is nearest to the tail. The sets are closed, so at one place a stretch
/// starts before another ends.
#[inline]
fn take_nearest<'a>([first, second]: &mut [&'a [Cut]; 2]) -> Option<&'a Cut> {
    let order = |cut: &Cut| (cut.spot, cut.side == End::Tail);
    match (first.first(), second.first()) {
        (Some(a), Some(b)) if order(b) < order(a) => second.split_off_first(),
        (Some(_), _) => first.split_off_first(),
        (None, _) => second.split_off_first(),
    }
}
