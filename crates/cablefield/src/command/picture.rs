//! `--out` as a picture. Drawing asks a field questions, so each command draws last, when its numbers are settled.

use super::input;
use crate::{
    Analogy, ChainOptions, Clusters, ConditionalMean, EntryLevels, Field, Graph, Holes, Model, Picture, Plot, Point,
    Result, Run, Scene, Set, Subject, Subset, Vertex, View,
};
use cablefield_numerics::{ensure, invalid};
use cablefield_output::check_destination;
use clap::Args;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// From this many levels on, first passage sets get a colour bar in place of a legend.
const MANY_LEVELS: usize = 5;

#[derive(Args, Default, PartialEq)]
#[group(id = "picture")]
#[command(next_help_heading = "Pictures, with --out FILE.png or FILE.svg")]
pub(super) struct Options {
    /// Pixels along the longer side of the graph, or across a plot; with 12 to an edge, a lattice shows its cables
    #[arg(long, global = true, value_name = "PIXELS")]
    size: Option<usize>,
    /// The title; '' for none
    #[arg(long, global = true, value_name = "TEXT")]
    title: Option<String>,
    /// The plane of a lattice to draw, like :,:,32; the middle one unless given
    #[arg(long, global = true, value_name = "PLANE")]
    slice: Option<String>,
    /// Where to draw the vertices: a CSV file of label,x,y
    #[arg(long, global = true, value_name = "FILE")]
    coordinates: Option<PathBuf>,
    /// Mark the faces that a field of angles winds around
    #[arg(long, global = true)]
    vortices: bool,
    /// The colours of the field or of a map, like magma or RdBu_r; sinebow suits angles
    #[arg(long, global = true, value_name = "NAME", aliases = ["colormap", "cmap"])]
    colour_map: Option<String>,
    /// Plot the field along the shortest path through these vertices
    #[arg(long, global = true, num_args = 2.., value_name = "VERTEX")]
    path: Vec<String>,
    #[arg(skip)]
    out: Option<PathBuf>,
}

/// A picture of a graph that is due, checked against the graph before any field is drawn.
pub(super) struct Drawing<'a> {
    options: &'a Options,
    out: &'a Path,
    view: View,
    path: Vec<Vertex>,
}

impl Options {
    /// Takes `--out` if it is a picture, so that no table is written there.
    pub fn claim(&mut self, out: &mut Option<PathBuf>, can_draw: bool) -> Result<()> {
        let is_picture = |path: &mut PathBuf| {
            path.extension().is_some_and(|own| Picture::EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
        };
        self.out = out.take_if(|path| can_draw && is_picture(path));
        ensure!(
            self.out.is_some() || *self == Self::default(),
            "--size, --title, --slice, --coordinates, --vortices, --colour-map and --path are for a picture: add --out FILE.png"
        );
        if let Some(path) = &self.out {
            check_destination(path, &Picture::EXTENSIONS)?;
        }
        self.view("").check_size()
    }

    /// The file of coordinates that it reads, and the picture that it writes.
    pub fn files(&self) -> (Option<&Path>, Option<&PathBuf>) {
        (self.coordinates.as_deref(), self.out.as_ref())
    }

    fn view(&self, title: &str) -> View {
        let title = self.title.as_deref().unwrap_or(title).to_string();
        let slice = self.slice.clone();
        let colour_map = self.colour_map.clone();
        View { title, size: self.size, slice, positions: None, vortices: self.vortices, colour_map }
    }

    /// The picture of this graph, if one was asked for.
    pub fn on(&self, graph: &Graph) -> Result<Option<Drawing<'_>>> {
        let Some(out) = &self.out else { return Ok(None) };
        let positions = self.coordinates.as_ref().map(|path| crate::read_positions(path, graph)).transpose()?;
        let vertex = |text: &String| match input::point(graph, "--path", text)? {
            Point::Vertex(vertex) => Ok(vertex),
            Point::Inside { .. } => Err(invalid!("--path goes through vertices, and '{text}' is inside an edge")),
        };
        let view = View { positions, ..self.view("") };
        let path = self.path.iter().map(vertex).collect::<Result<Vec<_>>>()?;
        if path.is_empty() {
            view.check(graph)?;
        } else {
            self.refuse_plane("--path")?;
        }
        Ok(Some(Drawing { options: self, out, view, path }))
    }

    fn refuse_plane(&self, what: &str) -> Result<()> {
        let is_unused =
            self.slice.is_none() && self.coordinates.is_none() && !self.vortices && self.colour_map.is_none();
        ensure!(is_unused, "{what} makes a plot, which has no --slice, --coordinates, --colour-map or --vortices");
        Ok(())
    }

    /// Fails, before the work is done, if the options do not suit the maps on this graph, or with none a plot.
    pub fn check_results(&self, maps: Option<&Graph>) -> Result<()> {
        ensure!(
            self.path.is_empty() && !self.vortices,
            "--path and --vortices are for the one field of sample or explore"
        );
        maps.map_or_else(|| self.refuse_plane("this"), |graph| self.on(graph).map(drop))
    }

    /// Draws a plot, if a picture was asked for.
    pub fn plot(&self, plot: impl FnOnce() -> Result<Plot>) -> Result<()> {
        let Some(out) = &self.out else { return Ok(()) };
        let plot = plot()?;
        let view = self.view(&plot.title);
        Plot { title: String::new(), ..plot }.picture(&view)?.write(out)
    }

    /// Draws runs, if a picture was asked for: the maps of the first if their graph is given, and else a plot.
    pub fn runs(&self, runs: &[(String, Run)], maps: Option<&Graph>) -> Result<()> {
        if let (Some(graph), [(name, run), ..]) = (maps, runs)
            && let Some(drawing) = self.on(graph)?
        {
            let view = drawing.titled(&heading(&run.model, name, run.beta));
            return Picture::maps(graph, run, &view)?.write(drawing.out);
        }
        self.plot(|| Plot::runs(runs))
    }

    /// Draws the page of the analogy on the graph with this name, if a picture was asked for.
    pub fn analogy(&self, rows: &[Analogy], graph: &Graph, name: &str, chain: &ChainOptions) -> Result<()> {
        let Some(out) = &self.out else { return Ok(()) };
        let plot = Plot::analogy(rows)?;
        let view = self.view(&format!("{} on {}", plot.title, file_name(name)));
        let sets = Picture::row(&Scene::analogy(graph, rows, chain)?);
        Plot { title: String::new(), ..plot }.picture(&view)?.above(sets).write(out)
    }
}

fn file_name(graph: &str) -> std::borrow::Cow<'_, str> {
    Path::new(graph).file_name().map_or(graph.into(), |name| name.to_string_lossy())
}

fn heading(model: &str, graph: &str, beta: f64) -> String {
    format!("{model} on {}, β = {beta}", file_name(graph))
}

fn field_heading(field: &Field, about: &Value) -> String {
    let text = |key: &str| about[key].as_str().unwrap_or_default();
    format!("{}, seed {}", heading(text("model"), text("graph"), field.beta()), about["seed"])
}

/// What to call the set with this summary.
fn set_name(summary: &Value) -> String {
    super::explore::prose::set_name(summary).replace(" -", " −").replace("(-", "(−")
}

/// What `explore` found.
#[derive(Default)]
pub(super) struct Explored<'a> {
    pub sets: &'a [Set],
    pub clusters: Option<&'a Clusters>,
    pub levels: Option<&'a EntryLevels>,
    pub holes: Option<&'a Holes>,
    pub mean: Option<ConditionalMean>,
    /// Fields to draw beside the first, with their names.
    pub others: Vec<(&'static str, Field)>,
}

impl Explored<'_> {
    /// If the sets are stages of a growth: what it is measured in, and each stage with its time, the earliest first.
    fn growth(&self, summaries: &[Value]) -> Option<(&'static str, Vec<(f64, &Subset)>)> {
        let all = |key: &str| summaries.iter().map(|set| set[key].as_f64()).collect::<Option<Vec<f64>>>();
        let are_many_levels =
            summaries.len() >= MANY_LEVELS && summaries.iter().all(|set| set["kind"] == "first_passage");
        let (name, times) = match (all("within"), all("step")) {
            (Some(distances), _) if distances.iter().any(|&own| own != distances[0]) => ("distance", distances),
            (_, Some(steps)) => ("step", steps),
            _ if are_many_levels => ("level", all("level")?),
            _ => return None,
        };
        let mut stages: Vec<(f64, &Subset)> = times.into_iter().zip(self.sets.iter().map(|set| &**set)).collect();
        stages.sort_by(|a, b| if name == "level" { b.0.total_cmp(&a.0) } else { a.0.total_cmp(&b.0) });
        (!stages.is_empty()).then_some((name, stages))
    }
}

impl Drawing<'_> {
    fn titled(&self, title: &str) -> View {
        View { title: self.options.view(title).title, ..self.view.clone() }
    }

    pub fn graph(&self, graph: &Graph, name: &str) -> Result<()> {
        ensure!(self.path.is_empty(), "--path is for the field of sample or explore");
        Scene::new(Subject::Graph(graph), &self.titled(&file_name(name)))?.picture().write(self.out)
    }

    pub fn field(&self, field: &Field, about: &Value) -> Result<()> {
        self.explored(field, &Explored::default(), about)
    }

    /// Fails, before a field is drawn, unless this model's can be shown in parts.
    pub fn check_parts(&self, model: &dyn Model) -> Result<()> {
        ensure!(self.path.is_empty(), "--parts draws the whole graph, so it takes no --path");
        cablefield_explore::check_spin_wave(model).map_err(|error| error.within("a picture of --parts"))
    }

    pub fn parts(&self, field: &Field, about: &Value) -> Result<()> {
        Picture::row(&Scene::parts(field, &self.titled(&field_heading(field, about)))?).write(self.out)
    }

    /// Sets, levels, clusters and further fields go side by side.
    pub fn explored(&self, field: &Field, found: &Explored, about: &Value) -> Result<()> {
        let about_field = field_heading(field, about);
        let summaries = about["sets"].as_array().map_or(&[][..], Vec::as_slice);
        let mut named: Vec<(String, &Subset)> =
            summaries.iter().map(set_name).zip(found.sets.iter().map(|set| &**set)).collect();
        if !self.path.is_empty() {
            // Of the stages of a growth, the last.
            named = named.chunk_by(|a, b| a.0 == b.0).map(|stages| stages[stages.len() - 1].clone()).collect();
            return Plot::path(field, &self.path, &named)?.picture(&self.titled(&about_field))?.write(self.out);
        }
        let growth = found.growth(summaries);
        let mut subjects = Vec::new();
        match &growth {
            Some((name @ "level", stages)) => {
                subjects.push(("First passage sets: ".to_string(), Subject::Growth(name, stages)))
            }
            Some((name, stages)) => {
                let is_one = named.iter().all(|set| set.0 == named[0].0);
                let what = if is_one { format!("Growth of the {}: ", named[0].0) } else { "Growth: ".to_string() };
                subjects.push((what, Subject::Growth(name, stages)));
            }
            None if named.is_empty() && field.loops().is_ok() => subjects.push((String::new(), Subject::Field(field))),
            None if named.is_empty() && (found.clusters.is_some() || found.levels.is_some()) => {}
            None => subjects.push((String::new(), Subject::Sets(Some(field), &named))),
        }
        if let Some(levels) = found.levels {
            let subject = Subject::Values(field.graph(), "level", levels.vertex_values());
            subjects.push(("First passage levels: ".to_string(), subject));
        }
        subjects.extend(found.clusters.map(|clusters| ("Clusters: ".to_string(), Subject::Clusters(field, clusters))));
        subjects.extend(found.holes.map(|holes| ("Holes: ".to_string(), Subject::Holes(holes))));
        subjects
            .extend(found.mean.as_ref().map(|mean| ("Conditional mean: ".to_string(), Subject::ConditionalMean(mean))));
        let last = &named[named.len().saturating_sub(1)..];
        subjects
            .extend(found.others.iter().map(|(name, other)| (format!("{name}: "), Subject::Sets(Some(other), last))));
        let scene = |(what, subject)| Scene::new(subject, &self.titled(&format!("{what}{about_field}")));
        Picture::row(&subjects.into_iter().map(scene).collect::<Result<Vec<_>>>()?).write(self.out)
    }
}
