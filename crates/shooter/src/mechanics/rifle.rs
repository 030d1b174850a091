//! The rifle: fire rate, ammunition, recoil and spread.

use super::Phase;
use super::builder::Builder;
use super::controls::Controls;
use super::health::{Health, Wound, Wounds};
use super::rewind::PresentScene;
use crate::charges::{FLIGHT, make};
use crate::collision::Ground;
use crate::player::seat;
use crate::scene::Poses;
use crate::scene::capped;
use crate::setting::{Setting, SettingError, settings, within};
use crate::trace::hittable_in;
use crate::{
    Arena, Body, Bullet, Buttons, Event, Flight, Input, Look, Shot, Stride, Trace, Tuning, Zone,
    trace,
};
use bevy_ecs::prelude::*;
use retick_core::ecs::{Inputs, Now, ObjectId, Outbox, Share, WorldState};
use retick_core::{History, PlayerId, Random, Stamp, Tick, ViewTime};
use retick_math::{Angle, Fixed, Ray, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

settings! {
    /// The rifle.
    RifleTuning {
        /// How far a bullet goes.
        range: Fixed = 150, in 1..=500;
        /// Damage to the body.
        damage: u32 = 40, in 0..=1000000;
        /// What a hit to the head multiplies that by.
        head_multiplier: Fixed = 4, in 0..=100;
        /// What a hit to the legs multiplies that by.
        leg_multiplier: Fixed = 0.85, in 0..=100;
        /// Rounds in a full magazine.
        magazine: u32 = 25, in 1..=1000000;
        /// From one shot to the next, but never less than a tick.
        interval: Fixed = 0.1, in 0.001..=60;
        /// How long a reload takes.
        reload: Fixed = 2.5, in 0..=60;
        /// Where each bullet of a spray lands, relative to the aim. Later ones land on the last.
        pattern: Vec<Recoil> = (default_pattern());
        /// The share of the recoil that turns the camera.
        camera_share: Fixed = 0.5, in 0..=1;
        /// The rate at which recoil and the place in the pattern decay, per second.
        recovery: Fixed = 6.83, in 0.1..=100;
        /// Whether bullets stray at all.
        spread: bool = true;
        /// The most that a first shot strays when standing still.
        standing_spread: Angle = 0.5, in 0..=10;
        /// What top speed multiplies that by.
        moving_multiplier: Fixed = 6, in 1..=20;
        /// What a spray adds by the end of the pattern.
        bloom: Angle = 1, in 0..=10;
        /// Whether a shot goes off at the time within the tick that its input names.
        sub_tick: bool = false;
    }
}

/// Yaw and pitch in hundredths of a degree.
#[rustfmt::skip]
const PATTERN: [(i64, i64); 25] = [
    (0, 0),
    // The climb.
    (2, 60), (-4, 128), (3, 202), (10, 280), (4, 358), (-6, 432), (0, 500), (12, 560), (30, 610),
    // To the right,
    (80, 630), (130, 645), (170, 657), (185, 667),
    // across to the left,
    (130, 676), (55, 685), (-25, 694), (-100, 702), (-160, 710), (-180, 718),
    // and to the right again.
    (-140, 727), (-90, 736), (-40, 744), (10, 752), (55, 758),
];
const MAX_PATTERN: usize = 1000;
/// Recoil and progress below this are over, so that a rested rifle's state stops changing.
const AT_REST: Fixed = fx!(0.0005);
/// Shots are timed in millionths of a tick, in which a decimal interval is exact.
const PARTS_OF_A_TICK: u64 = 1_000_000;
const SUBTICKS: u64 = ViewTime::SUBTICKS as u64;

/// The 256ths of a tick, rounded up, from a time in [`PARTS_OF_A_TICK`] to `tick`.
fn subticks_before(tick: Tick, time: u64) -> u8 {
    let parts = (u64::from(tick.0) * PARTS_OF_A_TICK).saturating_sub(time).min(PARTS_OF_A_TICK);
    (parts * SUBTICKS).div_ceil(PARTS_OF_A_TICK).min(u8::MAX.into()) as u8
}

fn default_pattern() -> Vec<Recoil> {
    let angle = |hundredths| Angle::from_degrees(Fixed::ratio(hundredths, 100));
    PATTERN.iter().map(|&(yaw, pitch)| Recoil { yaw: angle(yaw), pitch: angle(pitch) }).collect()
}

/// A turn away from the aim.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recoil {
    /// To the right.
    pub yaw: Angle,
    /// Up.
    pub pitch: Angle,
}

impl Setting for Vec<Recoil> {}

impl Recoil {
    /// The unit vector along `look`, turned by this recoil.
    pub fn direction(self, look: Look) -> Vec3 {
        Vec3::from_yaw_pitch(look.yaw() + self.yaw, look.pitch() + self.pitch)
    }

    pub(crate) fn scaled(self, factor: Fixed) -> Recoil {
        Recoil { yaw: self.yaw * factor, pitch: self.pitch * factor }
    }
}

impl RifleTuning {
    /// What a hit to `zone` takes from a target who has that much health.
    pub fn damage_to(&self, zone: Zone) -> u32 {
        let multiplier = match zone {
            Zone::Head => self.head_multiplier,
            Zone::Body => Fixed::ONE,
            Zone::Legs => self.leg_multiplier,
        };
        (multiplier * i64::from(self.damage)).round() as u32
    }

    pub(crate) fn check_pattern(&self) -> Result<(), SettingError> {
        if self.pattern.first() != Some(&Recoil::default()) || self.pattern.len() > MAX_PATTERN {
            let cause =
                format!("must start at yaw 0 and pitch 0, and have at most {MAX_PATTERN} entries");
            return Err(SettingError::new("pattern", cause));
        }
        self.pattern.iter().enumerate().try_for_each(|(index, spot)| {
            within("yaw", spot.yaw.degrees(), fx!(-45), fx!(45))
                .and(within("pitch", spot.pitch.degrees(), fx!(-45), fx!(45)))
                .map_err(|fault| fault.under(format_args!("pattern.{index}")))
        })
    }
}

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rifle {
    pub ammo: u32,
    pub reloaded_at: Option<Tick>,
    /// In [`PARTS_OF_A_TICK`].
    next_shot: u64,
    pub shots_fired: u32,
    pub recoil: Recoil,
    /// The place in the pattern. It winds back smoothly, and a shot takes the nearest entry.
    progress: Fixed,
}

impl Rifle {
    /// The first tick on which the fire rate allows a shot.
    pub fn ready_at(&self) -> Tick {
        Tick(self.next_shot.div_ceil(PARTS_OF_A_TICK) as u32)
    }

    /// The most that the next bullet strays.
    pub fn spread(&self, tuning: &Tuning, velocity: Vec3) -> Angle {
        let rifle = &tuning.rifle;
        if !rifle.spread {
            return Angle::ZERO;
        }
        let pace = (velocity.length() / tuning.movement.top_speed).min(Fixed::ONE);
        let spray = Fixed::ratio(self.place(rifle) as i64, rifle.pattern.len() as i64 - 1);
        rifle.standing_spread * Fixed::ONE.lerp(rifle.moving_multiplier, pace) + rifle.bloom * spray
    }

    fn place(&self, rifle: &RifleTuning) -> usize {
        self.progress.round().clamp(0, rifle.pattern.len() as i64 - 1) as usize
    }

    fn finish_reload(&mut self, rifle: &RifleTuning, now: Tick) {
        if self.reloaded_at.take_if(|done| now >= *done).is_some() {
            self.ammo = rifle.magazine;
            self.progress = Fixed::ZERO;
        }
    }

    fn is_loaded(&self) -> bool {
        self.ammo > 0 && self.reloaded_at.is_none()
    }

    /// The line of the next bullet, drawn evenly from a cone around the aim plus the recoil.
    fn bullet(
        &self,
        tuning: &Tuning,
        seed: u64,
        shooter: PlayerId,
        body: &Body,
        look: Look,
    ) -> Ray {
        let mut random = Random::keyed(&[seed, shooter.0.into(), self.shots_fired.into()]);
        let mut draw = || Fixed::from_bits(random.below(Fixed::ONE.to_bits() as u64) as i64);
        let (off, along) = (self.spread(tuning, body.velocity) * draw().sqrt()).sin_cos();
        let (upward, rightward) = (Angle::TURN * draw()).sin_cos();

        let forward = self.recoil.direction(look);
        let right = Vec3::from_yaw(look.yaw() + self.recoil.yaw).right();
        let aside = right * rightward + right.cross(forward) * upward;
        Ray { origin: tuning.player.eye(body.position), direction: forward * along + aside * off }
    }

    /// When a shot of tick `now` goes off that asks to be `early`, in [`PARTS_OF_A_TICK`].
    fn goes_off_at(&self, now: Tick, early: u8) -> u64 {
        // In a spray the part of a tick that a shot was late by carries over to the next.
        if early == 0 && now == self.ready_at() {
            return self.next_shot;
        }
        let early = u64::from(early) * PARTS_OF_A_TICK / SUBTICKS;
        (u64::from(now.0) * PARTS_OF_A_TICK).saturating_sub(early).max(self.next_shot)
    }

    /// How early the shot of `input` is among those of its tick. Without sub-tick, all are at once.
    fn head_start(&self, arena: &Arena, now: Tick, input: &Input) -> u8 {
        if !arena.tuning().rifle.sub_tick {
            return 0;
        }
        subticks_before(now, self.goes_off_at(now, input.early(arena)))
    }

    /// Spends a round, and kicks by the step to the next bullet's spot.
    fn cycle(&mut self, arena: &Arena, now: Tick, early: u8) {
        let rifle = &arena.tuning().rifle;
        let place = self.place(rifle);
        if let [from, to, ..] = rifle.pattern[place..] {
            self.recoil.yaw = self.recoil.yaw + to.yaw - from.yaw;
            self.recoil.pitch = self.recoil.pitch + to.pitch - from.pitch;
        }
        self.progress = Fixed::from_int(place as i64 + 1);
        self.ammo -= 1;
        self.shots_fired = self.shots_fired.wrapping_add(1);
        let due = self.goes_off_at(now, early);
        let interval = (rifle.interval * PARTS_OF_A_TICK as i64).round() as u64;
        self.next_shot = due.saturating_add(interval * u64::from(arena.tick_rate()));
    }

    fn recover(&mut self, kept: Fixed) {
        self.recoil = self.recoil.scaled(kept);
        self.progress *= kept;
        let Recoil { yaw, pitch } = self.recoil;
        if yaw.abs().max(pitch.abs()).degrees().max(self.progress) < AT_REST {
            (self.recoil, self.progress) = Default::default();
        }
    }
}

/// The very bullet that `shooter` would fire with `input` in the tick that steps from `state`, in
/// the match with this `seed`. `None` if the state lacks the shooter's rifle.
pub fn next_bullet(
    arena: &Arena,
    state: &WorldState,
    seed: u64,
    shooter: PlayerId,
    input: Input,
) -> Option<Ray> {
    let mut rifle = *state.get::<Rifle>(shooter)?;
    rifle.finish_reload(&arena.tuning().rifle, state.tick());
    let mut ray = rifle.bullet(arena.tuning(), seed, shooter, state.get(shooter)?, input.look);
    if let early @ 1.. = input.early(arena) {
        ray.origin += Stride::of(arena, state, shooter).back(early);
    }
    Some(ray)
}

/// The recoil of `shooter` after the ticks from `state` on, with one of these inputs in each.
pub fn recoil_after(
    arena: &Arena,
    state: &WorldState,
    shooter: PlayerId,
    inputs: impl Iterator<Item = Input>,
) -> Option<Recoil> {
    rifle_after(arena, state, shooter, inputs).map(|(rifle, _)| rifle.recoil)
}

/// How early, in 256ths of a tick, the fire rate lets `shooter` fire in the tick after these inputs.
/// `None` if it allows no shot in that tick.
pub fn earliest_shot(
    arena: &Arena,
    state: &WorldState,
    shooter: PlayerId,
    inputs: impl Iterator<Item = Input>,
) -> Option<u8> {
    let (rifle, now) = rifle_after(arena, state, shooter, inputs)?;
    (now >= rifle.ready_at()).then(|| subticks_before(now, rifle.next_shot))
}

/// The rifle after one tick for each of these inputs, and the tick that comes next.
fn rifle_after(
    arena: &Arena,
    state: &WorldState,
    shooter: PlayerId,
    inputs: impl Iterator<Item = Input>,
) -> Option<(Rifle, Tick)> {
    let mut rifle = *state.get::<Rifle>(shooter)?;
    let kept = kept_per_tick(arena);
    let mut now = state.tick();
    for input in inputs {
        rifle.finish_reload(&arena.tuning().rifle, now);
        if !(input.buttons.contains(Buttons::FIRE) && rifle.is_loaded()) {
            rifle.recover(kept);
        } else if now >= rifle.ready_at() {
            rifle.cycle(arena, now, input.early(arena));
        }
        now = now + 1;
    }
    Some((rifle, now))
}

fn kept_per_tick(arena: &Arena) -> Fixed {
    (-arena.per_tick(arena.tuning().rifle.recovery)).exp()
}

#[derive(Resource)]
struct Ballistics {
    seed: u64,
    /// The share of the recoil that is left after a tick of rest.
    kept_per_tick: Fixed,
}

pub(super) fn register(game: &mut Builder) {
    let kept_per_tick = kept_per_tick(game.arena);
    game.registry.unsaved(Ballistics { seed: game.seed, kept_per_tick });
    game.player_component("rifle", Share::Owner, |life, old: Option<&Rifle>| {
        let Rifle { shots_fired, next_shot, .. } = old.copied().unwrap_or_default();
        Rifle {
            ammo: life.arena.tuning().rifle.magazine,
            shots_fired,
            next_shot,
            ..Rifle::default()
        }
    })
    .system(Phase::Fire, "fire", fire);
}

type Gunner<'a> = (&'a ObjectId, &'a Controls, &'a Body, &'a Ground, &'a Health, Mut<'a, Rifle>);

fn fire(
    (arena, ballistics, now, inputs): (Res<Arena>, Res<Ballistics>, Res<Now>, Res<Inputs<Input>>),
    (present, archive): (Res<PresentScene>, Query<&History<Poses>>),
    mut players: Query<(&ObjectId, &Controls, &Body, &Ground, &Health, &mut Rifle)>,
    mut wounds: ResMut<Wounds>,
    mut outbox: ResMut<Outbox<Event>>,
    mut commands: Commands,
) {
    let now = now.0;
    let tuning = arena.tuning();
    let input_of = |id| inputs.0.get(seat(&id).index()).copied().unwrap_or_default();
    let work_rifle = |(id, controls, body, ground, health, mut rifle): Gunner<'_>| {
        let shooter = seat(id);
        let input = input_of(*id);
        let early = input.early(&arena);
        let head_start = rifle.head_start(&arena, now, &input);
        rifle.finish_reload(&tuning.rifle, now);
        let is_too_late = tuning.rifle.sub_tick
            && !arena.lets_the_dead_fire()
            && wounds.kill_before(head_start, shooter, health);
        let pulls = (controls.holds(Buttons::FIRE) && !is_too_late)
            || (controls.down.contains(Buttons::FIRE)
                && outlives(&arena, health, now, input.stamp));

        if pulls && rifle.is_loaded() && now >= rifle.ready_at() {
            let mut ray = rifle.bullet(tuning, ballistics.seed, shooter, body, input.look);
            if early > 0 {
                ray.origin += Stride::new(&arena, now, body, *ground).back(early);
            }
            let serial = rifle.shots_fired;
            let mut shot = Shot { shooter, serial, ray, end: ray.origin, hit: None };
            if let Some(flight) = Flight::of(&arena, &shot, now, input.stamp) {
                make(&mut commands, shooter, FLIGHT, serial as u16, flight);
            } else {
                let stamp = input.traced_stamp(&arena);
                let seen = present.0.rewind(&arena, now, archive.single().ok(), 0, stamp);
                let targets = hittable_in(&arena, &present.0, &seen);
                Trace { hit: shot.hit, end: shot.end } = match arena.claims() {
                    None => trace(&arena, ray, &seen, shooter, targets),
                    Some(claims) => claims.trace(
                        &arena,
                        (Bullet { shooter, serial, ray }, input.parts.claim),
                        (&seen, targets),
                        arena.caps(now, stamp),
                    ),
                };
            }
            outbox.0.push(Event::Shot(shot));
            wounds.0.extend(shot.hit.map(|hit| Wound::Bullet {
                shooter,
                serial,
                hit,
                damage: tuning.rifle.damage_to(hit.zone),
                early: head_start,
            }));
            rifle.cycle(&arena, now, early);
        }

        let asks = controls.holds(Buttons::RELOAD) && rifle.ammo < tuning.rifle.magazine;
        if rifle.reloaded_at.is_none() && (asks || rifle.ammo == 0) {
            rifle.reloaded_at = Some(now + arena.ticks(tuning.rifle.reload));
        }
        if !(pulls && rifle.is_loaded()) {
            rifle.recover(ballistics.kept_per_tick);
        }
    };
    if tuning.rifle.sub_tick {
        let mut gunners = Vec::from_iter(players.iter_mut());
        gunners.sort_by_cached_key(|(id, .., rifle)| {
            Reverse(rifle.head_start(&arena, now, &input_of(**id)))
        });
        gunners.into_iter().for_each(work_rifle);
    } else {
        players.iter_mut().for_each(work_rifle);
    }
}

/// Whether a dead player's shot counts, because their picture was of a time before their death.
fn outlives(arena: &Arena, health: &Health, now: Tick, stamp: Stamp) -> bool {
    let seen = || capped(stamp.view(now), now.back(arena.rewind_cap())).from;
    arena.lets_the_dead_fire() && health.died_at.is_some_and(|death| seen() < death)
}
