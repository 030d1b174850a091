//! Adds up matches, and makes a report of the sums.

use crate::report::ByMetric;
use crate::{
    Counts, Difference, Estimate, Figures, Metric, ModelResult, PairedRatios, Plan, Report,
    Setting, Subject, Unit, verdict,
};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

/// Sums over the matches of one point, for all players or for one.
#[derive(Clone)]
struct Sums<C> {
    /// A result of the first method keeps the intervals that it had.
    is_first_method: bool,
    /// For each model.
    counts: Vec<C>,
    /// For each figure that any match has had.
    ratios: BTreeMap<Cow<'static, str>, PairedRatios>,
    /// Which of them are rates, and the rate of what has not happened so far.
    rates: BTreeSet<Cow<'static, str>>,
    never: PairedRatios,
}

impl<C: Counts> Sums<C> {
    fn add(&mut self, by_model: &[C], stretch: i64) {
        let models = by_model.len();
        let never: Vec<_> = by_model.iter().map(|counts| [0, counts.rate_micros()]).collect();
        let mut ratios: BTreeMap<_, _> =
            self.rates.iter().map(|key| (key.clone(), never.clone())).collect();
        for (model, counts) in by_model.iter().enumerate() {
            self.counts[model].add(counts);
            for (Metric { term, unit, .. }, ratio) in counts.ratios() {
                if unit == Unit::PerMinute && self.rates.insert(term.key.clone()) {
                    self.ratios.insert(term.key.clone(), self.never.clone());
                    ratios.insert(term.key.clone(), never.clone());
                }
                ratios.entry(term.key).or_insert_with(|| vec![[0; 2]; models])[model] = ratio;
            }
        }
        for (key, ratios) in ratios {
            let sums = self.ratios.entry(key).or_insert_with(|| PairedRatios::new(models));
            sums.is_first_method = self.is_first_method;
            sums.add_stretched(&ratios, stretch);
        }
        self.never.add_stretched(&never, stretch);
    }

    fn by_metric(
        &self,
        metrics: &[Metric],
        estimate: impl Fn(&Metric, &PairedRatios) -> Option<Estimate>,
    ) -> ByMetric {
        let entry = |metric: &Metric| {
            let key = &metric.term.key;
            (key.clone(), self.ratios.get(key).and_then(|ratios| estimate(metric, ratios)))
        };
        ByMetric(metrics.iter().map(entry).collect())
    }

    fn figures(&self, metrics: &[Metric], model: usize) -> Figures {
        let counts = &self.counts[model];
        let fields = serde_json::to_value(counts).and_then(serde_json::from_value);
        let estimate = |metric: &Metric, ratios: &PairedRatios| metric.estimate(ratios, model);
        Figures {
            counts: fields.unwrap_or_default(),
            unexplained: counts.unexplained(),
            metrics: self.by_metric(metrics, estimate),
            ratios: self.ratios.iter().map(|(key, it)| (key.clone(), it.sums(model))).collect(),
        }
    }

    /// The first model's figures less the second's, and the keys of those that clearly differ.
    fn differences(&self, metrics: &[Metric], pair: [usize; 2]) -> (ByMetric, Vec<String>) {
        let [first, second] = pair;
        let gaps = self.by_metric(metrics, |it, ratios| it.difference(ratios, &[first], &[second]));
        let is_clear = |(metric, (key, gap)): &(&Metric, &(Cow<'_, str>, Option<Estimate>))| {
            let is_sparse = |model| metric.is_sparse(self.ratios[&**key].sums(model)[1]);
            gap.is_some_and(|gap| gap.excludes_zero())
                && (self.is_first_method || !pair.into_iter().any(is_sparse))
        };
        let clear = metrics.iter().zip(&gaps.0).filter(is_clear);
        let clear = clear.map(|(_, (key, _))| key.to_string()).collect();
        (gaps, clear)
    }
}

pub(crate) fn sum<'a, C: Counts + 'a>(all: impl IntoIterator<Item = &'a C>) -> C {
    let mut sum = C::default();
    all.into_iter().for_each(|counts| sum.add(counts));
    sum
}

/// Takes the matches of a plan in any order. Its size does not depend on how many there are.
pub struct Fold<C> {
    plan: Plan,
    table: Vec<Setting>,
    /// For each point: its count of matches, and the sums of all players and of each.
    points: Vec<(u32, Vec<Sums<C>>)>,
}

impl<C: Counts> Fold<C> {
    /// No matches yet of a plan for the subject `S`.
    pub fn new<S: Subject<Counts = C>>(plan: Plan) -> Self {
        let sums = Sums {
            is_first_method: plan.method == 1,
            counts: vec![C::default(); plan.models.len()],
            ratios: BTreeMap::new(),
            rates: BTreeSet::new(),
            never: PairedRatios::new(plan.models.len()),
        };
        let groups = 1 + if plan.per_player { usize::from(plan.players) } else { 0 };
        Fold {
            points: vec![(0, vec![sums; groups]); plan.points.len()],
            table: Setting::table::<S>(),
            plan,
        }
    }

    /// Adds the trial with this number: for each model, each player's counts.
    pub fn add(&mut self, number: u64, counts: &[Vec<C>]) {
        let trial = self.plan.trial(number);
        let stretch = self.plan.stretch(trial);
        let (matches, groups) = &mut self.points[trial.point];
        *matches += 1;
        groups[0].add(&Vec::from_iter(counts.iter().map(sum)), stretch);
        for (player, sums) in groups[1..].iter_mut().enumerate() {
            sums.add(&Vec::from_iter(counts.iter().map(|all| all[player].clone())), stretch);
        }
    }

    /// Whether every difference that the point's verdict rests on is known to within the plan's
    /// precision. With one model, that is said of its own figures.
    pub(crate) fn is_precise(&self, point: usize) -> bool {
        let all = &self.points[point].1[0];
        let models = self.plan.models.len();
        let metrics = sum(&all.counts).ratios().into_iter().map(|(metric, _)| metric);
        let mut estimates = Vec::new();
        for metric in metrics.filter(Metric::ranks) {
            let Some(ratios) = all.ratios.get(&metric.term.key) else { continue };
            let sound = || (0..models).filter(|&model| !metric.is_sparse(ratios.sums(model)[1]));
            let pairs = sound().flat_map(|a| sound().filter(move |&b| a < b).map(move |b| [a, b]));
            estimates
                .extend(pairs.filter_map(|pair| metric.difference(ratios, &pair[..1], &pair[1..])));
            let alone = sound().filter(|_| models == 1);
            estimates.extend(alone.filter_map(|model| metric.estimate(ratios, model)));
        }
        let is_narrow = |it: &Estimate| {
            it.interval
                .zip(self.plan.precision)
                .is_some_and(|([low, high], to)| high - low <= 2.0 * to)
        };
        !estimates.is_empty() && estimates.iter().all(is_narrow)
    }

    /// The report of the matches so far.
    pub fn finish(self) -> Report {
        let total = sum(self.points.iter().flat_map(|(_, groups)| &groups[0].counts));
        let metrics: Vec<_> = total.ratios().into_iter().map(|(metric, _)| metric).collect();
        let mut results = Vec::new();
        let mut differences = Vec::new();
        let mut cautions = Vec::new();
        let mut faults = Vec::new();
        let Plan { models, players, .. } = &self.plan;
        for (point, (matches, groups)) in self.points.iter().enumerate() {
            let all = &groups[0];
            for (first, (&model, counts)) in models.iter().zip(&all.counts).enumerate() {
                let ticks = counts.ticks() as f64 / f64::from(*players);
                faults.extend(counts.faults().iter().map(|fault| format!("{model}: {fault}")));
                results.push(ModelResult {
                    model,
                    point,
                    settings: self.plan.point_of(point, model, &self.table),
                    matches: *matches,
                    simulated_seconds: ticks / f64::from(self.plan.points[point].tick_rate()),
                    figures: all.figures(&metrics, first),
                    players: groups[1..].iter().map(|own| own.figures(&metrics, first)).collect(),
                });
                for (second, &other) in models.iter().enumerate().skip(first + 1) {
                    let (gaps, clear) = all.differences(&metrics, [first, second]);
                    differences.push(Difference {
                        point,
                        first: model,
                        second: other,
                        metrics: gaps,
                        clear,
                    });
                }
            }
            let precision = self.plan.precision.map(|to| match self.is_precise(point) {
                true => format!("A precision of {to} was reached after {matches} matches."),
                false => format!("Caution: {matches} matches did not reach a precision of {to}."),
            });
            cautions.push([precision, sum(&all.counts).caution()].into_iter().flatten());
        }
        let mut report = Report {
            schema: Report::SCHEMA,
            kind: Report::KIND,
            plan: self.plan,
            results,
            differences,
            verdict: Vec::new(),
            settings: self.table,
            metrics,
            ledger_terms: C::ledger_terms(),
            faults,
        };
        for (point, caution) in cautions.into_iter().enumerate() {
            let sentences = verdict::sentences(&report, point).into_iter().chain(caution).collect();
            report.verdict.push(sentences);
        }
        report
    }
}
