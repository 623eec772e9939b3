//! Which searches can disagree with each other.

use samepy_cmake::names::Family;

use super::{Project, Search, Searcher, Text};
use crate::name::{self, Name};

/// Each is compared with every other, so this keeps a generated file from taking quadratic time.
const MAX_LEADERS: usize = 256;

/// The first searches of two families that one configure can run, in their order.
#[derive(Clone, Copy)]
pub struct Pair<'p> {
    pub first: &'p Search,
    pub second: &'p Search,
}

impl Pair<'_> {
    /// Whether the project tells the second search which Python to take. To hand on only what
    /// users pass is enough where the two would choose alike without it.
    pub fn is_tied(self) -> bool {
        let Self { first, second } = self;
        let is_hint = |text: &Text| text.is_from(first.family) && !text.has_result_of(first.family);
        let only_hints = second.input("EXECUTABLE").is_some_and(is_hint)
            && first.input("EXECUTABLE").is_none_or(Text::is_from_python);
        let is_picky = first.request.is_exact && first.request.version != second.request.version;
        self.shares_inputs() && !(only_hints && is_picky)
    }

    pub fn shares_inputs(self) -> bool {
        let Self { first, second } = self;
        let third = Family::ALL.into_iter().find(|&it| it != first.family && it != second.family);
        let ties = |suffix: &str| {
            second.input(suffix).is_some_and(|text| {
                let is_from_third = third.is_some_and(|it| text.is_copy_from(it));
                text.is_from(first.family)
                    || first.input(suffix).is_some()
                    || (suffix == "EXECUTABLE" && !is_from_third)
            })
        };
        second.by == Searcher::Samepy
            || ["EXECUTABLE", "ROOT_DIR", "INCLUDE_DIR", "LIBRARY"].into_iter().any(ties)
    }

    /// Whether pybind11 would have reused the second search, had it come later.
    pub fn is_pybind11_first(self) -> bool {
        self.first.by == Searcher::Pybind11
            && self.second.is_own()
            && self.second.family != Family::Legacy
    }

    pub fn is_modern(self) -> bool {
        self.first.family != Family::Legacy && self.second.family != Family::Legacy
    }

    /// Whether one call of an outside package runs both.
    pub fn is_one_call(self) -> bool {
        !self.second.is_own() && self.first.at.site == self.second.at.site
    }
}

impl Project<'_> {
    /// Searches that no earlier one of their family decides, through the cache.
    pub fn leaders(&self) -> Vec<&Search> {
        let mut leaders: Vec<&Search> = Vec::new();
        for search in self.live_searches().filter(|it| !self.is_vendored_extra(it.at)) {
            // The cache holds for the deprecated modules. FindPython searches anew in another
            // scope, where other inputs or policies apply.
            let is_alike = |it: &Search| {
                search.family == Family::Legacy
                    || search.in_sight.contains(&search.family)
                    || (it.policies == search.policies && it.inputs == search.inputs)
            };
            let leads = |it: &&Search| {
                it.family == search.family && is_alike(it) && self.on_one_path(it.at, search.at)
            };
            if leaders.len() < MAX_LEADERS && !leaders.iter().any(leads) {
                leaders.push(search);
            }
        }
        leaders
    }

    /// Each leader with the leaders of the earliest other family that runs before it.
    pub fn pairs(&self) -> Vec<Pair<'_>> {
        let leaders = self.leaders();
        let mut pairs = Vec::new();
        for (index, &second) in leaders.iter().enumerate() {
            let earlier = leaders[..index].iter().map(|&first| Pair { first, second });
            let mut earlier = earlier.filter(|&pair| self.should_agree(pair)).peekable();
            let family = earlier.peek().map(|pair| pair.first.family);
            pairs.extend(earlier.filter(|pair| Some(pair.first.family) == family));
        }
        pairs
    }

    /// Whether the call that runs the second search runs the first one's family too, as MLIR's does.
    pub fn runs_both(&self, Pair { first, second }: Pair) -> bool {
        let mut same_family = self.live_searches().filter(|it| it.family == first.family);
        same_family.any(|first| Pair { first, second }.is_one_call())
    }

    pub fn has_own_deprecated(&self, Pair { first, second }: Pair) -> bool {
        [first, second].iter().any(|it| it.family == Family::Legacy && self.is_in_own_code(it))
    }

    fn should_agree(&self, Pair { first, second }: Pair) -> bool {
        let is_for_target = |search: &Search| self.is_cross(search);
        first.family != second.family
            && self.on_one_path(first.at, second.at)
            && first.request.wants_python2() == second.request.wants_python2()
            && !is_for_target(first)
            && !is_for_target(second)
            && !self.is_fallback(second.at, first.family)
            && !(first.at.site == second.at.site && self.is_in_trial_loop(second))
    }

    /// Whether it is in a loop that may stop at the first success.
    fn is_in_trial_loop(&self, search: &Search) -> bool {
        let breaks =
            |opener| self.tree.block(opener).any(|it| &*self.tree.command(it).name == "break");
        search.is_own() && self.trail.calls(search.at.step).any(breaks)
    }

    /// Whether it runs only in a cross build, where host and target differ on purpose.
    pub fn is_cross(&self, search: &Search) -> bool {
        let is_cross = |word: &str| {
            word.contains("CROSSCOMPIL")
                || word.contains("CROSS_COMPIL")
                || ["ANDROID", "EMSCRIPTEN", "IOS"].contains(&word)
        };
        self.is_under(search.at, true, is_cross)
    }

    /// Whether a point is reached only where `family` has found nothing.
    pub fn is_fallback(&self, point: super::Point, family: Family) -> bool {
        self.is_under(point, false, |word| {
            let is_result = |name: Name| {
                name.family == family && (word.ends_with("_FOUND") || word.ends_with("_EXECUTABLE"))
            };
            Name::parse(word).is_some_and(is_result) || name::is_target_of(family, word)
        }) || self
            .lacks_one_of(point, |word| Name::parse(word).is_some_and(|it| it.family == family))
    }

    /// Whether a deprecated search is there only for a CMake too old for anything else.
    pub fn is_for_old_cmake(&self, search: &Search) -> bool {
        let has_modern_arm = || {
            self.searches.iter().any(|other| {
                other.family != Family::Legacy && other.versions.before > search.versions.before
            })
        };
        !search.versions.has_find_python()
            || (search.versions.before <= super::Policies::CMP0148 && has_modern_arm())
    }

    /// The project's own uses of the deprecated modules that a current CMake reaches.
    pub fn deprecated_searches(&self) -> impl Iterator<Item = &Search> {
        self.searches.iter().filter(|search| {
            search.family == Family::Legacy
                && self.is_in_own_code(search)
                && !self.is_for_old_cmake(search)
        })
    }

    /// Whether the project itself wrote the search, and not a package or vendored code.
    pub fn is_in_own_code(&self, search: &Search) -> bool {
        search.is_own() && !self.tree.is_foreign(self.written(search).site.file)
    }
}
