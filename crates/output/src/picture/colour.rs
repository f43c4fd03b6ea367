//! From numbers to colours.

use super::axis::Axis;
use std::f64::consts::PI;

/// Red, green and blue.
pub type Rgb = [u8; 3];

pub(super) const INK: Rgb = [28, 30, 38];
pub(super) const WHITE: Rgb = [255; 3];
pub(super) const PALE: Rgb = [214, 216, 221];

/// For things that are only to be told apart.
const DISTINCT: [u32; 8] = [0x2166ac, 0xf0a030, 0x1b9e77, 0xc8323c, 0x8e62b8, 0x6cc0e5, 0x7a5230, 0xe88ac0];

/// Its middle is grey and not white, so that a cable near 0 shows on paper.
const DIVERGING: [u32; 9] = [0x12306b, 0x2160a8, 0x4a94c8, 0x9cc3dc, 0xdedad6, 0xf0b090, 0xdc7052, 0xb42a2e, 0x690c22];

/// Once round the hues, lightest at the angle 0.
const CYCLIC: [u32; 9] = [0x46327e, 0x2f62b0, 0x2a9db4, 0x74c690, 0xe8d96a, 0xf0a04b, 0xd95d55, 0x9c3480, 0x46327e];

/// Clusters of the first sign are warm, and the others cool.
const WARM: [u32; 8] = [0xd1453b, 0xf4a742, 0x8f1d35, 0xf08a78, 0xf7d774, 0xc4691c, 0xe06aa0, 0xf8c4b0];
const COOL: [u32; 8] = [0x2a6cb3, 0x6cc5c0, 0x1b3470, 0x8fb8ea, 0x1f8a78, 0x7a6cc4, 0x38a5dc, 0xbfe0ee];

/// The number of colours on a continuous scale.
const SHADES: usize = 128;

pub(super) fn rgb(code: u32) -> Rgb {
    [(code >> 16) as u8, (code >> 8) as u8, code as u8]
}

pub(super) fn distinct(index: usize) -> Rgb {
    rgb(DISTINCT[index % DISTINCT.len()])
}

/// The colour of one of `count` curves: distinct while there are enough of those, and in order from then on.
pub(super) fn one_of(index: usize, count: usize) -> Rgb {
    if count <= DISTINCT.len() { distinct(index) } else { ordered(0.9 * index as f64 / count as f64) }
}

fn ordered(share: f64) -> Rgb {
    colorous::VIRIDIS.eval_continuous(share).into_array()
}

fn between(stops: &[u32], share: f64) -> Rgb {
    let place = share * (stops.len() - 1) as f64;
    let [from, to] = [place.floor(), place.ceil()].map(|index| rgb(stops[index as usize]).map(f64::from));
    std::array::from_fn(|channel| (from[channel] + place.fract() * (to[channel] - from[channel])).round() as u8)
}

/// Colours for equal parts of a range of values.
#[derive(Clone, Debug)]
pub struct Scale {
    /// The colours, from the low end to the high.
    pub colours: Vec<Rgb>,
    /// The two ends. Values beyond them get the colours of the ends.
    pub range: [f64; 2],
    /// The values to mark on a colour bar, with their labels. Without any there is no bar.
    pub ticks: Vec<(f64, String)>,
}

impl Scale {
    fn continuous(axis: Axis, colour: impl Fn(f64) -> Rgb) -> Self {
        let colours = (0..SHADES).map(|shade| colour((shade as f64 + 0.5) / SHADES as f64)).collect();
        Self { colours, range: axis.range, ticks: axis.ticks }
    }

    pub(super) fn flat(colour: Rgb) -> Self {
        Self { colours: vec![colour], range: [0.0, 1.0], ticks: Vec::new() }
    }

    /// A colour for each state. The vacant one is grey.
    pub(super) fn states(kind: cablefield_sample::Kind) -> Self {
        let states: Vec<f64> = kind.states().collect();
        let mut colours = Vec::new();
        let mut occupied = 0;
        for &state in &states {
            if kind.is_vacant(state) {
                colours.push(PALE);
            } else {
                colours.push(one_of(occupied, states.len()));
                occupied += 1;
            }
        }
        let marked = states.iter().step_by(states.len().div_ceil(12));
        let ticks = marked.map(|&state| (state, state.to_string().replace('-', "−")));
        Self { colours, range: [states[0] - 0.5, states[states.len() - 1] + 0.5], ticks: ticks.collect() }
    }

    pub(super) fn angles() -> Self {
        Self::continuous(Axis::angles(), |share| between(&CYCLIC, share))
    }

    /// Diverging from 0, as far as the largest of the values.
    pub(super) fn heights(values: impl Iterator<Item = f64>) -> Self {
        let reach = values.fold(0.0, |reach: f64, value| reach.max(value.abs()));
        let reach = if reach > 0.0 { reach } else { PI };
        Self::continuous(Axis::linear([-reach, reach]), |share| between(&DIVERGING, share))
    }

    pub(super) fn ordered(values: impl Iterator<Item = f64>) -> Self {
        Self::continuous(Axis::linear(Axis::span(values)), ordered)
    }

    /// For the values of [`Scale::cluster`].
    pub(super) fn clusters() -> Self {
        let colours: Vec<Rgb> = WARM.into_iter().chain(COOL).map(rgb).collect();
        Self { range: [0.0, colours.len() as f64], colours, ticks: Vec::new() }
    }

    /// The value of a cluster by its rank in size among those of its side. The largest has a colour to itself.
    pub(super) fn cluster(side: usize, rank: usize) -> f64 {
        let shade = if rank == 0 { 0 } else { 1 + (rank - 1) % (WARM.len() - 1) };
        (side % 2 * WARM.len() + shade) as f64 + 0.5
    }

    /// The index of a value's colour.
    #[inline]
    pub fn index(&self, value: f64) -> usize {
        let share = (value - self.range[0]) / (self.range[1] - self.range[0]);
        ((share * self.colours.len() as f64) as usize).min(self.colours.len() - 1)
    }
}
