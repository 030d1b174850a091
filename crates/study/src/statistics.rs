//! Ratios with 95% intervals, and paired differences between them.
//!
//! The match is the unit: shots within one are not independent, but matches are. Every figure is a
//! ratio of two sums over matches, and its error comes from the delta method with Student's t.
//! Counts of events get a score interval of that width, which leans the way that rare events do.
//!
//! The matches' round trips are stretched by plan, so that the stretches cancel. What follows from them
//! is no chance, and a regression takes it out of the error.

use serde::{Deserialize, Serialize};

/// With fewer matches, or matches' worth of events, the spread between them is too uncertain for an
/// interval: Student's t is 4.3 for three matches, and 12.7 for two.
pub(crate) const MIN_MATCHES: u32 = 4;
/// A share or mean of fewer events gets no verdict.
pub(crate) const MIN_EVENTS: i64 = 30;

/// Fewer matches of a decision lie at too few round trips: a figure that steps with the tick would seem to
/// follow a straight line.
const MIN_MATCHES_FOR_SLOPE: u64 = 8;

const Z_95: f64 = 1.959_963_984_540_054;

/// A figure, and the range that holds its long-run value with 95% confidence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// What was measured.
    pub value: f64,
    /// The ends of the interval. There are none if too few matches had anything to count.
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    fn around(value: f64, margin: Option<f64>) -> Estimate {
        Estimate { value, interval: margin.map(|margin| [value - margin, value + margin]) }
    }

    /// A value that is known, and not measured.
    pub(crate) fn exact(value: f64) -> Estimate {
        Estimate::around(value, Some(0.0))
    }

    /// Whether the interval leaves out zero. Of a difference, this says that it is clear.
    pub fn excludes_zero(&self) -> bool {
        self.interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0)
    }

    /// The same in other units.
    pub fn scaled(self, factor: f64) -> Estimate {
        Estimate {
            value: self.value * factor,
            interval: self.interval.map(|ends| ends.map(|end| end * factor)),
        }
    }
}

/// What a ratio of counted events is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Count {
    /// A part of a whole.
    Share,
    /// Events in a time, or in some other whole. Each adds at least so much to the numerator.
    Rate(i64),
}

/// One figure of several series, such as models, that were played on the same seeds.
///
/// It keeps exact sums and sums of products, so its size does not grow with the matches, and the
/// order in which they are added cannot change a bit of the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PairedRatios {
    /// Numerator and denominator of each series in turn.
    sums: Vec<i128>,
    products: Vec<i128>,
    stretches: Stretches,
    /// Results of release 0.1.0 keep the intervals that they had. Those took a share that is the same in
    /// every match as exact, and were given for any number of matches.
    pub(crate) is_first_method: bool,
}

/// Sums over the matches of how far each one's round trips were stretched.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Stretches {
    sum: i128,
    squares: i128,
    /// With each numerator and denominator.
    products: Vec<i128>,
}

impl PairedRatios {
    /// No matches yet, of that many series.
    pub fn new(series: usize) -> PairedRatios {
        let sums = vec![0; 2 * series];
        let products = vec![0; 4 * series * series];
        let stretches = Stretches { sum: 0, squares: 0, products: sums.clone() };
        PairedRatios { sums, products, stretches, is_first_method: false }
    }

    /// Adds one match: a numerator and a denominator for each series.
    pub fn add(&mut self, ratios: &[[i64; 2]]) {
        self.add_stretched(ratios, 0);
    }

    /// Adds one match whose round trips were longer than the stated ones by `stretch`, in any unit.
    pub(crate) fn add_stretched(&mut self, ratios: &[[i64; 2]], stretch: i64) {
        let values = ratios.as_flattened();
        assert_eq!(values.len(), self.sums.len());
        let stretch = i128::from(stretch);
        self.stretches.sum += stretch;
        self.stretches.squares += stretch * stretch;
        for (row, &a) in values.iter().enumerate() {
            self.sums[row] += i128::from(a);
            self.stretches.products[row] += i128::from(a) * stretch;
            for (product, &b) in self.products[row * values.len()..].iter_mut().zip(values) {
                *product = product.saturating_add(i128::from(a) * i128::from(b));
            }
        }
    }

    /// The numerator and denominator of a series.
    pub(crate) fn sums(&self, series: usize) -> [i64; 2] {
        [0, 1].map(|part| self.sums[2 * series + part].try_into().unwrap_or(i64::MAX))
    }

    /// The ratio of a series, unless nothing was counted.
    pub fn ratio(&self, series: usize) -> Option<Estimate> {
        let (value, weights) = self.linearised(series)?;
        Some(Estimate::around(value, self.margin(&weights, self.effective_matches(series))))
    }

    /// [`PairedRatios::ratio`] of a part to its whole, with Wilson's interval. The whole counts for
    /// as many independent trials as the spread between matches implies.
    pub fn share(&self, series: usize) -> Option<Estimate> {
        self.scored(series, Count::Share)
    }

    /// [`PairedRatios::ratio`] of events to time, with the same interval for a Poisson count.
    pub fn rate(&self, series: usize) -> Option<Estimate> {
        self.scored(series, Count::Rate(1))
    }

    /// The ratios of the series `plus` less those of the series `minus`, match by match.
    pub fn difference(&self, plus: &[usize], minus: &[usize]) -> Option<Estimate> {
        let signed = plus.iter().map(|&it| (it, 1.0)).chain(minus.iter().map(|&it| (it, -1.0)));
        let mut value = 0.0;
        let mut weights = Vec::new();
        for (series, sign) in signed {
            let (ratio, pulls) = self.linearised(series)?;
            value += sign * ratio;
            weights.extend(pulls.map(|(place, weight)| (place, sign * weight)));
        }
        let matches = plus.iter().chain(minus).map(|&it| self.effective_matches(it)).min()?;
        Some(Estimate::around(value, self.margin(&weights, matches)))
    }

    /// [`PairedRatios::difference`] of shares or rates. Where the events of either are rare, it is
    /// Newcombe's combination of their own intervals, which does not shrink to nothing.
    pub(crate) fn count_difference(&self, series: [usize; 2], count: Count) -> Option<Estimate> {
        let [first, second] = series;
        if !self.is_rare(first, count) && !self.is_rare(second, count) {
            return self.difference(&[first], &[second]);
        }
        let a = self.scored(first, count)?;
        let b = self.scored(second, count)?;
        let value = a.value - b.value;
        let both = |x: f64, y: f64| (x * x + y * y).sqrt();
        let interval = a.interval.zip(b.interval).map(|([a_low, a_high], [b_low, b_high])| {
            let below = both(a.value - a_low, b_high - b.value);
            [value - below, value + both(a_high - a.value, b.value - b_low)]
        });
        Some(Estimate { value, interval })
    }

    pub(crate) fn scored(&self, series: usize, count: Count) -> Option<Estimate> {
        let Estimate { value, interval } = self.ratio(series)?;
        let is_share = count == Count::Share;
        let variance = if is_share { (value * (1.0 - value)).max(0.0) } else { value };
        let score = |[_, high]: [f64; 2]| {
            // `k` is the z² / n of the textbook's interval. A few events cannot show that they are
            // more regular than independent ones, so they get at least the `k` of those.
            let seen =
                if variance > 0.0 { (high - value) * (high - value) / variance } else { 0.0 };
            let step = if let Count::Rate(step) = count { step as f64 } else { 1.0 };
            let independent = Z_95 * Z_95 * step / self.sums[2 * series + 1] as f64;
            // Nor does a share become exact where every match happens to give the same.
            let is_doubtful =
                self.is_rare(series, count) || !self.is_first_method && seen < independent * 1e-6;
            let k = if is_doubtful { seen.max(independent) } else { seen };
            let centre = value + k / 2.0;
            let half = (k * variance + k * k / 4.0).sqrt();
            let (scale, most) = if is_share { (1.0 + k, 1.0) } else { (1.0, f64::INFINITY) };
            let [low, high] = [centre - half, centre + half].map(|end| end / scale);
            [low.max(0.0).min(value), high.min(most).max(value)]
        };
        Some(Estimate { value, interval: interval.map(score) })
    }

    /// Whether the events, or the rest of a share's whole, lie in under half of the matches.
    fn is_rare(&self, series: usize, count: Count) -> bool {
        let top = 2 * series;
        let bottom = 2 * series + 1;
        let product = |a: usize, b: usize| self.products[a * self.sums.len() + b] as f64;
        let half = self.effective_matches(series) as f64 / 2.0;
        let is_few = |sum: i128, squares: f64| sum as f64 * sum as f64 <= half * squares;
        let rest_squares = product(bottom, bottom) - 2.0 * product(top, bottom) + product(top, top);
        is_few(self.sums[top], product(top, top))
            || count == Count::Share && is_few(self.sums[bottom] - self.sums[top], rest_squares)
    }

    /// How many matches of equal weight a series is worth, by Kish's formula. Where a few matches
    /// hold most of the denominator, the others say little about its spread.
    pub(crate) fn effective_matches(&self, series: usize) -> u64 {
        let bottom = 2 * series + 1;
        let sum = self.sums[bottom];
        let squares = self.products[bottom * (self.sums.len() + 1)];
        if sum.saturating_mul(sum) == squares {
            return 1;
        }
        ((sum as f64 * sum as f64 / squares as f64).round() as u64).max(2)
    }

    /// A ratio, and the weights that turn one match's values into its pull on that ratio.
    fn linearised(&self, series: usize) -> Option<(f64, [(usize, f64); 2])> {
        let top = 2 * series;
        let bottom = 2 * series + 1;
        let whole = Some(self.sums[bottom] as f64).filter(|whole| *whole > 0.0)?;
        let ratio = self.sums[top] as f64 / whole;
        Some((ratio, [(top, 1.0 / whole), (bottom, -ratio / whole)]))
    }

    /// The pulls sum to zero, so the sum of their squares is the variance but for n / (n - 1). The
    /// regression on the stretches costs one more degree of freedom. It counts only where its slope is
    /// clear, or chance alone would often narrow the interval.
    fn margin(&self, weights: &[(usize, f64)], matches: u64) -> Option<f64> {
        let terms = weights.iter().flat_map(|a| weights.iter().map(move |b| (a, b)));
        let squares: f64 = terms
            .map(|((i, a), (j, b))| a * b * self.products[i * self.sums.len() + j] as f64)
            .sum();
        let margin = |squares: f64, degrees: u64| {
            student_t(degrees) * (squares.max(0.0) * matches as f64 / degrees as f64).sqrt()
        };
        let plain = (matches > 1).then(|| margin(squares, matches - 1))?;
        let adjusted = |planned: f64| {
            let adjusted = margin(squares - planned, matches - 2);
            (planned * matches as f64 > adjusted * adjusted).then_some(adjusted)
        };
        let planned = self.planned_squares(weights).filter(|_| matches >= MIN_MATCHES_FOR_SLOPE);
        Some(planned.and_then(adjusted).unwrap_or(plain))
    }

    /// The part of the pulls' squares that a straight line through the stretches explains. Stretches
    /// that do not cancel have moved the figure itself, and stay in its error.
    fn planned_squares(&self, weights: &[(usize, f64)]) -> Option<f64> {
        let Stretches { sum, squares, products } = &self.stretches;
        let product: f64 = weights.iter().map(|(i, weight)| weight * products[*i] as f64).sum();
        (*sum == 0 && *squares > 0).then(|| product * product / *squares as f64)
    }
}

/// The 97.5th percentile of Student's t: from a table, and beyond it by the Cornish-Fisher series.
/// It uses only operations that IEEE 754 defines exactly, so reports are the same on every machine.
pub(crate) fn student_t(degrees: u64) -> f64 {
    const TABLE: [f64; 7] = [12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646];
    let z = Z_95;
    let z2 = Z_95 * Z_95;
    let n = degrees as f64;
    let first = (z2 + 1.0) / 4.0;
    let second = ((5.0 * z2 + 16.0) * z2 + 3.0) / 96.0;
    let third = (((3.0 * z2 + 19.0) * z2 + 17.0) * z2 - 15.0) / 384.0;
    let series = z * (1.0 + (first + (second + third / n) / n) / n);
    usize::try_from(degrees - 1).ok().and_then(|row| TABLE.get(row)).copied().unwrap_or(series)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn student_t_matches_printed_tables() {
        for (degrees, printed) in [(1, 12.706), (8, 2.306), (19, 2.093), (120, 1.980)] {
            assert!((student_t(degrees) - printed).abs() < 0.001, "{degrees}");
        }
    }

    #[test]
    fn with_equal_denominators_a_difference_is_the_paired_t_interval() {
        // The differences 1, 2, 3 have a mean of 2 and a standard error of 1/√3.
        let mut ratios = PairedRatios::new(2);
        [(11, 10), (502, 500), (73, 70)].iter().for_each(|&(a, b)| ratios.add(&[[a, 1], [b, 1]]));
        let [low, high] = ratios.difference(&[0], &[1]).unwrap().interval.unwrap();
        let half = 4.3027 / 3f64.sqrt();
        assert!((low - (2.0 - half)).abs() < 1e-6 && (high - (2.0 + half)).abs() < 1e-6);
    }

    fn margin_of(matches: &[(i64, i64)]) -> f64 {
        let mut ratios = PairedRatios::new(1);
        matches.iter().for_each(|&(stretch, value)| ratios.add_stretched(&[[value, 1]], stretch));
        let Estimate { value, interval } = ratios.ratio(0).unwrap();
        interval.unwrap()[1] - value
    }

    #[test]
    fn stretches_that_cancel_leave_only_the_error_about_a_line_whose_slope_is_clear() {
        // Each of eight matches is 5 off the line. So s² is 200 / 6, and the slope's error √(s² / 40) is 0.91.
        let line = |slope: i64| {
            let four =
                [(-3, 5), (-1, -5), (1, -5), (3, 5)].map(|(x, off)| (x, 100 + slope * x + off));
            four.repeat(2)
        };
        assert!((margin_of(&line(3)) - 2.4469 * (200.0 / 6.0 / 8f64).sqrt()).abs() < 1e-6);

        let unclear = line(2);
        let uneven = Vec::from_iter(line(30).iter().map(|(stretch, value)| (stretch + 1, *value)));
        for matches in [&unclear[..], &uneven, &line(30)[..4]] {
            let unstretched = Vec::from_iter(matches.iter().map(|(_, value)| (0, *value)));
            assert_eq!(margin_of(matches), margin_of(&unstretched));
        }
    }

    #[test]
    fn a_sum_of_steps_that_none_has_added_to_may_still_be_z_squared_steps() {
        let mut ratios = PairedRatios::new(1);
        (0..10).for_each(|_| ratios.add(&[[0, 10]]));
        let [_, high] = ratios.scored(0, Count::Rate(50)).unwrap().interval.unwrap();
        assert!((high - 3.8415 * 50.0 / 100.0).abs() < 1e-4);
    }

    #[test]
    fn a_part_that_was_never_seen_still_has_wilsons_interval() {
        let mut ratios = PairedRatios::new(1);
        (0..10).for_each(|_| ratios.add(&[[0, 10]]));
        let [low, high] = ratios.share(0).unwrap().interval.unwrap();
        assert!(low < 1e-12 && (high - 0.037).abs() < 0.0005);
    }

    #[test]
    fn one_match_gives_no_interval_and_no_count_gives_no_figure() {
        let mut ratios = PairedRatios::new(2);
        ratios.add(&[[1, 2], [0, 0]]);
        assert_eq!(ratios.ratio(0), Some(Estimate { value: 0.5, interval: None }));
        assert_eq!(ratios.ratio(1), None);
    }
}
