//! Says which Pythons a build used, for `samepy doctor` and for the verdict on a pinned build.
//!
//! `read` parses files, `evidence` gathers what they say into a `Case`, and `judge` gives the findings.
//! Dependencies run one way, in the order that `tests/layers.rs` gives.

mod claim;
mod doctor;
mod error;
mod evidence;
mod judge;
mod machine;
mod products;
mod read;
mod report;
mod scan;
mod text;
mod verdict;
mod walk;
mod wanted;

pub use doctor::{Doctor, Options};
pub use error::Error;
pub use evidence::{Failure, Kind};
pub use judge::{RULES, Report, Row};
pub use products::Products;
pub use read::generated::prepare;
pub use read::pattern::expanded;
pub use verdict::{Pinned, verdict, verdict_on_build};
