//! Where the curves of two sizes cross.
//!
//! The points of a scan are independent. So with f and g the two polynomials, the crossing x has the error
//! √(var f(x) + var g(x)) / |f′(x) − g′(x)|, to first order. Where that is wide enough for the curves to bend, or for
//! their variances to grow, it is widened until they are three of their own errors apart at three errors from x.

use super::polynomial::{Local, Polynomial};
use super::{Crossing, Fit, Mean, SizeCurve};
use cablefield_numerics::{Result, ensure, invalid};

/// The slopes must differ by this many errors, or noise alone may have made the curves cross.
const LEAST_ANGLE: f64 = 4.0;

/// An error must hold this many times its own size from the crossing.
const REACH: f64 = 3.0;

const NEWTON_STEPS: usize = 30;

/// A fit is drawn through this many points.
const DRAWN: u32 = 41;

/// The crossing of two curves against the number `along`, or why none can be given.
pub(super) fn cross(curves: [&SizeCurve; 2], along: &str) -> Result<Crossing> {
    for curve in curves {
        ensure!(curve.means.len() >= 2, "{} has an error at fewer than two values of {along}", curve.graph);
    }
    let means = curves.map(|curve| curve.means.as_slice());
    let guess = change_of_order(means).ok_or_else(|| invalid!("they do not cross where both were scanned"))?;
    let locals = means.map(|own| Local::new(own, guess));
    let [small, large] = locals.each_ref().map(|local| &local.polynomial);

    let mut at = guess;
    let mut step = 0.0;
    for _ in 0..NEWTON_STEPS {
        step = (large.value(at)[0] - small.value(at)[0]) / (large.slope(at)[0] - small.slope(at)[0]);
        at -= step;
    }
    let is_root_within = |[first, last]: [f64; 2]| (first..=last).contains(&at) && step.abs() < 1e-6 * (last - first);
    ensure!(
        is_root_within(small.range) && is_root_within(large.range),
        "their fits do not cross where both were scanned"
    );
    let [small_slope, small_slope_variance] = small.slope(at);
    let [large_slope, large_slope_variance] = large.slope(at);
    let angle = (large_slope - small_slope).abs();
    ensure!(
        angle > LEAST_ANGLE * (small_slope_variance + large_slope_variance).sqrt(),
        "near {along} = {at:.4} their slopes differ by less than {LEAST_ANGLE} errors: run longer, or scan more values"
    );

    let [value, small_noise] = small.value(at);
    let [_, large_noise] = large.value(at);
    let small_variance = small_noise + locals[0].allowance(at);
    let large_variance = large_noise + locals[1].allowance(at);
    let first_order = (small_variance + large_variance).sqrt() / angle;
    let allowance = small_variance + large_variance - small_noise - large_noise;
    let error = first_order * widening([small, large], at, first_order, allowance);
    let value_error = (large_slope.powi(2) * small_variance + small_slope.powi(2) * large_variance).sqrt() / angle;

    let shows_bends = means.iter().all(|own| own.len() > 2);
    let mut warnings = Vec::new();
    if !shows_bends {
        warnings.push(format!("two values of {along} cannot show how a curve bends, so no error is given: scan more"));
    } else if small_variance + large_variance > 2.0 * (small_noise + large_noise) {
        warnings
            .push(format!("most of the error allows for how the curves may bend: scan more values of {along} near it"));
    } else if small.dof + large.dof == 0 {
        warnings
            .push(format!("the fits go through all their means, so chi2 tests nothing: scan more values of {along}"));
    }
    Ok(Crossing {
        model: curves[0].model.clone(),
        fixed: curves[0].fixed.clone(),
        graphs: curves.map(|curve| curve.graph.clone()),
        sides: curves.map(|curve| curve.side),
        crossing: at,
        error: shows_bends.then_some(error),
        value,
        value_error: shows_bends.then_some(value_error),
        chi2: small.chi2 + large.chi2,
        dof: small.dof + large.dof,
        fits: locals.each_ref().map(describe),
        warnings,
    })
}

/// The factor by which the curves fall short of being [`REACH`] errors apart, that many errors from their crossing.
fn widening(polynomials: [&Polynomial; 2], crossing: f64, error: f64, allowance: f64) -> f64 {
    let shortfall = |side: f64| {
        let [[small, small_noise], [large, large_noise]] =
            polynomials.map(|own| own.value(crossing + side * REACH * error));
        REACH * (small_noise + large_noise + allowance).sqrt() / (large - small).abs()
    };
    shortfall(-1.0).max(shortfall(1.0)).max(1.0)
}

fn describe(Local { polynomial, .. }: &Local) -> Fit {
    let [first, last] = polynomial.range;
    let places = (0..DRAWN).map(|index| first + (last - first) * f64::from(index) / f64::from(DRAWN - 1));
    Fit {
        degree: polynomial.degree(),
        range: polynomial.range,
        chi2: polynomial.chi2,
        dof: polynomial.dof,
        line: places.map(|at| [at, polynomial.value(at)[0]]).collect(),
    }
}

/// Where the broken lines through the means cross. Curves that merge in a phase cross there again and again, by noise.
/// So it takes the place that best parts the means where one curve is higher from those where the other is.
fn change_of_order(curves: [&[Mean]; 2]) -> Option<f64> {
    let mut places: Vec<f64> = curves.into_iter().flatten().map(|mean| mean.at).collect();
    places.sort_by(f64::total_cmp);
    places.dedup();
    let gap_at = |at: f64| {
        let small = on_broken_line(curves[0], at)?;
        let large = on_broken_line(curves[1], at)?;
        Some(Mean { at, value: large.value - small.value, error: small.error.hypot(large.error) })
    };
    let gaps: Vec<Mean> = places.into_iter().filter_map(gap_at).collect();
    let total: f64 = gaps.iter().map(|gap| gap.value / gap.error).sum();
    let mut before = 0.0;
    let mut candidates = Vec::new();
    for (left, right) in gaps.iter().zip(gaps.iter().skip(1)) {
        before += left.value / left.error;
        if (left.value < 0.0) != (right.value < 0.0) {
            let sign = (left.value - right.value).signum();
            let evidence = f64::min(sign * before, sign * (before - total));
            candidates.push((evidence, left.at + (right.at - left.at) * left.value / (left.value - right.value)));
        }
    }
    candidates.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, at)| at)
}

fn on_broken_line(means: &[Mean], at: f64) -> Option<Mean> {
    let next = means.partition_point(|mean| mean.at < at).max(1);
    let left = means[next - 1];
    let right = means.get(next)?;
    let share = (at - left.at) / (right.at - left.at);
    let between = |left: f64, right: f64| left + share * (right - left);
    (share >= 0.0).then(|| Mean {
        at,
        value: between(left.value, right.value),
        error: between(left.error, right.error),
    })
}
