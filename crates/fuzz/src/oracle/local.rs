//! The oracles that need nothing but the game.

use super::instance::{Instance, Purpose};
use super::mid_match::without;
use super::{CaseRun, OracleStop};
use crate::case::Case;
use crate::erased::{AnyGame, AnyState};
use crate::{Finding, FindingKind};
use retick_core::{Machine, PlayerId, Random, State, Wanted};

impl CaseRun<'_> {
    pub(super) fn repeat(&mut self) -> Result<(), OracleStop> {
        let mut instance = self.start()?;
        self.compare(&mut instance, None);
        self.run_through(instance)
    }

    /// Whether `tick` is one of every `period`.
    fn is_due(&self, tick: usize, period: usize) -> bool {
        (tick - self.case.conditions.from).is_multiple_of(period)
    }

    /// Whether [`CaseRun::resimulate`] rolls back on reaching `tick`.
    fn rolls_back_at(&self, tick: usize) -> bool {
        let conditions = &self.case.conditions;
        self.is_due(tick, conditions.rollback_every)
            || tick == self.case.ticks()
            || conditions.aims.contains(&tick)
    }

    /// Whether [`CaseRun::fresh`] and [`CaseRun::round_trip`] load the state of `tick`.
    pub(super) fn restores_at(&self, tick: usize) -> bool {
        let conditions = &self.case.conditions;
        self.is_due(tick, conditions.restore_every) || conditions.aims.contains(&tick)
    }

    /// Whether [`CaseRun::resimulate`] runs the step to `tick` again.
    pub(super) fn is_resimulated(&self, tick: usize) -> bool {
        let conditions = &self.case.conditions;
        tick > conditions.from
            && (tick..tick + conditions.rollback_depth).any(|later| self.rolls_back_at(later))
    }

    pub(super) fn resimulate(&mut self) -> Result<(), OracleStop> {
        let case = self.case;
        let window = case.window();
        let depth = case.conditions.rollback_depth;
        // A ring that is saved over, as a session's is.
        let cell = |tick: usize| tick % (depth + 1);
        let mut instance = self.start()?;
        instance.save(Purpose::Keep, Some(cell(window.start)), Wanted::default());
        instance.is_checked = true;
        for present in window.start + 1..=window.end {
            let earliest = present.saturating_sub(depth).max(window.start);
            let rollback = self.rolls_back_at(present).then_some(earliest);
            for (pass, from) in [present - 1].into_iter().chain(rollback).enumerate() {
                if pass > 0 {
                    instance.roll_back(from, cell(from));
                }
                for tick in from..present {
                    let unconfirmed = (tick + 1 - earliest) as u32;
                    let machine = case.conditions.machine(tick).with_unconfirmed(unconfirmed);
                    self.step_on(machine, &mut instance, &case.inputs[tick])?;
                    self.compare(&mut instance, Some(cell(tick + 1)));
                }
            }
        }
        self.run_queue(&mut instance)?;
        self.active.iter().for_each(|(name, ticks)| self.tally.count_mechanic(name, *ticks));
        Ok(())
    }

    /// A wrong guess also hears late of a player who leaves, and may run their stand-in for a while.
    pub(super) fn mispredict(&mut self) -> Result<(), OracleStop> {
        const CONFIRMED: usize = 0;
        let case = self.case;
        let conditions = &self.case.conditions;
        let late = 1 + conditions.oracle_seed as usize % conditions.rollback_depth;
        let gone_before =
            |tick: usize, ticks| tick.checked_sub(ticks).map_or(0, |it| conditions.gone(it));
        let mut instance = self.start()?;
        instance.save(Purpose::Keep, Some(CONFIRMED), Wanted::default());
        instance.is_checked = true;
        for tick in case.window() {
            if self.guesses_from(tick) {
                for ahead in tick..case.ticks().min(tick + conditions.rollback_depth) {
                    let gone = gone_before(tick, 1) | gone_before(ahead, late);
                    let machine = Machine::default().with_disconnected(gone);
                    let machine = machine.with_unconfirmed((ahead + 1 - tick) as u32);
                    self.step_on(machine, &mut instance, &case.guesses[ahead])?;
                    instance.check_rollback();
                }
                instance.roll_back(tick, CONFIRMED);
            }
            self.step(&mut instance, tick)?;
            self.compare(&mut instance, self.guesses_from(tick + 1).then_some(CONFIRMED));
        }
        self.run_queue(&mut instance)
    }

    /// Whether [`CaseRun::mispredict`] runs wrong inputs from `tick`.
    fn guesses_from(&self, tick: usize) -> bool {
        let conditions = &self.case.conditions;
        self.is_due(tick, conditions.rollback_every) || conditions.aims.contains(&(tick + 1))
    }

    pub(super) fn fresh(&mut self) -> Result<(), OracleStop> {
        let mut instance = self.new_instance()?;
        for tick in self.case.window() {
            if tick > 0 && self.restores_at(tick) {
                self.run_queue(&mut instance)?;
                instance = self.new_instance()?;
                instance.restore(tick, self.restored(tick).clone());
            }
            self.advance(&mut instance, tick)?;
        }
        self.run_queue(&mut instance)
    }

    pub(super) fn round_trip(&mut self) -> Result<(), OracleStop> {
        let window = self.case.window();
        let mut instance = self.start()?;
        for tick in window.start..=window.end {
            if self.restores_at(tick) {
                self.run_queue(&mut instance)?;
                let state = self.read_back(&*instance.game, tick)?;
                instance.restore(tick, state);
            }
            if tick < window.end {
                self.advance(&mut instance, tick)?;
            }
        }
        self.run_queue(&mut instance)
    }

    /// The straight run's state at a tick with a restore, by way of its bytes.
    pub(super) fn read_back(
        &self,
        game: &dyn AnyGame,
        tick: usize,
    ) -> Result<AnyState, OracleStop> {
        let expected = self.expected(tick).hash;
        match game.decode(&self.restored(tick).to_bytes()) {
            Ok(state) if self.hash(&state) == expected => Ok(state),
            Ok(state) => Err(self.desync(tick, &state, None).into()),
            Err(error) if error.is_unsupported() => Err(OracleStop::Skipped(error.to_string())),
            Err(error) => {
                let cause = format!("the state's own bytes cannot be read back: {error}");
                Err(Finding::new(self.oracle, FindingKind::Desync, tick).saying(cause).into())
            }
        }
    }

    pub(super) fn machine(&mut self) -> Result<(), OracleStop> {
        let case = self.case;
        let mut instance = self.new_instance()?;
        instance.settings = case.conditions.machine.settings;
        let mut instance = self.lead_in(instance)?;
        instance.draws = case.conditions.machine.draws;
        instance.is_checked = true;
        for tick in case.window() {
            self.step_on(self.other_machine(tick), &mut instance, &case.inputs[tick])?;
            self.compare(&mut instance, None);
        }
        self.run_queue(&mut instance)
    }

    /// The machine on which [`CaseRun::machine`] steps from `tick`. When ggrs guesses right there is
    /// no rollback, so a step that was told "predicted" stands for good. A spectator never guesses.
    fn other_machine(&self, tick: usize) -> Machine {
        let Case { conditions, inputs, .. } = self.case;
        let locals = conditions.locals();
        let last = |seat: usize| tick.checked_sub(1).map(|last| &inputs[last][seat]);
        let game = &self.target.game;
        let is_guessed = |player: &PlayerId| {
            let guess = || last(player.index()).map_or_else(|| game.idle(), game.predictor());
            locals != 0 && !player.is_in(locals) && inputs[tick][player.index()] == guess()
        };
        let guessed = PlayerId::all(conditions.players).filter(is_guessed);
        let predicted = guessed.fold(0, |bits, player| bits | 1 << player.0);
        let unconfirmed = if locals == 0 { 0 } else { tick + 1 - conditions.from };
        let machine = Machine::new(None, predicted)
            .with_locals(locals)
            .with_unconfirmed(unconfirmed.min(conditions.rollback_depth) as u32);
        without(machine, conditions.players, conditions.gone(tick))
    }

    pub(super) fn system_order(&mut self) -> Result<(), OracleStop> {
        let mut instance = self.new_instance()?;
        if !instance
            .game
            .shuffle_systems(Random::keyed(&[self.case.conditions.oracle_seed]).next_u64())
        {
            return Err(OracleStop::Skipped("the game has no schedule to reorder".to_owned()));
        }
        let instance = self.lead_in(instance)?;
        self.run_through(instance)
    }

    fn run_through(&mut self, mut instance: Instance) -> Result<(), OracleStop> {
        self.case.window().try_for_each(|tick| self.advance(&mut instance, tick))?;
        self.run_queue(&mut instance)
    }
}
