//! Growing a local set outwards from its origin. The cost follows what it reaches, not the size of the graph.

use crate::{Field, Origin, Set};
use cablefield_bridge::Band;
use cablefield_graph::{Edge, End, Point, Spot, Stretch, Subset, SubsetBuilder, Vertex};
use cablefield_numerics::{Result, ensure};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

/// A set on its way to the [local set](Field::local_set) of a band. Each stage is a local set, and contains the last.
///
/// As an iterator it gives the origin, and then goes one edge further at each step until nothing is left to reach.
///
/// ```
/// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Gff, Graph, Origin, Sample};
///
/// let field = Gff::new(&Graph::named("box:17x17")?, 1.0)?.sample(1)?;
/// let mut growth = field.grow(Origin::Boundary, field.above(-0.5)?)?;
/// let near = growth.out_to(1.5)?;
/// let whole = growth.finish();
/// assert!(whole.includes(&near) && field.first_passage_set(-0.5)?.includes(&whole));
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Growth {
    pub(crate) field: Field,
    pub(crate) band: Band,
    pub(crate) set: SubsetBuilder,
    /// Nearest first. A vertex is here once for each edge that has reached it.
    pub(crate) fronts: BinaryHeap<Reverse<(Distance, Front)>>,
    /// The vertices that it has gone on from.
    pub(crate) passed: FxHashSet<Vertex>,
    pub(crate) target_vertices: FxHashSet<Vertex>,
    pub(crate) targets_inside: BTreeSet<(Edge, Spot)>,
    pub(crate) met_target: bool,
    pub(crate) started: bool,
}

/// A distance, as its bits, which order as distances do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Distance(u64);

impl Distance {
    pub fn new(distance: f64) -> Self {
        Self(distance.to_bits())
    }

    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

/// A place that the set has reached and not yet gone on from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Front {
    Vertex(Vertex),
    /// A place of an edge, and the end that it is on the way to.
    Inside(Edge, Spot, End),
}

impl Field {
    /// Starts to grow the points that are joined to `origin` in `band`.
    pub fn grow(&self, origin: Origin, band: Band) -> Result<Growth> {
        self.check_band(band)?;
        let mut growth = Growth::launched(self, band, &[], &[]);
        for point in origin.points(self)? {
            if !self.space().holds(band, self.at(point)?) {
                continue;
            }
            match point {
                Point::Vertex(vertex) => growth.arrive(Front::Vertex(vertex), 0.0),
                Point::Inside { edge, offset } => {
                    let spot = self.spot(edge, offset);
                    growth.set.add_stretch(edge, [(spot, Some(self.at_spot(edge, spot))); 2]);
                    for end in End::BOTH {
                        growth.arrive(Front::Inside(edge, spot, end), 0.0);
                    }
                }
            }
        }
        Ok(growth)
    }
}

impl Growth {
    /// The growth that has reached these vertices and stretches, which lie in `band`.
    pub(crate) fn launched(field: &Field, band: Band, vertices: &[Vertex], stretches: &[(Edge, Stretch)]) -> Self {
        let mut growth = Self {
            field: field.clone(),
            band,
            set: SubsetBuilder::new(field.graph()),
            fronts: BinaryHeap::new(),
            passed: FxHashSet::default(),
            target_vertices: FxHashSet::default(),
            targets_inside: BTreeSet::new(),
            met_target: false,
            started: false,
        };
        vertices.iter().for_each(|&vertex| growth.arrive(Front::Vertex(vertex), 0.0));
        stretches.iter().for_each(|&(edge, stretch)| growth.set.add_stretch(edge, stretch));
        growth
    }

    /// Makes the growth end with the step in which it first contains one of these points.
    pub fn until(mut self, targets: &[Point]) -> Result<Self> {
        let so_far = self.snapshot();
        for &target in targets {
            self.met_target |= so_far.contains(target);
            match self.field.check(target)? {
                Point::Vertex(vertex) => self.target_vertices.insert(vertex),
                Point::Inside { edge, offset } => self.targets_inside.insert((edge, self.field.spot(edge, offset))),
            };
        }
        Ok(self)
    }

    /// Whether it contains one of the targets of [`Growth::until`].
    pub fn has_met_target(&self) -> bool {
        self.met_target
    }

    /// Grows to the points that paths in the band, at most `distance` long, reach from the origin.
    pub fn out_to(&mut self, distance: f64) -> Result<Set> {
        ensure!(distance >= 0.0, "a distance must be at least 0, not {distance}");
        self.field.bridges.check_cables()?;
        while !self.met_target
            && let Some(&Reverse((reached, front))) = self.fronts.peek()
            && reached.get() < distance
        {
            self.fronts.pop();
            self.go_on(front, reached.get(), distance);
        }
        Ok(self.snapshot())
    }

    /// The last set of the iteration, without the cost of those on the way.
    pub fn finish(&mut self) -> Set {
        while self.step() {}
        self.snapshot()
    }

    /// The whole set, unless it has more vertices than `budget`.
    pub(crate) fn finish_within(mut self, budget: usize) -> Option<Subset> {
        while self.passed.len() + self.fronts.len() <= budget && !self.has_hub(budget) {
            if !self.step() {
                return Some(self.set.snapshot());
            }
        }
        None
    }

    /// The vertices among its fronts, as often as they were reached.
    fn front_vertices(&self) -> impl Iterator<Item = Vertex> {
        self.fronts.iter().filter_map(|&Reverse((_, front))| match front {
            Front::Vertex(vertex) => Some(vertex),
            Front::Inside(..) => None,
        })
    }

    /// Whether the next step would cost more than `budget` vertices do. One vertex of a network can have most of its edges.
    fn has_hub(&self, budget: usize) -> bool {
        const EDGES_A_VERTEX: usize = 8;
        let graph = self.field.graph();
        if graph.lattice().is_some() {
            return false;
        }
        let mut edges = 0;
        for vertex in self.front_vertices() {
            graph.for_each_incident(vertex, |_, _| edges += 1);
            if edges / EDGES_A_VERTEX > budget {
                return true;
            }
        }
        false
    }

    /// Takes every front to the end of its edges. False if there was nothing to do.
    fn step(&mut self) -> bool {
        if self.met_target {
            return false;
        }
        let mut farthest_first = std::mem::take(&mut self.fronts).into_sorted_vec();
        farthest_first.retain(|&Reverse((_, front))| !self.has_passed(front));
        for &Reverse((reached, front)) in farthest_first.iter().rev() {
            self.go_on(front, reached.get(), f64::INFINITY);
        }
        !farthest_first.is_empty()
    }

    fn has_passed(&self, front: Front) -> bool {
        matches!(front, Front::Vertex(vertex) if self.passed.contains(&vertex))
    }

    fn arrive(&mut self, front: Front, distance: f64) {
        if self.has_passed(front) {
            return;
        }
        if let Front::Vertex(vertex) = front {
            self.set.add_vertex(vertex);
            self.met_target |= self.target_vertices.contains(&vertex);
        }
        self.fronts.push(Reverse((Distance::new(distance), front)));
    }

    fn go_on(&mut self, front: Front, reached: f64, limit: f64) {
        match front {
            Front::Inside(edge, spot, towards) => self.follow(edge, spot, towards, reached, limit),
            Front::Vertex(vertex) => {
                let is_first_time = self.passed.insert(vertex);
                if is_first_time {
                    let graph = self.field.graph().clone();
                    graph.for_each_incident(vertex, |edge, end| {
                        self.follow(edge, Spot::end(end), end.other(), reached, limit)
                    });
                }
            }
        }
    }

    /// Follows an edge until the field leaves the band, the edge ends, or the distance gets to `limit`.
    fn follow(&mut self, edge: Edge, from: Spot, towards: End, reached: f64, limit: f64) {
        let length = self.field.graph().length(edge);
        let ahead = from.from(towards, length);
        let allowed = limit - reached;
        // Rounding can make either of these hold without the other.
        let goal = if reached + ahead <= limit || ahead <= allowed {
            Spot::end(towards)
        } else {
            let behind = from.from(towards.other(), length);
            match towards {
                End::Head => Spot::between(behind + allowed, ahead - allowed).max(from),
                End::Tail => Spot::between(ahead - allowed, behind + allowed).min(from),
            }
        };
        let end = match self.field.edges.first_exit(edge, from, goal, self.band) {
            Some((cut, value)) => (cut, Some(value)),
            None if goal == Spot::end(towards) => {
                self.arrive(Front::Vertex(self.field.graph().ends(edge)[towards as usize]), reached + ahead);
                (goal, None)
            }
            None => {
                self.arrive(Front::Inside(edge, goal, towards), limit);
                (goal, Some(self.field.at_spot(edge, goal)))
            }
        };
        // The start is in the set already, so it needs no value.
        let stretch @ [(first, _), (last, _)] =
            if towards == End::Head { [(from, None), end] } else { [end, (from, None)] };
        let next_target = self.targets_inside.range((edge, first)..).next();
        self.met_target |= next_target.is_some_and(|&target| target <= (edge, last));
        self.set.add_stretch(edge, stretch);
    }

    fn snapshot(&mut self) -> Set {
        // For now the set ends at the vertices that it has not gone on from. Each is taken once, however many edges
        // reached it: otherwise the cost would be the square of its degree.
        let mut waiting = Vec::from_iter(self.front_vertices());
        waiting.sort_unstable();
        waiting.dedup();
        for vertex in waiting {
            let value = Some(self.field.vertex_values()[vertex]);
            self.field
                .graph()
                .for_each_incident(vertex, |edge, end| self.set.add_stretch(edge, [(Spot::end(end), value); 2]));
        }
        Set::new(&self.field, self.set.snapshot())
    }
}

impl Iterator for Growth {
    type Item = Set;

    fn next(&mut self) -> Option<Set> {
        if self.started && !self.step() {
            return None;
        }
        self.started = true;
        Some(self.snapshot())
    }
}
