//! What cannot work says why, and does not hang.

use super::namespace::{Process, URL, assert_agree, networked, offline};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

#[test]
fn no_interface() {
    offline(|| Process::start("host --bot").end().assert_refused(&["no usable network interface"]));
}

#[test]
fn a_taken_port() {
    networked(|| {
        let _taken = TcpListener::bind("127.0.0.1:3536").unwrap();
        for line in ["host --bot", "signal"] {
            Process::start(line).end().assert_refused(&[
                "cannot listen on 127.0.0.1:3536",
                "in use",
                "--port",
            ]);
        }
    });
}

#[test]
fn signalling_that_refuses_or_never_answers() {
    networked(|| {
        let _mute = TcpListener::bind("127.0.0.1:4000").unwrap();
        let (mut refused, mut unanswered) =
            (Process::join(""), Process::start("join ws://127.0.0.1:4000 --bot"));
        refused.end().assert_refused(&["cannot reach the signalling server", URL, "refused"]);
        unanswered
            .end()
            .assert_refused(&["cannot reach the signalling server", "no answer in 5 s"]);
    });
}

#[test]
fn signalling_is_for_loopback_and_not_for_web_pages() {
    networked(|| {
        let signal = Process::start("signal");
        signal.wait_for(URL);
        assert!(TcpStream::connect("10.99.0.1:3536").is_err());
        for (origin, status) in [("", "101"), ("Origin: http://page.example\r\n", "401")] {
            let mut stream = TcpStream::connect("127.0.0.1:3536").unwrap();
            let upgrade = "Connection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13";
            let key = "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
            write!(stream, "GET / HTTP/1.1\r\nHost: x\r\n{upgrade}\r\n{key}\r\n{origin}\r\n")
                .unwrap();
            let mut answer = [0; 12];
            stream.read_exact(&mut answer).unwrap();
            assert_eq!(&answer[9..], status.as_bytes());
        }
    });
}

#[test]
fn other_tuning_and_then_a_full_room() {
    networked(|| {
        let folder = tempfile::tempdir().unwrap();
        let tuning = folder.path().join("tuning.toml");
        std::fs::write(&tuning, "[rifle]\nmagazine = 7\n").unwrap();
        let host = Process::host("--bot --seconds 600");
        Process::join(&format!("--tuning {}", tuning.display()))
            .end()
            .assert_refused(&["rifle.magazine", "vs 7"]);
        host.wait_for("a guest cannot join");

        let mut machines = [host, Process::join("--scenario strafe-duel")];
        machines[0].wait_for_play();
        Process::join("").end().assert_refused(&["the room is full: all 2 seats"]);
        machines[0].signal("INT");
        let ticks = machines[0].report()["live"]["ticks"].as_u64().unwrap();
        assert_agree(&mut machines, ticks);
    });
}

#[test]
fn only_a_scenario_that_a_live_match_cannot_play_is_refused_for_that() {
    offline(|| {
        for (scenario, cause) in [
            ("one-laggy", "extra lag"),
            ("cheat-lag-switch", "cheats"),
            ("corner-peek", "no usable network interface"),
        ] {
            Process::start(&format!("host --bot --scenario {scenario}"))
                .end()
                .assert_refused(&[cause]);
        }
    });
}
