//! The checked runs of an inquiry, and how their matches are played.

use super::gathering::{self, MatchId, Supply};
use super::{Decision, DecisionShard, Question, stored};
use crate::checkpoint::Checkpoint;
use crate::error::ensure;
use crate::run::TRIALS_PER_THREAD;
use crate::{Error, Finished, Options, Plan, Played, Progress, Schedule, Shard, Subject, Threads};
use std::collections::BTreeSet;

/// Every run that a decision may need, each with one model. None has a match that cannot start.
///
/// Of the [`Options`], it heeds the jobs and the checkpoint.
pub struct Agenda<'a, S> {
    pub(super) question: &'a Question,
    /// The place of a run is its section of the checkpoint.
    pub(super) runs: Vec<Schedule<'a, S>>,
}

impl<S: Subject> Agenda<'_, S> {
    /// Plays the matches that could change the answer, and gives it. `options` may not name a shard.
    pub fn decide(&self, options: &Options, progress: &dyn Progress) -> Result<Decision, Error> {
        ensure!(options.shard.is_none(), "one shard cannot decide");
        if let Some(runs) = stored::earlier_checkpoint::<S>(options, &self.runs[0].plan)? {
            progress
                .warn("the checkpoint is from an earlier retick. This answer rests on its matches");
            return stored::decide(self.question, runs);
        }
        gathering::decide::<S>(self.question, &mut Player::new(&self.runs, options, progress)?)
    }

    /// Plays one shard of every run that the decision may need. A shard cannot know where a run would
    /// stop, nor which candidates the checks are played with.
    pub fn play_shard(
        &self,
        shard: Shard,
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<DecisionShard<S>, Error> {
        let mut runs = Vec::new();
        let mut matches = Vec::new();
        let mut owners = Vec::new();
        for (run, Schedule { plan, .. }) in self.runs.iter().enumerate() {
            let is_varied = plan.purpose.as_ref().is_some_and(|it| it.variation.is_some());
            if !is_varied || self.question.admits(plan.models[0]) {
                matches.extend(shard.part_of(plan.trial_count()).map(|trial| (run, trial)));
                owners.resize(matches.len(), runs.len());
                runs.push(Finished { plan: plan.clone(), trials: Vec::new() });
            }
        }
        progress.expect(matches.len() as u64);
        Player::new(&self.runs, options, progress)?
            .play(&matches, |place, played| runs[owners[place]].trials.push(played))?;
        Ok(DecisionShard { question: self.question.clone(), shard, runs })
    }
}

/// Plays matches of many runs side by side, unless the checkpoint has them.
struct Player<'a, S> {
    runs: &'a [Schedule<'a, S>],
    options: &'a Options,
    threads: Threads,
    checkpoint: Option<Checkpoint>,
    progress: &'a dyn Progress,
}

impl<'a, S: Subject> Player<'a, S> {
    fn new(
        runs: &'a [Schedule<'a, S>],
        options: &'a Options,
        progress: &'a dyn Progress,
    ) -> Result<Self, Error> {
        let checkpoint = options.checkpoint.as_deref().map(Checkpoint::open::<S>).transpose()?;
        Ok(Player { runs, options, threads: Threads::new(options)?, checkpoint, progress })
    }

    fn play(
        &mut self,
        matches: &[MatchId],
        mut take: impl FnMut(usize, Played<S>),
    ) -> Result<(), Error> {
        let mut in_checkpoint = 0;
        if let Some(checkpoint) = &mut self.checkpoint {
            for run in BTreeSet::from_iter(matches.iter().map(|(run, _)| *run)) {
                let plan = &self.runs[run].plan;
                ensure!(
                    checkpoint.section(run as u32, plan, self.options)?.method == plan.method,
                    "the checkpoint is from an earlier retick, whose bots and netcode differ, so no \
                     match can be added; name another file"
                );
            }
            let is_kept = |(run, trial): &&MatchId| checkpoint.has(*run as u32, *trial);
            in_checkpoint = matches.iter().filter(is_kept).count();
        }
        self.progress.begin(matches.len() as u64, in_checkpoint as u64);
        let at_once = TRIALS_PER_THREAD as usize * self.threads.count();
        let mut places = 0..;
        for some in matches.chunks(at_once) {
            let results = self.threads.map(some, |id| self.fetch(*id));
            for (played, place) in results.into_iter().zip(&mut places) {
                take(place, played?);
            }
        }
        Ok(())
    }

    fn fetch(&self, (run, trial): MatchId) -> Result<Played<S>, Error> {
        let checkpoint = self.checkpoint.as_ref();
        let section = run as u32;
        if let Some(kept) = checkpoint.map(|it| it.get(section, trial)).transpose()?.flatten() {
            self.progress.advance(1);
            return Ok(kept);
        }
        let schedule = &self.runs[run];
        let trial = schedule.plan.trial(trial);
        let played =
            schedule.play(trial, self.options.ledger, None, &self.threads, self.progress)?;
        checkpoint.map(|it| it.keep(section, &played)).transpose()?;
        Ok(played)
    }
}

impl<S: Subject> Supply<S> for Player<'_, S> {
    fn plans(&self) -> Vec<Plan> {
        self.runs.iter().map(|run| run.plan.clone()).collect()
    }

    fn expect(&self, matches: u64) {
        self.progress.expect(matches);
    }

    fn deliver(
        &mut self,
        matches: &[MatchId],
        take: &mut dyn FnMut(usize, &Played<S>),
    ) -> Result<(), Error> {
        self.play(matches, |place, played| take(place, &played))
    }
}
