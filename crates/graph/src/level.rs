//! Levels as people write them: `-1.5`, `pi/2`, or `2lambda`.
//!
//! On the square lattice, the free field with the weight exp(−β(φ_x − φ_y)²/2) has the height gap 2λ, where
//!
//! ```text
//! λ = √(π/8β).
//! ```
//!
//! The constant is another on any other lattice, so `lambda` is refused there.

use crate::Graph;
use cablefield_numerics::{Error, Result, ensure, invalid, memory, threads};
use std::f64::consts::PI;

/// A level or a boundary value, which may be in units of λ = √(π/8β).
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*}; }
/// use cablefield::{Graph, Level};
///
/// let gap: Level = "2lambda".parse()?;
/// assert_eq!(gap.on(&Graph::named("disc:8")?, 1.0)?, (std::f64::consts::PI / 2.0).sqrt());
/// assert!(gap.on(&Graph::named("triangular:8x8")?, 1.0).is_err());
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    /// This number.
    Value(f64),
    /// This many times λ.
    Lambdas(f64),
}

impl Level {
    /// The number that it is on a graph at this β.
    pub fn on(self, graph: &Graph, beta: f64) -> Result<f64> {
        match self {
            Self::Value(value) => Ok(value),
            Self::Lambdas(count) => Ok(count * graph.lambda(beta)?),
        }
    }
}

impl From<f64> for Level {
    fn from(value: f64) -> Self {
        Self::Value(value)
    }
}

impl std::str::FromStr for Level {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match multiple_of("lambda", 1.0, &text.replace('λ', "lambda")) {
            Some(count) => Ok(Self::Lambdas(count)),
            None => parse_number(text).map(Self::Value),
        }
    }
}

impl std::fmt::Display for Level {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Value(value) => write!(out, "{value}"),
            Self::Lambdas(1.0) => write!(out, "lambda"),
            Self::Lambdas(-1.0) => write!(out, "-lambda"),
            Self::Lambdas(count) => write!(out, "{count}lambda"),
        }
    }
}

/// Reads a number, or a multiple of π like `pi`, `-pi/2` or `2pi`.
pub fn parse_number(text: &str) -> Result<f64> {
    let number = text.trim().parse().ok().or_else(|| multiple_of("pi", PI, text));
    number.ok_or_else(|| invalid!("'{text}' is not a number"))
}

/// The value of a text like `-2unit/3`, for a unit of this name and size.
fn multiple_of(name: &str, size: f64, text: &str) -> Option<f64> {
    let (factor, divisor) = text.split_once(name)?;
    let factor: f64 = match factor.trim() {
        "" | "+" => 1.0,
        "-" => -1.0,
        written => written.trim_end_matches('*').trim().parse().ok()?,
    };
    let divisor: f64 = match divisor.trim() {
        "" => 1.0,
        written => written.strip_prefix('/')?.trim().parse().ok()?,
    };
    Some(factor * size / divisor)
}

pub(crate) fn lambda_at(beta: f64) -> f64 {
    (PI / (8.0 * beta)).sqrt()
}

impl Graph {
    /// λ = √(π/8β), half the free field's height gap. It fails unless this is a part of the square lattice.
    pub fn lambda(&self, beta: f64) -> Result<f64> {
        ensure!(beta > 0.0 && beta.is_finite(), "beta must be positive and finite, not {beta}");
        ensure!(
            self.is_square_lattice(),
            "lambda is sqrt(pi/8 beta) only on the square lattice with unit edges (a box, grid, cylinder or torus with \
             two axes, a disc or an annulus), and this graph is not that: give a number"
        );
        Ok(lambda_at(beta))
    }

    fn is_square_lattice(&self) -> bool {
        if let Some(embedding) = &self.cables.embedding {
            return embedding.parent.is_square_lattice();
        }
        match self.lattice() {
            Some(lattice) => lattice.has_unit_edges() && lattice.long_axis_count() == 2,
            None => *threads::once(&self.cables.is_square, || self.is_drawn_as_square_lattice()),
        }
    }

    /// Whether it has a cycle, its vertices are at different whole positions, and its edges are one of length 1 for each
    /// pair of neighbours.
    fn is_drawn_as_square_lattice(&self) -> bool {
        let Some(network) = self.network() else { return false };
        let Some(positions) = &network.positions else { return false };
        let are_whole = positions.as_flattened().iter().all(|x| x.fract() == 0.0 && x.abs() < 1e15);
        let are_unit = network.lengths.iter().all(|&length| length == 1.0);
        if !are_whole || !are_unit || self.edge_count() < self.vertex_count() {
            return false;
        }
        let cell = |vertex: usize| positions[vertex].map(|x| x as i64);
        let mut cells = memory::collect((0..self.vertex_count()).map(cell));
        cells.sort_unstable();
        // For each vertex, whether it has an edge to the right, and one upwards.
        let mut has_edge = memory::filled([false; 2], cells.len());
        for ends in &network.ends {
            let mut ends = ends.map(|end| end as usize);
            ends.sort_by_key(|&end| cell(end));
            let [[x, y], next] = ends.map(cell);
            let Some(axis) = [[x + 1, y], [x, y + 1]].iter().position(|&own| own == next) else { return false };
            if std::mem::replace(&mut has_edge[ends[0]][axis], true) {
                return false;
            }
        }
        let lacks_edge = |vertex: usize| {
            let [x, y] = cell(vertex);
            let mut onward = [[x + 1, y], [x, y + 1]].into_iter().zip(has_edge[vertex]);
            onward.any(|(next, is_joined)| !is_joined && cells.binary_search(&next).is_ok())
        };
        cells.windows(2).all(|pair| pair[0] != pair[1]) && !(0..cells.len()).any(lacks_edge)
    }
}
