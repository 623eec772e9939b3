//! Which points of a project lie on one path, and where code can go that runs before them.

use super::{Point, Project, Search};
use crate::facts::Step;
use crate::name::SEARCH_FOR_OWN_TESTS;
use crate::tree::{Site, Span, Tree};

/// A part of a condition, as its words, and whether it holds.
type Atom = (Vec<String>, bool);

fn atoms(tree: &Tree, condition: Site, holds: bool) -> Vec<Atom> {
    let bare = |text: &str| {
        text.strip_prefix("${").and_then(|it| it.strip_suffix('}')).unwrap_or(text).to_owned()
    };
    let words: Vec<_> = tree.arguments(condition).map(|(_, text)| bare(&text)).collect();
    let (joiner, other) = if holds { ("AND", "OR") } else { ("OR", "AND") };
    let is_compound = |part: &[String]| ["AND", "OR"].iter().any(|it| split(part, it).len() > 1);
    let atom = |part: &[String]| match part {
        [not, rest @ ..] if not == "NOT" && !is_compound(rest) => (rest.to_vec(), !holds),
        _ => (part.to_vec(), holds),
    };
    let mut atoms = vec![atom(&words)];
    let parts = split(&words, joiner);
    if parts.len() > 1 && split(&words, other).len() == 1 {
        atoms.extend(parts.into_iter().map(atom));
    }
    atoms
}

/// At each `keyword` that is not in parentheses.
fn split<'w>(words: &'w [String], keyword: &str) -> Vec<&'w [String]> {
    let mut depth = 0_isize;
    let is_joint = |word: &String| {
        depth += isize::from(word == "(") - isize::from(word == ")");
        depth == 0 && word == keyword
    };
    words.split(is_joint).collect()
}

fn contradict(a: &Atom, b: &Atom) -> bool {
    match (&a.0[..], &b.0[..]) {
        _ if a.0 == b.0 => a.1 != b.1,
        ([left, equal, _], [other_left, also_equal, _]) => {
            a.1 && b.1
                && left == other_left
                && equal == also_equal
                && equal.ends_with("EQUAL")
                && !equal.contains('_')
        }
        _ => false,
    }
}

impl Project<'_> {
    fn atoms(&self, point: Point) -> impl Iterator<Item = Atom> {
        self.trail
            .facts(point.step)
            .flat_map(|(condition, holds)| atoms(self.tree, condition, holds))
    }

    /// Whether one configure can reach both.
    pub fn on_one_path(&self, a: Point, b: Point) -> bool {
        if a.detached != b.detached || (a.detached && a.site.file != b.site.file) {
            return false;
        }
        let first: Vec<_> = self.atoms(a).collect();
        first.is_empty()
            || !self.atoms(b).any(|atom| first.iter().any(|other| contradict(&atom, other)))
    }

    /// Whether each condition on the way to `other` is also one on the way to `point`.
    pub fn implies(&self, point: Point, other: Point) -> bool {
        let known: Vec<_> = self.atoms(point).collect();
        self.atoms(other).all(|atom| known.contains(&atom))
    }

    /// Whether `point` is reached only where a test of a word that `accepts` came out as `holds`.
    pub fn is_under(&self, point: Point, holds: bool, accepts: impl Fn(&str) -> bool) -> bool {
        self.atoms(point)
            .any(|atom| atom.1 == holds && atom.0.len() <= 2 && atom.0.iter().any(|it| accepts(it)))
    }

    /// Whether `point` is reached only where `(A AND B …)` is false, and `accepts` holds for each of them.
    pub fn lacks_one_of(&self, point: Point, accepts: impl Fn(&str) -> bool) -> bool {
        let fits = |word: &String| ["(", "AND", ")"].contains(&word.as_str()) || accepts(word);
        self.atoms(point).any(|(words, holds)| {
            !holds
                && words.len() > 2
                && words.first().is_some_and(|it| it == "(")
                && words.iter().all(fits)
        })
    }

    /// Whether a condition on the way to `point` has a word that `accepts`.
    pub fn is_tested(&self, point: Point, accepts: impl Fn(&str) -> bool) -> bool {
        self.atoms(point).any(|atom| atom.0.iter().any(|word| accepts(word)))
    }

    /// Whether a condition on the way to `point` compares some Python's version.
    pub fn is_under_version_test(&self, point: Point) -> bool {
        let is_relation =
            |word: &String| ["LESS", "GREATER", "EQUAL"].iter().any(|it| word.contains(it));
        let is_version = |word: &String| {
            let word = word.to_lowercase();
            word.contains("py") && (word.contains("ver") || word.contains("minor"))
        };
        self.atoms(point)
            .any(|atom| atom.0.iter().any(is_relation) && atom.0.iter().any(is_version))
    }

    /// Whether `point` is in vendored code that has no part in the project's build: it is under an
    /// option that is likely off, or serves only that code's own tests.
    pub fn is_vendored_extra(&self, point: Point) -> bool {
        let source = self.tree.source(point.site.file);
        let path = source.path.to_lowercase();
        if source.foreign && SEARCH_FOR_OWN_TESTS.iter().any(|it| path.contains(it)) {
            return true;
        }
        let is_option = |condition: Site| {
            let text = self.tree.text(self.tree.span(condition));
            self.tree.is_foreign(condition.file)
                && !text.contains("CMAKE_VERSION")
                && self.tree.mentions_in(self.tree.span(condition)).is_empty()
        };
        self.trail.facts(point.step).any(|(condition, holds)| holds && is_option(condition))
    }

    /// The blocks and calls around a point, outermost first, and last its own command; as far as
    /// they are the project's to edit. An `if` comes with the arm that is taken.
    fn route(&self, point: Point) -> Vec<(Site, usize)> {
        let entry = |step| match step {
            Step::Enter(site) => Some((site, 0)),
            Step::Arm { opener, arm } => Some((opener, arm)),
            Step::Fact { .. } => None,
        };
        let mut route: Vec<_> = [(point.site, 0)]
            .into_iter()
            .chain(self.trail.steps(point.step).filter_map(entry))
            .collect();
        route.reverse();
        let own = route.iter().take_while(|(site, _)| !self.tree.is_foreign(site.file)).count();
        route.truncate(own.max(1));
        route
    }

    /// The innermost command on the way to `point` that is the project's own.
    pub fn own_site(&self, point: Point) -> Site {
        self.route(point).last().map_or(point.site, |it| it.0)
    }

    /// The command of the top file that leads to `point`.
    pub fn outermost_site(&self, point: Point) -> Site {
        self.route(point).first().map_or(point.site, |it| it.0)
    }

    /// Whether `point` is in a function or macro that nothing calls, and so has no scope.
    pub fn is_in_uncalled_routine(&self, point: Point) -> bool {
        matches!(&*self.tree.command(self.outermost_site(point)).name, "function" | "macro")
    }

    /// The execution of `site` that led to `point`.
    pub fn point_at(&self, point: Point, site: Site) -> Point {
        match self.trail.before_entering(point.step, site) {
            Some(step) if site != point.site => Point { site, step, ..point },
            _ => point,
        }
    }

    /// Where a search is written, which for a wrapper is its call.
    pub fn written(&self, search: &Search) -> Point {
        let site = search.package().and_then(|span| self.tree.site(span));
        site.map_or(search.at, |site| self.point_at(search.at, site))
    }

    /// Where to report a search.
    pub fn place(&self, search: &Search) -> Span {
        self.tree.span(self.own_site(self.written(search)))
    }

    /// The last command before which something can be put that runs before all of these points,
    /// and in a scope that they all see.
    pub fn anchor(&self, points: &[Point]) -> Option<Site> {
        if let [one, rest @ ..] = points
            && rest.iter().all(|other| other.site == one.site)
        {
            return Some(self.own_site(*one));
        }
        let first = self.route(*points.iter().min_by_key(|point| point.order)?);
        let shared = |&point: &Point| {
            first.iter().zip(self.route(point)).take_while(|(a, b)| **a == *b).count()
        };
        let depth = points.iter().map(shared).min()?;
        first.get(depth).or(first.last()).map(|it| it.0)
    }

    /// Whether `inner` is in the block that `outer` is a command of, however deep.
    pub fn encloses(&self, outer: Point, inner: Point) -> bool {
        let block = self.route(outer);
        !self.tree.is_foreign(outer.site.file)
            && self.route(inner).starts_with(&block[..block.len() - 1])
    }

    /// Whether the commands from `first` up to a later search of the same file can bear on it, or
    /// keep it from running.
    pub fn is_steered_from(&self, first: Site, search: Point) -> bool {
        const COMMANDS: [&str; 5] =
            ["project", "enable_language", "cmake_minimum_required", "cmake_policy", "return"];
        let range = first.index..search.site.index;
        let is_between = |site: Site| site.file == first.file && range.contains(&site.index);
        let leads_to =
            |it: &Point| is_between(it.site) || self.trail.calls(it.step).any(is_between);
        // What those commands led to is the last that happened before the search.
        let writes = &self.writes[..self.writes.partition_point(|it| it.at.order < search.order)];
        let redirections =
            &self.redirections[..self.redirections.partition_point(|it| it.order < search.order)];
        let is_others = |it: &&Point| self.trail.calls(it.step).all(|call| call != search.site);
        writes.iter().map(|it| &it.at).rfind(is_others).is_some_and(leads_to)
            || redirections.iter().rfind(is_others).is_some_and(leads_to)
            || range
                .clone()
                .any(|index| COMMANDS.contains(&&*self.tree.command(Site { index, ..first }).name))
    }

    /// Whether both are commands of one block.
    pub fn are_siblings(&self, a: Point, b: Point) -> bool {
        a.site.file == b.site.file && self.encloses(a, b) && self.encloses(b, a)
    }
}
