//! The kernels against values computed to 400 digits, and against each other.

use cablefield_bridge::*;
use std::f64::consts::{PI, TAU};

fn check(name: &str, arguments: &[&str], floor: f64, function: impl Fn(&[f64]) -> f64) {
    let reference: serde_json::Value = serde_json::from_str(include_str!("kernels.json")).unwrap();
    let rows = reference[name].as_array().unwrap();
    assert!(!rows.is_empty());
    for row in rows {
        let exact = row["value"].as_f64().unwrap();
        let got = function(&arguments.iter().map(|&argument| row[argument].as_f64().unwrap()).collect::<Vec<_>>());
        assert!((got - exact).abs() <= 1e-12 * exact.abs().max(floor), "{name} {row}: {got}");
    }
}

#[test]
fn every_reference_value_holds_to_twelve_digits() {
    check("log_circle_kernel", &["t", "x"], 1.0, |v| log_circle_kernel(v[0], v[1]));
    check("half_circle_survival", &["t", "a", "b"], 0.0, |v| half_circle_survival(v[0], v[1], v[2]));
    check("band_survival", &["t", "x", "y", "width"], 0.0, |v| band_survival(v[0], v[1], v[2], v[3]));
}

#[test]
fn the_kernel_obeys_chapman_kolmogorov() {
    let p = |t, x| log_circle_kernel(t, x).exp();
    for (s, t) in [(0.01, 0.3), (1.0, 2.0), (3.0, 7.0), (8.0, 9.0)] {
        let integral: f64 =
            (0..1000).map(|k| TAU * f64::from(k) / 1000.0).map(|z| p(s, 0.4 - z) * p(t - s, z + 1.0)).sum();
        assert!((integral * TAU / 1000.0 / p(t, 1.4) - 1.0).abs() < 1e-12);
    }
}

#[test]
fn survival_is_the_reflection_formula_in_both_halves() {
    for t in [0.2, 1.33, 7.0] {
        let reflection = 1.0 - (log_circle_kernel(t, 0.4 - 0.9 - PI) - log_circle_kernel(t, 0.4 + 0.9)).exp();
        assert!((half_circle_survival(t, 0.4 + PI, PI - 0.9) - reflection).abs() < 1e-13);
        assert_eq!(half_circle_survival(t, 0.4, 2.0), 0.0);
    }
}

#[test]
fn slopes_are_the_derivatives() {
    for (t, x) in [(0.1, 0.3), (1.33, 2.9), (5.0, -1.0), (9.0, 2.0)] {
        let ([first, second], f, h) = (log_circle_kernel_slopes(t, x), |x| -log_circle_kernel(t, x), 1e-4);
        assert!((first - (f(x + h) - f(x - h)) / (2.0 * h)).abs() < 1e-7);
        assert!((second - (f(x + h) - 2.0 * f(x) + f(x - h)) / (h * h)).abs() < 1e-6);
    }
}
