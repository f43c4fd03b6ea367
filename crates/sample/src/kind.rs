//! What the values of a field are, and what happens to them along an edge.
//!
//! A *spin* is the whole value at a point: one number, or several. Its *coordinate* is the one number that sets and
//! pictures are about. For a vector that is the longitude, atan2(σ₂, σ₁), so a half circle of it is a hemisphere.

use crate::{angles, vectors};
use cablefield_bridge::{Generator, Space, Sphere, Spin, SpinSpace, Weight, ZeroChances, longitude};
use cablefield_graph::{Blocks, Edge, Graph, Point, Slotted, Vertex};
use cablefield_numerics::{Bits, Key, Result, bits, ensure};
use std::sync::Arc;

/// The kind of a model's spins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Real numbers.
    Heights,
    /// The occupations of a loop soup: real numbers from 0 on.
    Occupations,
    /// Angles in (−π, π].
    Angles,
    /// Unit vectors.
    Vectors {
        /// The number of components.
        width: usize,
        /// Whether every rotation is a symmetry, as it is but for a space of your own.
        isotropic: bool,
    },
    /// Consecutive whole numbers.
    States {
        /// The least: −1 in the dilute Ising model, and otherwise 0.
        first: i32,
        /// How many there are.
        count: usize,
        /// Whether 0 is vacant, and the others are colours that the law does not tell apart.
        dilute: bool,
    },
}

impl Kind {
    /// The number of `f64`s in a spin.
    #[inline]
    pub fn width(self) -> usize {
        if let Self::Vectors { width, .. } = self { width } else { 1 }
    }

    /// Where the coordinate lies.
    pub fn space(self) -> Space {
        match self {
            Self::Heights | Self::Occupations | Self::States { .. } => Space::Line,
            Self::Angles | Self::Vectors { .. } => Space::Circle,
        }
    }

    /// What the spins are, in a word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Heights => "heights",
            Self::Occupations => "occupations",
            Self::Angles => "angles",
            Self::Vectors { .. } => "vectors",
            Self::States { .. } => "states",
        }
    }

    /// The coordinate of a spin.
    #[inline]
    pub fn coordinate(self, spin: &[f64]) -> f64 {
        if let Self::Vectors { .. } = self { longitude(spin) } else { spin[0] }
    }

    /// The sphere, if the spins are vectors on S² or S³ with all its symmetries.
    pub fn sphere(self) -> Option<Sphere> {
        if let Self::Vectors { width, isotropic: true } = self { Sphere::new(width).ok() } else { None }
    }

    /// The states, if the spins are states.
    pub fn states(self) -> impl Iterator<Item = f64> {
        let (first, count) = if let Self::States { first, count, .. } = self { (first, count) } else { (0, 0) };
        (first..).take(count).map(f64::from)
    }

    /// σ·σ′ for two different colours, which are corners of a regular simplex.
    pub fn simplex_cosine(self) -> f64 {
        -1.0 / (self.states().filter(|&state| !self.is_vacant(state)).count().max(2) - 1) as f64
    }

    /// Whether a value is the vacant state of a dilute model.
    pub fn is_vacant(self, value: f64) -> bool {
        matches!(self, Self::States { dilute: true, .. }) && value == 0.0
    }
}

/// What fills the edges of a model.
#[derive(Clone)]
pub enum Bridges {
    /// Brownian bridges, on the line or on the circle.
    Brownian,
    /// Ornstein–Uhlenbeck bridges, with this mass.
    Massive(f64),
    /// The bridges of a diffusion on unit vectors.
    Diffusion(Arc<dyn SpinSpace>),
    /// The bridges of a Markov chain.
    Jumps(Arc<Generator>),
    /// The squared Bessel bridges of a loop soup, which depend on its crossings too.
    Loops(Arc<ZeroChances>),
    /// Nothing: an edge is a bond, open or closed as a whole, by this weight of angles, or with none by exp(σ·σ′/t).
    Bonds(Option<Weight>),
}

impl Bridges {
    /// Fails, with the reason, unless there are values inside the edges.
    pub fn check_cables(&self) -> Result<()> {
        ensure!(
            !matches!(self, Self::Bonds(_)),
            "this model has bonds but no cables: its weight is no heat kernel, so it has no values inside an edge. \
             Ask about vertices, or use the model villain or sphere"
        );
        Ok(())
    }

    /// As [`Graph::check`], and fails too unless a field has a value at the point.
    pub fn check_point(&self, graph: &Graph, point: Point) -> Result<Point> {
        let point = graph.check(point)?;
        if let Point::Inside { .. } = point { self.check_cables().map(|()| point) } else { Ok(point) }
    }

    /// Fails unless there is a bridge on each edge between two vertices that are `given`, and have these values. Only
    /// jumps can lack one.
    pub fn check_between(
        &self,
        graph: &Graph,
        beta: f64,
        given: impl FnOnce() -> Bits,
        value: impl Fn(Vertex) -> f64,
    ) -> Result<()> {
        let Self::Jumps(generator) = self else { return Ok(()) };
        let given = given();
        for block in graph.blocks_in_order() {
            for edge in bits::indices(&graph.edges_within(block, &given)).map(|slot| Edge::of(block, slot)) {
                let [tail, head] = graph.ends(edge).map(&value);
                generator.check_bridge(tail, head, graph.length(edge) / beta)?;
            }
        }
        Ok(())
    }

    /// The vector of this width that a boundary value, an angle, stands for.
    pub fn at_angle(&self, width: usize, angle: f64) -> Spin {
        match self {
            Self::Diffusion(space) => space.at_angle(angle),
            _ => [angle.cos(), angle.sin()].into_iter().chain(std::iter::repeat(0.0)).take(width).collect(),
        }
    }
}

/// Why a model of [`Bridges::Bonds`] has no [`on_complement`](crate::Model::on_complement).
pub(crate) const NO_COMPLEMENT: &str = "this model has bonds but no cables, so it cannot be resampled outside a set";

/// Draws which of the [`Bridges::Bonds`] of `weight` are open, between these spins, for the halves around `axis`.
pub fn open_bonds(weight: Option<&Weight>, graph: &Graph, beta: f64, spins: &[f64], axis: f64, key: Key) -> Bits {
    match weight {
        Some(weight) => angles::open_bonds(graph, beta, weight, spins, axis, key),
        None => vectors::open_bonds(graph, beta, spins, axis, key),
    }
}
