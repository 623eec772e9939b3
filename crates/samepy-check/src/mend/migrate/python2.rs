//! What the rest of the tree says of Python 2. A project that still offers it keeps it, through
//! FindPython. One that gives it up must have nothing left that needs or chooses it.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use samepy_cmake::names::Family;

use super::Migration;
use super::requirements::{is_script, texts, unless_ignored};
use crate::mend::Change;
use crate::model::{Project, Search, Searcher};
use crate::tree::{self, FileId, Kind, Language, Source, Span};

/// Whether any version may answer the deprecated searches.
fn takes_any_python(project: &Project) -> bool {
    let asks_for_3 = |search: &Search| {
        let version = search.request.version.as_ref();
        version.is_some_and(|it| it.starts_with('3')) && !search.has_chosen_version
    };
    !project.deprecated_searches().any(asks_for_3)
}

/// Where a script, CI job or document offers a Python 2 that the searches accept.
pub(super) fn offer(project: &Project) -> Option<Span> {
    if project.concessions.python2 || !takes_any_python(project) {
        return None;
    }
    // The projects of one tree come to one family, as their scripts may configure each other.
    let own = project.tree.sources().filter(|it| !it.1.foreign);
    own.filter(|it| matches!(it.1.kind, Kind::Driver(_))).find_map(|(file, source)| {
        let range = match source.is_python_code() {
            true => source.python2_shebang().filter(|_| is_used(project, source)),
            false => source.offer_of_python2(),
        };
        unless_ignored(project, file, range?).filter(|_| !project.is_bundled(file))
    })
}

/// Whether a package such as catkin chooses the Python, and may choose Python 2.
pub(super) fn follows_any(project: &Project) -> bool {
    let chooses =
        |it: &Search| it.family == Family::Legacy && matches!(it.by, Searcher::Package(_));
    !project.concessions.python2
        && takes_any_python(project)
        && project.live_searches().next().is_some_and(chooses)
}

/// Whether the project's CMake code names the script.
fn is_used(project: &Project, script: &Source) -> bool {
    let (tree, name) = (project.tree, script.file_name());
    let in_folder = format!("{}/{name}", tree::split(script.folder()).1);
    project.commands_with(&[name]).any(|site| {
        let only_copies = tree.command(site).name.contains("install");
        let is_below = script.path.starts_with(tree.source(site.file).folder());
        !only_copies
            && tree.arguments(site).any(|(_, word)| {
                word.contains(&in_folder)
                    || (is_below && word.split(['/', '}', ' ', '"']).any(|it| it == name))
            })
    })
}

pub(super) fn names_python2(text: &str) -> bool {
    let text = text.to_lowercase();
    ["python2", "python_2", "py2"].iter().any(|it| text.contains(it))
}

impl Migration<'_> {
    /// Whether Python 2 has been able to answer a search.
    pub(super) fn accepts_python2(&self) -> bool {
        takes_any_python(self.project) || self.searches.iter().any(|it| it.request.wants_python2())
    }

    pub(super) fn loses_python2(&self) -> bool {
        self.family == Family::Python3 && self.accepts_python2()
    }

    /// A line that Python 3 can't run, in a script that the build uses or in its own commands.
    pub(super) fn unported_code(&self) -> Option<Span> {
        let project = self.project;
        let scripts = texts(project).filter(|it| it.1.is_python_code());
        let in_scripts = scripts.filter_map(|(file, source)| {
            // Where Python 2 is kept, such a script can still get it.
            let habit = || source.python2_habit().filter(|_| self.drops_python2);
            Some((
                file,
                source.python2_syntax().or_else(habit).filter(|_| is_used(project, source))?,
            ))
        });
        let own = project.cmake_files().filter(|it| !it.1.foreign && it.1.kind == Kind::Cmake);
        let inline = own.filter_map(|(file, source)| Some((file, source.inline_python2()?)));
        in_scripts.chain(inline).find_map(|(file, range)| unless_ignored(project, file, range))
    }

    /// A line of a script or CI job that chooses Python 2.
    pub(super) fn python2_build(&self) -> Option<Span> {
        let builds = |it: &Source| {
            it.language() == Some(Language::Yaml)
                || it.bytes.to_ascii_lowercase().contains_str("cmake")
        };
        let mut scripts = texts(self.project).filter(|it| is_script(it.1) && builds(it.1));
        scripts.find_map(|(file, it)| unless_ignored(self.project, file, it.choice_of_python2()?))
    }

    /// Where an option that has led to a search for Python 2 would be left, once `cleared` is gone.
    pub(super) fn python2_switch(&self, cleared: &[Span]) -> Option<Span> {
        let (project, tree) = (self.project, self.project.tree);
        let conditions = self.searches.iter().flat_map(|it| project.trail.facts(it.at.step));
        let words = conditions.flat_map(|it| tree.arguments(it.0)).map(|it| it.1);
        let switches: BTreeSet<_> = words
            .map(|it| it.trim_matches(['$', '{', '}']).to_owned())
            .filter(|it| names_python2(it) && !it.ends_with("_FOUND") && it.to_uppercase() == *it)
            .collect();
        let is_left = |span: &Span| {
            let is_idle = |site| matches!(&*tree.command(site).name, "option" | "else" | "endif");
            !tree.source(span.file).script.is_comment(span.start)
                && !tree.site(*span).is_some_and(is_idle)
                && !cleared.iter().any(|it| it.contains(*span))
        };
        let own = project.cmake_files().filter(|it| !it.1.foreign);
        let uses = own.chain(texts(project)).flat_map(|(file, source)| {
            switches.iter().flat_map(move |name| {
                source.bytes.find_iter(name).map(move |at| Span::new(file, &(at..at + name.len())))
            })
        });
        uses.filter(is_left).find_map(|it| unless_ignored(project, it.file, it.range()))
    }

    /// Makes the docs ask for Python 3.
    pub(super) fn restate_python(&self) -> Vec<Change> {
        let docs = texts(self.project).filter(|it| it.1.is_prose());
        docs.flat_map(|(file, source)| restate(file, source)).collect()
    }
}

fn restate(file: FileId, source: &Source) -> impl Iterator<Item = Change> {
    let promises = source.needs("python").into_iter();
    promises.filter(|it| it.version.major == 2 && it.is_demand).filter_map(move |need| {
        let rest = &source.bytes[need.range.end..need.line.end];
        let span = Span::new(file, &need.range);
        if !source.bytes[need.line.clone()].contains(&b'3') {
            return Some(Change::new(span, "3"));
        }
        let next = rest.iter().position(u8::is_ascii_digit)?;
        // `2.7 or 3.5` loses its first half.
        let between = rest[..next].to_ascii_lowercase();
        let mut words = between.split(|it| !it.is_ascii_alphabetic());
        let is_joined = words.all(|it| [&b""[..], b"or", b"and", b"python"].contains(&it))
            && !between.contains(&b')')
            && !between.contains(&b'(');
        (is_joined && rest[next] == b'3')
            .then(|| Change::new(Span { end: span.end + next, ..span }, ""))
    })
}
