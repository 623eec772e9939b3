//! Telling a read that expects a value from one that is written for the variable's being empty.

use samepy_cmake::names::Family;

use super::{Project, Read, Search, Use};
use crate::name::{self, Name};
use crate::tree::{Kind, Site, Span};

const COMPLAINTS: [&str; 5] =
    ["DEPRECATION", "WARNING", "AUTHOR_WARNING", "SEND_ERROR", "FATAL_ERROR"];

impl Project<'_> {
    pub(super) fn expects_nothing(&self, read: &Read, span: Span) -> bool {
        let (site, name) = (read.at.site, read.name);
        // A hint is empty unless users pass it.
        let is_hint = name.is_only_input() && name.result_in(Family::Python3).is_none();
        if is_hint
            || read.text == "PYTHON_DEBUG_LIBRARY"
            || read.how == Use::Probe
            || self.is_guarded(read)
            || self.is_listed(read, span)
        {
            return true;
        }
        // Only scikit-build sets `SKBUILD`, and it passes the inputs too.
        if name.exact && name.is_input() && self.is_under(read.at, true, |it| it == "SKBUILD") {
            return true;
        }
        // Such a branch is for pybind11's classic mode, which a parent project may have chosen.
        let tells_mode = |word: &str| word.starts_with("PYBIND11_") && word.contains("PYTHON");
        if name.family == Family::Legacy && self.is_under(read.at, false, tells_mode) {
            return true;
        }
        let is_users = name.is_input() && self.searches_before(read.at).next().is_none();
        // An input that is handed on may be empty; a result may not.
        let may_hand_on = is_users || (name.is_only_input() && name.family != Family::Legacy);
        match &*self.tree.command(site).name {
            "if" | "elseif" => is_users || self.is_probe(read),
            "set" => {
                let target = self.tree.first_argument(site);
                target == read.text
                    || (may_hand_on
                        && (Name::parse(&target).is_some_and(Name::is_input)
                            || self.is_flag_value(span)))
            }
            command if command == "message" || command.starts_with("find_") => is_users,
            _ => may_hand_on && self.is_flag_value(span),
        }
    }

    /// Whether it is reached only past a test of itself, or of whether someone else has searched.
    fn is_guarded(&self, read: &Read) -> bool {
        let family = read.name.family;
        let is_found = |word: &str| {
            word.ends_with("_FOUND") && Name::parse(word).is_some_and(|it| it.family == family)
        };
        let last_test = || {
            let earlier =
                &self.reads[..self.reads.partition_point(|it| it.at.order < read.at.order)];
            earlier.iter().rfind(|it| {
                it.how != Use::Value && is_found(&it.text) && it.at.site != read.at.site
            })
        };
        self.is_tested(read.at, |word| word == read.text)
            || self.is_under(read.at, true, |word| name::is_target_of(family, word))
            || (self.is_under(read.at, true, is_found)
                && last_test().is_some_and(|it| self.is_probe(it)))
    }

    fn is_probe(&self, test: &Read) -> bool {
        test.how == Use::Probe
            || self.is_one_of_several(test)
            || self.supplies_it(test)
            || self.rejects_it(test)
    }

    /// One of many names handed to a helper, which prints or copies whichever are set.
    fn is_listed(&self, read: &Read, span: Span) -> bool {
        let is_cmake = self.tree.source(span.file).kind == Kind::Cmake;
        let call = self.tree.site(span).filter(|&site| is_cmake && site != read.at.site);
        call.is_some_and(|call| self.tree.mentions_in(self.tree.span(call)).len() > 2)
    }

    fn is_flag_value(&self, span: Span) -> bool {
        let mut arguments =
            self.tree.site(span).into_iter().flat_map(|site| self.tree.arguments(site));
        arguments.any(|(it, text)| {
            it.range().contains(&span.start) && text.to_lowercase().starts_with("-dpython")
        })
    }

    /// `if(Python_FOUND OR Python3_FOUND)`, or the same with `elseif`.
    fn is_one_of_several(&self, test: &Read) -> bool {
        let (tree, site) = (self.tree, test.at.site);
        let is_kin = |name: Name| name.family != test.name.family;
        let arms = std::iter::successors(Some(site), |&it| {
            Some(Site { index: tree.command(it).closer?, ..it })
        });
        let follows_kin = || {
            &*tree.command(site).name == "elseif"
                && self.is_tested(test.at, |word| Name::parse(word).is_some_and(is_kin))
        };
        arms.flat_map(|arm| tree.mentions_in(tree.span(arm))).any(|it| is_kin(it.name))
            || follows_kin()
    }

    /// Whether a test leads to a search or a default, as `if(NOT Python3_FOUND) find_package(…)` does.
    fn supplies_it(&self, test: &Read) -> bool {
        let (tree, condition) = (self.tree, test.at.site);
        let supplies = |site: Site| {
            let first = tree.first_argument(site);
            match &*tree.command(site).name {
                "set" | "find_program" => {
                    Name::parse(&first).is_some_and(|it| it.is_input() || first == test.text)
                }
                command => {
                    command.contains("find")
                        && (first.to_lowercase().starts_with("python")
                            || command.contains("python"))
                }
            }
        };
        let block = condition.index..tree.block(condition).last().map_or(0, |end| end.index);
        let is_inside = |site: Site| site.file == condition.file && block.contains(&site.index);
        let leads_to = |search: &Search| self.trail.calls(search.at.step).any(is_inside);
        tree.block(condition).any(supplies) || self.searches.iter().any(leads_to)
    }

    /// Whether having a value is the special case: the code returns early, or complains of an old flag.
    fn rejects_it(&self, test: &Read) -> bool {
        let (tree, condition) = (self.tree, test.at.site);
        let mut arm = (condition.index..tree.command(condition).closer.unwrap_or(0))
            .map(|index| Site { index, ..condition });
        let complains = |site| {
            test.name.is_input() && COMPLAINTS.iter().any(|mode| tree.has_argument(site, mode))
        };
        !tree.has_argument(condition, "NOT")
            && arm.any(|site| &*tree.command(site).name == "return" || complains(site))
    }
}
