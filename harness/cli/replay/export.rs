//! `--export`: a match as JSON Lines.

use super::playback::{Playback, describe_input};
use super::report::{self, About, Report, Status};
use super::state::Shown;
use crate::cli::{Verdict, output};
use anyhow::Context;
use retick_core::{PlayerId, Tick, Value};
use retick_shooter::Shooter;
use serde::Serialize;
use std::io::{self, BufWriter, Write};
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    Inputs,
    States,
    Events,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line<'a> {
    Header {
        schema: u32,
        #[serde(flatten)]
        about: About,
        config: &'a Value,
        input_layout: &'a Value,
    },
    Input {
        tick: Tick,
        player: PlayerId,
        bytes: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        input: Option<Value>,
        /// In place of `input`, where the bytes are of a layout that this build does not have.
        #[serde(skip_serializing_if = "Option::is_none")]
        raw_input: Option<Value>,
    },
    Event {
        tick: Tick,
        event: &'a Value,
    },
    State(Shown),
    End(&'a Report),
}

/// It ends early and quietly if its reader has had enough, as `head` has.
pub fn print(file: &Path, parts: &[Part], histories: bool) -> anyhow::Result<Verdict> {
    let is_closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match print_all(file, parts, histories) {
        Err(error) if error.downcast_ref().is_some_and(is_closed) => Ok(Verdict::Fine),
        other => other,
    }
}

fn print_all(file: &Path, parts: &[Part], histories: bool) -> anyhow::Result<Verdict> {
    let mut playback = Playback::open(file).with_context(|| report::name(file))?;
    let mut out = BufWriter::new(io::stdout().lock());
    let mut write = |line: Line<'_>| -> io::Result<()> {
        serde_json::to_writer(&mut out, &line)?;
        out.write_all(b"\n")
    };
    let header = playback.header();
    let knows_inputs = header.has_inputs_of::<Shooter>();
    let (config, input_layout) = (&header.config, &header.input_layout);
    write(Line::Header { schema: 1, about: About::of(header), config, input_layout })?;
    loop {
        let reader = playback.reader();
        let tick = reader.tick().back(1);
        if parts.contains(&Part::Inputs) {
            for (player, bytes) in PlayerId::all(reader.header().players).zip(reader.inputs()) {
                let input = describe_input(bytes).filter(|_| knows_inputs);
                let raw_input = if knows_inputs { None } else { reader.header().raw_input(bytes) };
                write(Line::Input { tick, player, bytes: report::hex(bytes), input, raw_input })?;
            }
        }
        if parts.contains(&Part::Events) {
            reader.events().iter().try_for_each(|event| write(Line::Event { tick, event }))?;
        }
        if parts.contains(&Part::States)
            && let Some(state) = Shown::of(&playback, histories)
        {
            write(Line::State(state))?;
        }
        if !playback.advance() {
            break;
        }
    }
    let report = Report::of(&playback);
    write(Line::End(&report))?;
    out.flush()?;
    if report.status != Status::Verified {
        output::note(&report);
    }
    super::verdict(&[report])
}
