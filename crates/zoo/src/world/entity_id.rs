//! An `Entity` id in the state.
//!
//! Each trapper remembers their trap by its `Entity`. A resimulated spawn gets another one.

use crate::keys::FIRE;
use bevy_ecs::prelude::*;
use retick_fuzz::Start;
use retick_fuzz::world::{Frame, Saved, WorldGame};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Trapper {
    player: usize,
    laid: u64,
    last_trap: Option<u64>,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Trap {
    owner: usize,
    serial: u64,
}

fn lay_traps<const FIXED: bool>(
    frame: Res<Frame<u8>>,
    mut trappers: Query<&mut Trapper>,
    traps: Query<(Entity, &Trap)>,
    mut commands: Commands,
) {
    let name = |entity: Entity, serial| if FIXED { serial } else { entity.to_bits() };
    for mut trapper in trappers.iter_mut().filter(|own| frame.inputs[own.player].0 & FIRE != 0) {
        for (entity, trap) in traps.iter().filter(|(_, trap)| trap.owner == trapper.player) {
            if trapper.last_trap == Some(name(entity, trap.serial)) {
                commands.entity(entity).despawn();
            }
        }
        trapper.laid += 1;
        let entity = commands.spawn(Trap { owner: trapper.player, serial: trapper.laid }).id();
        trapper.last_trap = Some(name(entity, trapper.laid));
    }
}

pub struct Trappers<const FIXED: bool>;

impl<const FIXED: bool> WorldGame for Trappers<FIXED> {
    type Input = u8;

    fn build(start: &Start, world: &mut World, schedule: &mut Schedule, saved: &mut Saved) {
        world.spawn_batch((0..usize::from(start.players)).map(|player| Trapper {
            player,
            laid: 0,
            last_trap: None,
        }));
        schedule.add_systems(lay_traps::<FIXED>);
        saved.component::<Trapper>().decodable::<Trapper>();
        saved.component::<Trap>().decodable::<Trap>();
    }
}
