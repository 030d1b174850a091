//! The `retick` command: parses the arguments, runs one subcommand, and turns its end into an exit
//! code.

mod cli;
mod human;
mod page;

use clap::Parser;
use cli::{Cli, Verdict};
use std::io::Write;
use std::process::ExitCode;

fn main() -> ExitCode {
    match Cli::parse().run() {
        Ok(Verdict::Fine) => ExitCode::SUCCESS,
        Ok(Verdict::Mismatch) => ExitCode::from(1),
        Err(error) => {
            let message = format!("{error:#}");
            let lines: Vec<_> = message.lines().map(retick_core::text::printable).collect();
            // With stderr gone too, the exit code is all that is left to say it with.
            let _ = writeln!(std::io::stderr(), "error: {}", lines.join("\n"));
            ExitCode::from(2)
        }
    }
}
