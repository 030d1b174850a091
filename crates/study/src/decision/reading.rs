//! One figure of a decision, with the matches that it came from.

use crate::{Estimate, Metric, PairedRatios};
use std::rc::Rc;

/// The numerator and denominator of a figure in each match or batch, in the order of play.
pub(super) type Series = Vec<[i64; 2]>;

/// A figure: a constant, plus the ratio of one series, less that of another.
///
/// Every run of a decision plays the same seeds in the same order, so readings of different models,
/// players and runs can all be compared match by match, as far as both go.
#[derive(Clone, Debug, Default)]
pub(super) struct Reading {
    pub constant: f64,
    pub plus: Option<Series>,
    pub minus: Option<Series>,
    /// How far the round trips of each batch are stretched. A constant needs none.
    pub stretches: Rc<[i64]>,
}

fn ratio<'a>(matches: impl Iterator<Item = &'a [i64; 2]>) -> Option<f64> {
    let [part, whole] =
        matches.fold([0.0; 2], |sum, it| [sum[0] + it[0] as f64, sum[1] + it[1] as f64]);
    (whole > 0.0).then(|| part / whole)
}

pub(super) fn events(series: &[[i64; 2]]) -> i64 {
    series.iter().fold(0, |sum, [_, whole]| sum.saturating_add(*whole))
}

/// How far each match pulls the ratio of a series from what it would be without it. They sum to zero.
pub(super) fn pulls(series: &Series) -> impl Iterator<Item = f64> {
    let ratio = ratio(series.iter()).unwrap_or(0.0);
    let all = events(series).max(1) as f64;
    series.iter().map(move |&[part, whole]| (part as f64 - ratio * whole as f64) / all)
}

impl Reading {
    /// The batches of its shorter series. A constant has none.
    pub fn batches(&self) -> Option<usize> {
        self.plus.iter().chain(&self.minus).map(Vec::len).min()
    }

    /// The reading of only its first batches. A series that has no event in those stays whole.
    pub fn first(&self, batches: Option<usize>) -> Reading {
        let cut = |series: &Series| {
            let first = batches.and_then(|batches| series.get(..batches));
            first.filter(|it| events(it) > 0).unwrap_or(series).to_vec()
        };
        let [plus, minus] = [&self.plus, &self.minus].map(|it| it.as_ref().map(cut));
        Reading { constant: self.constant, plus, minus, stretches: self.stretches.clone() }
    }

    /// Two readings, of the matches that both have.
    pub fn paired(a: &Reading, b: &Reading) -> [Reading; 2] {
        let batches = a.batches().into_iter().chain(b.batches()).min();
        [a.first(batches), b.first(batches)]
    }

    pub fn value(&self, metric: &Metric) -> f64 {
        self.combined(metric, |series| ratio(series.iter()))
    }

    /// The value if the matches with these numbers had been played, some of them several times. Those
    /// that its run did not play are left out.
    pub fn resampled(&self, metric: &Metric, picks: &[usize]) -> f64 {
        self.combined(metric, |series| {
            ratio(picks.iter().filter_map(|&pick| series.get(pick)))
                .or_else(|| ratio(series.iter()))
        })
    }

    fn combined(&self, metric: &Metric, ratio: impl Fn(&Series) -> Option<f64>) -> f64 {
        let part = |series: &Option<Series>| series.as_ref().and_then(&ratio).unwrap_or(0.0);
        self.constant + (part(&self.plus) - part(&self.minus)) * metric.unit.factor()
    }

    /// The value with its interval.
    pub fn estimate(&self, metric: &Metric) -> Estimate {
        self.less(&Reading::default(), metric)
    }

    /// This reading less another, match by match.
    pub fn less(&self, other: &Reading, metric: &Metric) -> Estimate {
        let [own, other] = Reading::paired(self, other);
        let plus = Vec::from_iter(own.plus.iter().chain(&other.minus));
        let minus = Vec::from_iter(own.minus.iter().chain(&other.plus));
        let all = [&plus[..], &minus[..]].concat();
        let mut ratios = PairedRatios::new(all.len());
        for index in 0..all.iter().map(|series| series.len()).max().unwrap_or(0) {
            let of_match = all.iter().map(|series| series.get(index).copied().unwrap_or_default());
            let stretch = own.stretches.get(index).or(other.stretches.get(index));
            ratios.add_stretched(&Vec::from_iter(of_match), stretch.copied().unwrap_or(0));
        }
        let places = Vec::from_iter(0..all.len());
        let measured = match places.split_at(plus.len()) {
            ([], []) => None,
            (&[only], []) => metric.estimate(&ratios, only),
            (plus, minus) => metric.difference(&ratios, plus, minus),
        };
        let Estimate { value, interval } = measured.unwrap_or(Estimate::exact(0.0));
        let constant = self.constant - other.constant;
        Estimate {
            value: value + constant,
            interval: interval.map(|ends| ends.map(|end| end + constant)),
        }
    }
}
