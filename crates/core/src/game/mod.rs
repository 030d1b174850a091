//! The step function, as the rest of retick sees it.

mod factory;
mod fog;
mod requests;
mod step;

pub use factory::Factory;
pub use fog::{Fogged, Outlook};
pub use requests::{Request, Requester, Requests, Saved, Wanted};
pub use step::{Machine, StepContext};

use crate::codec::{self, DecodeError, Reader};
use crate::{Stamp, State};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Debug};

/// A seat in a match, counted from 0.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct PlayerId(pub u8);

impl PlayerId {
    /// The player's place in a slice of inputs.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether this player's bit is set in a mask such as [`Machine::disconnected`].
    pub fn is_in(self, players: u32) -> bool {
        players.checked_shr(self.0.into()).is_some_and(|bits| bits & 1 == 1)
    }

    /// Every seat of a match with that many players.
    pub fn all(players: u8) -> impl Iterator<Item = PlayerId> + Clone {
        (0..players).map(PlayerId)
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "player {}", self.0)
    }
}

/// Everything that a match starts from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup<C> {
    /// How many seats there are.
    pub players: u8,
    /// Steps per second.
    pub tick_rate: u32,
    /// The root of every random draw in the game.
    pub seed: u64,
    /// The game's own settings, such as its tuning and level.
    pub config: C,
}

impl<C> Setup<C> {
    /// A set-up from its four parts.
    pub fn new(players: u8, tick_rate: u32, seed: u64, config: C) -> Self {
        Setup { players, tick_rate, seed, config }
    }
}

/// Why a game cannot start from a [`Setup`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(String);

impl SetupError {
    /// An error that says `cause`.
    pub fn new(cause: impl fmt::Display) -> Self {
        SetupError(cause.to_string())
    }
}

/// What one player does in one tick. `Default` is doing nothing.
///
/// Its serde form is what goes on the wire and into recordings, so it should be small.
pub trait Input:
    Copy + PartialEq + Default + Debug + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// The view stamp, if this input is one that carries it (in a shooter, one that fires).
    fn stamp(&self) -> Option<Stamp> {
        None
    }

    /// This input with another view stamp. It is only called where [`Input::stamp`] is `Some`.
    fn with_stamp(self, _stamp: Stamp) -> Self {
        self
    }

    /// This input with its trigger released: what a peer guesses next where fire is not predicted.
    fn without_fire(self) -> Self {
        self
    }

    /// Whether this input has a key down that `other` has not, of the keys that are tapped, as a
    /// trigger or a jump is. A server runs such an input late rather than never.
    fn presses_beyond(&self, _other: &Self) -> bool {
        false
    }
}

macro_rules! plain_inputs {
    ($($type:ty),*) => { $(impl Input for $type {})* };
}
plain_inputs!(bool, u8, u16, u32, u64, i8, i16, i32, i64);

/// Something that happened in a step.
pub trait Event: Clone + PartialEq + Debug + Serialize + DeserializeOwned + 'static {
    /// Whether both are the same occurrence, though a resimulation may have moved it to another
    /// tick or changed its details.
    fn same_as(&self, other: &Self) -> bool {
        self == other
    }
}

impl Event for () {}

/// See [`Game::EQUALS`].
pub type Equals<S> = fn(&S, &S) -> bool;

/// A deterministic game: `state × inputs → state`.
///
/// A step reads no clock, does no I/O and knows no network model. Everything that can change a
/// later step must be in [`Game::State`].
///
/// Instances come from a [`Factory`]. Most games describe theirs with `NAME`, `RULES` and `new`, as
/// below. A game that needs more than a [`Setup`] to start leaves those three out, and is handed
/// around as a [`Factory::new`].
///
/// ```
/// use retick_core::codec::{self, DecodeError};
/// use retick_core::{Game, Setup, SetupError};
///
/// struct Tug(i32);
///
/// impl Game for Tug {
///     const NAME: &str = "tug";
///     const RULES: u32 = 1;
///     type Config = ();
///     type Input = bool;
///     type State = i32;
///     type Event = ();
///
///     fn new(_: &Setup<()>) -> Result<Self, SetupError> { Ok(Tug(0)) }
///     fn step(&mut self, pulls: &[bool], _: &mut Vec<()>) {
///         self.0 += i32::from(pulls[0]) - i32::from(pulls[1]);
///     }
///     fn save(&mut self) -> i32 { self.0 }
///     fn load(&mut self, rope: &i32) { self.0 = *rope }
///     fn decode(&self, bytes: &[u8]) -> Result<i32, DecodeError> { codec::from_bytes(bytes) }
/// }
/// ```
pub trait Game: Sized + 'static {
    /// The name that recordings carry.
    const NAME: &'static str = "unnamed";
    /// Goes up whenever the same set-up and inputs give other states.
    const RULES: u32 = 0;
    /// Tells whether two states have the same bytes, if that is quicker than comparing their checksums.
    const EQUALS: Option<Equals<Self::State>> = None;

    /// Settings that hold for a whole match.
    type Config: Clone + Default + PartialEq + Debug + Serialize + DeserializeOwned + 'static;
    /// One player's input for one tick.
    type Input: Input;
    /// A saved game.
    type State: State;
    /// What a step reports.
    type Event: Event;

    /// The game at tick 0.
    fn new(_setup: &Setup<Self::Config>) -> Result<Self, SetupError> {
        let game = std::any::type_name::<Self>();
        Err(SetupError::new(format!("`{game}` has no `Game::new`, so it needs its own `Factory`")))
    }

    /// The factory that [`Game::NAME`], [`Game::RULES`] and [`Game::new`] describe.
    fn factory() -> Factory<Self> {
        Factory::new(Self::NAME, Self::RULES, Self::new)
    }

    /// Runs one tick with one input for each player, and appends what happened to `events`.
    fn step(&mut self, inputs: &[Self::Input], events: &mut Vec<Self::Event>);

    /// The one call with which netcodes, recordings and the fuzzer run a tick. By default it is
    /// [`Game::step`].
    ///
    /// A game that acts on who has left, or that can show its state after each system, implements
    /// this. Its `step` is then `self.step_with(inputs, StepContext::new(events))`.
    fn step_with(
        &mut self,
        inputs: &[Self::Input],
        context: StepContext<'_, Self::Event, Self::State>,
    ) {
        self.step(inputs, context.events);
    }

    /// Saves the present state.
    fn save(&mut self) -> Self::State;

    /// Goes to a saved state, which may come from another instance with the same set-up.
    fn load(&mut self, state: &Self::State);

    /// Reads what [`State::to_bytes`] wrote. The bytes may be hostile.
    fn decode(&self, bytes: &[u8]) -> Result<Self::State, DecodeError>;

    /// [`Game::save`] over an old state, so that its memory can be used again.
    fn save_into(&mut self, state: &mut Self::State) {
        *state = self.save();
    }

    /// Does a whole list of requests, which may be those of many frames. Rollback netcodes and the
    /// fuzzer's oracles run a game through this. By default each request is one call of
    /// [`Game::step_with`], [`Game::save_into`], [`Game::load`] or [`Game::between_frames`].
    ///
    /// Implement it if the game's own loop takes a frame's requests in one piece, or if a call is
    /// costly, as one to another process is. The single calls must still work.
    fn fulfil(
        &mut self,
        requests: &Requests<Self::Input>,
        requester: &mut dyn Requester<Self::State, Self::Event>,
    ) {
        requests.fulfil_singly(self, requester);
    }

    /// Runs what the real loop runs between two frames, such as drawing and the interface. The
    /// fuzzer calls it a different number of times on each machine, so it must not change the state.
    fn between_frames(&mut self) {}

    /// What a rollback netcode guesses that a player does after `previous`, until it hears from
    /// them. By default they do the same again.
    fn predict(previous: Self::Input) -> Self::Input {
        previous
    }

    /// Before the first step, picks by `seed` one of the orders that the game allows its systems to
    /// run in. Returns false if it has no such choice.
    fn shuffle_systems(&mut self, _seed: u64) -> bool {
        false
    }

    /// Checks the game's own invariants on a state, and names the first that is broken.
    fn check(&self, _state: &Self::State) -> Result<(), String> {
        Ok(())
    }

    /// The checksum that the game itself would give its netcode for `state`, which it has just
    /// saved. The fuzzer checks that it is equal for equal states, and differs for different ones.
    fn own_checksum(&self, _state: &Self::State) -> Option<u128> {
        None
    }

    /// Appends the names of the mechanics that are at work in a state, for coverage counts.
    fn activity(&self, _state: &Self::State, _active: &mut Vec<&'static str>) {}

    /// Appends what a server tells `viewer` about `state`, as a change from `base`, a state that
    /// the viewer was told of before. By default that is all of the state.
    fn write_snapshot(
        &mut self,
        _viewer: PlayerId,
        base: Option<&Self::State>,
        state: &Self::State,
        out: &mut Vec<u8>,
    ) {
        codec::write_delta(&base.map(State::to_bytes).unwrap_or_default(), &state.to_bytes(), out);
    }

    /// Reads what [`Game::write_snapshot`] wrote into `state`. `base` is the snapshot that was read
    /// for the writer's base. After an error `state` is of no use.
    fn read_snapshot(
        &mut self,
        base: Option<&Self::State>,
        bytes: &[u8],
        state: &mut Self::State,
    ) -> Result<(), DecodeError> {
        let mut whole = base.map(State::to_bytes).unwrap_or_default();
        let mut reader = Reader::new(bytes);
        codec::apply_delta(&mut reader, &mut whole)?;
        reader.finish()?;
        *state = self.decode(&whole)?;
        Ok(())
    }

    /// Fog of war: the players whom a server keeps out of a snapshot, as a bit for each. By default
    /// that is nobody.
    ///
    /// A game that withholds anybody also implements [`Game::write_fogged_snapshot`], and
    /// [`Game::fogged_event`] if its events say where a player is.
    fn withheld(&self, _outlook: &Outlook<'_, Self::State>) -> u32 {
        0
    }

    /// [`Game::write_snapshot`] without whatever says where a withheld player is. The viewer's copy of
    /// `base` lacks those who were withheld from it.
    fn write_fogged_snapshot(
        &mut self,
        viewer: PlayerId,
        base: Option<Fogged<'_, Self::State>>,
        snapshot: Fogged<'_, Self::State>,
        out: &mut Vec<u8>,
    ) {
        self.write_snapshot(viewer, base.map(|base| base.state), snapshot.state, out);
    }

    /// What `viewer` is told of an event that travels with `snapshot`, if anything.
    fn fogged_event(
        &self,
        _viewer: PlayerId,
        _snapshot: Fogged<'_, Self::State>,
        event: &Self::Event,
    ) -> Option<Self::Event> {
        Some(event.clone())
    }

    /// Spares a client a replay. If what `viewer` `predicted` for a tick agrees with that tick's
    /// `snapshot` in all that they predict, takes the rest from the snapshot into the present game
    /// and returns true.
    fn refresh(
        &mut self,
        _viewer: PlayerId,
        _predicted: &Self::State,
        _snapshot: &Self::State,
    ) -> bool {
        false
    }
}
