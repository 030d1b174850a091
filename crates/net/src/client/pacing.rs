//! Runs a client just far enough ahead that its inputs reach the server in time.
//!
//! The server says how early an input was. Added to the time at which that input was sent, this
//! gives the last moment at which it could have been sent, on the client's own clock. Such
//! deadlines do not depend on how the client is pacing itself, so there is no loop to oscillate.

use crate::window::{MAX_JITTER_BUFFER, Window};
use retick_core::{Nanos, Tick};

const WINDOW_SECONDS: u32 = 4;
/// Deadlines that must be known before the client begins.
const MIN_SAMPLES: usize = 8;
/// A tick is made at most a tenth longer or shorter, or a half when the client is far off.
const DILATION_DIVISORS: [i64; 2] = [10, 2];

pub(super) struct Pacing {
    tick_length: Nanos,
    /// Each as it would be for tick 0.
    deadlines: Window,
}

impl Pacing {
    pub fn new(tick_rate: u32, snapshot_rate: u32) -> Pacing {
        let deadlines = Window::new((WINDOW_SECONDS * snapshot_rate).max(4 * MIN_SAMPLES as u32));
        Pacing { tick_length: Nanos::per_tick(tick_rate), deadlines }
    }

    /// The input of `tick` would have been just in time, had it been sent at `deadline`.
    pub fn learn(&mut self, tick: Tick, deadline: Nanos) {
        self.deadlines.push(deadline - self.tick_length * tick.0.into());
    }

    /// When to send the input of `tick`: half a tick before 99% of the deadlines.
    pub fn send_time(&self, tick: Tick) -> Option<Nanos> {
        let deadlines = Some(&self.deadlines).filter(|known| known.len() >= MIN_SAMPLES)?;
        let deadline = deadlines.percentile(1)?.max(deadlines.percentile(50)? - MAX_JITTER_BUFFER);
        Some(deadline - self.tick_length / 2 + self.tick_length * tick.0.into())
    }

    /// The time of the turn for `tick`, after one at `previous`.
    pub fn next_turn(&self, previous: Nanos, tick: Tick) -> Nanos {
        let even = previous + self.tick_length;
        let error = self.send_time(tick).map_or(Nanos::ZERO, |wanted| wanted - even);
        let most =
            self.tick_length / DILATION_DIVISORS[usize::from(error.0.abs() > MAX_JITTER_BUFFER.0)];
        even + error.clamp(-most, most)
    }
}
