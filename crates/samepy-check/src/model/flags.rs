//! What becomes of the inputs that users are given to pass.

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use samepy_cmake::names::{Family, Part};

use super::{Doubt, Pair, Project, Reach, Search, Searcher, Write};
use crate::inputs::{self, Flag};
use crate::tree::Language;

#[derive(Clone, Copy)]
pub enum Fate<'p> {
    /// Nothing reads it; this search is the one that it was meant for.
    Ignored(&'p Search),
    /// The project replaces it with this search's result before anything reads it.
    Overwritten(&'p Search, &'p Write),
}

impl Project<'_> {
    /// The flags that have no effect, though no flag beside them makes up for it.
    pub fn lost_flags(&self) -> Vec<(&Flag, Fate<'_>)> {
        if self.flags.is_empty() || self.doubt_after(0) == Doubt::Anything {
            return Vec::new();
        }
        let empty: FxHashSet<_> = self.leftovers().iter().map(|it| it.read.text.as_str()).collect();
        let open = self.reads.iter().filter(|read| read.may_be_passed);
        let mut consulted: FxHashSet<_> =
            open.map(|read| read.text.clone()).filter(|it| !empty.contains(&**it)).collect();
        consulted.extend(self.unseen_mentions().map(|span| self.tree.text(span).into_owned()));
        let is_lost = |flag: &Flag| {
            !consulted.contains(&*self.tree.text(flag.span)) && !self.is_searched_for(flag)
        };
        let is_covered = |flag: &Flag| {
            self.beside(flag).any(|it| it.name.is_input() && !is_lost(it) && covers(it, flag))
        };
        let lost = self.flags.iter().filter(|flag| is_lost(flag) && !is_covered(flag));
        lost.filter_map(|flag| Some((flag, self.fate(flag)?))).collect()
    }

    /// Flags that give FindPython an interpreter by name, where it takes only an absolute path.
    pub fn bare_flags(&self) -> impl Iterator<Item = (&Flag, &Search)> {
        let flags = self
            .flags
            .iter()
            .filter(|it| it.is_bare && it.name.exact && it.name.family != Family::Legacy);
        flags.filter_map(|flag| {
            let search = self.live_searches().find(|it| it.family == flag.name.family)?;
            // The project may look the name up for itself.
            let is_handled = self.writes.iter().any(|it| {
                it.name == flag.name
                    && it.span.is_some()
                    && it.at.order < search.at.order
                    && it.value.as_ref().is_some_and(|it| it.has_unknown())
            });
            (search.is_own() && !is_handled).then_some((flag, search))
        })
    }

    /// Whether it is a `set` to a value of the project's own, and not to a search's result.
    pub fn is_choice(&self, write: &Write) -> bool {
        &*self.tree.command(write.at.site).name == "set"
            && write.value.as_ref().is_some_and(|it| !it.is_empty() && !it.is_from_python())
    }

    /// Inputs that the project sets before a search, under a name that nothing reads.
    pub fn lost_hints(&self) -> Vec<(&Write, &Search)> {
        let is_hint = |it: &&Write| {
            it.name.is_input()
                && !it.at.detached
                && it.reach != Reach::Parent
                && it.versions.has_find_python()
                && self.is_choice(it)
        };
        let mut hints = self.writes.iter().filter(is_hint).peekable();
        if hints.peek().is_none() || self.is_nested {
            return Vec::new();
        }
        // A name that stands anywhere else, even in a comment, may serve something.
        let mut counts: FxHashMap<_, usize> = FxHashMap::default();
        for (_, source) in self.tree.sources() {
            for mention in &source.mentions {
                *counts.entry(&source.bytes[mention.range.clone()]).or_default() += 1;
            }
        }
        let read: FxHashSet<_> = self.reads.iter().map(|it| it.text.as_str()).collect();
        let families: FxHashSet<_> = self
            .searches
            .iter()
            .map(|it| it.family)
            .chain(self.maybe_searched.iter().copied())
            .collect();
        let last_doubt = self.doubts.last().map_or(0, |it| it.0);
        let lost = |hint| {
            let Write { name, text, at, .. }: &Write = hint;
            let search = self.searches_after(*at).next().filter(|it| it.is_own())?;
            let is_read = name.exact && families.contains(&name.family);
            let is_python2 =
                hint.value.as_ref().is_some_and(|it| it.contains("python2") || it.contains("2.7"));
            let is_lost = !is_read
                && !is_python2
                && !read.contains(text.as_str())
                && counts.get(text.as_bytes()) == Some(&1)
                && last_doubt < at.order
                && name.input_in(search.family).is_some()
                && search.input(name.suffix()).is_none();
            is_lost.then_some((hint, search))
        };
        hints.filter_map(lost).collect()
    }

    fn is_searched_for(&self, flag: &Flag) -> bool {
        let family = flag.name.family;
        let reads_it = |it: &Search| {
            it.by == Searcher::Samepy || (it.family == family && !self.is_for_old_cmake(it))
        };
        flag.name.exact
            && flag.name.is_input()
            && (self.maybe_searched.contains(&family)
                || self.searches.iter().any(reads_it)
                || self.sub_builds.iter().any(|it| it.families.contains(&family)))
    }

    fn fate(&self, flag: &Flag) -> Option<Fate<'_>> {
        let current = || self.live_searches().filter(|search| !self.is_for_old_cmake(search));
        let search =
            current().find(|it| it.family == flag.name.family).or_else(|| current().next())?;
        let text = self.tree.text(flag.span);
        let write =
            self.writes.iter().find(|it| it.text == text && it.value.is_some() && !it.at.detached);
        Some(write.map_or(Fate::Ignored(search), |write| Fate::Overwritten(search, write)))
    }

    /// Whether a script, document or comment of the project passes `-D<name>`.
    pub fn is_documented(&self, name: &str) -> bool {
        self.documented.contains(name)
    }

    /// Whether its scripts or docs give the deprecated modules headers or a library of Python 3.
    pub fn passes_development(&self) -> bool {
        self.flags.iter().any(|it| {
            it.name.family == Family::Legacy
                && it.name.part == Part::Development
                && it.name.exact
                && it.name.is_input()
                && !self.is_for_python2(it)
        })
    }

    /// Whether it, or another flag of its command, names a file of Python 2.
    pub fn is_for_python2(&self, flag: &Flag) -> bool {
        flag.is_python2
            || (flag.invocation.command.is_some() && self.beside(flag).any(|it| it.is_python2))
    }

    /// The other flags of the same command.
    pub fn beside<'p>(&'p self, flag: &'p Flag) -> impl Iterator<Item = &'p Flag> {
        let key = |it: &Flag| (it.span.file, it.command);
        self.flags.iter().filter(move |other| key(other) == key(flag) && other.span != flag.span)
    }

    /// Hints that reach one search of a pair, with the search that goes without.
    pub fn unpaired_flags(&self) -> Vec<(&Flag, Pair<'_>, &Search)> {
        let pairs = self.pairs();
        let mut unpaired = Vec::new();
        for flag in self.flags.iter().filter(|it| it.name.exact && it.name.is_input()) {
            let suffix = flag.name.suffix();
            let misses = |pair: Pair<'_>, search: &Search| {
                let is_reached = if std::ptr::eq(search, pair.second) {
                    pair.is_tied()
                } else {
                    search.input(suffix).is_some()
                };
                let has_twin = self
                    .beside(flag)
                    .any(|it| it.name.exact && it.name.family == search.family && covers(it, flag));
                let is_relevant =
                    flag.name.part == Part::Interpreter || search.request.asks_for(flag.name.part);
                is_relevant
                    && flag.name.input_in(search.family).is_some()
                    && !self.is_switched_off(search, flag)
                    && !is_reached
                    && !has_twin
                    && search.by != Searcher::Samepy
                    && !suffix.starts_with("ARTIFACTS")
            };
            let other = |pair: &Pair<'_>| {
                [pair.second.family, pair.first.family]
                    .iter()
                    .position(|&it| it == flag.name.family)
            };
            let mut candidates = pairs
                .iter()
                .filter_map(|pair| Some((*pair, [pair.first, pair.second][other(pair)?])));
            unpaired.extend(
                candidates
                    .find(|&(pair, search)| misses(pair, search))
                    .map(|it| (flag, it.0, it.1)),
            );
        }
        unpaired
    }

    /// Whether the search needs an option that the flag's command turns off, or leaves off.
    fn is_switched_off(&self, search: &Search, flag: &Flag) -> bool {
        let tree = self.tree;
        self.is_under(search.at, true, |option| {
            let is_off_by_default = |site| {
                &*tree.command(site).name == "option"
                    && tree.first_argument(site) == option
                    && tree.arguments(site).nth(2).is_none_or(|it| it.1.eq_ignore_ascii_case("OFF"))
            };
            match inputs::switches(flag.context(tree), option).last() {
                Some(is_on) => !is_on && flag.invocation.command.is_some(),
                // A document's reader may add the option.
                None => {
                    let source = tree.source(flag.span.file);
                    source.language().is_some_and(|it| it != Language::Prose)
                        && !source.bytes.fields_with(|c| !c.is_alphanumeric() && c != '_').any(
                            |it| {
                                it.strip_prefix(b"D").unwrap_or(it) == option.as_bytes()
                                    || it == option.as_bytes()
                            },
                        )
                        && self.commands_with(&[option]).any(is_off_by_default)
                        && !self.commands_with(&[option]).any(|it| {
                            &*tree.command(it).name == "set" && tree.first_argument(it) == option
                        })
                }
            }
        })
    }

    /// Hints that the project's code gives to one of two searches that a package makes in one call,
    /// with the search that goes without.
    pub fn unpaired_settings(&self) -> Vec<(&Write, Pair<'_>, &Search)> {
        let mut unpaired = Vec::new();
        for pair in self.pairs().into_iter().filter(|it| it.is_one_call()) {
            for (given, other) in [(pair.first, pair.second), (pair.second, pair.first)] {
                let is_lone = |write: &&Write| {
                    let suffix = write.name.suffix();
                    write.name.exact
                        && write.name.family == given.family
                        && write.at.order < given.at.order
                        && write.value.is_some()
                        && given.input(suffix).is_some_and(|it| !it.is_from(other.family))
                        && other.input(suffix).or(other.input("EXECUTABLE")).is_none()
                        && !suffix.starts_with("ARTIFACTS")
                        && self.on_one_path(write.at, given.at)
                };
                unpaired.extend(self.writes.iter().filter(is_lone).map(|it| (it, pair, other)));
            }
        }
        unpaired
    }

    /// Whether the project's scripts give hints to both families.
    pub fn pairs_its_flags(&self, a: Family, b: Family) -> bool {
        self.flags
            .iter()
            .any(|flag| flag.name.family == a && self.beside(flag).any(|it| it.name.family == b))
    }
}

/// Whether one flag says as much about which Python is wanted as the other.
fn covers(flag: &Flag, other: &Flag) -> bool {
    let input = |it: &Flag| it.name.input_in(Family::Python3);
    flag.name.suffix() == "EXECUTABLE" || input(flag) == input(other)
}
