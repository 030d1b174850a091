//! Scenarios: where a match is played, by which rules, and what each bot does.

mod file;
mod lanes;
mod seat;
mod sources;
mod track;

pub use seat::SeatSpec;
pub use track::Track;

use crate::offline::OfflineTwins;
use crate::{Cheat, Habits, Role, Skill};
use retick_core::{Nanos, PlayerId, State};
use retick_math::Fixed;
use retick_net::link::Network;
use retick_shooter::{Buttons, Config, Mode, Side};
use retick_study::{Error, SeatRole};
use serde::{Deserialize, Serialize};

/// The lowest and the highest frame rate.
pub(crate) const FRAME_RATES: [u32; 2] = [10, 1000];

/// What is played, whatever the network.
///
/// ```
/// # use retick_compare::Scenario;
/// let mut scenario = Scenario::from_toml("short.toml", "level = 'corner'\nseconds = 5")?;
/// scenario.set_rewind_cap(retick_core::Nanos::from_millis(200));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scenario {
    /// What reports call it.
    pub name: String,
    /// What happens in it, in a line.
    pub description: String,
    /// The level, mode and tuning.
    pub config: Config,
    /// How many bots play.
    pub players: u8,
    /// The longest that a match lasts.
    pub duration: Nanos,
    /// How many matches give a useful answer.
    pub matches: u32,
    /// The skill of the bots whose seat names none.
    pub skill: Skill,
    /// How its gunfighters move and shoot.
    #[serde(default)]
    pub habits: Habits,
    /// Whether the level is for one pair, and is repeated side by side for every other.
    #[serde(default)]
    pub lanes: bool,
    /// Whether, in every other match of a study, each pair swaps its roles and its ends of the level.
    /// It does, unless a seat cheats, or has extra lag or a frame rate: those figures must stay one player's.
    #[serde(default)]
    pub swaps_sides: bool,
    /// The frames a second of the machines whose seat names none. Without it they draw once a tick.
    #[serde(default)]
    pub frame_rate: Option<u32>,
    /// Never empty.
    #[serde(deserialize_with = "some_seats")]
    seats: Vec<SeatSpec>,
    /// Those that further players take in turn: the same, or the same without their cheats.
    #[serde(deserialize_with = "some_seats")]
    later_seats: Vec<SeatSpec>,
    /// The tuning's keys that are not at their defaults, for more to be laid over.
    #[serde(skip)]
    overrides: toml::Table,
    /// Whether the level has been repeated for its [`Scenario::lanes`] already.
    #[serde(skip)]
    is_laid_in_lanes: bool,
    #[serde(skip)]
    pub(crate) offline_twins: OfflineTwins,
}

impl Scenario {
    /// Sets how far back a shot may be traced.
    pub fn set_rewind_cap(&mut self, cap: Nanos) {
        self.config.tuning.rewind.cap = Some(Fixed::ratio(cap.0, Nanos::from_secs(1).0));
    }

    /// Sets every bot's [`Skill::lead`], from 0 to 1.
    pub fn set_lead(&mut self, lead: Fixed) {
        let seats = self.seats.iter_mut().chain(&mut self.later_seats);
        let own = seats.filter_map(|seat| seat.skill.as_mut());
        own.chain([&mut self.skill]).for_each(|skill| skill.lead = lead);
    }

    /// Gives player 0 a cheat. All else stays, so the player can be set against their honest self.
    pub fn set_cheat(&mut self, cheat: Cheat) -> Result<(), Error> {
        let refuse =
            |cause| Err(Error::new(format!("--cheat {cheat}: {cause} in `{}`", self.name)));
        if self.seats().any(|seat| seat.cheat.is_some()) {
            return refuse("a player cheats already");
        }
        if cheat == Cheat::EarlyAbilities && self.seats[0].uses == Buttons::NONE {
            return refuse("player 0 uses no abilities");
        }
        self.seats[0].cheat = Some(cheat);
        self.seats[0].cheat_ms = cheat.usual_millis();
        Ok(())
    }

    /// The same with no cheat and no extra lag.
    pub(crate) fn honest_and_near(&self) -> Scenario {
        let mut plain = self.clone();
        for seat in plain.seats.iter_mut().chain(&mut plain.later_seats) {
            let SeatSpec { extra_rtt_ms, cheat, cheat_ms, cheat_cm, .. } = SeatSpec::default();
            *seat = SeatSpec { extra_rtt_ms, cheat, cheat_ms, cheat_cm, ..seat.clone() };
        }
        plain
    }

    /// The [`Skill::lead`] of the bots, if all have the same.
    pub(crate) fn common_lead(&self) -> Option<Fixed> {
        let mut leads = self.seats().map(|seat| seat.skill.unwrap_or(self.skill).lead);
        leads.next().filter(|first| leads.all(|lead| lead == *first))
    }

    /// The rules and the whole level, with every lane.
    pub(crate) fn laid_out(&self, rotation: u32) -> Config {
        let mut config = self.config.clone();
        if self.lanes && self.players > 2 {
            config.level = lanes::side_by_side(&config.level, self.players.div_ceil(2), rotation);
        }
        config
    }

    /// Whether each player has only one opponent, and never meets the other enemies.
    pub(crate) fn has_lanes(&self) -> bool {
        self.lanes || self.is_laid_in_lanes
    }

    /// What the match `index` of a study plays. Lanes give each player a new opponent after every
    /// second match, so the odd one out changes too.
    pub(crate) fn for_match(&self, index: u32) -> Scenario {
        let config = self.laid_out(index / 2);
        let mut played = Scenario { config, lanes: false, swaps_sides: false, ..self.clone() };
        played.is_laid_in_lanes = self.has_lanes();
        if !self.swaps_sides || index.is_multiple_of(2) {
            return played;
        }
        let swapped = |player: PlayerId| {
            let other = self.seat(self.partner(player)).clone();
            let SeatSpec { skill, extra_rtt_ms, cheat, cheat_ms, cheat_cm, .. } =
                *self.seat(player);
            SeatSpec { skill, extra_rtt_ms, cheat, cheat_ms, cheat_cm, ..other }
        };
        played.seats = PlayerId::all(self.players).map(swapped).collect();
        // In rounds a spawn's side says who attacks from it, and the teams change ends by the rules.
        if self.config.mode == Mode::Deathmatch {
            for spawn in &mut played.config.level.spawns {
                spawn.side = if spawn.side == Side::Attack { Side::Defend } else { Side::Attack };
            }
        }
        played
    }

    /// The player whom this one swaps sides with. An odd one out has only themselves.
    fn partner(&self, player: PlayerId) -> PlayerId {
        Some(PlayerId(player.0 ^ 1)).filter(|other| other.0 < self.players).unwrap_or(player)
    }

    /// What each player does, over the matches of a study.
    pub(crate) fn roles(&self) -> Vec<String> {
        let role = |player: PlayerId| {
            let own = self.seat(player);
            let other = self.seat(self.partner(player)).role;
            match self.swaps_sides && own.role != other {
                true => format!("{} or {own}", retick_core::Value::of(&other)),
                false => own.to_string(),
            }
        };
        PlayerId::all(self.players).map(role).collect()
    }

    /// What is special about each player.
    pub(crate) fn seat_roles(&self) -> Vec<SeatRole> {
        let is_plain = |seat: &SeatSpec| seat.has_plain_machine() && !seat.dodges;
        let role = |own: &SeatSpec| {
            let is_peer =
                |other: &SeatSpec| !is_plain(own) && is_plain(other) && other.role == own.role;
            let plain_peer = self.seats().position(is_peer).map(|player| player as u8);
            SeatRole { cheats: own.cheat.is_some(), plain_peer }
        };
        self.seats().map(role).collect()
    }

    /// A player's seat.
    pub fn seat(&self, player: PlayerId) -> &SeatSpec {
        let later = || &self.later_seats[player.index() % self.later_seats.len()];
        self.seats.get(player.index()).unwrap_or_else(later)
    }

    /// The frames a second of a player's machine, unless it draws once a tick.
    pub fn frame_rate_of(&self, player: PlayerId) -> Option<u32> {
        let own = self.seat(player).frame_rate.map(|rate| rate.round().try_into().unwrap_or(0));
        let [least, most] = FRAME_RATES;
        // A live match's host may send any number.
        own.or(self.frame_rate).map(|rate| rate.clamp(least, most))
    }

    /// How many seats it describes. With fewer players, some of them would be left out.
    pub fn described_seats(&self) -> usize {
        self.seats.len()
    }

    /// Every player's seat.
    pub fn seats(&self) -> impl Iterator<Item = &SeatSpec> {
        PlayerId::all(self.players).map(|player| self.seat(player))
    }

    /// Whether gunfighters meet in pairs on a level that was made for them, so that one run has peeks
    /// and cover as well as duels.
    pub fn is_gunfight(&self) -> bool {
        self.lanes && self.seats().all(|seat| seat.role == Role::Gunfighter)
    }

    /// Whether it leaves every player's link as it is.
    pub fn keeps_links(&self) -> bool {
        self.seats().all(|seat| seat.extra_rtt_ms == Fixed::ZERO)
    }

    /// Whether all play on equal terms. Otherwise each player's own figures matter.
    pub fn has_equal_seats(&self) -> bool {
        self.seats().all(|seat| *seat == self.seats[0])
    }

    /// The links, with what the seats add to them.
    pub fn network(&self, base: &Network) -> Network {
        let changed = PlayerId::all(self.players)
            .filter(|player| self.seat(*player).extra_rtt_ms > Fixed::ZERO);
        changed.fold(base.clone(), |network, player| {
            let extra = Nanos((self.seat(player).extra_rtt_ms * 1_000_000).round());
            network.with_extra_rtt(player, extra)
        })
    }

    /// A hash of all that shapes its matches.
    pub fn fingerprint(&self) -> u64 {
        let bots = (self.skill, Vec::from_iter(self.seats().cloned()), self.swaps_sides);
        let played = (self.laid_out(0), self.players, self.duration, bots, self.frame_rate);
        match self.seats().any(|seat| seat.role == Role::Gunfighter) {
            true => (played, self.habits.clone()).checksum(),
            false => played.checksum(),
        }
    }
}

fn some_seats<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<SeatSpec>, D::Error> {
    let seats = Some(Vec::deserialize(from)?).filter(|seats| !seats.is_empty());
    seats.ok_or_else(|| serde::de::Error::custom("a scenario has no seats"))
}
