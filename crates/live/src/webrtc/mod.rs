//! The real transport: WebRTC data channels through matchbox. This is the only async code, and it
//! stays on threads of its own.

mod signalling;
mod socket;

pub use signalling::Signalling;
pub use socket::{IceServers, Socket};
