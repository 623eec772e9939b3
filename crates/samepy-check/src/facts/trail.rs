//! How each point of a project was reached: through which calls, and under which conditions.

use crate::tree::Site;

/// Conditions further out than this are not considered.
const MAX_FACTS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StepId(usize);

impl StepId {
    pub const START: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// A call, an include, a subdirectory or a loop.
    Enter(Site),
    /// The arm of an `if` that starts at command number `arm`.
    Arm {
        opener: Site,
        arm: usize,
    },
    Fact {
        condition: Site,
        holds: bool,
    },
}

/// One execution of a command.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub site: Site,
    pub step: StepId,
    pub order: usize,
    /// Nothing was seen to run this code, so its context is a guess.
    pub detached: bool,
}

/// Steps as a tree in which each links to the one before. Only steps that lead to a point are kept.
#[derive(Default)]
pub struct Trail {
    steps: Vec<(StepId, Step)>,
    kept: usize,
}

impl Trail {
    pub fn push(&mut self, parent: StepId, step: Step) -> StepId {
        self.steps.push((parent, step));
        StepId(self.steps.len())
    }

    pub fn keep(&mut self, step: StepId) {
        self.kept = self.kept.max(step.0);
    }

    pub fn forget_after(&mut self, step: StepId) {
        self.steps.truncate(self.kept.max(step.0));
    }

    /// Innermost first.
    pub fn steps(&self, from: StepId) -> impl Iterator<Item = Step> {
        let entry = |id: StepId| self.steps.get(id.0.checked_sub(1)?);
        std::iter::successors(entry(from), move |it| entry(it.0)).map(|it| it.1)
    }

    /// The step from which `site` was entered, on the way to `from`.
    pub fn before_entering(&self, from: StepId, site: Site) -> Option<StepId> {
        let entry = |id: StepId| self.steps.get(id.0.checked_sub(1)?);
        let mut outward = std::iter::successors(entry(from), |it| entry(it.0));
        outward.find(|it| matches!(it.1, Step::Enter(entered) if entered == site)).map(|it| it.0)
    }

    pub fn calls(&self, from: StepId) -> impl Iterator<Item = Site> {
        self.steps(from)
            .filter_map(|step| if let Step::Enter(site) = step { Some(site) } else { None })
    }

    /// Whether a condition could have kept `site` from being reached again since it last was.
    pub fn has_condition_since(&self, from: StepId, site: Site) -> bool {
        let mut since =
            self.steps(from).take_while(|step| !matches!(step, Step::Enter(it) if *it == site));
        since.any(|step| matches!(step, Step::Fact { .. }))
    }

    pub fn facts(&self, from: StepId) -> impl Iterator<Item = (Site, bool)> {
        let fact = |step| {
            if let Step::Fact { condition, holds } = step { Some((condition, holds)) } else { None }
        };
        self.steps(from).filter_map(fact).take(MAX_FACTS)
    }
}
