//! A build, a module or a wheel that is for another Python than the one that is wanted.

use std::cell::LazyCell;

use itertools::Itertools;
use samepy_cmake::names::Family;
use samepy_python::recognise::path;
use samepy_python::recognise::{Abi, Tag};
use samepy_report::{Finding, Place, RuleDoc, Severity};

use super::{Check, Rule, ignored_request, mixed_pythons};
use crate::judge::group::Group;
use crate::judge::load::Load;
use crate::judge::outcome::table;
use crate::judge::trial::Trial;
use crate::judge::{cause, installable};
use crate::read::binary::{Loader, Module, Platform, Wheel, stable};
use crate::wanted::Wanted;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "wrong-python",
        summary: "It was built for another Python than the one that is wanted",
        explanation: "The build, module or wheel does not suit the Python given with `--python`. For a build \
            directory, run the printed `samepy cmake` command. Without `--python`, this is a \
            warning that the active environment is not the one that the build directory uses.",
    },
    stops_a_build: true,
    check: Check::Review(review),
};

fn review(trial: &Trial, findings: &mut Vec<Finding>) {
    // The cure of these is for the wanted Python already.
    let is_about_the_choice =
        |it: &&Finding| mixed_pythons::RULE.made(it) || ignored_request::RULE.made(it);
    let worst = findings.iter().filter(is_about_the_choice).map(|it| it.severity).max();
    findings.extend(match trial.wanted {
        Some(wanted) if worst < Some(Severity::Error) => unwanted(trial, wanted),
        None if worst < Some(Severity::Warning) => unexpected(trial),
        _ => None,
    });
}

fn unwanted(trial: &Trial, wanted: &Wanted) -> Option<Finding> {
    let hosts = trial.groups.iter().filter(|group| !group.is_target);
    let group = hosts.min_by_key(|group| group.python.abi.is_python2())?;
    let used = group.interpreter();
    let severity = if trial.suits_wanted(&group.python) {
        // The same installation builds the same modules, but from other packages.
        let named = trial.named().filter(|_| used.environment.is_some())?;
        if group.interpreters().any(|it| it.same_environment(named)) {
            return None;
        }
        if used.is_venv() && named.is_venv() { Severity::Warning } else { Severity::Note }
    } else {
        Severity::Error
    };
    let message = format!("this build uses {}, not {}", used.described(), wanted.described());
    let (uses, rows) = (trial.host_uses(), trial.groups.iter().map(Group::row).collect_vec());
    let finding = trial.placed(RULE.finding(severity, message), &uses).details(table(&rows));
    Some(finding.causes(cause::of(trial, &uses, &trial.goal)).cure(Some(trial.cure_for(&uses))))
}

/// With no `--python` and nothing passed, the shell still hints at what the user expects.
fn unexpected(trial: &Trial) -> Option<Finding> {
    let circumstances = &trial.case.circumstances;
    if circumstances.is_pinned || circumstances.was_named || !trial.asks.is_empty() {
        return None;
    }
    let search = trial.interpreters().find(|it| it.claim.consumer.family().is_some())?;
    if trial.case.holds(&search.claim.value) {
        return None;
    }
    let (expected, severity, what) = match trial.machine.active() {
        // The deprecated module hides whether its interpreter was passed.
        Some(active) if trial.case.searched(Family::Legacy) => {
            (active, Severity::Note, "the active environment")
        }
        Some(active) => (active, Severity::Warning, "the active environment"),
        None => {
            let first = trial
                .machine
                .on_path("python3")
                .filter(|it| cause::passed_over(trial, search, it).is_some())?;
            (first, Severity::Note, "the first Python on PATH")
        }
    };
    if trial.interpreters().any(|it| it.python.same_environment(&expected)) {
        return None;
    }
    let uses = trial.host_uses();
    let message = format!(
        "this build uses {}, but {what} is {}",
        search.python.described(),
        expected.described()
    );
    let finding = trial.placed(RULE.finding(severity, message), &uses);
    Some(finding.causes(cause::of(trial, &uses, &expected)).cure(Some(trial.cure_with(&expected))))
}

pub fn of_module(module: &Module, wanted: &Wanted) -> Option<Finding> {
    let built_for = match (module.tag, wanted_platform(wanted)) {
        _ if !wanted.accepts_abi(module.abi())
            || (module.abi().debug == Some(true) && !wanted.is_debug()) =>
        {
            module.abi().to_string()
        }
        (Tag::Stable { free_threaded }, _) if !wanted.accepts_abi(stable(free_threaded)) => {
            "the stable ABI".to_owned()
        }
        (_, Some(platform)) if !platform.overlaps(&module.object.platform) => {
            module.object.platform.to_string()
        }
        _ => format!("a Python with the suffix {}", unknown_suffix(module, wanted)?),
    };
    let predicate = format!("is built for {built_for}, so {} cannot import it", wanted.described());
    let help = "build it again with `samepy cmake --python`";
    Some(RULE.about(module, Severity::Error, &predicate).help(help))
}

/// Its suffix, if the wanted Python does not look for it: a debug build's, musl's, or a newer one.
fn unknown_suffix<'a>(module: &'a Module, wanted: &Wanted) -> Option<&'a str> {
    let file = path::file_name(&module.label);
    let suffix = &file[file.find('.').filter(|_| module.name.is_some())?..];
    let is_known = match wanted.installation() {
        Some(python) => {
            python.extension_suffixes.iter().any(|it| it.trim_start_matches("_d") == suffix)
        }
        None if module.has_suffix_of_3_15() => (15..100)
            .any(|minor| wanted.accepts_abi(Abi { version: Some((3, minor)), ..Abi::default() })),
        None => true,
    };
    (!is_known).then_some(suffix)
}

fn wanted_platform(wanted: &Wanted) -> Option<Platform> {
    Platform::of_tag(&wanted.installation()?.extension_suffix)
}

pub fn of_wheel(wheel: &Wheel, wanted: &Wanted, loader: &Loader) -> Option<Finding> {
    let tag = &wheel.tag;
    let own = LazyCell::new(|| installable::Platforms::of(wanted, loader));
    let parts = [&tag.python, &tag.abi, &tag.platform].map(|part| part.to_lowercase());
    let [pythons, abis, platforms] = parts.each_ref().map(|part| part.split('.'));
    let suits_python = |platform: &str| {
        pythons.clone().any(|python| {
            abis.clone()
                .any(|abi| installable::suits_python(wanted, python, abi, platform == "any"))
        })
    };
    let mut suited = platforms.filter(|platform| suits_python(platform)).peekable();
    let reason = match suited.peek().is_some() {
        false => "another Python",
        true if suited.any(|platform| {
            platform == "any" || own.as_ref().is_none_or(|own| own.include(platform))
        }) =>
        {
            return None;
        }
        true => "another platform or C library",
    };
    let message =
        format!("the wheel is tagged {}, for {reason} than {}", tag.text, wanted.described());
    let help = "download the wheel for that Python, or build one with `samepy run --python`";
    Some(RULE.finding(Severity::Error, message).at(Place::whole_file(&wheel.name)).help(help))
}

/// `abi` is that of the libpython that a program asks for.
pub fn of_program(load: &Load, abi: Abi, wanted: &Wanted) -> Option<Finding> {
    let predicate = format!("embeds {abi}, and not {}", wanted.described());
    let finding = load.finding(&RULE, Severity::Error, &predicate);
    (!wanted.accepts_abi(abi)).then(|| finding.help("build it again with `samepy cmake --python`"))
}
