//! One file a subcommand. Each has an `Args` whose `run` returns the exit status; an `Err` is status 2.

mod check;
mod completions;
mod doctor;
mod init;
mod rule;

use std::process::ExitCode;

/// One Python for the whole CMake build.
#[derive(clap::Parser)]
#[command(name = "samepy", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Doctor(doctor::Args),
    Check(check::Args),
    Init(init::Args),
    Rule(rule::Args),
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::Doctor(args) => args.run(),
            Command::Check(args) => args.run(),
            Command::Init(args) => args.run(),
            Command::Rule(args) => args.run(),
            Command::Completions(args) => args.run(),
        }
    }
}
