//! The `retick` command.

fn main() {}
