//! One small game, whose configuration chooses what is wrong with it.

use retick_core::codec::{self, DecodeError, Reader};
use retick_core::{Game, Machine, PlayerId, Setup, SetupError, State};
use retick_fuzz::{Fuzzer, Target};
use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Fault {
    #[default]
    None,
    /// Key 4 panics.
    Panic,
    /// Key 4 never returns.
    Hang,
    /// Key 4 never returns after a load.
    HangAfterLoad,
    /// The total must stay below 3.
    Limit,
    /// Key 1 adds something that is not saved.
    Unsaved,
    /// So does the input 0xa7 alone.
    Rare,
    /// Events count the steps that this instance has made.
    Event,
    /// Key 1 counts double for the local player.
    Local,
    /// A snapshot that has a base loses the change.
    Delta,
    Refuses,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    tick: u32,
    total: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Beep(u32);

impl retick_core::Event for Beep {}

#[derive(Default)]
pub struct Counter {
    fault: Fault,
    tally: Tally,
    hidden: u32,
    loaded: bool,
}

pub fn target(fault: Fault) -> Target<Counter> {
    Target::new("counter").players(2..=4).max_ticks(128).config("only", move |_| fault)
}

pub fn fuzzer(fault: Fault) -> Fuzzer {
    Fuzzer::new(target(fault))
}

impl Game for Counter {
    const NAME: &'static str = "counter";
    const RULES: u32 = 1;

    type Config = Fault;
    type Input = u8;
    type State = Tally;
    type Event = Beep;

    fn new(setup: &Setup<Fault>) -> Result<Self, SetupError> {
        match setup.config {
            Fault::Refuses => Err(SetupError::new("not today")),
            fault => Ok(Counter { fault, ..Counter::default() }),
        }
    }

    fn step(&mut self, inputs: &[u8], events: &mut Vec<Beep>) {
        self.step_on(Machine::default(), inputs, events);
    }

    fn step_on(&mut self, machine: Machine, inputs: &[u8], events: &mut Vec<Beep>) {
        self.tally.tick += 1;
        for (seat, &keys) in inputs.iter().enumerate() {
            self.tally.total += u32::from(keys & 1);
            let hangs =
                self.fault == Fault::Hang || self.fault == Fault::HangAfterLoad && self.loaded;
            match self.fault {
                Fault::Panic if keys & 4 != 0 => panic!("key {keys} is too much"),
                _ if hangs && keys & 4 != 0 => std::thread::sleep(Duration::MAX),
                Fault::Unsaved | Fault::Rare
                    if keys == 0xa7 || self.fault == Fault::Unsaved && keys & 1 != 0 =>
                {
                    self.hidden += 1;
                    self.tally.total += self.hidden;
                }
                Fault::Event => {
                    self.hidden += 1;
                    events.push(Beep(self.hidden));
                }
                Fault::Local if machine.local == Some(PlayerId(seat as u8)) => {
                    self.tally.total += u32::from(keys & 1);
                }
                _ => {}
            }
        }
    }

    fn save(&mut self) -> Tally {
        self.tally.clone()
    }

    fn load(&mut self, tally: &Tally) {
        (self.tally, self.loaded) = (tally.clone(), true);
    }

    fn decode(&self, bytes: &[u8]) -> Result<Tally, DecodeError> {
        codec::from_bytes(bytes)
    }

    fn check(&self, tally: &Tally) -> Result<(), String> {
        let broken = self.fault == Fault::Limit && tally.total >= 3;
        if broken { Err(format!("the total is {}", tally.total)) } else { Ok(()) }
    }

    fn activity(&self, tally: &Tally, active: &mut Vec<&'static str>) {
        active.push("ticking");
        active.extend((tally.total % 2 == 1).then_some("odd"));
    }

    fn write_snapshot(
        &mut self,
        _: PlayerId,
        base: Option<&Tally>,
        tally: &Tally,
        out: &mut Vec<u8>,
    ) {
        let total = base.filter(|_| self.fault == Fault::Delta).unwrap_or(tally).total;
        out.extend(Tally { total, ..*tally }.to_bytes());
    }

    fn read_snapshot(
        &mut self,
        _: Option<&Tally>,
        bytes: &[u8],
        tally: &mut Tally,
    ) -> Result<(), DecodeError> {
        *tally = Reader::new(bytes).value()?;
        Ok(())
    }
}
