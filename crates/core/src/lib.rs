//! What every deterministic game has in common, and nothing about any one game or network.
//!
//! [`Game`] is the step function, and a [`Factory`] makes its instances. Its [`State`] is described
//! once, and that description gives the canonical bytes, the checksum and the field-by-field [`diff`].
//!
//! # Which trait to implement
//!
//! Netcodes, recordings and the fuzzer know only `Game`; the other three traits are adapters to it.
//! For a ggrs game that you have, pick `retick_fuzz::RollbackGame`. For a `bevy_ecs` world with a
//! schedule of its own, pick `retick_fuzz::world::WorldGame`, which takes the world as it is. For a
//! new `bevy_ecs` game, pick `ecs::Rules` (feature `bevy`): it asks for an id on each entity, and
//! gives events and a delta snapshot for each client. Implement `Game` itself when a game without
//! bevy needs settings, events or view stamps.
#![deny(clippy::float_arithmetic)]

pub mod codec;
#[cfg(feature = "bevy")]
pub mod ecs;
pub mod files;
mod game;
mod history;
mod random;
mod replacement;
mod stamp;
mod state;
pub mod text;
mod time;
pub mod toml_file;
mod varint;

pub use game::{
    Equals, Event, Factory, Fogged, Game, Input, Machine, Outlook, PlayerId, Request, Requester,
    Requests, Saved, Setup, SetupError, StepContext, Wanted,
};
pub use history::{History, describe_briefly};
pub use random::Random;
pub use stamp::{Stamp, ViewTime};
pub use state::{ByDebug, ByHash, Difference, Encoder, State, Value, bytes, diff};
pub use time::{Nanos, Tick};
