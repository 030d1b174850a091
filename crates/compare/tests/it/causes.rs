//! Every disagreement gets its cause, and the ledger adds up.

use crate::registration::range;
use crate::scene::{causes, clean, disagreements, ms, play, play_with, rough, spec, total};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use retick_compare::{Cause, Ledger, Match, ShotOutcome, ShotRow};
use retick_core::PlayerId;
use retick_math::{Fixed, Vec3};
use retick_net::{Address, Model, RewindBy, Settings};
use retick_shooter::{Buttons, Input, Look};

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_is_unexplained_and_damage_is_the_health_that_was_lost(
        model in prop::sample::select(Model::ALL),
        rewind_by in prop::sample::select(RewindBy::ALL),
        (players, tick_rate, seed) in (2..=5u8, 20..=128u32, any::<u64>()),
        (rtt, input_delay, snapshot_rate) in (0..400i64, 0..4u32, prop::option::of(10..=20u32)),
        (cap, dead_shooters) in (prop::option::of(0..300i64), any::<bool>()),
    ) {
        let scenario = format!("seconds = 12\nplayers = {players}\nskill = 'expert'\ntuning.rewind.dead_shooters = {dead_shooters}");
        let mut spec = spec(&scenario, model, rough(rtt));
        spec.tick_rate = tick_rate;
        spec.seed = seed;
        spec.settings.rewind_by = rewind_by;
        spec.settings.input_delay = input_delay;
        spec.settings.snapshot_rate = snapshot_rate;
        cap.into_iter().for_each(|cap| spec.scenario.set_rewind_cap(ms(cap)));
        let (rows, tally) = play(&spec);
        prop_assert_eq!(rows.iter().find(|row| row.cause == Some(Cause::Unexplained)), None);
        prop_assert_eq!(tally.damage, tally.health_lost);
        prop_assert_eq!(tally.shots, rows.len() as i64);
        let is_disputed = |row: &&ShotRow| !row.outcome.agrees() || row.is_on_target_miss();
        prop_assert_eq!(rows.iter().find(|row| row.cause.is_some() != is_disputed(row)), None);
        prop_assert_eq!(tally.causes.values().sum::<i64>(), rows.iter().filter(is_disputed).count() as i64);
    }
}

#[test]
fn each_thing_that_a_server_does_to_a_stamp_is_named() {
    let strafer = || spec(&range("role = 'strafer'"), Model::Rewind, clean(150));
    let mut capped = strafer();
    capped.scenario.set_rewind_cap(ms(100));
    assert_eq!(disagreements(&play(&capped).0), [Cause::RewindCap]);

    let mut inexact = strafer();
    inexact.settings.rewind_by = RewindBy::Timestamp;
    inexact.settings.snapshot_rate = Some(5);
    assert_eq!(causes(&play(&inexact).1), [Cause::RewindInexact]);

    let mut control = strafer();
    control.settings.model = Model::NoRewind;
    assert_eq!(disagreements(&play(&control).0), [Cause::TargetNotRewound]);
}

#[test]
fn a_burst_that_never_reaches_the_server_is_voided_as_late() {
    let mut link = clean(60);
    link.up = link.up.with_outage(ms(3000), ms(5000));
    let (_, tally) = play(&spec(&range("role = 'dummy'"), Model::Rewind, link));
    assert!(tally.voided + tally.phantom > 3);
    assert_eq!(causes(&tally), [Cause::InputLate]);
}

#[test]
fn on_a_clean_link_rewind_only_disagrees_about_the_dead() {
    let (rows, tally) = play(&spec("seconds = 120\nskill = 'expert'", Model::Rewind, clean(200)));
    assert_eq!(causes(&tally), [Cause::ShooterAlreadyDead, Cause::TargetAlreadyDead]);
    assert!(rows.iter().all(|row| (row.outcome == ShotOutcome::Voided)
        == (row.cause == Some(Cause::ShooterAlreadyDead))));
}

#[test]
fn a_server_that_should_have_rewound_and_did_not_is_unexplained() {
    // Under `rewind` a bot would not lead.
    let mut played = spec(&range("role = 'strafer'"), Model::NoRewind, clean(100));
    played.scenario.set_lead(Fixed::ZERO);
    let mut game = Match::new(&played).unwrap();
    let mut ledger = Ledger::new(game.arena().clone(), &Settings::new(Model::Rewind), 2);
    let mut rows = Vec::new();
    while !game.is_over() {
        let due = game.simulation().due();
        game.turn().unwrap();
        if due == Address::Player(PlayerId(0)) {
            let player = game.player(PlayerId(0));
            ledger.add(PlayerId(0), player.predictions().to_vec(), player.picture().tick);
        }
        game.confirmed().for_each(|record| ledger.confirm(&record, None));
    }
    ledger.finish(&mut rows);
    let disputed: Vec<_> = rows.iter().filter_map(|row| row.cause).collect();
    assert!(disputed.len() > 10 && disputed.iter().all(|cause| *cause == Cause::Unexplained));
}

#[test]
fn a_picture_that_is_older_than_a_stamp_can_say_is_beyond_the_rewind_cap() {
    let text = range("role = 'strafer'")
        .replace("20", "6")
        .replace("[tuning]", "[tuning]\nrewind.window = 2");
    let mut spec = spec(&text, Model::Rewind, clean(800));
    spec.tick_rate = 240;
    spec.settings.interpolation = Some(ms(400));
    assert_eq!(disagreements(&play(&spec).0), [Cause::RewindCap]);
}

#[test]
fn a_heal_in_the_tick_of_a_hit_does_not_hide_the_hit() {
    // A hit on every tick, so also on the last of a round.
    let text = "mode = 'rounds'\nseconds = 5\nskill = 'perfect'\n[tuning]\nplayer.health = 100000\n\
                rounds = { buy = 0, action = 1, pause = 1 }\n\
                rifle = { interval = 0.001, magazine = 1000, spread = false }\n\
                [[seat]]\nrole = 'holder'\nburst_shots = [1000, 1000]";
    let (rows, tally) = play(&spec(text, Model::Rollback, clean(0)));
    assert!(rows.iter().any(|row| row.tick().0 == 120 && row.last.unwrap().damage > 0));
    assert_eq!(tally.damage, tally.health_lost);
}

#[test]
fn a_dead_shooter_whom_the_servers_own_estimate_lets_fire_is_explained() {
    let text = "seconds = 2\n[tuning]\nrewind.dead_shooters = true\n\
                rifle = { spread = false, damage = 100 }\n[[seat]]\ncheat = 'future-stamp'";
    let mut spec = spec(text, Model::Rewind, clean(80));
    spec.settings.rewind_by = RewindBy::Latency;
    // Player 1 is killed at tick 60, and fires in the very frame that brings the news.
    let (rows, _) = play_with(&spec, |picture| {
        let fires = picture.tick.0 == [60, 66][picture.player.index()];
        let chest = picture.scene.poses()[1].position + Vec3::up(Fixed::ONE);
        let keys = if fires { Buttons::FIRE } else { Buttons::NONE };
        Some(Input::new(keys, Look::along(chest - picture.me.eye)))
    });
    assert_eq!(
        (rows[1].outcome, rows[1].cause),
        (ShotOutcome::Phantom, Some(Cause::RewindInexact))
    );
}

#[test]
fn a_projectile_that_meets_a_target_who_has_just_recalled_or_respawned_is_accounted_for() {
    let text = "seconds = 20\nskill = 'expert'\n[tuning]\ndeathmatch.respawn = 0\n\
                recall = { cooldown = 0.2, duration = 0 }\nrewind.escapes = true\n\
                projectile = { speed = 1000, compensation = 'none' }\n\
                [[seat]]\nrole = 'holder'\nuses = 'recall'";
    for model in [Model::RollbackLagcomp, Model::Rewind] {
        let mut spec = spec(text, model, clean(120));
        spec.tick_rate = 30;
        spec.settings.input_delay = 2;
        assert!(total(&spec, 3).kills > 10, "{model}");
    }
}
