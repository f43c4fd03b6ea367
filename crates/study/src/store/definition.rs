//! All that decides a task's numbers, as it is stored, and naming what has changed.

use crate::Task;
use crate::layout::Layout;
use crate::summary::Limits;
use cablefield_graph::{Graph, Point, Slotted};
use cablefield_numerics::{Key, Result, ensure};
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
    /// The model's, apart from β.
    parameters: Map<String, Value>,
    /// The options that are the same on every graph.
    options: Map<String, Value>,
    /// The options that are places on this graph.
    points: Map<String, Value>,
    #[serde(flatten)]
    pub layout: Layout,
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
        parameters.shift_remove("beta");
        let level = match &options.all_levels()[..] {
            [] => Value::Null,
            [only] => json!(only),
            several => json!(several),
        };
        let place = |points: &[Point]| describe(graph, points);
        Self {
            graph: task.graph.clone(),
            cables: hexadecimal(graph.fingerprint()),
            boundary: hexadecimal(graph.fingerprint_with_boundary()),
            parameters,
            options: given(json!({
                "update": layout.update, "warmup": options.warmup, "radius": options.radius, "level": level,
                "band": options.band, "profile": options.profile, "map": options.map,
            })),
            points: given(json!({
                "at": place(options.at.as_slice()), "from": place(&options.from), "to": place(&options.to),
            })),
            layout: layout.clone(),
        }
    }

    /// What tells it from the other tasks of a store. The names of its files begin with it.
    pub fn name(&self) -> String {
        format!("{}_{:?}", self.boundary, self.layout.beta)
    }

    /// What tells it from the tasks of any store.
    pub fn identity(&self) -> String {
        json!([self.name(), self.layout.seed, self.parameters]).to_string()
    }

    /// What tells its point of a study from others: its identity, with β [rounded].
    pub(super) fn point(&self) -> String {
        json!([self.boundary, rounded(self.layout.beta), self.layout.seed, self.parameters]).to_string()
    }

    /// Whether it is on this graph, with this boundary.
    pub(super) fn is_on(&self, graph: &Graph) -> bool {
        self.boundary == hexadecimal(graph.fingerprint_with_boundary())
    }

    /// What tells its row of a table from others.
    pub(super) fn label(&self) -> String {
        json!([self.graph, rounded(self.layout.beta), self.layout.seed, self.parameters]).to_string()
    }

    /// What it has in common with the tasks that differ from it in β alone.
    pub(super) fn series(&self) -> String {
        let contents = &self.layout.contents;
        let observables = json!([contents.asked(), contents.edition, contents.since]);
        json!([self.graph, self.boundary, self.layout.seed, self.parameters, self.options, self.points, observables])
            .to_string()
    }

    /// Fails, naming each difference, unless it can share a store with a task that was `stored` before.
    pub(super) fn check_continues(&self, stored: &Self) -> Result<()> {
        let mut found = Vec::from_iter(change("the seed", &json!(stored.layout.seed), &json!(self.layout.seed)));
        found.extend(changes(&stored.parameters, &self.parameters));
        found.extend(changes(&stored.options, &self.options));
        let is_namesake = self.graph == stored.graph;
        if is_namesake && self.cables != stored.cables {
            found.push(format!("the graph {} has changed in its vertices, edges or lengths", self.graph));
        } else if is_namesake && self.boundary != stored.boundary {
            found.push(format!("the boundary of the graph {} has changed", self.graph));
        } else if self.boundary == stored.boundary {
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

/// β to twelve digits. Values that differ by less, as 1.14 does from 1.1 + 0.04, are one point of a store.
pub(super) fn rounded(beta: f64) -> String {
    format!("{beta:.11e}")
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
    let quote = |value: &Value| {
        let text = if value.is_null() { "not given".to_string() } else { value.to_string().replace('"', "") };
        text.char_indices().nth(MOST_QUOTED).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end]))
    };
    (stored != asked).then(|| format!("{name} was {} and is now {}", quote(stored), quote(asked)))
}
