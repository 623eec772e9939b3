//! Which Python each claim of a case is about, and all else that the rules consult.

use std::cell::RefCell;
use std::collections::HashSet;

use samepy_cmake::names;
use samepy_python::recognise::{Owner, Part, layout, path};
use samepy_report::Finding;

use super::build::Build;
use super::goal;
use super::group::{self, Group};
use crate::claim::{Claim, Consumer, Given};
use crate::evidence::{Built, Case, Kind, PIN};
use crate::machine::{Access, Machine, Python};
use crate::read::binary::{Module, modules_among};
use crate::wanted::Wanted;

/// A claim, and the Python that it turned out to be about.
pub struct Use<'a> {
    pub claim: &'a Claim,
    pub python: Python,
    /// What is at that path now, if it is no longer what the build recorded.
    pub now: Option<Box<Python>>,
    /// Whether it is a choice of Python, as a search's result is, and does not merely follow from one.
    pub is_choice: bool,
}

/// A variable that the user passed, and the Python that it points at.
pub struct Ask<'a> {
    pub given: &'a Given,
    pub python: Python,
}

pub struct Trial<'a> {
    pub case: &'a Case,
    pub machine: &'a Machine<'a>,
    pub wanted: Option<&'a Wanted>,
    pub uses: &'a [Use<'a>],
    pub asks: Vec<Ask<'a>>,
    pub groups: Vec<Group<'a>>,
    /// The Python that the whole build should use.
    pub goal: Python,
    /// The pin's Python or the first search's, which targets are held against.
    pub searched: Option<Python>,
    /// One for each of the case's directories.
    pub builds: Vec<Build<'a>>,
    /// What a rule could not judge.
    pub unseen: RefCell<Vec<String>>,
}

pub fn uses<'a>(case: &'a Case, machine: &Machine) -> Vec<Use<'a>> {
    let is_compiled_in = |it: &Claim| {
        matches!(it.consumer, Consumer::Target(_))
            && matches!(it.part, Part::Headers | Part::Library)
    };
    let has_compiled_in = case.claims.iter().any(is_compiled_in);
    let claims = case.claims.iter().filter(|claim| !is_idle(claim, case, has_compiled_in));
    claims.filter_map(|claim| resolve(claim, case, machine)).collect()
}

/// An entry of the project's own does harm only through a target or a command, and those are judged.
/// With no pin it still counts where it may stand for "the" Python, as a plain `python3` does.
fn is_idle(claim: &Claim, case: &Case, has_compiled_in: bool) -> bool {
    let Consumer::Entry(name) = &claim.consumer else { return false };
    if case.directories.first().is_none_or(|top| !top.generated.targets.unread.is_empty()) {
        return false;
    }
    case.circumstances.is_pinned
        || match claim.part {
            Part::Dependency => true,
            Part::Headers | Part::Library | Part::Suffix => has_compiled_in,
            Part::Interpreter => {
                !matches!(
                    path::file_name(&claim.value),
                    "python" | "python3" | "python.exe" | "python3.exe"
                ) && names::lookup(name).is_none()
                    && case.first_search().is_some()
            }
            Part::Package(_) | Part::Tool(_) => false,
        }
}

/// Under a pin, the files that a search or a binding library keeps are judged where a target gets them.
fn is_choice(claim: &Claim, case: &Case) -> bool {
    match &claim.consumer {
        _ if case.directories.is_empty() => true,
        consumer if consumer.is_made() => false,
        _ if !case.circumstances.is_pinned => true,
        Consumer::Search(_) | Consumer::Line(_) => claim.part == Part::Interpreter,
        consumer => *consumer == PIN && claim.part == Part::Interpreter,
    }
}

fn resolve<'a>(claim: &'a Claim, case: &Case, machine: &Machine) -> Option<Use<'a>> {
    // What the build makes for itself, such as a venv, may not be there yet.
    let may_come = case.holds(&claim.value) || matches!(claim.consumer, Consumer::Step(_));
    if may_come && machine.lacks(&claim.value) {
        return None;
    }
    let is_choice = is_choice(claim, case);
    let found = machine.identify(&claim.part, &claim.value);
    let base = match (&claim.stated_base, machine.access) {
        (Some(base), Access::Text) => {
            layout::certain_base(&Part::Headers, &format!("{base}/include")).map(str::to_owned)
        }
        (base, _) => {
            base.as_ref().and_then(|base| Owner::in_prefix(base.as_ref(), claim.stated).base)
        }
    };
    let stated = Owner { abi: claim.stated, base, ..Owner::default() };
    if stated.same_installation(&found) {
        let mut python = found;
        python.learn(&stated);
        return Some(Use { claim, python, now: None, is_choice });
    }
    let environment =
        found.environment.clone().filter(|_| found.is_venv() || stated.base.is_none());
    let executable = (claim.part == Part::Interpreter).then(|| claim.value.clone());
    let python = Owner { executable, environment, ..stated }.into();
    Some(Use {
        claim,
        python,
        now: (machine.access != Access::Text).then(|| Box::new(found)),
        is_choice,
    })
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
    asks.sort_by_key(|ask| {
        (ask.given.meaning != "EXECUTABLE", ask.given.meaning != "ROOT_DIR", !ask.given.is_certain)
    });
    asks
}

impl<'a> Trial<'a> {
    pub fn new(
        case: &'a Case,
        machine: &'a Machine<'a>,
        wanted: Option<&'a Wanted>,
        uses: &'a [Use<'a>],
    ) -> Self {
        let asks = asks(case, machine);
        let groups = group::by_installation(uses, case.circumstances.is_cross);
        let goal = goal::of(wanted, &asks, &groups, machine, case);
        let group = groups.iter().find(|group| !group.is_target && !group.python.abi.is_python2());
        let searched = group.or(groups.first()).map(Group::interpreter);
        let python = searched.clone().unwrap_or_default();
        let builds = case
            .directories
            .iter()
            .map(|it| Build::new(it, machine, &python, case.target.as_ref()))
            .collect();
        Self {
            case,
            machine,
            wanted,
            uses,
            asks,
            groups,
            goal,
            searched,
            builds,
            unseen: RefCell::default(),
        }
    }

    /// In a cross build, the uses that are not the target's.
    pub fn host_uses(&self) -> Vec<&'a Use<'a>> {
        let groups = self.groups.iter().filter(|group| !group.is_target);
        groups.flat_map(|group| group.uses.iter().copied()).collect()
    }

    /// The interpreters that were chosen.
    pub fn interpreters(&self) -> impl Iterator<Item = &'a Use<'a>> + use<'a> {
        self.uses.iter().filter(|it| it.is_choice && it.claim.part == Part::Interpreter)
    }

    /// The Python that `--python` names, if it can be compared with this case's by its paths.
    pub fn named(&self) -> Option<&Python> {
        self.wanted?.named().filter(|_| self.machine.access != Access::Text)
    }

    pub fn suits_wanted(&self, python: &Python) -> bool {
        self.wanted.is_none_or(|wanted| wanted.accepts_abi(python.abi))
            && self.named().is_none_or(|named| named.same_installation(python))
    }

    /// In a log, a finding points at the first line that it is about.
    pub fn placed(&self, finding: Finding, about: &[&Use]) -> Finding {
        let place = about.first().filter(|_| self.case.kind == Kind::Log);
        Finding { place: place.map(|it| it.claim.place.clone()), ..finding }
    }

    /// The directory that a claim is from.
    pub fn build_of(&self, claim: &Claim) -> Option<&Build<'a>> {
        self.builds.iter().find(|build| build.directory.sub_build == claim.sub_build)
    }

    /// The faults of the modules that the next build will leave as they are.
    pub fn module_faults(&self, check: impl Fn(&Module) -> Vec<Finding>) -> Vec<Finding> {
        let modules = modules_among(self.case.modules.iter().map(|it| &it.module));
        let files: HashSet<_> = modules.iter().map(|module| module.file()).collect();
        self.built_faults(|built, _| match files.contains(built.module.file()) {
            true => check(&built.module),
            false => Vec::new(),
        })
    }

    /// The same for every binary that may be a module, with the directory that it lies in.
    pub fn built_faults(&self, check: impl Fn(&Built, &Build) -> Vec<Finding>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (index, build) in self.builds.iter().enumerate() {
            let own = self
                .case
                .modules
                .iter()
                .filter(|it| it.directory == index && !build.is_leftover(it));
            let mut faulty: Vec<_> = own.map(|it| (it.path.as_path(), check(it, build))).collect();
            faulty.retain(|(_, faults)| !faults.is_empty());
            findings.extend(build.keep_current(faulty));
        }
        findings
    }
}
