//! The sign that a shard is running, which the system takes down when the process dies. It only saves a second copy from
//! wasting its time: nothing waits for it, and no result depends on it.

use super::{Request, failure};
use crate::Shard;
use cablefield_numerics::{Key, Result, invalid};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

pub(super) struct Lock {
    path: PathBuf,
    file: File,
}

impl Lock {
    /// Fails if this shard of these tasks is running already.
    pub fn new(folder: &Path, requests: &[Request], Shard { index, count }: Shard) -> Result<Self> {
        let scan = requests.iter().fold(Key::new(0), |key, request| key.named(&request.definition.name())).bits(0);
        let path = folder.join(format!(".running-{scan:016x}-{index}-of-{count}"));
        // Windows refuses to truncate a file that is locked.
        let opened = File::options().write(true).create(true).truncate(false).open(&path);
        let file = opened.map_err(failure("write", &path))?;
        // Any other failure means that the file system has no locks.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            let what = if count == 1 { "this scan".to_string() } else { format!("shard {index}/{count} of this scan") };
            return Err(invalid!("{what} is already running in {}: wait for that job, or stop it", folder.display()));
        }
        Ok(Self { path, file })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
        // A forked child may hold the file open for longer.
        _ = self.file.unlock();
    }
}
