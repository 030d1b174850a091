//! What the server knows of one client, with the jitter buffer of its inputs.

use super::Refusals;
use super::stamps::Latency;
use crate::protocol::{Earliness, MAX_LEAD_SECONDS};
use retick_core::{Input, Nanos, Tick};
use std::collections::VecDeque;

/// An input for a tick further ahead than this is refused. An honest client sends it again.
const MAX_EARLY_SECONDS: u32 = 1;

/// An input as it arrived.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrived<I> {
    pub input: I,
    pub tick: Tick,
    /// The newest snapshot that the client had acknowledged by then.
    pub snapshot: Tick,
}

/// The server's clock when a packet arrived.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    /// Counted from tick 0.
    pub game_time: Nanos,
    /// The next tick to run, and the newest that a snapshot can have had.
    pub present: Tick,
    pub tick_rate: u32,
}

#[derive(Default)]
pub(super) struct Connection<I> {
    /// In the order of their ticks, at most one for each, and so at most [`MAX_EARLY_SECONDS`].
    buffer: VecDeque<Arrived<I>>,
    last: Arrived<I>,
    pub inputs_until: Tick,
    pub snapshot: Tick,
    pub earliness: Option<Earliness>,
    /// The newest probe's time on the client's clock, and its arrival in game time.
    pub probe: Option<(i64, Nanos)>,
    pub latency: Latency,
    pub last_heard: Nanos,
    pub refusals: Refusals,
}

impl<I: Input> Connection<I> {
    /// Takes in a packet's inputs. The first word on a tick stands, so extra packets move nobody.
    pub fn take(&mut self, arrival: Arrival, snapshot: Tick, first: Tick, runs: &[(u8, I)]) {
        let count: u32 = runs.iter().map(|(ticks, _)| u32::from(*ticks)).sum();
        if snapshot > arrival.present || count > MAX_LEAD_SECONDS * arrival.tick_rate {
            self.refusals.packets += 1;
            return;
        }
        self.snapshot = self.snapshot.max(snapshot);
        let sent_until = first + count;
        let until = sent_until.min(arrival.present + MAX_EARLY_SECONDS * arrival.tick_rate);
        self.refusals.early_inputs += u64::from(sent_until.since(until.max(first)));
        let fresh = first.max(self.inputs_until);
        if fresh >= until {
            return;
        }
        self.latency
            .measure(until.back(1).since(self.snapshot), arrival.present.0 / arrival.tick_rate);
        let early = Nanos::per_tick(arrival.tick_rate) * fresh.0.into() - arrival.game_time;
        let micros = (early.0 / 1000).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        if self.earliness.is_none_or(|least| micros < least.micros) {
            self.earliness = Some(Earliness { tick: fresh, micros });
        }
        let inputs =
            runs.iter().flat_map(|&(ticks, input)| std::iter::repeat_n(input, ticks.into()));
        for (tick, input) in first.until(until).zip(inputs).skip(fresh.since(first) as usize) {
            let arrived = Arrived { input, tick, snapshot: self.snapshot };
            if tick < arrival.present {
                self.last = arrived;
            } else {
                self.buffer.push_back(arrived);
            }
        }
        self.inputs_until = until;
    }

    /// The input for `tick`, or else the newest earlier one, and whether it is the tick's own.
    pub fn input_for(&mut self, tick: Tick) -> (Arrived<I>, bool) {
        let own = self.buffer.pop_front_if(|arrived| arrived.tick == tick);
        self.last = own.unwrap_or(self.last);
        (self.last, own.is_some())
    }
}
