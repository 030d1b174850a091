//! The cost of a step, a save, a restore and a checksum, and of whole matches under each model.
//!
//! `cargo bench --bench speed`. For matches an "item" is a simulated second, so items per second is
//! how many times faster than real time one core plays them.

mod scenes;

use divan::counter::ItemsCount;
use divan::{Bencher, black_box};
use retick_compare::Match;
use retick_core::{Game, State};
use retick_net::Model;
use scenes::{Firefight, MATCH_SECONDS};

const PLAYERS: [u8; 2] = [2, 10];

fn main() {
    divan::main();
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
    let spec = scenes::spec(scenario, model);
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
