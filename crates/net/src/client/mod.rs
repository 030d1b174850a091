//! A player's machine under the server models.

mod pacing;
mod snapshots;

use crate::feed::Feed;
use crate::playout::Playout;
use crate::protocol::{MAX_LEAD_SECONDS, ToClient, ToServer};
use crate::timeline::Timeline;
use crate::{Address, NetError, Notice, Packet, Seat, Settings, TickRecord, Turn, View};
use pacing::Pacing;
use retick_core::codec::{self, DecodeError, Reader};
use retick_core::{Game, Input, Machine, Nanos, PlayerId, Setup, SetupError, Tick, ViewTime};
use snapshots::Snapshots;
use std::collections::VecDeque;

/// A client that predicts its own player, reconciles with snapshots, and shows the others between
/// them.
pub struct Client<G: Game> {
    me: PlayerId,
    players: u8,
    tick_rate: u32,
    timeout: Nanos,
    timeline: Timeline<G>,
    snapshots: Snapshots<G>,
    feed: Feed<G::Event>,
    pacing: Pacing,
    playout: Playout,
    shown: ViewTime,
    /// The inputs of the ticks up to the present and when each was first sent, for as long as
    /// [`MAX_LEAD_SECONDS`].
    sent: VecDeque<(G::Input, Nanos)>,
    /// The server needs no input before this tick.
    inputs_until: Tick,
    /// The newest snapshot that the server has made a delta against.
    newest_base: Tick,
    /// The snapshot that the prediction rests on.
    reconciled: Tick,
    /// The server's events from `reconciled` up to the newest snapshot.
    events: Vec<(Tick, Vec<G::Event>)>,
    due: Nanos,
    last_answered: Nanos,
    outbox: Vec<Packet>,
    refused_packets: u64,
}

impl<G: Game> Client<G> {
    /// The client of player `me`. It learns from the server when the match begins.
    pub fn new(
        setup: &Setup<G::Config>,
        settings: &Settings,
        me: PlayerId,
        now: Nanos,
    ) -> Result<Self, NetError> {
        settings.validate(setup.players, setup.tick_rate)?;
        // Every machine knows tick 0, but a client may only know as much of it as a snapshot tells.
        let (mut game, mut bytes) = (G::new(setup)?, Vec::new());
        let mut first = game.save();
        game.write_snapshot(me, None, &first, &mut bytes);
        game.read_snapshot(None, &bytes, &mut first).map_err(SetupError::new)?;
        game.load(&first);
        let interval = settings.snapshot_interval(setup.tick_rate);
        Ok(Client {
            me,
            players: setup.players,
            tick_rate: setup.tick_rate,
            timeout: settings.timeout,
            timeline: Timeline::new(game),
            snapshots: Snapshots::new(first),
            feed: Feed::new(),
            pacing: Pacing::new(setup.tick_rate, settings.snapshot_rate.unwrap_or(setup.tick_rate)),
            playout: Playout::new(setup.tick_rate, interval, settings.interpolation),
            shown: ViewTime::default(),
            sent: VecDeque::new(),
            inputs_until: Tick(0),
            newest_base: Tick(0),
            reconciled: Tick(0),
            events: Vec::new(),
            due: now,
            last_answered: now,
            outbox: Vec::new(),
            refused_packets: 0,
        })
    }

    fn max_lead(&self) -> u32 {
        MAX_LEAD_SECONDS * self.tick_rate
    }

    /// The place in `sent` of a tick before `present`.
    fn sent_place(&self, tick: Tick, present: Tick) -> Option<usize> {
        self.sent.len().checked_sub(present.0.checked_sub(tick.0)? as usize)
    }

    fn accept(&mut self, now: Nanos, bytes: &[u8]) -> Result<(), DecodeError> {
        let mut reader = Reader::new(bytes);
        let (tick, base_age, inputs_until, earliness, event_ticks) = match reader.value()? {
            ToClient::ProbeReply { sent_micros, arrived_micros } => {
                self.pacing.learn(
                    Tick(0),
                    Nanos::from_micros(sent_micros) - Nanos::from_micros(arrived_micros),
                );
                self.last_answered = now;
                return Ok(());
            }
            ToClient::Snapshot { tick, base_age, inputs_until, earliness, event_ticks } => {
                (tick, base_age, inputs_until, earliness, event_ticks)
            }
        };
        let (newest, mut events) = (self.snapshots.newest().0, Vec::new());
        for _ in 0..event_ticks {
            let (age, len): (u32, u32) = reader.value()?;
            let encoded = reader.take(len as usize)?;
            if tick.back(age) >= newest {
                events.push((tick.back(age), codec::from_bytes(encoded)?));
            }
        }
        let base = base_age.map(|age| tick.back(age));
        if !self.snapshots.insert(&mut self.timeline.game, tick, base, reader.rest())? {
            return Ok(());
        }
        self.events.append(&mut events);
        self.newest_base = self.newest_base.max(base.unwrap_or_default());
        self.playout.arrived(now, tick);
        if inputs_until > self.inputs_until {
            (self.inputs_until, self.last_answered) = (inputs_until, now);
        }
        if let Some(early) = earliness
            && let Some(place) = self.sent_place(early.tick, self.timeline.present())
            && let Some((_, sent_at)) = self.sent.get(place)
        {
            self.pacing.learn(early.tick, *sent_at + Nanos::from_micros(early.micros.into()));
        }
        Ok(())
    }

    /// Puts the prediction on top of the newest snapshot, and returns how many ticks that replayed.
    fn reconcile(&mut self) -> u32 {
        let ((tick, snapshot), present) = (self.snapshots.newest(), self.timeline.present());
        if tick == self.reconciled {
            return 0;
        }
        self.reconciled = tick;
        if let (game, [Some(predicted), _]) = self.timeline.game_and_states([tick; 2])
            && game.refresh(self.me, predicted, snapshot)
        {
            self.timeline.forget_before(tick);
            return 0;
        }
        self.timeline.restart(tick, snapshot);
        self.feed.rolled_back(Tick(0));
        let Some(first) = self.sent_place(tick, present) else {
            // The server has overtaken this client, which takes up the match from there.
            self.sent.clear();
            return 0;
        };
        (first..self.sent.len()).for_each(|place| self.predict(self.sent[place].0));
        present.since(tick)
    }

    /// Steps with the player's own input. Nothing is known of the others', so they get none.
    fn predict(&mut self, input: G::Input) {
        let inputs = PlayerId::all(self.players)
            .map(|player| if player == self.me { input } else { G::Input::default() });
        let others = (u32::MAX >> (32 - self.players)) & !(1 << self.me.0);
        let tick = self.timeline.present();
        self.feed.simulated(tick, self.timeline.step(Machine::new(Some(self.me), others), inputs));
    }

    fn send(&mut self, message: &ToServer<G::Input>) {
        let mut bytes = Vec::with_capacity(128);
        codec::write(message, &mut bytes);
        self.outbox.push(Packet { to: Address::Server, bytes });
    }

    fn send_inputs(&mut self) {
        let present = self.timeline.present();
        // The last input that the server missed is still of use: it repeats that one.
        let first = self
            .inputs_until
            .max(self.reconciled.back(1))
            .max(present.back(self.sent.len() as u32));
        let mut runs: Vec<(u8, G::Input)> = Vec::new();
        for (input, _) in
            self.sent.range(self.sent_place(first, present).unwrap_or(self.sent.len())..)
        {
            match runs.last_mut() {
                Some((ticks, last)) if last == input && *ticks < u8::MAX => *ticks += 1,
                _ => runs.push((1, *input)),
            }
        }
        self.send(&ToServer::Inputs { snapshot: self.reconciled, first, runs });
    }

    /// Plays the next tick, unless it is not time yet or the server has been silent for too long.
    fn play(&mut self, now: Nanos, input: G::Input, shown: ViewTime) -> Turn {
        let tick = self.timeline.present();
        let next_frame = self.due + Nanos::per_tick(self.tick_rate);
        let begins = self.pacing.send_time(tick);
        if self.sent.is_empty() && begins.is_none_or(|begins| begins > self.due) {
            self.send(&ToServer::Probe { sent_micros: now.0 / 1000 });
            self.due = begins.map_or(next_frame, |begins| begins.min(next_frame));
            return Turn::default();
        }
        if tick.since(self.reconciled) >= self.max_lead() {
            self.send_inputs();
            self.due = next_frame;
            return Turn { stalled: true, ..Turn::default() };
        }
        let input = input.stamp().map_or(input, |_| input.with_stamp(shown.stamp(tick)));
        if self.sent.len() == self.max_lead() as usize {
            self.sent.pop_front();
        }
        self.sent.push_back((input, now));
        self.predict(input);
        self.send_inputs();
        self.due = self.pacing.next_turn(self.due, tick + 1);
        Turn { input_tick: Some(tick), stepped: tick..tick + 1, ..Turn::default() }
    }
}

impl<G: Game> Seat<G> for Client<G> {
    fn receive(&mut self, now: Nanos, from: Address, bytes: &[u8]) {
        self.refused_packets +=
            u64::from(from != Address::Server || self.accept(now, bytes).is_err());
    }

    fn due(&self) -> Nanos {
        self.due
    }

    fn turn(&mut self, now: Nanos, input: G::Input, shown: ViewTime) -> Result<Turn, NetError> {
        if now - self.last_answered > self.timeout {
            return Err(NetError::Silent {
                player: self.me,
                other: Address::Server,
                waited: self.timeout,
            });
        }
        self.feed.begin_turn();
        let confirmed_from = self.reconciled;
        let resimulated = self.reconcile();
        let turn = self.play(now, input, shown);
        for (tick, events) in self.events.drain(..) {
            self.feed.confirmed(tick, &events);
        }
        self.feed.end_turn(self.reconciled);

        // A snapshot that was overtaken may still name an older base, so some more are kept.
        let needed = self.shown.from.min(self.newest_base.back(self.tick_rate / 4));
        self.snapshots.forget_before(needed.max(self.reconciled.back(self.max_lead())));
        self.shown = self.snapshots.around(self.playout.frame(now, self.reconciled));
        Ok(Turn { resimulated, confirmed: confirmed_from..self.reconciled, ..turn })
    }

    fn transmit(&mut self) -> std::vec::Drain<'_, Packet> {
        self.outbox.drain(..)
    }

    fn view(&self) -> View<'_, G> {
        let tick = self.timeline.present();
        View {
            tick,
            present: self.timeline.kept(tick),
            time: self.shown,
            older: self.snapshots.at(self.shown.from),
            newer: self.snapshots.at(self.shown.to),
            confirmed: (self.reconciled, self.snapshots.at(self.reconciled)),
        }
    }

    fn record(&self, tick: Tick) -> Option<TickRecord<'_, G>> {
        self.timeline.record(tick)
    }

    fn notices(&self) -> &[Notice<G::Event>] {
        self.feed.notices()
    }

    fn refused_packets(&self) -> u64 {
        self.refused_packets
    }
}
