//! From the arcs that a file lists to a metric graph: opposite arcs are joined, and edges of no length merge their ends.

use crate::Opposite;
use crate::lookalikes::Lookalikes;
use crate::opposite::Pairs;
use crate::text::{counted, quoted};
use cablefield_graph::{Graph, Labels, Network, Notes, Vertex};
use cablefield_numerics::{Error, Result, ensure, invalid, memory};
use std::fmt::Write;

/// An edge shorter than this share of the median is left over from rounding.
const SLIVER: f64 = 1e-9;

const MAX_VERTICES: u64 = 1 << 31;
/// What a vertex costs, with its label, while the table of labels grows.
const BYTES_A_VERTEX: f64 = 100.0;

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
    pub notes: Notes,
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

    /// Adds the vertices 1 to `count`, which a file has announced.
    pub(crate) fn number_vertices(&mut self, count: u64) -> Result<()> {
        if count > MAX_VERTICES {
            return Err(Error::TooLarge(format!("the file gives {count} vertices, and a network has at most 2^31")));
        }
        memory::require(count as f64 * BYTES_A_VERTEX, format_args!("a network of {count} vertices"))?;
        let mut label = String::new();
        for number in 1..=count {
            label.clear();
            write!(label, "{number}").expect("a string takes any text");
            self.labels.intern(&label);
        }
        Ok(())
    }

    /// Merges the vertices whose labels are two spellings of one, as `2` and `2.0` are, and warns of labels that only
    /// look alike, as `Mill` and `mill` do.
    pub fn unify_spellings(&mut self) {
        let Lookalikes { same, similar } = Lookalikes::among(&self.labels);
        let spell = |pair: &[Vertex; 2]| pair.map(|vertex| quoted(self.labels.name(vertex)));
        if let Some([first, second]) = same.first().map(spell) {
            self.notes.warn(format!(
                "merged {} with another that differs only in how an accent is encoded or a whole number is written, \
                 like {second} with {first}",
                counted(same.len(), "label")
            ));
        }
        if let Some([first, second]) = similar.first().map(spell) {
            self.notes.warn(format!(
                "kept {} of labels apart that differ only in letter case, width or a stray character, like {first} and \
                 {second}: spell them alike if they are one vertex",
                counted(similar.len(), "pair")
            ));
        }
        self.merge_vertices(same);
    }

    /// Makes each pair one vertex, which goes by the earliest label, and tells how many fewer there are.
    pub(crate) fn merge_vertices(&mut self, pairs: Vec<[Vertex; 2]>) -> usize {
        if pairs.is_empty() {
            return 0;
        }
        let before = self.labels.count();
        let into = self.labels.merge(pairs);
        for end in self.ends.iter_mut().flatten() {
            // An end that is no vertex is left for `check` to report.
            *end = into.get(*end as usize).copied().unwrap_or(u32::MAX);
        }
        if let Some(positions) = &mut self.positions {
            let mut kept = Vec::new();
            for (&position, &vertex) in positions.iter().zip(&into) {
                if vertex as usize == kept.len() {
                    kept.push(position);
                }
            }
            *positions = kept;
        }
        before - self.labels.count()
    }

    /// The graph. Its edges keep their order and orientation, and of two arcs that are joined the earlier stays.
    ///
    /// Opposite arcs of equal length are joined if they are directed. Those that do not say are joined if all have an
    /// opposite, and are an error if only some have. `opposite` overrides all that.
    pub fn into_graph(mut self, opposite: Option<Opposite>) -> Result<Graph> {
        self.check()?;
        self.join_opposites(opposite)?;
        self.merge_slivers();
        self.into_graph_as_listed()
    }

    /// The graph in which each arc is an edge, so that none may have length 0.
    pub fn into_graph_as_listed(self) -> Result<Graph> {
        let Self { labels, positions, notes, ends, lengths, .. } = self;
        let network = Network { vertices: labels.count(), ends, lengths, labels: Some(labels), positions };
        Graph::from_network_with_notes(network, notes)
    }

    fn check(&self) -> Result<()> {
        let vertices = self.labels.count();
        ensure!(self.ends.iter().flatten().all(|&end| (end as usize) < vertices), "an arc ends at no vertex");
        ensure!(self.positions.as_ref().is_none_or(|at| at.len() == vertices), "each vertex needs one position");
        if let Some(arc) = self.lengths.iter().position(|length| !(0.0..f64::INFINITY).contains(length)) {
            let edge = self.describe(arc);
            let length = self.lengths[arc];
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
        let mut is_a_guess = false;
        let pairs = if opposite.is_some() {
            Pairs::among(&self.ends, &self.lengths, |_| true)
        } else {
            let [directed, unstated] = [Direction::Directed, Direction::Unstated].map(among);
            is_a_guess = self.are_listed_both_ways(&unstated)?;
            if is_a_guess { directed.and(unstated) } else { directed }
        };
        let count = counted(pairs.later.len(), "pair");
        if opposite == Some(Opposite::Keep) {
            self.notes.note(format!("kept {count} of opposite arcs apart, as asked"));
            return Ok(());
        }
        if !pairs.later.is_empty() {
            let joined = format!("joined {count} of opposite arcs");
            if is_a_guess {
                self.notes
                    .warn(joined + ", since every edge is listed both ways: give --opposite join or --opposite keep");
            } else {
                self.notes.note(joined);
            }
            let mut dropped = vec![false; self.ends.len()];
            for &arc in &pairs.later {
                dropped[arc] = true;
            }
            self.remove(&dropped);
        }
        if pairs.unequal > 0 {
            let kept = counted(pairs.unequal, "pair");
            self.notes.warn(format!("kept {kept} of opposite arcs apart, since their lengths differ"));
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
        if positive.is_empty() {
            return Some(0.0);
        }
        let middle = (positive.len() - 1) / 2;
        let (_, median, _) = positive.select_nth_unstable_by(middle, f64::total_cmp);
        let sliver = (SLIVER * *median).next_down().max(0.0);
        (min <= sliver).then_some(sliver)
    }

    fn merge_slivers(&mut self) {
        let Some(sliver) = self.sliver_length() else { return };
        let dropped: Vec<bool> = self.lengths.iter().map(|&length| length <= sliver).collect();
        let slivers = (0..self.ends.len()).filter(|&arc| dropped[arc]);
        let pairs: Vec<[Vertex; 2]> = slivers.map(|arc| self.ends[arc].map(|end| end as usize)).collect();
        let edges = counted(pairs.len(), "edge");
        let before = self.labels.count();
        self.remove(&dropped);
        let after = before - self.merge_vertices(pairs);
        let sentence = format!("merged the ends of {edges} of no length, leaving {after} of {before} vertices");
        // A loop of no length is how a list names a vertex with no edge.
        if after < before { self.notes.warn(sentence) } else { self.notes.note(sentence) }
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
