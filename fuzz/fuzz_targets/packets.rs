//! One machine of a live match sends arbitrary messages on both lanes: to a lobby, to a server, to a
//! client, and through a peer's screening into GGRS. Nothing may panic, hang or take much memory.
//!
//! Most messages are real ones of the same match with some bytes changed, since few others get past
//! the first check.
#![no_main]

#[allow(dead_code)]
#[path = "../../crates/live/tests/it/scene.rs"]
mod scene;

use libfuzzer_sys::fuzz_target;
use retick_live::room::Lane;
use retick_net::Model;
use scene::{Scene, ms, terms};

const MAX_MESSAGES: usize = 64;

fuzz_target!(|data: &[u8]| {
    let Some((&[choice, wait], mut rest)) = data.split_first_chunk() else { return };
    let mut terms = terms([Model::Rollback, Model::Rewind][usize::from(choice & 1)], 3, 200);
    terms.settings.input_delay = u32::from(choice & 2);
    terms.settings.drop_after = Some(ms(1000));
    let mut scene = Scene::full(terms);
    // Machine 0 is the host. The match begins after about 1.3 s.
    let liar = if choice & 4 == 0 { 0 } else { 2 };
    scene.run_for(ms(i64::from(wait) * 8 + 20));
    if choice & 8 != 0 {
        scene.machines[1] = scene::Stage::Dead;
    }
    for _ in 0..MAX_MESSAGES {
        let Some((&[how, age, at, len], tail)) = rest.split_first_chunk() else { break };
        let (patch, tail) = tail.split_at(tail.len().min(len.into()));
        rest = tail;
        let own = scene.sent.iter().rev().filter(|(from, _)| *from == liar);
        let (lane, mut bytes) =
            match own.map(|(_, real)| real).nth(age.into()).filter(|_| how & 1 != 0) {
                Some(real) => (real.lane, real.bytes.clone()),
                None => (if how & 2 == 0 { Lane::Game } else { Lane::Control }, Vec::new()),
            };
        let at = bytes.len().min(at.into());
        let replaced = if how & 4 == 0 { bytes.len().min(at + patch.len()) } else { bytes.len() };
        bytes.splice(at..replaced, patch.iter().copied());
        for to in (0..3).filter(|to| *to != liar) {
            scene.send(liar, to, lane, bytes.clone());
        }
        scene.run_for(ms(if how >> 4 == 15 { 1000 } else { i64::from(how >> 4) * 2 }));
    }
    scene.run_for(ms(200));
});
