//! The guide's commands find each planted desync, and pass each mended twin.

use super::{folder_with_sources, shell, succeed};

const GUIDE: &str = include_str!("../../../docs/other-languages.md");
const MAX_GLUE_LINES: usize = 30;

/// The commands of the section with this heading, each with the output that is shown for it.
fn commands(heading: &str) -> Vec<(&'static str, &'static str)> {
    let section = GUIDE.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let blocks = section.split("```").filter_map(|block| block.strip_prefix("console"));
    let commands = blocks.flat_map(|block| block.split("\n$ ").skip(1));
    commands.map(|command| command.split_once('\n').unwrap_or((command, ""))).collect()
}

/// Runs a section. The guide shows output only for the commands that find something, and each of
/// those must say the words that `findings` has for it.
fn follow(heading: &str, first: &str, findings: &[&[&str]]) {
    let folder = folder_with_sources();
    succeed(&folder, first);
    let mut findings = findings.iter();
    for (command, shown) in commands(heading) {
        if shown.is_empty() {
            succeed(&folder, command);
            continue;
        }
        let run = shell(&folder, command);
        assert_eq!(run.code, Some(1), "{command}: {run:#?}");
        for words in *findings.next().unwrap() {
            assert!(run.stdout.contains(words), "{command}: wanted {words:?}: {run:#?}");
            assert!(shown.contains(words), "{command}: the guide does not show {words:?}");
        }
    }
    assert_eq!(findings.next(), None);
}

#[test]
fn a_c_game_with_globals_comes_to_a_shrunk_and_named_desync() {
    follow("A C game", "", &[&["duel: desync", "field    x[", "shrunk from"]]);
}

#[test]
fn a_csharp_game_comes_to_a_shrunk_and_named_desync() {
    follow("A C# game", "", &[&["arena: desync", "Fireballs[0].X", "shrunk from"]]);
}

#[test]
fn a_python_game_comes_to_a_shrunk_and_named_desync() {
    follow("A Python game", "", &[&["dice: desync", "].square", "shrunk from"]]);
}

#[test]
fn the_logs_of_two_machines_lead_to_the_field() {
    let findings: [&[&str]; 3] = [
        &["The states differ from tick", "An input log holds no states."],
        &["alice.rtlog: verified to its end at tick 120", "bob.rtlog: differs from tick"],
        &["duel: desync", "field    x["],
    ];
    follow("Log real matches", "cc glue.c duel.c -o duel", &findings);
}

#[test]
fn a_mended_game_replays_the_log_of_a_match_with_rollbacks() {
    let folder = folder_with_sources();
    for line in [
        "mcs -define:MENDED Glue.cs Arena.cs Retick.cs -out:arena.exe",
        "mcs -define:MENDED Play.cs Arena.cs Retick.cs -out:play.exe",
        "mono play.exe arena.rtlog 3",
        "retick replay arena.rtlog --exec 'mono arena.exe'",
        "python3 play.py dice.rtlog 3 --mended",
        "retick replay dice.rtlog --exec 'python3 glue.py --mended' --out dice.rtk",
    ] {
        succeed(&folder, line);
    }
    shell(&folder, "retick diff dice.rtlog dice.rtk")
        .assert_refused(&["dice.rtlog and dice.rtk", "different kinds"]);
    assert!(shell(&folder, "retick replay dice.rtlog").stdout.contains("with --exec"));
    shell(&folder, "retick replay dice.rtlog --exec 'python3 glue.py --mended' --out dice.rtlog")
        .assert_refused(&["would replace dice.rtlog"]);
}

#[test]
fn the_glue_of_each_example_is_short() {
    let glues = [
        include_str!("../../../bindings/c/example/glue.c"),
        include_str!("../../../bindings/csharp/example/Glue.cs"),
        include_str!("../../../bindings/python/example/glue.py"),
    ];
    for glue in glues {
        assert!(GUIDE.contains(glue) && glue.lines().count() <= MAX_GLUE_LINES, "{glue}");
    }
}
