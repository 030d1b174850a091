//! A whole match in virtual time: its machines, the links between them, and a referee.

mod line;
mod referee;
mod routes;
mod wires;

pub use wires::Traffic;

use crate::link::Network;
use crate::{
    Address, Claimant, Hosting, Hub, Model, NetError, Packet, Refusals, Seat, Served, Server,
    Settings, TickRecord, Turn,
};
use referee::Referee;
use retick_core::{Game, Nanos, PlayerId, Random, Setup, SetupError, Tick, ViewTime};
use routes::Routes;
use std::ops::Range;
use wires::place;

/// Keeps the draws for clocks apart from all others of the same seed.
const CLOCK_STREAM: u64 = u64::from_be_bytes(*b"..clocks");

/// Real peers, or a real server or relay with its clients, over simulated links.
///
/// Ask who is [`due`](Simulation::due), then let the server [`serve`](Simulation::serve) or a seat
/// [`play`](Simulation::play). Time 0 is the start of the match; clients set their clocks before
/// it. Each machine has its own clock offset and tick phase. Every tick that a machine
/// confirms is checked against an offline run of the same inputs, but for those of a
/// [trusted server](Simulation::trusting_server).
///
/// ```
/// # use retick_core::{Game, Setup, Tick};
/// # use retick_net::{Address, Model, NetError, Settings, Simulation, link::Network};
/// fn idle_match<G: Game>(setup: &Setup<G::Config>, network: &Network) -> Result<(), NetError> {
///     let settings = Settings::new(Model::Rewind);
///     let mut simulation = Simulation::new(|| G::new(setup), setup, &settings, network)?;
///     while simulation.verified() < Tick(600) {
///         if let Address::Player(player) = simulation.due() {
///             let shown = simulation.seat(player).view().time;
///             simulation.play(player, G::Input::default(), shown)?;
///         } else {
///             simulation.serve()?;
///         }
///     }
///     Ok(())
/// }
/// ```
pub struct Simulation<G: Game> {
    now: Nanos,
    model: Model,
    hub: Option<Hub<G>>,
    /// How long after the start of their turns the hub's packets leave, and a seat's.
    hub_time: Nanos,
    frame_time: Nanos,
    seats: Vec<Box<dyn Seat<G>>>,
    /// What each machine's clock reads at time 0, and when it is due, by its place.
    offsets: Vec<Nanos>,
    dues: Vec<Nanos>,
    routes: Routes,
    /// None where the server is trusted.
    referee: Option<Referee<G>>,
    /// How far each machine that runs the whole game has confirmed, unless the rest play on without it.
    confirmed_by: Vec<Option<Tick>>,
    /// Where peers can be dropped, a tick that only some have confirmed can still be taken back.
    drops_peers: bool,
    newly_confirmed: Range<Tick>,
}

impl<G: Game> Simulation<G> {
    /// A match that is a pure function of these arguments and the inputs that it is given.
    ///
    /// `new_game` makes the instance of each machine, and the referee's: usually
    /// `|| factory.make(setup)`. The clocks and links are drawn from the seed of `setup`, which
    /// need not be the seed that those instances start from.
    pub fn new(
        new_game: impl Fn() -> Result<G, SetupError>,
        setup: &Setup<G::Config>,
        settings: &Settings,
        network: &Network,
    ) -> Result<Self, NetError> {
        let mut simulation = Simulation::without_referee(&new_game, setup, settings, network)?;
        simulation.referee = Some(Referee::new(new_game()?));
        Ok(simulation)
    }

    /// [`Simulation::new`] for a game that is known to be deterministic. A server never guesses or rolls
    /// back, so the referee would only repeat its steps, and is left out. Peers keep theirs.
    pub fn trusting_server(
        new_game: impl Fn() -> Result<G, SetupError>,
        setup: &Setup<G::Config>,
        settings: &Settings,
        network: &Network,
    ) -> Result<Self, NetError> {
        match settings.model.sends_snapshots() {
            true => Simulation::without_referee(&new_game, setup, settings, network),
            false => Simulation::new(new_game, setup, settings, network),
        }
    }

    fn without_referee(
        new_game: &dyn Fn() -> Result<G, SetupError>,
        setup: &Setup<G::Config>,
        settings: &Settings,
        network: &Network,
    ) -> Result<Self, NetError> {
        settings.validate(setup.players, setup.tick_rate)?;
        let players = PlayerId::all(setup.players);
        let model = settings.model;
        let tick_length = Nanos::per_tick(setup.tick_rate);
        let mut settings = settings.clone();
        let frame_time = settings.frame_time;
        let hub_time = if model.sends_snapshots() { settings.server_time } else { Nanos::ZERO };
        settings.fit(network, setup.players, setup.tick_rate, frame_time);
        let longest_rtt = model.topology().longest_rtt(network, setup.players);
        let now = -(Nanos::from_millis(500) + (longest_rtt + frame_time + hub_time) * 2);

        let mut random = Random::keyed(&[setup.seed, CLOCK_STREAM]);
        let mut draw = |bound: Nanos| Nanos(random.between(0, bound.0 - 1));
        let offsets: Vec<Nanos> =
            (0..=setup.players).map(|_| draw(Nanos::from_secs(1000))).collect();
        let hub = Hub::new(new_game, setup, &settings, now + offsets[0], offsets[0])?;
        let mut dues = vec![if hub.is_some() { now } else { Nanos(i64::MAX) }];
        let mut seats: Vec<Box<dyn Seat<G>>> = Vec::new();
        for (player, &offset) in players.zip(&offsets[1..]) {
            let phase = draw(tick_length);
            seats.push(settings.seat(
                new_game()?,
                setup,
                player,
                now + phase + offset,
                phase + offset,
            )?);
            dues.push(seats[player.index()].due() - offset);
        }
        Ok(Simulation {
            now,
            confirmed_by: vec![
                Some(Tick(0));
                if model.sends_snapshots() { 1 } else { seats.len() }
            ],
            drops_peers: model.is_mesh() && settings.drop_after.is_some(),
            model,
            hub,
            hub_time,
            frame_time,
            seats,
            offsets,
            dues,
            routes: Routes::new(network, setup.players, model.topology(), setup.seed),
            referee: None,
            newly_confirmed: Tick(0)..Tick(0),
        })
    }

    /// Whose turn is next.
    pub fn due(&self) -> Address {
        let soonest = self.dues.iter().enumerate().min_by_key(|(_, due)| **due);
        match soonest.and_then(|(place, _)| place.checked_sub(1)) {
            Some(seat) => Address::Player(PlayerId(seat as u8)),
            None => Address::Server,
        }
    }

    /// The time of the next turn, for a caller that keeps to the wall clock.
    pub fn due_at(&self) -> Nanos {
        self.dues[place(self.due())]
    }

    /// The time of the last turn.
    pub fn now(&self) -> Nanos {
        self.now
    }

    /// Gives the server or the relay its turn. Before the match begins it runs no tick.
    ///
    /// # Panics
    /// If the server is not due.
    pub fn serve(&mut self) -> Result<Option<Served>, NetError> {
        let offset = self.begin_turn(Address::Server);
        let hub = self.hub.as_mut().expect("only a hub that exists is ever due");
        while let Some((arrival, from, bytes)) = self.routes.arrived(self.now, Address::Server) {
            if let Address::Player(from) = from {
                hub.receive(arrival + offset, from, &bytes);
            }
        }
        let served = hub.turn(self.now + offset);
        let leaves = self.now + self.hub_time;
        hub.transmit().for_each(|packet| self.routes.send(leaves, Address::Server, packet));
        self.dues[place(Address::Server)] = hub.due() - offset;
        if let Some(Served { tick, .. }) = served {
            let record = hub.server().and_then(|server| server.record(tick));
            if let Some(referee) = &mut self.referee {
                referee.step(hub.inputs());
                record.iter().try_for_each(|record| referee.check(Address::Server, record))?;
            }
            if record.is_some() {
                self.confirmed_by[0] = Some(tick + 1);
            }
            self.newly_confirmed.end = tick + 1;
        }
        Ok(served)
    }

    /// Gives a seat its turn. See [`Seat::turn`].
    ///
    /// # Panics
    /// If that seat is not due.
    pub fn play(
        &mut self,
        player: PlayerId,
        input: G::Input,
        shown: ViewTime,
    ) -> Result<Turn, NetError> {
        self.play_claiming(player, input, shown, &|_, input| input)
    }

    /// [`Simulation::play`] with [`Seat::turn_claiming`].
    pub fn play_claiming(
        &mut self,
        player: PlayerId,
        input: G::Input,
        shown: ViewTime,
        claimant: Claimant<'_, G>,
    ) -> Result<Turn, NetError> {
        let machine = Address::Player(player);
        let offset = self.begin_turn(machine);
        let seat = &mut self.seats[player.index()];
        while let Some((arrival, from, bytes)) = self.routes.arrived(self.now, machine) {
            seat.receive(arrival + offset, from, &bytes);
        }
        let turn = seat.turn_claiming(self.now + offset, input, shown, claimant)?;
        let leaves = self.now + self.frame_time;
        seat.transmit().for_each(|packet| self.routes.send(leaves, machine, packet));
        self.dues[place(machine)] = seat.due() - offset;
        if let Some(referee) = self.referee.as_mut().filter(|_| !self.model.sends_snapshots()) {
            for tick in turn.confirmed.start.until(turn.confirmed.end) {
                let record = seat.record(tick).expect("a seat keeps what it just confirmed");
                referee.check(machine, &record)?;
                self.confirmed_by[player.index()] = Some(tick + 1);
            }
            let present = referee.timeline.present();
            self.newly_confirmed.end = if self.drops_peers { self.verified() } else { present };
        }
        Ok(turn)
    }

    /// Ends a machine without a word, as a crash would. What it has sent still arrives. Peers play
    /// on without it if [`Settings::drop_after`] is set.
    ///
    /// # Panics
    /// If there is no such machine.
    pub fn kill(&mut self, machine: Address) {
        self.dues[place(machine)] = Nanos(i64::MAX);
        let Address::Player(player) = machine else { return };
        if self.model.host() == Some(player) {
            self.kill(Address::Server);
        } else if self.model.hosting() == Hosting::Relay {
            self.confirmed_by[player.index()] = None;
        } else if self.drops_peers {
            self.confirmed_by[player.index()] = None;
            // Its last inputs may never have left it, so what it alone has confirmed is void.
            let furthest = self.confirmed_by.iter().flatten().max();
            if let Some((referee, &furthest)) = self.referee.as_mut().zip(furthest) {
                referee.roll_back(furthest);
            }
        }
    }

    /// Moves time on to a machine's turn, and returns its clock's offset.
    fn begin_turn(&mut self, machine: Address) -> Nanos {
        assert_eq!(machine, self.due(), "it is another machine's turn");
        self.now = self.dues[place(machine)];
        let needed = self.verified().min(self.newly_confirmed.end);
        if let Some(referee) = &mut self.referee {
            referee.forget_before(needed);
        }
        self.newly_confirmed.start = self.newly_confirmed.end;
        self.offsets[place(machine)]
    }

    /// The ticks that the last turn added to the confirmed timeline. Over a match, every tick comes once
    /// and in order.
    pub fn confirmed(&self) -> impl Iterator<Item = TickRecord<'_, G>> {
        let ticks = self.newly_confirmed.start.until(self.newly_confirmed.end);
        ticks.filter_map(|tick| match &self.referee {
            Some(referee) => referee.timeline.record(tick),
            None => self.server()?.record(tick),
        })
    }

    /// The ticks before this one have been confirmed on the server or on every living seat, and the referee,
    /// if there is one, has found them right.
    pub fn verified(&self) -> Tick {
        self.confirmed_by.iter().flatten().copied().min().unwrap_or_default()
    }

    /// A player's machine.
    pub fn seat(&self, player: PlayerId) -> &dyn Seat<G> {
        &*self.seats[player.index()]
    }

    /// The server, under the models that send snapshots.
    pub fn server(&self) -> Option<&Server<G>> {
        self.hub.as_ref()?.server()
    }

    /// What the server or the relay has refused from a player. Peers have neither.
    pub fn refusals(&self, player: PlayerId) -> Option<Refusals> {
        self.hub.as_ref().map(|hub| hub.refusals(player))
    }

    /// What a machine has sent and been sent. A listen server and its host are one machine.
    pub fn traffic(&self, machine: Address) -> Traffic {
        self.routes.traffic(machine)
    }

    /// Sends a packet that a machine's own code did not make, as a cheat or a fault would.
    pub fn inject(&mut self, from: Address, packet: Packet) {
        self.routes.send(self.now, from, packet);
    }

    /// Holds back what a player sends for the next `span`, and then lets it all go, as a lag switch
    /// does. They go on receiving.
    pub fn hold_uplink(&mut self, player: PlayerId, span: Nanos) {
        self.routes.wires.hold(Address::Player(player), self.now + span);
    }

    /// Puts a player's clock forward, as a speed hack does, so that their next turn comes sooner.
    pub fn advance_clock(&mut self, player: PlayerId, by: Nanos) {
        let place = place(Address::Player(player));
        let by = by.min(self.dues[place] - self.now).max(Nanos::ZERO);
        self.offsets[place] += by;
        self.dues[place] -= by;
    }
}
