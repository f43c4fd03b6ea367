//! The bridges of the massive field, against their exact law.

use cablefield_bridge::*;
use cablefield_numerics::Key;
use cablefield_numerics::goodness::{THRESHOLD, kolmogorov_smirnov, normal_cdf};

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
