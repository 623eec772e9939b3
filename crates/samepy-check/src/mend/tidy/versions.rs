//! Tests of CMake's version that a raised minimum has decided, where they bear on Python or policies.

use samepy_cmake::syntax;
use samepy_cmake::version::CmakeVersion;

use super::Edited;
use crate::mend::Change;
use crate::mend::branch::Arm;
use crate::tree::Site;

impl Edited<'_> {
    /// The changes for the first such test. `old` is the file as it was.
    pub(super) fn decided_version_test(&self, old: &[u8]) -> Option<Vec<Change>> {
        let (before, now) = (minimum(old)?, minimum(&self.tree.source(self.file).bytes)?);
        self.tree.sites(self.file).find_map(|site| {
            let (bound, holds) = self.version_test(site)?;
            let arm = Arm::of(self.tree, site).filter(Arm::is_laid_out)?;
            let text = self.tree.text(arm.block()).to_lowercase();
            let is_ours = text.contains("python") || text.contains("cmake_policy(version");
            (is_ours && before < bound && bound <= now)
                .then(|| if holds { arm.keep_alone() } else { arm.remove() })
        })
    }

    /// The version from which on a condition has one value, and that value.
    fn version_test(&self, site: Site) -> Option<(CmakeVersion, bool)> {
        let is_test = matches!(&*self.tree.command(site).name, "if" | "elseif");
        let words: Vec<_> = self.tree.arguments(site).filter(|_| is_test).map(|it| it.1).collect();
        let is_negated = words.first()? == "NOT";
        let [variable, operator, literal] = &words[usize::from(is_negated)..] else { return None };
        let bound = CmakeVersion::parse(literal)?;
        let (bound, holds) = match &**operator {
            "VERSION_LESS" => (bound, false),
            "VERSION_GREATER_EQUAL" => (bound, true),
            "VERSION_GREATER" => {
                (CmakeVersion::new(bound.major, bound.minor.checked_add(1)?), true)
            }
            _ => return None,
        };
        matches!(&**variable, "CMAKE_VERSION" | "${CMAKE_VERSION}")
            .then_some((bound, holds != is_negated))
    }
}

/// The minimum that a file starts with.
fn minimum(bytes: &[u8]) -> Option<CmakeVersion> {
    let script = syntax::parse(bytes);
    let command = script.commands.first().filter(|it| &*it.name == "cmake_minimum_required")?;
    let range = str::from_utf8(&bytes[command.arguments.get(1)?.content.clone()]).ok()?;
    CmakeVersion::parse(range.split("...").next()?)
}
