use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use samepy_pin::init::{self, Outcome, RELATIVE_PATH};

/// Write the self-contained cmake/SamePython.cmake into a project, or upgrade it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  samepy init                Write or upgrade cmake/SamePython.cmake
  samepy init path/to/tree   The same, for another project
  samepy init --force        Replace a copy that has local edits")]
pub struct Args {
    /// The directory that holds the project's top CMakeLists.txt
    #[arg(default_value = ".")]
    project: PathBuf,
    /// Overwrite a copy that has local edits or comes from a newer samepy
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let outcome = init::init(&self.project, self.force)?;
        let version = init::version();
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
  samepy_find_python(3.8 REQUIRED COMPONENTS Interpreter Development.Module)

Then, for each extension module (leave out BINDINGS for the plain C API):

  samepy_add_extension(my_module SOURCES my_module.cpp BINDINGS pybind11)"
            )?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
