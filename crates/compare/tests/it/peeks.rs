//! Who wins a peek, and how much of that is the lag's doing.

use crate::scene::{builtin_for, clean, figure, ms, play_with, spec, total};
use retick_compare::{Cheat, Match, MatchSpec, Picture, Scenario, Skill, Tally};
use retick_core::toml_file::TomlFile;
use retick_math::{Angle, Fixed, fx};
use retick_net::Model;
use retick_shooter::{Buttons, Input, Look};
use retick_study::setting::common::{RTT, RTT_SPREAD};
use retick_study::{Options, Study};

const TICK: f64 = 1000.0 / 60.0;

/// Peeks in which the first shot kills, between two players whose mean reaction is 220 ms.
fn first_shot_kills(model: Model, rtt: i64) -> MatchSpec {
    let mut spec = builtin_for("corner-peek", 200, model, clean(rtt));
    let tuning = "rifle = { damage = 120, spread = false }";
    spec.scenario.override_tuning(&TomlFile::new("t.toml", tuning)).unwrap();
    spec.scenario.skill = Skill::named("perfect").unwrap();
    spec.scenario.skill.reaction = fx!(0.22);
    spec.scenario.skill.player_spread = Fixed::ZERO;
    spec
}

/// The share of a normal distribution that lies below `z` standard deviations.
fn normal_below(z: f64) -> f64 {
    let density = |step: i32| (-(z * (f64::from(step) + 0.5) / 200.0).powi(2) / 2.0).exp();
    0.5 + (0..200).map(density).sum::<f64>() * z / 200.0 / std::f64::consts::TAU.sqrt()
}

#[test]
fn where_one_shot_kills_the_win_rate_is_the_chance_that_the_lead_covers_a_slower_reaction() {
    let deviation = 220.0 * 0.17 * 2f64.sqrt();
    for (rtt, lead_ticks) in [(0, 1.0), (20, 2.0), (60, 5.0)] {
        let tally = total(&first_shot_kills(Model::Rewind, rtt), 2);
        // Two shots in one tick are a trade, which counts as a win and as a loss.
        let wins = normal_below((lead_ticks + 0.5) * TICK / deviation);
        let losses = 1.0 - normal_below((lead_ticks - 0.5) * TICK / deviation);
        let expected = wins / (wins + losses);
        let measured = figure(&tally, "peek_wins") / 100.0;
        let kills = tally.kills as f64;
        println!("{rtt} ms: {measured:.3} of {kills}, expected {expected:.3}");
        let error = (expected * (1.0 - expected) / kills).sqrt();
        assert!(kills > 80.0 && (measured - expected).abs() < 2.5 * error, "{rtt} ms: {measured}");
    }
}

#[test]
fn what_an_uneven_corner_gives_is_not_put_down_to_the_network() {
    // The holder stands 3 m behind the wall, and so is seen about 90 ms before they see.
    let text = include_str!("../../scenarios/corner-peek.toml").replace("0, -9]", "0, -3]");
    let mut scenario = Scenario::from_toml("uneven.toml", &text).unwrap();
    scenario.duration = ms(20_000);
    let mut study = Study::new(scenario);
    study.models = vec![Model::Rollback, Model::Rewind];
    study.matches = Some(4);
    study.sweep.set(&RTT, [0.0, 60.0]);
    study.sweep.set(&RTT_SPREAD, [0.0]);
    let report = study.run(&Options::default()).unwrap();
    let value = |at: usize, key: &str| report.results[at].figures.metric(key).unwrap().value;

    assert!(value(0, "peek_shot_lead") > 3.0 * TICK);
    assert_eq!(value(0, "peek_wins_added"), 0.0);
    assert!(value(0, "peek_sight_lead").abs() < TICK / 2.0);
    // At 60 ms a client's picture trails by five ticks.
    assert!((value(3, "peek_sight_lead") - 5.0 * TICK).abs() < TICK / 2.0);
}

#[test]
fn a_holder_who_has_to_step_out_to_see_gives_the_peeker_no_lead() {
    // The holder stands so near the edge that their shoulder shows from 1.3 m past it, while they
    // themselves see only a peeker who is 3.3 m past it.
    let scenario = r#"
        seconds = 4
        seat = [{ role = "dummy" }]
        [level]
        bounds = { min = [-15, -1, -15], max = [15, 12, 15] }
        block = [{ position = [0, -1, 0], size = [30, 1, 30] }, { position = [-7.5, 0, 0], size = [15, 5, 0.02] }]
        spawn = [{ side = "attack", position = [-2, 0, 9] }, { side = "defend", position = [-0.4, 0, -1], yaw = 180 }]
        "#;
    // A tick at top speed is 10 cm. The holder steps out a second after the longer swing has ended.
    let tally_of = |swing: u32| {
        let script = |picture: &Picture| {
            let (ticks, key, yaw) = match picture.player.0 {
                0 => (60..60 + swing, Buttons::RIGHT, fx!(0)),
                _ => (200..220, Buttons::LEFT, fx!(180)),
            };
            let keys = if ticks.contains(&picture.tick.0) { key } else { Buttons::default() };
            Some(Input::new(keys, Look::new(Angle::from_degrees(yaw), Angle::ZERO)))
        };
        play_with(&spec(scenario, Model::Rollback, clean(0)), script).1
    };
    let [short, long] = [45, 80].map(tally_of);
    assert_eq!([short.appearances, short.peeks_seen, long.peeks_seen], [2, 0, 1]);
}

#[test]
fn where_the_corner_is_even_the_added_wins_are_the_win_rate_less_that_at_0_ms() {
    let mut scenario = first_shot_kills(Model::Rewind, 0).scenario;
    scenario.duration = ms(40_000);
    let mut study = Study::new(scenario);
    study.models = vec![Model::Rollback, Model::Rewind];
    study.matches = Some(4);
    study.sweep.set(&RTT, [0.0, 60.0]);
    let report = study.run(&Options::default()).unwrap();
    let value = |at: usize, key: &str| report.results[at].figures.metric(key).unwrap().value;
    let added = value(3, "peek_wins_added");
    let difference = value(3, "peek_wins") - value(0, "peek_wins");
    assert!(added > 25.0 && (added - difference).abs() < 3.0, "{added} and {difference}");
}

#[test]
fn most_players_of_a_gunfight_peek_and_many_kills_end_a_peek() {
    for (players, seconds) in [(3, 60), (10, 30)] {
        let mut spec = builtin_for("gunfight", seconds, Model::Rewind, clean(80));
        spec.scenario.players = players;
        let tallies = Match::play(&spec).unwrap().1;
        let all: Tally = tallies.iter().sum();
        let peekers = tallies.iter().filter(|it| it.peeks_seen > 0).count();
        assert!(2 * peekers > usize::from(players), "{peekers} of {players}");
        let decided = all.peek_kills + all.peek_deaths;
        assert!(3 * decided > all.kills && decided <= all.kills, "{decided} of {}", all.kills);
    }
}

#[test]
fn a_gunfighter_throws_a_lag_switch_on_each_swing_however_briefly_it_hid() {
    let lead = |cheat: Option<Cheat>| {
        let mut spec = builtin_for("gunfight", 120, Model::RollbackLagcomp, clean(100));
        if let Some(cheat) = cheat {
            spec.scenario.set_cheat(cheat).unwrap();
        }
        figure(&Match::play(&spec).unwrap().1[0], "peek_sight_lead")
    };
    let gain = lead(Some(Cheat::LagSwitch)) - lead(None);
    assert!(gain > 700.0 / 3.0, "{gain} ms of the switch's 700");
}
