//! From claims to findings: which installations a case uses, which it should, and why they differ.

mod cause;
mod choice;
mod environment;
mod fix;
mod group;
mod ignored;
mod missing;
mod packages;
mod shell;
mod stale;
mod targets;

use samepy_python::recognise::{Owner, Part, Tag, layout, path};
use samepy_report::{Finding, Severity};

use crate::claim::{Case, Claim, Given};
use crate::machine::{Access, Machine, Python};
use crate::verdict::Home;
use crate::wanted::Wanted;
use crate::{Kind, Report, Row, rules};
use group::Group;

/// A claim, and the Python that it turned out to be about.
struct Use<'a> {
    claim: &'a Claim,
    python: Python,
    /// What is at that path now, if it is no longer what the build recorded.
    now: Option<Python>,
}

/// A variable that the user passed, and the Python that it points at.
struct Ask<'a> {
    given: &'a Given,
    python: Python,
}

/// All that the rules consult.
struct Trial<'a> {
    case: &'a Case,
    machine: &'a Machine<'a>,
    wanted: Option<&'a Wanted>,
    uses: &'a [Use<'a>],
    asks: Vec<Ask<'a>>,
    groups: Vec<Group<'a>>,
    rows: Vec<Row>,
    /// The Python that the whole build should use.
    goal: Python,
}

pub fn judge(mut case: Case, machine: &Machine, wanted: Option<&Wanted>) -> Report {
    let mut own = std::mem::take(&mut case.findings);
    let uses = case.claims.iter().filter_map(|claim| resolve(claim, &case, machine)).collect();
    let uses = targets::without_idle_entries(uses, &case);
    let asks = asks(&case, machine);
    let groups = group::by_installation(&uses, case.circumstances.is_cross);
    let rows = groups.iter().map(Group::row).collect();
    let goal = choice::goal(wanted, &asks, &groups, machine, &case);
    let trial = Trial { case: &case, machine, wanted, uses: &uses, asks, groups, rows, goal };

    let mut findings = stale::check(&trial);
    findings.extend(packages::check(&trial));
    let (mut mixes, mut others): (Vec<_>, Vec<_>) =
        targets::check(&trial).into_iter().partition(|it| it.rule == rules::MIXED);
    // Against a Python that has changed or gone, every target would look foreign.
    mixes.retain(|_| {
        !findings.iter().any(|it| it.rule == rules::STALE && it.severity == Severity::Error)
    });
    others.retain(|finding| own.iter().all(|it| it.rule != finding.rule));
    findings.extend(choice::check(&trial, mixes));
    findings.extend(others);
    // A built module repeats the fault of its target.
    let has_mix = findings.iter().any(|it| it.rule == rules::MIXED && it.fails());
    own.retain(|finding| finding.rule != rules::MIXED || !has_mix);
    findings.extend(environment::check(&trial));
    findings.extend(own.into_iter().map(|finding| missing::explain(&trial, finding)));
    findings.extend(installed(&trial));
    shell::check(&trial, &mut findings);
    if findings.iter().any(Finding::fails) {
        findings.extend(trial.note_on_moving());
    } else if let Some(failure) = case.failure {
        let message = format!("{failure}, and nothing shows that Python is the cause");
        findings.push(
            Finding::new(rules::FAILED, Severity::Note, message)
                .help("look for the first error in its output"),
        );
    }
    let python = targets::searched_python(&trial)
        .map(|it| it.owner)
        .filter(|_| !case.circumstances.is_cross);
    let pythons = trial.rows;
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    Report {
        pythons,
        unseen: case.unseen,
        failure: case.failure,
        findings,
        python,
        ..Report::new(&case.subject, case.kind)
    }
}

/// Where a log shows modules and packages going.
fn installed(trial: &Trial) -> Vec<Finding> {
    let installed = &trial.case.installed;
    let holds_one = |python: &&Python| {
        python.environment.as_ref().is_some_and(|prefix| {
            installed.iter().any(|it| path::is_inside(&it.destination, prefix))
        })
    };
    // A log of `cmake --install` alone has no search, but its modules have tags.
    let tagged = || {
        installed.iter().find_map(|it| {
            Some(Tag::split(path::file_name(&it.file))?.1.abi()).filter(|abi| abi.version.is_some())
        })
    };
    let searched = || {
        targets::searched_python(trial)
            .or_else(|| Some(Owner { abi: tagged()?, ..Owner::default() }.into()))
    };
    let python = trial.wanted.and_then(Wanted::named).filter(holds_one).cloned().or_else(searched);
    let python = python.filter(|_| !installed.is_empty() && !trial.case.circumstances.is_cross);
    python.map(|python| Home::of(&python, false).judge(installed, None)).unwrap_or_default()
}

fn resolve<'a>(claim: &'a Claim, case: &Case, machine: &Machine) -> Option<Use<'a>> {
    // A venv that the build makes for itself may not be there yet.
    if case.holds(&claim.value) && machine.lacks(&claim.value) {
        return None;
    }
    let found = machine.identify(&claim.part, &claim.value);
    let base = match (&claim.stated_base, machine.access) {
        (Some(base), Access::Text) => {
            layout::certain_base(&Part::Headers, &format!("{base}/include")).map(str::to_owned)
        }
        (base, _) => base.as_deref().map(|base| machine.real(base)),
    };
    let stated = Owner { abi: claim.stated, base, ..Owner::default() };
    if stated.same_installation(&found) {
        let mut python = found;
        python.learn(&stated);
        return Some(Use { claim, python, now: None });
    }
    let environment =
        found.environment.clone().filter(|_| found.is_venv() || stated.base.is_none());
    let executable = (claim.part == Part::Interpreter).then(|| claim.value.clone());
    let python = Owner { executable, environment, ..stated }.into();
    Some(Use { claim, python, now: Some(found).filter(|_| machine.access != Access::Text) })
}

fn asks<'a>(case: &'a Case, machine: &Machine) -> Vec<Ask<'a>> {
    let ask = |given: &'a Given| {
        let python = match given.part() {
            _ if given.value.is_empty() => return None,
            Some(Part::Interpreter) if !given.value.contains('/') => machine
                .on_path(&given.value)
                .unwrap_or_else(|| machine.identify(&Part::Interpreter, &given.value)),
            Some(Part::Interpreter) if !path::is_absolute(&given.value) => {
                machine.relative(&given.value)?
            }
            Some(part) => machine.identify(&part, &given.value),
            None if given.meaning == "ROOT_DIR" => machine.identify_root(&given.value),
            None => return None,
        };
        Some(Ask { given, python })
    };
    let mut asks: Vec<_> = case.given.iter().filter_map(ask).collect();
    // An interpreter says most about what the user means.
    asks.sort_by_key(|ask| (ask.given.meaning != "EXECUTABLE", ask.given.meaning != "ROOT_DIR"));
    asks
}

impl<'a> Trial<'a> {
    /// In a cross build, those that are not the target's.
    fn host_uses(&self) -> Vec<&'a Use<'a>> {
        self.groups
            .iter()
            .filter(|group| !group.is_target)
            .flat_map(|group| group.uses.iter().copied())
            .collect()
    }

    fn interpreters(&self) -> impl Iterator<Item = &'a Use<'a>> + use<'a> {
        self.uses.iter().filter(|it| it.claim.part == Part::Interpreter)
    }

    /// The Python that `--python` names, if it can be compared with this case's by its paths.
    fn named(&self) -> Option<&Python> {
        self.wanted?.named().filter(|_| self.machine.access != Access::Text)
    }

    fn suits_wanted(&self, python: &Python) -> bool {
        self.wanted.is_none_or(|wanted| wanted.accepts_abi(python.abi))
            && self.named().is_none_or(|named| named.same_installation(python))
    }

    /// In a log, it points at the first line that it is about.
    fn finding(
        &self,
        rule: &'static str,
        severity: Severity,
        message: String,
        about: &[&Use],
    ) -> Finding {
        let place =
            about.first().filter(|_| self.case.kind == Kind::Log).map(|it| it.claim.place.clone());
        Finding { place, ..Finding::new(rule, severity, message) }
    }
}

fn explained(finding: Finding, causes: &[String], fix: &str) -> Finding {
    crate::report::explained(finding, causes, Some(fix))
}
