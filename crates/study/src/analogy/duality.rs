//! Both sides of the duality between the Villain model and integer heights.
//!
//! Villain at β on a free grid is dual to integer heights h at 1/β on its faces, with 0 on the outer one. Those are the
//! vertices of a box with one more on each side. With G* the Green function of that box and q the charges,
//!
//! ```text
//! Var h_f + (2πβ)² Var (G*q)_f = β G*(f, f).
//! ```

use crate::Custom;
use cablefield_graph::{Blocks, Graph, Point, Vertex};
use cablefield_numerics::{Result, inner_product, memory};
use std::f64::consts::TAU;
use std::sync::Arc;

/// The box that is dual to a grid, and the face f in it.
pub(super) struct Dual {
    pub graph: Graph,
    pub face: Vertex,
}

/// The shape of the faces, if the graph is a plane grid of unit edges that is free to turn. One held vertex changes no
/// charge.
pub(super) fn faces_of_free_grid(graph: &Graph) -> Option<[usize; 2]> {
    let &[columns, rows] = graph.lattice()?.sides() else { return None };
    let shape = [columns - 1, rows - 1];
    let is_grid = graph.faces().is_ok_and(|faces| faces.shape() == shape);
    let has_unit_edges = graph.lengths().min == 1.0 && graph.lengths().max == 1.0;
    (is_grid && has_unit_edges && graph.boundary().len() <= 1).then_some(shape)
}

impl Dual {
    /// The dual of a free grid, with the face whose least corner is nearest to x.
    pub fn of(grid: &Graph, x: Point) -> Result<Option<Self>> {
        let (Some(shape), Some(position)) = (faces_of_free_grid(grid), grid.position(x)) else { return Ok(None) };
        let [column, row] = [0, 1].map(|axis| (position[axis] as usize).min(shape[axis] - 1) + 1);
        let sides = shape.map(|faces| faces + 2);
        Ok(Some(Self { graph: Graph::boxed(&sides)?, face: column * sides[1] + row }))
    }

    /// (2πβ G*q)² at the face, as an observable of Villain's field. The mean of G*q is 0 by symmetry.
    pub fn vortex_variance(&self, beta: f64) -> Result<Custom> {
        let graph = &self.graph;
        let is_inner = |&vertex: &Vertex| !graph.boundary_mask().contains(vertex);
        let faces = memory::collect((0..graph.vertex_count()).filter(is_inner).map(Point::Vertex));
        let green = graph.green_from(self.face, &faces)?;
        Ok(Arc::new(move |field| {
            let charges = memory::collect(field.vortices()?.iter().map(|&charge| f64::from(charge)));
            Ok((TAU * beta * inner_product(&green, &charges)).powi(2))
        }))
    }
}
