use samepy_cmake::names::{Family, Part};
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::search::{add_component, hoist};
use crate::mend::{self, Change, Repair};
use crate::model::{Cause, Doubt, Leftover, Project, Reach, Search, Use, Write};
use crate::name;
use crate::tree::{Kind, Language, Site, Span, line_around};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "unset-variable",
        summary: "A Python variable is empty where it is read",
        explanation: "\
CMake expands a variable that nothing has set to nothing, so the command runs without its program
or the test is always false. The name may be left over from the deprecated modules, belong to the
other family, be misspelt, or be the singular input where the result is plural. Or the search may
come later, lack the component, or sit in a function or subdirectory: unlike `PYTHON_EXECUTABLE`,
the results of FindPython3 are not cached and end with their scope.

It is a warning where one branch sets the variable and the usual one does not, where the value is
only printed, where an unknown package may have set it, or where a build backend such as
scikit-build-core passes it and a plain CMake run does not.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    for leftover in project.leftovers() {
        let Leftover { read, span, cause } = leftover;
        let text = &read.text;
        let passer = backend_that_sets_it(project, &leftover);
        // An unknown package may set any name in the old style.
        let is_misspelt = !read.name.exact && read.name.family != Family::Legacy;
        // So may a subproject, as pybind11 does, and in the cache.
        let may_be_cached = read.name.family == Family::Legacy && read.doubt >= Doubt::Subproject;
        let is_certain = passer.is_none()
            && (read.doubt == Doubt::None || (cause.is_scope() && !may_be_cached) || is_misspelt)
            && read.text != "PYTHON_VERSION"
            && !read.at.detached
            && !matches!(cause, Cause::NoSearch | Cause::Convention(_) | Cause::OneBranch(..))
            && !project.tree.command(read.at.site).name.ends_with("message");
        let unless = passer.map(|it| format!(", unless {it} passes it")).unwrap_or_default();
        // FindPython sets this one to false where it was not asked for.
        let is_false =
            read.name.suffix() == "Development_FOUND" && read.name.family != Family::Legacy;
        let state = if is_false { "never true" } else { "empty" };
        let found =
            Diagnostic::error_if(is_certain, span, format!("`{text}` is {state} here{unless}"));
        let mut found = match cause {
            Cause::OneBranch(condition, other) => one_branch(project, &leftover, condition, other),
            Cause::OtherName(search) => other_name(project, &leftover, search, found),
            // It is built as a part of the LLVM in its tree.
            Cause::Convention(family) if project.families_beside.contains(&family) => found
                .help(format!("LLVM's build uses {}", name::module(family)))
                .repair(read.name.result_in(family).map(|new| rename(project, &leftover, &new))),
            Cause::Convention(family) => found.help(format!(
                "LLVM's build uses {}, and leaves the search to its users: search, and use that result",
                name::module(family)
            )),
            Cause::MissingComponent(search) => missing_component(project, &leftover, search, found),
            Cause::TooEarly(search) => {
                found.label(project.place(search), "it is set only later, by this search").repair(
                    hoist(project, search, read.at)
                        .map(|it| Repair::new("moves the search above it", it)),
                )
            }
            Cause::SearchOutOfScope(search) => found
                .label(project.place(search), "this search sets it, in a scope that has ended")
                .help("search in a scope that both share")
                .repair(export(project, search, text)),
            Cause::SetOutOfScope(write) => set_out_of_scope(project, &leftover, write, is_certain),
            Cause::NoSearch => found.help(
                "nothing searches for Python: add `find_package(Python3 COMPONENTS Interpreter)`",
            ),
        };
        let is_switch = read.how != Use::Value
            || read.name.suffix().ends_with("FOUND")
            || project.tree.command(read.at.site).name.ends_with("option");
        found.repair = found.repair.map(|it| {
            it.unsafe_if(
                is_switch,
                "code or an option that the empty value has kept off is then on",
            )
            .unsafe_if(
                matches!(cause, Cause::TooEarly(_)),
                "the search then runs earlier, and what the value decides may change",
            )
        });
        report.push(found);
    }
}

/// The build driver that sets the variable, though CMake on its own does not.
fn backend_that_sets_it(project: &Project, leftover: &Leftover) -> Option<String> {
    let name = leftover.read.name;
    let is_passed = name.exact && ["EXECUTABLE", "INCLUDE_DIR", "LIBRARY"].contains(&name.suffix());
    let backend = project.backend.filter(|it| {
        is_passed || (it.0 == "scikit-build" && leftover.read.text == "PYTHON_VERSION_STRING")
    });
    let flags =
        project.flags.iter().filter(|flag| project.tree.text(flag.span) == leftover.read.text);
    let mut sources = flags.map(|flag| project.tree.source(flag.span.file));
    let driver =
        sources.find(|it| matches!(it.kind, Kind::Driver(Language::Python | Language::Toml)));
    backend.map(|it| it.0).or(driver.map(|it| it.file_name())).map(str::to_owned)
}

/// It has no fix, as neither name is right on both paths.
fn one_branch(
    project: &Project,
    leftover: &Leftover,
    condition: Site,
    other: Option<&Search>,
) -> Diagnostic {
    let (tree, read) = (project.tree, leftover.read);
    let words: Vec<_> = tree.arguments(condition).map(|it| it.1).collect();
    let message =
        format!("`{}` is empty here, except in one branch of `if({})`", read.text, words.join(" "));
    let found = Diagnostic::warning(leftover.span, message)
        .label(tree.span(condition), "only one branch of this sets it");
    match other.and_then(|it| Some((it, read.name.result_in(it.family)?))) {
        Some((search, new)) => found
            .label(project.place(search), format!("otherwise this search sets `{new}`"))
            .help("use one family in every branch"),
        None => found.help("search on every path, or read it only in that branch"),
    }
}

fn other_name(
    project: &Project,
    leftover: &Leftover,
    search: &Search,
    found: Diagnostic,
) -> Diagnostic {
    let name = leftover.read.name;
    let part = search.request.lone_development().filter(|_| name.suffix() == "Development_FOUND");
    let part = part.map(|it| format!("{}_{it}_FOUND", search.family.prefix()));
    let Some(new) = part.or_else(|| name.result_in(search.family)) else {
        return found.label(
            project.place(search),
            format!("this search uses {}, which does not set it", search.label()),
        );
    };
    let gives_it = search.request.asks_for(leftover.read.name.part);
    if name.suffix() == "VERSION" && may_be_part_of_a_name(project, leftover) {
        let prefix = search.family.prefix();
        return found.label(project.place(search), format!("this search sets `{new}`")).help(format!(
            "`{new}` has the patch number too; a name such as `python3.11` takes `{prefix}_VERSION_MAJOR` and `{prefix}_VERSION_MINOR`"
        ));
    }
    let is_linked = project.tree.command(leftover.read.at.site).name.ends_with("link_libraries");
    if is_linked && name.suffix().starts_with("LIBRAR") && !project.bindings.is_empty() {
        return found.label(project.place(search), format!("this search sets `{new}`")).help(format!(
            "remove it from a pybind11 or nanobind module, which links what it needs; a program that embeds Python takes `{new}`"
        ));
    }
    let read = leftover.read;
    // The new name must have a value here, at once or when the search is moved up.
    let is_in_reach = search.at.order < read.at.order
        || read.at.detached
        || hoist(project, search, read.at).is_some();
    // The deprecated modules' names are no place to move to.
    let repair = (gives_it && is_in_reach && search.family != Family::Legacy)
        .then(|| keep_flag(project, leftover, search, rename(project, leftover, &new)));
    let label = if gives_it {
        format!("this search sets `{new}`")
    } else {
        format!("with the right component, this search would set `{new}`")
    };
    found.label(project.place(search), label).repair(repair)
}

/// Whether a version goes anywhere but into a message, a test or a search.
fn may_be_part_of_a_name(project: &Project, leftover: &Leftover) -> bool {
    let (tree, span) = (project.tree, leftover.span);
    let command = &*tree.command(leftover.read.at.site).name;
    let (before, _) = line_around(tree.source(span.file), span.start);
    let before = before.strip_suffix(b"${").or(before.strip_suffix(b"@")).unwrap_or(before);
    let is_joined =
        before.last().is_some_and(|it| it.is_ascii_alphanumeric() || b"-/".contains(it));
    // `PYTHON_VERSION` is most often meant as two numbers.
    let is_ambiguous = leftover.read.text == "PYTHON_VERSION";
    !matches!(command, "message" | "if" | "elseif") && (is_joined || is_ambiguous)
}

/// Where scripts or docs pass the old name, it has been filling this read, and must go on counting.
fn keep_flag(project: &Project, leftover: &Leftover, search: &Search, repair: Repair) -> Repair {
    let (tree, read) = (project.tree, leftover.read);
    let passes_it =
        |span: Span| tree.text(span) == read.text && tree.source(span.file).kind != Kind::Cmake;
    if read.at.detached || !project.flags.iter().any(|it| passes_it(it.span)) {
        return repair;
    }
    let searches = project.live_searches().filter(|it| it.family == search.family);
    let points: Vec<_> = searches.map(|it| project.written(it)).collect();
    let accept = mend::tie::accept_flag(project, &points, search.family, read.name.family);
    match accept.filter(|_| read.name.exact && read.name.suffix() == "EXECUTABLE") {
        Some(accept) => Repair::new(
            format!("{}, and passes the old flag on", repair.description),
            repair.changes.iter().cloned().chain([accept]),
        )
        .unsafe_because("the old flag then chooses the Python of the search too"),
        None => {
            repair.unsafe_because("a value that users pass under the old name is then not used")
        }
    }
}

/// Also renames what depends on this read, or repeats it: the block that it guards, and its comments.
fn rename(project: &Project, leftover: &Leftover, new: &str) -> Repair {
    let (tree, read) = (project.tree, leftover.read);
    let source = tree.source(leftover.span.file);
    let site = tree.site(leftover.span);
    let last = site.and_then(|site| tree.block(site).last());
    let block = site.zip(last).map_or(leftover.span, |(first, last)| Span {
        end: tree.span(last).end,
        ..tree.span(first)
    });
    let is_variable = |span: &Span| {
        let is_read =
            *span == leftover.span || project.reads.iter().any(|it| it.span == Some(*span));
        let is_mirror =
            tree.site(*span).is_some_and(|it| matches!(&*tree.command(it).name, "else" | "endif"));
        is_read
            || is_mirror
            || (source.script.is_comment(span.start)
                && !source.bytes[..span.start].ends_with(b"-D"))
    };
    let spans = tree.mentions_in(block).iter().map(|it| Span::new(block.file, &it.range));
    let spans = spans.filter(|span| tree.text(*span) == read.text && is_variable(span));
    Repair::new(format!("renames it to `{new}`"), spans.map(|span| Change::new(span, new)))
}

fn missing_component(
    project: &Project,
    leftover: &Leftover,
    search: &Search,
    found: Diagnostic,
) -> Diagnostic {
    let name = leftover.read.name;
    let component = match name.part {
        Part::Development if name.suffix() == "INCLUDE_DIRS" => {
            mend::search::module_component(project).to_owned()
        }
        part => format!("{part:?}"),
    };
    if search.family == Family::Legacy {
        return found.label(project.place(search), format!("{} does not set it", search.label()));
    }

    let is_printed = project.tree.command(leftover.read.at.site).name.ends_with("message");
    let repair = add_component(project, search, &component)
        .filter(|_| !name.is_only_input() && !is_printed)
        .map(|change| {
            Repair::new(format!("adds `{component}`"), [change])
                .unsafe_because("the search then fails where that is not installed")
        });
    found
        .label(project.place(search), format!("this search does not ask for `{component}`"))
        .repair(repair)
}

fn export(project: &Project, search: &Search, name: &str) -> Option<Repair> {
    let site = project.written(search).site;
    let change = || mend::export(project.tree, site, [name]);
    (search.is_own() && search.family != Family::Legacy)
        .then(|| Repair::new("keeps the result in the cache", [change()]))
}

/// Reported where it is set, as that is the one line to change for all the reads.
fn set_out_of_scope(
    project: &Project,
    leftover: &Leftover,
    write: &Write,
    is_certain: bool,
) -> Diagnostic {
    let (tree, text) = (project.tree, &write.text);
    let Some(span) = write.span.filter(|it| !tree.is_foreign(it.file)) else {
        return Diagnostic::error_if(is_certain, leftover.span, format!("`{text}` is empty here"))
            .label(tree.span(write.at.site), "it is set here, in another scope");
    };
    let command = tree.command(write.at.site);
    let is_plain =
        &*command.name == "set" && write.reach == Reach::Scope && command.arguments.len() == 2;
    let repair = command.arguments.last().filter(|_| is_plain).map(|last| {
        let end = Span::new(write.at.site.file, &last.range).after();
        Repair::new("keeps it in the cache", [Change::new(end, " CACHE INTERNAL \"\"")])
    });
    Diagnostic::error_if(
        is_certain,
        span,
        format!("`{text}` is set for one scope, and read in another"),
    )
    .label(leftover.span, "it is empty here")
    .repair(repair)
}
