//! Fog of war in whole matches: its two figures against their closed forms, and what it does to shots.

use crate::scene::{builtin_for, causes, clean, figure, play, play_with, rough, spec};
use crate::story::Story;
use retick_compare::{Cause, Match, MatchSpec, Picture, Tally};
use retick_core::{PlayerId, Tick};
use retick_math::{Angle, Fixed, fx};
use retick_net::Model;
use retick_shooter::{Buttons, Input, Look, Scene};

const TICK_SECONDS: f64 = 1.0 / 60.0;

/// *L* of the closed forms, in seconds.
fn picture_age(rtt_ms: i64) -> f64 {
    (rtt_ms as f64 / 1000.0 / TICK_SECONDS + 0.5).ceil() * TICK_SECONDS
}

fn fogged(mut spec: MatchSpec) -> MatchSpec {
    spec.settings.fog_of_war = true;
    spec
}

/// Two who stand 18 m apart, each `depth` metres short of the edge of a wall halfway between them.
fn behind_wall(depth: f64, model: Model, rtt_ms: i64) -> MatchSpec {
    let scenario = format!(
        r#"
        seconds = 4
        seat = [{{ role = "dummy" }}]
        [level]
        bounds = {{ min = [-30, -1, -30], max = [30, 12, 30] }}
        block = [{{ position = [0, -1, 0], size = [60, 1, 60] }}, {{ position = [-15, 0, 0], size = [30, 9, 0.02] }}]
        spawn = [{{ side = "attack", position = [-{depth:.3}, 0, 9] }}, {{ side = "defend", position = [-{depth:.3}, 0, -9] }}]
        "#
    );
    fogged(spec(&scenario, model, clean(rtt_ms)))
}

#[test]
fn only_a_machine_that_runs_no_whole_game_lacks_a_hidden_enemy() {
    let exposures = |spec: &MatchSpec| {
        let (_, tallies) = Match::play(spec).unwrap();
        Vec::from_iter(tallies.iter().map(|tally| figure(tally, "wallhack_exposure")))
    };
    for &model in Model::ALL {
        let mut spec = behind_wall(4.0, model, 80);
        let holds_all = |player| !model.sends_snapshots() || model.host() == Some(player);
        let expected = PlayerId::all(2).map(|player| if holds_all(player) { 100.0 } else { 0.0 });
        assert_eq!(exposures(&spec), Vec::from_iter(expected), "{model}");
        spec.settings.fog_of_war = false;
        assert_eq!(exposures(&spec), [100.0; 2], "{model} without fog");
    }
}

#[test]
fn an_enemy_is_sent_from_as_deep_behind_an_edge_as_both_can_run_in_the_lookahead() {
    for rtt_ms in [0, 40, 100, 200, 300] {
        // At 60 Hz, sight is traced on every other tick.
        let lookahead = picture_age(rtt_ms) + 2.0 * TICK_SECONDS;
        let (top_speed, acceleration, body_radius) = (6.0, 40.0, 0.26);
        let speed_after =
            |tick: u32| (f64::from(tick) * TICK_SECONDS * acceleration).min(top_speed);
        let ticks = 1..=(lookahead / TICK_SECONDS).round() as u32;
        let run: f64 = ticks.map(|tick| speed_after(tick) * TICK_SECONDS).sum();
        for (beyond, is_withheld) in [(-0.02, false), (0.02, true)] {
            let spec = behind_wall(run + body_radius / 2.0 + beyond, Model::Rewind, rtt_ms);
            let mut last = None;
            Story::with(
                &spec,
                |_| None,
                |game, player| {
                    last = Some(game.player(player).picture().scene.withheld() != 0);
                },
            );
            assert_eq!(last, Some(is_withheld), "{rtt_ms} ms, {beyond} m beyond");
        }
    }
}

#[test]
fn a_teleport_round_a_corner_finds_the_enemy_one_picture_age_late() {
    let teleport = |picture: &Picture| {
        let is_due = picture.player == PlayerId(0) && picture.tick == Tick(150);
        let east = Look::new(Angle::from_degrees(fx!(90)), Angle::ZERO);
        is_due.then(|| Input::new(Buttons::TELEPORT, east))
    };
    for rtt_ms in [0, 40, 100, 200, 300] {
        let mut spec = behind_wall(4.0, Model::Rewind, rtt_ms);
        let (_, tally) = play_with(&spec, teleport);
        // Each comes into the other's sight once, and only the one who teleports has to wait.
        assert_eq!(tally.appearances, 2);
        let waited = 2.0 * figure(&tally, "pop_in");
        assert!((waited - 1000.0 * picture_age(rtt_ms)).abs() < 1.0, "{waited} ms at {rtt_ms} ms");
        spec.settings.fog_of_war = false;
        assert_eq!(figure(&play_with(&spec, teleport).1, "pop_in"), 0.0);
    }
}

#[test]
fn peeks_on_foot_go_exactly_as_without_fog() {
    for (rtt_ms, snapshot_rate) in [(0, 60), (60, 60), (30, 20)] {
        let mut spec = builtin_for("corner-peek", 12, Model::Rewind, clean(rtt_ms));
        spec.scenario.players = 4;
        spec.settings.snapshot_rate = Some(snapshot_rate);
        let [clear, foggy] = [Story::of(&spec), Story::of(&fogged(spec))];
        assert!(clear.kills() > 0 && foggy.tally.exposed_frames < foggy.tally.hidden_frames);
        assert_eq!(clear.events, foggy.events, "{rtt_ms} ms");
        assert_eq!(figure(&foggy.tally, "pop_in"), 0.0, "{rtt_ms} ms");
    }
}

#[test]
fn a_hit_through_smoke_is_gifted_by_the_fog() {
    let spray = |picture: &Picture| {
        let pitch = |degrees: Fixed| Look::new(Angle::ZERO, Angle::from_degrees(degrees));
        match picture.tick.0 {
            _ if picture.player != PlayerId(0) => None,
            30 => Some(Input::new(Buttons::DARK_COVER, pitch(fx!(-10)))),
            90 => Some(Input::new(Buttons::FIRE, pitch(fx!(-1.5)))),
            _ => None,
        }
    };
    for weapon in ["", "tuning.projectile.speed = 90"] {
        let scenario = format!(
            "seconds = 3\nseat = [{{ role = 'dummy' }}]\ntuning.rifle.spread = false\n{weapon}"
        );
        let spec = spec(&scenario, Model::Rewind, clean(80));
        assert_eq!(play_with(&spec, spray).1.confirmed, 1, "{weapon}");
        let (_, tally) = play_with(&fogged(spec), spray);
        assert_eq!((tally.gifted, causes(&tally)), (1, vec![Cause::TargetWithheld]), "{weapon}");
    }
}

/// A short fight of six on the site, with every ability.
fn skirmish(model: Model, rtt_ms: i64) -> MatchSpec {
    let scenario = "level = 'site'\nplayers = 6\nseconds = 20\nseat = [{ role = 'fighter' }]";
    let mut spec = fogged(spec(scenario, model, rough(rtt_ms)));
    spec.seed = rtt_ms as u64;
    spec
}

#[test]
fn an_enemy_is_drawn_where_they_were_or_not_at_all() {
    let mut spec = skirmish(Model::Rewind, 100);
    spec.settings.snapshot_rate = Some(20);
    let mut truth = Vec::new();
    let mut returns = 0;
    let mut game = Match::new(&spec).unwrap();
    let mut withheld = [0; 6];
    while !game.is_over() {
        game.turn().unwrap();
        truth.extend(game.confirmed().map(|record| Scene::of(record.before)));
        for picture in PlayerId::all(6).map(|id| game.player(id).picture()) {
            let before =
                std::mem::replace(&mut withheld[picture.player.index()], picture.scene.withheld());
            returns += (before & !picture.scene.withheld()).count_ones();
            if picture.time.to.0 as usize >= truth.len() {
                continue;
            }
            let real = Scene::at(picture.time, |tick| truth[tick.0 as usize]);
            for (other, pose) in picture.scene.players().filter(|it| it.0 != picture.player) {
                assert!(pose.withheld || pose.position == real.poses()[other.index()].position);
            }
        }
    }
    assert!(returns > 20, "enemies came back only {returns} times");
}

#[test]
fn every_shot_is_explained_on_rough_links() {
    let servers = Model::ALL.iter().filter(|model| model.sends_snapshots());
    let mut total = Tally::default();
    for (&model, speed) in servers.flat_map(|model| [(model, None), (model, Some(fx!(60)))]) {
        for rtt_ms in [0, 300] {
            let mut spec = skirmish(model, rtt_ms);
            spec.scenario.config.tuning.projectile.speed = speed;
            let (_, tally) = play(&spec);
            let sums = (tally.unexplained(), tally.damage);
            assert_eq!(sums, (0, tally.health_lost), "{model} at {rtt_ms} ms, {speed:?} m/s");
            total.add(&tally);
        }
    }
    assert!(total.shots > 300 && total.pop_in_micros > 0, "{total:?}");
}
