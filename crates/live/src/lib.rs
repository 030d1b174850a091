//! Matches in real time, on the state machines that the simulator drives.

pub mod bridge;
