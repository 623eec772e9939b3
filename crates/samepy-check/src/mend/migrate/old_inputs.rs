//! Keeping `-DPYTHON_EXECUTABLE`, `-DPYTHON_INCLUDE_DIR` and `-DPYTHON_LIBRARY` working.

use rustc_hash::FxHashSet;

use super::Migration;
use crate::mend::{Change, insert_before, tie};
use crate::model::{Module, Point, Reach, Write};
use crate::name::Name;
use crate::tree::Span;

const INPUTS: [&str; 3] = ["PYTHON_EXECUTABLE", "PYTHON_INCLUDE_DIR", "PYTHON_LIBRARY"];

#[derive(Default)]
pub(super) struct OldInputs {
    pub changes: Vec<Change>,
    /// Cache entries that the project declares, and that keep their names and are passed on.
    pub defaults: FxHashSet<Span>,
}

impl Migration<'_> {
    /// `cached` are the new names that the migration puts in the cache.
    pub(super) fn keep_old_inputs(&self, cached: &FxHashSet<String>) -> OldInputs {
        let project = self.project;
        let has_libs = self.searches.iter().any(|it| it.module == Module::Libs);
        let mut inputs = if has_libs { INPUTS.to_vec() } else { INPUTS[..1].to_vec() };
        let mut kept = OldInputs { changes: self.accept_in_scripts(&inputs), ..Default::default() };
        let is_default = |it: &&Write| it.reach == Reach::CacheDefault && !it.at.detached;
        let defaults: Vec<_> = project.writes.iter().filter(is_default).collect();
        let forwarded: Vec<_> =
            project.writes.iter().filter(|it| self.is_forwarding(it.at.site)).collect();
        let is_forwarded =
            |old: &str| forwarded.iter().any(|it| self.new_input(old).as_ref() == Some(&it.text));
        kept.defaults
            .extend(defaults.iter().filter(|it| is_forwarded(&it.text)).filter_map(|it| it.span));
        inputs.retain(|old| !is_forwarded(old));

        let mut points = self.uses(&inputs);
        let (anchor, first) = (project.anchor(&points), points.iter().map(|it| it.order).min());
        let precedes = |write: &&Write| {
            Some(write.at.order) < first
                && project.anchor(&[&points[..], &[write.at]].concat()) != anchor
        };
        let (mut lines, mut late) = (String::new(), Vec::new());
        for old in &inputs {
            let Some(new) = self.new_input(old) else { continue };
            let own: Vec<_> = defaults.iter().copied().filter(|it| it.text == *old).collect();
            // A default that comes too late to be passed on is renamed, and must find the flag there.
            let is_renamed = !own.iter().all(precedes);
            if is_renamed {
                late.extend(own.iter().map(|it| it.at));
            } else {
                kept.defaults.extend(own.iter().filter_map(|it| it.span));
            }
            lines += &tie::accept(old, &new, is_renamed || cached.contains(&new));
        }
        points.extend(late);
        let anchor = project.anchor(&points).filter(|_| !lines.is_empty());
        kept.changes.extend(anchor.map(|site| {
            insert_before(project.tree, site, &(heading(&inputs).to_owned() + &lines))
        }));
        kept
    }

    fn new_input(&self, old: &str) -> Option<String> {
        Name::parse(old)?.input_in(self.family)
    }

    /// Where the project first needs these inputs under their new names.
    fn uses(&self, inputs: &[&str]) -> Vec<Point> {
        let project = self.project;
        let reads =
            project.reads.iter().filter(|it| inputs.contains(&&*it.text) && it.span.is_some());
        let writes = project
            .writes
            .iter()
            .filter(|it| inputs.contains(&&*it.text) && it.reach != Reach::CacheDefault);
        let searches = project.searches.iter().filter(|it| self.ends_in_family(it));
        searches
            .map(|search| project.written(search))
            .chain(reads.map(|it| it.at))
            .chain(writes.map(|it| it.at))
            .filter(|it| !it.detached)
            .collect()
    }

    /// A script that searches for itself is run with flags of its own.
    fn accept_in_scripts(&self, inputs: &[&str]) -> Vec<Change> {
        let project = self.project;
        let lines =
            inputs.iter().filter_map(|old| Some(tie::accept(old, &self.new_input(old)?, false)));
        let snippet = heading(inputs).to_owned() + &lines.collect::<String>();
        let mut files = FxHashSet::default();
        let first_of_each =
            self.searches.iter().filter(|it| it.at.detached && files.insert(it.at.site.file));
        first_of_each
            .filter(|it| project.is_script(it.at.site.file))
            .filter_map(|first| {
                let file = first.at.site.file;
                let all =
                    self.searches.iter().filter(|it| it.at.detached && it.at.site.file == file);
                project.anchor(&all.map(|it| project.written(it)).collect::<Vec<_>>())
            })
            .map(|site| insert_before(project.tree, site, &snippet))
            .collect()
    }
}

fn heading(inputs: &[&str]) -> &'static str {
    if inputs == &INPUTS[..1] {
        tie::ACCEPT_INTERPRETER
    } else {
        "# Accept each input under either name.\n"
    }
}
