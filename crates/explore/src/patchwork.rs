//! Fields that are sewn from pieces of others.
//!
//! A reflected or resampled field must agree with its parent wherever it was not changed, at points that nobody has
//! asked about yet too. So it copies nothing: each piece of each edge names the path that it is read from, and whether
//! in a mirror. Pieces name paths, not fields, so a long line of descendants is no deeper than its first.

use crate::path::Path;
use crate::track::Track;
use cablefield_bridge::{Band, Space, Spin};
use cablefield_graph::{BLOCK, Edge, End, Graph, Spot, Subset};
use cablefield_numerics::{Bits, bits};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Asking this many paths about all their edges costs less than asking about each edge on its own.
const FEW_SOURCES: usize = 8;

/// A path, seen through coordinate ↦ `sign`·coordinate + `shift`.
#[derive(Clone)]
pub(crate) struct Source {
    pub path: Arc<Track>,
    pub sign: f64,
    pub shift: f64,
}

impl Source {
    pub fn new(path: Arc<Track>) -> Self {
        Self { path, sign: 1.0, shift: 0.0 }
    }

    /// The same path in the mirror value ↦ `mirror` − value.
    pub fn mirrored(&self, space: Space, mirror: f64) -> Self {
        Self { path: self.path.clone(), sign: -self.sign, shift: space.report(mirror - self.shift) }
    }

    fn show(&self, value: f64) -> f64 {
        self.sign * value + self.shift
    }

    fn show_spin<T>(&self, spin: &[f64], report: impl FnOnce(&[f64]) -> T) -> T {
        match spin {
            &[value] => report(&[self.show(value)]),
            _ if self.sign == 1.0 && self.shift == 0.0 => report(spin),
            _ => report(&turned(spin, self.sign, self.shift)),
        }
    }

    fn own_band(&self, band: Band) -> Band {
        let [a, b] = [band.low, band.high].map(|wall| self.sign * (wall - self.shift));
        Band { low: a.min(b), high: a.max(b) }
    }
}

/// A vector with its longitude taken to `sign`·longitude + `shift`.
pub(crate) fn turned(spin: &[f64], sign: f64, shift: f64) -> Spin {
    let ((sin, cos), mut turned) = (shift.sin_cos(), Spin::from_slice(spin));
    let (x, y) = (spin[0], sign * spin.get(1).unwrap_or(&0.0));
    turned.iter_mut().zip([cos * x - sin * y, sin * x + cos * y]).for_each(|(part, new)| *part = new);
    turned
}

/// Where a piece of an edge starts, and its source. It lasts until the next.
type Piece = (Spot, u32);

pub(crate) struct Patchwork {
    pub sources: Vec<Source>,
    /// The source of each edge in one piece, by its index. It is empty if there is only one.
    pub of_edge: Vec<u32>,
    pub pieces: FxHashMap<Edge, Vec<Piece>>,
}

impl Patchwork {
    pub fn plain(path: Arc<Track>) -> Self {
        Self { sources: vec![Source::new(path)], of_edge: Vec::new(), pieces: FxHashMap::default() }
    }

    /// The one track that this is, unless it was sewn.
    pub fn as_whole(&self) -> Option<&Track> {
        self.sources.first().filter(|_| self.of_edge.is_empty()).map(|source| &*source.path)
    }

    /// The paths that it reads from, once each.
    pub fn paths(&self) -> Vec<Arc<Track>> {
        let mut seen = FxHashSet::default();
        let paths = self.sources.iter().map(|source| source.path.clone());
        paths.filter(|path| seen.insert(Arc::as_ptr(path))).collect()
    }

    /// The one Brownian path that this is, if it is one.
    pub fn as_plain(&self) -> Option<&Path> {
        if let Track::Brownian(path) = self.as_whole()? { Some(path) } else { None }
    }

    /// Fails unless it can say whether an edge stays in `band`.
    pub fn check(&self, band: Band) -> cablefield_numerics::Result<()> {
        self.sources.first().map_or(Ok(()), |source| source.path.check(band))
    }

    /// Calls `visit` with the pieces of an edge.
    fn with_pieces<T>(&self, edge: Edge, visit: impl FnOnce(&[Piece]) -> T) -> T {
        let whole = [(Spot::end(End::Tail), self.of_edge.get(edge.index()).copied().unwrap_or(0))];
        visit(self.pieces.get(&edge).map_or(&whole, Vec::as_slice))
    }

    /// This patchwork with each source replaced by `change(source, is on the set)`.
    pub fn sewn(&self, set: &Subset, change: impl Fn(&Source, bool) -> Source) -> Self {
        let graph = set.graph();
        let mut sewn =
            Self { sources: Vec::new(), of_edge: vec![0; graph.block_count() * BLOCK], pieces: FxHashMap::default() };
        let (mut renumbered, mut distinct) = (vec![[None; 2]; self.sources.len()], FxHashMap::default());
        let (mut borders, mut pieces) = (Vec::new(), Vec::<Piece>::new());
        set.for_each_edge(|edge, stretches| {
            let mut renumber = |was: u32, on_set: bool| {
                *renumbered[was as usize][usize::from(on_set)].get_or_insert_with(|| {
                    let new = change(&self.sources[was as usize], on_set);
                    let identity = (Arc::as_ptr(&new.path), new.sign.to_bits(), new.shift.to_bits());
                    *distinct.entry(identity).or_insert_with(|| {
                        sewn.sources.push(new);
                        sewn.sources.len() as u32 - 1
                    })
                })
            };
            borders.clear();
            borders.extend(stretches.as_flattened().iter().map(|side| side.0));
            pieces.clear();
            self.with_pieces(edge, |old| {
                if let ([(start, was)], [] | [[(_, None), (_, None)]]) = (old, stretches) {
                    return pieces.push((*start, renumber(*was, !stretches.is_empty())));
                }
                pieces.extend(old.iter().map(|piece| piece.0).chain(borders.iter().copied()).map(|spot| (spot, 0)));
                pieces.sort_unstable();
                pieces.retain(|piece| piece.0 != Spot::end(End::Head));
                for (start, source) in &mut pieces {
                    let was = old[old.partition_point(|piece| piece.0 <= *start) - 1].1;
                    *source = renumber(was, borders.partition_point(|border| border <= start) % 2 == 1);
                }
            });
            pieces.dedup_by_key(|piece| piece.1);
            sewn.of_edge[edge.index()] = pieces[0].1;
            if pieces.len() > 1 {
                sewn.pieces.insert(edge, pieces.clone());
            }
        });
        sewn
    }

    /// The edges that stay in one of `bands`, which is a band or all the sides, with the vertices `inside` each.
    pub fn open_edges(&self, graph: &Graph, bands: &[Band], inside: &[Bits]) -> Bits {
        if let Some(track) = self.as_whole() {
            return track.open_edges(bands, inside);
        }
        let ask = |source: &Source| {
            let bands = Vec::from_iter(bands.iter().map(|&band| source.own_band(band)));
            source.path.open_edges(&bands, &source.path.vertices_in(&bands))
        };
        let answers = (self.sources.len() <= FEW_SOURCES).then(|| Vec::from_iter(self.sources.iter().map(ask)));
        let (mut open, [tail, head]) = (graph.no_edges(), End::BOTH.map(Spot::end));
        let is_cut = Bits::from_indices(self.of_edge.len(), self.pieces.keys().map(|edge| edge.index()));
        for ((&band, inside), block) in
            bands.iter().zip(inside).flat_map(|own| (0..graph.block_count()).map(move |block| (own, block)))
        {
            bits::for_each(&graph.edges_within(block, inside), |slot| {
                let edge = Edge::of(block, slot);
                let stays = match answers.as_ref().filter(|_| !is_cut.contains(edge.index())) {
                    Some(answers) => answers[self.of_edge[edge.index()] as usize].contains(edge.index()),
                    None => self.first_exit(edge, tail, head, band).is_none(),
                };
                open.words_mut()[edge.index() / 64] |= u64::from(stays) << (slot % 64);
            });
        }
        open
    }

    /// As [`Track::spins_at`].
    pub fn spins_at(&self, edge: Edge, mut spots: &[Spot], towards: End, mut report: impl FnMut(&[f64])) {
        let is_before = |spot: Spot, border: Spot| spot < border || (spot == border && towards == End::Tail);
        self.with_pieces(edge, |pieces| {
            for (index, &(_, source)) in pieces.iter().enumerate() {
                let count = pieces
                    .get(index + 1)
                    .map_or(spots.len(), |next| spots.partition_point(|&spot| is_before(spot, next.0)));
                let source = &self.sources[source as usize];
                if let Some(own) = spots.split_off(..count).filter(|own| !own.is_empty()) {
                    source.path.spins_at(edge, own, towards, |spin| source.show_spin(spin, &mut report));
                }
            }
        });
    }

    /// How much a Brownian path rises along an edge.
    pub fn rise(&self, edge: Edge) -> f64 {
        if let Some(path) = self.as_plain() {
            let [tail, head] = path.lift(edge, path.graph.ends(edge).map(|end| path.values[end]));
            return head - tail;
        }
        self.with_pieces(edge, |pieces| {
            let ends = pieces.iter().skip(1).map(|next| next.0).chain([Spot::end(End::Head)]);
            let rises = pieces.iter().zip(ends).map(|(&(start, source), end)| {
                let (source, mut rise) = (&self.sources[source as usize], 0.0);
                source.path.spins_at(edge, &[start, end], End::Head, |spin| rise = spin[0] - rise);
                source.sign * rise
            });
            rises.sum()
        })
    }

    /// Follows an edge from one place to another, and returns where and at what value, in any lift, it first leaves `band`.
    pub fn first_exit(&self, edge: Edge, from: Spot, to: Spot, band: Band) -> Option<(Spot, f64)> {
        self.with_pieces(edge, |pieces| {
            let mut in_order = (0..pieces.len()).map(|k| if from <= to { k } else { pieces.len() - 1 - k });
            in_order.find_map(|index| {
                let (start, end) = (pieces[index].0, pieces.get(index + 1).map_or(Spot::end(End::Head), |next| next.0));
                let (source, from, to) =
                    (&self.sources[pieces[index].1 as usize], from.clamp(start, end), to.clamp(start, end));
                let (spot, value) =
                    (from != to).then(|| source.path.first_exit(edge, from, to, source.own_band(band)))??;
                Some((spot, source.show(value)))
            })
        })
    }
}
