use std::io::Write;
use std::process::ExitCode;

use samepy_python::{Found, Host};

use crate::choice::{self, Format};
use crate::{notice, progress, table};

/// List the installed Pythons, and whether each has headers and a libpython
#[derive(clap::Args)]
#[command(after_help = "Examples:
  samepy list
  samepy list --format json")]
pub struct Args {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let host = Host::current()?;
        let spinner = progress::spinner("Looking for Pythons");
        let (found, broken) = samepy_python::installed(&host);
        drop(spinner);
        notice::warnings(&broken);
        match self.format {
            Format::Json => writeln!(
                anstream::stdout(),
                "{:#}",
                found.iter().map(choice::json).collect::<serde_json::Value>()
            )?,
            Format::Text => table::print(
                ["PYTHON", "ORIGIN", "HEADERS", "LIBPYTHON", "EXECUTABLE"],
                &found.iter().map(row).collect::<Vec<_>>(),
            )?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn row(Found { origin, python }: &Found) -> [String; 5] {
    let headers = if python.include_dir.is_some() { "yes" } else { "no" };
    let library = match (&python.shared_library, &python.static_library) {
        (Some(_), _) => "shared",
        (None, Some(_)) => "static",
        (None, None) => "no",
    };
    [
        python.name(),
        origin.to_string(),
        headers.to_owned(),
        library.to_owned(),
        python.executable.display().to_string(),
    ]
}
