//! Uses, grouped by installation.

use std::collections::{HashMap, HashSet};

use itertools::{Either, Itertools};
use samepy_python::recognise::{Owner, Part, path};

use super::outcome::{Evidence, Row};
use super::trial::Use;
use crate::claim::Consumer;
use crate::machine::Python;
use crate::text::listed;

pub struct Group<'a> {
    /// All that its members tell of the installation.
    pub python: Python,
    pub uses: Vec<&'a Use<'a>>,
    /// In a cross build, whether it is the target's Python; that one need not be the host's.
    pub is_target: bool,
}

/// How many of the groups that fit, and of the uses in each, are looked at for a use's kin.
const NEAREST: usize = 16;

/// The groups by their prefix and by their version, each of which may be unknown. A log may name
/// thousands of Pythons, and each must not be held against all the others.
#[derive(Default)]
struct Index {
    count: usize,
    by_fact: [HashMap<Option<String>, Vec<usize>>; 3],
}

impl Index {
    fn facts(python: &Owner) -> [Option<String>; 3] {
        let base = python.base.as_ref().map(|it| it.trim_end_matches('/').to_ascii_lowercase());
        [
            base,
            python.abi.version.map(|it| format!("{it:?}")),
            python.abi.patch.map(|it| it.to_string()),
        ]
    }

    fn add(&mut self, python: &Owner, at: usize) {
        self.count += 1;
        for (groups, fact) in self.by_fact.iter_mut().zip(Self::facts(python)) {
            groups.entry(fact).or_default().push(at);
        }
    }

    /// In order, those that the most telling of its facts does not rule out.
    fn candidates(&self, python: &Owner) -> impl Iterator<Item = usize> + use<'_> {
        let known = self.by_fact.iter().zip(Self::facts(python)).filter(|(_, fact)| fact.is_some());
        let lists = known.map(|(groups, fact)| {
            [fact, None].map(|it| groups.get(&it).map_or(&[][..], Vec::as_slice))
        });
        match lists.min_by_key(|[same, unknown]| same.len() + unknown.len()) {
            Some([same, unknown]) => Either::Left(same.iter().merge(unknown).copied()),
            None => Either::Right(0..self.count),
        }
    }
}

/// Groups, and the uses in them, come in the order of the evidence.
pub fn by_installation<'a>(uses: &'a [Use<'a>], is_cross: bool) -> Vec<Group<'a>> {
    let mut core: Vec<_> = uses.iter().filter(|it| it.claim.part.is_core()).collect();
    // Vague evidence agrees with much, so it is placed after the evidence that tells groups apart.
    core.sort_by_key(|it| {
        (it.python.abi.version.is_none(), it.python.abi.patch.is_none(), it.python.base.is_none())
    });
    let (mut groups, mut index) = (Vec::<Group>::new(), Index::default());
    for it in core {
        let is_cross = it.claim.sub_build.as_ref().map_or(is_cross, |own| own.is_cross);
        let is_target = is_cross && it.claim.part != Part::Interpreter;
        let fits = |at: &usize| {
            groups[*at].is_target == is_target && groups[*at].python.same_installation(&it.python)
        };
        let is_kin = |other: &&Use| {
            other.claim.consumer == it.claim.consumer || other.claim.value == it.claim.value
        };
        let fitting = index.candidates(&it.python).filter(fits).take(NEAREST);
        match fitting.min_by_key(|at| !groups[*at].uses.iter().take(NEAREST).any(is_kin)) {
            Some(at) => {
                groups[at].python.learn(&it.python);
                groups[at].uses.push(it);
            }
            None => {
                index.add(&it.python, groups.len());
                groups.push(Group { python: it.python.clone(), uses: vec![it], is_target });
            }
        }
    }
    // The uses lie in one slice, so their addresses are in its order.
    groups.iter_mut().for_each(|group| group.uses.sort_by_key(|it| std::ptr::from_ref(*it)));
    groups.sort_by_key(|group| group.uses.first().map(|it| std::ptr::from_ref(*it)));
    groups
}

impl Group<'_> {
    /// The first that was chosen, or else what is known of the installation.
    pub fn interpreter(&self) -> Python {
        self.interpreters().next().unwrap_or(self.python.clone())
    }

    /// Those that were chosen, each with what the others tell of the installation.
    pub fn interpreters(&self) -> impl Iterator<Item = Python> {
        let mut seen = HashSet::new();
        let uses = self.uses.iter().filter(move |it| {
            it.is_choice && it.claim.part == Part::Interpreter && seen.insert(&it.claim.value)
        });
        uses.map(|it| {
            let mut python = it.python.clone();
            python.learn(&self.python);
            python
        })
    }

    pub fn row(&self) -> Row {
        let places = self.interpreters().filter_map(|it| it.location().map(str::to_owned));
        let mut places: Vec<_> = places.unique().collect();
        if places.is_empty() {
            let mut paths =
                self.uses.iter().map(|it| &it.claim.value).filter(|it| path::is_absolute(it));
            places.extend(self.python.base.as_ref().or(paths.next()).cloned());
        }
        let evidence = |it: &&Use| Evidence {
            consumer: it.claim.who(),
            uses: it.claim.part.to_string(),
            value: it.claim.value.clone(),
            source: format!("{}:{}", it.claim.place.file, it.claim.place.line),
        };
        Row {
            python: format!("{}{}", self.python.abi, if self.is_target { " (target)" } else { "" }),
            location: listed(&places),
            users: self.users().join(", "),
            claims: self.uses.iter().map(evidence).collect(),
        }
    }

    fn users(&self) -> Vec<String> {
        let is_built = |it: &&&Use| it.claim.consumer.is_made();
        let (built, others): (Vec<&&Use>, Vec<&&Use>) = self.uses.iter().partition(is_built);
        let interpreters = others.iter().filter(|it| it.claim.part == Part::Interpreter);
        let whole: HashSet<_> = interpreters.map(|it| it.claim.who()).collect();
        let parts =
            others.iter().map(|it| (&it.claim.consumer, &it.claim.part)).unique().into_group_map();
        let name = |it: &&&Use| match (&it.claim.consumer, it.claim.who()) {
            (Consumer::Search("Python3" | "Python"), who) if !whole.contains(&who) => {
                format!("the {} of {who}", it.claim.part)
            }
            (Consumer::Line(_), who) if it.claim.part == Part::Suffix => {
                format!("{who} {}", it.claim.value)
            }
            (Consumer::Line(_), who) if it.claim.part != Part::Interpreter => {
                let files = parts[&it.claim.consumer].iter().copied().filter(|part| {
                    matches!(part, Part::Headers | Part::Library | Part::Dependency)
                });
                format!(
                    "the {} in {who}",
                    listed(&files.map(Part::to_string).unique().collect_vec())
                )
            }
            (_, who) => who,
        };
        let mut users = others.iter().map(name).unique().collect_vec();
        if users.len() > 8 {
            users = vec![listed(&users)];
        }
        for part in
            [Part::Interpreter, Part::Headers, Part::Library, Part::Dependency, Part::Suffix]
        {
            let uses = built.iter().filter(|it| it.claim.part == part);
            let names = uses.map(|it| it.claim.who()).unique().collect_vec();
            match names.as_slice() {
                [] => {}
                [only] => users.push(format!("the {part} of {only}")),
                many if part == Part::Interpreter => users.push(format!("{} commands", many.len())),
                many => users.push(format!("the {part} of {} targets", many.len())),
            }
        }
        users
    }
}
