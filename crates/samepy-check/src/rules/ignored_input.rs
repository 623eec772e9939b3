use samepy_cmake::names::Family;
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::inputs::Flag;
use crate::mend::{self, Change, Repair, tie};
use crate::model::{Doubt, Fate, Project, Search};
use crate::tree::{Kind, Language};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "ignored-input",
        summary: "An input is passed or set, and nothing reads it",
        explanation: "\
Each family reads only its own inputs, in their exact spelling. `-DPYTHON_EXECUTABLE` does not reach
FindPython3, `-DPYTHON3_EXECUTABLE` reaches nothing, and `Python3_INCLUDE_DIRS` is a result that the
search overwrites. CMake at most mentions an unused variable, and takes another Python. The same
goes for a `set()` before the search, and for `-DPython3_EXECUTABLE=python3`, which is not a path.

A flag is not reported where another flag of the same command does the job, or where the command
builds some other project.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    check_flags(project, report);
    for (flag, search) in project.bare_flags() {
        let message =
            format!("{} ignores an interpreter that is not an absolute path", search.label());
        report.push(
            Diagnostic::warning(flag.span, message)
                .label(project.place(search), "this search may take another Python")
                .help("pass the full path, such as `$(command -v python3)`"),
        );
    }
    for (hint, search) in project.lost_hints() {
        let (Some(span), Some(right)) = (hint.span, hint.name.input_in(search.family)) else {
            continue;
        };
        let repair = Repair::new(format!("renames it to `{right}`"), [Change::new(span, &right)])
            .unsafe_because("the setting then takes effect, and may choose another Python");
        report.push(
            Diagnostic::warning(span, format!("`{}` is set, but nothing reads it", hint.text))
                .label(project.place(search), format!("this search reads `{right}`"))
                .repair(repair),
        );
    }
}

fn check_flags(project: &Project, report: &mut Report) {
    for (flag, fate) in project.lost_flags() {
        let (Fate::Ignored(search) | Fate::Overwritten(search, _)) = fate;
        let (tree, text) = (project.tree, project.tree.text(flag.span));
        let right = flag.name.input_in(search.family);
        let is_run = !matches!(
            tree.source(flag.span.file).kind,
            Kind::Cmake | Kind::Driver(Language::Prose)
        );
        let may_be_for_another = flag.name.exact
            && flag.invocation.source.is_none()
            && project.families_beside.contains(&flag.name.family);
        let is_sure = project.doubt_after(0) == Doubt::None && !may_be_for_another;
        let message = match fate {
            Fate::Overwritten(..) => format!("`{text}` is passed, but the project overwrites it"),
            Fate::Ignored(_) if flag.name.exact && !flag.name.is_input() => {
                format!("`{text}` is a result of the search, and not an input")
            }
            Fate::Ignored(_) => {
                format!("`{text}` is passed, but the project's search does not read it")
            }
        };
        let label = match &right {
            Some(right) => format!("this search reads `{right}`"),
            None => format!("this search uses {}, which has no such input", search.label()),
        };
        let mut found = Diagnostic::error_if(is_run && is_sure, flag.span, message)
            .label(project.place(search), label);
        if let Fate::Overwritten(_, write) = fate {
            found = found.label(tree.span(write.at.site), "it is overwritten here");
        }
        let right = right.filter(|_| !project.is_for_python2(flag));
        let repair =
            right.and_then(|right| repair(project, flag, fate, search, &right)).map(|it| {
                let edits_flag = it.changes.iter().any(|it| it.span == flag.span);
                // Advice to pass the interpreter changes no build until someone follows it.
                let is_advice = !is_run && edits_flag && flag.name.suffix() == "EXECUTABLE";
                it.unsafe_if(
                    !is_advice,
                    "the flag then takes effect, and may choose another Python",
                )
                .unsafe_if(
                    may_be_for_another && edits_flag,
                    "the flag may be for another project of the tree, which reads it",
                )
            });
        report.push(found.repair(repair));
    }
}

fn repair(
    project: &Project,
    flag: &Flag,
    fate: Fate,
    search: &Search,
    right: &str,
) -> Option<Repair> {
    let is_real_input = flag.name.exact && flag.name.is_input();
    let has_old_arm = project.searches.iter().any(|it| it.family == flag.name.family);
    let source = project.tree.source(flag.span.file);
    // The flag still works on an old CMake, or the project uses the name itself: make it work everywhere.
    if is_real_input
        && flag.name.suffix() == "EXECUTABLE"
        && search.family != Family::Legacy
        && (has_old_arm || matches!(fate, Fate::Overwritten(..)))
    {
        let of_family = project.live_searches().filter(|it| it.family == search.family);
        let points: Vec<_> = of_family.map(|it| project.written(it)).collect();
        let change = tie::accept_flag(project, &points, search.family, flag.name.family)?;
        return Some(Repair::new(format!("passes it on as `{right}`"), [change]));
    }
    let is_for_a_package = is_real_input
        && project.doubt_after(0) != Doubt::None
        && matches!(source.kind, Kind::Driver(it) if it != Language::Prose);
    if is_for_a_package && let Some(twin) = mend::twin(source, flag, right) {
        return Some(Repair::new(format!("passes `{right}` too"), [twin]));
    }
    Some(Repair::new(format!("renames it to `{right}`"), [Change::new(flag.span, right)]))
}
