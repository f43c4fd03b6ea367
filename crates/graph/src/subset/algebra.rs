//! Unions and intersections of subsets. Both work block by block, and look only at the edges that have a cut.

use super::Subset;
use crate::{BlockMask, Cut, Edge, End, Patch, Slotted, Stretch};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, bits, ensure, memory};
use std::cmp::{max_by_key, min_by_key};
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
            for (&block, patch) in &smaller.patches {
                memory::check();
                let unite = |own: &mut Arc<Patch>| *own = Arc::new(union_of_patches(block, own, patch));
                union.patches.entry(block).and_modify(unite).or_insert_with(|| patch.clone());
            }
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
            let mut patches = BTreeMap::new();
            for (&block, patch) in &smaller.patches {
                memory::check();
                let Some(own) = larger.patches.get(&block) else { continue };
                let common = intersection_of_patches(own, patch);
                if common.slots().next().is_some() {
                    patches.insert(block, Arc::new(common));
                }
            }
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

fn union_of_patches(block: usize, first: &Patch, second: &Patch) -> Patch {
    let whole = either(&first.whole, &second.whole);
    let kept: Vec<Cut> = first.cuts().filter(|cut| !bits::contains(&whole, cut.slot)).collect();
    let on_cut_edges = second.all_stretches().filter(|&(slot, _)| !bits::contains(&whole, slot));
    let added: Vec<(Edge, Stretch)> = on_cut_edges.map(|(slot, stretch)| (Edge::of(block, slot), stretch)).collect();
    Patch::from_cuts(whole, &kept).united(&added)
}

fn intersection_of_patches(first: &Patch, second: &Patch) -> Patch {
    let mut cuts = Vec::new();
    let mut firsts = first.all_stretches().peekable();
    let mut seconds = second.all_stretches().peekable();
    while let (Some(&(slot, a)), Some(&(other_slot, b))) = (firsts.peek(), seconds.peek()) {
        if slot == other_slot
            && let Some(overlap) = overlap(a, b)
        {
            for end in End::BOTH {
                if let (spot, Some(value)) = overlap[end as usize] {
                    cuts.push(Cut { slot, spot, side: end.other(), value });
                }
            }
        }
        // The one that ends first meets nothing more.
        if (slot, a[1].0) <= (other_slot, b[1].0) {
            firsts.next();
        } else {
            seconds.next();
        }
    }
    Patch::from_cuts(both(&first.whole, &second.whole), &cuts)
}

/// What two stretches of one edge share. Of two sides at one place, the one that is a cut is kept.
fn overlap(a: Stretch, b: Stretch) -> Option<Stretch> {
    let start = max_by_key(a[0], b[0], |&(spot, value)| (spot, value.is_some()));
    let end = min_by_key(a[1], b[1], |&(spot, value)| (spot, value.is_none()));
    (start.0 <= end.0).then_some([start, end])
}
