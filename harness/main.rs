//! The `retick` command: parses the arguments, and runs one subcommand.

mod cli;
mod human;
mod page;

use clap::FromArgMatches;
use cli::Cli;
use retick_cli::exec;
use retick_exec::Executable;
use std::process::ExitCode;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if exec::is_given() {
        let open = |command: &str, hang_after| Ok(Executable::open(command, hang_after)?.target());
        return retick_cli::exit(exec::run(open));
    }
    let cli = Cli::from_arg_matches(&retick_cli::arguments(Cli::parser()));
    retick_cli::exit(cli.map_err(Into::into).and_then(Cli::run))
}
