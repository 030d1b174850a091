//! A clone that shares memory with the game.
//!
//! The ground is behind an `Rc`, so a save holds the live ground and not a copy of it. A rollback
//! does not fill the holes in.

use crate::keys::{FIRE, Inputs, holding};
use retick_fuzz::{DecodeError, RollbackGame, Start, from_bytes};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone, Serialize, Deserialize)]
pub struct Diggers<const FIXED: bool> {
    depths: Rc<RefCell<Vec<u32>>>,
}

impl<const FIXED: bool> Diggers<FIXED> {
    fn copy(&self) -> Self {
        if FIXED { Diggers { depths: Rc::new((*self.depths).clone()) } } else { self.clone() }
    }
}

impl<const FIXED: bool> RollbackGame for Diggers<FIXED> {
    type Input = u8;
    type State = Self;

    fn new(start: &Start) -> Self {
        Diggers { depths: Rc::new(RefCell::new(vec![0; start.players.into()])) }
    }

    fn advance(&mut self, inputs: &Inputs, _: usize) {
        for player in holding(FIRE, inputs) {
            self.depths.borrow_mut()[player] += 1;
        }
    }

    fn save(&self) -> Self {
        self.copy()
    }

    fn load(&mut self, state: &Self) {
        *self = state.copy();
    }

    fn decode(bytes: &[u8]) -> Option<Result<Self, DecodeError>> {
        Some(from_bytes(bytes))
    }
}
