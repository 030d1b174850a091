//! Links in one line of words.

use super::direction::{Effect, Incident};
use super::{Chance, Direction, Link, Network};
use retick_core::Nanos;
use retick_core::text::printable;
use std::fmt;

/// Shows a time in milliseconds, to the microsecond and without trailing zeros.
pub(crate) struct Millis(pub Nanos);

impl fmt::Display for Millis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figure = format!("{:.3}", self.0.as_millis_f64());
        write!(f, "{} ms", figure.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl Direction {
    /// Describes this direction, with `delay` as its delay under the name `noun`.
    fn describe(&self, f: &mut fmt::Formatter<'_>, delay: Nanos, noun: &str) -> fmt::Result {
        match self.capture.as_ref().map(|capture| printable(capture.name())) {
            Some(name) if delay == Nanos::ZERO => write!(f, "capture {name}")?,
            Some(name) => write!(f, "capture {name} plus {} {noun}", Millis(delay))?,
            None => write!(f, "{} {noun}", Millis(delay))?,
        }
        if self.jitter > Nanos::ZERO {
            write!(f, ", {} jitter", Millis(self.jitter))?;
        }
        if self.loss > Chance::NEVER {
            write!(f, ", {} loss", self.loss)?;
            if self.burst > Nanos::ZERO {
                write!(f, " in bursts of {}", Millis(self.burst))?;
            }
        }
        if self.reorder > Chance::NEVER {
            write!(f, ", {} reordered by {}", self.reorder, Millis(self.reorder_delay))?;
        }
        if self.duplicates > Chance::NEVER {
            write!(f, ", {} duplicated", self.duplicates)?;
        }
        self.incidents.iter().try_for_each(|incident| write!(f, ", {incident}"))
    }
}

impl fmt::Display for Incident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.effect {
            Effect::Outage => f.write_str("an outage")?,
            Effect::Spike(extra) => write!(f, "a spike of {}", Millis(extra))?,
        }
        write!(f, " from {} to {}", Millis(self.from), Millis(self.to))?;
        if self.period > Nanos::ZERO { write!(f, " every {}", Millis(self.period)) } else { Ok(()) }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.describe(f, self.delay, "delay")
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rtt = self.up.delay + self.down.delay;
        let alike = Link { up: self.up.clone(), down: self.up.clone() }.with_rtt(rtt);
        if *self == alike {
            self.up.describe(f, rtt, "round trip")
        } else {
            write!(f, "up ({}), down ({})", self.up, self.down)
        }
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.default)?;
        for (player, link) in &self.players {
            write!(f, "; {player}: {link}")?;
        }
        for ((a, b), link) in &self.pairs {
            write!(f, "; between players {} and {}: {link}", a.0, b.0)?;
        }
        Ok(())
    }
}
