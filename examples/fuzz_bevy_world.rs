//! Fuzzes a `bevy_ecs` world: `cargo run --example fuzz_bevy_world`.
//!
//! The game has a bug, so this prints a finding. Register `Heat` too, and it prints a clean report.

use bevy_ecs::prelude::*;
use retick_fuzz::world::{Frame, Saved, WorldGame};
use retick_fuzz::{Fuzzer, Options, Start};
use serde::Serialize;

#[derive(Component, Clone, Serialize)]
struct Turret {
    player: usize,
}

#[derive(Component, Clone, Serialize)]
struct Heat(f32);

#[derive(Component, Clone, Serialize)]
struct Shell {
    distance: f32,
}

fn fire(frame: Res<Frame<bool>>, mut turrets: Query<(&Turret, &mut Heat)>, mut commands: Commands) {
    for (turret, mut heat) in &mut turrets {
        heat.0 *= 0.8;
        if frame.inputs[turret.player].0 && heat.0 < 0.5 {
            heat.0 += 1.0;
            commands.spawn(Shell { distance: 0.0 });
        }
    }
}

fn fly(mut shells: Query<(Entity, &mut Shell)>, mut commands: Commands) {
    for (entity, mut shell) in &mut shells {
        shell.distance += 1.5;
        if shell.distance > 20.0 {
            commands.entity(entity).despawn();
        }
    }
}

struct Artillery;

impl WorldGame for Artillery {
    type Input = bool;

    fn build(start: &Start, world: &mut World, schedule: &mut Schedule, saved: &mut Saved) {
        world.spawn_batch((0..start.players.into()).map(|player| (Turret { player }, Heat(0.0))));
        schedule.add_systems((fly, fire).chain());
        saved.component::<Turret>().component::<Shell>();
    }
}

/// In a test, this is `Fuzzer::of_world::<Artillery>().test()`.
fn main() -> Result<(), retick_fuzz::Error> {
    println!("{}", Fuzzer::of_world::<Artillery>().run(&Options::default())?);
    Ok(())
}
