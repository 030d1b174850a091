//! What holds whatever the players do. [`Play`] checks the game's invariants at every tick.

use crate::play::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use retick_core::Random;
use std::collections::BTreeSet;

/// Sharp corners, steep slopes, low ceilings, and platforms that run into walls and each other.
const JUNKYARD: &str = include_str!("junkyard.toml");

const HECTIC: &str = "
teleport.cooldown = 0.5
recall.cooldown = 4
rifle.reload = 0.2
dark_cover = { cooldown = 1, duration = 2 }
deathmatch.respawn = 0.3
rounds = { buy = 0.2, action = 4, pause = 0.2, swap_after = 1 }
spike = { plant = 0.5, defuse = 0.2, fuse = 2 }
rewind.dead_shooters = true
player = { health = 60, body_radius = 1 }
";

fn random_match(
    level: Level,
    mode: Mode,
    players: u8,
    tick_rate: u32,
    seed: u64,
    ticks: u32,
) -> Play {
    let mut config = Config::new(Tuning::from_toml("hectic", HECTIC).unwrap(), level, mode);
    config.tuning.rifle.sub_tick = seed % 4 == 2;
    play_at_random(Setup::new(players, tick_rate, seed, config), ticks)
}

pub fn projectile_match(mode: Mode, compensation: Compensation) -> Play {
    let rocket = "projectile = { speed = 12, gravity = 2, radius = 0.2, splash_radius = 6, splash_damage = 90 }";
    let mut tuning = Tuning::from_toml("hectic", &format!("{HECTIC}{rocket}")).unwrap();
    tuning.projectile.compensation = compensation;
    play_at_random(Setup::new(8, 30, 5, Config::new(tuning, junkyard(), mode)), 400)
}

/// A match in which each player holds random bytes for a random while.
pub fn play_at_random(setup: Setup<Config>, ticks: u32) -> Play {
    let tick_rate = setup.tick_rate;
    let mut random = Random::keyed(&[setup.seed]);
    let mut play = Play::new(setup);
    for _ in 0..ticks {
        for input in &mut play.inputs {
            if random.below((tick_rate / 3).into()) == 0 {
                *input = Input::from_bytes(std::array::from_fn(|_| random.next_u64() as u8));
                *input = input.fired_early(input.stamp.fraction);
                // Half of the time a level aim, or hardly anyone would be hit.
                if random.below(2) == 0 {
                    input.look = Look::new(input.look.yaw(), Angle::ZERO);
                }
            }
        }
        play.ticks(1);
    }
    play
}

pub fn junkyard() -> Level {
    Level::from_toml("junkyard", JUNKYARD).unwrap()
}

fn any_match(ticks: u32) -> impl Strategy<Value = (Level, Mode, u8, u32, u64, u32)> {
    let level = prop_oneof![
        3 => Just(junkyard()),
        1 => prop::sample::select(Level::BUILTIN).prop_map(|name| Level::builtin(name).unwrap()),
    ];
    let mode = prop::sample::select(&[Mode::Deathmatch, Mode::Rounds][..]);
    (level, mode, 2..=10_u8, prop_oneof![Just(20), 20..=240_u32], any::<u64>(), Just(ticks))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn invariants_hold_and_nobody_outshoots_the_fire_rate(
        (level, mode, players, hz, seed, ticks) in any_match(1000),
    ) {
        let shots = random_match(level, mode, players, hz, seed, ticks).shots();
        for player in PlayerId::all(players) {
            let own: Vec<_> = shots.iter().filter(|(_, shot)| shot.shooter == player).collect();
            for (index, (tick, shot)) in own.iter().enumerate() {
                prop_assert_eq!(shot.serial as usize, index);
                // n intervals of 0.1 s, less the one tick that the first shot can be late by.
                for (n, (later, _)) in (0..).zip(&own[index..]).take(30) {
                    prop_assert!((later.since(*tick) + 1) * 10 > n * hz);
                }
            }
        }
    }

    #[test]
    fn another_instance_resumes_from_the_bytes_of_any_tick(
        (level, mode, players, hz, seed, ticks) in any_match(300),
    ) {
        let play = random_match(level, mode, players, hz, seed, ticks);
        let mut other = Shooter::new(&play.setup).unwrap();
        for start in [250, 30, 170, 100] {
            other.load(&other.decode(&play.states[start].to_bytes()).unwrap());
            for tick in start..start + 50 {
                let mut events = Vec::new();
                other.step(&play.log[tick], &mut events);
                let then = play.events.iter().filter(|(at, _)| at.0 as usize == tick);
                prop_assert_eq!(events, Vec::from_iter(then.map(|(_, event)| *event)));
                prop_assert_eq!(other.save().checksum(), play.states[tick + 1].checksum());
            }
        }
    }

    #[test]
    fn two_states_are_equal_exactly_if_their_bytes_are(
        (level, mode, players, hz, seed, _) in any_match(0),
    ) {
        let equals = Shooter::EQUALS.unwrap();
        let play = random_match(level, mode, players, hz, seed, 60);
        let mut other = Shooter::new(&play.setup).unwrap();
        let state = &play.states[60];
        let bytes = state.to_bytes();
        prop_assert!(equals(state, &other.decode(&bytes).unwrap()));
        let mut random = Random::keyed(&[seed]);
        for _ in 0..40 {
            let mut changed = bytes.clone();
            changed[random.below(bytes.len() as u64) as usize] ^= 1;
            if let Ok(changed) = other.decode(&changed) {
                prop_assert_eq!(equals(state, &changed), changed.to_bytes() == bytes);
            }
        }
        for tick in 0..60 {
            other.load(&play.states[tick]);
            other.step(&play.log[tick.saturating_sub(1)], &mut Vec::new());
            let [guessed, real] = [&other.save(), &play.states[tick + 1]];
            prop_assert_eq!(equals(guessed, real), guessed.to_bytes() == real.to_bytes());
        }
    }

    #[test]
    fn the_public_functions_retrace_every_shot(
        (level, mode, players, hz, seed, ticks) in any_match(300),
    ) {
        let play = random_match(level, mode, players, hz, seed, ticks);
        for (tick, shot) in play.shots() {
            let arena = &play.arena;
            let state = &play.states[tick.0 as usize];
            let input = play.log[tick.0 as usize][shot.shooter.index()];
            let stamp = input.traced_stamp(arena);
            prop_assert_eq!(next_bullet(arena, state, seed, shot.shooter, input), Some(shot.ray));
            let seen = Scene::rewound(arena, state, stamp);
            let traced = trace(arena, shot.ray, &seen, shot.shooter, hittable(arena, state, &seen));
            prop_assert_eq!((traced.hit, traced.end), (shot.hit, shot.end));
            if !arena.caps(tick, stamp) {
                let view = stamp.view(tick);
                let [from, to] = [view.from, view.to].map(|at| Scene::of(&play.states[at.0 as usize]));
                prop_assert_eq!(seen, Scene::between(&from, &to, view.fraction));
            }
        }
    }

    #[test]
    fn any_bytes_begin_with_an_input_that_survives_every_format(bytes in any::<[u8; 32]>()) {
        let (input, _): (Input, _) = postcard::take_from_bytes(&bytes)?;
        prop_assert!(input.look.pitch().abs() <= Angle::QUARTER_TURN);
        let bare = Input::from_bytes(input.to_bytes());
        prop_assert_eq!(Input { parts: input.parts, ..bare }, input);
        prop_assert_eq!(postcard::to_stdvec(&bare)?, input.to_bytes());
        let pair = [input, bare];
        prop_assert_eq!(postcard::from_bytes::<[Input; 2]>(&postcard::to_stdvec(&pair)?)?, pair);
        prop_assert_eq!(serde_json::from_str::<Input>(&serde_json::to_string(&input)?)?, input);
    }
}

#[test]
fn random_play_reaches_every_mechanic() {
    let mut active = Vec::new();
    let mut used = BTreeSet::new();
    for (seed, mode) in (0..).zip([Mode::Deathmatch, Mode::Rounds].repeat(3)) {
        let play = random_match(junkyard(), mode, 10, 30, seed, 2000);
        play.states.iter().for_each(|state| play.game.activity(state, &mut active));
        used.extend(play.abilities());
    }
    let play = projectile_match(Mode::Deathmatch, Compensation::CatchUp);
    play.states.iter().for_each(|state| play.game.activity(state, &mut active));
    assert_eq!(BTreeSet::from_iter(&active), BTreeSet::from_iter(ACTIVITIES));
    assert_eq!(Vec::from_iter(used), Ability::ALL);
}
