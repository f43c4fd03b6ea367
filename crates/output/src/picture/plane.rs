//! A graph in the plane: which of its vertices and edges are seen, where, and whether as cables or as pixels.

use super::canvas::Xy;
use super::{View, layout};
use cablefield_graph::{Edge, Graph, Lattice, Point, Vertex};
use cablefield_numerics::{Result, memory};
use std::collections::HashMap;
use std::f64::consts::TAU;

/// The pixels along the longer side, unless a lattice needs more; and the most that it gets unasked.
const USUAL_SIZE: usize = 1200;
const LARGEST_SIZE: usize = 4097;

/// With fewer pixels to an edge, a lattice has a pixel for each vertex and no cables.
const CLOSE: f64 = 12.0;

/// With more edges than this, so has any network.
const MOST_CABLES: usize = 300_000;

pub(super) enum Places<'a> {
    /// One or two axes of a lattice, from the vertex `corner`.
    Slice {
        lattice: &'a Lattice,
        axes: Vec<usize>,
        corner: Vertex,
    },
    Listed(Vec<Xy>),
}

pub(super) struct Plane<'a> {
    pub graph: &'a Graph,
    pub places: Places<'a>,
    /// The least and the greatest x and y.
    pub bounds: [Xy; 2],
    /// How much longer a unit of y is drawn than one of x.
    pub aspect: f64,
    /// The median length of an edge as it is drawn, in units of x.
    pub spacing: f64,
    pub size: usize,
    /// Far out, the columns and rows of the image that fills the bounds.
    pub grid: Option<[usize; 2]>,
    /// Whether the positions are the graph's own, and repeat.
    is_periodic: bool,
    /// For loops and parallel edges, how far each bulges.
    bends: HashMap<Edge, f64>,
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.retain(|value| value.is_normal());
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

impl<'a> Plane<'a> {
    pub fn new(graph: &'a Graph, view: &View) -> Result<Self> {
        view.check(graph)?;
        let places = match (&view.positions, graph.uncut().lattice()) {
            (Some(positions), _) => Places::Listed(with_held_points(graph, positions)),
            (None, Some(lattice)) => {
                view.plane_of(lattice).map(|(axes, corner)| Places::Slice { lattice, axes, corner })?
            }
            (None, None) => {
                let own = graph.network().and_then(|network| network.positions.clone());
                Places::Listed(own.map_or_else(|| layout::positions(graph), Ok)?)
            }
        };
        let size = view.size.unwrap_or(USUAL_SIZE);
        let is_periodic = view.positions.is_none() && graph.periods() != [None; 2];
        let mut plane = Self {
            graph,
            places,
            bounds: [[0.0; 2]; 2],
            aspect: 1.0,
            spacing: 1.0,
            size,
            grid: None,
            is_periodic,
            bends: HashMap::new(),
        };
        match plane.measure() {
            Some(cell) => plane.cover_with_cells(cell, view.size),
            None => plane.bend(),
        }
        let cells = plane.grid.map_or(0, |[columns, rows]| columns * rows);
        memory::require(16.0 * cells as f64, "the picture")?;
        Ok(plane)
    }

    /// Finds the bounds, aspect and spacing. If it is far out, returns the side of a cell that is sure to hold a vertex.
    fn measure(&mut self) -> Option<f64> {
        let Places::Listed(positions) = &self.places else {
            self.bounds[1] = self.sides().map(|side| (side - 1) as f64);
            return (self.pixels_a_unit() < CLOSE).then_some(1.0);
        };
        let graph = self.graph;
        let is_whole = positions.as_flattened().iter().all(|x| x.fract() == 0.0);
        self.bounds = bounds(positions.iter().copied());
        let drawn = |edge| self.chord(edge).iter().map(|x| x * x).sum::<f64>().sqrt();
        // Degrees of longitude and latitude give themselves away by about 10⁵ metres to the unit.
        let metres = median(graph.edges().map(|edge| graph.length(edge) / drawn(edge)).collect()).unwrap_or(1.0);
        let spacing = median(graph.edges().map(drawn).collect());
        let latitude = (self.bounds[0][1] + self.bounds[1][1]) / 2.0;
        if (2e4..3e5).contains(&metres) && latitude.abs() < 85.0 {
            self.aspect = latitude.to_radians().cos().recip();
        }
        self.spacing = spacing.unwrap_or(if self.span() > 0.0 { self.span() / 10.0 } else { 1.0 });
        let is_square = is_whole && self.spacing == 1.0 && graph.edge_count() > graph.vertex_count() * 3 / 2;
        let is_far = (is_square || graph.edge_count() > MOST_CABLES) && self.spacing * self.pixels_a_unit() < CLOSE;
        is_far.then_some(if is_square { 1.0 } else { 2.0 * self.spacing })
    }

    /// Every cell gets the same whole number of pixels, unless a size was asked for.
    fn cover_with_cells(&mut self, cell: f64, size: Option<usize>) {
        let most = size.unwrap_or(LARGEST_SIZE);
        let cell = cell * ((self.span() / cell + 1.0) / most as f64).ceil();
        let cell = [cell, cell / self.aspect];
        let [low, high] = self.bounds;
        let grid = [0, 1].map(|axis| ((high[axis] - low[axis]) / cell[axis]).round() as usize + 1);
        self.bounds = [[0.0; 2], grid.map(|count| count as f64)]
            .map(|cells| [0, 1].map(|axis| low[axis] + (cells[axis] - 0.5) * cell[axis]));
        let longer = grid[0].max(grid[1]);
        let pixels_a_cell = (USUAL_SIZE as f64 / longer as f64).round().max(1.0) as usize;
        self.grid = Some(grid);
        self.size = size.unwrap_or(longer * pixels_a_cell);
    }

    /// Fans out the edges that share their ends, and widens the bounds to hold all cables.
    fn bend(&mut self) {
        if matches!(self.places, Places::Listed(_)) {
            let mut bundles: HashMap<_, Vec<Edge>> = HashMap::new();
            for edge in self.graph.edges() {
                let [tail, head] = self.graph.ends(edge);
                bundles.entry([tail.min(head), tail.max(head)]).or_default().push(edge);
            }
            for ([first, last], edges) in
                bundles.into_iter().filter(|(ends, edges)| edges.len() > 1 || ends[0] == ends[1])
            {
                for (index, &edge) in edges.iter().enumerate() {
                    let (index, count) = (index as f64, edges.len() as f64);
                    let side = if self.graph.ends(edge)[0] == first { 1.0 } else { -1.0 };
                    let fanned = side * 0.5 * (index - (count - 1.0) / 2.0) / count;
                    self.bends.insert(edge, if first == last { 0.12 + 0.16 * (index + 1.0) / count } else { fanned });
                }
            }
        }
        let along =
            self.edges().into_iter().flat_map(|edge| [0.25, 0.5, 0.75, 1.0].map(|share| self.along(edge, share)));
        self.bounds = bounds(along.chain(self.bounds));
        let margin = (0.02 * self.span()).max(0.15 * self.spacing);
        let [low, high] = self.bounds;
        self.bounds = [(low, -margin), (high, margin)].map(|([x, y], margin)| [x + margin, y + margin / self.aspect]);
    }

    fn span(&self) -> f64 {
        (self.bounds[1][0] - self.bounds[0][0]).max((self.bounds[1][1] - self.bounds[0][1]) * self.aspect)
    }

    fn pixels_a_unit(&self) -> f64 {
        self.size as f64 / self.span()
    }

    /// The vertices across and up a slice.
    pub fn sides(&self) -> [usize; 2] {
        let Places::Slice { lattice, axes, .. } = &self.places else { return [0; 2] };
        [0, 1].map(|k| axes.get(k).map_or(1, |&axis| lattice.sides()[axis]))
    }

    /// The vertices that are seen, and the points that are held inside edges.
    pub fn vertices(&self) -> Vec<Vertex> {
        let mut vertices = self.uncut_vertices();
        if self.graph.is_cut() {
            let heads = self.edges().into_iter().map(|edge| self.graph.ends(edge)[1]);
            vertices.extend(heads.filter(|&head| head >= self.graph.uncut().vertex_count()));
        }
        vertices
    }

    fn uncut_vertices(&self) -> Vec<Vertex> {
        let Places::Slice { lattice, axes, corner } = &self.places else {
            return (0..self.graph.uncut().vertex_count()).collect();
        };
        let [across, up] = strides(lattice, axes);
        let [columns, rows] = self.sides();
        (0..columns).flat_map(|x| (0..rows).map(move |y| corner + x * across + y * up)).collect()
    }

    /// The edges that are seen.
    pub fn edges(&self) -> Vec<Edge> {
        let Places::Slice { lattice, axes, .. } = &self.places else { return self.graph.edges().collect() };
        let from =
            |tail| axes.iter().filter_map(move |&axis| lattice.next(tail, axis).map(|_| lattice.edge(tail, axis)));
        self.uncut_vertices().into_iter().flat_map(from).flat_map(|edge| self.graph.pieces(edge)).collect()
    }

    pub fn position(&self, vertex: Vertex) -> Xy {
        match &self.places {
            Places::Listed(positions) => positions[vertex],
            Places::Slice { axes, .. } if vertex >= self.graph.uncut().vertex_count() => {
                let coordinates = self.graph.position(vertex).unwrap_or_default();
                [0, 1].map(|k| axes.get(k).map_or(0.0, |&axis| coordinates[axis]))
            }
            Places::Slice { lattice, axes, .. } => [0, 1].map(|k| {
                axes.get(k).map_or(0.0, |&axis| (vertex / lattice.strides()[axis] % lattice.sides()[axis]) as f64)
            }),
        }
    }

    /// From the tail to the head. The edges that close a torus stick out of it.
    fn chord(&self, edge: Edge) -> Xy {
        if let Places::Slice { lattice, axes, .. } = &self.places {
            let (whole, _) = self.graph.uncut_place(edge, 0.0);
            let share = self.graph.length(edge) / self.graph.uncut().length(whole);
            return if lattice.tail_and_axis(whole).1 == axes[0] { [share, 0.0] } else { [0.0, share] };
        }
        if self.is_periodic
            && let Some(chord) = self.graph.chord(edge)
        {
            return chord;
        }
        let [tail, head] = self.graph.ends(edge).map(|end| self.position(end));
        [head[0] - tail[0], head[1] - tail[1]]
    }

    /// The place at a share of an edge's length.
    fn along(&self, edge: Edge, share: f64) -> Xy {
        let [tail, head] = self.graph.ends(edge);
        let [x, y] = self.position(tail);
        let [dx, dy] = self.chord(edge);
        let bend = self.bends.get(&edge).copied().unwrap_or(0.0);
        if tail == head && bend != 0.0 {
            let (sin, cos) = (TAU * share).sin_cos();
            let radius = bend * self.spacing;
            return [x + radius * sin, y + radius * (1.0 - cos) / self.aspect];
        }
        let bulge = 4.0 * bend * share * (1.0 - share);
        [x + share * dx - bulge * dy * self.aspect, y + share * dy + bulge * dx / self.aspect]
    }

    /// About how many pixels long an edge is.
    pub fn pixels_along(&self, edge: Edge) -> f64 {
        let [dx, dy] = self.chord(edge);
        let [tail, head] = self.graph.ends(edge);
        self.pixels_a_unit() * if tail == head { self.spacing } else { dx.hypot(dy * self.aspect) }
    }

    /// The segments between two shares of an edge's length: one, unless it is bent.
    pub fn segments(&self, edge: Edge, [from, to]: [f64; 2]) -> impl Iterator<Item = [Xy; 2]> + '_ {
        let count = if self.bends.contains_key(&edge) { (48.0 * (to - from)).ceil().max(1.0) } else { 1.0 };
        (0..count as usize).map(move |k| [k, k + 1].map(|k| self.along(edge, from + (to - from) * k as f64 / count)))
    }

    /// Far out, the value of one vertex in each cell, in rows from the bottom; NaN where there is none.
    pub fn image(&self, value: impl Fn(Vertex) -> f64) -> Vec<f32> {
        let [columns, rows] = self.grid.unwrap_or_default();
        let [low, high] = self.bounds;
        let mut image = vec![f32::NAN; columns * rows];
        let cell = [(high[0] - low[0]) / columns as f64, (high[1] - low[1]) / rows as f64];
        match &self.places {
            Places::Listed(positions) => {
                for (vertex, at) in positions.iter().enumerate() {
                    let [x, y] = [0, 1].map(|axis| ((at[axis] - low[axis]) / cell[axis]) as usize);
                    image[y.min(rows - 1) * columns + x.min(columns - 1)] = value(vertex) as f32;
                }
            }
            Places::Slice { lattice, axes, corner } => {
                let [across, up] = strides(lattice, axes);
                let step = cell[0].round() as usize;
                let sides = self.sides();
                // Vertices run up and pixels across, so a few columns at a time keep both in the cache.
                for first in (0..columns).step_by(16) {
                    for (y, row) in image.chunks_mut(columns).enumerate() {
                        let start = corner + (y * step).min(sides[1] - 1) * up;
                        for (x, pixel) in row.iter_mut().enumerate().skip(first).take(16) {
                            *pixel = value(start + (x * step).min(sides[0] - 1) * across) as f32;
                        }
                    }
                }
            }
        }
        image
    }
}

/// The positions of the uncut graph's vertices, and then those of the held points between them.
fn with_held_points(graph: &Graph, positions: &[Xy]) -> Vec<Xy> {
    let between = |&point: &Point| {
        let ends = graph.uncut().interpolation(point);
        [0, 1].map(|axis| ends.iter().map(|&(vertex, weight)| weight * positions[vertex][axis]).sum())
    };
    positions.iter().copied().chain(graph.cut_points().iter().map(between)).collect()
}

fn strides(lattice: &Lattice, axes: &[usize]) -> [usize; 2] {
    [0, 1].map(|k| axes.get(k).map_or(0, |&axis| lattice.strides()[axis]))
}

fn bounds(points: impl Iterator<Item = Xy>) -> [Xy; 2] {
    points.fold([[f64::MAX; 2], [f64::MIN; 2]], |[low, high], [x, y]| {
        [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
    })
}
