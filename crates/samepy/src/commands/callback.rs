use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use samepy_pin::callback::{Callback, Need, Topic};
use samepy_python::Host;

pub const NAME: &str = "__cmake";

/// Answer a pin's CMake files. Pins on disk make these calls, so their form cannot change.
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
        given: Vec<String>,
    },
    Ask {
        topic: Topic,
        #[arg(allow_hyphen_values = true)]
        details: Vec<String>,
    },
    // The rest are format 1's.
    Describe {
        path: PathBuf,
    },
    IsForeign {
        executable: PathBuf,
        path: PathBuf,
    },
    Advise {
        executable: PathBuf,
        #[arg(long)]
        versions: String,
        needs: Vec<Need>,
    },
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let callback = Callback::open(Host::current()?, &self.pin)?;
        let answer = match self.question {
            Question::Refresh { build, given } => callback.refresh(&build, &given)?,
            Question::Ask { topic, details } => callback.ask(topic, &details)?,
            Question::Describe { path } => callback.describe(&path)?,
            Question::IsForeign { executable, path } => {
                if callback.is_foreign(&executable, &path)? { "yes" } else { "no" }.to_owned()
            }
            Question::Advise { executable, versions, needs } => {
                callback.advise(&executable, &versions, &needs)?
            }
        };
        writeln!(std::io::stdout(), "{answer}")?;
        Ok(ExitCode::SUCCESS)
    }
}
