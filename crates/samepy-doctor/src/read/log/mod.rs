//! Logs, as people paste them, split into configures and the events in each.

mod event;
mod messages;
mod scene;
mod split;
mod stream;

pub use event::Event;
#[cfg(test)]
pub use messages::MESSAGES;
pub use messages::{Said, Weight};
pub use scene::Scene;
pub use split::{Configure, End, Log, split};
