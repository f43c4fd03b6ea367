//! The table of models, which every interface builds them from.

use crate::{Gff, IntegerGff, Jumps, LoopSoup, Model, Rotors, Vectors, Villain};
use cablefield_bridge::{Generator, Space, Weight};
use cablefield_graph::{Blocks, Graph};
use cablefield_numerics::{Error, Result, ensure, invalid};
use serde::{Deserialize, Serialize};

/// A model and its parameters, apart from the graph. Each model takes only its own.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::ModelSpec;
///
/// let graph = cablefield::Graph::named("box:9x9")?;
/// let heisenberg = ModelSpec { n: Some(3), ..ModelSpec::new("on", 1.0) };
/// assert_eq!(heisenberg.on(&graph)?.kind().width(), 3);
/// assert!(ModelSpec { q: Some(3), ..heisenberg }.on(&graph).is_err());
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelSpec {
    /// A name from [`MODELS`].
    pub model: String,
    /// The inverse temperature.
    pub beta: f64,
    /// The mass of `gff`; 0 unless given.
    pub mass: Option<f64>,
    /// The components of a spin of `on` or `sphere`; 3 unless given.
    pub n: Option<usize>,
    /// The colours of `dilute-potts`; 3 unless given.
    pub q: Option<usize>,
    /// In the dilute models, the rate from a colour to the vacant state; 1 unless given.
    pub leave: Option<f64>,
    /// In the dilute models, the rate from the vacant state to each colour; 1 unless given.
    pub enter: Option<f64>,
    /// The generator of `chain`, by rows.
    pub rates: Option<Vec<Vec<f64>>>,
    /// The table of `weight`: angles, each with its weight.
    pub weight: Option<Vec<[f64; 2]>>,
    /// The intensity of `loops`; ½ unless given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intensity: Option<f64>,
    /// Whether the soups of `loops` keep their loops.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub loops: bool,
}

const MASS: f64 = 0.0;
const COMPONENTS: usize = 3;
const COLOURS: usize = 3;
const RATE: f64 = 1.0;
const INTENSITY: f64 = 0.5;

/// The parameters that are numbers, and so can be scanned as β can, each with its value unless given.
pub const NUMBERS: &[(&str, f64)] = &[
    ("mass", MASS),
    ("n", COMPONENTS as f64),
    ("q", COLOURS as f64),
    ("leave", RATE),
    ("enter", RATE),
    ("intensity", INTENSITY),
];

type Constructor = fn(&Graph, &ModelSpec) -> Result<Box<dyn Model>>;

fn boxed(model: Result<impl Model + 'static>) -> Result<Box<dyn Model>> {
    Ok(Box::new(model?))
}

/// Each model's name, its parameters beside β, and its constructor.
pub const MODELS: &[(&str, &[&str], Constructor)] = &[
    ("villain", &[], |graph, spec| boxed(Villain::new(graph, spec.beta))),
    ("gff", &["mass"], |graph, spec| boxed(Gff::massive(graph, spec.beta, spec.mass.unwrap_or(MASS)))),
    ("integer-gff", &[], |graph, spec| boxed(IntegerGff::new(graph, spec.beta))),
    ("xy", &[], |graph, spec| boxed(Rotors::xy(graph, spec.beta))),
    ("weight", &["weight"], |graph, spec| {
        let table =
            spec.weight.as_ref().ok_or_else(|| invalid!("the model weight needs its table: give --weight FILE"))?;
        boxed(Rotors::weighted(graph, spec.beta, Weight::from_table(table)?))
    }),
    ("on", &["n"], |graph, spec| boxed(Vectors::on(graph, spec.beta, spec.n.unwrap_or(COMPONENTS)))),
    ("sphere", &["n"], |graph, spec| boxed(Vectors::sphere(graph, spec.beta, spec.n.unwrap_or(COMPONENTS)))),
    ("dilute-ising", &["leave", "enter"], |graph, spec| {
        boxed(Jumps::dilute_ising(graph, spec.beta, spec.leave.unwrap_or(RATE), spec.enter.unwrap_or(RATE)))
    }),
    ("dilute-potts", &["q", "leave", "enter"], |graph, spec| {
        let [leave, enter] = [spec.leave, spec.enter].map(|rate| rate.unwrap_or(RATE));
        boxed(Jumps::dilute_potts(graph, spec.beta, spec.q.unwrap_or(COLOURS), leave, enter))
    }),
    ("chain", &["rates"], |graph, spec| {
        let rates =
            spec.rates.as_ref().ok_or_else(|| invalid!("the model chain needs its generator: give --rates FILE"))?;
        boxed(Jumps::new(graph, spec.beta, Generator::new(rates)?))
    }),
    ("loops", &["intensity", "loops"], |graph, spec| {
        let soup = LoopSoup::new(graph, spec.beta, spec.intensity.unwrap_or(INTENSITY));
        boxed(if spec.loops { soup.map(LoopSoup::with_loops) } else { soup })
    }),
];

impl ModelSpec {
    /// The model of this name, with no further parameters.
    pub fn new(model: &str, beta: f64) -> Self {
        Self { model: model.to_string(), beta, ..Self::default() }
    }

    /// The same model at another β.
    #[must_use]
    pub fn at(&self, beta: f64) -> Self {
        Self { beta, ..self.clone() }
    }

    /// The model on a graph.
    pub fn on(&self, graph: &Graph) -> Result<Box<dyn Model>> {
        let unknown = || {
            Error::Unknown(format!(
                "unknown model '{}': choose from {}",
                self.model,
                Vec::from_iter(MODELS.iter().map(|row| row.0)).join(", ")
            ))
        };
        let (name, own, construct) = MODELS.iter().find(|row| row.0 == self.model).ok_or_else(unknown)?;
        let Self { mass, n, q, leave, enter, rates, weight, intensity, loops, model: _, beta: _ } = self;
        let given = [
            mass.map(|_| "mass"),
            n.map(|_| "n"),
            q.map(|_| "q"),
            leave.map(|_| "leave"),
            enter.map(|_| "enter"),
            rates.as_ref().map(|_| "rates"),
            weight.as_ref().map(|_| "weight"),
            intensity.map(|_| "intensity"),
            loops.then_some("loops"),
        ];
        for option in given.into_iter().flatten() {
            let owners =
                || Vec::from_iter(MODELS.iter().filter(|row| row.1.contains(&option)).map(|row| row.0)).join(" and ");
            ensure!(own.contains(&option), "the model {name} has no --{option}: that is for {}", owners());
        }
        construct(graph, self)
    }
}

/// What a user should know about a model that was made on `graph`: pinned vertices, and a β that drowns all order.
pub fn remarks(model: &dyn Model, graph: &Graph) -> Vec<String> {
    let mut remarks = Vec::new();
    if model.graph().boundary_count() > graph.boundary_count() {
        let pinned = model.graph().boundary().iter().find(|entry| !graph.boundary_mask().contains(entry.0));
        let first = graph.label(pinned.map_or(0, |entry| entry.0));
        remarks.push(match model.graph().boundary().len() - graph.boundary().len() {
            1 => format!("vertex '{first}' is pinned at 0, because its component has no boundary"),
            count => format!(
                "{count} components have no boundary, so the first vertex of each is pinned at 0, like '{first}'"
            ),
        });
    }
    let median = graph.lengths().median;
    if model.space() == Space::Circle && median / model.beta() > 20.0 {
        let suggestion = 10f64.powf((4.0 * median).log10().round());
        remarks.push(format!(
            "the median edge lasts {:.3e}, so neighbouring spins are pure noise: for order try a beta near {suggestion}",
            median / model.beta()
        ));
    }
    remarks
}
