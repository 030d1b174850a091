//! Where a decision stops playing, on a synthetic subject whose long-run figures are known.

use crate::Nothing;
use crate::shots::{Shots, WIND};
use retick_core::Random;
use retick_net::Model::{self, Lockstep, NoRewind, Rewind, Rollback, RollbackLagcomp};
use retick_study::decision::{Cell, Criterion, Decision, Inquiry, Question, Source, Variation};
use retick_study::{
    Conditions, Error, Metric, Options, Outline, SeatRole, Setting, Study, Subject, Topic, Unit,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const MAIN: &str = Metric::MAIN_OCCASION;
const CHEAT: &str = "cheat";
/// In the order of the table, with the percentage of shots that each misses. The third is near enough
/// to stop in some runs and not in others. Wind takes 1% a m/s from the first.
const MISSES: [(Model, u64); 5] =
    [(Rollback, 20), (RollbackLagcomp, 22), (Lockstep, 25), (Rewind, 40), (NoRewind, 50)];

/// Each of two players fires 200 shots in a match. A hit takes 100 ms to confirm, give or take the match's
/// luck and the model's own.
#[derive(Clone, Default)]
struct Gallery {
    /// Player 1 cheats, and waits half as long under a model that compensates for lag.
    has_cheater: bool,
    /// Under `no-rewind`, only three shots a player are fired.
    is_thin: bool,
    /// A hit also waits for one round trip, which is 80 ms on average.
    is_far: bool,
    played: Arc<AtomicU64>,
}

impl Subject for Gallery {
    type Game = Nothing;
    type Counts = Shots;
    type LedgerLine = ();

    const SETTINGS: &[Setting] = &[WIND];

    fn criteria() -> Vec<Criterion> {
        let gain = Metric::new("gain", "Gain", Unit::Millis, "").signed().about(Topic::Cheating);
        vec![gain.worth(1e3, "").decided_in(CHEAT).read_from(Source::CheatersGain("wait", MAIN))]
    }

    fn outline(&self) -> Outline {
        let mut outline = Outline::default();
        outline.roles = vec!["shooter".to_owned(); 2];
        let seat = |cheats| SeatRole { cheats, plain_peer: None };
        outline.seats = vec![seat(false), seat(self.has_cheater)];
        outline.matches = 10;
        outline
    }

    fn play(&self, on: &Conditions<'_>, _: Option<&mut Vec<()>>) -> Result<Vec<Shots>, Error> {
        self.played.fetch_add(1, Relaxed);
        let model = on.settings.model;
        let wind = on.point.number(&WIND).filter(|_| model == Rollback).unwrap_or(0.0) as u64;
        let (_, percent) = MISSES.into_iter().find(|(it, _)| *it == model).unwrap();
        let mut shared = Random::keyed(&[on.seed]);
        let mut own = Random::keyed(&[on.seed, model as u64, wind]);
        let luck = shared.below(10_001) + shared.below(10_001) + own.below(10_001);
        let rtt = on.network.default_link().mean_rtt().as_millis_f64();
        let luck = luck + if self.is_far { (rtt * 1e3) as u64 } else { 0 };
        let shots = if self.is_thin && model == NoRewind { 3 } else { 200 };
        let of_player = |player: usize| {
            let misses = (0..shots).filter(|_| own.below(100) < percent + wind).count() as i64;
            let gains = self.has_cheater && player == 1 && model.compensates_lag();
            let wait = (85_000 + luck as i64) / if gains { 2 } else { 1 };
            Shots { shots, misses, wait_micros: shots * wait }
        };
        Ok([0, 1].map(of_player).into())
    }
}

fn study() -> Study<Gallery> {
    let mut study = Study::new(Gallery::default());
    study.models = MISSES.map(|(model, _)| model).into();
    study
}

fn inquiry(study: &Study<Gallery>, question: Question) -> Inquiry<Gallery> {
    let mut inquiry = Inquiry::new(question);
    inquiry.add(MAIN, study.clone());
    inquiry
}

fn jobs(jobs: usize) -> Options {
    let mut options = Options::default();
    options.jobs = Some(jobs);
    options
}

fn decide(inquiry: &Inquiry<Gallery>) -> Decision {
    inquiry.decide(&jobs(1), &()).unwrap()
}

fn row<'a>(decision: &'a Decision, key: &str) -> Vec<&'a Cell> {
    let place = decision.rows.iter().position(|row| row.key == key).unwrap();
    decision.results.iter().map(|it| it.metrics[place].1.as_ref().unwrap()).collect()
}

fn matches(decision: &Decision, key: &str) -> Vec<u32> {
    row(decision, key).iter().map(|cell| cell.matches).collect()
}

#[test]
fn of_400_decisions_90_to_99_percent_cover_each_long_run_figure_wherever_they_stop() {
    const RUNS: u64 = 400;
    let mut covered = [[0; MISSES.len()]; 2];
    let mut third_stops = 0;
    let mut changed_winners = 0;
    for seed in 0..RUNS {
        let mut study = study();
        study.seed = seed;
        let decision = decide(&inquiry(&study, Question::default()));
        for (column, (_, percent)) in MISSES.into_iter().enumerate() {
            let truths = [("misses", percent as f64), ("wait", 100.0)];
            for ((key, truth), covered) in truths.into_iter().zip(&mut covered) {
                let [low, high] = row(&decision, key)[column].estimate.interval.unwrap();
                covered[column] += u64::from((low..=high).contains(&truth));
            }
        }
        third_stops += u64::from(matches(&decision, "misses")[2] < 10);

        // The first three host nothing, so their points are those of their two figures.
        let whole = study.run(&jobs(1)).unwrap();
        let points = |place: &usize| {
            let value = |key| whole.results[*place].figures.metric(key).unwrap().value;
            value("misses") + value("wait") / 10.0
        };
        let best = (0..3).min_by(|a, b| points(a).total_cmp(&points(b))).unwrap();
        changed_winners += u64::from(decision.recommendation.unwrap().model != MISSES[best].0);
    }
    let is_honest = |count: &u64| (90 * RUNS..=99 * RUNS).contains(&(100 * count));
    assert!(covered.as_flattened().iter().all(is_honest), "{covered:?} of {RUNS}");
    assert!((RUNS / 2..RUNS).contains(&third_stops), "{third_stops}");
    assert!(changed_winners <= RUNS / 100, "{changed_winners}");
}

#[test]
fn a_figure_that_follows_the_round_trip_is_covered_no_more_often_than_its_interval_says() {
    const RUNS: u64 = 400;
    let mut covered = [0; 2];
    for seed in 0..RUNS {
        let mut study = study();
        study.seed = seed;
        study.subject.is_far = true;
        study.models = vec![Rollback, NoRewind];
        let decision = decide(&inquiry(&study, Question::default()));
        let decided = row(&decision, "wait")[0].estimate;
        let compared = study.run(&jobs(1)).unwrap().results[1].figures.metric("wait").unwrap();
        for (estimate, covered) in [decided, compared].into_iter().zip(&mut covered) {
            let [low, high] = estimate.interval.unwrap();
            *covered += u64::from((low..=high).contains(&180.0));
        }
    }
    let is_honest = |count: &u64| (90 * RUNS..=99 * RUNS).contains(&(100 * count));
    assert!(covered.iter().all(is_honest), "{covered:?} of {RUNS}");
}

#[test]
fn the_first_two_play_every_match_and_those_far_behind_two_fifths() {
    for most in [10, 30, 200] {
        let mut study = study();
        study.matches = Some(most);
        let decision = decide(&inquiry(&study, Question::default()));
        let played = matches(&decision, "misses");
        assert_eq!([&played[..2], &played[3..]], [[most; 2], [most * 2 / 5; 2]]);
        let all = study.subject.played.load(Relaxed);
        assert_eq!([decision.matches_played, played.iter().sum::<u32>().into()], [all; 2]);
        let said = &decision.assumptions;
        assert!(said.contains(&format!("{all} matches")), "{said}");
        assert!(said.contains("rewind and no-rewind stopped early"), "{said}");

        let whole = study.run(&jobs(1)).unwrap();
        for (cell, result) in row(&decision, "misses").iter().zip(&whole.results).take(2) {
            let figure = result.figures.metric("misses").unwrap();
            assert_eq!(cell.estimate.value, figure.value);
            // Beyond 50 matches the unit is a batch of them.
            assert!(most > 50 || cell.estimate.interval == figure.interval);
        }
    }
}

#[test]
fn a_candidate_that_is_ruled_out_stops_once_it_has_every_figure() {
    let mut study = study();
    study.subject.is_thin = true;
    study.models = vec![Rollback, Rewind, NoRewind];
    let mut question = Question::default();
    question.requirements.push("no-hosting".parse().unwrap());
    // At six shots a match, thirty take more than four matches.
    assert_eq!(matches(&decide(&inquiry(&study, question)), "misses"), [10, 4, 6]);
}

#[test]
fn a_candidate_plays_on_while_it_may_be_on_either_side_of_a_limit() {
    let stopped = decide(&inquiry(&study(), Question::default()));
    let mut question = Question::default();
    question.limits.push(format!("misses={}", row(&stopped, "misses")[3].text).parse().unwrap());
    let played = matches(&decide(&inquiry(&study(), question)), "misses");
    assert!(played[3] > 4 && played[4] == 4, "{played:?}");
}

#[test]
fn a_cheat_is_played_only_where_it_reaches_and_stops_once_it_parts_no_leaders() {
    let study = study();
    let mut cheating = study.clone();
    cheating.subject.has_cheater = true;
    for (weight, of_runner_up) in [(1, 4), (40, 10)] {
        let mut question = Question::default();
        question.preferences.push(format!("gain={weight}").parse().unwrap());
        let mut inquiry = inquiry(&study, question);
        inquiry.add_for(CHEAT, cheating.clone(), Model::compensates_lag);
        let decision = decide(&inquiry);
        assert_eq!(matches(&decision, "gain"), [0, of_runner_up, 0, 4, 0]);
        let gains = row(&decision, "gain");
        assert_eq!(gains[0].estimate.interval, Some([0.0; 2]));
        assert!((gains[1].estimate.value + 50.0).abs() < 5.0, "{:?}", gains[1]);
    }
}

#[test]
fn checks_find_a_turn_that_takes_most_of_their_matches_and_stop_where_there_is_none() {
    // A wind of 5 puts the winner 3 points behind, and the standard error of ten matches is 0.9. So ten
    // matches show the turn four times in five, and four matches one time in three.
    const RUNS: u32 = 100;
    let [mut turns, mut false_turns, mut calm_matches] = [0; 3];
    for seed in 0..RUNS {
        let mut study = study();
        study.seed = seed.into();
        study.models = vec![Rollback, RollbackLagcomp];
        let mut inquiry = inquiry(&study, Question::default());
        for wind in [1.0, 5.0] {
            inquiry.vary_setting(&WIND, Some(0.0), wind, &[MAIN]);
        }
        let checks = decide(&inquiry).checks;
        let has_turned = |place: usize| checks[place].is_clear && checks[place].winner != Rollback;
        false_turns += u32::from(has_turned(0));
        turns += u32::from(has_turned(1));
        calm_matches += checks[0].matches;
    }
    assert!(turns >= 70 && false_turns <= 3, "{turns} {false_turns}");
    assert!(calm_matches < 5 * RUNS, "{calm_matches}");
}

#[test]
fn a_check_weighs_no_row_that_the_answer_leaves_out() {
    // Four matches give `no-rewind` 24 shots, so misses and waits are weighed for nobody. The first
    // three host nothing, and are level in any wind.
    let mut study = study();
    study.subject.is_thin = true;
    study.matches = Some(4);
    let mut inquiry = inquiry(&study, Question::default());
    inquiry.vary_setting(&WIND, Some(0.0), 50.0, &[MAIN]);
    let decision = decide(&inquiry);
    assert_eq!(decision.contenders, [Rollback, RollbackLagcomp, Lockstep]);
    assert_eq!((decision.checks[0].winner, decision.checks[0].is_clear), (Rollback, false));
}

#[test]
fn a_check_that_changes_neither_of_two_tied_models_does_not_part_them() {
    // The second misses for 2 points more, and its cheater's 50 ms take off 1.7. A thousand matches
    // mostly show that gap, but it holds under only four in seven of the other exchange rates.
    let mut ties = 0;
    for seed in 0..5 {
        let mut study = study();
        study.seed = seed;
        study.matches = Some(1000);
        study.models = vec![Rollback, RollbackLagcomp, Lockstep];
        let mut cheating = study.clone();
        cheating.subject.has_cheater = true;
        let mut question = Question::default();
        question.preferences.push("gain=34".parse().unwrap());
        let mut inquiry = inquiry(&study, question);
        inquiry.add_for(CHEAT, cheating, Model::compensates_lag);
        inquiry.vary(
            &Variation::of_kind("a breeze"),
            &[MAIN],
            |it| it == Lockstep,
            |study| {
                study.sweep.set(&WIND, [1.0]);
            },
        );
        let decision = decide(&inquiry);
        if decision.recommendation.unwrap().is_tie {
            ties += 1;
            assert!(!decision.checks[0].is_clear, "{:?}", decision.sensitivity);
        }
    }
    assert!(ties > 0);
}

#[test]
fn of_a_models_settings_only_those_near_the_best_play_on() {
    let mut study = study();
    study.models = vec![Rollback];
    study.sweep.set(&WIND, [40, 20, 0, 30]);
    let decision = decide(&inquiry(&study, Question::default()));
    assert_eq!(decision.results[0].settings.number(&WIND), Some(0.0));
    assert_eq!((matches(&decision, "misses")[0], decision.matches_played), (10, 10 + 3 * 4));
}

#[test]
fn jobs_shards_and_a_checkpoint_stop_at_the_same_matches() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..5 {
        let mut study = study();
        study.seed = seed;
        let mut inquiry = inquiry(&study, Question::default());
        inquiry.vary_setting(&WIND, Some(0.0), 4.0, &[MAIN]);
        let json = |decision: Decision| serde_json::to_string(&decision).unwrap();
        let whole = json(decide(&inquiry));
        assert_eq!(json(inquiry.decide(&jobs(3), &()).unwrap()), whole);

        let mut kept = jobs(2);
        kept.checkpoint = Some(folder.path().join(seed.to_string()));
        let agenda = inquiry.agenda().unwrap();
        let shard = |typed: &str| {
            let played = agenda.play_shard(typed.parse().unwrap(), &kept, &()).unwrap();
            (typed.to_owned(), serde_json::to_string(&played).unwrap())
        };
        let shards = ["3/3", "1/3", "2/3"].map(shard);
        assert_eq!(json(Decision::from_shards::<Gallery>(&shards).unwrap()), whole);

        // The checkpoint now has more matches than the decision takes.
        let before = study.subject.played.load(Relaxed);
        assert_eq!(json(agenda.decide(&kept, &()).unwrap()), whole);
        assert_eq!(study.subject.played.load(Relaxed), before);
    }
}
