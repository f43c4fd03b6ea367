//! Observables with several numbers: one for each radius, distance, level, state or axis, or an array of the user's own.

use cablefield_graph::Level;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// How some estimates of a [`Run`](crate::Run) make up one observable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Array {
    /// What it runs over.
    pub over: Over,
    /// For each estimate, its radius, threshold, distance, level, state or axis; for an array of your own, its place from 0.
    pub coordinates: Vec<f64>,
    /// For each estimate its level, if it runs over the levels as well as over something else. They are its first index.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<f64>,
    /// Its shape. The last index runs fastest.
    pub shape: Vec<usize>,
    /// The key of each estimate, like `one_arm(4)` or `mine[2,0]`.
    pub keys: Vec<String>,
}

/// What an [`Array`] runs over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Over {
    /// The radii of `one_arm`.
    Radius,
    /// The thresholds of a tail, like that of `cluster_volume`.
    Threshold,
    /// The distances of a profile.
    Distance,
    /// The levels of a run that has several.
    Level,
    /// The momenta 2πn/L of `structure_factor`, by their n.
    Momentum,
    /// The states of a model.
    State,
    /// The axes of a lattice, from 0.
    Axis,
    /// The indices of an array of your own.
    Index,
}

impl Over {
    /// Its name, as on the axis of a plot.
    pub fn name(self) -> &'static str {
        match self {
            Self::Radius => "radius",
            Self::Threshold => "threshold",
            Self::Distance => "distance",
            Self::Level => "level",
            Self::Momentum => "momentum",
            Self::State => "state",
            Self::Axis => "axis",
            Self::Index => "index",
        }
    }
}

impl Array {
    /// The observable `name` at each of these coordinates.
    pub(crate) fn new(name: &str, over: Over, coordinates: Vec<f64>) -> Self {
        let keys = coordinates.iter().map(|coordinate| format!("{name}({coordinate})")).collect();
        Self { over, shape: vec![coordinates.len()], coordinates, levels: Vec::new(), keys }
    }

    /// The observable `name` at each of these levels. Its keys have them as they were `written`, so that one in units of λ
    /// has one key at every β.
    pub(crate) fn of_levels(name: &str, written: &[Level], levels: &[f64]) -> Self {
        let keys = written.iter().map(|level| format!("{name}({level})")).collect();
        Self { keys, ..Self::new(name, Over::Level, levels.to_vec()) }
    }

    /// This array of the observable `name`, at each of these levels in turn. Its keys are like `one_arm(4,-1)`.
    pub(crate) fn at_levels(&self, name: &str, written: &[Level], levels: &[f64]) -> Self {
        let keys_at = |level| self.coordinates.iter().map(move |own| format!("{name}({own},{level})"));
        let pairs = || levels.iter().flat_map(|&level| self.coordinates.iter().map(move |&own| (own, level)));
        Self {
            over: self.over,
            coordinates: pairs().map(|(own, _)| own).collect(),
            levels: pairs().map(|(_, level)| level).collect(),
            shape: vec![levels.len(), self.coordinates.len()],
            keys: written.iter().flat_map(keys_at).collect(),
        }
    }

    /// An array of the user's own.
    pub(crate) fn of_shape(name: &str, shape: &[usize]) -> Self {
        let key = |place: usize| {
            let index_along = |axis: usize| place / shape[axis + 1..].iter().product::<usize>() % shape[axis];
            let indices: Vec<String> = (0..shape.len()).map(|axis| index_along(axis).to_string()).collect();
            format!("{name}[{}]", indices.join(","))
        };
        let places = 0..shape.iter().product();
        let coordinates = places.clone().map(|place| place as f64).collect();
        Self {
            over: Over::Index,
            coordinates,
            levels: Vec::new(),
            shape: shape.to_vec(),
            keys: places.map(key).collect(),
        }
    }

    /// The arrays of a result that was stored or pickled in format 1, which kept nothing of them but their keys.
    pub fn in_keys_of_format_1<'a>(keys: impl IntoIterator<Item = &'a str>) -> IndexMap<String, Self> {
        let mut arrays = IndexMap::<String, Self>::new();
        for key in keys {
            let Some((name, over, numbers)) = parts_of_key(key) else { continue };
            let array = arrays.entry(name.to_string()).or_insert_with(|| Self::new(name, over, Vec::new()));
            if over == Over::Index {
                array.coordinates.push(array.keys.len() as f64);
                array.shape = numbers.iter().map(|&last| last as usize + 1).collect();
            } else {
                array.coordinates.push(numbers[0]);
                array.shape = vec![array.coordinates.len()];
            }
            array.keys.push(key.to_string());
        }
        arrays
    }
}

/// The observable in a key of format 1, what it runs over, and the numbers between its brackets.
fn parts_of_key(key: &str) -> Option<(&str, Over, Vec<f64>)> {
    let (name, numbers) = key.strip_suffix([')', ']'])?.rsplit_once(['(', '['])?;
    let over = match name {
        _ if key.ends_with(']') => Over::Index,
        "one_arm" => Over::Radius,
        "occupation" => Over::State,
        _ => Over::Distance,
    };
    let number = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    Some((name, over, numbers.split(',').map(number).collect::<Option<_>>()?))
}
