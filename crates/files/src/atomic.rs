//! Writing a file whole or not at all.

use cablefield_numerics::{Error, Result};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Lets `fill` write a file beside `path`, and renames it when it is complete. On failure, `path` is as it was.
///
/// ```
/// use std::io::Write;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("answer.txt");
/// cablefield_files::write_atomically(&path, |out| write!(out, "42"))?;
/// assert_eq!(std::fs::read_to_string(path)?, "42");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_atomically(path: &Path, fill: impl FnOnce(&mut BufWriter<&mut File>) -> io::Result<()>) -> Result<()> {
    let attempt = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new(""));
        // A temporary file would be private to its owner; one that is created plainly follows the umask.
        let mut aside = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        let mut out = BufWriter::with_capacity(1 << 16, aside.as_file_mut());
        fill(&mut out)?;
        out.flush()?;
        out.get_ref().sync_data()?;
        drop(out);
        aside.persist(path)?;
        Ok(())
    };
    attempt().map_err(|cause| Error::Io(format!("cannot write {}: {cause}", path.display())))
}
