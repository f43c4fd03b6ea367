//! Arcs of a rim, by their angles about its middle: `arc:0:pi` is the upper half of a disc's.

use crate::{Graph, Vertex, parse_number};
use cablefield_numerics::{Result, ensure, invalid};
use std::f64::consts::TAU;

/// Angles that differ by less than this are equal, so that a vertex on an axis or a diagonal starts an arc there.
const SLACK: f64 = 1e-12;

impl Graph {
    /// The vertices of a rim, `outer` or `inner`, whose angle about its middle is from `from`, anticlockwise, up to but
    /// not including `to`. So arcs that share their ends share no vertex.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_graph::*}; }
    /// let disc = cablefield::Graph::named("disc:16")?;
    /// let upper = disc.arc("outer", 0.0, std::f64::consts::PI)?;
    /// assert_eq!(2 * upper.len(), disc.boundary().len());
    /// assert_eq!(disc.select("arc:0:pi")?, upper);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn arc(&self, rim: &str, from: f64, to: f64) -> Result<Vec<Vertex>> {
        ensure!(
            from.abs().max(to.abs()) <= 2.0 * TAU && (to - from).abs() <= TAU + SLACK,
            "an arc's angles are in radians, like 0 and pi/2, and at most a turn apart; {from} and {to} are not"
        );
        let vertices = self.select(rim)?;
        let in_plane = |&vertex: &Vertex| <[f64; 2]>::try_from(self.position(vertex)?).ok();
        let positions: Option<Vec<[f64; 2]>> = vertices.iter().map(in_plane).collect();
        let positions = positions.filter(|_| self.periods() == [None; 2]);
        let positions = positions.ok_or_else(|| invalid!("an arc needs a domain in the plane, like a disc"))?;
        let middle = [0, 1].map(|axis| {
            let along = || positions.iter().map(|at| at[axis]);
            (along().fold(f64::MAX, f64::min) + along().fold(f64::MIN, f64::max)) / 2.0
        });
        let width = if to >= from { to - from } else { to - from + TAU };
        let is_on_arc =
            |[x, y]: [f64; 2]| ((y - middle[1]).atan2(x - middle[0]) - from + SLACK).rem_euclid(TAU) < width;
        let placed = vertices.into_iter().zip(positions);
        Ok(placed.filter(|&(_, at)| is_on_arc(at)).map(|(vertex, _)| vertex).collect())
    }

    /// The arc, if the name is like `arc:FROM:TO`, or has `outer` or `inner` in place of `arc`.
    pub(crate) fn named_arc(&self, name: &str) -> Result<Option<Vec<Vertex>>> {
        let (rim, angles) = match name.split_once(':') {
            Some(("arc" | "outer", angles)) => ("outer", angles),
            Some(("inner", angles)) => ("inner", angles),
            _ => return Ok(None),
        };
        let (from, to) = angles.split_once(':').ok_or_else(|| invalid!("'{name}' needs two angles, like arc:0:pi"))?;
        self.arc(rim, parse_number(from)?, parse_number(to)?).map(Some)
    }
}
