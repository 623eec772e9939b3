use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::tie;
use crate::model::{Doubt, Pair, Project, Searcher};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "mixed-families",
        summary: "Two families search, and nothing ties them together",
        explanation: "\
FindPython3, FindPython and the deprecated modules share no inputs and no results. On a machine with
several Pythons, `-DPython3_EXECUTABLE` steers one of them, the other takes the first on PATH, and
configure still succeeds. Use one family, give the second the interpreter of the first, or call
`samepy_find_python` (see `samepy init`), which makes all three agree.

Searches in exclusive branches, fallbacks and those kept apart for a cross build are not reported.

The fix renames a stray search of the project's own, and ties the two where both must run.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    for pair in project.pairs() {
        let Pair { first, second } = pair;
        let is_hidden = project.doubts.iter().any(|&(order, doubt)| {
            doubt == Doubt::Anything && (first.at.order..second.at.order).contains(&order)
        });
        let is_left_to_flags =
            !second.is_own() && project.pairs_its_flags(first.family, second.family);
        if pair.is_tied()
            || pair.is_one_call()
            || pair.is_pybind11_first()
            || is_hidden
            || is_left_to_flags
        {
            continue;
        }
        let who = match second.by {
            Searcher::Package(name) => format!("{name} searches with {}, which", second.label()),
            Searcher::Pybind11 => format!("pybind11 searches with {}, which", second.label()),
            _ => second.label().to_owned(),
        };
        report.push(
            Diagnostic::warning(project.place(second), format!("{who} may find another Python than {} did", first.label()))
                .label(project.place(first), "the first search is here")
                .help("use one family, or `samepy_find_python` from `samepy init`, which makes all three agree")
                .repair(tie::unite(project, pair)),
        );
    }
}
