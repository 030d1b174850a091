//! What one way of a connection does to packets.

use super::Chance;
use crate::capture::Capture;
use retick_core::{Nanos, PlayerId};
use std::sync::Arc;

/// Long enough to be overtaken by the next packet at 30 packets a second or more.
pub(super) const DEFAULT_REORDER_DELAY: Nanos = Nanos::from_millis(40);

/// One way of a connection. The default delivers every packet at once.
///
/// Every setting adds to the others, so a capture can be given extra delay or loss. A negative
/// time counts as zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Direction {
    pub(super) capture: Option<Arc<Capture>>,
    /// Below zero only with a capture, and then by no more than its fastest reply takes.
    pub(super) delay: Nanos,
    pub(super) jitter: Nanos,
    pub(super) loss: Chance,
    pub(super) burst: Nanos,
    pub(super) reorder: Chance,
    pub(super) reorder_delay: Nanos,
    pub(super) duplicates: Chance,
    pub(super) incidents: Vec<Incident>,
    /// The sender's and the receiver's, which a packet crosses before and after all of the above.
    pub(super) last_miles: [Option<Arc<LastMile>>; 2],
}

/// One way of a player's own line, which all of their connections share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct LastMile {
    pub player: PlayerId,
    pub way: Direction,
}

/// A scripted outage or spike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Incident {
    pub from: Nanos,
    pub to: Nanos,
    /// Zero if it happens once.
    pub period: Nanos,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    Outage,
    Spike(Nanos),
}

impl Incident {
    #[inline]
    pub fn covers(&self, now: Nanos) -> bool {
        let since = (now - self.from).0;
        since >= 0 && since.checked_rem(self.period.0).unwrap_or(since) < (self.to - self.from).0
    }
}

impl Default for Direction {
    fn default() -> Direction {
        Direction {
            capture: None,
            delay: Nanos::ZERO,
            jitter: Nanos::ZERO,
            loss: Chance::NEVER,
            burst: Nanos::ZERO,
            reorder: Chance::NEVER,
            reorder_delay: DEFAULT_REORDER_DELAY,
            duplicates: Chance::NEVER,
            incidents: Vec::new(),
            last_miles: [None, None],
        }
    }
}

impl Direction {
    /// Delivers every packet after `delay`.
    pub fn new(delay: Nanos) -> Direction {
        Direction::default().with_delay(delay)
    }

    /// Plays one way of a capture: half of each round trip, and one direction's share of the loss.
    pub fn from_capture(capture: Arc<Capture>) -> Direction {
        Direction { capture: Some(capture), ..Direction::default() }
    }

    /// Sets the mean delay. With a capture, it comes on top of the captured delay.
    pub fn with_delay(self, delay: Nanos) -> Direction {
        Direction { delay: delay.max(Nanos::ZERO), ..self }
    }

    /// Adds to the mean delay.
    pub fn with_extra_delay(self, extra: Nanos) -> Direction {
        let delay = self.delay + extra;
        self.with_delay(delay)
    }

    /// Spreads each packet's delay evenly within ± `jitter` / 2 of the mean.
    ///
    /// Where that would reach below zero, the spread narrows on both sides, which keeps the mean.
    /// Packets draw independently, so those sent less than `jitter` apart can swap places.
    pub fn with_jitter(self, jitter: Nanos) -> Direction {
        Direction { jitter: jitter.max(Nanos::ZERO), ..self }
    }

    /// Loses this share of packets: each by itself, unless [`with_burst`](Self::with_burst) is set.
    pub fn with_loss(self, loss: Chance) -> Direction {
        Direction { loss, ..self }
    }

    /// Gathers the loss into blackouts that last `mean_length` on average. The share that is lost
    /// stays the same. Zero means independent loss.
    pub fn with_burst(self, mean_length: Nanos) -> Direction {
        Direction { burst: mean_length.max(Nanos::ZERO), ..self }
    }

    /// Holds this share of packets back, by 40 ms unless
    /// [`with_reorder_delay`](Self::with_reorder_delay) is set, so that later ones overtake them.
    pub fn with_reorder(self, reorder: Chance) -> Direction {
        Direction { reorder, ..self }
    }

    /// Sets how long a reordered packet is held back.
    pub fn with_reorder_delay(self, delay: Nanos) -> Direction {
        Direction { reorder_delay: delay.max(Nanos::ZERO), ..self }
    }

    /// Delivers this share of packets twice. The copy draws a delay of its own.
    pub fn with_duplicates(self, duplicates: Chance) -> Direction {
        Direction { duplicates, ..self }
    }

    /// Loses every packet that is sent from `from` up to, but without, `to`.
    pub fn with_outage(self, from: Nanos, to: Nanos) -> Direction {
        self.with_outage_every(from, to, Nanos::ZERO)
    }

    /// Like [`with_outage`](Self::with_outage), and again after every `period`.
    pub fn with_outage_every(self, from: Nanos, to: Nanos, period: Nanos) -> Direction {
        self.with_incident(from, to, period, Effect::Outage)
    }

    /// Adds `extra` to the delay of every packet that is sent from `from` up to, but without, `to`.
    pub fn with_spike(self, from: Nanos, to: Nanos, extra: Nanos) -> Direction {
        self.with_spike_every(from, to, extra, Nanos::ZERO)
    }

    /// Like [`with_spike`](Self::with_spike), and again after every `period`.
    pub fn with_spike_every(
        self,
        from: Nanos,
        to: Nanos,
        extra: Nanos,
        period: Nanos,
    ) -> Direction {
        self.with_incident(from, to, period, Effect::Spike(extra.max(Nanos::ZERO)))
    }

    fn with_incident(mut self, from: Nanos, to: Nanos, period: Nanos, effect: Effect) -> Direction {
        self.incidents.push(Incident { from, to, period: period.max(Nanos::ZERO), effect });
        self
    }

    /// The median delay, apart from reordering and scripted spikes.
    pub fn typical_delay(&self) -> Nanos {
        self.delay + self.captured_delay(50) + self.over_last_miles(Direction::typical_delay)
    }

    /// The mean delay, apart from reordering and scripted spikes.
    pub(super) fn mean_delay(&self) -> Nanos {
        let captured = self.capture.as_ref().map_or(Nanos::ZERO, |capture| capture.mean() / 2);
        self.delay + captured + self.over_last_miles(Direction::mean_delay)
    }

    /// A delay that about 99% of packets stay within, apart from scripted spikes.
    pub fn high_delay(&self) -> Nanos {
        let delay = self.delay + self.captured_delay(99) + self.over_last_miles(Self::high_delay);
        let often_held = self.reorder >= Chance::ratio(1, 100);
        let held = if often_held { self.reorder_delay } else { Nanos::ZERO };
        delay + (self.jitter / 2).min(delay) + held
    }

    /// The capture that this direction plays, if any.
    pub fn capture(&self) -> Option<&Arc<Capture>> {
        self.capture.as_ref()
    }

    /// The ways that it is made of: its last miles and itself.
    pub(super) fn parts(&self) -> impl Iterator<Item = &Direction> {
        self.last_miles.iter().flatten().map(|mile| &mile.way).chain([self])
    }

    /// Multiplies the fixed delay, also that of the last miles. What a capture plays stays.
    pub(super) fn scaled(mut self, per_million: i64) -> Direction {
        if self.delay > Nanos::ZERO {
            self.delay = self.delay * per_million / 1_000_000;
        }
        for mile in self.last_miles.iter_mut().flatten().map(Arc::make_mut) {
            mile.way = std::mem::take(&mut mile.way).scaled(per_million);
        }
        self
    }

    fn over_last_miles(&self, delay: fn(&Direction) -> Nanos) -> Nanos {
        self.last_miles.iter().flatten().fold(Nanos::ZERO, |sum, mile| sum + delay(&mile.way))
    }

    pub(super) fn captured_delay(&self, percentile: usize) -> Nanos {
        self.capture.as_ref().map_or(Nanos::ZERO, |capture| capture.percentile(percentile) / 2)
    }
}
