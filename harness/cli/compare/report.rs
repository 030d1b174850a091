//! The result of a comparison, as `--json` prints it, and how matches are folded into it.

use super::plan::Plan;
use super::point::Point;
use super::verdict;
use retick_compare::{Estimate, METRICS, PairedRatios, Tally};
use retick_core::PlayerId;
use retick_net::Model;
use serde::{Serialize, Serializer};

/// One value for each metric that has one, in the order of [`METRICS`]. In JSON it is an object.
#[derive(Clone, Debug, PartialEq)]
pub struct ByMetric(pub Vec<Option<Estimate>>);

impl Serialize for ByMetric {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(METRICS.iter().map(|metric| metric.key).zip(&self.0))
    }
}

/// The figures of all players, or of one.
#[derive(Clone, Debug, Serialize)]
pub struct Figures {
    #[serde(flatten)]
    pub counts: Tally,
    pub unexplained: i64,
    pub metrics: ByMetric,
}

/// One model at one point.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub model: Model,
    /// The place of the point in the plan.
    pub point: usize,
    #[serde(flatten)]
    pub settings: Point,
    pub matches: u32,
    pub simulated_seconds: f64,
    #[serde(flatten)]
    pub figures: Figures,
    /// Each player's own, if the plan asks for them.
    pub players: Vec<Figures>,
}

/// One model less another at one point, match by match.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub point: usize,
    pub first: Model,
    pub second: Model,
    pub metrics: ByMetric,
    /// The metrics whose interval leaves out zero.
    pub clear: Vec<&'static str>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub schema: u32,
    pub kind: &'static str,
    pub plan: Plan,
    /// For each point, each model.
    pub results: Vec<Outcome>,
    pub differences: Vec<Difference>,
    /// For each point, some sentences.
    pub verdict: Vec<Vec<String>>,
}

impl Report {
    pub const SCHEMA: u32 = 1;

    /// The results of each point in turn.
    pub fn points(&self) -> impl Iterator<Item = &[Outcome]> {
        self.results.chunks(self.plan.models.len())
    }

    /// What the run found to be wrong with retick itself.
    pub fn faults(&self) -> Vec<String> {
        let faults =
            |Outcome { model, figures: Figures { counts, unexplained, .. }, .. }: &Outcome| {
                let (damage, lost) = (counts.damage, counts.health_lost);
                [
                    (*unexplained > 0)
                        .then(|| format!("{model}: no cause explains {unexplained} disagreements")),
                    (damage != lost).then(|| {
                        format!(
                            "{model}: the ledger has {damage} damage, but {lost} health was lost"
                        )
                    }),
                ]
            };
        self.results.iter().flat_map(faults).flatten().collect()
    }
}

/// Sums over the matches of one point, for all players or for one.
#[derive(Clone)]
struct Sums {
    /// For each model.
    counts: Vec<Tally>,
    /// For each metric.
    ratios: Vec<PairedRatios>,
}

impl Sums {
    fn add(&mut self, by_model: &[Tally]) {
        self.counts.iter_mut().zip(by_model).for_each(|(sum, tally)| sum.add(tally));
        for (metric, ratios) in METRICS.iter().zip(&mut self.ratios) {
            ratios.add(&by_model.iter().map(metric.counts).collect::<Vec<_>>());
        }
    }

    fn figures(&self, model: usize) -> Figures {
        let metrics =
            METRICS.iter().zip(&self.ratios).map(|(metric, ratios)| metric.estimate(ratios, model));
        let counts = self.counts[model].clone();
        Figures { unexplained: counts.unexplained(), counts, metrics: ByMetric(metrics.collect()) }
    }
}

/// Takes the matches of a plan in any order. Its size does not depend on how many there are.
pub struct Fold {
    plan: Plan,
    /// For each point that has had a match: their count, and the sums of all players and of each.
    points: Vec<(u32, Vec<Sums>)>,
}

impl Fold {
    pub fn new(plan: Plan) -> Fold {
        let models = plan.models.len();
        let sums = Sums {
            counts: vec![Tally::default(); models],
            ratios: vec![PairedRatios::new(models); METRICS.len()],
        };
        let groups = 1 + if plan.per_player { usize::from(plan.players) } else { 0 };
        Fold { points: vec![(0, vec![sums; groups]); plan.points.len()], plan }
    }

    /// Adds the match of one seed: for each model, each player's counts.
    pub fn add(&mut self, point: usize, tallies: &[Vec<Tally>]) {
        let (matches, groups) = &mut self.points[point];
        *matches += 1;
        groups[0].add(&tallies.iter().map(|players| players.iter().sum()).collect::<Vec<_>>());
        for (player, sums) in PlayerId::all(self.plan.players).zip(&mut groups[1..]) {
            sums.add(
                &tallies.iter().map(|players| players[player.index()].clone()).collect::<Vec<_>>(),
            );
        }
    }

    pub fn finish(self) -> Report {
        let (mut results, mut differences, mut verdict) = (Vec::new(), Vec::new(), Vec::new());
        let models = &self.plan.models;
        for (point, ((matches, groups), settings)) in
            self.points.iter().zip(&self.plan.points).enumerate()
        {
            let all = &groups[0];
            for (first, &model) in models.iter().enumerate() {
                let figures = all.figures(first);
                let ticks = figures.counts.ticks as f64 / f64::from(self.plan.players);
                results.push(Outcome {
                    model,
                    point,
                    settings: settings.clone(),
                    matches: *matches,
                    simulated_seconds: ticks / f64::from(settings.tick_rate),
                    figures,
                    players: groups[1..].iter().map(|sums| sums.figures(first)).collect(),
                });
                for (second, &other) in models.iter().enumerate().skip(first + 1) {
                    let each = METRICS
                        .iter()
                        .zip(&all.ratios)
                        .map(|(metric, ratios)| metric.difference(ratios, first, second));
                    let metrics = ByMetric(each.collect());
                    let clear = METRICS
                        .iter()
                        .zip(&metrics.0)
                        .filter(|(_, d)| d.is_some_and(|d| d.excludes_zero()));
                    let clear = clear.map(|(metric, _)| metric.key).collect();
                    differences.push(Difference {
                        point,
                        first: model,
                        second: other,
                        metrics,
                        clear,
                    });
                }
            }
            let shots = all.counts.iter().map(|tally| tally.shots).sum();
            let mut sentences = verdict::sentences(models, &all.ratios);
            sentences.extend(verdict::caution(*matches, shots));
            verdict.push(sentences);
        }
        Report {
            schema: Report::SCHEMA,
            kind: super::KIND,
            plan: self.plan,
            results,
            differences,
            verdict,
        }
    }
}
