//! `retick diff`: the first tick at which two recordings differ, and why.

use crate::Verdict;
use crate::overwrite::{Guard, Kind};
use crate::replay::{TimelinePage, open, print, verdict};
use retick_core::{Factory, Game, Tick};
use retick_recording::Timeline;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  retick diff mine.rtk theirs.rtk                     Where, and why, two machines parted
  retick diff alice.rtk bob.rtk --html desync.html    See it in a browser
  retick diff before.rtk after.rtk --json             The same for a script

With recordings made with --record-detail, it also names the system that wrote the difference.

Exit codes: 0 the same match, 1 they differ, 2 a file is cut short, damaged or not a recording.";

/// Find the first tick at which two recordings differ, and the cause
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A recording (.rtk) or an input log (.rtlog)
    a: PathBuf,

    /// Another
    b: PathBuf,

    /// Write one offline page with the inputs, checksums and states of both over time
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Open the page at this tick, and hold most around it [default: the first that differs]
    #[arg(long, value_name = "TICK", requires = "html")]
    at: Option<u32>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    guard: Guard,
}

impl Args {
    /// Compares the two recordings, with the game of `factory` as the judge of their states.
    pub fn run<G: Game>(self, factory: &Factory<G>) -> anyhow::Result<Verdict> {
        self.guard.check(&[("--html", self.html.as_ref(), Kind::Page("diff"))])?;
        let a = open(factory, &self.a)?;
        let b = open(factory, &self.b)?;
        anyhow::ensure!(
            a.reader().header().is_log == b.reader().header().is_log,
            "{} and {}: an input log and a recording have checksums of different kinds. Check each \
             with `replay`, or make a recording of the log with `replay --out`",
            self.a.display(),
            self.b.display()
        );
        let files = [&*self.a, &*self.b];
        let page =
            self.html.as_deref().map(|path| TimelinePage::create(path, &files)).transpose()?;
        let report = a.diff(b);
        print(&report, self.json)?;
        if let Some(page) = page {
            let opens_at = self.at.map(Tick);
            let timeline = Timeline::of_diff(factory, files, &report, opens_at)?;
            page.write(&retick_web::DIFF, &timeline, opens_at)?;
        }
        verdict(report.same, report.faults())
    }
}
