//! Which installation and environment a part belongs to, by its spelling or by its files.

use std::path::{Path, PathBuf};

use super::abi::Abi;
use super::layout;
use super::part::{Part, is_interpreter_name, is_libpython};
use super::path::{self, real, slashed};
use crate::{Installation, Interpreter, files};

/// What is known of a Python. What is not known agrees with anything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Owner {
    pub abi: Abi,
    /// The installation's prefix.
    pub base: Option<String>,
    /// The prefix that it is used from: a venv's, or the installation's own.
    pub environment: Option<String>,
    pub executable: Option<String>,
}

fn same_if_known(a: &Option<String>, b: &Option<String>) -> bool {
    a.as_ref().zip(b.as_ref()).is_none_or(|(a, b)| path::same_folder(a, b))
}

impl Owner {
    pub fn of_installation(python: &Installation) -> Self {
        Self::in_prefix(&python.base_prefix, Abi::of(python))
    }

    /// The installation in a prefix of this machine.
    pub fn in_prefix(prefix: &Path, abi: Abi) -> Self {
        let prefix = real(prefix);
        Self { abi, base: Some(behind_links(&prefix, abi).unwrap_or(prefix)), ..Self::default() }
    }

    pub fn of_interpreter(python: &Interpreter) -> Self {
        Self {
            environment: Some(real(&python.prefix)),
            executable: Some(slashed(&python.executable)),
            ..Self::of_installation(python)
        }
    }

    /// For a path that may be another machine's.
    pub fn by_spelling(part: &Part, path: &str) -> Self {
        let is_environment = !matches!(part, Part::Headers | Part::Library);
        Self {
            abi: layout::abi(part, path),
            base: layout::certain_base(part, path).map(str::to_owned),
            environment: layout::prefix(part, path).filter(|_| is_environment).map(str::to_owned),
            executable: (*part == Part::Interpreter).then(|| path.to_owned()),
        }
    }

    /// For a path of this machine. It reads files, and starts nothing.
    pub fn on_disk(part: &Part, path: &str) -> Self {
        match part {
            _ if !path::is_absolute(path) => Self::by_spelling(part, path),
            // What is left of a path that has gone may have been a link to anywhere.
            _ if !Path::new(path).exists() => Self { base: None, ..Self::by_spelling(part, path) },
            // Opening a pipe or a device may never return.
            Part::Interpreter | Part::Tool(_) if !Path::new(path).is_file() => {
                Self::by_spelling(part, path)
            }
            Part::Interpreter => interpreter(path),
            Part::Headers => headers(path),
            Part::Library => {
                let mut library = installed(part, &real(path));
                library.abi = library.abi.or(layout::abi(part, path));
                library
            }
            Part::Tool(_) => tool(part, path),
            Part::Dependency | Part::Suffix => Self::by_spelling(part, path),
            Part::Package(_) => Self::by_spelling(part, &real(path)),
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

/// The interpreter of a prefix, a venv or a `bin` folder.
pub fn interpreter_in(root: &Path) -> Option<PathBuf> {
    let names = ["bin/python3", "bin/python", "Scripts/python.exe", "python.exe", "python3"];
    names.iter().map(|name| root.join(name)).find(|path| files::is_executable(path))
}

/// With links resolved, no path is an alias.
fn installed(part: &Part, real_path: &str) -> Owner {
    let base = layout::prefix(part, real_path).map(str::to_owned);
    Owner { base, ..Owner::by_spelling(part, real_path) }
}

fn headers(folder: &str) -> Owner {
    // An old virtualenv links the files, and Debian's second folder holds only pyconfig.h.
    let version_file = files::real(&Path::new(folder).join("patchlevel.h"));
    let named = Owner::by_spelling(&Part::Headers, folder);
    let Some(text) = version_file.is_file().then(|| files::text(&version_file)).flatten() else {
        return Owner { base: None, ..named };
    };
    let mut python = installed(&Part::Headers, path::parent(&slashed(&version_file)));
    let version = text.lines().find_map(|line| {
        let mut words = line.split_whitespace().skip_while(|word| *word != "PY_VERSION");
        words.nth(1)?.strip_prefix('"')
    });
    // Debian's `python3.11d` holds links into `python3.11`.
    python.abi = Abi::of_version(version.unwrap_or_default()).or(python.abi).or(named.abi);
    python
}

fn interpreter(executable: &str) -> Owner {
    let named = Owner::by_spelling(&Part::Interpreter, executable);
    let environment = named.environment.as_ref().map(real);
    let config =
        environment.as_ref().and_then(|env| files::text(&Path::new(env).join("pyvenv.cfg")));
    let setting = |key: &str| {
        let mut pairs = config.as_ref()?.lines().filter_map(|line| line.split_once('='));
        Some(pairs.find(|(name, _)| name.trim() == key)?.1.trim().replace('\\', "/"))
    };
    let program = match setting("home").filter(|_| !Path::new(executable).is_symlink()) {
        // A venv of copies.
        Some(home) => real(Path::new(&home).join(path::file_name(executable))),
        None => real(executable),
    };
    if files::shebang(Path::new(&program)).is_some() || (config.is_none() && is_lone_exe(&program))
    {
        // A shim or a wrapper could run anything.
        return Owner { executable: named.executable, ..Owner::default() };
    }
    let own = installed(&Part::Interpreter, &program);
    let recorded = setting("version").or_else(|| setting("version_info")).unwrap_or_default();
    let abi = own.abi.or(Abi::of_version(&recorded).without_patch()).or(dll_beside(&program));
    let environment = if config.is_some() { environment } else { own.base.clone() };
    // On macOS, /usr/bin/python3 is a stub.
    let base = own.base.filter(|_| !(cfg!(target_os = "macos") && program == "/usr/bin/python3"));
    let base = base.map(|prefix| behind_links(&prefix, abi).unwrap_or(prefix));
    Owner { abi, base, environment, ..named }
}

/// The installation that a folder of links stands for, such as Nix's `withPackages` or a Spack view.
fn behind_links(prefix: &str, abi: Abi) -> Option<String> {
    let listed = || {
        let folders = files::children(&Path::new(prefix).join("include"));
        folders.iter().map(|it| files::name(it).to_owned()).find(|it| layout::is_series_name(it))
    };
    let series = abi.series().or_else(listed)?;
    let version_file = real(format!("{prefix}/include/{series}/patchlevel.h"));
    let home = layout::prefix(&Part::Headers, &version_file).filter(|it| *it != prefix)?;
    let library = real(format!("{prefix}/lib/{series}/os.py"));
    (layout::prefix(&Part::Library, &library) == Some(home)).then(|| home.to_owned())
}

/// On Windows a shim, such as Scoop's, is a program too. A real `python.exe` has DLLs beside it.
fn is_lone_exe(program: &str) -> bool {
    let is_dll = |file: &std::path::PathBuf| files::name(file).to_lowercase().ends_with(".dll");
    program.ends_with(".exe")
        && !files::children(Path::new(path::parent(program))).iter().any(is_dll)
}

/// `python.exe` has no version in its name, but its DLL has.
fn dll_beside(program: &str) -> Abi {
    let folder = program.ends_with(".exe").then(|| Path::new(path::parent(program)));
    let files = folder.map(files::children).unwrap_or_default();
    let dll = files.iter().map(|file| files::name(file)).find(|name| is_libpython(name));
    dll.and_then(Abi::of_name).map(Abi::loosened).unwrap_or_default()
}

/// A package's command runs the Python in its first lines.
fn tool(part: &Part, command: &str) -> Owner {
    let opening = files::shebang(Path::new(command)).unwrap_or_default();
    // pip quotes a path that has blanks, on the second line.
    let pieces = opening.split(['"', '\'', '\n', '\r']).map(str::trim);
    let mut programs = pieces.flat_map(|piece| [piece, piece.split(' ').next().unwrap_or(piece)]);
    let is_python = |it: &&str| {
        path::is_absolute(it) && is_interpreter_name(path::file_name(it)) && Path::new(it).is_file()
    };
    match programs.find(is_python) {
        Some(program) => interpreter(program),
        None => Owner::by_spelling(part, &real(command)),
    }
}
