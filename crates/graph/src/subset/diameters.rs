//! The diameter of each component of a subset: the greatest distance between two of its points, as a [`Ruler`] measures.
//!
//! On a lattice that is the sup norm. A component's shadow on an axis is an interval, so its diameter is the length of
//! the longest shadow, or on a periodic axis at most half the side.
//!
//! On a network it is the distance along all cables, which `surveyor.rs` finds.
//!
//! [`Ruler`]: crate::Ruler

use super::Labelled;
use super::surveyor::Surveyor;
use crate::search::Chart;
use crate::{Graph, Interval, Lattice, Slotted};
use cablefield_numerics::{memory, threads};

/// An interval of a component on a network takes about as long as this many edges of a sweep.
const WORK_AN_INTERVAL: usize = 100;

impl Labelled<'_> {
    /// The diameter of each component.
    pub fn diameters(self) -> Vec<f64> {
        let graph = self.subsets[0].graph();
        match graph.uncut().lattice() {
            Some(lattice) => self.longest_shadows(graph, lattice),
            None => self.greatest_distances(graph),
        }
    }

    fn longest_shadows(self, graph: &Graph, lattice: &Lattice) -> Vec<f64> {
        let axes = lattice.sides().len();
        let mut shadows = memory::filled(Shadow::NONE, self.count * axes);
        let is_cut = graph.is_cut();
        // The first tail and the axis of a block, which are worked out once for all its edges.
        let mut block = (usize::MAX, 0, 0);
        self.for_each_stretch(|label, mut edge, mut length, stretch| {
            let mut offsets = stretch.map(|(spot, _)| spot.offset(length));
            if is_cut {
                offsets = offsets.map(|offset| graph.uncut_place(edge, offset).1);
                edge = graph.uncut_place(edge, 0.0).0;
                length = graph.uncut().length(edge);
            }
            if block.0 != edge.block() {
                let (first_tail, axis) = lattice.block(edge.block());
                block = (edge.block(), first_tail, axis);
            }
            let (_, first_tail, axis) = block;
            let side = lattice.sides()[axis] as u32;
            let layer = (first_tail + edge.slot()) as u32 / lattice.strides()[axis] as u32 % side;
            let period = lattice.wraps(axis).then_some(side.into());
            shadows[label * axes + axis].add(layer.into(), offsets.map(|offset| offset / length), period);
        });
        let most = |axis: usize| if lattice.wraps(axis) { lattice.sides()[axis] as f64 / 2.0 } else { f64::INFINITY };
        let longest = |own: &[Shadow]| {
            own.iter().enumerate().map(|(axis, shadow)| shadow.length().min(most(axis))).fold(0.0, f64::max)
        };
        memory::collect(shadows.chunks(axes).map(longest))
    }

    fn greatest_distances(self, graph: &Graph) -> Vec<f64> {
        let mut intervals = Vec::new();
        self.for_each_stretch(|label, edge, _, stretch| {
            memory::push(&mut intervals, (label, self.subsets[0].interval(edge, stretch)));
        });
        intervals.sort_unstable_by_key(|&(label, _)| label);
        let chart = Chart::new(graph);
        let mut components = memory::collect(intervals.chunk_by(|a, b| a.0 == b.0));
        // Components that are near each other search the same part of the memory.
        components.sort_by_cached_key(|own| chart.places_of_ends(own[0].1.edge));
        let measure = |surveyor: &mut Surveyor, own: &[(usize, Interval)]| {
            (own[0].0, surveyor.diameter(own.iter().map(|&(_, interval)| interval)))
        };
        let work = WORK_AN_INTERVAL * intervals.len();
        let mut diameters = memory::zeros(self.count);
        for (label, diameter) in threads::map_with(work, components, || Surveyor::new(&chart), measure) {
            diameters[label] = diameter;
        }
        diameters
    }
}

/// The coordinates that a component covers along one axis, from the first layer that it was met at.
#[derive(Clone, Copy)]
struct Shadow {
    origin: f64,
    low: f64,
    high: f64,
}

impl Shadow {
    const NONE: Self = Self { origin: f64::NAN, low: f64::INFINITY, high: f64::NEG_INFINITY };

    /// Adds a part of the step from a layer to the next. On a periodic axis it takes the image that is nearest to
    /// what it has, which is the right one for as long as the whole shadow is shorter than half the period.
    #[inline]
    fn add(&mut self, layer: f64, [from, to]: [f64; 2], period: Option<f64>) {
        if self.origin.is_nan() {
            self.origin = layer + from;
        }
        let mut start = layer - self.origin;
        if let Some(period) = period {
            if 2.0 * (start + from) > period {
                start -= period;
            } else if 2.0 * (start + from) < -period {
                start += period;
            }
        }
        self.low = self.low.min(start + from);
        self.high = self.high.max(start + to);
    }

    fn length(&self) -> f64 {
        (self.high - self.low).max(0.0)
    }
}
