//! A field left out of the snapshot.
//!
//! The dash's cooldown was added after the save code was written. A rollback keeps the cooldown of
//! the future, so the dash that began it does not happen again.

use crate::keys::{DASH, Inputs, steering};
use retick_fuzz::{DecodeError, RollbackGame, Start, from_bytes};
use serde::{Deserialize, Serialize};

const DASH_LENGTH: i32 = 10;
const DASH_COOLDOWN: u8 = 20;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Dasher {
    x: i32,
    cooldown: u8,
}

pub struct Dashers<const FIXED: bool> {
    dashers: Vec<Dasher>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Save {
    x: Vec<i32>,
    cooldowns: Vec<u8>,
}

impl<const FIXED: bool> RollbackGame for Dashers<FIXED> {
    type Input = u8;
    type State = Save;

    fn new(start: &Start) -> Self {
        Dashers { dashers: vec![Dasher::default(); start.players.into()] }
    }

    fn advance(&mut self, inputs: &Inputs, _: usize) {
        for (dasher, (keys, _)) in self.dashers.iter_mut().zip(inputs) {
            dasher.x += steering(*keys);
            dasher.cooldown = dasher.cooldown.saturating_sub(1);
            if keys & DASH != 0 && dasher.cooldown == 0 {
                dasher.x += DASH_LENGTH;
                dasher.cooldown = DASH_COOLDOWN;
            }
        }
    }

    fn save(&self) -> Save {
        let cooldowns = self.dashers.iter().map(|dasher| dasher.cooldown);
        Save {
            x: self.dashers.iter().map(|dasher| dasher.x).collect(),
            cooldowns: if FIXED { cooldowns.collect() } else { Vec::new() },
        }
    }

    fn load(&mut self, state: &Save) {
        self.dashers.iter_mut().zip(&state.x).for_each(|(dasher, x)| dasher.x = *x);
        for (dasher, cooldown) in self.dashers.iter_mut().zip(&state.cooldowns) {
            dasher.cooldown = *cooldown;
        }
    }

    fn decode(bytes: &[u8]) -> Option<Result<Save, DecodeError>> {
        Some(from_bytes(bytes))
    }
}
