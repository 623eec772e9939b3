//! Joining projects to each other, and to the scripts and docs around them.

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use samepy_cmake::names::{Family, Part};

use super::{Backend, Call, Doubt, Project, Search, SubBuild, Versions, mlir};
use crate::inputs::{self, Flag, Invocation};
use crate::tree::{self, FileId, Kind, Tree};
use crate::{Concessions, flow};

/// Every project of the tree.
pub fn projects(tree: &Tree, concessions: Concessions) -> Vec<Project<'_>> {
    let mut projects: Vec<_> =
        flow::projects(tree).into_iter().map(|it| Project::new(it, concessions)).collect();
    let index = Index::new(&projects);
    for (file, source) in tree.sources().filter(|(_, source)| !source.foreign) {
        let Some(owner) = index.owner(source.folder()) else {
            // A script outside all projects may still build the MLIR that they use.
            let flags = inputs::flags(file, source).into_iter();
            let flags = flags.filter(|it| mlir::is_for_outside_mlir(tree, it, false));
            if let Some(first) = projects.first_mut() {
                first.mlir_flags.extend(flags);
            }
            continue;
        };
        if source.kind != Kind::Cmake {
            projects[owner].companions.push(file);
        }
        if matches!(source.file_name(), "pyproject.toml" | "setup.py") {
            projects[owner].backend = projects[owner].backend.or(backend(&source.bytes));
        }
        for flag in inputs::flags(file, source) {
            let target = index.configured_by(&flag, owner, &projects);
            if mlir::is_for_outside_mlir(tree, &flag, target.is_some()) {
                projects[owner].mlir_flags.push(flag);
            } else if let Some(target) = target {
                projects[target].documented.insert(tree.text(flag.span).into_owned());
                if flag.is_choice() {
                    projects[target].flags.push(flag);
                }
            }
        }
    }
    let tree_searches = projects.iter().any(|project| !project.searches.is_empty());
    let needs_find_python = |project: &Project| {
        let is_own = |it: &&Search| it.is_own() && !tree.is_foreign(it.at.site.file);
        project
            .live_searches()
            .filter(is_own)
            .any(|it| it.family != Family::Legacy && it.versions.before == Versions::ALL.before)
    };
    let any_needs_it =
        projects.iter().any(|project| !project.is_nested && needs_find_python(project));
    share_searches(&mut projects);
    let users = |family| {
        let uses_it = |&at: &usize| projects[at].live_searches().any(|it| it.family == family);
        (family, (0..projects.len()).filter(uses_it).take(2).collect::<Vec<_>>())
    };
    let users = Family::ALL.map(users);
    for at in 0..projects.len() {
        let beside = users.iter().filter(|(_, users)| users.iter().any(|&it| it != at));
        projects[at].families_beside = beside.map(|it| it.0).collect();
        projects[at].tree_needs_find_python = any_needs_it || needs_find_python(&projects[at]);
        let calls = projects[at].calls.iter().enumerate();
        let sub_builds =
            calls.filter_map(|(it, call)| index.sub_build(it, call, &projects)).collect();
        (projects[at].sub_builds, projects[at].tree_searches) = (sub_builds, tree_searches);
        let outer =
            tree::folders(projects[at].folder).skip(1).find_map(|it| index.by_folder.get(it));
        if let Some(Ok([outer, inner])) = outer.map(|&outer| projects.get_disjoint_mut([outer, at]))
        {
            adopt(outer, inner);
        }
        projects[at].dependents = dependents(&projects, at);
    }
    projects
}

/// The first project that runs a file with a deprecated search moves it, and the others' files with it.
fn share_searches(projects: &mut [Project]) {
    let mut owners = FxHashMap::default();
    for at in 0..projects.len() {
        let project = &projects[at];
        let places = project.deprecated_searches().map(|it| project.place(it));
        let owned: Vec<_> = places.map(|it| (it, *owners.entry(it.file).or_insert(at))).collect();
        if let Some(&(place, owner)) = owned.iter().find(|it| it.1 != at) {
            let has_own = owned.iter().any(|it| it.1 == at);
            let files: Vec<_> = project.files.iter().copied().filter(|_| !has_own).collect();
            let minimum = project.minimum.map(|it| it.1).filter(|_| !has_own);
            projects[owner].borrowers_minimums.extend(minimum);
            projects[at].borrowed_search = Some(place);
            projects[owner].companions.extend(files);
            projects[owner].lent_files.push(place.file);
        }
    }
}

fn dependents(projects: &[Project], of: usize) -> Vec<FileId> {
    let is_legacy = |it: &Search| it.family == Family::Legacy;
    let provider = Some(&projects[of]).filter(|it| it.searches.iter().any(is_legacy));
    let mut names: Vec<_> =
        provider.iter().flat_map(|it| &it.name).map(|it| it.to_lowercase()).collect();
    let (mut files, mut seen) = (Vec::new(), FxHashSet::from_iter([of]));
    while let Some(name) = names.pop() {
        for (index, user) in projects.iter().enumerate() {
            if user.packages.contains(&name)
                && !user.searches.iter().any(is_legacy)
                && seen.insert(index)
            {
                files.extend(user.files.iter().chain(&user.companions));
                names.extend(user.name.as_ref().map(|it| it.to_lowercase()));
            }
        }
    }
    files
}

/// An outer project that adds a folder which the model could not name may add the inner one.
fn adopt(outer: &mut Project, inner: &mut Project) {
    if outer.doubt_after(0) < Doubt::Subproject {
        return;
    }
    let searched = outer.searches.iter().map(|search| search.family);
    let written = outer.writes.iter().map(|write| write.name.family);
    inner
        .facts
        .maybe_searched
        .extend(searched.chain(written).chain(outer.maybe_searched.iter().copied()));
    let is_sub_build = |call: &Call| call.source_folder().as_deref() == Some(inner.folder);
    if inner.searches.is_empty() && !outer.calls.iter().any(is_sub_build) {
        outer.companions.extend(inner.files.iter().chain(&inner.companions));
    }
}

fn backend(text: &[u8]) -> Option<Backend> {
    let names = [
        ("scikit_build_core", "scikit-build-core"),
        ("skbuild", "scikit-build"),
        ("py_build_cmake", "py-build-cmake"),
    ];
    names.into_iter().find(|name| text.contains_str(name.0)).map(|name| Backend(name.1))
}

impl Project<'_> {
    /// Whether the text holds its name, or its folder's.
    fn is_named_in(&self, text: &str) -> bool {
        let plain = |text: &str| text.to_lowercase().replace(['-', '_'], "");
        let root_name = self.tree.root.file_name().unwrap_or_default().to_string_lossy();
        let folder = if self.folder.is_empty() { &root_name } else { tree::split(self.folder).1 };
        let mut names = [Some(folder), self.name.as_deref()].into_iter().flatten();
        names.any(|name| !name.is_empty() && plain(text).contains(&plain(name)))
    }

    /// Whether a document gives the flag where it tells how to build one of the project's dependencies.
    fn is_about_another(&self, flag: &Flag) -> bool {
        let subjects = inputs::subjects(self.tree.source(flag.span.file), flag.span.start);
        let is_other = |name: &str| {
            !name.starts_with("python")
                && (inputs::OFTEN_BUILT.contains(&name) || self.packages.contains(name))
        };
        let subject = subjects.iter().find(|it| self.is_named_in(it) || is_other(it));
        subject.is_some_and(|it| !self.is_named_in(it))
    }

    /// Whether the file lies in a copy of another project, inside this one.
    pub fn is_bundled(&self, file: FileId) -> bool {
        let folders = tree::folders(self.tree.source(file).folder());
        let mut inner = folders.take_while(|&it| it != self.folder && !it.is_empty());
        let is_part = |name: &str| {
            self.is_named_in(name) || self.name.as_ref().is_some_and(|it| it.starts_with(name))
        };
        inner.any(|it| self.tree.is_bundled(it) && !is_part(tree::split(it).1))
    }
}

struct Index<'t> {
    by_folder: FxHashMap<&'t str, usize>,
    /// The one outermost project, where it is not at the root.
    only: Option<usize>,
}

impl<'t> Index<'t> {
    fn new(projects: &[Project<'t>]) -> Self {
        let declared = || {
            projects.iter().enumerate().filter(|(_, it)| {
                it.name.is_some() || it.minimum.is_some() || it.live_searches().next().is_some()
            })
        };
        let is_own =
            |project: &Project| project.files.iter().any(|&file| !project.tree.is_foreign(file));
        let outermost: Vec<_> = declared().filter(|(_, it)| !it.is_nested && is_own(it)).collect();
        Self {
            by_folder: declared().map(|(index, project)| (project.folder, index)).collect(),
            only: if let [(index, _)] = outermost[..] { Some(index) } else { None },
        }
    }

    fn owner(&self, folder: &str) -> Option<usize> {
        tree::folders(folder).find_map(|it| self.by_folder.get(it).copied()).or(self.only)
    }

    /// The project that a flag's command configures; `None` if it may be someone else's.
    fn configured_by(&self, flag: &Flag, owner: usize, projects: &[Project]) -> Option<usize> {
        let Invocation { source, fetched, .. } = &flag.invocation;
        if fetched.as_ref().is_some_and(|line| !projects[owner].is_named_in(line)) {
            return None;
        }
        let tree = projects[owner].tree;
        let here = tree.source(flag.span.file).folder();
        if projects[owner].is_bundled(flag.span.file) || projects[owner].is_about_another(flag) {
            return None;
        }
        let Some(source) = source else {
            // A script among examples or tests may configure those, and not the project around them.
            let reads_it = |it: &Project| {
                here != projects[owner].folder
                    && it.is_nested
                    && tree::folders(it.folder).any(|it| it == here && !here.is_empty())
                    && it.live_searches().any(|it| it.family == flag.name.family)
            };
            return projects.iter().position(reads_it).or(Some(owner));
        };
        let by_path =
            tree::folders(here).find_map(|it| self.by_folder.get(tree::join(it, source)?.as_str()));
        let last_name = tree::split(source).1;
        let by_name = || projects.iter().position(|it| tree::split(it.folder).1 == last_name);
        let is_placeholder = [
            "src", "source", "build", "path", "root", "dir", "work", "app", "code", "project",
            "repo",
        ]
        .iter()
        .any(|it| last_name.to_lowercase().contains(it));
        let own = (is_placeholder || projects[owner].is_named_in(last_name)).then_some(owner);
        by_path.copied().or_else(by_name).or(own)
    }

    fn sub_build(&self, index: usize, call: &Call, projects: &[Project]) -> Option<SubBuild> {
        let folder = call.source_folder()?;
        let inner = &projects[*self.by_folder.get(folder.as_str())?];
        let leaders = inner.leaders();
        let current = leaders.iter().filter(|search| !inner.is_for_old_cmake(search));
        let mut families: Vec<_> = current
            .map(|search| search.family)
            .chain(inner.maybe_searched.iter().copied())
            .collect();
        families.dedup();
        let is_split = inner.pairs().iter().any(|it| it.is_modern() && !it.is_tied());
        let needs_headers =
            leaders.iter().any(|it| it.request.is_required && it.request.names(Part::Development));
        Some(SubBuild {
            is_split,
            needs_headers,
            call: index,
            search: inner.place(leaders.first()?),
            families,
        })
    }
}
