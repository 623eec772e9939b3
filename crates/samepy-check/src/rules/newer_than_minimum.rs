use samepy_cmake::names::{Family, Role};
use samepy_cmake::version::CmakeVersion;
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::Repair;
use crate::model::{Project, Use};
use crate::name;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "newer-than-minimum",
        summary: "A result variable is newer than the minimum CMake",
        explanation: "\
FindPython has gained variables over the years: `Python3_SOABI` in 3.17, `Python3_SOSABI` in 3.26,
`Python3_INTERPRETER` in 3.30. On an older CMake that the project claims to support, they are empty.
Use an older variable, test `CMAKE_VERSION`, or raise the minimum.",
    },
    check,
};

/// scikit-build-core gives an older CMake a copy of this version's FindPython.
const BACKPORTED: CmakeVersion = CmakeVersion::new(3, 26);

fn check(project: &Project, report: &mut Report) {
    let Some((_, minimum)) = project.minimum else { return };
    let has_backport = project.backend.is_some_and(|it| it.0 == "scikit-build-core");
    let floor = if has_backport { BACKPORTED } else { crate::FIND_PYTHON_SINCE };
    for read in project
        .reads
        .iter()
        .filter(|it| it.searched && it.how == Use::Value && it.name.family != Family::Legacy)
    {
        let (Some(span), Some(variable)) = (read.span, read.name.meaning) else { continue };
        // Where its component is there at all, so is the variable.
        let comes_with_component = variable.suffix.contains("SABI_")
            || variable.suffix.contains("NumPy")
            || variable.suffix.ends_with("_FOUND");
        if variable.since <= read.versions.from.max(floor)
            || variable.role != Role::Result
            || comes_with_component
            || matches!(&*project.tree.command(read.at.site).name, "message" | "if" | "elseif")
            || project.is_tested(read.at, |word| word == read.text)
            || project.writes.iter().any(|write| write.text == read.text)
        {
            continue;
        }
        let repair = (variable.suffix == "INTERPRETER")
            .then(|| Repair::replace(span, &name::executable(read.name.family)));
        report.push(
            Diagnostic::warning(
                span,
                format!("`{}` is empty before CMake {}", read.text, variable.since),
            )
            .label(
                project.tree.span(minimum),
                format!("the project supports CMake {}", read.versions.from),
            )
            .help(format!("use an older variable, or require CMake {}", variable.since))
            .repair(repair),
        );
    }
}
