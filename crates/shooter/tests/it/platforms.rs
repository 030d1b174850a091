use crate::play::*;

/// Carries whoever starts at (0, 2, -10) along +X at 3 m/s, and turns back after 4 s.
const FERRY: &str = "position = [0, 1, -10], size = [3, 1, 3], travel = [12, 0, 0], seconds = 4";

fn riding(hz: u32) -> Play {
    // Nobody may spawn in a platform's way, so the rider drops onto it.
    let mut play = duel().hz(hz).player(1, [0.0, 2.01, -10.0]).with("platform", FERRY).start();
    play.seconds(1.0);
    assert_eq!(play.view(P1).platform, Some(0));
    play
}

#[test]
fn a_rider_goes_wherever_the_platform_goes() {
    for hz in [20, 60, 240] {
        let mut play = riding(hz);
        let [x, ..] = play.place(P1);
        assert_at(play.seconds(3.0).place(P1), [x + 9.0, 2.0, -10.0], 0.002);
        assert_at(play.seconds(5.0).place(P1), [x, 2.0, -10.0], 0.002);
        play.tap(P1, Buttons::JUMP).until(|play| play.view(P1).grounded);
        assert_eq!(play.view(P1).platform, Some(0), "a jump keeps the platform's speed");
    }
}

#[test]
fn a_rider_is_hit_where_the_shooter_saw_them() {
    let seen = Stamp { from_age: 31, to_age: 28, fraction: 100 };
    for (stamp, hit) in [(seen, Some(Hit { target: P1, zone: Zone::Head })), (Stamp::NOW, None)] {
        let mut play = riding(60);
        let picture =
            Scene::between(&Scene::of(&play.states[29]), &Scene::of(&play.states[32]), 100);
        let head = play.middle_in(&picture, P1, Zone::Head);
        assert_eq!(play.shoot(P0, head, stamp).unwrap().hit, hit);
    }
}

#[test]
fn a_platform_stops_a_bullet_where_the_shooter_saw_it() {
    let door = "position = [0, 0, -5], size = [1, 3, 0.2], travel = [6, 0, 0], seconds = 2";
    for (stamp, is_stopped) in [(ago(55), true), (Stamp::NOW, false)] {
        let mut play = duel().with("platform", door).start();
        let shot = play.ticks(60).shoot(P0, vec3!(0, 1.1, -10), stamp).unwrap();
        assert_eq!(shot.hit.is_none(), is_stopped);
        assert_eq!((shot.end.z - fx!(-4.9)).abs() < fx!(0.001), is_stopped);
    }
}

#[test]
fn a_lift_carries_its_rider_up_and_down_without_a_fall() {
    let lift = "position = [0, 0, 0], size = [3, 1, 3], travel = [0, -0.9, 0], seconds = 0.2";
    let mut play = stage().player(0, [0.0, 1.01, 0.0]).with("platform", lift).start();
    play.seconds(0.8);
    for height in [0.1, 1.0, 0.1] {
        assert!((0..12).all(|_| play.ticks(1).view(P0).grounded));
        assert_near(play.place(P0)[1], height, 0.002);
    }
}

#[test]
fn a_platform_pushes_a_player_and_crushes_one_who_has_nowhere_to_go() {
    let ram = "position = [-6, 0, -3], size = [2, 4, 4], travel = [12, 0, 0], seconds = 4";
    let wall = shape([5.5, 0.0, -3.0], [1.0, 4.0, 4.0], 0.0);
    let mut play = stage().with("platform", ram).with("block", &wall).start();
    play.hold(P0, Buttons::FORWARD).seconds(0.5).hold(P0, Buttons::NONE).seconds(2.0);
    assert_near(play.place(P0)[0], -6.0 + 3.0 * 2.5 + 1.0 + 0.35, 0.002);
    play.seconds(1.0);
    assert_eq!(play.events[0].1, Event::Kill { killer: None, victim: P0, life: 0 });
}
