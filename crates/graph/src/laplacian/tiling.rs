//! Finding a host for a network: a disc, an annulus or any other patch of the square, triangular or honeycomb lattice.
//!
//! The positions of the vertices only suggest their sites. The host is taken if the edges bear that out: each free vertex
//! must have exactly the edges of its site. So a patch has the same solver whether it was named, saved or read.

use super::conductances;
use super::honeycomb::Honeycomb;
use super::host::Host;
use super::spectral::{Axis, Spectral};
use crate::{Blocks, Graph, Network, Vertex};
use cablefield_numerics::transform::Ends;
use cablefield_numerics::{Bits, memory};
use std::sync::Arc;

/// A patch that fills less of its host than this is quicker to factor, if many fields follow.
const LEAST_FILLING: f64 = 0.35;

/// The rows and columns of the host before a patch. They are even in number, since rows and sites alternate.
const MARGIN: f64 = 2.0;

/// Where a network lies in a host.
pub(super) struct Placement {
    pub host: Arc<dyn Host>,
    /// The site of each vertex.
    pub sites: Vec<u32>,
    /// The held vertices that have a free neighbour.
    pub rim: Vec<Vertex>,
}

#[derive(Clone, Copy)]
enum Tiling {
    Square,
    /// Its odd rows are half a step ahead.
    Triangular,
    Honeycomb,
}

impl Tiling {
    fn of_mean_degree(degree: f64) -> Self {
        match degree {
            ..3.5 => Self::Honeycomb,
            ..5.0 => Self::Square,
            _ => Self::Triangular,
        }
    }

    fn degree(self) -> u32 {
        match self {
            Self::Square => 4,
            Self::Triangular => 6,
            Self::Honeycomb => 3,
        }
    }

    /// Numbers whose integer parts are the row and the column at a position.
    #[inline]
    fn cell(self, [x, y]: [f64; 2]) -> [f64; 2] {
        let per_height = 0.75f64.sqrt().recip();
        match self {
            Self::Square => [x + 0.5, y + 0.5],
            Self::Triangular => [y * per_height + 0.5, x + 0.25],
            Self::Honeycomb => [y / 1.5 + 0.5, x * per_height + 0.5],
        }
    }

    /// Which of the three edges that lead onwards from a site ends at a later one, if any does.
    #[inline]
    fn direction(self, from: usize, to: usize, columns: usize) -> Option<u8> {
        let is_odd_row = || from / columns % 2 == 1;
        let step = to - from;
        match self {
            _ if step == 1 => Some(0),
            // The number of columns is even.
            Self::Honeycomb if is_odd_row() != (from % 2 == 1) => None,
            _ if step == columns => Some(1),
            Self::Triangular if step == if is_odd_row() { columns + 1 } else { columns - 1 } => Some(2),
            _ => None,
        }
    }

    fn host(self, sides: [usize; 2], conductances: [f64; 2]) -> Arc<dyn Host> {
        match self {
            Self::Square => {
                Arc::new(Spectral::new(&sides.map(|sites| Axis { ends: Ends::Fixed, sites, conductances }), None))
            }
            Self::Triangular => Arc::new(Spectral::triangular(sides, conductances)),
            Self::Honeycomb => Arc::new(Honeycomb::new(sides, conductances)),
        }
    }
}

impl Placement {
    pub fn of(graph: &Graph, mass: f64) -> Option<Self> {
        let network = graph.network()?;
        let positions = network.positions.as_ref()?;
        let lengths = graph.lengths();
        if lengths.min != lengths.max {
            return None;
        }
        let tiling = Tiling::of_mean_degree(2.0 * network.ends.len() as f64 / network.vertices as f64);
        let [least, most] = bounds(positions).map(|corner| tiling.cell(corner));
        let origin = least.map(|least| 2.0 * (least / 2.0).floor() - MARGIN);
        let [rows, columns] = [0, 1].map(|axis| (most[axis] - origin[axis] + 2.0).floor());
        let filling = network.vertices as f64 / (rows * columns);
        if !(LEAST_FILLING..1.0).contains(&filling) || rows * columns > f64::from(u32::MAX / 2) {
            return None;
        }
        // A sine transform has one site more than its FFT.
        let columns = quick_length(columns as usize) + usize::from(matches!(tiling, Tiling::Square));
        let sides = [rows as usize, columns];

        // A position that is no number comes to the first row or column, where no edge fits.
        let site = |&position: &[f64; 2]| {
            let [row, column] = tiling.cell(position);
            (row - origin[0]) as u32 * columns as u32 + (column - origin[1]) as u32
        };
        let sites = memory::collect(positions.iter().map(site));
        if !are_distinct(&sites, sides[0] * columns) {
            return None;
        }
        let rim = rim(network, graph.boundary_mask(), &sites, tiling, columns)?;
        Some(Self { host: tiling.host(sides, conductances(mass, lengths.min)), sites, rim })
    }
}

/// The least and the greatest coordinates.
fn bounds(positions: &[[f64; 2]]) -> [[f64; 2]; 2] {
    let mut least = [f64::MAX; 2];
    let mut most = [f64::MIN; 2];
    for position in positions {
        // Unlike `min` and `max`, these are one instruction.
        least = [0, 1].map(|axis| if position[axis] < least[axis] { position[axis] } else { least[axis] });
        most = [0, 1].map(|axis| if position[axis] > most[axis] { position[axis] } else { most[axis] });
    }
    [least, most]
}

fn are_distinct(sites: &[u32], size: usize) -> bool {
    sites.is_sorted_by(|a, b| a < b)
        || Bits::from_indices(size, sites.iter().map(|&site| site as usize)).count() == sites.len()
}

/// The held vertices that have a free neighbour, if each free vertex has the edges of its site and no others.
fn rim(network: &Network, boundary: &Bits, sites: &[u32], tiling: Tiling, columns: usize) -> Option<Vec<Vertex>> {
    // A bit for each direction in which a vertex has an edge that matters.
    let mut directions: Vec<u8> = memory::zeros(sites.len());
    for ends in &network.ends {
        let [a, b] = ends.map(|end| end as usize);
        if boundary.contains(a) && boundary.contains(b) {
            continue;
        }
        let [from, to] = if sites[a] < sites[b] { [a, b] } else { [b, a] };
        let bit = 1 << tiling.direction(sites[from] as usize, sites[to] as usize, columns)?;
        if directions[from] & bit != 0 {
            return None;
        }
        directions[from] |= bit;
        directions[to] |= bit << 3;
    }
    let is_whole = |(vertex, own): (Vertex, &u8)| own.count_ones() == tiling.degree() || boundary.contains(vertex);
    if !directions.iter().enumerate().all(is_whole) {
        return None;
    }
    Some(memory::collect(boundary.iter().filter(|&vertex| directions[vertex] != 0)))
}

/// The least length from `least` on that an FFT does quickly: a multiple of 8 with no prime factor but 2, 3 and one 5.
fn quick_length(least: usize) -> usize {
    let doubled_enough = |odd: usize| odd * least.div_ceil(odd).next_power_of_two().max(8);
    [1, 3, 5, 9, 15, 27].map(doubled_enough).into_iter().min().unwrap_or(least)
}
