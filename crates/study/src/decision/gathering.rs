//! Gathers the matches of a decision, stage by stage, for as long as they could change it.
//!
//! The same stages are taken whether the matches are played or were stored, so both give one answer.

use super::evidence::{Evidence, Track};
use super::ranking::{CONTENDERS, Ranking};
use super::{Decision, Question, stopping};
use crate::fold::sum;
use crate::{Counts, Error, Plan, Played, Subject};
use std::collections::{BTreeMap, BTreeSet};

/// One match: the place of its run, and the number of its trial there.
pub(super) type MatchId = (usize, u64);

/// Where the matches of a decision come from. Each of its runs has one model.
pub(super) trait Supply<S: Subject> {
    /// The plan of each run.
    fn plans(&self) -> Vec<Plan>;

    /// About so many matches will be asked for in all.
    fn expect(&self, _matches: u64) {}

    /// Hands each of these matches to `take`, with its place in the list.
    fn deliver(
        &mut self,
        matches: &[MatchId],
        take: &mut dyn FnMut(usize, &Played<S>),
    ) -> Result<(), Error>;
}

struct Gathering<'a, S: Subject> {
    supply: &'a mut dyn Supply<S>,
    evidence: Evidence,
    /// The counts of all players in all matches so far.
    sums: BTreeMap<Track, S::Counts>,
}

/// Answers a question from the matches that could change the answer.
pub(super) fn decide<S: Subject>(
    question: &Question,
    supply: &mut dyn Supply<S>,
) -> Result<Decision, Error> {
    let evidence = Evidence::new::<S>(supply.plans())?;
    let mut gathering = Gathering { supply, evidence, sums: BTreeMap::new() };
    // A release that stopped no run has rested its answer on all that it stored.
    if gathering.evidence.main().plan.is_before_third_method() {
        gathering.play_while(0, |evidence| evidence.tracks().collect())?;
    }
    let checks = gathering.matches_of_checks();
    let is_new = |evidence: &Evidence, track: &Track| evidence.batches(*track) == 0;
    gathering.play_while(checks, |evidence| {
        stopping::opening(evidence).into_iter().filter(|it| is_new(evidence, it)).collect()
    })?;
    gathering.play_while(checks, |evidence| stopping::for_answer(evidence, question))?;
    let ranking = Ranking::of(&gathering.evidence, question);
    ranking.check_rows(question)?;
    gathering.play_while(0, |evidence| stopping::for_checks(evidence, &ranking))?;
    Ok(Decision::of(question, &gathering.evidence, &ranking, gathering.faults()))
}

impl<S: Subject> Gathering<'_, S> {
    /// Plays a stage of each `wanted` run, until those have none left. About so many matches come `later`.
    fn play_while(
        &mut self,
        later: u64,
        wanted: impl Fn(&Evidence) -> BTreeSet<Track>,
    ) -> Result<(), Error> {
        loop {
            let evidence = &mut self.evidence;
            let stages = evidence.stages;
            let mut places = Vec::new();
            let mut matches = Vec::new();
            let mut left = 0;
            for track in wanted(evidence) {
                let done = evidence.batches(track);
                let first = track.point as u64 * u64::from(stages.matches);
                for (batch, index) in stages.matches_of(done..stages.after(done)) {
                    places.push((track, batch));
                    matches.push((track.run, first + u64::from(index)));
                }
                left += u64::from(stages.matches - stages.matches_in(stages.after(done)));
            }
            if matches.is_empty() {
                return Ok(());
            }
            self.supply.expect(evidence.matches() + matches.len() as u64 + left / 2 + later);
            self.supply.deliver(&matches, &mut |place, played| {
                let (track, batch) = places[place];
                let players = &played.tallies[0];
                self.sums.entry(track).or_default().add(&sum(players));
                evidence.add(track, batch, players);
            })?;
            self.find_relevant_figures();
        }
    }

    /// About half of all that the contenders could play in the checks.
    fn matches_of_checks(&self) -> u64 {
        let evidence = &self.evidence;
        let is_varied = |track: &Track| evidence.run_of(*track).purpose.variation.is_some();
        let runs = evidence.tracks().filter(is_varied).count() * CONTENDERS;
        let runs = runs / evidence.models().len().max(CONTENDERS);
        runs as u64 * u64::from(evidence.stages.matches) / 2
    }

    fn find_relevant_figures(&mut self) {
        let mut by_occasion: BTreeMap<&String, S::Counts> = BTreeMap::new();
        for (track, counts) in &self.sums {
            let purpose = &self.evidence.run_of(*track).purpose;
            if purpose.variation.is_none() {
                by_occasion.entry(&purpose.occasion).or_default().add(counts);
            }
        }
        let keys = |(occasion, counts): (&String, S::Counts)| {
            let relevant = counts.ratios().into_iter().filter(|(metric, _)| metric.is_relevant);
            (occasion.clone(), relevant.map(|(metric, _)| metric.key().to_owned()).collect())
        };
        self.evidence.relevant = by_occasion.into_iter().map(keys).collect();
    }

    /// What the runs found to be wrong with the measuring, each with the command that shows it.
    fn faults(&self) -> Vec<(String, String)> {
        let mut faults = Vec::new();
        for (track, counts) in &self.sums {
            let run = self.evidence.run_of(*track);
            let told = |fault| (format!("{}: {fault}", run.model), run.plan.command.clone());
            faults.extend(counts.faults().into_iter().map(told));
        }
        faults
    }
}
