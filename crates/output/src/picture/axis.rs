//! Ranges of numbers, and round numbers to mark on them.

use std::f64::consts::PI;

#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub range: [f64; 2],
    pub is_log: bool,
    pub ticks: Vec<(f64, String)>,
}

/// A number down to the digit of 10^`last`, with a true minus sign.
fn label(value: f64, last: i32) -> String {
    let first = value.abs().log10().floor() as i32;
    let text = match value {
        0.0 => "0".to_string(),
        _ if (-5..5).contains(&last) || (last < 0 && first > -4) => format!("{value:.*}", (-last).max(0) as usize),
        _ => format!("{value:.*e}", first.saturating_sub(last).max(0) as usize),
    };
    text.replace('-', "−")
}

impl Axis {
    /// From the least to the greatest of the finite values, and widened if those are the same.
    pub fn span(values: impl Iterator<Item = f64>) -> [f64; 2] {
        let finite = values.filter(|value| value.is_finite());
        let [low, high] = finite.fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)]);
        match high - low {
            _ if low > high => [0.0, 1.0],
            width if width > 1e-12 * high.abs() => [low, high],
            _ if low == 0.0 => [-1.0, 1.0],
            _ => [low - 0.1 * low.abs(), high + 0.1 * high.abs()],
        }
    }

    pub fn linear(range @ [low, high]: [f64; 2]) -> Self {
        let least = (high - low) / 7.0;
        let power = least.log10().floor() as i32;
        let steps = [(1.0, power), (2.0, power), (5.0, power)].map(|(digit, last)| (digit * 10f64.powi(last), last));
        let (step, last) = steps
            .into_iter()
            .find(|step| step.0 >= least)
            .unwrap_or((10f64.powi(power) * 10.0, power.saturating_add(1)));
        let values = (0..8).map(|index| ((low / step - 1e-9).ceil() + f64::from(index)) * step);
        let ticks = values.filter(|&value| value <= high + 1e-9 * step).map(|value| (value, label(value, last)));
        Self { range, is_log: false, ticks: ticks.collect() }
    }

    pub fn angles() -> Self {
        let ticks = ["−π", "−π/2", "0", "π/2", "π"].into_iter().zip(-2..);
        let ticks = ticks.map(|(name, quarters)| (f64::from(quarters) * PI / 2.0, name.to_string())).collect();
        Self { range: [-PI, PI], is_log: false, ticks }
    }

    /// An axis with a margin around these values. It is logarithmic if they are positive and spread by `log_from`.
    pub fn around(values: impl Iterator<Item = f64>, log_from: f64) -> Self {
        let [low, high] = Self::span(values);
        if low <= 0.0 || high / low < log_from {
            return Self::linear([low - 0.06 * (high - low), high + 0.06 * (high - low)]);
        }
        let margin = (high / low).powf(0.06);
        let decades = (high / low).log10();
        let range = [low / margin, high * margin];
        if decades < 0.8 {
            return Self { is_log: true, ..Self::linear(range) };
        }
        let digits: &[f64] = if decades < 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let powers = (range[0].log10().floor() as i32..=range[1].log10() as i32).step_by(1 + decades as usize / 7);
        let ticks = powers.flat_map(|power| digits.iter().map(move |digit| (digit * 10f64.powi(power), power)));
        let ticks = ticks.filter(|tick| (range[0]..=range[1]).contains(&tick.0));
        Self { range, is_log: true, ticks: ticks.map(|(value, last)| (value, label(value, last))).collect() }
    }

    /// Where a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let [low, high, value] =
            [self.range[0], self.range[1], value].map(|x| if self.is_log { x.max(0.0).ln() } else { x });
        ((value - low) / (high - low)).clamp(0.0, 1.0)
    }
}
