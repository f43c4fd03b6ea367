//! The one field that `sample` and `explore` are about: drawn or loaded, and perhaps saved.

use super::about::About;
use super::effort::UPDATE_HELP;
use super::input::{GRAPH_HELP, Reading, check_apart};
use super::model::ModelOptions;
use super::printer::Printer;
use super::{Common, values};
use crate::{ChainOptions, Field, Graph, Model, ModelSpec, Result, Sample, Update};
use cablefield_explore::saved;
use cablefield_numerics::ensure;
use clap::Args;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The options of the commands that are about one field.
#[derive(Args)]
#[command(mut_arg("model", |model| model.required(false).required_unless_present("field")))]
pub(super) struct OneField {
    #[command(flatten)]
    model: ModelOptions,
    #[arg(long, help = GRAPH_HELP, required_unless_present = "field")]
    graph: Option<String>,
    /// The inverse temperature: an edge lasts its length over beta
    #[arg(long, default_value = "1", value_parser = values::number)]
    beta: f64,
    /// Sweeps of a Markov chain before the field; unless given, as many as it takes to forget the start
    #[arg(long, value_name = "N", value_parser = values::count)]
    warmup: Option<u64>,
    #[arg(long, default_value = "auto", help = UPDATE_HELP)]
    update: Update,
    /// Go on with a saved field, which brings its model and its graph
    #[arg(long, value_name = "FILE", conflicts_with_all = ["graph", "beta", "warmup", "update", "Reading"])]
    field: Option<PathBuf>,
    /// Save the field as .npz, with all that it has revealed
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// loops, at intensity 0.5: go on with the free field whose sign clusters are the soup's clusters
    #[arg(long)]
    free_field: bool,
}

/// Where the field comes from. A new one is not drawn until the other options have been checked.
pub(super) struct Source {
    pub model: Arc<dyn Model>,
    /// The graph, before the model pinned any vertex.
    pub graph: Graph,
    /// The seed of what this command draws: the field, unless it is loaded, and a resampled one.
    pub seed: u64,
    loaded: Option<Field>,
    chain: ChainOptions,
    /// What a saved field says of itself: its seed, and the name of its graph.
    notes: Value,
}

impl OneField {
    /// Reads what the options name. The command writes `further` files, beside those of `--out` and `--save`.
    pub fn open(&self, reading: &Reading, common: &Common, further: &[Option<&PathBuf>]) -> Result<Source> {
        let source = self.open_as_named(reading, common, further)?;
        if !self.free_field {
            return Ok(source);
        }
        let field = source.field()?.free_field(0).map_err(|error| error.within("--free-field"))?;
        Ok(Source { model: field.model().clone(), loaded: Some(field), ..source })
    }

    fn open_as_named(&self, reading: &Reading, common: &Common, further: &[Option<&PathBuf>]) -> Result<Source> {
        let (coordinates, picture) = common.picture.files();
        let outputs = [&[common.out.as_ref(), picture, self.save.as_ref()], further].concat();
        check_apart(&[self.model.inputs(), [self.field.as_deref(), coordinates]].concat(), &outputs)?;
        if let Some(path) = &self.save {
            cablefield_output::check_destination(path, &["npz"])?;
        }
        let spec = self.model.spec(self.beta)?;
        if let Some(path) = &self.field {
            return Source::load(path, &spec, common);
        }
        let name = self.graph.as_deref().unwrap_or_default();
        let graph = reading.open(name, &outputs)?;
        let seed = common.seed();
        let is_family = !Path::new(name).exists();
        let mut notes = json!({"seed": seed, "graph": name, "generated": is_family && !reading.changes_lengths()});
        if is_family {
            notes["labels"] = "numbers".into();
        }
        let chain = ChainOptions { update: self.update, warmup: self.warmup, ..ChainOptions::default() };
        Ok(Source { model: spec.on(&graph)?.into(), graph, seed, loaded: None, chain, notes })
    }

    /// Saves the field, if that was asked for. It comes last, since pictures and tables ask questions too.
    pub fn save(&self, source: &Source, field: &Field) -> Result<()> {
        self.save.as_ref().map_or(Ok(()), |path| saved::save(field, path, source.notes.clone()))
    }
}

impl Source {
    /// The field in a file. What the options say of the model is `given`.
    fn load(path: &Path, given: &ModelSpec, common: &Common) -> Result<Self> {
        ensure!(
            *given == ModelSpec::new(&given.model, given.beta),
            "a saved field brings its model, so --field takes no parameters of one"
        );
        let (field, notes) = saved::load(path, None)?;
        let name = field.model().name();
        ensure!(
            given.model.is_empty() || given.model == name,
            "{} holds a field of the model {name}, not {}",
            path.display(),
            given.model
        );
        let seed = common.seed.or(notes["seed"].as_u64()).unwrap_or_else(|| common.seed());
        Ok(Self {
            model: field.model().clone(),
            graph: field.graph().clone(),
            seed,
            loaded: Some(field),
            chain: ChainOptions::default(),
            notes,
        })
    }

    /// Tells a reader of the field, and returns the same for a line of JSON.
    pub fn introduce(&self, printer: &Printer) -> Value {
        let about = About::new(&*self.model, &self.graph, self.notes["graph"].as_str().unwrap_or("a saved graph"));
        about.introduce(self.seed, printer);
        let mut record = serde_json::json!(about);
        record["seed"] = self.seed.into();
        record
    }

    pub fn field(&self) -> Result<Field> {
        match &self.loaded {
            Some(field) => Ok(field.clone()),
            None => self.model.sample_with(self.seed, &self.chain),
        }
    }
}
