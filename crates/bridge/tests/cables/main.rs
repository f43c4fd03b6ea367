//! The bridges that are not Brownian: a file for each law, and here what holds for several.

mod jumps;
mod massive;
mod spheres;

use cablefield_bridge::*;
use cablefield_numerics::{Key, Stream};
use std::f64::consts::PI;
use std::sync::Arc;

const DURATIONS: [f64; 12] = [1e-12, 1e-9, 9e-7, 1e-5, 1e-3, 0.03, 0.2, 0.69, 0.71, 2.0, 10.0, 1e3];

fn spheres() -> [Sphere; 2] {
    [3, 4].map(|width| Sphere::new(width).unwrap())
}

/// Walks that are taken together end, to the bit, where each does that is followed alone.
#[test]
fn walks_do_not_depend_on_their_company() {
    let mut rng = Key::new(6).stream();
    let mut spins = |count, draw: &dyn Fn(&mut Stream) -> Spin| Vec::from_iter((0..count).map(|_| draw(&mut rng)));
    let state = Band { low: 0.75, high: 1.25 };
    let mut laws: Vec<(Box<dyn BridgeLaw>, Band, Vec<Spin>)> = vec![
        (
            Box::new(Massive(2.0)),
            Band { low: 0.0, ..Band::ALL },
            spins(900, &|rng| Spin::from_elem((4.0 * rng.normal()).round() / 4.0, 1)),
        ),
        (
            Box::new(Generator::dilute(0, 2, 0.7, 1.5).unwrap()),
            state,
            spins(900, &|rng| Spin::from_elem(rng.below(3) as f64, 1)),
        ),
    ];
    for sphere in spheres() {
        let anywhere = |rng: &mut Stream| {
            if rng.below(9) == 0 { sphere.at_angle(PI / 2.0 * rng.below(4) as f64) } else { sphere.uniform(rng) }
        };
        let law = Hemispheres { space: Arc::new(sphere), sphere: Some(sphere) };
        laws.push((Box::new(law), Space::Circle.halves(0.0).unwrap()[0], spins(2000, &anywhere)));
    }
    for (law, band, spins) in laws {
        let is_inside = |spin: &[f64]| band.contains(if spin.len() == 1 { spin[0] } else { longitude(spin) });
        let walks = || {
            let pairs = spins.windows(2).zip(0..).filter(|(pair, _)| is_inside(&pair[0]));
            Vec::from_iter(pairs.map(|(pair, k)| Walk {
                ends: [&pair[0], &pair[1]],
                t: DURATIONS[k as usize / 3 % DURATIONS.len()],
                u: Key::new(7).uniform(k),
                rng: Key::new(8).with(k).stream(),
            }))
        };
        for (mut walk, departure) in walks().into_iter().zip(law.leave(&mut walks(), band)) {
            if is_inside(walk.ends[1]) {
                assert_eq!(law.stay(std::slice::from_ref(&walk), band), [departure.is_none()]);
            }
            let mut legs = Vec::new();
            let exit = law.follow(Leg::between(walk.ends, walk.t), band, walk.u, &mut walk.rng, &mut legs);
            let alone =
                exit.map(|exit| (legs[..exit].iter().map(|leg| leg.t).sum(), legs[exit].t, legs[exit].ends[0].clone()));
            assert_eq!(alone, departure.map(|own| (own.before, own.after, own.spin)));
        }
    }
}
