//! A file of finished matches, from which an interrupted run goes on.
//!
//! It is JSON Lines: a header with the plan, then one [`Played`] for each line. A line without its
//! end was cut off by the interruption, and that unit is played again.

use super::plan::Plan;
use super::work::Played;
use anyhow::{Context, anyhow, bail, ensure};
use retick_core::Value;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const VERSION: u32 = 1;
/// Above four models of the longest ten-player match, with all their shots.
const MAX_LINE_BYTES: u64 = 1 << 30;
const MAGIC: &[u8] = b"{\"retick_checkpoint\":";

#[derive(Serialize, Deserialize)]
struct Header {
    retick_checkpoint: u32,
    /// Whether the lines hold the shots, and whether recordings were written.
    ledger: bool,
    record: bool,
    plan: Plan,
}

pub struct Checkpoint {
    path: PathBuf,
    file: Mutex<File>,
    /// Where the line of each finished unit starts.
    finished: BTreeMap<u64, u64>,
}

impl Checkpoint {
    /// Opens or starts the checkpoint of this plan. Any other file is left as it is.
    pub fn open(
        path: &Path,
        plan: &Plan,
        ledger: bool,
        record: bool,
    ) -> anyhow::Result<Checkpoint> {
        let header = Header { retick_checkpoint: VERSION, ledger, record, plan: plan.clone() };
        let open = || {
            let mut file = File::options().read(true).append(true).create(true).open(path)?;
            file.try_lock().map_err(|_| anyhow!("another run is using this checkpoint"))?;
            let (finished, whole_bytes) = scan(&file, &header)?;
            file.set_len(whole_bytes)?;
            if whole_bytes == 0 {
                append(&mut file, &header)?;
            }
            anyhow::Ok(Checkpoint { path: path.to_owned(), file: Mutex::new(file), finished })
        };
        open().with_context(|| path.display().to_string())
    }

    pub fn len(&self) -> usize {
        self.finished.len()
    }

    /// The unit, if an earlier run finished it.
    pub fn get(&self, unit: u64) -> anyhow::Result<Option<Played>> {
        let read = |&start: &u64| {
            self.with_file(|file| {
                file.seek(SeekFrom::Start(start))?;
                Ok(serde_json::from_slice(&line(&mut BufReader::new(file))?)?)
            })
        };
        self.finished.get(&unit).map(read).transpose()
    }

    pub fn keep(&self, played: &Played) -> anyhow::Result<()> {
        self.with_file(|file| append(file, played))
    }

    fn with_file<T>(&self, work: impl FnOnce(&mut File) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        work(&mut file).with_context(|| self.path.display().to_string())
    }
}

fn append(file: &mut File, value: &impl Serialize) -> anyhow::Result<()> {
    Ok(file.write_all((serde_json::to_string(value)? + "\n").as_bytes())?)
}

fn line(reader: &mut impl BufRead) -> anyhow::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    ensure!((line.len() as u64) < MAX_LINE_BYTES, "a line is longer than the limit of 1 GiB");
    Ok(line)
}

/// The finished units, and the length of the whole lines.
fn scan(file: &File, wanted: &Header) -> anyhow::Result<(BTreeMap<u64, u64>, u64)> {
    let (mut reader, mut finished, mut start) = (BufReader::new(file), BTreeMap::new(), 0);
    ensure!(reader.fill_buf()?.iter().zip(MAGIC).all(|(a, b)| a == b), "this is not a checkpoint");
    for number in 1.. {
        let line = line(&mut reader)?;
        if !line.ends_with(b"\n") {
            break;
        }
        let mut read = || {
            if number == 1 {
                return check_header(&serde_json::from_slice(&line)?, wanted);
            }
            let played: Played = serde_json::from_slice(&line)?;
            finished.insert(played.unit, start);
            played.check(&wanted.plan)
        };
        read().with_context(|| format!("line {number}"))?;
        start += line.len() as u64;
    }
    Ok((finished, start))
}

fn check_header(found: &Header, wanted: &Header) -> anyhow::Result<()> {
    match Value::of(found).diff(&Value::of(wanted)).first() {
        Some(difference) => {
            bail!("this checkpoint is of another run ({difference}); name another file")
        }
        None => Ok(()),
    }
}
