//! `retick compare`: plans the matches, plays them, and reports.

mod args;
mod checkpoint;
mod csv;
mod html;
mod plan;
mod point;
mod report;
mod shards;
mod table;
mod twin;
mod verdict;
mod work;

pub use args::Args;
pub use twin::Twin;

use super::shard::{Named, Shard};
use super::{Verdict, output, overwrite};
use anyhow::Context;
use checkpoint::Checkpoint;
use html::{Page, Scout};
use plan::{Study, Unit};
use rayon::prelude::*;
use report::{Fold, Report};
use retick_compare::{MatchError, Scenario};
use retick_core::files::Replacement;
use retick_net::NetError;
use shards::ShardReport;
use std::io::Write;
use std::path::Path;
use work::Played;

/// What the JSON says it is.
pub const KIND: &str = "compare";

/// Units for each thread that are played before their results are folded and let go.
const UNITS_PER_THREAD: usize = 16;

impl Args {
    pub fn run(self) -> anyhow::Result<Verdict> {
        if self.list {
            return list();
        }
        let study = Study::new(&self)?;
        let outputs = [
            ("--csv", self.output.csv.as_ref()),
            ("--ledger", self.output.ledger.as_ref()),
            ("--html", self.output.html.as_ref()),
            ("--checkpoint", self.checkpoint.as_ref()),
        ];
        overwrite::refuse(&outputs, &[])?;
        // Every output is opened first, so that a bad path costs no time.
        let table_file = self.output.csv.as_deref().map(create).transpose()?;
        let page = self.output.html.as_deref();
        let page = page.map(|path| Page::create(path, &study.plan)).transpose()?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.unwrap_or(0)).build()?;
        let mut scout = Scout::default();
        let (report, played) = match self.play(&study, &pool, &mut scout) {
            Err(error)
                if matches!(
                    error.downcast_ref(),
                    Some(MatchError::Net(NetError::Desync { .. }))
                ) =>
            {
                output::note(format_args!(
                    "desync: {error:#}\nrepeat it with: {}",
                    study.plan.command
                ));
                return Ok(Verdict::Mismatch);
            }
            other => other?,
        };
        if let (Some(file), Some(path)) = (table_file, &self.output.csv) {
            commit(file, path, &csv::results(&report)?)?;
        }
        if let Some(page) = page {
            pool.install(|| page.write(&report, &scout, Some(&study)))?;
        }
        match self.shard.filter(|_| self.output.json) {
            Some(shard) => {
                output::print_json(&ShardReport { report: &report, shard, played: &played })?
            }
            None => {
                if let Some(shard) = self.shard {
                    output::print(format_args!(
                        "Shard    {shard} only; `retick merge` needs --json"
                    ))?;
                }
                print(&report, self.output.json)?
            }
        }
        Ok(judge(&report))
    }

    /// The report, and for a shard its matches.
    fn play(
        &self,
        study: &Study,
        pool: &rayon::ThreadPool,
        scout: &mut Scout,
    ) -> anyhow::Result<(Report, Vec<Played>)> {
        let (plan, output) = (&study.plan, &self.output);
        if let Some(folder) = &output.record {
            std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        }
        let mut ledger = output.ledger.as_deref().map(csv::Ledger::create).transpose()?;
        let open = |path| Checkpoint::open(path, plan, ledger.is_some(), output.record.is_some());
        let checkpoint = self.checkpoint.as_deref().map(open).transpose()?;
        if let Some(finished) =
            checkpoint.as_ref().map(Checkpoint::len).filter(|finished| *finished > 0)
        {
            output::note(format_args!(
                "Going on from {} finished matches.",
                finished * plan.models.len()
            ));
        }
        let numbers = self.shard.unwrap_or(Shard::WHOLE).part_of(plan.unit_count());
        let progress =
            output::progress((numbers.end - numbers.start) * plan.models.len() as u64, "matches");
        let fetch = |&unit: &Unit| {
            if let Some(played) =
                checkpoint.as_ref().map(|kept| kept.get(unit.number)).transpose()?.flatten()
            {
                progress.inc(plan.models.len() as u64);
                return Ok(played);
            }
            let played = work::play(study, unit, output, &progress)?;
            checkpoint.as_ref().map(|kept| kept.keep(&played)).transpose()?;
            anyhow::Ok(played)
        };

        let (mut fold, mut kept) = (Fold::new(plan.clone()), Vec::new());
        let mut units = numbers.map(|number| plan.unit(number)).peekable();
        while units.peek().is_some() {
            let batch: Vec<Unit> =
                units.by_ref().take(UNITS_PER_THREAD * pool.current_num_threads()).collect();
            let results: Vec<_> =
                pool.install(|| batch.par_iter().with_max_len(1).map(fetch).collect());
            for (unit, played) in batch.iter().zip(results) {
                let played = played.inspect_err(|_| progress.finish_and_clear())?;
                fold.add(unit.point, &played.tallies);
                scout.add(plan, *unit, &played.tallies);
                ledger.as_mut().map(|ledger| ledger.append(&played.shots)).transpose()?;
                kept.extend(self.shard.map(|_| Played { shots: Vec::new(), ..played }));
            }
        }
        progress.finish_and_clear();
        ledger.map(csv::Ledger::finish).transpose()?;
        Ok((fold.finish(), kept))
    }
}

/// The compare half of `retick merge`.
pub fn merge(
    texts: &[Named],
    json: bool,
    page: Option<&Path>,
    table: Option<&Path>,
) -> anyhow::Result<Verdict> {
    let (report, scout) = shards::merge(texts)?;
    if let Some(path) = table {
        commit(create(path)?, path, &csv::results(&report)?)?;
    }
    if let Some(path) = page {
        let page = Page::create(path, &report.plan)?;
        let study = html::study_of(&report.plan).inspect_err(|why| {
            let note = format!("No shot inspector, as the run cannot be played again: {why:#}");
            output::note(retick_core::text::printable(&note));
        });
        page.write(&report, &scout, study.as_ref().ok())?;
    }
    print(&report, json)?;
    Ok(judge(&report))
}

fn list() -> anyhow::Result<Verdict> {
    for name in Scenario::builtin_names() {
        output::print(format_args!("{name:22} {}", Scenario::builtin_or_file(name)?.description))?;
    }
    Ok(Verdict::Fine)
}

fn create(path: &Path) -> anyhow::Result<Replacement> {
    Replacement::create(path).with_context(|| path.display().to_string())
}

fn commit(mut file: Replacement, path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    file.write_all(bytes).and_then(|()| file.commit()).with_context(|| path.display().to_string())
}

fn print(report: &Report, json: bool) -> std::io::Result<()> {
    if json {
        output::print_json(report)
    } else {
        output::print(table::Table(report).to_string().trim_end())
    }
}

fn judge(report: &Report) -> Verdict {
    let faults = report.faults();
    for fault in &faults {
        output::note(format_args!(
            "mismatch: {fault}. That is a bug in retick; repeat it with: {}",
            report.plan.command
        ));
    }
    if faults.is_empty() { Verdict::Fine } else { Verdict::Mismatch }
}
