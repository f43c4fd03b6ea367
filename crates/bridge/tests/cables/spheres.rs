//! The kernels and the bridges of spheres, each against a second route.

use crate::{DURATIONS, spheres};
use cablefield_bridge::*;
use cablefield_numerics::Key;
use cablefield_numerics::goodness::{THRESHOLD, chi_square, same_law};
use std::f64::consts::PI;
use std::sync::Arc;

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
        (2.0, [0.2, -0.1, 2.2]),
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
                Hemispheres { space: Arc::new(sphere), sphere: direct },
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
                    let mut index = 0;
                    while left >= legs[index].t {
                        left -= legs[index].t;
                        index += 1;
                    }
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

/// The chances of the cells of a first hit, by the share of the time before it and by its angle from the start's meridian.
///
/// Its density is the kernel from the place to the end `b`, times the normal derivative of the kernel from the start `a`.
fn first_hit_chances(sphere: Sphere, [a, b]: [&[f64]; 2], t: f64) -> Vec<f64> {
    let density = |share: f64, angle: f64| {
        let from_start =
            |height: f64| sphere.log_kernel(share * t, a, &[height, angle.cos(), angle.sin(), 0.0][..a.len()]).exp();
        let to_end = |turn: f64| {
            let place = [0.0, angle.cos(), angle.sin() * turn.cos(), angle.sin() * turn.sin()];
            sphere.log_kernel((1.0 - share) * t, &place[..a.len()], b).exp()
        };
        let ring = match sphere.width() {
            3 => to_end(0.0) + to_end(PI),
            _ => angle.sin() * simpson(PI, 12, to_end),
        };
        (from_start(1e-5) - from_start(-1e-5)) * ring
    };
    // The ends of the time are left out, where the density is 0 and the kernels have no meaning.
    let cell = |k: usize| {
        let share = |more: f64| ((k / 8) as f64 / 8.0 + more).clamp(1e-9, 1.0 - 1e-9);
        simpson(1.0 / 8.0, 16, |more| {
            simpson(PI / 8.0, 6, |further| density(share(more), (k % 8) as f64 * PI / 8.0 + further))
        })
    };
    let cells = Vec::from_iter((0..64).map(cell));
    Vec::from_iter(cells.iter().map(|cell| cell / cells.iter().sum::<f64>()))
}

#[test]
fn first_hits_on_spheres_have_the_law_of_their_kernels() {
    // The duration, the latitudes of the two ends, and the angle between their meridians.
    let cases = [
        (0.9, 0.6, 0.7, 1.0),
        (0.67, 1.5, 0.5, 2.0),
        (1.0, 0.5, 1.52, 0.3),
        (1.0, 0.7, 0.7, PI),
        (2.0, 0.9, 0.8, 2.5),
        (0.25, 0.4, 0.4, 1.2),
        (0.2, 0.5, 0.5, PI),
        (5.0, PI / 2.0, 1.2, 1.0_f64),
    ];
    for (sphere, (t, alpha, delta, apart)) in spheres().into_iter().flat_map(|sphere| cases.map(|case| (sphere, case)))
    {
        let a = &[f64::sin(alpha), alpha.cos(), 0.0, 0.0][..sphere.width()];
        let b = &[-f64::sin(delta), delta.cos() * apart.cos(), delta.cos() * apart.sin(), 0.0][..sphere.width()];
        let law = Hemispheres { space: Arc::new(sphere), sphere: Some(sphere) };
        let chances = first_hit_chances(sphere, [a, b], t);
        let p_value = |t: f64| {
            let mut walks = Vec::from_iter((0..50_000).map(|k| Walk {
                ends: [a, b],
                t,
                u: 0.5,
                rng: Key::new(9).with(k).stream(),
            }));
            let mut counts = [0; 64];
            for hit in law.leave(&mut walks, Space::Circle.halves(0.0).unwrap()[0]).into_iter().flatten() {
                assert!(hit.spin[0] == 0.0 && (dot(&hit.spin, &hit.spin) - 1.0).abs() < 1e-13, "{:?}", hit.spin);
                counts[8 * (8.0 * hit.before / t) as usize
                    + (8.0 * hit.spin[1].clamp(-1.0, 1.0).acos() / PI) as usize] += 1;
            }
            chi_square(&counts, &chances)
        };
        assert!(p_value(t) > THRESHOLD, "{sphere:?} at {t} from {a:?} to {b:?}");
        assert!(t != 0.9 || p_value(1.1 * t) < THRESHOLD);
    }
}

/// Near the wall a value is drawn directly. The second route is to reject the free bridges that do not stay.
#[test]
fn values_above_an_equator_are_those_of_the_free_bridges_that_stay() {
    let band = Space::Circle.halves(0.0).unwrap()[0];
    // The times from the two ends, their heights, and the angle between their meridians.
    let cases = [
        ([0.5, 0.4], [0.5, 0.3], 1.0),
        ([1.0, 1.0], [0.4, 0.6], PI),
        ([0.4, 0.4], [0.2, 0.2], 3.0),
        ([1.9, 0.02], [0.9, 0.3], 2.0),
    ];
    for (sphere, ([before, after], heights, apart)) in
        spheres().into_iter().flat_map(|sphere| cases.map(|case| (sphere, case)))
    {
        let spin =
            |height: f64, along: f64| [height.sin(), height.cos() * along.cos(), height.cos() * along.sin(), 0.0];
        let ends = [spin(heights[0], 0.0), spin(heights[1], apart)];
        let leg = Leg {
            within: Some(band),
            ..Leg::between(ends.each_ref().map(|end| &end[..sphere.width()]), before + after)
        };
        let mut rng = Key::new(10).stream();
        let [direct, plain] = [Some(sphere), None].map(|direct| {
            let law = Hemispheres { space: Arc::new(sphere), sphere: direct };
            Vec::from_iter((0..8000).map(|_| law.value(&leg, before, after, &mut rng)))
        });
        for k in 0..sphere.width() {
            let p_value = same_law(direct.iter().map(|spin| spin[k]), plain.iter().map(|spin| spin[k]));
            assert!(p_value > THRESHOLD, "{sphere:?}, {before} + {after}, component {k}");
        }
    }
}
