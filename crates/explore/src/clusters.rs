//! All clusters at once. Infinitely many lie inside edges, so these are the ones that have a vertex.

use crate::{Field, Set};
use cablefield_bridge::Band;
use cablefield_graph::{Components, End, Vertex};
use cablefield_numerics::{Bits, Result, bits};

/// The clusters of a field, numbered from 0 in the order of their first vertices.
#[derive(Clone, Debug)]
pub struct Clusters {
    pub(crate) field: Field,
    pub(crate) bands: Vec<Band>,
    pub(crate) labels: Vec<u32>,
    pub(crate) count: usize,
}

impl Field {
    /// Its clusters by sign or by state, or on the circle by the sign of cos θ.
    pub fn clusters(&self) -> Result<Clusters> {
        self.clusters_around(0.0)
    }

    /// Its clusters by the sign of cos(θ − `axis`).
    pub fn clusters_around(&self, axis: f64) -> Result<Clusters> {
        Ok(self.clusters_in(&self.sides(axis)?))
    }

    /// The components of the points at or above `level`.
    pub fn clusters_above(&self, level: f64) -> Result<Clusters> {
        let band = self.above(level)?;
        self.check_band(band).map(|()| self.clusters_in(&[band]))
    }

    fn clusters_in(&self, bands: &[Band]) -> Clusters {
        let inside: Vec<Bits> = bands.iter().map(|&band| self.vertices_in(band)).collect();
        let (open, mut left_out) = (self.cables.open_edges(&self.graph, bands, &inside), Bits::new(self.values.len()));
        // A vertex on the wall between two halves, like one of a zero boundary, is in both, and belongs to neither.
        for (k, word) in left_out.words_mut().iter_mut().enumerate() {
            *word =
                inside.iter().fold(bits::lowest(self.values.len() - 64 * k), |word, inside| word ^ inside.words()[k]);
        }
        let (labels, count) = Components::of(&self.graph, &open).into_labels(&left_out);
        Clusters { field: self.clone(), bands: bands.to_vec(), labels, count }
    }
}

impl Clusters {
    /// The label of a vertex that is in no cluster: it is below the level, or exactly between the two signs.
    pub const NONE: u32 = u32::MAX;

    /// The number of clusters.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The cluster of each vertex.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The number of vertices of each cluster.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.labels.iter().filter(|&&label| label != Self::NONE).for_each(|&label| sizes[label as usize] += 1);
        sizes
    }

    /// For each cluster, which of [`Clusters::unions`] it is in.
    #[doc(hidden)]
    pub fn sides(&self) -> Vec<usize> {
        let mut sides = Vec::with_capacity(self.count);
        for (&label, &value) in self.labels.iter().zip(self.field.vertex_values()) {
            if label as usize == sides.len() {
                sides.push(self.bands.iter().position(|&band| self.field.space.holds(band, value)).unwrap_or(0));
            }
        }
        sides
    }

    /// For each side, or for the level, the union of its clusters with their exact end points.
    pub fn unions(&self) -> Vec<Set> {
        let union = |&band: &Band| {
            let members = self.field.vertices_in(band);
            let members = members.iter().filter(|&vertex| self.labels[vertex] != Self::NONE);
            self.field.set_from(members.collect(), Vec::new(), band)
        };
        self.bands.iter().map(union).collect()
    }

    /// The length of each cluster.
    pub fn lengths(&self) -> Vec<f64> {
        let (graph, mut lengths) = (&self.field.graph, vec![0.0; self.count]);
        for union in self.unions() {
            for (edge, [from, to]) in union.all_stretches() {
                let vertex: Vertex = graph.ends(edge)[if from.1.is_none() { End::Tail } else { End::Head } as usize];
                if let Some(length) = lengths.get_mut(self.labels[vertex] as usize) {
                    *length += from.0.to(to.0, graph.length(edge));
                }
            }
        }
        lengths
    }
}
