//! One match of bots in virtual time.

use crate::observer::ShotObserver;
use crate::{Player, Scenario, Screen, ShotRow, Tally};
use retick_core::{Game, Nanos, PlayerId, Setup, ViewTime};
use retick_net::link::Network;
use retick_net::{Settings, Simulation, TickRecord, Turn};
use retick_shooter::{Arena, Config, Input, Shooter};
use retick_study::{MatchError, MatchLoop};

/// All that a match is a function of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MatchSpec {
    /// The level, the rules and the bots.
    pub scenario: Scenario,
    /// The model and its tuning.
    pub settings: Settings,
    /// The links, before the scenario's own changes to them.
    pub network: Network,
    /// Steps per second.
    pub tick_rate: u32,
    /// The root of every draw: of the game, the bots, the clocks and the links.
    pub seed: u64,
    /// See [`Screen::DEFAULT_SMOOTHING`].
    pub smoothing: Nanos,
    /// What one step of the game is taken to cost, if late frames are to be counted.
    pub step_cost: Option<Nanos>,
}

impl MatchSpec {
    /// A match at 60 Hz with seed 0 and the default smoothing.
    pub fn new(scenario: Scenario, settings: Settings, network: Network) -> MatchSpec {
        MatchSpec {
            scenario,
            settings,
            network,
            tick_rate: 60,
            seed: 0,
            smoothing: Screen::DEFAULT_SMOOTHING,
            step_cost: None,
        }
    }

    /// What the game starts from. The scenario's rules for claims hold only where the model takes any.
    pub fn setup(&self) -> Setup<Config> {
        let mut config = self.scenario.laid_out(0);
        config.claims =
            self.settings.model.takes_claims().then(|| config.claims.unwrap_or_default());
        Setup::new(self.scenario.players, self.tick_rate, self.seed, config)
    }

    /// The settings, with how old the frame of a shot usually is where machines have a frame rate.
    fn netcode(&self) -> Settings {
        let mut settings = self.settings.clone();
        settings.aim_age = self.scenario.frame_rate.map(|rate| {
            let is_early = self.scenario.config.tuning.rifle.sub_tick;
            let tick = if is_early { Nanos::per_tick(self.tick_rate) } else { Nanos::ZERO };
            settings.frame_time + (Nanos::per_tick(rate.max(1)) + tick) / 2
        });
        settings
    }

    /// The most ticks that the match has.
    pub fn ticks(&self) -> u32 {
        let ticks = (self.scenario.duration * self.tick_rate.into()) + Nanos::from_millis(500);
        u32::try_from(ticks.0 / Nanos::from_secs(1).0).unwrap_or(u32::MAX)
    }
}

/// A match that is played one turn at a time.
///
/// The machines play on for a moment after its last tick, until all have confirmed that tick and
/// every shot before it has its row. Nothing of that moment is counted or handed out.
///
/// ```
/// # use retick_compare::{Match, MatchSpec, Scenario};
/// # use retick_net::{Model, Settings, link::Network};
/// let scenario = Scenario::from_toml("short.toml", "seconds = 2")?;
/// let spec = MatchSpec::new(scenario, Settings::new(Model::Rewind), Network::default());
/// let mut game = Match::new(&spec)?;
/// while !game.is_over() {
///     game.turn()?;
///     game.rows().iter().for_each(|shot| println!("{shot:?}"));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Match {
    setup: Setup<Config>,
    arena: Arena,
    pub(crate) turns: MatchLoop<Shooter, ShotObserver>,
}

impl Match {
    /// A match that has not begun.
    pub fn new(spec: &MatchSpec) -> Result<Match, MatchError> {
        let setup = spec.setup();
        let arena = Arena::new(&setup.config, setup.tick_rate)?;
        let network = spec.scenario.network(&spec.network);
        let simulation = Simulation::trusting_server(
            || Shooter::new(&setup),
            &setup,
            &spec.netcode(),
            &network,
        )?;
        let observer = ShotObserver::new(spec, &arena, &simulation);
        Ok(Match { turns: MatchLoop::new(simulation, observer, setup.tick_rate), setup, arena })
    }

    /// Plays a whole match, and returns its rows and each player's counts.
    pub fn play(spec: &MatchSpec) -> Result<(Vec<ShotRow>, Vec<Tally>), MatchError> {
        let mut game = Match::new(spec)?;
        let mut rows = Vec::new();
        while !game.is_over() {
            game.turn()?;
            rows.append(&mut game.turns.observer.rows);
        }
        Ok((rows, game.tallies()))
    }

    /// The same match, with no machine that cheats: for one that people play in.
    pub fn without_cheats(mut self) -> Match {
        self.turns.observer.cheaters.fill_with(|| None);
        self
    }

    /// Whether every tick is verified, and every shot has its row.
    pub fn is_over(&self) -> bool {
        self.turns.is_over()
    }

    /// Gives the machine that is due its turn.
    pub fn turn(&mut self) -> Result<(), MatchError> {
        self.turn_with(None)
    }

    /// [`Match::turn`]. If a player's machine is due, it gets this input and shown moment, if there
    /// are any, in place of its bot's.
    pub fn turn_with(&mut self, human: Option<(Input, ViewTime)>) -> Result<(), MatchError> {
        self.turns.observer.human = human;
        self.turns.turn()
    }

    /// Makes the first tick that no machine has run yet the match's last.
    pub fn stop(&mut self) {
        self.turns.observer.stop(self.turns.simulation.verified());
    }

    /// The ticks of the match that the last turn confirmed.
    pub fn confirmed(&self) -> impl Iterator<Item = TickRecord<'_, Shooter>> {
        self.turns.confirmed()
    }

    /// The rows that the last turn settled.
    pub fn rows(&self) -> &[ShotRow] {
        &self.turns.observer.rows
    }

    /// The last turn of any player's machine.
    pub fn last_turn(&self) -> &Turn {
        &self.turns.observer.last_turn
    }

    /// Each player's counts. They are whole once the match is over.
    pub fn tallies(&self) -> Vec<Tally> {
        self.turns.observer.tallies.clone()
    }

    /// What the game started from.
    pub fn setup(&self) -> &Setup<Config> {
        &self.setup
    }

    /// The level and the rules.
    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    /// The machines.
    pub fn simulation(&self) -> &Simulation<Shooter> {
        &self.turns.simulation
    }

    /// One player.
    pub fn player(&self, id: PlayerId) -> &Player {
        &self.turns.observer.players[id.index()]
    }
}
