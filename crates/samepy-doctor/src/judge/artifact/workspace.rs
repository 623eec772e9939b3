//! A folder of build directories, such as colcon's, whose packages import each other.

use std::path::PathBuf;

use itertools::Itertools;
use samepy_cmake::cache::Cache;
use samepy_python::files;
use samepy_python::recognise::Owner;
use samepy_python::recognise::path::slashed;
use samepy_report::{Finding, Severity};

use crate::evidence::Kind;
use crate::judge::cure::Configure;
use crate::judge::outcome::{Report, Row, table};
use crate::judge::rules::mixed_pythons;
use crate::text::listed;
use crate::wanted::Wanted;

/// Holds the builds against each other. Each has a report of its own as well.
pub fn compare(name: &str, builds: &[(PathBuf, Report)], wanted: Option<&Wanted>) -> Report {
    let mut groups: Vec<(&Owner, Vec<&PathBuf>)> = Vec::new();
    for (folder, report) in builds {
        let Some(python) = report.python.as_ref().filter(|it| !it.abi.is_python2()) else {
            continue;
        };
        match groups.iter_mut().find(|group| group.0.same_installation(python)) {
            Some(group) => group.1.push(folder),
            None => groups.push((python, vec![folder])),
        }
    }
    groups.sort_by_key(|(python, folders)| {
        (wanted.is_some_and(|it| !it.accepts_abi(python.abi)), std::cmp::Reverse(folders.len()))
    });
    let row = |(python, folders): &(&Owner, Vec<&PathBuf>)| Row {
        python: python.abi.to_string(),
        location: python.location().unwrap_or_default().to_owned(),
        users: listed(&folders.iter().map(|it| files::name(it)).collect::<Vec<_>>()),
        claims: Vec::new(),
    };
    let mut report =
        Report { pythons: groups.iter().map(row).collect(), ..Report::new(name, Kind::Workspace) };
    report.findings.extend(mix(&groups, &report.pythons));
    report.has_faulty_parts =
        builds.iter().any(|(_, it)| it.failure.is_some() || it.findings.iter().any(Finding::fails));
    report
}

fn mix(groups: &[(&Owner, Vec<&PathBuf>)], rows: &[Row]) -> Option<Finding> {
    let ((python, _), strays) = groups.split_first().filter(|(_, strays)| !strays.is_empty())?;
    let source = |folder: &&PathBuf| {
        Some(Cache::of_build(folder).ok()?.value("CMAKE_HOME_DIRECTORY")?.to_owned())
    };
    let sources: Vec<_> = groups
        .iter()
        .map(|(_, folders)| folders.iter().map(source).unique().collect_vec())
        .collect();
    // One project that is built for each of several Pythons is so on purpose.
    if sources.iter().flatten().all(|source| sources.iter().all(|others| others.contains(source))) {
        return None;
    }
    let strays: Vec<_> = strays.iter().flat_map(|(_, folders)| folders).collect();
    let is_colcons = strays.iter().any(|it| {
        it.with_file_name("COLCON_IGNORE").exists() || it.with_file_name(".built_by").exists()
    });
    let message = format!("these builds use {} Pythons", groups.len());
    let finding = mixed_pythons::RULE
        .finding(if is_colcons { Severity::Error } else { Severity::Warning }, message);
    let request =
        python.environment.as_ref().filter(|_| python.is_venv()).or(python.executable.as_ref());
    let cure = request
        .map(|request| strays.iter().map(|it| Configure::new(request, &slashed(it))).join(" && "));
    let cause = "each package searches for itself, and keeps what it found at its first configure";
    Some(
        finding
            .details(table(rows))
            .cause(cause)
            .cure(cure)
            .help("`samepy run -- colcon build` gives every package one Python"),
    )
}
