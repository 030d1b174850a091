//! `retick play`: the simulator at the pace of the wall clock, with a human in the first seat.

mod files;
mod local;
mod match_log;
mod pace;
mod truce;

use super::compare::within;
use super::hit_flags::HitFlags;
use super::live::Interrupt;
use super::netcode_flags::NetcodeFlags;
use super::{Verdict, output};
use crate::human::{Human, MatchChoices, PageArgs, UNTIMED};
use clap::value_parser;
use files::MatchNamer;
use local::{LocalMatch, MatchEnd};
use match_log::MatchLog;
use retick_compare::{MatchError, MatchSpec, Scenario, Skill};
use retick_core::Nanos;
use retick_net::link::Network;
use retick_net::{NetError, Settings};
use std::path::PathBuf;
use truce::Truce;

const SKIRMISH: &str = include_str!("skirmish.toml");
const PRACTICE: &str = include_str!("practice.toml");

/// Play against bots in your browser, over a simulated link
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(after_help = "Examples:
  retick play
  retick play --model rollback --rtt 150 --jitter 20 --loss 2
  retick play --practice --model listen --guest
  retick play --seconds 60 --record matches")]
pub struct Args {
    /// A built-in scenario, or a scenario file [default: two against two, with slow bots]
    #[arg(long, value_name = "NAME|FILE")]
    scenario: Option<String>,
    /// Seats in the match, 2 to 10 [default: the scenario's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(2..=10))]
    players: Option<u8>,
    /// How many of the first seats are for people. Each gets an address of their own
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=10))]
    humans: u8,
    /// The bots' skill: novice, average, expert or perfect [default: the scenario's]
    #[arg(long, value_name = "NAME")]
    skill: Option<String>,
    /// A built-in level, or a level file [default: the scenario's]
    #[arg(long, value_name = "NAME|FILE")]
    level: Option<String>,
    /// The kind of game: tactical, heavy (slow to turn), arena (fast movement), sniper (one shot kills), or a tuning file
    #[arg(long, value_name = "NAME|FILE")]
    tuning: Option<PathBuf>,
    /// The root of the spread, the bots' choices and the link's draws
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How long a match lasts [default: until its rounds are won, or it is restarted]
    #[arg(long, value_name = "S", value_parser = within(0.1, 14_400.0))]
    seconds: Option<f64>,
    /// Write each match into this folder: a .rtk recording, and a page of each human's shots
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Network")]
    conditions: MatchChoices,
    #[command(flatten)]
    netcode: NetcodeFlags,
    #[command(flatten)]
    hits: HitFlags,
    /// Server: how much older a frame may be than the link accounts for [default: 200]
    #[arg(long, value_name = "MS", value_parser = value_parser!(i64).range(0..=10_000))]
    stamp_tolerance: Option<i64>,

    #[command(flatten, next_help_heading = "Page")]
    page: PageArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Verdict> {
        let mut conditions = self.conditions;
        anyhow::ensure!(
            !conditions.guest || conditions.model.host().is_some(),
            "--guest needs --model listen, since no player is the host under {}",
            conditions.model
        );
        anyhow::ensure!(
            !conditions.fog_of_war || conditions.model.sends_snapshots(),
            "--fog-of-war needs a server, and under {} every machine runs the whole game",
            conditions.model
        );
        let scenario = self.scenario()?;
        let practice = self.practice(scenario.players)?;
        let new_match = |conditions: MatchChoices| -> anyhow::Result<LocalMatch> {
            let scenario = if conditions.practice { &practice } else { &scenario };
            let is_default = self.scenario.is_none() && !conditions.practice;
            let truce =
                if is_default { Truce::new(self.netcode.tick_rate) } else { Truce::default() };
            let spec = self.spec(scenario, conditions)?;
            Ok(LocalMatch::new(spec, conditions, self.humans.into(), truce)?)
        };
        // The matches come first, so that no browser opens on one that cannot start.
        let mut other = conditions;
        other.practice = !conditions.practice;
        new_match(other)?;
        let mut game = new_match(conditions)?;
        let mut namer = MatchNamer::new(self.record.clone())?;
        let humans = (0..self.humans).map(|nth| Human::open(&self.page, nth));
        let mut humans = humans.collect::<Result<Vec<_>, _>>()?;
        let interrupt = Interrupt::catch()?;
        output::note("Ctrl-C ends the game. A match waits until Play is pressed.");
        loop {
            let ending = match game.wait(&mut humans, &interrupt) {
                Some(unplayed) => unplayed,
                None => {
                    let mut log = MatchLog::new(&mut namer, &game)?;
                    let ending = game.play(&mut humans, &mut log, &interrupt)?;
                    log.finish(&game.game, &mut humans, &ending)?;
                    ending
                }
            };
            match ending {
                MatchEnd::Interrupted => return Ok(Verdict::Fine),
                MatchEnd::Restarted(requested) => conditions = requested,
                MatchEnd::Failed(MatchError::Net(desync @ NetError::Desync { .. })) => {
                    output::print(desync)?;
                    return Ok(Verdict::Mismatch);
                }
                MatchEnd::Played
                | MatchEnd::Failed(
                    MatchError::TooSlow
                    | MatchError::Net(NetError::Silent { .. } | NetError::Dropped { .. }),
                ) => {}
                MatchEnd::Failed(error) => return Err(error.into()),
            }
            game = new_match(conditions)?;
        }
    }

    fn scenario(&self) -> anyhow::Result<Scenario> {
        let mut scenario = match &self.scenario {
            Some(name) => Scenario::builtin_or_file(name)?,
            None => Scenario::from_toml("skirmish", SKIRMISH)?,
        };
        self.apply_flags(&mut scenario)?;
        scenario.players = self.players.unwrap_or(scenario.players);
        let humans = self.humans;
        let players = scenario.players;
        anyhow::ensure!(
            humans <= players,
            "--humans is {humans}, but the match has {players} seats"
        );
        Ok(scenario)
    }

    /// The practice range, which the menu offers beside the scenario.
    fn practice(&self, players: u8) -> anyhow::Result<Scenario> {
        let mut practice = Scenario::from_toml("practice", PRACTICE)?;
        self.apply_flags(&mut practice)?;
        practice.players = players;
        Ok(practice)
    }

    fn apply_flags(&self, scenario: &mut Scenario) -> anyhow::Result<()> {
        if let Some(path) = &self.tuning {
            scenario.set_tuning(path)?;
        }
        if let Some(level) = &self.level {
            scenario.set_level(level)?;
        }
        if let Some(skill) = &self.skill {
            scenario.skill = Skill::named(skill)?;
        }
        scenario.frame_rate = self.netcode.frame_rate;
        let rifle = &mut scenario.config.tuning.rifle;
        rifle.sub_tick = self.netcode.sub_tick.unwrap_or(rifle.sub_tick);
        scenario.duration = self.seconds.map_or(UNTIMED, |s| retick_study::nanos(s * 1000.0));
        Ok(())
    }

    fn spec(&self, scenario: &Scenario, conditions: MatchChoices) -> anyhow::Result<MatchSpec> {
        let mut settings = Settings::new(conditions.model);
        settings.input_delay = self.netcode.input_delay.unwrap_or(0);
        settings.fits_input_delay = self.netcode.input_delay.is_none();
        settings.snapshot_rate = self.netcode.snapshot_rate;
        settings.fog_of_war = conditions.fog_of_war;
        let tolerance = self.stamp_tolerance.map(Nanos::from_millis);
        settings.stamp_tolerance = tolerance.unwrap_or(settings.stamp_tolerance);
        let mut spec =
            MatchSpec::new(scenario.clone(), settings, Network::uniform(conditions.link()?));
        spec.tick_rate = self.netcode.tick_rate;
        spec.seed = self.seed;
        self.hits.apply(&mut spec);
        Ok(spec)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use retick_compare::Match;
    use retick_core::PlayerId;
    use retick_net::Model;
    use retick_net::link::Link;
    use retick_shooter::{Event, Input};

    /// How many seconds each life lasts of a player who stands at their spawn for a minute.
    fn idle_lives(scenario: &str, seed: u64) -> Vec<u32> {
        let mut scenario = Scenario::from_toml("idle", scenario).unwrap();
        scenario.duration = Nanos::from_secs(60);
        let network = Network::uniform(Link::symmetric(Nanos::from_millis(80)));
        let mut spec = MatchSpec::new(scenario, Settings::new(Model::Rewind), network);
        spec.tick_rate = 20;
        spec.seed = seed;
        let me = PlayerId(0);
        let mut game = Match::new(&spec).unwrap();
        let truce = Truce::new(spec.tick_rate);
        let mut lives = vec![0];
        while !game.is_over() {
            let idle = (Input::default(), game.player(me).picture().time);
            let is_mine = game.simulation().due() == retick_net::Address::Player(me);
            game.turn_with(if is_mine { Some(idle) } else { truce.bot_input(&game) }).unwrap();
            for record in game.confirmed() {
                let is_alive = retick_shooter::Scene::of(record.before).poses()[0].alive;
                *lives.last_mut().unwrap() += u32::from(is_alive);
                let kills_me =
                    |it: &Event| matches!(it, Event::Kill { victim, .. } if *victim == me);
                if record.events.iter().any(kills_me) {
                    lives.push(0);
                }
            }
        }
        lives.iter().map(|ticks| ticks / spec.tick_rate).collect()
    }

    #[test]
    fn a_newcomer_has_time_to_try_the_abilities() {
        let first_lives = [1, 2, 3, 4].map(|seed| idle_lives(SKIRMISH, seed)[0]);
        assert!(first_lives.iter().all(|seconds| *seconds >= 12), "{first_lives:?} s");
        assert!(first_lives.iter().sum::<u32>() >= 4 * 20, "on average: {first_lives:?} s");
        assert_eq!(idle_lives(PRACTICE, 1), [60]);
    }
}
