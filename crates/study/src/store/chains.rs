//! Saving and loading a chain. Its task's [`Definition`] and its number name its file, and [`chain_file`] lays that out.

use super::reading::read;
use super::{CHAINS, Definition, Store, chain_file};
use crate::record::Record;
use crate::summary::Limits;
use cablefield_files::replace_file;
use cablefield_numerics::{Error, Result, ensure};
use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;

impl Store {
    /// Saves a chain, unless another process has taken it as far.
    pub fn save(&self, task: &Definition, record: &Record, party: &[Vec<u8>]) -> Result<()> {
        if self.header(task, record.chain)?.is_some_and(|stored| stored.warmup + stored.sweeps >= record.steps()) {
            return Ok(());
        }
        let path = self.path(task, record.chain);
        let written = replace_file(&path, |out| out.write_all(&chain_file::encode(task, record, party)?));
        written.map_err(|error| match error {
            Error::Io(cause) => Error::Io(format!("{cause}. The earlier checkpoints are intact, and can be resumed")),
            other => other,
        })
    }

    /// The record and the saved party of a chain, if it has been saved.
    pub fn load(&self, task: &Definition, chain: usize) -> Result<Option<(Record, Vec<Vec<u8>>)>> {
        read(&self.path(task, chain), |file| {
            let (record, party) = chain_file::decode(file, task)?;
            ensure!(record.chain == chain, "it holds chain {}, and is named for chain {chain}", record.chain);
            Ok((record, party))
        })
    }

    /// The limit on sweeps, raised to the length of the longest stored chain. That one cannot be cut short, so the
    /// others are brought level with it, and the result is that of a plain run of this length. Only a task of which
    /// [more was once asked](Store::most_asked) can have such a chain.
    pub fn level_sweeps(
        &self,
        task: &Definition,
        limits: Limits,
        most_asked: &HashMap<String, u64>,
    ) -> Result<Option<u64>> {
        let Some(mut sweeps) = limits.sweeps else { return Ok(None) };
        if most_asked.get(&task.identity()).is_some_and(|&most| most > sweeps) {
            for chain in 0..limits.chains {
                sweeps = sweeps.max(self.header(task, chain)?.map_or(0, |header| header.sweeps));
            }
        }
        Ok(Some(sweeps))
    }

    fn header(&self, task: &Definition, chain: usize) -> Result<Option<chain_file::Header>> {
        read(&self.path(task, chain), |file| chain_file::header(file))
    }

    fn path(&self, task: &Definition, chain: usize) -> PathBuf {
        self.folder.join(CHAINS).join(format!("{}_{chain}.npz", task.name()))
    }
}
