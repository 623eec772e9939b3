//! Finds Pythons and asks them about themselves. Knows nothing about CMake.
//!
//! [`Host::probe`] turns an executable into an [`Interpreter`]; [`select`] picks one from what the
//! user asked for; [`installed`] lists them all.

mod distributions;
mod error;
pub mod files;
mod hazard;
mod host;
mod installation;
mod interpreter;
mod locate;
mod origin;
mod probe;
pub mod project;
pub mod recognise;
mod request;
pub mod requirements;
mod select;
mod target;

pub use distributions::Distribution;
pub use error::Error;
pub use hazard::Hazard;
pub use host::Host;
pub use installation::{
    Identity, Implementation, Installation, Package, Paths, Version, WindowsFiles,
};
pub use interpreter::Interpreter;
pub use locate::{Found, executables, installed};
pub use origin::Origin;
pub use request::{Build, Request};
pub use select::{Considered, Previous, Question, Selection, Verdict, Wish, select};
pub use target::Target;
