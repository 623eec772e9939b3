//! The lines before the new searches. They keep `-DPYTHON_EXECUTABLE` working, and the flags for headers
//! and library where the project passes them, and make FindPython choose as the deprecated modules did.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use samepy_cmake::names::Family;

use super::{LOOK_BACK, Migration};
use crate::mend::{Change, insert_before, tie};
use crate::model::{Binding, Module, Point, Reach, Read, Search, Write};
use crate::name::{self, Name};
use crate::tree::{FileId, Kind, Site, Span};

const INPUTS: [&str; 3] = ["PYTHON_EXECUTABLE", "PYTHON_INCLUDE_DIR", "PYTHON_LIBRARY"];

const ACCEPT_INPUTS: &str =
    "# Accept each input under either name, but not the files that an earlier search has cached.\n";

#[derive(Default)]
pub(super) struct Preamble {
    pub changes: Vec<Change>,
    /// Cache entries that the project declares, and that keep their names and are passed on.
    pub defaults: FxHashSet<Span>,
}

/// What goes before each command, by its file and index.
#[derive(Default)]
struct Blocks(BTreeMap<(FileId, usize), String>);

impl Blocks {
    fn add(&mut self, site: Option<Site>, lines: &str) {
        if let Some(site) = site.filter(|_| !lines.is_empty()) {
            let block = self.0.entry((site.file, site.index)).or_default();
            match lines.strip_prefix(ACCEPT_INPUTS).or(lines.strip_prefix(tie::ACCEPT_INTERPRETER))
            {
                Some(more) if block.starts_with(ACCEPT_INPUTS) => block.push_str(more),
                _ if block.is_empty() => block.push_str(lines),
                _ => block.extend(["\n", lines]),
            }
        }
    }
}

impl<'p> Migration<'p> {
    pub(super) fn preamble(&self, groups: &[Vec<&Search>]) -> Preamble {
        let project = self.project;
        let (mut preamble, mut blocks) = (Preamble::default(), Blocks::default());
        // A file that runs in other builds, or as a script, needs the lines within itself.
        let mut by_unit: BTreeMap<Option<FileId>, Vec<&Search>> = BTreeMap::new();
        for &search in &self.searches {
            by_unit.entry(self.unit(project.written(search))).or_default().push(search);
        }
        for group in groups {
            let lookup = self.version_lookup(group[0]).unwrap_or_default();
            blocks.add(Some(project.written(group[0]).site), &lookup);
        }
        self.pass_kept_inputs(groups, &mut blocks);
        for (unit, searches) in by_unit {
            let has_libs = searches.iter().any(|it| it.module == Module::Libs);
            let mut inputs =
                INPUTS[..if has_libs && project.passes_development() { 3 } else { 1 }].to_vec();
            inputs.retain(|&it| {
                !self.is_passed_late(it)
                    && !project.concessions.old_inputs
                    && !searches.iter().all(|search| self.is_cleared_before(it, search))
            });
            if unit.is_some() {
                blocks.add(self.anchor(&searches), &self.accept(&inputs, &[]));
            } else {
                self.accept_in_project(inputs, &mut preamble.defaults, &mut blocks);
            }
            // These settings would outlast the file, and steer its users' own searches.
            if unit.is_some_and(|it| self.serves_others(it)) {
                continue;
            }
            // In another scope FindPython chooses anew, so the lines must reach each of these.
            let leading: Vec<_> =
                searches.into_iter().filter(|it| !self.follows_others(it)).collect();
            blocks.add(self.anchor(&leading), &self.preferences(&leading));
        }
        let insert = |((file, index), lines): (_, String)| {
            insert_before(project.tree, Site { file, index }, &lines)
        };
        preamble.changes = blocks.0.into_iter().map(insert).collect();
        preamble
    }

    fn unit(&self, point: Point) -> Option<FileId> {
        Some(point.site.file).filter(|file| {
            point.detached
                || self.installed.contains(file)
                || self.project.lent_files.contains(file)
        })
    }

    fn serves_others(&self, file: FileId) -> bool {
        self.installed.contains(&file)
            || self.project.tree.source(file).file_name().starts_with("Find")
    }

    fn anchor(&self, searches: &[&Search]) -> Option<Site> {
        let project = self.project;
        let points: Vec<_> = searches.iter().map(|it| project.written(it)).collect();
        let first = points.first()?.site;
        let is_inside = |it: &Site| {
            self.unit(points[0]).is_none() || (it.file == first.file && it.index <= first.index)
        };
        project.anchor(&points).filter(is_inside).or(Some(first))
    }

    /// Whether the name stays, and the project or a package may set it at any time.
    pub(super) fn is_passed_late(&self, old: &str) -> bool {
        let sets_it = |it: &Write| it.text == old && it.value.is_some();
        Name::parse(old).is_some_and(|it| self.kept.has(it))
            && ((old == INPUTS[0] && !self.kept.is_only_cached)
                || self.project.writes.iter().any(sets_it))
    }

    /// Whether the project has been discarding the user's value, without a look at it.
    fn is_cleared_before(&self, old: &str, search: &Search) -> bool {
        let project = self.project;
        self.clearings().any(|it| {
            it.text == old
                && it.at.order < search.at.order
                && project.implies(search.at, it.at)
                && !project.reads.iter().any(|read| read.text == old && read.at.order < it.at.order)
        })
    }

    /// Whether the project's own search of the new family has always run before it.
    pub(super) fn is_decided(&self, search: &Search) -> bool {
        let project = self.project;
        let mut earlier = project.searches_before(search.at).rev().take(LOOK_BACK);
        earlier
            .any(|it| it.family == self.family && it.is_own() && project.implies(search.at, it.at))
    }

    /// Whether it is the one that picks the Python, and does not follow another's choice.
    pub(super) fn chooses(&self, search: &Search) -> bool {
        let project = self.project;
        let mut earlier = project.searches_before(search.at).take(LOOK_BACK);
        !self.follows_others(search) && !earlier.any(|it| project.implies(search.at, it.at))
    }

    /// Whether it picks the Python by a version that users give, which FindPython can't be told to prefer.
    pub(super) fn takes_chosen_version(&self, search: &Search) -> bool {
        let is_passed =
            || self.project.companions_hold(&[&format!("-D{}", name::PREFERRED_VERSIONS)]);
        search.family == Family::Legacy
            && self.chooses(search)
            && self.project.searches_before(search.at).next().is_none()
            && (search.has_chosen_versions || is_passed())
    }

    /// Lines that find `python<version>` for a version that users choose, as FindPythonInterp did.
    /// To FindPython a version is only the least that will do.
    pub(super) fn version_lookup(&self, search: &Search) -> Option<String> {
        if self.takes_chosen_version(search) {
            return Some(include_str!("../snippets/prefer_versions.cmake").to_owned());
        }
        let [written] = &self.version(search)[..] else { return None };
        (search.has_chosen_version && search.module == Module::Interp && self.chooses(search)).then(
            || {
                include_str!("../snippets/prefer_version.cmake")
                    .replace("VARIABLE", written.trim_matches(['"', '$', '{', '}']))
            },
        )
    }

    /// Whether the project, or a search that is not moved, has chosen for it.
    fn follows_others(&self, search: &Search) -> bool {
        let (project, file) = (self.project, search.at.site.file);
        // A template runs in other people's builds, which have none of this project's variables.
        let is_given_there = || {
            let mut writes = project.writes.iter().filter(|it| it.at.order < search.at.order);
            project.tree.source(file).kind != Kind::Template
                || writes.any(|it| it.at.site.file == file && it.text == INPUTS[0])
        };
        (search.is_given_executable && is_given_there())
            || self.other_searches_before(search.at).next().is_some()
    }

    /// The deprecated modules took the first `python3` on PATH. FindPython prefers `python3.N`, and
    /// under old policies the newest anywhere. Variables say otherwise, and change no policy.
    fn preferences(&self, leading: &[&Search]) -> String {
        let prefix = self.family.prefix();
        let mut lines = String::new();
        if leading.iter().any(|it| !it.policies.prefers_location || it.policies.chosen_at.is_none())
        {
            lines += &format!("set({prefix}_FIND_STRATEGY LOCATION)\n");
        }
        if leading.iter().any(|it| self.version(it).len() < 2) {
            lines += &format!("set({prefix}_FIND_UNVERSIONED_NAMES FIRST)\n");
        }

        let heading = if lines.is_empty() {
            ""
        } else {
            "# Take the first Python on PATH, and not the newest.\n"
        };
        format!("{heading}{lines}")
    }

    /// Passes on, just before each search, the names that stay.
    fn pass_kept_inputs(&self, groups: &[Vec<&Search>], blocks: &mut Blocks) {
        let project = self.project;
        let is_given = |old: &str| {
            let is_set =
                |it: &Write| it.text == old && project.searches_after(it.at).next().is_some();
            old == INPUTS[0] || project.passes_development() || project.writes.iter().any(is_set)
        };
        for old in INPUTS.into_iter().filter(|it| self.is_passed_late(it) && is_given(it)) {
            let mut last: Option<Point> = None;
            for group in groups
                .iter()
                .filter(|it| old == INPUTS[0] || it.iter().any(|it| it.module == Module::Libs))
            {
                let at = project.written(group[0]);
                let is_done = last.is_some_and(|last| {
                    let is_between = |it: &Write| {
                        it.text == old && (last.order..at.order).contains(&it.at.order)
                    };
                    project.are_siblings(last, at) && !project.writes.iter().any(is_between)
                });
                let is_idle = self.is_cleared_before(old, group[0]) || self.is_decided(group[0]);
                if !is_done && !is_idle {
                    blocks.add(Some(at.site), &self.accept(&[old], &[]));
                    last = Some(at);
                }
            }
        }
    }

    fn accept_in_project(
        &self,
        mut inputs: Vec<&str>,
        kept: &mut FxHashSet<Span>,
        blocks: &mut Blocks,
    ) {
        let project = self.project;
        let is_default = |it: &&Write| it.reach == Reach::CacheDefault && !it.at.detached;
        let defaults: Vec<_> = project.writes.iter().filter(is_default).collect();
        let forwarded: Vec<_> =
            project.writes.iter().filter(|it| self.is_forwarding(it.at.site)).collect();
        let is_forwarded =
            |old: &str| forwarded.iter().any(|it| self.new_input(old).as_ref() == Some(&it.text));
        kept.extend(defaults.iter().filter(|it| is_forwarded(&it.text)).filter_map(|it| it.span));
        inputs.retain(|old| !is_forwarded(old));

        let mut points = self.uses(&inputs);
        let (anchor, first) = (project.anchor(&points), points.iter().map(|it| it.order).min());
        let precedes = |write: &&Write| {
            Some(write.at.order) < first
                && project.anchor(&[&points[..], &[write.at]].concat()) != anchor
        };
        let (mut in_cache, mut late) = (Vec::new(), Vec::new());
        for &old in &inputs {
            let own: Vec<_> = defaults.iter().copied().filter(|it| it.text == old).collect();
            // A default that comes too late to be passed on is renamed, and must find the flag there.
            let is_renamed = !own.iter().all(precedes);
            if is_renamed {
                late.extend(own.iter().map(|it| it.at));
                in_cache.push(old);
            } else {
                kept.extend(own.iter().filter_map(|it| it.span));
            }
        }
        points.extend(late);
        blocks.add(project.anchor(&points), &self.accept(&inputs, &in_cache));
    }

    /// Lines that let old inputs stand for the new ones.
    fn accept(&self, inputs: &[&str], in_cache: &[&str]) -> String {
        let one =
            |old: &&str| Some(tie::accept(old, &self.new_input(old)?, in_cache.contains(old)));
        let is_alone = |old: &&str| in_cache.contains(old) || inputs == [INPUTS[0]];
        let (alone, listed): (Vec<_>, Vec<_>) = inputs.iter().copied().partition(is_alone);
        let mut lines: String = alone.iter().filter_map(one).collect();
        if !listed.is_empty() {
            let suffixes: Vec<_> =
                listed.iter().map(|it| it.trim_start_matches("PYTHON_")).collect();
            lines += &include_str!("../snippets/accept_inputs.cmake")
                .replace("NEW", self.family.prefix())
                .replace("INPUTS", &suffixes.join(" "));
        }
        match inputs {
            [] => lines,
            ["PYTHON_EXECUTABLE"] => format!("{}{lines}", tie::ACCEPT_INTERPRETER),
            _ => format!("{ACCEPT_INPUTS}{lines}"),
        }
    }

    fn new_input(&self, old: &str) -> Option<String> {
        Name::parse(old)?.input_in(self.family)
    }

    /// Where the project first needs these inputs under their new names.
    fn uses(&self, inputs: &[&str]) -> Vec<Point> {
        let project = self.project;
        let follows_a_search = |read: &Read| {
            let mut earlier = project.searches_before(read.at).rev().take(LOOK_BACK);
            read.searched
                && read.binding != Binding::Cache
                && (project.is_under(read.at, true, |word| word.ends_with("_FOUND"))
                    || earlier.any(|it| project.implies(read.at, it.at)))
        };
        let reads = project
            .reads
            .iter()
            .filter(|it| inputs.contains(&&*it.text) && it.span.is_some() && !follows_a_search(it));
        let writes = project
            .writes
            .iter()
            .filter(|it| inputs.contains(&&*it.text) && it.reach != Reach::CacheDefault);
        let searches =
            project.searches.iter().filter(|it| it.family == self.family || self.is_moved(it));
        searches
            .map(|search| project.written(search))
            .chain(reads.map(|it| it.at))
            .chain(writes.map(|it| it.at))
            .filter(|it| !it.detached)
            .collect()
    }

    fn is_moved(&self, search: &Search) -> bool {
        search.family == Family::Legacy && self.project.is_in_own_code(search)
    }
}
