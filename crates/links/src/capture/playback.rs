//! Turning samples, perhaps one a second, into the fate of every packet.
//!
//! Each sample owns one slot of time. All that needs a look at other samples is worked out once, so
//! a packet costs the same for a capture of any length.

use crate::chance::Chance;
use retick_core::{Nanos, Random};
use std::sync::Arc;

/// Samples this close are about as dense as a game's packets: a lost one means a lost slot.
const DENSE_INTERVAL: Nanos = Nanos::from_millis(20);
/// Neighbouring round trips that differ by no more than this are jitter, and packets mix them. A
/// larger step is a spike, and stays a step: redundant packets would hide a spike that was mixed.
const MAX_JITTER_STEP: Nanos = Nanos::from_millis(50);
/// A stray lost ping raises the loss in this many slots on each side of its own.
const STRAY_REACH: usize = 10;
/// A run of lost pings is an outage if chance alone would put it in one capture of this many.
const OUTAGE_ODDS: u128 = 20;
/// 2³² divided by the golden ratio. Its multiples cover a range evenly, however few are taken.
const GOLDEN_STEP: u32 = 0x9e37_79b9;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Playback {
    slots: Vec<Slot>,
    interval: Nanos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Slot {
    rtt: Nanos,
    /// For each packet, in each direction.
    loss: Chance,
    /// The first slot of the outage that this one is part of. An outage takes one direction.
    outage: Option<u32>,
}

impl Playback {
    pub fn new(samples: &[Option<Nanos>], sorted_replies: &[Nanos], interval: Nanos) -> Playback {
        let mut slots = delays(samples, sorted_replies);
        let lost = samples.len() - sorted_replies.len();
        let shortest =
            if interval <= DENSE_INTERVAL { 1 } else { shortest_outage(lost, slots.len()) };

        let mut strays = vec![0; slots.len()];
        let mut start = 0;
        for run in samples.chunk_by(|a, b| a.is_none() && b.is_none()) {
            for index in (start..start + run.len()).filter(|_| run[0].is_none()) {
                if run.len() >= shortest {
                    slots[index].outage = Some(start as u32);
                } else {
                    spread_stray(&mut strays, index);
                }
            }
            start += run.len();
        }
        // A ping was lost in one of two directions, so each direction bears half of it.
        for (slot, strays) in slots.iter_mut().zip(strays) {
            slot.loss = Chance::ratio(strays.into(), 2 * (2 * STRAY_REACH as u64 + 1));
        }
        top_up(&mut slots, one_way_loss(sorted_replies.len(), samples.len()));
        Playback { slots, interval }
    }
}

/// The loss in each direction that lets so many of the pings through.
pub(super) fn one_way_loss(replies: usize, samples: usize) -> Chance {
    Chance::ratio(replies as u64, samples as u64).complement().each_way()
}

/// A lost ping has no round trip. Its slot borrows one, from evenly spread percentiles that start
/// with the median, so that the distribution stays that of the replies.
fn delays(samples: &[Option<Nanos>], sorted_replies: &[Nanos]) -> Vec<Slot> {
    let mut fraction = 1_u32 << 31;
    let mut borrow = || {
        let rank = (u64::from(fraction) * sorted_replies.len() as u64) >> 32;
        fraction = fraction.wrapping_add(GOLDEN_STEP);
        sorted_replies[rank as usize]
    };
    let slot = |rtt| Slot { rtt, loss: Chance::NEVER, outage: None };
    samples.iter().map(|sample| slot(sample.unwrap_or_else(&mut borrow))).collect()
}

/// The shortest run of lost pings that independent loss does not explain: the least `n`, from 2,
/// with `samples × lossⁿ` below 1 / [`OUTAGE_ODDS`].
fn shortest_outage(lost: usize, samples: usize) -> usize {
    const ONE: u128 = 1 << 32;
    let mut expected_runs = lost as u128 * ONE;
    let unlikely = (2..=lost).find(|_| {
        expected_runs = expected_runs * lost as u128 / samples as u128;
        expected_runs * OUTAGE_ODDS < ONE
    });
    unlikely.unwrap_or(usize::MAX)
}

fn spread_stray(strays: &mut [u8], index: usize) {
    let len = strays.len();
    let first = index + len - STRAY_REACH % len;
    for near in first..=first + 2 * STRAY_REACH {
        strays[near % len] += 1;
    }
}

/// Half of each lost ping falls a little short of `target`, because a ping that would have been lost
/// both ways shows only once. Adds the rest to all slots alike.
fn top_up(slots: &mut [Slot], target: Chance) {
    let delivered =
        |slot: &Slot| slot.loss.complement().parts() / if slot.outage.is_some() { 2 } else { 1 };
    let wanted = target.complement().parts() * slots.len() as u64;
    let rest = Chance::ratio(wanted, slots.iter().map(delivered).sum()).complement();
    for slot in slots {
        slot.loss = slot.loss.or(rest);
    }
}

/// One direction's place in a capture.
#[derive(Clone, Debug)]
pub(crate) struct Playhead {
    playback: Arc<Playback>,
    start: Nanos,
    key: u64,
    is_way_back: bool,
}

impl Playhead {
    /// Both directions of a connection pass the same `key`.
    pub fn new(playback: Arc<Playback>, key: u64, is_way_back: bool) -> Playhead {
        let length = playback.interval * playback.slots.len() as i64;
        let start = Nanos(Random::keyed(&[key]).below(length.0 as u64) as i64);
        Playhead { playback, start, key, is_way_back }
    }

    /// The one-way delay of a packet that is sent at `now`, or nothing if it is lost.
    #[inline]
    pub fn delay(&self, now: Nanos, random: &mut Random) -> Option<Nanos> {
        let slots = &self.playback.slots;
        let interval = self.playback.interval.0;
        let time = (now + self.start).0;
        let played = time.div_euclid(interval);
        let within = time.rem_euclid(interval);
        let index = played.rem_euclid(slots.len() as i64) as usize;
        let slot = slots[index];

        if let Some(first) = slot.outage {
            let began = played - (index as i64 - i64::from(first));
            let takes_way_back = Random::keyed(&[self.key, began as u64]).below(2) == 1;
            if takes_way_back == self.is_way_back {
                return None;
            }
        }
        if slot.loss.happens(random) {
            return None;
        }

        // The sample stands in the middle of its slot. A neighbour's share grows to one half at the
        // border, and it gives as much as it takes, so every sample keeps its weight.
        let from_middle = within - interval / 2;
        let neighbour = match from_middle < 0 {
            true => slots[index.checked_sub(1).unwrap_or(slots.len() - 1)],
            false => *slots.get(index + 1).unwrap_or(&slots[0]),
        };
        let mixes = random.below(interval as u64) < from_middle.unsigned_abs()
            && (neighbour.rtt - slot.rtt).0.abs() <= MAX_JITTER_STEP.0;
        Some(if mixes { neighbour.rtt } else { slot.rtt } / 2)
    }
}
