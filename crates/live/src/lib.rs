//! Matches in real time, on the state machines that the simulator drives.
//!
//! In a [`room`], a [`Host`](room::Host) and its [`Guest`](room::Guest)s agree on a
//! [`Match`](room::Match) and play it over a [`Transport`](room::Transport). The `webrtc` feature
//! adds the real one, through matchbox. A [`Bridge`](bridge::Bridge) leads to a browser tab.

pub mod bridge;
pub mod room;
#[cfg(feature = "webrtc")]
pub mod webrtc;
