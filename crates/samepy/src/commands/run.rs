use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Context;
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
        let chosen =
            choice::select(&host, &choice::question(&host, self.options.python.as_deref())?)
                .result?;
        let mut command =
            samepy_pin::run::command(host, &chosen, self.options.allow_mixed, program)?;
        command.args(arguments);
        notice::chosen(&chosen);
        launch::replace_with(command)
    }
}
