//! The transitions and the bridges of Markov chains, each against a second route.

use crate::DURATIONS;
use cablefield_bridge::*;
use cablefield_numerics::Key;
use cablefield_numerics::goodness::{THRESHOLD, kolmogorov_smirnov};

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

/// The chain that goes up and down between the states from 0 to `top` at the rate 1.
fn ladder(top: usize) -> Generator {
    let rate = |i: usize, j: usize| {
        if i == j { -f64::from(i > 0) - f64::from(i < top) } else { f64::from(i.abs_diff(j) == 1) }
    };
    Generator::new(&Vec::from_iter((0..=top).map(|i| (0..=top).map(|j| rate(i, j)).collect()))).unwrap()
}

/// The p-values of the times and of the states of first jumps, from bridges that last `drawn_for`, against their law at `t`.
///
/// There is no jump before s with probability exp(sQᵢᵢ) exp((t − s)Q)ᵢⱼ / exp(tQ)ᵢⱼ. One at s goes to k with the weight
/// Qᵢₖ exp((t − s)Q)ₖⱼ.
fn first_jump_p_values(generator: &Generator, [i, j]: [usize; 2], t: f64, drawn_for: f64) -> [f64; 2] {
    let rates = &generator.rows()[i];
    let count = rates.len();
    let ends = [[i as f64], [j as f64]];
    let walk = |k| Walk { ends: [&ends[0], &ends[1]], t: drawn_for, u: 1.0, rng: Key::new(4).with(k).stream() };
    let jumps =
        generator.leave(&mut Vec::from_iter((0..2500).map(walk)), Band { low: i as f64 - 0.25, high: i as f64 + 0.25 });
    let all = generator.transitions(t)[count * i + j];
    let never = if i == j { (t * rates[i]).exp() } else { 0.0 };
    let mut rng = Key::new(5).stream();
    let mut ranks = [Vec::new(), Vec::new()];
    for Departure { before, after, spin } in jumps.into_iter().flatten() {
        assert!(((before + after) / drawn_for - 1.0).abs() < 1e-14);
        let rest = generator.transitions(after * t / drawn_for);
        ranks[0].push(((before * t / drawn_for * rates[i]).exp() * rest[count * i + j] - never) / (all - never));
        let weight = |k: usize| rates[k].max(0.0) * rest[count * k + j];
        let below = |state: usize| (0..state).map(weight).sum::<f64>();
        ranks[1].push((below(spin[0] as usize) + rng.uniform() * weight(spin[0] as usize)) / below(count));
    }
    ranks.map(kolmogorov_smirnov)
}

#[test]
fn first_jumps_have_their_law_on_short_and_on_long_edges() {
    let check = |generator: &Generator, ends, t| {
        let p_values = first_jump_p_values(generator, ends, t, t);
        assert!(p_values.iter().all(|&p| p > THRESHOLD), "{:?}, {ends:?} in {t}: {p_values:?}", generator.rows());
    };
    let potts = Generator::dilute(0, 2, 0.7, 1.5).unwrap();
    for t in [1e-9, 1e-3, 0.8, 10.0, 11.0, 100.0, 1e9] {
        // On a shorter edge, the chance of leaving and coming back is lost in the rounding of this formula.
        let returns = (t > 1e-6).then_some([1, 1]);
        [[1, 0], [1, 2], [0, 2]].into_iter().chain(returns).for_each(|ends| check(&potts, ends, t));
    }
    let stiff =
        Generator::new(&[vec![-1.5, 1.0, 0.5], vec![2.0, -2.0 - 1e7, 1e7], vec![1.0, 1e7, -1.0 - 1e7]]).unwrap();
    for t in [2e-6, 0.7] {
        [[0, 2], [1, 0], [2, 2]].into_iter().for_each(|ends| check(&stiff, ends, t));
    }
    check(&stiff, [0, 0], 0.7);
    for (top, ends, t) in
        [(3, [0, 3], 0.1), (10, [4, 4], 3.0), (10, [3, 10], 40.0), (16, [0, 16], 1e-12), (16, [1, 16], 1.0)]
    {
        check(&ladder(top), ends, t);
    }
    assert!(first_jump_p_values(&potts, [1, 2], 0.8, 2.0)[0] < THRESHOLD);
    assert!(first_jump_p_values(&ladder(10), [3, 6], 1.0, 3.0)[1] < THRESHOLD);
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
