//! A field as a file. `docs/saved-fields.md` describes the format.
//!
//! The file holds what the field has revealed as data, so its answers rest on no random stream and on no version.

mod archive;
mod field;
mod graph;
pub mod parts;
mod path;
mod tables;
mod traffic;

use crate::Field;
use archive::{Reader, Writer};
use cablefield_graph::Graph;
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Error, Result, ensure, invalid, memory};
use cablefield_sample::{Model, ModelSpec};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use tables::Numbering;

const CONTENT: &str = "field";

#[derive(Serialize, Deserialize)]
struct Header {
    model: ModelSpec,
    /// Whether the model rests on a function or a space that no file can hold.
    own_model: bool,
    graph: graph::Shape,
    paths: Vec<path::Header>,
    field: field::Header,
    notes: Value,
}

impl Field {
    /// Writes it to a `.npz` file, whole or not at all, with its model, its graph and all that it has revealed.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
    /// use cablefield::{Field, Gff, Graph, Sample};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let file = folder.path().join("field.npz");
    /// let field = Gff::new(&Graph::named("box:17x17")?, 1.0)?.sample(1)?;
    /// let length = field.first_passage_set(-0.5)?.length();
    /// field.save(&file)?;
    /// assert_eq!(Field::load(&file)?.first_passage_set(-0.5)?.length(), length);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        save(self, path.as_ref(), Value::Null)
    }

    /// The field that was [saved](Field::save). It gives the same answers to all that it had been asked, on any machine
    /// and in any later version, and can be explored further. Ask it for its sets again: it refuses the original's.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        load(path.as_ref(), None).map(|(field, _)| field)
    }

    /// As [`Field::load`], for a field of this `model`, which may rest on a function or a space of your own.
    pub fn load_with(path: impl AsRef<Path>, model: &dyn Model) -> Result<Self> {
        load(path.as_ref(), Some(model)).map(|(field, _)| field)
    }
}

/// As [`Field::save`], with `notes` that [`load`] gives back.
pub fn save(field: &Field, file: &Path, notes: Value) -> Result<()> {
    let is_npz = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"));
    ensure!(is_npz, "cannot write {}: end its name in .npz", file.display());
    let bytes = catch(|| to_bytes(field, notes))?;
    cablefield_files::write_atomically(file, |out| out.write_all(&bytes))
}

/// As [`Field::load`] or [`Field::load_with`], with the notes that it was saved with.
pub fn load(file: &Path, model: Option<&dyn Model>) -> Result<(Field, Value)> {
    let unread = |cause| Error::Io(format!("cannot read {}: {cause}", file.display()));
    memory::require(3.0 * file.metadata().map_err(unread)?.len() as f64, file.display())?;
    let bytes = std::fs::read(file).map_err(unread)?;
    catch(|| from_bytes(&bytes, model)).map_err(|error| error.within(file.display()))
}

fn to_bytes(field: &Field, notes: Value) -> Result<Vec<u8>> {
    let paths = field.makeup().paths();
    memory::require(16.0 * field.vertices.spins.len() as f64 * paths.len() as f64, "saving this field")?;
    let mut out = Writer::new();
    let numbering = Numbering::new(field.graph());
    path::write_spins(&mut out, "values", &field.vertices)?;
    let mut headers = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        if !Arc::ptr_eq(&path.vertices().spins, &field.vertices.spins) {
            path::write_spins(&mut out, &format!("path{index}/values"), path.vertices())?;
        }
        headers.push(path::write(&mut out, &format!("path{index}"), &numbering, &**path)?);
    }
    let header = Header {
        model: described(&*field.model),
        own_model: field.model.spec().is_none(),
        graph: graph::write(&mut out, field.graph())?,
        paths: headers,
        field: field::write(&mut out, &numbering, field, &paths)?,
        notes,
    };
    out.finish(CONTENT, header)
}

/// As much of a model as a file can hold.
fn described(model: &dyn Model) -> ModelSpec {
    model.spec().unwrap_or_else(|| ModelSpec::new(model.name(), model.beta()))
}

fn from_bytes(bytes: &[u8], model: Option<&dyn Model>) -> Result<(Field, Value)> {
    let (mut source, header): (_, Header) = Reader::open(bytes, CONTENT)?;
    let graph = graph::read(&mut source, header.graph)?;
    let model = match model {
        Some(model) => checked(model, &header.model, &graph)?,
        None if header.own_model => {
            return Err(invalid!(
                "its model rests on a function or a space of your own: give that model to Field::load_with"
            ));
        }
        None => header.model.on(&graph)?.into(),
    };
    let vertices = path::read_spins(&mut source, "values", &*model)?;
    let mut paths = Vec::new();
    for (index, own) in header.paths.iter().enumerate() {
        let name = format!("path{index}/values");
        let vertices =
            if source.has(&name) { path::read_spins(&mut source, &name, &*model)? } else { vertices.clone() };
        paths.push(path::read(&mut source, &format!("path{index}"), own, &*model, vertices)?);
    }
    Ok((field::read(&mut source, &header.field, model, vertices, &paths)?, header.notes))
}

/// A model that was given, unless it differs from what the file says.
fn checked(model: &dyn Model, saved: &ModelSpec, graph: &Graph) -> Result<Arc<dyn Model>> {
    ensure!(described(model) == *saved, "it holds a field of another model: {} at beta {}", saved.model, saved.beta);
    ensure!(
        model.graph().fingerprint_with_boundary() == graph.fingerprint_with_boundary(),
        "it holds a field on another graph"
    );
    Ok(model.shared())
}
