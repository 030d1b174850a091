//! An unforked `ggrs::P2PSession`, cut off from the wall clock.
//!
//! Left alone, a session resends inputs, sends quality reports and keep-alives, and times peers out
//! by real time, so a slow process would play another match than a fast one. Here all that it sends
//! passes a filter, and only what our own calls caused gets through. Resending, stalling, time-outs
//! and time sync are done by [`Peer`](super::Peer), in the time that it is handed.
//!
//! A message repeats every input that is not acknowledged, and GGRS would code and decode each of
//! them again for every message, which is a third of the work of ten peers. So the repeats are added
//! and taken off here. GGRS is told at once that its inputs have arrived, and is handed only the
//! inputs that it lacks. What goes on the wire is byte for byte what it would have sent.

use super::format_check;
use super::packing::Deltas;
use super::peer_set::bit;
use super::wire::{self, Body, InputMessage, Kind, Outgoing};
use crate::{NetError, Settings};
use ggrs::{
    DesyncDetection, GgrsEvent, GgrsRequest, Message, P2PSession, PlayerType, SessionBuilder,
    SessionState,
};
use retick_core::{Game, Input, PlayerId, Tick};
use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// GGRS drops a peer that leaves more than 128 inputs unacknowledged.
const MAX_UNACKNOWLEDGED: i32 = 127;
/// Messages from one peer that may wait for one turn. After a spike, seconds of them come at once.
const MAX_WAITING: u32 = 1024;
/// A checksum of a tick further back is of no use, and GGRS would keep it for ever.
const MAX_CHECKSUM_AGE: i32 = 1024;
/// Five round trips of handshake, and some to spare.
const MAX_OPENING_ROUNDS: usize = 32;
const NEVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// States stay in our own timeline, so GGRS's cells hold none.
pub(super) struct Config<G>(PhantomData<fn() -> G>);

impl<G: Game> ggrs::Config for Config<G> {
    type Input = G::Input;
    type InputPredictor = Predictor<G>;
    type State = ();
    type Address = PlayerId;
}

thread_local! {
    /// GGRS takes its predictor as a type with no state, so each session sets this as it advances.
    static PREDICTS_FIRE: Cell<bool> = const { Cell::new(true) };
}

/// The game's own guess, with or without its trigger.
pub(super) struct Predictor<G>(PhantomData<fn() -> G>);

impl<G: Game> ggrs::InputPredictor<G::Input> for Predictor<G> {
    fn predict(previous: G::Input) -> G::Input {
        let guess = G::predict(previous);
        if PREDICTS_FIRE.get() { guess } else { guess.without_fire() }
    }
}

pub(super) type Requests<G> = Vec<GgrsRequest<Config<G>>>;

#[derive(Default)]
struct Mail {
    inbox: Vec<(PlayerId, Message)>,
    outbox: Vec<(PlayerId, Outgoing)>,
    /// The bodies of messages that have left, to use again.
    spare: Vec<Vec<u8>>,
}

/// One thread uses it. It has a lock since bevy_ggrs turns on GGRS's feature `sync-send`, which then
/// holds for every crate of that build.
#[derive(Clone, Default)]
struct Socket(Arc<Mutex<Mail>>);

impl Socket {
    fn mail(&self) -> MutexGuard<'_, Mail> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ggrs::NonBlockingSocket<PlayerId> for Socket {
    fn send_to(&mut self, message: &Message, to: &PlayerId) {
        let Mail { outbox, spare, .. } = &mut *self.mail();
        outbox.push((*to, Outgoing::of(message, spare.pop().unwrap_or_default())));
    }

    fn receive_all_messages(&mut self) -> Vec<(PlayerId, Message)> {
        let inbox = &mut self.mail().inbox;
        std::mem::replace(inbox, Vec::with_capacity(inbox.len()))
    }
}

#[derive(Clone, Default)]
struct Remote {
    magic: u16,
    /// The newest frames that it has of this peer's inputs, and this peer of its.
    acknowledged: i32,
    received: i32,
    /// The newest frame that GGRS has been told that it has, whether or not that is so.
    claimed: i32,
    /// The newest frame of its inputs that GGRS has been handed, and may not have read yet.
    handed: i32,
    waiting: u32,
    /// The body of the last input message to this peer.
    last_input: Vec<u8>,
}

pub(super) struct Session<G: Game> {
    ggrs: P2PSession<Config<G>>,
    socket: Socket,
    me: PlayerId,
    /// The players of this session, by their GGRS handles, and the set of those who are left out.
    members: Vec<PlayerId>,
    lost: u32,
    /// The tick of GGRS's frame 0.
    base: Tick,
    tick_rate: u32,
    /// By player.
    remotes: Vec<Remote>,
    input_delay: i32,
    window: i32,
    predicts_fire: bool,
    /// This peer's inputs that somebody has not acknowledged.
    unacknowledged: Deltas,
    /// These three are only memory to use again.
    unpacked: Deltas,
    trimmed: Vec<u8>,
    scratch: Vec<u8>,
}

impl<G: Game> Session<G> {
    /// A running session, and the requests of tick 0.
    ///
    /// The opening needs no network. Every peer's handshake and first input, which is idle, are
    /// alike, so each session is handed its own messages as if they came from the others. That
    /// keeps GGRS's random numbers off the wire. It also gets round a trap: with an input delay,
    /// GGRS cannot decode a second input packet until the first has been acknowledged.
    pub fn open(
        me: PlayerId,
        players: u8,
        tick_rate: u32,
        settings: &Settings,
    ) -> Result<(Self, Requests<G>), NetError> {
        format_check::messages()?;
        Session::open_at(Tick(0), me, players, 0, tick_rate, settings)
    }

    /// A session without the players `lost`, whose opening ends just before the tick `agreed`.
    pub fn successor(
        &self,
        lost: u32,
        agreed: Tick,
        settings: &Settings,
    ) -> Result<(Self, Requests<G>), NetError> {
        let base = agreed.back(settings.input_delay + 1);
        Session::open_at(base, self.me, self.remotes.len() as u8, lost, self.tick_rate, settings)
    }

    fn open_at(
        base: Tick,
        me: PlayerId,
        players: u8,
        lost: u32,
        tick_rate: u32,
        settings: &Settings,
    ) -> Result<(Self, Requests<G>), NetError> {
        let members: Vec<_> =
            PlayerId::all(players).filter(|player| lost & bit(*player) == 0).collect();
        let window = settings.prediction_window.expect("a peer's settings have a window");
        let socket = Socket::default();
        let ggrs = build(me, &members, tick_rate, window, settings)
            .and_then(|builder| builder.start_p2p_session(socket.clone()))
            .map_err(NetError::ggrs)?;
        let input_delay = settings.input_delay as i32;
        let remote = Remote {
            acknowledged: input_delay,
            received: input_delay,
            handed: input_delay,
            ..Remote::default()
        };
        let mut session = Session {
            ggrs,
            socket,
            me,
            members,
            lost,
            base,
            tick_rate,
            remotes: vec![remote; players.into()],
            input_delay,
            window: window as i32,
            predicts_fire: settings.predicts_fire(),
            unacknowledged: Deltas::starting_at(input_delay + 1),
            unpacked: Deltas::default(),
            trimmed: Vec::new(),
            scratch: Vec::new(),
        };
        session.reflect();
        if session.ggrs.current_state() != SessionState::Running {
            return Err(NetError::Ggrs("the handshake did not end".into()));
        }
        let requests = session.advance(G::Input::default())?;
        for (_, sent) in
            session.socket.mail().outbox.iter().filter(|(_, it)| it.kind == Kind::Input)
        {
            format_check::inputs(&sent.body, input_delay)?;
        }
        session.reflect();
        Ok((session, requests))
    }

    fn reflect(&mut self) {
        for _ in 0..MAX_OPENING_ROUNDS {
            self.ggrs.poll_remote_clients();
            let Mail { inbox, outbox, .. } = &mut *self.socket.mail();
            for (peer, sent) in outbox.drain(..).filter(|(_, sent)| sent.kind != Kind::Timer) {
                self.remotes[peer.index()].magic = sent.magic;
                inbox.extend(
                    wire::message(sent.magic, &sent.body, &mut self.scratch)
                        .map(|message| (peer, message)),
                );
            }
            if inbox.is_empty() {
                return;
            }
        }
    }

    pub fn lost(&self) -> u32 {
        self.lost
    }

    /// The GGRS handle of a player who is in this session.
    pub fn handle(&self, player: PlayerId) -> Option<usize> {
        let lost_before = (self.lost & (bit(player) - 1)).count_ones() as usize;
        (self.lost & bit(player) == 0).then(|| player.index() - lost_before)
    }

    pub fn tick(&self, frame: i32) -> Tick {
        self.base + frame as u32
    }

    /// Whether a frame is of a later session's opening, which stands in for ticks that were played.
    pub fn is_stand_in(&self, frame: i32) -> bool {
        self.lost != 0 && frame <= self.input_delay
    }

    /// The frame of the newest input that this peer has given.
    fn newest_input(&self) -> i32 {
        self.ggrs.current_frame() - 1 + self.input_delay
    }

    /// The ticks before this one have every player's input.
    pub fn inputs_until(&self) -> Tick {
        self.tick(self.ggrs.confirmed_frame() + 1)
    }

    /// Hands GGRS a message, unless no honest peer could have sent it: GGRS trusts its peers, and
    /// panics on inputs that overrun its queues.
    pub fn deliver(&mut self, from: PlayerId, body: &Body<'_>, bytes: &[u8]) -> bool {
        let newest = self.newest_input();
        let furthest = newest + self.window + self.input_delay + 1;
        let (acknowledged, is_possible) = match *body {
            Body::Input(ref message) => (
                message.ack_frame,
                message.players == self.members.len()
                    && !message.tells_of_a_disconnect
                    && (self.input_delay + 1..=furthest).contains(&message.start_frame)
                    && self.unpacked.unpack(message.start_frame, message.packed).is_some()
                    && self.unpacked.last_frame() <= furthest,
            ),
            Body::InputAck(ack_frame) => (ack_frame, true),
            Body::ChecksumReport { frame } => (
                0,
                self.ggrs.desync_detection() != DesyncDetection::Off
                    && ((newest - MAX_CHECKSUM_AGE).max(0)..=furthest).contains(&frame),
            ),
        };
        let remote = &self.remotes[from.index()];
        if !is_possible || acknowledged > newest || remote.waiting >= MAX_WAITING {
            return false;
        }
        let for_ggrs = match body {
            Body::Input(message) => {
                self.trim(from, message);
                Some(&self.trimmed[..])
            }
            Body::InputAck(_) => (acknowledged > remote.claimed).then_some(bytes),
            Body::ChecksumReport { .. } => Some(bytes),
        };
        let remote = &mut self.remotes[from.index()];
        if let Some(body) = for_ggrs {
            let Some(message) = wire::message(remote.magic, body, &mut self.scratch) else {
                return false;
            };
            self.socket.mail().inbox.push((from, message));
        }
        remote.acknowledged = remote.acknowledged.max(acknowledged);
        remote.waiting += 1;
        true
    }

    /// Makes `trimmed` of the message that has just been unpacked: the inputs that GGRS lacks, and
    /// an acknowledgement of all that it has sent.
    fn trim(&mut self, from: PlayerId, message: &InputMessage<'_>) {
        let remote = &mut self.remotes[from.index()];
        // GGRS ignores a message that is coded against an input that it has forgotten, and must still.
        let is_readable =
            message.start_frame > remote.handed - 2 * self.ggrs.max_prediction() as i32;
        let first_new = if is_readable { remote.received + 1 } else { message.start_frame };
        let first = first_new.max(message.start_frame);
        remote.handed = remote.handed.max(self.unpacked.last_frame());
        remote.claimed = self.unacknowledged.last_frame();
        let packed = self.unpacked.packed_since(first);
        message.rewrite(first, packed, remote.claimed, &mut self.trimmed);
    }

    /// Whether another tick may be predicted. Polls only if the answer would be no without it.
    pub fn may_advance(&mut self) -> bool {
        if !self.is_within_window() {
            self.ggrs.poll_remote_clients();
        }
        self.is_within_window()
    }

    /// GGRS's own rule for its `max_prediction`, which counts from the last confirmed frame.
    fn is_within_window(&self) -> bool {
        self.ggrs.current_frame() - self.ggrs.confirmed_frame() < self.window
            && self.others(|remote| self.is_deaf(remote)) == 0
    }

    fn is_deaf(&self, remote: &Remote) -> bool {
        self.newest_input() - remote.acknowledged >= MAX_UNACKNOWLEDGED
    }

    /// The set of the other members who pass a test.
    fn others(&self, test: impl Fn(&Remote) -> bool) -> u32 {
        let others = self.members.iter().filter(|player| **player != self.me);
        others.filter(|player| test(&self.remotes[player.index()])).map(|player| bit(*player)).sum()
    }

    /// The set of the players that a stalled session waits for.
    pub fn holding_up(&self) -> u32 {
        match self.others(|remote| self.is_deaf(remote)) {
            0 => self.others(|remote| remote.received <= self.ggrs.confirmed_frame()),
            deaf => deaf,
        }
    }

    pub fn advance(&mut self, input: G::Input) -> Result<Requests<G>, NetError> {
        let handle = self.handle(self.me).expect("a peer never gives itself up");
        self.ggrs.add_local_input(handle, input).map_err(NetError::ggrs)?;
        PREDICTS_FIRE.set(self.predicts_fire);
        self.ggrs.advance_frame().map_err(NetError::ggrs)
    }

    /// The earliest desync that GGRS has found since the last call.
    pub fn desync(&mut self) -> Option<(Tick, PlayerId)> {
        let desyncs = self.ggrs.events().filter_map(|event| match event {
            GgrsEvent::DesyncDetected { frame, addr, .. } => Some((self.base + frame as u32, addr)),
            _ => None,
        });
        desyncs.min()
    }

    /// Ends a turn, and returns its acknowledgements and checksums. Of the input messages to a peer
    /// it keeps the last, and only if the turn `advanced`: all others are wall-clock resends.
    pub fn take_replies(&mut self, advanced: bool, mut reply: impl FnMut(PlayerId, &[u8])) {
        let newest = self.newest_input();
        let Mail { outbox, spare, .. } = &mut *self.socket.mail();
        // GGRS walks its peers in hash order.
        outbox.sort_by_key(|(peer, _)| *peer);
        for (peer, sent) in outbox.drain(..) {
            let remote = &mut self.remotes[peer.index()];
            match sent.kind {
                Kind::Reply => {
                    if let Some(Body::InputAck(frame)) = wire::body(&sent.body) {
                        remote.received = frame;
                    }
                    reply(peer, &sent.body);
                }
                Kind::Input if advanced => {
                    const CHECKED: &str = "the format of GGRS's inputs has been checked";
                    let Some(Body::Input(message)) = wire::body(&sent.body) else {
                        unreachable!("{CHECKED}")
                    };
                    if self.unacknowledged.last_frame() < newest {
                        self.unpacked.unpack(message.start_frame, message.packed).expect(CHECKED);
                        self.unacknowledged.extend(&self.unpacked);
                    }
                    let first = remote.acknowledged + 1;
                    let packed = self.unacknowledged.packed_since(first);
                    message.rewrite(first, packed, message.ack_frame, &mut remote.last_input);
                }
                _ => {}
            }
            spare.push(sent.body);
        }
        self.remotes.iter_mut().for_each(|remote| remote.waiting = 0);
        let others = self.members.iter().filter(|player| **player != self.me);
        if let Some(oldest) = others.map(|player| self.remotes[player.index()].acknowledged).min() {
            self.unacknowledged.forget_before(oldest + 1);
        }
    }

    /// The newest input message for each peer.
    pub fn input_messages(&self) -> impl Iterator<Item = (PlayerId, &[u8])> {
        let messages =
            (0..).map(PlayerId).zip(self.remotes.iter().map(|remote| &remote.last_input[..]));
        messages.filter(|(_, body)| !body.is_empty())
    }
}

fn build<G: Game>(
    me: PlayerId,
    members: &[PlayerId],
    tick_rate: u32,
    window: u32,
    settings: &Settings,
) -> Result<SessionBuilder<Config<G>>, ggrs::GgrsError> {
    let detection = settings
        .desync_interval
        .map_or(DesyncDetection::Off, |interval| DesyncDetection::On { interval });
    let builder = SessionBuilder::new()
        .with_num_players(members.len())?
        .with_fps(tick_rate as usize)?
        .with_input_delay(settings.input_delay as usize)
        // GGRS forgets the inputs that packets are coded against after twice its window. Were the
        // delay not part of that window, resends could become unreadable and peers wait for ever.
        .with_max_prediction_window((window + settings.input_delay) as usize)
        .with_desync_detection_mode(detection)
        .with_disconnect_timeout(NEVER)
        .with_disconnect_notify_delay(NEVER);
    members.iter().enumerate().try_fold(builder, |builder, (handle, &player)| {
        let kind = if player == me { PlayerType::Local } else { PlayerType::Remote(player) };
        builder.add_player(kind, handle)
    })
}

#[cfg(test)]
mod tests;
