//! How GGRS packs the inputs of a message.
//!
//! Each input becomes a *delta*: its length as a `u16`, and then its bytes XOR those of the input
//! before it. So a frame has the same delta in every message, and a list of deltas can be cut or
//! joined between any two. The list is then run-length coded: a varint whose lowest bit says whether
//! a run of 0x00 or 0xff follows from it, or literal bytes follow it.

use retick_core::codec::{Reader, write_varint};
use std::ops::Range;

/// No honest packet is near this: 128 ticks of an input of 100 bytes.
pub(super) const MAX_BYTES: usize = 16 << 10;

/// The deltas of consecutive frames.
#[derive(Default)]
pub(super) struct Deltas {
    first_frame: i32,
    bytes: Vec<u8>,
    /// Where each delta begins in `bytes`.
    starts: Vec<usize>,
    /// The codes that were asked for since the list last changed: each one's first frame, and its place in
    /// `codes`. Peers at like distances have acknowledged the same frames.
    packed: Vec<(i32, Range<usize>)>,
    codes: Vec<u8>,
}

impl Deltas {
    /// An empty list, whose first delta will be that of `first_frame`.
    pub fn starting_at(first_frame: i32) -> Deltas {
        Deltas { first_frame, ..Deltas::default() }
    }

    pub fn last_frame(&self) -> i32 {
        self.first_frame + self.starts.len() as i32 - 1
    }

    /// The bytes of the deltas from `frame` on.
    fn since(&self, frame: i32) -> &[u8] {
        &self.bytes[self.start_of(frame)..]
    }

    fn start_of(&self, frame: i32) -> usize {
        self.starts.get((frame - self.first_frame) as usize).copied().unwrap_or(self.bytes.len())
    }

    /// The run-length code of the deltas from `frame` on.
    pub fn packed_since(&mut self, frame: i32) -> &[u8] {
        if let Some((_, place)) = self.packed.iter().find(|(first, _)| *first == frame) {
            return &self.codes[place.clone()];
        }
        let from = self.codes.len();
        pack(&self.bytes[self.start_of(frame)..], &mut self.codes);
        self.packed.push((frame, from..self.codes.len()));
        &self.codes[from..]
    }

    /// Becomes the list that is `packed`. `None` if that is malformed or too large: GGRS would
    /// unpack it without a limit.
    pub fn unpack(&mut self, first_frame: i32, packed: &[u8]) -> Option<()> {
        self.first_frame = first_frame;
        self.starts.clear();
        self.bytes.clear();
        let mut reader = Reader::new(packed);
        while !reader.rest().is_empty() {
            let header = reader.count(4 * MAX_BYTES).ok()?;
            match header & 3 {
                1 => self.bytes.resize(self.bytes.len() + (header >> 2), 0),
                3 => self.bytes.resize(self.bytes.len() + (header >> 2), 0xff),
                _ => append(reader.take(header >> 1).ok()?, &mut self.bytes),
            }
            if self.bytes.len() > MAX_BYTES {
                return None;
            }
        }
        self.find_starts(0)
    }

    /// Appends the frames of `later` that follow the last of this list. They must leave no gap.
    pub fn extend(&mut self, later: &Deltas) {
        let end = self.bytes.len();
        self.bytes.extend_from_slice(later.since(self.last_frame() + 1));
        self.find_starts(end).expect("a list holds whole deltas");
    }

    /// Takes in the bytes that are new `from` there on.
    fn find_starts(&mut self, from: usize) -> Option<()> {
        self.packed.clear();
        self.codes.clear();
        let mut rest = &self.bytes[from..];
        while let Some((len, tail)) = rest.split_first_chunk() {
            self.starts.push(self.bytes.len() - rest.len());
            rest = tail.get(u16::from_le_bytes(*len).into()..)?;
        }
        rest.is_empty().then_some(())
    }

    pub fn forget_before(&mut self, frame: i32) {
        let forgotten = self.start_of(frame);
        self.bytes.drain(..forgotten);
        self.starts.drain(..(frame - self.first_frame) as usize);
        self.starts.iter_mut().for_each(|start| *start -= forgotten);
        self.first_frame = frame;
    }
}

/// Appends the run-length code of some deltas.
fn pack(mut deltas: &[u8], out: &mut Vec<u8>) {
    let is_literal = |byte: u8| byte != 0 && byte != 0xff;
    while let Some(&first) = deltas.first() {
        let len = if is_literal(first) {
            let len = deltas.iter().take_while(|byte| is_literal(**byte)).count();
            write_varint((len as u64) << 1, out);
            append(&deltas[..len], out);
            len
        } else {
            let len = deltas.iter().take_while(|byte| **byte == first).count();
            write_varint((len as u64) << 2 | if first == 0 { 1 } else { 3 }, out);
            len
        };
        deltas = &deltas[len..];
    }
}

/// Most pieces of a message are a single byte, which is not worth a call of `memcpy`.
#[inline]
pub(super) fn append(bytes: &[u8], out: &mut Vec<u8>) {
    match *bytes {
        [byte] => out.push(byte),
        _ => out.extend_from_slice(bytes),
    }
}
