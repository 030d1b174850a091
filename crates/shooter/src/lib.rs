//! The deterministic tactical shooter that retick runs under every network model.
