//! Which piece of which edge is read from which path, and in what mirror.
//!
//! A reflected or resampled field must agree with its parent wherever it was not changed, at points that nobody has
//! asked about yet too. So it copies nothing. Pieces name paths, not fields, so a long line of descendants is no deeper
//! than its first.

use super::{HEAD, Path, TAIL};
use cablefield_bridge::{Band, Space, Spin};
use cablefield_graph::{BLOCK, Blocks, Edge, Slotted, Spot, Stretch, Stretches, Subset};
use cablefield_numerics::memory;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A path, seen through coordinate ↦ `sign`·coordinate + `shift`.
#[derive(Clone)]
pub struct Source {
    pub path: Arc<dyn Path>,
    pub sign: f64,
    pub shift: f64,
}

/// A number that no other path has while this one lives.
pub fn address(path: &Arc<dyn Path>) -> usize {
    Arc::as_ptr(path).addr()
}

impl Source {
    pub(super) fn new(path: Arc<dyn Path>) -> Self {
        Self { path, sign: 1.0, shift: 0.0 }
    }

    /// The same path in the mirror value ↦ `mirror` − value.
    pub(super) fn mirrored(&self, space: Space, mirror: f64) -> Self {
        Self { path: self.path.clone(), sign: -self.sign, shift: space.report(mirror - self.shift) }
    }

    /// A value of the path, as it is seen.
    pub(super) fn show(&self, value: f64) -> f64 {
        self.sign * value + self.shift
    }

    /// Passes a spin of the path, as it is seen, to `report`.
    pub(super) fn show_spin(&self, spin: &[f64], report: &mut dyn FnMut(&[f64])) {
        match spin {
            &[value] => report(&[self.show(value)]),
            _ if self.sign == 1.0 && self.shift == 0.0 => report(spin),
            _ => report(&turned(spin, self.sign, self.shift)),
        }
    }

    /// The band of the path that is seen as `band`.
    pub(super) fn own_band(&self, band: Band) -> Band {
        let [a, b] = [band.low, band.high].map(|wall| self.sign * (wall - self.shift));
        Band { low: a.min(b), high: a.max(b) }
    }
}

/// A vector with its longitude taken to `sign`·longitude + `shift`.
pub fn turned(spin: &[f64], sign: f64, shift: f64) -> Spin {
    let (sin, cos) = shift.sin_cos();
    let x = spin[0];
    let y = sign * spin.get(1).unwrap_or(&0.0);
    let mut turned = Spin::from_slice(spin);
    turned[0] = cos * x - sin * y;
    if let Some(second) = turned.get_mut(1) {
        *second = sin * x + cos * y;
    }
    turned
}

/// A part of an edge that is read from one source. It lasts until the next, or to the head.
#[derive(Clone, Copy)]
pub struct Piece {
    pub start: Spot,
    pub source: u32,
}

/// The pieces of all edges.
pub struct Pieces {
    pub sources: Vec<Source>,
    /// The source at the tail of each edge, by its index. If it is empty, that is the first.
    pub at_tail: Vec<u32>,
    /// The edges that have several pieces.
    pub divided: FxHashMap<Edge, Vec<Piece>>,
}

impl Pieces {
    pub(super) fn whole(path: Arc<dyn Path>) -> Self {
        Self { sources: vec![Source::new(path)], at_tail: Vec::new(), divided: FxHashMap::default() }
    }

    /// The paths that it reads from, once each.
    pub fn paths(&self) -> Vec<Arc<dyn Path>> {
        let mut seen = FxHashSet::default();
        let paths = self.sources.iter().map(|source| source.path.clone());
        paths.filter(|path| seen.insert(address(path))).collect()
    }

    /// Calls `visit` with the pieces of an edge, from its tail to its head.
    pub(super) fn of<T>(&self, edge: Edge, visit: impl FnOnce(&[Piece]) -> T) -> T {
        match self.divided.get(&edge) {
            Some(pieces) => visit(pieces),
            None => visit(&[Piece { start: TAIL, source: self.at_tail.get(edge.index()).copied().unwrap_or(0) }]),
        }
    }

    /// These pieces, divided where `set` ends, with each source replaced by `change(source, is on the set)`.
    pub(super) fn changed(&self, set: &Subset, change: impl Fn(&Source, bool) -> Source) -> Self {
        // The new sources are numbered as they are first needed, and equal ones share a number.
        let mut sources = Vec::new();
        let mut numbers = FxHashMap::default();
        let mut renumbered = vec![[None; 2]; self.sources.len()];
        let mut renumber = |was: u32, on_set: bool| {
            *renumbered[was as usize][usize::from(on_set)].get_or_insert_with(|| {
                let new = change(&self.sources[was as usize], on_set);
                let identity = (address(&new.path), new.sign.to_bits(), new.shift.to_bits());
                *numbers.entry(identity).or_insert_with(|| {
                    sources.push(new);
                    sources.len() as u32 - 1
                })
            })
        };
        let mut at_tail = memory::zeros(set.graph().block_count() * BLOCK);
        let mut divided = FxHashMap::default();
        let mut pieces = Vec::new();
        set.for_each_edge(|edge, stretches| {
            self.of(edge, |old| divide(old, stretches, &mut renumber, &mut pieces));
            at_tail[edge.index()] = pieces[0].source;
            if pieces.len() > 1 {
                divided.insert(edge, pieces.clone());
            }
        });
        Self { sources, at_tail, divided }
    }
}

/// Replaces `pieces` by the `old` ones of an edge, divided at the ends of a set's `stretches` on it. Each has the source
/// `renumber(its old source, is on the set)`.
#[inline]
fn divide(old: &[Piece], stretches: &[Stretch], renumber: &mut impl FnMut(u32, bool) -> u32, pieces: &mut Vec<Piece>) {
    pieces.clear();
    let has_cut = !matches!(stretches, [] | [[(_, None), (_, None)]]);
    if let [only] = old
        && !has_cut
    {
        pieces.push(Piece { start: TAIL, source: renumber(only.source, !stretches.is_empty()) });
        return;
    }
    let borders = stretches.as_flattened();
    let starts = old.iter().map(|piece| piece.start).chain(borders.iter().map(|&(spot, _)| spot));
    pieces.extend(starts.filter(|&start| start != HEAD).map(|start| Piece { start, source: 0 }));
    pieces.sort_unstable_by_key(|piece| piece.start);
    for Piece { start, source } in pieces.iter_mut() {
        let was = old[old.partition_point(|piece| piece.start <= *start) - 1].source;
        let borders_passed = borders.partition_point(|(border, _)| border <= start);
        *source = renumber(was, borders_passed % 2 == 1);
    }
    pieces.dedup_by_key(|piece| piece.source);
}
