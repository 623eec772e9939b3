//! The imported targets, and the one command, that FindPython and FindPython3 define.

use bstr::ByteSlice;
use samepy_cmake::names::{Family, Part};

use super::{Call, Project, Search, Searcher};
use crate::tree::Span;

const TARGETS: [(&str, Part); 5] = [
    ("Interpreter", Part::Interpreter),
    ("Module", Part::Development),
    ("SABIModule", Part::Development),
    ("Python", Part::Development),
    ("NumPy", Part::NumPy),
];

/// A place that names a target such as `Python3::Module`, or calls `Python3_add_library`.
pub struct TargetUse<'p> {
    pub call: &'p Call,
    pub span: Span,
    pub family: Family,
    pub part: Part,
}

impl TargetUse<'_> {
    pub fn is_served_by(&self, search: &Search) -> bool {
        search.family != Family::Legacy && search.request.asks_for(self.part)
    }
}

impl Project<'_> {
    /// The uses that no search of the project serves, and that nothing else may.
    pub fn unserved_targets(&self) -> Vec<TargetUse<'_>> {
        let mut uses = Vec::new();
        for family in [Family::Python3, Family::Python] {
            let wanted = |part| {
                let serves = |it: &Search| it.family == family && it.request.asks_for(part);
                !self.searches.iter().any(serves)
            };
            let parts: Vec<_> = TARGETS.iter().map(|it| it.1).filter(|&it| wanted(it)).collect();
            let calls = self.calls.iter().filter(|call| !call.at.detached);
            let mut found: Vec<_> = calls
                .flat_map(|call| self.target_uses(call, family))
                .filter(|it| parts.contains(&it.part))
                .collect();
            if !found.is_empty() && !self.may_provide_targets(family) {
                uses.append(&mut found);
            }
        }
        uses
    }

    fn target_uses<'p>(&self, call: &'p Call, family: Family) -> Vec<TargetUse<'p>> {
        let prefix = family.prefix();
        let at = |span, part| TargetUse { call, span, family, part };
        let name = self.name_of(call);
        let mut uses = Vec::new();
        if name.eq_ignore_ascii_case(&format!("{prefix}_add_library")) {
            let whole = self.tree.span(call.at.site);
            uses.push(at(Span { end: whole.start + name.len(), ..whole }, Part::Development));
        }
        let words = match name {
            "target_link_libraries" | "link_libraries" => call.words.iter().collect(),
            // It takes no target at all, which is another fault.
            "execute_process" => Vec::new(),
            _ => self.programs(call),
        };
        for word in words {
            let target = word.text.strip_prefix(prefix).and_then(|it| it.strip_prefix("::"));
            let part = TARGETS.iter().find(|it| Some(it.0) == target);
            uses.extend(part.map(|it| at(word.span, it.1)));
        }
        uses
    }

    /// Whether a package may search with this family, or the project makes or tests for its targets.
    fn may_provide_targets(&self, family: Family) -> bool {
        let namespace = format!("{}::", family.prefix());
        let test = format!("TARGET {namespace}");
        let makes = |call: &Call| {
            matches!(self.name_of(call), "add_library" | "add_executable")
                && call.words.first().is_some_and(|it| it.text.starts_with(&namespace))
        };
        self.maybe_searched.contains(&family)
            || self.searches.iter().any(|it| it.by == Searcher::Samepy)
            || self.calls.iter().any(makes)
            || self.cmake_files().any(|(_, source)| source.bytes.contains_str(&test))
    }
}
