//! A system `Local`.
//!
//! To tell a press from a hold, the system remembers the last frame's keys. A `Local` belongs to the
//! system and not to the world, so no rollback reaches it.

use crate::keys::JUMP;
use bevy_ecs::prelude::*;
use retick_fuzz::Start;
use retick_fuzz::world::{Frame, Saved, WorldGame};
use serde::{Deserialize, Serialize};

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Jumps(Vec<u32>);

#[derive(Resource, Clone, Serialize, Deserialize)]
struct LastKeys([u8; 4]);

fn count_presses(frame: &Frame<u8>, last: &mut [u8; 4], jumps: &mut Jumps) {
    for (player, (keys, _)) in frame.inputs.iter().enumerate() {
        jumps.0[player] += u32::from(keys & !last[player] & JUMP != 0);
        last[player] = *keys;
    }
}

fn jump(frame: Res<Frame<u8>>, mut last: Local<[u8; 4]>, mut jumps: ResMut<Jumps>) {
    count_presses(&frame, &mut last, &mut jumps);
}

fn jump_fixed(frame: Res<Frame<u8>>, mut last: ResMut<LastKeys>, mut jumps: ResMut<Jumps>) {
    count_presses(&frame, &mut last.0, &mut jumps);
}

pub struct Jumpers<const FIXED: bool>;

impl<const FIXED: bool> WorldGame for Jumpers<FIXED> {
    type Input = u8;

    fn build(start: &Start, world: &mut World, schedule: &mut Schedule, saved: &mut Saved) {
        world.insert_resource(Jumps(vec![0; start.players.into()]));
        saved.resource::<Jumps>().decodable::<Jumps>();
        if FIXED {
            world.insert_resource(LastKeys([0; 4]));
            saved.resource::<LastKeys>().decodable::<LastKeys>();
            schedule.add_systems(jump_fixed);
        } else {
            schedule.add_systems(jump);
        }
    }
}
