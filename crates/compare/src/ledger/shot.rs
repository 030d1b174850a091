//! Reads shots, and the evidence around them, out of a step.

use super::TracedShot;
use retick_core::{PlayerId, Random, Stamp, State};
use retick_net::TickRecord;
use retick_shooter::{
    Arena, Bullet, Event, Flight, Health, Hit, Input, PlayerSet, PlayerView, Refusal, RoundView,
    Scene, Shooter, Standing, Stride, trace,
};

/// Each shot of a step, as the step traced it.
pub(super) fn fired<'a>(
    arena: &'a Arena,
    record: &'a TickRecord<'_, Shooter>,
) -> impl Iterator<Item = (PlayerId, TracedShot)> + 'a {
    record.events.iter().filter_map(move |event| {
        let Event::Shot(shot) = event else { return None };
        let input = record.inputs[shot.shooter.index()];
        let is_hitscan = arena.tuning().projectile.speed.is_none();
        let stamp = if is_hitscan { input.traced_stamp(arena) } else { input.stamp };
        let scene = Scene::rewound(arena, record.before, stamp);
        let mut dead = 0;
        let mut escaped = 0;
        let present = Scene::of(record.before);
        let poses = scene.players().zip(present.poses());
        for ((target, seen), now) in poses.filter(|((_, seen), _)| seen.is_tangible()) {
            match Standing::of(arena, seen, now) {
                Standing::Hittable => {}
                Standing::Escaped => escaped |= 1 << target.0,
                _ => dead |= 1 << target.0,
            }
        }
        let tick = record.tick;
        let view = stamp.view(record.tick);
        Some((
            shot.shooter,
            TracedShot {
                tick,
                early: input.early(arena),
                serial: shot.serial,
                ray: shot.ray,
                view,
                scene,
                dead,
                escaped,
                hit: shot.hit,
                impact: None,
                claim: input.parts.claim,
            },
        ))
    })
}

/// The flight of the projectile that `shooter` fired in a step, had the input had `stamp`.
pub(crate) fn flight(
    arena: &Arena,
    record: &TickRecord<'_, Shooter>,
    shooter: PlayerId,
    stamp: Stamp,
) -> Option<Flight> {
    record.events.iter().find_map(|event| match event {
        Event::Shot(shot) if shot.shooter == shooter => Flight::of(arena, shot, record.tick, stamp),
        _ => None,
    })
}

impl TracedShot {
    fn targets(&self) -> PlayerSet {
        let seats = self.scene.players().map(|(player, _)| player);
        seats.filter(|player| (self.dead | self.escaped) & (1 << player.0) == 0).collect()
    }

    /// What the bullet meets among these ingredients.
    pub(super) fn trace(&self, arena: &Arena, shooter: PlayerId) -> Option<Hit> {
        trace(arena, self.ray, &self.scene, shooter, self.targets()).hit
    }

    /// What an authority with these ingredients makes of the claim, if it takes one and has one.
    pub(super) fn judged(&self, arena: &Arena, shooter: PlayerId) -> Option<Result<Hit, Refusal>> {
        let claimed = (Bullet { shooter, serial: self.serial, ray: self.ray }, self.claim?);
        let seen = (&self.scene, self.targets());
        Some(arena.claims()?.judge(arena, claimed, seen, self.is_capped(arena)))
    }

    /// Whether the rewind cap keeps an authority from going back to its moment.
    pub(super) fn is_capped(&self, arena: &Arena) -> bool {
        arena.caps(self.tick, self.view.stamp(self.tick))
    }

    /// The verdict of an authority with these ingredients.
    pub(super) fn verdict(&self, arena: &Arena, shooter: PlayerId) -> Option<Hit> {
        match arena.claims() {
            Some(_) => self.judged(arena, shooter)?.ok(),
            None => self.trace(arena, shooter),
        }
    }
}

/// Those who were killed in a step and did not fire in it, where an earlier shot stops a later one.
pub(crate) fn outdrawn(arena: &Arena, record: &TickRecord<'_, Shooter>) -> PlayerSet {
    if !arena.tuning().rifle.sub_tick || arena.lets_the_dead_fire() {
        return PlayerSet::default();
    }
    let fired = |player| {
        record.events.iter().any(|it| matches!(it, Event::Shot(shot) if shot.shooter == player))
    };
    let victims = record.events.iter().filter_map(|event| match *event {
        Event::Kill { killer: Some(_), victim, .. } => Some(victim),
        _ => None,
    });
    victims.filter(|victim| !fired(*victim)).collect()
}

/// A hash of all that decides, with the input, whether a player fires and along which line.
pub(super) fn own_state(arena: &Arena, record: &TickRecord<'_, Shooter>, player: PlayerId) -> u64 {
    let state = record.before;
    let phase =
        RoundView::of(state).map(|round| (round.phase, round.ticks_left.min(2), round.spike));
    let view = PlayerView::of(arena, state, player).map(|me| {
        let rifle =
            (me.ammo, me.reloading, me.next_shot_ticks, me.shots_fired, me.recoil, me.spread);
        (me.eye, me.status, me.planting, rifle)
    });
    // How long the dead may fire on goes by the tick of their death.
    let died_at = state.get::<Health>(player).and_then(|health| health.died_at);
    let within_tick = arena.tuning().rifle.sub_tick.then(|| {
        let due = retick_shooter::earliest_shot(arena, state, player, std::iter::empty());
        let stride = Stride::of(arena, state, player).back(u8::MAX);
        (due, stride, outdrawn(arena, record).contains(player))
    });
    (phase, view, died_at, within_tick).checksum()
}

/// A hash of everyone's inputs over some ticks.
pub(super) fn hash_inputs<'a>(ticks: impl Iterator<Item = &'a [Input]>) -> u64 {
    ticks.flatten().fold(0, |hash, input| Random::keyed(&[hash, input.checksum()]).next_u64())
}
