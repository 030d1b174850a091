//! Whether the game's own checksum tells different states apart. That it is the same for equal states
//! is a part of every comparison.

use super::instance::Purpose;
use super::{CaseRun, OracleStop};
use crate::erased::AnyState;
use crate::{Finding, FindingKind};
use retick_core::{Difference, Saved, Wanted};

/// A case forks this often at most.
const MAX_FORKS: usize = 256;
/// A short checksum collides by chance: ggrs's own example has 16 bits. So a field counts as left
/// out once the collisions on its different values would take this many bits of luck.
const PROOF_BITS: u32 = 40;
/// A checksum that has only been small may still be a real one.
const LEAST_BITS: u32 = 8;

impl CaseRun<'_> {
    /// Steps from one state with the true inputs and with the wrong guesses. That gives two states of
    /// one tick, which is what a netcode compares.
    pub(super) fn checksum(&mut self) -> Result<(), OracleStop> {
        if self.straight.iter().all(|expected| expected.own.is_none()) {
            return Err(OracleStop::Skipped("the game gives no checksum of its own".to_owned()));
        }
        let case = self.case;
        let mut instance = self.start()?;
        instance.save(Purpose::Keep, Some(0), Wanted::default());
        for tick in case.window().take(MAX_FORKS) {
            let machine = case.conditions.machine(tick).with_unconfirmed(1);
            self.step_on(machine, &mut instance, &case.guesses[tick])?;
            instance.save(Purpose::Fork, None, Wanted { own_checksum: true, ..Wanted::default() });
            instance.roll_back(tick, 0);
            self.step(&mut instance, tick)?;
            self.compare(&mut instance, Some(0));
        }
        self.run_queue(&mut instance)
    }
}

/// The fork that waits for the true state of its tick, and what the earlier ones have shown.
#[derive(Default)]
pub(super) struct Forks {
    pub fork: Option<Saved<AnyState>>,
    collisions: Vec<Difference>,
}

impl Forks {
    /// Holds the waiting fork, if there is one, against the true `state` of `tick`.
    #[inline]
    pub fn meet(
        &mut self,
        run: &CaseRun<'_>,
        tick: usize,
        state: &AnyState,
    ) -> Result<(), OracleStop> {
        let Some(Saved { state: fork, own_checksum: own, .. }) = self.fork.take() else {
            return Ok(());
        };
        let expected = run.expected(tick);
        let cosmetic = &run.target.cosmetic;
        if own.is_none() || own != expected.own || run.hash(&fork) == expected.hash {
            return Ok(());
        }
        let collisions = &mut self.collisions;
        let differences = cosmetic.diff(state, &fork);
        let Some(first) = differences.first().filter(|it| !collisions.contains(it)) else {
            return Ok(());
        };
        collisions.push(first.clone());
        let field = |it: &Difference| {
            [&it.object, it.field_without_range()].map(|name| name.replace(char::is_numeric, ""))
        };
        let alike = collisions.iter().filter(|other| field(other) == field(first)).count();
        let widest = run.straight.iter().filter_map(|expected| expected.own).max().unwrap_or(0);
        let bits = (u128::BITS - widest.leading_zeros()).max(LEAST_BITS);
        if (alike as u32) * bits < PROOF_BITS {
            return Ok(());
        }
        let finding = Finding::new(run.oracle, FindingKind::BlindChecksum, tick);
        let cause = "the game's own checksum is the same for both values, so it misses this field";
        Err(finding.with_fields(&differences).saying(cause).into())
    }
}
