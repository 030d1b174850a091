//! Regeneration: a player who has not been hurt for a while heals.

use super::Phase;
use super::builder::Builder;
use crate::setting::settings;
use crate::{Arena, Health, Status};
use bevy_ecs::prelude::*;
use retick_core::Tick;
use retick_core::ecs::{Now, Share};
use retick_math::Fixed;
use serde::{Deserialize, Serialize};

settings! {
    /// Regeneration.
    RegenerationTuning {
        /// How long after a wound a player heals. Without it nobody does.
        delay: Option<Fixed> = (None), in 0..=60;
    }
}

#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Regeneration {
    last_health: u32,
    heals_at: Tick,
}

pub(super) fn register(game: &mut Builder) {
    if game.arena.tuning().regeneration.delay.is_some() {
        game.player_component("regeneration", Share::Owner, |life, _| Regeneration {
            last_health: life.arena.tuning().player.health,
            heals_at: life.tick,
        })
        .system(Phase::React, "regenerate", regenerate);
    }
}

fn regenerate(
    (arena, now): (Res<Arena>, Res<Now>),
    mut players: Query<(&Status, &mut Health, &mut Regeneration)>,
) {
    let Some(delay) = arena.tuning().regeneration.delay else { return };
    for (status, mut health, mut regeneration) in &mut players {
        if health.points < regeneration.last_health {
            regeneration.heals_at = now.0 + arena.ticks(delay);
        } else if status.alive && now.0 >= regeneration.heals_at {
            health.points = arena.tuning().player.health;
        }
        regeneration.last_health = health.points;
    }
}

/// The code above is the example of `docs/add-a-mechanic.md`. Only this crate's tests have it.
mod tests {
    use crate::{Buttons, Config, Event, Health, Input, Look, Shooter, ShooterRules};
    use retick_core::ecs::{EcsGame, Registry, Rules, Share};
    use retick_core::{Game, PlayerId, Setup, SetupError, State};
    use retick_math::{fx, vec3};
    use retick_recording::{Replay, Writer};
    use serde::{Deserialize, Serialize};

    #[derive(bevy_ecs::prelude::Resource, Clone, PartialEq, Serialize, Deserialize)]
    struct Heals(u32);

    /// The shooter with one more tuning section, component and resource, none of them in use.
    struct Grown;

    impl Rules for Grown {
        const NAME: &'static str = ShooterRules::NAME;
        const RULES: u32 = ShooterRules::RULES;
        type Config = Config;
        type Input = Input;
        type Event = Event;

        fn build(setup: &Setup<Config>, registry: &mut Registry) -> Result<(), SetupError> {
            ShooterRules::build(setup, registry)?;
            registry.component::<super::Regeneration>("regeneration", Share::Owner);
            registry.resource("heals", Share::Everyone, Heals(0));
            Ok(())
        }
    }

    #[test]
    fn a_grown_game_verifies_the_released_recordings_and_writes_them_again() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/released/a850724/golden");
        let files = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
        let paths = Vec::from_iter(files.filter(|path| path.extension() == Some("rtk".as_ref())));
        assert!(paths.len() >= 15);
        for path in paths {
            let mut replay = Replay::open(&EcsGame::<Grown>::factory(), &path).unwrap();
            let mut bytes = Vec::new();
            let options = replay.options();
            let mut writer =
                Writer::new(&EcsGame::<Grown>::factory(), &mut bytes, replay.setup(), &options)
                    .unwrap();
            while replay.advance().unwrap() {
                writer.play(replay.inputs()).unwrap();
            }
            writer.finish_stream().unwrap();
            assert_eq!(replay.mismatch(), None, "{path:?}");
            assert!(bytes == std::fs::read(&path).unwrap(), "{path:?}");
        }
    }

    #[test]
    fn a_mechanic_that_is_on_plays_and_rolls_back() {
        let mut config = Config::default();
        config.tuning.regeneration.delay = Some(fx!(2));
        let mut game = Shooter::new(&Setup::new(2, 60, 1, config)).unwrap();
        let shot = Input::new(Buttons::FIRE, Look::along(vec3!(0, -0.5, -18)));
        game.step(&[shot, Input::default()], &mut Vec::new());
        let wounded = game.save().to_bytes();
        let mut wait = |ticks| {
            game.load(&game.decode(&wounded).unwrap());
            (0..ticks).for_each(|_| game.step(&[Input::default(); 2], &mut Vec::new()));
            let state = game.save();
            (state.get::<Health>(PlayerId(1)).unwrap().points, state.checksum())
        };
        let healed = wait(120);
        let waiting = wait(119);
        assert!(healed.0 == 100 && waiting.0 < 100);
        assert_eq!(wait(120), healed);
    }

    #[test]
    fn the_page_shows_this_very_code() {
        let (code, _) = include_str!("example.rs").split_once("\n/// The code above").unwrap();
        let (_, code) = code.split_once("Serialize};\n\n").unwrap();
        assert!(include_str!("../../../../docs/add-a-mechanic.md").contains(code));
    }
}
