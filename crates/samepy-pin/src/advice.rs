//! What to do about a search that the pinned Python cannot satisfy.

use samepy_python::{Build, Host, Installation, Interpreter, Version};

use crate::shell::Shell;

/// What a search may want of a Python. A pin's facts list those that are met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Headers,
    Library,
    StaticLibrary,
    Numpy,
}

impl std::str::FromStr for Need {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|need| need.name() == text)
            .ok_or(format!("unknown need `{text}`"))
    }
}

impl Need {
    pub(crate) const ALL: [Self; 4] =
        [Self::Headers, Self::Library, Self::StaticLibrary, Self::Numpy];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Headers => "headers",
            Self::Library => "library",
            Self::StaticLibrary => "static-library",
            Self::Numpy => "numpy",
        }
    }

    pub(crate) fn is_met_by(self, python: &Installation) -> bool {
        match self {
            Self::Headers => python.include_dir.is_some(),
            Self::Library => python.library().is_some(),
            Self::StaticLibrary => python.static_library.is_some(),
            Self::Numpy => python.numpy.as_ref().is_some_and(|numpy| numpy.is_usable()),
        }
    }

    fn remedy(self, python: &Interpreter) -> String {
        let Version { major, minor, .. } = python.version;
        let is_conda = python.base_prefix.join("conda-meta").is_dir();
        let package = format!(
            "python{major}.{minor}-dev (Debian, Ubuntu) or python{major}.{minor}-devel (Fedora)"
        );
        let is_windows = python.platform == "win32";
        match (
            self,
            python
                .numpy
                .as_ref()
                .and_then(|numpy| Some((&numpy.location, numpy.built_for.as_ref()?))),
        ) {
            (Self::Headers | Self::Library, _) if is_windows => format!(
                "It has no {}. Modify or repair the installation to add the development files; \
                 the embeddable package has none.",
                if self == Self::Headers { "headers (Python.h)" } else { "import library" }
            ),
            (Self::Headers, _) => format!("It has no headers (Python.h). Install {package}."),
            (Self::Library, _) => {
                let package = if is_conda { "conda's libpython package" } else { &package };
                format!(
                    "It has no libpython. Install {package}. Extension modules alone need none: ask for Development.Module."
                )
            }
            (Self::StaticLibrary, _) => {
                "It has no static libpython. Unset USE_STATIC_LIBS.".to_owned()
            }
            (Self::Numpy, Some((location, tag))) => format!(
                "Its NumPy, in {}, is built for {tag}, not {}.",
                location.display(),
                python.soabi()
            ),
            (Self::Numpy, None) => {
                format!("It has no NumPy. To install it: {} numpy", install_command(python))
            }
        }
    }
}

/// The start of a command that installs packages into this Python.
pub(crate) fn install_command(python: &Interpreter) -> String {
    let executable = Shell::HOST.program(&python.executable);
    let made_by_uv = samepy_python::files::text(&python.prefix.join("pyvenv.cfg"))
        .is_some_and(|text| text.contains("\nuv = "));
    match (python.has_pip, made_by_uv) {
        (true, _) => format!("{executable} -m pip install"),
        (false, true) => format!("uv pip install --python {executable}"),
        (false, false) => format!("{executable} -m ensurepip && {executable} -m pip install"),
    }
}

pub(crate) fn advise(
    host: &Host,
    python: &Interpreter,
    versions: &Build,
    needs: &[Need],
) -> String {
    let mut lines = vec![format!("It is {python}.")];
    lines.extend(
        needs.iter().filter(|need| !need.is_met_by(python)).map(|need| need.remedy(python)),
    );

    let mut suitable = samepy_python::installed(host).0;
    suitable.retain(|found| {
        versions.accepts(&found.python) && needs.iter().all(|need| need.is_met_by(&found.python))
    });
    if suitable.is_empty() {
        lines.push("No installed Python would do. `samepy list` shows them.".to_owned());
    } else {
        lines.push("These would do. Choose one with `samepy cmake --python`:".to_owned());
        lines.extend(suitable.iter().map(|found| format!("  {}", found.python)));
    }
    lines.join("\n")
}

pub(crate) fn for_target(target: &Installation, needs: &[Need]) -> String {
    let mut lines =
        vec![format!("The target's is {} in {}.", target.name(), target.base_prefix.display())];
    let lacking = needs.iter().filter(|need| !need.is_met_by(target));
    lines.extend(lacking.map(|need| {
        format!(
            "It has no {}. Install the package for the target's architecture there.",
            need.name().replace('-', " ")
        )
    }));
    lines.push("Name another with `samepy cmake --target-python`.".to_owned());
    lines.join("\n")
}
