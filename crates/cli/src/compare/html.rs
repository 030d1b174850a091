//! `--html`: a report as one page.

use super::{Args, Comparable};
use anyhow::{Context, ensure};
use clap::{Args as _, FromArgMatches};
use retick_core::files::Replacement;
use retick_study::{
    Better, Metric, Options, Plan, Played, Report, Schedule, Setting, Study, Subject, Term, Threads,
};
use serde::Serialize;
use std::path::{Path, PathBuf};

/// A point takes 15 kB of a page, and more where each player has figures.
const MAX_POINTS: usize = 500;

/// What a game adds to the page: some moments of its matches to look at.
pub trait Inspector<S: Subject>: Default + Sync {
    /// The report, with the script that shows the sample.
    const PAGE: retick_web::Page = retick_web::REPORT;
    /// Whether it plays matches again at all.
    const HAS_SAMPLE: bool = true;

    /// Takes the trials in the order of their numbers.
    fn add(&mut self, plan: &Plan, played: &Played<S>);
    /// Plays some matches again, for the script.
    fn sample(
        &self,
        schedule: &Schedule<'_, S>,
        threads: &Threads,
    ) -> anyhow::Result<impl Serialize>;
}

/// `crates/web/report/types.js` describes it.
#[derive(Serialize)]
struct Data<'a, T> {
    report: &'a Report,
    command: String,
    faults: &'a [String],
    netcodes: Vec<String>,
    settings: Vec<SettingName>,
    models: Vec<Term>,
    metrics: Vec<MetricName>,
    causes: &'a [Term],
    outcomes: &'a [Term],
    sample: Option<T>,
}

#[derive(Serialize)]
struct SettingName {
    key: &'static str,
    label: &'static str,
    unit: &'static str,
}

impl SettingName {
    fn of(setting: &Setting) -> SettingName {
        SettingName { key: setting.key, label: setting.label, unit: setting.unit() }
    }
}

#[derive(Serialize)]
struct MetricName {
    #[serde(flatten)]
    term: Term,
    unit: &'static str,
    decimals: usize,
    better: Option<Better>,
}

/// A page that is open for writing, so that a bad path costs no time.
pub struct Page<'a> {
    path: &'a Path,
    file: Replacement,
}

impl<'a> Page<'a> {
    pub fn create(path: &'a Path, plan: &Plan) -> anyhow::Result<Self> {
        let points = plan.points.len();
        ensure!(
            points <= MAX_POINTS,
            "the lists make {points} combinations, and --html takes {MAX_POINTS}; --csv takes all"
        );
        Ok(Page { path, file: super::create(path)? })
    }

    /// With a schedule, it plays some matches again, with the jobs of `options`.
    pub fn write<S: Subject, I: Inspector<S>>(
        self,
        report: &Report,
        inspector: &I,
        schedule: Option<&Schedule<'_, S>>,
        options: &Options,
    ) -> anyhow::Result<()> {
        let name = |metric: &Metric| MetricName {
            term: metric.term.clone(),
            unit: metric.unit.symbol(),
            decimals: metric.unit.decimals(),
            better: metric.ranks().then_some(metric.better),
        };
        let threads = Threads::new(options)?;
        let html = I::PAGE.html(&Data {
            report,
            // Not the path that was given: it would tell of the user's machine, and make the pages
            // of one run differ.
            command: format!("{} --html report.html", report.plan.command),
            faults: &report.faults,
            netcodes: (0..report.plan.points.len()).map(|at| report.statement(at)).collect(),
            settings: report.settings.iter().map(SettingName::of).collect(),
            models: crate::page::models(),
            metrics: report.metrics.iter().map(name).collect(),
            causes: &report.ledger_terms[1],
            outcomes: &report.ledger_terms[0],
            sample: schedule.map(|schedule| inspector.sample(schedule, &threads)).transpose()?,
        })?;
        super::commit(self.file, self.path, html.as_bytes())
    }
}

/// The study behind merged shards, if their command means the same here as where they ran.
/// The files that it names are looked for in `folders`.
pub fn study_of<G: Comparable>(
    plan: &Plan,
    folders: &[PathBuf],
) -> anyhow::Result<Study<G::Subject>> {
    let words =
        retick_study::locate_files(&plan.command, folders).context("its command cannot be read")?;
    let is_stream = |word| std::fs::metadata(word).is_ok_and(|it| !it.is_file() && !it.is_dir());
    ensure!(!words.iter().any(is_stream), "it read from a pipe or a device");
    let parser = Args::<G>::augment_args(clap::Command::new("compare"));
    let flags = parser.try_get_matches_from(words.iter().skip(1)).ok();
    let flags = flags.context("its flags are unknown")?;
    let study = Args::<G>::from_arg_matches(&flags)?.study()?;
    ensure!(
        study.schedule()?.plan == *plan,
        "its files or its version of retick differ from those here"
    );
    Ok(study)
}
