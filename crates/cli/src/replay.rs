//! `retick replay`: resimulates recordings, and shows what is in them.

mod timeline;

pub(crate) use timeline::TimelinePage;

use crate::overwrite::{Guard, Kind};
use crate::{Verdict, exec, output};
use anyhow::{Context, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use retick_core::files::Replacement;
use retick_core::text::printable;
use retick_core::{Factory, Game, Tick};
use retick_fuzz::Fault;
use retick_recording::{
    ExportPart, GameSummary, Playback, ReplayReport, Status, Summary, Timeline, Writer,
};
use serde::Serialize;
use serde_json::json;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// A game's own page, which plays the ticks which this build plays as they were recorded.
pub trait Page<G: Game>: Sized {
    /// `None` if it cannot show even the start of the recording, which then gets the page of any game.
    fn start(path: &Path, playback: &Playback<G>) -> anyhow::Result<Option<Self>>;
    /// Takes in the step that `playback` has just taken.
    fn add(&mut self, playback: &Playback<G>);
    /// Writes the page of `recording`, and returns what it says if it does not hold all of it.
    fn finish(
        self,
        recording: &Path,
        playback: &Playback<G>,
        opens_at: Tick,
    ) -> anyhow::Result<Option<&'static str>>;
}

const PARTS: [&str; 3] = ["inputs", "states", "events"];

const EXAMPLES: &str = "\
Examples:
  retick replay matches/*.rtk                    Verify every tick of every match
  retick replay match.rtk --summary              What happened in it
  retick replay match.rtk --html match.html      Watch it in a browser
  retick replay match.rtk --at 600               The state after 600 steps
  retick replay match.rtk --export events        Its events, as JSON Lines
  retick replay match.rtk --out again.rtk        Record it anew with this build

Exit codes: 0 every tick agrees, 1 this build plays a recording differently or cannot play it,
2 a file is cut short, damaged or not a recording.";

/// Resimulate recordings and verify every tick
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The recordings (.rtk) or input logs (.rtlog)
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// Write the recording anew from the resimulation
    #[arg(long, value_name = "FILE", conflicts_with_all = ["at", "export"])]
    out: Option<PathBuf>,

    /// With --out, also record the state after each system of each tick
    #[arg(long, requires = "out")]
    record_detail: bool,

    /// Write the match as one offline page: its inputs, states and plots, or the shooter's in 3D
    #[arg(long, value_name = "FILE", conflicts_with_all = ["export", "histories"])]
    html: Option<PathBuf>,

    /// Say what happened in the match
    #[arg(long, conflicts_with_all = ["at", "export"])]
    summary: bool,

    /// Print the state at a tick, or with --html open the page there
    #[arg(long, value_name = "TICK", group = "states")]
    at: Option<u32>,

    /// Print the match as JSON Lines: a list of its parts, or all of them
    #[arg(long, value_name = "PARTS", group = "states", value_delimiter = ',', num_args = 0..=1)]
    #[arg(default_missing_values = PARTS)]
    #[arg(value_parser = PossibleValuesParser::new(PARTS).map(|name| match &*name {
        "inputs" => ExportPart::Inputs,
        "states" => ExportPart::States,
        _ => ExportPart::Events,
    }))]
    export: Vec<ExportPart>,

    /// With --at or --export, show every entry of the histories in a state, not only the newest
    #[arg(long, requires = "states")]
    histories: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    guard: Guard,
}

impl Args {
    /// `T` and `P` are what the game adds to `--summary` and `--html`.
    pub fn run<G: Game, T: GameSummary<G>, P: Page<G>>(
        self,
        factory: &Factory<G>,
    ) -> anyhow::Result<Verdict> {
        let is_about_one = self.out.is_some() || self.at.is_some() || !self.export.is_empty();
        ensure!(
            !is_about_one || self.files.len() == 1,
            "--out, --at and --export take one recording, not {}",
            self.files.len()
        );
        ensure!(
            self.html.is_none() || self.files.len() == 1,
            "--html takes one recording, not {}",
            self.files.len()
        );
        // `--out` may name the input: the recording is only replaced once all of it has been read.
        self.guard.check(&[
            ("--out", self.out.as_ref(), Kind::Recording(&self.files[0])),
            ("--html", self.html.as_ref(), Kind::Page("replay")),
        ])?;
        if let Some(tick) = self.at.filter(|_| self.html.is_none()) {
            self.show_state(factory, Tick(tick))
        } else if !self.export.is_empty() {
            self.export(factory)
        } else {
            self.verify_all::<G, T, P>(factory)
        }
    }

    fn show_state<G: Game>(&self, factory: &Factory<G>, tick: Tick) -> anyhow::Result<Verdict> {
        let file = &self.files[0];
        let mut playback = open(factory, file)?;
        let is_there = playback.seek(tick);
        let report = playback.report();
        if !is_there {
            worst([&report])?;
            bail!(
                "{} has no tick {tick}: it ends at tick {}",
                name(file),
                playback.reader().tick()
            );
        }
        if playback.verified().is_none() {
            output::note(&report);
        }
        if let Some(state) = playback.snapshot(self.histories).with_context(|| name(file))? {
            if state.tick != tick {
                output::note(format_args!("This is the recorded state of tick {}.", state.tick));
            }
            print(&state, self.json)?;
        }
        worst([&report])
    }

    /// It ends early and quietly if its reader has had enough, as `head` has.
    fn export<G: Game>(&self, factory: &Factory<G>) -> anyhow::Result<Verdict> {
        let mut playback = open(factory, &self.files[0])?;
        let mut out = BufWriter::new(io::stdout().lock());
        let written = playback.export(&self.export, self.histories).try_for_each(|line| {
            writeln!(out, "{}", output::harmless(serde_json::to_string(&line)?))
        });
        match written.and_then(|()| out.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(Verdict::Fine),
            other => other?,
        }
        let report = playback.report();
        if report.status != Status::Verified {
            output::note(&report);
        }
        worst([&report])
    }

    /// One bad file does not keep the others from being verified.
    fn verify_all<G: Game, T: GameSummary<G>, P: Page<G>>(
        &self,
        factory: &Factory<G>,
    ) -> anyhow::Result<Verdict> {
        let progress = output::progress(self.files.len() as u64, "recordings");
        let mut entries = Vec::new();
        let mut has_crashed = false;
        for file in &self.files {
            let verify = || match Playback::open(factory, file) {
                Ok(playback) => {
                    let entry = self.verify::<G, T, P>(factory, file, playback)?;
                    if !self.json {
                        let summary = entry.summary.as_ref().map(|it| format!("\n\n{it}"));
                        let text = entry.report.to_string() + &summary.unwrap_or_default();
                        progress.suspend(|| output::print(text))?;
                    }
                    anyhow::Ok(entry)
                }
                Err(fault) => Ok(FileResult {
                    report: ReplayReport::unopened(factory, file, &fault),
                    summary: None,
                }),
            };
            match Fault::catch(verify) {
                Ok(entry) => entries.push(entry?),
                Err(fault) => {
                    progress.suspend(|| exec::tell(&fault, Some(file)))?;
                    has_crashed = true;
                }
            }
            progress.inc(1);
        }
        progress.finish_and_clear();
        if self.json {
            output::print_json(&json!({ "schema": 1, "recordings": entries }))?;
        }
        let verdict = worst(entries.iter().map(|entry| &entry.report))?;
        Ok(if has_crashed { Verdict::Mismatch } else { verdict })
    }

    fn verify<G: Game, T: GameSummary<G>, P: Page<G>>(
        &self,
        factory: &Factory<G>,
        file: &Path,
        mut playback: Playback<G>,
    ) -> anyhow::Result<FileResult<T>> {
        let mut summary = self.summary.then(|| Summary::new(&playback));
        // It plays the inputs on a game of its own, so it takes only those and the set-up.
        let mut writer = None;
        let unwritten = || self.out.as_deref().map(failed).unwrap_or_default();
        if let Some((out, replay)) = self.out.as_ref().zip(playback.replay()) {
            let options = replay.options().detail(self.record_detail || replay.header().detail);
            let file = Replacement::create(out).with_context(unwritten)?;
            writer =
                Some(Writer::new(factory, file, replay.setup(), &options).with_context(unwritten)?);
        }
        let page = self.html.as_deref().map(|path| P::start(path, &playback));
        let mut page = page.transpose()?.flatten();
        let timeline_path = self.html.as_deref().filter(|_| page.is_none());
        let timeline_page =
            timeline_path.map(|path| TimelinePage::create(path, &[file])).transpose()?;
        while playback.advance() {
            page.iter_mut().for_each(|page| page.add(&playback));
            summary.iter_mut().for_each(|summary| summary.add(&playback));
            if let Some((writer, replay)) = writer.as_mut().zip(playback.replay()) {
                writer.set_disconnected(replay.reader().disconnected());
                writer.play(replay.inputs()).with_context(unwritten)?;
            }
        }
        summary.iter_mut().for_each(|summary| summary.finish(&playback));
        let report = playback.report();
        let opens_at = self.at.map(Tick);
        if let Some(page) = page {
            let warning = page.finish(file, &playback, opens_at.unwrap_or_default())?;
            warning.into_iter().for_each(output::note);
        }
        if let Some(page) = timeline_page {
            let timeline = Timeline::of_replay(&playback, opens_at).with_context(|| name(file))?;
            page.write(&retick_web::REPLAY_OF_FIELDS, &timeline, opens_at)?;
        }
        let is_whole = playback.replay().is_some() && report.fault().is_none();
        // `--out` may be this file, and Windows does not replace one that is open.
        drop(playback);
        match (writer, &self.out) {
            // A part of a match must not pass for a whole one under a new name.
            (Some(writer), _) if is_whole => {
                writer.finish_stream().with_context(unwritten)?.commit().with_context(unwritten)?
            }
            (_, Some(out)) => output::note(format_args!(
                "{} was not written, as the recording could not be played to its end",
                name(out)
            )),
            (_, None) => {}
        }
        Ok(FileResult { report, summary })
    }
}

#[derive(Serialize)]
struct FileResult<T> {
    #[serde(flatten)]
    report: ReplayReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<Summary<T>>,
}

fn worst<'a>(
    reports: impl IntoIterator<Item = &'a ReplayReport> + Clone,
) -> anyhow::Result<Verdict> {
    let agrees = reports.clone().into_iter().all(|report| report.status == Status::Verified);
    verdict(agrees, reports.into_iter().filter_map(ReplayReport::fault))
}

/// A file that is not whole is an error.
pub(crate) fn verdict(
    agrees: bool,
    faults: impl Iterator<Item = String>,
) -> anyhow::Result<Verdict> {
    let faults: Vec<_> = faults.collect();
    ensure!(faults.is_empty(), faults.join("\n"));
    Ok(if agrees { Verdict::Fine } else { Verdict::Mismatch })
}

pub(crate) fn open<G: Game>(factory: &Factory<G>, file: &Path) -> anyhow::Result<Playback<G>> {
    Playback::open(factory, file).with_context(|| name(file))
}

pub(crate) fn print(report: &(impl Serialize + Display), json: bool) -> io::Result<()> {
    if json { output::print_json(report) } else { output::print(report) }
}

/// A file's name, safe to print.
fn name(file: &Path) -> String {
    printable(&file.to_string_lossy()).into_owned()
}

/// What to say in front of the cause when a file cannot be written.
pub fn failed(path: &Path) -> String {
    format!("cannot write {}", name(path))
}
