//! Whole bridges: their values at given times, or on an even mesh.

use crate::{Gap, Space, lift_head, wrap};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Key, Result, Stream, ensure, memory};

/// Beyond this, rounding has left nothing of an angle.
const LARGEST_ANGLE: f64 = 1e15;

/// Beyond this, a height times a duration may overflow.
const LARGEST_HEIGHT: f64 = 1e290;

/// Fails unless `t` is a duration that the samplers are accurate for: from 1e-12 to 1e12.
pub fn check_duration(t: f64) -> Result<f64> {
    ensure!((0.999e-12..=1.001e12).contains(&t), "the duration {t:e} is outside the range from 1e-12 to 1e12");
    Ok(t)
}

/// Draws a bridge from `a` to `b` in time `t`, and returns its values at `times`, which may come in any order.
pub fn bridge(space: Space, a: f64, b: f64, t: f64, times: &[f64], key: Key) -> Result<Vec<f64>> {
    check_duration(t)?;
    let largest = if space == Space::Circle { LARGEST_ANGLE } else { LARGEST_HEIGHT };
    ensure!(
        a.abs() <= largest && b.abs() <= largest,
        "the ends of a bridge must be finite and at most {largest:e} in size, not {a:?} and {b:?}"
    );
    for time in times {
        ensure!((0.0..=t).contains(time), "the time {time} is not between 0 and the duration {t}");
    }
    let end = if space == Space::Circle { lift_head(a, b, t, key.named("winding"), 0) } else { b };
    let mut order: Vec<usize> = memory::collect(0..times.len());
    order.sort_unstable_by(|&i, &j| times[i].total_cmp(&times[j]));
    let mut values = memory::zeros(times.len());
    let mut rng = key.stream();
    let mut now = 0.0;
    let mut value = a;
    for index in order {
        let time = times[index];
        if time > now {
            value = if time == t { b } else { Gap::free(value, end, t - now).value(time - now, t - time, &mut rng) };
        }
        now = time;
        values[index] = space.report(value);
    }
    Ok(values)
}

/// The values at `times` of a bridge on the circle from the angle `a` to the angle `b` in time `t`.
///
/// ```
/// # mod cablefield { pub use {cablefield_bridge::*}; }
/// let angles = cablefield::circle_bridge(0.0, 3.0, 2.0, &[0.0, 0.5, 2.0], 1)?;
/// assert_eq!((angles[0], angles[2]), (0.0, 3.0));
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
pub fn circle_bridge(a: f64, b: f64, t: f64, times: &[f64], seed: u64) -> Result<Vec<f64>> {
    catch(|| bridge(Space::Circle, a, b, t, times, Key::new(seed)))
}

/// The values at `times` of a bridge on the line from `a` to `b` in time `t`.
pub fn line_bridge(a: f64, b: f64, t: f64, times: &[f64], seed: u64) -> Result<Vec<f64>> {
    catch(|| bridge(Space::Line, a, b, t, times, Key::new(seed)))
}

/// A free bridge at the n times that cut it into equal parts, as a function of n standard normal numbers.
///
/// With W their running sum and m = n + 1 parts, Σ_{i≤k} (z_i − z̄) needs m numbers. Subtracting k·W_n/(m + √m) from
/// W_k has the same covariance, k(m − l)/m, with one fewer. So its value after k parts is start + k·`slope` + `deviation`·W_k.
#[derive(Clone, Copy, Debug)]
pub struct EvenBridge {
    /// What each part adds.
    pub slope: f64,
    /// The standard deviation of Brownian motion over one part.
    pub deviation: f64,
}

impl EvenBridge {
    /// The bridge of duration `t` and of so many `parts` whose normal numbers have this `sum`.
    #[inline(always)]
    pub fn new([start, end]: [f64; 2], t: f64, parts: f64, sum: f64) -> Self {
        let deviation = (t / parts).sqrt();
        Self { slope: (end - start) / parts - deviation * sum / (parts + parts.sqrt()), deviation }
    }
}

/// Writes the running sums of the first `count` of the `numbers`, and returns the last. Both slices must be three longer
/// than that, and those three of the `sums` are spoilt.
#[inline(always)]
pub fn running_sums(numbers: &[f64], count: usize, sums: &mut [f64]) -> f64 {
    let mut sum = 0.0;
    // Four at a time, so that only every fourth addition waits for the one before.
    let (fours, numbers) = numbers.split_at(count / 4 * 4);
    let (of_fours, sums) = sums.split_at_mut(count / 4 * 4);
    for (&[a, b, c, d], four) in fours.as_chunks().0.iter().zip(of_fours.as_chunks_mut().0) {
        *four = [sum + a, sum + (a + b), sum + (a + b + c), sum + (a + b + (c + d))];
        sum = four[3];
    }
    // A loop over the rest would end at an unforeseen branch.
    let last = [sum, sum + numbers[0], sum + numbers[0] + numbers[1], sum + numbers[0] + numbers[1] + numbers[2]];
    [sums[0], sums[1], sums[2]] = [last[1], last[2], last[3]];
    last[count % 4]
}

/// Draws one value of the circle bridge from `a` to `b`: that at `before` from its start and `after` from its end. Both
/// durations are positive, and may be as short as you like. It is NaN if one is negative, their sum is 0 or not finite,
/// or an angle is not a number below 1e15 in size.
pub fn circle_step(a: f64, b: f64, before: f64, after: f64, rng: &mut Stream) -> f64 {
    let t = before + after;
    let are_durations = before >= 0.0 && after >= 0.0 && t > 0.0 && t.is_finite();
    if !(are_durations && a.abs() <= LARGEST_ANGLE && b.abs() <= LARGEST_ANGLE) {
        return f64::NAN;
    }
    let head = lift_head(a, b, t, Key::new(rng.bits()), 0);
    wrap(Gap::free(a, head, t).value(before, after, rng))
}
