//! What a file is, from its path alone.

use bstr::ByteSlice;

use super::{folders, split};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Cmake,
    /// Input to `configure_file`.
    Template,
    /// It may pass flags to CMake, or tell people to.
    Driver(Language),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Also Dockerfiles, Makefiles and packagers' recipes.
    Shell,
    Batch,
    PowerShell,
    Yaml,
    Python,
    Toml,
    Json,
    Prose,
}

/// Of files in TOML and its like, those that drive builds. The rest are data.
const BUILD_SETTINGS: [&str; 8] = [
    "pyproject",
    "setup",
    "tox",
    "pixi",
    "cibuildwheel",
    "mise",
    "Makefile",
    "py-build-cmake.local",
];

impl Kind {
    pub fn of(file_name: &str) -> Option<Self> {
        let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
        let language = match extension.to_ascii_lowercase().as_str() {
            _ if file_name == "CMakeLists.txt" => return Some(Self::Cmake),
            _ if ["README.CMAKE", "INSTALL.CMAKE", "README.cmake"].contains(&file_name) => {
                Language::Prose
            }
            "cmake" => return Some(Self::Cmake),
            "in" | "tmpl" | "template" => return Some(Self::Template),
            _ if is_history(stem) => return None,
            "sh" | "bash" | "ac" | "zsh" | "mk" | "spec" | "nix" | "rb" | "ebuild"
            | "dockerfile" => Language::Shell,
            "bat" | "cmd" => Language::Batch,
            "ps1" | "psm1" => Language::PowerShell,
            "yml" | "yaml" => Language::Yaml,
            "py" => Language::Python,
            "toml" | "ini" | "cfg" if BUILD_SETTINGS.contains(&stem.trim_start_matches('.')) => {
                Language::Toml
            }
            "json" => Language::Json,
            // A ROS package's manifest.
            "xml" if stem == "package" => Language::Prose,
            "md" | "markdown" | "mdx" | "rst" | "txt" | "adoc" | "dox" | "doc" => Language::Prose,
            _ if stem.starts_with("Dockerfile") || stem == "Containerfile" => Language::Shell,
            _ if stem == "README" || stem == "INSTALL" => Language::Prose,
            "" if !stem.contains(char::is_lowercase) && stem != "PKGBUILD" => Language::Prose,
            "" => Language::Shell,
            _ => return None,
        };
        Some(Self::Driver(language))
    }
}

/// Whether it lists packages for pip.
pub fn is_requirements(file_name: &str) -> bool {
    file_name.contains("requirements") && file_name.ends_with(".txt")
}

/// A changelog names old flags on purpose.
fn is_history(name: &str) -> bool {
    const STARTS: [&str; 8] =
        ["changelog", "changes", "news", "history", "releasenotes", "whatsnew", "migrat", "upgrad"];
    const ENDS: [&str; 3] = ["changelog", "history", "releasenotes"];
    let letters = name.bytes().filter(u8::is_ascii_alphabetic);
    let letters = || letters.clone().map(|byte| byte.to_ascii_lowercase());
    STARTS.iter().any(|start| letters().take(start.len()).eq(start.bytes()))
        || ENDS.iter().any(|end| letters().rev().take(end.len()).eq(end.bytes().rev()))
}

/// Whether the file is prose in a folder of release notes, or the like.
pub fn is_in_history(path: &str, kind: Kind) -> bool {
    kind == Kind::Driver(Language::Prose) && folders(path).any(|it| is_history(split(it).1))
}

/// samepy's own module, and copies of CMake's.
pub fn is_copied_module(path: &str, bytes: &[u8]) -> bool {
    let (folder, name) = split(path);
    let holds = |text: &str| bytes.contains_str(text);
    match name {
        "FindPython.cmake" | "FindPython2.cmake" | "FindPython3.cmake" => {
            holds("FindPython/Support.cmake")
        }
        "FindPythonInterp.cmake" => true,
        "FindPythonLibs.cmake" => {
            ["Kitware", "OSI-approved", "_Python_VERSIONS"].into_iter().any(holds)
        }
        _ => name == "SamePython.cmake" || split(folder).1 == "FindPython",
    }
}
