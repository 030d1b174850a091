//! Who gets a seat, and what the others are told.

use crate::scene::{Scene, Stage, Sums, ms, terms};
use retick_live::room::{Ending, News};
use retick_net::Model;

#[test]
fn other_rules_are_refused_by_name_on_both_sides() {
    let mut scene = Scene::host(terms(Model::Rollback, 2, 30), true);
    scene.add(scene.guest::<Sums<2>>());
    let cause = "the host's rules version is 1, and the guest's is 2";
    assert!(scene.run_for(ms(100)).error(1).ends_with(cause));
    assert!(scene.news.contains(&(0, News::Declined(cause.into()))));
    scene.join();
    assert!(matches!(scene.run().outcome(2).ending, Ending::Played));
}

#[test]
fn other_tuning_is_refused_with_its_field() {
    let mut scene = Scene::host(terms(Model::Rewind, 2, 30), true);
    scene.add(scene.guest::<Sums>().insisting(|rules| rules.stride = 7));
    assert!(
        scene.run_for(ms(100)).error(1).ends_with("1 place: stride: 0 vs 7"),
        "{}",
        scene.error(1)
    );
}

#[test]
fn a_full_room_says_so_before_and_during_its_match() {
    let mut scene = Scene::full(terms(Model::Rollback, 2, 120));
    scene.join();
    scene.run_for(ms(2000)).join();
    scene.run();
    for late in [2, 3] {
        assert!(
            scene.error(late).contains("the room is full: all 2 seats"),
            "{}",
            scene.error(late)
        );
    }
    assert_eq!(scene.outcome(1).inputs.len(), 2 * 120);
}

#[test]
fn the_seat_of_a_guest_who_dies_in_the_lobby_is_given_again() {
    let mut scene = Scene::host(terms(Model::Rollback, 3, 30), true);
    scene.join();
    scene.run_for(ms(500)).machines[1] = Stage::Dead;
    scene.run_for(ms(5100)).join();
    scene.join();
    assert_eq!(scene.run().outcome(3).gone, []);
}

#[test]
fn a_guest_gives_up_on_a_dead_or_missing_host() {
    let mut scene = Scene::host(terms(Model::Rewind, 3, 30), true);
    scene.join();
    scene.run_for(ms(500)).machines[0] = Stage::Dead;
    scene.join();
    assert!(scene.run_for(ms(5100)).error(1).contains("the host has gone"));
    assert!(scene.run_for(ms(5000)).error(2).contains("no host has answered"));
}

#[test]
fn machines_begin_together() {
    let mut scene = Scene::full(terms(Model::Rollback, 3, 30));
    let start = |stage: &Stage| match stage {
        Stage::Playing(live) => live.start(),
        _ => panic!("it has not begun"),
    };
    let starts: Vec<_> = scene.run_for(ms(600)).machines.iter().map(start).collect();
    assert_eq!(starts, [starts[0]; 3]);
}
