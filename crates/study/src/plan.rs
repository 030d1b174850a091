//! What a run plays: all that a report says of it, and all that its shards must have in common.

use crate::decision::Purpose;
use crate::error::ensure;
use crate::sweep::MAX_POINTS;
use crate::{Error, Override, Point, PopulationSummary, Setting, Subject};
use retick_net::capture::Capture;
use retick_net::{Model, Settings};
use serde::{Deserialize, Serialize};

/// What a run plays: all that a report says of it, and all that its shards must have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// The command that plays it again.
    pub command: String,
    /// The version of retick.
    pub version: String,
    /// The version of retick's bots, netcode and counting. Matches of two methods are never mixed.
    #[serde(default = "first_method")]
    pub method: u32,
    /// The version of the game's rules.
    pub rules: u32,
    /// A hash of the subject and the links, whatever files they came from.
    pub fingerprint: String,
    /// The name of what is played.
    pub scenario: String,
    /// What happens in it.
    pub description: String,
    /// What each player does.
    pub roles: Vec<String>,
    /// What is special about each player. Read it with [`Plan::seats`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) seats: Vec<SeatRole>,
    /// What the run is for, if it is part of a decision.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub purpose: Option<Purpose>,
    /// How many play.
    pub players: u8,
    /// Who they are, in words that follow their number.
    #[serde(default = "plain_players")]
    pub who_plays: String,
    /// The longest that a match lasts.
    pub seconds: f64,
    /// For each model and point.
    pub matches: u32,
    /// The root of the matches' seeds.
    pub seed: u64,
    /// The models, in the order of the results.
    pub models: Vec<Model>,
    /// The models that were asked for, and that the game cannot be played under.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<Skipped>,
    /// The settings that are one model's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overrides: Vec<Override>,
    /// See [`Study::precision`](crate::Study::precision).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub precision: Option<f64>,
    /// Whether the report has each player's own figures.
    pub per_player: bool,
    /// How the links between peers follow from those to the server.
    pub peers: String,
    /// See [`Study::chooses_host`](crate::Study::chooses_host).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub chooses_host: bool,
    /// What matchmaking made of the population, if the lobbies are drawn from one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub population: Option<PopulationSummary>,
    /// What was read from each capture.
    pub captures: Vec<CaptureRead>,
    /// The fields of the points that vary.
    pub swept: Vec<String>,
    /// Every combination of the sweep.
    pub points: Vec<Point>,
}

/// What is special about one player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatRole {
    /// Whether their machine cheats.
    pub cheats: bool,
    /// Where they have a cheat, extra lag or some other addition: a player who does the same without it.
    pub plain_peer: Option<u8>,
}

/// Models that a game cannot be played under, for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// The models.
    pub models: Vec<Model>,
    /// What the game lacks.
    pub reason: String,
}

impl Skipped {
    /// The models that `subject` can be played under, and the rest.
    pub(crate) fn sift(subject: &impl Subject, models: &[Model]) -> (Vec<Model>, Vec<Skipped>) {
        let mut played = Vec::new();
        let mut skipped = Vec::<Skipped>::new();
        for &model in models {
            match subject.lacks(model) {
                None => played.push(model),
                Some(reason) => match skipped.iter_mut().find(|it| it.reason == reason) {
                    Some(alike) => alike.models.push(model),
                    None => skipped.push(Skipped { models: vec![model], reason }),
                },
            }
        }
        (played, skipped)
    }
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", crate::and(&self.models), self.reason)
    }
}

fn plain_players() -> String {
    "players".to_owned()
}

fn first_method() -> u32 {
    1
}

/// What was read from a capture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaptureRead {
    /// The name of its file.
    pub file: String,
    /// Its counts and round trips.
    #[serde(flatten)]
    pub figures: serde_json::Map<String, serde_json::Value>,
    /// The same in words.
    pub text: String,
    /// What the user should check about it.
    pub warnings: Vec<String>,
}

impl CaptureRead {
    pub(crate) fn of(capture: &Capture) -> Result<CaptureRead, Error> {
        Ok(CaptureRead {
            file: capture.name().to_owned(),
            figures: serde_json::from_value(serde_json::to_value(capture.summary())?)?,
            text: capture.summary().to_string(),
            warnings: capture.warnings().iter().map(ToString::to_string).collect(),
        })
    }
}

/// The matches of one point and seed, one for each model: what shards and checkpoints count in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    /// Its place among all trials of the plan.
    pub number: u64,
    /// The place of its point in the plan.
    pub point: usize,
    /// Which of the point's matches it is, from 0.
    pub index: u32,
}

impl Plan {
    /// Goes up with a release in which the same study gives other counts.
    pub const METHOD: u32 = 3;
    /// The most models that a stored plan may have.
    const MAX_MODELS: usize = 16;

    /// Checks the limits, also of a plan that was read from a file.
    pub fn check(&self) -> Result<(), Error> {
        let models = self.models.len();
        let most = Self::MAX_MODELS;
        ensure!((1..=most).contains(&models), "{models} models: a run has 1 to {most}");
        let fits = (1..=MAX_POINTS).contains(&self.points.len())
            && self.points.iter().all(|point| point.tick_rate() > 0)
            && (1..=Settings::MAX_PLAYERS).contains(&self.players)
            && self.roles.len() == usize::from(self.players)
            && self.matches > 0;
        ensure!(fits, "its plan is outside the limits on points, players or matches");
        Ok(())
    }

    /// A point as one model plays it, with that model's own values of the settings in `table`.
    pub fn point_of(&self, point: usize, model: Model, table: &[Setting]) -> Point {
        self.points[point].clone().played_by(model, &self.overrides, table)
    }

    /// Who hosts under the models that a player hosts, in a sentence. There is none if no such model
    /// is played, or if the players are all alike.
    pub fn host(&self) -> Option<String> {
        let hosted = self.models.iter().filter(|model| model.host().is_some());
        let models = Some(crate::and(hosted)).filter(|models| !models.is_empty())?;
        if self.population.is_some() {
            return Some(format!("Each lobby's best-placed player hosts {models}."));
        }
        let place = &self.points[0].places.first()?.name;
        let why = if self.chooses_host { "the best placed" } else { "the first listed" };
        Some(format!("Player 0 in {place}, {why}, hosts {models}."))
    }

    /// What is special about each player.
    pub fn seats(&self) -> Vec<SeatRole> {
        if self.seats.len() == self.roles.len() {
            return self.seats.clone();
        }
        // Releases before 0.3.0 stored only the words, in which each addition follows the plain role.
        let of_words = |role: &String| SeatRole {
            cheats: role.contains(", cheat: "),
            plain_peer: (0..)
                .zip(&self.roles)
                .find(|(_, it)| *it != role && role.starts_with(*it))
                .map(|(player, _)| player),
        };
        self.roles.iter().map(of_words).collect()
    }

    /// How many trials it has: one for each point and seed.
    pub fn trial_count(&self) -> u64 {
        self.points.len() as u64 * u64::from(self.matches)
    }

    /// Whether it was stored by a release before 0.3.0. Those stopped no run of a decision, and took the
    /// spread of round trips for chance. Their results keep the figures and the intervals that they had.
    pub(crate) fn is_before_third_method(&self) -> bool {
        self.method < 3
    }

    /// By how many millionths a trial's round trips are longer than its point's, as far as the intervals
    /// allow for that.
    pub(crate) fn stretch(&self, trial: Trial) -> i64 {
        if self.is_before_third_method() {
            return 0;
        }
        self.points[trial.point].stretch(self.seed, trial.index, self.matches)
    }

    /// A trial by its number, which must be below [`Plan::trial_count`].
    pub fn trial(&self, number: u64) -> Trial {
        let matches = u64::from(self.matches);
        Trial { number, point: (number / matches) as usize, index: (number % matches) as u32 }
    }
}
