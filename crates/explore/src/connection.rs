//! Which points are joined by paths that stay in a band, without drawing where those paths end.

use crate::Field;
use cablefield_bridge::{Band, Space};
use cablefield_graph::{Components, Edge, End, Graph, Point, Spot, Stretch, Vertex};
use cablefield_numerics::{Bits, Result, bits, invalid, threads, vectorized};
use fearless_simd::{f64x8, prelude::*};

/// Where an exploration starts. Starting points whose values are outside its band add nothing.
#[derive(Clone, Copy, Debug)]
pub enum Origin<'a> {
    /// The graph's boundary.
    Boundary,
    /// These points.
    Points(&'a [Point]),
}

/// The vertices in a band that an origin is or reaches along its own edges, and the stretches by which it does.
type Launch = (Vec<Vertex>, Vec<(Edge, Stretch)>);

/// The points that are joined to an origin.
#[derive(Clone, Debug)]
pub struct Connection {
    field: Field,
    band: Band,
    vertices: Bits,
    /// In the order of their edges.
    starts: Vec<(Edge, Stretch)>,
}

impl Origin<'_> {
    /// Fails if a set that is grown from here in `band` would be empty for every field, which cannot have been meant.
    #[doc(hidden)]
    pub fn check(self, graph: &Graph, space: Space, band: Band) -> Result<()> {
        space.check(band)?;
        let (Band { low, high }, values) = (band, || graph.boundary().iter().map(|entry| space.report(entry.1)));
        if matches!(self, Self::Points(_)) || values().any(|value| space.holds(band, value)) {
            return Ok(());
        }
        Err(match values().reduce(f64::max) {
            None => invalid!("the graph has no boundary to grow this set from: give it one, or a point to start from"),
            Some(highest) if low > highest && space.above(low) == Ok(band) => invalid!(
                "the level {low} is above every boundary value, so the set would be empty: levels are values of the field, \
                 so pass one below {highest}, like {}",
                2.0 * highest - low
            ),
            Some(highest) => {
                invalid!(
                    "no boundary value lies between {low} and {high}, so the set would be empty: pass levels on either side of {highest}"
                )
            }
        })
    }
}

/// The indices of the values that lie in `band`.
pub(crate) fn lying_in(values: &[f64], space: Space, band: Band) -> Bits {
    let mut inside = Bits::new(values.len());
    threads::map(values.len(), inside.words_mut().chunks_mut(512).zip(values.chunks(512 * 64)), |(words, values)| {
        let (whole, rest) = values.as_chunks::<64>();
        vectorized!(simd => for (word, values) in words.iter_mut().zip(whole) {
            for (k, values) in values.as_chunks::<8>().0.iter().enumerate() {
                *word |= space.holds_x8(band, f64x8::load_array_ref(simd, values)) << (8 * k);
            }
        });
        (0..rest.len()).filter(|&k| space.holds(band, rest[k])).for_each(|k| bits::insert(words, 64 * whole.len() + k));
    });
    inside
}

impl Field {
    /// The vertices whose values lie in `band`.
    pub(crate) fn vertices_in(&self, band: Band) -> Bits {
        lying_in(&self.values, self.space, band)
    }

    /// The part of its edge that a point inside is joined to in `band`, if the point's own value is in it.
    pub(crate) fn stretch_around(&self, edge: Edge, offset: f64, band: Band) -> Option<Stretch> {
        let spot = Spot::at(offset, self.graph.length(edge));
        let towards = |end| {
            self.cables
                .first_exit(edge, spot, Spot::end(end), band)
                .map_or((Spot::end(end), None), |(spot, value)| (spot, Some(value)))
        };
        self.space.holds(band, self.at_spot(edge, spot)).then(|| End::BOTH.map(towards))
    }

    /// The vertices at the uncut ends of a stretch.
    fn ends_reached(&self, edge: Edge, stretch: Stretch) -> impl Iterator<Item = Vertex> + use<> {
        self.graph.ends(edge).into_iter().zip(stretch).filter(|(_, (_, cut))| cut.is_none()).map(|(vertex, _)| vertex)
    }

    pub(crate) fn launch(&self, origin: Origin, band: Band) -> Result<Launch> {
        self.check_band(band)?;
        let (mut vertices, mut stretches) = (Vec::new(), Vec::new());
        match origin {
            Origin::Boundary => vertices.extend(self.graph.boundary().iter().map(|entry| entry.0)),
            Origin::Points(points) => {
                for &point in points {
                    match self.check(point)? {
                        Point::Vertex(vertex) => vertices.push(vertex),
                        Point::Inside { edge, offset } => {
                            stretches.extend(self.stretch_around(edge, offset, band).map(|stretch| (edge, stretch)))
                        }
                    }
                }
            }
        }
        vertices.extend(stretches.iter().flat_map(|&(edge, stretch)| self.ends_reached(edge, stretch)));
        vertices.retain(|&vertex| self.space.holds(band, self.values[vertex]));
        Ok((vertices, stretches))
    }

    /// The points that are joined to `origin` in `band`. It is [`Field::local_set`] without the cuts, and cheaper.
    pub fn connection(&self, origin: Origin, band: Band) -> Result<Connection> {
        let (sources, mut starts) = self.launch(origin, band)?;
        starts.sort_unstable_by_key(|start| start.0);
        let mut vertices = Bits::from_indices(self.values.len(), sources.iter().copied());
        if !sources.is_empty() {
            vertices =
                Components::of(&self.graph, &self.cables.open_edges(&self.graph, &[band], &[self.vertices_in(band)]))
                    .reached_from(&vertices);
        }
        Ok(Connection { field: self.clone(), band, vertices, starts })
    }
}

impl Connection {
    /// The vertices that are joined to the origin.
    pub fn vertices(&self) -> impl Iterator<Item = Vertex> + '_ {
        self.vertices.iter()
    }

    /// Whether a point is joined to the origin.
    pub fn contains(&self, point: impl Into<Point>) -> Result<bool> {
        Ok(match self.field.check(point)? {
            Point::Vertex(vertex) => self.vertices.contains(vertex),
            Point::Inside { edge, offset } => self.field.stretch_around(edge, offset, self.band).is_some_and(|own| {
                self.field.ends_reached(edge, own).any(|vertex| self.vertices.contains(vertex))
                    || self.starts[self.starts.partition_point(|start| start.0 < edge)..]
                        .iter()
                        .take_while(|start| start.0 == edge)
                        .any(|(_, start)| start[0].0 <= own[1].0 && own[0].0 <= start[1].0)
            }),
        })
    }
}
