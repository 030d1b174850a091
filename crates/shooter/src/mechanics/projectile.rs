//! Projectiles: rifle bullets that take time to arrive. This flies each [`Flight`], and deals its damage.

use super::Phase;
use super::builder::Builder;
use super::health::{Wound, Wounds, deal_damage};
use super::rewind::PresentScene;
use crate::flight::displacement;
use crate::scene::Poses;
use crate::setting::{Setting, settings};
use crate::trace::{enemies, hittable_in};
use crate::{Arena, Body, Event, Flight, Hit, Impact, PlayerSet, Scene, Status, Zone};
use bevy_ecs::prelude::*;
use retick_core::ecs::{Now, ObjectId, Outbox, Share};
use retick_core::{History, Tick};
use retick_math::{Fixed, Path};
use serde::{Deserialize, Serialize};

settings! {
    /// Projectiles.
    ProjectileTuning {
        /// How fast a bullet leaves the muzzle. Without it the rifle is hitscan.
        speed: Option<Fixed> = (None), in 1..=100000;
        /// What pulls it down, in m/s².
        gravity: Fixed = 0, in 0..=100;
        /// Its radius.
        radius: Fixed = 0, in 0..=1;
        /// How far from an impact enemies are hurt.
        splash_radius: Fixed = 0, in 0..=20;
        /// The damage at the impact, which falls evenly to nothing at that radius.
        splash_damage: u32 = 0, in 0..=1000000;
        /// What is done about the shooter's latency.
        compensation: Compensation = (Compensation::CatchUp);
        /// The most latency that catch-up makes up for.
        catch_up: Fixed = 0.2, in 0..=10;
    }
}

/// How a projectile is compensated for its shooter's latency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Compensation {
    /// It starts in the present.
    None,
    /// It starts at the moment that the shooter saw, and is flown to the present at once.
    CatchUp,
    /// It meets the hitboxes that the shooter saw, for its whole flight.
    Timeline,
}

impl Setting for Compensation {
    fn read<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::setting::name(deserializer)
    }
}

impl Impact {
    /// The wounds of the direct hit, and of the splash on other enemies whom no wall shields.
    fn wound(&self, arena: &Arena, [from, to]: [&Scene; 2], targets: PlayerSet, all: &mut Wounds) {
        let Flight { shooter, serial, .. } = self.flight;
        let tuning = arena.tuning();
        let Some(after) = self.struck_after else { return };
        let radius = tuning.projectile.splash_radius;
        let mut wound =
            |hit, damage| all.0.push(Wound::Bullet { shooter, serial, hit, damage, early: 0 });
        for (target, pose) in enemies(from, shooter, targets) {
            if let Some(hit) = self.hit.filter(|hit| hit.target == target) {
                wound(hit, tuning.rifle.damage_to(hit.zone));
                continue;
            }
            let body =
                tuning.player.capsule(pose.position + displacement(pose, to, target) * after);
            let to_axis = Path::new(self.end, -body.outward(self.end));
            let gap = (to_axis.delta.length() - body.radius).max(Fixed::ZERO);
            if gap < radius && arena.cast_ray(to_axis, from.moment).is_none() {
                let damage = (radius - gap) / radius * i64::from(tuning.projectile.splash_damage);
                if damage.round() > 0 {
                    wound(Hit { target, zone: Zone::Body }, damage.round() as u32);
                }
            }
        }
    }
}

pub(super) fn register(game: &mut Builder) {
    if game.arena.tuning().projectile.speed.is_some() {
        game.registry.component::<Flight>("flight", Share::Everyone);
        game.system(Phase::Fly, "fly projectiles", fly);
        game.system(Phase::Fly, "deal impact damage", deal_damage);
    }
}

fn fly(
    (arena, now, present): (Res<Arena>, Res<Now>, Res<PresentScene>),
    (players, archive): (Query<(&ObjectId, &Body, &Status)>, Query<&History<Poses>>),
    flights: Query<(Entity, &ObjectId, &Flight)>,
    (mut wounds, mut outbox): (ResMut<Wounds>, ResMut<Outbox<Event>>),
    mut commands: Commands,
) {
    if flights.is_empty() {
        return;
    }
    let now = now.0;
    let past = archive.single().ok();
    let next = Scene::gather(now + 1, players.iter());
    let scene_of = |tick: Tick| match past.and_then(|past| past.get(now.since(tick))) {
        _ if tick > now => next,
        Some(&poses) => Scene { moment: tick.into(), poses },
        // A client has no hitboxes to meet. The server tells it whom a projectile hit.
        None => Scene { moment: tick.into(), ..Scene::default() },
    };
    let mut flights = Vec::from_iter(&flights);
    flights.sort_by_cached_key(|(_, id, _)| **id);
    for (entity, _, flight) in flights {
        for leg in flight.legs_by(now)..flight.legs_by(now + 1) {
            let [from, to] = [leg, leg + 1].map(|leg| Scene::at(flight.view_at(leg), scene_of));
            let targets =
                past.map_or_else(Default::default, |_| hittable_in(&arena, &present.0, &from));
            if let Some(impact) = flight.fly(&arena, leg, [&from, &to], targets) {
                impact.wound(&arena, [&from, &to], targets, &mut wounds);
                outbox.0.push(Event::Impact(impact));
                commands.entity(entity).despawn();
                break;
            }
        }
    }
}
