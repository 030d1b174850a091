//! A game whose events are those that a study follows, which need not be the game's own, and whose
//! seats may be swapped.

use super::sides::Sides;
use retick_core::codec::DecodeError;
use retick_core::{Equals, Event, Game, Machine, PlayerId, StepContext};
use std::sync::Arc;

/// Runs a step, and appends its events.
pub(super) type Stepper<G, E> =
    Arc<dyn Fn(&mut G, Machine, &[<G as Game>::Input], &mut Vec<E>) + Send + Sync>;

pub(super) struct WithEvents<G: Game, E> {
    pub game: G,
    pub stepper: Stepper<G, E>,
    pub sides: Sides,
}

impl<G: Game, E: Event> Game for WithEvents<G, E> {
    const EQUALS: Option<Equals<G::State>> = G::EQUALS;

    type Config = G::Config;
    type Input = G::Input;
    type State = G::State;
    type Event = E;

    fn step(&mut self, inputs: &[G::Input], events: &mut Vec<E>) {
        self.step_with(inputs, StepContext::new(events));
    }

    fn step_with(&mut self, inputs: &[G::Input], context: StepContext<'_, E, G::State>) {
        let sides = self.sides;
        if !sides.are_swapped {
            return (self.stepper)(&mut self.game, context.machine, inputs, context.events);
        }
        let mut machine = context.machine;
        machine.local = machine.local.map(|player| sides.seat(player));
        machine.predicted = sides.mask(machine.predicted);
        machine.disconnected = sides.mask(machine.disconnected);
        (self.stepper)(&mut self.game, machine, &sides.list(inputs), context.events);
    }

    fn predict(previous: G::Input) -> G::Input {
        G::predict(previous)
    }

    fn save(&mut self) -> G::State {
        self.game.save()
    }

    fn save_into(&mut self, state: &mut G::State) {
        self.game.save_into(state);
    }

    fn load(&mut self, state: &G::State) {
        self.game.load(state);
    }

    fn decode(&self, bytes: &[u8]) -> Result<G::State, DecodeError> {
        self.game.decode(bytes)
    }

    fn write_snapshot(
        &mut self,
        viewer: PlayerId,
        base: Option<&G::State>,
        state: &G::State,
        out: &mut Vec<u8>,
    ) {
        self.game.write_snapshot(self.sides.seat(viewer), base, state, out);
    }

    fn read_snapshot(
        &mut self,
        base: Option<&G::State>,
        bytes: &[u8],
        state: &mut G::State,
    ) -> Result<(), DecodeError> {
        self.game.read_snapshot(base, bytes, state)
    }

    fn refresh(&mut self, viewer: PlayerId, predicted: &G::State, snapshot: &G::State) -> bool {
        self.game.refresh(self.sides.seat(viewer), predicted, snapshot)
    }
}
