//! Bots, scenarios, the shot ledger and statistics for retick.
