//! NumPy's .npz, CSV and JSON.

use crate::{Column, Document, Table};
use cablefield_files::{escape_cell, write_atomically};
use cablefield_numerics::{Error, Result, ensure, invalid};
use npyz::WriterBuilder;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

/// A format for tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An array `TABLE_COLUMN` for each column, and `about` as JSON text.
    Npz,
    /// The rows of the main tables.
    Csv,
    /// `about`, with an object of columns for each table.
    Json,
}

/// Fails unless `path` has one of these extensions and is in a folder that exists, so that no work is done in vain.
/// Returns the index of the extension.
pub fn check_destination(path: &Path, extensions: &[&str]) -> Result<usize> {
    let found = extensions.iter().position(|known| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known)));
    let index = found
        .ok_or_else(|| invalid!("cannot write {}: end its name in .{}", path.display(), extensions.join(" or .")))?;
    ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
    match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => {
            Err(Error::Io(format!("cannot write {}: there is no folder {}", path.display(), folder.display())))
        }
        None => Ok(index),
    }
}

impl Format {
    /// The format that a path's extension picks.
    pub fn of(path: &Path) -> Result<Self> {
        Ok([Self::Npz, Self::Csv, Self::Json][check_destination(path, &["npz", "csv", "json"])?])
    }
}

impl Document<'_> {
    /// Writes it, whole or not at all.
    pub fn write(&self, path: &Path) -> Result<()> {
        let format = Format::of(path)?;
        write_atomically(path, |out| match format {
            Format::Npz => self.npz(out),
            Format::Csv => self.csv(out),
            Format::Json => self.json(out),
        })
    }

    fn npz(&self, out: impl Write + Seek) -> io::Result<()> {
        let mut archive = zip::ZipWriter::new(out);
        let about = Table::new("", [("about", Column::Text(vec![self.about.to_string()]))]);
        for table in self.tables.iter().chain(&self.extras).chain([&about]) {
            let flat = if table.name.is_empty() { vec![] } else { vec![table.rows()] };
            let shape: Vec<u64> = table.lattice_shape().unwrap_or(&flat).iter().map(|&side| side as u64).collect();
            for (name, column) in table.listed_columns() {
                let options = zip::write::SimpleFileOptions::default().large_file(table.rows() > 1 << 22);
                archive.start_file(format!("{}_{name}.npy", table.name).trim_start_matches('_'), options)?;
                let mut out = BufWriter::with_capacity(1 << 16, &mut archive);
                match column {
                    Column::Real(values) => npy(&mut out, "<f8", &shape, values.iter())?,
                    Column::Whole(values) => npy(&mut out, "<i8", &shape, values.iter())?,
                    _ => {
                        let texts = column.texts();
                        let width = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0).max(1);
                        npy(&mut out, &format!("<U{width}"), &shape, texts.iter().map(String::as_str))?;
                    }
                }
                out.flush()?;
            }
        }
        Ok(archive.finish().map(drop)?)
    }

    /// Several tables share one header, with a first column that says which a row is from.
    fn csv(&self, out: impl Write) -> io::Result<()> {
        let (mut out, several) = (csv::Writer::from_writer(out), self.tables.len() > 1);
        let mut header: Vec<&str> = Vec::new();
        for (name, _) in self.tables.iter().flat_map(|table| &table.columns) {
            header.extend((!header.contains(&name.as_str())).then_some(name.as_str()));
        }
        out.write_record(several.then_some(&"table").into_iter().chain(&header))?;
        let mut number = Vec::new();
        for table in &self.tables {
            let columns: Vec<_> =
                header.iter().map(|name| table.columns.iter().find(|column| column.0 == *name)).collect();
            for row in 0..table.rows() {
                several.then(|| out.write_field(table.name)).transpose()?;
                for column in &columns {
                    number.clear();
                    match column.map(|column| &column.1) {
                        Some(Column::Real(values)) if values[row].is_finite() => {
                            serde_json::to_writer(&mut number, &values[row])?
                        }
                        Some(Column::Real(values)) if values[row].is_infinite() => write!(number, "{}", values[row])?,
                        Some(Column::Whole(values)) => serde_json::to_writer(&mut number, &values[row])?,
                        Some(Column::Text(texts)) => number.extend(escape_cell(&texts[row]).bytes()),
                        Some(Column::Vertices(graph)) => number.extend(escape_cell(&graph.label(row)).bytes()),
                        _ => {}
                    }
                    out.write_field(&number)?;
                }
                out.write_record(None::<&[u8]>)?;
            }
        }
        out.flush()
    }

    fn json(&self, mut out: impl Write) -> io::Result<()> {
        write!(out, "{{\"about\":{}", self.about)?;
        for table in self.tables.iter().chain(&self.extras) {
            write!(out, ",\n\"{}\":{{\"shape\":{:?}", table.name, table.lattice_shape().unwrap_or(&[table.rows()]))?;
            for (name, column) in table.listed_columns() {
                write!(out, ",{}:", serde_json::Value::from(name.as_str()))?;
                match column {
                    Column::Real(values) => serde_json::to_writer(&mut out, values),
                    Column::Whole(values) => serde_json::to_writer(&mut out, values),
                    _ => serde_json::to_writer(&mut out, &column.texts()),
                }?;
            }
            write!(out, "}}")?;
        }
        writeln!(out, "}}")
    }
}

impl Table<'_> {
    /// Its columns, less the labels of a lattice, which its shape implies.
    fn listed_columns(&self) -> impl Iterator<Item = &(String, Column<'_>)> {
        self.columns.iter().filter(|column| !matches!(column.1, Column::Vertices(graph) if graph.lattice().is_some()))
    }
}

impl Column<'_> {
    fn texts(&self) -> Vec<String> {
        match self {
            Self::Text(texts) => texts.clone(),
            Self::Vertices(graph) => (0..graph.vertex_count()).map(|vertex| graph.label(vertex).into_owned()).collect(),
            Self::Real(_) | Self::Whole(_) => Vec::new(),
        }
    }
}

fn npy<'a, T: npyz::Serialize + ?Sized + 'a>(
    out: impl Write,
    dtype: &str,
    shape: &[u64],
    mut values: impl Iterator<Item = &'a T>,
) -> io::Result<()> {
    let dtype = npyz::DType::Plain(dtype.parse().map_err(io::Error::other)?);
    let mut array = npyz::WriteOptions::new().dtype(dtype).shape(shape).writer(out).begin_nd()?;
    values.try_for_each(|value| array.push(value))?;
    array.finish()
}
