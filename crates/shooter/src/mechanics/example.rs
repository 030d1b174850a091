//! Regeneration: a player who has not been hurt for a while heals.

use super::Phase;
use crate::rules::Builder;
use crate::{Arena, Health, Status};
use bevy_ecs::prelude::*;
use retick_core::Tick;
use retick_core::ecs::{Now, Share};
use retick_math::fx;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Regeneration {
    last_health: u32,
    heals_at: Tick,
}

pub(super) fn register(game: &mut Builder) {
    game.player_component("regeneration", Share::Owner, |birth, _| Regeneration {
        last_health: birth.arena.tuning().player.health,
        heals_at: birth.tick,
    })
    .system(Phase::React, "regenerate", regenerate);
}

fn regenerate(
    (arena, now): (Res<Arena>, Res<Now>),
    mut players: Query<(&Status, &mut Health, &mut Regeneration)>,
) {
    for (status, mut health, mut regeneration) in &mut players {
        if health.points < regeneration.last_health {
            regeneration.heals_at = now.0 + arena.ticks(fx!(2));
        } else if status.alive && now.0 >= regeneration.heals_at {
            health.points = arena.tuning().player.health;
        }
        regeneration.last_health = health.points;
    }
}

/// The code above is the example of `docs/add-a-mechanic.md`. It is no part of the game.
mod tests {
    use crate::mechanics::ALL;
    use crate::{Buttons, Config, Event, Health, Input, Look, rules};
    use retick_core::ecs::{EcsGame, Registry, Rules};
    use retick_core::{Game, PlayerId, Setup, SetupError, State};
    use retick_math::vec3;

    struct WithRegeneration;

    impl Rules for WithRegeneration {
        const NAME: &'static str = "example";
        const RULES: u32 = 1;
        type Config = Config;
        type Input = Input;
        type Event = Event;

        fn build(setup: &Setup<Config>, registry: &mut Registry) -> Result<(), SetupError> {
            rules::build(setup, registry, &[ALL, &[super::register]].concat())
        }
    }

    #[test]
    fn a_module_that_is_registered_plays_and_rolls_back() {
        let setup = Setup::new(2, 60, 1, Config::default());
        let mut game = EcsGame::<WithRegeneration>::new(&setup).unwrap();
        let shot = Input::new(Buttons::FIRE, Look::along(vec3!(0, -0.5, -18)));
        game.step(&[shot, Input::default()], &mut Vec::new());
        let wounded = game.save();
        let mut wait = |ticks| {
            game.load(&wounded);
            (0..ticks).for_each(|_| game.step(&[Input::default(); 2], &mut Vec::new()));
            let state = game.save();
            (state.get::<Health>(PlayerId(1)).unwrap().points, state.checksum())
        };
        let (healed, waiting) = (wait(120), wait(119));
        assert!(healed.0 == 100 && waiting.0 < 100);
        assert_eq!(wait(120), healed);
    }

    #[test]
    fn the_page_shows_this_very_code() {
        let (code, _) = include_str!("example.rs").split_once("\n/// The code above").unwrap();
        assert!(include_str!("../../../../docs/add-a-mechanic.md").contains(code));
    }
}
