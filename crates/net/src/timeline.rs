//! A game with its recent past: the state, inputs and events of each tick.

use retick_core::{Game, Machine, Tick};
use std::collections::VecDeque;

/// One step, as a machine last simulated it.
#[non_exhaustive]
pub struct TickRecord<'a, G: Game> {
    /// The tick of the inputs.
    pub tick: Tick,
    /// The state that the step began with.
    pub before: &'a G::State,
    /// One input for each player.
    pub inputs: &'a [G::Input],
    /// What happened.
    pub events: &'a [G::Event],
    /// The state that it ended with.
    pub after: &'a G::State,
}

impl<'a, G: Game> TickRecord<'a, G> {
    /// The record of a step that was run elsewhere.
    #[doc(hidden)]
    pub fn new(
        tick: Tick,
        before: &'a G::State,
        inputs: &'a [G::Input],
        events: &'a [G::Event],
        after: &'a G::State,
    ) -> Self {
        TickRecord { tick, before, inputs, events, after }
    }
}

struct Slot<G: Game> {
    state: G::State,
    inputs: Vec<G::Input>,
    events: Vec<G::Event>,
}

/// Its owner bounds its length, with [`Timeline::forget_before`].
pub(crate) struct Timeline<G: Game> {
    pub game: G,
    first: Tick,
    /// Never empty. The last slot is the present, which has a state and nothing else yet.
    slots: VecDeque<Slot<G>>,
    /// Slots to use again, so that a tick allocates nothing.
    spare: Vec<Slot<G>>,
}

impl<G: Game> Timeline<G> {
    pub fn new(mut game: G) -> Self {
        let slot = Slot { state: game.save(), inputs: Vec::new(), events: Vec::new() };
        Timeline { game, first: Tick(0), slots: VecDeque::from([slot]), spare: Vec::new() }
    }

    pub fn present(&self) -> Tick {
        self.first + (self.slots.len() as u32 - 1)
    }

    fn slot(&self, tick: Tick) -> Option<&Slot<G>> {
        self.slots.get(tick.0.checked_sub(self.first.0)? as usize)
    }

    pub fn state(&self, tick: Tick) -> Option<&G::State> {
        self.slot(tick).map(|slot| &slot.state)
    }

    /// The state of a tick that the owner knows it has kept.
    pub fn kept(&self, tick: Tick) -> &G::State {
        &self.slots[tick.0.wrapping_sub(self.first.0) as usize].state
    }

    /// The game together with a state of its past, for calls that take both.
    pub fn game_and_states(&mut self, ticks: [Tick; 2]) -> (&mut G, [Option<&G::State>; 2]) {
        let state =
            |tick: Tick| Some(&self.slots.get(tick.0.checked_sub(self.first.0)? as usize)?.state);
        (&mut self.game, ticks.map(state))
    }

    pub fn record(&self, tick: Tick) -> Option<TickRecord<'_, G>> {
        let (slot, after) = (self.slot(tick)?, self.state(tick + 1)?);
        Some(TickRecord {
            tick,
            before: &slot.state,
            inputs: &slot.inputs,
            events: &slot.events,
            after,
        })
    }

    /// Steps from the present, and returns the events.
    pub fn step(
        &mut self,
        machine: Machine,
        inputs: impl IntoIterator<Item = G::Input>,
    ) -> &[G::Event] {
        let at = self.slots.len() - 1;
        let slot = &mut self.slots[at];
        slot.inputs.clear();
        slot.inputs.extend(inputs);
        slot.events.clear();
        self.game.step_on(machine, &slot.inputs, &mut slot.events);
        let next = match self.spare.pop() {
            Some(mut next) => {
                self.game.save_into(&mut next.state);
                next
            }
            None => Slot { state: self.game.save(), inputs: Vec::new(), events: Vec::new() },
        };
        self.slots.push_back(next);
        &self.slots[at].events
    }

    /// Makes a tick that was kept the present.
    pub fn roll_back(&mut self, tick: Tick) {
        assert!(self.first <= tick && tick <= self.present(), "tick {tick} was not kept");
        self.spare.extend(self.slots.drain(tick.since(self.first) as usize + 1..));
        self.game.load(&self.slots[self.slots.len() - 1].state);
    }

    /// Begins anew from a state that came from elsewhere.
    pub fn restart(&mut self, tick: Tick, state: &G::State) {
        self.spare.extend(self.slots.drain(1..));
        self.first = tick;
        self.slots[0].state.clone_from(state);
        self.game.load(state);
    }

    pub fn forget_before(&mut self, tick: Tick) {
        let count = tick.min(self.present()).since(self.first);
        self.spare.extend(self.slots.drain(..count as usize));
        self.first = self.first + count;
    }
}
