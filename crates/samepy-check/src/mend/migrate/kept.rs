//! Old names that no rename can carry over. They stay as the project's own variables: each is given
//! to the new search if it is an input, and set from its result.

use std::collections::BTreeSet;

use samepy_cmake::names::{Family, Part};

use super::Migration;
use crate::model::{Doubt, Module, Point, Read, Search, Searcher, Use, Write};
use crate::name::Name;
use crate::tree::{FileId, Kind, Span, line_around};

#[derive(Default)]
pub(super) struct Kept {
    names: Vec<Name>,
    /// Each spelling of those names that the project reads.
    pub results: BTreeSet<String>,
    /// Whether the interpreter stays only for the cache, and users alone give it.
    pub is_only_cached: bool,
}

impl Kept {
    pub fn has(&self, name: Name) -> bool {
        self.names.contains(&name)
    }
}

impl Migration<'_> {
    pub(super) fn names_to_keep(&self) -> Kept {
        let (project, tree) = (self.project, self.project.tree);
        let is_ours = |name, at: Point| self.is_replaced(name) && !tree.is_foreign(at.site.file);
        let reads = || project.reads.iter().filter(|it| is_ours(it.name, it.at));
        let writes = project.writes.iter().filter(|it| is_ours(it.name, it.at));
        let in_templates = self.fixed_in_templates();
        let mut texts: BTreeSet<&str> = in_templates.iter().map(String::as_str).collect();
        texts.extend(reads().filter(|it| self.needs_old_name(it)).map(|it| it.text.as_str()));
        texts.extend(writes.filter(|it| self.is_projects_value(it)).map(|it| it.text.as_str()));
        if self
            .searches
            .iter()
            .any(|it| self.version_lookup(it).is_some() || self.follows_outside_search(it.at))
            || self.other_searches.iter().any(|it| self.takes_old_flag(it))
        {
            texts.insert("PYTHON_EXECUTABLE");
        }
        // In the cache the new name would be an input of the next configure, and outrank the old flag.
        let is_only_cached = self.readers.need_cached_interpreter()
            && texts.insert("PYTHON_EXECUTABLE")
            && project.writes.iter().all(|it| it.text != "PYTHON_EXECUTABLE");
        let names: Vec<_> = texts.into_iter().filter_map(Name::parse).collect();
        let read = reads().map(|it| it.text.clone());
        // The model does not see a name that stands in a condition which a helper is given as text.
        let own = project.cmake_files().filter(|it| !it.1.foreign);
        let mentions = own.flat_map(|(file, source)| {
            let in_code =
                source.mentions.iter().filter(|it| !source.script.is_comment(it.range.start));
            in_code.map(move |it| Span::new(file, &it.range))
        });
        let written: BTreeSet<_> = project.writes.iter().filter_map(|it| it.span).collect();
        let unseen =
            mentions.filter(|it| !written.contains(it)).map(|it| tree.text(it).into_owned());
        let is_kept = |text: &String| Name::parse(text).is_some_and(|it| names.contains(&it));
        Kept {
            results: read.chain(unseen).chain(in_templates).filter(is_kept).collect(),
            names,
            is_only_cached,
        }
    }

    /// Whether a package such as catkin has searched before this point, as it will go on doing.
    pub(super) fn follows_outside_search(&self, point: Point) -> bool {
        let project = self.project;
        // After the project's own search, pybind11 uses that.
        let stays = |it: &Search| {
            it.by != Searcher::Pybind11 || project.searches_before(it.at).all(|it| !it.is_own())
        };
        self.other_searches_before(point)
            .any(|it| it.family == Family::Legacy && stays(it) && !project.is_vendored_extra(it.at))
    }

    /// Whether it is a deprecated search that stays, and that no new search gives an interpreter.
    fn takes_old_flag(&self, search: &Search) -> bool {
        let project = self.project;
        search.family == Family::Legacy
            && !search.at.detached
            && !project.is_vendored_extra(search.at)
            && project.searches_before(search.at).all(|it| !project.is_in_own_code(it))
    }

    /// Whether the value may come from a user, a build backend or another package, and no new search.
    fn needs_old_name(&self, read: &Read) -> bool {
        let (project, name) = (self.project, read.name);
        let is_searched = || {
            let gives = |it: &Search| {
                it.gives(name) && project.is_in_own_code(it) && project.implies(read.at, it.at)
            };
            project.searches_before(read.at).any(gives)
        };
        let is_tested = || project.is_under(read.at, true, |word| word.ends_with("_FOUND"));
        let is_passed = match read.text.as_str() {
            // The preamble passes it on.
            "PYTHON_EXECUTABLE" => false,
            _ if name.is_only_input() => {
                read.searched || (read.at.detached && project.backend.is_some())
            }
            "PYTHON_VERSION_STRING" if project.backend.is_some() => true,
            // `if(NOT PYTHON_INCLUDE_DIRS)` around the search lets users pass the result.
            text if read.how != Use::Value && !read.searched && !text.ends_with("_FOUND") => {
                project.searches_after(read.at).any(|it| it.gives(name))
            }
            text => project.is_documented(text),
        };
        // An include or a package that can't be seen into gives it, where no search that moves does.
        let is_from_outside = || {
            let gives = |it: &Search| it.gives(name) && project.is_in_own_code(it);
            let is_unseen =
                read.doubt == Doubt::Anything || project.maybe_searched.contains(&Family::Legacy);
            let is_given = match read.searched {
                true if !read.at.detached => project.searches_before(read.at).any(gives),
                _ => project.searches.iter().any(gives),
            };
            is_unseen && !is_given
        };
        read.span.is_none()
            || is_from_outside()
            || (is_passed && read.is_partial && !is_searched() && !is_tested())
            || (self.follows_outside_search(read.at) && !is_searched())
    }

    /// Whether it puts something under a result's name that FindPython's result must not become.
    fn is_projects_value(&self, write: &Write) -> bool {
        let (project, tree) = (self.project, self.project.tree);
        if write.value.is_none() || self.is_copy(write.at.site) {
            return write.span.is_none();
        }
        let command = tree.text(tree.span(write.at.site));
        let passes_itself_up = tree.has_argument(write.at.site, "PARENT_SCOPE")
            && command.contains(&format!("${{{}}}", write.text));
        let is_result = || {
            project.searches_before(write.at).any(|it| it.module == Module::Libs)
                || (!write.at.detached
                    && !project.searches_after(write.at).any(|it| it.gives(write.name)))
        };
        write.span.is_none()
            || command.contains("${Python2_")
            || match (write.name.is_input(), write.name.part) {
                (false, _) => !passes_itself_up,
                (true, Part::Development) => is_result(),
                (true, _) => false,
            }
    }

    /// Names of C macros, names that `configure_file` may or may not fill in, and those that Autoconf does too.
    fn fixed_in_templates(&self) -> Vec<String> {
        let (project, tree) = (self.project, self.project.tree);
        let is_template = |file: &FileId| tree.source(*file).kind == Kind::Template;
        let files = project.companions.iter().copied().filter(is_template);
        let scripts = project.companions.iter().map(|&it| tree.source(it));
        let autoconf =
            scripts.filter(|it| it.file_name() == "configure.ac").flat_map(|it| &it.mentions);
        let autoconf: Vec<_> = autoconf.map(|it| it.name).collect();
        let mut names = Vec::new();
        for file in files.chain(project.templates.keys().copied()) {
            let source = tree.source(file);
            let may_be_filled =
                project.has_unknown_templates && !project.templates.contains_key(&file);
            for mention in source.mentions.iter().filter(|it| self.is_replaced(it.name)) {
                let before = line_around(source, mention.range.start).0.trim_ascii_end();
                if before.ends_with(b"cmakedefine")
                    || before.ends_with(b"cmakedefine01")
                    || (may_be_filled && before.ends_with(b"${"))
                    || (before.ends_with(b"@") && autoconf.contains(&mention.name))
                {
                    names.push(
                        String::from_utf8_lossy(&source.bytes[mention.range.clone()]).into_owned(),
                    );
                }
            }
        }
        names
    }
}
