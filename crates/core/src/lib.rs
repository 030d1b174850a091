//! The Game trait, canonical state bytes, checksums, diffs and recordings for retick.

mod random;
mod time;

pub use random::Random;
pub use time::{Nanos, Tick};
