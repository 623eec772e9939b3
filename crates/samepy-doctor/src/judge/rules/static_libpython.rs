//! A static libpython that can't go into the shared library that links it.

use std::collections::BTreeMap;
use std::path::Path;

use samepy_python::recognise::path::slashed;
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::build::{Build, verb};
use crate::judge::cure::Setting;
use crate::judge::libraries::Libraries;
use crate::judge::origin::{Origin, definitions};
use crate::judge::trial::Trial;
use crate::read::binary::archive::{Code, code_of};
use crate::read::generated::Kind;
use crate::read::generated::Target;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "static-libpython",
        summary: "A shared library links a static libpython that is not position-independent",
        explanation: "`libpython.a` is compiled for programs, and the linker will refuse it with \"recompile \
            with -fPIC\". If a setting such as `Python3_LIBRARY` chose it over the shared library, \
            run the printed command. A Python that was built without `--enable-shared` has no \
            other, so use another Python. An extension module needs no libpython, and links \
            `Python3::Module`.",
    },
    stops_a_build: true,
    check: Check::Case(check),
};

fn check(trial: &Trial) -> Vec<Finding> {
    trial.builds.iter().flat_map(|build| of_build(trial, build)).collect()
}

fn of_build<'a>(trial: &Trial, build: &'a Build<'a>) -> Vec<Finding> {
    let mut libraries = Libraries::new(build);
    let mut linkers: BTreeMap<String, Vec<&Target>> = BTreeMap::new();
    for (index, target) in build.targets().iter().enumerate().filter(|it| it.1.kind == Kind::Shared)
    {
        let linking = &target.linking;
        // The linker takes each symbol from the first library that has it, and only those that are used.
        let first = linking.libpython();
        let file = first
            .filter(|_| build.usage.has_headers(index))
            .map(|word| libraries.resolve(word, linking));
        if let Some(archive) = file.filter(|file| build.tree.is_local && file.ends_with(".a")) {
            linkers.entry(archive).or_default().push(target);
        }
    }
    linkers
        .into_iter()
        .filter_map(|(archive, targets)| finding(trial, build, &archive, targets))
        .collect()
}

fn finding(
    trial: &Trial,
    build: &Build,
    archive: &str,
    mut targets: Vec<&Target>,
) -> Option<Finding> {
    let code = code_of(Path::new(archive));
    targets.retain(|target| {
        code == Code::Fixed || (code == Code::ForPrograms && !target.linking.binds_locally)
    });
    let message = format!(
        "{} {} the static libpython {archive}, which was compiled without -fPIC and cannot go into a shared library",
        build.described(Some(&targets).filter(|it| !it.is_empty())?),
        verb(&targets, "links", "link"),
    );
    let finding = RULE.finding(Severity::Error, message);
    let module =
        "if it is an extension module, it needs no libpython: link Python3::Module instead";
    let origin = Origin::of(build, &[archive]);
    let Some(python) = build.installation() else {
        let help = format!(
            "link a shared libpython; `samepy list` shows the Pythons that have one; {module}"
        );
        return Some(finding.cause(format!("it comes from {origin}")).help(help));
    };
    let Some(shared) = python.shared_library.as_deref() else {
        let cause = "this Python was built without --enable-shared";
        let help = format!(
            "switch to a Python that has a shared libpython, which `samepy list` shows; {module}"
        );
        return Some(finding.cause(cause).help(help));
    };
    let wishes = ["Python3_USE_STATIC_LIBS", "Python_USE_STATIC_LIBS"].into_iter();
    let wishes: Vec<_> = wishes.filter(|name| build.tree.cache.value(name).is_some()).collect();
    let (cause, settings) = match wishes.first() {
        Some(name) => {
            let off = |name: &&str| Setting::Define((*name).to_owned(), "OFF".to_owned());
            (format!("{name} is set"), Some(wishes.iter().map(off).collect()))
        }
        None => (
            format!("it comes from {origin}"),
            definitions(&[(&origin, |_: &str| Some(slashed(shared)))]),
        ),
    };
    let finding = finding.cause(cause).cure(settings.and_then(|it| trial.cure_in(build, it)));
    Some(finding.help(format!("this Python has a shared libpython, {}; {module}", slashed(shared))))
}
