//! What a machine has to tell its user on the way.

use retick_core::{PlayerId, Tick, text};
use std::fmt;

/// Something that a user should hear of. Its `Display` is safe for a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum News {
    /// The number of players in the lobby has changed.
    Seats {
        /// How many are there.
        taken: u8,
        /// How many the match needs.
        of: u8,
    },
    /// A guest cannot play this match, for the reason that it gives.
    Declined(String),
    /// A player has left or was given up, and stands idle.
    Gone(PlayerId),
    /// A client's own run of the server's inputs gave another state at this tick.
    ClientDesync(PlayerId, Tick),
}

impl fmt::Display for News {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            News::Seats { taken, of } => write!(f, "{taken} of {of} seats are taken"),
            News::Declined(cause) => write!(f, "a guest cannot join: {}", text::printable(cause)),
            News::Gone(player) => write!(f, "{player} has gone, and the match goes on"),
            News::ClientDesync(player, tick) => write!(f, "{player} is out of sync at tick {tick}"),
        }
    }
}
