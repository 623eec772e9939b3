//! A spinner on the terminal, for work that turns out to take long.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_millis(700);
const FRAME: Duration = Duration::from_millis(100);

/// Spins until it is dropped, and then leaves nothing on the screen.
pub struct Spinner(Option<(Sender<()>, JoinHandle<()>)>);

pub fn spinner(message: &'static str) -> Spinner {
    if !std::io::stderr().is_terminal() {
        return Spinner(None);
    }
    let (stop, stopped) = mpsc::channel();
    let thread = std::thread::Builder::new().spawn(move || {
        if stopped.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            let bar = indicatif::ProgressBar::new_spinner().with_message(message);
            while stopped.recv_timeout(FRAME) == Err(RecvTimeoutError::Timeout) {
                bar.tick();
            }
            bar.finish_and_clear();
        }
    });
    Spinner(thread.ok().map(|thread| (stop, thread)))
}

impl Drop for Spinner {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}
