//! The summaries of `explore`, in words for people.

use crate::command::printer::short;
use serde_json::Value;

/// A number of a summary. JSON has null for one that is infinite.
fn number(value: &Value) -> String {
    match value {
        Value::Number(whole) if !whole.is_f64() => whole.to_string(),
        _ => value.as_f64().map_or("infinite".into(), short),
    }
}

fn counted(value: &Value, one: &str, many: &str) -> String {
    format!("{value} {}", if *value == 1 { one } else { many })
}

/// What to call a set. All the stages of a growth have one name.
pub(in crate::command) fn set_name(set: &Value) -> String {
    match (set["kind"].as_str().unwrap_or_default(), set["point"].as_str(), set.get("number")) {
        ("first_passage", ..) => format!("first passage set of {}", number(&set["level"])),
        ("two_valued", ..) => format!("two-valued set of ({}, {})", number(&set["low"]), number(&set["high"])),
        (_, Some(point), _) => format!("cluster of {point}"),
        (kind, _, Some(number)) => format!("{kind} number {number}"),
        ("outermost_clusters", ..) => counted(&set["count"], "outermost cluster", "outermost clusters"),
        (kind, ..) => kind.replace('_', " "),
    }
}

/// What is said of a set: its name and its size, and then a line for each further question.
fn set_lines(set: &Value) -> Vec<String> {
    let mut name = set_name(set);
    if let (Some(_), Some(level)) = (set.get("point"), set.get("level")) {
        name += &format!(" above {}", number(level));
    }
    if let Some(distance) = set.get("within") {
        name += &format!(", within {}", number(distance));
    }
    if let Some(step) = set.get("step") {
        name += &format!(", step {step}");
    }
    let mut lines = vec![format!(
        "{name}: length {}, with {}, {} and {}{}",
        number(&set["length"]),
        counted(&set["vertices"], "vertex", "vertices"),
        counted(&set["edges"], "whole edge", "whole edges"),
        counted(&set["cuts"], "end point", "end points"),
        if set["touches_boundary"] == true { "; it touches the boundary" } else { "" },
    )];
    let is_first_stage = set.get("step").is_none_or(|step| *step == 0);
    let not = |holds: &Value| if *holds == true { "" } else { "not " };
    for (key, value) in set.as_object().into_iter().flatten() {
        lines.push(match key.as_str() {
            "value" if is_first_stage => format!("the field at its point is {}", number(value)),
            "axis" if is_first_stage => format!("it is by the half circle around the angle {}", number(value)),
            "local" => "it is not a local set".into(),
            "distance" if value.is_null() => "no path inside it joins the two points".into(),
            "distance" => format!("the shortest path inside it has length {}", number(value)),
            "met_target" => format!("it has {}met its target", not(value)),
            "joins" => format!("the two places are {}joined in it", not(value)),
            "contains" => format!("the point is {}in it", not(value)),
            "resistance" => format!("the resistance from the point to it is {}", number(value)),
            "conditional_mean" => format!("the conditional mean at the point is {}", number(value)),
            "capacity" => format!("its capacity is {}", number(value)),
            "extent" if !value.is_null() => format!("its extent is {}", extent(value)),
            "complement_components" => format!("it has {}", counted(value, "hole", "holes")),
            _ => continue,
        });
    }
    lines
}

/// Nested lists of numbers, to six digits.
fn extent(value: &Value) -> String {
    match value.as_array() {
        Some(parts) => format!("[{}]", Vec::from_iter(parts.iter().map(extent)).join(", ")),
        None => number(value),
    }
}

/// The summary of a `set`, of the `levels`, of a soup's `loops`, or of a table of `clusters` or `holes`.
pub(super) fn describe(kind: &str, summary: &Value) -> String {
    let mut lines = match kind {
        "set" => set_lines(summary),
        "levels" => vec![format!(
            "first passage levels: {} enter, at levels from {} to {}",
            counted(&summary["vertices"], "vertex", "vertices"),
            number(&summary["lowest"]),
            number(&summary["highest"]),
        )],
        "loops" => vec![format!(
            "loops: {}, of which the longest has {}; excursions: {}",
            summary["count"],
            counted(&summary["longest"], "step", "steps"),
            summary["excursions"]
        )],
        _ => {
            let largest = counted(&summary["largest"], "vertex", "vertices");
            vec![format!("{kind}: {}, of which the largest has {largest}", summary["count"])]
        }
    };
    match summary.get("at") {
        Some(Value::Null) => lines.push("the point never enters".into()),
        Some(level) => lines.push(format!("the point enters at the level {}", number(level))),
        None => {}
    }
    lines.join("\n  ")
}
