//! A testbed for shooter netcode.
