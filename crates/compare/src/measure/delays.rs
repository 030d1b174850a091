//! How long a player waits: for an input to run, and for a hit to be final.

use super::{is_final, micros};
use crate::Tally;
use retick_core::{Nanos, PlayerId, Tick};
use retick_net::{Notice, Turn};
use retick_shooter::Event;
use std::collections::VecDeque;

pub(crate) struct Delays {
    me: PlayerId,
    /// When the input of each tick was taken, for the ticks that are not final yet.
    taken: VecDeque<(Tick, Nanos)>,
}

impl Delays {
    pub fn new(me: PlayerId) -> Delays {
        Delays { me, taken: VecDeque::new() }
    }

    pub fn count(&mut self, now: Nanos, turn: &Turn, notices: &[Notice<Event>], tally: &mut Tally) {
        self.taken.extend(turn.input_tick.map(|tick| (tick, now)));
        let stepped = turn.stepped.start.until(turn.stepped.end);
        for taken in stepped.filter_map(|tick| self.taken_at(tick)) {
            tally.inputs += 1;
            tally.input_delay_micros += micros(now - taken);
        }
        for notice in notices.iter().filter(|notice| is_final(notice.status)) {
            if matches!(notice.event, Event::Hit { shooter, .. } if shooter == self.me)
                && let Some(taken) = self.taken_at(notice.tick)
            {
                tally.final_hits += 1;
                tally.confirm_micros += micros(now - taken);
            }
        }
        while self.taken.pop_front_if(|(tick, _)| *tick < turn.confirmed.end).is_some() {}
    }

    fn taken_at(&self, tick: Tick) -> Option<Nanos> {
        let place = self.taken.binary_search_by_key(&tick, |(tick, _)| *tick).ok()?;
        Some(self.taken[place].1)
    }
}
