//! CMake's own version, to the minor number: features arrive in minor releases.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CmakeVersion {
    pub major: u32,
    pub minor: u32,
}

impl CmakeVersion {
    /// The first release after the newest that samepy is tested with.
    pub fn first_unknown() -> Option<Self> {
        let newest = include_str!("../versions.txt").lines().rev().find_map(Self::parse)?;
        Some(Self::new(newest.major, newest.minor + 1))
    }

    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// Reads `3`, `3.18` or `3.18.4-rc1`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.split(['.', '-']).map(str::parse);
        let major = numbers.next()?.ok()?;
        let minor = numbers.next().unwrap_or(Ok(0)).ok()?;
        Some(Self { major, minor })
    }
}

impl fmt::Display for CmakeVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
