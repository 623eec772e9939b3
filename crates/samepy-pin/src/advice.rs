//! What to do about a search that the pinned Python cannot satisfy.

use samepy_python::{Build, Host, Interpreter, Version};

use crate::quote;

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
        match text {
            "headers" => Ok(Self::Headers),
            "library" => Ok(Self::Library),
            "static-library" => Ok(Self::StaticLibrary),
            "numpy" => Ok(Self::Numpy),
            other => Err(format!("unknown need `{other}`")),
        }
    }
}

impl Need {
    fn is_met_by(self, python: &Interpreter) -> bool {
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
        match (
            self,
            python
                .numpy
                .as_ref()
                .and_then(|numpy| Some((&numpy.location, numpy.built_for.as_ref()?))),
        ) {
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
    let executable = quote::shell(&quote::path(&python.executable));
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
