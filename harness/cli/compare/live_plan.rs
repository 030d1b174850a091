//! A live match is planned and reported as a simulated one is: as a comparison of one match.

use super::ScenarioArgs;
use anyhow::ensure;
use retick_cli::compare::{StudyArgs, table};
use retick_compare::{MatchSpec, Scenario, Tally};
use retick_study::{Fold, Plan};
use serde::{Deserialize, Serialize};

/// The plan of one match under one model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LivePlan(Plan);

/// The report on the counts of a live match.
pub struct Reported {
    pub table: String,
    pub json: serde_json::Value,
    /// What is wrong with retick itself, if every machine told the truth.
    pub faults: Vec<String>,
}

impl LivePlan {
    /// The first match that `retick compare` plays with these flags, each with its value if it has one.
    pub fn new<'a>(
        flags: impl IntoIterator<Item = (&'a str, Option<String>)>,
    ) -> anyhow::Result<(LivePlan, MatchSpec)> {
        let given =
            flags.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)));
        let study =
            StudyArgs::<ScenarioArgs>::parse(given.chain(["--matches=1".to_owned()]))?.study()?;
        let schedule = study.schedule()?;
        let spec =
            study.subject.spec(&schedule.conditions(schedule.plan.trial(0), study.models[0]));
        Ok((LivePlan(schedule.plan), spec))
    }

    /// The command that simulates it.
    pub fn command(&self) -> &str {
        &self.0.command
    }

    /// `tallies` has each player's counts. The plan may have come from another machine.
    pub fn report(self, tallies: Vec<Tally>) -> anyhow::Result<Reported> {
        let LivePlan(plan) = self;
        plan.check()?;
        let fits = (plan.models.len(), plan.points.len(), usize::from(plan.players))
            == (1, 1, tallies.len());
        ensure!(fits, "the host's plan is not of this match");
        let mut fold = Fold::new::<Scenario>(plan);
        fold.add(0, &[tallies]);
        let report = fold.finish();
        Ok(Reported {
            table: table::results(&report, false).to_string(),
            json: serde_json::to_value(&report)?,
            faults: report.faults,
        })
    }
}

#[test]
fn the_table_of_a_live_match_names_no_flag_that_only_compare_has() {
    let (plan, _) = LivePlan::new([("models", Some("rewind".to_owned()))]).unwrap();
    let table = plan.report(vec![Tally::default(); 2]).unwrap().table;
    assert!(table.contains("rewind") && !table.contains("--explain"), "{table}");
}
