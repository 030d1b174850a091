//! A walk through a recording that goes as far as the file does, with a game or without one.

use retick_core::recording::{Header, Mismatch, ReadError, Reader, Replay, ReplayError};
use retick_core::{Game, Tick, Value, codec};
use retick_shooter::Shooter;
use std::path::{Path, PathBuf};

/// A recording at one of its ticks.
pub struct Playback {
    pub file: PathBuf,
    /// `None` only while it changes from one to the other.
    source: Option<Source>,
    fault: Option<ReadError>,
}

enum Source {
    Resimulated(Box<Replay<Shooter>>),
    /// This build cannot play it, for the reason given.
    Stored(Box<Reader>, String),
}

impl Playback {
    pub fn open(file: &Path) -> Result<Self, ReadError> {
        let reader = Reader::open(file)?;
        let source = match reader.header().new_game::<Shooter>() {
            Ok(_) => Source::Resimulated(Box::new(
                Replay::new(reader).expect("the same set-up has just been taken"),
            )),
            Err(cause) => Source::Stored(Box::new(reader), cause.to_string()),
        };
        Ok(Playback { file: file.to_owned(), source: Some(source), fault: None })
    }

    /// Takes a step, if the file has another.
    pub fn advance(&mut self) -> bool {
        let step = match self.source.as_mut().expect("there is a source") {
            Source::Resimulated(replay) => replay.advance(),
            Source::Stored(reader, _) => reader.advance().map_err(ReplayError::from),
        };
        self.settle(step)
    }

    /// Goes to a tick by way of a keyframe, if the file has that tick.
    pub fn seek(&mut self, tick: Tick) -> bool {
        let jump = match self.source.as_mut().expect("there is a source") {
            Source::Resimulated(replay) => replay.seek(tick),
            Source::Stored(reader, _) => {
                reader.seek_keyframe(tick).map(|()| true).map_err(ReplayError::from)
            }
        };
        self.settle(jump) && self.advance_to(tick)
    }

    /// Takes every step up to a tick, if the file has that tick.
    pub fn advance_to(&mut self, tick: Tick) -> bool {
        while self.reader().tick() < tick && self.advance() {}
        self.reader().tick() == tick
    }

    fn settle(&mut self, step: Result<bool, ReplayError>) -> bool {
        match step {
            Ok(moved) => moved,
            Err(ReplayError::Read(fault)) => {
                self.fault = Some(fault);
                false
            }
            Err(cause) => {
                self.source = self.source.take().map(|source| match source {
                    Source::Resimulated(replay) => {
                        Source::Stored(Box::new(replay.into_reader()), cause.to_string())
                    }
                    stored => stored,
                });
                true
            }
        }
    }

    fn source(&self) -> &Source {
        self.source.as_ref().expect("there is a source")
    }

    pub fn reader(&self) -> &Reader {
        match self.source() {
            Source::Resimulated(replay) => replay.reader(),
            Source::Stored(reader, _) => reader,
        }
    }

    pub fn header(&self) -> &Header {
        self.reader().header()
    }

    /// The resimulation, if this build can play the recording.
    pub fn replay(&self) -> Option<&Replay<Shooter>> {
        match self.source() {
            Source::Resimulated(replay) => Some(replay),
            Source::Stored(..) => None,
        }
    }

    /// The resimulation, as long as it is the recorded match.
    pub fn verified(&self) -> Option<&Replay<Shooter>> {
        self.replay().filter(|replay| replay.mismatch().is_none())
    }

    pub fn mismatch(&self) -> Option<&Mismatch> {
        self.replay()?.mismatch()
    }

    /// Why this build cannot play the recording.
    pub fn unplayable(&self) -> Option<&str> {
        match self.source() {
            Source::Resimulated(_) => None,
            Source::Stored(_, cause) => Some(cause),
        }
    }

    /// The cut or damage that ended the walk.
    pub fn fault(&self) -> Option<&ReadError> {
        self.fault.as_ref()
    }
}

/// The fields of an input whose layout is [known to be this build's](Header::has_inputs_of).
pub fn describe_input(bytes: &[u8]) -> Option<Value> {
    codec::from_bytes::<<Shooter as Game>::Input>(bytes).ok().map(|input| Value::of(&input))
}
