//! The rules of the game, through its public interface.

mod any_input;
mod play;
