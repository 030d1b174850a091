//! `retick diff`: the first tick at which two recordings differ, and why.

use super::replay::playback::{Playback, describe_input};
use super::replay::report::{self, About, Fault, MismatchReport};
use super::{Verdict, output};
use anyhow::{Context, bail};
use retick_core::recording::{self, Parting, Reader, Side};
use retick_core::{Difference, PlayerId, Tick, Value};
use retick_shooter::Shooter;
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  retick diff mine.rtk theirs.rtk            Where, and why, two machines parted
  retick diff before.rtk after.rtk --json    The same for a script

With recordings made with --record-detail, it also names the system that wrote the difference.

Exit codes: 0 the same match, 1 they differ, 2 a file is cut short, damaged or not a recording.";

/// Find the first tick at which two recordings differ, and the cause
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A recording (.rtk)
    a: PathBuf,

    /// Another
    b: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Cause {
    Setup,
    Input,
    State,
    Length,
}

#[derive(Serialize)]
struct Report {
    schema: u32,
    same: bool,
    cause: Option<Cause>,
    /// The first tick that differs, or the last that both have.
    tick: Option<Tick>,
    setup: Vec<Difference>,
    inputs: Vec<Difference>,
    state: Option<MismatchReport>,
    a: Recording,
    b: Recording,
}

#[derive(Serialize)]
struct Recording {
    file: String,
    #[serde(flatten)]
    about: About,
    ticks: Tick,
    fault: Option<Fault>,
    /// Where the cause is state: whether this build comes to this side's state.
    build_agrees: Option<bool>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Verdict> {
        let report = self.compare()?;
        if self.json {
            output::print_json(&report)?;
        } else {
            output::print(&report)?;
        }
        let fault = |side: &Recording| Some(side.fault.as_ref()?.line(&side.file));
        let faults: Vec<_> = [&report.a, &report.b].into_iter().filter_map(fault).collect();
        if !faults.is_empty() {
            bail!(faults.join("\n"));
        }
        Ok(if report.same { Verdict::Fine } else { Verdict::Mismatch })
    }

    fn compare(&self) -> anyhow::Result<Report> {
        let open = |file: &Path| Reader::open(file).with_context(|| report::name(file));
        let (a, b) = (open(&self.a)?, open(&self.b)?);
        let (about_a, about_b) = (About::of(a.header()), About::of(b.header()));
        let knows_inputs = [&a, &b].iter().all(|it| it.header().has_inputs_of::<Shooter>());
        let found = recording::compare::<Shooter>(a, b);

        let (mut inputs, mut state) = (Vec::new(), None);
        let parting = found.parting.as_ref().map(|parting| match parting {
            Parting::Input { tick, inputs: differing } => {
                inputs = input_fields(differing, knows_inputs);
                (Cause::Input, *tick)
            }
            Parting::State(mismatch) => {
                state = Some(MismatchReport::of(mismatch));
                (Cause::State, mismatch.tick)
            }
            Parting::Length { tick, .. } => (Cause::Length, *tick),
        });
        let (cause, tick) = parting.unzip();
        let cause = if found.setup.is_empty() { cause } else { Some(Cause::Setup) };
        let recording = |side: Side, file: &Path, about| Recording {
            file: file.display().to_string(),
            about,
            ticks: found.last_ticks[side as usize],
            fault: found.faults[side as usize].as_ref().map(Fault::of),
            build_agrees: tick
                .filter(|_| cause == Some(Cause::State))
                .and_then(|tick| build_agrees(file, tick)),
        };
        let (a, b) =
            (recording(Side::Left, &self.a, about_a), recording(Side::Right, &self.b, about_b));
        let same = cause.is_none() && found.faults.iter().all(Option::is_none);
        Ok(Report { schema: 1, same, cause, tick, setup: found.setup, inputs, state, a, b })
    }
}

/// The differences by name where this build knows the inputs' layout, and else as bytes.
fn input_fields(inputs: &[(PlayerId, [Vec<u8>; 2])], knows_inputs: bool) -> Vec<Difference> {
    let fields = |(player, sides): &(PlayerId, [Vec<u8>; 2])| {
        let described = sides.each_ref().map(|bytes| describe_input(bytes));
        let sides = match described {
            [Some(a), Some(b)] if knows_inputs && a != b => [a, b],
            _ => sides.each_ref().map(|bytes| Value::Text(report::hex(bytes))),
        };
        let [a, b] = sides.map(|input| Value::Record(vec![(player.to_string(), input)]));
        a.diff(&b)
    };
    inputs.iter().flat_map(fields).collect()
}

/// A pipe cannot be read twice, so there is no answer for one.
fn build_agrees(file: &Path, tick: Tick) -> Option<bool> {
    let mut playback = file.is_file().then(|| Playback::open(file))?.ok()?;
    playback.seek(tick).then_some(playback.replay()?.mismatch().is_none())
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = |tick| self.a.about.time(tick);
        for (letter, side) in [("A", &self.a), ("B", &self.b)] {
            let whole = if side.fault.is_some() { ", not whole" } else { "" };
            writeln!(
                f,
                "{letter}: {}, {} ticks{whole}",
                report::name(side.file.as_ref()),
                side.ticks
            )?;
        }
        if !self.setup.is_empty() {
            write!(f, "The set-ups differ.\n  A vs B:")?;
            report::list_fields(f, &self.setup)?;
            writeln!(f)?;
        }
        match (self.tick, &self.state) {
            (None, _) => {
                write!(f, "Inputs and states are the same up to tick {}.", time(self.a.ticks))?
            }
            (Some(tick), Some(state)) => {
                let after = if tick == Tick(0) { "" } else { ", after the same inputs" };
                write!(f, "The states differ from tick {}{after}.", time(tick))?;
                state.explain(f, "A vs B")?;
            }
            (Some(tick), None) if self.inputs.is_empty() => {
                let shorter = if self.a.ticks < self.b.ticks { "A" } else { "B" };
                let tick = time(tick);
                write!(
                    f,
                    "Inputs and states are the same up to tick {tick}, where {shorter} ends."
                )?;
            }
            (Some(tick), None) => {
                write!(
                    f,
                    "The inputs differ at tick {}, in the same state.\n  A vs B:",
                    time(tick)
                )?;
                report::list_fields(f, &self.inputs)?;
            }
        }
        match (self.a.build_agrees, self.b.build_agrees) {
            (Some(true), _) => write!(f, "\nThis build plays that tick as A does."),
            (_, Some(true)) => write!(f, "\nThis build plays that tick as B does."),
            (Some(false), Some(false)) => write!(f, "\nThis build agrees with neither."),
            _ => Ok(()),
        }
    }
}
