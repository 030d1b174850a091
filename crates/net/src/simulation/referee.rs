//! Holds every machine's confirmed ticks against a plain offline run of the same inputs.

use crate::timeline::Timeline;
use crate::{Address, NetError, TickRecord};
use retick_core::{Game, Machine, State, Tick, Value, diff};
use std::collections::VecDeque;

pub(super) struct Referee<G: Game> {
    pub timeline: Timeline<G>,
    /// Of the states after each tick that is kept, unless the game has a quicker way to compare them.
    checksums: VecDeque<u64>,
}

impl<G: Game> Referee<G> {
    pub fn new(game: G) -> Self {
        Referee { timeline: Timeline::new(game), checksums: VecDeque::new() }
    }

    /// The checksum of the state after `tick`.
    fn checksum(&self, tick: Tick) -> Option<u64> {
        let age = self.timeline.present().0.checked_sub(tick.0)?;
        self.checksums.get(self.checksums.len().checked_sub(age as usize)?).copied()
    }

    /// Runs the next tick.
    pub fn step(&mut self, inputs: &[G::Input]) {
        self.timeline.step(Machine::default(), inputs.iter().copied());
        if G::EQUALS.is_none() {
            self.checksums.push_back(self.timeline.kept(self.timeline.present()).checksum());
        }
    }

    /// The first machine to confirm a tick supplies its inputs.
    pub fn check(&mut self, machine: Address, record: &TickRecord<'_, G>) -> Result<(), NetError> {
        if record.tick == self.timeline.present() {
            self.step(record.inputs);
        }
        let offline =
            self.timeline.record(record.tick).expect("a tick is kept until all have confirmed it");
        let is_same = match G::EQUALS {
            Some(equals) => equals(record.after, offline.after),
            None => Some(record.after.checksum()) == self.checksum(record.tick),
        };
        if is_same && record.inputs == offline.inputs {
            return Ok(());
        }
        // Equal inputs can still differ, as 0.0 and -0.0 do. GGRS takes one for a right guess of the other.
        let inputs = |inputs| Value::Record(vec![("inputs".into(), Value::of(inputs))]);
        let mut differences = inputs(record.inputs).diff(&inputs(offline.inputs));
        if differences.is_empty() {
            differences = diff(record.after, offline.after);
        }
        Err(NetError::Desync { machine, tick: record.tick + 1, differences })
    }

    /// Takes back the ticks from `tick` on.
    pub fn roll_back(&mut self, tick: Tick) {
        let taken_back = self.timeline.present().since(tick) as usize;
        self.checksums.truncate(self.checksums.len().saturating_sub(taken_back));
        self.timeline.queue_rollback(tick);
        self.timeline.run_queue();
    }

    pub fn forget_before(&mut self, tick: Tick) {
        self.timeline.forget_before(tick);
        let kept = self.timeline.present().since(tick) as usize;
        self.checksums.drain(..self.checksums.len().saturating_sub(kept));
    }
}
