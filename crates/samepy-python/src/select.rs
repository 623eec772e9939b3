//! Which Python: the documented order, with a record of every candidate.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::locate::{self, Candidate, conda, path, project, venv, version_file};
use crate::{Build, Error, Found, Host, Interpreter, Origin, Request, files};

/// Something that the user asked for.
#[derive(Clone, Debug)]
pub struct Wish {
    pub origin: Origin,
    pub request: Request,
    /// It chooses when it can and nothing else does, and is never an error.
    pub optional: bool,
}

impl Wish {
    pub fn new(origin: Origin, request: Request) -> Self {
        Self { origin, request, optional: false }
    }

    fn describe(&self) -> String {
        format!("{} ({})", self.origin, self.request)
    }

    fn blame(&self, error: Error) -> Error {
        let origin = match &self.origin {
            Origin::Flag => return error,
            Origin::VersionFile(file) | Origin::Setting(file) => file.display().to_string(),
            Origin::BuildDirectory => {
                "this build directory's Python is unusable (choose another with --python)"
                    .to_owned()
            }
            other => other.to_string(),
        };
        Error::Asked { origin, error: Box::new(error) }
    }
}

/// The Python that a build directory had.
#[derive(Clone, Debug)]
pub enum Previous {
    InUse(PathBuf),
    /// The same, in a directory that plain CMake has configured.
    Unpinned(PathBuf),
    /// The directory is starting afresh, so this beats only PATH.
    Discarded(PathBuf),
}

#[derive(Clone, Debug, Default)]
pub struct Question {
    /// All of them must hold.
    pub wishes: Vec<Wish>,
    pub previous: Option<Previous>,
    /// The source folder.
    pub project: PathBuf,
    pub ignore_active: bool,
    /// Tried after the active environment and the project's files, and before PATH.
    pub roots: Vec<Wish>,
    /// When nothing names a Python, an installed one that meets this beats PATH.
    pub prefers: Option<Build>,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Chosen,
    /// It works, and is not what was asked for.
    Unsuitable {
        python: String,
        wanted: String,
    },
    Broken(Error),
    /// Something before it won, so it was not started.
    Outranked,
}

#[derive(Clone, Debug)]
pub struct Considered {
    pub origin: Origin,
    pub subject: String,
    pub verdict: Verdict,
}

#[derive(Debug)]
pub struct Selection {
    pub result: Result<Found, Error>,
    pub considered: Vec<Considered>,
    pub warnings: Vec<String>,
}

pub fn select(host: &Host, question: &Question) -> Selection {
    let supported = project::supported(&question.project);
    let mut selector =
        Selector { host, question, supported, considered: Vec::new(), tried: HashSet::new() };
    let result = selector.choose();
    let mut warnings = Vec::new();
    for considered in &selector.considered {
        if let (
            Ok(_),
            Verdict::Broken(error @ (Error::TimedOut { .. } | Error::BrokenVenv { .. })),
        ) = (&result, &considered.verdict)
        {
            warnings.push(format!("passed over {}: {error}", considered.subject));
        }
    }
    if let Ok(found) = &result {
        warnings.extend(host.hazards(&found.python).iter().map(ToString::to_string));
        warnings.extend(selector.doubts(found));
    }
    Selection { result, considered: selector.considered, warnings }
}

struct Selector<'a> {
    host: &'a Host,
    question: &'a Question,
    /// The project's `requires-python`.
    supported: Option<Build>,
    considered: Vec<Considered>,
    tried: HashSet<(PathBuf, PathBuf)>,
}

impl Selector<'_> {
    fn choose(&mut self) -> Result<Found, Error> {
        let (optional, required): (Vec<_>, Vec<_>) =
            self.question.wishes.iter().cloned().partition(|wish| wish.optional);
        let mut ladder = optional;
        ladder.extend(self.ladder());
        if !required.is_empty() {
            let found = self.grant(&required, &ladder);
            self.outrank(&ladder);
            return found;
        }
        for (place, wish) in ladder.iter().enumerate() {
            let rest = &ladder[place + 1..];
            match self.grant(std::slice::from_ref(wish), rest) {
                Err(_) if wish.optional => {}
                Ok(found) if self.is_unnamed(wish) && !self.is_supported(&found) => {}
                result => {
                    let result = result.map(|found| self.own_venv_of(found));
                    self.outrank(rest);
                    return result;
                }
            }
        }
        let wish = |build| [Wish::new(Origin::Path, Request::Build(build))];
        let preferred =
            self.question.prefers.clone().and_then(|build| self.search(&wish(build), &[]));
        let supported = preferred.or_else(|| {
            let found = self.search(&wish(self.supported.clone()?), &[])?;
            let passed_one =
                self.considered.iter().any(|it| matches!(it.verdict, Verdict::Unsuitable { .. }));
            Some(if passed_one { Found { origin: Origin::RequiresPython, ..found } } else { found })
        });
        self.tried.clear();
        supported.or_else(|| self.first_of(path::defaults(self.host), &[])).ok_or(Error::NoneOnPath)
    }

    /// conda's `base` is active by default, and a discarded Python is only a habit.
    fn is_unnamed(&self, wish: &Wish) -> bool {
        match (&wish.origin, &wish.request) {
            (Origin::ActiveConda, Request::Path(prefix)) => conda::is_base(self.host, prefix),
            (origin, _) => *origin == Origin::BuildDirectory && wish.optional,
        }
    }

    /// If it is not, the record of its choice is taken back.
    fn is_supported(&mut self, found: &Found) -> bool {
        let unmet = self.supported.as_ref().filter(|range| !range.accepts(&found.python));
        if let (Some(range), Some(last)) = (unmet, self.considered.last_mut()) {
            last.verdict =
                Verdict::Unsuitable { python: found.python.name(), wanted: range.text.clone() };
        }
        unmet.is_none()
    }

    /// uv takes UV_PYTHON for the Python that the project's environment must be made from.
    fn own_venv_of(&self, found: Found) -> Found {
        let own =
            || self.host.probe(&project::environment(self.host, &self.question.project)?.path).ok();
        let is_base = found.origin == Origin::UvVariable && !found.python.is_venv();
        let own = is_base.then(own).flatten().filter(|own| own.same_installation(&found.python));
        Found { python: own.unwrap_or(found.python), ..found }
    }

    /// What speaks against a Python that has been chosen all the same.
    fn doubts(&self, Found { origin, python }: &Found) -> Vec<String> {
        let (host, source) = (self.host, &self.question.project);
        let mut doubts = Vec::new();
        if let Some(range) = self.supported.as_ref().filter(|range| !range.accepts(python)) {
            doubts.push(format!(
                "{python} does not meet the project's {}; choose another with --python",
                range.text
            ));
        }
        let is_other = |prefix: &PathBuf| !files::same(prefix, &python.prefix);
        let keeps = |what: &str, other: String| {
            format!(
                "{what} is {other}, but this build directory keeps the Python that it has; to switch, pass --python {other}"
            )
        };
        let active = self
            .active()
            .filter(|it| !conda::is_base(host, it) && conda::of_recipe(host).is_none());
        let is_takeover = matches!(self.question.previous, Some(Previous::Unpinned(_)));
        match (origin, active) {
            (Origin::BuildDirectory, Some(active)) if is_other(&active) => {
                doubts.push(keeps("the active environment", active.display().to_string()));
            }
            (Origin::BuildDirectory, None) if is_takeover => {
                let afresh =
                    select(host, &Question { project: source.clone(), ..Question::default() });
                let own = afresh
                    .result
                    .ok()
                    .filter(|it| !matches!(it.origin, Origin::Path | Origin::ActiveConda));
                let own = own.filter(|it| is_other(&it.python.prefix));
                doubts.extend(own.map(|it| {
                    keeps("the project's Python", it.python.executable.display().to_string())
                }));
            }
            (Origin::ActiveVenv | Origin::ActiveConda, _) => {
                let unmet = project::wish(host, source)
                    .filter(|it| it.request.accepts(python) == Some(false));
                doubts.extend(unmet.map(|it| {
                    format!(
                        "the active environment has {}, and {} asks for {}",
                        python.name(),
                        it.origin,
                        it.request
                    )
                }));
            }
            _ => {}
        }
        doubts
    }

    fn active(&self) -> Option<PathBuf> {
        self.host.path_var("VIRTUAL_ENV").or_else(|| conda::active(self.host))
    }

    /// What stands between the command line and PATH, in order.
    fn ladder(&self) -> Vec<Wish> {
        let (host, question) = (self.host, self.question);
        let at = |origin: Origin, path: Option<PathBuf>| {
            path.map(|path| Wish::new(origin, Request::Path(path)))
        };
        let written = |origin: Origin| {
            let text = host.text_var(&origin.to_string())?;
            let request = Request::parse(&text, host);
            let unusable = |error: Error| Request::Unusable { text, reason: error.to_string() };
            Some(Wish::new(origin, request.unwrap_or_else(unusable)))
        };
        let (in_use, discarded) = match question.previous.clone() {
            Some(Previous::InUse(path) | Previous::Unpinned(path)) => (Some(path), None),
            Some(Previous::Discarded(path)) => (None, Some(path)),
            None => (None, None),
        };
        let conda = conda::active(host).filter(|_| !question.ignore_active);
        let is_base = conda.as_ref().is_some_and(|prefix| conda::is_base(host, prefix));
        let ladder = [
            written(Origin::EnvironmentVariable),
            at(Origin::BuildDirectory, in_use),
            at(
                Origin::ActiveVenv,
                host.path_var("VIRTUAL_ENV").filter(|_| !question.ignore_active),
            ),
            // In a cross build, the package's Python may not run here.
            at(Origin::Recipe, conda::of_recipe(host)).map(|wish| Wish { optional: true, ..wish }),
            at(Origin::ActiveConda, conda.clone().filter(|_| !is_base)),
            written(Origin::UvVariable),
            project::wish(host, &question.project),
            project::environment(host, &question.project)
                .map(|it| Wish::new(it.origin, Request::Path(it.path))),
        ];
        let last = [
            at(Origin::BuildDirectory, discarded).map(|wish| Wish { optional: true, ..wish }),
            at(Origin::ActiveConda, conda.filter(|_| is_base)),
        ];
        let named = version_file::wishes(host, &question.project).into_iter();
        let middle = named.chain(question.roots.iter().cloned());
        ladder.into_iter().flatten().chain(middle).chain(last.into_iter().flatten()).collect()
    }

    /// The Python that meets all of `wishes`. Where they leave a choice, `preferences` are tried first.
    fn grant(&mut self, wishes: &[Wish], preferences: &[Wish]) -> Result<Found, Error> {
        let mut named: Option<(&Wish, Interpreter)> = None;
        for wish in wishes {
            let Some(python) = self.resolve(wish, wishes.len() == 1).transpose() else { continue };
            let python = python
                .inspect_err(|error| self.note(wish, Verdict::Broken(error.clone())))
                .map_err(|error| wish.blame(error))?;
            match &named {
                Some((first, chosen)) if !chosen.same_environment(&python) => {
                    return Err(contradiction(first, wish, chosen));
                }
                Some(_) => {}
                None => named = Some((wish, python)),
            }
        }
        if let Some((wish, python)) = named {
            if let Some(other) = first_unmet(wishes, &python) {
                return Err(contradiction(wish, other, &python));
            }
            self.note(wish, Verdict::Chosen);
            return Ok(Found { origin: wish.origin.clone(), python });
        }

        let first = wishes.first().ok_or(Error::NoneOnPath)?;
        if let Some(found) = self.search(wishes, preferences) {
            return Ok(Found { origin: first.origin.clone(), python: found.python });
        }
        if wishes.len() == 1 {
            return Err(first.blame(Error::NoMatch(first.request.to_string())));
        }
        let alone = self.grant(&wishes[..1], preferences)?.python;
        Err(contradiction(first, first_unmet(wishes, &alone).unwrap_or(first), &alone))
    }

    /// The one environment that a wish names; `None` for a wish that several could meet.
    fn resolve(&mut self, wish: &Wish, alone: bool) -> Result<Option<Interpreter>, Error> {
        match &wish.request {
            Request::Path(path) => self.host.probe(path).map(Some),
            Request::Root(root) if alone => self.host.probe(root).map(Some),
            Request::Active => match self.active() {
                Some(prefix) => self.host.probe(&prefix).map(Some),
                None if alone => Err(Error::NoActiveEnvironment),
                None => Ok(None),
            },
            Request::Unusable { reason, .. } => Err(Error::Unusable(reason.clone())),
            Request::Name(name) => {
                // An environment named `test` is meant sooner than the command of that name.
                let environment = || locate::named(self.host, name);
                let command = || Some(path::named(self.host, &[name]).into_iter().next()?.path);
                let first = if path::is_python_name(name) {
                    command().or_else(environment)
                } else {
                    environment().or_else(command)
                };
                let by_version = |this: &mut Self| {
                    this.search(
                        &[Wish::new(wish.origin.clone(), Request::Build(Build::parse(name)?))],
                        &[],
                    )
                };
                match first.map(|path| self.host.probe(&path)) {
                    Some(Ok(python)) => Ok(Some(python)),
                    Some(Err(error @ (Error::TimedOut { .. } | Error::TooOld(_)))) => Err(error),
                    // The shim of a version that is not selected fails, although the version is installed.
                    Some(Err(error)) => {
                        by_version(self).map(|found| Some(found.python)).ok_or(error)
                    }
                    None => by_version(self)
                        .map(|found| Some(found.python))
                        .ok_or_else(|| Error::NoMatch(name.clone())),
                }
            }
            _ => Ok(None),
        }
    }

    fn search(&mut self, wishes: &[Wish], preferences: &[Wish]) -> Option<Found> {
        self.tried.clear();
        let is_from_file = |wish: &Wish| matches!(wish.origin, Origin::VersionFile(_));
        let mut likely = Vec::new();
        for wish in wishes.iter().chain(preferences) {
            match &wish.request {
                Request::Path(path) | Request::Root(path) => {
                    likely.extend(Candidate::all(wish.origin.clone(), [path.clone()]))
                }
                Request::Build(_) if is_from_file(wish) && wishes.iter().all(is_from_file) => {
                    likely.extend(locate::as_uv_would(self.host))
                }
                Request::Build(build) if is_from_file(wish) => {
                    let prefix = locate::named(self.host, &build.text);
                    likely.extend(Candidate::all(wish.origin.clone(), prefix))
                }
                _ => {}
            }
        }
        likely.extend(path::defaults(self.host));
        for wish in wishes {
            if let Request::Headers(file) | Request::Library(file) = &wish.request {
                let prefixes = file.ancestors().skip(1).take(4).filter(|it| venv::holds_python(it));
                likely.extend(Candidate::all(wish.origin.clone(), prefixes.map(PathBuf::from)));
            }
        }
        self.first_of(likely, wishes).or_else(|| {
            let mut everything =
                locate::survey(self.host, &self.question.project, &self.tried).into_iter();
            everything.find_map(|(candidate, python)| self.judge(candidate, python, wishes))
        })
    }

    fn first_of(&mut self, candidates: Vec<Candidate>, wishes: &[Wish]) -> Option<Found> {
        candidates.into_iter().find_map(|candidate| {
            let python = self
                .tried
                .insert(candidate.identity())
                .then(|| self.host.probe(&candidate.path))?;
            self.judge(candidate, python, wishes)
        })
    }

    fn judge(
        &mut self,
        candidate: Candidate,
        python: Result<Interpreter, Error>,
        wishes: &[Wish],
    ) -> Option<Found> {
        let (verdict, chosen) = match python {
            Err(error) => (Verdict::Broken(error), None),
            Ok(python) => match first_unmet(wishes, &python) {
                Some(wish) => (
                    Verdict::Unsuitable { python: python.name(), wanted: wish.request.to_string() },
                    None,
                ),
                None => (Verdict::Chosen, Some(python)),
            },
        };
        let Candidate { origin, path } = candidate;
        self.considered.push(Considered {
            origin: origin.clone(),
            subject: path.display().to_string(),
            verdict,
        });
        chosen.map(|python| Found { origin, python })
    }

    fn note(&mut self, wish: &Wish, verdict: Verdict) {
        self.considered.push(Considered {
            origin: wish.origin.clone(),
            subject: wish.request.to_string(),
            verdict,
        });
    }

    fn outrank(&mut self, wishes: &[Wish]) {
        let on_path = path::defaults(self.host)
            .into_iter()
            .take(1)
            .map(|first| Wish::new(first.origin, Request::Path(first.path)));
        for wish in wishes.iter().cloned().chain(on_path) {
            if !self.considered.iter().any(|considered| considered.origin == wish.origin) {
                self.note(&wish, Verdict::Outranked);
            }
        }
    }
}

fn first_unmet<'a>(wishes: &'a [Wish], python: &Interpreter) -> Option<&'a Wish> {
    wishes.iter().find(|wish| wish.request.accepts(python) == Some(false))
}

fn contradiction(first: &Wish, second: &Wish, python: &Interpreter) -> Error {
    Error::Contradiction {
        first: first.describe(),
        second: second.describe(),
        python: python.to_string(),
    }
}
