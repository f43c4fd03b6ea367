//! NumPy's archives: a zip file of arrays.

use npyz::WriterBuilder;
use std::io::{self, BufWriter, Seek, Write};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// Adds an array whose type is named as in NumPy, like `<f8`.
pub fn add_array<'a, T: npyz::Serialize + ?Sized + 'a>(
    archive: &mut ZipWriter<impl Write + Seek>,
    name: &str,
    dtype: &str,
    shape: &[u64],
    values: impl IntoIterator<Item = &'a T>,
) -> io::Result<()> {
    let dtype = npyz::DType::Plain(dtype.parse().map_err(io::Error::other)?);
    let is_large = dtype.num_bytes().is_none_or(|bytes| shape.iter().product::<u64>() * bytes as u64 >= 1 << 31);
    archive.start_file(format!("{name}.npy"), SimpleFileOptions::default().large_file(is_large))?;
    let mut out = BufWriter::with_capacity(1 << 16, archive);
    let mut array = npyz::WriteOptions::new().dtype(dtype).shape(shape).writer(&mut out).begin_nd()?;
    values.into_iter().try_for_each(|value| array.push(value))?;
    array.finish()?;
    out.flush()
}
