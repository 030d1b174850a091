//! Fuzzes a plain ggrs game whose state has floats: `cargo run --example fuzz_ggrs_game`.
//!
//! The game has a bug, so this prints a finding. Save `boost` too, and it prints a clean report.

use retick_fuzz::{Fuzzer, InputStatus, Options, RollbackGame, Start};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Pad {
    steer: i8,
    boost: bool,
}

#[derive(Clone, Default, Serialize)]
struct Kart {
    position: [f32; 2],
    heading: f32,
}

struct Race {
    karts: Vec<Kart>,
    /// Not in the save.
    boost: Vec<f32>,
}

impl Race {
    fn drive(&mut self, player: usize, pad: Pad) {
        let (kart, boost) = (&mut self.karts[player], &mut self.boost[player]);
        *boost = *boost * 0.9 + f32::from(pad.boost);
        kart.heading += f32::from(pad.steer) / 1024.0;
        kart.position[0] += kart.heading.cos() * (1.0 + *boost);
        kart.position[1] += kart.heading.sin() * (1.0 + *boost);
    }
}

impl RollbackGame for Race {
    type Input = Pad;
    type State = Vec<Kart>;

    fn new(start: &Start) -> Self {
        let players = start.players.into();
        Race { karts: vec![Kart::default(); players], boost: vec![0.0; players] }
    }

    fn advance(&mut self, inputs: &[(Pad, InputStatus)], _local: usize) {
        inputs.iter().enumerate().for_each(|(player, (pad, _))| self.drive(player, *pad));
    }

    fn save(&self) -> Vec<Kart> {
        self.karts.clone()
    }

    fn load(&mut self, karts: &Vec<Kart>) {
        self.karts.clone_from(karts);
    }
}

/// In a test, this is `Fuzzer::of::<Race>().test()`.
fn main() -> Result<(), retick_fuzz::Error> {
    println!("{}", Fuzzer::of::<Race>().run(&Options::default())?);
    Ok(())
}
