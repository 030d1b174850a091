//! The oracles that play a case over a simulated network.

use super::{Stop, Trial};
use retick_core::Game;

impl<G: Game> Trial<'_, G> {
    pub(super) fn p2p(&mut self) -> Result<(), Stop> {
        Err(Stop::Skipped("this build has no peers".to_owned()))
    }

    pub(super) fn server(&mut self) -> Result<(), Stop> {
        Err(Stop::Skipped("this build has no server".to_owned()))
    }
}
