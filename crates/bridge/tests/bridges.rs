//! The samplers against their densities, which are integrated here from the plain series.

use cablefield_bridge::*;
use cablefield_numerics::goodness::{THRESHOLD, kolmogorov_smirnov, normal_cdf, same_law};
use cablefield_numerics::{Key, add_normals};
use std::f64::consts::{PI, TAU};

const DRAWS: u64 = 40_000;
const FAR: f64 = f64::INFINITY;

/// The p-value of samples in (0, 1) against an unnormalised density.
fn fit(samples: impl Iterator<Item = f64>, density: impl Fn(f64) -> f64) -> f64 {
    const CELLS: usize = 20_000;
    let mut cumulative = vec![0.0];
    (0..CELLS).for_each(|cell| cumulative.push(cumulative[cell] + density((cell as f64 + 0.5) / CELLS as f64)));
    kolmogorov_smirnov(samples.map(|x| {
        let (cell, share) = (((x * CELLS as f64) as usize).min(CELLS - 1), (x * CELLS as f64).fract());
        (cumulative[cell] + share * (cumulative[cell + 1] - cumulative[cell])) / cumulative[CELLS]
    }))
}

/// q_t(x, y), with ends that are on a wall moved just inside.
fn killed(band: Band, t: f64, x: f64, y: f64) -> f64 {
    let (low, width) = (band.low.max(-30.0), band.high.min(30.0) - band.low.max(-30.0));
    let [x, y] = [x, y].map(|value| (value - low).clamp(1e-5, width - 1e-5));
    let gamma = |z: f64| (-z * z / (2.0 * t)).exp() / t.sqrt();
    (-8..=8).map(|n| 2.0 * width * f64::from(n)).map(|shift| gamma(y - x + shift) - gamma(y + x + shift)).sum()
}

fn gap(start: f64, end: f64, t: f64, low: f64, high: f64) -> Gap {
    Gap { ends: [start, end], t, within: Band { low, high } }
}

#[test]
fn circle_bridges_have_the_chapman_kolmogorov_density() {
    for (a, b, t, s) in [
        (0.0, 3.1, 0.02, 0.01),
        (0.3, -2.0, 1.33, 0.4),
        (1.0, 2.0, 9.0, 8.0),
        (0.0, 1.0, 45.0, 1.0),
        (2.0, 1.0, 1e12, 0.5),
    ] {
        let samples = (0..DRAWS).map(|seed| circle_bridge(a, b, t, &[0.7 * t, s], seed).unwrap()[1] / TAU + 0.5);
        let density = |z: f64| {
            (log_circle_kernel(s, a - z) + log_circle_kernel(t - s, z - b) - log_circle_kernel(t, a - b)).exp()
        };
        assert!(fit(samples, |u| density(TAU * u - PI)) > THRESHOLD, "t = {t}");
    }
}

#[test]
fn windings_are_discrete_gaussian() {
    for t in [3.0, 39.0, 41.0, 2000.0] {
        let mut counts = [0; 101];
        (0..400_000)
            .for_each(|edge| counts[((lift_head(0.5, 3.0, t, Key::new(1), edge) - 3.0) / TAU + 50.5) as usize] += 1);
        let chance = |n: i32| {
            (-(2.5 + TAU * f64::from(n)).powi(2) / (2.0 * t) - log_circle_kernel(t, 2.5)).exp() / (TAU * t).sqrt()
        };
        assert!(
            cablefield_numerics::goodness::chi_square(&counts, &(-50..=50).map(chance).collect::<Vec<_>>()) > THRESHOLD
        );
    }
}

#[test]
fn a_mesh_has_the_covariance_of_a_bridge() {
    for (points, k, l) in [(1, 1, 1), (2, 1, 2), (9, 3, 9), (9, 5, 6)] {
        let [f, g] = [k, l].map(|k| k as f64 / (points + 1) as f64);
        let scores = (0..DRAWS).map(|seed| {
            let mut normals = vec![0.0; points + 3];
            let mut values = normals.clone();
            add_normals(&mut normals[..points], 1.0, Key::new(seed));
            let sum = running_sums(&normals, points, &mut values);
            let bridge = EvenBridge::new([1.0, 4.0], 2.0, (points + 1) as f64, sum);
            let value = |k: usize| 1.0 + k as f64 * bridge.slope + bridge.deviation * values[k - 1];
            let variance = 2.0 * (f * (1.0 - f) + g * (1.0 - g) + 2.0 * f * (1.0 - g));
            normal_cdf((value(k) + value(l) - 2.0 - 3.0 * (f + g)) / variance.sqrt())
        });
        assert!(kolmogorov_smirnov(scores) > THRESHOLD);
    }
}

/// The values of many copies of a gap at the times that cut it into equal parts, but for the first, which is half as long.
fn even_values(gap: Gap, points: usize) -> Vec<f64> {
    let mut values = vec![0.0; DRAWS as usize * points];
    let mut gaps = GapValues::new(&mut values, Key::new(6));
    let step = gap.t / (points as f64 + 0.5);
    for first in (0..DRAWS as usize).step_by(64) {
        let mut copies = EvenPoints {
            before: [step / 2.0; 64],
            step: [step; 64],
            after: [step; 64],
            index: std::array::from_fn(|lane| (first + lane) * points),
            ..EvenPoints::of_copies(gap, points)
        };
        gaps.add(&mut copies, cablefield_numerics::bits::lowest(DRAWS as usize - first));
    }
    gaps.finish();
    values
}

/// The p-value of each `points`-th of the values, from number k on, as the values of a gap at that point.
fn fit_at(gap: Gap, values: &[f64], points: usize, k: usize) -> f64 {
    let s = gap.t * (k as f64 + 0.5) / (points as f64 + 0.5);
    let low = gap.within.low.max(-6.0);
    let width = gap.within.high.min(6.0) - low;
    let density = |z| killed(gap.within, s, gap.ends[0], z) * killed(gap.within, gap.t - s, z, gap.ends[1]);
    fit(values[k..].iter().step_by(points).map(|value| (value - low) / width), |u| density(low + u * width))
}

#[test]
fn values_of_many_gaps_at_once_have_the_killed_density() {
    let gaps = [
        gap(0.5, -1.0, 1.0, -FAR, FAR),
        gap(0.5, 1.0, 1.0, 0.0, FAR),
        gap(0.0, 0.0, 2.0, -FAR, 0.0),
        gap(0.2, 0.7, 0.3, 0.0, 1.0),
        gap(0.3, 1.0, 0.5, 0.0, 1.0),
        gap(0.0, 1.0, 0.02, 0.0, 1.0),
        gap(0.6, 1e-12, 0.9, 0.0, 1.0),
    ];
    for (gap, points) in gaps.into_iter().map(|gap| (gap, 3)).chain([(gaps[4], 70)]) {
        let values = even_values(gap, points);
        for k in [0, points / 2, points - 1] {
            assert!(fit_at(gap, &values, points, k) > THRESHOLD, "{gap:?} at point {k} of {points}");
        }
    }
}

#[test]
fn values_that_miss_a_wall_only_at_the_points_are_caught() {
    let gap = gap(0.2, 0.4, 0.3, 0.0, 1.0);
    let one_wall = even_values(Gap { within: Band { high: FAR, ..gap.within }, ..gap }, 3);
    let inside = one_wall.chunks(3).filter(|values| values.iter().all(|&value| value < 1.0));
    assert!(fit_at(gap, &Vec::from_iter(inside.flatten().copied()), 3, 1) < THRESHOLD);
}

#[test]
fn values_in_a_band_have_the_killed_density() {
    let gaps = [
        gap(0.5, 1.0, 1.0, 0.0, FAR),
        gap(0.0, 0.0, 2.0, -FAR, 0.0),
        gap(0.2, 0.7, 0.3, 0.0, 1.0),
        gap(0.0, 1.0, 0.02, 0.0, 1.0),
        gap(1.0, 0.0, 1.2, 0.0, 1.0),
        gap(0.6, 1e-12, 0.5, 0.0, 1.0),
    ];
    for (gap, share) in gaps.into_iter().flat_map(|gap| [(gap, 0.1), (gap, 0.6)]) {
        let (s, mut rng) = (share * gap.t, Key::new(3).stream());
        let (low, high) = (gap.within.low.max(-6.0), gap.within.high.min(6.0));
        let samples = (0..DRAWS).map(|_| (gap.value(s, gap.t - s, &mut rng) - low) / (high - low));
        let density = |z| killed(gap.within, s, gap.ends[0], z) * killed(gap.within, gap.t - s, z, gap.ends[1]);
        assert!(fit(samples, |u| density(low + u * (high - low))) > THRESHOLD, "{gap:?} at {s}");
    }
}

#[test]
fn exits_have_their_density_and_it_sums_to_the_chance_of_leaving() {
    let cases = [
        (gap(1.0, 0.4, 1.5, -FAR, FAR), 0.0, FAR),
        (gap(0.5, 2.0, 0.7, -FAR, FAR), -FAR, 1.0),
        (gap(0.3, 0.8, 0.6, -FAR, FAR), 0.0, 1.0),
        (gap(0.4, -1.0, 6.0, -FAR, FAR), 0.0, 1.0),
        (gap(1.0, 0.8, 1.0, 0.0, FAR), 0.3, FAR),
        (gap(1.0, 0.0, 1.0, 0.0, FAR), 0.3, FAR),
        (gap(-1.0, -0.1, 1.0, -FAR, 0.0), -FAR, -0.3),
        (gap(0.5, 0.2, 0.5, 0.0, FAR), -1.0, 1.0),
        (gap(0.0, 0.5, 0.8, 0.0, FAR), -1.0, 1.0),
        (gap(0.0, 1.3, 0.05, 0.0, FAR), 0.0, 1.0),
        (gap(0.02, 0.0, 1.0, 0.0, 1.5), -1.0, 0.9),
        (gap(1.5, 0.3, 0.7, 0.0, 1.5), 0.4, 2.0),
        (gap(0.97, 0.9, 0.6, -FAR, 1.0), 0.0, 0.99),
        (gap(0.5, 1.0, 0.4, 0.0, 1.0), 0.2, 0.9),
        (gap(0.05, 0.3, 0.4, 0.0, 1.0), 0.01, 0.5),
    ];
    for (gap, low, high) in cases {
        let (band, t, mut rng) = (Band { low, high }, gap.t, Key::new(4).stream());
        let narrow = band.meet(gap.within);
        // The lower wall is mapped to (0, ½) and the upper to (½, 1), by the square root of the time.
        let density = |u: f64| {
            let (wall, root) = (if u < 0.5 { low } else { high }, (2.0 * u).fract());
            let (reachable, s) = (gap.within.low < wall && wall < gap.within.high, t * root * root);
            let flux = killed(narrow, s, gap.ends[0], wall) / 2e-5;
            if reachable { 4.0 * t * root * flux * killed(gap.within, t - s, wall, gap.ends[1]) } else { 0.0 }
        };
        let rank = |exit: Exit| (f64::from(exit.value == high) + (exit.before / t).sqrt()) / 2.0;
        assert!(fit((0..DRAWS).map(|_| rank(gap.exit(band, &mut rng))), density) > THRESHOLD, "{gap:?} from {band:?}");
        let (ends, within) = (gap.ends.map(|end| [end; 400]), [[gap.within.low; 400], [gap.within.high; 400]]);
        let mut exits = Exits { ends, t: [t; 400], within, walled: gap.within != Band::ALL, ..Exits::default() };
        let batch = |seed| {
            exits.draw(400, Space::Line, band, Key::new(4).with(seed));
            std::array::from_fn::<_, 400, _>(|k| Exit {
                before: exits.times[0][k],
                after: exits.times[1][k],
                value: exits.values[k],
            })
        };
        let left = (0..DRAWS / 400).flat_map(batch).filter(|exit| exit.after > 0.0);
        assert!(fit(left.map(rank), density) > THRESHOLD, "{gap:?} from {band:?}, together");
        let confined = (0..DRAWS / 400).flat_map(|seed| {
            let mut found = [Exit { before: 0.0, after: 0.0, value: 0.0 }; 400];
            let mut exits = Exits { ends, t: [t; 400], within, ..Exits::default() };
            exits.draw_confined(Space::Line, band, Key::new(5).with(seed), &mut found);
            found
        });
        assert!(fit(confined.map(rank), density) > THRESHOLD, "{gap:?} from {band:?}, confined");
        let mass: f64 = (0..20_000).map(|cell| density((f64::from(cell) + 0.5) / 2e4) / 2e4).sum();
        let leaves = mass / TAU.sqrt() / killed(gap.within, t, gap.ends[0], gap.ends[1]);
        assert!((leaves + gap.stay_probability(band) - 1.0).abs() < 2e-3, "{gap:?} from {band:?}: {leaves}");
    }
}

#[test]
fn a_start_next_to_the_wall_leaves_at_levys_time() {
    for (alpha, t) in [(1e-12, 1.0), (1e-12, 1e12), (1e-13, 1e-12)] {
        let (gap, mut rng) = (Gap::free(alpha, f64::sqrt(t), t), Key::new(5).stream());
        let times = (0..DRAWS).map(|_| gap.exit(Band { low: 0.0, high: FAR }, &mut rng).before);
        assert!(kolmogorov_smirnov(times.map(|s| 2.0 * normal_cdf(-alpha / s.sqrt()))) > THRESHOLD);
    }
}

fn gaps_with_walls() -> Vec<Gap> {
    let gap = |ends, t, low, high| Gap { ends, t, within: Band { low, high } };
    vec![
        gap([0.3, -0.2], 2.0, -FAR, FAR),
        gap([0.3, 1e-3], 5.0, 0.0, FAR),
        gap([-0.5, -0.9], 1.0, -FAR, 0.0),
        gap([-0.4, 0.0], 1.0, -FAR, 0.0),
        gap([0.0, 0.0], 1e-6, -FAR, 0.0),
        gap([1.0, 0.4], 0.3, 0.0, 1.0),
        gap([0.5, 0.2], 0.8, 0.0, 1.0),
    ]
}

#[test]
fn a_minimum_is_above_a_level_as_often_as_the_gap_stays_there() {
    let mut rng = Key::new(1).stream();
    for gap in gaps_with_walls() {
        let minima = (0..DRAWS).map(|_| gap.minimum(&mut rng).value);
        let p = kolmogorov_smirnov(minima.map(|low| gap.stay_probability(Band { low, ..Band::ALL })));
        assert!(p > THRESHOLD, "{gap:?}: p = {p}");
    }
}

#[test]
fn a_value_has_its_law_when_it_is_drawn_given_the_minimum() {
    let mut rng = Key::new(2).stream();
    for gap in gaps_with_walls() {
        let [before, after] = [0.3 * gap.t, 0.7 * gap.t];
        let direct = Vec::from_iter((0..DRAWS).map(|_| gap.value(before, after, &mut rng)));
        let given_minimum = (0..DRAWS).map(|_| {
            let lowest = gap.minimum(&mut rng);
            assert!((lowest.before + lowest.after - gap.t).abs() < 1e-12 * gap.t);
            let within = Band { low: lowest.value, ..gap.within };
            if before < lowest.before {
                let first = Gap { ends: [gap.ends[0], lowest.value], t: lowest.before, within };
                first.value(before, lowest.before - before, &mut rng)
            } else {
                let second = Gap { ends: [lowest.value, gap.ends[1]], t: lowest.after, within };
                second.value(before - lowest.before, after, &mut rng)
            }
        });
        let p = same_law(given_minimum, direct);
        assert!(p > THRESHOLD, "{gap:?}: p = {p}");
    }
}
