//! Links and captures, through their public interface.
#![allow(clippy::float_arithmetic)]

mod channel;
mod network;
mod playback;

use retick_core::Nanos;
use retick_net::link::{Chance, Channel};

fn ms(millis: i64) -> Nanos {
    Nanos::from_millis(millis)
}

fn percent(percent: f64) -> Chance {
    Chance::from_percent(percent).unwrap()
}

/// Sends `count` packets, `gap` apart, and gives each one's first delay.
fn delays(mut channel: Channel, gap: Nanos, count: i64) -> Vec<Option<Nanos>> {
    (0..count).map(|n| channel.send(gap * n).next().map(|arrival| arrival - gap * n)).collect()
}

fn lost_share(delays: &[Option<Nanos>]) -> f64 {
    delays.iter().filter(|delay| delay.is_none()).count() as f64 / delays.len() as f64
}

/// The lengths of all runs of packets for which `test` holds.
fn runs(delays: &[Option<Nanos>], test: impl Fn(Option<Nanos>) -> bool) -> Vec<usize> {
    delays.split(|delay| !test(*delay)).map(<[_]>::len).filter(|length| *length > 0).collect()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}
