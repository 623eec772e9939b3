//! One search for Python: who runs it, what it asks for, and under which policies.

use samepy_cmake::names::{COMPONENTS, Family, Part};
use samepy_cmake::version::CmakeVersion;

use super::{Point, Text, Word};
use crate::name::Name;
use crate::tree::{Site, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Module {
    Modern,
    Interp,
    Libs,
    /// A package's use of both deprecated modules.
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Searcher {
    /// `package` is where the package's name is written, which may be a call of a wrapper.
    Project {
        package: Option<Span>,
    },
    Samepy,
    Pybind11,
    Package(&'static str),
}

pub struct Search {
    pub at: Point,
    pub family: Family,
    pub module: Module,
    pub by: Searcher,
    pub request: Request,
    /// The suffixes and values of the inputs that the project has set for it.
    pub inputs: Vec<(&'static str, Text)>,
    /// Whether the project has named the interpreter, on every path or from another search.
    pub is_given_executable: bool,
    /// Whether `Python_ADDITIONAL_VERSIONS` has a value that users can change.
    pub has_chosen_versions: bool,
    /// The same, for a variable that gives the version argument.
    pub has_chosen_version: bool,
    /// The families whose executable was in scope before it.
    pub in_sight: Vec<Family>,
    pub policies: Policies,
    pub versions: Versions,
    /// Whether its results stay in scope for the rest of the project.
    pub is_top_scope: bool,
}

impl Search {
    pub fn input(&self, suffix: &str) -> Option<&Text> {
        self.inputs.iter().find(|input| input.0 == suffix).map(|input| &input.1)
    }

    /// Whether the project chooses this input, and does not just pass on another family's.
    pub fn has_setting(&self, suffix: &str) -> bool {
        self.input(suffix).is_some_and(|text| !text.is_from_python())
    }

    /// Where the project names the package.
    pub fn package(&self) -> Option<Span> {
        match self.by {
            Searcher::Project { package } => package,
            _ => None,
        }
    }

    pub fn is_own(&self) -> bool {
        matches!(self.by, Searcher::Project { .. })
    }

    /// Whether it sets the variable, or the plural of it.
    pub fn gives(&self, name: Name) -> bool {
        let is_version = self.family == Family::Legacy && name.part == Part::Any;
        self.family == name.family
            && self
                .request
                .sets(if is_version { Part::Interpreter } else { name.part }, name.suffix())
    }

    /// What to call it in a sentence.
    pub fn label(&self) -> &'static str {
        match (self.by, self.module) {
            (Searcher::Samepy, _) => "samepy_find_python",
            (_, Module::Libs) => "FindPythonLibs",
            _ => crate::name::module(self.family),
        }
    }
}

/// The arguments of `find_package` after the package's name.
#[derive(Clone, Default)]
pub struct Request {
    pub version: Option<Text>,
    pub components: Vec<Word>,
    /// Whether it may ask for components that the model can't see.
    pub is_open: bool,
    pub is_exact: bool,
    pub is_required: bool,
    pub is_global: bool,
    implied: Option<Part>,
}

impl Request {
    pub fn everything() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    pub fn parse(words: &[Word], module: Module) -> Self {
        let mut request = Self::default();
        let mut in_components = false;
        for word in words {
            match word.text.as_str() {
                "REQUIRED" => (request.is_required, in_components) = (true, true),
                "COMPONENTS" | "OPTIONAL_COMPONENTS" => in_components = true,
                "EXACT" => request.is_exact = true,
                "GLOBAL" => request.is_global = true,
                "" | "QUIET" | "MODULE" | "OPTIONAL" | "NO_POLICY_SCOPE" | "BYPASS_PROVIDER"
                | "UNWIND_INCLUDE" => {}
                "CONFIG" | "CONFIGS" | "NAMES" | "HINTS" | "REGISTRY_VIEW" => break,
                text if text.starts_with("NO_") || text.contains("PATH") => break,
                text if text.starts_with(|c: char| c.is_ascii_digit()) => {
                    request.version = Some(text.into())
                }
                // In a template, `@NAME@` stands for anything.
                text if word.text.is_known()
                    && !text.contains('@')
                    && (in_components || COMPONENTS.contains(&text)) =>
                {
                    request.components.push(word.clone())
                }
                _ if in_components => request.is_open = true,
                text => request.version = request.version.or(Some(text.into())),
            }
        }
        request.implied = match module {
            Module::Libs => Some(Part::Development),
            Module::Modern if !request.components.is_empty() => None,
            _ => Some(Part::Interpreter),
        };
        // An unknown word with no list of components after it may hold one.
        let is_vague = request.components.is_empty()
            && request.version.as_ref().is_some_and(Text::is_anything);
        let is_misspelt =
            request.components.iter().any(|word| !COMPONENTS.contains(&word.text.as_str()));
        request.is_open = module == Module::Modern && (request.is_open || is_vague || is_misspelt);
        request
    }

    pub fn has(&self, component: &str) -> bool {
        self.components.iter().any(|word| word.text == component)
    }

    /// Whether it is known to ask for this.
    pub fn names(&self, part: Part) -> bool {
        let has_development =
            || self.components.iter().any(|word| word.text.starts_with("Development"));
        self.implied == Some(part)
            || match part {
                Part::Any => true,
                Part::Interpreter => self.has("Interpreter") || self.has("NumPy"),
                Part::Development => has_development() || self.has("NumPy"),
                Part::NumPy => self.has("NumPy"),
            }
    }

    /// Whether it may ask for this.
    pub fn asks_for(&self, part: Part) -> bool {
        self.is_open || self.names(part)
    }

    /// Whether it may set this result, which belongs to `part`.
    pub fn sets(&self, part: Part, suffix: &str) -> bool {
        self.asks_for(part) && (suffix != "Development_FOUND" || self.lone_development().is_none())
    }

    /// The one part of `Development` that it asks for, which leaves `Development_FOUND` false.
    pub fn lone_development(&self) -> Option<&'static str> {
        let parts = ["Development.Module", "Development.Embed"];
        let [module, embed] = parts.map(|it| self.has(it));
        (module != embed && !self.is_open && !self.has("Development"))
            .then_some(parts[usize::from(embed)])
    }

    pub fn wants_python2(&self) -> bool {
        self.version.as_ref().is_some_and(|version| version.starts_with('2'))
    }
}

/// CMake versions from `from` up to, and without, `before`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    pub from: CmakeVersion,
    pub before: CmakeVersion,
}

impl Versions {
    pub const ALL: Self =
        Self { from: CmakeVersion::new(0, 0), before: CmakeVersion::new(u32::MAX, 0) };

    /// Whether any of them has FindPython.
    pub fn has_find_python(self) -> bool {
        self.before > crate::FIND_PYTHON_SINCE
    }

    pub fn within(self, other: Self) -> Option<Self> {
        let both = Self { from: self.from.max(other.from), before: self.before.min(other.before) };
        (both.from < both.before).then_some(both)
    }

    pub fn hull(self, other: Self) -> Self {
        Self { from: self.from.min(other.from), before: self.before.max(other.before) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Policies {
    /// CMP0094: the first Python on the search path wins, and not the newest.
    pub prefers_location: bool,
    /// CMP0148: the deprecated modules are gone.
    pub removes_legacy: bool,
    /// The command that chose the policy version, if that version is known.
    pub chosen_at: Option<Site>,
}

impl Policies {
    pub const CMP0094: CmakeVersion = CmakeVersion::new(3, 15);
    pub const CMP0148: CmakeVersion = CmakeVersion::new(3, 27);

    pub fn of(version: Option<CmakeVersion>, site: Site) -> Self {
        Self {
            prefers_location: version.is_none_or(|it| it >= Self::CMP0094),
            removes_legacy: version.is_some_and(|it| it >= Self::CMP0148),
            chosen_at: version.map(|_| site),
        }
    }

    pub fn introduced(policy: &str) -> Option<CmakeVersion> {
        match policy {
            "CMP0094" => Some(Self::CMP0094),
            "CMP0148" => Some(Self::CMP0148),
            _ => None,
        }
    }

    pub fn set(&mut self, policy: &str, is_new: bool) {
        match policy {
            // Whoever sets it to OLD wants the newest Python, so there is nothing to say either way.
            "CMP0094" => self.prefers_location = true,
            "CMP0148" => self.removes_legacy = is_new,
            _ => {}
        }
    }
}
