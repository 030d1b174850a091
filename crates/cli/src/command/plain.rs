//! What a game adds to the subcommands, for one that adds nothing.

use crate::compare::Inspector;
use crate::fuzz::Games;
use crate::replay::Page;
use retick_core::{Game, Tick};
use retick_fuzz::Fuzzer;
use retick_recording::{GameSummary, Playback, Replay};
use retick_study::{Plan, Played, Schedule, Subject, Threads};
use serde::Serialize;
use std::fmt;
use std::path::Path;

pub struct OneGame(pub Fuzzer);

impl Games for OneGame {
    fn names(&self) -> Vec<String> {
        vec![self.0.name().to_owned()]
    }

    fn fuzzer(&self, name: &str) -> Option<Fuzzer> {
        self.0.goes_by(name).then(|| self.0.clone())
    }
}

#[derive(Default)]
pub struct NoInspector;

impl<S: Subject> Inspector<S> for NoInspector {
    const HAS_SAMPLE: bool = false;

    fn add(&mut self, _: &Plan, _: &Played<S>) {}

    fn sample(&self, _: &Schedule<'_, S>, _: &Threads) -> anyhow::Result<impl Serialize> {
        Ok(())
    }
}

#[derive(Serialize)]
pub struct NoSummary;

impl<G: Game> GameSummary<G> for NoSummary {
    fn new(_: &Replay<G>) -> Self {
        NoSummary
    }

    fn add(&mut self, _: &Replay<G>) {}
}

impl fmt::Display for NoSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("This build plays the match as it was recorded.")
    }
}

pub enum NoPage {}

impl<G: Game> Page<G> for NoPage {
    fn start(_: &Path, _: &Playback<G>) -> anyhow::Result<Option<Self>> {
        Ok(None)
    }

    fn add(&mut self, _: &Playback<G>) {}

    fn finish(self, _: &Path, _: &Playback<G>, _: Tick) -> anyhow::Result<Option<&'static str>> {
        match self {}
    }
}
