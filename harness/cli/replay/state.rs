//! `--at`: the state at one tick.

use super::playback::Playback;
use super::report::{self, Report};
use crate::cli::{Verdict, output};
use anyhow::{Context, bail};
use retick_core::recording::{Reader, outline};
use retick_core::text::printable;
use retick_core::{State, Tick, Value};
use serde::Serialize;
use std::fmt;
use std::path::Path;

/// A state of the recorded match.
#[derive(Serialize)]
pub struct Shown {
    tick: Tick,
    checksum: String,
    source: &'static str,
    state: Value,
}

impl Shown {
    /// The present state: resimulated while this build agrees with the recording, and otherwise as
    /// recorded, where it is.
    pub fn of(playback: &Playback, histories: bool) -> Option<Self> {
        let Some(replay) = playback.verified() else { return Shown::recorded(playback.reader()) };
        Some(Shown {
            tick: replay.tick(),
            checksum: report::checksum(replay.reader().checksum()),
            source: "resimulation",
            state: if histories { replay.state().describe() } else { outline(replay.state()) },
        })
    }

    fn recorded(reader: &Reader) -> Option<Self> {
        Some(Shown {
            tick: reader.tick(),
            checksum: report::checksum(reader.checksum()),
            source: "keyframe",
            state: reader.keyframe()?.outline.clone(),
        })
    }
}

/// A line for each part of each object.
impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "checksum: {}", self.checksum)?;
        let Value::Record(objects) = &self.state else { return write!(f, "\n{}", self.state) };
        for (name, object) in objects {
            write!(f, "\n{}:", printable(name))?;
            match object {
                Value::Record(parts) => parts
                    .iter()
                    .try_for_each(|(name, part)| write!(f, "\n  {}: {part}", printable(name)))?,
                value => write!(f, " {value}")?,
            }
        }
        Ok(())
    }
}

pub fn print(file: &Path, tick: Tick, histories: bool, json: bool) -> anyhow::Result<Verdict> {
    let name = || report::name(file);
    let mut playback = Playback::open(file).with_context(name)?;
    let can_seek = file.is_file();
    let is_there = if can_seek { playback.seek(tick) } else { playback.advance_to(tick) };
    let report = [Report::of(&playback)];
    if !is_there {
        super::verdict(&report)?;
        bail!("{} has no tick {tick}: it ends at tick {}", name(), playback.reader().tick());
    }
    let mut shown = Shown::of(&playback, histories);
    if playback.verified().is_none() {
        output::note(&report[0]);
        if shown.is_none() && can_seek {
            let mut reader = Reader::open(file).with_context(name)?;
            reader.seek_keyframe(tick).with_context(name)?;
            output::note(format_args!("This is the recorded state of tick {}.", reader.tick()));
            shown = Shown::recorded(&reader);
        }
    }
    match shown {
        Some(shown) if json => output::print_json(&shown)?,
        Some(shown) => output::print(shown)?,
        None => {}
    }
    super::verdict(&report)
}
