//! `retick replay`: resimulates recordings, and shows what is in them.

mod export;
mod html;
pub(super) mod playback;
pub(super) mod report;
mod state;
mod summary;

use super::{Verdict, output};
use anyhow::{Context, bail, ensure};
use export::Part;
use playback::Playback;
use report::{Report, Status};
use retick_core::Tick;
use retick_core::files::Replacement;
use retick_core::recording::Writer;
use retick_shooter::Shooter;
use serde_json::json;
use std::path::{Path, PathBuf};
use summary::Summary;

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
    /// The recordings (.rtk)
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// Write the recording anew from the resimulation
    #[arg(long, value_name = "FILE", conflicts_with_all = ["at", "export"])]
    out: Option<PathBuf>,

    /// With --out, also record the state after each system of each tick
    #[arg(long, requires = "out")]
    record_detail: bool,

    /// Write the match as one offline page that plays it in 3D
    #[arg(long, value_name = "FILE", conflicts_with_all = ["at", "export"])]
    html: Option<PathBuf>,

    /// Say what happened in the match
    #[arg(long, conflicts_with_all = ["at", "export"])]
    summary: bool,

    /// Print the state at a tick, going there from the keyframe before it
    #[arg(long, value_name = "TICK", group = "states")]
    at: Option<u32>,

    /// Print the match as JSON Lines: a list of its parts, or all of them
    #[arg(long, value_name = "PARTS", group = "states", value_delimiter = ',', num_args = 0..=1)]
    #[arg(default_missing_values = ["inputs", "states", "events"])]
    export: Vec<Part>,

    /// With --at or --export, show every entry of the histories in a state, not only the newest
    #[arg(long, requires = "states")]
    histories: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Verdict> {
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
        super::overwrite::refuse(
            &[("--out", self.out.as_ref()), ("--html", self.html.as_ref())],
            &[],
        )?;
        super::overwrite::refuse(&[("--html", self.html.as_ref())], &self.files)?;
        if let Some(tick) = self.at {
            state::print(&self.files[0], Tick(tick), self.histories, self.json)
        } else if !self.export.is_empty() {
            export::print(&self.files[0], &self.export, self.histories)
        } else {
            self.verify_all()
        }
    }

    /// One bad file does not keep the others from being verified.
    fn verify_all(&self) -> anyhow::Result<Verdict> {
        let progress = output::progress(self.files.len() as u64, "recordings");
        let mut reports = Vec::new();
        for file in &self.files {
            let report = match Playback::open(file) {
                Ok(playback) => self.verify(playback)?,
                Err(fault) => Report::unopened(file, &fault),
            };
            if !self.json && report.is_opened() {
                progress.suspend(|| output::print(&report))?;
            }
            progress.inc(1);
            reports.push(report);
        }
        progress.finish_and_clear();
        if self.json {
            output::print_json(&json!({ "schema": 1, "recordings": reports }))?;
        }
        verdict(&reports)
    }

    fn verify(&self, mut playback: Playback) -> anyhow::Result<Report> {
        let mut summary = self.summary.then(|| Summary::new(&playback));
        let mut anew = match &self.out {
            Some(out) => Anew::start(out, &playback, self.record_detail)?,
            None => None,
        };
        let page = self.html.as_deref().map(|path| html::Page::start(path, &playback));
        let mut page = page.transpose()?.flatten();
        while playback.advance() {
            page.iter_mut().for_each(|page| page.add(&playback));
            summary.iter_mut().for_each(|summary| summary.add(&playback));
            anew.iter_mut().try_for_each(|anew| anew.add(&playback))?;
        }
        let report = Report::of(&playback).with_summary(summary);
        match (page, &self.html) {
            (Some(page), _) => page.finish(&playback, &report)?.into_iter().for_each(output::note),
            (None, Some(path)) => output::note(format_args!(
                "{} was not written, as this build cannot play the recording",
                report::name(path)
            )),
            (None, None) => {}
        }
        match (anew, &self.out) {
            // A part of a match must not pass for a whole one under a new name.
            (Some(anew), _) if playback.replay().is_some() && playback.fault().is_none() => {
                anew.finish()?;
            }
            (_, Some(out)) => output::note(format_args!(
                "{} was not written, as the recording could not be played to its end",
                report::name(out)
            )),
            (_, None) => {}
        }
        Ok(report)
    }
}

/// The worst of the outcomes. A file that is not whole is an error.
fn verdict(reports: &[Report]) -> anyhow::Result<Verdict> {
    let faults: Vec<String> = reports.iter().filter_map(Report::fault_line).collect();
    if !faults.is_empty() {
        bail!(faults.join("\n"));
    }
    let agrees = reports.iter().all(|report| report.status == Status::Verified);
    Ok(if agrees { Verdict::Fine } else { Verdict::Mismatch })
}

/// The recording that `--out` writes. Its writer plays the inputs on a game of its own, so nothing
/// but the set-up and the inputs is taken from the old one.
struct Anew<'a> {
    path: &'a Path,
    writer: Writer<Shooter>,
}

impl<'a> Anew<'a> {
    fn start(path: &'a Path, playback: &Playback, detail: bool) -> anyhow::Result<Option<Self>> {
        let Some(replay) = playback.replay() else { return Ok(None) };
        let options = replay.header().options().detail(detail || replay.header().detail);
        let file = Replacement::create(path).with_context(|| Self::failed(path))?;
        let writer =
            Writer::new(file, replay.setup(), &options).with_context(|| Self::failed(path))?;
        Ok(Some(Anew { path, writer }))
    }

    fn add(&mut self, playback: &Playback) -> anyhow::Result<()> {
        let Some(replay) = playback.replay() else { return Ok(()) };
        self.writer.play(replay.inputs()).with_context(|| Self::failed(self.path))
    }

    fn finish(self) -> anyhow::Result<()> {
        self.writer.finish().with_context(|| Self::failed(self.path))
    }

    fn failed(path: &Path) -> String {
        format!("cannot write {}", report::name(path))
    }
}
