//! Studies and decisions, on small synthetic games.

mod decision;
mod game;
mod lobbies;
mod shots;
mod stopping;

use retick_core::Game;
use retick_core::codec::{self, DecodeError};

/// The game of a subject that makes its counts up: no match of it is ever stepped.
struct Nothing;

impl Game for Nothing {
    type Config = ();
    type Input = bool;
    type State = ();
    type Event = ();

    fn step(&mut self, _: &[bool], _: &mut Vec<()>) {}
    fn save(&mut self) {}
    fn load(&mut self, (): &()) {}
    fn decode(&self, bytes: &[u8]) -> Result<(), DecodeError> {
        codec::from_bytes(bytes)
    }
}
