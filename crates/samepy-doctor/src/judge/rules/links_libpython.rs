//! Modules that are meant to be portable, and link one libpython.

use itertools::Itertools;
use samepy_python::recognise::Tag;
use samepy_report::{Finding, Place, RuleDoc, Severity};

use super::{Check, Rule, wheel_tag_mismatch};
use crate::judge::build::Build;
use crate::judge::trial::Trial;
use crate::read::binary::{Module, System, Wheel};
use crate::read::generated::Target;
use crate::text::listed;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "links-libpython",
        summary: "A module that is meant to be portable links one libpython",
        explanation: "An `abi3` module that links a versioned libpython loads only where that library is, \
            and a wheel cannot rely on any libpython outside Windows. Link `Python::Module` or \
            `Python::SABIModule`, not `Python::Python`.",
    },
    stops_a_build: false,
    check: Check::Case(check),
};

const UNLINK: &str = "link Python::Module or Python::SABIModule in place of Python::Python";

fn check(trial: &Trial) -> Vec<Finding> {
    let built = trial.module_faults(|module| Vec::from_iter(of_module(module, false)));
    let is_built =
        |target: &Target| trial.case.modules.iter().any(|it| it.module.label == target.output);
    let targets = trial.builds.iter().flat_map(Build::targets).filter(|it| {
        matches!(Tag::split(&it.output), Some((_, Tag::Stable { .. }))) && !is_built(it)
    });
    let unbuilt = targets.unique_by(|it| &it.output).collect_vec();
    if !unbuilt.is_empty() {
        let names = listed(&unbuilt.iter().map(|it| &it.output).collect_vec());
        trial.unseen.borrow_mut().push(format!("the symbols of {names}, until built"));
    }
    // The link line already shows that it will be locked.
    let locked = unbuilt.iter().filter_map(|target| {
        let message = format!(
            "`{}` is meant for the stable ABI, but links {}",
            target.output,
            target.linking.libpython()?
        );
        Some(RULE.finding(Severity::Error, message).help(UNLINK))
    });
    built.into_iter().chain(locked).collect()
}

pub fn of_module(module: &Module, is_in_stable_wheel: bool) -> Option<Finding> {
    let (library, linked) = module.libpython().filter(|_| module.is_stable(is_in_stable_wheel))?;
    let predicate =
        format!("is meant for the stable ABI, but links {library}, which locks it to {linked}");
    Some(RULE.about(module, Severity::Error, &predicate).help(UNLINK))
}

/// On Windows every module links its Python's DLL.
pub fn of_wheel(wheel: &Wheel, modules: &[&Module]) -> Option<Finding> {
    let is_locked = |module: &&&Module| {
        module.object.platform.system != System::Windows
            && !matches!(module.tag, Tag::Stable { .. })
            && module.libpython().is_some()
    };
    let locked: Vec<_> = modules.iter().filter(is_locked).collect();
    let (library, _) = locked.first()?.libpython()?;
    let message = format!(
        "the wheel needs {library}, which many Pythons do not have, for {}",
        wheel_tag_mismatch::labels(&locked)
    );
    let help = "link Python::Module in place of Python::Python, or turn SAMEPY_VERSION_LOCKED off";
    Some(RULE.finding(Severity::Warning, message).at(Place::whole_file(&wheel.name)).help(help))
}
