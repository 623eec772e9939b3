//! What samepy cannot tell, and so must say.

use itertools::Itertools;
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::build::Build;
use crate::judge::trial::Trial;
use crate::read::generated::Unknown;
use crate::text::listed;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "unproved",
        summary: "samepy cannot tell which Python a target gets",
        explanation: "The generator's files could not be read, or a target's flags come from a response file \
            or a command that is known only when it is built. The searches are still pinned. \
            `samepy doctor` judges the modules once they are built.",
    },
    stops_a_build: false,
    check: Check::Case(check),
};

fn check(trial: &Trial) -> Vec<Finding> {
    let mut findings = Vec::new();
    for build in &trial.builds {
        let unread = build.generated.targets.unread.iter();
        // Only a pin makes a promise, and a configure that failed has written nothing to read.
        match trial.case.circumstances.is_pinned && build.tree.generated_at().is_some() {
            true => findings.extend(unread.map(|reason| finding(&build.within(reason)))),
            false => trial
                .unseen
                .borrow_mut()
                .extend(unread.map(|it| format!("{}: {it}", build.within("targets")))),
        }
        findings.extend(unknown_flags(build));
    }
    findings.extend(left_behind(trial));
    findings
}

pub fn finding(reason: &str) -> Finding {
    let message = format!("samepy cannot tell which Python the targets get: {reason}");
    RULE.finding(Severity::Warning, message)
        .help("the searches are pinned all the same; `samepy cmake --build` judges what is built")
}

fn unknown_flags(build: &Build) -> Option<Finding> {
    let unknown = build.targets().iter().enumerate().flat_map(|(index, target)| {
        let matters = move |what: &&Unknown| {
            build.usage.uses_python(index) || matches!(what, Unknown::Output(_))
        };
        target.unknown_flags.iter().filter(matters).map(move |what| (target, what.to_string()))
    });
    let (targets, flags): (Vec<_>, Vec<_>) = unknown.unzip();
    let targets = Some(&targets).filter(|it| !it.is_empty() && build.tree.is_local)?;
    let flags = listed(&flags.into_iter().unique().collect_vec());
    Some(finding(&format!("{} will get {flags} only when built", build.described(targets))))
}

/// Such a sub-build may be one that is no longer used, or that was not asked for this time.
fn left_behind(trial: &Trial) -> Option<Finding> {
    let own = trial.searched.as_ref()?;
    let (sub_build, python) =
        trial.case.left_behind.iter().filter(|it| it.part.is_core()).find_map(|claim| {
            let sub_build = claim.sub_build.as_deref().filter(|it| !it.is_cross)?;
            let python = trial.machine.identify(&claim.part, &claim.value);
            (!python.same_installation(own) && !python.abi.is_python2())
                .then_some((sub_build, python))
        })?;
    let message = format!(
        "the {sub_build} still has {}, and this build has not configured it again",
        python.described()
    );
    let finding =
        RULE.finding(Severity::Warning, message).cure(Some(trial.cure().set(Some(sub_build), [])));
    Some(finding.help("if it is no longer used, delete it"))
}
