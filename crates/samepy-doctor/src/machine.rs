//! Which Python a path belongs to, found out by as much of this machine as may be consulted.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use samepy_python::{Host, Interpreter, files};

use crate::abi::Abi;
use crate::claim::Part;
use crate::layout;
use crate::scan::regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The paths are another machine's, or may be.
    Text,
    Files,
    Run,
}

/// What is known of a Python. What is not known agrees with anything.
#[derive(Clone, Debug, Default)]
pub struct Python {
    pub abi: Abi,
    /// The installation's prefix.
    pub base: Option<String>,
    /// The prefix that it is used from: a venv's, or the installation's own.
    pub environment: Option<String>,
    pub executable: Option<String>,
    pub probed: Option<Rc<Interpreter>>,
    /// Why the interpreter, though it is there, does not work.
    pub failure: Option<String>,
}

fn same_if_known(a: &Option<String>, b: &Option<String>) -> bool {
    a.as_ref().zip(b.as_ref()).is_none_or(|(a, b)| layout::same_folder(a, b))
}

impl Python {
    pub fn of(interpreter: Interpreter) -> Self {
        Self {
            abi: Abi::of(&interpreter),
            base: Some(real(&interpreter.base_prefix)),
            environment: Some(real(&interpreter.prefix)),
            executable: Some(slashed(&interpreter.executable)),
            probed: Some(Rc::new(interpreter)),
            failure: None,
        }
    }

    pub fn same_installation(&self, other: &Self) -> bool {
        self.abi.agrees(other.abi) && same_if_known(&self.base, &other.base)
    }

    pub fn same_environment(&self, other: &Self) -> bool {
        self.same_installation(other) && same_if_known(&self.environment, &other.environment)
    }

    pub fn is_venv(&self) -> bool {
        !same_if_known(&self.base, &self.environment)
    }

    /// Fills the gaps from more evidence of the same installation.
    pub fn learn(&mut self, other: &Self) {
        self.abi = self.abi.or(other.abi);
        self.base = self.base.take().or_else(|| other.base.clone());
    }

    pub fn location(&self) -> Option<&str> {
        // The prefix of /bin/python3 is empty.
        let places = [&self.environment, &self.base, &self.executable];
        places.into_iter().flatten().map(String::as_str).find(|place| !place.is_empty())
    }

    /// `CPython 3.12.1 (/usr)`.
    pub fn described(&self) -> String {
        match self.location() {
            Some(location) => format!("{} ({location})", self.abi),
            None => self.abi.to_string(),
        }
    }
}

pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn real(path: impl AsRef<Path>) -> String {
    slashed(&files::real(path.as_ref()))
}

pub struct Machine<'a> {
    pub host: &'a Host,
    pub access: Access,
    known: RefCell<HashMap<(Part, String), Python>>,
}

impl<'a> Machine<'a> {
    pub fn new(host: &'a Host, access: Access) -> Self {
        Self { host, access, known: RefCell::default() }
    }

    /// Whether a path is known not to exist.
    pub fn lacks(&self, path: &str) -> bool {
        self.access != Access::Text && layout::is_absolute(path) && !Path::new(path).exists()
    }

    pub fn real(&self, path: &str) -> String {
        if self.access == Access::Text { path.to_owned() } else { real(path) }
    }

    pub fn identify(&self, part: &Part, path: &str) -> Python {
        let mut known = self.known.borrow_mut();
        let python = known.entry((part.clone(), path.to_owned())).or_insert_with(|| match part {
            _ if self.access == Access::Text || !layout::is_absolute(path) => spelt(part, path),
            // What is left of an interpreter that has gone may have been a link to anywhere.
            _ if self.lacks(path) => Python { base: None, ..spelt(part, path) },
            Part::Interpreter if self.access == Access::Run => {
                match self.host.probe(Path::new(path)) {
                    Ok(interpreter) => Python::of(interpreter),
                    Err(samepy_python::Error::TooOld(_)) => interpreter_on_disk(path),
                    Err(error) => {
                        Python { failure: Some(error.to_string()), ..interpreter_on_disk(path) }
                    }
                }
            }
            Part::Interpreter => interpreter_on_disk(path),
            Part::Headers => headers_on_disk(path),
            Part::Library => installed(part, &real(path)),
            Part::Tool(_) => tool_on_disk(part, path),
            Part::Package(_) | Part::Suffix => spelt(part, &real(path)),
        });
        python.clone()
    }

    /// The interpreter of a prefix or venv; for another machine, the one that it would have.
    pub fn identify_root(&self, root: &str) -> Python {
        let unknown = Python { environment: Some(self.real(root)), ..Python::default() };
        match interpreter_in(Path::new(root)).filter(|_| self.access != Access::Text) {
            Some(executable) => self.identify(&Part::Interpreter, &slashed(&executable)),
            None => Python { abi: layout::abi(&Part::Interpreter, &format!("{root}/")), ..unknown },
        }
    }

    /// The shell's venv or conda environment. No build named it, so it is not started.
    pub fn active(&self) -> Option<Python> {
        let is_base = self.host.text_var("CONDA_DEFAULT_ENV").as_deref() == Some("base");
        let conda = self.host.path_var("CONDA_PREFIX").filter(|_| !is_base);
        let root = self.host.path_var("VIRTUAL_ENV").or(conda)?;
        self.unstarted(&interpreter_in(&root)?)
    }

    /// What a command would run in this shell. It is not started either.
    pub fn on_path(&self, command: &str) -> Option<Python> {
        let mut programs = self.host.folders("PATH").into_iter().map(|folder| folder.join(command));
        self.unstarted(&programs.find(|program| files::is_executable(program))?)
    }

    /// What a relative path means from here, which may not be where it was typed.
    pub fn relative(&self, path: &str) -> Option<Python> {
        self.unstarted(&Some(self.host.absolute(path)).filter(|path| path.is_file())?)
    }

    fn unstarted(&self, executable: &Path) -> Option<Python> {
        (self.access != Access::Text).then(|| interpreter_on_disk(&slashed(executable)))
    }
}

pub fn interpreter_in(root: &Path) -> Option<PathBuf> {
    let names = ["bin/python3", "bin/python", "Scripts/python.exe", "python.exe", "python3"];
    names.iter().map(|name| root.join(name)).find(|path| files::is_executable(path))
}

fn spelt(part: &Part, path: &str) -> Python {
    let is_environment = !matches!(part, Part::Headers | Part::Library);
    Python {
        abi: layout::abi(part, path),
        base: layout::certain_base(part, path).map(str::to_owned),
        environment: layout::prefix(part, path).filter(|_| is_environment).map(str::to_owned),
        executable: (*part == Part::Interpreter).then(|| path.to_owned()),
        ..Python::default()
    }
}

/// With links resolved, no path is an alias.
fn installed(part: &Part, real_path: &str) -> Python {
    Python { base: layout::prefix(part, real_path).map(str::to_owned), ..spelt(part, real_path) }
}

fn headers_on_disk(path: &str) -> Python {
    // An old virtualenv links the files, and Debian's second folder holds only pyconfig.h.
    let version_file = files::real(&Path::new(path).join("patchlevel.h"));
    let Some(text) = files::text(&version_file) else {
        return Python { base: None, ..spelt(&Part::Headers, path) };
    };
    let mut python = installed(&Part::Headers, layout::parent(&slashed(&version_file)));
    if let Some(found) = regex!(r#"define[ \t]+PY_VERSION[ \t]+"([^"]+)"#).captures(&text) {
        python.abi = Abi::of_version(&found[1]).or(python.abi);
    }
    python
}

fn interpreter_on_disk(path: &str) -> Python {
    let named = spelt(&Part::Interpreter, path);
    let environment = named.environment.as_ref().map(real);
    let config =
        environment.as_ref().and_then(|env| files::text(&Path::new(env).join("pyvenv.cfg")));
    let setting = |pattern: &regex::Regex| {
        Some(pattern.captures(config.as_ref()?)?[1].trim().replace('\\', "/"))
    };
    let mut program = real(path);
    if let Some(home) =
        setting(regex!(r"(?m)^home *=(.*)")).filter(|_| !Path::new(path).is_symlink())
    {
        // A venv of copies.
        let in_home = Path::new(&home).join(layout::file_name(path));
        program = real(in_home);
    }
    if files::shebang(Path::new(&program)).is_some() {
        // A shim or a wrapper could run anything.
        return Python { executable: named.executable, ..Python::default() };
    }
    let own = installed(&Part::Interpreter, &program);
    let recorded = setting(regex!(r"(?m)^version(?:_info)? *=(.*)")).unwrap_or_default();
    let abi = own.abi.or(Abi::of_version(&recorded).without_patch());
    let environment = if config.is_some() { environment } else { own.base.clone() };
    // On macOS, /usr/bin/python3 is a stub.
    let base = own.base.filter(|_| !(cfg!(target_os = "macos") && program == "/usr/bin/python3"));
    Python { abi, base, environment, ..named }
}

/// A package's command runs the Python in its first line.
fn tool_on_disk(part: &Part, path: &str) -> Python {
    let opening = files::shebang(Path::new(path)).unwrap_or_default();
    let interpreter =
        regex!(r#"/[^"'\n]*/python[0-9.t]*"#).find(&opening).map(|found| found.as_str());
    match interpreter.filter(|interpreter| Path::new(interpreter).is_file()) {
        Some(interpreter) => interpreter_on_disk(interpreter),
        None => spelt(part, &real(path)),
    }
}
