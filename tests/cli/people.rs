//! `scripts/fit-people`, on synthetic data whose figures are known.

use crate::{Run, run_in};
use std::fmt::Write;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

fn script(folder: &TempDir, line: &str) -> Run {
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/fit-people"));
    command.args(line.split(' '));
    if !line.starts_with("keys") {
        command.args(["--retick", env!("CARGO_BIN_EXE_retick")]);
    }
    Run::of(command.current_dir(folder).env("PYTHONDONTWRITEBYTECODE", "1"))
}

/// For ten seconds player 0 stands, and player 1 circles them at 10 m and 5 m/s. Player 0 fires four shots
/// at 5 s, of which one hits the head. Outside the time around that hit, player 0 runs.
fn circling() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut ticks = "match,clip,player,tick,health,x_m,y_m,z_m,yaw_deg,pitch_deg\n".to_owned();
    for tick in 0..640 {
        let seconds = f64::from(tick) / 64.0;
        let (y, x) = (seconds / 2.0).sin_cos();
        let run = 9.0 * (seconds - seconds.clamp(2.9, 6.2));
        let yaw = (seconds * 100.0) % 360.0;
        writeln!(ticks, "a,0,0,{tick},100,{run},0,0,{yaw},0").unwrap();
        writeln!(ticks, "a,0,1,{tick},100,{},{},0,{yaw},0", 10.0 * x, 10.0 * y).unwrap();
    }
    let shots = "match,tick,player,weapon,hit_player,zone,range_m\na,320,0,rifle,1,head,10\n\
                 a,326,0,rifle,-1,,\na,332,0,rifle,-1,,\na,338,0,rifle,-1,,\na,600,0,rifle,-1,,\n";
    fs::write(folder.path().join("ticks.csv"), ticks).unwrap();
    fs::write(folder.path().join("shots.csv"), shots).unwrap();
    folder
}

#[test]
fn the_table_has_the_figures_that_geometry_gives() {
    let run = script(&circling(), "table . --minutes 1");
    assert_eq!(run.code, Some(0), "{run:#?}");
    // An acceleration of v²/r = 2.5 m/s² takes a player a·t²/2 from a straight line.
    for (label, expected) in [
        ("Speed, 90th", 5.0),
        ("Time below", 50.0),
        ("at 100 ms, 90th", 1.25),
        ("at 150 ms, 90th", 2.81),
        ("burst, mean", 4.0),
        ("Shots that hit", 25.0),
        ("to the head", 100.0),
        ("who is hit", 5.0),
        ("Yaw speed, 99th", 100.0),
        ("hit, median (m)", 10.0),
    ] {
        let row = run.stdout.lines().find(|line| line.contains(label)).unwrap();
        let people: f64 = row.split('|').nth(2).unwrap().trim().parse().unwrap();
        assert!((people - expected).abs() < 0.06, "{row}");
    }
}

#[test]
fn the_keys_of_a_player_who_is_hit_are_turned_toward_the_shooter() {
    let folder = tempfile::tempdir().unwrap();
    // The shooter stands to the north. The target looks 30° to the left of them, and then at them.
    let ticks = "match,clip,player,tick,health,x_m,y_m,z_m,yaw_deg,pitch_deg,fit_forward,fit_right\n\
                 a,0,0,8,100,0,0,0,120,5,1,-1\na,0,0,9,70,0,0,0,90,0,0,0\n\
                 a,0,1,8,100,0,9,0,-90,0,0,0\na,0,1,9,100,0,9,0,-90,0,0,0\n";
    let shots = "match,tick,player,weapon,hit_player,zone,range_m\na,9,1,rifle,0,body,9\n";
    fs::write(folder.path().join("ticks.csv"), ticks).unwrap();
    fs::write(folder.path().join("shots.csv"), shots).unwrap();
    let run = script(&folder, "keys . --tick-rate 20 --out keys.csv");
    assert_eq!(run.code, Some(0), "{run:#?}");
    assert_eq!(
        fs::read_to_string(folder.path().join("keys.csv")).unwrap(),
        "clip,seconds,keys,yaw_deg,pitch_deg\n0,0.0,forward+left,-30.0,5.0\n0,0.05,,0.0,0.0\n"
    );
}

#[test]
fn a_fit_to_bots_finds_the_tuning_and_the_habits_that_they_had() {
    let folder = tempfile::tempdir().unwrap();
    let gunfight = include_str!("../../crates/compare/scenarios/gunfight.toml");
    let habits = "[habits]\nrest_seconds = [0.35]\ndiagonal = 0\nlengthwise = 0\nburst_shots = [2, 4]\n\
                  stops_to_fire = 0.2\ntakes_cover = 0\nbacks_off = 0\n";
    let tuning = "movement = { top_speed = 4, acceleration = 20 }\nrifle.damage = 12";
    fs::write(folder.path().join("known.toml"), format!("{gunfight}\n{habits}")).unwrap();
    fs::write(folder.path().join("slow.toml"), tuning).unwrap();
    let record = "compare --scenario known.toml --tuning slow.toml --models rollback --rtt 0 \
                  --tick-rate 64 --matches 2 --seconds 50 --record matches";
    assert_eq!(run_in(&folder, record).code, Some(0));
    let files = fs::read_dir(folder.path().join("matches")).unwrap();
    let name = |file: fs::DirEntry| format!("matches/{}", file.file_name().display());
    let recordings = Vec::from_iter(files.map(Result::unwrap).map(name)).join(" ");

    let export = format!("tracks {recordings} --out data");
    for line in [&export, "fit data --matches 0 --out mine --minutes 1 --rounds 1"] {
        let run = script(&folder, line);
        assert_eq!(run.code, Some(0), "{run:#?}");
    }
    script(&folder, &export).assert_refused(&["exists already"]);
    let fitted = ["tuning", "scenario"]
        .map(|name| fs::read_to_string(folder.path().join(format!("mine/{name}.toml"))).unwrap())
        .concat();
    let middle_of = |key: &str| {
        let values = fitted.lines().find_map(|line| line.strip_prefix(&format!("{key} = ")));
        let values = Vec::from_iter(values.unwrap().trim_matches(['[', ']']).split(", "));
        values[values.len() / 2].parse::<f64>().unwrap()
    };
    for (key, known) in [
        ("top_speed", 4.0),
        ("acceleration", 20.0),
        ("damage", 12.0),
        ("interval", 0.1),
        ("rest_seconds", 0.35),
    ] {
        assert!((middle_of(key) / known - 1.0).abs() < 0.1, "{key}: {fitted}");
    }
    assert!(middle_of("lengthwise") < 0.05 && middle_of("diagonal") < 0.1, "{fitted}");
}

#[test]
fn bad_data_is_refused_with_its_file_line_and_cause() {
    for (file, from, to, words) in [
        ("ticks.csv", "x_m", "x", "ticks.csv:1: there must be one column `x_m`"),
        ("ticks.csv", "a,0,0,1,100", "a,0,0,1,nan", "ticks.csv:4: `health` must be a number"),
        ("ticks.csv", "a,0,0,1,", "a,0,0,0,", "has a tick twice"),
        ("ticks.csv", ",0,0\n", ",0,359\n", "ticks.csv:2: `pitch_deg` must be from -90 to 90"),
        ("shots.csv", "a,326,0,", "a,326,,", "shots.csv:3: `player` is empty"),
        ("shots.csv", "rifle,1,head", "rifle,,head", "shots.csv:2: `hit_player` is empty"),
        ("shots.csv", "head,10", "head,-10", "shots.csv:2: `range_m` must be from 0"),
        ("shots.csv", "head,10", "head,\"9,5\"", "Write a decimal point"),
        ("shots.csv", "match,", "Title\nmatch,", "but the header is 'title'"),
        ("shots.csv", "head,10", "head", "shots.csv:2: the row has 6 cells"),
        ("shots.csv", "rifle,1,head", "rifle,-1,", "no fight"),
        ("shots.csv", "head,10", "head,1000", "Both must be in metres"),
        ("shots.csv", "rifle,1,head", "rifle,7,head", "must name matches and players alike"),
    ] {
        let folder = circling();
        let path = folder.path().join(file);
        fs::write(&path, fs::read_to_string(&path).unwrap().replacen(from, to, 1)).unwrap();
        script(&folder, "table . --matches a").assert_refused(&[words]);
    }
    script(&circling(), "fit . --matches a --out mine").assert_refused(&["no match to report on"]);
}

#[test]
fn text_that_is_not_utf_8_is_refused_at_its_line() {
    let folder = circling();
    let path = folder.path().join("ticks.csv");
    let mut bytes = fs::read(&path).unwrap();
    bytes.extend_from_slice(b"\xe9\n");
    fs::write(&path, bytes).unwrap();
    script(&folder, "table .").assert_refused(&["ticks.csv:1282: this is not UTF-8 text"]);
}

#[test]
fn shots_that_look_like_slips_are_warned_of() {
    let folder = circling();
    let path = folder.path().join("shots.csv");
    let slips = "a,344,00,rifle,-1,,\na,338,0,rifle,-1,,\na,350,0,assault rifle,-1,,\n";
    fs::write(&path, format!("\n{}{slips}", fs::read_to_string(&path).unwrap())).unwrap();
    let run = script(&folder, "table . --minutes 1");
    assert_eq!(run.code, Some(0), "{run:#?}");
    for words in ["player '00' at tick 344", "repeat another", "not exactly rifle"] {
        assert!(run.stderr.contains(words), "{run:#?}");
    }
}

#[test]
fn a_fit_refuses_a_yaw_that_does_not_point_at_those_who_are_hit() {
    let folder = circling();
    // A second match, to report on. At the hit, player 0 has a yaw of 140°, which now is mirrored.
    for file in ["ticks.csv", "shots.csv"] {
        let path = folder.path().join(file);
        let text = fs::read_to_string(&path).unwrap().replace(",140,0\n", ",-140,0\n");
        let rows = &text[text.find('\n').unwrap()..];
        fs::write(&path, format!("{text}{}", rows.replace("\na,", "\nb,"))).unwrap();
    }
    script(&folder, "fit . --matches a --out mine").assert_refused(&["anticlockwise from +x"]);
    assert!(!folder.path().join("mine").exists());
}
