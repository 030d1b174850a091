//! Whether the GGRS of this build has the wire format that [`wire`] mirrors.
//!
//! That format is private, so a patch release may change it. Without this check a peer would then
//! drop or misread honest packets, and the match would seem to be at fault.

use super::packing::Deltas;
use super::wire::{self, Body, Outgoing};
use crate::NetError;
use std::sync::LazyLock;

/// The body of each kind of message, and what GGRS's `Debug` text must show once it has read that.
/// The fields have different values, so that two cannot change places unnoticed.
const SAMPLES: [(&[u8], &[&str]); 8] = [
    (&[0, 5], &["random_request: 5"]),
    (&[1, 5], &["random_reply: 5"]),
    (
        &[2, 1, 1, 6, 0, 8, 10, 1, 0xab],
        &[
            "disconnected: true",
            "last_frame: 3",
            "disconnect_requested: false",
            "start_frame: 4",
            "ack_frame: 5",
            "bytes: 0xab",
        ],
    ),
    (&[3, 10], &["InputAck", "ack_frame: 5"]),
    (&[4, 6, 7], &["frame_advantage: 3", "ping: 7"]),
    (&[5, 7], &["pong: 7"]),
    (&[6, 7, 6], &["checksum: 7", "frame: 3"]),
    (&[7], &["KeepAlive"]),
];

/// Checks that GGRS reads and writes every kind of message as expected.
pub(super) fn messages() -> Result<(), NetError> {
    static IS_KNOWN: LazyLock<bool> =
        LazyLock::new(|| SAMPLES.iter().all(|(body, shown)| is_read_as(body, shown)));
    IS_KNOWN.then_some(()).ok_or(NetError::WireFormat("its messages"))
}

fn is_read_as(body: &[u8], shown: &[&str]) -> bool {
    const MAGIC: u16 = 0xbeef;
    let Some(message) = wire::message(MAGIC, body, &mut Vec::new()) else { return false };
    let text = format!("{message:?}");
    if !shown.iter().all(|field| text.contains(field)) {
        return false;
    }
    let written = Outgoing::of(&message, Vec::new());
    written.magic == MAGIC && written.body == body
}

/// Checks that the inputs of a message that GGRS has made end with the frame `newest`, and that
/// packing them again gives the same message.
pub(super) fn inputs(body: &[u8], newest: i32) -> Result<(), NetError> {
    let repacked = || {
        let Body::Input(message) = wire::body(body)? else { return None };
        let first = message.start_frame;
        let mut deltas = Deltas::default();
        deltas.unpack(first, message.packed)?;
        let mut repacked = Vec::new();
        message.rewrite(first, deltas.packed_since(first), message.ack_frame, &mut repacked);
        (deltas.last_frame() == newest).then_some(repacked)
    };
    let is_known = repacked().is_some_and(|repacked| repacked == body);
    is_known.then_some(()).ok_or(NetError::WireFormat("its packed inputs"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_ggrs_is_known_and_a_moved_added_or_missing_field_is_noticed() {
        assert_eq!(messages(), Ok(()));
        let shown = ["checksum: 7", "frame: 3"];
        for body in [&[6, 3, 14][..], &[6, 7, 6, 0], &[6, 7], &[4, 6, 7]] {
            assert!(!is_read_as(body, &shown), "{body:?}");
        }
    }

    #[test]
    fn inputs_without_their_lengths_or_with_other_runs_are_noticed() {
        // From frame 4. An even header is twice the count of literal bytes, and 5 is a run of one zero.
        let message = |packed: &[u8]| [&[2, 0, 0, 8, 0, packed.len() as u8], packed].concat();
        assert_eq!(inputs(&message(&[2, 1, 5, 2, 9]), 4), Ok(()));
        assert!(inputs(&message(&[2, 1, 5, 2, 9]), 5).is_err());
        assert!(inputs(&message(&[6, 1, 0, 9]), 4).is_err());
        assert!(inputs(&message(&[2, 9]), 4).is_err());
    }
}
