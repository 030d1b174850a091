//! Simulated links, GGRS peers, and a rewinding server with its clients, in virtual time.

pub mod capture;
pub mod link;
