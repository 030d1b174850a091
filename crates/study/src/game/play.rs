//! One match of any game in virtual time.

use super::events::EventLine;
use super::observer::{GameObserver, Inputs};
use super::players::{Players, Script};
use super::sides::Sides;
use super::watcher::Watcher;
use super::with_events::WithEvents;
use super::{GameCounts, GameSubject};
use crate::setting::common::STEP_COST;
use crate::{Conditions, Error, FrameMeter, MatchLoop};
use retick_core::{Event, Game, PlayerId, Setup, Tick};
use retick_net::Simulation;
use std::borrow::Cow;

impl<G: Game, E: Event> GameSubject<G, E> {
    pub(super) fn play_match(
        &self,
        conditions: &Conditions<'_>,
        mut ledger: Option<&mut Vec<EventLine>>,
    ) -> Result<Vec<GameCounts>, Error> {
        let Conditions { settings, network, seed, point, place: (_, index), .. } = conditions;
        let (setup, recorded) = self.start(*index, point.tick_rate(), *seed)?;
        let ticks = (self.longest_seconds() * f64::from(setup.tick_rate)).round().max(1.0) as usize;
        let ticks = recorded.map_or(ticks, |script| script.inputs.len().min(ticks));
        let end = Tick(ticks as u32);
        // Recordings are played in turn, so each is played once with either side.
        let round = index / self.players.scripts().len().max(1) as u32;
        let sides =
            Sides { players: setup.players, are_swapped: self.swaps_sides && round % 2 == 1 };

        let new_game = || {
            Ok(WithEvents {
                game: self.factory.make(&setup)?,
                stepper: self.stepper.clone(),
                sides,
            })
        };
        // A recorded match keeps its own seed, while its links and clocks vary with the study's.
        let mut network_setup = setup.clone();
        network_setup.seed = *seed;
        let simulation = Simulation::new(new_game, &network_setup, settings, network)?;
        let watcher = |player| {
            let meter = FrameMeter::new(settings, player, setup.tick_rate, point.time(&STEP_COST));
            Watcher::new(simulation.seat(player), settings, meter, end)
        };
        let observer = GameObserver {
            inputs: self.inputs(&setup, recorded, ticks, sides)?,
            watchers: PlayerId::all(setup.players).map(watcher).collect(),
            end,
            settled: Vec::new(),
        };

        let mut turns = MatchLoop::new(simulation, observer, setup.tick_rate);
        let mut recorder = conditions.recorder(&self.factory, &setup)?;
        while !turns.is_over() {
            turns.turn()?;
            for record in turns.confirmed() {
                recorder.push(&sides.list(record.inputs), record.after)?;
            }
            let settled = turns.observer.settled.drain(..);
            if let Some(ledger) = &mut ledger {
                ledger.extend(
                    settled.map(|(player, event)| EventLine::new(conditions, player, &event)),
                );
            }
        }
        recorder.finish()?;
        Ok(turns.observer.into_counts())
    }

    fn inputs<'a>(
        &self,
        setup: &Setup<G::Config>,
        recorded: Option<&'a Script<G::Input>>,
        ticks: usize,
        sides: Sides,
    ) -> Result<Inputs<'a, WithEvents<G, E>>, Error> {
        let by_seat = match &self.players {
            Players::Bots(make) => {
                let bot = |player| make(sides.seat(player), setup.seed);
                return Ok(Inputs::Bots(PlayerId::all(setup.players).map(bot).collect()));
            }
            Players::Drawn(draw) => Cow::Owned(draw(setup, ticks)?),
            Players::Recorded(_) | Players::Nobody => {
                Cow::Borrowed(recorded.map_or(&[][..], |script| &script.inputs[..ticks]))
            }
        };
        if !sides.are_swapped {
            return Ok(Inputs::Script(by_seat));
        }
        let by_player = |inputs: &Vec<G::Input>| {
            let of = |player| inputs.get(sides.seat(player).index()).copied().unwrap_or_default();
            PlayerId::all(setup.players).map(of).collect()
        };
        Ok(Inputs::Script(by_seat.iter().map(by_player).collect()))
    }
}
