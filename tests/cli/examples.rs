//! Every `retick` example of the README, the manual and `--help` runs to its end.
//!
//! An example is run by bash as it is written, in a folder that has the files it names. Only `--matches`,
//! `--seconds` and `--cases` are changed, to make it short. `.ci/run` runs the README's first command in
//! full, and holds its output to the README's.

use crate::{Run, retick, run_in};
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// The examples that are not run: those that hold these words, with the reason.
const EXEMPT: &[(&str, &str)] = &[
    ("retick play", "it needs a person"),
    ("retick host", "it needs a second machine to join"),
    ("retick join", "it needs a host"),
    ("retick signal", "it serves other machines until a person ends it"),
    ("--exec ./duel", "`bindings::guide` builds that game and runs it"),
    ("mono arena", "`bindings::guide` builds that game and runs it"),
    ("python3 glue.py", "`bindings::guide` runs it beside that game"),
    ("alice.rtlog", "`bindings::guide` writes that log and runs it"),
];

/// The examples that show a finding, and so end with 1.
const FINDINGS: &[&str] = &["retick diff", "--game zoo/", "--repro fuzz-failures"];
/// But the twin of a game of the zoo has no bug.
const NO_FINDING: &str = "-fixed";

const SUBCOMMANDS: &str = "decide compare fuzz merge replay diff play host join signal completions";

/// Stands in for the binary. It notes each exit code, since a loop or a `&` would hide one.
const SHORTENED: &str = r#"
retick() {
    local words=() short=()
    case "$*" in
        *--help* | *--list* | *--repro*) ;;
        compare*--tune*) short=(--matches 4 --seconds 4) ;;
        compare*) short=(--matches 2 --seconds 1) ;;
        decide*) short=(--matches 4 --seconds 0.2) ;;
        fuzz*zoo/*) ;;
        fuzz*) short=(--cases 4) ;;
    esac
    while [ $# -gt 0 ]; do
        case "${short[*]:+$1}" in
            --matches | --seconds | --cases) shift ;;
            *) words+=("$1") ;;
        esac
        shift
    done
    "$RETICK" "${words[@]}" "${short[@]}"
    echo $? >>exit-codes
}
"#;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn is_example(command: &str) -> bool {
    SUBCOMMANDS.split(' ').any(|name| command.contains(&format!("retick {name}")))
}

/// The commands of a page's `sh` blocks, and those after a `$ ` in its other blocks. A loop is one command.
fn examples_of_page(page: &str) -> Vec<String> {
    let mut commands = Vec::new();
    for block in page.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        let joined = body.replace("\\\n", " ");
        let mut lines = joined.lines().map(str::trim);
        while let Some(line) = lines.next() {
            let Some(line) = line.strip_prefix("$ ").or((language == "sh").then_some(line)) else {
                continue;
            };
            let mut command = line.strip_prefix("cargo ").unwrap_or(line).to_owned();
            while line.ends_with("; do") && !command.ends_with("done") {
                command = format!("{command}\n{}", lines.next().unwrap());
            }
            commands.push(command);
        }
    }
    commands.retain(|command| !command.starts_with('#') && is_example(command));
    commands
}

/// An example in the help ends where its explanation begins, after two spaces.
fn examples_of_help(subcommand: Option<&str>) -> Vec<String> {
    let help = retick(subcommand.into_iter().chain(["--help"])).stdout;
    let lines = help.lines().skip_while(|line| !line.starts_with("Example")).map(str::trim);
    let commands = lines.filter(|line| line.starts_with("retick "));
    let commands = Vec::from_iter(commands.map(|line| line.split("  ").next().unwrap().to_owned()));
    assert!(!commands.is_empty(), "no example in {help}");
    commands
}

/// A folder with the files that examples take for granted.
fn folder_with_samples() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let copy = |from: &Path, to: &str| {
        fs::create_dir_all(path(to).parent().unwrap()).unwrap();
        fs::copy(root().join(from), path(to)).unwrap_or_else(|error| panic!("{from:?}: {error}"));
    };
    for (from, names) in SAMPLES {
        names.split(' ').for_each(|name| copy(Path::new(from), name));
    }
    for (name, text) in WRITTEN_SAMPLES {
        fs::write(path(name), text).unwrap();
    }
    for shipped in SHIPPED_FOLDERS {
        for file in fs::read_dir(root().join(shipped)).unwrap().map(Result::unwrap) {
            copy(&file.path(), &format!("{shipped}/{}", file.file_name().display()));
        }
    }
    for name in
        [".local/share/bash-completion/completions", ".config/fish/completions", "target/debug"]
    {
        fs::create_dir_all(path(name)).unwrap();
    }
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_retick"), path("target/debug/retick")).unwrap();
    assert_eq!(run_in(&folder, "fuzz --game zoo/system-local").code, Some(1));
    folder
}

/// A file of the project, and the names that it has in the folder.
const SAMPLES: &[(&str, &str)] = &[
    ("fixtures/released/a850724/ping.txt", "ping.txt"),
    ("fixtures/released/a850724/tuning.toml", "tuning.toml"),
    ("crates/compare/scenarios/gunfight.toml", "mine/scenario.toml"),
    ("crates/compare/tunings/heavy.toml", "mine/tuning.toml"),
    ("fixtures/golden/full-match.rtk", "match.rtk matches/match.rtk"),
    ("fixtures/released/a850724/recordings/plain.rtk", "mine.rtk before.rtk"),
    ("fixtures/released/a850724/recordings/other-inputs.rtk", "theirs.rtk after.rtk"),
    ("fixtures/released/b8a72f3/flight/alice.rtk", "alice.rtk"),
    ("fixtures/released/b8a72f3/flight/bob.rtk", "bob.rtk"),
];
const WRITTEN_SAMPLES: &[(&str, &str)] = &[
    ("regions.csv", ",West Europe,East US\nWest Europe,,85\nEast US,84,\n"),
    ("target.toml", "seat = [{ role = 'turret' }, { role = 'track', track = 'keys.csv' }]"),
    ("keys.csv", "clip,seconds,keys,yaw_deg,pitch_deg\na,0,left,0,0\na,1,,0,0\n"),
];
/// Folders of the project that examples name by their paths.
const SHIPPED_FOLDERS: &[&str] =
    &["fixtures/fuzz", "fixtures/released/b8a72f3/flight", "crates/links/fixtures"];

/// Runs the examples of one source in turn, in one folder, and returns what went wrong.
fn failures(source: &str, examples: &[String]) -> Vec<String> {
    let is_run = |example: &&String| !EXEMPT.iter().any(|(words, _)| example.contains(words));
    if !examples.iter().any(|example| is_run(&example)) {
        return Vec::new();
    }
    let folder = folder_with_samples();
    let mut failures = Vec::new();
    for example in examples.iter().filter(is_run) {
        // An example for one job of several is run for each.
        let jobs = if example.contains("$I/") { "1 2 3 4" } else { "1" };
        let script = format!("{SHORTENED}\nfor I in {jobs}; do\n{example}\ndone\nwait");
        let mut bash = Command::new("bash");
        bash.args(["-c", &script]).current_dir(&folder).env("HOME", folder.path());
        let run = Run::of(bash.env("RETICK", env!("CARGO_BIN_EXE_retick")).env("RUN_NUMBER", "7"));

        let noted = folder.path().join("exit-codes");
        let codes = fs::read_to_string(&noted).unwrap_or_default();
        fs::write(&noted, "").unwrap();
        let finds = FINDINGS.iter().any(|it| example.contains(it)) && !example.contains(NO_FINDING);
        let wanted = if finds { "1" } else { "0" };
        if codes.is_empty() || codes.lines().any(|code| code != wanted) {
            failures.push(format!("{source}: {example}\nended with {codes:?}: {}", run.stderr));
        }
    }
    failures
}

#[test]
fn every_example_of_the_readme_and_the_manual_runs() {
    let mut pages = vec![root().join("README.md")];
    pages.extend(fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path()));
    pages.retain(|page| page.extension().is_some_and(|ending| ending == "md"));
    let mut failed = Vec::new();
    let mut found = 0;
    for page in pages {
        let examples = examples_of_page(&fs::read_to_string(&page).unwrap());
        found += examples.len();
        failed.extend(failures(&page.display().to_string(), &examples));
    }
    assert!(found >= 30, "only {found} examples were found");
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

#[test]
fn every_example_of_the_help_runs() {
    let subcommands = [None].into_iter().chain(SUBCOMMANDS.split(' ').map(Some));
    let of_help = |name: Option<&str>| failures(name.unwrap_or("retick"), &examples_of_help(name));
    let failed = Vec::from_iter(subcommands.flat_map(of_help));
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}
