//! Runs, saves and restores a registered world.

use super::access::{self, Access};
use super::delta::Scratch;
use super::object::OtherPlayers;
use super::registry::Registered;
use super::state::Layout;
use super::{ObjectId, Registry, Share, WorldState, snapshot};
use crate::codec::DecodeError;
use crate::{
    Equals, Event, Fogged, Game, Input, Outlook, PlayerId, Setup, SetupError, StepContext, Tick,
};
use bevy_ecs::archetype::ArchetypeId;
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::{Entity, QueryState, Resource, World};
use bevy_ecs::resource::IS_RESOURCE;
use bevy_ecs::system::RunSystemError;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::sync::Arc;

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
    world: World,
    tick: Tick,
    systems: Vec<Registered>,
    access: Vec<Box<dyn Access>>,
    known: Vec<ComponentId>,
    archetypes_checked: usize,
    /// How many archetypes the queries that save know of.
    archetypes_saved: usize,
    /// The archetypes that lack an [`ObjectId`], and so must stay empty.
    without_id: Vec<ArchetypeId>,
    objects: QueryState<(&'static ObjectId, Entity)>,
    entities: Vec<(ObjectId, Entity)>,
    empty: WorldState,
    scratch: Scratch,
    rules: PhantomData<R>,
}

impl<R: Rules> EcsGame<R> {
    /// The live world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The live world, for setting up a test.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Looks for anything that a rollback would miss.
    fn check_registered(&mut self) -> Result<(), String> {
        let archetypes = self.world.archetypes();
        let components = self.world.components();
        for archetype in archetypes.iter().skip(self.archetypes_checked) {
            let object_id = components.component_id::<ObjectId>();
            if let Some(id) = archetype.iter_components().find(|id| !self.known.contains(id)) {
                let name = components.get_name(id).map(|name| name.to_string()).unwrap_or_default();
                return Err(format!(
                    "`{name}` is in the world, but is not registered for rollback"
                ));
            }
            if !archetype.iter_components().any(|id| Some(id) == object_id || id == IS_RESOURCE) {
                self.without_id.push(archetype.id());
            }
        }
        self.archetypes_checked = archetypes.len();
        if self.without_id.iter().any(|id| !archetypes[*id].is_empty()) {
            return Err("an entity has no `ObjectId`, so a rollback would miss it".to_owned());
        }
        Ok(())
    }

    fn begin_tick(&mut self, inputs: &[R::Input]) {
        self.world.resource_mut::<Now>().0 = self.tick;
        inputs.clone_into(&mut self.world.resource_mut::<Inputs<R::Input>>().0);
    }

    #[inline]
    fn run_system(&mut self, place: usize) {
        let Registered { name, system, .. } = &mut self.systems[place];
        if let Err(RunSystemError::Failed(error)) = system.run((), &mut self.world) {
            panic!("system `{name}` failed: {error}");
        }
    }

    fn end_tick(&mut self, events: &mut Vec<R::Event>) {
        events.append(&mut self.world.resource_mut::<Outbox<R::Event>>().0);
        self.tick = self.tick + 1;
        // Removals are queued for `RemovedComponents` until this is called.
        self.world.clear_trackers();
        if let Err(cause) = self.check_registered() {
            panic!("{cause}");
        }
    }

    fn list_entities(&mut self) {
        self.entities.clear();
        self.objects.iter(&self.world).for_each(|(id, entity)| self.entities.push((*id, entity)));
        self.entities.sort_unstable_by_key(|(id, _)| *id);
    }

    /// Spawns and despawns until the world has exactly these objects.
    fn match_objects(&mut self, objects: &[ObjectId]) {
        self.list_entities();
        if self.entities.iter().map(|(id, _)| id).eq(objects) {
            return;
        }
        for (_, entity) in self.entities.iter().filter(|(id, _)| objects.binary_search(id).is_err())
        {
            self.world.despawn(*entity);
        }
        for id in objects {
            if self.entities.binary_search_by_key(id, |(id, _)| *id).is_err() {
                self.world.spawn(*id);
            }
        }
        self.list_entities();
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
        let Registry { mut world, infos, columns, access, mut systems, known, .. } = registry;
        systems.sort_by_cached_key(|registered| registered.phase);
        for registered in &mut systems {
            registered.system.initialize(&mut world);
        }
        let layout = Arc::new(Layout::new(setup.players, infos));
        let mut game = EcsGame {
            objects: world.query(),
            world,
            tick: Tick(0),
            systems,
            access,
            known,
            archetypes_checked: 0,
            archetypes_saved: 0,
            without_id: Vec::new(),
            entities: Vec::new(),
            empty: WorldState { tick: Tick(0), objects: Vec::new(), columns, layout },
            scratch: Scratch::default(),
            rules: PhantomData,
        };
        game.check_registered().map_err(SetupError::new)?;
        Ok(game)
    }

    fn step(&mut self, inputs: &[R::Input], events: &mut Vec<R::Event>) {
        self.step_with(inputs, StepContext::new(events));
    }

    fn step_with(
        &mut self,
        inputs: &[R::Input],
        mut context: StepContext<'_, R::Event, WorldState>,
    ) {
        self.begin_tick(inputs);
        for place in 0..self.systems.len() {
            self.run_system(place);
            if let Some(trace) = &mut context.trace {
                trace.push((self.systems[place].name.to_owned(), self.save()));
            }
        }
        self.end_tick(context.events);
    }

    fn save(&mut self) -> WorldState {
        let mut state = self.empty.clone();
        self.save_into(&mut state);
        state
    }

    fn save_into(&mut self, state: &mut WorldState) {
        state.tick = self.tick;
        state.objects.clear();
        self.objects.iter(&self.world).for_each(|(id, _)| state.objects.push(*id));
        if !state.objects.is_sorted_by(|a, b| a < b) {
            state.objects.sort_unstable();
            let twice = state.objects.windows(2).find(|pair| pair[0] == pair[1]);
            assert!(twice.is_none(), "two entities have the same id: {twice:?}");
        }
        if self.archetypes_saved != self.world.archetypes().len() {
            self.archetypes_saved = self.world.archetypes().len();
            self.access.iter_mut().for_each(|access| access.update_archetypes(&self.world));
        }
        for (access, column) in self.access.iter().zip(&mut state.columns) {
            access.save(&self.world, &mut **column);
        }
    }

    fn load(&mut self, state: &WorldState) {
        self.tick = state.tick;
        self.match_objects(&state.objects);
        let column_at = |place: usize| Some(&*state.columns[place]);
        access::load(&mut self.world, &mut self.access, column_at, &self.entities, None);
    }

    fn decode(&self, bytes: &[u8]) -> Result<WorldState, DecodeError> {
        let mut state = self.empty.clone();
        state.decode(bytes)?;
        Ok(state)
    }

    fn check(&self, state: &WorldState) -> Result<(), String> {
        R::check(&self.world, state)
    }

    fn activity(&self, state: &WorldState, active: &mut Vec<&'static str>) {
        R::activity(&self.world, state, active);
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
        R::withheld(&self.world, outlook)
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
        R::fogged_event(&self.world, viewer, snapshot, event)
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
        let others = OtherPlayers { viewer, players: snapshot.players() };
        if !snapshot::agrees(others, predicted, snapshot) {
            return false;
        }
        self.list_entities();
        // A client has nothing else of the other players.
        let is_told = |place: usize| snapshot.layout.columns[place].share == Share::Everyone;
        let column_at = |place| is_told(place).then(|| &*snapshot.columns[place]);
        access::load(&mut self.world, &mut self.access, column_at, &self.entities, Some(others));
        true
    }
}
