//! Whether an installer would give a wheel to a Python, by the platform compatibility tags'
//! specification. A test compares this with `packaging`.

use std::path::Path;

use bstr::ByteSlice;
use samepy_python::recognise::Abi;
use samepy_python::{Implementation, Installation};

use crate::read::binary::{Loader, Outcome, Platform, System};
use crate::wanted::Wanted;

/// Whether some Python that is wanted takes `python` and `abi`, the first two parts of a tag.
pub fn suits_python(wanted: &Wanted, python: &str, abi: &str, is_for_any_platform: bool) -> bool {
    let kinds = [
        (Implementation::CPython, false),
        (Implementation::CPython, true),
        (Implementation::PyPy, false),
    ];
    let candidates = (6..100).flat_map(|minor| {
        kinds.map(|(implementation, threads)| Candidate {
            implementation,
            minor,
            is_free_threaded: threads,
        })
    });
    let mut candidates = candidates
        .filter(|it| (!it.is_free_threaded || it.minor >= 13) && wanted.accepts_abi(it.abi()));
    candidates.any(|it| it.takes(wanted, python, abi, is_for_any_platform))
}

struct Candidate {
    implementation: Implementation,
    minor: u32,
    is_free_threaded: bool,
}

impl Candidate {
    fn abi(&self) -> Abi {
        let (implementation, free_threaded) =
            (Some(self.implementation), Some(self.is_free_threaded));
        Abi { implementation, version: Some((3, self.minor)), free_threaded, ..Abi::default() }
    }

    fn takes(&self, wanted: &Wanted, python: &str, abi: &str, is_for_any_platform: bool) -> bool {
        let minor = self.minor;
        let is_up_to_own =
            |lead: &str, least: u32| (least..=minor).any(|it| python == format!("{lead}{it}"));
        let is_cpython = self.implementation == Implementation::CPython;
        let is_own = python == format!("{}3{minor}", if is_cpython { "cp" } else { "pp" });
        match abi {
            "none" if python == "py3" || is_up_to_own("py3", 0) => true,
            "none" if is_for_any_platform && !is_cpython => python == "pp3",
            "none" => is_own,
            _ if is_for_any_platform => false,
            _ if !is_cpython => {
                let own = wanted
                    .installation()
                    .map(|it| it.soabi().split('-').take(2).collect::<Vec<_>>().join("_"));
                is_own && own.map_or(abi.starts_with(&format!("pypy3{minor}_")), |own| own == abi)
            }
            "abi3" | "abi3t" => (abi == "abi3t") == self.is_free_threaded && is_up_to_own("cp3", 2),
            _ => {
                let threads = if self.is_free_threaded { "t" } else { "" };
                let spelt = |debug| {
                    format!("cp3{minor}{threads}{debug}{}", if minor < 8 { "m" } else { "" })
                };
                // From 3.8 on, a debug Python also takes the release ABI.
                is_own
                    && ((wanted.is_debug() && abi == spelt("d"))
                        || ((!wanted.is_debug() || minor >= 8) && abi == spelt("")))
            }
        }
    }
}

/// The platforms that one Python takes.
pub struct Platforms {
    own: Platform,
    /// As tags spell it.
    processors: Vec<String>,
    is_musl: bool,
    /// The minor version of glibc 2, where that can be read.
    glibc: Option<u32>,
}

impl Platforms {
    pub fn of(wanted: &Wanted, loader: &Loader) -> Option<Self> {
        let python: &Installation = wanted.installation()?;
        let executable = wanted.named()?.executable.as_deref().map(Path::new);
        let linkage = executable.and_then(|it| loader.linkage(it));
        let processors = match python.processor().unwrap_or_default() {
            "i386" => vec!["i686".to_owned()],
            "arm" => ["armv6l", "armv7l", "armv8l"].map(str::to_owned).into(),
            other => vec![other.replace("powerpc", "ppc")],
        };
        let mut own = Platform::of_tag(&python.extension_suffix)?;
        // A suffix on macOS names no processor.
        if own.system == System::MacOs && executable.is_some() {
            own.processors.extend(crate::read::binary::processor(std::env::consts::ARCH));
        }
        Some(Self {
            own,
            processors,
            // Before 3.11, a Python on musl has glibc's suffix.
            is_musl: python.soabi().contains("musl")
                || linkage
                    .is_some_and(|it| it.loader.as_ref().is_some_and(|name| name.contains("musl"))),
            glibc: executable.and_then(|it| glibc_of(it, loader)),
        })
    }

    pub fn include(&self, tag: &str) -> bool {
        if tag == "any" || self.own.system != System::Linux {
            return tag == "any" || Platform::of_tag(tag).is_some_and(|it| it.overlaps(&self.own));
        }
        self.processors.iter().any(|processor| {
            let Some(system) =
                tag.strip_suffix(processor.as_str()).and_then(|it| it.strip_suffix('_'))
            else {
                return false;
            };
            let glibc = match system {
                "linux" => return true,
                _ if system.starts_with("musllinux_") => return self.is_musl,
                "manylinux1" => Some(5),
                "manylinux2010" => Some(12),
                "manylinux2014" => Some(17),
                _ => system.strip_prefix("manylinux_2_").and_then(|minor| minor.parse().ok()),
            };
            let oldest = if matches!(processor.as_str(), "x86_64" | "i686") { 5 } else { 17 };
            !self.is_musl
                && glibc.is_some_and(|it| it >= oldest && self.glibc.is_none_or(|own| it <= own))
        })
    }
}

/// From the banner of the C library that the interpreter loads.
fn glibc_of(executable: &Path, loader: &Loader) -> Option<u32> {
    let need = loader
        .needs(executable, None)
        .into_iter()
        .find(|need| need.name.starts_with("libc.so.6"))?;
    let Outcome::Found(file, _) = need.outcome else { return None };
    let bytes = std::fs::read(file).ok()?;
    let (_, rest) = bytes.split_once_str("release version 2.")?;
    rest.split(|byte| !byte.is_ascii_digit()).next()?.to_str().ok()?.parse().ok()
}
