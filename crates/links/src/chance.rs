//! Probabilities as integers, so that every machine draws alike.

use retick_core::Random;
use std::fmt;

const PARTS_PER_PERCENT: u32 = Chance::PARTS / 100;

/// A probability, in steps of one in a billion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Chance(u32);

/// A number that is not a percentage.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0} is not a percentage from 0 to 100")]
pub struct ChanceError(f64);

impl Chance {
    /// 0%.
    pub const NEVER: Chance = Chance(0);
    /// 100%.
    pub const ALWAYS: Chance = Chance(Chance::PARTS);

    pub(crate) const PARTS: u32 = 1_000_000_000;

    /// From a percentage between 0 and 100.
    #[allow(clippy::float_arithmetic)] // One correctly rounded product is the same everywhere.
    pub fn from_percent(percent: f64) -> Result<Chance, ChanceError> {
        if (0.0..=100.0).contains(&percent) {
            Ok(Chance((percent * f64::from(PARTS_PER_PERCENT)).round() as u32))
        } else {
            Err(ChanceError(percent))
        }
    }

    /// As a percentage, for display and statistics.
    #[allow(clippy::float_arithmetic)]
    pub(crate) fn as_percent(self) -> f64 {
        f64::from(self.0) / f64::from(PARTS_PER_PERCENT)
    }

    /// `part` in `whole`, and at most certain.
    pub fn ratio(part: u64, whole: u64) -> Chance {
        let parts = u128::from(part) * u128::from(Chance::PARTS) / u128::from(whole.max(1));
        Chance(parts.min(Chance::PARTS.into()) as u32)
    }

    pub(crate) fn parts(self) -> u64 {
        self.0.into()
    }

    /// The chance that this does not happen.
    pub(crate) fn complement(self) -> Chance {
        Chance(Chance::PARTS - self.0)
    }

    /// The chance that at least one of two independent things happens.
    pub(crate) fn or(self, other: Chance) -> Chance {
        let neither = self.complement().parts() * other.complement().parts();
        Chance((neither / Chance::ALWAYS.parts()) as u32).complement()
    }

    /// The loss in each direction that adds up to this loss of round trips: 1 − √(1 − loss).
    pub(crate) fn each_way(self) -> Chance {
        let delivered = (self.complement().parts() * Chance::ALWAYS.parts()).isqrt();
        Chance(delivered as u32).complement()
    }

    pub(crate) fn midpoint(self, other: Chance) -> Chance {
        Chance(self.0.midpoint(other.0))
    }

    /// Always takes one draw, so that changing one chance leaves all later draws as they were.
    #[inline]
    pub(crate) fn happens(self, random: &mut Random) -> bool {
        random.below(Chance::ALWAYS.parts()) < self.parts()
    }
}

impl fmt::Display for Chance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", self.as_percent())
    }
}
