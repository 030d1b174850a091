//! Decisions on a synthetic subject, whose right answer follows from the exchange rates.

use crate::Nothing;
use crate::shots::{Shots, WIND};
use retick_core::Random;
use retick_net::Model::{self, Listen, Rewind, Rollback};
use retick_study::decision::{Criterion, Decision, Inquiry, Question, Source};
use retick_study::{
    Conditions, Error, Metric, Options, Outline, Setting, Study, Subject, Topic, Unit,
};

/// Of every 1,000 shots, so many miss. Each hit is confirmed after so many ms.
#[derive(Clone, Copy)]
struct Odds {
    misses: i64,
    wait_ms: i64,
}

/// Player 0 fires 1,000 shots in a match. Player 1 fires two, and waits twice as long for them.
#[derive(Clone)]
struct Range {
    odds: fn(Model, &Conditions<'_>) -> Odds,
}

impl Subject for Range {
    type Game = Nothing;
    type Counts = Shots;
    type LedgerLine = ();

    const SETTINGS: &[Setting] = &[WIND];

    fn criteria() -> Vec<Criterion> {
        let worst =
            Metric::new("worst_wait", "Worst wait", Unit::Millis, "").about(Topic::WorstPlaced);
        vec![worst.worth(1e6, "").read_from(Source::WorstPlayer("wait"))]
    }

    fn outline(&self) -> Outline {
        let mut outline = Outline::default();
        outline.roles = vec!["shooter".to_owned(); 2];
        outline.matches = 10;
        outline
    }

    fn play(&self, on: &Conditions<'_>, _: Option<&mut Vec<()>>) -> Result<Vec<Shots>, Error> {
        let Odds { misses, wait_ms } = (self.odds)(on.settings.model, on);
        let busy = Shots { shots: 1000, misses, wait_micros: 1000 * wait_ms * 1000 };
        Ok(vec![busy, Shots { shots: 2, misses: 0, wait_micros: 2 * 2 * wait_ms * 1000 }])
    }
}

/// A draw that is the same under every model in the matches of one seed.
fn luck(on: &Conditions<'_>, most: u64) -> i64 {
    Random::keyed(&[on.seed]).below(most) as i64
}

/// `rollback` has 30 points in misses and 5 in waiting: 35. `rewind` has 10 in waiting and 4 for its
/// server: 14. `listen` has 20 in waiting and 5 for its host: 25. Wind takes 1% a m/s from `rewind`.
fn usual(model: Model, on: &Conditions<'_>) -> Odds {
    let wind = on.point.number(&WIND).unwrap_or(0.0) as i64;
    let (misses, wait_ms) = match model {
        Rollback => (300, 50),
        Rewind => (10 * wind, 100),
        _ => (0, 200),
    };
    Odds { misses: misses + luck(on, 20), wait_ms }
}

fn inquiry(odds: fn(Model, &Conditions<'_>) -> Odds, flags: &str) -> Inquiry<Range> {
    let mut question = Question::default();
    for (flag, value) in flags.split(' ').filter_map(|word| word.split_once(':')) {
        match flag {
            "require" => question.requirements.push(value.parse().unwrap()),
            "limit" => question.limits.push(value.parse().unwrap()),
            _ => question.preferences.push(value.parse().unwrap()),
        }
    }
    let mut study = Study::new(Range { odds });
    study.models = vec![Rollback, Rewind, Listen];
    let mut inquiry = Inquiry::new(question);
    inquiry.add(Metric::MAIN_OCCASION, study);
    for wind in [5.0, 40.0] {
        inquiry.vary_setting(&WIND, Some(0.0), wind, &[Metric::MAIN_OCCASION]);
    }
    inquiry
}

fn decide(odds: fn(Model, &Conditions<'_>) -> Odds, flags: &str) -> Decision {
    inquiry(odds, flags).decide(&Options::default(), &()).unwrap()
}

fn winner(decision: &Decision) -> Model {
    decision.recommendation.as_ref().unwrap().model
}

#[test]
fn the_fewest_points_win_and_each_rival_loses_by_its_largest_gap() {
    let decision = decide(usual, "");
    let points = Vec::from_iter(decision.results.iter().map(|it| it.points));
    // Each is counted from the best figure of its row, which takes 5 off all.
    for (points, expected) in points.iter().zip([30.0, 9.0, 20.0]) {
        assert!((points - expected).abs() < 0.1, "{points} for {expected}");
    }
    let answer = decision.recommendation.unwrap();
    assert_eq!((answer.model, answer.runner_up, answer.is_tie), (Rewind, Some(Listen), false));
    assert!(
        answer.reasons[0].starts_with("Wait: 100.2 ms, against 200.4 ms under listen"),
        "{answer:#?}"
    );
    assert!(answer.reasons[1].starts_with("Misses:") && answer.reasons[1].ends_with("rollback."));
    assert!(answer.costs[0].starts_with("Hosting to pay for: a server"), "{answer:#?}");
    assert!(answer.alternatives[0].starts_with("Use listen instead if you cannot host anything"));
    assert!(
        answer.alternatives[1].starts_with("Use rollback instead if you care most about \"wait\"")
    );
}

#[test]
fn requirements_and_limits_rule_out_and_preferences_rank_anew() {
    assert_eq!(winner(&decide(usual, "require:no-hosting")), Listen);
    let peers = decide(usual, "require:no-hosting require:no-player-authority");
    assert_eq!(winner(&peers), Rollback);
    assert_eq!(
        peers.results[1].ruled_out.as_deref(),
        Some("a server must be hosted (--require no-hosting)")
    );
    assert_eq!(winner(&decide(usual, "limit:wait=60")), Rollback);
    // Ten times its 5 points in waiting outweigh the 26 that `rewind` is ahead by in the rest.
    assert_eq!(winner(&decide(usual, "prefer:wait=10")), Rollback);
    assert_eq!(winner(&decide(usual, "prefer:wait=0 prefer:player_authority=0")), Listen);
}

#[test]
fn a_cost_is_set_against_a_candidate_that_is_ruled_out_only_where_no_other_is_ahead() {
    let odds = |model, on: &Conditions<'_>| {
        let (misses, wait_ms) = match model {
            Rollback => (400, 50),
            Rewind => (0, 10),
            _ => (100, 200),
        };
        Odds { misses: misses + luck(on, 20), wait_ms }
    };
    let answer = decide(odds, "require:no-hosting").recommendation.unwrap();
    assert_eq!(answer.model, Listen);
    // Its 10 points in misses go last, behind the 5 for its host.
    let [wait, host, misses] = &answer.costs[..] else { panic!("{answer:#?}") };
    assert!(wait.starts_with("Wait:") && wait.ends_with("under rollback."), "{wait}");
    assert!(host.ends_with("against none under rollback."), "{host}");
    assert!(misses.starts_with("Misses:") && misses.ends_with("rewind (ruled out)."), "{misses}");
}

#[test]
fn with_no_candidate_left_it_says_which_rule_to_relax() {
    let decision = decide(usual, "limit:wait=60 limit:misses=10");
    assert!(decision.recommendation.is_none());
    let said = decision.relaxations.join(" ");
    assert!(said.contains("Relax --limit wait=60 to allow rewind"), "{said}");
    assert!(said.contains("Relax --limit misses=10 to allow rollback"), "{said}");
}

#[test]
fn a_row_that_is_unknown_or_named_twice_is_refused_before_any_match() {
    let never = |_, _: &Conditions<'_>| panic!("a match was played");
    for (flags, cause) in
        [("limit:wiat=1", "did you mean `wait`"), ("prefer:wait=1 prefer:wait=2", "twice")]
    {
        let error = inquiry(never, flags).decide(&Options::default(), &()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn the_checks_give_the_value_at_which_the_winner_changes() {
    let decision = decide(usual, "");
    let [breeze, gale] = &decision.checks[..] else { panic!("{:#?}", decision.checks) };
    // `rewind` is 11 points ahead of `listen`, and loses one for each m/s.
    assert_eq!((breeze.winner, &breeze.turns_at), (Rewind, &None));
    assert_eq!((gale.winner, gale.turns_at.as_deref()), (Listen, Some("11 m/s")));
}

#[test]
fn the_worst_placed_player_counts_however_few_their_events() {
    let decision = decide(usual, "");
    let (_, cell) =
        decision.results[1].metrics.iter().find(|(key, _)| key == "worst_wait").unwrap();
    assert_eq!(cell.as_ref().unwrap().estimate.value, 200.0);
}

#[test]
fn a_gap_far_smaller_than_the_luck_of_a_seed_is_clear_because_the_seeds_are_paired() {
    let odds = |model, on: &Conditions<'_>| {
        let gap = if model == Rollback { 0 } else { 20 };
        Odds { misses: 100 + gap + luck(on, 600), wait_ms: 0 }
    };
    let decision = decide(odds, "");
    let cell = |column: usize| decision.results[column].metrics[0].1.clone().unwrap();
    let [[_, high], [low, _]] = [0, 1].map(|column| cell(column).estimate.interval.unwrap());
    assert!(high > low && cell(0).leads && !cell(1).leads);
}

#[test]
fn candidates_that_only_luck_parts_are_called_a_tie() {
    // `rollback` has 4 points more in misses, which the server of `rewind` costs.
    let odds = |model, on: &Conditions<'_>| {
        let own_luck = Random::keyed(&[on.seed, model as u64]).below(100) as i64;
        let handicap = if model == Rewind { 0 } else { 40 };
        Odds { misses: handicap + own_luck, wait_ms: 0 }
    };
    let answer = decide(odds, "").recommendation.unwrap();
    assert!(answer.is_tie && answer.confidence < 0.8, "{answer:#?}");
    assert!(answer.tie_breaker.unwrap().contains("--prefer"));
}

#[test]
fn shards_give_the_bytes_of_the_whole_decision() {
    let inquiry = inquiry(usual, "require:no-player-authority");
    let shard = |typed: &str| {
        let agenda = inquiry.agenda().unwrap();
        let played = agenda.play_shard(typed.parse().unwrap(), &Options::default(), &()).unwrap();
        (typed.to_owned(), serde_json::to_string(&played).unwrap())
    };
    let merged = Decision::from_shards::<Range>(&["3/3", "1/3", "2/3"].map(shard)).unwrap();
    let whole = inquiry.decide(&Options::default(), &()).unwrap();
    assert_eq!(serde_json::to_string(&merged).unwrap(), serde_json::to_string(&whole).unwrap());
}
