//! All that decides a task's numbers, as it is stored, and naming what has changed.

use crate::layout::Layout;
use crate::summary::Limits;
use crate::{Estimators, ModelSpec, NUMBERS, Task};
use cablefield_graph::{Graph, Level, Point, Slotted};
use cablefield_numerics::{Key, Result, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// A difference quotes this many characters of a value.
const MOST_QUOTED: usize = 80;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Definition {
    pub graph: String,
    /// The graph's fingerprint, and that with its boundary.
    cables: String,
    boundary: String,
    /// That with its boundary as it was given, before the model pinned any vertex. Format 1 lacks it.
    #[serde(default)]
    given: Option<String>,
    /// The model's other numbers, as the names of its files have them after β. In format 1 they have none.
    #[serde(default)]
    suffix: String,
    /// The model's name and tables. Its numbers are in the layout.
    parameters: Map<String, Value>,
    /// The options that are the same on every graph.
    options: Map<String, Value>,
    /// Format 1 had the plain ones.
    #[serde(default = "plain")]
    pub(super) estimator: Estimators,
    /// The options that are places on this graph.
    points: Map<String, Value>,
    #[serde(flatten)]
    pub layout: Layout,
}

fn plain() -> Estimators {
    Estimators::Plain
}

/// A task as it was asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Request {
    #[serde(flatten)]
    pub definition: Definition,
    pub limits: Limits,
    pub about: Value,
}

impl Definition {
    pub fn new(task: &Task, layout: &Layout) -> Self {
        let graph = task.model.graph();
        let options = &task.options;
        let mut parameters = given(json!(task.spec));
        parameters.retain(|name, _| !is_number(name));
        let level = match &Vec::from_iter(options.all_levels().into_iter().map(as_written))[..] {
            [] => Value::Null,
            [only] => json!(only),
            several => json!(several),
        };
        let band = options.given_band().map(|band| band.map(as_written));
        let place = |points: &[Point]| describe(graph, points);
        Self {
            graph: task.graph.clone(),
            cables: hexadecimal(graph.fingerprint()),
            boundary: hexadecimal(graph.fingerprint_with_boundary()),
            given: Some(hexadecimal(task.given)),
            suffix: layout.numbers.iter().map(|(name, value)| format!("_{name}{value:?}")).collect(),
            parameters,
            options: given(json!({
                "update": layout.update, "warmup": options.warmup, "radius": options.radius, "level": level,
                "band": band, "profile": options.profile, "map": options.map, "around": options.around,
                "threshold": (!options.threshold.is_empty()).then_some(&options.threshold),
            })),
            estimator: options.estimator,
            points: given(json!({
                "at": place(options.at.as_slice()), "from": place(&options.from), "to": place(&options.to),
            })),
            layout: layout.clone(),
        }
    }

    /// Fills in what format 1 lacks. That kept the model's numbers among its parameters, and only if they were given.
    pub(super) fn upgrade(&mut self) {
        if self.given.is_some() {
            return;
        }
        let mut fields = Value::Object(self.parameters.clone());
        fields["beta"] = self.layout.beta.into();
        self.layout.numbers = ModelSpec::deserialize(fields).map(|spec| spec.numbers()).unwrap_or_default();
        self.parameters.retain(|name, _| !is_number(name));
        self.layout.level = self.options.get("level").and_then(Value::as_f64);
        self.layout.side = side_in_name(&self.graph, self.layout.vertices);
    }

    /// Whether the names of its files lack its model's other numbers.
    pub(super) fn has_short_name(&self) -> bool {
        self.suffix.is_empty()
    }

    /// Gives its files the names of format 1, if it has the numbers that a store [began with](super::Store::first_numbers).
    pub fn shorten_name(&mut self, first_numbers: Option<&IndexMap<String, f64>>) {
        if first_numbers == Some(&self.layout.numbers) {
            self.suffix.clear();
        }
    }

    /// The same task with its numbers as `other` spells them, and so with the names of that one's files.
    pub(super) fn spelled_as(&self, other: &Self) -> Self {
        let layout = Layout { beta: other.layout.beta, numbers: other.layout.numbers.clone(), ..self.layout.clone() };
        Self { suffix: other.suffix.clone(), layout, ..self.clone() }
    }

    /// What tells it from the other tasks of a store. The names of its files begin with it.
    pub fn name(&self) -> String {
        format!("{}_{:?}{}", self.boundary, self.layout.beta, self.suffix)
    }

    /// What tells it from the tasks of any store.
    pub fn identity(&self) -> String {
        let Layout { beta, numbers, seed, .. } = &self.layout;
        json!([self.boundary, beta, numbers, seed, self.parameters]).to_string()
    }

    /// Its model's numbers, [rounded].
    pub(super) fn rounded(&self) -> String {
        rounded(self.layout.beta, &self.layout.numbers)
    }

    /// What tells its point of a study from others: its identity, with its numbers [rounded].
    pub(super) fn point(&self) -> String {
        json!([self.boundary, self.rounded(), self.layout.seed, self.parameters]).to_string()
    }

    /// Whether it is on this graph, with this boundary.
    pub(super) fn is_on(&self, graph: &Graph) -> bool {
        self.boundary == hexadecimal(graph.fingerprint_with_boundary())
    }

    /// What tells its row of a table from others.
    pub(super) fn label(&self) -> String {
        json!([self.graph, self.rounded(), self.layout.seed, self.parameters]).to_string()
    }

    /// What it has in common with the tasks that differ from it in their model's numbers alone.
    pub(super) fn series(&self) -> String {
        let contents = &self.layout.contents;
        let observables = json!([contents.asked(), contents.edition, contents.since, self.estimator]);
        json!([self.graph, self.boundary, self.layout.seed, self.parameters, self.options, self.points, observables])
            .to_string()
    }

    /// Fails, naming each difference, unless it can share a store with a task that was `stored` before.
    pub(super) fn check_continues(&self, stored: &Self) -> Result<()> {
        let mut found = Vec::from_iter(change("the seed", &json!(stored.layout.seed), &json!(self.layout.seed)));
        found.extend(changes(&stored.parameters, &self.parameters));
        found.extend(changes(&stored.options, &self.options));
        found.extend(change("`estimator`", &json!(stored.estimator), &json!(self.estimator)));
        // Points that differ in their numbers may differ in the route that pays.
        if self.layout.route != stored.layout.route && self.point() == stored.point() {
            found.extend(change("`route`", &json!(stored.layout.route), &json!(self.layout.route)));
        }
        let is_namesake = self.graph == stored.graph;
        // Which vertices a model pins may depend on its numbers.
        let has_same_boundary =
            self.boundary == stored.boundary || (self.given.is_some() && self.given == stored.given);
        if is_namesake && self.cables != stored.cables {
            found.push(format!("the graph {} has changed in its vertices, edges or lengths", self.graph));
        } else if is_namesake && !has_same_boundary {
            found.push(format!("the boundary of the graph {} has changed", self.graph));
        } else if has_same_boundary {
            let names = |own: &Self| json!(own.layout.contents.asked());
            found.extend(changes(&stored.points, &self.points));
            found.extend(change("the list of observables", &names(stored), &names(self)));
        }
        let ours = &self.layout.contents;
        let theirs = &stored.layout.contents;
        for name in ours.changed_since(theirs).chain(theirs.changed_since(ours)) {
            found.push(format!(
                "the meaning of `{name}` here has changed between versions, as the changelog says, so what is stored \
                 can be reported and cannot be extended"
            ));
        }
        ensure!(found.is_empty(), "{}", found.join("; "));
        Ok(())
    }
}

/// β and a model's other numbers, to twelve digits. Values that differ by less, as 1.14 does from 1.1 + 0.04, are one
/// point of a store.
pub(super) fn rounded(beta: f64, numbers: &IndexMap<String, f64>) -> String {
    numbers.values().chain([&beta]).map(|number| format!("{number:.11e} ")).collect()
}

/// A multiple of λ is kept as text, which is the same at every β.
fn as_written(level: Level) -> Value {
    match level {
        Level::Value(value) => json!(value),
        Level::Lambdas(_) => json!(level.to_string()),
    }
}

fn is_number(name: &str) -> bool {
    name == "beta" || NUMBERS.iter().any(|&(number, _)| number == name)
}

/// The first side in the name of a lattice, like `torus:16x8`.
fn side_in_name(name: &str, vertices: usize) -> Option<usize> {
    let (family, sides) = name.split_once(':')?;
    let sides: Vec<usize> = sides.split('x').map(|side| side.parse().ok()).collect::<Option<_>>()?;
    let is_lattice = ["box", "grid", "path", "torus", "cycle"].contains(&family);
    (is_lattice && sides.iter().copied().try_fold(1, usize::checked_mul) == Some(vertices)).then(|| sides[0])
}

fn hexadecimal(fingerprint: u64) -> String {
    format!("{fingerprint:016x}")
}

/// The entries of an object that are not null, so that an option which a later version adds changes nothing.
fn given(object: Value) -> Map<String, Value> {
    let Value::Object(mut entries) = object else { return Map::new() };
    entries.retain(|_, value| !value.is_null());
    entries
}

/// The first point by name, and a hash of them all, since a name may come to mean another vertex.
fn describe(graph: &Graph, points: &[Point]) -> Option<String> {
    let add = |key: Key, point: &Point| match *point {
        Point::Vertex(vertex) => key.with(vertex as u64),
        Point::Inside { edge, offset } => key.with(!(edge.index() as u64)).with(offset.to_bits()),
    };
    let first = graph.describe(*points.first()?);
    let hash = points.iter().fold(Key::new(0), add).bits(0);
    let more = if points.len() > 1 { format!(" and {} more", points.len() - 1) } else { String::new() };
    Some(format!("{first}{more} (#{:08x})", hash >> 32))
}

fn changes(stored: &Map<String, Value>, asked: &Map<String, Value>) -> Vec<String> {
    let names = stored.keys().chain(asked.keys().filter(|name| !stored.contains_key(*name)));
    let value = |entries: &Map<String, Value>, name| entries.get(name).cloned().unwrap_or_default();
    names.filter_map(|name| change(&format!("`{name}`"), &value(stored, name), &value(asked, name))).collect()
}

fn change(name: &str, stored: &Value, asked: &Value) -> Option<String> {
    if stored == asked {
        return None;
    }
    let [stored, asked] = [stored, asked].map(|value| match value {
        Value::Null => "not given".chars().collect(),
        _ => Vec::from_iter(value.to_string().replace('"', "").chars()),
    });
    // Of a long value, the part around the first difference is quoted.
    let alike = stored.iter().zip(&asked).take_while(|(a, b)| a == b).count();
    let quote = |text: &[char]| {
        let start = if stored.len().max(asked.len()) > MOST_QUOTED { alike.saturating_sub(MOST_QUOTED / 4) } else { 0 };
        let end = text.len().min(start + MOST_QUOTED);
        let dots = |is_cut| if is_cut { "..." } else { "" };
        format!("{}{}{}", dots(start > 0), String::from_iter(&text[start..end]), dots(end < text.len()))
    };
    Some(format!("{name} was {} and is now {}", quote(&stored), quote(&asked)))
}
