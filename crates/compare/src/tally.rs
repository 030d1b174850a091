//! What is counted for one player in one match. Whole numbers only, so that sums are exact.

use crate::Cause;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

macro_rules! tally {
    (sums { $($(#[$sum_doc:meta])* $sum:ident,)* } maxima { $($(#[$max_doc:meta])* $max:ident,)* }) => {
        /// The counts of one player in one match, or of several added up. [`METRICS`](crate::METRICS)
        /// makes figures of them.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default)]
        #[non_exhaustive]
        pub struct Tally {
            $($(#[$sum_doc])* pub $sum: i64,)*
            $($(#[$max_doc])* pub $max: i64,)*
            /// How many disagreements had each cause.
            pub causes: BTreeMap<Cause, i64>,
        }

        impl Tally {
            /// Adds another player's or another match's counts.
            pub fn add(&mut self, other: &Tally) {
                $(self.$sum = self.$sum.saturating_add(other.$sum);)*
                $(self.$max = self.$max.max(other.$max);)*
                for (cause, count) in &other.causes {
                    let sum = self.causes.entry(*cause).or_default();
                    *sum = sum.saturating_add(*count);
                }
            }
        }
    };
}

tally! {
    sums {
        /// Ticks of the match.
        ticks,
        /// Time that those ticks stand for.
        played_micros,
        /// Rows of the ledger: the sum of the seven outcomes.
        shots,
        /// Shots that were seen to hit and were really fired: confirmed, changed or denied.
        seen_hits,
        /// Seen to hit, and hit that target and zone.
        confirmed,
        /// Seen to hit, and hit another zone or target.
        changed,
        /// Seen to hit, and missed.
        denied,
        /// Seen to miss, and hit.
        gifted,
        /// Seen to miss, and missed.
        missed,
        /// Seen to go off, and never fired.
        voided,
        /// Fired, and never seen to go off.
        phantom,
        /// Voided shots that were seen to hit.
        voided_hits,
        /// Shots that were on a target in the picture when the trigger was pulled.
        on_target,
        /// Those of them that hit that target.
        on_target_hits,
        /// Damage in the rows of the ledger.
        damage,
        /// Health lost, as the confirmed states show it.
        health_lost,
        /// Turns of the player's machine since its first tick.
        turns,
        /// Turns in which it could not step.
        stalls,
        /// Turns with a rollback or a replay.
        rollbacks,
        /// Ticks simulated again in those.
        resimulated,
        /// Bytes that the machine sent.
        bytes_up,
        /// Bytes that were sent to it.
        bytes_down,
    }
    maxima {
        /// The most ticks simulated again in one turn.
        deepest_rollback,
    }
}

impl Tally {
    /// Disagreements that no cause explains. Each is a bug.
    pub fn unexplained(&self) -> i64 {
        self.causes.get(&Cause::Unexplained).copied().unwrap_or(0)
    }
}

impl<'a> std::iter::Sum<&'a Tally> for Tally {
    fn sum<I: Iterator<Item = &'a Tally>>(tallies: I) -> Tally {
        tallies.fold(Tally::default(), |mut sum, tally| {
            sum.add(tally);
            sum
        })
    }
}
