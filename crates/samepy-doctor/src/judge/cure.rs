//! The command that ends a finding. It is data until it is printed.

use std::fmt;

use itertools::Itertools;
use samepy_cmake::cache::FILE_NAME;
use samepy_cmake::names;
use samepy_python::recognise::{Part, layout, path::slashed};
use samepy_report::{Finding, Severity, Shell};

use super::build::Build;
use super::rules::stale_cache;
use super::trial::{Trial, Use};
use crate::claim::{Consumer, SubBuild};
use crate::evidence::Case;
use crate::machine::{Access, Python};
use crate::scan::regex;
use crate::wanted::Wanted;

/// A change to a cache.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    Define(String, String),
    Unset(String),
}

/// One `samepy cmake`, for the shell of the machine that the folder is on.
pub struct Configure {
    request: String,
    folder: String,
    /// For a directory that has no cache.
    source: Option<String>,
    settings: Vec<Setting>,
}

impl Configure {
    pub fn new(request: &str, folder: &str) -> Self {
        Self {
            request: request.to_owned(),
            folder: folder.to_owned(),
            source: None,
            settings: Vec::new(),
        }
    }
}

impl fmt::Display for Configure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quote = |word: &str| Shell::of_path(&self.folder).quote(word);
        write!(f, "samepy cmake --python {} ", quote(&self.request))?;
        for setting in self.settings.iter().unique() {
            match setting {
                Setting::Define(name, value) => write!(f, "-D{}={} ", quote(name), quote(value))?,
                Setting::Unset(name) => write!(f, "-U {} ", quote(name))?,
            }
        }
        if let Some(source) = &self.source {
            write!(f, "-S {} -B ", quote(source))?;
        }
        f.write_str(&quote(&self.folder))
    }
}

/// A configure with one Python, of the top build and of the sub-builds that need their own.
pub struct Cure<'a> {
    case: &'a Case,
    /// As `--python` takes it.
    request: String,
    settings: Vec<Setting>,
    sub_builds: Vec<(String, Vec<Setting>)>,
    /// An argument of `cmake -E env`.
    environment: Option<String>,
    builds: bool,
    /// Whether pip or setup.py made the build directory, and so will make another next time.
    is_installers: bool,
}

impl<'a> Trial<'a> {
    /// Pins the Python that the user asked for.
    pub fn cure(&self) -> Cure<'a> {
        self.cure_with(&self.goal)
    }

    pub fn cure_with(&self, python: &Python) -> Cure<'a> {
        self.cure_by_request(self.request_for(python))
    }

    pub fn cure_by_request(&self, request: String) -> Cure<'a> {
        let is_temporary = |folder: &str| {
            regex!(r"/pip-(?:req-build|install|wheel)-|/_skbuild/|/build/temp\.|/tmp\w{8}/build$")
                .is_match(&folder.replace('\\', "/"))
        };
        Cure {
            case: self.case,
            request,
            settings: Vec::new(),
            sub_builds: Vec::new(),
            environment: None,
            builds: false,
            is_installers: self.machine.access == Access::Text && is_temporary(folder(self.case)),
        }
    }

    /// Changes entries of one directory. `None` if the build has another Python than was asked for,
    /// since the settings are worked out for the one that it has.
    pub fn cure_in(&self, build: &Build, settings: Vec<Setting>) -> Option<Cure<'a>> {
        let sub_build = build.directory.sub_build.as_deref();
        self.goal.same_installation(&build.python).then(|| self.cure().set(sub_build, settings))
    }

    /// Gives every stray the goal. A pin leaves alone an entry of the project's own, so each is named.
    pub fn cure_for(&self, strays: &[&Use]) -> Cure<'a> {
        let choices = strays.iter().filter(|it| it.is_choice);
        choices.fold(self.cure(), |cure, it| {
            cure.set(it.claim.sub_build.as_deref(), self.replacement(it))
        })
    }

    fn replacement(&self, stray: &Use) -> Option<Setting> {
        let Consumer::Entry(name) = &stray.claim.consumer else { return None };
        let value = match stray.claim.part {
            _ if names::lookup(name).is_some() => return None,
            Part::Interpreter => self.goal.executable.clone().filter(|it| !layout::is_shim(it))?,
            Part::Headers => slashed(self.goal.installation()?.include_dir.as_ref()?),
            Part::Library => slashed(self.goal.installation()?.library()?),
            _ => return None,
        };
        Some(Setting::Define(name.clone(), value))
    }

    fn request_for(&self, python: &Python) -> String {
        let version = python.abi.version.map(|(major, minor)| format!("{major}.{minor}"));
        let executable = python.executable.clone().filter(|it| !layout::is_shim(it));
        let venv = python.environment.clone().filter(|_| python.is_venv());
        let works = |path: &String| !self.machine.lacks(path) && python.failure.is_none();
        let is_suitable = self.wanted.is_none_or(|wanted| wanted.accepts_abi(python.abi));
        let described = self.wanted.and_then(|wanted| Some(wanted.build()?.text.clone()));
        let request = venv.or(executable).filter(|it| is_suitable && works(it));
        let named = self.wanted.and_then(Wanted::named).filter(|_| !is_suitable);
        let named = named.and_then(|it| {
            it.environment.clone().filter(|_| it.is_venv()).or(it.executable.clone())
        });
        request.or(named).or(described).or(version).unwrap_or("python3".to_owned())
    }
}

impl Cure<'_> {
    /// A sub-build is pinned too, with or without settings, and changes only when it is built.
    pub fn set(
        mut self,
        sub_build: Option<&SubBuild>,
        settings: impl IntoIterator<Item = Setting>,
    ) -> Self {
        // Those of a moved directory are made afresh.
        let Some(SubBuild { folder, .. }) = sub_build.filter(|_| self.case.moved.is_none()) else {
            self.settings.extend(settings.into_iter().filter(|_| sub_build.is_none()));
            return self;
        };
        match self.sub_builds.iter_mut().find(|(known, _)| known == folder) {
            Some((_, known)) => known.extend(settings),
            None => self.sub_builds.push((folder.clone(), settings.into_iter().collect())),
        }
        self.and_build()
    }

    pub fn and_build(self) -> Self {
        Self { builds: true, ..self }
    }

    /// `None` unsets the variable.
    pub fn with_variable(self, name: &str, value: Option<&str>) -> Self {
        let setting = value.map_or(format!("--unset={name}"), |it| {
            shell(self.case).quote(&format!("{name}={it}"))
        });
        Self { environment: Some(setting), ..self }
    }
}

impl fmt::Display for Cure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quote = |word: &str| shell(self.case).quote(word);
        let (request, top) = (quote(&self.request), quote(folder(self.case)));
        if self.is_installers {
            return write!(
                f,
                "samepy run --python {request} -- COMMAND, with the pip or setup.py command that you ran"
            );
        }
        let environment = self.environment.iter().map(|it| format!("cmake -E env {it} ")).join("");
        let configure = |folder: &str, source, settings: &[Setting]| {
            let settings = settings.to_vec();
            format!(
                "{environment}{}",
                Configure { source, settings, ..Configure::new(&self.request, folder) }
            )
        };
        // The top build's verdict would stop at a sub-build that its configure runs, so those come first.
        let mut commands = self
            .sub_builds
            .iter()
            .map(|(it, settings)| configure(it, None, settings))
            .collect_vec();
        // CMake refuses a cache that was written in another directory.
        let moved = self.case.moved.as_ref();
        commands.extend(
            moved.map(|it| format!("cmake -E rm {}", quote(&format!("{}/{FILE_NAME}", it.folder)))),
        );
        commands.push(configure(
            folder(self.case),
            moved.map(|it| it.source.clone()),
            &self.settings,
        ));
        // Where the pin stays as it was, the top build sees no reason to build them again.
        let apart = self.sub_builds.iter().filter(|_| self.case.circumstances.is_pinned);
        let built = apart.map(|(folder, _)| quote(folder)).chain(self.builds.then_some(top));
        commands.extend(built.map(|folder| format!("samepy cmake --build {folder}")));
        f.write_str(&commands.join(" && "))
    }
}

fn folder(case: &Case) -> &str {
    let moved = case.moved.as_ref().map(|moved| moved.folder.as_str());
    moved.or(case.build_dir.as_deref()).unwrap_or("build")
}

/// That of the machine which the build is on.
fn shell(case: &Case) -> Shell {
    Shell::of_path(folder(case))
}

/// What the cure of a moved directory costs.
pub fn note_on_moving(case: &Case) -> Option<Finding> {
    let recorded = case.moved.as_ref().and(case.build_dir.as_ref())?;
    let message = format!("this directory was configured as {recorded}, and then moved or copied");
    let help = "CMake cannot reuse its cache, so add your other options to the fix";
    Some(stale_cache::RULE.finding(Severity::Note, message).help(help))
}

/// For a build directory that is not known.
pub fn configure_with(python: &Python) -> Configure {
    let venv = python.environment.as_ref().filter(|_| python.is_venv());
    Configure::new(venv.or(python.executable.as_ref()).map_or("python3", String::as_str), "build")
}

/// The name that installs a module, where that is known to differ.
pub fn distribution(module: &str) -> &str {
    match module {
        "yaml" => "PyYAML",
        "em" => "empy",
        "cv2" => "opencv-python",
        "PIL" => "pillow",
        "sklearn" => "scikit-learn",
        "skbuild" => "scikit-build",
        "pkg_resources" => "setuptools",
        "elftools" => "pyelftools",
        "serial" => "pyserial",
        "dateutil" => "python-dateutil",
        same => same,
    }
}

/// The command that installs a module's package.
pub fn install(python: Option<&Python>, module: &str) -> String {
    let executable = python.and_then(|it| it.executable.as_deref()).unwrap_or("python3");
    let shell = Shell::of_path(executable);
    let (executable, package) = (shell.quote(executable), shell.quote(distribution(module)));
    let details = python.and_then(|it| it.details.as_ref());
    let is_managed = details.map(|it| &it.installation).is_some_and(|it| {
        !python.is_some_and(|it| it.is_venv())
            && it.paths.stdlib.join("EXTERNALLY-MANAGED").exists()
    });
    match details.is_none_or(|it| it.package("pip").is_some()) {
        _ if is_managed => format!(
            "the system's package, or a venv: {executable} -m venv .venv && .venv/bin/python -m pip install {package}"
        ),
        true => format!("{executable} -m pip install {package}"),
        false => format!("{executable} -m ensurepip && {executable} -m pip install {package}"),
    }
}
