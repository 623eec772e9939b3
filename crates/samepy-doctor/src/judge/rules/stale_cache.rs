//! Paths that no longer lead to the Python, or the package, that the build recorded.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use samepy_python::files;
use samepy_python::recognise::path;
use samepy_python::recognise::{Part, layout};
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::claim::Consumer;
use crate::judge::cure::Setting;
use crate::judge::trial::{Trial, Use};
use crate::machine::Access;
use crate::text::listed;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "stale-cache",
        summary: "The cache describes a Python that has changed or gone",
        explanation: "CMake keeps the paths and the version that it found at the first configure, even after \
            a venv is deleted or recreated, or its base upgraded. The printed `samepy cmake` \
            command replaces those entries and keeps your other options.",
    },
    stops_a_build: false,
    check: Check::Case(check),
};

fn check(trial: &Trial) -> Vec<Finding> {
    [stale(trial), numpy(trial), build_environment(trial)].into_iter().flatten().collect()
}

/// Whether a Python that the top build has chosen has changed or gone.
pub fn has_changed(trial: &Trial) -> bool {
    let mut own =
        trial.uses.iter().filter(|it| it.claim.part.is_core() && it.claim.sub_build.is_none());
    own.any(|it| change(trial, it).is_some_and(|(severity, _)| severity == Severity::Error))
}

fn stale(trial: &Trial) -> Option<Finding> {
    let changes: Vec<_> =
        trial.uses.iter().filter_map(|it| Some((it, change(trial, it)?))).collect();
    let severity = changes.iter().map(|(_, (severity, _))| *severity).max()?;
    let absent = trial.asks.iter().map(|ask| ask.given).find(|it| trial.machine.lacks(&it.value));
    let (message, cause) = match absent {
        Some(given) => (
            "the cache names a Python that is not there",
            format!("{given} was passed: the path is mistyped, or has been removed since"),
        ),
        None => (
            "the cache is stale",
            "CMake keeps what it found at the first configure, and that has since been changed or removed".to_owned(),
        ),
    };
    let details = changes.iter().map(|(_, (_, what))| what.clone()).unique().take(8);
    let finding = RULE.finding(severity, message).details(details).cause(cause);
    // The path is still the one to pin, but with what it leads to now.
    let renewed = trial
        .interpreters()
        .filter(|it| it.python.executable == trial.goal.executable)
        .find_map(|it| it.now.as_deref());
    let cure =
        changes.iter().fold(trial.cure_with(renewed.unwrap_or(&trial.goal)), |cure, (it, _)| {
            let entry = match &it.claim.consumer {
                Consumer::Entry(name) => Some(Setting::Unset(name.clone())),
                _ => None,
            };
            cure.set(it.claim.sub_build.as_deref(), entry)
        });
    Some(finding.cure(Some(cure)))
}

fn change(trial: &Trial, it: &Use) -> Option<(Severity, String)> {
    let path = &it.claim.value;
    let is_in_a_site = || layout::site_folder(path).is_some_and(|site| !trial.machine.lacks(site));
    // Projects list include folders that need not exist, and a changed NumPy is a finding of its own.
    if !it.is_choice || (is_numpy(&it.claim.part) && is_in_a_site()) {
        return None;
    }
    if trial.machine.lacks(path) {
        // An installer deletes its build environment, and makes a new one for the next build.
        let severity =
            if layout::is_build_environment(path) { Severity::Note } else { Severity::Error };
        return Some((severity, format!("{path} does not exist")));
    }
    if let Some(failure) = it.now.as_deref().unwrap_or(&it.python).failure.clone() {
        // A cross build may name the target's interpreter, and a shim depends on the directory.
        return (!trial.case.circumstances.is_cross && !layout::is_shim(path))
            .then_some((Severity::Error, failure));
    }
    let now = it.now.as_ref().filter(|_| !layout::is_shim(path))?;
    let mut upgraded = it.python.clone();
    upgraded.abi.patch = None;
    let severity = if upgraded.same_installation(now) { Severity::Note } else { Severity::Error };
    let base = now.base.as_ref().map(|base| format!(" of {base}")).unwrap_or_default();
    Some((severity, format!("{path} was {}, and is now {}{base}", it.python.abi, now.abi)))
}

fn is_numpy(part: &Part) -> bool {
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
    let now = version_in(Path::new(site), "numpy").filter(|_| trial.machine.access != Access::Text);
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
    let finding = RULE
        .finding(severity, message)
        .details(trial.machine.lacks(headers).then(|| format!("{headers} does not exist")))
        .cause("a module that is compiled against one NumPy may not import under another");
    let cure = trial.cure().and_build();
    Some(match now {
        Some(_) => finding.cure(Some(cure)),
        None => finding.help(format!("install NumPy again, and then: {cure}")),
    })
}

/// The pin records its own Python's NumPy, and a target may take another's.
fn is_own_site(trial: &Trial, site: &str) -> bool {
    let python = trial.interpreters().next().map(|it| &it.python);
    let numpy = python.and_then(|it| it.details.as_ref()?.package("numpy"));
    numpy.is_none_or(|numpy| path::is_inside(&path::real(numpy), &path::real(site)))
}

/// The version of the package that is installed in a site folder.
pub fn version_in(site: &Path, package: &str) -> Option<String> {
    let in_source = || {
        let text = files::text(&site.join(package).join("version.py"))?;
        let mut assigned = text.lines().filter_map(|line| line.split_once('='));
        let (_, value) = assigned.find(|(name, _)| name.trim() == "version")?;
        Some(value.trim().trim_matches(['"', '\'']).to_owned())
            .filter(|it| it.starts_with(|c: char| c.is_ascii_digit()))
    };
    let in_record = |record: &PathBuf| {
        let rest = files::name(record).strip_prefix(package)?.strip_prefix('-')?;
        Some(rest.rsplit_once('.')?.0.to_owned())
    };
    in_source().or_else(|| files::children(site).iter().find_map(in_record))
}

/// pip deletes its build environment, and a build directory that is kept still names the tools in it.
fn build_environment(trial: &Trial) -> Option<Finding> {
    let cache = &trial.case.directories.first()?.cache;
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
    let finding = RULE.finding(severity, message).detail(format!("in {}", listed(&names)));
    let cause =
        "pip makes a new environment for each build, and CMake keeps the paths into the first";
    let drops = names.iter().map(|name| Setting::Unset((*name).to_owned()));
    let has_tool = !lacks_tool || trial.machine.program("ninja").is_some();
    let cure = (has_tool && severity > Severity::Note).then(|| trial.cure().set(None, drops));
    Some(finding.cause(cause).cure(cure).help(RENEW))
}

const RENEW: &str = "run pip under `samepy run`, which renews its entries; or delete the build directory before each build";
