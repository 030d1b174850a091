//! Finds why two verdicts differ, where the final one is on a claim.
//!
//! A refusal is a cause only if something that was recorded apart from the shot had moved its target
//! or its line. So a check that refuses what it should pass comes out as [`Cause::Unexplained`].

use super::causes::Dispute;
use super::{Cause, TracedShot};
use retick_shooter::Refusal;

impl Dispute<'_> {
    pub(super) fn of_claims(&self, seen: &TracedShot, last: &TracedShot) -> Option<Cause> {
        if !self.are_reproduced(seen, last) {
            return None;
        }
        if self.was_on_the_dead(seen, last) {
            return Some(Cause::TargetAlreadyDead);
        }
        let of_other_input = || match self.was_late(last.tick) {
            true => Some(Cause::InputLate),
            false => self.of_shooter(seen.tick.min(last.tick)),
        };
        if last.claim != seen.claim {
            return of_other_input();
        }
        if seen.claim.map(|claim| claim.hit) != seen.hit {
            return Some(Cause::ClaimForged);
        }
        match last.judged(self.arena, self.shooter)?.err()? {
            Refusal::Spent => of_other_input(),
            Refusal::TooOld => Some(Cause::RewindCap),
            // At the moment where the cap ends a rewind, the target may have been dead or recalling.
            Refusal::NoTarget => self
                .of_verdicts(seen, last)
                .or(last.is_capped(self.arena).then_some(Cause::RewindCap)),
            Refusal::OutOfReach | Refusal::Elsewhere => {
                self.of_verdicts(seen, last).and(Some(Cause::ClaimRefused))
            }
        }
    }
}
