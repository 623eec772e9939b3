//! The edges of `build.ninja`, read as a stream.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bstr::ByteSlice;
use bstr::io::BufReadExt;

use samepy_python::recognise::path::{file_name, slashed};

use super::collect::{Collector, Step};
use super::{Kind, Source, Tree, UNFINISHED, words};

pub fn read(tree: &Tree, collector: &mut Collector) -> Result<(), String> {
    if !tree.folder.join("build.ninja").is_file() {
        return Err(UNFINISHED.to_owned());
    }
    let (directory, leads) = (slashed(tree.folder), leads(tree));
    for path in manifests(tree) {
        let mut reader = Reader::new(collector, &directory, &leads, &path);
        let read = lines(&path, |line| reader.line(line));
        reader.end_edge();
        read.map_err(|error| format!("{}: {error}", path.display()))?;
    }
    Ok(())
}

/// The files that hold edges.
pub fn manifests(tree: &Tree) -> Vec<PathBuf> {
    let mut paths = vec![tree.folder.join("build.ninja")];
    if tree.generator().contains("Multi-Config") {
        // The files of dropped configurations stay behind, and are no outputs of CMake's own edge.
        let common = tree.folder.join("CMakeFiles/common.ninja");
        let outputs = rerun_edge(&common).map(|(outputs, _)| outputs).unwrap_or_default();
        let current = self::paths(&outputs).map(|name| name.replace('\\', "/"));
        let current = current.filter(|name| file_name(name).starts_with("impl-"));
        paths.extend(
            current
                .map(|name| tree.folder.join("CMakeFiles").join(file_name(&name)))
                .chain([common]),
        );
    }
    paths
}

/// Calls `visit` with each rule's name, and the name and value of each of its variables.
pub fn rules(tree: &Tree, mut visit: impl FnMut(&[u8], &[u8], &[u8])) {
    let mut rule = Vec::new();
    // A directory without the file has no rules.
    let _ = lines(&tree.folder.join("CMakeFiles/rules.ninja"), |line| {
        if let Some(name) = line.strip_prefix(b"rule ") {
            name.clone_into(&mut rule);
        } else if let Some((name, value)) =
            line.strip_prefix(b"  ").and_then(|it| it.split_once_str(" = "))
        {
            visit(&rule, name, value);
        }
    });
}

/// For each rule, the options that stand before an edge's own: those of `CC`, and the sysroot.
type Leads = HashMap<Vec<u8>, String>;

fn leads(tree: &Tree) -> Leads {
    let mut leads = Leads::new();
    rules(tree, |rule, name, command| {
        let ends = ["$DEFINES", "$FLAGS", "$LANGUAGE_COMPILE_FLAGS"]
            .iter()
            .filter_map(|it| command.find(it));
        let lead = ends.min().filter(|_| name == b"command").map(|end| &command[..end]);
        // Only a path or a definition can concern Python.
        let options = lead.and_then(|lead| lead.get(lead.find(" -")?..));
        if let Some(options) =
            options.filter(|it| it.find_byteset(b"/\\").is_some() || it.contains_str("-D"))
        {
            leads.insert(rule.to_owned(), unescaped(options).into_owned());
        }
    });
    leads
}

/// The outputs and the inputs of the edge that runs CMake again.
fn rerun_edge(file: &Path) -> Option<(String, String)> {
    let mut edge = None;
    let read = lines(file, |line| {
        if let Some((outputs, inputs)) = line.split_once_str(": RERUN_CMAKE ") {
            edge = Some((outputs.to_str_lossy().into_owned(), inputs.to_str_lossy().into_owned()));
        }
    });
    read.ok().and(edge)
}

pub fn inputs(tree: &Tree) -> Option<Vec<String>> {
    let files = ["CMakeFiles/common.ninja", "build.ninja"].map(|name| tree.folder.join(name));
    let (_, inputs) = files.iter().find_map(|file| rerun_edge(file))?;
    Some(paths(&inputs).filter(|name| name != "|").collect())
}

pub fn lines(path: &Path, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
    BufReader::with_capacity(64 << 10, File::open(path)?).for_byte_line(|line| {
        visit(line);
        Ok(true)
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Compile,
    Link(Kind),
    Command,
    Other,
}

struct Reader<'a, 'c> {
    collector: &'a mut Collector<'c>,
    leads: &'a Leads,
    directory: &'a str,
    source: Source,
    configuration: Rc<str>,
    edge: Edge,
    /// The sources of a target mostly have the same flags.
    last_compiled: Edge,
    wants_sources: bool,
}

/// Its buffers are used again, since there may be millions.
struct Edge {
    role: Role,
    line: usize,
    rule: Vec<u8>,
    outputs: Vec<u8>,
    inputs: Vec<u8>,
    /// The includes or the libraries. The file has variables by name, and the command in another order.
    listed: Vec<u8>,
    flags: Vec<u8>,
    target_file: Vec<u8>,
    commands: Vec<String>,
}

impl Edge {
    fn new() -> Self {
        let [rule, outputs, inputs, listed, flags, target_file] = Default::default();
        Self {
            role: Role::Other,
            line: 0,
            rule,
            outputs,
            inputs,
            listed,
            flags,
            target_file,
            commands: Vec::new(),
        }
    }
}

impl<'a, 'c> Reader<'a, 'c> {
    fn new(
        collector: &'a mut Collector<'c>,
        directory: &'a str,
        leads: &'a Leads,
        file: &Path,
    ) -> Self {
        Self {
            collector,
            leads,
            directory,
            source: Source { file: file.into(), line: 0 },
            configuration: "".into(),
            edge: Edge::new(),
            last_compiled: Edge::new(),
            wants_sources: false,
        }
    }

    fn line(&mut self, line: &[u8]) {
        self.source.line += 1;
        if let Some(variable) = line.strip_prefix(b"  ") {
            return self.variable(variable);
        }
        self.end_edge();
        if let Some(edge) = line.strip_prefix(b"build ") {
            self.start_edge(edge);
        } else if let Some(name) = line.strip_prefix(b"CONFIGURATION = ") {
            self.configuration = name.to_str_lossy().into();
        }
    }

    fn start_edge(&mut self, text: &[u8]) {
        let mut colons = memchr::memchr_iter(b':', text);
        let Some(colon) = colons.find(|&at| at == 0 || text[at - 1] != b'$') else { return };
        let rest = text[colon + 1..].trim_ascii_start();
        let (rule, inputs) = rest.split_at(rest.find_byte(b' ').unwrap_or(rest.len()));
        let edge = &mut self.edge;
        edge.role = if rule == self.last_compiled.rule { Role::Compile } else { role_of(rule) };
        if edge.role == Role::Other {
            return;
        }
        edge.line = self.source.line;
        rule.clone_into(&mut edge.rule);
        // What follows a bar are dependencies, which the command does not get.
        inputs[..inputs.find_byte(b'|').unwrap_or(inputs.len())].clone_into(&mut edge.inputs);
        if edge.role == Role::Command {
            text[..colon].clone_into(&mut edge.outputs);
        }
        edge.listed.clear();
        edge.flags.clear();
        edge.commands.clear();
    }

    fn variable(&mut self, text: &[u8]) {
        let edge = &mut self.edge;
        // Most lines start with none of these letters, and there may be millions.
        if edge.role == Role::Other
            || !matches!(text.first(), Some(b'C' | b'D' | b'F' | b'I' | b'L' | b'P' | b'T'))
        {
            return;
        }
        let Some(blank) = text.iter().position(|&byte| byte == b' ') else { return };
        let value = text.get(blank + " = ".len()..).unwrap_or_default();
        match &text[..blank] {
            b"INCLUDES" | b"LINK_LIBRARIES" => value.clone_into(&mut edge.listed),
            b"DEFINES" | b"FLAGS" | b"LINK_FLAGS" | b"LINK_PATH" | b"LANGUAGE_COMPILE_FLAGS" => {
                edge.flags.extend_from_slice(value);
                edge.flags.push(b' ');
            }
            b"COMMAND" | b"PRE_LINK" | b"POST_BUILD" => {
                edge.commands.push(unescaped(value).into_owned())
            }
            b"TARGET_FILE" => value.clone_into(&mut edge.target_file),
            _ => {}
        }
    }

    fn end_edge(&mut self) {
        let role = std::mem::replace(&mut self.edge.role, Role::Other);
        let (edge, last) = (&self.edge, &self.last_compiled);
        let is_repeat = role == Role::Compile
            && edge.rule == last.rule
            && edge.listed == last.listed
            && edge.flags == last.flags;
        if role == Role::Other || (is_repeat && !self.wants_sources) {
            return;
        }
        let target = match role {
            Role::Command => command_name(&edge.outputs.to_str_lossy(), &self.configuration),
            _ => target_name(&edge.rule.to_str_lossy(), &self.configuration),
        };
        let source = Source { line: edge.line, ..self.source.clone() };
        let step = Step {
            target: &target,
            configuration: &self.configuration,
            directory: self.directory,
            source,
        };
        for command in &edge.commands {
            self.collector.command(&step, command);
        }
        let (flags, inputs) = (unescaped(&edge.flags), edge.inputs.to_str_lossy());
        let lead = self.leads.get(&edge.rule).map_or("", String::as_str);
        match role {
            Role::Link(kind) => {
                let output = unescaped(&edge.target_file);
                let output = words::split(&output, self.collector.shell).next().unwrap_or_default();
                let text = format!(
                    "{lead} {} {flags} {}",
                    unescaped(&edge.inputs),
                    unescaped(&edge.listed)
                );
                self.collector.link(&step, kind, &output, &text);
            }
            Role::Compile => {
                if !is_repeat {
                    let text = format!("{lead} {} {flags}", unescaped(&edge.listed));
                    let language = edge.rule.split_str("_COMPILER").next().unwrap_or_default();
                    self.wants_sources =
                        self.collector.compile(&step, &language.to_str_lossy(), &text);
                }
                if let Some(file) = paths(&inputs).next().filter(|_| self.wants_sources) {
                    self.collector.debug_source(&step, &file);
                }
                std::mem::swap(&mut self.edge, &mut self.last_compiled);
            }
            Role::Command | Role::Other => {}
        }
    }
}

/// Rules are named like `CXX_COMPILER__name_Release` and `C_MODULE_LIBRARY_LINKER__name_Release`.
fn role_of(rule: &[u8]) -> Role {
    let Some((kind, _)) = rule.split_once_str("__") else {
        return if rule == b"CUSTOM_COMMAND" { Role::Command } else { Role::Other };
    };
    let endings = [
        ("_COMPILER", Role::Compile),
        ("_MODULE_LIBRARY_LINKER", Role::Link(Kind::Shared)),
        ("_SHARED_LIBRARY_LINKER", Role::Link(Kind::Shared)),
        ("_STATIC_LIBRARY_LINKER", Role::Link(Kind::Other)),
        ("_EXECUTABLE_LINKER", Role::Link(Kind::Program)),
    ];
    endings
        .into_iter()
        .find(|(ending, _)| kind.ends_with_str(ending))
        .map_or(Role::Other, |it| it.1)
}

pub fn target_name(rule: &str, configuration: &str) -> String {
    let name = rule.split_once("__").map_or(rule, |(_, name)| name);
    let name = name.strip_suffix(configuration).and_then(|it| it.strip_suffix('_')).unwrap_or(name);
    let name = name.strip_suffix("_unscanned").or(name.strip_suffix("_scanned")).unwrap_or(name);
    // Of the characters that a target's name may have, a rule's name encodes these.
    name.replace(".2b", "+").replace(".2e", ".")
}

/// A custom command has no name but that of its first output.
fn command_name(outputs: &str, configuration: &str) -> String {
    let output = paths(outputs).next().unwrap_or_default().replace('\\', "/");
    let name = file_name(&output);
    name.strip_suffix(configuration).and_then(|it| it.strip_suffix('-')).unwrap_or(name).to_owned()
}

/// The paths in a `build` line.
pub fn paths(text: &str) -> impl Iterator<Item = String> {
    let mut is_escaped = false;
    let ends_path = move |character| {
        let was_escaped = is_escaped;
        is_escaped = character == '$' && !was_escaped;
        character == ' ' && !was_escaped
    };
    text.split(ends_path)
        .filter(|it| !it.is_empty())
        .map(|it| unescaped(it.as_bytes()).into_owned())
}

pub fn unescaped(bytes: &[u8]) -> Cow<'_, str> {
    let text = bytes.to_str_lossy();
    if !text.contains('$') {
        return text;
    }
    let pieces = text.split("$$").map(|piece| piece.replace("$:", ":").replace("$ ", " "));
    Cow::Owned(pieces.collect::<Vec<_>>().join("$"))
}
