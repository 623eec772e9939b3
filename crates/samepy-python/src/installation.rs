//! One build of Python, as the probe or its files describe it. Every path in it exists, unless it
//! says otherwise.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.split('.').map(str::parse).collect::<Result<Vec<u32>, _>>().as_deref() {
            Ok(&[major, minor, patch]) => Ok(Self { major, minor, patch }),
            _ => Err(format!("`{text}` is not a version")),
        }
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Implementation {
    CPython,
    PyPy,
}

impl fmt::Display for Implementation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// What tells installations apart. A venv and its base are the same one; two copies of one version
/// are not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    /// With links resolved.
    pub prefix: PathBuf,
    pub implementation: Implementation,
    pub version: Version,
    pub abi_flags: String,
}

/// `sysconfig`'s installation folders. They need not exist.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Paths {
    pub stdlib: PathBuf,
    pub platstdlib: PathBuf,
    pub purelib: PathBuf,
    pub platlib: PathBuf,
}

/// NumPy, pybind11 or nanobind, as a build would see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Package {
    pub version: Option<String>,
    /// The folder that `import` would load.
    pub location: PathBuf,
    /// What a build needs of it: NumPy's headers, or a binding library's package configuration.
    pub build_dir: Option<PathBuf>,
    /// The installer's record of it, which an upgrade renames.
    pub metadata: Option<PathBuf>,
    /// The tag of its compiled parts, when this interpreter cannot load them.
    pub built_for: Option<String>,
}

impl Package {
    pub fn is_usable(&self) -> bool {
        self.build_dir.is_some() && self.built_for.is_none()
    }
}

/// What a module or an embedding program is built against.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Installation {
    pub version: Version,
    /// With any pre-release part: `3.15.0rc1`.
    pub full_version: String,
    pub implementation: Implementation,
    /// PyPy's own version; for CPython the same as `version`.
    pub implementation_version: String,
    /// `t`, `d` and `m`, as in `libpython3.14t.so`.
    pub abi_flags: String,
    pub pointer_size: u8,
    /// `sys.platform`.
    pub platform: String,
    pub prefix: PathBuf,
    pub base_prefix: PathBuf,
    /// The folder of `Python.h`.
    pub include_dir: Option<PathBuf>,
    /// Where Debian keeps the real `pyconfig.h`, if a compiler for this Python would not look there.
    #[serde(default)]
    pub multiarch_include_dir: Option<PathBuf>,
    /// The shared libpython, or on Windows its import library.
    pub shared_library: Option<PathBuf>,
    pub static_library: Option<PathBuf>,
    /// `libpython3.so` or `python3.lib`.
    pub stable_abi_library: Option<PathBuf>,
    /// What the static library must be linked with.
    pub link_flags: Vec<String>,
    /// `.cpython-312-x86_64-linux-gnu.so`.
    pub extension_suffix: String,
    /// Every suffix that it imports.
    pub extension_suffixes: Vec<String>,
    /// Where it runs. A cross build's target need not have them on this machine.
    pub paths: Paths,
    pub numpy: Option<Package>,
}

/// What goes with an import library on Windows.
#[derive(Debug, Default)]
pub struct WindowsFiles {
    pub dll: Option<PathBuf>,
    pub debug_library: Option<PathBuf>,
    pub debug_dll: Option<PathBuf>,
}

impl Installation {
    /// Nothing for any other kind of library.
    pub fn windows_files(&self, library: Option<&Path>) -> WindowsFiles {
        let stem = library.and_then(|file| files::name(file).strip_suffix(".lib"));
        let file = |folder: &str, ending: &str| {
            let path = self.base_prefix.join(folder).join(format!("{}{ending}", stem?));
            path.is_file().then_some(path)
        };
        WindowsFiles {
            dll: file("", ".dll"),
            debug_library: file("libs", "_d.lib"),
            debug_dll: file("", "_d.dll"),
        }
    }

    pub fn identity(&self) -> Identity {
        Identity {
            prefix: files::real(&self.base_prefix),
            implementation: self.implementation,
            version: self.version,
            abi_flags: self.abi_flags.clone(),
        }
    }

    pub fn same_installation(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    /// The same installation, with the same packages.
    pub fn same_environment(&self, other: &Self) -> bool {
        self.same_installation(other) && files::same(&self.prefix, &other.prefix)
    }

    pub fn is_venv(&self) -> bool {
        self.prefix != self.base_prefix
    }

    pub fn is_free_threaded(&self) -> bool {
        self.abi_flags.contains('t')
    }

    pub fn is_debug(&self) -> bool {
        self.abi_flags.contains('d')
    }

    /// The library to embed it with: the shared one if there is one.
    pub fn library(&self) -> Option<&Path> {
        self.shared_library.as_deref().or(self.static_library.as_deref())
    }

    /// `cpython-312-x86_64-linux-gnu`. It is cut from the suffix because PyPy's own `SOABI` lacks the platform.
    pub fn soabi(&self) -> &str {
        suffix_tag(&self.extension_suffix)
    }

    /// The end of [`Self::soabi`], such as `aarch64-linux-gnu`.
    pub fn soabi_platform(&self) -> &str {
        self.soabi().splitn(3, '-').last().unwrap_or_default()
    }

    /// Where Debian would keep the real `pyconfig.h`, below `include`: `x86_64-linux-gnu/python3.11`.
    pub fn multiarch_subfolder(&self) -> Option<PathBuf> {
        Some(Path::new(self.soabi_platform()).join(self.include_dir.as_ref()?.file_name()?))
    }

    /// `abi3` and its like, best first.
    pub fn stable_abi_tags(&self) -> impl Iterator<Item = &str> {
        let tags = self.extension_suffixes.iter().map(|suffix| suffix_tag(suffix));
        tags.filter(|tag| tag.starts_with("abi"))
    }

    pub fn owns_headers(&self, folder: &Path) -> bool {
        self.include_dir.as_ref().is_some_and(|own| files::same(own, folder))
    }

    pub fn owns_library(&self, file: &Path) -> bool {
        let mut known = [&self.shared_library, &self.static_library, &self.stable_abi_library]
            .into_iter()
            .flatten();
        let Version { major, minor, .. } = self.version;
        let name = format!("libpython{major}.{minor}{}.", self.abi_flags);
        // Some installations hold further copies, such as the one in `config-3.x`.
        let is_copy = |own: &PathBuf| {
            own.parent().is_some_and(|folder| files::real(file).starts_with(files::real(folder)))
        };
        known.any(|own| {
            let WindowsFiles { dll, debug_library, debug_dll } = self.windows_files(Some(own));
            let mut companions = [dll, debug_library, debug_dll].into_iter().flatten();
            files::same(own, file)
                || companions.any(|it| files::same(&it, file))
                || (files::name(file).starts_with(&name) && is_copy(own))
        })
    }

    /// The processor that its modules are built for, as its suffix spells it: `x86_64`, `aarch64`,
    /// `amd64`. Suffixes on macOS name none.
    pub fn processor(&self) -> Option<&str> {
        let words: Vec<_> = self.soabi().split('-').collect();
        match words.iter().position(|word| *word == "linux") {
            Some(system) => words.get(system.checked_sub(1)?).copied().filter(|_| system > 2),
            None => words
                .last()?
                .strip_prefix("win")
                .map(|rest| rest.strip_prefix('_').unwrap_or("x86")),
        }
    }

    /// `3.12`.
    pub fn series(&self) -> String {
        format!("{}.{}", self.version.major, self.version.minor)
    }

    /// `CPython 3.14.0t`.
    pub fn name(&self) -> String {
        format!("{} {}{}", self.implementation, self.full_version, self.abi_flags.replace('m', ""))
    }
}

/// `abi3` of `.abi3.so`; nothing of `.so`.
fn suffix_tag(suffix: &str) -> &str {
    suffix.split_once('.').and_then(|(_, rest)| rest.rsplit_once('.')).map_or("", |(tag, _)| tag)
}
