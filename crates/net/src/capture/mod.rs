//! Round trips measured on a real connection.

mod playback;

pub(crate) use playback::Playhead;

use crate::link::Chance;
use playback::Timeline;
use retick_core::Nanos;
use std::fmt;

/// Round trips and losses in the order of time, evenly spaced.
#[derive(Clone, PartialEq, Eq)]
pub struct Capture {
    name: String,
    interval: Nanos,
    samples: Vec<Option<Nanos>>,
    /// Never empty.
    sorted_replies: Vec<Nanos>,
    timeline: Timeline,
}

impl Capture {
    /// From one round trip, or `None` for a lost ping, for every `interval`.
    pub fn from_samples(
        name: &str,
        interval: Nanos,
        samples: Vec<Option<Nanos>>,
    ) -> Option<Capture> {
        let mut sorted_replies: Vec<Nanos> = samples.iter().flatten().copied().collect();
        sorted_replies.sort_unstable();
        if interval <= Nanos::ZERO || *sorted_replies.first()? < Nanos::ZERO {
            return None;
        }
        let timeline = Timeline::new(&samples, &sorted_replies, interval);
        Some(Capture { name: name.to_owned(), interval, samples, sorted_replies, timeline })
    }

    /// The round trip at a percentile of the replies, interpolated between neighbours.
    pub(crate) fn percentile(&self, percentile: usize) -> Nanos {
        let rank = (self.sorted_replies.len() - 1) * percentile;
        let below = self.sorted_replies[rank / 100];
        let above = self.sorted_replies[rank.div_ceil(100)];
        below + (above - below) * (rank % 100) as i64 / 100
    }

    /// The loss in each direction that gives the capture's loss over both.
    pub(crate) fn one_way_loss(&self) -> Chance {
        playback::one_way_loss(self.sorted_replies.len(), self.samples.len())
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let samples = self.samples.len();
        f.debug_struct("Capture").field("name", &self.name).field("samples", &samples).finish()
    }
}
