//! Searches and settings that say again what the lines above them have said.

use samepy_cmake::names::{COMPONENTS, Family};

use super::Edited;
use crate::mend::branch::Arm;
use crate::mend::{Change, remove};
use crate::name::{Mention, Name};
use crate::tree::{Site, Span};

/// How many commands above one are compared with it.
const LOOK_BACK: usize = 200;

/// Running one of these twice does no more than running it once.
const IDEMPOTENT: [&str; 5] =
    ["set", "unset", "include_directories", "mark_as_advanced", "set_package_properties"];

/// These leave the variables and the policies alone.
const PASSIVE: [&str; 12] = [
    "if",
    "elseif",
    "else",
    "endif",
    "message",
    "mark_as_advanced",
    "include_directories",
    "add_definitions",
    "execute_process",
    "option",
    "install",
    "set_package_properties",
];

impl Edited<'_> {
    pub(super) fn repeats(&self) -> Vec<Change> {
        let sites = self.tree.sites(self.file).filter(|&it| {
            let is_edited = |it| self.touches(self.tree.span(it));
            is_edited(it)
                || (self.is_search(it)
                    && self.above(it).any(|above| is_edited(above) && self.covers(above, it)))
        });
        // One at a time, or two that repeat each other would both go.
        let repeat = sites.into_iter().find(|&it| self.is_needless(it));
        let removal = |site| match Arm::of(self.tree, site).filter(|it| it.mark() == site) {
            Some(arm) => arm.remove_block(),
            None => remove(self.tree, site),
        };
        repeat.map(removal).into_iter().collect()
    }

    /// A message that printed two old names for one list, which have become the same.
    pub(super) fn doubled_variables(&self) -> Vec<Change> {
        let source = self.tree.source(self.file);
        let doubled = |pair: &[Mention]| {
            let (first, second) = (&pair[0].range, &pair[1].range);
            let span = Span { file: self.file, start: first.end, end: second.end };
            let is_doubled = ["INCLUDE_DIRS", "LIBRARIES"].contains(&pair[0].name.suffix())
                && pair[0].name == pair[1].name
                && source.bytes[first.end..second.start] == *b"} ${"
                && self.tree.site(span).is_some_and(|it| &*self.tree.command(it).name == "message")
                && self.touches(span);
            is_doubled.then(|| Change::new(span, ""))
        };
        source.mentions.windows(2).filter_map(doubled).collect()
    }

    fn is_needless(&self, site: Site) -> bool {
        let tree = self.tree;
        if self.is_search(site) {
            let next = Site { index: site.index + 1, ..site };
            let has_next = next.index < tree.source(site.file).script.commands.len();
            return self.above(site).any(|it| self.covers(it, site))
                || (has_next && self.covers(next, site));
        }
        let is_setting = |it: Site| {
            let name = &*tree.command(it).name;
            let grows =
                tree.text(tree.span(it)).contains(&format!("${{{}}}", tree.first_argument(it)));
            matches!(name, "if" | "endif") || (IDEMPOTENT.contains(&name) && !grows)
        };
        if &*tree.command(site).name == "endif"
            || tree.mentions_in(tree.span(site)).is_empty()
            || !tree.block(site).all(is_setting)
        {
            return false;
        }
        let words = self.words(tree.block(site));
        self.above(site).any(|it| self.words(tree.block(it)) == words)
    }

    /// The statements that have surely run when `site` does, from the last that may have changed
    /// what it depends on.
    fn above(&self, site: Site) -> impl Iterator<Item = Site> {
        let script = &self.tree.source(site.file).script;
        let mut found = Vec::new();

        let mut index = site.index.saturating_sub(LOOK_BACK);
        let mut is_cut_off = true;
        while index < site.index {
            let (other, command) = (Site { index, ..site }, &script.commands[index]);
            let is_statement =
                !command.name.starts_with("end") && !command.name.starts_with("else");
            match command.closer {
                // An earlier arm of an `if` around `site` has not run. If the look back starts in
                // one, what was found there goes too.
                Some(next) if script.block_end(index) > site.index => {
                    if !is_statement && is_cut_off || !self.is_passive(other, site) {
                        found.clear();
                    }
                    is_cut_off &= !is_statement;
                    index = if next < site.index { next } else { index + 1 };
                }

                _ => {
                    if !is_statement || !self.tree.block(other).all(|it| self.is_passive(it, site))
                    {
                        found.clear();
                    }
                    found.extend(is_statement.then_some(other));
                    index = script.block_end(index) + 1;
                }
            }
        }
        found.into_iter()
    }

    /// Whether a command has no bearing on what a later one does.
    fn is_passive(&self, site: Site, later: Site) -> bool {
        let tree = self.tree;
        let (name, target) = (&*tree.command(site).name, tree.first_argument(site));
        let is_used = || tree.text(self.statement(later)).contains(&*target);
        let steers = || {
            Name::parse(&target).is_some_and(|it| it.family != Family::Legacy)
                || target.starts_with("CMAKE_")
                || target.contains('{')
        };
        let names_output = || tree.arguments(site).any(|it| Name::parse(&it.1).is_some());
        match name {
            "set" => !is_used() && !steers(),
            "execute_process" => !names_output(),
            _ => PASSIVE.contains(&name) || (self.is_search(site) && !self.is_search(later)),
        }
    }

    fn is_search(&self, site: Site) -> bool {
        &*self.tree.command(site).name == "find_package"
            && Family::of_package(&self.tree.first_argument(site))
                .is_some_and(|it| it != Family::Legacy)
    }

    /// Whether one search finds, and demands, all that the other does.
    fn covers(&self, wider: Site, site: Site) -> bool {
        let words = |site| self.tree.arguments(site).map(|it| it.1).collect::<Vec<_>>();
        let (ours, theirs) = (words(site), words(wider));
        let is_had = |word: &str| theirs.iter().any(|it| it == word);
        let is_optional = |words: &[_], word: &str| {
            words.iter().skip_while(|&it| it != "OPTIONAL_COMPONENTS").any(|it| it == word)
        };
        let is_met = |word: &str| match word {
            "QUIET" | "COMPONENTS" | "OPTIONAL_COMPONENTS" => true,
            _ if COMPONENTS.contains(&word) => {
                is_had(word) && (is_optional(&ours, word) || !is_optional(&theirs, word))
            }
            _ => is_had(word),
        };
        // A wider search that fails finds nothing, where the narrower one may have succeeded.
        let is_sure = is_had("REQUIRED")
            || ours
                .iter()
                .filter(|it| *it != "QUIET")
                .eq(theirs.iter().filter(|it| *it != "QUIET"));
        self.is_search(wider) && is_sure && ours.iter().all(|it| is_met(it))
    }
}
