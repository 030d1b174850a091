//! An event buffer that survives a rollback.
//!
//! The reader runs before the writer, so a punch lands in the next frame. In between it waits in a
//! buffer that is not saved: a rollback loses it, or delivers it in the past.

use crate::keys::{FIRE, holding};
use bevy_ecs::prelude::*;
use retick_fuzz::Start;
use retick_fuzz::world::{Frame, Saved, WorldGame};
use serde::{Deserialize, Serialize};

#[derive(Message)]
struct Punch {
    victim: usize,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Health(Vec<i32>);

fn throw_punches(frame: Res<Frame<u8>>, mut punches: MessageWriter<Punch>) {
    for player in holding(FIRE, &frame.inputs) {
        punches.write(Punch { victim: (player + 1) % frame.inputs.len() });
    }
}

fn land_punches(mut punches: MessageReader<Punch>, mut health: ResMut<Health>) {
    punches.read().for_each(|punch| health.0[punch.victim] -= 5);
}

fn age_messages(mut punches: ResMut<Messages<Punch>>) {
    punches.update();
}

pub struct Boxers<const FIXED: bool>;

impl<const FIXED: bool> WorldGame for Boxers<FIXED> {
    type Input = u8;

    fn build(start: &Start, world: &mut World, schedule: &mut Schedule, saved: &mut Saved) {
        world.init_resource::<Messages<Punch>>();
        world.insert_resource(Health(vec![100; start.players.into()]));
        saved.resource::<Health>().decodable::<Health>();
        if FIXED {
            schedule.add_systems((throw_punches, land_punches, age_messages).chain());
        } else {
            schedule.add_systems((land_punches, throw_punches, age_messages).chain());
        }
    }
}
