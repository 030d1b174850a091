//! What `scripts/cross-check` runs on each target: it verifies recordings, records each match anew,
//! and demands the very same bytes.

use retick_core::Game;
use retick_recording::{Reader, Replay, Writer};
use retick_shooter::Shooter;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

fn main() -> ExitCode {
    let files: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let mut ticks = 0;
    let mut failures = 0;
    for file in &files {
        match check(file) {
            Ok(verified) => ticks += verified,
            Err(cause) => {
                eprintln!("{}: {cause}", file.display());
                failures += 1;
            }
        }
    }
    let same = files.len() - failures;
    let all = files.len();
    let arch = std::env::consts::ARCH;
    println!("{same} of {all} recordings are the same on {arch} ({ticks} ticks)");
    if failures == 0 && all > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The number of ticks, if they all agree.
fn check(file: &Path) -> Result<u32, Box<dyn Error>> {
    let recorded = std::fs::read(file)?;
    let mut replay = Replay::new(&Shooter::factory(), Reader::new(&recorded[..])?)?;
    let options = replay.options();
    let mut anew = Writer::new(&Shooter::factory(), Vec::new(), replay.setup(), &options)?;
    while replay.advance()? {
        anew.play(replay.inputs())?;
    }
    if let Some(mismatch) = replay.mismatch() {
        let fields: String = mismatch.fields.iter().map(|field| format!("\n  {field}")).collect();
        let system = mismatch.system.as_ref().map(|name| format!(", in the system `{name}`"));
        let tick = mismatch.tick;
        let system = system.unwrap_or_default();
        return Err(format!("differs from tick {tick}{system}{fields}").into());
    }
    if anew.finish_stream()? != recorded {
        return Err("it plays the same, but is written with other bytes".into());
    }
    Ok(replay.tick().0)
}
