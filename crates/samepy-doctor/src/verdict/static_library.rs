//! A static libpython that can't go into the shared library that links it.

use std::collections::BTreeMap;
use std::path::Path;

use samepy_python::recognise::is_libpython;
use samepy_python::recognise::path::slashed;
use samepy_report::Finding;

use super::libraries::Libraries;
use super::origin::Origin;
use super::reach::Usage;
use super::{Build, cure, verb};
use crate::binary::archive::{Code, code_of};
use crate::report::explained;
use crate::rules;
use crate::targets::{Kind, Target};

pub fn check<'a>(build: &'a Build<'a>, usage: &Usage) -> Vec<Finding> {
    let mut libraries = Libraries::new(build);
    let mut linkers: BTreeMap<String, Vec<&Target>> = BTreeMap::new();
    for (index, target) in build.targets().iter().enumerate().filter(|it| it.1.kind == Kind::Shared)
    {
        let linking = &target.linking;
        // The linker takes each symbol from the first library that has it, and only those that are used.
        let first = linking.libraries.iter().find(|it| it.contains("python") && is_libpython(it));
        let file =
            first.filter(|_| usage.has_headers(index)).map(|word| libraries.resolve(word, linking));
        if let Some(archive) = file.filter(|file| build.tree.is_local && file.ends_with(".a")) {
            linkers.entry(archive).or_default().push(target);
        }
    }
    linkers.into_iter().filter_map(|(archive, targets)| finding(build, &archive, targets)).collect()
}

fn finding(build: &Build, archive: &str, mut targets: Vec<&Target>) -> Option<Finding> {
    let code = code_of(Path::new(archive));
    targets.retain(|target| {
        code == Code::Fixed || (code == Code::ForPrograms && !target.linking.binds_locally)
    });
    let message = format!(
        "{} {} the static libpython {archive}, which was compiled without -fPIC and cannot go into a shared library",
        build.described(Some(&targets).filter(|it| !it.is_empty())?),
        verb(&targets, "links", "link"),
    );
    let finding = Finding::new(rules::STATIC_LIBPYTHON, build.severity_for(&targets), message);
    let module =
        "if it is an extension module, it needs no libpython: link Python3::Module instead";
    let origin = Origin::of(build, &[archive]);
    let Some(python) = build.installation() else {
        let help = format!(
            "link a shared libpython; `samepy list` shows the Pythons that have one; {module}"
        );
        return Some(explained(finding, &[format!("it comes from {origin}")], None).help(help));
    };
    let Some(shared) = python.shared_library.as_deref() else {
        let cause = "this Python was built without --enable-shared".to_owned();
        let help = format!(
            "switch to a Python that has a shared libpython, which `samepy list` shows; {module}"
        );
        return Some(explained(finding, &[cause], None).help(help));
    };
    let wishes = ["Python3_USE_STATIC_LIBS", "Python_USE_STATIC_LIBS"].into_iter();
    let wishes: Vec<_> = wishes.filter(|name| build.tree.cache.value(name).is_some()).collect();
    let (cause, arguments) = match wishes.first() {
        Some(name) => (
            format!("{name} is set"),
            Some(wishes.iter().map(|name| format!("-D{name}=OFF ")).collect()),
        ),
        None => (
            format!("it comes from {origin}"),
            cure::definitions(&[(&origin, |_: &str| Some(slashed(shared)))]),
        ),
    };
    let fix = arguments.map(|arguments| build.command(&build.request(), &arguments));
    Some(
        explained(finding, &[cause], fix.as_deref())
            .help(format!("this Python has a shared libpython, {}; {module}", slashed(shared))),
    )
}
