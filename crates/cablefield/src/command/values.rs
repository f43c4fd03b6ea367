//! Reading the values of options.

use crate::{Level, Result};
pub(super) use cablefield_graph::parse_number as number;
use cablefield_numerics::{ensure, invalid};
use std::time::Duration;

/// `LOW,HIGH`.
pub(super) fn pair(text: &str) -> Result<[Level; 2]> {
    let (low, high) = text.split_once(',').ok_or_else(|| invalid!("give two levels, like -1,2 or -2lambda,2lambda"))?;
    Ok([low.parse()?, high.parse()?])
}

/// Numbers and inclusive ranges `FIRST:LAST:STEP`, between commas.
#[derive(Clone, serde::Serialize)]
pub(super) struct List(pub Vec<f64>);

pub(super) fn list(text: &str) -> Result<List> {
    let mut values = Vec::new();
    for item in text.split(',') {
        values.extend(expanded(item, &item.split(':').map(number).collect::<Result<Vec<_>>>()?)?);
    }
    Ok(List(values))
}

/// As a [`List`], in which a number or a whole range may be in units of λ.
#[derive(Clone)]
pub(super) struct LevelList(pub Vec<Level>);

pub(super) fn levels(text: &str) -> Result<LevelList> {
    let mut levels = Vec::new();
    for item in text.split(',') {
        let parts = item.split(':').map(str::parse).collect::<Result<Vec<Level>>>()?;
        let has_lambda = parts.iter().any(|part| matches!(part, Level::Lambdas(_)));
        let size = |part: &Level| match *part {
            Level::Value(value) if has_lambda && value != 0.0 => {
                Err(invalid!("a range has one unit: write all of {item} with lambda, like -2lambda:0:0.5lambda"))
            }
            Level::Value(size) | Level::Lambdas(size) => Ok(size),
        };
        let sizes = expanded(item, &parts.iter().map(size).collect::<Result<Vec<_>>>()?)?;
        levels.extend(sizes.into_iter().map(if has_lambda { Level::Lambdas } else { Level::Value }));
    }
    Ok(LevelList(levels))
}

/// The one number of an `item` with these `parts`, or those of its range.
fn expanded(item: &str, parts: &[f64]) -> Result<Vec<f64>> {
    match *parts {
        [value] => Ok(vec![value]),
        [first, last, step] => {
            let steps = (last - first) / step + 1e-9;
            ensure!(
                (0.0..1e6).contains(&steps),
                "the range {item} must get from {first} to {last} in fewer than a million steps of {step}"
            );
            // In twelve decimal digits, 0.7 + 0.01 is 0.71, as it would be if it had been typed.
            let scale = 10f64.powf(12.0 - first.abs().max(last.abs()).max(step.abs()).log10().ceil());
            Ok((0..=steps as u32).map(|k| ((first + f64::from(k) * step) * scale).round() / scale).collect())
        }
        _ => Err(invalid!("'{item}' is neither a number nor a range like 0.70:0.80:0.01")),
    }
}

/// A whole number, also as `1e6` or `100_000`.
pub(super) fn count(text: &str) -> Result<u64> {
    let value = number(&text.replace('_', ""))?;
    ensure!((0.0..9e15).contains(&value) && value.fract() == 0.0, "'{text}' is not a whole number from 0 up");
    Ok(value as u64)
}

/// Seconds, or a time like `3h50m` or `1.5d`.
pub fn duration(text: &str) -> Result<Duration> {
    const UNITS: [(char, f64); 4] = [('d', 86_400.0), ('h', 3600.0), ('m', 60.0), ('s', 1.0)];
    let in_seconds = |part: &str| {
        let (count, seconds) = UNITS.iter().find_map(|&(unit, seconds)| Some((part.strip_suffix(unit)?, seconds)))?;
        Some(count.trim().parse::<f64>().ok()? * seconds)
    };
    let seconds = text.parse().ok().or_else(|| text.split_inclusive(UNITS.map(|unit| unit.0)).map(in_seconds).sum());
    let time = seconds.filter(|&seconds| seconds > 0.0).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or_else(|| invalid!("'{text}' is not a time like 90s or 3h50m"))
}
