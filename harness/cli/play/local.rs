//! One match of the simulator, with people in some of its seats.

use super::match_log::MatchLog;
use super::pace::WallClockPacer;
use super::truce::Truce;
use crate::cli::live::Interrupt;
use crate::human::{Human, MatchChoices};
use retick_compare::{Match, MatchError, MatchSpec};
use retick_core::PlayerId;
use retick_net::{Address, NetError, Turn};
use std::time::Duration;

/// Why a match has ended.
pub enum MatchEnd {
    Played,
    /// A page has asked for another match.
    Restarted(MatchChoices),
    Interrupted,
    Failed(MatchError),
}

pub struct LocalMatch {
    pub spec: MatchSpec,
    pub game: Match,
    pub conditions: MatchChoices,
    /// The seat of each human.
    pub seats: Vec<PlayerId>,
    truce: Truce,
}

impl LocalMatch {
    pub fn new(
        spec: MatchSpec,
        conditions: MatchChoices,
        humans: usize,
        truce: Truce,
    ) -> Result<LocalMatch, MatchError> {
        let game = Match::new(&spec)?.without_cheats();
        let seats = conditions.seats(humans, spec.scenario.players);
        Ok(LocalMatch { spec, game, conditions, seats, truce })
    }

    /// Shows the first picture until somebody presses Play, or the match ends before it has begun.
    pub fn wait(&self, humans: &mut [Human], interrupt: &Interrupt) -> Option<MatchEnd> {
        let LocalMatch { spec, game, conditions, seats, .. } = self;
        let bots = PlayerId::all(spec.scenario.players).filter(|id| !seats.contains(id)).collect();
        for (human, &id) in humans.iter_mut().zip(seats) {
            human.begin(game.arena(), game.player(id).picture(), spec, bots, Some(*conditions));
        }
        while !humans.iter().any(Human::has_joined) {
            std::thread::sleep(Duration::from_secs(1) / self.spec.tick_rate);
            for (human, &id) in humans.iter_mut().zip(seats) {
                human.input(game.player(id).picture());
                human.show(game.simulation().seat(id), game.player(id), &Turn::default());
            }
            if let Some(ending) = asked_to_end(humans, interrupt) {
                return Some(ending);
            }
        }
        None
    }

    /// After it is asked to end, the match runs out at full speed, so that every shot has its verdict.
    pub fn play(
        &mut self,
        humans: &mut [Human],
        log: &mut MatchLog,
        interrupt: &Interrupt,
    ) -> anyhow::Result<MatchEnd> {
        let mut pace = WallClockPacer::new();
        let mut asked = None;
        while !self.game.is_over() {
            if asked.is_none() {
                pace.wait_for(self.game.simulation().due_at());
                asked = asked_to_end(humans, interrupt).inspect(|_| self.game.stop());
            }
            let machine = self.game.simulation().due();
            if let Err(error) = self.turn(machine, humans) {
                let is_desync = matches!(error, MatchError::Net(NetError::Desync { .. }));
                return Ok(asked.filter(|_| !is_desync).unwrap_or(MatchEnd::Failed(error)));
            }
            log.add(&self.game, machine)?;
        }
        Ok(asked.unwrap_or(MatchEnd::Played))
    }

    fn turn(&mut self, machine: Address, humans: &mut [Human]) -> Result<(), MatchError> {
        let game = &mut self.game;
        let mut seated = humans.iter_mut().zip(self.seats.iter().copied());
        match seated.find(|(_, id)| machine == Address::Player(*id)) {
            Some((human, id)) => {
                let (input, shown) = human.input(game.player(id).picture());
                self.truce.watch(input);
                game.turn_with(Some((input, shown)))?;
                human.notice =
                    self.truce.notice(game.player(id).picture().tick, self.spec.tick_rate);
                human.show(game.simulation().seat(id), game.player(id), game.last_turn());
            }
            None => game.turn_with(self.truce.bot_input(game))?,
        }
        for record in game.confirmed() {
            humans.iter_mut().for_each(|human| human.confirmed(&record));
        }
        Ok(())
    }
}

fn asked_to_end(humans: &mut [Human], interrupt: &Interrupt) -> Option<MatchEnd> {
    let restart = || humans.iter_mut().find_map(Human::requested).map(MatchEnd::Restarted);
    interrupt.has_come().then_some(MatchEnd::Interrupted).or_else(restart)
}
