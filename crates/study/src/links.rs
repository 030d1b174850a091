//! The network of a point, and of each match there.

use crate::error::ensure;
use crate::setting::common::{
    BURST, DOWNLINK, DUPLICATE, JITTER, LOSS, PEER_RTT, REORDER, RTT, RTT_SPREAD, UPLINK,
};
use crate::{Error, Point, Setting, Subject, Sweep, nanos};
use retick_core::{PlayerId, Random};
use retick_net::link::{Chance, Link, Network};
use retick_net::places::{BEST, Lobby, Places};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What comes on top of round trips, a capture or places. A link file has keys of its own for these.
const IMPAIRMENTS: [Setting; 5] = [JITTER, LOSS, BURST, REORDER, DUPLICATE];
/// So many matches in a row cover the spread evenly.
pub(crate) const STRATA: u32 = 10;
/// Keeps the draws for the spread apart from all others of the same seed.
const SPREAD_STREAM: u64 = u64::from_be_bytes(*b"..spread");
const MILLION: i64 = 1_000_000;

/// Where one player is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlayerPlace {
    /// The name of the place.
    pub name: String,
    /// Their last mile in words.
    pub last_mile: String,
    /// Latitude and longitude, where they are known.
    pub coordinates: Option<[f64; 2]>,
}

impl Sweep {
    /// Where the players are, by [`places`](Self::places) or by a link file.
    pub fn players_places(&self) -> Option<&Places> {
        self.places.as_ref().or(self.network.as_ref().and_then(Network::places))
    }

    /// How many play: each who has a place or a link of their own in a complete list, and
    /// otherwise the `usual` number.
    pub fn players(&self, usual: u8) -> u8 {
        let complete = self.network.as_ref().and_then(Network::only_players);
        usual.max(self.players_places().map(Places::listed).or(complete).unwrap_or(0))
    }

    /// Refuses settings that contradict each other or the number of players.
    pub(crate) fn check_links(&self, players: u8) -> Result<(), Error> {
        self.check_lobbies(players)?;
        let has_places = self.players_places().is_some();
        ensure!(has_places || self.server.is_empty(), "--server needs the players' places");
        ensure!(
            !self.has(&RTT) || self.is_synthetic(),
            "--rtt does not go with --places, --trace or --link, which have round trips of their own"
        );
        ensure!(
            !self.has(&PEER_RTT) || !(has_places || self.network.is_some()),
            "--peer-rtt does not go with --places or --link"
        );
        for setting in IMPAIRMENTS.iter().filter(|_| self.network.is_some()) {
            let flag = setting.flag;
            ensure!(!self.has(setting), "--{flag} does not go with --link: set it in a link file");
        }
        ensure!(
            !self.has(&BURST) || self.has(&LOSS),
            "--burst gathers the loss, so it needs --loss"
        );
        ensure!(
            !self.has(&RTT_SPREAD) || self.has_fixed_delays(),
            "--rtt-spread would change nothing: a capture's round trips are played as they are"
        );
        let listed = self.places.as_ref().map_or(0, Places::listed);
        ensure!(listed <= players, "--places lists {listed} players, but only {players} play");
        let Some(network) = &self.network else { return Ok(()) };
        if let Some(player) = network.highest_player() {
            let needed = u32::from(player.0) + 1;
            ensure!(
                player.0 < players,
                "the link file names {player}, but the {players} players count from 0: it needs --players {needed}"
            );
        }
        let listed = network.only_players().unwrap_or(players);
        ensure!(
            listed >= players,
            "{players} play, but the link file has neither `[player.{listed}]` nor `[default]`"
        );
        Ok(())
    }

    fn check_lobbies(&self, players: u8) -> Result<(), Error> {
        let Some(lobbies) = &self.lobbies else {
            ensure!(self.lobby_groups.is_empty(), "--lobbies needs --population");
            return Ok(());
        };
        ensure!(
            self.capture.is_none() && self.network.is_none() && self.places.is_none(),
            "--population does not go with --places, --trace or --link"
        );
        for setting in [RTT, PEER_RTT] {
            ensure!(
                !self.has(&setting),
                "--{} does not go with --population, which has round trips of its own",
                setting.flag
            );
        }
        ensure!(self.server.is_empty(), "--server does not go with --population: use --regions");
        let drawn = lobbies.rules().players;
        ensure!(drawn == players, "the lobbies have {drawn} players, but {players} play");
        Ok(())
    }

    fn is_synthetic(&self) -> bool {
        let has_places = self.places.is_some() || self.lobbies.is_some();
        self.capture.is_none() && self.network.is_none() && !has_places
    }

    /// Whether there is any delay that the spread could stretch.
    fn has_fixed_delays(&self) -> bool {
        self.capture.is_none() || self.has(&PEER_RTT)
    }

    /// The network of a point, which is that of its middle lobby where it has lobbies. It writes into
    /// the point what is known only now.
    pub(crate) fn network_at(&self, point: &mut Point, players: u8) -> Result<Network, Error> {
        let paths = match self.lobbies.as_ref().zip(point.lobbies) {
            Some((lobbies, group)) => lobbies.network(group.middle(lobbies)),
            None => self.paths(point, players)?,
        };
        self.on_paths(paths, point, players)
    }

    /// The lobby of the match `index` of `matches`, if the point has lobbies.
    pub(crate) fn lobby(&self, point: &Point, index: u32, matches: u32) -> Option<&Lobby> {
        Some(point.lobbies?.lobby(self.lobbies.as_ref()?, index, matches))
    }

    /// One of the lobbies of a point as a point of its own, with its network.
    pub(crate) fn in_lobby(
        &self,
        point: &Point,
        lobby: &Lobby,
        subject: &impl Subject,
        matches: u32,
    ) -> (Point, Network) {
        let lobbies = self.lobbies.as_ref().expect("the lobby is one of the sweep's");
        let players = lobbies.rules().players;
        let mut point = point.clone();
        point.lobbies = None;
        let network = self.on_paths(lobbies.network(lobby), &mut point, players);
        let network = network.expect("the middle lobby has taken the same settings");
        point.describe(&subject.links(&network), players, matches);
        (point, network)
    }

    /// Adds what the point puts on top of the paths.
    fn on_paths(
        &self,
        mut network: Network,
        point: &mut Point,
        players: u8,
    ) -> Result<Network, Error> {
        if self.network.is_none() {
            network = impaired(network, point)?;
        }
        if let Some(kbit) = point.whole(&UPLINK) {
            network = network.with_uplink(kbit);
        }
        if let Some(kbit) = point.whole(&DOWNLINK) {
            network = network.with_downlink(kbit);
        }
        if !self.is_synthetic() {
            let is_listed = network.places().is_some() || network.only_players().is_some();
            let rtt = |player| network.server_link(player).mean_rtt().as_millis_f64();
            point.rtt_ms = match is_listed {
                true => PlayerId::all(players).map(rtt).sum::<f64>() / f64::from(players),
                false => network.default_link().typical_rtt().as_millis_f64(),
            };
            // These lines have jitter and loss of their own, so a 0 would mislead.
            for setting in [JITTER, LOSS].iter().filter(|setting| !self.has(setting)) {
                point.set(setting, Value::Null);
            }
        }
        if !self.has_fixed_delays() {
            point.set(&RTT_SPREAD, Value::Null);
        }
        Ok(network)
    }

    /// Each player's path to the server and to each other player.
    fn paths(&self, point: &Point, players: u8) -> Result<Network, Error> {
        let lines = match (&self.network, &self.capture) {
            (Some(network), _) => network.clone(),
            (None, Some(capture)) => Network::uniform(Link::from_capture(capture.clone())),
            (None, None) => Network::uniform(Link::symmetric(nanos(point.rtt_ms))),
        };
        if let Some(places) = self.players_places() {
            let of_file = self.network.as_ref().map_or(BEST, Network::server_choice);
            let server = point.server.as_deref().unwrap_or(of_file);
            return Ok(lines.with_places(places, server, players)?);
        }
        let Some(rtt) = point.time(&PEER_RTT) else {
            return Ok(lines.with_server_between(players));
        };
        let both_lines = lines.default_link().typical_rtt() * 2;
        ensure!(
            self.capture.is_none() || rtt >= both_lines,
            "--peer-rtt {} is below the {} ms that it takes to cross the captured line twice",
            rtt.as_millis_f64(),
            both_lines.as_millis_f64()
        );
        Ok(lines.with_peer_rtt(players, rtt))
    }

    /// How the links between peers come about, to follow the word "Peers".
    pub(crate) fn peers(&self, network: &Network) -> String {
        if let Some(places) = network.places() {
            let source = places.source();
            return format!(
                "cross both players' last miles. Round trips between places are {source}"
            );
        }
        if self.has(&PEER_RTT) {
            "are as far from each other as --peer-rtt says"
        } else if self.capture.is_some() {
            "cross the captured line twice, once for each player"
        } else if self.network.is_some() {
            "cross both players' lines, unless the pair has a link of its own. The server lies between them"
        } else {
            "are 1.75 times as far from each other as from the server, which lies between them"
        }
        .to_owned()
    }
}

fn impaired(network: Network, point: &Point) -> Result<Network, Error> {
    let chance = |setting| Chance::from_percent(point.number(setting).unwrap_or(0.0));
    let loss = chance(&LOSS)?;
    let reorder = chance(&REORDER)?;
    let duplicates = chance(&DUPLICATE)?;
    Ok(network.map(|link| {
        link.with_jitter(point.time(&JITTER).unwrap_or_default())
            .with_loss(loss)
            .with_burst(point.time(&BURST).unwrap_or_default())
            .with_reorder(reorder)
            .with_duplicates(duplicates)
    }))
}

impl Point {
    /// Takes note of the network that its `matches` are played on.
    pub(crate) fn describe(&mut self, network: &Network, players: u8, matches: u32) {
        let all = || PlayerId::all(players);
        self.link = match self.lobbies {
            Some(group) => {
                format!("{}, one in each match. The middle one: {network}", group.words())
            }
            None => network.to_string(),
        };
        if let Some(spread) = self.number(&RTT_SPREAD).filter(|it| *it > 0.0 && matches > 1) {
            self.link += &format!(". Matches spread ±{spread}% around these");
        }
        if let Some((places, server)) = network.places().zip(network.server_place()) {
            self.server = Some(server.name().to_owned());
            self.server_coordinates = server.coordinates();
            let place = |player| {
                let home = places.home(player);
                PlayerPlace {
                    name: home.place().name().to_owned(),
                    last_mile: home.last_mile().to_owned(),
                    coordinates: home.place().coordinates(),
                }
            };
            self.places = all().map(place).collect();
        }
        let ms = |link: &Link| link.mean_rtt().as_millis_f64();
        let between = |a, b| if a == b { 0.0 } else { ms(&network.peer_link(a, b)) };
        self.server_rtt_ms = all().map(|player| ms(network.server_link(player))).collect();
        self.peer_rtt_ms = all().map(|a| all().map(|b| between(a, b)).collect()).collect();
    }

    /// The network of the match `index` of `matches`, which is the same under every model. One factor
    /// stretches all of its round trips.
    pub(crate) fn spread(&self, network: Network, seed: u64, index: u32, matches: u32) -> Network {
        match self.stretch(seed, index, matches) {
            0 => network,
            stretch => network.scaled(MILLION + stretch),
        }
    }

    /// By how many millionths the round trips of that match are longer than the point's own. Each ten
    /// matches take one stretch from each tenth of the spread, and mirror them, so that they cancel.
    pub(crate) fn stretch(&self, seed: u64, index: u32, matches: u32) -> i64 {
        let reach = (self.number(&RTT_SPREAD).unwrap_or(0.0) / 100.0 * MILLION as f64) as i64;
        let reach = reach.clamp(0, MILLION);
        let own = index % STRATA;
        let first = index - own;
        let strata = matches.saturating_sub(first).clamp(own + 1, STRATA);
        let mirror = strata - 1 - own;
        let lower = own.min(mirror);
        let mut random = Random::keyed(&[SPREAD_STREAM, seed, (first + lower).into()]);
        let from_edge = i64::from(lower) * 2 * reach + random.between(0, 2 * reach);
        let from_middle = reach - from_edge / i64::from(strata);
        from_middle * own.cmp(&mirror) as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_matches_covers_the_spread_and_keeps_the_mean() {
        let sweep = Sweep::default();
        let mut point = sweep.points(crate::setting::common::ALL).unwrap().0.remove(0);
        let network = sweep.network_at(&mut point, 2).unwrap();
        for matches in [1, 2, 7, 10, 25] {
            let rtt = |index| {
                let network = point.spread(network.clone(), 1, index, matches);
                network.default_link().mean_rtt().as_millis_f64()
            };
            let mean = (0..matches).map(rtt).sum::<f64>() / f64::from(matches);
            assert!((mean - 80.0).abs() < 1e-5, "{matches} matches: {mean}");
            for index in 0..matches / 10 * 10 {
                let least = 64.0 + 3.2 * f64::from(index % 10);
                assert!((least..=least + 3.2).contains(&rtt(index)), "{index}: {}", rtt(index));
            }
        }
    }
}
