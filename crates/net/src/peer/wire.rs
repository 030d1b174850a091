//! What peers send each other: a GGRS message, checked, in a small envelope.
//!
//! `ggrs::Message` is opaque, but it is serialisable, and [`Body`] mirrors that form. The encoding
//! is bincode 2's standard one, as in `matchbox_socket`. A message's random magic number is left
//! off the wire, so that sizes are the same from run to run. A packet begins with its sender's id
//! instead, which keeps a peer from passing on another's inputs as its own.

use super::packing::{self, MAX_BYTES};
use super::roster::Halt;
use bincode::error::EncodeError;
use retick_core::codec::{self, Reader};
use retick_core::{Input, PlayerId};
use serde::{Deserialize, Serialize};

/// After its sender, a packet of the first session has the 0 or 1 of an optional [`Timing`]. These
/// mark the packets that only a match with a lost peer has.
const LATER_SESSION: u8 = 2;
const HALT: u8 = 3;

/// After its magic number, a GGRS message has one of these.
const SYNC_REQUEST: u8 = 0;
const SYNC_REPLY: u8 = 1;
const INPUT: u8 = 2;
const INPUT_ACK: u8 = 3;
const CHECKSUM_REPORT: u8 = 6;

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<MAX_BYTES>()
}

/// A sender's side of the time sync.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Timing {
    /// The tick that it was stepping.
    pub tick: u32,
    /// How far ahead of the receiver's packets it finds itself, in units of 100 µs.
    pub lead: Option<i32>,
}

/// A message of one of the kinds that peers exchange.
pub(super) enum Body<'a> {
    Input(InputMessage<'a>),
    InputAck(i32),
    ChecksumReport { frame: i32 },
}

pub(super) struct InputMessage<'a> {
    /// The bytes before `start_frame`, with the sender's word on each player's connection.
    head: &'a [u8],
    pub players: usize,
    pub tells_of_a_disconnect: bool,
    pub start_frame: i32,
    pub ack_frame: i32,
    /// The inputs, in GGRS's [`packing`].
    pub packed: &'a [u8],
}

impl InputMessage<'_> {
    /// Makes `body` this message with other inputs, which are `packed`, and another acknowledgement.
    pub fn rewrite(&self, start_frame: i32, packed: &[u8], ack_frame: i32, body: &mut Vec<u8>) {
        body.clear();
        body.extend_from_slice(self.head);
        write((start_frame, ack_frame, packed), body);
    }
}

/// What a message is, as far as sending it goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Handshake,
    Input,
    /// An acknowledgement or a checksum, which only our own calls cause.
    Reply,
    /// Something that only the wall clock causes.
    Timer,
}

/// A message that GGRS wants sent, taken apart.
pub(super) struct Outgoing {
    pub magic: u16,
    pub kind: Kind,
    pub body: Vec<u8>,
}

impl Outgoing {
    /// `body` is only memory to use again.
    pub fn of(message: &ggrs::Message, mut body: Vec<u8>) -> Outgoing {
        const OWN: &str = "a GGRS message starts with its magic number and its kind";
        body.clear();
        bincode::serde::encode_into_writer(message, Appender(&mut body), config()).expect(OWN);
        let (magic, magic_len) = bincode::decode_from_slice(&body, config()).expect(OWN);
        body.drain(..magic_len);
        let kind = match *body.first().expect(OWN) {
            SYNC_REQUEST | SYNC_REPLY => Kind::Handshake,
            INPUT => Kind::Input,
            INPUT_ACK | CHECKSUM_REPORT => Kind::Reply,
            _ => Kind::Timer,
        };
        Outgoing { magic, kind, body }
    }
}

/// A packet, opened.
pub(super) enum Incoming<'a, I> {
    /// A GGRS message, of the session that goes without the players `lost`.
    Message {
        lost: u32,
        timing: Option<Timing>,
        body: Body<'a>,
        body_bytes: &'a [u8],
    },
    Halt(Halt<I>),
}

pub(super) fn seal(from: PlayerId, lost: u32, timing: Option<Timing>, body: &[u8]) -> Vec<u8> {
    let mut packet = Vec::with_capacity(body.len() + 12);
    packet.push(from.0);
    if lost != 0 {
        codec::write(&(LATER_SESSION, lost), &mut packet);
    }
    codec::write(&timing, &mut packet);
    packet.extend_from_slice(body);
    packet
}

pub(super) fn seal_halt<I: Input>(from: PlayerId, halt: &Halt<I>) -> Vec<u8> {
    codec::to_bytes(&(from, HALT, halt))
}

pub(super) fn open<I: Input>(from: PlayerId, packet: &[u8]) -> Option<Incoming<'_, I>> {
    let packet = packet.strip_prefix(&[from.0])?;
    let mut reader = Reader::new(packet);
    let lost = match packet.split_first()? {
        (&HALT, halt) => return codec::from_bytes(halt).ok().map(Incoming::Halt),
        (&LATER_SESSION, _) => reader.value::<(u8, u32)>().ok()?.1,
        _ => 0,
    };
    let timing = reader.value().ok()?;
    let body_bytes = reader.rest();
    Some(Incoming::Message { lost, timing, body: body(body_bytes)?, body_bytes })
}

/// `None` if it is malformed, or of a kind that no peer sends.
pub(super) fn body(bytes: &[u8]) -> Option<Body<'_>> {
    let (&kind, rest) = bytes.split_first()?;
    let mut fields = Fields(rest);
    match kind {
        INPUT => {
            let players = fields.unsigned()? as usize;
            let mut tells_of_a_disconnect = false;
            for _ in 0..players {
                tells_of_a_disconnect |= fields.flag()?;
                let _last_frame = fields.frame()?;
            }
            tells_of_a_disconnect |= fields.flag()?;
            let head = &bytes[..bytes.len() - fields.0.len()];
            let start_frame = fields.frame()?;
            let ack_frame = fields.frame()?;
            let packed_len = fields.unsigned()? as usize;
            let packed = fields.0;
            (packed.len() == packed_len && bytes.len() <= MAX_BYTES).then_some(Body::Input(
                InputMessage {
                    head,
                    players,
                    tells_of_a_disconnect,
                    start_frame,
                    ack_frame,
                    packed,
                },
            ))
        }
        INPUT_ACK => fields.frame().filter(|_| fields.0.is_empty()).map(Body::InputAck),
        CHECKSUM_REPORT => {
            let ((_, frame), len): ((u128, i32), _) =
                bincode::decode_from_slice(rest, config()).ok()?;
            (len == rest.len()).then_some(Body::ChecksumReport { frame })
        }
        _ => None,
    }
}

/// The fields of a message that have not been read yet.
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    /// In bincode, 251 and 252 announce a number of two and of four bytes.
    #[inline]
    fn unsigned(&mut self) -> Option<u32> {
        let (number, rest) = match *self.0 {
            [byte @ ..=250, ref rest @ ..] => (byte.into(), rest),
            [251, a, b, ref rest @ ..] => (u16::from_le_bytes([a, b]).into(), rest),
            [252, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
            _ => return None,
        };
        self.0 = rest;
        Some(number)
    }

    #[inline]
    fn frame(&mut self) -> Option<i32> {
        self.unsigned().map(|zigzag| (zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
    }

    #[inline]
    fn flag(&mut self) -> Option<bool> {
        let (&byte, rest) = self.0.split_first()?;
        self.0 = rest;
        (byte <= 1).then_some(byte == 1)
    }
}

/// The message that GGRS would have got from a sender with this magic number.
pub(super) fn message(magic: u16, body: &[u8], scratch: &mut Vec<u8>) -> Option<ggrs::Message> {
    scratch.clear();
    write(magic, scratch);
    scratch.extend_from_slice(body);
    bincode::serde::decode_from_slice(scratch, config()).ok().map(|(message, _)| message)
}

fn write(value: impl bincode::Encode, out: &mut Vec<u8>) {
    bincode::encode_into_writer(value, Appender(out), config()).expect("appending cannot fail");
}

struct Appender<'a>(&'a mut Vec<u8>);

impl bincode::enc::write::Writer for Appender<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        packing::append(bytes, self.0);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_message_is_read_as_bincode_wrote_it_and_only_whole() {
        for frame in [-1, 0, 125, 126, 32_767, 32_768, i32::MAX, i32::MIN] {
            let mut bytes = vec![INPUT];
            let statuses = vec![(false, frame), (frame < 0, 7)];
            write((statuses, false, frame, !frame, vec![9u8; 300]), &mut bytes);
            let Some(Body::Input(message)) = body(&bytes) else { panic!("{frame} is refused") };
            assert_eq!((message.players, message.tells_of_a_disconnect), (2, frame < 0));
            assert_eq!((message.start_frame, message.ack_frame), (frame, !frame));
            assert_eq!(message.packed, [9; 300]);
            assert!((0..bytes.len()).all(|len| body(&bytes[..len]).is_none()));
            bytes.push(0);
            assert!(body(&bytes).is_none());
        }
    }
}
