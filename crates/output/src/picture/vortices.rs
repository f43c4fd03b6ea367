//! The plaquettes that a field of angles winds around, along its own bridges.

use super::colour::{INK, WHITE};
use super::plane::{Places, Plane};
use super::{Layer, Scale};
use cablefield_explore::Field;
use cablefield_numerics::{Result, invalid, threads};
use cablefield_sample::Kind;
use std::f64::consts::TAU;

/// The vortices, which wind anticlockwise, and the antivortices. The value of each is its winding.
pub(super) fn layers(plane: &Plane, field: Option<&Field>) -> Result<[Layer; 2]> {
    let (Some(field), Places::Slice { lattice, axes, .. }) =
        (field.filter(|field| field.kind() == Kind::Angles), &plane.places)
    else {
        return Err(invalid!("vortices are drawn on a field of angles, its sets or its clusters"));
    };
    let winding = |corner| {
        let (across, up) = (axes[0], axes[1]);
        let (right, above) = (lattice.next(corner, across)?, lattice.next(corner, up)?);
        let rise = |tail, axis| field.rise(lattice.edge(tail, axis));
        let turns = ((rise(corner, across) + rise(right, up) - rise(above, across) - rise(corner, up)) / TAU).round();
        (turns != 0.0).then(|| (plane.position(corner).map(|x| x + 0.5), turns))
    };
    let corners = plane.vertices();
    let found: Vec<Vec<_>> = threads::map(16 * corners.len(), corners.chunks(1 << 14), |corners| {
        corners.iter().filter_map(|&corner| winding(corner)).collect()
    });
    Ok([("vortex", WHITE, 1.0), ("antivortex", INK, -1.0)].map(|(name, colour, sign)| {
        let (points, point_values) = found.iter().flatten().copied().filter(|vortex| vortex.1 * sign > 0.0).unzip();
        Layer { points, point_values, dot: 2.0, ..Layer::new(name, Scale::flat(colour), 1.0) }
    }))
}
