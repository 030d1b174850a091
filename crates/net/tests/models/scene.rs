//! A tiny game, and a match of it.

use retick_core::codec::{self, DecodeError};
use retick_core::{
    Event, Game, Input, Nanos, PlayerId, Random, Setup, SetupError, Stamp, StepContext, Tick,
    ViewTime,
};
use retick_net::link::{Chance, Link, Network};
use retick_net::{Address, NetError, Notice, Served, Settings, Simulation, Turn};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    pub step: i8,
    pub fire: Option<Stamp>,
}

impl Input for Keys {
    fn stamp(&self) -> Option<Stamp> {
        self.fire
    }

    fn with_stamp(self, stamp: Stamp) -> Self {
        Keys { fire: Some(stamp), ..self }
    }
}

/// A player has come further than ever before, to a multiple of 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Milestone(pub u8, pub i32);

impl Event for Milestone {}

/// Each player's place and furthest place. With `Config` true, it has a bug: the local player is
/// favoured.
pub struct Walk {
    places: Vec<(i32, i32)>,
    buggy: bool,
}

impl Game for Walk {
    const NAME: &'static str = "walk";
    const RULES: u32 = 1;
    type Config = bool;
    type Input = Keys;
    type State = Vec<(i32, i32)>;
    type Event = Milestone;

    fn new(setup: &Setup<bool>) -> Result<Self, SetupError> {
        Ok(Walk { places: vec![(0, 0); setup.players.into()], buggy: setup.config })
    }

    fn step(&mut self, inputs: &[Keys], events: &mut Vec<Milestone>) {
        for (player, ((place, furthest), keys)) in (0..).zip(self.places.iter_mut().zip(inputs)) {
            *place += i32::from(keys.step);
            if *place / 8 > *furthest / 8 {
                events.push(Milestone(player, *place / 8));
            }
            *furthest = (*furthest).max(*place);
        }
    }

    fn step_with(&mut self, inputs: &[Keys], context: StepContext<'_, Milestone, Self::State>) {
        self.step(inputs, context.events);
        if self.buggy && context.machine.local == Some(PlayerId(1)) && self.places[1].0 == 20 {
            self.places[1].0 += 1;
        }
    }

    fn save(&mut self) -> Self::State {
        self.places.clone()
    }

    fn load(&mut self, state: &Self::State) {
        self.places.clone_from(state);
    }

    fn decode(&self, bytes: &[u8]) -> Result<Self::State, DecodeError> {
        codec::from_bytes(bytes)
    }
}

pub fn ms(millis: i64) -> Nanos {
    Nanos::from_millis(millis)
}

pub fn percent(percent: f64) -> Chance {
    Chance::from_percent(percent).unwrap()
}

pub fn rough(rtt: i64, loss: f64) -> Link {
    let link = Link::symmetric(ms(rtt)).with_jitter(ms(30)).with_loss(percent(loss));
    link.with_reorder(percent(5.0)).with_duplicates(percent(5.0))
}

/// A match, and all that was seen of it.
pub struct Scene {
    pub simulation: Simulation<Walk>,
    pub seed: u64,
    /// Rewrites the moment that player 0 claims to have been shown.
    pub claim: fn(ViewTime) -> ViewTime,
    pub turns: Vec<(Nanos, PlayerId, Turn, ViewTime)>,
    pub served: Vec<Served>,
    pub notices: Vec<(PlayerId, Notice<Milestone>)>,
    pub inputs: Vec<Vec<Keys>>,
    pub events: Vec<Milestone>,
}

impl Scene {
    pub fn new(settings: &Settings, link: Link) -> Scene {
        Scene::of(Setup::new(2, 60, 1, false), settings, link)
    }

    pub fn of(setup: Setup<bool>, settings: &Settings, link: Link) -> Scene {
        Scene::on(setup, settings, &Network::uniform(link))
    }

    pub fn on(setup: Setup<bool>, settings: &Settings, network: &Network) -> Scene {
        let simulation = Simulation::new(|| Walk::new(&setup), &setup, settings, network).unwrap();
        let (turns, served, notices, inputs, events) = Default::default();
        Scene {
            simulation,
            seed: setup.seed,
            claim: |shown| shown,
            turns,
            served,
            notices,
            inputs,
            events,
        }
    }

    /// Plays until `ticks` are verified. Players mostly walk forward, change keys every five
    /// ticks, and always fire.
    pub fn run(&mut self, ticks: u32) -> Result<&mut Scene, NetError> {
        self.run_while(|simulation| simulation.verified() < Tick(ticks))
    }

    /// Plays up to a time.
    pub fn run_until(&mut self, time: Nanos) -> Result<&mut Scene, NetError> {
        self.run_while(|simulation| simulation.now() < time)
    }

    fn run_while(
        &mut self,
        goes_on: impl Fn(&Simulation<Walk>) -> bool,
    ) -> Result<&mut Scene, NetError> {
        while goes_on(&self.simulation) {
            assert!(self.simulation.now() < Nanos::from_secs(3600), "seed {} hangs", self.seed);
            match self.simulation.due() {
                Address::Server => self.served.extend(self.simulation.serve()?),
                Address::Player(player) => {
                    let view = self.simulation.seat(player).view();
                    let step =
                        Random::keyed(&[self.seed, player.0.into(), (view.tick.0 / 5).into()])
                            .between(-1, 2);
                    let shown = if player.0 == 0 { (self.claim)(view.time) } else { view.time };
                    let turn = self.simulation.play(
                        player,
                        Keys { step: step as i8, fire: Some(Stamp::NOW) },
                        shown,
                    )?;
                    self.turns.push((self.simulation.now(), player, turn, shown));
                    self.notices.extend(
                        self.simulation
                            .seat(player)
                            .notices()
                            .iter()
                            .map(|notice| (player, notice.clone())),
                    );
                }
            }
            for record in self.simulation.confirmed() {
                assert_eq!(record.tick.0 as usize, self.inputs.len());
                self.inputs.push(record.inputs.to_vec());
                self.events.extend(record.events);
            }
        }
        Ok(self)
    }

    /// For each input of player 0 after the first second: its tick, the moment that it claimed, and
    /// the moment that it ran with.
    pub fn views(&self) -> Vec<(Tick, ViewTime, ViewTime)> {
        let own = self.turns.iter().filter(|(_, player, ..)| player.0 == 0);
        own.filter_map(|(_, _, turn, shown)| {
            let tick = turn.input_tick.filter(|tick| tick.0 > 60)?;
            Some((tick, *shown, self.inputs.get(tick.0 as usize)?[0].fire?.view(tick)))
        })
        .collect()
    }

    pub fn stalls(&self) -> usize {
        self.turns.iter().filter(|(_, _, turn, _)| turn.stalled).count()
    }
}
