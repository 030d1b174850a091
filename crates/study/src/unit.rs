//! What a figure is measured in, and how its values are written.

use crate::statistics::Count;

/// What a figure is measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// A share, in percent.
    Percent,
    /// A difference of two shares, in percent, from counts in millionths.
    PercentDifference,
    /// Milliseconds, from counts in microseconds.
    Millis,
    /// Metres, from counts in millimetres.
    Metres,
    /// Ticks.
    Ticks,
    /// A multiple.
    Times,
    /// Events for each player and minute, from events and microseconds.
    PerMinute,
    /// Bytes per second, from bytes and microseconds.
    BytesPerSecond,
    /// Kilobytes per second, from bytes and microseconds.
    KilobytesPerSecond,
    /// Whatever a field of the game is in, from counts in millionths of that.
    GameUnits,
    /// One of these words, counted from 0.
    Level(&'static [&'static str]),
}

impl Unit {
    /// What follows a number.
    pub fn symbol(self) -> &'static str {
        match self {
            Unit::Percent | Unit::PercentDifference => "%",
            Unit::Millis => "ms",
            Unit::Metres => "m",
            Unit::Ticks => "ticks",
            Unit::Times => "×",
            Unit::PerMinute => "/min",
            Unit::BytesPerSecond => "B/s",
            Unit::KilobytesPerSecond => "kB/s",
            Unit::GameUnits => "units",
            Unit::Level(_) => "",
        }
    }

    /// How many decimals are worth showing.
    pub fn decimals(self) -> usize {
        match self {
            Unit::BytesPerSecond | Unit::Level(_) => 0,
            Unit::Percent
            | Unit::PercentDifference
            | Unit::Millis
            | Unit::PerMinute
            | Unit::KilobytesPerSecond => 1,
            Unit::Ticks | Unit::Times | Unit::Metres => 2,
            Unit::GameUnits => 3,
        }
    }

    /// A value without its unit. It is never written `-0.0`.
    pub fn number(self, value: f64) -> String {
        if let Unit::Level(words) = self {
            return words.get(value as usize).copied().unwrap_or_default().to_owned();
        }
        let text = format!("{value:.*}", self.decimals());
        let is_zero = text.bytes().all(|byte| matches!(byte, b'-' | b'0' | b'.'));
        if is_zero { text.replace('-', "") } else { text }
    }

    /// A value with its unit.
    pub fn amount(self, value: f64) -> String {
        match self {
            Unit::Level(_) if value > 0.0 => format!("a {}", self.number(value)),
            _ => self.after(&self.number(value)),
        }
    }

    /// A number that is already written, with this unit.
    pub(crate) fn after(self, number: &str) -> String {
        let is_close = matches!(self.symbol(), "%" | "×" | "");
        format!("{number}{}{}", if is_close { "" } else { " " }, self.symbol())
    }

    /// Whether the denominator is a time.
    pub(crate) fn is_over_time(self) -> bool {
        matches!(self, Unit::PerMinute | Unit::BytesPerSecond | Unit::KilobytesPerSecond)
    }

    /// What kind of events it counts, if it counts any.
    pub(crate) fn count(self) -> Option<Count> {
        match self {
            Unit::Percent => Some(Count::Share),
            Unit::PerMinute => Some(Count::Rate(1)),
            _ => None,
        }
    }

    /// What turns a ratio of counts into this unit.
    pub(crate) fn factor(self) -> f64 {
        match self {
            Unit::Percent => 100.0,
            Unit::PercentDifference => 1e-4,
            Unit::Millis | Unit::Metres => 0.001,
            Unit::Ticks | Unit::Times | Unit::Level(_) => 1.0,
            Unit::PerMinute => 60e6,
            Unit::BytesPerSecond => 1e6,
            Unit::KilobytesPerSecond => 1e3,
            Unit::GameUnits => 1e-6,
        }
    }
}
