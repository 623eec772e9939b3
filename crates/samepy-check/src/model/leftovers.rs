//! Reads of a Python variable that is empty on every path to them, and why it is.

use rustc_hash::FxHashSet;
use samepy_cmake::names::{Family, Part, Role};

use super::{Binding, Doubt, Project, Read, Search, Use, Write};
use crate::FIND_PYTHON_SINCE;
use crate::name::Name;
use crate::tree::{Kind, Site, Span};

pub struct Leftover<'p> {
    pub read: &'p Read,
    pub span: Span,
    pub cause: Cause<'p>,
}

#[derive(Clone, Copy)]
pub enum Cause<'p> {
    /// The search gives it under another name: another family's, a plural, or another spelling.
    OtherName(&'p Search),
    MissingComponent(&'p Search),
    TooEarly(&'p Search),
    SearchOutOfScope(&'p Search),
    SetOutOfScope(&'p Write),
    /// The framework that the project builds on uses this family.
    Convention(Family),
    NoSearch,
}

impl Project<'_> {
    /// Each place once.
    pub fn leftovers(&self) -> Vec<Leftover<'_>> {
        let bound: FxHashSet<_> = self
            .reads
            .iter()
            .filter(|it| it.binding != Binding::Unset)
            .filter_map(|it| it.span)
            .collect();
        let unseen: FxHashSet<_> =
            self.unseen_mentions().map(|span| self.tree.text(span)).collect();
        let mut done = FxHashSet::default();
        let mut leftovers = Vec::new();
        for read in self
            .reads
            .iter()
            .filter(|it| it.binding == Binding::Unset && it.doubt != Doubt::Anything)
        {
            let Some(span) = read.span.filter(|span| !done.contains(span)) else { continue };
            if self.tree.is_foreign(span.file) || self.expects_nothing(read, span) {
                continue;
            }
            let Some(cause) = self.cause(read) else { continue };
            // Where some calls see a value, the others may not really get as far as this read.
            let is_scope = matches!(cause, Cause::SearchOutOfScope(_) | Cause::SetOutOfScope(_));
            if is_scope || !(bound.contains(&span) || unseen.contains(read.text.as_str())) {
                done.insert(span);
                leftovers.push(Leftover { read, span, cause });
            }
        }
        leftovers
    }

    /// Whether the code is written for the variable's being empty.
    fn expects_nothing(&self, read: &Read, span: Span) -> bool {
        let site = read.at.site;
        let command = &*self.tree.command(site).name;
        let is_hint = read.name.meaning.is_some_and(|it| it.role == Role::Input)
            && read.name.result_in(Family::Python3).is_none();
        let first_argument = self.tree.arguments(site).next().map(|it| it.1).unwrap_or_default();
        let is_users = read.name.is_input() && self.searches_before(read.at).next().is_none();
        let is_passed_on = (command == "set"
            && Name::parse(&first_argument).is_some_and(Name::is_input))
            || self.is_flag_value(span);
        match read.how {
            _ if is_hint
                || read.versions.before <= FIND_PYTHON_SINCE
                || self.is_tested(read.at, |word| word == read.text) =>
            {
                true
            }
            Use::Probe => true,
            _ if self.is_behind_probe(read) || self.is_listed(read, span) => true,
            _ if matches!(command, "if" | "elseif") => {
                is_users || self.is_one_of_several(read) || self.handles_absence(site, read)
            }
            _ if command == "set" && first_argument == read.text => true,
            _ if command == "message" || command.starts_with("find_") => is_users,
            // An input that is handed on may be empty; a result may not.
            _ => {
                is_passed_on
                    && (is_users
                        || read.name.meaning.is_some_and(|it| it.role == Role::Input)
                            && read.name.family != Family::Legacy)
            }
        }
    }

    /// Whether it is read only where a test, made in case someone else has searched, succeeds.
    fn is_behind_probe(&self, read: &Read) -> bool {
        let found = |word: &str| {
            word.ends_with("_FOUND")
                && Name::parse(word).is_some_and(|it| it.family == read.name.family)
        };
        let is_probe = |test: &Read| {
            test.how == Use::Probe
                || self.is_one_of_several(test)
                || self.handles_absence(test.at.site, test)
        };
        let earlier = &self.reads[..self.reads.partition_point(|it| it.at.order < read.at.order)];
        let is_outer =
            |it: &&Read| it.how != Use::Value && found(&it.text) && it.at.site != read.at.site;
        self.is_under(read.at, true, found) && earlier.iter().rfind(is_outer).is_some_and(is_probe)
            || self.is_under(read.at, true, |word| {
                word.strip_prefix(read.name.family.prefix()).is_some_and(|it| it.starts_with("::"))
            })
    }

    /// One of many names handed to a helper, which prints or copies whichever are set.
    fn is_listed(&self, read: &Read, span: Span) -> bool {
        let call = self.tree.site(span).filter(|&site| {
            site != read.at.site && self.tree.source(span.file).kind == Kind::Cmake
        });
        call.is_some_and(|call| self.tree.mentions_in(self.tree.span(call)).len() > 2)
    }

    fn is_flag_value(&self, span: Span) -> bool {
        let site = self.tree.site(span);
        let mut arguments = site.into_iter().flat_map(|site| self.tree.arguments(site));
        arguments.any(|(it, text)| {
            it.range().contains(&span.start) && text.to_lowercase().starts_with("-dpython")
        })
    }

    /// `if(Python_FOUND OR Python3_FOUND)`, or the same with `elseif`.
    fn is_one_of_several(&self, read: &Read) -> bool {
        let is_kin = |name: Name| name.family != read.name.family;
        let script = &self.tree.source(read.at.site.file).script;
        let arms = std::iter::successors(Some(read.at.site), |&it| {
            Some(Site { index: script.commands[it.index].closer?, ..it })
        });
        arms.flat_map(|arm| self.tree.mentions_in(self.tree.span(arm))).any(|it| is_kin(it.name))
            || self.is_tested(read.at, |word| Name::parse(word).is_some_and(is_kin))
                && &*self.tree.command(read.at.site).name == "elseif"
    }

    /// Whether a test leads to a search or a default, as in `if(NOT Python3_FOUND) find_package(…)`.
    fn handles_absence(&self, condition: Site, read: &Read) -> bool {
        let tree = self.tree;
        let supplies = |site: Site| {
            let first = tree.arguments(site).next().map(|it| it.1).unwrap_or_default();
            let command = &*tree.command(site).name;
            match command {
                "set" | "find_program" => {
                    Name::parse(&first).is_some_and(|it| it.is_input() || first == read.text)
                }
                _ => {
                    command.contains("find")
                        && (first.to_lowercase().starts_with("python")
                            || command.contains("python"))
                }
            }
        };
        let block = tree.block(condition).last().map_or(0, |end| end.index);
        let leads_to = |search: &Search| {
            let mut sites = self.trail.calls(search.at.step).chain([search.at.site]);
            sites
                .any(|it| it.file == condition.file && (condition.index..block).contains(&it.index))
        };
        let first_arm = (condition.index..tree.command(condition).closer.unwrap_or(0))
            .map(|index| Site { index, ..condition });
        let returns = || first_arm.clone().any(|site| &*tree.command(site).name == "return");
        let warns = || {
            first_arm.clone().any(|it| {
                ["DEPRECATION", "WARNING", "AUTHOR_WARNING", "SEND_ERROR", "FATAL_ERROR"]
                    .iter()
                    .any(|mode| tree.has_argument(it, mode))
            })
        };
        let is_negated = tree.has_argument(condition, "NOT");
        tree.block(condition).any(supplies)
            || self.searches.iter().any(leads_to)
            || (!is_negated && (returns() || (read.name.is_input() && warns())))
    }

    fn cause(&self, read: &Read) -> Option<Cause<'_>> {
        let name = read.name;
        let same_name = || self.writes.iter().filter(|write| write.text == read.text);
        let before = || {
            self.searches_before(read.at).rev().filter(|it| it.versions.before > FIND_PYTHON_SINCE)
        };
        let gives = |search: &&Search| search.gives(name);
        if read.at.detached {
            return self.detached_cause(read);
        }
        if let Some(write) = same_name().rfind(|it| {
            it.at.order < read.at.order
                && it.versions.before > FIND_PYTHON_SINCE
                && self.on_one_path(it.at, read.at)
        }) {
            return write.value.is_some().then_some(Cause::SetOutOfScope(write));
        }
        // Any condition may stand for "on the old CMake, where the fallback ran".
        let has_fallback = self.searches.iter().any(|it| {
            it.versions.before <= FIND_PYTHON_SINCE
                && (it.gives(name) || same_name().next().is_some())
        });
        if has_fallback && self.is_tested(read.at, |_| true) {
            return None;
        }
        if !name.exact
            || name.result_in(name.family).is_some_and(|it| it != read.text)
                && name.family != Family::Legacy
        {
            let is_projects_own =
                same_name().next().is_some() || (!name.exact && self.is_own_input(read));
            let search =
                before().find(gives).or_else(|| before().find(|it| it.family != Family::Legacy));
            return search.filter(|_| !is_projects_own).map(Cause::OtherName);
        }
        if let Some(search) = before().find(gives) {
            return Some(Cause::SearchOutOfScope(search));
        }
        if self.maybe_searched.contains(&name.family)
            || same_name().any(|it| it.at.detached || it.at.order > read.at.order)
                && self.searches_after(read.at).find(gives).is_none()
        {
            return None;
        }
        let other = before().find(|it| Some(it.family) == read.visible).or_else(|| before().next());
        let lacking = before().find(|it| it.family == name.family && name.part != Part::Any);
        let later = || self.searches_after(read.at).find(gives).map(Cause::TooEarly);
        let elsewhere = || {
            self.searches_after(read.at).find(|it| it.family != name.family).map(Cause::OtherName)
        };
        match (lacking, other) {
            (Some(search), _) => later().or(Some(Cause::MissingComponent(search))),
            (_, Some(search)) => later().or(Some(Cause::OtherName(search))),
            _ => later().or_else(elsewhere).or_else(|| self.searchless_cause(read)),
        }
    }

    /// A name such as `PYTHON_VERSION`, which users pass and the project consults on purpose.
    fn is_own_input(&self, read: &Read) -> bool {
        let is_consulted =
            |it: &Read| it.how != Use::Value || self.searches_before(it.at).next().is_none();
        read.name.family == Family::Legacy
            && (self.flags.iter().any(|flag| self.tree.text(flag.span) == read.text)
                || self.reads.iter().any(|it| it.text == read.text && is_consulted(it)))
    }

    fn searchless_cause(&self, read: &Read) -> Option<Cause<'_>> {
        let is_passed = self.flags.iter().any(|flag| self.tree.text(flag.span) == read.text);
        if is_passed || self.live_searches().next().is_some() {
            return None;
        }
        let stands_alone =
            !self.is_nested && !self.tree_searches && self.minimum.is_some() && self.name.is_some();
        match self.convention {
            Some(family) => {
                (read.name.family == Family::Legacy).then_some(Cause::Convention(family))
            }
            None => (stands_alone && read.doubt == Doubt::None && self.backend.is_none())
                .then_some(Cause::NoSearch),
        }
    }

    /// With no known caller, only a name that nothing in the whole project sets is surely empty.
    fn detached_cause(&self, read: &Read) -> Option<Cause<'_>> {
        let passes_it =
            |call: &super::Call| call.words.iter().any(|word| word.text.contains(&read.text));
        let is_possible = read.name.family != Family::Legacy
            || !read.name.exact
            || read.how != Use::Value
            || self.maybe_searched.contains(&Family::Legacy)
            || self.searches.iter().any(|search| search.family == Family::Legacy)
            || self.writes.iter().any(|write| write.text == read.text)
            || self.calls.iter().any(passes_it)
            || self.is_script(read.at.site.file);
        self.live_searches().next().filter(|_| !is_possible).map(Cause::OtherName)
    }
}
