//! The files of a store: NumPy archives, with a JSON header in the array `about`. The checksums are those of the zip
//! format, one CRC-32 for each array.

use cablefield_files::add_array;
use cablefield_numerics::{Error, Result, ensure, invalid};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fmt::Display;
use std::io::{self, Cursor, Read, Seek};
use zip::{ZipArchive, ZipWriter};

/// Raise it whenever an older version would misread a file, and add a fixture of the new format to the tests.
const FORMAT: u64 = 2;

#[derive(Serialize)]
struct Stamped<'a, H> {
    format: u64,
    version: &'static str,
    #[serde(flatten)]
    header: &'a H,
}

pub(super) struct Writer(ZipWriter<Cursor<Vec<u8>>>);

impl Writer {
    pub fn new(header: &impl Serialize) -> io::Result<Self> {
        let about = serde_json::to_vec(&Stamped { format: FORMAT, version: env!("CARGO_PKG_VERSION"), header })?;
        let mut writer = Self(ZipWriter::new(Cursor::default()));
        add_array(&mut writer.0, "about", &format!("|S{}", about.len()), &[], [&about[..]])?;
        Ok(writer)
    }

    /// Adds a table with rows of `width` numbers.
    pub fn reals(&mut self, name: &str, width: usize, values: &[f64]) -> io::Result<()> {
        add_array(&mut self.0, name, "<f8", &[(values.len() / width) as u64, width as u64], values)
    }

    pub fn bytes(&mut self, name: &str, values: &[u8]) -> io::Result<()> {
        add_array(&mut self.0, name, "|u1", &[values.len() as u64], values)
    }

    pub fn finish(self) -> io::Result<Vec<u8>> {
        Ok(self.0.finish()?.into_inner())
    }
}

pub(super) struct Reader<R>(ZipArchive<R>);

impl<R: Read + Seek> Reader<R> {
    /// The archive and its header.
    pub fn open<H: DeserializeOwned>(source: R) -> Result<(Self, H)> {
        #[derive(Deserialize)]
        struct Stamp {
            format: u64,
        }
        let mut reader = Self(ZipArchive::new(source).map_err(damaged)?);
        let about = reader.array::<Vec<u8>>("about")?.concat();
        let Stamp { format } = serde_json::from_slice(&about).map_err(damaged)?;
        ensure!(
            format <= FORMAT,
            "it has format {format}, and this version reads formats up to {FORMAT}: use a newer cablefield"
        );
        Ok((reader, serde_json::from_slice(&about).map_err(damaged)?))
    }

    /// Whether there is an array of this name.
    pub fn has(&self, name: &str) -> bool {
        self.0.index_for_name(&format!("{name}.npy")).is_some()
    }

    /// The numbers of an array. It is read to its end, which tests the checksum, before any of it is believed.
    pub fn array<T: npyz::Deserialize>(&mut self, name: &str) -> Result<Vec<T>> {
        let mut bytes = Vec::new();
        self.0.by_name(&format!("{name}.npy")).map_err(damaged)?.read_to_end(&mut bytes).map_err(damaged)?;
        npyz::NpyFile::new(&bytes[..]).and_then(npyz::NpyFile::into_vec).map_err(damaged)
    }
}

pub(super) fn damaged(cause: impl Display) -> Error {
    invalid!("it is damaged ({cause}): restore it, or delete it and run the command again to make it anew")
}
