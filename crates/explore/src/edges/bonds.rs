//! The edges of a model with no cables. For each axis, an edge is open or closed as a whole.
//!
//! Two axes at right angles have the paper's joint law, which for XY and O(n) is independence. Other axes have no
//! joint law in the model, and are drawn independently.

use super::revealed::{Exploration, Revealed};
use super::{Edges, Exit, HEAD, Makeup, Path, Vertices, unsigned_zero};
use cablefield_bridge::{Band, Spin, Weight, wrap};
use cablefield_graph::{BLOCK_WORDS, Blocks, Components, Edge, End, Slotted, Spot, Stretch, Stretches, Subset};
use cablefield_numerics::{Bits, Key, Result, ensure, vectorized};
use cablefield_sample::open_bonds;
use std::collections::BTreeMap;
use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::{Arc, Mutex, PoisonError};

/// Axes are told apart to one part in this many of a half turn.
const AXES: u32 = 1 << 26;

pub(super) struct BondEdges {
    vertices: Vertices,
    weight: Option<Weight>,
    key: Key,
    /// The open edges of each axis that has been asked about, by its [`number`].
    drawn: Mutex<BTreeMap<u32, Arc<Bits>>>,
}

/// Which of the [`AXES`] an angle is nearest to. Opposite angles are one axis.
fn number(axis: f64) -> u32 {
    ((axis / PI).rem_euclid(1.0) * f64::from(AXES)).round() as u32 % AXES
}

fn axis_of(half: Band) -> f64 {
    (half.low + half.high) / 2.0
}

fn half_around(axis: f64) -> Band {
    Band { low: axis - FRAC_PI_2, high: axis + FRAC_PI_2 }
}

impl BondEdges {
    pub fn new(vertices: Vertices, weight: Option<Weight>, key: Key) -> Self {
        Self { vertices, weight, key, drawn: Mutex::default() }
    }

    /// The edges that are open in a half circle, or in the opposite one.
    fn open(&self, half: Band) -> Arc<Bits> {
        let mut drawn = self.drawn.lock().unwrap_or_else(PoisonError::into_inner);
        let axis = axis_of(half);
        if let Some(open) = drawn.get(&number(axis)) {
            return open.clone();
        }
        let Vertices { graph, beta, spins, .. } = &self.vertices;
        let key = self.key.with(number(axis).into());
        let at_right_angles = drawn.get(&(number(axis) ^ (AXES / 2)));
        let open = Arc::new(match (&self.weight, at_right_angles) {
            (Some(weight), Some(across)) if !weight.is_xy() => self.open_given(weight, axis, across, key),
            _ => open_bonds(self.weight.as_ref(), graph, *beta, spins, axis, key),
        });
        drawn.insert(number(axis), open.clone());
        open
    }

    /// Draws the open edges of an axis, given those of the one `across` it.
    fn open_given(&self, weight: &Weight, axis: f64, across: &Bits, key: Key) -> Bits {
        let Vertices { graph, beta, .. } = &self.vertices;
        let mut open = graph.no_edges();
        for edge in graph.edges() {
            let [a, b] = self.vertices.end_values(edge).map(|angle| angle - axis);
            let [own, other, both] = weight.open_chances(graph.length(edge) / beta, a, b);
            let chance = if across.contains(edge.index()) { both / other } else { (own - both) / (1.0 - other) };
            if own > 0.0 && key.uniform(edge.index() as u64) < chance {
                open.insert(edge.index());
            }
        }
        open
    }
}

impl Edges for BondEdges {
    fn vertices(&self) -> &Vertices {
        &self.vertices
    }

    fn makeup(self: Arc<Self>) -> Makeup {
        Makeup::Whole(self)
    }

    fn check(&self, band: Band) -> Result<()> {
        ensure!(
            band.is_half_circle(),
            "this model has bonds but no cables, so it has no level sets: ask for clusters, or use the model villain"
        );
        Ok(())
    }

    /// Only the two ends are ever asked for.
    fn spins_at(&self, edge: Edge, spots: &[Spot], _: End, report: &mut dyn FnMut(&[f64])) {
        let [tail, head] = self.vertices.ends(edge);
        for &spot in spots {
            report(if spot == HEAD { head } else { tail });
        }
    }

    fn lift_heads(&self, _: usize, [tails, heads]: [&[f64]; 2], lifted: &mut Vec<f64>) {
        tails.clone_into(lifted);
        vectorized!(_ => lifted.iter_mut().zip(heads).for_each(|(value, head)| *value += wrap(head - *value)));
    }

    /// A closed bond is left at once.
    fn first_exit(&self, edge: Edge, from: Spot, to: Spot, band: Band) -> Option<Exit> {
        if from == to || self.open(band).contains(edge.index()) {
            return None;
        }
        let [tail, head] = self.vertices.end_values(edge);
        Some((from, unsigned_zero(if from == HEAD { head } else { tail })))
    }

    fn open_edges(&self, bands: &[Band], inside: &[Bits]) -> Bits {
        let mut open = Bits::clone(&self.open(bands[0]));
        // A bond never joins the two halves, so those of one half are those with their tails in it.
        if let [inside] = inside {
            for (block, open) in open.words_mut().chunks_mut(BLOCK_WORDS).enumerate() {
                let [tails, _] = self.vertices.graph.gather_bits(block, inside);
                open.iter_mut().zip(tails).for_each(|(open, tails)| *open &= tails);
            }
        }
        open
    }

    fn local_set(&self, band: Band, inside: &Bits, sources: &Bits) -> Subset {
        let graph = &self.vertices.graph;
        let open = self.open_edges(&[band], std::slice::from_ref(inside));
        let reached = Components::of(graph, &open).reached_from(sources);
        Subset::around(graph, &reached, &open, 1, |edge| {
            let values = self.vertices.end_values(edge);
            End::BOTH.map(|end| (Spot::end(end), values[end as usize]))
        })
    }
}

impl Path for BondEdges {
    fn revealed(&self) -> Revealed {
        let mut revealed = Revealed::nothing(self.key, 0);
        for (&number, open) in self.drawn.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            let axis = PI * f64::from(number) / f64::from(AXES);
            revealed.explorations.push(Exploration::of_stayed(half_around(axis), open));
        }
        revealed
    }

    fn restore(&mut self, revealed: Revealed) -> Result<()> {
        let open = |own: &Exploration| (number(axis_of(own.band)), Arc::new(own.stayed(&self.vertices.graph)));
        self.drawn = Mutex::new(revealed.explorations.iter().map(open).collect());
        Ok(())
    }

    /// A bond has no inside, so there is nothing to prescribe.
    fn prescribe(&self, _: Edge, _: &[Stretch], _: &dyn Fn(Spot, End, f64) -> Spin, _: Key) {}

    /// The mirror's axis keeps its bonds. Those of other axes depend on the new spins, and are drawn afresh.
    fn reflected(&self, vertices: &Vertices, mirror: f64) -> Option<Arc<dyn Edges>> {
        let half = half_around(wrap((mirror - PI) / 2.0));
        let drawn = Mutex::new(BTreeMap::from([(number(axis_of(half)), self.open(half))]));
        Some(Arc::new(Self { drawn, ..Self::new(vertices.clone(), self.weight.clone(), self.key.named("reflected")) }))
    }
}
