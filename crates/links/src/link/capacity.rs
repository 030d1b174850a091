//! How much a player's line carries.

use super::Network;
use crate::millis::Millis;
use retick_core::{Nanos, PlayerId};
use std::fmt;

/// The largest IP packet, as on Ethernet.
const MTU: usize = 1_500;
const IP_HEADER: usize = 20;
const UDP_HEADER: usize = 8;

/// The rates of a player's line, which all of their connections share. `None` is unlimited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capacity {
    /// What the player can send, in thousands of bits a second.
    pub uplink_kbit: Option<u32>,
    /// What the player can receive.
    pub downlink_kbit: Option<u32>,
    /// A packet that would have to wait for longer than this is dropped.
    pub queue: Nanos,
}

impl Default for Capacity {
    fn default() -> Capacity {
        Capacity { uplink_kbit: None, downlink_kbit: None, queue: Nanos::from_millis(100) }
    }
}

impl Capacity {
    /// Whether either way has a limit.
    pub fn is_limited(&self) -> bool {
        self.uplink_kbit.or(self.downlink_kbit).is_some()
    }

    /// The empty queues up and down.
    pub fn queues(&self) -> [Queue; 2] {
        let queue = |kbit| Queue { kbit, longest_wait: self.queue, free_at: None };
        [self.uplink_kbit, self.downlink_kbit].map(queue)
    }
}

impl fmt::Display for Capacity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (kbit, way) in [(self.uplink_kbit, "up"), (self.downlink_kbit, "down")] {
            kbit.iter().try_for_each(|kbit| write!(f, "{kbit} kbit/s {way}, "))?;
        }
        write!(f, "{} of queue", Millis(self.queue))
    }
}

impl Network {
    /// Limits what each player can send, to all machines together, in thousands of bits a second.
    ///
    /// Packets then count their UDP and IP headers, are split above 1,500 bytes, and wait their
    /// turn in a queue that drops what would wait for more than 100 ms. A simulation passes them
    /// through that [`Queue`]; a [`Channel`](super::Channel) does not.
    pub fn with_uplink(mut self, kbit: u32) -> Network {
        self.capacities_mut().for_each(|capacity| capacity.uplink_kbit = Some(kbit.max(1)));
        self
    }

    /// Like [`with_uplink`](Self::with_uplink), for what each player receives.
    pub fn with_downlink(mut self, kbit: u32) -> Network {
        self.capacities_mut().for_each(|capacity| capacity.downlink_kbit = Some(kbit.max(1)));
        self
    }

    /// The rates of a player's line.
    pub fn capacity(&self, player: PlayerId) -> Capacity {
        *self.capacities.get(&player).unwrap_or(&self.default_capacity)
    }

    fn capacities_mut(&mut self) -> impl Iterator<Item = &mut Capacity> {
        self.capacities.values_mut().chain([&mut self.default_capacity])
    }
}

/// One way of a line: first in, first out, and the newcomer is dropped when it is full.
#[derive(Clone, Debug)]
pub struct Queue {
    kbit: Option<u32>,
    longest_wait: Nanos,
    /// When the last packet that it took has passed.
    free_at: Option<Nanos>,
}

impl Queue {
    /// When the last bit of a packet that comes at `now` has passed, unless it is dropped.
    #[inline]
    pub fn pass(&mut self, now: Nanos, bytes: usize) -> Option<Nanos> {
        let Some(kbit) = self.kbit else { return Some(now) };
        let start = self.free_at.map_or(now, |free_at| free_at.max(now));
        if start - now > self.longest_wait {
            return None;
        }
        self.free_at = Some(start + Nanos::from_millis(8 * bytes as i64) / kbit.into());
        self.free_at
    }
}

/// The sizes of the IP packets that carry a UDP datagram of `payload` bytes.
#[inline]
pub fn fragments(payload: usize) -> impl Iterator<Item = usize> {
    let datagram = UDP_HEADER + payload;
    let room = MTU - IP_HEADER;
    (0..datagram).step_by(room).map(move |offset| IP_HEADER + room.min(datagram - offset))
}
