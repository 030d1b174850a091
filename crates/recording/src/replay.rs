//! Resimulating a recording with this build's game.

use super::kept::KeptState;
use super::trace::{Trace, TraceWriter};
use super::{Header, Keyframe, Mismatch, Options, Reader, ReplayError, outline};
use retick_core::{Factory, Game, Machine, Setup, State, StepContext, Tick, codec};
use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

/// Plays a recording's inputs, and checks each state against the recorded checksum.
///
/// A mismatch does not stop it: it plays on in its own way, and keeps the first.
///
/// ```no_run
/// # use retick_core::Game;
/// # use retick_recording::{Replay, ReplayError};
/// # fn show<G: Game>() -> Result<(), ReplayError> {
/// let mut replay = Replay::open(&G::factory(), "match.rtk".as_ref())?;
/// while replay.advance()? {
///     println!("{:?} led to tick {}: {:?}", replay.inputs(), replay.tick(), replay.events());
/// }
/// assert_eq!(replay.mismatch(), None);
/// # Ok(()) }
/// ```
pub struct Replay<G: Game, R = BufReader<File>> {
    pub(super) reader: Reader<R>,
    setup: Setup<G::Config>,
    /// Whether the recording was made under the rules of this build.
    has_same_rules: bool,
    game: G,
    first: G::State,
    /// The state before the last step, from which a step that went wrong is run again.
    previous: G::State,
    state: G::State,
    inputs: Vec<G::Input>,
    events: Vec<G::Event>,
    mismatch: Option<Mismatch>,
    /// This build's state at the mismatch, for a recording that goes on to hold its own.
    mismatched: Option<KeptState>,
}

impl<G: Game> Replay<G> {
    /// Opens a file or a pipe.
    pub fn open(factory: &Factory<G>, path: &Path) -> Result<Self, ReplayError> {
        Replay::new(factory, Reader::open(path)?)
    }
}

impl<G: Game, R: Read> Replay<G, R> {
    /// Builds the game of a recording, whatever rules it was made under.
    ///
    /// # Panics
    /// If `reader` has left tick 0.
    pub fn new(factory: &Factory<G>, reader: Reader<R>) -> Result<Self, ReplayError> {
        assert_eq!(reader.tick(), Tick(0), "a replay starts at the start");
        let setup = reader.header().setup(factory)?;
        let mut game = reader.header().new_game_to_verify(factory)?;
        let first = game.save();
        let mut replay = Replay {
            has_same_rules: reader.header().rules == factory.rules(),
            reader,
            setup,
            game,
            previous: first.clone(),
            state: first.clone(),
            first,
            inputs: Vec::new(),
            events: Vec::new(),
            mismatch: None,
            mismatched: None,
        };
        replay.verify();
        Ok(replay)
    }

    /// What the recording says of itself.
    pub fn header(&self) -> &Header {
        self.reader.header()
    }

    /// The set-up that the game was built from.
    pub fn setup(&self) -> &Setup<G::Config> {
        &self.setup
    }

    /// The options that record this match as it was recorded.
    pub fn options(&self) -> Options {
        self.header().options(&self.setup.config)
    }

    /// The game, as it is at this tick.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// What the recording holds for this tick.
    pub fn reader(&self) -> &Reader<R> {
        &self.reader
    }

    /// Gives up on resimulating, to read on without a game.
    pub fn into_reader(self) -> Reader<R> {
        self.reader
    }

    /// The tick of [`Replay::state`].
    pub fn tick(&self) -> Tick {
        self.reader.tick()
    }

    /// The resimulated state.
    pub fn state(&self) -> &G::State {
        &self.state
    }

    /// The inputs of the step just taken, which are those of the tick before.
    pub fn inputs(&self) -> &[G::Input] {
        &self.inputs
    }

    /// The resimulated events of the step just taken.
    pub fn events(&self) -> &[G::Event] {
        &self.events
    }

    /// The first disagreement so far. On the left is the recording, and on the right this build.
    pub fn mismatch(&self) -> Option<&Mismatch> {
        self.mismatch.as_ref()
    }

    /// Takes one step, or returns false at the end of a whole recording. After
    /// [`ReplayError::Unplayable`] only the [reader](Replay::into_reader) is of any use.
    pub fn advance(&mut self) -> Result<bool, ReplayError> {
        let advanced = self.reader.advance();
        if let (Some(mismatch), Some(own)) = (&mut self.mismatch, &self.mismatched)
            && let Some(recorded) = self.reader.kept.iter().find_map(|kept| kept.state(own.tick))
        {
            mismatch.explain_by_states(&recorded, own);
        }
        if !advanced? {
            return Ok(false);
        }
        self.inputs.clear();
        for bytes in self.reader.inputs() {
            self.inputs.push(codec::from_bytes(bytes).map_err(|cause| {
                let tick = self.reader.tick().back(1);
                ReplayError::Unplayable(format!(
                    "this build cannot read its inputs of tick {tick}: {cause}"
                ))
            })?);
        }
        self.events.clear();
        let machine = Machine::default().with_disconnected(self.reader.disconnected());
        self.game.step_with(&self.inputs, StepContext::new(&mut self.events).on(machine));
        std::mem::swap(&mut self.previous, &mut self.state);
        self.game.save_into(&mut self.state);
        self.verify();
        Ok(true)
    }

    /// The checksum of the present state, of the kind that the file has.
    pub(super) fn checksum(&self) -> u64 {
        let own = self.header().is_log.then(|| self.game.own_checksum(&self.state)).flatten();
        own.map_or_else(|| self.state.checksum(), |own| own as u64)
    }

    fn verify(&mut self) {
        let tick = self.tick();
        if self.mismatch.is_none() {
            let checksums = [self.reader.checksum(), self.checksum()];
            if checksums[0] == checksums[1] {
                return;
            }
            let mut mismatch = Mismatch::new(self.header(), tick, checksums);
            self.retrace(&mut mismatch);
            self.mismatch = Some(mismatch);
            let checksum = checksums[1];
            let outline = outline(&self.state);
            self.mismatched = Some(KeptState { tick, checksum, outline });
        }
        if let Some(mismatch) = self.mismatch.as_mut().filter(|it| it.lacks_fields())
            && let Some(recorded) = self.reader.keyframe()
        {
            let own = Keyframe::of(&self.state);
            mismatch.explain_by_keyframes(tick, [recorded, &own], Some(&self.game));
        }
    }

    /// Runs the last step again, system by system, if the recording has the same to set it against.
    fn retrace(&mut self, mismatch: &mut Mismatch) {
        let Some(recorded) = self.reader.trace() else { return };
        self.game.load(&self.previous);
        let machine = Machine::default().with_disconnected(self.reader.disconnected());
        let mut systems = Vec::new();
        self.game.step_with(
            &self.inputs,
            StepContext::new(&mut Vec::new()).on(machine).traced(&mut systems),
        );
        self.game.load(&self.state);
        let mut own = TraceWriter::default();
        if own.push(&systems, &self.state).is_ok() {
            mismatch.explain_by_traces(recorded, Trace { bytes: &own.tree.out, step: 0 });
        }
    }
}

impl<G: Game, R: Read + Seek> Replay<G, R> {
    /// Goes to `tick`, or returns false at the end if the recording is shorter.
    ///
    /// It starts from the keyframe before that tick, and so verifies only the steps from there. A
    /// keyframe that this build could not have written is of no use, and it starts from tick 0.
    pub fn seek(&mut self, tick: Tick) -> Result<bool, ReplayError> {
        self.reader.seek_keyframe(tick.back(1))?;
        self.state = match self.recorded_state() {
            Some(state) => state,
            None => {
                self.reader.seek_keyframe(Tick(0))?;
                self.first.clone()
            }
        };
        self.game.load(&self.state);
        self.inputs.clear();
        self.events.clear();
        self.mismatch = None;
        self.verify();
        while self.tick() < tick {
            if !self.advance()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn recorded_state(&self) -> Option<G::State> {
        if self.tick() == Tick(0) || !self.has_same_rules {
            return None;
        }
        let keyframe = self.reader.keyframe()?;
        let state = self.game.decode(&keyframe.bytes).ok()?;
        (Keyframe::of(&state) == *keyframe && self.game.check(&state).is_ok()).then_some(state)
    }
}
