//! An ambiguous system order.
//!
//! Nothing orders healing and damage, and at full health the order matters. One build on one thread
//! always picks the same; another build, or a thread pool, need not.

use crate::keys::{FIRE, GUARD, holding};
use bevy_ecs::prelude::*;
use retick_fuzz::Start;
use retick_fuzz::world::{Frame, Saved, WorldGame};
use serde::{Deserialize, Serialize};

const FULL: i32 = 100;

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Health(Vec<i32>);

fn heal(frame: Res<Frame<u8>>, mut health: ResMut<Health>) {
    for player in holding(GUARD, &frame.inputs) {
        health.0[player] = (health.0[player] + 10).min(FULL);
    }
}

fn damage(frame: Res<Frame<u8>>, mut health: ResMut<Health>) {
    for player in holding(FIRE, &frame.inputs) {
        health.0[(player + 1) % frame.inputs.len()] -= 7;
    }
}

pub struct Healers<const FIXED: bool>;

impl<const FIXED: bool> WorldGame for Healers<FIXED> {
    type Input = u8;

    fn build(start: &Start, world: &mut World, schedule: &mut Schedule, saved: &mut Saved) {
        world.insert_resource(Health(vec![FULL; start.players.into()]));
        saved.resource::<Health>().decodable::<Health>();
        if FIXED {
            schedule.add_systems((heal, damage).chain());
        } else {
            schedule.add_systems((heal, damage));
        }
    }
}
