//! What a project asks for, which `samepy init` repeats in its advice.

use samepy_cmake::names::COMPONENTS;
use samepy_cmake::version::CmakeVersion;

use super::{Module, Project, Search};

#[derive(Debug, Default)]
pub struct Survey {
    pub minimum_cmake: Option<CmakeVersion>,
    /// The arguments of one search that stands for all of the project's; empty if it has none.
    pub arguments: Vec<String>,
}

impl Project<'_> {
    pub fn survey(&self) -> Survey {
        let own = self.live_searches().filter(|it| self.is_in_own_code(it));
        let searches: Vec<_> = own.filter(|it| !it.request.wants_python2()).collect();
        let is_required = searches.iter().any(|it| it.request.is_required);
        let versions = searches.iter().filter_map(|search| {
            let text = search.request.version.as_ref().filter(|it| it.is_known())?;
            let least = CmakeVersion::parse(text.split("...").next()?)?;
            Some((least, text.to_string(), search.request.is_exact))
        });
        let mut arguments = Vec::new();
        if let Some((_, version, is_exact)) = versions.max() {
            arguments.push(version);
            arguments.extend(is_exact.then(|| "EXACT".to_owned()));
        }
        arguments.extend(is_required.then(|| "REQUIRED".to_owned()));
        // What only an optional search asks for must not come to be required.
        let is_needed = |component: &&str| {
            let mut binding = searches.iter().filter(|it| it.request.is_required == is_required);
            *component == "Interpreter" || binding.any(|it| self.requires(it, component))
        };
        let is_asked = |component: &&str| searches.iter().any(|it| asks_for(it, component));
        let asked = COMPONENTS.into_iter().filter(|it| is_asked(it) || *it == "Interpreter");
        let (needed, optional): (Vec<_>, Vec<_>) = asked.partition(is_needed);
        for (keyword, components) in [("COMPONENTS", needed), ("OPTIONAL_COMPONENTS", optional)] {
            if !components.is_empty() && !searches.is_empty() {
                arguments.extend([keyword].into_iter().chain(components).map(str::to_owned));
            }
        }
        Survey { minimum_cmake: self.minimum.map(|it| it.0), arguments }
    }

    fn requires(&self, search: &Search, component: &str) -> bool {
        let words = self.tree.arguments(self.written(search).site).map(|it| it.1);
        let mut optional = words.skip_while(|it| it != "OPTIONAL_COMPONENTS");
        asks_for(search, component) && !optional.any(|it| it == component)
    }
}

fn asks_for(search: &Search, component: &str) -> bool {
    search.request.has(component) || (search.module == Module::Libs && component == "Development")
}
