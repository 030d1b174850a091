//! Studies of a synthetic subject, whose true figures are known.

use retick_core::Random;
use retick_net::Model;
use retick_shooter::Shooter;
use retick_study::setting::common::INPUT_DELAY;
use retick_study::{
    Conditions, Counts, Error, Metric, Options, Outline, Report, Study, Subject, Topic, Unit,
};
use serde::{Deserialize, Serialize};

/// Shots in a match, each of which misses by chance.
struct Dice {
    shots: i64,
    miss_percent: fn(&Conditions<'_>) -> u64,
    /// Under this model, only the first match has any shots.
    fires_once: Option<Model>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Rolls {
    shots: i64,
    misses: i64,
    delay_micros: i64,
}

impl Subject for Dice {
    type Game = Shooter;
    type Counts = Rolls;
    type LedgerLine = ();

    fn outline(&self) -> Outline {
        let mut outline = Outline::default();
        outline.roles = vec!["dice".to_owned()];
        outline.matches = 24;
        outline
    }

    fn play(&self, on: &Conditions<'_>, _: Option<&mut Vec<()>>) -> Result<Vec<Rolls>, Error> {
        let mut random = Random::keyed(&[on.seed, on.settings.model as u64]);
        let is_idle = self.fires_once == Some(on.settings.model) && on.place.1 > 0;
        let shots = if is_idle { 0 } else { self.shots };
        let misses = (0..shots).filter(|_| random.below(100) < (self.miss_percent)(on)).count();
        let delay_micros = shots * i64::from(on.settings.input_delay) * 16_667;
        Ok(vec![Rolls { shots, misses: misses as i64, delay_micros }])
    }
}

impl Counts for Rolls {
    fn add(&mut self, other: &Rolls) {
        self.shots += other.shots;
        self.misses += other.misses;
        self.delay_micros += other.delay_micros;
    }

    fn ticks(&self) -> i64 {
        self.shots
    }

    fn ratios(&self) -> Vec<(Metric, [i64; 2])> {
        let misses = Metric::new("misses", "misses", Unit::Percent, "").headline(Topic::Shooter);
        let misses = misses.worth(1.0, "");
        let delay = Metric::new("delay", "delay", Unit::Millis, "").worth(10.0, "");
        vec![(misses, [self.misses, self.shots]), (delay, [self.delay_micros, self.shots])]
    }
}

fn study(shots: i64, miss_percent: fn(&Conditions<'_>) -> u64) -> Study<Dice> {
    let mut study = Study::new(Dice { shots, miss_percent, fires_once: None });
    study.models = vec![Model::Rollback, Model::Rewind];
    study
}

fn run(study: &Study<Dice>, jobs: usize) -> Report {
    let mut options = Options::default();
    options.jobs = Some(jobs);
    study.run(&options).unwrap()
}

fn worse_under_rollback(on: &Conditions<'_>) -> u64 {
    if on.settings.model == Model::Rollback { 50 } else { 20 }
}

#[test]
fn a_precision_stops_where_the_formula_says_and_its_intervals_still_cover() {
    let mut study = study(50, worse_under_rollback);
    study.precision = Some(2.5);
    let mut covered = 0;
    let mut matches = 0;
    for seed in 0..200 {
        study.seed = seed;
        let report = run(&study, 1);
        let [low, high] = report.differences[0].metric("misses").unwrap().interval.unwrap();
        assert!(high - low <= 5.0);
        covered += u32::from((low..=high).contains(&30.0));
        matches += report.results[0].matches;
    }
    // A match's difference has a variance of (0.25 + 0.16) / 50, so 2.5 points take 50 matches.
    assert!((48..=62).contains(&(matches / 200)), "{matches}");
    assert!((180..=198).contains(&covered), "{covered}");
}

#[test]
fn a_precision_stops_at_the_same_match_for_any_jobs_or_says_that_it_was_not_reached() {
    let mut study = study(50, worse_under_rollback);
    study.precision = Some(2.5);
    study.sweep.rtt_ms = vec![40.0, 80.0];
    let [one, five] = [1, 5].map(|jobs| format!("{:?}", run(&study, jobs)));
    assert!(one == five && one.contains("was reached after"));
    study.matches = Some(15);
    assert!(run(&study, 2).verdict[1].concat().contains("15 matches did not reach"));
}

#[test]
fn tuning_finds_the_least_of_a_known_cost_and_reports_it_on_the_studys_own_seeds() {
    // Each tick of delay costs 1.7 points and saves 6, until nothing is left to save at 3.
    let mut study =
        study(500, |on| 18u64.saturating_sub(6 * u64::from(on.settings.input_delay)) + 5);
    study.models = vec![Model::Rollback];
    let tuning = study.tune(&Options::default()).unwrap();
    let flags: Vec<_> = tuning.fronts[0].choices.iter().map(|choice| &choice.flags).collect();
    assert_eq!(flags, ["--input-delay 3", "--input-delay 2", "--input-delay 1", ""]);

    study.overrides = tuning.overrides;
    let report = run(&study, 1);
    assert_eq!(report.results[0].settings.whole(&INPUT_DELAY), Some(3));
    assert_eq!(
        report.results[0].figures.metric("misses"),
        tuning.fronts[0].choices[0].metric("misses")
    );
}

#[test]
fn a_preference_changes_what_tuning_chooses() {
    // A tick of delay saves 6 points, and now costs 8.3.
    let mut study =
        study(500, |on| 18u64.saturating_sub(6 * u64::from(on.settings.input_delay)) + 5);
    study.models = vec![Model::Rollback];
    study.preferences = vec!["delay=5".parse().unwrap()];
    assert_eq!(study.tune(&Options::default()).unwrap().fronts[0].choices[0].flags, "");
}

#[test]
fn a_verdict_names_a_best_only_where_there_is_one() {
    let verdict = |study: &Study<Dice>| run(study, 1).verdict[0].concat();
    let mut study = study(50, worse_under_rollback);
    assert!(verdict(&study).contains("is best, ahead of rollback"));
    study.models.push(Model::Listen);
    assert!(verdict(&study).contains(" tie, ") && !verdict(&study).contains("best"));
    study.subject.shots = 1;
    assert!(verdict(&study).starts_with("Too few events"));
    study.matches = Some(3);
    assert!(verdict(&study).starts_with("Too few matches"));
    assert_eq!(run(&study, 1).results[0].figures.metric("misses").unwrap().interval, None);
}

#[test]
fn a_verdict_ties_no_model_with_the_best_for_want_of_evidence() {
    // `listen` misses 15 and 85% by turns, so four matches cannot tell it from any other.
    let mut study = study(500, |on| match on.settings.model {
        Model::Rewind => 30,
        Model::Rollback => 40,
        Model::Listen => 15 + 70 * u64::from(on.place.1 % 2),
        _ => 100,
    });
    study.matches = Some(4);
    study.subject.fires_once = Some(Model::NoRewind);
    let mut verdict = |models: &[Model]| {
        study.models = models.into();
        run(&study, 1).verdict[0][0].replace(|it: char| it.is_ascii_digit() || it == '.', "")
    };
    assert_eq!(
        verdict(&[Model::Rollback, Model::Listen, Model::NoRewind, Model::Rewind]),
        "misses: rewind (%) is best, ahead of rollback (%); too uncertain to rank listen (%) and no-rewind (%)"
    );
    assert_eq!(
        verdict(&[Model::NoRewind, Model::Rewind]),
        "misses: too uncertain to rank rewind (%) and no-rewind (%)"
    );
}

#[test]
fn an_interval_stays_in_its_figures_range_and_a_share_is_never_exact() {
    let report = run(&study(5, |on| 100 * u64::from(on.settings.model == Model::Rollback)), 1);
    let ends =
        |model: usize| report.results[model].figures.metric("misses").unwrap().interval.unwrap();
    let [all_low, all_high] = ends(0);
    let [none_low, none_high] = ends(1);
    assert_eq!((all_high, none_low.round()), (100.0, 0.0));
    // Wilson's interval for none of 120.
    assert!((none_high - 3.10).abs() < 0.01 && (all_low - 96.90).abs() < 0.01);
    assert!(report.differences[0].metric("misses").unwrap().interval.unwrap()[1] <= 100.0);
}
