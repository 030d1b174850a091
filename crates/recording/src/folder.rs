//! A folder of recordings as a test of today's build.

use super::{LOG_EXTENSION, Playback, ReplayReport, Status, Writer, finished_name};
use retick_core::files::{FileError, Replacement};
use retick_core::{Factory, Game};
use std::error::Error;
use std::path::{Path, PathBuf};

const ACCEPT_VARIABLE: &str = "RETICK_ACCEPT";

/// For a `#[test]`: [verifies](verify_folder) a folder. With `RETICK_ACCEPT=1` in the environment,
/// it first [accepts](accept_folder) what this build makes of it.
///
/// # Panics
/// With the tick and the fields, if this build plays a recording differently.
#[track_caller]
pub fn test_folder<G: Game>(factory: &Factory<G>, folder: impl AsRef<Path>) {
    let folder = folder.as_ref();
    if std::env::var_os(ACCEPT_VARIABLE).is_some_and(|value| value == "1") {
        match accept_folder(factory, folder) {
            Ok(files) => {
                files.iter().for_each(|file| println!("recorded anew: {}", file.display()))
            }
            Err(error) => panic!("{error}"),
        }
    }
    let reports = match verify_folder(factory, folder) {
        Ok(reports) => reports,
        Err(error) => panic!("{error}"),
    };
    let line = |report: &ReplayReport| match report.fault() {
        Some(fault) if fault != report.to_string() => format!("{report}\n{fault}\n"),
        _ => format!("{report}\n"),
    };
    let advice = match reports.iter().any(|report| report.fault().is_none()) {
        true => format!("If the change is meant, run the test once with {ACCEPT_VARIABLE}=1."),
        false => String::new(),
    };
    assert!(reports.is_empty(), "{}{advice}", reports.iter().map(line).collect::<String>());
}

/// Resimulates every `.rtk` file in and below `folder`, and returns the reports of those that fail.
///
/// A `.partial.rtk` file, which a crash leaves, need only agree as far as it goes. A folder without
/// recordings is an error, since it would test nothing.
pub fn verify_folder<G: Game>(
    factory: &Factory<G>,
    folder: &Path,
) -> Result<Vec<ReplayReport>, FileError> {
    let failure = |file: &PathBuf| match Playback::open(factory, file) {
        Ok(mut playback) => {
            while playback.advance() {}
            let agrees = playback.verified().is_some() && is_sound(&playback);
            (!agrees).then(|| playback.report())
        }
        Err(fault) => Some(ReplayReport::unopened(factory, file, &fault)),
    };
    Ok(recordings(folder)?.iter().filter_map(failure).collect())
}

/// Records anew, from its inputs, each match in and below `folder` that this build plays
/// differently, and returns those files. One that is damaged or cannot be played stays as it is,
/// and so does an input log.
pub fn accept_folder<G: Game>(
    factory: &Factory<G>,
    folder: &Path,
) -> Result<Vec<PathBuf>, FileError> {
    let mut accepted = Vec::new();
    for file in recordings(folder)? {
        if accept(factory, &file).map_err(|cause| FileError::new(file.display(), cause))? {
            accepted.push(file);
        }
    }
    Ok(accepted)
}

fn accept<G: Game>(factory: &Factory<G>, file: &Path) -> Result<bool, Box<dyn Error>> {
    let Ok(mut playback) = Playback::open(factory, file) else { return Ok(false) };
    let Some(replay) = playback.replay().filter(|it| !it.header().is_log) else { return Ok(false) };
    let mut writer = Writer::new(factory, Vec::new(), replay.setup(), &replay.options())?;
    while playback.advance() {
        let Some(replay) = playback.replay() else { return Ok(false) };
        writer.set_disconnected(replay.reader().disconnected());
        writer.play(replay.inputs())?;
    }
    if playback.verified().is_some() || !is_sound(&playback) {
        return Ok(false);
    }
    // Windows does not replace a file that is open.
    drop(playback);
    let mut replacement = Replacement::create(file)?;
    std::io::Write::write_all(&mut replacement, &writer.finish_stream()?)?;
    replacement.commit()?;
    Ok(true)
}

fn is_sound<G: Game>(playback: &Playback<G>) -> bool {
    let is_draft = finished_name(&playback.file).is_some();
    playback.fault.is_none() || is_draft && playback.report().status == Status::Cut
}

fn has_recording_name(file: &Path) -> bool {
    let ends_in = |extension| file.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
    ends_in("rtk") || ends_in(LOG_EXTENSION)
}

/// The recordings and input logs in and below a folder, in order. There is at least one.
pub fn recordings(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let mut folders = vec![folder.to_owned()];
    let mut files = Vec::new();
    while let Some(folder) = folders.pop() {
        let failed = |error| FileError::new(folder.display(), error);
        for entry in std::fs::read_dir(&folder).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            if entry.file_type().map_err(failed)?.is_dir() {
                folders.push(entry.path());
            } else if has_recording_name(&entry.path()) {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    match files.is_empty() {
        true => Err(FileError::new(folder.display(), "the folder has no .rtk file or .rtlog file")),
        false => Ok(files),
    }
}
