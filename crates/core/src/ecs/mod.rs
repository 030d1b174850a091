//! A [`Game`](crate::Game) made of a `bevy_ecs` world.
//!
//! Implement [`Rules`], and tell the [`Registry`] the components, resources and systems.
//! [`EcsGame`] does the rest: saving, restoring, checksums, diffs and delta snapshots.
//!
//! `Entity` values and query order change after a restore, so neither may reach the state or decide
//! a result. Every entity has an [`ObjectId`] for that.

mod access;
pub mod column;
mod delta;
mod game;
mod object;
mod packed;
mod registration;
mod registry;
mod runner;
mod snapshot;
mod state;

pub use game::{EcsGame, Inputs, Now, Outbox, Rules};
pub use object::ObjectId;
pub use packed::Packed;
pub use registration::{Rollback, Share};
pub use registry::Registry;
pub use state::WorldState;
