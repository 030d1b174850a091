//! Projectiles under every model: the two limits, each treatment's price, and a cause for everything.

use crate::scene::{builtin_for, causes, clean, figure, metric_in, ms, play, rough, spec, total};
use crate::story::Story;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use retick_compare::{Cause, Ledger, Match, MatchSpec, ShotOutcome};
use retick_core::PlayerId;
use retick_math::{Fixed, Vec3, fx};
use retick_net::link::Link;
use retick_net::{Address, Model, RewindBy};
use retick_shooter::{Buttons, Compensation, Input, Look};
use std::collections::BTreeMap;

const TREATMENTS: [Compensation; 3] =
    [Compensation::None, Compensation::CatchUp, Compensation::Timeline];
const TICK_MS: f64 = 1000.0 / 60.0;

fn with(mut spec: MatchSpec, compensation: Compensation) -> MatchSpec {
    spec.scenario.config.tuning.projectile.compensation = compensation;
    spec
}

/// A flawless turret that taps at a `target` who cannot die, with projectiles at 40 m/s.
fn range(target: &str, model: Model, link: Link) -> MatchSpec {
    let text = format!(
        "seconds = 12\n[tuning]\nplayer.health = 1000000\nrifle = {{ spread = false, magazine = 1000 }}\n\
         projectile.speed = 40\n[[seat]]\nrole = 'turret'\nskill = 'perfect'\nburst_shots = [1, 1]\n\
         [[seat]]\n{target}"
    );
    spec(&text, model, link)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_projectile_is_unexplained_and_damage_is_the_health_that_was_lost(
        (model, compensation) in (prop::sample::select(Model::ALL), prop::sample::select(&TREATMENTS[..])),
        (rewind_by, kill_prediction) in (prop::sample::select(RewindBy::ALL), any::<Option<bool>>()),
        (players, tick_rate, seed) in (2..=5u8, 20..=128u32, any::<u64>()),
        (rtt, input_delay, snapshot_rate) in (0..=300i64, 0..4u32, prop::option::of(10..=20u32)),
        (speed, is_rocket, is_rounds) in (prop::sample::select(&[12, 40, 300, 100_000][..]), any::<bool>(), any::<bool>()),
        (cap, dead_shooters, escapes) in (prop::option::of(0..300i64), any::<bool>(), any::<bool>()),
    ) {
        let rocket = if is_rocket { ", gravity = 3, radius = 0.2, splash_radius = 3, splash_damage = 30" } else { "" };
        let mode = if is_rounds { "rounds" } else { "deathmatch" };
        let scenario = format!(
            "seconds = 8\nplayers = {players}\nskill = 'expert'\nmode = '{mode}'\n[tuning]\n\
             rounds = {{ buy = 0, pause = 0.2 }}\nprojectile = {{ speed = {speed}{rocket} }}\n\
             rewind = {{ dead_shooters = {dead_shooters}, escapes = {escapes} }}\n\
             [[seat]]\ndodges = true\n[[seat]]\nuses = 'recall'"
        );
        let mut spec = with(spec(&scenario, model, rough(rtt)), compensation);
        spec.tick_rate = tick_rate;
        spec.seed = seed;
        spec.settings.rewind_by = rewind_by;
        spec.settings.input_delay = input_delay;
        spec.settings.snapshot_rate = snapshot_rate;
        spec.settings.kill_prediction = kill_prediction;
        cap.into_iter().for_each(|cap| spec.scenario.set_rewind_cap(ms(cap)));
        let (rows, tally) = play(&spec);
        prop_assert_eq!(rows.iter().find(|row| row.cause == Some(Cause::Unexplained)), None);
        prop_assert_eq!(tally.damage, tally.health_lost);
    }
}

/// Even at 0 ms a picture trails by a tick or two, so only a compensated shot can be held to it.
#[test]
fn at_0_ms_all_models_agree() {
    for (&model, compensation) in Model::ALL.iter().flat_map(|it| TREATMENTS.map(|how| (it, how))) {
        let still = total(&with(range("role = 'dummy'", model, clean(0)), compensation), 1);
        assert!(still.shots > 20 && still.confirmed == still.shots, "{model} {still:?}");
        assert_eq!(still.dodged_hits, 0, "{model} {compensation:?}");
        let lost = figure(&still, "reaction_lost");
        assert!(lost <= 5.0 * TICK_MS, "{model} {compensation:?}: {lost} ms");

        if model.shows_present() || (model.compensates_lag() && compensation != Compensation::None)
        {
            let moving = total(&with(range("role = 'strafer'", model, clean(0)), compensation), 3);
            let agreed = (moving.confirmed + moving.missed) as f64 / moving.shots as f64;
            assert!(moving.confirmed > 5 && agreed > 0.95, "{model} {compensation:?}: {moving:?}");
        }
    }
}

#[test]
fn as_the_speed_grows_the_figures_approach_those_of_hitscan() {
    for &model in Model::ALL {
        let figures = |speed: Option<i64>| {
            let mut spec = range("role = 'strafer'", model, clean(100));
            spec.scenario.config.tuning.projectile.speed = speed.map(Fixed::from_int);
            let tally = total(&with(spec, Compensation::Timeline), 2);
            ["accuracy", "agreement"].map(|key| figure(&tally, key))
        };
        let hitscan = figures(None);
        let gaps = [30, 300, 100_000].map(|speed| {
            figures(Some(speed)).iter().zip(hitscan).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
        });
        assert!(gaps[0] > gaps[1] && gaps[1] > gaps[2] && gaps[2] < 2.5, "{model}: {gaps:?}");
    }
}

/// The flight takes 440 ms. A peer's wait varies with the phase of its ticks, by less than one.
#[test]
fn a_hit_takes_as_long_to_confirm_with_a_projectile_as_with_hitscan() {
    for &model in Model::ALL {
        let [hitscan, projectile] = [None, Some(fx!(40))].map(|speed| {
            let mut spec = with(range("role = 'dummy'", model, clean(100)), Compensation::Timeline);
            spec.scenario.config.tuning.projectile.speed = speed;
            figure(&total(&spec, 1), "confirm_delay")
        });
        assert!(hitscan > TICK_MS / 2.0, "{model}: {hitscan} ms");
        assert!((projectile - hitscan).abs() < TICK_MS / 2.0, "{model}: {projectile}, {hitscan}");
    }
}

#[test]
fn a_projectile_is_on_target_if_it_was_seen_to_hit_and_that_figure_is_not_ranked() {
    let tally = total(&range("role = 'strafer'", Model::Rollback, clean(100)), 1);
    assert!(tally.on_target > 0);
    assert_eq!(tally.on_target, tally.seen_hits + tally.voided_hits);
    assert!(!metric_in(&tally, "on_target_misses").0.is_relevant);
}

/// With a server 120 ms away, a shot is news to its target 120 ms after its tick. Compensation adds
/// the shooter's own 120 ms: catch-up as a head start, and the timeline as an older hitbox.
#[test]
fn each_treatment_has_its_price() {
    let [none, catch_up, timeline] = TREATMENTS.map(|compensation| {
        total(&with(builtin_for("dodge", 20, Model::Rewind, clean(120)), compensation), 2)
    });
    let near = |got: f64, expected: f64, within: f64| {
        assert!((got - expected).abs() <= within, "{got} is not within {within} of {expected}");
    };
    let metres = |millis: f64| 40.0 * millis / 1000.0;
    for (tally, lost, appears) in
        [(&none, 120.0, 120.0), (&catch_up, 240.0, 240.0), (&timeline, 240.0, 120.0)]
    {
        near(figure(tally, "reaction_lost"), lost + 1.5 * TICK_MS, 2.5 * TICK_MS);
        near(
            figure(tally, "projectile_appears"),
            metres(appears + 2.0 * TICK_MS),
            metres(2.5 * TICK_MS),
        );
    }
    assert_eq!(none.dodged_hits, 0);
    assert!(figure(&timeline, "dodged_hits") > 2.0 * figure(&catch_up, "dodged_hits").max(10.0));

    let moving = |how| total(&with(range("role = 'strafer'", Model::Rewind, clean(120)), how), 2);
    assert_eq!(causes(&moving(Compensation::None)), [Cause::TargetNotRewound]);
    let far = total(&range("role = 'strafer'", Model::Rewind, clean(300)), 1);
    assert_eq!(causes(&far), [Cause::RewindCap]);
}

#[test]
fn a_bot_leads_a_steady_runner_and_allows_for_the_drop() {
    let mut spec = range("role = 'dummy'", Model::Rewind, clean(100));
    spec.scenario.duration = ms(3500);
    spec.scenario.config.tuning.projectile.gravity = fx!(9.8);
    let runs = |picture: &retick_compare::Picture| {
        (picture.player == PlayerId(1)).then(|| Input::new(Buttons::LEFT, Look::along(Vec3::Z)))
    };
    let rows = Story::with(&spec, runs, |_, _| ()).rows;
    let steady = Vec::from_iter(rows.iter().filter(|row| row.tick().0 > 30));
    assert!(steady.len() > 5 && steady.iter().all(|row| row.last.unwrap().shot.hit.is_some()));
}

/// The flight takes 440 ms, and a step out of the way from rest about 120 ms.
#[test]
fn a_bot_dodges_only_if_it_reacts_in_time() {
    let hits = |reaction: f64| {
        let skill = format!("reaction = {reaction}, reaction_spread = 0, player_spread = 0");
        let seat = format!("role = 'dummy'\ndodges = true\nskill = {{ {skill} }}");
        let mut spec = range(&seat, Model::Rollback, clean(0));
        spec.scenario.config.tuning.rifle.interval = fx!(1.5);
        figure(&total(&spec, 1), "accuracy")
    };
    assert_eq!([hits(0.25), hits(0.4)], [0.0, 100.0]);
}

#[test]
fn a_shooter_sees_each_projectile_at_once_and_only_once_and_it_never_jumps() {
    for (&model, compensation) in Model::ALL.iter().flat_map(|it| TREATMENTS.map(|how| (it, how))) {
        let mut spec =
            with(range("role = 'strafer'", model, clean(150).with_jitter(ms(20))), compensation);
        // Under lag compensation an input delay has it start that far along its way.
        spec.settings.fits_input_delay = !model.compensates_lag();
        let mut drawn = BTreeMap::new();
        let mut fired = 0;
        Story::with(
            &spec,
            |_| None,
            |game, id| {
                let picture = game.player(id).picture();
                if id != PlayerId(0) {
                    return;
                }
                for it in &picture.projectiles {
                    let (then, place) = drawn
                        .insert(it.flight.serial, (picture.tick, it.position))
                        .unwrap_or((it.flight.fired_at, it.flight.ray.origin));
                    let ticks = picture.tick.since(then);
                    let way = it.position.distance(place).to_f64();
                    assert!(
                        ticks <= 2 && (way - f64::from(ticks) * 40.0 / 60.0).abs() < 0.01,
                        "{model} {compensation:?}: {way} m in {ticks} ticks to {it:?}"
                    );
                }
                assert!(picture.projectiles.is_sorted_by(|a, b| a.flight.serial < b.flight.serial));
                fired = picture.me.shots_fired;
                assert_eq!(drawn.len() as u32, fired, "{model} {compensation:?}");
            },
        );
        assert!(fired > 20);
    }
}

#[test]
fn a_server_that_should_have_compensated_and_did_not_is_unexplained() {
    let mut played =
        with(range("role = 'strafer'", Model::NoRewind, clean(100)), Compensation::Timeline);
    // Under `rewind` a bot would not lead by its view lag.
    played.scenario.set_lead(Fixed::ZERO);
    let mut game = Match::new(&played).unwrap();
    let claimed = retick_net::Settings::new(Model::Rewind);
    let mut ledger = Ledger::new(game.arena().clone(), &claimed, 2);
    let mut rows = Vec::new();
    while !game.is_over() {
        let due = game.simulation().due();
        game.turn().unwrap();
        if let Address::Player(id) = due {
            ledger.add(
                id,
                game.player(id).predictions().to_vec(),
                game.player(id).reported_until(),
            );
        }
        game.confirmed().for_each(|record| ledger.confirm(&record, None));
        ledger.settle(&mut rows);
    }
    let disputed = rows
        .iter()
        .filter(|row| !matches!(row.outcome, ShotOutcome::Missed | ShotOutcome::Confirmed));
    let causes = Vec::from_iter(disputed.map(|row| row.cause));
    assert!(
        causes.len() > 3 && causes.iter().all(|cause| *cause == Some(Cause::Unexplained)),
        "{causes:?}"
    );
}
