//! The headers that the compiler really read, by the records that it wrote for the build tool.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use samepy_python::recognise::path::{file_name, is_inside, parent, slashed};

use super::{Reader, Target, Targets, Tree, depfile, modified, ninja_deps, ninja_log};

/// Every `Python.h` includes both, and Boost includes the second by itself.
const MARKERS: [&str; 2] = ["patchlevel.h", "pyconfig.h"];

/// An object, and the headers of some Python that went into it.
pub struct Record {
    pub object: String,
    pub headers: Rc<str>,
    /// Every file that was read for it, in order.
    pub inputs: Vec<Rc<str>>,
}

/// Gives the folder for which an object's record is wanted, if one of its inputs has this path.
pub type Mark<'a> = &'a mut dyn FnMut(&str) -> Option<Rc<str>>;

impl Tree<'_> {
    /// The objects that have read headers from a folder that is wanted, with their targets. Those that
    /// no target makes now are left out, and so are those that the next build will compile again.
    pub fn records<'t>(
        &self,
        targets: &'t Targets,
        is_wanted: &mut dyn FnMut(&str) -> bool,
    ) -> Vec<(&'t Target, Record)> {
        let mut records = self.marked_records(targets, &MARKERS, &mut |file| {
            (MARKERS.contains(&file_name(file)) && is_wanted(parent(file)))
                .then(|| parent(file).into())
        });
        let mut times = HashMap::new();
        records.retain(|record| {
            let built = modified(Path::new(&record.object));
            record.inputs.iter().all(|input| {
                let time =
                    *times.entry(input.clone()).or_insert_with(|| modified(Path::new(&**input)));
                time.is_some() && time <= built
            })
        });
        records.sort_by(|a, b| a.object.cmp(&b.object));
        let makers = self.makers(targets, &records.iter().map(|it| it.object.as_str()).collect());
        records.into_iter().filter_map(|it| Some((*makers.get(&it.object)?, it))).collect()
    }

    /// The objects that have read anything below one of these folders.
    pub fn records_below(&self, targets: &Targets, folders: &[String]) -> Vec<Record> {
        let names: Vec<_> = folders.iter().map(|folder| file_name(folder)).collect();
        self.marked_records(targets, &names, &mut |file| {
            folders.iter().find(|it| is_inside(file, it)).map(|it| it.as_str().into())
        })
    }

    /// Each path that `mark` accepts has one of the `pieces` in it.
    fn marked_records(&self, targets: &Targets, pieces: &[&str], mark: Mark) -> Vec<Record> {
        match Reader::of(self.generator()) {
            Reader::Ninja => ninja_deps::read(self.folder, mark),
            Reader::Make | Reader::FileApi => {
                depfile::read(&slashed(self.folder), targets, pieces, mark)
            }
        }
    }

    /// The target that makes each of these files, if its command has not changed since it did.
    pub fn makers<'t>(
        &self,
        targets: &'t Targets,
        files: &HashSet<&str>,
    ) -> HashMap<String, &'t Target> {
        if files.is_empty() {
            return HashMap::new();
        }
        if Reader::of(self.generator()) == Reader::Ninja {
            let named: HashMap<_, _> =
                targets.all.iter().map(|it| ((&*it.name, &*it.configuration), it)).collect();
            let edges = ninja_log::unchanged(self, files).into_iter();
            return edges
                .filter_map(|edge| {
                    Some((edge.output, *named.get(&(&*edge.target, &*edge.configuration))?))
                })
                .collect();
        }
        let mut makers = HashMap::new();
        for target in &targets.all {
            // Make compiles or links again when the file with the command has changed.
            let objects = target.objects.iter().map(|it| (&it.file, "flags.make"));
            for (file, command) in objects.chain([(&target.file, "link.txt")]) {
                let changed = || {
                    modified(&target.source.file.with_file_name(command)).or(self.generated_at())
                };
                if files.contains(file.as_str()) && changed() <= modified(Path::new(file)) {
                    makers.insert(file.clone(), target);
                }
            }
        }
        makers
    }

    /// The files that change when something is compiled.
    pub fn record_files(&self, targets: &Targets) -> Vec<PathBuf> {
        let depfiles =
            targets.all.iter().flat_map(|it| &it.objects).map(|it| PathBuf::from(&it.depfile));
        depfiles.chain([".ninja_deps", ".ninja_log"].map(|name| self.folder.join(name))).collect()
    }
}
