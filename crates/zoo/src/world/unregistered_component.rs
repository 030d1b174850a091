//! An unregistered component.
//!
//! `Loot` never changes, so nobody thought to roll it back, and mostly nothing comes of that. But
//! when a despawn is undone, the crate comes back empty.

use crate::keys::{FIRE, holding};
use bevy_ecs::prelude::*;
use retick_fuzz::Start;
use retick_fuzz::world::{Frame, Saved, WorldGame};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Crate {
    place: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Loot(u32);

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Score(u32);

fn smash(
    frame: Res<Frame<u8>>,
    crates: Query<(Entity, &Crate, Option<&Loot>)>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    let nearest = crates.iter().min_by_key(|(_, own, _)| own.place);
    if let (Some(_), Some((entity, _, loot))) = (holding(FIRE, &frame.inputs).next(), nearest) {
        score.0 += loot.map_or(0, |loot| loot.0);
        commands.entity(entity).despawn();
    }
}

pub struct Smashers<const FIXED: bool>;

impl<const FIXED: bool> WorldGame for Smashers<FIXED> {
    type Input = u8;

    fn build(_: &Start, world: &mut World, schedule: &mut Schedule, saved: &mut Saved) {
        world.spawn_batch((0..4).map(|place| (Crate { place }, Loot(10 + place))));
        world.insert_resource(Score(0));
        schedule.add_systems(smash);
        saved.component::<Crate>().decodable::<Crate>();
        saved.resource::<Score>().decodable::<Score>();
        if FIXED {
            saved.component::<Loot>().decodable::<Loot>();
        }
    }
}
