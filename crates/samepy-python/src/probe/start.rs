//! Starting an interpreter, within limits, and taking its report.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use super::report::Report;
use crate::{Error, Host};

pub(super) const SCRIPT: &str = include_str!("probe.py");
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// How long to wait for the pipes to close once the interpreter has ended, or has answered. A
/// process that it has left behind may hold them for ever.
const GRACE: Duration = Duration::from_millis(300);
/// A report takes a few kilobytes.
const SIZE_LIMIT: usize = 4 << 20;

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
        // Where the install manager for Windows has no runtime, its `python.exe` downloads one.
        command.env("PYTHON_MANAGER_AUTOMATIC_INSTALL", "false");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| failed(error.to_string()))?;
        let output = listen(&mut child);
        // It has had its time. One that has ended already is unaffected.
        let _ = child.kill();
        let status = child.wait().map_err(|error| failed(error.to_string()))?;
        let [stdout, stderr] = match output {
            Ok(streams) => streams,
            Err(Cut::TooSlow) => {
                let seconds = TIME_LIMIT.as_secs();
                return Err(Error::TimedOut { executable: executable.to_owned(), seconds });
            }
            Err(Cut::TooLong) => {
                return Err(failed(format!(
                    "it printed over {} MB and no answer",
                    SIZE_LIMIT >> 20
                )));
            }
            Err(Cut::Failed(error)) => return Err(failed(error.to_string())),
        };

        if let Some(report) = Report::parse(&stdout) {
            return report.map_err(failed);
        }
        let stderr = String::from_utf8_lossy(&stderr);
        if stderr.contains("Unknown option: -I") {
            return Err(Error::TooOld(executable.to_owned()));
        }
        let mut lines = stderr.lines().map(str::trim).filter(|line| !line.is_empty());
        let cause = lines.clone().rfind(|line| line.contains("Error")).or_else(|| lines.next());
        Err(match cause {
            Some(cause) => failed(cause.to_owned()),
            None => failed(format!("it gave no answer ({status})")),
        })
    }
}

/// Why samepy stopped listening before it had an answer.
enum Cut {
    TooSlow,
    TooLong,
    Failed(io::Error),
}

/// The standard output and the standard error.
fn listen(child: &mut Child) -> Result<[Vec<u8>; 2], Cut> {
    let (sender, chunks) = mpsc::sync_channel(16);
    relay(child.stdout.take(), 0, sender.clone()).map_err(Cut::Failed)?;
    relay(child.stderr.take(), 1, sender).map_err(Cut::Failed)?;
    let started = Instant::now();
    let mut streams = [Vec::new(), Vec::new()];
    let mut finished: Option<Instant> = None;
    let mut is_closed = false;
    loop {
        match chunks.recv_timeout(Duration::from_millis(20)) {
            Ok((stream, chunk)) => streams[stream].extend(chunk),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => is_closed = true,
        }
        let has_ended = child.try_wait().map_err(Cut::Failed)?.is_some();
        let has_answered = Report::parse(&streams[0]).is_some();
        if has_ended || has_answered {
            let since = finished.get_or_insert_with(Instant::now);
            if is_closed || since.elapsed() > GRACE {
                return Ok(streams);
            }
        }
        if streams.iter().any(|stream| stream.len() > SIZE_LIMIT) {
            return if has_answered { Ok(streams) } else { Err(Cut::TooLong) };
        }
        if finished.is_none() && started.elapsed() > TIME_LIMIT {
            return Err(Cut::TooSlow);
        }
        if is_closed {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Sends on what a pipe gives. The thread is never joined, since the pipe may never close.
fn relay(
    pipe: Option<impl Read + Send + 'static>,
    stream: usize,
    sender: SyncSender<(usize, Vec<u8>)>,
) -> io::Result<()> {
    let Some(mut pipe) = pipe else { return Ok(()) };
    let copy = move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if sender.send((stream, buffer[..length].to_vec())).is_err() {
                break;
            }
        }
    };
    std::thread::Builder::new().spawn(copy).map(drop)
}
