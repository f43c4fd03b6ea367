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
#[derive(Clone, Debug)]
pub struct Growth {
    pub(crate) field: Field,
    pub(crate) band: Band,
    pub(crate) set: SubsetBuilder,
    /// Nearest first, by the bits of the distance, which order as the distances do.
    pub(crate) fronts: BinaryHeap<Reverse<(u64, Front)>>,
    pub(crate) left: FxHashSet<Vertex>,
    pub(crate) target_vertices: FxHashSet<Vertex>,
    pub(crate) targets_inside: BTreeSet<(Edge, Spot)>,
    pub(crate) met_target: bool,
    pub(crate) started: bool,
}

/// A place that the set has reached and not yet gone on from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Front {
    Vertex(Vertex),
    Inside(Edge, Spot, End),
}

impl Field {
    /// Starts to grow the points that are joined to `origin` in `band`.
    pub fn grow(&self, origin: Origin, band: Band) -> Result<Growth> {
        self.check_band(band)?;
        let mut growth = Growth::launched(self, band, &[], &[]);
        let points = match origin {
            Origin::Boundary => self.graph.boundary().iter().map(|entry| Point::Vertex(entry.0)).collect(),
            Origin::Points(points) => points.to_vec(),
        };
        for point in points {
            match self.check(point)? {
                _ if !self.space.holds(band, self.at(point)?) => {}
                Point::Vertex(vertex) => growth.arrive(Front::Vertex(vertex), 0.0),
                Point::Inside { edge, offset } => {
                    let spot = Spot::at(offset, self.graph.length(edge));
                    growth.set.add_stretch(edge, [(spot, Some(self.at_spot(edge, spot))); 2]);
                    End::BOTH.into_iter().for_each(|end| growth.arrive(Front::Inside(edge, spot, end), 0.0));
                }
            }
        }
        Ok(growth)
    }
}

impl Growth {
    pub(crate) fn launched(field: &Field, band: Band, vertices: &[Vertex], stretches: &[(Edge, Stretch)]) -> Self {
        let (fronts, left, target_vertices, targets_inside) = Default::default();
        let (field, set) = (field.clone(), SubsetBuilder::new(&field.graph));
        let mut growth =
            Self { field, band, set, fronts, left, target_vertices, targets_inside, met_target: false, started: false };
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
                Point::Vertex(vertex) => _ = self.target_vertices.insert(vertex),
                Point::Inside { edge, offset } => {
                    self.targets_inside.insert((edge, Spot::at(offset, self.field.graph.length(edge))));
                }
            }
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
        while let Some(&Reverse((reached, front))) =
            self.fronts.peek().filter(|front| f64::from_bits(front.0.0) < distance && !self.met_target)
        {
            self.fronts.pop();
            self.go_on(front, f64::from_bits(reached), distance);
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
        // One vertex of a network can have most of its edges.
        let has_hub = |growth: &Self| {
            let (graph, mut edges) = (&growth.field.graph, 0);
            for front in growth.fronts.iter().filter(|_| graph.lattice().is_none()) {
                if let Front::Vertex(vertex) = front.0.1 {
                    graph.for_each_incident(vertex, |_, _| edges += 1);
                }
            }
            edges / 8 > budget
        };
        while self.left.len() + self.fronts.len() <= budget && !has_hub(&self) {
            if !self.step() {
                return Some(self.set.snapshot());
            }
        }
        None
    }

    /// Takes every front to the end of its edges. False if there was nothing to do.
    fn step(&mut self) -> bool {
        let mut fronts = if self.met_target { Vec::new() } else { std::mem::take(&mut self.fronts).into_sorted_vec() };
        fronts.retain(|front| !matches!(front.0.1, Front::Vertex(vertex) if self.left.contains(&vertex)));
        fronts
            .iter()
            .rev()
            .for_each(|&Reverse((reached, front))| self.go_on(front, f64::from_bits(reached), f64::INFINITY));
        !fronts.is_empty()
    }

    fn arrive(&mut self, front: Front, distance: f64) {
        if let Front::Vertex(vertex) = front {
            if self.left.contains(&vertex) {
                return;
            }
            self.set.add_vertex(vertex);
            self.met_target |= self.target_vertices.contains(&vertex);
        }
        self.fronts.push(Reverse((distance.to_bits(), front)));
    }

    fn go_on(&mut self, front: Front, reached: f64, limit: f64) {
        match front {
            Front::Inside(edge, spot, towards) => self.follow(edge, spot, towards, reached, limit),
            Front::Vertex(vertex) if self.left.insert(vertex) => {
                let graph = self.field.graph.clone();
                graph.for_each_incident(vertex, |edge, end| {
                    self.follow(edge, Spot::end(end), end.other(), reached, limit)
                });
            }
            Front::Vertex(_) => {}
        }
    }

    /// Follows an edge until the field leaves the band, the edge ends, or the distance gets to `limit`.
    fn follow(&mut self, edge: Edge, from: Spot, towards: End, reached: f64, limit: f64) {
        let (field, length) = (&self.field, self.field.graph.length(edge));
        let (ahead, allowed) = (from.from(towards, length), limit - reached);
        let mut distances = [from.from(towards.other(), length) + allowed; 2];
        distances[towards as usize] = ahead - allowed;
        let goal = if reached + ahead <= limit || ahead <= allowed {
            Spot::end(towards)
        } else {
            Spot::between(distances[0], distances[1])
        };
        let goal = if towards == End::Head { goal.max(from) } else { goal.min(from) };
        let (end, next) = match field.cables.first_exit(edge, from, goal, self.band) {
            Some((spot, value)) => ((spot, Some(value)), None),
            None if goal == Spot::end(towards) => {
                ((goal, None), Some((Front::Vertex(field.graph.ends(edge)[towards as usize]), reached + ahead)))
            }
            None => ((goal, Some(field.at_spot(edge, goal))), Some((Front::Inside(edge, goal, towards), limit))),
        };
        // The start is in the set already, so it needs no value.
        let stretch = if towards == End::Head { [(from, None), end] } else { [end, (from, None)] };
        let beyond_start = self.targets_inside.range((edge, stretch[0].0)..).next();
        self.met_target |= beyond_start.is_some_and(|&target| target <= (edge, stretch[1].0));
        self.set.add_stretch(edge, stretch);
        next.into_iter().for_each(|(front, distance)| self.arrive(front, distance));
    }

    fn snapshot(&mut self) -> Set {
        // For now the set ends at the vertices that it has not gone on from.
        for front in &self.fronts {
            if let Front::Vertex(vertex) = front.0.1 {
                let value = Some(self.field.values[vertex]);
                self.field
                    .graph
                    .for_each_incident(vertex, |edge, end| self.set.add_stretch(edge, [(Spot::end(end), value); 2]));
            }
        }
        Set::new(&self.field, self.set.snapshot())
    }
}

impl Iterator for Growth {
    type Item = Set;

    fn next(&mut self) -> Option<Set> {
        (!std::mem::replace(&mut self.started, true) || self.step()).then(|| self.snapshot())
    }
}
