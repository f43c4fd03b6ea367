//! A folder that keeps a scan.
//!
//! ```text
//! scan-0.npz, scan-1.npz, …            what was asked for, each time that it changed; never rewritten
//! chains/GRAPH_NUMBERS_CHAIN.npz       the latest checkpoint of each chain
//! ```
//!
//! Processes need not know of each other. A file appears whole or not at all, and a chain's content depends only on how
//! far it has come, so whoever writes it, it is right.

mod archive;
pub(crate) mod chain_file;
mod chains;
mod definition;
mod lock;
mod reading;
mod report;
mod spellings;

use crate::{Estimators, Shard};
use archive::{Reader, Writer};
use cablefield_files::create_file;
use cablefield_numerics::{Error, Result, invalid};
pub(crate) use definition::{Definition, Request};
use indexmap::IndexMap;
use lock::Lock;
use reading::read;
pub use report::report;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

const CHAINS: &str = "chains";

/// A half-written file of this age was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

/// What a file `scan-N.npz` holds: the tasks of one invocation, of all its shards.
#[derive(Serialize, Deserialize)]
struct ScanFile {
    tasks: Vec<Request>,
}

pub(crate) struct Store {
    folder: PathBuf,
    /// The time between checkpoints, if the user chose it.
    pub checkpoint_every: Option<Duration>,
    /// It is held from when a scan has [entered](Store::enter).
    lock: Option<Lock>,
}

impl Store {
    /// The store in this folder, which need not exist yet.
    pub fn new(folder: &Path, checkpoint_every: Option<Duration>) -> Self {
        Self { folder: folder.to_path_buf(), checkpoint_every, lock: None }
    }

    /// The scan files with their numbers, the oldest first.
    fn scan_files(&self) -> Result<Vec<(u64, ScanFile)>> {
        let listing = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.map_err(failure("read", &self.folder))?,
        };
        let mut files: Vec<(u64, ScanFile)> = Vec::new();
        for listed in listing {
            let path = listed.map_err(failure("read", &self.folder))?.path();
            if let Some(number) = scan_number(&path)
                && let Some(file) = read(&path, |source| Reader::open(source).map(|(_, header)| header))?
            {
                files.push((number, file));
            }
        }
        files.iter_mut().flat_map(|(_, file)| &mut file.tasks).for_each(|task| task.definition.upgrade());
        files.sort_by_key(|&(number, _)| number);
        Ok(files)
    }

    /// All that was ever asked for, the oldest first.
    fn requests(&self) -> Result<Vec<Request>> {
        Ok(self.scan_files()?.into_iter().flat_map(|(_, file)| file.tasks).collect())
    }

    /// The seed of its study, unless it is empty.
    pub fn seed(&self) -> Result<Option<u64>> {
        Ok(self.requests()?.first().map(|request| request.definition.layout.seed))
    }

    /// Whether it was begun with the plain estimators, as every store of format 1 was. Its tasks then go on with those.
    fn is_plain(&self) -> Result<bool> {
        Ok(self.requests()?.first().is_some_and(|request| request.definition.estimator == Estimators::Plain))
    }

    /// The most sweeps that were ever asked of each task, by its identity.
    pub fn most_asked(&self) -> Result<HashMap<String, u64>> {
        let mut most_asked = HashMap::new();
        for request in self.requests()? {
            let most = most_asked.entry(request.definition.identity()).or_insert(0);
            *most = request.limits.sweeps.unwrap_or(u64::MAX).max(*most);
        }
        Ok(most_asked)
    }

    /// Notes that these tasks are wanted, unless they contradict the earlier ones or this shard is running already.
    pub fn enter(&mut self, requests: &[Request], shard: Shard) -> Result<()> {
        let chains = self.folder.join(CHAINS);
        fs::create_dir_all(&chains).map_err(failure("make", &chains))?;
        self.lock = Some(Lock::new(&self.folder, requests, shard)?);
        // Of the processes that want the next number, one gets it. The others look again.
        loop {
            let files = self.scan_files()?;
            self.check(files.iter().flat_map(|(_, file)| &file.tasks), requests)?;
            let next_number = match files.last() {
                Some((_, latest)) if latest.tasks == requests => break,
                Some((number, _)) => number + 1,
                None => 0,
            };
            if self.add(next_number, requests)? {
                break;
            }
        }
        remove_abandoned(&chains);
        Ok(())
    }

    /// Fails unless each of the `asked` can share a store with the `stored`, and with those before it. Tasks that differ
    /// in their model's numbers alone are compared once, but for their routes.
    fn check<'a>(&self, stored: impl Iterator<Item = &'a Request> + Clone, asked: &'a [Request]) -> Result<()> {
        let refusal = |differences| {
            let store = self.folder.display();
            invalid!("{store} holds another study: {differences}. Undo the change, or use another store")
        };
        let points: HashMap<_, _> = stored.clone().map(|task| (task.definition.point(), &task.definition)).collect();
        let mut known: IndexMap<_, _> = stored.map(|task| (task.definition.series(), &task.definition)).collect();
        for Request { definition, .. } in asked {
            if let Some(same_point) = points.get(&definition.point())
                && same_point.layout.route != definition.layout.route
            {
                definition.check_continues(same_point).map_err(refusal)?;
            }
            let is_new = known.insert(definition.series(), definition).is_none();
            if is_new {
                known.values().try_for_each(|stored| definition.check_continues(stored)).map_err(refusal)?;
            }
        }
        Ok(())
    }

    /// Writes the scan file of this number unless there is one, and says whether it did.
    fn add(&self, number: u64, requests: &[Request]) -> Result<bool> {
        let path = self.folder.join(format!("scan-{number}.npz"));
        let bytes = Writer::new(&ScanFile { tasks: requests.to_vec() }).and_then(Writer::finish);
        create_file(&path, &self.folder.join(CHAINS), &bytes.map_err(failure("write", &path))?)
    }
}

fn scan_number(path: &Path) -> Option<u64> {
    path.file_name()?.to_str()?.strip_prefix("scan-")?.strip_suffix(".npz")?.parse().ok()
}

/// Tidying is no reason to fail.
fn remove_abandoned(folder: &Path) {
    let Ok(listing) = fs::read_dir(folder) else { return };
    let age = |file: &fs::DirEntry| file.metadata().ok()?.modified().ok()?.elapsed().ok();
    for file in listing.flatten() {
        if file.file_name().to_string_lossy().starts_with(".tmp") && age(&file).is_some_and(|age| age > ABANDONED) {
            _ = fs::remove_file(file.path());
        }
    }
}

fn failure(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io(format!("cannot {verb} {}: {cause}", path.display()))
}
