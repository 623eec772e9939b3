//! What to do about a search that the pinned Python cannot satisfy.

use samepy_cmake::cache::{Cache, has_value};
use samepy_python::{Build, Host, Installation, Interpreter, Package, Version};

use crate::install;
use crate::needs::Needs;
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
                format!("It has no NumPy.{}", to_install(python, "numpy"))
            }
        }
    }
}

/// How to get a package that the build needs.
fn to_install(python: &Interpreter, requirement: &str) -> String {
    if install::is_isolated(python) {
        return format!(
            "\n  cause: this is an isolated build, so {requirement} must be a build requirement\
             \n  fix: add it to `build-system.requires` in pyproject.toml"
        );
    }
    format!(" To install it: {} {}", install::start(python), Shell::HOST.argument(requirement))
}

/// For each binding library that the configure did not find: the command that installs it. One that
/// is among the `declared` packages has been named with the rest of those.
pub(crate) fn on_bindings(
    python: &Interpreter,
    cache: &Cache,
    needs: &Needs,
    succeeded: bool,
    declared: &[String],
) -> Vec<String> {
    let advise = |(name, own): (&str, &Option<Package>)| {
        let words = needs.bindings.get(name).map_or(&[][..], Vec::as_slice);
        let was_sought =
            cache.entry(&format!("{name}_DIR")).is_some_and(|it| !has_value(&it.value));
        let is_optional = words.is_empty() || words.iter().any(|word| word == "QUIET");
        let asked = words.first().filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        let fault = match (own.as_ref().map(|it| it.version.as_deref().unwrap_or_default()), asked)
        {
            (None, _) => format!("has no {name}"),
            (Some(version), Some(asked)) => {
                format!("has {name} {version}, and {asked} is asked for")
            }
            (Some(_), None) => return None,
        };
        let is_exact = words.iter().any(|word| word == "EXACT");
        let versions = asked.map(|asked| range(name, asked, is_exact)).unwrap_or_default();
        let cure = to_install(python, &format!("{name}{versions}"));
        (was_sought && !(succeeded && is_optional))
            .then(|| format!("{} {fault}.{cure}", python.executable.display()))
    };
    [("pybind11", &python.pybind11), ("nanobind", &python.nanobind)]
        .into_iter()
        .filter(|(name, _)| !declared.iter().any(|it| it == name))
        .filter_map(advise)
        .collect()
}

/// The version or range of a `find_package`, as pip takes it.
fn range(package: &str, asked: &str, is_exact: bool) -> String {
    let major = asked.split('.').next().and_then(|major| major.parse::<u16>().ok());
    match (asked.split_once("..."), major) {
        (Some((least, most)), _) if most.starts_with('<') => format!(">={least},{most}"),
        (Some((least, most)), _) => format!(">={least},<={most}"),
        _ if is_exact => format!("=={asked}"),
        // nanobind accepts only its own major version.
        (_, Some(major)) if package == "nanobind" => format!(">={asked},<{}", u32::from(major) + 1),
        _ => format!(">={asked}"),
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
