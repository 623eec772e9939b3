//! Python's import system, read and never run.

mod finder;
mod hooks;
mod statements;

pub use finder::{Finder, Form, Located};
pub use statements::{Reach, Source, Statement};
