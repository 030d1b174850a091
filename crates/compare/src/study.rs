//! The shooter as the subject of a study.

use crate::{
    Cause, METRICS, Match, MatchSpec, Scenario, ShotOutcome, ShotRow, Tally, decision, settings,
};
use retick_core::Game;
use retick_net::link::Network;
use retick_net::{Model, Settings};
use retick_shooter::{Shooter, Zone};
use retick_study::decision::Criterion;
use retick_study::{Conditions, Counts, Error, Metric, Outline, Point, Setting, Subject, Term};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const OUTCOMES: [(&str, &str); 7] = [
    ("confirmed", "seen to hit, and it hit that target and zone"),
    ("changed", "seen to hit, and it hit another zone or target"),
    ("denied", "seen to hit, and it missed"),
    ("gifted", "seen to miss, and it hit"),
    ("missed", "seen to miss, and it missed"),
    ("voided", "seen to go off, and it was never fired"),
    ("phantom", "never seen to go off, and it was fired"),
];

impl Scenario {
    /// The match that a study plays under these conditions.
    pub fn spec(&self, conditions: &Conditions<'_>) -> MatchSpec {
        let Conditions { point, settings, network, seed, place: (_, index), .. } = conditions;
        let mut spec = MatchSpec::new(self.for_match(*index), settings.clone(), network.clone());
        spec.seed = *seed;
        settings::apply(point, &mut spec);
        spec
    }
}

impl Subject for Scenario {
    type Game = Shooter;
    type Counts = Tally;
    type LedgerLine = ShotLine;

    const SETTINGS: &[Setting] = settings::ALL;

    fn criteria() -> Vec<Criterion> {
        decision::criteria()
    }

    fn outline(&self) -> Outline {
        let mut outline = Outline::default();
        outline.name.clone_from(&self.name);
        outline.description.clone_from(&self.description);
        outline.roles = self.roles();
        outline.seats = self.seat_roles();
        outline.who_plays =
            if self.swaps_sides { "bots that swap sides" } else { "bots" }.to_owned();
        outline.seconds = self.duration.as_millis_f64() / 1000.0;
        outline.matches = self.matches;
        outline.fingerprint = self.fingerprint();
        outline.has_unequal_players = !self.has_equal_seats();
        outline
    }

    fn defaults(&self, point: &Point) -> Vec<(Setting, Value)> {
        settings::defaults(self, point)
    }

    fn check(&self, point: &Point) -> Result<(), Error> {
        settings::check(self, point)?;
        let mut spec =
            MatchSpec::new(self.clone(), Settings::new(Model::Rewind), Network::default());
        settings::apply(point, &mut spec);
        let cannot_start = |cause| Error::new(format!("scenario {}: {cause}", self.name));
        Shooter::new(&spec.setup()).map(drop).map_err(cannot_start)
    }

    fn links(&self, network: &Network) -> Network {
        self.network(network)
    }

    fn play(
        &self,
        conditions: &Conditions<'_>,
        mut rows: Option<&mut Vec<ShotLine>>,
    ) -> Result<Vec<Tally>, Error> {
        let spec = self.spec(conditions);
        let mut game = Match::new(&spec)?;
        let mut recorder = conditions.recorder(&self.factory(), game.setup())?;
        while !game.is_over() {
            game.turn()?;
            for record in game.confirmed() {
                recorder.push(record.inputs, record.after)?;
            }
            if let Some(rows) = &mut rows {
                rows.extend(game.rows().iter().map(|row| ShotLine::new(conditions, row)));
            }
        }
        recorder.finish()?;
        let mut tallies = game.tallies();
        self.offline_twins.compare(&spec, &mut tallies)?;
        Ok(tallies)
    }
}

impl Counts for Tally {
    fn add(&mut self, other: &Tally) {
        Tally::add(self, other);
    }

    fn ticks(&self) -> i64 {
        self.ticks
    }

    fn ratios(&self) -> Vec<(Metric, [i64; 2])> {
        METRICS.iter().map(|row| row.read(self)).chain(self.machine.ratios()).collect()
    }

    fn ledger_terms() -> [Vec<Term>; 2] {
        let cause = |cause: &Cause| {
            let label = cause.label();
            Term::new(label.replace(' ', "_"), label.to_owned(), cause.meaning().to_owned())
        };
        let outcomes = OUTCOMES.map(|(name, meaning)| Term::new(name, name, meaning));
        [outcomes.into(), Cause::ALL.iter().map(cause).collect()]
    }

    fn unexplained(&self) -> Option<i64> {
        Some(Tally::unexplained(self))
    }

    fn faults(&self) -> Vec<String> {
        let unexplained = Tally::unexplained(self);
        let Tally { damage, health_lost: lost, .. } = *self;
        let faults = [
            (unexplained > 0).then(|| format!("no cause explains {unexplained} disputed shots")),
            (damage != lost)
                .then(|| format!("the ledger has {damage} damage, but {lost} health was lost")),
        ];
        faults.into_iter().flatten().collect()
    }

    fn caution(&self) -> Option<String> {
        let caution = "Caution: nobody fired a shot. The matches may be too short.";
        (self.shots == 0).then(|| caution.to_owned())
    }
}

/// One shot. A target and zone are empty for a miss, and a tick for a shot that did not go off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShotLine {
    point: usize,
    model: Model,
    r#match: u32,
    shooter: u8,
    outcome: ShotOutcome,
    cause: Option<Cause>,
    aimed_at: Option<u8>,
    seen_tick: Option<u32>,
    seen_target: Option<u8>,
    seen_zone: Option<Zone>,
    final_tick: Option<u32>,
    final_target: Option<u8>,
    final_zone: Option<Zone>,
    damage: u32,
}

impl ShotLine {
    fn new(conditions: &Conditions<'_>, row: &ShotRow) -> ShotLine {
        let seen = row.seen.as_ref().and_then(|seen| seen.shot.hit);
        let last = row.last.as_ref().and_then(|last| last.shot.hit);
        ShotLine {
            point: conditions.place.0,
            model: conditions.settings.model,
            r#match: conditions.place.1 + 1,
            shooter: row.shooter.0,
            outcome: row.outcome,
            cause: row.cause,
            aimed_at: row.seen.as_ref().and_then(|seen| seen.aimed_at).map(|player| player.0),
            seen_tick: row.seen.as_ref().map(|seen| seen.shot.tick.0),
            seen_target: seen.map(|hit| hit.target.0),
            seen_zone: seen.map(|hit| hit.zone),
            final_tick: row.last.as_ref().map(|last| last.shot.tick.0),
            final_target: last.map(|hit| hit.target.0),
            final_zone: last.map(|hit| hit.zone),
            damage: row.last.as_ref().map_or(0, |last| last.damage),
        }
    }
}
