//! Fuzzing a `bevy_ecs` world with a schedule of its own.
//!
//! Implement [`WorldGame`], and name the components and resources that are rolled back in [`Saved`].
//! A load works as in bevy_ggrs: it despawns the entities that came later, spawns again those that
//! have gone (under new `Entity` values), and inserts every saved value over the present one.

mod copy;
mod game;
mod saved;
mod tracer;

pub use copy::WorldCopy;
pub use game::{Bevy, Frame, WorldGame};
pub use saved::Saved;
