//! Where two recordings part.

use super::{Mismatch, ReadError, Reader};
use crate::{Difference, Game, PlayerId, Tick};
use std::io::Read;

/// One of the two recordings of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The first.
    Left,
    /// The second.
    Right,
}

/// The first thing in the course of two matches that is not the same.
#[derive(Clone, Debug, PartialEq)]
pub enum Parting {
    /// The states of a tick are equal, and its inputs are not.
    Input {
        /// That tick.
        tick: Tick,
        /// Each player whose input differs, with its canonical bytes on either side.
        inputs: Vec<(PlayerId, [Vec<u8>; 2])>,
    },
    /// The same inputs led to other states.
    State(Mismatch),
    /// One recording stops, and the other goes on.
    Length {
        /// The last tick that both have.
        tick: Tick,
        /// The one that stops there.
        shorter: Side,
    },
}

/// What [`compare`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// What differs in the two set-ups.
    pub setup: Vec<Difference>,
    /// Where the matches part, if they do.
    pub parting: Option<Parting>,
    /// The last tick of each recording.
    pub last_ticks: [Tick; 2],
    /// The cut or damage that ended each, if it is not whole.
    pub faults: [Option<ReadError>; 2],
}

/// Reads two recordings from tick 0 to their ends, and finds where they first differ.
///
/// Nothing is simulated, so they may be of any game and rules. If they are of `G`, a difference in
/// the older entries of a history gets its name too.
pub fn compare<G: Game>(left: Reader<impl Read>, right: Reader<impl Read>) -> Comparison {
    let setup = left.header().diff(right.header());
    let is_current = left.header().rules == G::RULES && setup.is_empty();
    let game = left.header().new_game::<G>().ok().filter(|_| is_current);
    let (mut left, mut right) = (Cursor::new(left), Cursor::new(right));
    let mut parting = None;
    loop {
        let (a, b) = (&left.reader, &right.reader);
        if parting.is_none() {
            parting = inputs_part(a, b).or_else(|| states_part(a, b));
        }
        if let Some(Parting::State(mismatch)) = &mut parting
            && let (true, Some(ka), Some(kb)) =
                (mismatch.lacks_fields(), a.keyframe(), b.keyframe())
        {
            mismatch.explain_by_keyframes(a.tick(), [ka, kb], game.as_ref());
        }
        let tick = a.tick();
        let shorter = match (left.advance(), right.advance()) {
            (true, true) => continue,
            (false, false) => break,
            (false, true) => Side::Left,
            (true, false) => Side::Right,
        };
        parting.get_or_insert(Parting::Length { tick, shorter });
        while left.advance() || right.advance() {}
        break;
    }
    let last_ticks = [left.reader.tick(), right.reader.tick()];
    Comparison { setup, parting, last_ticks, faults: [left.fault, right.fault] }
}

/// A reader for which a fault is an end like any other.
struct Cursor<R> {
    reader: Reader<R>,
    fault: Option<ReadError>,
}

impl<R: Read> Cursor<R> {
    fn new(reader: Reader<R>) -> Self {
        Cursor { reader, fault: None }
    }

    fn advance(&mut self) -> bool {
        self.reader.advance().unwrap_or_else(|fault| {
            self.fault = Some(fault);
            false
        })
    }
}

fn inputs_part(left: &Reader<impl Read>, right: &Reader<impl Read>) -> Option<Parting> {
    let inputs: Vec<_> = PlayerId::all(left.header().players)
        .zip(left.inputs().zip(right.inputs()))
        .filter(|(_, (left, right))| left != right)
        .map(|(player, (left, right))| (player, [left.to_vec(), right.to_vec()]))
        .collect();
    (!inputs.is_empty()).then(|| Parting::Input { tick: left.tick().back(1), inputs })
}

fn states_part(left: &Reader<impl Read>, right: &Reader<impl Read>) -> Option<Parting> {
    if left.checksum() == right.checksum() {
        return None;
    }
    let mut mismatch = Mismatch::new(left.tick(), [left.checksum(), right.checksum()]);
    if let (Some(left), Some(right)) = (left.trace(), right.trace()) {
        mismatch.explain_by_traces(left, right);
    }
    Some(Parting::State(mismatch))
}
