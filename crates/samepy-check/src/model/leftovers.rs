//! Reads of a Python variable that is empty on every path to them, or on the usual one, and why it is.

use rustc_hash::FxHashSet;
use samepy_cmake::names::{Family, Part};

use super::{Binding, Doubt, Module, Project, Read, Search, Searcher, Use, Write};
use crate::tree::{Site, Span};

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
    /// Only the arm of this condition sets it. Elsewhere there may be a search of another family.
    OneBranch(Site, Option<&'p Search>),
    /// The framework that the project builds on uses this family.
    Convention(Family),
    NoSearch,
}

impl Cause<'_> {
    pub fn is_scope(self) -> bool {
        matches!(self, Self::SearchOutOfScope(_) | Self::SetOutOfScope(_))
    }
}

impl Project<'_> {
    /// Each place once.
    pub fn leftovers(&self) -> Vec<Leftover<'_>> {
        let (empty, bound): (Vec<_>, Vec<_>) =
            self.reads.iter().partition(|it| it.binding == Binding::Unset);
        let bound: FxHashSet<_> = bound.iter().filter_map(|read| read.span).collect();
        let unseen: FxHashSet<_> =
            self.unseen_mentions().map(|span| self.tree.text(span)).collect();
        let mut done = FxHashSet::default();
        let mut leftovers = Vec::new();
        for read in empty
            .into_iter()
            .filter(|it| it.doubt != Doubt::Anything && it.versions.has_find_python())
        {
            let Some(span) = read.span.filter(|span| !done.contains(span)) else { continue };
            if self.tree.is_foreign(span.file) || self.expects_nothing(read, span) {
                continue;
            }
            let Some(cause) = self.cause(read) else { continue };
            // Where some calls see a value, the others may not really get as far as this read.
            if cause.is_scope() || !(bound.contains(&span) || unseen.contains(read.text.as_str())) {
                done.insert(span);
                leftovers.push(Leftover { read, span, cause });
            }
        }
        for read in self.reads.iter().filter(|it| it.is_partial && it.binding != Binding::Unset) {
            let Some(span) = read.span.filter(|span| !done.contains(span)) else { continue };
            if let Some(cause) =
                self.branch_cause(read, span).filter(|_| !unseen.contains(read.text.as_str()))
            {
                done.insert(span);
                leftovers.push(Leftover { read, span, cause });
            }
        }
        leftovers
    }

    fn writes_of<'p>(&'p self, read: &'p Read) -> impl DoubleEndedIterator<Item = &'p Write> {
        self.writes.iter().filter(|write| write.text == read.text)
    }

    /// Latest first, and without the fallbacks for an old CMake.
    fn earlier_searches(&self, read: &Read) -> impl Iterator<Item = &Search> {
        self.searches_before(read.at).rev().filter(|search| search.versions.has_find_python())
    }

    fn cause<'p>(&'p self, read: &'p Read) -> Option<Cause<'p>> {
        if read.at.detached {
            return self.detached_cause(read);
        }
        let name = read.name;
        let is_earlier = |it: &&Write| {
            it.at.order < read.at.order
                && it.versions.has_find_python()
                && self.on_one_path(it.at, read.at)
        };
        match self.writes_of(read).rfind(is_earlier) {
            Some(write) if write.value.is_none() => return None,
            // It was only an input of the search.
            Some(write)
                if self
                    .searches_after(write.at)
                    .any(|it| it.at.order < read.at.order && it.gives(name)) => {}
            Some(write) if !name.exact || read.visible.is_none_or(|it| it == name.family) => {
                return Some(Cause::SetOutOfScope(write));
            }
            _ => {}
        }
        // A condition may stand for "on the old CMake, where the fallback ran".
        let is_written = self.writes_of(read).next().is_some();
        let is_fallback =
            |it: &Search| !it.versions.has_find_python() && (it.gives(name) || is_written);
        let mut fallbacks = self.searches.iter().filter(|it| is_fallback(it));
        if fallbacks.any(|it| self.is_tested(read.at, |word| self.may_stand_for(word, it.at))) {
            return None;
        }
        // A package such as catkin is sure to search for the interpreter only.
        let is_sure = |it: &Search| {
            name.part != Part::Development
                || it.module != Module::Both
                || it.by == Searcher::Pybind11
        };
        let giver = self.earlier_searches(read).find(|it| it.gives(name) && is_sure(it));
        if !name.exact || (name.is_only_input() && name.family != Family::Legacy) {
            // Packages add names in the old style, such as `PYTHON_SITELIB`.
            let is_a_packages =
                name.family == Family::Legacy && self.maybe_searched.contains(&name.family);
            let is_projects_own =
                is_written || (!name.exact && (is_a_packages || self.is_own_input(read)));
            let search = giver
                .or_else(|| self.earlier_searches(read).find(|it| it.family != Family::Legacy));
            return search.filter(|_| !is_projects_own).map(Cause::OtherName);
        }
        giver.map(Cause::SearchOutOfScope).or_else(|| self.unsearched_cause(read))
    }

    /// For a name that no earlier search gives.
    fn unsearched_cause(&self, read: &Read) -> Option<Cause<'_>> {
        let name = read.name;
        if self.maybe_searched.contains(&name.family) {
            return None;
        }
        if let Some(search) = self.searches_after(read.at).find(|search| search.gives(name)) {
            // Before the search, a name that users are told to pass is the project's own input.
            return (!self.is_documented(&read.text)).then_some(Cause::TooEarly(search));
        }
        if self.writes_of(read).any(|write| write.at.order > read.at.order) {
            return None;
        }
        let earlier = || self.earlier_searches(read);
        if let Some(search) =
            earlier().find(|it| it.family == name.family && name.part != Part::Any)
        {
            let has_part = search.request.asks_for(name.part);
            // The project's scripts give it in place of the component.
            if !has_part && self.is_documented(&read.text) {
                return None;
            }
            return Some(if has_part {
                Cause::OtherName(search)
            } else {
                Cause::MissingComponent(search)
            });
        }
        let visible = earlier().find(|search| Some(search.family) == read.visible);
        let later = self.searches_after(read.at).filter(|search| search.family != name.family);
        let other = visible.into_iter().chain(earlier()).chain(later).next();
        other.map(Cause::OtherName).or_else(|| self.searchless_cause(read))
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
            || self.writes_of(read).next().is_some()
            || self.calls.iter().any(passes_it)
            || self.is_script(read.at.site.file);
        let convention = self.convention.filter(|_| self.tree_needs_find_python);
        let search = self.live_searches().next().map(Cause::OtherName);
        search.or(convention.map(Cause::Convention)).filter(|_| !is_possible)
    }
}
