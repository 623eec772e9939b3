use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use samepy_check::Survey;
use samepy_pin::init::{self, Kind, Outcome, RELATIVE_PATH};

/// Write the self-contained cmake/SamePython.cmake into a project, or upgrade it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  samepy init                Write or upgrade cmake/SamePython.cmake
  samepy init --minimal      Only finding, forwarding and verifying
  samepy init path/to/tree   The same, for another project
  samepy init --force        Replace a copy that has local edits")]
pub struct Args {
    /// The directory that holds the project's top CMakeLists.txt
    #[arg(default_value = ".")]
    project: PathBuf,
    /// Write only samepy_find_python, samepy_forward_args and samepy_verify; a later init keeps this
    #[arg(long, conflicts_with = "full")]
    minimal: bool,
    /// Go back from the minimal module to the whole one
    #[arg(long)]
    full: bool,
    /// Overwrite a copy that has local edits or comes from a newer samepy
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let asked = self.minimal.then_some(Kind::Minimal).or(self.full.then_some(Kind::Full));
        let (outcome, kind) = init::init(&self.project, asked, self.force)?;
        let version = match kind {
            Kind::Minimal => format!("{} (minimal)", init::version()),
            Kind::Full => init::version().to_string(),
        };
        let project = samepy_check::resolve(&self.project)?;
        let survey = match outcome {
            Outcome::Created => samepy_check::survey(&project)?,
            _ => Survey::default(),
        };
        let arguments = match (&survey.arguments[..], kind) {
            ([], Kind::Minimal) => "REQUIRED COMPONENTS Interpreter".to_owned(),
            ([], Kind::Full) => "REQUIRED COMPONENTS Interpreter Development.Module".to_owned(),
            (own, _) => own.join(" "),
        };
        let mut out = anstream::stdout();
        match outcome {
            Outcome::Created => writeln!(out, "Wrote {RELATIVE_PATH}, version {version}."),
            Outcome::UpToDate => writeln!(out, "{RELATIVE_PATH} is up to date, version {version}."),
            Outcome::Upgraded => writeln!(out, "Upgraded {RELATIVE_PATH} to version {version}."),
            Outcome::Overwritten => {
                writeln!(out, "Replaced {RELATIVE_PATH} with version {version}.")
            }
        }?;
        if outcome == Outcome::Created {
            writeln!(
                out,
                "
Add these lines to CMakeLists.txt, after project() and in place of its searches for Python:

  include({RELATIVE_PATH})
  samepy_find_python({arguments})"
            )?;
        }
        if outcome == Outcome::Created && kind == Kind::Full {
            writeln!(
                out,
                "
Then, for each extension module (leave out BINDINGS for the plain C API):

  samepy_add_extension(my_module SOURCES my_module.cpp BINDINGS pybind11)"
            )?;
        }
        if let Some(minimum) = survey.minimum_cmake.filter(|&it| it < init::MINIMUM_CMAKE) {
            writeln!(
                out,
                "\nThe project supports CMake {minimum}. Including the module raises that to {}.",
                init::MINIMUM_CMAKE
            )?;
        }
        if samepy_check::is_ignored(&project.join(RELATIVE_PATH)) {
            writeln!(
                out,
                "\ngit ignores {RELATIVE_PATH}, and everyone who builds the project needs it: add it with `git add -f`."
            )?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
