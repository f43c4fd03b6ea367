//! The kernels and the bridges of spheres, jumps and the massive field, each against a second route.

use cablefield_bridge::*;
use cablefield_numerics::Key;
use cablefield_numerics::goodness::{THRESHOLD, chi_square, kolmogorov_smirnov, normal_cdf, same_law};
use std::f64::consts::PI;

const DURATIONS: [f64; 12] = [1e-12, 1e-9, 9e-7, 1e-5, 1e-3, 0.03, 0.2, 0.69, 0.71, 2.0, 10.0, 1e3];

fn spheres() -> [Sphere; 2] {
    [3, 4].map(|width| Sphere::new(width).unwrap())
}

/// The volume of the points at an angle, for each unit of it.
fn shell(sphere: Sphere, d: f64) -> f64 {
    if sphere.width() == 3 { 2.0 * PI * d.sin() } else { 4.0 * PI * d.sin().powi(2) }
}

fn simpson(end: f64, steps: usize, f: impl Fn(f64) -> f64) -> f64 {
    let weight = |k: usize| if k == 0 || k == steps { 1.0 } else { [2.0, 4.0][k % 2] };
    (0..=steps).map(|k| weight(k) * f(end * k as f64 / steps as f64)).sum::<f64>() * end / steps as f64 / 3.0
}

#[test]
fn sphere_kernels_have_their_first_modes() {
    for (sphere, t) in spheres().into_iter().flat_map(|sphere| DURATIONS.map(|t| (sphere, t))) {
        let m = sphere.width() as f64 - 1.0;
        let mean = |f: &dyn Fn(f64) -> f64| {
            simpson(PI.min(10.0 * t.sqrt()), 8000, |d| f(d) * shell(sphere, d) * sphere.log_kernel_at(t, d).exp())
        };
        assert!((mean(&|_| 1.0) - 1.0).abs() < 1e-11, "{sphere:?} at {t}");
        let versine = mean(&|d| 2.0 * (d / 2.0).sin().powi(2));
        assert!((versine / -(-m * t / 2.0).exp_m1() - 1.0).abs() < 1e-11, "{sphere:?} at {t}");
    }
}

#[test]
fn sphere_kernels_obey_chapman_and_kolmogorov_out_to_the_antipode() {
    for sphere in spheres() {
        for (s, t, d) in [(0.3, 0.5, 1.0), (0.02, 0.05, 2.9), (0.1, 0.04, PI), (0.6, 1.5, 0.0), (0.05, 0.05, 0.3_f64)] {
            let around = |r: f64, turn: f64| {
                let apart = (r.cos() * d.cos() + r.sin() * d.sin() * turn.cos()).clamp(-1.0, 1.0).acos();
                sphere.log_kernel_at(t, apart).exp() * if sphere.width() == 3 { 1.0 / PI } else { turn.sin() / 2.0 }
            };
            let ring =
                |r| shell(sphere, r) * sphere.log_kernel_at(s, r).exp() * simpson(PI, 400, |turn| around(r, turn));
            let ratio = simpson(PI, 400, ring) / sphere.log_kernel_at(s + t, d).exp();
            assert!((ratio - 1.0).abs() < 2e-7, "{sphere:?}, {s} + {t} at {d}: {ratio}");
        }
    }
}

/// The envelope of a bridge and the screens of the bonds rest on these two.
#[test]
fn sphere_kernels_are_concave_in_the_chord_and_keep_their_bounds() {
    let mut rng = Key::new(1).stream();
    for (sphere, t) in spheres().into_iter().flat_map(|sphere| DURATIONS.map(|t| (sphere, t))) {
        for round in 0..2000 {
            let scale = if round % 2 == 0 { 4.0 } else { (30.0 * t).min(4.0) };
            let (a, b, u) = (scale * rng.uniform(), scale * rng.uniform(), rng.uniform());
            let [near, middle, far] = [a.min(b), (a + b) / 2.0, a.max(b)].map(|q| sphere.log_kernel_at_chord(t, q));
            assert!(2.0 * middle - near - far > -1e-11 * (1.0 + far.abs()), "{sphere:?} at {t}");
            let fall = sphere.log_kernel_at(t, 0.0) - middle;
            let (q, slack) = ((a + b) / 2.0, 1e-12 * (1.0 + middle.abs()));
            let bounds = q / (2.0 * t) - q / 6.0 - slack..=(q + q * q / (12.0 - 2.4 * q)) / (2.0 * t) + slack;
            assert!(bounds.contains(&fall), "{sphere:?} at {t}: {fall} at {q}");
            // Two spins on one side of the mirror σ₂ = 0.
            let [x, y] = [a, b].map(|q| {
                let mut spin = sphere.uniform(&mut rng);
                (spin[0], spin[1]) = (spin[0] + 2.0 / q.sqrt() - 1.0, spin[1].abs());
                normalised(&spin)
            });
            let ratio = sphere.log_kernel(t, &x, &reflected(&y, &[0.0, 1.0])) - sphere.log_kernel(t, &x, &y);
            assert_eq!(sphere.misses_mirror(t, &x, &y, &[0.0, 1.0], u), ratio.exp() < u, "{sphere:?} at {t}");
        }
    }
}

/// Given the end b, the angle from a has the density shell × p_s × the mean of p_t over the ring.
#[test]
fn sphere_bridges_have_the_law_of_their_kernels() {
    let mut rng = Key::new(2).stream();
    for sphere in spheres() {
        for (s, t, d) in [
            (0.3, 0.5, 1.0),
            (1.2, 0.3, 2.0),
            (0.02, 0.03, 0.75),
            (0.01, 0.03, PI),
            (1e-10, 3e-10, 2e-5),
            (3.0, 0.05, 2.0),
            (1e-3, 2.0, 3.0_f64),
        ] {
            let (a, b, end) = (
                sphere.at_angle(0.0),
                sphere.at_angle(d),
                PI.min(d + 8.0 * f64::sqrt(s)).min(if s == 1e-3 { 0.25 } else { PI }),
            );
            let ring = |r: f64| {
                let chord = |turn: f64| {
                    (2.0 * ((r - d) / 2.0).sin()).powi(2) + 4.0 * r.sin() * d.sin() * (turn / 2.0).sin().powi(2)
                };
                let weight = |turn: f64| if sphere.width() == 3 { 1.0 } else { turn.sin() };
                let around = simpson(PI, 100, |turn| weight(turn) * sphere.log_kernel_at_chord(t, chord(turn)).exp());
                shell(sphere, r) * sphere.log_kernel_at(s, r).exp() * around
            };
            let cells: Vec<f64> =
                (0..100).map(|k| simpson(end / 100.0, 4, |r| ring(r + f64::from(k) * end / 100.0))).collect();
            let (total, mut counts) = (cells.iter().sum::<f64>(), [0; 100]);
            for _ in 0..20_000 {
                let r = 2.0 * (chord_squared(&a, &sphere.bridge(&a, &b, s, t, &mut rng)).sqrt() / 2.0).asin();
                counts[((100.0 * r / end) as usize).min(99)] += 1;
            }
            let chances: Vec<f64> = cells.iter().map(|cell| cell / total).collect();
            assert!(chi_square(&counts, &chances) > THRESHOLD, "{sphere:?}, {s} + {t} at {d}");
        }
    }
}

/// Bisection, which any space has, is the second route. The path is also asked for a value, and about a second wall.
#[test]
fn first_hits_on_spheres_have_the_law_that_bisection_gives() {
    let halves = [0.0, 0.5].map(|axis| Space::Circle.halves(axis).unwrap()[0]);
    // The duration, and the heights of the two ends and the angle between them, in units of its root.
    let cases = [
        (0.9, [0.8, 0.5, 1.0]),
        (0.06, [1.2, -1.0, 0.7]),
        (0.06, [0.3, 0.0, 0.0]),
        (1e-3, [4.0, -2.0, 3.0]),
        (1e-11, [0.4, 0.9, 1.0_f64]),
    ];
    for (sphere, (t, sizes)) in spheres().into_iter().flat_map(|sphere| cases.map(|case| (sphere, case))) {
        let [x, y, apart] = sizes.map(|size| size * f64::sqrt(t));
        // They lie near where the two walls meet.
        let spin = |height: f64, along: f64| {
            Spin::from_slice(
                &[height.sin(), height.cos() * along.sin(), height.cos() * along.cos(), 0.0][..sphere.width()],
            )
        };
        let (a, b) = (spin(x, 0.0), spin(y, apart));
        let rows = [None, Some(sphere)].map(|direct| {
            let (cables, mut rng) = (
                Hemispheres { space: std::sync::Arc::new(sphere), sphere: direct },
                Key::new(5).with(direct.is_some().into()).stream(),
            );
            let mut draw = |_| {
                let (mut legs, mut parts) = (Vec::new(), Vec::new());
                let exit = cables
                    .follow(Leg::free(a.clone(), b.clone(), t), halves[0], 1.0 - 1e-16, &mut rng, &mut legs)
                    .unwrap();
                let (time, hit) = (legs[..exit].iter().map(|leg| leg.t).sum::<f64>(), legs[exit].ends[0].clone());
                legs.truncate(exit);
                // The first value leaves a long leg that ends near the wall.
                let [late, middle] = [0.95, 0.6].map(|share| {
                    let mut left = share * time;
                    let index = legs.iter().position(|leg| left < leg.t || (left -= leg.t, false).1).unwrap();
                    let (leg, after) = (legs[index].clone(), legs[index].t - left);
                    let spin = cables.value(&leg, left, after, &mut rng);
                    legs.splice(index..=index, leg.split(spin.clone(), left, after));
                    spin
                });
                let mut ask = |leg: &Leg| cables.follow(leg.clone(), halves[1], rng.uniform(), &mut rng, &mut parts);
                let second = legs.iter().find_map(&mut ask);
                let share = second.map_or(1.0, |exit| parts[..exit].iter().map(|leg| leg.t).sum::<f64>() / time);
                let strays = [
                    chord_squared(&hit, &a) / time,
                    chord_squared(&hit, &b) / (t - time),
                    chord_squared(&middle, &hit) / time,
                ];
                [
                    time,
                    hit[1],
                    late[0] / time.sqrt(),
                    middle[0] / time.sqrt(),
                    middle[1],
                    share,
                    strays[0],
                    strays[1],
                    strays[2],
                ]
            };
            Vec::from_iter((0..20_000).map(&mut draw))
        });
        for k in 0..9 {
            let [first, second] = rows.each_ref().map(|rows| Vec::from_iter(rows.iter().map(|row| row[k])));
            assert!(same_law(first, second) > THRESHOLD, "{sphere:?} at {t} with {sizes:?}, column {k}");
        }
    }
}

#[test]
fn transitions_keep_their_relative_accuracy() {
    let generator = Generator::dilute(0, 2, 0.7, 1.5).unwrap();
    for t in DURATIONS.into_iter().chain([1e12]) {
        let (chances, rate) = (generator.transitions(t), 0.7 + 3.0);
        let vacant = 0.7 / rate * -(-rate * t).exp_m1();
        let other = if t < 1e-8 { 0.7 * 1.5 * t * t / 2.0 } else { (-(-0.7 * t).exp_m1() - vacant) / 2.0 };
        assert!(
            (chances[3] / vacant - 1.0).abs() < 1e-12 && (chances[5] / other - 1.0).abs() < 1e-8,
            "at {t}: {chances:?}"
        );
    }
}

/// There is no jump before s with probability exp(sQᵢᵢ) exp((t − s)Q)ᵢⱼ / exp(tQ)ᵢⱼ.
#[test]
fn first_jumps_have_their_law_on_short_and_on_long_edges() {
    let (generator, mut rng) = (Generator::dilute(0, 2, 0.7, 1.5).unwrap(), Key::new(4).stream());
    for (t, (i, j)) in
        [1e-9, 1e-3, 0.8, 30.0, 1e9].into_iter().flat_map(|t| [(1, 0), (1, 2), (0, 2), (1, 1)].map(|ends| (t, ends)))
    {
        let waits = |s: f64| (-s * if i == 0 { 3.0 } else { 0.7 }).exp() * generator.transitions(t - s)[3 * i + j];
        let mut rank = |_| {
            let (leg, mut legs) =
                (Leg::free(Spin::from_elem(i as f64, 1), Spin::from_elem(j as f64, 1), t), Vec::new());
            generator.follow(leg, Band { low: i as f64 - 0.25, high: i as f64 + 0.25 }, 1.0, &mut rng, &mut legs);
            (waits(legs[0].t) - waits(t)) / (waits(0.0) - waits(t))
        };
        // So short an edge never leaves and comes back.
        assert!((i == j && t < 1e-6) || kolmogorov_smirnov((0..5000).map(&mut rank)) > THRESHOLD, "{i} to {j} in {t}");
    }
}

/// The rank of the time is the uniform number that it was drawn with, however many jumps the bridge needs.
#[test]
fn first_jumps_invert_their_law_on_a_long_ladder() {
    for (top, t) in [(3, 0.1), (10, 1.0), (20, 1.0), (20, 1e4)] {
        let rate = |i: usize, j: usize| {
            if i == j { -f64::from(i > 0) - f64::from(i < top) } else { f64::from(i.abs_diff(j) == 1) }
        };
        let ladder =
            Generator::new(&Vec::from_iter((0..=top).map(|i| (0..=top).map(|j| rate(i, j)).collect()))).unwrap();
        for key in (0..1500).map(Key::new) {
            let (leg, mut legs) = (Leg::free(Spin::from_elem(0.0, 1), Spin::from_elem(top as f64, 1), t), Vec::new());
            ladder.follow(leg, Band { low: -0.25, high: 0.25 }, 0.5, &mut key.stream(), &mut legs);
            let waits = (-legs[0].t).exp() * ladder.transitions(t - legs[0].t)[top] / ladder.transitions(t)[top];
            assert!((1.0 - waits - key.uniform(0)).abs() < 1e-12, "{top} jumps in {t}: {waits} at {key:?}");
        }
    }
}

#[test]
fn a_generator_is_refused_with_the_entry_at_fault() {
    let refusal =
        |rows: &[&[f64]]| Generator::new(&Vec::from_iter(rows.iter().map(|row| row.to_vec()))).unwrap_err().to_string();
    assert!(refusal(&[&[-1.0, 1.0], &[1.0, -2.0]]).contains("row of state 1 sums to -1"));
    assert!(refusal(&[&[1.0, -1.0], &[1.0, -1.0]]).contains("from state 0 to state 1"));
    assert!(
        refusal(&[&[-3.0, 2.0, 1.0], &[1.0, -3.0, 2.0], &[2.0, 1.0, -3.0]])
            .contains("not reversible: the rate from state 1 to state 2")
    );
    assert!(refusal(&[&[-1.0, 1.0, 0.0], &[1.0, -1.0, 0.0], &[0.0; 3]]).contains("to state 2"));
    assert!(refusal(&[&[-1.0, 1.0], &[1.0]]).contains("state 1 has 1 rates"));
}

#[test]
fn a_weight_is_refused_with_the_entry_at_fault() {
    let refusal = |rows: &[[f64; 2]]| Weight::from_table(rows).unwrap_err().to_string();
    assert!(refusal(&[[0.0, 3.0], [1.0, 1.0], [2.0, 2.0], [PI, 1.0]]).contains("from 1 at angle 1 to 2 at 2"));
    assert!(refusal(&[[0.0, 3.0], [PI, 0.0]]).contains("positive"));
    assert!(refusal(&[[-1.0, 2.0], [0.0, 3.0], [1.0, 1.5], [PI, 1.0]]).contains("even"));
    assert!(refusal(&[[0.0, 3.0], [2.0, 1.0]]).contains("cover 0 to π"));
    assert!(refusal(&[[0.0, 3.0], [180.0, 1.0]]).contains("radians"));
    let rounded =
        |k: i32| [format!("{:.5}", f64::from(k) * PI / 50.0).parse().unwrap(), (f64::from(k) * PI / 50.0).cos().exp()];
    let xy = Weight::from_table(&Vec::from_iter((0..=100).map(rounded))).unwrap();
    assert!((xy.ratio(0.5, 1.234, 0.01) / Weight::XY.ratio(0.5, 1.234, 0.01) - 1.0).abs() < 1e-4);
}

/// A path that is followed to its first exit and then asked for a value has the law of one that is asked at once.
#[test]
fn massive_bridges_have_their_law_before_and_after_a_zero() {
    let mut rng = Key::new(3).stream();
    for (rate, s, t, [x, y]) in
        [(1.3, 0.4, 1.0, [0.5, 0.8]), (1e-9, 0.7, 1.0, [0.3, -0.2]), (500.0, 0.001, 10.0, [0.05, 0.02])]
    {
        let cables = Massive(rate);
        let [a, b, whole] = [s, t - s, t].map(|t: f64| -(-2.0 * rate * t).exp_m1());
        let mean = (x * (-rate * s).exp() * b + y * (-rate * (t - s)).exp() * a) / whole;
        let mut rank = |_| {
            let (leg, mut legs) = (Leg::free(Spin::from_elem(x, 1), Spin::from_elem(y, 1), t), Vec::new());
            cables.follow(leg, Band { low: 0.0, ..Band::ALL }, rng.uniform(), &mut rng, &mut legs);
            let (leg, before) = if s < legs[0].t { (&legs[0], s) } else { (&legs[1], s - legs[0].t) };
            normal_cdf(
                (cables.value(leg, before, leg.t - before, &mut rng)[0] - mean) / (a * b / whole / (2.0 * rate)).sqrt(),
            )
        };
        assert!(kolmogorov_smirnov((0..100_000).map(&mut rank)) > THRESHOLD, "at rate {rate}");
    }
}
