use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Context;
use samepy_cmake::command_line::{CommandLine, Mode};
use samepy_pin::configure::{self, Options};
use samepy_python::Host;

use crate::choice::{self, PinOptions};
use crate::{launch, progress};

/// Run CMake, with every part of the build pinned to one Python
#[derive(clap::Args)]
#[command(
    arg_required_else_help = true,
    after_help = "Examples:
  samepy cmake -S . -B build                  Use the active venv, or python3
  samepy cmake --python 3.12 -S . -B build    Use an installed CPython 3.12
  samepy cmake --python .venv build           Switch an existing build directory
  samepy cmake --preset dev
  samepy cmake --target-python sysroot --toolchain arm.cmake -B build

Afterwards, `samepy cmake --build build` builds it and judges what was built."
)]
pub struct Args {
    #[command(flatten)]
    options: PinOptions,
    /// CMake's own arguments
    #[arg(value_name = "ARGS", trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Args {
    pub fn run(mut self) -> anyhow::Result<ExitCode> {
        if matches!(CommandLine::parse(&self.arguments).mode, Mode::Configure | Mode::Workflow) {
            self.take_late_options()?;
        }
        let host = Host::current()?;
        let python = choice::request(&host, self.options.python.as_deref())?;
        let target = self.options.target_python.map(|source| host.absolute(source));
        let options =
            Options { python, target, allow_mixed: self.options.allow_mixed, ..Options::default() };
        let spinner = progress::spinner("Looking for Python");
        let plan = configure::plan(host, &options, &self.arguments)?;
        drop(spinner);
        launch::plan(plan)
    }

    /// People add samepy's options at the end of a line that they already have.
    fn take_late_options(&mut self) -> anyhow::Result<()> {
        let mut rest = std::mem::take(&mut self.arguments).into_iter();
        while let Some(argument) = rest.next() {
            let text = argument.to_string_lossy().into_owned();
            let (name, joined) = text
                .split_once('=')
                .map_or((text.as_str(), None), |(name, value)| (name, Some(value)));
            let mut value = |example: &str| {
                let next = || Some(rest.next()?.to_string_lossy().into_owned());
                joined
                    .map(str::to_owned)
                    .or_else(next)
                    .with_context(|| format!("{name} needs a value, such as {example}"))
            };
            match name {
                "--allow-mixed" if joined.is_none() => self.options.allow_mixed = true,
                "--python" => self.options.python = Some(value("`3.12` or `.venv`")?),
                "--target-python" => self.options.target_python = Some(value("a sysroot")?.into()),
                _ => self.arguments.push(argument),
            }
        }
        Ok(())
    }
}
