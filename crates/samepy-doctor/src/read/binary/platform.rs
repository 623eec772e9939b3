//! Operating systems and processors, as binaries, wheel tags and CMake spell them.

use std::fmt;
use std::io::Read;
use std::path::Path;

use object::{elf, macho, pe};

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
        ("x86", &["i386", "i686", "win32", "x86"]),
        ("arm", &["arm"]),
        ("ppc64", &["ppc64", "powerpc64"]),
        ("s390x", &["s390x"]),
        ("riscv64", &["riscv64"]),
    ];
    let text = text.to_ascii_lowercase();
    let mut known = SPELLINGS.iter();
    known.find(|(_, spellings)| spellings.iter().any(|it| text.contains(it))).map(|(name, _)| *name)
}

/// The processor of an ELF, a PE or a thin Mach-O file, by its first bytes.
pub fn processor_of_file(file: &Path) -> Option<&'static str> {
    let mut head = Vec::new();
    std::fs::File::open(file).ok()?.take(4096).read_to_end(&mut head).ok()?;
    let number = |at: usize, is_big_endian| {
        let bytes = [*head.get(at)?, *head.get(at.checked_add(1)?)?];
        Some(if is_big_endian { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) })
    };
    match head.as_slice() {
        [0x7f, b'E', b'L', b'F', class, order, ..] => match number(18, *order == elf::ELFDATA2MSB)?
        {
            elf::EM_X86_64 => Some("x86_64"),
            elf::EM_AARCH64 => Some("aarch64"),
            elf::EM_386 => Some("x86"),
            elf::EM_ARM => Some("arm"),
            elf::EM_PPC64 => Some("ppc64"),
            elf::EM_S390 => Some("s390x"),
            elf::EM_RISCV if *class == elf::ELFCLASS64 => Some("riscv64"),
            _ => None,
        },
        [0xcf, 0xfa, 0xed, 0xfe, a, b, c, d, ..] => match u32::from_le_bytes([*a, *b, *c, *d]) {
            macho::CPU_TYPE_X86_64 => Some("x86_64"),
            macho::CPU_TYPE_ARM64 => Some("aarch64"),
            _ => None,
        },
        [b'M', b'Z', ..] => match number(usize::from(number(0x3c, false)?) + 4, false)? {
            pe::IMAGE_FILE_MACHINE_AMD64 => Some("x86_64"),
            pe::IMAGE_FILE_MACHINE_ARM64 => Some("aarch64"),
            pe::IMAGE_FILE_MACHINE_I386 => Some("x86"),
            _ => None,
        },
        _ => None,
    }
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
