//! The authority of the server models. It trusts nothing that a client says.

mod connection;
mod stamps;

use crate::protocol::{MAX_CLIENT_PACKET_BYTES, MAX_LEAD_SECONDS, ToClient, ToServer};
use crate::timeline::Timeline;
use crate::{Address, NetError, Packet, Settings, TickRecord};
use connection::{Arrival, Connection};
use retick_core::{Game, Input, Machine, Nanos, PlayerId, Setup, Tick, codec};
use serde::{Deserialize, Serialize};
use stamps::Rewinder;
use std::collections::VecDeque;

/// What the server did with the inputs of one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Served {
    /// The tick that it ran.
    pub tick: Tick,
    /// Bit `p` is set if the input of player `p` was not there, so that an earlier one ran.
    pub late: u32,
    /// Bit `p` is set if the stamp of player `p` was out of bounds, and was moved.
    pub stamps_refused: u32,
}

/// What the server has refused from one client.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusals {
    /// Packets that were malformed or impossible.
    pub packets: u64,
    /// Inputs for ticks too far ahead.
    pub early_inputs: u64,
    /// View stamps that named a moment which the client cannot have been shown.
    pub stamps: u64,
}

/// A server, as a state machine that is handed the time and the packets, like a
/// [`Seat`](crate::Seat).
///
/// It runs exactly one input for each player and tick, on time, whatever has arrived.
pub struct Server<G: Game> {
    settings: Settings,
    tick_rate: u32,
    start: Nanos,
    due: Nanos,
    timeline: Timeline<G>,
    clients: Vec<Connection<G::Input>>,
    rewinder: Rewinder,
    inputs: Vec<G::Input>,
    /// The encoded events of each tick that had any, until all have them or have timed out.
    events: VecDeque<(Tick, Vec<u8>)>,
    outbox: Vec<Packet>,
}

impl<G: Game> Server<G> {
    /// A server that runs tick 0 at `start`. Until then it answers its clients' clock probes, for
    /// which they need a few round trips.
    pub fn new(
        setup: &Setup<G::Config>,
        settings: &Settings,
        now: Nanos,
        start: Nanos,
    ) -> Result<Self, NetError> {
        settings.validate(setup.players, setup.tick_rate)?;
        let client = |_| {
            let mut client = Connection::default();
            client.last_heard = now;
            client
        };
        Ok(Server {
            settings: settings.clone(),
            tick_rate: setup.tick_rate,
            start,
            due: now.min(start),
            timeline: Timeline::new(G::new(setup)?),
            clients: (0..setup.players).map(client).collect(),
            rewinder: Rewinder::new(settings, setup.tick_rate),
            inputs: Vec::new(),
            events: VecDeque::new(),
            outbox: Vec::new(),
        })
    }

    /// Takes in a packet that arrived at `now`. The bytes may be hostile.
    pub fn receive(&mut self, now: Nanos, from: PlayerId, bytes: &[u8]) {
        let Some(client) = self.clients.get_mut(from.index()) else { return };
        let message =
            (bytes.len() <= MAX_CLIENT_PACKET_BYTES).then(|| codec::from_bytes(bytes).ok());
        let Some(message) = message.flatten() else {
            client.refusals.packets += 1;
            return;
        };
        client.last_heard = now;
        let game_time = now - self.start;
        match message {
            ToServer::Probe { sent_micros } => client.probe = Some((sent_micros, game_time)),
            ToServer::Inputs { snapshot, first, runs } => {
                let arrival = Arrival {
                    game_time,
                    present: self.timeline.present(),
                    tick_rate: self.tick_rate,
                };
                client.take(arrival, snapshot, first, &runs);
            }
        }
    }

    /// When the next turn should be.
    pub fn due(&self) -> Nanos {
        self.due
    }

    /// Runs one tick, unless the match has not begun.
    pub fn turn(&mut self, now: Nanos) -> Option<Served> {
        self.answer_probes();
        let tick_length = Nanos::per_tick(self.tick_rate);
        if self.due < self.start {
            self.due = (self.due + tick_length).min(self.start);
            return None;
        }
        self.due += tick_length;
        self.forget(now);
        let served = self.choose_inputs(now);
        let events = self.timeline.step(Machine::default(), self.inputs.drain(..));
        if !events.is_empty() {
            self.events.push_back((served.tick, codec::to_bytes(events)));
        }
        let rate = u64::from(self.settings.snapshot_rate.unwrap_or(self.tick_rate));
        let snapshots_by = |tick: Tick| u64::from(tick.0) * rate / u64::from(self.tick_rate);
        if snapshots_by(served.tick + 1) > snapshots_by(served.tick) {
            for player in PlayerId::all(self.clients.len() as u8) {
                if self.is_connected(now, player) {
                    self.send_snapshot(player);
                }
            }
        }
        Some(served)
    }

    /// Takes the packets that are waiting to be sent.
    pub fn transmit(&mut self) -> std::vec::Drain<'_, Packet> {
        self.outbox.drain(..)
    }

    /// The tick that was run last, and perhaps some before it.
    pub fn record(&self, tick: Tick) -> Option<TickRecord<'_, G>> {
        self.timeline.record(tick)
    }

    /// What it has refused from a player.
    pub fn refusals(&self, player: PlayerId) -> Refusals {
        self.clients.get(player.index()).map(|client| client.refusals).unwrap_or_default()
    }

    /// Whether a player was heard within the time-out. One who was not stands idle.
    pub fn is_connected(&self, now: Nanos, player: PlayerId) -> bool {
        self.clients
            .get(player.index())
            .is_some_and(|client| now - client.last_heard <= self.settings.timeout)
    }

    /// Has a player who says that they leave stand idle at once, as if they had timed out.
    pub fn let_go(&mut self, player: PlayerId) {
        if let Some(client) = self.clients.get_mut(player.index()) {
            client.last_heard = Nanos(i64::MIN);
        }
    }

    fn answer_probes(&mut self) {
        for (player, client) in (0..).map(PlayerId).zip(&mut self.clients) {
            if let Some((sent_micros, arrived)) = client.probe.take() {
                let reply = ToClient::ProbeReply { sent_micros, arrived_micros: arrived.0 / 1000 };
                self.outbox
                    .push(Packet { to: Address::Player(player), bytes: codec::to_bytes(&reply) });
            }
        }
    }

    /// Drops the states and events that no client still needs.
    fn forget(&mut self, now: Nanos) {
        let present = self.timeline.present();
        let connected = (0..)
            .map(PlayerId)
            .zip(&self.clients)
            .filter(|(player, _)| self.is_connected(now, *player));
        let needed = connected.map(|(_, client)| client.snapshot).min().unwrap_or(present);
        self.timeline.forget_before(needed.max(present.back(MAX_LEAD_SECONDS * self.tick_rate)));
        let timeout_ticks = self.settings.timeout.0 / Nanos::per_tick(self.tick_rate).0;
        let oldest = needed.max(present.back(timeout_ticks.try_into().unwrap_or(u32::MAX)));
        self.events.drain(..self.events.partition_point(|(tick, _)| *tick < oldest));
    }

    fn choose_inputs(&mut self, now: Nanos) -> Served {
        let mut served = Served { tick: self.timeline.present(), ..Served::default() };
        for player in PlayerId::all(self.clients.len() as u8) {
            let connected = self.is_connected(now, player);
            let client = &mut self.clients[player.index()];
            let (arrived, on_time) = client.input_for(served.tick);
            served.late |= u32::from(!on_time) << player.0;
            let mut input = if connected { arrived.input } else { G::Input::default() };
            // A stamp counts back from its own tick, so on another tick it must be made anew.
            if let Some(claimed) = input.stamp().map(|stamp| stamp.view(arrived.tick)) {
                let (moment, refused) =
                    self.rewinder.moment(claimed, served.tick, arrived.snapshot, &client.latency);
                input = input.with_stamp(moment.stamp(served.tick));
                served.stamps_refused |= u32::from(refused) << player.0;
                client.refusals.stamps += u64::from(refused && on_time);
            }
            self.inputs.push(input);
        }
        served
    }

    fn send_snapshot(&mut self, player: PlayerId) {
        let (tick, client) = (self.timeline.present(), &mut self.clients[player.index()]);
        let (game, [base, Some(state)]) = self.timeline.game_and_states([client.snapshot, tick])
        else {
            unreachable!("the present is always kept")
        };
        let events =
            self.events.range(self.events.partition_point(|(tick, _)| *tick < client.snapshot)..);
        let header = ToClient::Snapshot {
            tick,
            base_age: base.map(|_| tick.since(client.snapshot)),
            inputs_until: client.inputs_until,
            earliness: client.earliness.take(),
            event_ticks: events.len() as u32,
        };
        let mut bytes = Vec::with_capacity(256);
        codec::write(&header, &mut bytes);
        for (event_tick, encoded) in events {
            codec::write(&(tick.since(*event_tick), encoded.len() as u32), &mut bytes);
            bytes.extend_from_slice(encoded);
        }
        game.write_snapshot(player, base, state, &mut bytes);
        self.outbox.push(Packet { to: Address::Player(player), bytes });
    }
}
