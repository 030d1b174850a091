//! What each cheat gains, and what stops it.

use crate::scene::{builtin_for, clean, figure, spec};
use retick_compare::{Match, MatchSpec, ShotRow, Tally};
use retick_net::Model;
use retick_shooter::Scene;

fn play(spec: &MatchSpec) -> (Vec<ShotRow>, Vec<Tally>) {
    Match::play(spec).unwrap()
}

/// A turret with this seat, against a strafer that cannot die.
fn turret(seat: &str, model: Model) -> (Vec<ShotRow>, Tally) {
    let text = format!(
        "seconds = 30\n[tuning]\nplayer.health = 1000000\nrifle.magazine = 1000\n\
         [[seat]]\nrole = 'turret'\n{seat}\n[[seat]]\nrole = 'strafer'"
    );
    let (rows, mut tallies) = play(&spec(&text, model, clean(100)));
    (rows, tallies.swap_remove(0))
}

#[test]
fn the_ledger_explains_every_cheat_under_every_model() {
    for name in retick_compare::Scenario::builtin_names().filter(|name| name.starts_with("cheat")) {
        for &model in Model::ALL {
            for rtt in [0, 120] {
                let tally: Tally = play(&builtin_for(name, 8, model, clean(rtt))).1.iter().sum();
                assert!(tally.shots > 2, "{name}, {model}, {rtt} ms");
                let faults = (tally.unexplained(), tally.damage - tally.health_lost);
                assert_eq!(faults, (0, 0), "{name}, {model}, {rtt} ms");
            }
        }
    }
}

#[test]
fn a_backdated_stamp_pays_wherever_stamps_are_read_and_only_a_server_or_a_relay_bounds_it() {
    for &model in Model::ALL {
        let (_, honest) = turret("", model);
        let (rows, cheat) = turret("cheat = 'backdated-stamp'", model);
        let ages =
            rows.iter().filter_map(|row| row.last).map(|l| l.shot.tick.since(l.shot.view.from));
        // The picture is 7 ticks old on a client, 1 on a host and 3 or 4 on a peer. The cheat asks for 24 more,
        // and a server grants 12.
        let oldest = match model {
            Model::Rewind | Model::ClientHits => 19..=19,
            Model::RelayLagcomp => 19..=19,
            Model::Listen => 13..=13,
            Model::RollbackLagcomp => 20..=28,
            _ => 0..=0,
        };
        assert!(oldest.contains(&ages.clone().max().unwrap()), "{model}: {:?}", ages.max());
        assert_eq!(cheat.refused_stamps > 0, model.compensates_lag() && !model.is_mesh());
        match model.compensates_lag() {
            false => assert_eq!(cheat.damage, honest.damage),
            true => assert!(cheat.damage > honest.damage, "{model}"),
        }
    }
}

#[test]
fn a_server_moves_a_future_stamp_to_a_snapshot_that_it_has_sent_and_peers_run_it() {
    for (model, age) in [(Model::Rewind, 6), (Model::RollbackLagcomp, 0)] {
        let (rows, cheat) = turret("cheat = 'future-stamp'", model);
        // Until its first snapshot, a client has acknowledged tick 0.
        let shots = rows.iter().filter_map(|row| row.last).map(|last| last.shot);
        let mut shots = shots.filter(|shot| shot.tick.0 >= age);
        assert!(rows.len() > 50 && shots.all(|shot| shot.tick.since(shot.view.from) == age));
        assert_eq!(cheat.refused_stamps > 0, model == Model::Rewind);
    }
}

#[test]
fn extra_inputs_put_a_machine_ahead_and_move_nobody_further() {
    for &model in Model::ALL {
        let text = "seconds = 10\n[[seat]]\nrole = 'strafer'\ncheat = 'extra-inputs'\n\
                    [[seat]]\nrole = 'dummy'";
        let mut game = Match::new(&spec(text, model, clean(60))).unwrap();
        let mut longest = 0.0f64;
        while !game.is_over() {
            game.turn().unwrap();
            for record in game.confirmed() {
                let [from, to] = [record.before, record.after].map(|s| Scene::of(s).poses()[0]);
                longest = longest.max(from.position.distance(to.position).to_f64());
            }
        }
        let tallies = game.tallies();
        assert!(tallies[0].machine.turns > tallies[1].machine.turns + 20, "{model}: {tallies:?}");
        assert!((longest - 6.0 / 60.0).abs() < 0.001, "{model}: {longest} m in a tick");
    }
}

#[test]
fn early_presses_use_no_ability_more_than_the_cooldown_allows() {
    for &model in Model::ALL {
        let text = "seconds = 12\n[[seat]]\nrole = 'dummy'\nuses = 'teleport'\n\
                    [[seat]]\nrole = 'dummy'\nuses = 'teleport'\ncheat = 'early-abilities'";
        let tallies = play(&spec(text, model, clean(100))).1;
        assert_eq!([tallies[0].abilities, tallies[1].abilities], [3, 3], "at 0, 5 and 10 s");
        assert!(
            tallies[1].machine.bytes_up > tallies[0].machine.bytes_up,
            "{model}: the presses were sent"
        );
    }
}

#[test]
fn a_lag_switch_stalls_the_honest_peers_and_loses_the_cheats_own_inputs_on_a_server() {
    let peers = play(&builtin_for("cheat-lag-switch", 20, Model::Rollback, clean(60))).1;
    assert!(peers.iter().all(|tally| tally.machine.stalls > 0));

    let relayed = play(&builtin_for("cheat-lag-switch", 20, Model::Relay, clean(60))).1;
    assert!((0..4).all(|id| relayed[id].machine.stalls == 0 && (relayed[id].late_inputs > 0) == (id == 2)));

    let clients = play(&builtin_for("cheat-lag-switch", 20, Model::Rewind, clean(60))).1;
    let late: Vec<bool> = clients.iter().map(|tally| tally.late_inputs > 0).collect();
    assert_eq!(late, [false, false, true, false]);
    assert!(clients.iter().all(|tally| tally.machine.stalls == 0));
    // The holder's picture trails by as much as ever.
    let gain = figure(&clients[2], "peek_shot_lead") - figure(&clients[0], "peek_shot_lead");
    assert!(gain.abs() < 1000.0 / 60.0, "{gain} ms");
}
