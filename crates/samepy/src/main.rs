//! The `samepy` command: arguments, printing and exit status. The logic is in the other crates.

mod choice;
mod commands;
mod config;
mod launch;
mod notice;
mod output;
mod progress;
mod table;
mod verdict;

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use commands::callback;

fn main() -> ExitCode {
    match run(&std::env::args_os().collect::<Vec<_>>()) {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            notice::error(format!("{error:#}"));
            match error.downcast_ref() {
                Some(samepy_pin::Error::RefusedByCmake { status, .. }) => launch::end_like(*status),
                _ => ExitCode::from(2),
            }
        }
    }
}

fn run(arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    if let Some((program, rest)) = arguments.split_first() {
        if rest.first().is_some_and(|first| first == callback::NAME) {
            return callback::Args::parse_from(rest).run();
        }
        // This program is also the shim's `cmake`, and `samepy run`'s `cmake` and `meson`. On Windows
        // it is each of a pin's stand-ins too.
        if let Some(plan) = samepy_pin::stand_in::plan(Path::new(program), rest) {
            return launch::plan(plan?);
        }
    }
    commands::Cli::parse_from(arguments).run()
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
