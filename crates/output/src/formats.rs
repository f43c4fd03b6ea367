//! NumPy's .npz, CSV and JSON.

use crate::{Column, Document, Table};
use cablefield_files::{add_array, escape_cell, write_atomically};
use cablefield_numerics::{Error, Result, ensure, invalid, threads};
use indexmap::IndexSet;
use std::io::{self, Seek, Write};
use std::ops::Range;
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
    cablefield_files::check_outside_stores(path)?;
    if let Some(folder) = path.parent()
        && !folder.as_os_str().is_empty()
        && !folder.is_dir()
    {
        return Err(Error::Io(format!("cannot write {}: there is no folder {}", path.display(), folder.display())));
    }
    Ok(index)
}

impl Format {
    /// The format that a path's extension picks.
    pub fn of(path: &Path) -> Result<Self> {
        Ok([Self::Npz, Self::Csv, Self::Json][check_destination(path, &["npz", "csv", "json"])?])
    }
}

impl Document<'_> {
    /// Writes it, whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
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
                let name = format!("{}_{name}", table.name);
                let name = name.trim_start_matches('_');
                match column {
                    Column::Real(values) => add_array(&mut archive, name, "<f8", &shape, &values[..table.rows()])?,
                    Column::Whole(values) => add_array(&mut archive, name, "<i8", &shape, &values[..table.rows()])?,
                    _ => {
                        let texts = column.texts();
                        let width = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0).max(1);
                        add_array(&mut archive, name, &format!("<U{width}"), &shape, texts.iter().map(String::as_str))?;
                    }
                }
            }
        }
        archive.finish()?;
        Ok(())
    }

    /// Several tables share one header, with a first column that says which a row is from.
    fn csv(&self, mut out: impl Write) -> io::Result<()> {
        // Threads share a batch of pieces, so the text in memory stays small.
        const PIECE: usize = 1 << 12;
        const BATCH: usize = 64 * PIECE;
        let several = self.tables.len() > 1;
        let all_columns = self.tables.iter().flat_map(|table| &table.columns);
        let header: IndexSet<&str> = all_columns.map(|(name, _)| name.as_str()).collect();
        let mut first = csv::Writer::from_writer(Vec::new());
        first.write_record(several.then_some(&"table").into_iter().chain(&header))?;
        out.write_all(&first.into_inner().map_err(io::Error::other)?)?;
        for table in &self.tables {
            let named = |name: &&str| table.columns.iter().find(|own| own.0 == *name).map(|own| &own.1);
            let columns: Vec<Option<&Column>> = header.iter().map(named).collect();
            let name = several.then_some(table.name);
            for start in (0..table.rows()).step_by(BATCH) {
                let end = table.rows().min(start + BATCH);
                let pieces = (start..end).step_by(PIECE).map(|first| first..end.min(first + PIECE));
                for text in threads::map(8 * (end - start), pieces, |rows| csv_rows(name, &columns, rows)) {
                    out.write_all(&text?)?;
                }
            }
        }
        Ok(())
    }

    fn json(&self, mut out: impl Write) -> io::Result<()> {
        write!(out, "{{\"about\":{}", self.about)?;
        for table in self.tables.iter().chain(&self.extras) {
            write!(out, ",\n\"{}\":{{\"shape\":{:?}", table.name, table.lattice_shape().unwrap_or(&[table.rows()]))?;
            for (name, column) in table.listed_columns() {
                write!(out, ",{}:", serde_json::Value::from(name.as_str()))?;
                match column {
                    Column::Real(values) => serde_json::to_writer(&mut out, &values[..table.rows()]),
                    Column::Whole(values) => serde_json::to_writer(&mut out, &values[..table.rows()]),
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
        self.columns
            .iter()
            .filter(|column| !matches!(column.1, Column::Vertices(graph) if graph.uncut().lattice().is_some()))
    }
}

impl Column<'_> {
    fn texts(&self) -> Vec<String> {
        match self {
            Self::Text(texts) => texts.clone(),
            Self::Vertices(graph) => (0..self.rows()).map(|vertex| graph.label(vertex).into_owned()).collect(),
            Self::Real(_) | Self::Whole(_) => Vec::new(),
        }
    }
}

fn csv_rows(name: Option<&str>, columns: &[Option<&Column>], rows: Range<usize>) -> io::Result<Vec<u8>> {
    let mut out = csv::Writer::from_writer(Vec::with_capacity(64 * rows.len()));
    let mut cell = Vec::new();
    let mut record = csv::ByteRecord::new();
    for row in rows {
        record.clear();
        record.extend(name);
        for column in columns {
            cell.clear();
            match column {
                Some(Column::Real(values)) if values[row].is_finite() => {
                    serde_json::to_writer(&mut cell, &values[row])?
                }
                Some(Column::Real(values)) if values[row].is_infinite() => write!(cell, "{}", values[row])?,
                Some(Column::Whole(values)) => serde_json::to_writer(&mut cell, &values[row])?,
                Some(Column::Text(texts)) => cell.extend(escape_cell(&texts[row]).bytes()),
                Some(Column::Vertices(graph)) => cell.extend(escape_cell(&graph.label(row)).bytes()),
                _ => {}
            }
            record.push_field(&cell);
        }
        out.write_byte_record(&record)?;
    }
    out.into_inner().map_err(io::Error::other)
}
