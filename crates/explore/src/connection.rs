//! Which points are joined by paths that stay in a band, without drawing where those paths end.

use crate::Field;
use cablefield_bridge::{Band, Space};
use cablefield_graph::{Components, Edge, End, Graph, Point, Spot, Stretch, Vertex};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Bits, Result, invalid};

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
///
/// ```
/// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Gff, Graph, Origin, Sample};
///
/// let field = Gff::new(&Graph::named("box:17x17")?, 1.0)?.sample(1)?;
/// let center = field.graph().center();
/// let connection = field.connection(Origin::Boundary, field.above(-0.5)?)?;
/// assert_eq!(connection.contains(center)?, field.first_passage_set(-0.5)?.contains(center));
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Connection {
    field: Field,
    band: Band,
    vertices: Bits,
    /// In the order of their edges.
    starts: Vec<(Edge, Stretch)>,
}

impl Origin<'_> {
    /// Its points, once they are checked to be the field's.
    pub(crate) fn points(self, field: &Field) -> Result<Vec<Point>> {
        match self {
            Self::Boundary => Ok(field.graph().boundary().iter().map(|&(vertex, _)| vertex.into()).collect()),
            Self::Points(points) => points.iter().map(|&point| field.check(point)).collect(),
        }
    }

    /// Fails if a set that is grown from here in `band` would be empty for every field, which cannot have been meant.
    pub fn check(self, graph: &Graph, space: Space, band: Band) -> Result<()> {
        space.check(band)?;
        let Band { low, high } = band;
        let values = || graph.boundary().iter().map(|&(_, value)| space.report(value));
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

impl Field {
    /// The part of its edge that a point inside is joined to in `band`, if the point's own value is in it.
    fn stretch_around(&self, edge: Edge, offset: f64, band: Band) -> Option<Stretch> {
        let spot = self.spot(edge, offset);
        if !self.space().holds(band, self.at_spot(edge, spot)) {
            return None;
        }
        Some(End::BOTH.map(|end| match self.edges.first_exit(edge, spot, Spot::end(end), band) {
            Some((cut, value)) => (cut, Some(value)),
            None => (Spot::end(end), None),
        }))
    }

    /// The vertices at the uncut ends of a stretch.
    fn ends_reached(&self, edge: Edge, stretch: Stretch) -> impl Iterator<Item = Vertex> + use<> {
        self.graph().ends(edge).into_iter().zip(stretch).filter(|(_, (_, cut))| cut.is_none()).map(|(vertex, _)| vertex)
    }

    pub(crate) fn launch(&self, origin: Origin, band: Band) -> Result<Launch> {
        self.check_band(band)?;
        let mut vertices = Vec::new();
        let mut stretches = Vec::new();
        for point in origin.points(self)? {
            match point {
                Point::Vertex(vertex) => vertices.push(vertex),
                Point::Inside { edge, offset } => {
                    stretches.extend(self.stretch_around(edge, offset, band).map(|stretch| (edge, stretch)));
                }
            }
        }
        vertices.extend(stretches.iter().flat_map(|&(edge, stretch)| self.ends_reached(edge, stretch)));
        vertices.retain(|&vertex| self.space().holds(band, self.vertex_values()[vertex]));
        Ok((vertices, stretches))
    }

    /// The points that are joined to `origin` in `band`. It is [`Field::local_set`] without the cuts, and cheaper.
    pub fn connection(&self, origin: Origin, band: Band) -> Result<Connection> {
        catch(|| {
            let (sources, mut starts) = self.launch(origin, band)?;
            starts.sort_unstable_by_key(|&(edge, _)| edge);
            let mut vertices = Bits::from_indices(self.graph().vertex_count(), sources.iter().copied());
            if !sources.is_empty() {
                let open = self.edges.open_edges(&[band], &[self.vertices.lying_in(band)]);
                vertices = Components::of(self.graph(), &open).reached_from(&vertices);
            }
            Ok(Connection { field: self.clone(), band, vertices, starts })
        })
    }
}

impl Connection {
    /// The vertices that are joined to the origin.
    pub fn vertices(&self) -> impl Iterator<Item = Vertex> + '_ {
        self.vertices.iter()
    }

    /// Whether a point is joined to the origin.
    pub fn contains(&self, point: impl Into<Point>) -> Result<bool> {
        let (edge, offset) = match self.field.check(point)? {
            Point::Vertex(vertex) => return Ok(self.vertices.contains(vertex)),
            Point::Inside { edge, offset } => (edge, offset),
        };
        let Some(around @ [(from, _), (to, _)]) = self.field.stretch_around(edge, offset, self.band) else {
            return Ok(false);
        };
        let reaches_vertex = self.field.ends_reached(edge, around).any(|vertex| self.vertices.contains(vertex));
        let first = self.starts.partition_point(|&(own, _)| own < edge);
        let mut starts_on_edge = self.starts[first..].iter().take_while(|&&(own, _)| own == edge);
        Ok(reaches_vertex || starts_on_edge.any(|&(_, [(start, _), (end, _)])| start <= to && from <= end))
    }
}
