//! A figure is one row: its names, its unit, where it is shown, and what it is worth. `compare`,
//! `--tune` and `decide` all read that row.

use crate::statistics::{Count, MIN_EVENTS, MIN_MATCHES};
use crate::{Estimate, PairedRatios, Unit, and};
use serde::Serialize;
use std::borrow::Cow;

/// The names of a figure or count, and what it means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Term {
    /// The name in JSON and CSV.
    pub key: Cow<'static, str>,
    /// The name in tables.
    pub label: Cow<'static, str>,
    /// What it means, in a line.
    pub meaning: Cow<'static, str>,
}

impl Term {
    /// A term from its three parts.
    pub fn new<T: Into<Cow<'static, str>>>(key: T, label: T, meaning: T) -> Term {
        Term { key: key.into(), label: label.into(), meaning: meaning.into() }
    }
}

/// What a figure is. Its value is a ratio of two counts, each summed over the matches.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Metric {
    /// Its names and meaning.
    pub term: Term,
    /// What it is measured in.
    pub unit: Unit,
    /// Which way is good.
    pub better: Better,
    /// Whose concern it is. The short table of a report has the figures with a topic.
    pub topic: Option<Topic>,
    /// Whether the verdict of a report ranks the models by it.
    pub is_headline: bool,
    /// Whether a decision's short table keeps it wherever the candidates differ in it.
    pub is_pinned: bool,
    /// Whether it can be below zero.
    pub is_signed: bool,
    /// What it is worth, if tuning and decisions weigh it.
    pub rate: Option<ExchangeRate>,
    /// The run of a decision that it is read from. See [`Purpose`](crate::decision::Purpose).
    pub occasion: &'static str,
    /// Whether the matches gave occasion for it. If not, it is neither featured nor weighed.
    pub is_relevant: bool,
    /// The least that one event adds to its numerator, if it is a mean to which few events add anything.
    pub step: Option<i64>,
}

/// Which way a figure is good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Better {
    /// More is better.
    Higher,
    /// Less is better.
    Lower,
}

/// Whose concern a figure is, in the order of a decision's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub enum Topic {
    /// The player who fires.
    Shooter,
    /// The player who is fired at.
    Target,
    /// Every player: how the game answers.
    Feel,
    /// What became of a game's events.
    Events,
    /// The corrections of a game's fields.
    Fields,
    /// The player who is worst off.
    #[serde(rename = "Worst-placed")]
    WorstPlaced,
    /// What a model takes of the network, the processor and the budget.
    Cost,
    /// What a cheat gains, or does to the others.
    Cheating,
    /// What a player plays for. Only the verdict speaks of it, where one player has an advantage.
    Score,
}

/// How much of a figure is worth one point of harm. One point is 1% of well-aimed shots that miss.
/// The rates are retick's judgement, and `--prefer` changes them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ExchangeRate {
    /// In the figure's unit. A smaller difference is too small to matter.
    pub per_point: f64,
    /// Why it is so much.
    pub reason: &'static str,
}

impl Metric {
    /// The run that most figures of a decision are read from.
    pub const MAIN_OCCASION: &'static str = "main";

    /// A figure of which less is better, and that only `--explain` shows.
    pub const fn new(
        key: &'static str,
        label: &'static str,
        unit: Unit,
        meaning: &'static str,
    ) -> Metric {
        let key = Cow::Borrowed(key);
        Metric::of(Term { key, label: Cow::Borrowed(label), meaning: Cow::Borrowed(meaning) }, unit)
    }

    /// [`Metric::new`] with names that are only known at run time.
    pub const fn of(term: Term, unit: Unit) -> Metric {
        Metric {
            term,
            unit,
            better: Better::Lower,
            topic: None,
            is_headline: false,
            is_pinned: false,
            is_signed: false,
            rate: None,
            occasion: Metric::MAIN_OCCASION,
            is_relevant: true,
            step: None,
        }
    }

    /// More of it is better.
    pub const fn higher_is_better(mut self) -> Metric {
        self.better = Better::Higher;
        self
    }

    /// The short table shows it.
    pub const fn about(mut self, topic: Topic) -> Metric {
        self.topic = Some(topic);
        self
    }

    /// The short table shows it with its interval, and the verdict ranks the models by it.
    pub const fn headline(mut self, topic: Topic) -> Metric {
        self.is_headline = true;
        self.about(topic)
    }

    /// A decision shows it wherever the candidates differ in it, however little it weighs.
    pub const fn pinned(mut self) -> Metric {
        self.is_pinned = true;
        self
    }

    /// It can be below zero.
    pub const fn signed(mut self) -> Metric {
        self.is_signed = true;
        self
    }

    /// Few events add anything to its numerator, and each of those at least `step`. It gets the interval of
    /// a rare count, which does not shrink to nothing in a run that has none.
    pub const fn rare(mut self, step: i64) -> Metric {
        self.step = Some(step);
        self
    }

    /// Tuning and decisions weigh it: so much of it is one point.
    pub const fn worth(mut self, per_point: f64, reason: &'static str) -> Metric {
        self.rate = Some(ExchangeRate { per_point, reason });
        self
    }

    /// A decision reads it from the run that gives this occasion, or from the main run if there is none.
    pub const fn decided_in(mut self, occasion: &'static str) -> Metric {
        self.occasion = occasion;
        self
    }

    /// The row of a table of figures: `ratio` gives its numerator and denominator.
    pub const fn counted<C>(self, ratio: fn(&C) -> [i64; 2]) -> MetricRow<C> {
        MetricRow { metric: self, ratio, is_relevant: |_| true }
    }

    /// The name in JSON and CSV.
    pub fn key(&self) -> &str {
        &self.term.key
    }

    /// Whether the verdict on these matches ranks the models by it.
    pub fn ranks(&self) -> bool {
        self.is_headline && self.is_relevant
    }

    /// Its label with its unit, as the head of a row.
    pub fn heading(&self) -> String {
        match self.unit.symbol() {
            "" => self.term.label.to_string(),
            symbol => format!("{} ({symbol})", self.term.label),
        }
    }

    /// Its exchange rate in words, which are empty if it has none.
    pub fn rate_in_words(&self) -> String {
        let Some(ExchangeRate { per_point, .. }) = self.rate else { return String::new() };
        let Unit::Level(words) = self.unit else {
            return format!("one point for {}", self.unit.after(&per_point.to_string()));
        };
        let levels = words.iter().enumerate().skip(1);
        and(levels.map(|(level, word)| format!("{} points for a {word}", level as f64 / per_point)))
    }

    /// A value, turned so that more of it is worse.
    pub fn harm(&self, value: f64) -> f64 {
        match self.better {
            Better::Higher => -value,
            Better::Lower => value,
        }
    }

    /// The points of harm in a value. They are 0 for a figure that is not weighed.
    pub fn points(&self, value: f64) -> f64 {
        self.rate.map_or(0.0, |rate| self.harm(value) / rate.per_point)
    }

    fn count(&self) -> Option<Count> {
        self.step.map(Count::Rate).or(self.unit.count())
    }

    /// The figure of one series, unless nothing was counted.
    pub fn estimate(&self, ratios: &PairedRatios, series: usize) -> Option<Estimate> {
        let estimate = match self.count() {
            Some(count) => ratios.scored(series, count),
            None => ratios.ratio(series),
        };
        Some(self.in_unit(estimate?, ratios, &[series], self.is_signed))
    }

    /// The figures of the series `plus` less those of the series `minus`, match by match. Two models
    /// differ clearly where the interval of this leaves out zero: there is no other test.
    pub fn difference(
        &self,
        ratios: &PairedRatios,
        plus: &[usize],
        minus: &[usize],
    ) -> Option<Estimate> {
        let difference = match (plus, minus, self.count()) {
            (&[first], &[second], Some(count)) => ratios.count_difference([first, second], count),
            _ => ratios.difference(plus, minus),
        };
        Some(self.in_unit(difference?, ratios, &[plus, minus].concat(), true))
    }

    /// Scales an estimate, and takes away an interval that too few matches have given, or an end that
    /// the figure cannot reach.
    fn in_unit(
        &self,
        estimate: Estimate,
        ratios: &PairedRatios,
        series: &[usize],
        is_signed: bool,
    ) -> Estimate {
        let estimate = estimate.scaled(self.unit.factor());
        if ratios.is_first_method {
            return estimate;
        }
        let has_enough =
            series.iter().all(|&it| ratios.effective_matches(it) >= MIN_MATCHES.into());
        let most = if self.unit.symbol() == "%" { 100.0 } else { f64::INFINITY };
        let least = if is_signed { -most } else { 0.0 };
        let interval = estimate.interval.filter(|_| has_enough);
        Estimate { interval: interval.map(|it| it.map(|end| end.clamp(least, most))), ..estimate }
    }

    /// Whether a denominator is too small for a verdict. One of time never is.
    pub(crate) fn is_sparse(&self, denominator: i64) -> bool {
        denominator < MIN_EVENTS && !self.unit.is_over_time()
    }
}

/// A figure, and how it follows from a game's counts `C`.
pub struct MetricRow<C> {
    /// What it is.
    pub metric: Metric,
    /// Its numerator and denominator.
    pub ratio: fn(&C) -> [i64; 2],
    is_relevant: fn(&C) -> bool,
}

impl<C> MetricRow<C> {
    /// It is featured and weighed only where the counts show occasion for it.
    pub const fn only_if(mut self, is_relevant: fn(&C) -> bool) -> Self {
        self.is_relevant = is_relevant;
        self
    }

    /// The figure in these counts, as [`Counts::ratios`](crate::Counts::ratios) gives it.
    pub fn read(&self, counts: &C) -> (Metric, [i64; 2]) {
        let is_relevant = (self.is_relevant)(counts);
        (Metric { is_relevant, ..self.metric.clone() }, (self.ratio)(counts))
    }
}
