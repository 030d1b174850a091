//! A live match is planned and reported as its simulated twin is: the comparison of one match.

use super::plan::{Plan, Study};
use super::report::Fold;
use super::{Args, table};
use anyhow::{anyhow, ensure};
use clap::{Args as _, Command, FromArgMatches};
use retick_compare::{MatchSpec, Tally};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;

/// The plan of one match under one model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Twin(Plan);

/// A twin's report on the counts of a live match.
pub struct Reported {
    pub table: String,
    pub json: serde_json::Value,
    /// What is wrong with retick itself, if every machine told the truth.
    pub faults: Vec<String>,
}

impl Twin {
    /// The first match that `retick compare` plays with these flags.
    pub fn plan(flags: impl IntoIterator<Item = OsString>) -> anyhow::Result<(Twin, MatchSpec)> {
        let command = Args::augment_args(Command::new("compare")).no_binary_name(true);
        let matches = command.try_get_matches_from(flags.into_iter().chain(["--matches=1".into()]));
        let args =
            matches.and_then(|matches| Args::from_arg_matches(&matches)).map_err(|error| {
                let message = error.to_string();
                anyhow!(
                    "{}",
                    message
                        .lines()
                        .next()
                        .unwrap_or_default()
                        .trim_start_matches("error: ")
                        .replace(",...", "")
                )
            })?;
        let study = Study::new(&args)?;
        let spec = study.spec(study.plan.unit(0), study.plan.models[0]);
        Ok((Twin(study.plan), spec))
    }

    /// The command that simulates it.
    pub fn command(&self) -> &str {
        &self.0.command
    }

    /// `tallies` has each player's counts. The plan may have come from another machine.
    pub fn report(self, tallies: Vec<Tally>) -> anyhow::Result<Reported> {
        let Twin(plan) = self;
        plan.check()?;
        let fits = (plan.models.len(), plan.points.len(), usize::from(plan.players))
            == (1, 1, tallies.len());
        ensure!(fits, "the host's plan is not of this match");
        let mut fold = Fold::new(plan);
        fold.add(0, &[tallies]);
        let report = fold.finish();
        Ok(Reported {
            table: table::Table(&report).to_string(),
            json: serde_json::to_value(&report)?,
            faults: report.faults(),
        })
    }
}
