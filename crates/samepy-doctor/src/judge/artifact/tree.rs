//! An installed tree: a prefix, a staging folder, a site folder or one package.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use samepy_python::recognise::path::{self, slashed};
use samepy_python::recognise::{Abi, Owner, Tag, is_interpreter_name, layout};
use samepy_python::{Host, files};
use samepy_report::{Finding, Severity, counted, display_path};

use super::{faults, load_faults, program, rows};
use crate::error::Problem;
use crate::evidence::Kind;
use crate::judge::load::{package_of, python_around};
use crate::judge::outcome::Report;
use crate::judge::rules::{
    install_destination, mixed_bindings, mixed_pythons, script_shebang, wrong_python,
};
use crate::machine::Python;
use crate::read::binary::{Loader, Module, modules_among};
use crate::read::generated::install::{Installed, is_module_name};
use crate::walk;
use crate::wanted::Wanted;

/// A tree that is wrong may be so in hundreds of modules.
const MOST_ALIKE: usize = 10;

pub fn of_tree(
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
            Err(problem) if is_module_name(files::name(path)) => {
                report.unseen.push(format!("{shown}: {problem}"))
            }
            Err(_) => {}
        }
    }
    let modules = modules_among(binaries.iter());
    let modules: Vec<_> = modules
        .into_iter()
        .filter_map(|module| Some((module, places.get(module.file())?.as_path())))
        .collect();
    let loader = Loader::new(host);
    let mut findings = Vec::new();
    for (module, file) in without_spares(&modules, wanted) {
        findings.extend(faults(module, None).into_iter().filter(Finding::fails));
        match wanted.and_then(|wanted| wrong_python::of_module(module, wanted)) {
            Some(finding) => findings.push(finding),
            None => findings.extend(load_faults(&loader, module, file, wanted, Some(top))),
        }
    }
    findings.extend(destinations(&modules, wanted));
    findings.extend(mixed_pythons::binaries::disagreement(&modules));
    findings.extend(mixed_bindings::within_packages(
        modules.iter().filter_map(|(module, file)| Some((*module, package_of(file)?))),
    ));
    findings.extend(install_destination::of_two_versions(top));
    report.checked = format!(
        "{} and {}, with their libraries",
        counted(modules.len(), "module"),
        counted(commands.len(), "command")
    );
    report.pythons = rows(&modules.iter().map(|it| it.0).collect::<Vec<_>>());
    for file in &commands {
        if let Some(program) =
            program::examine(&loader, file, &display_path(file, &host.cwd), wanted, Some(top))
        {
            report.pythons.push(program.row);
            findings.extend(program.findings);
        }
    }
    findings.extend(scripts(&commands, &modules, wanted));
    if report.pythons.is_empty() && report.unseen.is_empty() && findings.is_empty() {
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
    let suits = |module: &Module| {
        wanted.is_none_or(|wanted| wrong_python::of_module(module, wanted).is_none())
    };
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
        install_destination::in_place(
            &python.unwrap_or(Owner { abi, ..Owner::default() }.into()),
            &installed,
        )
    };
    by_python.into_values().flat_map(judge).collect()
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
        commands
            .iter()
            .find_map(|script| script_shebang::of_script(script, &slashed(file), &python))
    })
}
