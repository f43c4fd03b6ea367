//! The files of a store: NumPy archives, with a JSON header in the array `about`. The checksums are those of the zip
//! format, one CRC-32 for each array.

use cablefield_numerics::{Error, Result, ensure, invalid};
use npyz::WriterBuilder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fmt::Display;
use std::io::{self, BufWriter, Cursor, Read, Seek, Write};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// Raise it whenever an older version would misread a file, and add a fixture of the new format to the tests.
const FORMAT: u64 = 1;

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
        writer.array("about", &format!("|S{}", about.len()), &[], [&about[..]])?;
        Ok(writer)
    }

    /// Adds a table with rows of `width` numbers.
    pub fn reals(&mut self, name: &str, width: usize, values: &[f64]) -> io::Result<()> {
        self.array(name, "<f8", &[(values.len() / width) as u64, width as u64], values)
    }

    pub fn bytes(&mut self, name: &str, values: &[u8]) -> io::Result<()> {
        self.array(name, "|u1", &[values.len() as u64], values)
    }

    fn array<'a, T: npyz::Serialize + ?Sized + 'a>(
        &mut self,
        name: &str,
        dtype: &str,
        shape: &[u64],
        values: impl IntoIterator<Item = &'a T>,
    ) -> io::Result<()> {
        let is_large = shape.iter().product::<u64>() > 1 << 28;
        self.0.start_file(format!("{name}.npy"), SimpleFileOptions::default().large_file(is_large))?;
        let (dtype, mut out) = (dtype.parse().map_err(io::Error::other)?, BufWriter::new(&mut self.0));
        let options = npyz::WriteOptions::new().dtype(npyz::DType::Plain(dtype)).shape(shape);
        let mut array = options.writer(&mut out).begin_nd()?;
        values.into_iter().try_for_each(|value| array.push(value))?;
        array.finish()?;
        out.flush()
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
