//! Hits that the shooter's machine claims, and how far the server believes them.

use crate::registration::{assert_share, body_width, gallery, range, shots_at_a_runner};
use crate::scene::{clean, disagreements, ms, play, rough, spec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use retick_compare::{Cause, Match, MatchSpec, Scenario, ShotOutcome, ShotRow};
use retick_core::PlayerId;
use retick_math::{Fixed, Vec3};
use retick_net::{Address, Model, RewindBy};
use retick_shooter::{Buttons, ClaimRules, HitCheck, Input, Look};
use std::collections::VecDeque;

const CHECKS: [HitCheck; 3] = [HitCheck::None, HitCheck::Plausible, HitCheck::Retrace];

fn checked(mut spec: MatchSpec, check: HitCheck, tolerance_cm: i64) -> MatchSpec {
    let mut rules = ClaimRules::default();
    rules.check = check;
    rules.tolerance = Fixed::ratio(tolerance_cm, 100);
    spec.settings.model = Model::ClientHits;
    spec.scenario.config.claims = Some(rules);
    spec
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_is_unexplained_and_no_honest_claim_is_called_forged(
        (check, tolerance) in (prop::sample::select(&CHECKS[..]), prop_oneof![Just(0), 0..40i64]),
        (rewind_by, offset) in (prop::sample::select(RewindBy::ALL), prop_oneof![Just(0), -60..60i64]),
        (players, tick_rate, seed) in (2..=5u8, 20..=128u32, any::<u64>()),
        (rtt, frame_time, cap) in (0..=300i64, prop_oneof![Just(0), 0..40i64], prop::option::of(0..400i64)),
        (kill_prediction, rewinds) in (any::<bool>(), prop::bool::weighted(0.2)),
    ) {
        let scenario = format!(
            "seconds = 10\nplayers = {players}\nskill = 'expert'\n[[seat]]\ncheat = 'false-claims'\n[[seat]]"
        );
        let mut spec = checked(spec(&scenario, Model::ClientHits, rough(rtt)), check, tolerance);
        spec.settings.model = if rewinds { Model::Rewind } else { Model::ClientHits };
        spec.tick_rate = tick_rate;
        spec.seed = seed;
        spec.settings.rewind_by = rewind_by;
        spec.settings.rewind_offset = ms(offset);
        spec.settings.frame_time = ms(frame_time);
        spec.settings.kill_prediction = Some(kill_prediction);
        cap.into_iter().for_each(|cap| spec.scenario.set_rewind_cap(ms(cap)));
        let (rows, tally) = play(&spec);
        prop_assert_eq!(rows.iter().find(|row| row.cause == Some(Cause::Unexplained)), None);
        prop_assert_eq!(tally.damage, tally.health_lost);
        let is_honest = |row: &&ShotRow| spec.scenario.seat(row.shooter).cheat.is_none();
        prop_assert_eq!(rows.iter().filter(is_honest).find(|row| row.cause == Some(Cause::ClaimForged)), None);
    }
}

#[test]
fn on_a_clean_link_honest_claims_give_the_very_match_of_rewind() {
    let story = |spec: &MatchSpec| {
        let (rows, tally) = play(spec);
        assert!(tally.kills > 0 && tally.missed > 0, "{tally:?}");
        let verdict = |row: &ShotRow| row.last.map(|last| (last.shot.hit, last.damage));
        Vec::from_iter(rows.iter().map(|row| (row.tick(), row.outcome, row.cause, verdict(row))))
    };
    for (rtt, snapshot_rate) in [(0, 60), (80, 20), (300, 60)] {
        let mut rewind = spec("seconds = 40\nskill = 'expert'", Model::Rewind, clean(rtt));
        rewind.settings.snapshot_rate = Some(snapshot_rate);
        let expected = story(&rewind);
        for check in [HitCheck::Retrace, HitCheck::Plausible] {
            assert_eq!(story(&checked(rewind.clone(), check, 0)), expected, "{check:?}, {rtt} ms");
        }
    }
}

#[test]
fn honest_hits_are_refused_for_what_the_servers_error_exceeds_the_tolerance_by() {
    // In 50 ms the target runs 30 cm.
    let cases = [
        (HitCheck::Retrace, 100, 0.3),
        (HitCheck::Plausible, 10, 0.2),
        (HitCheck::Plausible, 31, 0.0),
        (HitCheck::None, 0, 0.0),
    ];
    for (check, tolerance, excess) in cases {
        let mut spec = checked(gallery(6.0, Model::ClientHits, 80), check, tolerance);
        spec.settings.rewind_offset = ms(50);
        let rows = shots_at_a_runner(&spec);
        assert_share(&rows, ShotOutcome::Denied, excess / body_width());
        assert_share(&rows, ShotOutcome::Gifted, 0.0);
        assert!(disagreements(&rows).iter().all(|cause| *cause == Cause::ClaimRefused));
    }
}

#[test]
fn false_claims_widen_the_target_by_the_tolerance_on_each_side() {
    // The cheat claims misses by up to 25 cm.
    let cases =
        [(HitCheck::Retrace, 10, 0.0), (HitCheck::Plausible, 10, 0.1), (HitCheck::None, 10, 0.25)];
    for (check, tolerance, margin) in cases {
        let mut spec = gallery(6.0, Model::ClientHits, 80);
        let seats = "seconds = 120\n[[seat]]\ncheat = 'false-claims'\ncheat_cm = 25\n[[seat]]";
        let mut cheating = Scenario::from_toml("cheat.toml", seats).unwrap();
        cheating.config = spec.scenario.config;
        spec.scenario = cheating;
        let rows = shots_at_a_runner(&checked(spec, check, tolerance));
        assert_share(&rows, ShotOutcome::Gifted, 2.0 * margin / body_width());
        assert!(disagreements(&rows).iter().all(|cause| *cause == Cause::ClaimForged));
    }
}

#[test]
fn a_claim_beyond_the_rewind_cap_counts_only_unchecked() {
    for (check, counts) in [(HitCheck::Plausible, false), (HitCheck::None, true)] {
        let text = range("role = 'dummy'").replace("20", "5");
        let mut spec = checked(spec(&text, Model::ClientHits, clean(150)), check, 10);
        spec.scenario.set_rewind_cap(ms(50));
        let (rows, tally) = play(&spec);
        assert!(tally.honest_claims > 5);
        // No picture is older than the match, and the cap is three ticks.
        let is_too_old = |row: &&ShotRow| row.tick().0 > 3 && row.seen.unwrap().shot.hit.is_some();
        let too_old = rows.iter().filter(is_too_old).count() as i64;
        assert_eq!(tally.honest_claims_refused, if counts { 0 } else { too_old });
        assert!(disagreements(&rows).iter().all(|cause| *cause == Cause::RewindCap));
    }
}

#[test]
fn a_claim_is_too_old_also_where_the_cap_ends_the_rewind_in_a_recall() {
    let text = "seconds = 5\nskill.reaction = 0\n[[seat]]\nextra_rtt_ms = 2000\nuses = 'recall'";
    let (rows, _) = play(&spec(text, Model::ClientHits, clean(40)));
    let has_no_target = |row: &&ShotRow| {
        let target = row.seen.and_then(|seen| seen.shot.hit).map(|hit| hit.target);
        let pose = row.last.zip(target).map(|(last, it)| last.shot.scene.poses()[it.index()]);
        pose.is_some_and(|pose| !pose.is_tangible())
    };
    let causes = Vec::from_iter(rows.iter().filter(has_no_target).map(|row| row.cause));
    assert!(
        !causes.is_empty() && causes.iter().all(|it| *it == Some(Cause::RewindCap)),
        "{causes:?}"
    );
}

#[test]
fn a_person_whose_display_lags_claims_from_the_picture_that_they_saw() {
    let spec = spec(&range("role = 'strafer'").replace("20", "8"), Model::ClientHits, clean(60));
    let mut spec = checked(spec, HitCheck::Retrace, 0);
    spec.scenario.config.tuning.rifle.spread = false;
    let mut game = Match::new(&spec).unwrap();
    let mut pictures = VecDeque::new();
    let mut rows = Vec::new();
    while !game.is_over() {
        let person = (game.simulation().due() == Address::Player(PlayerId(0))).then(|| {
            // In six frames the target runs further than it is wide.
            let newest = game.player(PlayerId(0)).picture();
            pictures.push_front((newest.time, newest.scene.poses()[1].position));
            pictures.truncate(7);
            let (shown, feet) = pictures[pictures.len() - 1];
            let fires = newest.tick.0 > 30 && newest.tick.0.is_multiple_of(30);
            let look = Look::along(feet + Vec3::up(Fixed::ONE) - newest.me.eye);
            (Input::new(if fires { Buttons::FIRE } else { Buttons::NONE }, look), shown)
        });
        game.turn_with(person).unwrap();
        rows.extend(game.rows().iter().map(|row| row.outcome));
    }
    assert_eq!(rows, [ShotOutcome::Confirmed; 14]);
}

#[test]
fn a_projectile_is_never_claimed_and_flies_as_under_rewind() {
    let text = "seconds = 10\nskill = 'expert'\ntuning.projectile.speed = 80";
    let played = |model| play(&spec(text, model, rough(100)));
    let rewind = played(Model::Rewind);
    assert!(rewind.1.damage > 0);
    assert_eq!(played(Model::ClientHits), rewind);
}
