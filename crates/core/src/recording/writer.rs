//! Writing a recording as the match goes on.

use super::chunk::{Kind, Sink};
use super::ticks::TicksWriter;
use super::{Header, Keyframe, Options, WriteError};
use crate::files::Replacement;
use crate::{Game, Setup, State, Tick};
use std::io::Write;
use std::path::Path;

const CHUNKS_PER_KEYFRAME: u32 = 2;

/// Records a match, one confirmed tick at a time.
///
/// It steps a game of its own to learn each tick's events and detail, so a caller needs to keep
/// neither, and every machine of a match writes the same bytes. After an error it takes no more.
pub struct Writer<G: Game, W: Write = Replacement> {
    sink: Sink<W>,
    header: Header,
    game: G,
    state: G::State,
    events: Vec<G::Event>,
    tick: Tick,
    keyframe_tick: Tick,
    chunk: TicksWriter,
    has_failed: bool,
}

impl<G: Game> Writer<G> {
    /// Starts a recording at `path`.
    ///
    /// Until [`Writer::finish`], `match.rtk` is written as `match.partial.rtk`. A writer that is
    /// killed, fails or is dropped leaves that file, which replays up to its last whole chunk, and
    /// does not touch an older `match.rtk`.
    pub fn create(
        path: &Path,
        setup: &Setup<G::Config>,
        options: &Options,
    ) -> Result<Self, WriteError> {
        Writer::new(Replacement::create(path)?.keeping_draft(), setup, options)
    }

    /// Ends the recording, and gives the file its name.
    pub fn finish(self) -> Result<(), WriteError> {
        Ok(self.finish_stream()?.commit()?)
    }
}

impl<G: Game, W: Write> Writer<G, W> {
    /// Starts a recording in any stream.
    pub fn new(out: W, setup: &Setup<G::Config>, options: &Options) -> Result<Self, WriteError> {
        let mut game = G::new(setup).map_err(|cause| WriteError::Unfit(cause.to_string()))?;
        let header = Header::new::<G>(setup, options);
        let content = header.to_bytes()?;
        let mut sink = Sink::new(out)?;
        sink.write(Kind::Header, Tick(0), &content)?;
        let mut writer = Writer {
            sink,
            header,
            state: game.save(),
            game,
            events: Vec::new(),
            tick: Tick(0),
            keyframe_tick: Tick(0),
            chunk: TicksWriter::default(),
            has_failed: false,
        };
        writer.write_keyframe()?;
        Ok(writer)
    }

    /// Records a step that the authority ran: its inputs, the `state` after it, and that state's
    /// checksum if it is at hand. The state is recorded as it is, right or wrong.
    pub fn push(
        &mut self,
        inputs: &[G::Input],
        state: &G::State,
        checksum: Option<u64>,
    ) -> Result<(), WriteError> {
        let checksum = checksum.unwrap_or_else(|| state.checksum());
        self.guarded(|writer| writer.step(inputs, Some((state, checksum))))
    }

    /// Runs a step on the writer's own game, and records it.
    pub fn play(&mut self, inputs: &[G::Input]) -> Result<(), WriteError> {
        self.guarded(|writer| writer.step(inputs, None))
    }

    /// How many steps have been recorded.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The state after the last step.
    pub fn state(&self) -> &G::State {
        &self.state
    }

    /// The events of the last step.
    pub fn events(&self) -> &[G::Event] {
        &self.events
    }

    /// Ends the recording, and hands back the stream.
    pub fn finish_stream(mut self) -> Result<W, WriteError> {
        self.guarded(|writer| {
            writer.write_ticks()?;
            if writer.keyframe_tick != writer.tick {
                writer.write_keyframe()?;
            }
            writer.sink.write(Kind::End, writer.tick, &[])
        })?;
        Ok(self.sink.into_inner())
    }

    /// A failure leaves half a step or half a chunk, after which nothing may pass as whole.
    fn guarded(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<(), WriteError>,
    ) -> Result<(), WriteError> {
        if self.has_failed {
            return Err(std::io::Error::other("an earlier write has failed").into());
        }
        write(self).inspect_err(|_| self.has_failed = true)
    }

    fn step(
        &mut self,
        inputs: &[G::Input],
        authority: Option<(&G::State, u64)>,
    ) -> Result<(), WriteError> {
        let players = self.header.players;
        if inputs.len() != usize::from(players) {
            return Err(WriteError::Unfit(format!(
                "{} inputs for {players} players",
                inputs.len()
            )));
        }
        if self.tick == Tick(u32::MAX) {
            return Err(WriteError::Unfit(format!("it has more than {} ticks", self.tick)));
        }
        self.events.clear();
        let mut systems = Vec::new();
        if self.header.detail {
            systems = self.game.step_traced(inputs, &mut self.events);
        } else {
            self.game.step(inputs, &mut self.events);
        }
        self.game.save_into(&mut self.state);
        let mut checksum = self.state.checksum();
        if let Some((state, theirs)) = authority.filter(|(_, theirs)| *theirs != checksum) {
            self.game.load(state);
            self.state.clone_from(state);
            checksum = theirs;
        }
        self.tick = self.tick + 1;

        inputs.iter().try_for_each(|input| self.chunk.inputs.push(input))?;
        self.chunk.checksums.push(checksum);
        self.chunk.push_events(&self.events)?;
        if self.header.detail {
            self.chunk.traces.push(&systems, &self.state)?;
        }
        if self.tick.0.is_multiple_of(self.header.chunk_ticks) || self.chunk.is_heavy() {
            self.write_ticks()?;
        }
        if self.tick.0.is_multiple_of(self.header.chunk_ticks * CHUNKS_PER_KEYFRAME) {
            self.write_keyframe()?;
        }
        Ok(())
    }

    fn write_ticks(&mut self) -> Result<(), WriteError> {
        let chunk = std::mem::take(&mut self.chunk);
        let first = self.tick.back(chunk.checksums.len() as u32);
        if first == self.tick {
            return Ok(());
        }
        self.sink.write(Kind::Ticks, first, &chunk.into_bytes(self.header.players))
    }

    fn write_keyframe(&mut self) -> Result<(), WriteError> {
        self.keyframe_tick = self.tick;
        self.sink.write(Kind::Keyframe, self.tick, &Keyframe::of(&self.state).to_bytes()?)
    }
}
