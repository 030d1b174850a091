//! Deciding the fate of each packet.
//!
//! All that runs for a packet is `#[inline]`, and so compiled with the simulator. The rest of this crate
//! then needs no optimisation, which shortens a build.

use super::direction::Effect;
use super::{Chance, Direction};
use crate::capture::{Capture, Playhead};
use retick_core::{Nanos, Random};

// Keys that keep these draws apart from each other, and from all others made with the same seed.
const PACKETS: u64 = u64::from_be_bytes(*b"lnk pack");
const BURSTS: u64 = u64::from_be_bytes(*b"lnk brst");
const CAPTURE: u64 = u64::from_be_bytes(*b"lnk capt");
/// The streams of the players' last miles start here, above those of all connections.
const LAST_MILES: u64 = 1 << 32;

/// A [`Direction`] with a seed.
///
/// A packet's fate depends on the seed, the stream, the time at which it is sent and its place
/// among the packets of that instant, and on nothing that was sent before. So two network models
/// meet the same bursts and spikes on the same seed, however many packets each of them sends.
#[derive(Clone, Debug)]
pub struct Channel {
    direction: Direction,
    packet_key: u64,
    bursts: Option<Bursts>,
    playhead: Option<Playhead>,
    /// Their draws are keyed by their player, so every connection meets the same ones.
    last_miles: [Option<Box<Channel>>; 2],
    instant: Nanos,
    sent_this_instant: u64,
}

/// When one packet arrives: never, once, or twice with the earlier time first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arrivals([Option<Nanos>; 2]);

impl Iterator for Arrivals {
    type Item = Nanos;

    #[inline]
    fn next(&mut self) -> Option<Nanos> {
        self.0.iter_mut().find_map(Option::take)
    }
}

impl Channel {
    /// Opens a channel. Streams `2n` and `2n + 1` are the two ways of one connection: they share
    /// their place in a capture. Otherwise, streams are independent.
    pub fn new(direction: &Direction, seed: u64, stream: u64) -> Channel {
        let key = |purpose, stream| Random::keyed(&[purpose, seed, stream]).next_u64();
        let playhead = |capture: &Capture| {
            Playhead::new(capture.playback().clone(), key(CAPTURE, stream / 2), stream % 2 == 1)
        };
        let last_mile = |end: usize| {
            let mile = direction.last_miles[end].as_ref()?;
            let stream = LAST_MILES + 2 * u64::from(mile.player.0) + end as u64;
            Some(Box::new(Channel::new(&mile.way, seed, stream)))
        };
        Channel {
            direction: direction.clone(),
            packet_key: key(PACKETS, stream),
            bursts: Bursts::new(direction.loss, direction.burst, key(BURSTS, stream)),
            playhead: direction.capture.as_deref().map(playhead),
            last_miles: [0, 1].map(last_mile),
            instant: Nanos::ZERO,
            sent_this_instant: 0,
        }
    }

    /// The description that this channel follows.
    pub fn direction(&self) -> &Direction {
        &self.direction
    }

    /// Sends one packet at `now`. No arrival is before `now`.
    #[inline]
    pub fn send(&mut self, now: Nanos) -> Arrivals {
        if now != self.instant {
            self.instant = now;
            self.sent_this_instant = 0;
        }
        let mut random = Random::keyed(&[self.packet_key, now.0 as u64, self.sent_this_instant]);
        self.sent_this_instant += 1;

        let Some(mean) = self.mean_delay(now, &mut random) else { return Arrivals::default() };
        let mut due = self.cross_last_miles(now, mean);
        let Some(on_time) = due.next() else { return Arrivals::default() };
        let first = now + self.scatter(on_time - now, &mut random);
        let doubled = self.direction.duplicates.happens(&mut random).then_some(on_time);
        let Some(copy) = due.next().or(doubled) else { return Arrivals([Some(first), None]) };
        let copy = now + self.scatter(copy - now, &mut random);
        Arrivals([Some(first.min(copy)), Some(first.max(copy))])
    }

    /// When a packet has crossed the sender's last mile, `between`, and the receiver's last mile.
    #[inline]
    fn cross_last_miles(&mut self, now: Nanos, between: Nanos) -> Arrivals {
        let cross = |mile: &mut Option<Box<Channel>>, at| match mile {
            Some(mile) => mile.send(at),
            None => Arrivals([Some(at), None]),
        };
        let [first, last] = &mut self.last_miles;
        let mut arrivals = cross(first, now).flat_map(|at| cross(last, at + between));
        Arrivals([arrivals.next(), arrivals.next()])
    }

    /// The delay before jitter and reordering, or nothing if the packet is lost.
    #[inline]
    fn mean_delay(&self, now: Nanos, random: &mut Random) -> Option<Nanos> {
        let lost = match &self.bursts {
            Some(bursts) => bursts.cover(now),
            None => self.direction.loss.happens(random),
        };
        if lost {
            return None;
        }
        let mut delay = self.direction.delay;
        if let Some(playhead) = &self.playhead {
            delay += playhead.delay(now, random)?;
        }
        for incident in self.direction.incidents.iter().filter(|incident| incident.covers(now)) {
            match incident.effect {
                Effect::Outage => return None,
                Effect::Spike(extra) => delay += extra,
            }
        }
        Some(delay)
    }

    #[inline]
    fn scatter(&self, mean: Nanos, random: &mut Random) -> Nanos {
        let reach = (self.direction.jitter / 2).min(mean).0;
        let delay = mean + Nanos(random.between(-reach, reach));
        let held = self.direction.reorder.happens(random);
        if held { delay + self.direction.reorder_delay } else { delay }
    }
}

/// Blackouts as a function of time, with no state to step through.
///
/// Time is cut into cells, and each cell at a random point into two pieces. Each piece is dark with
/// the chance of loss, which is therefore also the share of time that is dark.
#[derive(Clone, Debug)]
struct Bursts {
    loss: Chance,
    cell_nanos: i64,
    phase: Nanos,
    key: u64,
}

impl Bursts {
    fn new(loss: Chance, mean_length: Nanos, key: u64) -> Option<Bursts> {
        // Dark neighbours merge into runs of 1 / (1 - loss) pieces, so pieces are that much shorter.
        let piece = i128::from(mean_length.0) * i128::from(loss.complement().parts())
            / i128::from(Chance::PARTS);
        let cell_nanos = (Nanos(piece as i64) * 2).0;
        let phase = Nanos(Random::keyed(&[key]).below(cell_nanos as u64) as i64);
        (cell_nanos > 0).then_some(Bursts { loss, cell_nanos, phase, key })
    }

    #[inline]
    fn cover(&self, now: Nanos) -> bool {
        let time = (now + self.phase).0;
        let mut random = Random::keyed(&[self.key, time.div_euclid(self.cell_nanos) as u64]);
        let cut = random.between(0, self.cell_nanos);
        let dark = [self.loss.happens(&mut random), self.loss.happens(&mut random)];
        dark[usize::from(time.rem_euclid(self.cell_nanos) >= cut)]
    }
}
