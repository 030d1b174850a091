//! A cache that only a mispredicted tick poisons.
//!
//! The hound's plan is costly, so it is kept by frame number. Running the same inputs again finds
//! the right plan there. After wrong inputs, it finds a plan for a chase that never was.

use crate::keys::{Inputs, steering};
use retick_fuzz::{DecodeError, RollbackGame, Start, from_bytes};
use serde::{Deserialize, Serialize};

const PLANS_KEPT: usize = 64;

#[derive(Clone, Serialize, Deserialize)]
pub struct Field {
    frame: usize,
    hares: Vec<i32>,
    hound: i32,
}

pub struct Chase<const FIXED: bool> {
    field: Field,
    /// A frame, and which way the hound goes in it.
    plans: [Option<(usize, i32)>; PLANS_KEPT],
}

impl<const FIXED: bool> RollbackGame for Chase<FIXED> {
    type Input = u8;
    type State = Field;

    fn new(start: &Start) -> Self {
        Chase {
            field: Field { frame: 0, hares: vec![0; start.players.into()], hound: 0 },
            plans: [None; PLANS_KEPT],
        }
    }

    fn advance(&mut self, inputs: &Inputs, _: usize) {
        let Field { frame, hares, hound } = &mut self.field;
        hares.iter_mut().zip(inputs).for_each(|(hare, (keys, _))| *hare += steering(*keys));
        let plan = &mut self.plans[*frame % PLANS_KEPT];
        plan.take_if(|(planned, _)| planned != frame);
        let towards_the_pack =
            || (*frame, hares.iter().map(|hare| hare - *hound).sum::<i32>().signum());
        *hound += plan.get_or_insert_with(towards_the_pack).1;
        *frame += 1;
    }

    fn save(&self) -> Field {
        self.field.clone()
    }

    fn load(&mut self, state: &Field) {
        self.field.clone_from(state);
        if FIXED {
            self.plans.fill(None);
        }
    }

    fn decode(bytes: &[u8]) -> Option<Result<Field, DecodeError>> {
        Some(from_bytes(bytes))
    }
}
