//! The container of a saved field: a NumPy archive with a JSON header in the array `about`.
//!
//! The checksums of the zip format find bytes that have changed. Those in the header also find an array that a program
//! has replaced, which could contradict the others.

use cablefield_files::add_array;
use cablefield_numerics::{Error, Result, ensure, invalid};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{Cursor, Read};
use zip::{ZipArchive, ZipWriter};

/// Raise it whenever an older version would misread a file, and add fixtures of the new format to the tests.
const FORMAT: u64 = 2;

/// A type that arrays have.
pub(super) trait Number: Copy + npyz::Serialize + npyz::Deserialize {
    /// Its name in NumPy.
    const DTYPE: &str;

    /// The number as it enters a checksum.
    fn word(self) -> u64;
}

macro_rules! number {
    ($($type:ty, $dtype:literal, $word:expr;)+) => {$(
        impl Number for $type {
            const DTYPE: &str = $dtype;

            #[inline]
            fn word(self) -> u64 {
                $word(self)
            }
        }
    )+};
}

number! {
    f64, "<f8", f64::to_bits;
    i64, "<i8", i64::cast_unsigned;
    u64, "<u8", u64::from;
    u32, "<u4", u64::from;
    u8, "|u1", u64::from;
}

fn checksum<T: Number>(values: &[T]) -> u64 {
    let step = |sum: u64, value: &T| (sum.rotate_left(23) ^ value.word()).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    values.iter().fold(values.len() as u64, step)
}

#[derive(Serialize)]
struct About<'a, H> {
    content: &'a str,
    format: u64,
    version: &'static str,
    #[serde(flatten)]
    header: H,
    checksums: BTreeMap<String, u64>,
}

pub(super) struct Writer {
    zip: ZipWriter<Cursor<Vec<u8>>>,
    checksums: BTreeMap<String, u64>,
}

impl Writer {
    pub fn new() -> Self {
        Self { zip: ZipWriter::new(Cursor::default()), checksums: BTreeMap::new() }
    }

    /// Adds an array of this shape, unless it is empty.
    pub fn shaped<T: Number>(&mut self, name: &str, shape: &[usize], values: &[T]) -> Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        self.checksums.insert(name.into(), checksum(values));
        let shape = Vec::from_iter(shape.iter().map(|&side| side as u64));
        add_array(&mut self.zip, name, T::DTYPE, &shape, values).map_err(unwritten)
    }

    pub fn list<T: Number>(&mut self, name: &str, values: &[T]) -> Result<()> {
        self.shaped(name, &[values.len()], values)
    }

    pub fn rows<T: Number, const N: usize>(&mut self, name: &str, rows: &[[T; N]]) -> Result<()> {
        self.shaped(name, &[rows.len(), N], rows.as_flattened())
    }

    /// The archive, with a header that says what its `content` is.
    pub fn finish(mut self, content: &str, header: impl Serialize) -> Result<Vec<u8>> {
        let about =
            About { content, format: FORMAT, version: env!("CARGO_PKG_VERSION"), header, checksums: self.checksums };
        let about = serde_json::to_vec(&about).map_err(unwritten)?;
        add_array(&mut self.zip, "about", &format!("|S{}", about.len()), &[], [&about[..]]).map_err(unwritten)?;
        Ok(self.zip.finish().map_err(unwritten)?.into_inner())
    }
}

fn unwritten(cause: impl Display) -> Error {
    Error::Io(format!("cannot save the field: {cause}"))
}

pub(super) struct Reader<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    checksums: BTreeMap<String, u64>,
}

impl<'a> Reader<'a> {
    /// The archive, which must have this `content`, and its header.
    pub fn open<H: DeserializeOwned>(bytes: &'a [u8], content: &str) -> Result<(Self, H)> {
        #[derive(Deserialize)]
        struct Stamp {
            content: Option<String>,
            format: Option<u64>,
        }
        #[derive(Deserialize)]
        struct Checksums {
            checksums: BTreeMap<String, u64>,
        }
        let foreign =
            || invalid!("it holds no saved {content}: those are written by --save or by field.save, and not by --out");
        let zip = ZipArchive::new(Cursor::new(bytes))
            .map_err(|cause| invalid!("it is damaged, or no saved {content} ({cause})"))?;
        let mut reader = Self { zip, checksums: BTreeMap::new() };
        reader.zip.index_for_name("about.npy").ok_or_else(foreign)?;
        let about = reader.entry("about")?;
        let text =
            npyz::NpyFile::new(&about[..]).map_err(damaged)?.into_vec::<Vec<u8>>().map_err(|_| foreign())?.concat();
        let stamp: Stamp = serde_json::from_slice(&text).map_err(damaged)?;
        if stamp.content.as_deref() != Some(content) {
            return Err(foreign());
        }
        let format = stamp.format.ok_or_else(foreign)?;
        ensure!(
            format <= FORMAT,
            "it has format {format}, and this version reads formats up to {FORMAT}: use a newer cablefield"
        );
        reader.checksums = serde_json::from_slice::<Checksums>(&text).map_err(damaged)?.checksums;
        Ok((reader, serde_json::from_slice(&text).map_err(damaged)?))
    }

    /// The bytes of an array. Reading them to their end tests the zip format's checksum.
    fn entry(&mut self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut entry =
            self.zip.by_name(&format!("{name}.npy")).map_err(|cause| damaged(format_args!("{name}: {cause}")))?;
        entry.read_to_end(&mut bytes).map_err(|cause| damaged(format_args!("{name}: {cause}")))?;
        Ok(bytes)
    }

    /// Whether an array of this name was written.
    pub fn has(&self, name: &str) -> bool {
        self.checksums.contains_key(name)
    }

    /// The numbers of an array. One that was never written is empty.
    pub fn list<T: Number>(&mut self, name: &str) -> Result<Vec<T>> {
        let Some(&expected) = self.checksums.get(name) else { return Ok(Vec::new()) };
        let bytes = self.entry(name)?;
        let values = npyz::NpyFile::new(&bytes[..]).and_then(npyz::NpyFile::into_vec).map_err(damaged)?;
        sound(checksum(&values) == expected, format_args!("the array {name} has been changed"))?;
        Ok(values)
    }

    /// As [`Reader::list`], for an array of a known size.
    pub fn exactly<T: Number>(&mut self, name: &str, count: usize) -> Result<Vec<T>> {
        let values = self.list(name)?;
        sound(values.len() == count, format_args!("the array {name} has {} numbers, not {count}", values.len()))?;
        Ok(values)
    }

    pub fn rows<T: Number, const N: usize>(&mut self, name: &str) -> Result<Vec<[T; N]>> {
        Ok(self.list(name)?.as_chunks().0.to_vec())
    }
}

pub(super) fn damaged(cause: impl Display) -> Error {
    invalid!("it is damaged ({cause})")
}

/// Fails, with this `fault`, unless the condition holds.
#[inline]
pub(super) fn sound(condition: bool, fault: impl Display) -> Result<()> {
    if condition { Ok(()) } else { Err(damaged(fault)) }
}
