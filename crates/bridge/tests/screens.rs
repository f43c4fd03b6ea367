//! Each vector screen against the plain rule that it stands for, on every instruction set.

use cablefield_bridge::*;
use cablefield_numerics::{Key, Stream, bits, simd};
use std::f64::consts::PI;

const SLOTS: usize = 1024;

fn draw<T>(rng: &mut Stream, mut one: impl FnMut(&mut Stream, usize) -> T) -> Vec<T> {
    (0..SLOTS).map(|slot| one(rng, slot)).collect()
}

fn betas() -> impl Iterator<Item = f64> {
    (-12..=24).map(|k| 10f64.powf(f64::from(k) / 4.0)).chain([0.752, 1.0 / 2.2, 600.0])
}

#[test]
fn fast_and_plain_bonds_are_the_same() {
    let mut rng = Key::new(1).stream();
    let kinked = Weight::from_fn(|angle| (-angle.abs().min(2.0)).exp()).unwrap();
    let weights = [(Weight::VILLAIN, 240), (Weight::XY, 120), (kinked, 30)];
    for (beta, (weight, blocks)) in betas().flat_map(|beta| weights.iter().map(move |weight| (beta, weight))) {
        let rules = [Bonds::for_length(weight, beta, 1.0), Bonds::new(weight, beta), Bonds::new(weight, beta)];
        let mut open_count = 0;
        for block in 0..*blocks {
            let (rule, mirror, key) = (&rules[block % 3], rng.bits() as u32, Key::new(rng.bits()));
            let lengths = draw(&mut rng, |rng, _| if block % 3 == 2 { rng.normal().exp() } else { 1.0 });
            // Neighbours as in equilibrium or anywhere; near the mirror's axis or anywhere.
            let nearby = |rng: &mut Stream, to: u32| to.wrapping_add(to_angle(rng.normal() / beta.sqrt()));
            let tails =
                draw(&mut rng, |rng, slot| if slot % 2 == 0 { nearby(rng, mirror / 2) } else { rng.bits() as u32 });
            let heads = draw(&mut rng, |rng, slot| match slot % 16 {
                0 => tails[slot] ^ (1 << 31),
                1 => mirror.wrapping_sub(tails[slot]) ^ (1 << 31),
                2 | 3 => rng.bits() as u32,
                _ => nearby(rng, tails[slot]),
            });
            let mut plain = [u64::MAX; 16];
            rule.keep_open_plainly(mirror, [&tails, &heads], &lengths, key, &mut plain);
            open_count += bits::count(&plain);
            for (name, level) in simd::available() {
                let mut fast = [u64::MAX; 16];
                simd::with_level(level, || rule.keep_open(mirror, [&tails, &heads], &lengths, key, &mut fast));
                assert_eq!(fast, plain, "{weight:?} on {name} at β = {beta}, rule {}", block % 3);
            }
        }
        assert!(beta < 0.1 || open_count > 0);
    }
}

#[test]
fn windings_and_stays_are_those_of_single_gaps() {
    let mut rng = Key::new(2).stream();
    for (round, beta) in betas().flat_map(|beta| [beta; 24]).enumerate() {
        let (space, key, scale) =
            ([Space::Line, Space::Circle][round % 2], Key::new(rng.bits()), beta.sqrt().recip().min(1.0));
        let lengths = draw(&mut rng, |rng, _| rng.normal().exp());
        let tails = draw(&mut rng, |rng, _| space.report(scale * rng.normal()));
        let heads = draw(&mut rng, |rng, slot| space.report(tails[slot] + scale * rng.normal()));
        let wall = |rng: &mut Stream| {
            if space == Space::Line && rng.below(3) == 0 { f64::INFINITY } else { PI * scale * rng.uniform() }
        };
        let band =
            Band { low: -wall(&mut rng), high: wall(&mut rng).min(if round % 4 == 0 { 1e3 } else { f64::INFINITY }) };
        let band = if band == Band::ALL { Band { low: 0.0, ..band } } else { band };
        let lift = |slot: usize| lift_head(tails[slot], heads[slot], lengths[slot] / beta, key, 64 + slot as u64);
        let lifted = if space == Space::Circle { (0..SLOTS).map(lift).collect() } else { heads.clone() };
        let room = |rng: &mut Stream, slot: usize| wall(rng) + (lengths[slot] / beta).sqrt();
        let low = draw(&mut rng, |rng, slot| tails[slot].min(lifted[slot]) - room(rng, slot));
        let high = draw(&mut rng, |rng, slot| tails[slot].max(lifted[slot]) + room(rng, slot));
        let gaps = Gaps {
            ends: [&tails, &lifted],
            lengths: &lengths,
            beta,
            within: (round % 3 == 0).then_some([&low, &high]),
            left: (round % 3 == 1).then(|| Band { low: -PI * scale * rng.uniform(), high: wall(&mut rng) }),
        };
        let holds = |value| space.holds(band, value) && gaps.left.is_none_or(|left| space.holds(left, value));
        let stays = |slot: usize| {
            let (u, chance) = (key.named("u").uniform(slot as u64), |band| gaps.at(slot).stay_probability(band));
            let new = space.lift(band, tails[slot]);
            let left = gaps.left.map(|left| space.lift(left, tails[slot]));
            let given = |left| chance(new) == 1.0 || u * (1.0 - chance(left)) < chance(new) - chance(new.meet(left));
            holds(tails[slot]) && holds(heads[slot]) && left.map_or(u < chance(new), given)
        };
        let mut inside = [0; 16];
        (0..SLOTS)
            .filter(|&slot| holds(tails[slot]) && holds(heads[slot]))
            .for_each(|slot| bits::insert(&mut inside, slot));
        for (name, level) in simd::available() {
            let (mut fast, mut open) = (heads.clone(), [u64::MAX; 16]);
            simd::with_level(level, || {
                lift_heads(&tails, &mut fast, &lengths, beta, &open, key, 64);
                open = inside;
                gaps.keep_staying(space, &[band], key.named("u"), 0, &mut open);
            });
            assert!(space == Space::Line || fast == lifted, "{name} at β = {beta}");
            assert!(
                (0..SLOTS).all(|slot| bits::contains(&open, slot) == stays(slot)),
                "{name} at β = {beta} in {band:?}"
            );
        }
    }
}

#[test]
fn gaps_that_end_on_walls_stay_as_single_ones_do() {
    let mut rng = Key::new(4).stream();
    for (round, beta) in betas().flat_map(|beta| [beta; 8]).enumerate() {
        let unit = beta.sqrt().recip();
        let band = Band { low: -unit, high: if round % 4 == 0 { f64::INFINITY } else { 0.8 * unit } };
        let depth = |rng: &mut Stream, shared: f64| {
            [shared, shared * (1.0 + 1e-15), f64::INFINITY, 2.0 * unit * (0.2 + rng.uniform())][rng.below(4)]
        };
        let low = draw(&mut rng, |rng, _| -depth(rng, unit));
        let high = draw(&mut rng, |rng, _| depth(rng, band.high));
        let end = |rng: &mut Stream, slot: usize| {
            let [low, high] = [low[slot].max(-2.0 * unit), high[slot].min(2.0 * unit)];
            let inwards = (high - low) * [0.0, rng.uniform().powi(30), rng.uniform(), rng.uniform()][rng.below(4)];
            if rng.below(2) == 0 { low + inwards } else { high - inwards }
        };
        let [tails, heads] = [(); 2].map(|()| draw(&mut rng, end));
        let lengths = draw(&mut rng, |rng, _| 0.5 * rng.uniform().powi(3) + 0.02);
        let uniforms = draw(&mut rng, |rng, _| rng.uniform());
        let gaps = Gaps { ends: [&tails, &heads], lengths: &lengths, beta, within: Some([&low, &high]), left: None };
        for (name, level) in simd::available() {
            let mut open = [u64::MAX; 16];
            simd::with_level(level, || gaps.keep_staying_with(Space::Line, band, &uniforms, &mut open));
            for (slot, &u) in uniforms.iter().enumerate() {
                let gap = gaps.at(slot);
                assert_eq!(bits::contains(&open, slot), u < gap.stay_probability(band), "{name}: {gap:?} in {band:?}");
            }
        }
    }
}

#[test]
fn the_screen_of_exponents_changes_no_bond() {
    let mut rng = Key::new(3).stream();
    for round in 0..400 {
        let (key, slack) = (Key::new(rng.bits()), [0.0, 1e-3, 0.5, 1e30][round % 4]);
        let exponents = draw(&mut rng, |rng, _| rng.normal() * (3.0 * rng.normal()).exp());
        let [low, high] = [-slack, slack].map(|shift| Vec::from_iter(exponents.iter().map(|x| (x + shift) as f32)));
        let decided = |bounds: [&[f32]; 2]| {
            let mut open = [u64::MAX; 16];
            keep_open_by_exponents(bounds, key, &mut open, |slot, u| u > exponents[slot].exp());
            open
        };
        // Bounds this wide leave every edge to the rule.
        let plain = decided([&[-1e30; SLOTS], &[1e30; SLOTS]]);
        assert!((1..SLOTS).contains(&bits::count(&plain)));
        for (name, level) in simd::available() {
            assert_eq!(simd::with_level(level, || decided([&low, &high])), plain, "{name}, slack {slack}");
        }
    }
}
