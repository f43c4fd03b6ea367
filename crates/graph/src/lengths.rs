//! The lengths of the edges: giving a graph others, and their summary.
//!
//! A lattice with other lengths is still a lattice. Its coordinates go on counting steps, and only resistances,
//! durations and distances along the cables change.

use crate::graph::{CableSystem, Shape};
use crate::{BLOCK, Blocks, Graph, Lattice, Network, Slotted, check_length};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Key, Result, ensure, invalid, memory};

/// A summary of the lengths of the edges. With no edges, the total is 0 and the rest is 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lengths {
    /// The least.
    pub min: f64,
    /// The median.
    pub median: f64,
    /// The greatest.
    pub max: f64,
    /// The sum.
    pub total: f64,
}

/// The lengths of a lattice, in the first of these forms that holds them. So equal lattices have equal fingerprints.
#[derive(Clone, Debug)]
pub(crate) enum Spacing {
    Unit,
    /// For each axis, a block that is full of its length.
    ByAxis(Vec<[f64; BLOCK]>),
    /// Those of each block. An empty slot has the length of some edge, so that vector code meets no strange number.
    ByEdge(Vec<[f64; BLOCK]>),
}

impl Spacing {
    /// An axis that has no edge takes the length of one that has.
    fn by_axis(lengths: &[Option<f64>]) -> Self {
        let spare = lengths.iter().flatten().next().copied().unwrap_or(1.0);
        if lengths.iter().flatten().all(|&length| length == 1.0) {
            return Self::Unit;
        }
        Self::ByAxis(lengths.iter().map(|length| [length.unwrap_or(spare); BLOCK]).collect())
    }

    /// From the lengths in the order of the edges' numbers.
    fn by_edge(graph: &Graph, lattice: &Lattice, lengths: &[f64]) -> Self {
        let mut rest = lengths;
        let of_axis = |axis| rest.split_off(..lattice.edges_along(axis)).unwrap_or_default();
        let axes: Vec<&[f64]> = (0..lattice.sides().len()).map(of_axis).collect();
        if axes.iter().all(|own| own.iter().all(|&length| length == own[0])) {
            return Self::by_axis(&Vec::from_iter(axes.iter().map(|own| own.first().copied())));
        }
        let mut blocks = memory::filled([lengths[0]; BLOCK], graph.block_count());
        for (edge, &length) in graph.edges().zip(lengths) {
            blocks[edge.block()][edge.slot()] = length;
        }
        Self::ByEdge(blocks)
    }

    #[inline]
    pub fn of_block(&self, block: usize) -> &[f64; BLOCK] {
        static UNIT: [f64; BLOCK] = [1.0; BLOCK];
        static UNKNOWN: [f64; BLOCK] = [f64::NAN; BLOCK];
        match self {
            Self::Unit => &UNIT,
            Self::ByAxis(axes) => &axes[block % axes.len()],
            Self::ByEdge(blocks) => blocks.get(block).unwrap_or(&UNKNOWN),
        }
    }

    /// The key with the lengths mixed in. Unit lengths leave it as it is.
    pub fn mixed_into(&self, key: Key) -> Key {
        let with_length = |key: Key, length: &f64| key.with(length.to_bits());
        match self {
            Self::Unit => key,
            Self::ByAxis(axes) => axes.iter().map(|block| &block[0]).fold(key.named("axes"), with_length),
            Self::ByEdge(blocks) => blocks.as_flattened().iter().fold(key.named("edges"), with_length),
        }
    }
}

impl Lengths {
    /// Whether all edges have one length.
    pub fn are_equal(self) -> bool {
        self.min == self.max
    }

    /// Of edges that come in groups of one length, each with its count.
    fn of_groups(mut groups: Vec<(f64, usize)>) -> Self {
        groups.retain(|&(_, count)| count > 0);
        groups.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (Some(&(min, _)), Some(&(max, _))) = (groups.first(), groups.last()) else {
            return Self { min: 1.0, median: 1.0, max: 1.0, total: 0.0 };
        };
        let edges: usize = groups.iter().map(|&(_, count)| count).sum();
        let mut shorter = 0;
        let mut median = min;
        for &(length, count) in &groups {
            if shorter <= edges / 2 {
                median = length;
            }
            shorter += count;
        }
        Self { min, median, max, total: groups.iter().map(|&(length, count)| length * count as f64).sum() }
    }

    fn of_each(mut lengths: Vec<f64>) -> Self {
        if lengths.is_empty() {
            return Self::of_groups(Vec::new());
        }
        let total = lengths.iter().sum();
        let middle = lengths.len() / 2;
        let (min, max) = lengths.iter().fold((f64::MAX, 0.0f64), |(min, max), &x| (min.min(x), max.max(x)));
        let (_, &mut median, _) = lengths.select_nth_unstable_by(middle, f64::total_cmp);
        Self { min, median, max, total }
    }
}

impl Graph {
    /// The range, median and sum of the lengths.
    pub fn lengths(&self) -> Lengths {
        *self.cables.lengths.get_or_init(|| {
            if let Some(lattice) = self.lattice()
                && let Some(lengths) = lattice.axis_lengths()
            {
                let counts = (0..lengths.len()).map(|axis| lattice.edges_along(axis));
                return Lengths::of_groups(lengths.into_iter().zip(counts).collect());
            }
            Lengths::of_each(self.edge_lengths())
        })
    }

    /// The length of each edge, in the order of their numbers.
    pub fn edge_lengths(&self) -> Vec<f64> {
        if let Some(network) = self.network() {
            return memory::copy(&network.lengths);
        }
        let mut lengths = memory::room_for(self.edge_count());
        lengths.extend(self.edges().map(|edge| self.length(edge)));
        lengths
    }

    /// This graph with other lengths: one for each edge, in the order of their numbers; or else one for each axis of a
    /// lattice, or one for all. A lattice stays a lattice, and the boundary stays.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_graph::*}; }
    /// let graph = cablefield::Graph::named("grid:3x4")?.with_lengths(&[0.5, 2.0])?;
    /// assert_eq!(graph.distance(graph.vertex("0,0")?, graph.vertex("2,3")?)?, 7.0);
    /// assert_eq!(graph.select("left")?.len(), 4);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn with_lengths(&self, lengths: &[f64]) -> Result<Self> {
        ensure!(!self.is_cut(), "give the lengths before holding points inside edges, whose offsets depend on them");
        self.build()?;
        for (index, &length) in lengths.iter().enumerate() {
            check_length(length).map_err(|error| error.within(format_args!("length number {index}")))?;
        }
        catch(|| {
            let cables = match &self.cables.shape {
                Shape::Lattice(lattice) => {
                    CableSystem::new(Shape::Lattice(lattice.with_spacing(self.spacing(lattice, lengths)?)))
                }
                Shape::Network(wiring) => self.network_with_lengths(&wiring.list, lengths)?,
            };
            cables.finish().with_boundary(self.given_boundary())
        })
    }

    fn spacing(&self, lattice: &Lattice, lengths: &[f64]) -> Result<Spacing> {
        let axes = lattice.sides().len();
        if lengths.len() == self.edge_count() {
            return Ok(Spacing::by_edge(self, lattice, lengths));
        }
        ensure!(
            lengths.len() == 1 || lengths.len() == axes,
            "there are {} lengths: give one, or one for each of the {axes} axes, or one for each of the {} edges",
            lengths.len(),
            self.edge_count()
        );
        let of_axis = |axis: usize| (lattice.edges_along(axis) > 0).then(|| lengths[axis % lengths.len()]);
        Ok(Spacing::by_axis(&Vec::from_iter((0..axes).map(of_axis))))
    }

    fn network_with_lengths(&self, network: &Network, lengths: &[f64]) -> Result<CableSystem> {
        let edges = self.edge_count();
        let lengths = match *lengths {
            _ if lengths.len() == edges => memory::copy(lengths),
            [length] => memory::filled(length, edges),
            _ => {
                let count = lengths.len();
                return Err(invalid!("there are {count} lengths: give one, or one for each of the {edges} edges"));
            }
        };
        self.cables.with_network(Network { lengths, labels: self.labels().cloned(), ..network.clone() })
    }
}
