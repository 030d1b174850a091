//! The figures that models are compared by. Each is a ratio of two counts of a [`Tally`].

use crate::{Estimate, PairedRatios, Tally};

/// What a figure is measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// A share, in percent.
    Percent,
    /// Milliseconds, from counts in microseconds.
    Millis,
    /// Metres, from counts in millimetres.
    Metres,
    /// Ticks or steps.
    Ticks,
    /// Bytes per second, from bytes and microseconds.
    BytesPerSecond,
}

impl Unit {
    /// What follows a number.
    pub fn symbol(self) -> &'static str {
        match self {
            Unit::Percent => "%",
            Unit::Millis => "ms",
            Unit::Metres => "m",
            Unit::Ticks => "ticks",
            Unit::BytesPerSecond => "B/s",
        }
    }

    /// How many decimals are worth showing.
    pub fn decimals(self) -> usize {
        match self {
            Unit::BytesPerSecond => 0,
            Unit::Percent | Unit::Millis => 1,
            Unit::Ticks | Unit::Metres => 2,
        }
    }

    fn factor(self) -> f64 {
        match self {
            Unit::Percent => 100.0,
            Unit::Millis | Unit::Metres => 0.001,
            Unit::Ticks => 1.0,
            Unit::BytesPerSecond => 1e6,
        }
    }
}

/// Which way a figure is good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Better {
    /// More is better.
    Higher,
    /// Less is better.
    Lower,
}

/// One figure: its names, its meaning, and how it is counted.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Metric {
    /// The name in JSON and CSV.
    pub key: &'static str,
    /// The name in tables.
    pub label: &'static str,
    /// What it means, in a line.
    pub meaning: &'static str,
    /// What it is measured in.
    pub unit: Unit,
    /// Which way is good, for the figures that a verdict is made of.
    pub headline: Option<Better>,
    /// Its numerator and denominator.
    pub counts: fn(&Tally) -> [i64; 2],
}

impl Metric {
    /// The metric with this key.
    pub fn named(key: &str) -> Option<&'static Metric> {
        METRICS.iter().find(|metric| metric.key == key)
    }

    /// The figure of one series, in this metric's unit.
    pub fn estimate(&self, ratios: &PairedRatios, series: usize) -> Option<Estimate> {
        let estimate =
            if self.unit == Unit::Percent { ratios.share(series) } else { ratios.ratio(series) };
        Some(estimate?.scaled(self.unit.factor()))
    }

    /// The figure of `first` less that of `second`, in this metric's unit.
    pub fn difference(
        &self,
        ratios: &PairedRatios,
        first: usize,
        second: usize,
    ) -> Option<Estimate> {
        Some(ratios.difference(first, second)?.scaled(self.unit.factor()))
    }
}

/// Every figure, in the order of the table.
pub const METRICS: &[Metric] = &[
    Metric {
        key: "agreement",
        label: "Seen hits confirmed",
        meaning: "of the hits that the shooter's machine showed, those that stood in target and zone; a voided one did not",
        unit: Unit::Percent,
        headline: Some(Better::Higher),
        counts: |t| [t.confirmed, t.seen_hits + t.voided_hits],
    },
    Metric {
        key: "on_target_hits",
        label: "On target and hit",
        meaning: "of the shots that were on a target in the picture when the trigger was pulled, those that hit it",
        unit: Unit::Percent,
        headline: Some(Better::Higher),
        counts: |t| [t.on_target_hits, t.on_target],
    },
    Metric {
        key: "rollback_depth",
        label: "Rollback depth",
        meaning: "ticks simulated again in a peer's rollback or a client's replay",
        unit: Unit::Ticks,
        headline: None,
        counts: |t| [t.resimulated, t.rollbacks],
    },
    Metric {
        key: "steps_per_tick",
        label: "Steps per tick",
        meaning: "game steps that a player's machine runs for each tick of play",
        unit: Unit::Ticks,
        headline: None,
        counts: |t| [t.turns - t.stalls + t.resimulated, t.turns - t.stalls],
    },
    Metric {
        key: "stalls",
        label: "Frames stalled",
        meaning: "frames in which a player's machine stood still, waiting for the network",
        unit: Unit::Percent,
        headline: None,
        counts: |t| [t.stalls, t.turns],
    },
    Metric {
        key: "bytes_up",
        label: "Upload",
        meaning: "payload that a player's machine sends, without UDP, IP or WebRTC headers",
        unit: Unit::BytesPerSecond,
        headline: None,
        counts: |t| [t.bytes_up, t.played_micros],
    },
    Metric {
        key: "bytes_down",
        label: "Download",
        meaning: "payload that is sent to a player's machine",
        unit: Unit::BytesPerSecond,
        headline: None,
        counts: |t| [t.bytes_down, t.played_micros],
    },
];
