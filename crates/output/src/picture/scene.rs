//! What is drawn for a graph, a field, sets, clusters or a map.

use super::colour::{MOST_LEVELS, PALE, distinct, one_of};
use super::pieces::Pieces;
use super::plane::Plane;
use super::{Layer, Scale, View, clusters, holes, loops, parts, vortices};
use cablefield_bridge::Space;
use cablefield_explore::{Clusters, ConditionalMean, Field, Holes};
use cablefield_graph::{Blocks, Graph, Subset};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, ensure, invalid};
use cablefield_sample::Kind;

/// What a picture of a graph shows.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// The graph and its boundary.
    Graph(&'a Graph),
    /// A field. For a soup that has kept its loops, those over its clusters.
    Field(&'a Field),
    /// The spin wave of a Villain field.
    SpinWave(&'a Field),
    /// The vortex part of a Villain field.
    VortexPart(&'a Field),
    /// Named sets, the smaller over the larger. With their field, a single set has its colours, which are faded outside.
    Sets(Option<&'a Field>, &'a [(String, &'a Subset)]),
    /// What the stages of a growth are measured in, and each stage in turn with its time. Each part is coloured by the
    /// first that has it.
    Growth(&'a str, &'a [(f64, &'a Subset)]),
    /// The clusters of a field: warm for one sign and cool for the other.
    Clusters(&'a Field, &'a Clusters),
    /// The holes of a set.
    Holes(&'a Holes),
    /// A free field's expectation given a set.
    ConditionalMean(&'a ConditionalMean),
    /// A named number at each vertex.
    Values(&'a Graph, &'a str, &'a [f64]),
}

/// Layers in the graph's own coordinates. [`Scene::picture`] draws them, and so can any plotting library.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_output::*}; }
/// use cablefield::{Scene, Subject, View};
///
/// let graph = cablefield::Graph::named("box:9x9")?;
/// let scene = Scene::new(Subject::Graph(&graph), &View::default())?;
/// assert_eq!(scene.layers[0].segments.len(), graph.edge_count());
/// assert!(scene.picture().svg()?.starts_with("<svg"));
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    /// Its title.
    pub title: String,
    /// The bottom left and the top right corner.
    pub bounds: [[f64; 2]; 2],
    /// How much longer a unit of y is drawn than one of x. It is 1 but for longitude and latitude.
    pub aspect: f64,
    /// The median length of an edge as it is drawn, in units of x.
    pub spacing: f64,
    /// The pixels along its longer side.
    pub size: usize,
    /// Far out, the columns and rows of the layers' images, which fill the bounds.
    pub grid: Option<[usize; 2]>,
    /// Its layers, from the lowest.
    pub layers: Vec<Layer>,
}

impl Scene {
    /// The scene of a subject. Close up this asks a field for values inside its edges, and like any question that
    /// changes which later answers a seed gives.
    pub fn new(subject: Subject, view: &View) -> Result<Self> {
        catch(|| {
            let (graph, field, sets) = match subject {
                Subject::Graph(graph) | Subject::Values(graph, ..) => (Some(graph), None, Vec::new()),
                Subject::Field(field)
                | Subject::SpinWave(field)
                | Subject::VortexPart(field)
                | Subject::Clusters(field, _) => (Some(field.graph()), Some(field), Vec::new()),
                Subject::Holes(found) => (Some(found.set().graph()), None, Vec::new()),
                Subject::ConditionalMean(mean) => (Some(mean.graph()), None, Vec::new()),
                Subject::Sets(field, sets) => (field.map(Field::graph), field, sets.iter().map(|set| set.1).collect()),
                Subject::Growth(_, stages) => (None, None, stages.iter().map(|stage| stage.1).collect()),
            };
            let graph =
                graph.or(sets.first().map(|set| set.graph())).ok_or_else(|| invalid!("there is no set to draw"))?;
            let is_on_graph = |set: &&Subset| set.graph().fingerprint() == graph.fingerprint();
            ensure!(sets.iter().all(is_on_graph), "the sets of one picture must be on one graph");
            let plane = &Plane::new(graph, view)?;
            let mut layers = match subject {
                Subject::Graph(_) => of_graph(plane),
                Subject::Field(soup) | Subject::Sets(Some(soup), []) if soup.loops().is_ok() => {
                    loops::layers(plane, soup)?
                }
                Subject::Field(field) | Subject::Sets(Some(field), []) => vec![of_field(plane, field)?],
                Subject::SpinWave(field) => vec![parts::spin_wave(plane, field)?],
                Subject::VortexPart(field) => vec![parts::vortex_part(plane, field)?],
                Subject::Sets(Some(field), [(name, set)]) => of_set_on_field(plane, field, name, set, view)?,
                Subject::Sets(_, sets) => of_sets(plane, sets),
                Subject::Growth(name, stages) => vec![background(plane), of_growth(plane, name, stages)],
                Subject::Clusters(field, found) => clusters::layers(plane, field, found)?,
                Subject::Holes(found) => holes::layers(plane, found),
                Subject::ConditionalMean(mean) => vec![of_conditional_mean(plane, mean)?],
                Subject::Values(_, name, values) => vec![of_values(plane, name, values)?],
            };
            let colours = view.colours()?;
            layers.iter_mut().for_each(|layer| layer.scale.recolour(colours));
            if view.vortices {
                layers.extend(vortices::layers(plane, view, field)?);
            }
            let Plane { bounds, aspect, spacing, size, grid, .. } = *plane;
            Ok(Self { title: view.title.clone(), bounds, aspect, spacing, size, grid, layers })
        })
    }
}

fn whole(plane: &Plane, layer: Layer) -> Layer {
    layer.with_cables(plane, |_| [([0.0, 1.0], 0.0)]).with_vertices(plane, |_| 0.0)
}

pub(super) fn background(plane: &Plane) -> Layer {
    whole(plane, Layer::new("", Scale::flat(if plane.grid.is_some() { [240, 241, 243] } else { PALE }), 0.4))
}

fn of_graph(plane: &Plane) -> Vec<Layer> {
    let mut layers = vec![whole(plane, Layer { dot: 2.0, ..Layer::new("", Scale::flat([120, 128, 142]), 0.5) })];
    let held = plane.graph.boundary_mask();
    let boundary = Layer { dot: 1.8, ..Layer::new("boundary", Scale::flat(distinct(3)), 1.0) };
    if !plane.graph.boundary().is_empty() {
        layers.push(boundary.with_vertices(plane, |vertex| if held.contains(vertex) { 0.0 } else { f64::NAN }));
    }
    layers
}

/// What a field's values are called.
pub(super) fn symbol(field: &Field) -> &'static str {
    match field.kind() {
        Kind::Heights => "φ",
        Kind::Occupations => "L",
        Kind::Angles => "θ",
        Kind::Vectors { .. } => "longitude",
        Kind::States { .. } => "state",
    }
}

fn of_field(plane: &Plane, field: &Field) -> Result<Layer> {
    Ok(of_pieces(plane, field, &Pieces::of_field(plane, field)?, |_| true))
}

/// These pieces of a field, and those of its vertices that are `shown`.
fn of_pieces(plane: &Plane, field: &Field, pieces: &Pieces, shown: impl Fn(usize) -> bool) -> Layer {
    let value = |vertex| if shown(vertex) { field.vertex_values()[vertex] } else { f64::NAN };
    let is_angle = field.space() == Space::Circle;
    let layer = Layer::new(symbol(field), Scale::angles(), 1.0);
    let mut layer = layer.with_vertices(plane, value).with_pieces(plane, pieces);
    if let Kind::States { .. } = field.kind() {
        layer.scale = Scale::states(field.kind());
    } else if !is_angle {
        let seen = layer.shown();
        layer.scale = if field.kind() == Kind::Occupations { Scale::ordered(seen) } else { Scale::heights(seen) };
    }
    layer
}

fn of_sets(plane: &Plane, sets: &[(String, &Subset)]) -> Vec<Layer> {
    let mut order: Vec<(usize, f64)> = sets.iter().map(|set| set.1.length()).enumerate().collect();
    order.sort_by(|a, b| b.1.total_cmp(&a.1));
    // Each is narrower than the one below, so that close up both show where they overlap.
    let layers = order.iter().enumerate().map(|(rank, &(index, _))| {
        let weight = if sets.len() == 1 { 1.0 } else { 1.5 - 0.9 * rank as f64 / (sets.len() - 1) as f64 };
        Layer::new(&sets[index].0, Scale::flat(one_of(index, sets.len())), weight)
            .with_sets(plane, &[(0.0, sets[index].1)])
    });
    [background(plane)].into_iter().chain(layers).collect()
}

/// The field in full colour on a set, and faded elsewhere. The scale spans the values on the set.
fn of_set_on_field(plane: &Plane, field: &Field, name: &str, set: &Subset, view: &View) -> Result<Vec<Layer>> {
    let all = Pieces::of_field(plane, field)?;
    let own = all.within(plane, set, field.vertex_values());
    let mut on_set = Layer { weight: 1.15, ..of_pieces(plane, field, &own, |vertex| set.contains(vertex)) };
    if field.kind() == Kind::Heights {
        on_set.scale = Scale::deep_heights(on_set.shown());
    }
    on_set.scale.recolour(view.colours()?);
    let faded = Layer {
        name: String::new(),
        scale: on_set.scale.faded(),
        weight: 0.6,
        ..of_pieces(plane, field, &all, |_| true)
    };
    let entry = Layer::entry(&format!("faded outside the {name}"), faded.scale.colours[faded.scale.colours.len() / 8]);
    Ok(vec![faded, on_set, entry])
}

fn of_growth(plane: &Plane, name: &str, stages: &[(f64, &Subset)]) -> Layer {
    let mut times = Vec::from_iter(stages.iter().map(|stage| stage.0));
    times.sort_by(f64::total_cmp);
    times.dedup();
    if times.len() > MOST_LEVELS {
        return Layer::new(name, Scale::ordered(times.into_iter()), 1.0).with_sets(plane, stages);
    }
    let place = |time: f64| times.partition_point(|&own| own < time) as f64;
    let stages = Vec::from_iter(stages.iter().map(|&(time, set)| (place(time), set)));
    Layer::new(name, Scale::levels(&times), 1.0).with_sets(plane, &stages)
}

fn of_conditional_mean(plane: &Plane, mean: &ConditionalMean) -> Result<Layer> {
    let values = mean.vertex_values()?;
    let pieces = Pieces::new(plane, |points| points.iter().map(|&point| mean.at(point)).collect())?;
    let mut layer = Layer::new("conditional mean", Scale::angles(), 1.0)
        .with_vertices(plane, |vertex| values[vertex])
        .with_pieces(plane, &pieces);
    layer.scale = Scale::heights(layer.shown());
    Ok(layer)
}

/// Each half of an edge has the colour of its vertex, since nothing is known in between.
fn of_values(plane: &Plane, name: &str, values: &[f64]) -> Result<Layer> {
    let (given, needed) = (values.len(), plane.graph.uncut().vertex_count());
    ensure!(given == needed || given == plane.graph.vertex_count(), "there are {given} values for {needed} vertices");
    let finite = || values.iter().copied().filter(|value| value.is_finite());
    let low = finite().fold(0.0, f64::min);
    let high = finite().fold(0.0, f64::max);
    let has_both_signs = -low > 0.25 * high && high > -0.25 * low;
    let scale = if has_both_signs { Scale::heights(finite()) } else { Scale::ordered(finite()) };
    let shown = |vertex: usize| values.get(vertex).copied().filter(|value| value.is_finite()).unwrap_or(f64::NAN);
    let halves = |edge| [[0.0, 0.5], [0.5, 1.0]].into_iter().zip(plane.graph.ends(edge).map(shown));
    Ok(Layer { dot: 1.6, ..Layer::new(name, scale, 1.2) }.with_vertices(plane, shown).with_cables(plane, halves))
}
