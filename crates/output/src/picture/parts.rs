//! A Villain field as angle = spin wave + vortices.

use super::pieces::Pieces;
use super::plane::Plane;
use super::{Layer, Scale, Scene, Subject, View};
use cablefield_explore::Field;
use cablefield_graph::Point;
use cablefield_numerics::Result;

/// The pixels along the longer side of each of three scenes, unless a size is given.
const SIZE: usize = 800;

impl Scene {
    /// A Villain field, its spin wave and its vortex part, to be drawn side by side. The last has its vortices marked
    /// wherever they can be. The view's title goes over the first.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_output::*, cablefield_sample::*}; }
    /// use cablefield::{Graph, Picture, Sample, Scene, View, Villain};
    ///
    /// let field = Villain::new(&Graph::named("box:9x9")?, 0.6)?.sample(1)?;
    /// let scenes = Scene::parts(&field, &View::default())?;
    /// assert!(Picture::row(&scenes).svg()?.contains("spin wave"));
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn parts(field: &Field, view: &View) -> Result<[Self; 3]> {
        cablefield_explore::check_spin_wave(&**field.model())?;
        let view = View { size: view.size.or(Some(SIZE)), ..view.clone() };
        let titled = |title: &str| View { title: title.to_string(), vortices: false, ..view.clone() };
        Ok([
            Self::new(Subject::Field(field), &view)?,
            Self::new(Subject::SpinWave(field), &titled("= spin wave"))?,
            Self::new(Subject::VortexPart(field), &titled("+ vortex part").marking_vortices(field.graph()))?,
        ])
    }
}

/// Along the cables it is drawn straight from vertex to vertex.
pub(super) fn spin_wave(plane: &Plane, field: &Field) -> Result<Layer> {
    let values = field.spin_wave()?;
    let layer =
        Layer::new("φ", Scale::heights(values.iter().copied()), 1.0).with_vertices(plane, |vertex| values[vertex]);
    let between = |points: &[Point]| Ok(points.iter().map(|&point| field.graph().interpolate(values, point)).collect());
    Ok(layer.with_pieces(plane, &Pieces::new(plane, between)?))
}

pub(super) fn vortex_part(plane: &Plane, field: &Field) -> Result<Layer> {
    let values = field.vortex_part()?;
    let layer = Layer::new("v", Scale::angles(), 1.0).with_vertices(plane, |vertex| values[vertex]);
    let pieces = Pieces::new(plane, |points| points.iter().map(|&point| field.vortex_part_at(point)).collect())?;
    Ok(layer.with_pieces(plane, &pieces))
}
