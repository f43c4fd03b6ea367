//! A folder that keeps a scan.
//!
//! ```text
//! scan-0.npz, scan-1.npz, …            what was asked for, each time that it changed; never rewritten
//! chains/GRAPH_BETA_CHAIN.npz          the latest checkpoint of each chain
//! ```
//!
//! Jobs need not know of each other. A file appears whole or not at all, and a chain's content depends only on how far
//! it has come, so whoever writes it, it is right.

mod archive;
mod betas;
pub(crate) mod chain_file;
mod definition;
mod reading;
mod report;

use crate::Shard;
use crate::record::Record;
use crate::summary::Limits;
use archive::{Reader, Writer};
use cablefield_files::{create_file, replace_file};
use cablefield_numerics::{Error, Key, Result, ensure, invalid};
pub(crate) use definition::{Definition, Entry};
use indexmap::IndexMap;
use reading::read;
pub use report::report;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const CHAINS: &str = "chains";

/// A half-written file of this age was left by a job that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

/// The tasks of one invocation, of all its shards.
#[derive(Serialize, Deserialize)]
struct Request {
    tasks: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub(crate) struct Store<'a>(pub &'a Path);

impl Store<'_> {
    /// The requests by their numbers, the oldest first.
    fn requests(self) -> Result<Vec<(u64, Request)>> {
        let listing = match fs::read_dir(self.0) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.map_err(failure("read", self.0))?,
        };
        let mut requests = Vec::new();
        for file in listing {
            let path = file.map_err(failure("read", self.0))?.path();
            let number = || path.file_name()?.to_str()?.strip_prefix("scan-")?.strip_suffix(".npz")?.parse().ok();
            if let Some(number) = number() {
                requests.extend(read(&path, |file| Ok((number, Reader::open(file)?.1)))?);
            }
        }
        requests.sort_by_key(|request| request.0);
        Ok(requests)
    }

    pub fn seed(self) -> Result<Option<u64>> {
        Ok(self.requests()?.iter().flat_map(|request| &request.1.tasks).next().map(|task| task.definition.layout.seed))
    }

    /// The most sweeps that were ever asked of each task, by its identity.
    pub fn most_asked(self) -> Result<HashMap<String, u64>> {
        let mut most_asked = HashMap::new();
        for entry in self.requests()?.into_iter().flat_map(|request| request.1.tasks) {
            let most = most_asked.entry(entry.definition.identity()).or_insert(0);
            *most = entry.limits.sweeps.unwrap_or(u64::MAX).max(*most);
        }
        Ok(most_asked)
    }

    /// Notes that these tasks are wanted, unless they contradict the earlier ones or this shard is running already.
    pub fn enter(self, tasks: &[Entry], shard: Shard) -> Result<Claim> {
        let chains = self.0.join(CHAINS);
        fs::create_dir_all(&chains).map_err(failure("make", &chains))?;
        let claim = Claim::new(self.0, tasks, shard)?;
        // Of the jobs that want the next number, one gets it. The others look again.
        loop {
            let requests = self.requests()?;
            self.check(requests.iter().flat_map(|request| &request.1.tasks), tasks)?;
            let latest = requests.last();
            if latest.is_some_and(|latest| latest.1.tasks == tasks)
                || self.add(latest.map_or(0, |latest| latest.0 + 1), tasks)?
            {
                break;
            }
        }
        remove_abandoned(&chains);
        Ok(claim)
    }

    fn check<'a>(self, stored: impl Iterator<Item = &'a Entry>, tasks: &'a [Entry]) -> Result<()> {
        let mut known: IndexMap<_, _> = stored.map(|task| (task.definition.series(), &task.definition)).collect();
        for Entry { definition, .. } in tasks {
            if known.insert(definition.series(), definition).is_none() {
                known.values().try_for_each(|stored| definition.check_continues(stored)).map_err(|differences| {
                    let store = self.0.display();
                    invalid!("{store} holds another study: {differences}. Undo the change, or use another store")
                })?;
            }
        }
        Ok(())
    }

    /// Writes the request of this number, unless there is one.
    fn add(self, number: u64, tasks: &[Entry]) -> Result<bool> {
        let path = self.0.join(format!("scan-{number}.npz"));
        let bytes = Writer::new(&Request { tasks: tasks.to_vec() }).and_then(Writer::finish);
        create_file(&path, &self.0.join(CHAINS), &bytes.map_err(failure("write", &path))?)
    }
}

/// Tidying is no reason to fail.
fn remove_abandoned(folder: &Path) {
    let age = |file: &fs::DirEntry| file.metadata().ok()?.modified().ok()?.elapsed().ok();
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        if file.file_name().to_string_lossy().starts_with(".tmp") && age(&file) > Some(ABANDONED) {
            _ = fs::remove_file(file.path());
        }
    }
}

/// The sign that a shard is running, which the system takes down when the process dies. It only saves a second copy
/// from wasting its time: nothing waits for it, and no result depends on it.
pub(crate) struct Claim {
    path: PathBuf,
    file: File,
}

impl Claim {
    fn new(folder: &Path, tasks: &[Entry], Shard { index, count }: Shard) -> Result<Self> {
        let scan = tasks.iter().fold(Key::new(0), |key, task| key.named(&task.definition.name())).bits(0);
        let path = folder.join(format!(".running-{scan:016x}-{index}-of-{count}"));
        // Windows refuses to truncate a file that is locked.
        let file =
            File::options().write(true).create(true).truncate(false).open(&path).map_err(failure("write", &path))?;
        ensure!(
            !matches!(file.try_lock(), Err(TryLockError::WouldBlock)),
            "{} is already running in {}: wait for that job, or stop it",
            if count == 1 { "this scan".to_string() } else { format!("shard {index}/{count} of this scan") },
            folder.display()
        );
        Ok(Self { path, file })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // A forked child may hold the file open for longer.
        _ = (fs::remove_file(&self.path), self.file.unlock());
    }
}

/// The place of one task's chains in a store.
pub(crate) struct Shelf<'a> {
    pub folder: &'a Path,
    pub definition: &'a Definition,
    pub checkpoint_every: Option<Duration>,
}

impl Shelf<'_> {
    fn path(&self, chain: usize) -> PathBuf {
        self.folder.join(CHAINS).join(format!("{}_{chain}.npz", self.definition.name()))
    }

    /// The record and the saved party of a chain, if it has been saved.
    pub fn load(&self, chain: usize) -> Result<Option<(Record, Vec<Vec<u8>>)>> {
        read(&self.path(chain), |file| {
            let (record, party) = chain_file::decode(file, self.definition)?;
            ensure!(record.chain == chain, "it holds chain {}, and is named for chain {chain}", record.chain);
            Ok((record, party))
        })
    }

    fn header(&self, chain: usize) -> Result<Option<chain_file::Header>> {
        read(&self.path(chain), |file| chain_file::header(file))
    }

    /// The limit on sweeps, raised to the length of the longest stored chain. That one cannot be cut short, so the
    /// others are brought level with it, and the result is that of a plain run of this length.
    pub fn level_sweeps(&self, limits: Limits, most_asked: &HashMap<String, u64>) -> Result<Option<u64>> {
        let Some(mut sweeps) = limits.sweeps else { return Ok(None) };
        if most_asked.get(&self.definition.identity()).is_some_and(|&most| most > sweeps) {
            for chain in 0..limits.chains {
                sweeps = sweeps.max(self.header(chain)?.map_or(0, |header| header.sweeps));
            }
        }
        Ok(Some(sweeps))
    }

    /// Saves a chain, unless another job has taken it as far.
    pub fn save(&self, record: &Record, party: &[Vec<u8>]) -> Result<()> {
        let path = self.path(record.chain);
        if self.header(record.chain)?.is_some_and(|stored| stored.warmup + stored.sweeps >= record.steps()) {
            return Ok(());
        }
        replace_file(&path, |out| out.write_all(&chain_file::encode(self.definition, record, party)?))
            .map_err(|error| Error::Io(format!("{error}. The earlier checkpoints are intact, and can be resumed")))
    }
}

fn failure(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io(format!("cannot {verb} {}: {cause}", path.display()))
}
