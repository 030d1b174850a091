//! Turns the events of ticks that are simulated many times into notices that come once.

use retick_core::{Event, Tick};

/// News about one event.
///
/// An event is announced exactly once, as [`Status::Predicted`] or as [`Status::Happened`]. A
/// predicted one is later settled exactly once, under the same `id`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice<E> {
    /// The same for all notices about one event, and unique on this machine.
    pub id: u64,
    /// The tick of the event. A resimulation can move it.
    pub tick: Tick,
    /// What is known of it now.
    pub status: Status,
    /// The event, as of the simulation that this notice is about.
    pub event: E,
}

/// What a [`Notice`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It happened in a prediction.
    Predicted,
    /// It was predicted, and it did happen.
    Confirmed,
    /// It was predicted, and it did not happen.
    Retracted,
    /// It happened, and had not been predicted.
    Happened,
}

struct Pending<E> {
    /// `None` until it has been announced.
    id: Option<u64>,
    tick: Tick,
    event: E,
    /// Whether it is in the latest prediction.
    stands: bool,
}

/// Bounded by the events of the ticks that are not confirmed yet.
pub(crate) struct Feed<E> {
    pending: Vec<Pending<E>>,
    notices: Vec<Notice<E>>,
    next_id: u64,
}

impl<E: Event> Feed<E> {
    pub fn new() -> Self {
        Feed { pending: Vec::new(), notices: Vec::new(), next_id: 0 }
    }

    pub fn notices(&self) -> &[Notice<E>] {
        &self.notices
    }

    pub fn begin_turn(&mut self) {
        self.notices.clear();
    }

    pub fn rolled_back(&mut self, to: Tick) {
        self.pending
            .iter_mut()
            .filter(|pending| pending.tick >= to)
            .for_each(|pending| pending.stands = false);
    }

    pub fn simulated(&mut self, tick: Tick, events: &[E]) {
        for event in events {
            let earlier = self.nearest(tick, event, |pending| !pending.stands);
            let id = earlier.and_then(|at| self.pending.remove(at).id);
            self.pending.push(Pending { id, tick, event: event.clone(), stands: true });
        }
    }

    pub fn confirmed(&mut self, tick: Tick, events: &[E]) {
        for event in events {
            let predicted =
                self.nearest(tick, event, |_| true).and_then(|at| self.pending.remove(at).id);
            let status = if predicted.is_some() { Status::Confirmed } else { Status::Happened };
            let id = predicted.unwrap_or_else(|| take_id(&mut self.next_id));
            self.notices.push(Notice { id, tick, status, event: event.clone() });
        }
    }

    /// Announces the new predictions, and retracts what the ticks before `confirmed` did not bring.
    /// Retracting any sooner would announce an event twice if the next rollback brought it back.
    pub fn end_turn(&mut self, confirmed: Tick) {
        self.pending.retain_mut(|Pending { id, tick, event, stands }| {
            let mut tell = |id, status| {
                self.notices.push(Notice { id, tick: *tick, status, event: event.clone() })
            };
            let open = *tick >= confirmed;
            match *id {
                Some(id) if !open => tell(id, Status::Retracted),
                None if open && *stands => {
                    tell(*id.insert(take_id(&mut self.next_id)), Status::Predicted)
                }
                _ => {}
            }
            open && id.is_some()
        });
    }

    fn nearest(
        &self,
        tick: Tick,
        event: &E,
        eligible: impl Fn(&Pending<E>) -> bool,
    ) -> Option<usize> {
        let same =
            self.pending.iter().enumerate().filter(|(_, p)| eligible(p) && p.event.same_as(event));
        same.min_by_key(|(_, pending)| pending.tick.0.abs_diff(tick.0)).map(|(at, _)| at)
    }
}

fn take_id(next: &mut u64) -> u64 {
    *next += 1;
    *next
}
