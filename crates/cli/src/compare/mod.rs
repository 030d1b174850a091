//! `retick compare`: plans the matches, plays them, and reports.

mod args;
mod csv;
mod html;
mod places;
mod progress;
pub mod settings;
mod study;
pub mod table;

pub use args::{Args, Models, OutputArgs, WorkArgs, within};
pub use html::Inspector;
pub use places::PlaceArgs;
pub use progress::Bar;
pub use study::StudyArgs;

use crate::overwrite::Kind;
use crate::{Verdict, output};
use anyhow::Context;
use html::Page;
use retick_core::files::Replacement;
use retick_core::text::printable;
use retick_net::Model;
use retick_study::{
    CommandLine, Finished, Options, Plan, Report, ShardReport, Study, Subject, Tuning,
};
use serde::Serialize;
use std::io::Write;
use std::path::{Path, PathBuf};

/// A flag without its dashes, and its value, which is empty if it was not given.
pub type Flag = (&'static str, String);

/// What a game plays unless the flags say otherwise, in words for the help.
pub struct Defaults {
    /// For `--models`.
    pub models: &'static str,
    /// For `--players`.
    pub players: &'static str,
    /// For `--matches`.
    pub matches: &'static str,
    /// For `--seconds`.
    pub seconds: &'static str,
}

/// Who plays, and for how long, as far as the flags say.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lineup {
    /// `--players`.
    pub players: Option<u8>,
    /// `--seconds`.
    pub seconds: Option<f64>,
    /// `--swap-sides`.
    pub swaps_sides: Option<bool>,
}

/// A game's own flags, which say what is played.
pub trait Comparable: clap::Args {
    /// The game with its players.
    type Subject: Subject;
    /// What it adds to the report's page.
    type Inspector: Inspector<Self::Subject>;

    /// What the help says of the game's defaults.
    const DEFAULTS: Defaults;

    /// What is played.
    fn subject(&self, lineup: Lineup) -> anyhow::Result<Self::Subject>;

    /// The models that are played without `--models`.
    fn default_models(&self) -> Vec<Model>;

    /// Adds these flags to the command that repeats a run.
    fn add_flags(&self, command: &mut CommandLine);

    /// The flags that were left to a default which has changed, each with its earlier value.
    fn earlier_defaults(&self) -> Vec<Flag> {
        Vec::new()
    }

    /// Has the last word on the study that the flags made.
    fn adjust(&self, _study: &mut Study<Self::Subject>) -> anyhow::Result<()> {
        Ok(())
    }
}

impl<G: Comparable> Args<G> {
    /// Plays the comparison, and reports on it.
    pub fn run(self) -> anyhow::Result<Verdict> {
        let mut study = self.study()?;
        let plan = study.schedule()?.plan;
        self.output.guard.check(&[
            ("--csv", self.output.csv.as_ref(), Kind::Results),
            ("--ledger", self.output.ledger.as_ref(), Kind::Ledger),
            ("--html", self.output.html.as_ref(), Kind::Page("compare")),
            ("--record", self.output.record.as_ref(), Kind::Folder),
            ("--checkpoint", self.work.checkpoint.as_ref(), Kind::Checkpoint),
        ])?;
        // The table has them too, but JSON is seldom read by a person.
        if self.output.json {
            warn_of_captures(&plan);
        }
        // Every output is opened first, so that a bad path costs no time.
        let table_file = self.output.csv.as_deref().map(create).transpose()?;
        let page = self.output.html.as_deref();
        let page = page.map(|path| Page::create(path, &plan)).transpose()?;
        let mut ledger = self.output.ledger.as_deref().map(csv::Ledger::create).transpose()?;

        let bar = Bar::new();
        let mut options = self.options();
        let tuning = self.tune.then(|| study.tune_with(&options, &bar)).transpose();
        let tuning = match tuning {
            Ok(tuning) => tuning,
            Err(error) => return stopped(error, &bar),
        };
        if let Some(tuning) = &tuning {
            study.overrides.clone_from(&tuning.overrides);
            options.section = tuning.sections;
        }
        let schedule = study.schedule()?;
        let mut inspector = G::Inspector::default();
        let mut kept = Vec::new();
        let report = schedule.run(&options, &bar, |mut played| {
            inspector.add(&schedule.plan, &played);
            ledger.as_mut().map(|ledger| ledger.append(&played.rows)).transpose()?;
            played.rows = Vec::new();
            kept.extend(options.shard.is_some().then_some(played));
            Ok(())
        });
        let report = match report {
            Ok(report) => report,
            Err(error) => return stopped(error, &bar),
        };
        bar.clear();
        ledger.map(csv::Ledger::finish).transpose()?;
        if let (Some(file), Some(path)) = (table_file, &self.output.csv) {
            commit(file, path, &csv::results(&report)?)?;
        }
        if let Some(page) = page {
            // The matches of an earlier retick's checkpoint would not play as they did.
            let schedule = Some(&schedule).filter(|it| it.plan == report.plan);
            page.write(&report, &inspector, schedule, &options)?;
        }
        let OutputArgs { json, explain, .. } = self.output;
        match options.shard {
            Some(shard) if json => {
                output::print_json(&ShardReport { report: &report, shard, played: &kept })?
            }
            Some(shard) => {
                output::print(format_args!("Shard    {shard} only; `retick merge` needs --json"))?;
                print(&report, None, false, explain)?
            }
            None => print(&report, tuning.as_ref(), json, explain)?,
        }
        Ok(judge(&report.faults_with_command()))
    }

    fn options(&self) -> Options {
        let mut options = self.work.options();
        options.earlier_defaults = self.study.game.earlier_defaults();
        options.ledger = self.output.ledger.is_some();
        options.record = self.output.record.clone();
        options.record_detail = self.output.record_detail;
        options.record_force = self.output.guard.force;
        options
    }
}

/// Tells on the standard error what only the user can check about the captures.
pub(crate) fn warn_of_captures(plan: &Plan) {
    for capture in &plan.captures {
        for warning in &capture.warnings {
            output::note(format_args!("warning: {}: {warning}", printable(&capture.file)));
        }
    }
}

/// Ends a run that failed. A desync is a finding, and anything else bad input.
pub fn stopped(error: retick_study::Error, bar: &Bar) -> anyhow::Result<Verdict> {
    bar.clear();
    if !error.is_desync() {
        return Err(error.into());
    }
    output::note(format_args!("desync: {error}"));
    Ok(Verdict::Mismatch)
}

/// The compare half of `retick merge`.
pub(crate) fn merge<G: Comparable>(
    run: &Finished<G::Subject>,
    [json, explain]: [bool; 2],
    page: Option<&Path>,
    table: Option<&Path>,
    input_folders: &[PathBuf],
) -> anyhow::Result<Verdict> {
    let mut inspector = G::Inspector::default();
    run.trials.iter().for_each(|played| inspector.add(&run.plan, played));
    let report = run.report();
    if let Some(path) = table {
        commit(create(path)?, path, &csv::results(&report)?)?;
    }
    if let Some(path) = page {
        let page = Page::create(path, &report.plan)?;
        let study = G::Inspector::HAS_SAMPLE.then(|| {
            html::study_of::<G>(&report.plan, input_folders).inspect_err(|why| {
                let note = format!(
                    "No shot inspector, as the run cannot be played again: {why:#}. \
                     If the files that it read are in another folder, name that with --inputs"
                );
                output::note(retick_core::text::printable(&note));
            })
        });
        let schedule = study.iter().flatten().next().map(|study| study.schedule()).transpose()?;
        page.write(&report, &inspector, schedule.as_ref(), &Options::default())?;
    }
    print(&report, None, json, explain)?;
    Ok(judge(&report.faults_with_command()))
}

pub(crate) fn create(path: &Path) -> anyhow::Result<Replacement> {
    Replacement::create(path).with_context(|| path.display().to_string())
}

pub(crate) fn commit(mut file: Replacement, path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    file.write_all(bytes).and_then(|()| file.commit()).with_context(|| path.display().to_string())
}

fn print(
    report: &Report,
    tuning: Option<&Tuning>,
    json: bool,
    explain: bool,
) -> std::io::Result<()> {
    #[derive(Serialize)]
    struct Tuned<'a> {
        #[serde(flatten)]
        report: &'a Report,
        #[serde(skip_serializing_if = "Option::is_none")]
        tuning: Option<&'a Tuning>,
    }

    if json {
        return output::print_json(&Tuned { report, tuning });
    }
    tuning.map(table::tuning).map(output::print).transpose()?;
    output::print(table::report(report, explain))
}

/// Tells of what a run found to be wrong with retick itself.
pub fn judge(faults: &[(String, String)]) -> Verdict {
    for (fault, command) in faults {
        output::note(format_args!(
            "mismatch: {fault}. That is a bug in retick; repeat it with: {command}"
        ));
    }
    if faults.is_empty() { Verdict::Fine } else { Verdict::Mismatch }
}
