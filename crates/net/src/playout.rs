//! Chooses the moment at which other players are shown. Peers and clients share it.

use crate::window::{MAX_JITTER_BUFFER, Window};
use retick_core::{Nanos, Tick, ViewTime};

const WINDOW_SECONDS: u32 = 2;
/// The picture runs up to a tenth faster or slower while its lag changes.
const SLEW_DIVISOR: i64 = 10;

/// A clock that runs evenly behind the ticks that have arrived, and never passes the newest.
pub(crate) struct Playout {
    tick_length: Nanos,
    /// The usual time between arrivals.
    interval: Nanos,
    /// The delay after a tick's usual arrival, or `None` for the least that leaves the picture
    /// with something new on 95% of frames.
    fixed: Option<Nanos>,
    lags: Window,
    lag: Option<Nanos>,
    subticks: i64,
}

impl Playout {
    pub fn new(tick_rate: u32, interval: Nanos, fixed: Option<Nanos>) -> Playout {
        let lags = Window::new(WINDOW_SECONDS * tick_rate);
        Playout {
            tick_length: Nanos::per_tick(tick_rate),
            interval,
            fixed,
            lags,
            lag: None,
            subticks: 0,
        }
    }

    fn measure(&mut self, now: Nanos, tick: Tick) {
        self.lags.push(now - self.tick_length * tick.0.into());
    }

    pub fn arrived(&mut self, now: Nanos, tick: Tick) {
        if self.fixed.is_some() {
            self.measure(now, tick);
        }
    }

    /// The moment to show on a frame at `now`, in [`ViewTime::SUBTICKS`].
    pub fn frame(&mut self, now: Nanos, newest: Tick) -> i64 {
        if self.fixed.is_none() && newest > Tick(0) {
            self.measure(now, newest);
        }
        let Some(wanted) = self.wanted_lag() else { return self.subticks };
        let step = self.tick_length / SLEW_DIVISOR;
        let lag = match self.lag {
            Some(lag) if (wanted - lag).0.abs() <= MAX_JITTER_BUFFER.0 => {
                lag + (wanted - lag).clamp(-step, step)
            }
            _ => wanted,
        };
        self.lag = Some(lag);
        let subticks = ((now - lag) * ViewTime::SUBTICKS).0 / self.tick_length.0;
        self.subticks = subticks.min(ViewTime::at(newest).subticks()).max(self.subticks);
        self.subticks
    }

    fn wanted_lag(&self) -> Option<Nanos> {
        Some(match self.fixed {
            Some(delay) => self.lags.percentile(50)? + delay,
            None => self
                .lags
                .percentile(95)?
                .min(self.lags.percentile(5)? + self.interval + MAX_JITTER_BUFFER),
        })
    }
}
