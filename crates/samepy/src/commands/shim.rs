use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use samepy_pin::shim;
use samepy_python::Host;
use serde_json::json;

use crate::notice;

/// Make plain `cmake` mean `samepy cmake`, for a shell, an IDE or CI
#[derive(clap::Args)]
#[command(after_help = "Examples:
  samepy shim                 Into a folder of its own, and say how to use that
  samepy shim ~/.local/bin    Into a folder that is on PATH already
  samepy shim --remove")]
pub struct Args {
    /// Where to put `cmake`, `ctest` and `cpack`
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Take the shim away
    #[arg(long)]
    remove: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let host = Host::current()?;
        let folder = match self.folder {
            Some(folder) => host.absolute(folder),
            None => shim::default_folder(&host)?,
        };
        let mut out = std::io::stdout();
        if self.remove {
            let done = if shim::remove(&folder)? {
                "Removed the shim from"
            } else {
                "There is no shim in"
            };
            writeln!(out, "{done} {}", folder.display())?;
            return Ok(ExitCode::SUCCESS);
        }
        let cmake = shim::install(&host, &folder)?;
        match shim::real_cmake(&host) {
            Ok(real) => {
                writeln!(out, "{} is samepy, in front of {}", cmake.display(), real.display())?
            }
            Err(error) => notice::warnings(&[error]),
        }
        let text = folder.to_string_lossy();
        let (shell, actions) = if cfg!(windows) {
            let quoted = format!("'{}'", text.replace('\'', "''"));
            (
                format!("$env:PATH = {quoted} + ';' + $env:PATH"),
                format!("{quoted} >> $env:GITHUB_PATH"),
            )
        } else {
            let quoted = shlex::try_quote(&text)?;
            (
                format!("export PATH={quoted}:\"$PATH\""),
                format!("echo {quoted} >> \"$GITHUB_PATH\""),
            )
        };
        writeln!(
            out,
            "\nIn your shell's profile, after anything else that changes PATH:\n  {shell}\n\
             In VS Code's settings:\n  \"cmake.cmakePath\": {}\n\
             In CLion, as the CMake of your toolchain:\n  {}\n\
             In GitHub Actions:\n  {actions}",
            json!(cmake.to_string_lossy()),
            cmake.display()
        )?;
        Ok(ExitCode::SUCCESS)
    }
}
