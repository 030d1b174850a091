//! What the confirmed timeline says of each player.

use crate::{Row, Tally};
use retick_core::{PlayerId, Tick};
use retick_net::{Served, TickRecord};
use retick_shooter::{Event, Health, PlayerSet, RoundEvent, Shooter};
use std::collections::VecDeque;

pub(crate) struct Score {
    tick_rate: i64,
    /// Who was alive before each tick whose shots may not have their rows yet.
    living: VecDeque<(Tick, PlayerSet)>,
}

/// Whether a tick is the last of its match.
pub(crate) fn ends_match(events: &[Event]) -> bool {
    events.iter().any(|event| matches!(event, Event::Round { what: RoundEvent::MatchWon(_), .. }))
}

impl Score {
    pub fn new(tick_rate: u32) -> Score {
        Score { tick_rate: tick_rate.into(), living: VecDeque::new() }
    }

    pub fn count_tick(
        &mut self,
        record: &TickRecord<'_, Shooter>,
        served: Option<Served>,
        tallies: &mut [Tally],
    ) {
        let mut crushed = PlayerSet::default();
        for event in record.events {
            match *event {
                Event::Kill { killer, victim, .. } => {
                    tallies[victim.index()].deaths += 1;
                    match killer {
                        Some(killer) => tallies[killer.index()].kills += 1,
                        None => crushed = crushed.with(victim),
                    }
                }
                Event::Ability { player, .. } => tallies[player.index()].abilities += 1,
                _ => {}
            }
        }

        let (late, mut living) = (served.map_or(0, |served| served.late), PlayerSet::default());
        let healths = record.before.all::<Health>().iter().zip(record.after.all::<Health>());
        for ((player, tally), ((_, before), (_, after))) in
            (0..).map(PlayerId).zip(tallies).zip(healths)
        {
            tally.ticks += 1;
            tally.game_micros = tally.ticks * 1_000_000 / self.tick_rate;
            tally.late_inputs += i64::from(late >> player.0 & 1);
            // What a platform takes is no shot's doing.
            if !crushed.contains(player) {
                tally.health_lost += i64::from(before.points.saturating_sub(after.points));
            }
            if before.died_at.is_none() {
                living = living.with(player);
            }
        }
        self.living.push_back((record.tick, living));
    }

    /// Who was alive is looked up apart from the row's outcome, so that hits and misses are left
    /// out alike.
    pub fn count_row(&self, row: &Row, tally: &mut Tally) {
        let Some(target) = row.seen.and_then(|seen| seen.aimed_at) else { return };
        let both_alive =
            |living: PlayerSet| living.contains(row.shooter) && living.contains(target);
        if self.living.iter().any(|&(tick, living)| tick == row.tick() && both_alive(living)) {
            let hit = row.last.and_then(|last| last.shot.hit);
            tally.on_living_target += 1;
            tally.on_living_target_hits += i64::from(hit.is_some_and(|hit| hit.target == target));
        }
    }

    pub fn forget_before(&mut self, settled: Tick) {
        while self.living.pop_front_if(|(tick, _)| *tick < settled).is_some() {}
    }
}
