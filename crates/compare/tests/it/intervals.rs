//! The intervals hold the long-run value as often as they say.

use crate::scene::{builtin_for, clean, metric_in, metrics, ms, spec};
use retick_compare::{Match, MatchSpec, Tally};
use retick_core::Random;
use retick_math::Fixed;
use retick_net::Model;
use retick_study::{Estimate, Metric, PairedRatios};
use std::ops::Range;

const RUNS: usize = 200;
const HONEST: std::ops::RangeInclusive<usize> = 180..=198;

/// Each player's counts in the match of each seed.
fn matches(mut spec: MatchSpec, seeds: Range<u64>) -> Vec<Vec<Tally>> {
    let play = |seed| {
        spec.seed = seed;
        Match::play(&spec).unwrap().1
    };
    seeds.map(play).collect()
}

fn totals(spec: MatchSpec, count: u64) -> Vec<Tally> {
    matches(spec, 0..count).iter().map(|players| players.iter().sum()).collect()
}

/// The first model's figure, the second's, and their difference.
fn figures(metric: &Metric, pairs: impl Iterator<Item = [[i64; 2]; 2]>) -> [Option<Estimate>; 3] {
    let mut ratios = PairedRatios::new(2);
    pairs.for_each(|pair| ratios.add(&pair));
    let difference = metric.difference(&ratios, &[0], &[1]);
    [metric.estimate(&ratios, 0), metric.estimate(&ratios, 1), difference]
}

fn ratios(metric: &Metric, pair: [&Tally; 2]) -> [[i64; 2]; 2] {
    pair.map(|tally| metric_in(tally, metric.key()).1)
}

fn covers(estimate: Option<Estimate>, truth: f64) -> bool {
    let interval = estimate.and_then(|estimate| estimate.interval);
    interval.is_some_and(|[low, high]| (low - 1e-9..=high + 1e-9).contains(&truth))
}

/// For each of [`figures`], how many of the runs cover the value of all matches together. A run is
/// a list of places in `pools`. A figure that is the same in every run cannot be missed, and is left out.
fn coverage(metric: &Metric, pools: &[Vec<Tally>; 2], runs: &[Vec<usize>]) -> [Option<usize>; 3] {
    let pairs = Vec::from_iter(pools[0].iter().zip(&pools[1]).map(|(a, b)| ratios(metric, [a, b])));
    let truths = figures(metric, pairs.iter().copied());
    let runs: Vec<_> =
        runs.iter().map(|run| figures(metric, run.iter().map(|&place| pairs[place]))).collect();
    [0, 1, 2].map(|which| {
        let truth = truths[which]?.value;
        let varies = runs.iter().any(|run| run[which].is_none_or(|run| run.value != truth));
        varies.then(|| runs.iter().filter(|run| covers(run[which], truth)).count())
    })
}

/// The runs are drawn from a pool of matches, whose own value is then exactly the long-run one.
#[test]
fn of_200_runs_of_short_matches_90_to_99_percent_cover_the_long_run_value() {
    const POOL: u64 = 200;
    let pools = [Model::Rollback, Model::Rewind]
        .map(|model| totals(builtin_for("jiggle", 3, model, clean(100).with_jitter(ms(20))), POOL));
    let mut random = Random::keyed(&[1]);
    let runs: Vec<Vec<usize>> =
        (0..RUNS).map(|_| (0..24).map(|_| random.below(POOL) as usize).collect()).collect();
    // In a match this short, the rare trade of kills halves the traffic and the rollbacks. Many runs
    // hold no trade, and so cannot cover those. scripts/interval-coverage tries matches of full length.
    let all = metrics();
    let (of_disputes, metrics): (Vec<_>, Vec<_>) = all
        .iter()
        .filter(|m| !m.key().starts_with("bytes") && m.key() != "steps_per_tick")
        .partition(|m| m.key().ends_with("_ahead"));
    // These are shares of the few disputed shots. A run with too few has no interval, and claims nothing.
    for metric in of_disputes {
        let counts = |place: usize| [ratios(metric, [&pools[0][place]; 2])[0]; 2];
        let truth = figures(metric, (0..POOL as usize).map(counts))[0].unwrap().value;
        let estimates = runs.iter().map(|run| figures(metric, run.iter().copied().map(counts))[0]);
        let given =
            Vec::from_iter(estimates.filter(|it| it.is_some_and(|it| it.interval.is_some())));
        let covering = given.iter().filter(|estimate| covers(**estimate, truth)).count();
        let key = metric.key();
        assert!(
            !given.is_empty() && 10 * covering >= 9 * given.len(),
            "{key}: {covering} of {}",
            given.len()
        );
    }
    let covered: Vec<_> =
        metrics.into_iter().map(|m| (m.key(), coverage(m, &pools, &runs))).collect();
    println!("{covered:?}");
    for (key, runs) in covered {
        // Nearly every match has one kill. An interval may be too wide for so regular a count, as it
        // never takes a few equal matches for proof. The same goes for the misses that hit, of which most
        // matches have none.
        let most = if matches!(key, "kills" | "deaths" | "misses_that_hit") {
            RUNS
        } else {
            *HONEST.end()
        };
        let is_honest = |runs| (*HONEST.start()..=most).contains(runs);
        assert!(runs.iter().flatten().all(is_honest), "{key}: {runs:?}");
    }
}

/// Synthetic counts: each of 1,000 trials in a match starts a cluster of events with a small chance.
#[test]
fn rare_events_are_covered_whether_they_come_alone_or_in_clusters() {
    const TRIALS: i64 = 1000;
    for (clusters_in_a_run, size) in [(2, 1), (5, 1), (30, 1), (5, 10), (10, 10), (30, 10)] {
        let mut random = Random::keyed(&[clusters_in_a_run, size as u64]);
        let truth = (clusters_in_a_run as i64 * size) as f64 / (24 * TRIALS) as f64;
        let mut covered = [0, 0];
        for _ in 0..RUNS {
            let mut ratios = PairedRatios::new(1);
            for _ in 0..24 {
                let starts =
                    (0..TRIALS).filter(|_| random.below(24 * TRIALS as u64) < clusters_in_a_run);
                ratios.add(&[[starts.count() as i64 * size, TRIALS]]);
            }
            covered[0] += usize::from(covers(ratios.share(0), truth));
            covered[1] += usize::from(covers(ratios.rate(0), truth));
        }
        println!("{clusters_in_a_run} of {size}: {covered:?}");
        assert!(
            covered.iter().all(|runs| HONEST.contains(runs)),
            "{clusters_in_a_run}: {covered:?}"
        );
    }
}

/// Synthetic counts: in one match in ten, one of 35 enemies appears 1 to 3 frames late. A third of the
/// runs of ten matches then have no pop-in at all.
#[test]
fn pop_in_is_covered_also_by_the_runs_that_have_none() {
    const FRAME_MICROS: i64 = 16_667;
    let truth = 0.1 * 2.0 * 16.667 / 35.0;
    let (metric, _) = metric_in(&Tally::default(), "pop_in");
    let mut random = Random::keyed(&[1]);
    let mut covered = 0;
    for _ in 0..RUNS {
        let mut ratios = PairedRatios::new(1);
        for _ in 0..10 {
            let frames = if random.below(10) == 0 { random.between(1, 3) } else { 0 };
            ratios.add(&[[frames * FRAME_MICROS, 35]]);
        }
        covered += usize::from(covers(metric.estimate(&ratios, 0), truth));
    }
    assert!(covered >= *HONEST.start(), "{covered} of {RUNS}");
}

#[test]
fn a_model_shows_no_difference_to_itself() {
    let [first, second] =
        [(); 2].map(|()| totals(builtin_for("jiggle", 4, Model::Rewind, clean(80)), 4));
    for metric in &metrics() {
        let [_, _, gap] =
            figures(metric, first.iter().zip(&second).map(|(a, b)| ratios(metric, [a, b])));
        assert!(gap.is_none_or(|gap| gap.value == 0.0 && !gap.excludes_zero()), "{}", metric.key());
    }
}

/// Each id has its own draws, so a gap on the verge of being clear can fall either way. One of
/// twice its margin must be clear in both orders, and the two orders must agree on every gap.
/// The bots do not lead, so that the models differ by much more than chance.
#[test]
fn swapping_the_players_ids_changes_no_conclusion() {
    let seats = ["[[seat]]\nextra_rtt_ms = 120\n", "[[seat]]\n"];
    // By the laggy player's id, then by model: the counts of the laggy player and of the other.
    let played = [0, 1].map(|laggy| {
        let text = format!("seconds = 8\nskill = 'expert'\n{}{}", seats[laggy], seats[1 - laggy]);
        [Model::Rollback, Model::NoRewind].map(|model| {
            let mut spec = spec(&text, model, clean(40));
            spec.scenario.set_lead(Fixed::ZERO);
            let matches = matches(spec, 0..12).into_iter();
            matches.map(|t| [t[laggy].clone(), t[1 - laggy].clone()]).collect::<Vec<_>>()
        })
    });
    let mut firm = 0;
    for metric in &metrics() {
        for who in [0, 1] {
            let gaps = played.each_ref().map(|[first, second]| {
                figures(
                    metric,
                    first.iter().zip(second).map(|(a, b)| ratios(metric, [&a[who], &b[who]])),
                )[2]
            });
            let [Some(one), Some(other)] = gaps else { continue };
            let (Some(a), Some(b)) = (one.interval, other.interval) else { continue };
            let case = format!("{} of player {who}: {gaps:?}", metric.key());
            let is_firm = one.value.abs() > a[1] - a[0] || other.value.abs() > b[1] - b[0];
            assert!(a[0] <= b[1] && b[0] <= a[1], "{case}");
            assert!(!is_firm || one.excludes_zero() && other.excludes_zero(), "{case}");
            firm += usize::from(is_firm);
        }
    }
    assert!(firm >= 10, "only {firm} firm conclusions were drawn");
}
