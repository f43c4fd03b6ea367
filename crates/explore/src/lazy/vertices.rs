//! The loops through the vertices that have been asked about.
//!
//! To *settle* a vertex is to draw the loops through it that miss the boundary and every vertex settled before. Those are
//! the [closed walks](super::closed_walks) from it that miss them, each kept with the chance 1/(its visits to the vertex),
//! since a loop can begin at any of those. All visits n to the vertex are then known, and its occupation is
//! Gamma(α + n)/2d.
//!
//! The settled vertices lie in a *window*. A strand that can meet neither the window nor the boundary is put aside as it
//! is, and is followed only if the window grows to meet it. So a long loop costs little beyond its steps near the cluster.

use super::strand::{Coordinates, Cuboid, Strand};
use super::table::{Table, empty, make_room};
use super::{LazyBox, lattice_of};
use cablefield_bridge::LEAST_OCCUPATION;
use cablefield_graph::{Edge, Lattice, Point, Vertex};
use cablefield_numerics::{Key, Result, Stream, memory};

/// A strand is followed for this many steps at a time. A shorter one is not worth cutting in two.
const STEPS_AT_A_TIME: u64 = 64;

/// It asks whether to stop after this many vertices, loops and parts of loops.
const BETWEEN_GLANCES: u64 = 1 << 12;

/// One loop soup after another, each drawn only as far as it is asked about.
pub struct LazySoup<'a> {
    pub(super) law: &'a LazyBox,
    pub(super) lattice: &'a Lattice,
    /// The points inside edges that clusters may start from, in order.
    pub(super) marks: Vec<(Edge, f64)>,
    /// Fails when the work must end.
    check: &'a (dyn Fn() -> Result<()> + Sync),
    until_glance: u64,

    /// Loops are drawn in turn from one stream. An occupation and an edge's zeros have their own, and are never stored.
    stream: Stream,
    occupations: Key,
    pub(super) edges: Key,
    /// Proposals are one Poisson process, with a unit of time for each vertex settled. This is the time to the next.
    until_proposal: f64,

    settled: Table<Vertex>,
    /// Only the vertices and the edges that loops have passed are here, and those are few.
    pub(super) visits: Table<Vertex, u32>,
    pub(super) crossings: Table<Edge, u32>,
    window: Cuboid,
    pub(super) aside: Vec<Strand>,
    /// The steps of the strand in hand, each with its edge and the vertex that it leads to.
    trail: Vec<(Edge, Vertex)>,
}

/// The vertex that a loop is drawn through, and how often it may visit it and be kept.
struct Root {
    vertex: Vertex,
    visits_left: u64,
}

impl Root {
    /// Says whether the loop may still be kept.
    fn count_visit(&mut self) -> bool {
        let is_allowed = self.visits_left > 0;
        self.visits_left = self.visits_left.saturating_sub(1);
        is_allowed
    }
}

impl<'a> LazySoup<'a> {
    /// The soup of a key. Clusters may start from any vertex, and from these `points`. Long work calls `check` now and then,
    /// and after any error the soup is of no use until it is [renewed](Self::renew).
    pub fn new(law: &'a LazyBox, key: Key, points: &[Point], check: &'a (dyn Fn() -> Result<()> + Sync)) -> Self {
        let mut marks = Vec::new();
        for &point in points {
            if let Point::Inside { edge, offset } = point {
                marks.push((edge, offset));
            }
        }
        marks.sort_by(|a, b| a.1.total_cmp(&b.1));
        marks.dedup();
        let mut soup = Self {
            law,
            lattice: lattice_of(&law.graph),
            marks,
            check,
            until_glance: BETWEEN_GLANCES,
            stream: key.stream(),
            occupations: key,
            edges: key,
            until_proposal: 0.0,
            settled: Table::default(),
            visits: Table::default(),
            crossings: Table::default(),
            window: Cuboid::default(),
            aside: Vec::new(),
            trail: Vec::new(),
        };
        soup.renew(key);
        soup
    }

    /// Becomes the soup of another key, in the same memory.
    pub fn renew(&mut self, key: Key) {
        self.stream = key.named("loops").stream();
        self.occupations = key.named("occupations");
        self.edges = key.named("edges");
        self.until_proposal = self.time_between_proposals();
        empty(&mut self.settled);
        empty(&mut self.visits);
        empty(&mut self.crossings);
        self.window.0.clear();
        self.aside.clear();
    }

    fn time_between_proposals(&mut self) -> f64 {
        self.stream.exponential() / (self.law.intensity * self.law.walks.rate())
    }

    pub(super) fn coordinates(&self, vertex: Vertex) -> Coordinates {
        self.lattice.coordinates(vertex).map(|x| x as i64).collect()
    }

    /// Widens the window, so that the vertex at these coordinates and its neighbours can be settled.
    pub(super) fn surround(&mut self, coordinates: &[i64]) -> Result<()> {
        self.glance()?;
        make_room(&mut self.settled, 2 * coordinates.len() + 1)?;
        if self.window.0.is_empty() {
            self.window = Cuboid(coordinates.iter().map(|&x| [x - 1, x + 1]).collect());
        }
        let mut has_grown = false;
        for ([low, high], &x) in self.window.0.iter_mut().zip(coordinates) {
            // Growing by a share of its width, it grows seldom.
            let slack = 1 + (*high - *low) / 4;
            if x <= *low {
                *low = x - slack;
                has_grown = true;
            } else if x >= *high {
                *high = x + slack;
                has_grown = true;
            }
        }
        if has_grown {
            for strand in std::mem::take(&mut self.aside) {
                self.add(strand, None)?;
            }
        }
        Ok(())
    }

    /// Settles a vertex that is not held and is in the window, unless that has been done, and returns its visits.
    #[inline]
    pub(super) fn settle(&mut self, vertex: Vertex) -> Result<u32> {
        if self.settled.insert(vertex, ()).is_none() {
            while self.until_proposal < 1.0 {
                self.propose_loop(vertex)?;
                self.until_proposal += self.time_between_proposals();
            }
            self.until_proposal -= 1.0;
        }
        Ok(self.visits.get(&vertex).copied().unwrap_or(0))
    }

    /// The occupation of a vertex that has this many visits.
    #[inline]
    pub(super) fn occupation(&self, vertex: Vertex, visits: u32) -> f64 {
        let gamma = self.occupations.with(vertex as u64).stream().gamma(self.law.intensity + f64::from(visits));
        (gamma / (2 * self.lattice.sides().len()) as f64).max(LEAST_OCCUPATION)
    }

    #[inline(never)]
    fn propose_loop(&mut self, vertex: Vertex) -> Result<()> {
        self.glance()?;
        let Some(counts) = self.law.walks.propose(&mut self.stream) else { return Ok(()) };
        let start = self.coordinates(vertex);
        debug_assert!(self.window.contains(&start) && self.law.inside.contains(&start));
        let visits_left = self.stream.uniform().recip() as u64;
        self.add(Strand::closed(start, &counts), Some(Root { vertex, visits_left }))
    }

    /// Makes a strand part of the soup, unless it meets the boundary or a vertex settled before, or its root too often.
    fn add(&mut self, strand: Strand, root: Option<Root>) -> Result<()> {
        self.trail.clear();
        let aside_before = self.aside.len();
        if !self.follow(strand, root)? {
            self.aside.truncate(aside_before);
            return Ok(());
        }
        make_room(&mut self.visits, self.trail.len())?;
        make_room(&mut self.crossings, self.trail.len())?;
        for &(edge, vertex) in &self.trail {
            *self.crossings.entry(edge).or_default() += 1;
            *self.visits.entry(vertex).or_default() += 1;
        }
        Ok(())
    }

    /// Puts each part of a strand on the trail or aside, and says whether it may be kept.
    fn follow(&mut self, mut strand: Strand, mut root: Option<Root>) -> Result<bool> {
        let mut later = Vec::new();
        loop {
            self.glance()?;
            let is_outside = !self.window.contains(&strand.start);
            if is_outside && self.is_clear(&strand.hull()) {
                memory::push(&mut self.aside, strand);
            } else if is_outside && strand.len() > STEPS_AT_A_TIME {
                let half = strand.take_half(&mut self.stream);
                if !self.law.inside.contains(&strand.start) {
                    return Ok(false);
                }
                later.push(std::mem::replace(&mut strand, half));
                continue;
            } else if !self.take_steps(&mut strand, root.as_mut()) {
                return Ok(false);
            } else if strand.len() > 0 {
                continue;
            }
            match later.pop() {
                Some(next) => strand = next,
                None => return Ok(true),
            }
        }
    }

    fn is_clear(&self, hull: &Cuboid) -> bool {
        self.law.inside.includes(hull) && !self.window.meets(hull)
    }

    /// Moves the first steps of a strand to the trail, and says whether it may still be kept.
    fn take_steps(&mut self, strand: &mut Strand, mut root: Option<&mut Root>) -> bool {
        let strides = self.lattice.strides();
        let mut vertex: Vertex = strand.start.iter().zip(strides).map(|(&x, stride)| x as usize * stride).sum();
        let steps = strand.len().min(STEPS_AT_A_TIME);
        memory::reserve(&mut self.trail, steps as usize);
        for _ in 0..steps {
            let (axis, is_up) = strand.step(&mut self.stream);
            let next = if is_up { vertex + strides[axis] } else { vertex - strides[axis] };
            let [low, high] = self.law.inside.0[axis];
            let may_step = match &mut root {
                Some(root) if root.vertex == next => root.count_visit(),
                _ => (low..=high).contains(&strand.start[axis]) && !self.settled.contains_key(&next),
            };
            if !may_step {
                return false;
            }
            self.trail.push((self.lattice.edge(vertex.min(next), axis), next));
            vertex = next;
        }
        true
    }

    #[inline]
    fn glance(&mut self) -> Result<()> {
        self.until_glance -= 1;
        if self.until_glance > 0 {
            return Ok(());
        }
        self.until_glance = BETWEEN_GLANCES;
        memory::check();
        (self.check)()
    }
}
