use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use samepy_python::{Considered, Host, Verdict};
use serde_json::json;

use crate::choice::{self, Format};
use crate::table;

/// Print the Python that samepy would choose here
#[derive(clap::Args)]
#[command(after_help = "Examples:
  samepy find                   The Python that a build of this folder gets
  samepy find '>=3.10,<3.13'    The best installed one in a range
  samepy find --explain         Each candidate, and why it won or lost
  samepy find --format json     With its headers, library and packages")]
pub struct Args {
    /// An executable, a prefix or venv folder, `3.12`, `3.14t`, `pypy3.9`, or a range
    #[arg(value_name = "REQ")]
    request: Option<String>,
    /// The same as REQ
    #[arg(long, value_name = "REQ", conflicts_with = "request")]
    python: Option<String>,
    /// Describe the Python that a cross build is for, from its files
    #[arg(long, value_name = "DIR", conflicts_with = "explain")]
    target_python: Option<PathBuf>,
    /// Show each candidate, and why it won or lost
    #[arg(long)]
    explain: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let host = Host::current()?;
        if let Some(source) = &self.target_python {
            let target = choice::target(&host, source)?;
            match self.format {
                Format::Json => writeln!(
                    anstream::stdout(),
                    "{:#}",
                    choice::installation_json(&target.installation, "--target-python")
                ),
                Format::Text => writeln!(anstream::stdout(), "{target}"),
            }?;
            return Ok(ExitCode::SUCCESS);
        }
        let selection = choice::select(
            &host,
            &choice::question(&host, self.request.or(self.python).as_deref())?,
        );
        let rows: Vec<_> = selection.considered.iter().map(row).collect();
        let mut out = anstream::stdout();
        if self.format == Format::Json {
            let mut answer = choice::json(&selection.result?);
            if self.explain {
                answer["candidates"] = rows.iter().map(|[origin, subject, verdict]| json!({ "origin": origin, "candidate": subject, "verdict": verdict })).collect();
            }
            writeln!(out, "{answer:#}")?;
        } else if self.explain {
            table::print(["FROM", "CANDIDATE", "VERDICT"], &rows)?;
            writeln!(out, "\n{}", selection.result?.python)?;
        } else {
            writeln!(out, "{}", selection.result?.python.executable.display())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn row(considered: &Considered) -> [String; 3] {
    let verdict = match &considered.verdict {
        Verdict::Chosen => "chosen".to_owned(),
        Verdict::Unsuitable { python, wanted } => format!("{python} does not match {wanted}"),
        Verdict::Broken(error) => format!("unusable: {error}"),
        Verdict::Outranked => "not tried: it comes later in the order".to_owned(),
    };
    [considered.origin.to_string(), considered.subject.clone(), verdict]
}
