//! `--summary`: what happened in a match.

use super::playback::Playback;
use retick_core::recording::Replay;
use retick_core::text::printable;
use retick_core::{Game, PlayerId, Tick, Value};
use retick_shooter::{Event, RoundEvent, RoundView, Shooter, Team, Victory, Zone};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

/// The kinds of recorded events that are told apart. A file can claim any number of them.
const MAX_EVENT_KINDS: usize = 100;

#[derive(Serialize)]
pub struct Summary {
    /// Counted from the recording, so known under any rules.
    events: BTreeMap<String, u64>,
    /// Known only if this build plays the match as it was recorded.
    play: Option<Play>,
}

#[derive(Serialize)]
struct Play {
    level: String,
    mode: Value,
    players: Vec<Player>,
    rounds: Vec<Round>,
    score: Option<[u16; 2]>,
    winner: Option<Team>,
    abilities: BTreeMap<String, u64>,
    /// The ticks in which each mechanic was at work.
    active_ticks: BTreeMap<&'static str, u32>,
}

#[derive(Clone, Default, Serialize)]
struct Player {
    shots: u64,
    hits: u64,
    headshots: u64,
    damage: u64,
    kills: u64,
    deaths: u64,
}

#[derive(Serialize)]
struct Round {
    round: u16,
    tick: Tick,
    winner: Team,
    by: Victory,
}

impl Summary {
    pub fn new(playback: &Playback) -> Self {
        Summary { events: BTreeMap::new(), play: playback.verified().map(Play::new) }
    }

    /// Takes in the step that `playback` has just taken.
    pub fn add(&mut self, playback: &Playback) {
        for event in playback.reader().events() {
            let kind = match event {
                Value::Record(variant) if variant.len() == 1 => &variant[0].0,
                _ => "other",
            };
            let has_room = self.events.len() < MAX_EVENT_KINDS || self.events.contains_key(kind);
            *self.events.entry(if has_room { kind } else { "other" }.to_owned()).or_default() += 1;
        }
        match (&mut self.play, playback.verified()) {
            (Some(play), Some(replay)) => play.add(replay),
            _ => self.play = None,
        }
    }
}

impl Play {
    fn new(replay: &Replay<Shooter>) -> Self {
        let setup = replay.setup();
        Play {
            level: setup.config.level.name.clone(),
            mode: Value::of(&setup.config.mode),
            players: vec![Player::default(); setup.players.into()],
            rounds: Vec::new(),
            score: None,
            winner: None,
            abilities: BTreeMap::new(),
            active_ticks: BTreeMap::new(),
        }
    }

    fn add(&mut self, replay: &Replay<Shooter>) {
        replay.events().iter().for_each(|event| self.count(replay.tick().back(1), event));
        let mut active = Vec::new();
        replay.game().activity(replay.state(), &mut active);
        active.into_iter().for_each(|name| *self.active_ticks.entry(name).or_default() += 1);
        if let Some(round) = RoundView::of(replay.state()) {
            (self.score, self.winner) = (Some(round.score), round.winner);
        }
    }

    fn count(&mut self, tick: Tick, event: &Event) {
        match *event {
            Event::Shot(shot) => self.players[shot.shooter.index()].shots += 1,
            Event::Hit { shooter, zone, damage, .. } => {
                let player = &mut self.players[shooter.index()];
                player.hits += 1;
                player.headshots += u64::from(zone == Zone::Head);
                player.damage += u64::from(damage);
            }
            Event::Kill { killer, victim, .. } => {
                self.players[victim.index()].deaths += 1;
                killer.inspect(|killer| self.players[killer.index()].kills += 1);
            }
            Event::Ability { which, .. } => {
                *self.abilities.entry(Value::of(&which).to_string()).or_default() += 1;
            }
            Event::Round { round, what: RoundEvent::Won { team, by } } => {
                self.rounds.push(Round { round, tick, winner: team, by });
            }
            _ => {}
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(play) = &self.play {
            writeln!(f, "{play}")?;
        }
        writeln!(f, "Events: {}", counts(&self.events))
    }
}

impl fmt::Display for Play {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Level `{}`, {}", printable(&self.level), self.mode)?;
        for Round { round, tick, winner, by } in &self.rounds {
            writeln!(f, "Round {round}: team {winner:?} by {}, at tick {tick}", Value::of(by))?;
        }
        if let Some([a, b]) = self.score {
            let winner = self.winner.map(|team| format!(", and team {team:?} wins"));
            writeln!(f, "Score: A {a}, B {b}{}", winner.unwrap_or_default())?;
        }
        writeln!(f, "\nplayer  team  shots   hits   head  damage  kills  deaths")?;
        for (seat, player) in (0..).zip(&self.players) {
            let Player { shots, hits, headshots, damage, kills, deaths } = player;
            let team = format!("{:?}", Team::of(PlayerId(seat)));
            write!(f, "{seat:6}  {team:>4} {shots:6} {hits:6} {headshots:6} ")?;
            writeln!(f, "{damage:7} {kills:6} {deaths:7}")?;
        }
        writeln!(f, "\nAbilities: {}", counts(&self.abilities))?;
        write!(f, "Ticks with: {}", counts(&self.active_ticks))
    }
}

fn counts(counts: &BTreeMap<impl AsRef<str>, impl fmt::Display>) -> String {
    let entry = |(name, count): (&_, _)| format!("{} {count}", printable(AsRef::as_ref(name)));
    let entries: Vec<_> = counts.iter().map(entry).collect();
    if entries.is_empty() { "none".to_owned() } else { entries.join(", ") }
}
