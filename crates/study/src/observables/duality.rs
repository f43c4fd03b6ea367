//! The vortices' side of the duality between the Villain model and integer heights.
//!
//! Villain at β on a free grid is dual to integer heights h at 1/β on its faces, with 0 on the outer one. Those are the
//! vertices of a box with one more on each side. With G* the Green function of that box and q the charges,
//!
//! ```text
//! Var h_f + (2πβ)² Var (G*q)_f = β G*(f, f).
//! ```

use super::unseen::{Unseen, vortices};
use super::{Estimator, Observable, Reads, Setting};
use crate::layout::Quantity;
use cablefield_explore::check_spin_wave;
use cablefield_graph::{Blocks, Graph, Point, Vertex};
use cablefield_numerics::{Result, inner_product, invalid, memory};
use std::f64::consts::{PI, TAU};

pub(super) const VORTEX_VARIANCE: Observable = Observable {
    name: "vortex_variance",
    help: "on a free grid, what Villain's vortices take from the variance of the dual integer height beside x",
    estimator,
};

/// No edge of a grid has a greater resistance between its ends than that of a single plaquette.
const GREATEST_RESISTANCE: f64 = 0.75;

/// The box that is dual to a grid, and the face f in it.
pub(crate) struct Dual {
    pub graph: Graph,
    pub face: Vertex,
}

impl Dual {
    /// The sides of the box, if the graph is a plane grid of unit edges that is free to turn. One held vertex changes no
    /// charge.
    pub fn sides(grid: &Graph) -> Option<[usize; 2]> {
        let lattice = grid.unit_lattice()?;
        let &[columns, rows] = lattice.sides() else { return None };
        let is_free = !lattice.has_periodic_axis() && grid.boundary().len() <= 1;
        (is_free && columns.min(rows) >= 2).then_some([columns + 1, rows + 1])
    }

    /// The dual of a free grid, with the face that has x as its least corner, or else the nearest.
    pub fn of(grid: &Graph, x: Point) -> Result<Option<Self>> {
        let (Some(sides), Some(position)) = (Self::sides(grid), grid.position(x)) else { return Ok(None) };
        let [column, row] = [0, 1].map(|axis| (position[axis] as usize + 1).min(sides[axis] - 2));
        Ok(Some(Self { graph: Graph::boxed(&sides)?, face: column * sides[1] + row }))
    }

    /// G*(f, ·) at each face of the grid.
    pub fn green(&self) -> Result<Vec<f64>> {
        let is_inner = |&vertex: &Vertex| !self.graph.boundary_mask().contains(vertex);
        let faces = memory::collect((0..self.graph.vertex_count()).filter(is_inner).map(Point::Vertex));
        self.graph.green_from(self.face, &faces)
    }
}

/// The mean of G*q is 0 by symmetry, so its variance is its mean square.
fn estimator(setting: &Setting) -> Result<Estimator> {
    check_spin_wave(setting.model)?;
    let grid = setting.graph();
    let beta = setting.model.beta();
    let dual = Dual::of(grid, setting.x())?
        .ok_or_else(|| invalid!("it needs a plane grid of unit edges with no boundary, like grid:16x16"))?;
    let green = dual.green()?;
    // A pair changes G*q by the current from f across its edge, which is less than ½.
    let chance = vortices::chance_of_pairs(beta, GREATEST_RESISTANCE, grid.edge_count());
    let pair = Unseen::of_size((PI * beta).powi(2), chance);
    let quantity = Quantity { knows_all_events: true, unseen: vec![pair], ..Quantity::mean(setting.name) };
    Ok(Estimator::single(quantity, Reads::Field, move |snapshot| {
        let charges = memory::collect(snapshot.field().vortices()?.iter().map(|&charge| f64::from(charge)));
        Ok([(TAU * beta * inner_product(&green, &charges)).powi(2)])
    }))
}
