//! Patches of a planar lattice, like discs and honeycombs. Their vertices are cells (x, y), in order, which are kept as runs
//! along y. So a cell is found with no search, and its label `x,y` is never stored.

use crate::graph::CableSystem;
use crate::{Graph, Held, Lengths, Network, Vertex, standard_spelling};
use cablefield_numerics::{Result, memory};
use std::collections::BTreeMap;
use std::ops::Range;

pub(crate) type Cell = [i64; 2];

#[derive(Clone)]
pub(crate) struct Cells {
    first_x: i64,
    columns: Vec<Column>,
    count: usize,
}

/// The cells with one x: a run, and another beyond a hole.
#[derive(Clone)]
struct Column {
    first_vertex: Vertex,
    runs: [Range<i64>; 2],
}

impl Column {
    fn ys(&self) -> impl Iterator<Item = i64> + use<> {
        self.runs[0].clone().chain(self.runs[1].clone())
    }
}

impl Cells {
    /// The cells that have two `runs` of y for each x. The second may be empty.
    pub fn new(xs: Range<i64>, runs: impl Fn(i64) -> [Range<i64>; 2]) -> Self {
        let mut cells = Self { first_x: xs.start, columns: Vec::new(), count: 0 };
        for x in xs {
            let column = Column { first_vertex: cells.count, runs: runs(x) };
            cells.count += column.ys().count();
            memory::push(&mut cells.columns, column);
        }
        cells
    }

    #[inline(always)]
    fn find(&self, [x, y]: Cell) -> Option<Vertex> {
        let Column { first_vertex, runs: [low, high] } = self.columns.get(x.wrapping_sub(self.first_x) as usize)?;
        if low.contains(&y) {
            Some(first_vertex + (y - low.start) as usize)
        } else if high.contains(&y) {
            Some(first_vertex + (low.end - low.start + y - high.start) as usize)
        } else {
            None
        }
    }

    /// The label of a vertex. It is empty if there is no such vertex.
    pub fn label(&self, vertex: Vertex) -> String {
        let index = self.columns.partition_point(|column| column.first_vertex <= vertex) - 1;
        let column = &self.columns[index];
        let y = column.ys().nth(vertex - column.first_vertex);
        y.map(|y| format!("{},{y}", self.first_x + index as i64)).unwrap_or_default()
    }

    pub fn vertex(&self, label: &str) -> Option<Vertex> {
        let (x, y) = label.split_once(',')?;
        let [x, y] = [x, y].map(|number| standard_spelling(number.trim()).parse().ok());
        self.find([x?, y?])
    }

    /// The graph with unit edges on these cells. Those that lack a neighbour are the boundary, in the group that `side`
    /// names.
    pub fn into_graph<Neighbours: IntoIterator<Item = Cell>>(
        self,
        neighbours: impl Fn(Cell) -> Neighbours,
        position: impl Fn(Cell) -> [f64; 2],
        side: impl Fn(Cell) -> &'static str,
        center: Cell,
    ) -> Result<Graph> {
        let mut ends = memory::room_for(self.count * neighbours(center).into_iter().count() / 2);
        let mut positions = memory::room_for(self.count);
        let mut groups = BTreeMap::<_, Vec<Vertex>>::new();
        for (column, x) in self.columns.iter().zip(self.first_x..) {
            for y in column.ys() {
                let vertex = positions.len();
                positions.push(position([x, y]));
                for neighbour in neighbours([x, y]) {
                    match self.find(neighbour) {
                        Some(other) if other > vertex => ends.push([vertex as u32, other as u32]),
                        Some(_) => {}
                        None => groups.entry(side(neighbour)).or_default().push(vertex),
                    }
                }
            }
        }
        groups.values_mut().for_each(Vec::dedup);
        let mut rim: Vec<Vertex> = groups.values().flatten().copied().collect();
        rim.sort_unstable();
        rim.dedup();
        groups.entry("outer").or_insert_with(|| rim.clone());
        groups.insert("center", self.find(center).into_iter().collect());

        let summary = Lengths { min: 1.0, median: 1.0, max: 1.0, total: ends.len() as f64 };
        let lengths = memory::filled(1.0, ends.len());
        let network = Network { vertices: self.count, ends, lengths, labels: None, positions: Some(positions) };
        let mut cables = CableSystem::of(network)?;
        cables.groups.extend(groups.into_iter().map(|(name, members)| (name.into(), members)));
        cables.lengths = summary.into();
        cables.cells = Some(self);
        let graph = cables.finish().with_boundary(rim.iter().map(|&vertex| (vertex, Held::Default)))?;
        if !rim.is_empty() {
            // A lattice is connected, so each component of a patch has a cell that lacks a neighbour.
            graph.boundary.unanchored.get_or_init(Vec::new);
        }
        Ok(graph)
    }
}
