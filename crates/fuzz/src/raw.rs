//! Inputs of any type, made and simplified through their bytes.

use proptest::prelude::*;
use retick_core::codec::{self, Reader};
use retick_core::{Input, Random};

/// Only this many of an input's bytes are varied.
const MAX_BYTES: usize = 256;
/// Zeros after an input, for when a changed byte makes it longer.
const SLACK_BYTES: usize = 64;
const TRIES_PER_BYTE: usize = 3;

/// Any input that could come off the wire: single bits, sparse patterns and noise.
pub fn raw_inputs<I: Input>() -> BoxedStrategy<I> {
    (any::<u64>(), 0..4u8).prop_map(|(seed, density)| draw(seed, density)).boxed()
}

/// Walks over the idle input's bytes, and keeps each random change that still reads as an input.
fn draw<I: Input>(seed: u64, density: u8) -> I {
    let mut random = Random::keyed(&[seed]);
    let mut input = I::default();
    let mut bytes = codec::to_bytes(&input);
    let only = random.below(bytes.len() as u64) as usize;
    let mut at = 0;
    while at < bytes.len().min(MAX_BYTES) {
        let changes = match density {
            // A number grows by a byte when its last one gets the top bit, and that byte is next.
            0 | 1 => at == only || at > only && bytes[at - 1] == 0x80,
            2 => random.below(2) == 0,
            _ => true,
        };
        let len = bytes.len();
        for attempt in (0..TRIES_PER_BYTE).filter(|_| changes) {
            let mut changed = bytes.clone();
            changed[at] = match (attempt, density, random.below(8)) {
                (0, 0 | 1, bit) => 1 << bit,
                (0, _, 0) => 0xff,
                (0, ..) => random.next_u64() as u8,
                // What booleans and enumerations accept.
                (1, ..) => random.below(8) as u8,
                _ => 1,
            };
            // The rest of a number that has grown must not eat the next field.
            let grown = [&changed[..=at], &[0], &changed[at + 1..]].concat();
            let exact = |bytes: &[u8]| read::<I>(bytes).filter(|(_, used)| *used == bytes.len());
            if let Some((new, used)) =
                exact(&changed).or_else(|| exact(&grown).inspect(|_| changed = grown.clone()))
            {
                (input, bytes) = (new, changed);
                debug_assert!(used >= len);
                break;
            } else if let Some((new, _)) = read::<I>(&changed) {
                (input, bytes) = (new, codec::to_bytes(&new));
                break;
            }
        }
        at += 1;
    }
    input
}

/// The input at the start of `bytes` and its length. One with a NaN is refused: it is not equal to
/// itself, so no prediction of it could ever be right.
fn read<I: Input>(bytes: &[u8]) -> Option<(I, usize)> {
    let padded = [bytes, &[0; SLACK_BYTES]].concat();
    let mut reader = Reader::new(&padded);
    let input: I = reader.value().ok()?;
    let copy = input;
    (input == copy).then(|| (input, padded.len() - reader.rest().len()))
}

/// Orders inputs from plain to busy. Every step of a shrink goes down in it, so shrinking ends.
fn weight<I: Input>(input: &I) -> (u32, Vec<u8>) {
    let bytes = codec::to_bytes(input);
    (bytes.iter().map(|byte| byte.count_ones()).sum(), bytes)
}

/// Inputs like this one, with one number zeroed or one bit cleared.
pub(crate) fn simpler<I: Input>(input: &I) -> Vec<I> {
    let bytes = codec::to_bytes(input);
    let places = 0..bytes.len().min(MAX_BYTES);
    let replaced = |from: usize, to: usize, byte| [&bytes[..from], &[byte], &bytes[to..]].concat();
    let number_end = |at| (at..bytes.len()).find(|at| bytes[*at] < 0x80).unwrap_or(at) + 1;
    let zeroed =
        places.clone().flat_map(|at| [replaced(at, number_end(at), 0), replaced(at, at + 1, 0)]);
    let cleared = places
        .flat_map(|at| (0..8).map(move |bit| (at, !(1 << bit))))
        .map(|(at, mask): (usize, u8)| replaced(at, at + 1, bytes[at] & mask));

    let heaviest = weight(input);
    let mut found = Vec::new();
    for candidate in zeroed.chain(cleared).filter(|candidate| *candidate != bytes) {
        if let Ok(other) = codec::from_bytes::<I>(&candidate)
            && read::<I>(&candidate).is_some()
            && weight(&other) < heaviest
            && !found.contains(&other)
        {
            found.push(other);
        }
    }
    found
}
