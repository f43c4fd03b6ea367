//! What is known of the occupation along one edge: knots, and for each gap between them all that matters of its zeros.
//!
//! A gap either has no zero inside, and then carries its shape, or its first and its last zero are known. From an end up to
//! the nearer of those it has the shape 2 − α, and between them it runs from 0 to 0 with the shape α. So a walk along the
//! edge draws nothing, and only a new knot does.

use crate::edges::{HEAD, TAIL};
use cablefield_bridge::{OccupationGap, Zeros};
use cablefield_graph::Spot;
use cablefield_numerics::Key;
use std::collections::BTreeMap;

/// What a gap does between its knots.
#[derive(Clone, Copy, Debug)]
pub(super) enum Inside {
    /// It has no zero inside, and this shape.
    Positive(f64),
    /// It has this first and this last zero.
    Broken([Spot; 2]),
}

impl Inside {
    pub fn zeros(self) -> Option<[Spot; 2]> {
        match self {
            Self::Positive(_) => None,
            Self::Broken(zeros) => Some(zeros),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Knot {
    pub value: f64,
    /// The gap that follows. That of the head means nothing.
    pub inside: Inside,
}

/// The constants of one edge.
#[derive(Clone, Copy)]
pub(super) struct Cable {
    pub length: f64,
    /// The offset that users give its tail, if it is a later piece of an edge with a held point.
    pub start: f64,
    pub beta: f64,
    pub intensity: f64,
    pub key: Key,
}

impl Cable {
    /// How long the path takes between two places. It is never 0.
    fn duration(self, from: Spot, to: Spot) -> f64 {
        (from.to(to, self.length) / self.beta).max(1e-100)
    }

    /// The places of the zeros of the gap between two places.
    pub fn place(self, [from, to]: [Spot; 2], Zeros { before, between, after }: Zeros) -> [Spot; 2] {
        let at = |before: f64, after: f64| from.split(to, before * self.beta, after * self.beta, self.length);
        let first = at(before, between + after);
        [first, at(before + between, after).max(first)]
    }

    /// Draws the value at `spot` of the gap between `start` and `end`, and what its two parts then do.
    fn split(
        self,
        (start, knot): (Spot, Knot),
        spot: Spot,
        (end, at_end): (Spot, f64),
        key: Key,
    ) -> (f64, [Inside; 2]) {
        let mut rng = key.stream();
        let mut parts = |[from, to]: [Spot; 2], ends, shape, is_positive| {
            let before = self.duration(from, spot);
            let after = self.duration(spot, to);
            let gap = OccupationGap { ends, t: before + after, shape };
            if is_positive {
                gap.split_given_no_zero(before, after, &mut rng)
            } else {
                gap.split(before, after, &mut rng)
            }
        };
        let beside_zero = 2.0 - self.intensity;
        match knot.inside {
            Inside::Positive(shape) => {
                let [early, late] = parts([start, end], [knot.value, at_end], shape, true);
                (early.ends[1], [Inside::Positive(early.shape), Inside::Positive(late.shape)])
            }
            Inside::Broken([first, _]) if spot < first => {
                let [early, _] = parts([start, first], [knot.value, 0.0], beside_zero, true);
                (early.ends[1], [Inside::Positive(early.shape), knot.inside])
            }
            Inside::Broken([_, last]) if spot > last => {
                let [_, late] = parts([last, end], [0.0, at_end], beside_zero, true);
                (late.ends[0], [knot.inside, Inside::Positive(late.shape)])
            }
            Inside::Broken([first, last]) => {
                let [early, late] = parts([first, last], [0.0; 2], self.intensity, false);
                let [_, just_before] = self.place([first, spot], early.zeros_given_one(&mut rng));
                let [just_after, _] = self.place([spot, last], late.zeros_given_one(&mut rng));
                (early.ends[1], [Inside::Broken([first, just_before]), Inside::Broken([just_after, last])])
            }
        }
    }
}

/// The knots of an edge, both of whose ends are among them.
#[derive(Clone, Debug)]
pub(super) struct History(pub BTreeMap<Spot, Knot>);

impl History {
    pub fn new([tail, head]: [f64; 2], inside: Inside) -> Self {
        Self(BTreeMap::from([(TAIL, Knot { value: tail, inside }), (HEAD, Knot { value: head, inside })]))
    }

    /// The last knot that is not after a place.
    fn up_to(&self, spot: Spot) -> (Spot, Knot) {
        let (&start, &knot) = self.0.range(..=spot).next_back().expect("the tail is a knot");
        (start, knot)
    }

    /// The knot or the zero that stands for a place, and its value, which is drawn if it is new. Users get offsets from
    /// the tail, which round the places near the head.
    pub fn reveal(&mut self, cable: Cable, spot: Spot) -> (Spot, f64) {
        let (start, knot) = self.up_to(spot);
        let (&end, &Knot { value: at_end, .. }) = self.0.range(spot..).next().expect("the head is a knot");
        let zeros = knot.inside.zeros().into_iter().flatten().map(|zero| (zero, 0.0));
        let mut known = [(start, knot.value), (end, at_end)].into_iter().chain(zeros);
        let reported = |spot: Spot| cable.start + spot.offset(cable.length);
        if let Some(same) = known.find(|&(own, _)| reported(own) == reported(spot)) {
            return same;
        }
        let key = cable.key.with(self.0.len() as u64);
        let (value, [early, late]) = cable.split((start, knot), spot, (end, at_end), key);
        self.0.insert(start, Knot { inside: early, ..knot });
        self.0.insert(spot, Knot { value, inside: late });
        (spot, value)
    }

    /// The first zero of a gap on the way from a knot to any other place.
    pub fn next_zero(&self, from: Spot, to: Spot) -> Option<Spot> {
        if from <= to {
            let [first, _] = self.0.range(from..to).find_map(|(_, knot)| knot.inside.zeros())?;
            (first <= to).then_some(first)
        } else {
            let (start, _) = self.up_to(to);
            let [_, last] = self.0.range(start..from).rev().find_map(|(_, knot)| knot.inside.zeros())?;
            (last >= to).then_some(last)
        }
    }
}
