//! The cost of a step, a save, a restore and a checksum, and of whole matches under each model.
//!
//! `cargo bench --bench speed`. For matches an "item" is a simulated second, so items per second is
//! how many times faster than real time one core plays them.

use divan::counter::ItemsCount;
use divan::{Bencher, black_box};
use retick_compare::{Match, MatchSpec, Scenario};
use retick_core::{Game, Nanos, Setup, Stamp, State};
use retick_math::{Angle, Fixed};
use retick_net::link::{Link, Network};
use retick_net::{Model, Settings};
use retick_shooter::{Buttons, Config, Input, Look, Shooter};

const PLAYERS: [u8; 2] = [2, 10];
const MATCH_SECONDS: u32 = 30;

fn main() {
    divan::main();
}

/// Everyone strafes, and holds the trigger at an opponent with a picture six ticks old. Nobody dies
/// or reloads, so every tick is as busy as the next.
struct Firefight {
    game: Shooter,
    script: Vec<Vec<Input>>,
    tick: usize,
    events: Vec<retick_shooter::Event>,
}

impl Firefight {
    fn new(players: u8) -> Firefight {
        let mut config = Config::default();
        (config.tuning.player.health, config.tuning.rifle.magazine) = (1_000_000_000, 1_000_000);
        let input = |tick: i64, player: u8| Input {
            buttons: Buttons::FIRE | if tick < 30 { Buttons::LEFT } else { Buttons::RIGHT },
            look: Look::new(
                Angle::from_degrees(Fixed::from_int(180 * i64::from(player % 2))),
                Angle::from_degrees(Fixed::ratio(-tick, 8)),
            ),
            stamp: Stamp { from_age: 6, to_age: 5, fraction: 100 },
        };
        let script =
            (0..60).map(|tick| (0..players).map(|player| input(tick, player)).collect()).collect();
        let game = Shooter::new(&Setup::new(players, 60, 1, config)).expect("the set-up is valid");
        let mut fight = Firefight { game, script, tick: 0, events: Vec::new() };
        // Long enough to fill the histories.
        (0..600).for_each(|_| fight.step());
        fight
    }

    fn step(&mut self) {
        self.events.clear();
        self.game.step(&self.script[self.tick % self.script.len()], &mut self.events);
        self.tick += 1;
    }
}

/// Each sample is a whole round of the script, since only some ticks have shots.
#[divan::bench(args = PLAYERS, sample_size = 60, sample_count = 500)]
fn step(bencher: Bencher<'_, '_>, players: u8) {
    let mut fight = Firefight::new(players);
    bencher.bench_local(|| fight.step());
}

#[divan::bench(args = PLAYERS, sample_size = 100)]
fn save(bencher: Bencher<'_, '_>, players: u8) {
    let mut game = Firefight::new(players).game;
    let mut state = game.save();
    bencher.bench_local(|| game.save_into(black_box(&mut state)));
}

/// Goes to and fro between two states that are eight ticks apart.
#[divan::bench(args = PLAYERS, sample_size = 100)]
fn restore(bencher: Bencher<'_, '_>, players: u8) {
    let mut fight = Firefight::new(players);
    let older = fight.game.save();
    (0..8).for_each(|_| fight.step());
    let states = [older, fight.game.save()];
    let mut turns = states.iter().cycle();
    bencher.bench_local(|| turns.next().map(|state| fight.game.load(state)));
}

#[divan::bench(args = PLAYERS, sample_size = 100)]
fn checksum(bencher: Bencher<'_, '_>, players: u8) {
    let state = Firefight::new(players).game.save();
    bencher.bench_local(|| black_box(&state).checksum());
}

/// Bots, links, ledger and referee included, at a round trip of 80 ms.
fn play(bencher: Bencher<'_, '_>, scenario: &str, model: Model) {
    let mut scenario = Scenario::builtin_or_file(scenario).expect("it is built in");
    scenario.duration = Nanos::from_secs(MATCH_SECONDS.into());
    // A buy phase is cheap, and would flatter the figure.
    scenario.config.tuning.rounds.buy = Fixed::ONE;
    let network = Network::uniform(Link::symmetric(Nanos::from_millis(80)));
    let spec = MatchSpec::new(scenario, Settings::new(model), network);
    bencher
        .counter(ItemsCount::new(MATCH_SECONDS))
        .bench_local(|| Match::play(&spec).expect("the match is played"));
}

#[divan::bench(args = Model::ALL, sample_size = 1, sample_count = 15)]
fn duel(bencher: Bencher<'_, '_>, model: Model) {
    play(bencher, "strafe-duel", model);
}

#[divan::bench(args = Model::ALL, sample_size = 1, sample_count = 3)]
fn five_against_five(bencher: Bencher<'_, '_>, model: Model) {
    play(bencher, "rounds", model);
}
