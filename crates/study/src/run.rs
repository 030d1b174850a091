//! Plays the matches of a study on several threads, and folds them in order.

use crate::checkpoint::Checkpoint;
use crate::error::ensure;
use crate::record::Folder;
use crate::{Error, Fold, Plan, Report, Schedule, Shard, Subject, Threads, Trial};
use retick_net::Model;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Trials for each thread that are played before their results are folded and let go.
pub(crate) const TRIALS_PER_THREAD: u64 = 16;

/// How often a run asks whether it has reached its precision. It must not depend on the threads.
const TRIALS_PER_LOOK: u64 = 10;

/// How a study is run. None of it changes a figure, but a shard has only its own matches.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Matches played at once. `None` is one for each core.
    pub jobs: Option<usize>,
    /// The part of the run to play, if not all of it.
    pub shard: Option<Shard>,
    /// Keeps each finished match in this file, and skips those that it already has.
    pub checkpoint: Option<PathBuf>,
    /// Writes a recording of each match into this folder.
    pub record: Option<PathBuf>,
    /// Records the state after each system too.
    pub record_detail: bool,
    /// Lets a recording replace any file of its name, and not only one of the same match.
    pub record_force: bool,
    /// Keeps the lines of each match's ledger.
    pub ledger: bool,
    /// Which run of several in one checkpoint this is.
    pub section: u32,
    /// The flags that were left to a default which has changed, each with the value that it had in
    /// earlier releases, which is empty if they lacked the flag. The checkpoints of those are known by their command.
    pub earlier_defaults: Vec<(&'static str, String)>,
}

/// Hears how far a run has come, in matches.
pub trait Progress: Sync {
    /// A command of several runs expects to play so many matches in all.
    fn expect(&self, _matches: u64) {}
    /// The runs from here on serve this step of a search, whose length is not known beforehand.
    fn stage(&self, _name: &str) {}
    /// A run of so many matches begins, of which the checkpoint has some already.
    fn begin(&self, _total: u64, _in_checkpoint: u64) {}
    /// So many more matches are done.
    fn advance(&self, _matches: u64) {}
    /// Something that the user should know, though the run goes on.
    fn warn(&self, _warning: &str) {}
}

impl Progress for () {}

/// What is kept of one trial.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Played<S: Subject> {
    /// The number of the trial.
    #[serde(rename = "unit")]
    pub trial: u64,
    /// For each model, for each player.
    pub tallies: Vec<Vec<S::Counts>>,
    /// Only if the ledger is being written.
    #[serde(rename = "shots", default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<S::LedgerLine>,
}

impl<S: Subject> Played<S> {
    /// Checks that a trial which was read from a file has the shape of the plan.
    pub(crate) fn check(&self, plan: &Plan) -> Result<(), Error> {
        let fits = self.trial < plan.trial_count()
            && self.tallies.len() == plan.models.len()
            && self.tallies.iter().all(|players| players.len() == usize::from(plan.players));
        ensure!(fits, "match {} does not fit the plan", self.trial);
        Ok(())
    }
}

impl<S: Subject> Schedule<'_, S> {
    /// Plays the trials, and hands each to `each`, in order.
    pub fn run(
        &self,
        options: &Options,
        progress: &dyn Progress,
        mut each: impl FnMut(Played<S>) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        let models = self.plan.models.len() as u64;
        let is_divisible = options.shard.is_none() || self.plan.precision.is_none();
        ensure!(is_divisible, "a shard cannot tell when the whole run reaches its precision");
        let folder = |path| Folder::create(path, self, options);
        let folder = options.record.as_deref().map(folder).transpose()?;
        let Options { section, ledger, .. } = *options;
        let mut checkpoint =
            options.checkpoint.as_deref().map(Checkpoint::open::<S>).transpose()?;
        let kept_plan = checkpoint.as_mut().map(|it| it.section(section, &self.plan, options));
        let kept_plan = kept_plan.transpose()?;
        let plan = kept_plan.as_ref().unwrap_or(&self.plan);
        let numbers = options.shard.unwrap_or(Shard::WHOLE).part_of(plan.trial_count());
        let finished = checkpoint.as_ref().map_or(0, |kept| kept.count(section, &numbers));
        let total = numbers.end - numbers.start;
        if let Some(path) = options.checkpoint.as_ref().filter(|_| plan.method != Plan::METHOD) {
            let path = path.display();
            let earlier =
                format!("{path} is from an earlier retick, whose bots and netcode differ");
            ensure!(
                finished == total && folder.is_none(),
                "{earlier}, so no match can be added or recorded. `retick merge {path}` shows its \
                 {} matches; name another file to play anew",
                finished * models
            );
            progress.warn(&format!("{earlier}. Its result is shown as it was"));
        }
        progress.begin(total * models, finished * models);
        let threads = Threads::new(options)?;
        let fetch = |&trial: &Trial| {
            let checkpoint = checkpoint.as_ref();
            let kept = checkpoint.map(|it| it.get(section, trial.number)).transpose()?.flatten();
            let is_new = kept.is_none();
            // A match is a pure function, so a recording that is missing can be made again.
            if let Some(played) = kept.filter(|_| folder.as_ref().is_none_or(|it| it.has(trial))) {
                progress.advance(models);
                return Ok(played);
            }
            let played = self.play(trial, ledger, folder.as_ref(), &threads, progress)?;
            checkpoint.filter(|_| is_new).map(|it| it.keep(section, &played)).transpose()?;
            Ok::<_, Error>(played)
        };

        let mut fold = Fold::new::<S>(plan.clone());
        let mut next = numbers.start;
        while next < numbers.end {
            let point = plan.trial(next).point;
            let point_end = (point as u64 + 1) * u64::from(plan.matches);
            let end = match plan.precision {
                Some(_) => point_end.min(next + TRIALS_PER_LOOK),
                None => numbers.end.min(next + TRIALS_PER_THREAD * threads.count() as u64),
            };
            let batch: Vec<Trial> = (next..end).map(|number| plan.trial(number)).collect();
            for played in threads.map(&batch, fetch) {
                let played = played?;
                fold.add(played.trial, &played.tallies);
                each(played)?;
            }
            next = if plan.precision.is_some() && fold.is_precise(point) { point_end } else { end };
            progress.advance((next - end) * models);
        }
        folder.as_ref().map(Folder::remove_stale_drafts).transpose()?;
        Ok(fold.finish())
    }

    /// Plays a trial's matches side by side.
    pub(crate) fn play(
        &self,
        trial: Trial,
        ledger: bool,
        folder: Option<&Folder<'_, S>>,
        threads: &Threads,
        progress: &dyn Progress,
    ) -> Result<Played<S>, Error> {
        let one = |&model: &Model| {
            let mut conditions = self.conditions(trial, model);
            let mut rows = Vec::new();
            conditions.recording = folder.map(|folder| folder.recording(trial, model));
            let counts = self.subject.play(&conditions, ledger.then_some(&mut rows));
            progress.advance(1);
            let place =
                format!("match {} of {model} on {}", trial.index + 1, conditions.point.link);
            let counts = counts.map_err(|it| it.within(place).repeated_by(&self.plan.command));
            Ok::<_, Error>((counts?, rows))
        };
        // Collected whole first, so that the error that is reported does not depend on the threads.
        let matches = threads.map(&self.plan.models, one);
        let (tallies, rows): (_, Vec<_>) = matches.into_iter().collect::<Result<_, _>>()?;
        Ok(Played { trial: trial.number, tallies, rows: rows.into_iter().flatten().collect() })
    }
}
