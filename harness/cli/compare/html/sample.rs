//! Which matches are played again for the shot inspector.

use crate::cli::output;
use crate::page::clips::{self, Clip};
use crate::page::reels::Reels;
use crate::page::scenery::Scenery;
use retick_cli::compare::Inspector;
use retick_compare::{Cause, Match, Scenario};
use retick_net::Model;
use retick_shooter::Arena;
use retick_study::{Plan, Played, Schedule, Threads, Trial};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

const MAX_MATCHES: usize = 12;
/// No more of a match is played again.
const MAX_SECONDS: u32 = 120;
const MAX_CLIPS_PER_MATCH: usize = 10;

/// Some of a run's disputed shots.
#[derive(Serialize)]
struct ShotSample {
    set: Scenery,
    /// How many matches were played again, and for how long at most.
    matches: usize,
    seconds: u32,
    shots: Vec<SampledShot>,
}

#[derive(Serialize)]
struct SampledShot {
    model: Model,
    point: usize,
    /// From 1, as in the names of recordings.
    r#match: u32,
    #[serde(flatten)]
    clip: Clip,
}

/// A match that had disputed shots of these causes.
struct DisputedMatch {
    trial: Trial,
    model: Model,
    causes: BTreeSet<Cause>,
}

/// Notes, for each point and model, the first match in which each cause occurs.
#[derive(Default)]
pub struct ShotSampler {
    matches: Vec<DisputedMatch>,
    known: BTreeMap<(usize, Model), BTreeSet<Cause>>,
}

impl Inspector<Scenario> for ShotSampler {
    const PAGE: retick_web::Page = retick_web::REPORT_WITH_SHOTS;

    fn add(&mut self, plan: &Plan, played: &Played<Scenario>) {
        let trial = plan.trial(played.trial);
        for (&model, players) in plan.models.iter().zip(&played.tallies) {
            let causes: BTreeSet<Cause> =
                players.iter().flat_map(|tally| tally.causes.keys().copied()).collect();
            let known = self.known.entry((trial.point, model)).or_default();
            if !causes.is_subset(known) {
                known.extend(&causes);
                self.matches.push(DisputedMatch { trial, model, causes });
            }
        }
    }

    fn sample(
        &self,
        schedule: &Schedule<'_, Scenario>,
        threads: &Threads,
    ) -> anyhow::Result<impl Serialize> {
        let chosen = self.choose();
        let progress = output::progress(chosen.len() as u64, "matches for the inspector");
        let film =
            |disputed: &&DisputedMatch| film(schedule, disputed).inspect(|_| progress.inc(1));
        let filmed = threads.map(&chosen, film);
        progress.finish_and_clear();
        let filmed: Vec<Vec<SampledShot>> = filmed.into_iter().collect::<anyhow::Result<_>>()?;
        let first = schedule.conditions(schedule.plan.trial(0), schedule.plan.models[0]);
        let setup = schedule.subject.spec(&first).setup();
        Ok(ShotSample {
            set: Scenery::of(&Arena::new(&setup.config, setup.tick_rate)?),
            matches: chosen.len(),
            seconds: MAX_SECONDS,
            shots: filmed.into_iter().flatten().collect(),
        })
    }
}

impl ShotSampler {
    /// Each choice is the match with the most causes that are new for its model, then one of the
    /// model with the fewest matches, then one of a point that has none, then the one furthest from
    /// that model's other points.
    fn choose(&self) -> Vec<&DisputedMatch> {
        let mut left: Vec<&DisputedMatch> = self.matches.iter().collect();
        let mut chosen: Vec<&DisputedMatch> = Vec::new();
        while chosen.len() < MAX_MATCHES {
            let worth = |disputed: &DisputedMatch| {
                let kin = || chosen.iter().filter(|other| other.model == disputed.model);
                let is_new = |cause: &&Cause| !kin().any(|other| other.causes.contains(cause));
                let apart =
                    kin().map(|other| other.trial.point.abs_diff(disputed.trial.point)).min();
                let news = disputed.causes.iter().filter(is_new).count();
                let is_alone = chosen.iter().all(|other| other.trial.point != disputed.trial.point);
                (news, Reverse(kin().count()), is_alone, apart, Reverse(disputed.trial.index))
            };
            let Some(best) = (0..left.len()).max_by_key(|at| worth(left[*at])) else { break };
            chosen.push(left.remove(best));
        }
        chosen.sort_by_key(|disputed| (disputed.model, disputed.trial.number));
        chosen
    }
}

/// One clip for each cause and outcome, with room kept for every cause that the match is known for.
fn film(
    schedule: &Schedule<'_, Scenario>,
    disputed: &DisputedMatch,
) -> anyhow::Result<Vec<SampledShot>> {
    let spec = schedule.subject.spec(&schedule.conditions(disputed.trial, disputed.model));
    let mut game = Match::new(&spec)?;
    let mut reels = Reels::new(disputed.model, game.setup().players);
    let mut clips: Vec<Clip> = Vec::new();
    while !game.is_over() && game.simulation().verified().0 < MAX_SECONDS * spec.tick_rate {
        let machine = game.simulation().due();
        game.turn()?;
        reels.add(&game, machine);
        for row in game.rows() {
            let Some(cause) = row.cause else { continue };
            let lacks = |cause: &Cause| clips.iter().all(|clip| clip.cause != *cause);
            let promised = disputed.causes.iter().filter(|cause| lacks(cause)).count();
            let has_room = lacks(&cause) || clips.len() + promised < MAX_CLIPS_PER_MATCH;
            match clips.iter().position(|it| (it.cause, it.outcome) == (cause, row.outcome)) {
                None if has_room => clips.extend(Clip::of(game.arena(), &reels, row)),
                // A voided or phantom hit tells more than such a miss.
                Some(at) if !clips[at].has_hit() && clips::hit(row).is_some() => {
                    if let Some(clip) = Clip::of(game.arena(), &reels, row) {
                        clips[at] = clip;
                    }
                }
                _ => {}
            }
        }
    }
    clips.sort_by_key(|clip| (clip.cause, clip.outcome));
    let model = disputed.model;
    let point = disputed.trial.point;
    let r#match = disputed.trial.index + 1;
    Ok(clips.into_iter().map(|clip| SampledShot { model, point, r#match, clip }).collect())
}
