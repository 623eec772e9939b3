//! Scripts that are run with `-DPYTHON_EXECUTABLE=… -P`. They keep the old names, as those flags do,
//! and so do installed files that rely on their users' searches.

use rustc_hash::FxHashSet;

use crate::model::{Call, Point, Project};
use crate::tree::{FileId, Kind};

pub(super) fn handed_old_names(
    project: &Project,
    installed: &FxHashSet<FileId>,
) -> FxHashSet<FileId> {
    let is_unnamed = |call: &Call| {
        call.after("-P").is_some_and(|it| it.text.file_name().has_unknown())
            && call.words.iter().any(|it| it.text.trim_start_matches("-D").starts_with("PYTHON_"))
    };
    // Any file that nothing includes may be the script whose name the model does not know.
    let has_unnamed = project.calls.iter().any(is_unnamed);
    let defines = |site| matches!(&*project.tree.command(site).name, "function" | "macro");
    let in_file_itself = |at: &Point| at.detached && !project.trail.calls(at.step).any(defines);
    let points = project.reads.iter().map(|it| it.at).filter(|_| has_unnamed);
    let unreached: FxHashSet<_> = points.filter(in_file_itself).map(|it| it.site.file).collect();
    let searching: FxHashSet<_> = project.deprecated_searches().map(|it| it.at.site.file).collect();
    let candidates = project.cmake_files().filter(|(file, source)| {
        source.kind == Kind::Cmake && !source.mentions.is_empty() && !searching.contains(file)
    });
    candidates
        .map(|it| it.0)
        .filter(|&file| {
            unreached.contains(&file)
                || project.is_script(file)
                || (installed.contains(&file) && searching.is_disjoint(installed))
        })
        .collect()
}
