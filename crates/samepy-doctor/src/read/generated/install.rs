//! The install rules in `cmake_install.cmake`, which every generator writes.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use samepy_python::files;
use samepy_python::recognise::path::{self, file_name};
use samepy_python::recognise::{Tag, layout};

use super::{Run, Source, Tree, command, words};
use samepy_report::Shell;

/// A file or a folder that is installed, and may be Python's.
#[derive(Clone, Debug)]
pub struct Installed {
    /// The folder that it goes into.
    pub destination: String,
    /// What is copied there.
    pub file: String,
    /// Whether it is installed as a command.
    pub is_program: bool,
}

#[derive(Debug, Default)]
pub struct Rules {
    pub prefix: String,
    pub installed: Vec<Installed>,
    /// What `install(CODE)` runs.
    pub runs: Vec<(Source, Run)>,
}

pub fn read(tree: &Tree) -> Rules {
    let mut rules = Rules::default();
    let mut pending = vec![tree.folder.join("cmake_install.cmake")];
    let mut seen = HashSet::new();
    while let Some(file) = pending.pop() {
        let Some(text) = seen.insert(file.clone()).then(|| files::text(&file)).flatten() else {
            continue;
        };
        let file: Rc<Path> = file.into();
        let mut lines = text.lines().map(str::trim).zip(1..);
        while let Some((line, number)) = lines.next() {
            let Some((name, first)) = line.split_once('(') else { continue };
            let mut arguments = || {
                let mut text = first.to_owned();
                while let Some((more, _)) = (!text.ends_with(')')).then(|| lines.next()).flatten() {
                    text.extend([" ", more]);
                }
                text.pop();
                text
            };
            match name {
                "set" if rules.prefix.is_empty() => {
                    let value = first
                        .strip_prefix("CMAKE_INSTALL_PREFIX \"")
                        .and_then(|it| it.strip_suffix("\")"));
                    value.unwrap_or_default().clone_into(&mut rules.prefix);
                }
                "include" if first.ends_with("/cmake_install.cmake\")") => {
                    let script = first.trim_matches(['"', ')']);
                    pending.extend(
                        tree.relocated(script).or_else(|| tree.is_local.then(|| script.into())),
                    );
                }
                "file" if first.starts_with("INSTALL DESTINATION ") => rules.add(&arguments()),
                "execute_process" | "EXECUTE_PROCESS" => {
                    let source = Source { file: file.clone(), line: number };
                    let arguments = arguments();
                    let runs = arguments
                        .split("COMMAND ")
                        .skip(1)
                        .flat_map(|it| command::runs(it, Shell::Posix));
                    rules.runs.extend(runs.map(|run| (source.clone(), run)));
                }
                _ => {}
            }
        }
    }
    rules
}

impl Rules {
    /// `INSTALL DESTINATION "folder" TYPE MODULE … FILES "a" "b" …`.
    fn add(&mut self, arguments: &str) {
        let mut words = words::split(arguments, Shell::Posix).skip(2);
        let Some(destination) = words.next() else { return };
        let destination = destination.replace("${CMAKE_INSTALL_PREFIX}", &self.prefix);
        // Other variables get their values only when it is installed.
        if destination.contains("${") || destination.contains("$ENV{") {
            return;
        }
        let destination = path::normalised(&destination);
        let kind = words.nth(1).unwrap_or_default();
        let in_site = layout::site_folder(&destination).is_some();
        let files = words.skip_while(|word| word != "FILES").skip(1);
        for file in files.take_while(|word| word.contains('/')) {
            let is_module = is_module_name(file_name(&file));
            if in_site || is_module || kind == "PROGRAM" {
                let is_program = kind == "PROGRAM" && !in_site && !is_module;
                self.installed.push(Installed {
                    destination: destination.clone(),
                    file: file.into_owned(),
                    is_program,
                });
            }
        }
    }
}

/// A plain `name.so` may as well be some program's plugin.
pub fn is_module_name(name: &str) -> bool {
    Tag::split(name).is_some_and(|(_, tag)| tag != Tag::Plain || name.ends_with(".pyd"))
}
