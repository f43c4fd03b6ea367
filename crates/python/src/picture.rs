//! Pictures, and the layers and curves that they are drawn from.

use crate::arrays::{Array, copied, pairs};
use crate::field::Field;
use crate::graph::{Graph, pass};
use crate::scan::parsed;
use crate::set::{Clusters, ConditionalMean, Set};
use crate::work::{Cost, OrRaise, work};
use cablefield::{ChainOptions, Plot, Result, Scene, Subject, Subset, View};
use cablefield_output::{Layer, Rgb, check_destination};
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

/// The choices of a picture, as the Python half has checked them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Choices<'py> {
    title: String,
    size: Option<usize>,
    slice: Option<String>,
    positions: Option<PyReadonlyArray2<'py, f64>>,
    vortices: bool,
    /// The pictures that a pickle of 0.1.0 draws again have none.
    #[pyo3(default)]
    colour_map: Option<String>,
}

impl Choices<'_> {
    fn view(self) -> PyResult<View> {
        let Self { title, size, slice, positions, vortices, colour_map } = self;
        let positions = positions.as_ref().map(pairs).transpose()?;
        Ok(View { title, size, slice, positions, vortices, colour_map })
    }
}

/// A plot, scenes side by side, or the one above the others.
struct Source {
    plot: Option<(Plot, View)>,
    scenes: Vec<Scene>,
}

#[pyclass(frozen, module = "cablefield._core")]
pub struct Picture(Arc<Source>);

/// A layer's name, colours, their range, ticks, weight and dot, and its segments, values, points, their values and image.
type LayerParts<'py> = (String, Vec<Rgb>, [f64; 2], Vec<(f64, String)>, f64, f64, [Array<'py>; 4], Array<'py, f32>);

/// A scene's title, bounds, aspect, line width and layers.
type SceneParts<'py> = (String, [[f64; 2]; 2], f64, Option<[usize; 2]>, f64, Vec<LayerParts<'py>>);

/// A panel's two axes, its categories, whether it is a power law, and each curve's name, colour, style and points.
type PanelParts<'py> = (String, String, Vec<String>, bool, Vec<(String, Rgb, String, Array<'py>)>);

impl Picture {
    fn of(subject: Subject, view: &View) -> Result<Self> {
        Ok(Self::row(vec![Scene::new(subject, view)?]))
    }

    fn row(scenes: Vec<Scene>) -> Self {
        Self(Arc::new(Source { plot: None, scenes }))
    }

    fn plot(plot: Plot, view: View) -> Result<Self> {
        Self::page(plot, view, Vec::new())
    }

    fn page(plot: Plot, view: View, scenes: Vec<Scene>) -> Result<Self> {
        view.check_size()?;
        Ok(Self(Arc::new(Source { plot: Some((plot, view)), scenes })))
    }

    fn drawn<T: Send + 'static>(
        &self,
        py: Python,
        job: impl FnOnce(cablefield::Picture) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let source = self.0.clone();
        work(py, Cost::UNBOUNDED, move |_| {
            let scenes = cablefield::Picture::row(&source.scenes);
            match &source.plot {
                Some((plot, view)) => job(plot.picture(view)?.above(scenes)),
                None => job(scenes),
            }
        })
    }
}

fn shared(sets: &[Bound<Set>]) -> Vec<Arc<cablefield::Set>> {
    sets.iter().map(|set| set.get().0.clone()).collect()
}

fn named<'a, N: Clone>(names: &[N], sets: &'a [Arc<cablefield::Set>]) -> Vec<(N, &'a Subset)> {
    names.iter().cloned().zip(sets.iter().map(|set| &***set)).collect()
}

/// A field with named sets; or with a `path`, its values along that.
pub fn of_field(
    py: Python,
    field: &Field,
    choices: Choices,
    path: Vec<usize>,
    names: Vec<String>,
    sets: Vec<Bound<Set>>,
) -> PyResult<Picture> {
    let view = choices.view()?;
    let sets = shared(&sets);
    field.ask(py, Cost::UNBOUNDED, move |field, _| match named(&names, &sets) {
        sets if path.is_empty() => Picture::of(Subject::Sets(Some(field), &sets), &view),
        sets => Picture::plot(Plot::path(field, &path, &sets)?, view),
    })
}

pub fn of_clusters(py: Python, clusters: &Clusters, choices: Choices) -> PyResult<Picture> {
    let view = choices.view()?;
    let own = clusters.clusters.clone();
    clusters.field.ask(py, Cost::UNBOUNDED, move |field, _| Picture::of(Subject::Clusters(field, &own), &view))
}

pub fn of_conditional_mean(py: Python, given: &ConditionalMean, choices: Choices) -> PyResult<Picture> {
    let view = choices.view()?;
    let mean = given.mean.clone();
    given.field.ask(py, Cost::UNBOUNDED, move |_, _| Picture::of(Subject::ConditionalMean(&mean), &view))
}

pub fn of_holes(py: Python, holes: Arc<cablefield::Holes>, choices: Choices) -> PyResult<Picture> {
    let view = choices.view()?;
    work(py, Cost::UNBOUNDED, move |_| Picture::of(Subject::Holes(&holes), &view))
}

#[pymethods]
impl Picture {
    #[staticmethod]
    fn of_graph(
        py: Python,
        graph: &Graph,
        choices: Choices,
        name: String,
        values: Option<PyReadonlyArray1<f64>>,
    ) -> PyResult<Self> {
        let graph = graph.0.clone();
        let view = choices.view()?;
        let values = values.as_ref().map(copied).transpose()?;
        work(py, pass(&graph, 1e4), move |_| match &values {
            Some(values) => Self::of(Subject::Values(&graph, &name, values), &view),
            None => Self::of(Subject::Graph(&graph), &view),
        })
    }

    #[staticmethod]
    fn of_parts(py: Python, field: &Field, choices: Choices) -> PyResult<Self> {
        let view = choices.view()?;
        field.ask(py, Cost::UNBOUNDED, move |field, _| Ok(Self::row(Scene::parts(field, &view)?.into())))
    }

    #[staticmethod]
    fn of_sets(py: Python, choices: Choices, names: Vec<String>, sets: Vec<Bound<Set>>) -> PyResult<Self> {
        let view = choices.view()?;
        let sets = shared(&sets);
        work(py, Cost::UNBOUNDED, move |_| Self::of(Subject::Sets(None, &named(&names, &sets)), &view))
    }

    #[staticmethod]
    fn of_growth(py: Python, choices: Choices, name: String, times: Vec<f64>, sets: Vec<Bound<Set>>) -> PyResult<Self> {
        let view = choices.view()?;
        let sets = shared(&sets);
        work(py, Cost::UNBOUNDED, move |_| Self::of(Subject::Growth(&name, &named(&times, &sets)), &view))
    }

    #[staticmethod]
    fn of_runs(choices: Choices, runs: &str) -> PyResult<Self> {
        let view = choices.view()?;
        Plot::runs(&parsed::<Vec<_>>(runs)?).and_then(|plot| Self::plot(plot, view)).or_raise()
    }

    #[staticmethod]
    fn of_crossings(choices: Choices, found: &str) -> PyResult<Self> {
        let view = choices.view()?;
        Plot::crossings(&parsed(found)?).and_then(|plot| Self::plot(plot, view)).or_raise()
    }

    /// Its sets are drawn if it is given the graph, with the update and the warm-up of its chains.
    #[staticmethod]
    fn of_analogy(
        py: Python,
        choices: Choices,
        rows: &str,
        source: Option<(Bound<Graph>, String, Option<u64>)>,
    ) -> PyResult<Self> {
        let view = choices.view()?;
        let rows: Vec<_> = parsed(rows)?;
        let source = source.map(|(graph, update, warmup)| (graph.get().0.clone(), update, warmup));
        work(py, Cost::UNBOUNDED, move |stop| {
            let scenes = match source {
                Some((graph, update, warmup)) => Scene::analogy(
                    &graph,
                    &rows,
                    &ChainOptions { update: update.parse()?, warmup, stop: stop.clone() },
                )?,
                None => Vec::new(),
            };
            Self::page(Plot::analogy(&rows)?, view, scenes)
        })
    }

    /// The bytes of a PNG file, and the size to show it at.
    fn png(&self, py: Python) -> PyResult<(Vec<u8>, [usize; 2])> {
        self.drawn(py, |picture| Ok((picture.png()?, picture.size())))
    }

    fn svg(&self, py: Python) -> PyResult<String> {
        self.drawn(py, |picture| picture.svg())
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        check_destination(&path, &cablefield::Picture::EXTENSIONS).or_raise()?;
        self.drawn(py, move |picture| picture.write(&path))
    }

    fn scenes<'py>(&self, py: Python<'py>) -> Vec<SceneParts<'py>> {
        let parts = |Layer { name, scale, weight, dot, segments, values, points, point_values, image }: Layer| {
            let arrays = [segments.into_flattened().into_flattened(), values, points.into_flattened(), point_values];
            (
                name,
                scale.colours,
                scale.range,
                scale.ticks,
                weight,
                dot,
                arrays.map(|array| array.into_pyarray(py)),
                image.into_pyarray(py),
            )
        };
        let scene_parts = |scene: &Scene| {
            let layers = scene.layers.iter().cloned().map(parts).collect();
            (scene.title.clone(), scene.bounds, scene.aspect, scene.grid, scene.line_width(), layers)
        };
        self.0.scenes.iter().map(scene_parts).collect()
    }

    fn panels<'py>(&self, py: Python<'py>) -> Vec<PanelParts<'py>> {
        let Some((plot, _)) = &self.0.plot else { return Vec::new() };
        let parts = |panel: cablefield_output::Panel| {
            let curves = panel.curves.into_iter();
            let curves = curves.map(|own| {
                (own.name, own.colour, format!("{:?}", own.style), own.points.into_flattened().into_pyarray(py))
            });
            (panel.x_name, panel.y_name, panel.categories, panel.is_power_law, curves.collect())
        };
        plot.panels.iter().cloned().map(parts).collect()
    }
}
