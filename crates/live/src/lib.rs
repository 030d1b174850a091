//! Matches in real time, on the state machines that the simulator drives.
//!
//! In a [`room`], a [`Host`](room::Host) and its [`Guest`](room::Guest)s agree on a
//! [`Match`](room::Match) and play it over a [`Transport`](room::Transport). The `webrtc` feature
//! adds the real one, through matchbox. A [`Bridge`](bridge::Bridge) leads to a browser tab.
//!
//! This crate is a part of the `retick` command. Its interface can change in any release.

pub mod bridge;
pub mod room;
#[cfg(feature = "webrtc")]
pub mod webrtc;
