//! The four models, driven in virtual time with a game that is small enough to reason about.

mod agreement;
mod events;
mod loss;
mod scene;
mod server;
