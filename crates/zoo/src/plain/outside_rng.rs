//! A random generator outside the state.
//!
//! Every machine seeds it alike, so straight runs agree. But it is not saved, and a resimulated
//! punch rolls new dice.

use crate::keys::{FIRE, Inputs, holding};
use retick_core::Random;
use retick_fuzz::{DecodeError, RollbackGame, Start, from_bytes};
use serde::{Deserialize, Serialize};

pub struct Brawlers<const FIXED: bool> {
    health: Vec<i64>,
    dice: Random,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Save {
    health: Vec<i64>,
    dice: Option<Random>,
}

impl<const FIXED: bool> RollbackGame for Brawlers<FIXED> {
    type Input = u8;
    type State = Save;

    fn new(start: &Start) -> Self {
        Brawlers { health: vec![1000; start.players.into()], dice: Random::keyed(&[start.seed]) }
    }

    fn advance(&mut self, inputs: &Inputs, _: usize) {
        for player in holding(FIRE, inputs) {
            self.health[(player + 1) % inputs.len()] -= self.dice.between(5, 15);
        }
    }

    fn save(&self) -> Save {
        Save { health: self.health.clone(), dice: FIXED.then(|| self.dice.clone()) }
    }

    fn load(&mut self, state: &Save) {
        self.health.clone_from(&state.health);
        if let Some(dice) = &state.dice {
            self.dice = dice.clone();
        }
    }

    fn decode(bytes: &[u8]) -> Option<Result<Save, DecodeError>> {
        Some(from_bytes(bytes))
    }
}
