//! The recordings under `fixtures/golden/` still play, and are still written, byte for byte.
//! `scripts/make-goldens` makes them anew.

mod mechanics;

use crate::retick;
use crate::script::Script;
use retick_core::Setup;
use retick_core::recording::Options;
use retick_shooter::Config;
use std::fs;

const ADVICE: &str = "If the game is meant to play differently now, raise the shooter's `RULES` \
                      and run scripts/make-goldens.";

/// Tests run in the package's folder.
fn path(name: &str) -> String {
    format!("fixtures/golden/{name}.rtk")
}

/// Checks a golden against this build, and against the `script` that it was made from.
fn scripted(name: &str, setup: Setup<Config>, script: impl FnOnce(&mut Script)) {
    let is_made_anew = std::env::var_os("RETICK_MAKE_GOLDENS").is_some();
    // This comes first, as its message leads to the cause, and the script's would not.
    if !is_made_anew {
        assert_verifies(name);
    }
    let options = Options::default().note("inputs", "scripted").detail(true);
    let mut play = Script::new(&setup, &options);
    script(&mut play);
    let bytes = play.finish();
    if is_made_anew {
        fs::write(path(name), &bytes).unwrap();
    }
    assert_written_as(name, &bytes);
    assert_summary(name);
}

fn assert_verifies(name: &str) {
    let run = retick(["replay", &path(name)]);
    assert!(run.code == Some(0), "\n{}{}{ADVICE}\n", run.stdout, run.stderr);
}

fn assert_written_as(name: &str, bytes: &[u8]) {
    if fs::read(path(name)).unwrap() != bytes {
        let anew = tempfile::NamedTempFile::new().unwrap();
        fs::write(&anew, bytes).unwrap();
        let run = retick(["diff", &path(name), anew.path().to_str().unwrap()]);
        panic!("\nThis build writes other bytes (B).\n{}{}{ADVICE}\n", run.stdout, run.stderr);
    }
}

fn assert_summary(name: &str) {
    let summary = retick(["replay", &path(name), "--summary"]).stdout;
    insta::with_settings!({
        snapshot_path => "../../../fixtures/golden",
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, { insta::assert_snapshot!(name, summary) });
}
