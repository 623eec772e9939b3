//! Logs, as people paste them, split into configures and the events in each.

mod event;
mod split;
mod stream;
mod symptom;

pub use event::Event;
pub use split::{Configure, End, Log, split};
pub use symptom::Symptom;
