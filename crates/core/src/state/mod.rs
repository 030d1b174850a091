//! One description of a state, and the three things made from it: bytes, checksum and diff.

mod brackets;
mod by_debug;
mod by_hash;
pub mod bytes;
mod describe;
mod difference;
mod encoder;
pub(crate) mod serializing;
mod value;

pub use by_debug::ByDebug;
pub use by_hash::ByHash;
pub use difference::{Difference, diff};
pub use encoder::Encoder;
pub use value::Value;

use serde::Serialize;
use std::cell::Cell;

/// A saved game. Every type that is `Clone + Serialize` is one. For others there are [`ByDebug`] and
/// [`ByHash`].
///
/// ```
/// use retick_core::{State, diff};
///
/// let (ours, theirs) = (vec![100, 60], vec![100, 20]);
/// assert_ne!(ours.checksum(), theirs.checksum());
/// assert_eq!(diff(&ours, &theirs).len(), 1);
/// ```
pub trait State: Clone + 'static {
    /// Hands every part of the state to `encoder`, in a fixed order.
    fn encode(&self, encoder: &mut Encoder<'_>);

    /// The same parts as a tree of named fields, in game units.
    fn describe(&self) -> Value;

    /// The canonical bytes: postcard's format, with every map and randomly seeded `HashSet` sorted.
    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.encode(&mut Encoder::bytes(&mut bytes));
        bytes
    }

    /// XXH3-64 of the canonical bytes, where each [`History`](crate::History) is represented by its
    /// running hash and not by its entries.
    fn checksum(&self) -> u64 {
        self.checksum_and_size().0
    }

    /// The [checksum](State::checksum), and how many bytes it was made from.
    fn checksum_and_size(&self) -> (u64, usize) {
        hash_and_size(0, &|encoder| self.encode(encoder))
    }

    /// A hash of the same parts as the [checksum](State::checksum), which may be quicker to make. It can
    /// change with any build, so it is never stored or sent.
    fn fingerprint(&self) -> u64 {
        self.checksum()
    }
}

impl<T: Clone + Serialize + 'static> State for T {
    fn encode(&self, encoder: &mut Encoder<'_>) {
        encoder.value(self);
    }

    fn describe(&self) -> Value {
        Value::of(self)
    }

    fn fingerprint(&self) -> u64 {
        hash(0, |encoder| encoder.unpacked(self))
    }
}

/// XXH3-64 of what `write` encodes.
pub(crate) fn hash(seed: u64, write: impl Fn(&mut Encoder<'_>)) -> u64 {
    hash_and_size(seed, &write).0
}

/// This runs every tick, so it keeps its buffer. It is not generic, so a game's unoptimised build
/// does not compile the hash again.
fn hash_and_size(seed: u64, write: &dyn Fn(&mut Encoder<'_>)) -> (u64, usize) {
    thread_local!(static BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });
    let mut buffer = BUFFER.take();
    buffer.clear();
    write(&mut Encoder::hashed(&mut buffer));
    let hash = xxhash_rust::xxh3::xxh3_64_with_seed(&buffer, seed);
    let size = buffer.len();
    BUFFER.set(buffer);
    (hash, size)
}
