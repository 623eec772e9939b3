use std::fmt;
use std::path::PathBuf;

/// Why an interpreter was considered; `find --explain` and `list` print it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Flag,
    /// A variable that the build was given.
    Input {
        name: String,
    },
    EnvironmentVariable,
    BuildDirectory,
    ActiveVenv,
    ActiveConda,
    ProjectVenv,
    PyenvVariable,
    VersionFile(PathBuf),
    Path,
    Conda,
    Pyenv,
    Asdf,
    Mise,
    Uv,
    Registry,
    Launcher,
    Framework,
    Homebrew,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Flag => "--python",
            Self::Input { name } => name,
            Self::EnvironmentVariable => "SAMEPY_PYTHON",
            Self::BuildDirectory => "the build directory",
            Self::ActiveVenv => "VIRTUAL_ENV",
            Self::ActiveConda => "CONDA_PREFIX",
            Self::ProjectVenv => ".venv",
            Self::PyenvVariable => "PYENV_VERSION",
            Self::VersionFile(_) => ".python-version",
            Self::Path => "PATH",
            Self::Conda => "conda",
            Self::Pyenv => "pyenv",
            Self::Asdf => "asdf",
            Self::Mise => "mise",
            Self::Uv => "uv",
            Self::Registry => "registry",
            Self::Launcher => "py launcher",
            Self::Framework => "framework",
            Self::Homebrew => "Homebrew",
        })
    }
}
