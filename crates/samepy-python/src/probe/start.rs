//! Starting an interpreter, within limits, and taking its report.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use process_control::{ChildExt, Control};

use super::report::Report;
use crate::{Error, Host};

pub(super) const SCRIPT: &str = include_str!("probe.py");
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// These get through `-I` and would make the interpreter describe something other than itself.
const MISLEADING: [&str; 3] = ["PYTHONEXECUTABLE", "__PYVENV_LAUNCHER__", "_PYTHON_PROJECT_BASE"];

impl Host {
    pub(super) fn start(&self, executable: &Path) -> Result<Report, Error> {
        let failed = |reason: String| Error::Failed { executable: executable.to_owned(), reason };
        let mut command = self.command(executable);
        command.args(["-I", "-B", "-c", SCRIPT]).current_dir(&self.cwd);
        command.env(
            "PYTHONPATH",
            std::env::join_paths(self.folders("PYTHONPATH")).unwrap_or_default(),
        );
        for name in MISLEADING {
            command.env_remove(name);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let output = (command.spawn())
            .and_then(|child| {
                child.controlled_with_output().time_limit(TIME_LIMIT).terminate_for_timeout().wait()
            })
            .map_err(|error| failed(error.to_string()))?
            .ok_or_else(|| Error::TimedOut {
                executable: executable.to_owned(),
                seconds: TIME_LIMIT.as_secs(),
            })?;

        if let Some(report) = Report::parse(&output.stdout) {
            return report.map_err(failed);
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        if stderr.contains("Unknown option: -I") {
            return Err(Error::TooOld(executable.to_owned()));
        }
        let mut lines = stderr.lines().map(str::trim).filter(|line| !line.is_empty());
        let cause = lines.clone().rfind(|line| line.contains("Error")).or_else(|| lines.next());
        Err(match cause {
            Some(cause) => failed(cause.to_owned()),
            None => failed(format!("it gave no answer ({})", output.status)),
        })
    }
}
