//! What differs between a POSIX shell and Windows' cmd, as data.

use std::path::{Path, PathBuf};

use samepy_python::Host;

use crate::quote;

/// A change to a build step's environment.
pub(crate) enum Setting<'a> {
    Prepend(&'static str, Vec<PathBuf>),
    /// `None` is a removal.
    Set(&'static str, Option<&'a PathBuf>),
}

/// Makes the changes in the environment of a program that samepy starts.
pub(crate) fn apply(settings: &[Setting], host: &mut Host) {
    for setting in settings {
        match setting {
            Setting::Set(name, value) => host.set_var(name, value.map(Into::into)),
            Setting::Prepend(name, first) => {
                let old = host.var(name).unwrap_or_default();
                let rest =
                    std::env::split_paths(&old).filter(|it| !old.is_empty() && !first.contains(it));
                if let Ok(folders) = std::env::join_paths(first.iter().cloned().chain(rest)) {
                    host.set_var(name, Some(folders));
                }
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shell {
    Posix,
    Cmd,
}

impl Shell {
    /// The one that runs build steps here.
    pub const HOST: Self = if cfg!(windows) { Self::Cmd } else { Self::Posix };

    pub fn path_separator(self) -> &'static str {
        match self {
            Self::Posix => ":",
            Self::Cmd => ";",
        }
    }

    /// Text as a word of a command that a person will type.
    pub fn argument(self, text: &str) -> String {
        match self {
            Self::Posix => quote::shell(text),
            Self::Cmd if text.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) => {
                text.to_owned()
            }
            Self::Cmd => format!("\"{text}\""),
        }
    }

    /// The pin's file with [`Self::launcher_script`] in it.
    pub fn script_name(self) -> &'static str {
        match self {
            Self::Posix => "env.sh",
            Self::Cmd => "env.bat",
        }
    }

    /// A path as a word of a command.
    pub fn word(self, path: &Path) -> String {
        match self {
            Self::Posix => quote::shell(&quote::path(path)),
            Self::Cmd => format!("\"{}\"", self.text(path)),
        }
    }

    /// A program for a person to type. PowerShell would take a quoted one for a string.
    pub fn program(self, path: &Path) -> String {
        let text = self.text(path);
        let is_plain = text.chars().all(|c| c.is_alphanumeric() || "\\:._-+~".contains(c));
        if self == Self::Cmd && is_plain { text } else { self.word(path) }
    }

    /// What goes in front of a custom command. Unlike `env`, it leaves built-ins such as `cd` working.
    pub fn launcher(self, pin: &Path) -> String {
        let load = if self == Self::Cmd { "call" } else { "." };
        // Ninja and Make both take `$$` for a dollar.
        format!("{load} {} &&", self.word(&pin.join(self.script_name()))).replace('$', "$$")
    }

    /// The launcher's script. All the commands of a rule may share a shell, and one of them may
    /// change its environment on purpose, so the script acts once for each.
    pub fn launcher_script(self, pin: &Path, settings: &[Setting]) -> String {
        let guard = match self {
            Self::Posix => "[ -z \"${_samepy_entered-}\" ] || return 0\n_samepy_entered=1\n",
            Self::Cmd => concat!(
                "@if \"%SAMEPY_ENTERED%\"==\"%~dp0\" exit /b 0\r\n",
                "@set \"SAMEPY_ENTERED=%~dp0\"\r\n"
            ),
        };
        guard.to_owned() + &self.script(pin, settings)
    }

    /// The text of a script that lies in `pin`.
    pub fn script(self, pin: &Path, settings: &[Setting]) -> String {
        let changes = settings
            .iter()
            .filter(|it| !matches!(it, Setting::Prepend(_, none) if none.is_empty()));
        let lines: Vec<_> = changes.map(|setting| self.line(pin, setting)).collect();
        match self {
            Self::Posix => lines.join("\n"),
            Self::Cmd if lines.iter().all(|line| line.is_ascii()) => lines.join("\r\n"),
            // cmd reads a script in the console's code page.
            Self::Cmd => format!("@chcp 65001 >nul\r\n{}", lines.join("\r\n")),
        }
    }

    fn line(self, pin: &Path, setting: &Setting) -> String {
        let spelled = |path: &PathBuf| match (self, path.strip_prefix(pin)) {
            (Self::Posix, _) => self.text(path),
            // The script's own folder is right in any code page.
            (Self::Cmd, Ok(inside)) => format!("%~dp0{}", self.text(inside)),
            (Self::Cmd, Err(_)) => self.text(path).replace('%', "%%"),
        };
        let joined = |paths: &[PathBuf]| {
            paths.iter().map(spelled).collect::<Vec<_>>().join(self.path_separator())
        };
        match (self, setting) {
            (Self::Posix, Setting::Prepend(name, folders)) => {
                format!("export {name}={}${{{name}:+:\"${name}\"}}", quote::shell(&joined(folders)))
            }
            (Self::Posix, Setting::Set(name, Some(path))) => {
                format!("export {name}={}", self.word(path))
            }
            (Self::Posix, Setting::Set(name, None)) => format!("unset {name}"),
            (Self::Cmd, Setting::Prepend(name, folders)) => {
                format!("@set \"{name}={};%{name}%\"", joined(folders))
            }
            (Self::Cmd, Setting::Set(name, Some(path))) => {
                format!("@set \"{name}={}\"", spelled(path))
            }
            // Removing a variable that is not set is a failure, which would stop the command.
            (Self::Cmd, Setting::Set(name, None)) => format!("@if defined {name} set \"{name}=\""),
        }
    }

    fn text(self, path: &Path) -> String {
        let text = quote::path(path);
        match (self, text.split_once(":/")) {
            (Self::Cmd, _) => text.replace('/', "\\"),
            // MSYS spells a drive as a folder, since a colon separates the parts of PATH.
            (Self::Posix, Some((drive, rest))) if drive.len() == 1 => format!("/{drive}/{rest}"),
            (Self::Posix, _) => text,
        }
    }
}

/// The same settings for CTest, which may load the script once for each directory.
pub(crate) fn cmake_script(settings: &[Setting]) -> String {
    let mut code = "if(NOT DEFINED _samepy_entered)\n  set(_samepy_entered TRUE)\n".to_owned();
    let separator = Shell::HOST.path_separator();
    for setting in settings {
        match setting {
            Setting::Set(name, Some(path)) => {
                code += &format!("  set(ENV{{{name}}} {})\n", quote::cmake(&quote::path(path)));
            }
            Setting::Set(name, None) => code += &format!("  unset(ENV{{{name}}})\n"),
            Setting::Prepend(_, folders) if folders.is_empty() => {}
            Setting::Prepend(name, folders) => {
                let folders: Vec<_> = folders.iter().map(|folder| quote::path(folder)).collect();
                code += &format!("  set(_samepy_rest \"{separator}$ENV{{{name}}}\")\n");
                // CTest tries each folder for each test, so an active venv's is moved, and not repeated.
                for folder in &folders {
                    let entry = quote::cmake(&format!("{separator}{folder}{separator}"));
                    code += &format!(
                        "  string(REPLACE {entry} \"{separator}\" _samepy_rest \"${{_samepy_rest}}\")\n"
                    );
                }
                code += &format!(
                    "  set(_samepy_folders {})\n  set(ENV{{{name}}} \"${{_samepy_folders}}${{_samepy_rest}}\")\n",
                    quote::cmake(&folders.join(separator))
                );
            }
        }
    }
    code + "endif()\n"
}
