//! One file a subcommand. Each has an `Args` whose `run` returns the exit status; an `Err` is status 2.

pub mod callback;
mod check;
mod cmake;
mod completions;
mod doctor;
mod find;
mod init;
mod list;
mod pin;
mod rule;
mod run;
mod shim;

use std::process::ExitCode;

/// One Python for the whole CMake build.
#[derive(clap::Parser)]
#[command(
    name = "samepy",
    version,
    after_help = "Examples:
  samepy shim                   Make plain `cmake` mean `samepy cmake`
  samepy cmake -S . -B build    Configure, with every search pinned to one Python
  samepy doctor build           Say which Pythons a build really used
  samepy check --fix            Find and mend the causes in a source tree

Exit status: 0 fine, 1 findings, 2 could not do the job. `cmake` and `run` return the child's,
and 1 for a configure or a build that mixes Pythons."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Shim(shim::Args),
    Cmake(cmake::Args),
    Run(run::Args),
    Pin(pin::Args),
    Find(find::Args),
    List(list::Args),
    Doctor(doctor::Args),
    Check(check::Args),
    Init(init::Args),
    Rule(rule::Args),
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::Shim(args) => args.run(),
            Command::Cmake(args) => args.run(),
            Command::Run(args) => args.run(),
            Command::Pin(args) => args.run(),
            Command::Find(args) => args.run(),
            Command::List(args) => args.run(),
            Command::Doctor(args) => args.run(),
            Command::Check(args) => args.run(),
            Command::Init(args) => args.run(),
            Command::Rule(args) => args.run(),
            Command::Completions(args) => args.run(),
        }
    }
}
