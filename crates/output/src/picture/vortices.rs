//! The faces that a field of angles winds around, along its own bridges.

use super::canvas::Xy;
use super::colour::{INK, WHITE};
use super::plane::{Places, Plane};
use super::{Layer, Scale, View};
use cablefield_explore::Field;
use cablefield_graph::Faces;
use cablefield_numerics::{Result, invalid};

/// The vortices, which wind anticlockwise, and the antivortices. The value of each is its charge.
pub(super) fn layers(plane: &Plane, view: &View, field: Option<&Field>) -> Result<[Layer; 2]> {
    let field = field.ok_or_else(|| invalid!("vortices are drawn on a field of angles, its sets or its clusters"))?;
    let charges = field.vortices()?;
    let faces = field.graph().faces()?;
    let charged = charges.iter().enumerate().filter(|&(_, &charge)| charge != 0);
    let found: Vec<(Xy, f64)> =
        charged.filter_map(|(face, &charge)| Some((place(plane, view, &faces, face)?, charge.into()))).collect();
    Ok([("vortex", WHITE, 1.0), ("antivortex", INK, -1.0)].map(|(name, colour, sign)| {
        let (points, point_values) = found.iter().copied().filter(|(_, charge)| charge * sign > 0.0).unzip();
        Layer { points, point_values, dot: 2.0, ..Layer::new(name, Scale::flat(colour), 1.0) }
    }))
}

/// Where the centre of a face is drawn, if it is seen.
fn place(plane: &Plane, view: &View, faces: &Faces, face: usize) -> Option<Xy> {
    match &plane.places {
        Places::Slice { lattice, axes, corner } => {
            let center = faces.center(face);
            let mut levels = lattice.coordinates(*corner).enumerate();
            let is_in_slice = levels.all(|(axis, level)| axes.contains(&axis) || center[axis] == level as f64);
            is_in_slice.then(|| [center[axes[0]], center[axes[1]]])
        }
        Places::Listed(positions) if view.positions.is_some() => {
            let corners = faces.corners(face);
            let total = |axis: usize| corners.iter().map(|&corner| positions[corner][axis]).sum::<f64>();
            Some([0, 1].map(|axis| total(axis) / corners.len() as f64))
        }
        Places::Listed(_) => faces.center(face).try_into().ok(),
    }
}
