//! From the arcs that a file lists to a metric graph: opposite arcs are joined, and edges of no length merge their ends.

use crate::Opposite;
use crate::opposite::Pairs;
use crate::text::{counted, quoted};
use cablefield_graph::{Graph, Labels, Network, Vertex};
use cablefield_numerics::{Result, ensure, invalid};
use petgraph::unionfind::UnionFind;

/// An edge shorter than this share of the median is left over from rounding.
const SLIVER: f64 = 1e-9;

/// What a file says about the direction of an arc.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// It is one way along a cable, and the way back may be listed too.
    Directed,
    /// It is a cable.
    Undirected,
    /// The file does not say.
    #[default]
    Unstated,
}

/// A network as a file or another library lists it.
///
/// ```
/// use cablefield_files::{Arcs, Direction};
///
/// let mut arcs = Arcs::default();
/// for (tail, head, length) in [("a", "b", 2.0), ("b", "a", 2.0), ("b", "c", 0.0)] {
///     let ends = [tail, head].map(|label| arcs.labels.intern(label));
///     arcs.push(ends, length, Direction::Directed);
/// }
/// let graph = arcs.into_graph(None)?;
/// assert_eq!((graph.edge_count(), graph.vertex("c")?), (1, graph.vertex("b")?));
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Arcs {
    /// The vertices, isolated ones too.
    pub labels: Labels,
    /// Where to draw each vertex.
    pub positions: Option<Vec<[f64; 2]>>,
    /// A sentence for each choice made so far.
    pub notes: Vec<String>,
    pub(crate) ends: Vec<[u32; 2]>,
    pub(crate) lengths: Vec<f64>,
    pub(crate) directions: Vec<Direction>,
}

impl Arcs {
    /// Adds an arc between two vertices of [`labels`](Self::labels). Its length may be zero.
    #[inline]
    pub fn push(&mut self, ends: [Vertex; 2], length: f64, direction: Direction) {
        self.ends.push(ends.map(|vertex| u32::try_from(vertex).unwrap_or(u32::MAX)));
        self.lengths.push(length);
        self.directions.push(direction);
    }

    /// The graph. Its edges keep their order and orientation, and of two arcs that are joined the earlier stays.
    ///
    /// Opposite arcs of equal length are joined if they are directed. Those that do not say are joined if all have an
    /// opposite, and are an error if only some have. `opposite` overrides all that.
    pub fn into_graph(mut self, opposite: Option<Opposite>) -> Result<Graph> {
        self.check()?;
        self.join_opposites(opposite)?;
        self.merge_slivers();
        let Self { labels, positions, notes, ends, lengths, .. } = self;
        let network = Network { vertices: labels.count(), ends, lengths, labels: Some(labels), positions };
        Graph::from_network_with_notes(network, notes)
    }

    fn check(&self) -> Result<()> {
        let vertices = self.labels.count();
        ensure!(self.ends.iter().flatten().all(|&end| (end as usize) < vertices), "an arc ends at no vertex");
        ensure!(self.positions.as_ref().is_none_or(|at| at.len() == vertices), "each vertex needs one position");
        if let Some(arc) = self.lengths.iter().position(|length| !(0.0..f64::INFINITY).contains(length)) {
            let (edge, length) = (self.describe(arc), self.lengths[arc]);
            return Err(invalid!("the length of the edge {edge} must be finite and not negative, but is {length}"));
        }
        ensure!(self.lengths.iter().sum::<f64>().is_finite(), "the total length is too large: use a larger unit");
        Ok(())
    }

    fn describe(&self, arc: usize) -> String {
        let [tail, head] = self.ends[arc].map(|end| quoted(self.labels.name(end as usize)));
        format!("from {tail} to {head}")
    }

    fn join_opposites(&mut self, opposite: Option<Opposite>) -> Result<()> {
        let among = |direction| Pairs::among(&self.ends, &self.lengths, |arc| self.directions[arc] == direction);
        let pairs = match opposite {
            None => {
                let (directed, unstated) = (among(Direction::Directed), among(Direction::Unstated));
                if self.are_listed_both_ways(&unstated)? { directed.and(unstated) } else { directed }
            }
            Some(choice) => {
                let pairs = Pairs::among(&self.ends, &self.lengths, |_| true);
                if choice == Opposite::Keep {
                    let kept = counted(pairs.later.len(), "pair");
                    self.notes.push(format!("kept {kept} of opposite arcs apart, as asked"));
                    return Ok(());
                }
                pairs
            }
        };
        if !pairs.later.is_empty() {
            self.notes.push(format!("joined {} of opposite arcs", counted(pairs.later.len(), "pair")));
            let mut dropped = vec![false; self.ends.len()];
            pairs.later.iter().for_each(|&arc| dropped[arc] = true);
            self.remove(&dropped);
        }
        if pairs.unequal > 0 {
            let kept = counted(pairs.unequal, "pair");
            self.notes.push(format!("kept {kept} of opposite arcs apart, since their lengths differ"));
        }
        Ok(())
    }

    /// Whether the arcs that do not say all have an opposite. A loop is its own, so loops show nothing.
    fn are_listed_both_ways(&self, pairs: &Pairs) -> Result<bool> {
        let links_two = |&arc: &usize| self.ends[arc][0] != self.ends[arc][1];
        let Some(example) = pairs.later.iter().copied().filter(links_two).min() else { return Ok(false) };
        let paired = 2 * pairs.later.iter().copied().filter(links_two).count();
        let all =
            (0..self.ends.len()).filter(|arc| self.directions[*arc] == Direction::Unstated && links_two(arc)).count();
        ensure!(
            paired == all,
            "{paired} of {all} edges are listed in both directions, like the one {}: give --opposite join if each \
             such pair is one cable, or --opposite keep if it is two",
            self.describe(example)
        );
        Ok(true)
    }

    /// The length up to which an edge merges its ends, if any edge is that short.
    fn sliver_length(&self) -> Option<f64> {
        let (min, max) = self.lengths.iter().fold((f64::MAX, 0.0f64), |(min, max), &x| (min.min(x), max.max(x)));
        if min > SLIVER * max {
            return None;
        }
        let mut positive: Vec<f64> = self.lengths.iter().copied().filter(|&length| length > 0.0).collect();
        let middle = positive.len().saturating_sub(1) / 2;
        let median = if positive.is_empty() { 0.0 } else { *positive.select_nth_unstable_by(middle, f64::total_cmp).1 };
        Some((SLIVER * median).next_down().max(0.0)).filter(|&sliver| min <= sliver)
    }

    fn merge_slivers(&mut self) {
        let Some(sliver) = self.sliver_length() else { return };
        let dropped: Vec<bool> = self.lengths.iter().map(|&length| length <= sliver).collect();
        let (vertices, edges) = (self.labels.count(), self.ends.len());
        let mut classes = UnionFind::new(vertices);
        for (&[tail, head], _) in self.ends.iter().zip(&dropped).filter(|(_, dropped)| **dropped) {
            classes.union(tail, head);
        }
        let (mut number_of_root, mut firsts) = (vec![None; vertices], Vec::new());
        let number = |(vertex, root): (Vertex, u32)| {
            *number_of_root[root as usize].get_or_insert_with(|| {
                firsts.push(vertex);
                firsts.len() as u32 - 1
            })
        };
        let into: Vec<u32> = classes.into_labeling().into_iter().enumerate().map(number).collect();
        self.remove(&dropped);
        self.ends.iter_mut().flatten().for_each(|end| *end = into[*end as usize]);
        self.labels.merge(&into);
        self.positions = self.positions.take().map(|at| firsts.iter().map(|&vertex| at[vertex]).collect());
        let slivers = counted(edges - self.ends.len(), "edge");
        self.notes.push(format!(
            "merged the ends of {slivers} of no length, leaving {} of {vertices} vertices",
            firsts.len()
        ));
    }

    fn remove(&mut self, dropped: &[bool]) {
        fn sift<T>(items: &mut Vec<T>, dropped: &[bool]) {
            let mut dropped = dropped.iter();
            items.retain(|_| dropped.next() == Some(&false));
        }
        sift(&mut self.ends, dropped);
        sift(&mut self.lengths, dropped);
        sift(&mut self.directions, dropped);
    }
}
