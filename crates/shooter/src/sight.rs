//! The one answer to "can A see B".

use crate::mechanics::nearsight::Nearsighted;
use crate::{Arena, Scene, Smoke};
use retick_core::PlayerId;
use retick_core::ecs::WorldState;
use retick_math::{Path, Vec3};

/// Whether `viewer` sees any of a living `target`: head, chest, legs or either side of the chest.
///
/// Players and platforms are where `scene` has them; smoke and nearsight come from `state`. Where
/// the viewer looks does not matter, and players hide nobody.
pub fn can_see(
    arena: &Arena,
    state: &WorldState,
    scene: &Scene,
    viewer: PlayerId,
    target: PlayerId,
) -> bool {
    let (Some(from), Some(to)) = (scene.pose(viewer), scene.pose(target)) else { return false };
    let player = &arena.tuning().player;
    let [head, chest, legs] = player.hitboxes(to.position).map(|(_, hitbox)| hitbox.centre());
    let sees = |point| can_see_point(arena, state, scene, viewer, point);
    let sees_a_side = || {
        let side = (to.position - from.position).right().normalize_or_zero() * player.body_radius;
        sees(chest + side) || sees(chest - side)
    };
    to.alive && (sees(head) || sees(chest) || sees(legs) || sees_a_side())
}

/// Whether the line from the eye of `viewer` to `point` is clear of the level and of smoke, and
/// short enough if the viewer is nearsighted.
pub fn can_see_point(
    arena: &Arena,
    state: &WorldState,
    scene: &Scene,
    viewer: PlayerId,
    point: Vec3,
) -> bool {
    let Some(pose) = scene.pose(viewer) else { return false };
    let line = Path::between(arena.tuning().player.eye(pose.position), point);
    let too_far = state.get::<Nearsighted>(viewer).is_some_and(|sight| {
        sight.until > state.tick() && line.delta.length() > arena.tuning().nearsight.sight
    });
    !too_far
        && !state.all::<Smoke>().iter().any(|(_, smoke)| smoke.hides(line))
        && arena.cast_ray(line, scene.moment).is_none()
}
