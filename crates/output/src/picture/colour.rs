//! From numbers to colours.

use super::axis::Axis;
use super::colour_map::ColourMap;
use std::f64::consts::PI;

/// Red, green and blue.
pub type Rgb = [u8; 3];

pub(super) const INK: Rgb = [28, 30, 38];
pub(super) const WHITE: Rgb = [255; 3];
pub(super) const PALE: Rgb = [214, 216, 221];

/// For things that are only to be told apart.
pub(super) const DISTINCT: [u32; 8] = [0x2166ac, 0xf0a030, 0x1b9e77, 0xc8323c, 0x8e62b8, 0x6cc0e5, 0x7a5230, 0xe88ac0];

/// Its middle is grey and not white, so that a cable near 0 shows on paper.
const DIVERGING: [u32; 9] = [0x12306b, 0x2160a8, 0x4a94c8, 0x9cc3dc, 0xdedad6, 0xf0b090, 0xdc7052, 0xb42a2e, 0x690c22];

/// With no pale colour, so that none looks faded.
const DEEP: [u32; 9] = [0x12306b, 0x1f5aa0, 0x3583bf, 0x6599bb, 0x9a9692, 0xd98a62, 0xd45c3a, 0xb02a2e, 0x690c22];

/// Once round the hues, lightest at the angle 0.
const CYCLIC: [u32; 9] = [0x46327e, 0x2f62b0, 0x2a9db4, 0x74c690, 0xe8d96a, 0xf0a04b, 0xd95d55, 0x9c3480, 0x46327e];

/// The number of colours on a continuous scale.
const SHADES: usize = 128;

/// Up to this many levels have a colour each, and a bar has at most this many labels.
pub(super) const MOST_LEVELS: usize = 25;
const MOST_LABELS: usize = 13;

/// How much of a faded colour is left.
const FADED: f64 = 0.2;

pub(super) fn rgb(code: u32) -> Rgb {
    [(code >> 16) as u8, (code >> 8) as u8, code as u8]
}

/// A colour as it looks through tracing paper.
pub(super) fn faded(colour: Rgb) -> Rgb {
    colour.map(|channel| (255.0 - FADED * f64::from(255 - channel)).round() as u8)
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

    /// Diverging from 0, as far as the largest of the values. A few whole numbers have a colour each.
    pub(super) fn heights(values: impl Iterator<Item = f64> + Clone) -> Self {
        Self::diverging(values, &DIVERGING)
    }

    /// As [`Scale::heights`], for values that must stand out from faded ones.
    pub(super) fn deep_heights(values: impl Iterator<Item = f64> + Clone) -> Self {
        Self::diverging(values, &DEEP)
    }

    fn diverging(values: impl Iterator<Item = f64> + Clone, stops: &[u32]) -> Self {
        let reach = values.clone().fold(0.0, |reach: f64, value| reach.max(value.abs()));
        let count = 2.0 * reach + 1.0;
        if reach > 0.0 && count <= MOST_LEVELS as f64 && values.into_iter().all(|value| value.fract() == 0.0) {
            let levels = Vec::from_iter((0..count as usize).map(|index| index as f64 - reach));
            return Self::discrete(-reach, &levels, |share| between(stops, share));
        }
        let reach = if reach > 0.0 { reach } else { PI };
        Self::continuous(Axis::linear([-reach, reach]), |share| between(stops, share))
    }

    pub(super) fn ordered(values: impl Iterator<Item = f64>) -> Self {
        Self::continuous(Axis::linear(Axis::span(values)), ordered)
    }

    /// A colour for each of a few increasing levels, which its place from 0 stands for.
    pub(super) fn levels(levels: &[f64]) -> Self {
        Self::discrete(0.0, levels, ordered)
    }

    /// The levels label the values `first`, `first` + 1 and so on.
    fn discrete(first: f64, levels: &[f64], colour: impl Fn(f64) -> Rgb) -> Self {
        let last = (levels.len() - 1) as f64;
        let colours = (0..levels.len()).map(|index| colour(index as f64 / last.max(1.0))).collect();
        let label = |level: f64| format!("{level:.5e}").parse().unwrap_or(level).to_string().replace('-', "−");
        let marked = levels.iter().enumerate().step_by(levels.len().div_ceil(MOST_LABELS));
        let ticks = marked.map(|(index, &level)| (first + index as f64, label(level))).collect();
        Self { colours, range: [first - 0.5, first + last + 0.5], ticks }
    }

    /// The scale that gives each whole number from 0 one of these colours, and has no bar.
    pub(super) fn palette(codes: &[u32]) -> Self {
        let colours = codes.iter().copied().map(rgb).collect();
        Self { colours, range: [-0.5, codes.len() as f64 - 0.5], ticks: Vec::new() }
    }

    /// Takes the colours of a map, if it has a bar to explain them.
    pub(super) fn recolour(&mut self, map: Option<ColourMap>) {
        if let Some(map) = map
            && !self.ticks.is_empty()
        {
            self.colours = map.colours(self.colours.len());
        }
    }

    /// Its colours faded, with no bar.
    pub(super) fn faded(&self) -> Self {
        Self { colours: self.colours.iter().copied().map(faded).collect(), range: self.range, ticks: Vec::new() }
    }

    /// The index of a value's colour.
    #[inline]
    pub fn index(&self, value: f64) -> usize {
        let share = (value - self.range[0]) / (self.range[1] - self.range[0]);
        ((share * self.colours.len() as f64) as usize).min(self.colours.len() - 1)
    }
}
