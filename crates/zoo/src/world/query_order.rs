//! Query order after a despawn and a respawn.
//!
//! A shot hits the first duck that the query yields. A duck that a rollback brings back joins the
//! end of its table, so the same shot then hits another.

use crate::keys::{FIRE, holding};
use bevy_ecs::prelude::*;
use retick_fuzz::Start;
use retick_fuzz::world::{Frame, Saved, WorldGame};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Duck {
    lane: u8,
}

fn shoot<const FIXED: bool>(
    frame: Res<Frame<u8>>,
    ducks: Query<(Entity, &Duck)>,
    mut commands: Commands,
) {
    let first =
        if FIXED { ducks.iter().min_by_key(|(_, duck)| duck.lane) } else { ducks.iter().next() };
    if let (Some(_), Some((entity, _))) = (holding(FIRE, &frame.inputs).next(), first) {
        commands.entity(entity).despawn();
    }
}

pub struct Gallery<const FIXED: bool>;

impl<const FIXED: bool> WorldGame for Gallery<FIXED> {
    type Input = u8;

    fn build(_: &Start, world: &mut World, schedule: &mut Schedule, saved: &mut Saved) {
        world.spawn_batch((0..5).map(|lane| Duck { lane }));
        schedule.add_systems(shoot::<FIXED>);
        saved.component::<Duck>().decodable::<Duck>();
    }
}
