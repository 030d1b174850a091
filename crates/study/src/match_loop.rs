//! The one loop that plays a simulated match of any game.

use retick_core::{Game, Nanos, PlayerId, SetupError, Tick, ViewTime};
use retick_net::{Address, NetError, Served, Simulation, TickRecord, Turn};

/// A match that takes this many times its length, and [`GRACE`], is given up.
const MAX_SLOWDOWN: i64 = 10;
const GRACE: Nanos = Nanos::from_secs(30);

/// What a game brings to a [`MatchLoop`]: its players, and what it counts of them.
pub trait Observer<G: Game> {
    /// The input of the player whose machine is due, and the moment that it says they were shown.
    fn input(&mut self, player: PlayerId, simulation: &mut Simulation<G>) -> (G::Input, ViewTime);

    /// That input with what its shot hits: see [`Claimant`](retick_net::Claimant).
    fn claim(&self, _player: PlayerId, _state: &G::State, input: G::Input) -> G::Input {
        input
    }

    /// That player's machine has had its turn.
    fn played(&mut self, player: PlayerId, turn: Turn, simulation: &mut Simulation<G>);

    /// A player's or the server's turn is over, and may have confirmed ticks.
    fn turn_ended(&mut self, _simulation: &Simulation<G>, _served: Option<Served>) {}

    /// The ticks before this one are the match.
    fn end(&self) -> Tick;

    /// Whether it knows what became of all that happened in the match.
    fn is_settled(&self) -> bool;
}

/// Why a match could not be played to its end.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MatchError {
    /// The game refused its set-up.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// A link died, or a machine went out of sync.
    #[error(transparent)]
    Net(#[from] NetError),
    /// The machines spent nearly all their time stalled.
    #[error("the link is too poor to play on: the match runs at under a tenth of its speed")]
    TooSlow,
}

/// A match that is played one turn at a time.
///
/// The machines play on for a moment after its last tick, until all have confirmed that tick and the
/// observer has settled all that came before it.
pub struct MatchLoop<G: Game, O> {
    /// The machines.
    pub simulation: Simulation<G>,
    /// The players, and what is counted.
    pub observer: O,
    tick_length: Nanos,
}

impl<G: Game, O: Observer<G>> MatchLoop<G, O> {
    /// A match that has not begun.
    pub fn new(simulation: Simulation<G>, observer: O, tick_rate: u32) -> Self {
        MatchLoop { simulation, observer, tick_length: Nanos::per_tick(tick_rate) }
    }

    /// Whether every tick is verified, and all that happened is settled.
    pub fn is_over(&self) -> bool {
        self.simulation.verified() >= self.observer.end() && self.observer.is_settled()
    }

    /// Gives the machine that is due its turn.
    pub fn turn(&mut self) -> Result<(), MatchError> {
        let MatchLoop { simulation, observer, .. } = self;
        let served = match simulation.due() {
            Address::Server => simulation.serve()?,
            Address::Player(player) => {
                let (input, shown) = observer.input(player, simulation);
                let claimant = |state: &_, input| observer.claim(player, state, input);
                let turn = simulation.play_claiming(player, input, shown, &claimant)?;
                observer.played(player, turn, simulation);
                None
            }
        };
        observer.turn_ended(simulation, served);
        let played = self.tick_length * simulation.verified().0.into();
        if simulation.now() > played * MAX_SLOWDOWN + GRACE {
            return Err(MatchError::TooSlow);
        }
        Ok(())
    }

    /// The ticks of the match that the last turn confirmed.
    pub fn confirmed(&self) -> impl Iterator<Item = TickRecord<'_, G>> {
        self.simulation.confirmed().filter(|record| record.tick < self.observer.end())
    }
}
