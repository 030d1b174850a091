//! From the flags to the list of matches to play.

use super::args::Args;
use super::point::{self, Point, nanos};
use anyhow::ensure;
use retick_compare::{MatchSpec, Scenario, Skill};
use retick_core::toml_file::TomlFile;
use retick_core::{Game, Random, text};
use retick_net::Model;
use retick_net::link::Network;
use retick_shooter::{MAX_PLAYERS, Shooter};
use serde::{Deserialize, Serialize};
use std::fmt::Display;

/// What a run plays: all that a report says of it, and all that its shards must have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The command that plays it again.
    pub command: String,
    /// The versions of retick and of the game's rules.
    pub version: String,
    pub rules: u32,
    /// A hash of the scenario, level, tuning and links, whatever files they came from.
    pub fingerprint: String,
    pub scenario: String,
    pub description: String,
    /// What each player's bot does.
    pub roles: Vec<String>,
    pub players: u8,
    pub seconds: f64,
    /// For each model and point.
    pub matches: u32,
    pub seed: u64,
    pub models: Vec<Model>,
    pub per_player: bool,
    /// How the links between peers follow from those to the server.
    pub peers: String,
    pub captures: Vec<CaptureRead>,
    /// The fields of the points that vary.
    pub swept: Vec<String>,
    pub points: Vec<Point>,
}

/// What was read from a capture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaptureRead {
    pub file: String,
    #[serde(flatten)]
    pub figures: serde_json::Map<String, serde_json::Value>,
    pub text: String,
    pub warnings: Vec<String>,
}

/// The matches of one point and seed, one for each model: what shards and checkpoints count in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit {
    pub number: u64,
    pub point: usize,
    /// Which of the point's matches it is, from 0.
    pub index: u32,
}

impl Plan {
    /// The most models in a run. One may be named twice, to see what no difference looks like.
    const MAX_MODELS: usize = 8;

    /// Checks the limits, also of a plan that was read from a file.
    pub fn check(&self) -> anyhow::Result<()> {
        let models = self.models.len();
        ensure!(
            (1..=Self::MAX_MODELS).contains(&models),
            "{models} models: a run has 1 to {}",
            Self::MAX_MODELS
        );
        let fits = (1..=point::MAX_POINTS).contains(&self.points.len())
            && (2..=MAX_PLAYERS).contains(&self.players.into())
            && self.matches > 0;
        ensure!(fits, "its plan is outside the limits on points, players or matches");
        Ok(())
    }

    pub fn unit_count(&self) -> u64 {
        self.points.len() as u64 * u64::from(self.matches)
    }

    /// A unit by its number, which must be below [`Plan::unit_count`].
    pub fn unit(&self, number: u64) -> Unit {
        let matches = u64::from(self.matches);
        Unit { number, point: (number / matches) as usize, index: (number % matches) as u32 }
    }
}

/// A plan with all that it takes to play it.
pub struct Study {
    pub plan: Plan,
    scenario: Scenario,
    networks: Vec<Network>,
}

impl Study {
    pub fn new(args: &Args) -> anyhow::Result<Study> {
        let scenario = scenario(args)?;
        let (points, swept) = point::sweep(args)?;
        let (points, networks): (Vec<Point>, Vec<Network>) = points.into_iter().unzip();
        if let Some(player) =
            networks[0].highest_player().filter(|player| player.0 >= scenario.players)
        {
            anyhow::bail!(
                "the link file names {player}, but the {} players count from 0: it needs --players {}",
                scenario.players,
                u32::from(player.0) + 1
            );
        }
        let is_uniform = networks[0].highest_player().is_none();
        let prints: Vec<u64> =
            networks.iter().map(Network::fingerprint).chain([scenario.fingerprint()]).collect();
        let plan = Plan {
            command: command(args),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            rules: Shooter::RULES,
            fingerprint: format!("{:016x}", Random::keyed(&prints).next_u64()),
            scenario: scenario.name.clone(),
            description: scenario.description.clone(),
            roles: scenario.seats().map(|seat| seat.to_string()).collect(),
            players: scenario.players,
            seconds: scenario.duration.as_millis_f64() / 1000.0,
            matches: args.matches.unwrap_or(scenario.matches),
            seed: args.seed,
            models: if args.models.is_empty() { Model::ALL.to_vec() } else { args.models.clone() },
            per_player: args.output.per_player || !is_uniform || !scenario.has_equal_seats(),
            peers: if is_uniform && scenario.keeps_links() { SAME_LINKS } else { MIXED_LINKS }
                .to_owned(),
            captures: captures(&networks[0])?,
            swept,
            points,
        };
        plan.check()?;
        let is_repeated =
            |model: &Model| plan.models.iter().filter(|other| *other == model).count() > 1;
        if let Some(model) =
            plan.models.iter().find(|model| args.output.record.is_some() && is_repeated(model))
        {
            anyhow::bail!(
                "--models names {model} twice, and --record has one file for each of its matches"
            );
        }
        let study = Study { plan, scenario, networks };
        for point in &study.plan.points {
            for &model in &study.plan.models {
                point.settings(model).validate(study.plan.players, point.tick_rate)?;
            }
        }
        Ok(study)
    }

    /// The match of a unit under one model. Its seed depends on neither the model nor the point.
    pub fn spec(&self, unit: Unit, model: Model) -> MatchSpec {
        let point = &self.plan.points[unit.point];
        let mut spec = MatchSpec::new(
            self.scenario.clone(),
            point.settings(model),
            self.networks[unit.point].clone(),
        );
        spec.seed = Random::keyed(&[self.plan.seed, unit.index.into()]).next_u64();
        spec.tick_rate = point.tick_rate;
        spec.smoothing = nanos(point.smoothing_ms);
        if let Some(cap) = point.rewind_cap_ms {
            spec.scenario.set_rewind_cap(nanos(cap));
        }
        spec
    }
}

const SAME_LINKS: &str = "have the same link between them as each player has to the server";
const MIXED_LINKS: &str =
    "without a link of their own as a pair get one made of both players' links to the server";

fn scenario(args: &Args) -> anyhow::Result<Scenario> {
    let mut scenario = Scenario::builtin_or_file(&args.scenario)?;
    scenario.players = args.players.unwrap_or(scenario.players);
    let (players, seats) = (scenario.players, scenario.described_seats());
    ensure!(
        usize::from(players) >= seats,
        "--players {players} would leave out some of the {seats} seats of `{}`",
        scenario.name
    );
    scenario.duration = args.seconds.map_or(scenario.duration, |seconds| nanos(seconds * 1000.0));
    if let Some(skill) = &args.skill {
        scenario.skill = Skill::named(skill)?;
    }
    if let Some(level) = &args.level {
        scenario.set_level(level)?;
        scenario.description += &format!(" (but on the level {level})");
    }
    if let Some(path) = &args.tuning {
        scenario.override_tuning(&TomlFile::read(path)?)?;
    }
    let window_ms = (scenario.config.tuning.rewind.window * 1000).round();
    if let Some(cap) = args.netcode.rewind_cap.iter().find(|cap| **cap > window_ms as f64) {
        anyhow::bail!(
            "--rewind-cap {cap} is beyond the {window_ms} ms of the tuning's `rewind.window`"
        );
    }
    Ok(scenario)
}

fn captures(network: &Network) -> anyhow::Result<Vec<CaptureRead>> {
    let read = |capture: &retick_net::capture::Capture| {
        Ok(CaptureRead {
            file: capture.name().to_owned(),
            figures: serde_json::from_value(serde_json::to_value(capture.summary())?)?,
            text: capture.summary().to_string(),
            warnings: capture.warnings().iter().map(ToString::to_string).collect(),
        })
    };
    network.captures().into_iter().map(read).collect()
}

/// The flags that shape the result, in a fixed order, so that every shard gives the same text.
fn command(args: &Args) -> String {
    fn list<T: Display>(values: impl IntoIterator<Item = T>) -> String {
        values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(",")
    }
    let path = |path: &Option<std::path::PathBuf>| list(path.iter().map(|path| path.display()));
    let (link, netcode) = (&args.link, &args.netcode);
    let flags = [
        ("scenario", args.scenario.clone()),
        ("models", list(&args.models)),
        ("players", list(args.players)),
        ("matches", list(args.matches)),
        ("seconds", list(args.seconds)),
        ("seed", list([args.seed])),
        ("skill", list(&args.skill)),
        ("level", list(&args.level)),
        ("tuning", path(&args.tuning)),
        ("rtt", list(&link.rtt)),
        ("jitter", list(&link.jitter)),
        ("loss", list(&link.loss)),
        ("burst", list(link.burst)),
        ("reorder", list(link.reorder)),
        ("duplicate", list(link.duplicate)),
        ("trace", path(&link.trace)),
        ("link", path(&link.link)),
        ("tick-rate", list(&netcode.tick_rate)),
        ("input-delay", list(&netcode.input_delay)),
        ("prediction-window", list(&netcode.prediction_window)),
        ("snapshot-rate", list(&netcode.snapshot_rate)),
        ("interpolation", list(&netcode.interpolation)),
        ("smoothing", list(&netcode.smoothing)),
        ("rewind-cap", list(&netcode.rewind_cap)),
        ("rewind-by", list(&netcode.rewind_by)),
    ];
    let mut command = "retick compare".to_owned();
    for (flag, value) in flags.iter().filter(|(_, value)| !value.is_empty()) {
        command += &format!(" --{flag} {}", text::shell_word(value));
    }
    command + if args.output.per_player { " --per-player" } else { "" }
}
