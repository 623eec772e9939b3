//! Commands that write variables.

use super::Interpreter;
use super::value::{self, UNKNOWN, Value};
use crate::facts::{Doubt, Reach, Use, Word, Write};
use crate::name::{self, Name};
use crate::tree::Site;

/// These take variables by name, and change none.
const READERS: [&str; 7] = [
    "cmake_dependent_option",
    "message",
    "mark_as_advanced",
    "find_package_handle_standard_args",
    "cmake_print_variables",
    "add_feature_info",
    "set_property",
];

/// Besides `find_*` and `get_*`, CMake's commands that take the name of an output.
const WRITERS: [&str; 6] =
    ["string", "file", "execute_process", "math", "cmake_path", "separate_arguments"];

fn list_of(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(";")
}

impl Interpreter<'_> {
    fn write(&mut self, site: Site, target: &Word, reach: Reach, value: Option<Value>) {
        let text = &target.text;
        if let Some(name) = Name::parse(text) {
            let write = Write {
                span: self.where_written(target.span, text),
                at: self.point(site),
                text: text.to_string(),
                name,
                reach,
                versions: self.versions,
                value: value.as_ref().map(|value| (*value.text).into()),
            };
            self.facts.writes.push(write);
        } else if !value::is_known(text) && may_be_python(text) {
            self.raise_doubt(Doubt::Anything);
        } else if redirects_searches(text) {
            let at = self.point(site);
            self.facts.redirections.push(at);
        } else if name::VERSION_LISTS.contains(&text.as_str()) {
            let mut versions = value.iter().flat_map(|it| it.text.split(';'));
            let first = versions.find(|it| it.starts_with(char::is_numeric));
            *self.facts.version_choices.entry(site).or_default() |=
                first.is_some_and(|it| it.starts_with('2'));
        }
        match reach {
            Reach::Scope => self.variables.set(text, value),
            Reach::Parent => self.variables.set_in_parent(text, value),
            Reach::CacheDefault => {
                // Users may have set it, but a default that names a folder is the best guess there is.
                let value = value.map(|value| Value { maybe: true, ..value });
                self.variables.set_cached(text, self.variables.cached(text).cloned().or(value));
            }
            Reach::Cache => {
                if value.is_some() && self.variables.normal(text).is_some() {
                    self.variables
                        .set(text, Value::join(value.as_ref(), self.variables.normal(text)));
                }
                self.variables.set_cached(text, value);
            }
        }
    }

    pub(super) fn set(&mut self, site: Site, words: &[Word]) {
        let Some((target, rest)) = words.split_first() else { return };
        let has = |keyword| rest.iter().any(|word| word.text == keyword);
        let (values, reach) =
            match rest.iter().position(|it| it.text == "CACHE" || it.text == "PARENT_SCOPE") {
                Some(end) if has("PARENT_SCOPE") => (&rest[..end], Reach::Parent),
                Some(end) if has("FORCE") || has("INTERNAL") => (&rest[..end], Reach::Cache),
                Some(end) => (&rest[..end], Reach::CacheDefault),
                None => (rest, Reach::Scope),
            };
        // A loop that hands on variables whose names it has listed may hand on the search's results.
        if reach != Reach::Scope
            && !value::is_known(&target.text)
            && self.visible_family().is_some()
        {
            let own_value = format!("${{{}}}", self.tree.text(target.span));
            if values.iter().any(|it| self.tree.text(it.span) == own_value)
                && self.lists_variables(site)
            {
                self.raise_doubt(Doubt::Anything);
            }
        }
        // `set(list)` is how people start a list, so only Python's names count as unset by it.
        let unsets =
            values.is_empty() && reach == Reach::Scope && Name::parse(&target.text).is_some();
        self.write(site, target, reach, (!unsets).then(|| Value::assigned(&list_of(values))));
    }

    /// Whether the file of `site` asks CMake for the names of all variables.
    fn lists_variables(&self, site: Site) -> bool {
        let tree = self.tree;
        tree.sites(site.file).any(|it| {
            tree.command(it).name.starts_with("get_") && tree.has_argument(it, "VARIABLES")
        })
    }

    pub(super) fn unset(&mut self, site: Site, words: &[Word]) {
        let reach = match words.get(1).map(|word| word.text.as_str()) {
            Some("CACHE") => Reach::Cache,
            Some("PARENT_SCOPE") => Reach::Parent,
            _ => Reach::Scope,
        };
        if let Some(target) = words.first() {
            self.write(site, target, reach, None);
        }
    }

    pub(super) fn option(&mut self, site: Site, words: &[Word]) {
        if let Some(target) = words.first() {
            self.write(site, target, Reach::CacheDefault, Some(Value::unknown()));
        }
    }

    pub(super) fn list(&mut self, site: Site, words: &[Word]) {
        let [operation, target, rest @ ..] = words else { return };
        let old = self.variables.get(&target.text).map(|old| old.text.to_string());
        let items = match (operation.text.as_str(), rest) {
            ("APPEND", _) => [old, Some(list_of(rest))],
            ("PREPEND", _) => [Some(list_of(rest)), old],
            ("INSERT", [_, rest @ ..]) => [Some(list_of(rest)), old],
            ("REMOVE_DUPLICATES", _) => return,
            ("GET" | "LENGTH" | "FIND" | "JOIN" | "SUBLIST", [.., output]) => {
                self.read(site, target.span, &target.text, Use::Value);
                return self.write(site, output, Reach::Scope, Some(derived(words)));
            }
            _ => [Some(UNKNOWN.to_string()), old],
        };
        let items: Vec<_> = items.into_iter().flatten().filter(|it| !it.is_empty()).collect();
        self.write(site, target, Reach::Scope, Some(Value::assigned(&items.join(";"))));
    }

    pub(super) fn string(&mut self, site: Site, words: &[Word]) {
        let joined =
            |words: &[Word]| words.iter().map(|word| word.text.as_str()).collect::<String>();
        if words.iter().any(|it| it.text.contains(value::MINOR))
            || !self.tree.mentions_in(self.tree.span(site)).is_empty()
        {
            self.note_call(site, words);
        }
        let (target, text) = match (words.first().map(|word| word.text.as_str()), words) {
            (Some("TOUPPER"), [_, text, target]) => (target, text.text.to_uppercase()),
            (Some("TOLOWER"), [_, text, target]) => (target, text.text.to_lowercase()),
            (Some("CONCAT"), [_, target, rest @ ..]) => (target, joined(rest)),
            (Some("APPEND"), [_, target, rest @ ..]) => {
                let old = self.variables.get(&target.text).map_or("\x01", |old| &old.text);
                (target, format!("{old}{}", joined(rest)))
            }
            _ => return self.write_outputs(site, "string", words),
        };
        self.write(site, target, Reach::Scope, Some(Value::assigned(&text)));
    }

    /// Of a command that is not modelled: any variable that it names may be its output.
    pub(super) fn write_outputs(&mut self, site: Site, command: &str, words: &[Word]) {
        if READERS.contains(&command)
            || command.starts_with("target_")
            || command.starts_with("add_")
        {
            return;
        }
        if let ("get_filename_component", [target, path, mode, ..]) = (command, words)
            && path.text.starts_with(value::ROOT)
        {
            let text = match mode.text.as_str() {
                "ABSOLUTE" | "REALPATH" => path.text.to_string(),
                "DIRECTORY" | "PATH" => format!("{}/..", &*path.text),
                _ => UNKNOWN.to_string(),
            };
            return self.write(site, target, Reach::Scope, Some(Value::assigned(&text)));
        }
        let is_finder = command.starts_with("find_");
        let fills_first = is_finder || command.starts_with("get_");
        let has_outputs = fills_first || WRITERS.contains(&command);
        let is_derived = words.iter().any(|word| value::is_marked(&word.text));
        for (index, word) in words.iter().enumerate() {
            let follows_keyword = index > 0 && words[index - 1].text.ends_with("_VARIABLE");
            let is_first = index == 0 && fills_first;
            let is_output = (is_derived && (follows_keyword || is_first))
                || (Name::parse(&word.text).is_some()
                    && (has_outputs || self.variables.get(&word.text).is_none()))
                || self
                    .variables
                    .get(&word.text)
                    .is_some_and(|it| &*it.text != "\x01" && !it.searched);
            if is_output && (index == 0 || !fills_first) {
                let reach = if is_finder { Reach::Cache } else { Reach::Scope };
                self.write(site, word, reach, Some(derived(words)));
            }
        }
    }
}

/// An unknown value that remembers which families it was made from.
fn derived(words: &[Word]) -> Value {
    let marks = samepy_cmake::names::Family::ALL.map(value::mark);
    let present =
        marks.into_iter().filter(|&mark| words.iter().any(|word| word.text.contains(mark)));
    Value::assigned(&present.chain([UNKNOWN]).collect::<String>())
}

/// Whether a computed name, such as `${prefix}_EXECUTABLE` or `PYTHON_${part}`, looks like Python's.
fn may_be_python(text: &str) -> bool {
    let known = text.replace(UNKNOWN, "");
    ["python_", "python3_"].contains(&known.to_ascii_lowercase().as_str()) || known == "_EXECUTABLE"
}

fn redirects_searches(variable: &str) -> bool {
    const PLACES: [&str; 5] = ["PREFIX", "PROGRAM", "LIBRARY", "INCLUDE", "IGNORE"];
    match variable.strip_prefix("CMAKE_") {
        Some(rest) => {
            rest.starts_with("FIND_")
                || rest.strip_suffix("_PATH").is_some_and(|it| PLACES.contains(&it))
        }
        None => ["ENV{PATH}", "ENV{VIRTUAL_ENV}", "ENV{CONDA_PREFIX}"].contains(&variable),
    }
}
