//! Handing over to another program.

use std::process::{Command, ExitCode, ExitStatus};

use anyhow::Context;
use samepy_pin::configure::Plan;

use crate::notice;

pub fn plan(mut plan: Plan) -> anyhow::Result<ExitCode> {
    notice::warnings(&plan.warnings);
    if let Some(chosen) = &plan.chosen {
        notice::chosen(chosen);
    }
    if let Some(preparation) = &mut plan.preparation {
        let status = preparation.status().with_context(|| cannot_run(preparation))?;
        if !status.success() {
            return Ok(exit_code(status));
        }
    }
    replace_with(plan.command)
}

/// On Unix the program takes this process's place, so signals and the exit status are its own.
pub fn replace_with(mut command: Command) -> anyhow::Result<ExitCode> {
    #[cfg(unix)]
    let outcome = Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    let outcome = command.status().map(|status| std::process::exit(status.code().unwrap_or(1)));
    outcome.with_context(|| cannot_run(&command))
}

fn cannot_run(command: &Command) -> String {
    format!("cannot run `{}`", command.get_program().display())
}

fn exit_code(status: ExitStatus) -> ExitCode {
    ExitCode::from(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}
