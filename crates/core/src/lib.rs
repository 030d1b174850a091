//! What every deterministic game has in common, and nothing about any one game or network.
//!
//! [`Game`] is the step function. Its [`State`] is described once, and that description gives the
//! canonical bytes, the checksum and the field-by-field [`diff`]. With the `bevy` feature,
//! [`ecs::EcsGame`] makes a `Game` of a `bevy_ecs` world.
#![deny(clippy::float_arithmetic)]

pub mod codec;
#[cfg(feature = "bevy")]
pub mod ecs;
pub mod files;
mod game;
mod history;
mod random;
#[cfg(feature = "recording")]
pub mod recording;
mod replacement;
mod stamp;
mod state;
#[doc(hidden)]
pub mod text;
mod time;
#[doc(hidden)]
pub mod toml_file;

pub use game::{Event, Game, Input, Machine, PlayerId, Setup, SetupError};
pub use history::History;
pub use random::Random;
pub use stamp::{Stamp, ViewTime};
pub use state::{Difference, Encoder, State, Value, diff};
pub use time::{Nanos, Tick};
