use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Context;
use samepy_pin::run::Launch;
use samepy_python::Host;

use crate::choice::{self, PinOptions};
use crate::{launch, notice};

/// Run a program, with the CMake that it starts pinned to one Python
#[derive(clap::Args)]
#[command(after_help = "Examples:
  samepy run -- pip install .
  samepy run --python 3.12 -- ./build.sh
  samepy run --python .venv -- colcon build")]
pub struct Args {
    #[command(flatten)]
    options: PinOptions,
    /// The program and its arguments
    #[arg(value_name = "CMD", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (program, arguments) = self.command.split_first().context("name a program to run")?;
        let host = Host::current()?;
        let question = choice::question(&host, self.options.python.as_deref())?;
        let (choice, chosen) = self.options.choose(&host, question, None)?;
        let Launch { mut command, scratch, warning } =
            samepy_pin::run::command(host, &choice, &chosen.origin, program)?;
        command.args(arguments);
        notice::chosen(&chosen);
        notice::warnings(warning.as_slice());
        if scratch.is_none() {
            return launch::replace_with(command);
        }
        let status = launch::wait_for(&mut command)?;
        drop(scratch);
        Ok(launch::end_like(status))
    }
}
