//! `retick signal`: a signalling server on its own.

use super::live::{self, Interrupt, ListenArgs};
use super::{Verdict, output};
use std::time::Duration;

/// Run a matchbox signalling server, for `host --signal` and `join`. Each path is a room
#[derive(clap::Args)]
#[command(after_help = "Example:
  retick signal --listen 0.0.0.0    # then: retick host --signal ws://SERVER:3536/ROOM")]
pub struct Args {
    #[command(flatten)]
    listen: ListenArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Verdict> {
        let interrupt = Interrupt::catch()?;
        let (_server, address) = live::listen(&self.listen)?;
        output::note(format_args!("Signalling at ws://{address}"));
        while !interrupt.has_come() {
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(Verdict::Fine)
    }
}
