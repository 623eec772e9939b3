//! Packages that have changed or gone since the configure: NumPy, and an installer's build environment.

use samepy_python::recognise::{Part, layout, path};
use samepy_report::{Finding, Severity};

use super::Trial;
use crate::machine::Access;
use crate::report::{explained, listed};
use crate::rules;

pub fn check(trial: &Trial) -> Vec<Finding> {
    numpy(trial).into_iter().chain(build_environment(trial)).collect()
}

pub fn is_numpy(part: &Part) -> bool {
    matches!(part, Part::Package(name) if name == "NumPy")
}

/// A module runs with the NumPy that it was compiled against, and with later ones of that major version.
fn numpy(trial: &Trial) -> Option<Finding> {
    let mut uses = trial
        .uses
        .iter()
        .filter(|it| is_numpy(&it.claim.part) && !layout::is_build_environment(&it.claim.value));
    let headers = &uses.next()?.claim.value;
    // Where the whole environment has gone, that is the finding.
    let site = layout::site_folder(headers).filter(|site| !trial.machine.lacks(site))?;
    let now = version_in(site).filter(|_| trial.machine.access != Access::Text);
    let then =
        trial.case.circumstances.pinned_numpy.as_deref().filter(|_| is_own_site(trial, site));
    let series = |version: &str| {
        let mut numbers = version.split('.').map(|number| number.parse::<u32>().ok());
        numbers.next().flatten().zip(numbers.next().flatten())
    };
    let severity = match (then.and_then(series), now.as_deref().and_then(series)) {
        _ if trial.machine.lacks(headers) => Severity::Error,
        (Some(then), Some(now)) if then.0 != now.0 => Severity::Error,
        (Some(then), Some(now)) if then > now => Severity::Warning,
        _ => return None,
    };
    let was = then.map(|version| format!("was {version}, and ")).unwrap_or_default();
    let message = format!(
        "NumPy has changed since the configure: it {was}is now {}",
        now.as_deref().unwrap_or("gone")
    );
    let mut finding = Finding::new(rules::STALE, severity, message);
    finding
        .details
        .extend(trial.machine.lacks(headers).then(|| format!("{headers} does not exist")));
    let cause =
        "a module that is compiled against one NumPy may not import under another".to_owned();
    let fix = trial.with_build(trial.pin_command(&trial.goal, ""));
    Some(match now {
        Some(_) => explained(finding, &[cause], Some(&fix)),
        None => {
            explained(finding, &[cause], None).help(format!("install NumPy again, and then: {fix}"))
        }
    })
}

/// The pin records its own Python's NumPy, and a target may take another's.
fn is_own_site(trial: &Trial, site: &str) -> bool {
    let python = trial.interpreters().next().map(|it| &it.python);
    let numpy = python.and_then(|it| it.probed.as_ref()?.numpy.as_ref());
    numpy.is_none_or(|numpy| path::is_inside(&path::real(&numpy.location), &path::real(site)))
}

fn version_in(site: &str) -> Option<String> {
    let text = samepy_python::files::text(&std::path::Path::new(site).join("numpy/version.py"))?;
    let assigned = text
        .lines()
        .filter_map(|line| line.split_once('='))
        .find(|(name, _)| name.trim() == "version");
    let in_record = || {
        let names = samepy_python::files::children(site.as_ref());
        names.iter().find_map(|it| {
            Some(
                samepy_python::files::name(it)
                    .strip_prefix("numpy-")?
                    .rsplit_once('.')?
                    .0
                    .to_owned(),
            )
        })
    };
    let version = assigned.map(|(_, value)| value.trim().trim_matches(['"', '\'']).to_owned());
    version.filter(|it| it.starts_with(|c: char| c.is_ascii_digit())).or_else(in_record)
}

/// pip deletes its build environment, and a build directory that is kept still names the tools in it.
fn build_environment(trial: &Trial) -> Option<Finding> {
    let cache = &trial.case.directory.as_ref()?.cache;
    let is_gone = |value: &str| layout::is_build_environment(value) && trial.machine.lacks(value);
    let gone: Vec<_> = cache
        .entries()
        .filter(|it| it.kind != "INTERNAL" && !it.name.starts_with("SAMEPY_") && is_gone(&it.value))
        .collect();
    let environment = path::ancestors(&gone.first()?.value)
        .filter(|it| layout::is_build_environment(it))
        .last()?;
    // scikit-build-core passes its new tools on each run, and so does `samepy run`.
    let is_renewed = cache.value("SKBUILD").is_some() || trial.case.circumstances.is_pinned;
    let lacks_tool = gone.iter().any(|entry| entry.name == "CMAKE_MAKE_PROGRAM");
    let severity = match trial.case.failure {
        Some(_) if lacks_tool || !is_renewed => Severity::Error,
        _ if lacks_tool && !is_renewed => Severity::Warning,
        _ => Severity::Note,
    };
    let names: Vec<_> = gone.iter().map(|entry| entry.name.as_str()).collect();
    let message = format!(
        "the cache names an installer's temporary build environment, {environment}, which has gone"
    );
    let finding =
        Finding::new(rules::STALE, severity, message).detail(format!("in {}", listed(&names)));
    let cause =
        "pip makes a new environment for each build, and CMake keeps the paths into the first"
            .to_owned();
    let drops: String = names.iter().map(|name| format!("-U {} ", trial.quoted(name))).collect();
    let has_tool = !lacks_tool
        || ["ninja", "ninja.exe"].iter().any(|it| {
            trial.machine.host.folders("PATH").iter().any(|folder| folder.join(it).is_file())
        });
    let fix =
        (has_tool && severity > Severity::Note).then(|| trial.pin_command(&trial.goal, &drops));
    Some(explained(finding, &[cause], fix.as_deref()).help("run pip under `samepy run`, which renews these entries; or delete the build directory before each build"))
}
