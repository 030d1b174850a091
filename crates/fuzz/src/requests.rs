//! The trait for a game that handles ggrs's requests itself, and the adapter that makes a [`Game`]
//! of it.

use crate::adapter::{Told, no_decode, shared_items, target, with_status};
use crate::{Fuzzer, GgrsInput, Start, Target};
use ggrs::{Config, Frame, GameStateCell, GgrsRequest, InputPredictor};
use retick_core::codec::DecodeError;
use retick_core::{
    Encoder, Game, Machine, Request, Requester, Requests, Saved, SetupError, State, StepContext,
    Value,
};
use std::borrow::Borrow;
use std::ops::ControlFlow;

/// The `NAME` of a game that sets none.
const UNNAMED: &str = "ggrs";

type InputOf<T> = <<T as GgrsGame>::Config as Config>::Input;
type SaveOf<T> = <<T as GgrsGame>::Config as Config>::State;

/// A game that is handed real [`GgrsRequest`]s, so that the code that ships is the code under test:
/// its save, its load, and the checksum that it puts in the cell.
///
/// ```
/// use retick_fuzz::ggrs::{self, GgrsRequest};
/// use retick_fuzz::{ByDebug, Fuzzer, GgrsGame, Options, Start};
///
/// #[derive(Clone, Debug, Default)]
/// struct Tug(i32);
///
/// impl ggrs::Config for Tug {
///     type Input = bool;
///     type InputPredictor = ggrs::PredictRepeatLast;
///     type State = Tug;
///     type Address = usize;
/// }
///
/// impl GgrsGame for Tug {
///     type Config = Tug;
///     type State = ByDebug<Tug>;
///
///     fn new(_: &Start) -> Self {
///         Tug(0)
///     }
///     fn handle(&mut self, requests: Vec<GgrsRequest<Tug>>) {
///         for request in requests {
///             match request {
///                 GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, Some(self.clone()), None),
///                 GgrsRequest::LoadGameState { cell, .. } => drop(cell.load()), // It is not kept.
///                 GgrsRequest::AdvanceFrame { inputs } => self.0 += i32::from(inputs[0].0),
///             }
///         }
///     }
/// }
///
/// assert!(Fuzzer::of_ggrs::<Tug>().run(&Options::default())?.failure.is_some());
/// # Ok::<(), retick_fuzz::Error>(())
/// ```
pub trait GgrsGame: Sized + 'static {
    /// The game's `ggrs::Config`. The default of its input is doing nothing.
    type Config: Config<Input: Send + Sync, State: Clone>;
    /// The `State` of that config if it is `Serialize`, or else that in a
    /// [`ByDebug`](crate::ByDebug) or [`ByHash`](crate::ByHash).
    type State: State + From<SaveOf<Self>> + Borrow<SaveOf<Self>>;

    shared_items!(name: UNNAMED, input: GgrsInput<InputOf<Self>>, game: (&self), game_mut: (&mut self));

    /// The game before its first frame.
    fn new(start: &Start) -> Self;

    /// What the game does with the result of `advance_frame`. A rollback comes as one list, from its
    /// load to the advance of the new frame.
    fn handle(&mut self, requests: Vec<GgrsRequest<Self::Config>>);

    /// [`Self::set_locals`] for a game that keeps one local handle. It gets the first, and is not
    /// called for a spectator.
    fn set_local(&mut self, _handle: usize) {}

    /// For a state that is also `Deserialize`, return it with its frame, or with 0 if it counts
    /// none: `Some(from_bytes(bytes).map(|state: State| (state.frame, state)))`. Without it, the
    /// oracles that send a state as bytes are skipped.
    fn decode(_bytes: &[u8]) -> Option<Result<(Frame, Self::State), DecodeError>> {
        None
    }
}

/// What a [`GgrsGame`] put in a cell. Its bytes, checksum and fields are those of `state` alone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Save<S> {
    /// The frame that it was saved for.
    pub frame: Frame,
    /// The game's state.
    pub state: S,
}

impl<S: State> State for Save<S> {
    fn encode(&self, encoder: &mut Encoder<'_>) {
        self.state.encode(encoder);
    }

    fn describe(&self) -> Value {
        self.state.describe()
    }

    fn fingerprint(&self) -> u64 {
        self.state.fingerprint()
    }
}

/// The [`Game`] that a [`GgrsGame`] is.
pub struct Ggrs<T: GgrsGame> {
    game: T,
    frame: Frame,
    told: Told,
    last_saved: GameStateCell<SaveOf<T>>,
}

impl<T: GgrsGame> Ggrs<T> {
    /// How [`Fuzzer::of_ggrs`] fuzzes the game.
    pub fn target() -> Target<Self> {
        target!(T, std::convert::identity, UNNAMED)
    }

    /// The game itself.
    pub fn game(&self) -> &T {
        &self.game
    }

    fn tell(&mut self, machine: Machine, seats: usize) {
        if let Some(handles) = self.told.new_locals(machine, seats) {
            self.game.set_locals(handles);
            handles.first().into_iter().for_each(|first| self.game.set_local(*first));
        }
        if let Some(seed) = self.told.new_settings(machine) {
            self.game.set_settings(seed);
        }
    }

    fn advance_request(
        &mut self,
        machine: Machine,
        inputs: &[GgrsInput<InputOf<T>>],
    ) -> GgrsRequest<T::Config> {
        self.frame += 1;
        GgrsRequest::AdvanceFrame { inputs: with_status(machine, inputs).collect() }
    }

    /// Its cell becomes `last_saved`.
    fn save_request(&mut self) -> GgrsRequest<T::Config> {
        self.last_saved = GameStateCell::default();
        GgrsRequest::SaveGameState { cell: self.last_saved.clone(), frame: self.frame }
    }

    fn load_request(&mut self, Save { frame, state }: &Save<T::State>) -> GgrsRequest<T::Config> {
        let state: &SaveOf<T> = state.borrow();
        let cell = GameStateCell::default();
        cell.save(*frame, Some(state.clone()), None);
        self.frame = *frame;
        GgrsRequest::LoadGameState { cell, frame: *frame }
    }

    fn read_cell(cell: &GameStateCell<SaveOf<T>>, frame: Frame) -> Save<T::State> {
        let state = cell.load().expect("the game put no state in the cell to compare");
        Save { frame, state: state.into() }
    }

    /// Hands the game the requests of `frame` in one list, and `requester` the saves.
    fn handle_frame(
        &mut self,
        frame: PendingFrame<T::Config>,
        requester: &mut dyn Requester<Save<T::State>, ()>,
    ) -> ControlFlow<()> {
        if let Some((place, machine, seats)) = frame.last_advance {
            requester.begin(place);
            self.tell(machine, seats);
        }
        if !frame.requests.is_empty() {
            self.game.handle(frame.requests);
        }
        for PendingSave { place, wants_checksum, saved } in frame.saves {
            let own_checksum = wants_checksum.then(|| checksum_in(&saved.state.0)).flatten();
            let saved = saved.map(|(cell, frame)| Self::read_cell(&cell, frame));
            requester.saved(place, Saved { own_checksum, ..saved })?;
        }
        ControlFlow::Continue(())
    }
}

/// The requests of a frame that the game has not got yet.
struct PendingFrame<C: Config> {
    requests: Vec<GgrsRequest<C>>,
    saves: Vec<PendingSave<C::State>>,
    /// Its place in the whole list, its machine, and how many seats there are.
    last_advance: Option<(usize, Machine, usize)>,
}

impl<C: Config> Default for PendingFrame<C> {
    fn default() -> Self {
        PendingFrame { requests: Vec::new(), saves: Vec::new(), last_advance: None }
    }
}

struct PendingSave<S> {
    place: usize,
    wants_checksum: bool,
    /// With the cell that the game will fill, and its frame.
    saved: Saved<(GameStateCell<S>, Frame)>,
}

impl<T: GgrsGame> Game for Ggrs<T> {
    const NAME: &'static str = T::NAME;
    const RULES: u32 = T::RULES;

    type Config = ();
    type Input = GgrsInput<InputOf<T>>;
    type State = Save<T::State>;
    type Event = ();

    fn new(start: &Start) -> Result<Self, SetupError> {
        ensure_checksums_are_read(checksum_in)?;
        Ok(Ggrs {
            game: T::new(start),
            frame: 0,
            told: Told::default(),
            last_saved: Default::default(),
        })
    }

    fn step(&mut self, inputs: &[Self::Input], events: &mut Vec<()>) {
        self.step_with(inputs, StepContext::new(events));
    }

    fn step_with(&mut self, inputs: &[Self::Input], context: StepContext<'_, (), Self::State>) {
        self.tell(context.machine, inputs.len());
        let request = self.advance_request(context.machine, inputs);
        self.game.handle(vec![request]);
    }

    fn fulfil(
        &mut self,
        requests: &Requests<Self::Input>,
        requester: &mut dyn Requester<Self::State, ()>,
    ) {
        let mut frame = PendingFrame::default();
        for (place, request) in requests.iter().enumerate() {
            if frame.requests.is_empty() {
                requester.begin(place);
            }
            let draws = match request {
                Request::Advance { inputs, machine, .. } => {
                    frame.requests.push(self.advance_request(machine, inputs));
                    frame.last_advance = Some((place, machine, inputs.len()));
                    continue;
                }
                Request::Load { cell } => {
                    frame.requests.push(self.load_request(requester.cell(cell)));
                    continue;
                }
                Request::Save { wanted, .. } => {
                    frame.requests.push(self.save_request());
                    let mut saved = Saved::new((self.last_saved.clone(), self.frame));
                    // These are only wanted at the start of a frame, where the game is now.
                    saved.broken = wanted.check.then(|| self.game.check().err()).flatten();
                    if wanted.activity {
                        self.game.activity(&mut saved.activity);
                    }
                    let is_sound = saved.broken.is_none();
                    let wants_checksum = wanted.own_checksum;
                    frame.saves.push(PendingSave { place, wants_checksum, saved });
                    if is_sound {
                        continue;
                    }
                    // A step from a broken state could panic, and hide what is broken.
                    0
                }
                Request::EndFrame { draws } => draws,
            };
            if self.handle_frame(std::mem::take(&mut frame), requester).is_break() {
                return;
            }
            (0..draws).for_each(|_| self.game.between_frames());
        }
        let _ = self.handle_frame(frame, requester);
    }

    fn between_frames(&mut self) {
        self.game.between_frames();
    }

    fn predict(previous: Self::Input) -> Self::Input {
        GgrsInput(<T::Config as Config>::InputPredictor::predict(previous.0))
    }

    fn save(&mut self) -> Self::State {
        let request = self.save_request();
        self.game.handle(vec![request]);
        Self::read_cell(&self.last_saved, self.frame)
    }

    fn load(&mut self, state: &Self::State) {
        let request = self.load_request(state);
        self.game.handle(vec![request]);
    }

    fn decode(&self, bytes: &[u8]) -> Result<Self::State, DecodeError> {
        let (frame, state) = T::decode(bytes).ok_or_else(no_decode)??;
        Ok(Save { frame, state })
    }

    fn check(&self, _: &Self::State) -> Result<(), String> {
        self.game.check()
    }

    fn own_checksum(&self, _: &Self::State) -> Option<u128> {
        checksum_in(&self.last_saved)
    }

    fn activity(&self, _: &Self::State, active: &mut Vec<&'static str>) {
        self.game.activity(active);
    }
}

/// The checksum that a game has put in a cell. ggrs has no accessor for it, and shows it only in the
/// cell's `Debug` text.
fn checksum_in<S>(cell: &GameStateCell<S>) -> Option<u128> {
    let text = format!("{cell:?}");
    let (_, rest) = text.split_once("checksum: Some(")?;
    let (digits, _) = rest.split_once(')')?;
    digits.parse().ok()
}

/// Tries `read` on a cell with a known checksum. If ggrs changed its `Debug` text, every game would
/// otherwise seem to have no checksum, and a wrong one would pass.
fn ensure_checksums_are_read(
    read: fn(&GameStateCell<()>) -> Option<u128>,
) -> Result<(), SetupError> {
    const KNOWN: u128 = u128::MAX - 1;
    let cell = GameStateCell::default();
    cell.save(0, None, Some(KNOWN));
    if read(&cell) == Some(KNOWN) {
        return Ok(());
    }
    Err(SetupError::new(format!(
        "retick cannot find the checksum in the `{cell:?}` of this version of ggrs, so it could not \
         test the game's checksum. Update retick, use ggrs 0.13.0, or implement `RollbackGame` instead"
    )))
}

impl Fuzzer {
    /// A fuzzer for a game that handles ggrs's requests, which goes by its `NAME` or else by that of its type.
    pub fn of_ggrs<T: GgrsGame>() -> Fuzzer {
        Fuzzer::new(Ggrs::<T>::target())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ggrs_whose_checksums_cannot_be_read_is_refused() {
        assert_eq!(ensure_checksums_are_read(checksum_in), Ok(()));
        let refusal = ensure_checksums_are_read(|_| None).unwrap_err();
        assert!(refusal.to_string().contains("cannot find the checksum"), "{refusal}");
    }
}
