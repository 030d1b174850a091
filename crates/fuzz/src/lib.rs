//! Finds, shrinks and explains desyncs in deterministic games.
