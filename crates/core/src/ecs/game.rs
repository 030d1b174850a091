//! A game that is made of systems.

use super::delta::Scratch;
use super::runner::Runner;
use super::{Registry, WorldState, snapshot};
use crate::codec::DecodeError;
use crate::{
    Equals, Event, Fogged, Game, Input, Outlook, PlayerId, Setup, SetupError, StepContext, Tick,
};
use bevy_ecs::prelude::{Resource, World};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Debug;
use std::marker::PhantomData;

/// A game on `bevy_ecs`. [`EcsGame`] makes a [`Game`] of it.
pub trait Rules: 'static {
    /// See [`Game::NAME`].
    const NAME: &'static str;
    /// See [`Game::RULES`].
    const RULES: u32;
    /// Whether `==` of every component and resource says that their bytes are the same, which a float's
    /// does not. If so, the game has [`Game::EQUALS`].
    const HAS_EXACT_EQ: bool = false;

    /// See [`Game::Config`].
    type Config: Clone + Default + PartialEq + Debug + Serialize + DeserializeOwned + 'static;
    /// Systems read it from [`Inputs`].
    type Input: Input;
    /// Systems put it into [`Outbox`].
    type Event: Event + Send + Sync;

    /// Registers the components, resources and systems, and spawns the objects of tick 0.
    fn build(setup: &Setup<Self::Config>, registry: &mut Registry) -> Result<(), SetupError>;

    /// See [`Game::check`]. `world` is there for its unsaved resources.
    fn check(_world: &World, _state: &WorldState) -> Result<(), String> {
        Ok(())
    }

    /// See [`Game::activity`]. `world` is there for its unsaved resources.
    fn activity(_world: &World, _state: &WorldState, _active: &mut Vec<&'static str>) {}

    /// See [`Game::withheld`]. Snapshots then lack what [`Registry::locates`] has named.
    fn withheld(_world: &World, _outlook: &Outlook<'_, WorldState>) -> u32 {
        0
    }

    /// See [`Game::fogged_event`].
    fn fogged_event(
        _world: &World,
        _viewer: PlayerId,
        _snapshot: Fogged<'_, WorldState>,
        event: &Self::Event,
    ) -> Option<Self::Event> {
        Some(event.clone())
    }
}

/// The tick whose inputs are being run. The step leads from this tick's state to the next.
#[derive(Resource, Clone, Copy, Debug)]
pub struct Now(pub Tick);

/// This tick's inputs, one for each player.
#[derive(Resource, Debug)]
pub struct Inputs<I: Send + Sync + 'static>(pub Vec<I>);

/// This tick's events so far.
#[derive(Resource, Debug)]
pub struct Outbox<E: Send + Sync + 'static>(pub Vec<E>);

/// The [`Game`] that some [`Rules`] describe.
///
/// # Panics
/// A step panics, with the type's name, if it leaves a component or resource in the world that was
/// never registered, since a rollback would silently miss it.
pub struct EcsGame<R: Rules> {
    runner: Runner,
    scratch: Scratch,
    rules: PhantomData<R>,
}

impl<R: Rules> EcsGame<R> {
    /// The live world.
    pub fn world(&self) -> &World {
        &self.runner.world
    }

    /// The live world, for setting up a test.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.runner.world
    }
}

impl<R: Rules> Game for EcsGame<R> {
    const NAME: &'static str = R::NAME;
    const RULES: u32 = R::RULES;
    const EQUALS: Option<Equals<WorldState>> =
        if R::HAS_EXACT_EQ { Some(WorldState::equals) } else { None };

    type Config = R::Config;
    type Input = R::Input;
    type State = WorldState;
    type Event = R::Event;

    fn new(setup: &Setup<R::Config>) -> Result<Self, SetupError> {
        let mut registry = Registry::new();
        registry.unsaved(Now(Tick(0)));
        registry.unsaved(Inputs::<R::Input>(Vec::new())).unsaved(Outbox::<R::Event>(Vec::new()));
        R::build(setup, &mut registry)?;
        let runner = Runner::new(registry, setup.players)?;
        Ok(EcsGame { runner, scratch: Scratch::default(), rules: PhantomData })
    }

    fn step(&mut self, inputs: &[R::Input], events: &mut Vec<R::Event>) {
        self.step_with(inputs, StepContext::new(events));
    }

    fn step_with(&mut self, inputs: &[R::Input], context: StepContext<'_, R::Event, WorldState>) {
        inputs.clone_into(&mut self.runner.world.resource_mut::<Inputs<R::Input>>().0);
        self.runner.step(context.trace);
        context.events.append(&mut self.runner.world.resource_mut::<Outbox<R::Event>>().0);
    }

    fn save(&mut self) -> WorldState {
        self.runner.save()
    }

    fn save_into(&mut self, state: &mut WorldState) {
        self.runner.save_into(state);
    }

    fn load(&mut self, state: &WorldState) {
        self.runner.load(state);
    }

    fn decode(&self, bytes: &[u8]) -> Result<WorldState, DecodeError> {
        self.runner.decode(bytes)
    }

    fn check(&self, state: &WorldState) -> Result<(), String> {
        R::check(&self.runner.world, state)
    }

    fn activity(&self, state: &WorldState, active: &mut Vec<&'static str>) {
        R::activity(&self.runner.world, state, active);
    }

    fn write_snapshot(
        &mut self,
        viewer: PlayerId,
        base: Option<&WorldState>,
        state: &WorldState,
        out: &mut Vec<u8>,
    ) {
        self.write_fogged_snapshot(viewer, base.map(Fogged::clear), Fogged::clear(state), out);
    }

    fn withheld(&self, outlook: &Outlook<'_, WorldState>) -> u32 {
        R::withheld(&self.runner.world, outlook)
    }

    fn write_fogged_snapshot(
        &mut self,
        viewer: PlayerId,
        base: Option<Fogged<'_, WorldState>>,
        snapshot: Fogged<'_, WorldState>,
        out: &mut Vec<u8>,
    ) {
        snapshot::write(viewer, base, snapshot, &mut self.scratch, out);
    }

    fn fogged_event(
        &self,
        viewer: PlayerId,
        snapshot: Fogged<'_, WorldState>,
        event: &R::Event,
    ) -> Option<R::Event> {
        R::fogged_event(&self.runner.world, viewer, snapshot, event)
    }

    fn read_snapshot(
        &mut self,
        base: Option<&WorldState>,
        bytes: &[u8],
        state: &mut WorldState,
    ) -> Result<(), DecodeError> {
        snapshot::read(base, bytes, &mut self.scratch, state)
    }

    fn refresh(&mut self, viewer: PlayerId, predicted: &WorldState, snapshot: &WorldState) -> bool {
        self.runner.refresh(viewer, predicted, snapshot)
    }
}
