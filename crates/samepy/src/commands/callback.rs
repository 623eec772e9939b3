use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use samepy_pin::callback::{Callback, Topic};
use samepy_python::Host;

pub const NAME: &str = "__cmake";

/// Answer a pin's CMake files. Every pin on disk starts with `refresh`, so its form cannot change.
#[derive(clap::Parser)]
pub struct Args {
    pin: PathBuf,
    #[command(subcommand)]
    question: Question,
}

#[derive(clap::Subcommand)]
enum Question {
    Refresh {
        build: PathBuf,
        #[arg(long)]
        source: Option<PathBuf>,
        given: Vec<String>,
    },
    Ask {
        topic: Topic,
        #[arg(allow_hyphen_values = true)]
        details: Vec<String>,
    },
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let callback = Callback::open(Host::current()?, &self.pin)?;
        let answer = match self.question {
            Question::Refresh { build, source, given } => {
                callback.refresh(&build, source.as_deref(), &given)?
            }
            Question::Ask { topic, details } => callback.ask(topic, &details)?,
        };
        writeln!(std::io::stdout(), "{answer}")?;
        Ok(ExitCode::SUCCESS)
    }
}
