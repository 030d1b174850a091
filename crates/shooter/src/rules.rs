//! Builds the world from its mechanics.

use crate::mechanics::builder::{Builder, start_life};
use crate::mechanics::{self, Phase};
use crate::{Arena, Config, Event, Input, MAX_PLAYERS, Team, fog, inspect};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use retick_core::ecs::{EcsGame, ObjectId, Outbox, Registry, Rules, WorldState};
use retick_core::{Fogged, Outlook, PlayerId, Setup, SetupError, Tick};

/// What the first release's states hold. Nothing joins this list, or its recordings would fail.
const FIRST_LAYOUT: &[&str] = &[
    "body",
    "controls",
    "dark_cover",
    "facing",
    "ground",
    "handling",
    "health",
    "hitboxes",
    "nearsight",
    "nearsighted",
    "projectile",
    "recall",
    "rifle",
    "round",
    "smoke",
    "status",
    "teleport",
    "trail",
    "wall_run",
];

/// The game.
pub type Shooter = EcsGame<ShooterRules>;

/// What [`Shooter`] is made of.
#[derive(Debug)]
pub struct ShooterRules;

impl Rules for ShooterRules {
    const NAME: &'static str = "shooter";
    const RULES: u32 = 1;
    const HAS_EXACT_EQ: bool = true;

    type Config = Config;
    type Input = Input;
    type Event = Event;

    fn build(setup: &Setup<Config>, registry: &mut Registry) -> Result<(), SetupError> {
        build(setup, registry)
    }

    fn check(world: &World, state: &WorldState) -> Result<(), String> {
        inspect::check(world.resource(), state)
    }

    fn activity(world: &World, state: &WorldState, active: &mut Vec<&'static str>) {
        inspect::activity(world.resource(), state, active);
    }

    fn withheld(world: &World, outlook: &Outlook<'_, WorldState>) -> u32 {
        fog::withheld(world.resource(), outlook)
    }

    fn fogged_event(
        world: &World,
        viewer: PlayerId,
        snapshot: Fogged<'_, WorldState>,
        event: &Event,
    ) -> Option<Event> {
        fog::told(world.resource(), viewer, snapshot, event)
    }
}

fn build(setup: &Setup<Config>, registry: &mut Registry) -> Result<(), SetupError> {
    let Setup { players, seed, .. } = *setup;
    if !(2..=MAX_PLAYERS).contains(&players.into()) {
        let cause = format!("a match has from 2 to {MAX_PLAYERS} players, not {players}");
        return Err(SetupError::new(cause));
    }
    let arena = Arena::new(&setup.config, setup.tick_rate)?;
    let attackers: &[Team] = match arena.mode() {
        crate::Mode::Deathmatch => &[Team::A],
        crate::Mode::Rounds => &[Team::A, Team::B],
    };
    if PlayerId::all(players)
        .any(|p| attackers.iter().any(|&team| arena.spawn_of(p, team).is_none()))
    {
        let each = players.div_ceil(2);
        let cause = format!("the level has too few spawns: {players} players need {each} a side");
        return Err(SetupError::new(cause));
    }

    registry.freeze_layout(FIRST_LAYOUT);
    let mut builder = Builder::new(registry, &arena, seed, players);
    mechanics::ALL.iter().for_each(|register| register(&mut builder));
    builder.system(Phase::Report, "order events", order_events);
    builder.finish();
    fog::register(registry);
    let world = registry.world();
    for player in PlayerId::all(players) {
        // Each component that is added leaves an empty archetype behind. No query visits a disabled one.
        let entity = world.spawn((ObjectId::from(player), Disabled)).id();
        start_life(world, entity, player, Team::A, Tick(0));
        world.entity_mut(entity).remove::<Disabled>();
    }
    Ok(())
}

/// Systems report in query order, which a restore changes.
fn order_events(mut outbox: ResMut<Outbox<Event>>) {
    if outbox.0.len() > 1 {
        outbox.0.sort_by_cached_key(|event| event.player().unwrap_or(PlayerId(u8::MAX)));
    }
}
