//! Turning unit vectors in a plane.

use super::UnitVectors;
use super::bonds::Coupling;
use crate::sweep::{Mirrored, Round};
use crate::updates::{Planar, Turnable};
use cablefield_bridge::{Angle, Spin, random_direction, reflected, to_angle};
use cablefield_graph::Vertex;
use cablefield_numerics::{Stream, memory};
use std::borrow::Cow;

/// For vectors of two components.
impl Planar for UnitVectors {
    fn angles(&self) -> Cow<'_, [Angle]> {
        memory::collect(self.parts[0].iter().zip(&self.parts[1]).map(|(&x, &y)| to_angle(y.atan2(x)))).into()
    }

    fn turn_each(&mut self, turns: &[f64]) {
        for (vertex, turn) in turns.iter().enumerate() {
            let (sin, cos) = turn.sin_cos();
            let [x, y] = [self.parts[0][vertex], self.parts[1][vertex]];
            self.set(vertex, &[x * cos - y * sin, x * sin + y * cos]);
        }
    }
}

pub(crate) enum Turn {
    /// In the chosen plane, by the angle that has this sine and this 1 − cos.
    Rotation { sin: f64, versine: f64 },
    /// A space of one's own is known only by its mirrors, so there it is an aimed one.
    Mirror(Spin),
}

impl UnitVectors {
    /// The coordinates of a spin in the chosen plane.
    fn in_plane(&self, vertex: Vertex) -> [f64; 2] {
        self.plane.each_ref().map(|axis| self.parts.iter().zip(axis).map(|(part, along)| part[vertex] * along).sum())
    }
}

/// What a rotation adds to a point of its plane.
fn shift([x, y]: [f64; 2], sin: f64, versine: f64) -> [f64; 2] {
    [-versine * x - sin * y, sin * x - versine * y]
}

impl Turnable for UnitVectors {
    type Turn = Turn;

    fn choose_plane(&mut self, rng: &mut Stream) {
        let first = random_direction(self.parts.len(), &[], rng);
        let second = random_direction(self.parts.len(), &[&first], rng);
        self.plane = [first, second];
    }

    fn turn(&self, vertex: Vertex, angle: f64, rng: &mut Stream) -> Turn {
        if let Coupling::Own(_) = self.model.coupling {
            return Turn::Mirror(self.aimed_mirror(vertex, angle.abs() / 2.0 + 1e-12, rng));
        }
        // A uniform plane has 2/n of a spin's square. This is the tangent of half the angle that makes up for that.
        let tangent = angle / 2.0 * (self.parts.len() as f64 / 2.0).sqrt();
        let sin = 2.0 * tangent / (1.0 + tangent * tangent);
        Turn::Rotation { sin, versine: sin * tangent }
    }

    fn cost(&self, turn: &Turn, [inside, outside]: [Vertex; 2], length: f64) -> f64 {
        let coupling = &self.model.coupling;
        let t = length / self.model.beta;
        match *turn {
            Turn::Rotation { sin, versine } => {
                let [own, other] = [self.in_plane(inside), self.in_plane(outside)];
                let shift = shift(own, sin, versine);
                let stretch: f64 = (0..2).map(|k| shift[k] * (2.0 * (own[k] - other[k]) + shift[k])).sum();
                let Coupling::Sphere(sphere, _) = coupling else { return stretch / (2.0 * t) };
                let chord: f64 = self.parts.iter().map(|part| (part[inside] - part[outside]).powi(2)).sum();
                sphere.log_kernel_at_chord(t, chord) - sphere.log_kernel_at_chord(t, (chord + stretch).max(0.0))
            }
            Turn::Mirror(ref normal) => {
                let [own, other] = [self.spin(inside), self.spin(outside)];
                coupling.log_weight([&own, &other], t) - coupling.log_weight([&reflected(&own, normal), &other], t)
            }
        }
    }

    fn apply_turn(&mut self, turn: &Turn, vertex: Vertex) {
        match *turn {
            Turn::Rotation { sin, versine } => {
                let [x, y] = shift(self.in_plane(vertex), sin, versine);
                for (part, (first, second)) in self.parts.iter_mut().zip(self.plane[0].iter().zip(&self.plane[1])) {
                    part[vertex] += x * first + y * second;
                }
            }
            Turn::Mirror(ref normal) => self.flip_one(normal, vertex),
        }
    }
}
