//! What an observable is: an entry of the table, which makes an estimator for a model and the options of a run.

use super::{Probe, Snapshot};
use crate::layout::Quantity;
use crate::map::Batches;
use crate::{Array, RunOptions};
use cablefield_bridge::Weight;
use cablefield_graph::{Graph, Lattice, Point};
use cablefield_numerics::{Bits, Result, ensure, invalid};
use cablefield_sample::{Bridges, Kind, Model};

/// One row of the table.
pub(super) struct Observable {
    pub name: &'static str,
    pub help: &'static str,
    /// Fails, with the reason, where the observable has no meaning.
    pub estimator: fn(&Setting) -> Result<Estimator>,
}

/// What an observable is asked of.
pub(super) struct Setting<'a> {
    /// The observable's own name.
    pub name: &'a str,
    pub model: &'a dyn Model,
    pub options: &'a RunOptions,
    pub probe: &'a Probe,
}

impl Setting<'_> {
    pub fn graph(&self) -> &Graph {
        self.model.graph()
    }

    /// The point x.
    pub fn x(&self) -> Point {
        self.probe.at(self.model)
    }

    /// Requires a lattice whose first axis is periodic, and has at least two vertices.
    pub fn periodic_lattice(&self) -> Result<&Lattice> {
        let lattice = self.graph().lattice().filter(|lattice| lattice.wraps(0));
        let lattice =
            lattice.ok_or_else(|| invalid!("it needs a torus, or a cylinder that is periodic along its first axis"))?;
        ensure!(lattice.sides()[0] >= 2, "the torus needs at least two vertices along its first axis");
        Ok(lattice)
    }

    /// Requires a model of angles, and gives its weight.
    pub fn weight_of_angles(&self) -> Result<Weight> {
        match (self.model.kind(), self.model.bridges()) {
            (Kind::Angles, Bridges::Bonds(Some(weight))) => Ok(weight),
            (Kind::Angles, _) if self.model.has_spin_wave() => Ok(Weight::VILLAIN),
            (Kind::Angles, _) => {
                Err(invalid!("it needs the weight of an edge, which {} does not give", self.model.name()))
            }
            (kind, _) => Err(invalid!(
                "it is about angles, and {} has {}: try susceptibility or cluster_size",
                self.model.name(),
                kind.name()
            )),
        }
    }

    /// Whether the boundary holds every vertex.
    pub fn is_all_held(&self) -> bool {
        self.graph().boundary().len() == self.graph().vertex_count()
    }
}

/// How an observable is measured and read, on one model.
pub(super) struct Estimator {
    /// The numbers that it estimates.
    pub quantities: Vec<Quantity>,
    /// Gives each of them a row for one sweep, in their order.
    pub measure: Box<Measure>,
    pub reads: Reads,
    /// How its quantities make up an array, if they do.
    pub array: Option<Array>,
    /// If it also measures a map, the vertices at which that is constant by construction.
    pub map: Option<Bits>,
    /// What must be said of its meaning here.
    pub conventions: Vec<String>,
    /// The first [edition](crate::layout::EDITION) in which it had this meaning here, if an earlier one had another.
    pub since: Option<u32>,
}

type Measure = dyn Fn(&Snapshot, &mut Rows) -> Result<()> + Send + Sync;

/// What an estimator needs of a sweep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reads {
    /// The spins at the vertices.
    Spins,
    /// Those, and the estimate of |M|² from the update's clusters.
    Clusters,
    /// The field on the whole cable system.
    Field,
}

/// Takes what one estimator measures in a sweep: a row for each quantity in turn, and its map.
pub(super) struct Rows<'a> {
    pub unfilled: &'a mut [f64],
    pub map: Option<&'a mut Batches>,
}

impl Rows<'_> {
    pub fn push(&mut self, row: &[f64]) {
        let slots = self.unfilled.split_off_mut(..row.len());
        slots.expect("an estimator gives one row for each of its quantities").copy_from_slice(row);
    }

    pub fn push_map(&mut self, values: &[f64]) {
        self.map.as_mut().expect("only an estimator with a map measures one").push(values);
    }
}

impl Estimator {
    /// The estimator of several quantities.
    pub fn new(
        quantities: Vec<Quantity>,
        reads: Reads,
        measure: impl Fn(&Snapshot, &mut Rows) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let measure = Box::new(measure);
        Self { quantities, measure, reads, array: None, map: None, conventions: Vec::new(), since: None }
    }

    /// The estimator of one quantity, whose row has `WIDTH` numbers.
    pub fn single<const WIDTH: usize>(
        quantity: Quantity,
        reads: Reads,
        measure: impl Fn(&Snapshot) -> Result<[f64; WIDTH]> + Send + Sync + 'static,
    ) -> Self {
        Self::new(vec![quantity], reads, move |snapshot, rows| measure(snapshot).map(|row| rows.push(&row)))
    }
}
