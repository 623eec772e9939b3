//! Running another program, and judging the configure or the build that it was.

use std::process::{Command, ExitCode, ExitStatus};

use anyhow::Context;
use samepy_pin::configure::{self, Options, Plan, Then};
use samepy_pin::outcome::Outcome;

use crate::{notice, verdict};

pub fn plan(mut plan: Plan) -> anyhow::Result<ExitCode> {
    notice::warnings(&plan.warnings);
    plan.chosen.iter().for_each(notice::chosen);
    let again = |reason: &str, again: Plan, sequel| {
        notice::status(format!("configuring again, because {reason}"));
        self::plan(Plan { sequel, ..again })
    };
    let (status, is_sound) = match plan.then {
        Then::Nothing if plan.sequel.is_none() => return replace_with(plan.command),
        Then::Nothing => (wait_for(&mut plan.command)?, true),
        Then::Built(build) => {
            let status = wait_for(&mut plan.command)?;
            if status.code().is_some_and(|code| code != 0) {
                notice::warnings(build.missing_packages().as_slice());
            }
            (
                status,
                status.success()
                    && verdict::after_build(&build.host, &build.folder, &build.choice()?),
            )
        }
        Then::ConfiguredPlainly(unpinned) => {
            let status = wait_for(&mut plan.command)?;
            if let Some(pinned) = unpinned.outcome(status)? {
                return again("the project asks for Python", pinned, plan.sequel);
            }
            (status, true)
        }
        Then::Configured(mut pending) => {
            samepy_doctor::prepare(&pending.build, pending.generator.as_deref());
            let status = wait_for(&mut plan.command)?;
            match pending.outcome(status)? {
                Outcome::Again { reason, plan: next } => return again(&reason, *next, plan.sequel),
                Outcome::Settled { choice, chosen, warnings } => {
                    chosen.as_deref().into_iter().for_each(notice::chosen);
                    notice::warnings(&warnings);
                    if status.code().is_some_and(|code| code != 0) {
                        verdict::after_failure(&pending.host, &pending.build);
                    }
                    (
                        status,
                        status.success()
                            && verdict::after_configure(&pending.host, &pending.build, &choice),
                    )
                }
            }
        }
    };
    match plan.sequel {
        _ if !status.success() => Ok(end_like(status)),
        _ if !is_sound => Ok(ExitCode::FAILURE),
        Some((host, arguments)) => self::plan(configure::plan(
            host,
            &Options { is_repeat: true, ..Options::default() },
            &arguments,
        )?),
        None => Ok(ExitCode::SUCCESS),
    }
}

/// On Unix the program takes this process's place, so signals and the exit status are its own.
pub fn replace_with(mut command: Command) -> anyhow::Result<ExitCode> {
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command))
        .with_context(|| cannot_run(&command));
    #[cfg(not(unix))]
    wait_for(&mut command).map(end_like)
}

/// Passes on the signals that ask this process to stop.
#[cfg(unix)]
pub fn wait_for(command: &mut Command) -> anyhow::Result<ExitStatus> {
    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let mut signals =
        signal_hook::iterator::Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let mut child = command.spawn().with_context(|| cannot_run(command))?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        for signal in
            signals.wait().filter(|signal| *signal != SIGCHLD).filter_map(Signal::from_named_raw)
        {
            kill_process(Pid::from_child(&child), signal).ok();
        }
    }
}

/// The console gives Ctrl-C to the program too, and it is the one to decide what happens.
#[cfg(not(unix))]
pub fn wait_for(command: &mut Command) -> anyhow::Result<ExitStatus> {
    signal_hook::flag::register(signal_hook::consts::SIGINT, std::sync::Arc::default())?;
    command.status().with_context(|| cannot_run(command))
}

/// Ends as the program did: by its signal, or with its status.
pub fn end_like(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        signal_hook::low_level::emulate_default_handler(signal).ok();
    }
    let code = status.code().unwrap_or(1);
    // Windows has statuses that `ExitCode` cannot hold.
    u8::try_from(code).map_or_else(|_| std::process::exit(code), ExitCode::from)
}

fn cannot_run(command: &Command) -> String {
    format!("cannot run `{}`", command.get_program().display())
}
