//! Potential theory at any points of the cable system, with lengths as resistances.
//!
//! A point at fraction f of an edge acts on the vertices as charges 1 − f and f at its ends. Two points of one edge
//! also share the covariance of a bridge, ℓ·min(f, f′)·(1 − max(f, f′)).

use crate::complement::Gap;
use crate::outside::Outside;
use crate::{Blocks, Complement, Graph, Held, Laplacian, Point, Subset, Vertex};
use cablefield_numerics::unwind::{catch, remembered};
use cablefield_numerics::{Result, memory};

/// For more points than this, it pays to solve the complement of a subset anew.
const FEW_POINTS: usize = 8;

impl Graph {
    /// The vertices that a point lies between, with their weights in a linear interpolation.
    pub fn interpolation(&self, point: Point) -> [(Vertex, f64); 2] {
        match point {
            Point::Vertex(vertex) => [(vertex, 1.0), (vertex, 0.0)],
            Point::Inside { edge, offset } => {
                let [tail, head] = self.ends(edge);
                let length = self.length(edge);
                [(tail, (length - offset) / length), (head, offset / length)]
            }
        }
    }

    fn bridge_covariance(&self, x: Point, y: Point) -> f64 {
        match (x, y) {
            (Point::Inside { edge, offset: a }, Point::Inside { edge: other, offset: b }) if edge == other => {
                a.min(b) * (self.length(edge) - a.max(b)) / self.length(edge)
            }
            _ => 0.0,
        }
    }

    /// The Green function G(x, y), which is 0 on the boundary. It is the free field's covariance at β = 1, so in a
    /// component with no boundary it is 0 at the first vertex.
    pub fn green(&self, x: impl Into<Point>, y: impl Into<Point>) -> Result<f64> {
        Ok(self.green_from(x, &[y.into()])?[0])
    }

    /// G(x, y) for many y, by one solve.
    pub fn green_from(&self, x: impl Into<Point>, points: &[Point]) -> Result<Vec<f64>> {
        let x = self.check(x)?;
        let potential = catch(|| Ok(Laplacian::for_one(self)?.potential(&self.interpolation(x))))?;
        let at = |y: Point| self.interpolate(&potential, y) + self.bridge_covariance(x, y);
        points.iter().map(|&y| self.check(y).map(at)).collect()
    }

    /// The value at a point of the function that has these values at the vertices and is linear on the edges.
    pub fn interpolate(&self, values: &[f64], point: Point) -> f64 {
        let value = |vertex: Vertex| values.get(vertex).copied().unwrap_or(f64::NAN);
        self.interpolation(point).iter().map(|&(vertex, weight)| weight * value(vertex)).sum()
    }

    /// The effective resistance between two points, with the boundary not wired; infinite between components.
    pub fn resistance(&self, x: impl Into<Point>, y: impl Into<Point>) -> Result<f64> {
        let (x, y) = (self.check(x)?, self.check(y)?);
        let (source, sink) = (self.interpolation(x), self.interpolation(y));
        self.build()?;
        let unwired = self.without_boundary();
        if unwired.unanchored().len() > 1 {
            let labels = self.component_labels();
            if labels[source[0].0] != labels[sink[0].0] {
                return Ok(f64::INFINITY);
            }
        }
        let (charges, bridges) = match (x, y) {
            // Written out, so that points close together do not cancel.
            (Point::Inside { edge, offset: a }, Point::Inside { edge: other, offset: b }) if edge == other => {
                let share = (a - b).abs() / self.length(edge);
                (vec![(source[0].0, share), (source[1].0, -share)], (a - b).abs() * (1.0 - share))
            }
            _ => {
                let charges = [source, sink.map(|(vertex, weight)| (vertex, -weight))].concat();
                (charges, self.bridge_covariance(x, x) + self.bridge_covariance(y, y))
            }
        };
        catch(|| Ok(Laplacian::for_one(&unwired)?.energy(&charges) + bridges))
    }

    /// The conductance between these points, wired together, and the boundary. As for [`Graph::green`], a component with
    /// no boundary is grounded at its first vertex.
    pub fn capacity(&self, points: &[Point]) -> Result<f64> {
        self.build()?;
        Subset::new(&self.pinned(), points, &[])?.capacity()
    }

    /// The harmonic extension of the boundary values, at every vertex. It is 0 in a component with no boundary.
    pub fn harmonic_values(&self) -> Result<&[f64]> {
        let values = remembered(&self.boundary.harmonic, || {
            self.build()?;
            if self.has_zero_boundary() {
                return Ok(memory::zeros(self.vertex_count()));
            }
            Ok(Laplacian::for_one(self)?.extension(self))
        });
        Ok(values?)
    }

    /// The harmonic extension of the boundary values, at a point.
    pub fn harmonic(&self, point: impl Into<Point>) -> Result<f64> {
        Ok(self.interpolate(self.harmonic_values()?, self.check(point)?))
    }
}

impl Subset {
    /// What lies outside it with its cuts at one level and the boundary at 0, if the graph's solver serves for that.
    fn outside_at(&self, level: f64) -> Result<Option<Outside<'_>>> {
        // The solver would ground a component that has no boundary.
        if !self.graph().unanchored().is_empty() {
            return Ok(None);
        }
        Ok(Outside::new(self, Laplacian::for_one(self.graph())?, &[], |_| level))
    }

    fn resistances_in(&self, outside: &Outside, points: &[Point]) -> Vec<f64> {
        let resistance = |&point: &Point| {
            let Some(gap) = Gap::around(self, point) else { return 0.0 };
            let charges = Vec::from_iter(gap.vertices());
            let potential = outside.solve(&charges, None);
            gap.variance + charges.iter().map(|&(vertex, weight)| weight * potential[vertex]).sum::<f64>()
        };
        points.iter().map(resistance).collect()
    }

    /// The effective resistance from each point to the subset and the graph's boundary together. It is infinite in a
    /// component that has neither.
    pub fn resistances(&self, points: &[Point]) -> Result<Vec<f64>> {
        let points = points.iter().map(|&point| self.graph().check(point)).collect::<Result<Vec<_>>>()?;
        if points.iter().all(|&point| self.contains(point)) {
            return Ok(vec![0.0; points.len()]);
        }
        if points.len() <= FEW_POINTS
            && let Some(resistances) =
                catch(|| Ok(self.outside_at(0.0)?.map(|outside| self.resistances_in(&outside, &points))))?
        {
            return Ok(resistances);
        }
        let outside = catch(|| self.complement_with(|_, _, _, _| Held::Default, |_| Held::Default))?;
        let labels = outside.component_labels();
        let resistance = |point: Point| {
            if self.contains(point) {
                return Ok(0.0);
            }
            let Some(point) = outside.locate_from_parent(point) else { return Ok(0.0) };
            let component = labels[outside.interpolation(point)[0].0];
            let floating = outside.unanchored().iter().any(|&vertex| labels[vertex] == component);
            if floating { Ok(f64::INFINITY) } else { outside.green(point, point) }
        };
        points.into_iter().map(resistance).collect()
    }

    /// [`Subset::resistances`] for one point.
    pub fn resistance(&self, point: impl Into<Point>) -> Result<f64> {
        Ok(self.resistances(&[point.into()])?[0])
    }

    /// The conductance between the subset and the graph's boundary. It is infinite if they touch.
    pub fn capacity(&self) -> Result<f64> {
        if self.touches_boundary() {
            return Ok(f64::INFINITY);
        }
        if self.cut_count() == 0 || self.graph().boundary().is_empty() {
            return Ok(0.0);
        }
        if let Some(energy) = catch(|| Ok(self.outside_at(1.0)?.map(|outside| outside.energy())))? {
            return Ok(energy);
        }
        let outside = catch(|| self.complement_with(|_, _, _, _| 1.0.into(), |_| Held::Default))?;
        let potential = outside.harmonic_values()?;
        // The current into the ground is a sum of positive terms, where the energy would take differences.
        let is_ground = |vertex: Vertex| outside.boundary_mask().contains(vertex) && potential[vertex] == 0.0;
        let current = |edge| match outside.ends(edge) {
            [tail, head] if is_ground(tail) => potential[head] / outside.length(edge),
            [tail, head] if is_ground(head) => potential[tail] / outside.length(edge),
            _ => 0.0,
        };
        Ok(outside.edges().map(current).sum())
    }
}
