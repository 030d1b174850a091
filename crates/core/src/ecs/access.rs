//! Copies one component or resource between a live world and its column.

use super::column::{Column, TypedColumn, find};
use super::object::OtherPlayers;
use super::{ObjectId, Rollback};
use bevy_ecs::component::{ComponentId, Mutable};
use bevy_ecs::prelude::*;

pub(super) trait Access {
    /// Comes before [`Access::save`] whenever the world has gained an archetype.
    fn update_archetypes(&mut self, _: &World) {}
    fn save(&self, world: &World, column: &mut dyn Column);
    /// Makes the world match the column, but for the components that it notes as surplus.
    fn load(&mut self, world: &mut World, column: &dyn Column, load: &mut Load<'_>);
}

/// Makes `world` match the column that `column_at` gives for each `access`. `entities` holds its objects,
/// sorted. With `only`, all other objects and the resources stay as they are.
pub(super) fn load<'a>(
    world: &mut World,
    access: &mut [Box<dyn Access>],
    column_at: impl Fn(usize) -> Option<&'a dyn Column>,
    entities: &[(ObjectId, Entity)],
    only: Option<OtherPlayers>,
) {
    // A component's hooks may change other values as it comes or goes. A second pass undoes that.
    for _ in 0..2 {
        let mut load = Load { entities, only, surplus: Vec::new(), has_inserted: false };
        for (place, access) in access.iter_mut().enumerate() {
            if let Some(column) = column_at(place) {
                access.load(world, column, &mut load);
            }
        }
        if load.surplus.is_empty() && !load.has_inserted {
            return;
        }
        load.remove_surplus(world);
    }
}

/// One pass of [`load`].
pub(super) struct Load<'a> {
    entities: &'a [(ObjectId, Entity)],
    only: Option<OtherPlayers>,
    surplus: Vec<(ObjectId, ComponentId)>,
    has_inserted: bool,
}

impl Load<'_> {
    #[inline]
    fn covers(&self, id: ObjectId) -> bool {
        self.only.is_none_or(|only| only.contains(id))
    }

    /// The entity of an object that is covered, if it lacks that component.
    fn lacking(&self, world: &World, id: ObjectId, component: ComponentId) -> Option<Entity> {
        self.entity(id)
            .filter(|entity| self.covers(id) && !world.entity(*entity).contains_id(component))
    }

    /// A snapshot may have an object that the client's prediction has despawned since.
    fn entity(&self, id: ObjectId) -> Option<Entity> {
        find(self.entities, id).copied()
    }

    /// Removes each object's surplus at once. Removed one by one, they would leave a trail of empty
    /// archetypes, which every query visits for the rest of the match.
    fn remove_surplus(mut self, world: &mut World) {
        self.surplus.sort_by_cached_key(|(id, _)| *id);
        for own in self.surplus.chunk_by(|a, b| a.0 == b.0) {
            let components = Vec::from_iter(own.iter().map(|(_, component)| *component));
            if let Some(entity) = self.entity(own[0].0) {
                world.entity_mut(entity).remove_by_ids(&components);
            }
        }
    }
}

pub(super) struct ComponentAccess<T: Component<Mutability = Mutable>> {
    component: ComponentId,
    query: QueryState<(&'static ObjectId, &'static mut T)>,
}

impl<T: Component<Mutability = Mutable> + Rollback> ComponentAccess<T> {
    pub(super) fn new(world: &mut World) -> Self {
        ComponentAccess { query: world.query(), component: world.register_component::<T>() }
    }
}

impl<T: Component<Mutability = Mutable> + Rollback> Access for ComponentAccess<T> {
    fn update_archetypes(&mut self, world: &World) {
        self.query.update_archetypes(world);
    }

    fn save(&self, world: &World, column: &mut dyn Column) {
        let saved = TypedColumn::<T>::of_mut(column);
        saved.assign(self.query.iter_manual(world));
        if !saved.rows.is_sorted_by_key(|row| row.0) {
            // This sorts the keys alone, so it is not compiled again for each component.
            saved.rows.sort_by_cached_key(|row| row.0);
        }
    }

    fn load(&mut self, world: &mut World, column: &dyn Column, load: &mut Load<'_>) {
        let saved = TypedColumn::<T>::of(column);
        let mut overwritten = 0;
        for (&id, mut value) in self.query.iter_mut(world) {
            if !load.covers(id) {
                continue;
            }
            match saved.get(id) {
                Some(saved) => {
                    T::clone_from(&mut value, saved);
                    overwritten += 1;
                }
                None => load.surplus.push((id, self.component)),
            }
        }
        if overwritten == saved.rows.iter().filter(|(id, _)| load.covers(*id)).count() {
            return;
        }
        for (id, value) in &saved.rows {
            if let Some(entity) = load.lacking(world, *id, self.component) {
                world.entity_mut(entity).insert(value.clone());
                load.has_inserted = true;
            }
        }
    }
}

pub(super) struct ResourceAccess<T> {
    /// What a client has of a resource that snapshots leave out.
    pub initial: T,
    /// Whether the initial value is saved as no row.
    pub is_sparse: bool,
}

impl<T: Resource<Mutability = Mutable> + Rollback> Access for ResourceAccess<T> {
    fn save(&self, world: &World, column: &mut dyn Column) {
        let value =
            Some(world.resource::<T>()).filter(|it| !self.is_sparse || **it != self.initial);
        TypedColumn::of_mut(column)
            .assign(value.map(|value| (&ObjectId::WORLD, value)).into_iter());
    }

    fn load(&mut self, world: &mut World, column: &dyn Column, load: &mut Load<'_>) {
        if load.covers(ObjectId::WORLD) {
            let saved = TypedColumn::of(column).get(ObjectId::WORLD).unwrap_or(&self.initial);
            T::clone_from(&mut world.resource_mut::<T>(), saved);
        }
    }
}
