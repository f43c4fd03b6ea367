//! Writing a file whole or not at all: it is filled under another name, synced, closed and renamed.

use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Error, Result, ensure};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tempfile::TempPath;

/// Lets `fill` write a file beside `path`, and renames it when it is complete. On failure, `path` is as it was. A file
/// that is replaced keeps its permissions and the symbolic links to it. A file of a store is refused.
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
    check_outside_stores(path)?;
    replace_file(path, fill)
}

/// Fails if `path` has the place and the name of a store's own file, whether or not that exists yet.
pub fn check_outside_stores(path: &Path) -> Result<()> {
    let target = resolved(path);
    let name = target.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let folder = folder_of(&target);
    let is_store = |folder: &Path| folder.join("scan-0.npz").is_file() && folder.join("chains").is_dir();
    let number = name.strip_prefix("scan-").and_then(|rest| rest.strip_suffix(".npz"));
    let is_request = number.is_some_and(|number| number.parse::<u64>().is_ok()) && is_store(folder);
    let is_chain = name.ends_with(".npz") && resolved(folder).ends_with("chains") && is_store(&folder.join(".."));
    ensure!(
        !is_request && !is_chain,
        "{} belongs to a store, which writing it would damage: write to another file",
        path.display()
    );
    Ok(())
}

/// As [`write_atomically`], for a store's own use.
pub fn replace_file(path: &Path, fill: impl FnOnce(&mut BufWriter<&mut File>) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        let target = resolved(path);
        let replaced = fs::metadata(&target).ok();
        if replaced.as_ref().is_some_and(|replaced| !replaced.is_file()) {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let mut aside = write_aside(folder_of(&target), replaced.as_ref(), fill)?;
        fs::rename(&aside, &target)?;
        aside.disable_cleanup(true);
        Ok(())
    };
    catch(|| attempt().map_err(|cause| cannot_write(path, &cause)))
}

/// Writes a file unless there is one at `path`, and says whether it did. Of several processes that try, one succeeds.
/// Until it is complete it lies in the folder `workplace`.
pub fn create_file(path: &Path, workplace: &Path, bytes: &[u8]) -> Result<bool> {
    let aside = write_aside(workplace, None, |out| out.write_all(bytes)).map_err(|cause| cannot_write(path, &cause))?;
    match aside.persist_noclobber(path) {
        Ok(()) => Ok(true),
        Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists && path.exists() => Ok(false),
        Err(refusal) => Err(cannot_write(path, &refusal.error)),
    }
}

/// A complete file under a temporary name. It is closed, since Windows may refuse to rename one that is open.
fn write_aside(
    folder: &Path,
    replaced: Option<&Metadata>,
    fill: impl FnOnce(&mut BufWriter<&mut File>) -> io::Result<()>,
) -> io::Result<TempPath> {
    let mut aside = tempfile::Builder::new().make_in(folder, |name| create_like(name, replaced))?;
    let _listed = Unfinished::list(aside.path());
    let mut out = BufWriter::with_capacity(1 << 16, aside.as_file_mut());
    fill(&mut out)?;
    out.flush()?;
    out.get_ref().sync_data()?;
    drop(out);
    Ok(aside.into_temp_path())
}

/// A new file that at no time more people can read than the one it replaces. With none, it follows the umask.
#[cfg(unix)]
fn create_like(name: &Path, replaced: Option<&Metadata>) -> io::Result<File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    let Some(replaced) = replaced else { return File::create_new(name) };
    let file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(name)?;
    let keeps_group = fchown(&file, None, Some(replaced.gid())).is_ok();
    let mode = replaced.mode() & if keeps_group { 0o777 } else { 0o707 };
    // Only root may give a file away, and some file systems have no modes.
    _ = file.set_permissions(fs::Permissions::from_mode(mode));
    _ = fchown(&file, Some(replaced.uid()), None);
    Ok(file)
}

#[cfg(not(unix))]
fn create_like(name: &Path, _: Option<&Metadata>) -> io::Result<File> {
    OpenOptions::new().write(true).create_new(true).open(name)
}

/// The file that a symbolic link leads to, or else the path itself.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_path_buf())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    Error::Io(format!("cannot write {}: {cause}", path.display()))
}

/// The temporary files that are being filled. Nobody waits for the lock: to miss an entry only leaves a file behind.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// An entry of that list, for as long as it lives.
struct Unfinished(PathBuf);

impl Unfinished {
    fn list(path: &Path) -> Self {
        if let Ok(mut paths) = UNFINISHED.try_lock() {
            paths.push(path.to_path_buf());
        }
        Self(path.to_path_buf())
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        if let Ok(mut paths) = UNFINISHED.try_lock() {
            paths.retain(|path| *path != self.0);
        }
    }
}

/// Removes the files that are half written, for a process that must end without unwinding.
pub fn remove_unfinished_files() {
    if let Ok(paths) = UNFINISHED.try_lock() {
        for path in paths.iter() {
            _ = fs::remove_file(path);
        }
    }
}
