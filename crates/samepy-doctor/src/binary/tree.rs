//! An installed tree: a prefix, a staging folder, a site folder or one package.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use samepy_python::recognise::path::{self, file_name, slashed};
use samepy_python::recognise::{Abi, Owner, Part, Tag, is_interpreter_name, layout};
use samepy_python::{Host, files};
use samepy_report::{Finding, Place, Severity, display_path};

use super::loads::Load;
use super::module::{self, Module};
use super::{Loader, program};
use crate::error::Problem;
use crate::machine::Python;
use crate::report::listed;
use crate::targets::install::Installed;
use crate::verdict::Home;
use crate::wanted::Wanted;
use crate::{Kind, Report, rules, script, walk};

/// A tree that is wrong may be so in hundreds of modules.
const MOST_ALIKE: usize = 10;

pub fn examine_tree(
    host: &Host,
    name: &str,
    top: &Path,
    wanted: Option<&Wanted>,
) -> Result<Report, Problem> {
    let is_command = |folder: &Path| {
        folder == top
            || matches!(files::name(folder), "bin" | "sbin" | "libexec" | "Scripts" | "MacOS")
    };
    let too_large = || {
        Problem::TooLarge(format!(
            "an installed tree may have at most {} files; name a part of it",
            walk::MOST_FILES
        ))
    };
    let mut paths =
        walk::files_below(top, |folder, name| walk::may_be_module(name) || is_command(folder))
            .ok_or_else(too_large)?;
    paths.retain(|path| !path.is_symlink());
    let (paths, mut commands): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|it| walk::may_be_module(files::name(it)));
    commands.retain(|it| {
        files::is_executable(it)
            && !is_interpreter_name(files::name(it))
            && !files::name(it).contains(".so")
    });

    let mut report = Report::new(name, Kind::InstalledTree);
    let (mut binaries, mut places) = (Vec::new(), BTreeMap::new());
    for path in &paths {
        let shown = display_path(path, &host.cwd);
        match Module::open(&shown, path) {
            Ok(module) => {
                places.insert(shown, path);
                binaries.push(module);
            }
            // Anything else may be a linker script, or data for a test.
            Err(problem) if crate::targets::install::is_module_name(files::name(path)) => {
                report.unseen.push(format!("{shown}: {problem}"))
            }
            Err(_) => {}
        }
    }
    let modules = module::modules_among(&binaries);
    let modules: Vec<_> = modules
        .into_iter()
        .filter_map(|module| Some((module, places.get(module.file())?.as_path())))
        .collect();
    let loader = Loader::new(host);
    let mut findings = Vec::new();
    for (module, file) in without_spares(&modules, wanted) {
        findings.extend(module.faults(None).into_iter().filter(Finding::fails));
        match wanted.and_then(|wanted| module.unsuited_to(wanted)) {
            Some(finding) => findings.push(finding),
            None => findings.extend(load_faults(&loader, module, file, wanted, Some(top))),
        }
    }
    findings.extend(destinations(&modules, wanted));
    findings.extend(disagreement(&modules));
    report.pythons = module::rows(&modules.iter().map(|it| it.0).collect::<Vec<_>>());
    for file in &commands {
        if let Some(program) =
            program::examine(&loader, file, &display_path(file, &host.cwd), wanted, Some(top))
        {
            report.pythons.push(program.row);
            findings.extend(program.findings);
        }
    }
    findings.extend(scripts(&commands, &modules, wanted));
    if report.pythons.is_empty() && report.unseen.is_empty() {
        return Err(Problem::Unknown(
            "it has no CMakeCache.txt, no extension module and no program that embeds Python",
        ));
    }
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    findings.retain(|finding| {
        let count = counts.entry((finding.rule, finding.severity)).or_default();
        *count += 1;
        *count <= if finding.fails() { MOST_ALIKE } else { 1 }
    });
    let left_out = counts
        .into_iter()
        .filter(|((_, severity), count)| *severity > Severity::Note && *count > MOST_ALIKE);
    report.unseen.extend(left_out.map(|((rule, _), count)| {
        format!("{} more findings of {rule}; name one module to see its own", count - MOST_ALIKE)
    }));
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    Ok(Report { findings, ..report })
}

/// What is wrong with the libraries that a module on disk brings in.
pub fn load_faults(
    loader: &Loader,
    module: &Module,
    file: &Path,
    wanted: Option<&Wanted>,
    tree: Option<&Path>,
) -> Vec<Finding> {
    let around = || {
        python_around(file)
            .or_else(|| program::built_with(file))
            .filter(|it| it.abi.agrees(module.abi()))
    };
    let python = wanted.and_then(Wanted::named).map(|it| it.owner.clone()).or_else(around);
    let load = Load::of_module(loader, file, module.file(), python.as_ref());
    let mut findings =
        load.mixes(module.abi().or(python.as_ref().map(|it| it.abi).unwrap_or_default()));
    // A module with no tag has only that Python to be compared with.
    if let Some(python) = python.as_ref().filter(|_| module.abi().version.is_none()) {
        findings.extend(module.dependency_fault(python.abi));
    }
    if !matches!(wanted, Some(Wanted::Target(..))) {
        findings.extend(load.missing(tree));
    }
    findings
}

/// The interpreter of the prefix or venv whose `lib` a file lies in. It is not started.
fn python_around(file: &Path) -> Option<Owner> {
    let file = slashed(file);
    let series = path::ancestors(&file).find(|it| layout::is_series_name(file_name(it)));
    let prefix = layout::site_folder(&file)
        .and_then(layout::site_prefix)
        .or(series.map(|it| path::parent(path::parent(it))))?;
    let versioned = series
        .map(|it| PathBuf::from(format!("{prefix}/bin/{}", file_name(it))))
        .filter(|it| it.is_file());
    let executable =
        versioned.or_else(|| samepy_python::recognise::interpreter_in(Path::new(prefix)))?;
    Some(Owner::on_disk(&Part::Interpreter, &slashed(&executable)))
}

/// Its folder, and the name that imports it.
fn import_key(file: &Path) -> (Option<&Path>, Option<&str>) {
    (file.parent(), files::name(file).split('.').next())
}

/// Distributions install one module in several builds, so that each Python finds its own. This leaves
/// out those that the wanted Python passes over for another.
fn without_spares<'a>(
    modules: &[(&'a Module, &'a Path)],
    wanted: Option<&Wanted>,
) -> Vec<(&'a Module, &'a Path)> {
    let suits = |module: &Module| wanted.is_none_or(|wanted| module.unsuited_to(wanted).is_none());
    let served: HashSet<_> =
        modules.iter().filter(|it| suits(it.0)).map(|it| import_key(it.1)).collect();
    modules
        .iter()
        .copied()
        .filter(|(module, file)| suits(module) || !served.contains(&import_key(file)))
        .collect()
}

/// Each module's folder, held against the Python that the module is for.
fn destinations(modules: &[(&Module, &Path)], wanted: Option<&Wanted>) -> Vec<Finding> {
    let mut builds = HashMap::new();
    modules.iter().for_each(|(_, file)| *builds.entry(import_key(file)).or_insert(0) += 1);
    let mut by_python: BTreeMap<String, (Abi, Vec<Installed>)> = BTreeMap::new();
    for (module, file) in modules.iter().filter(|it| matches!(it.0.tag, Tag::Versioned(_))) {
        let is_alone = builds.get(&import_key(file)) == Some(&1);
        // conda's `lib/python3.1` is a link to the real folder.
        let file = path::real(file);
        if layout::site_folder(&file).is_some() && is_alone {
            let installed =
                Installed { destination: path::parent(&file).to_owned(), file, is_program: false };
            by_python
                .entry(module.abi().to_string())
                .or_insert((module.abi(), Vec::new()))
                .1
                .push(installed);
        }
    }
    let judge = |(abi, installed): (Abi, Vec<Installed>)| {
        let named = wanted.and_then(Wanted::named).cloned();
        let around = || python_around(Path::new(&installed.first()?.file)).map(Python::from);
        let python = named.or_else(around).filter(|it| it.abi.agrees(abi));
        Home::of(&python.unwrap_or(Owner { abi, ..Owner::default() }.into()), true)
            .judge_in_place(&installed)
    };
    by_python.into_values().flat_map(judge).collect()
}

/// Modules in one folder that no single Python can import.
fn disagreement(modules: &[(&Module, &Path)]) -> Option<Finding> {
    let mut folders: BTreeMap<_, BTreeMap<_, Vec<&Module>>> = BTreeMap::new();
    for (module, file) in modules {
        folders
            .entry(file.parent())
            .or_default()
            .entry(files::name(file).split('.').next())
            .or_default()
            .push(module);
    }
    folders.values().find_map(|builds| {
        let all: Vec<_> = builds.values().flatten().filter(|it| it.abi().version.is_some()).collect();
        let serves_all = |python: Abi| builds.values().all(|builds| builds.iter().any(|it| it.abi().agrees(python)));
        let first = all.first().filter(|_| !all.iter().any(|it| serves_all(it.abi())))?;
        let other = all.iter().find(|it| !it.abi().agrees(first.abi()))?;
        let names = [first, other].map(|it| format!("`{}`", it.label));
        let message = format!("{} lie in one folder, and are for different Pythons", listed(&names));
        let finding = Finding::new(rules::MIXED, Severity::Warning, message).at(Place::whole_file(other.file()));
        Some(finding.help("one is left from an earlier install, or its build mixed two Pythons; `samepy doctor` on the build directory tells which"))
    })
}

/// A whole Python has scripts and modules of every origin, so only a project's own tree is judged.
fn scripts(
    commands: &[PathBuf],
    modules: &[(&Module, &Path)],
    wanted: Option<&Wanted>,
) -> Option<Finding> {
    let locked = modules.iter().filter(|it| it.0.abi().version.is_some()).take(8);
    locked.filter(|it| python_around(it.1).is_none()).find_map(|(module, file)| {
        let by_tag = Owner { abi: module.abi(), ..Owner::default() };
        let python = wanted.and_then(Wanted::named).map_or(by_tag, |it| it.owner.clone());
        commands.iter().find_map(|script| script::note(script, &slashed(file), &python))
    })
}
