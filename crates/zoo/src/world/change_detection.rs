//! Change detection.
//!
//! A shield recharges some time after its owner's health last changed. A load writes every
//! component, so to `Changed` it looks as if everyone had just been hit.

use crate::keys::FIRE;
use bevy_ecs::prelude::*;
use retick_fuzz::Start;
use retick_fuzz::world::{Frame, Saved, WorldGame};
use serde::{Deserialize, Serialize};

const RECHARGE_DELAY: u32 = 30;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Health {
    player: usize,
    points: i32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Shield {
    charge: u32,
    calm_ticks: u32,
}

fn hurt<const FIXED: bool>(frame: Res<Frame<u8>>, mut players: Query<(&mut Health, &mut Shield)>) {
    for (mut health, mut shield) in &mut players {
        if frame.inputs[(health.player + 1) % frame.inputs.len()].0 & FIRE != 0 {
            health.points -= 1;
            if FIXED {
                shield.calm_ticks = 0;
            }
        }
    }
}

fn disturb(mut shields: Query<&mut Shield, Changed<Health>>) {
    shields.iter_mut().for_each(|mut shield| shield.calm_ticks = 0);
}

fn recharge(mut shields: Query<&mut Shield>) {
    for mut shield in &mut shields {
        shield.calm_ticks += 1;
        shield.charge += u32::from(shield.calm_ticks > RECHARGE_DELAY);
    }
}

pub struct Shields<const FIXED: bool>;

impl<const FIXED: bool> WorldGame for Shields<FIXED> {
    type Input = u8;

    fn build(start: &Start, world: &mut World, schedule: &mut Schedule, saved: &mut Saved) {
        let player = |player| (Health { player, points: 100 }, Shield { charge: 0, calm_ticks: 0 });
        world.spawn_batch((0..usize::from(start.players)).map(player));
        schedule.add_systems((hurt::<FIXED>, disturb.run_if(|| !FIXED), recharge).chain());
        saved.component::<Health>().decodable::<Health>();
        saved.component::<Shield>().decodable::<Shield>();
    }
}
