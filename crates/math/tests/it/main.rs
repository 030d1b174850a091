//! Fixed-point results against `f64` oracles that share no method with them.

mod geometry;
mod numbers;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
