//! Variables that only one branch sets, and that code outside it reads.

use samepy_cmake::names::Family;

use super::{Cause, Doubt, Point, Project, Reach, Read, Search, Use};
use crate::facts::Step;
use crate::name::Name;
use crate::tree::{Site, Span};

/// With more setters than this, the project has evidently thought of its cases.
const MAX_SETTERS: usize = 8;

/// Whether a condition with this word holds in few builds.
fn is_rare(word: &str) -> bool {
    const SYSTEMS: [&str; 12] = [
        "ANDROID",
        "APPLE",
        "CMAKE_HOST_APPLE",
        "CMAKE_HOST_WIN32",
        "CYGWIN",
        "EMSCRIPTEN",
        "IOS",
        "MINGW",
        "MSVC",
        "MSYS",
        "WIN32",
        "XCODE",
    ];
    SYSTEMS.contains(&word) || word.contains("CROSSCOMPIL") || word.contains("CROSS_COMPIL")
}

/// Whether the word tells that a search for Python has succeeded, as it does in the usual build.
fn is_found(word: &str) -> bool {
    word.ends_with("_FOUND") && Name::parse(word).is_some()
}

impl Project<'_> {
    /// For a read of a variable that is set on some paths: why it is empty on the usual one.
    pub(super) fn branch_cause(&self, read: &Read, span: Span) -> Option<Cause<'_>> {
        let name = read.name;
        let is_unsure = !name.exact
            || name.is_only_input()
            || read.at.detached
            || read.doubt == Doubt::Anything
            || self.maybe_searched.contains(&name.family)
            || self.tree.is_foreign(span.file);
        if is_unsure {
            return None;
        }
        let writes = self.writes.iter().take_while(|it| it.at.order < read.at.order);
        let writes: Vec<_> =
            writes.filter(|it| it.text == read.text).take(MAX_SETTERS + 1).collect();
        let searches = self.searches_before(read.at).filter(|it| it.gives(name)).map(|it| it.at);
        let setters: Vec<_> =
            searches.chain(writes.iter().map(|it| it.at)).take(MAX_SETTERS + 1).collect();
        if setters.len() > MAX_SETTERS
            || writes.iter().any(|it| it.reach == Reach::CacheDefault || it.value.is_none())
            || setters.iter().any(|&it| self.implies(read.at, it))
            || writes.iter().any(|it| self.is_under(it.at, true, is_found))
            || self.expects_nothing(read, span)
        {
            return None;
        }
        let first = *setters.first()?;
        let condition = self.last_condition_apart(first, read.at)?;
        let is_excluded =
            |other: &Search| setters.iter().all(|&it| !self.on_one_path(it, other.at));
        let is_other = |it: &&Search| {
            it.family != name.family
                && it.versions.has_find_python()
                && it.request.asks_for(name.part)
        };
        let others = || self.searches_before(read.at).rev().filter(is_other);
        // A condition of the read's own may stand for the branch's.
        let is_correlated = self.is_tested(read.at, |word| {
            is_rare(word)
                || word == "UNIX"
                || (!self.is_tested(first, |it| it == word)
                    && setters.iter().any(|&it| self.may_stand_for(word, it)))
        });
        let is_unusual = setters.iter().all(|&it| self.is_under(it, true, is_rare));
        let instead = others().find(|it| is_excluded(it) && !self.is_under(it.at, true, is_rare));
        // Where no other search runs, a test of the result is how one asks whether any has.
        let other = others().next();
        let is_fault = !is_correlated
            && match (instead, other) {
                (Some(_), _) => true,
                (None, Some(other)) => {
                    is_unusual
                        || (read.how == Use::Value
                            && self.implies(read.at, other.at)
                            && name.family == Family::Legacy)
                }
                (None, None) => is_unusual && read.how == Use::Value,
            };
        is_fault.then_some(Cause::OneBranch(condition, instead.or(other)))
    }

    /// The innermost condition on the way to `point` that `other` is not under.
    fn last_condition_apart(&self, point: Point, other: Point) -> Option<Site> {
        let shared: Vec<_> = self.trail.facts(other.step).collect();
        self.trail.facts(point.step).find(|it| !shared.contains(it)).map(|it| it.0)
    }

    /// Whether a test of `word` may tell that the branch around `point` was taken: it is a search's
    /// result, or is set in that branch.
    pub(super) fn may_stand_for(&self, word: &str, point: Point) -> bool {
        let tree = self.tree;
        let mut openers = self.trail.steps(point.step).filter_map(|step| match step {
            Step::Arm { opener, .. } => Some(opener),
            _ => None,
        });
        let sets_it =
            |site| &*tree.command(site).name == "set" && tree.first_argument(site) == word;
        Name::parse(word).is_some_and(|it| !it.is_input())
            || word.starts_with("Python")
            || openers.next().is_some_and(|opener| tree.block(opener).any(sets_it))
    }
}
