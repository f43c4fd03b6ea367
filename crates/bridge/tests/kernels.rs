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

const ODD_NUMBERS: [f64; 14] =
    [f64::NAN, f64::NEG_INFINITY, -1e308, -1.0, 0.0, 5e-324, 1e-200, 1e-9, 1.0, PI, 50.0, 1e200, 1e308, f64::INFINITY];

fn odd_triples() -> impl Iterator<Item = [f64; 3]> {
    let numbers = || ODD_NUMBERS.into_iter();
    numbers().flat_map(move |t| numbers().flat_map(move |a| numbers().map(move |b| [t, a, b])))
}

#[test]
fn a_kernel_is_nan_outside_its_domain_and_a_chance_inside() {
    let is_chance = |value: f64| (0.0..=1.0 + 1e-15).contains(&value);
    for [t, a, b] in odd_triples() {
        assert_eq!(wrap(a).is_nan(), !a.is_finite());
        assert_eq!(log_circle_kernel(t, a).is_nan(), !(t > 0.0 && a.is_finite()), "{t:e} {a:e}");
        let is_valid = t > 0.0 && a.is_finite() && b.is_finite();
        let half = half_circle_survival(t, a, b);
        assert!(if is_valid { is_chance(half) } else { half.is_nan() }, "{t:e} {a:e} {b:e}: {half}");
        for width in ODD_NUMBERS {
            let band = band_survival(t, a, b, width);
            let is_right = if is_valid && width >= 0.0 { is_chance(band) } else { band.is_nan() };
            assert!(is_right, "{t:e} {a:e} {b:e} {width:e}: {band}");
        }
    }
    assert_eq!(log_circle_kernel(f64::INFINITY, 1.0), -TAU.ln());
    for unit in [1e-150, 1e150] {
        let scaled = band_survival(2.0 * unit * unit, 0.5 * unit, unit, 3.0 * unit);
        assert!((scaled / band_survival(2.0, 0.5, 1.0, 3.0) - 1.0).abs() < 1e-13);
    }
}

#[test]
fn draws_and_transitions_end_on_any_arguments() {
    let mut rng = cablefield_numerics::Key::new(1).stream();
    for [t, a, b] in odd_triples() {
        for values in [circle_bridge(a, b, t, &[t / 2.0], 1), line_bridge(a, b, t, &[t / 2.0], 1)].into_iter().flatten()
        {
            assert!(t > 0.0 && values[0].is_finite(), "{t:e} {a:e} {b:e}");
        }
        let angle = circle_step(a, b, t, 1.0, &mut rng);
        let is_valid = t >= 0.0 && t.is_finite() && a.abs() < 1e15 && b.abs() < 1e15;
        assert!(if is_valid { angle.abs() <= PI } else { angle.is_nan() }, "{t:e} {a:e} {b:e}: {angle}");
    }
    let flip = Generator::new(&[vec![-1.0, 1.0], vec![3.0, -3.0]]).unwrap();
    for t in ODD_NUMBERS {
        let (stays, exact) = (flip.transitions(t)[0], 0.75 + 0.25 * (-4.0 * t).exp());
        assert!(if t >= 0.0 { (stays - exact).abs() < 1e-13 } else { stays.is_nan() }, "{t:e}: {stays}");
    }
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
