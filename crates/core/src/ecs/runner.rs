//! Runs, saves and restores a registered world. None of it depends on the game's types, so it is
//! compiled once.

use super::access::{self, Access};
use super::object::OtherPlayers;
use super::registry::Registered;
use super::state::Layout;
use super::{Now, ObjectId, Registry, Share, WorldState, snapshot};
use crate::codec::DecodeError;
use crate::{PlayerId, SetupError, Tick};
use bevy_ecs::archetype::ArchetypeId;
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::{Entity, QueryState, World};
use bevy_ecs::resource::IS_RESOURCE;
use bevy_ecs::system::RunSystemError;
use std::sync::Arc;

pub(super) struct Runner {
    pub world: World,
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
}

impl Runner {
    pub fn new(registry: Registry, players: u8) -> Result<Runner, SetupError> {
        let Registry { mut world, infos, columns, access, mut systems, known, .. } = registry;
        systems.sort_by_cached_key(|registered| registered.phase);
        for registered in &mut systems {
            registered.system.initialize(&mut world);
        }
        let layout = Arc::new(Layout::new(players, infos));
        let mut runner = Runner {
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
        };
        runner.check_registered().map_err(SetupError::new)?;
        Ok(runner)
    }

    /// Runs the systems of one tick. `trace` gets the state that each of them leaves.
    pub fn step(&mut self, mut trace: Option<&mut Vec<(String, WorldState)>>) {
        self.world.resource_mut::<Now>().0 = self.tick;
        for place in 0..self.systems.len() {
            let Registered { name, system, .. } = &mut self.systems[place];
            if let Err(RunSystemError::Failed(error)) = system.run((), &mut self.world) {
                panic!("system `{name}` failed: {error}");
            }
            if let Some(trace) = &mut trace {
                trace.push(((*name).to_owned(), self.save()));
            }
        }
        self.tick = self.tick + 1;
        // Removals are queued for `RemovedComponents` until this is called.
        self.world.clear_trackers();
        if let Err(cause) = self.check_registered() {
            panic!("{cause}");
        }
    }

    pub fn save(&mut self) -> WorldState {
        let mut state = self.empty.clone();
        self.save_into(&mut state);
        state
    }

    pub fn save_into(&mut self, state: &mut WorldState) {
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

    pub fn load(&mut self, state: &WorldState) {
        self.tick = state.tick;
        self.match_objects(&state.objects);
        let column_at = |place: usize| Some(&*state.columns[place]);
        access::load(&mut self.world, &mut self.access, column_at, &self.entities, None);
    }

    pub fn decode(&self, bytes: &[u8]) -> Result<WorldState, DecodeError> {
        let mut state = self.empty.clone();
        state.decode(bytes)?;
        Ok(state)
    }

    pub fn refresh(
        &mut self,
        viewer: PlayerId,
        predicted: &WorldState,
        snapshot: &WorldState,
    ) -> bool {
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
