//! Operating systems and processors, as binaries, wheel tags and CMake spell them.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// Linux, and the other systems that use ELF.
    Linux,
    MacOs,
    Windows,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Platform {
    pub system: System,
    /// Several for a universal binary; none if unknown.
    pub processors: Vec<&'static str>,
}

/// The processor that a tag, a suffix or a name mentions, in one spelling.
pub fn processor(text: &str) -> Option<&'static str> {
    const SPELLINGS: [(&str, &[&str]); 7] = [
        ("x86_64", &["x86_64", "amd64"]),
        ("aarch64", &["aarch64", "arm64"]),
        ("x86", &["i386", "i686", "win32"]),
        ("arm", &["arm"]),
        ("ppc64", &["ppc64", "powerpc64"]),
        ("s390x", &["s390x"]),
        ("riscv64", &["riscv64"]),
    ];
    let text = text.to_ascii_lowercase();
    let mut known = SPELLINGS.iter();
    known.find(|(_, spellings)| spellings.iter().any(|it| text.contains(it))).map(|(name, _)| *name)
}

impl Platform {
    /// Reads `manylinux_2_28_x86_64`, `win_amd64` or `.cpython-312-darwin.so`.
    pub fn of_tag(tag: &str) -> Option<Self> {
        let system = match tag {
            _ if tag.contains("linux") => System::Linux,
            _ if tag.contains("macosx") || tag.contains("darwin") => System::MacOs,
            _ if tag.contains("win32") || tag.contains("win_") => System::Windows,
            _ => return None,
        };
        let processors = match processor(tag) {
            _ if tag.contains("universal2") => vec!["x86_64", "aarch64"],
            one => one.into_iter().collect(),
        };
        Some(Self { system, processors })
    }

    /// Whether a binary for this platform runs wherever `other` promises.
    pub fn covers(&self, other: &Self) -> bool {
        let has = |processor| self.processors.is_empty() || self.processors.contains(processor);
        self.system == other.system && other.processors.iter().all(has)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let unknown = self.processors.is_empty() || other.processors.is_empty();
        self.system == other.system
            && (unknown || self.processors.iter().any(|it| other.processors.contains(it)))
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.system {
            System::Linux => "Linux",
            System::MacOs => "macOS",
            System::Windows => "Windows",
        })?;
        self.processors.iter().try_for_each(|processor| write!(f, " {processor}"))
    }
}
