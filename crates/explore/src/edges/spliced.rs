//! The edges of a reflected or resampled field, which pass each question on to the paths of their [`Pieces`].

use super::pieces::{Piece, Pieces, Source};
use super::{AllMinima, Edges, Exit, Extreme, HEAD, Makeup, TAIL, Vertices};
use cablefield_bridge::Band;
use cablefield_graph::{Edge, End, Slotted, Spot};
use cablefield_numerics::{Bits, Result};
use std::sync::Arc;

/// Asking this many paths about all their edges costs less than asking about each edge on its own.
const FEW_SOURCES: usize = 8;

pub(super) struct SplicedEdges {
    pub vertices: Vertices,
    pub pieces: Arc<Pieces>,
}

impl SplicedEdges {
    fn is_brownian(&self) -> bool {
        self.pieces.sources.first().is_some_and(|source| source.path.is_brownian())
    }

    /// The start, the end and the source of one of the `pieces` of an edge.
    fn piece(&self, pieces: &[Piece], index: usize) -> (Spot, Spot, &Source) {
        let end = pieces.get(index + 1).map_or(HEAD, |next| next.start);
        (pieces[index].start, end, &self.pieces.sources[pieces[index].source as usize])
    }

    /// Whether the spin at a place, on the side `towards`, is read from the piece that ends at `border`.
    ///
    /// Users name places by their offsets from the tail, which round those near the head. A path takes a place for the
    /// knot that has its offset, so the side of a border must be chosen in the same way: otherwise the path would be read
    /// just beyond its piece. A Brownian knot has one value, whichever side it is read from.
    fn is_before(&self, edge: Edge, spot: Spot, towards: End, border: Spot) -> bool {
        let length = self.vertices.graph.length(edge);
        let reported = |spot: Spot| self.vertices.graph.uncut_place(edge, spot.offset(length)).1;
        let is_at_border = spot == border || (reported(spot) == reported(border) && !self.is_brownian());
        if is_at_border { towards == End::Tail } else { spot < border }
    }
}

impl Edges for SplicedEdges {
    fn vertices(&self) -> &Vertices {
        &self.vertices
    }

    fn makeup(self: Arc<Self>) -> Makeup {
        Makeup::Spliced(self.pieces.clone())
    }

    fn check(&self, band: Band) -> Result<()> {
        self.pieces.sources.first().map_or(Ok(()), |source| source.path.check(band))
    }

    fn spins_at(&self, edge: Edge, mut spots: &[Spot], towards: End, report: &mut dyn FnMut(&[f64])) {
        self.pieces.of(edge, |pieces| {
            for index in 0..pieces.len() {
                let (_, end, source) = self.piece(pieces, index);
                let is_last = index + 1 == pieces.len();
                let count = spots.partition_point(|&spot| is_last || self.is_before(edge, spot, towards, end));
                let (own, later) = spots.split_at(count);
                source.path.spins_at(edge, own, towards, &mut |spin| source.show_spin(spin, report));
                spots = later;
            }
        });
    }

    fn first_exit(&self, edge: Edge, from: Spot, to: Spot, band: Band) -> Option<Exit> {
        self.pieces.of(edge, |pieces| {
            (0..pieces.len()).find_map(|step| {
                let index = if from <= to { step } else { pieces.len() - 1 - step };
                let (start, end, source) = self.piece(pieces, index);
                let (spot, value) = source.path.first_exit(
                    edge,
                    from.clamp(start, end),
                    to.clamp(start, end),
                    source.own_band(band),
                )?;
                Some((spot, source.show(value)))
            })
        })
    }

    fn extreme(&self, edge: Edge, from: Spot, to: Spot, which: Extreme) -> f64 {
        let opposite = if which == Extreme::Minimum { Extreme::Maximum } else { Extreme::Minimum };
        self.pieces.of(edge, |pieces| {
            let all = (0..pieces.len()).map(|index| self.piece(pieces, index));
            let extremes = all.filter(|&(start, end, _)| start < to && from < end).map(|(start, end, source)| {
                let own = if source.sign < 0.0 { opposite } else { which };
                source.show(source.path.extreme(edge, from.max(start), to.min(end), own))
            });
            match which {
                Extreme::Minimum => extremes.fold(f64::INFINITY, f64::min),
                Extreme::Maximum => extremes.fold(f64::NEG_INFINITY, f64::max),
            }
        })
    }

    fn minima(&self) -> AllMinima {
        let sources = &self.pieces.sources;
        let ask = |source: &Source| (source.sign > 0.0 && sources.len() <= FEW_SOURCES).then(|| source.path.minima());
        let in_source = Vec::from_iter(sources.iter().map(ask));
        self.vertices.minima_by(|edge| {
            self.pieces.of(edge, |pieces| {
                let source = pieces[0].source as usize;
                match &in_source[source] {
                    Some(minima) if pieces.len() == 1 => sources[source].show(minima[edge.index()]),
                    _ => self.extreme(edge, TAIL, HEAD, Extreme::Minimum),
                }
            })
        })
    }

    fn rise(&self, edge: Edge) -> f64 {
        if !self.is_brownian() {
            return self.vertices.shortest_rise(edge);
        }
        let rise_of = |(start, end, source): (Spot, Spot, &Source)| {
            if start == TAIL && end == HEAD {
                return source.sign * source.path.rise(edge);
            }
            let mut lifted = smallvec::SmallVec::<[f64; 2]>::new();
            source.path.spins_at(edge, &[start, end], End::Head, &mut |spin| lifted.push(spin[0]));
            source.sign * (lifted[1] - lifted[0])
        };
        self.pieces.of(edge, |pieces| (0..pieces.len()).map(|index| rise_of(self.piece(pieces, index))).sum())
    }

    fn open_edges(&self, bands: &[Band], inside: &[Bits]) -> Bits {
        let Pieces { sources, at_tail, divided } = &*self.pieces;
        let stays_alone = |edge, band| self.first_exit(edge, TAIL, HEAD, band).is_none();
        if sources.len() > FEW_SOURCES {
            return self.vertices.edges_where(bands, inside, stays_alone);
        }
        let ask = |source: &Source| {
            let own_bands = Vec::from_iter(bands.iter().map(|&band| source.own_band(band)));
            let own_inside = Vec::from_iter(own_bands.iter().map(|&band| source.path.vertices().lying_in(band)));
            source.path.open_edges(&own_bands, &own_inside)
        };
        let open_in_source = Vec::from_iter(sources.iter().map(ask));
        let is_divided = Bits::from_indices(at_tail.len(), divided.keys().map(|edge| edge.index()));
        self.vertices.edges_where(bands, inside, |edge, band| {
            if is_divided.contains(edge.index()) {
                stays_alone(edge, band)
            } else {
                open_in_source[at_tail[edge.index()] as usize].contains(edge.index())
            }
        })
    }
}
