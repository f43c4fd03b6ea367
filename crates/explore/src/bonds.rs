//! The edges of a model with no cables. For each axis, an edge is open or closed as a whole.
//!
//! Two axes at right angles have the paper's joint law, which for XY and O(n) is independence. Other axes have no
//! joint law in the model, and are drawn independently.

use crate::revealed::{Exploration, Revealed};
use cablefield_bridge::{Band, Weight};
use cablefield_graph::Graph;
use cablefield_numerics::{Bits, Key, Result};
use cablefield_sample::open_bonds;
use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::{Arc, Mutex, PoisonError};

/// Axes are told apart to one part in this many of a half turn.
const AXES: u32 = 1 << 26;

pub(crate) struct Bonds {
    pub graph: Graph,
    pub beta: f64,
    pub weight: Option<Weight>,
    pub spins: Arc<Vec<f64>>,
    pub key: Key,
    /// The open edges of each axis that has been asked about.
    pub drawn: Mutex<Vec<(u32, Arc<Bits>)>>,
}

fn number(axis: f64) -> u32 {
    ((axis / PI).rem_euclid(1.0) * f64::from(AXES)).round() as u32 % AXES
}

impl Bonds {
    /// The edges that are open in a half circle, or in the opposite one.
    pub fn open(&self, half: Band) -> Arc<Bits> {
        let (mut drawn, axis) =
            (self.drawn.lock().unwrap_or_else(PoisonError::into_inner), (half.low + half.high) / 2.0);
        let find = |wanted: u32| drawn.iter().find(|own| own.0 == wanted).map(|own| own.1.clone());
        if let Some(open) = find(number(axis)) {
            return open;
        }
        let key = self.key.with(number(axis).into());
        let open =
            Arc::new(match (self.weight.as_ref().filter(|weight| !weight.is_xy()), find(number(axis) ^ (AXES / 2))) {
                (Some(weight), Some(across)) => self.given(weight, axis, &across, key),
                _ => open_bonds(self.weight.as_ref(), &self.graph, self.beta, &self.spins, axis, key),
            });
        drawn.push((number(axis), open.clone()));
        open
    }

    /// The open edges of each axis that has been asked about.
    pub fn revealed(&self) -> Revealed {
        let mut revealed = Revealed::nothing(self.key, 0);
        for (number, open) in self.drawn.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            let axis = PI * f64::from(*number) / f64::from(AXES);
            let half = Band { low: axis - FRAC_PI_2, high: axis + FRAC_PI_2 };
            revealed.explorations.push(Exploration::of_stayed(half, open));
        }
        revealed
    }

    /// Takes over the bonds that others had revealed.
    pub fn restore(&mut self, revealed: Revealed) -> Result<()> {
        let open =
            |own: &Exploration| (number((own.band.low + own.band.high) / 2.0), Arc::new(own.stayed(&self.graph)));
        self.drawn = Mutex::new(revealed.explorations.iter().map(open).collect());
        Ok(())
    }

    /// Draws the open edges of an axis, given those of the one `across` it.
    fn given(&self, weight: &Weight, axis: f64, across: &Bits, key: Key) -> Bits {
        let mut open = self.graph.no_edges();
        for edge in self.graph.edges() {
            let [a, b] = self.graph.ends(edge).map(|end| self.spins[end] - axis);
            let [own, other, both] = weight.open_chances(self.graph.length(edge) / self.beta, a, b);
            let chance = if across.contains(edge.index()) { both / other } else { (own - both) / (1.0 - other) };
            if own > 0.0 && key.uniform(edge.index() as u64) < chance {
                open.insert(edge.index());
            }
        }
        open
    }

    /// The bonds of these `spins`, which are the old ones but for a cluster of `half` in its mirror. That axis keeps
    /// its bonds.
    pub fn reflected(&self, spins: Arc<Vec<f64>>, half: Band) -> Self {
        let drawn = Mutex::new(vec![(number((half.low + half.high) / 2.0), self.open(half))]);
        Self {
            graph: self.graph.clone(),
            beta: self.beta,
            weight: self.weight.clone(),
            spins,
            key: self.key.named("reflected"),
            drawn,
        }
    }
}
