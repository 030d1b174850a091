//! Simulated links, GGRS peers, and a rewinding server with its clients, in virtual time.
