//! Functions and macros.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::value::{self, UNKNOWN, Value};
use super::{Body, Exit, Interpreter};
use crate::facts::{Policies, Word};
use crate::tree::Site;

/// Branches may define one name in several ways; the latest few are followed.
const MAX_DEFINITIONS: usize = 3;

/// A macro's arguments are text put into its body, not variables.
pub(super) type MacroArguments = FxHashMap<String, Rc<str>>;

#[derive(Clone, Copy)]
pub(super) struct Routine {
    pub site: Site,
    end: usize,
    /// Policies are those in force where it was defined.
    policies: Policies,
}

impl Interpreter<'_> {
    pub(super) fn define(&mut self, site: Site, end: usize) {
        let Some(name) = self.expand(site).into_iter().next() else { return };
        let routine = Routine { site, end, policies: self.policies };
        let definitions = self.routines.entry(name.text.to_lowercase()).or_default();
        // A definition in another file replaces; two in one file are the arms of a branch.
        definitions.retain(|other| other.site.file == site.file && other.site != site);
        definitions.push(routine);
        definitions.drain(..definitions.len().saturating_sub(MAX_DEFINITIONS));
    }

    pub(super) fn call(&mut self, site: Site, name: &str, words: &[Word]) -> Exit {
        let definitions = self.routines.get(name).cloned().unwrap_or_default();
        if let [only] = definitions[..] {
            return self.call_one(site, only, words);
        }
        let mut arms = Vec::new();
        for routine in definitions {
            let mark = self.variables.begin_arm();
            self.call_one(site, routine, words);
            arms.push(self.variables.end_arm(mark));
        }
        self.variables.merge(arms);
        Exit::Never
    }

    pub(super) fn call_one(&mut self, site: Site, routine: Routine, words: &[Word]) -> Exit {
        let is_macro = &*self.tree.command(routine.site).name == "macro";
        let run = |this: &mut Self| this.run_routine(routine, is_macro, words);
        let exit = self.enter(site, Body::Block(routine.site), words, run);
        exit.unwrap_or_else(|| {
            self.forget_writes(routine.site, is_macro);
            self.write_outputs(site, "", words);
            Exit::Never
        })
    }

    fn run_routine(&mut self, routine: Routine, is_macro: bool, words: &[Word]) -> Exit {
        let mut arguments = self.bind(routine.site, words);
        let versions = self.versions;
        if !is_macro {
            self.variables.push();
            for (name, text) in arguments.drain() {
                self.variables.set(&name, Some(Value::assigned(&text)));
            }
        }
        self.macro_arguments.push(arguments);
        let outer = std::mem::replace(&mut self.policies, routine.policies);
        let exit = self.run(routine.site.file, routine.site.index + 1..routine.end);
        // A policy that the body sets reaches the caller.
        if self.policies == routine.policies {
            self.policies = outer;
        }
        self.macro_arguments.pop();
        self.versions = versions;
        if is_macro {
            return exit;
        }
        self.variables.pop();
        Exit::Never
    }

    fn bind(&self, definition: Site, words: &[Word]) -> MacroArguments {
        let texts: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
        // An unknown word may be any number of words, so nothing after it has a known position.
        let placed =
            words.iter().position(|it| !it.is_quoted && it.text == "\x01").unwrap_or(words.len());
        let at = |index: usize| if index < placed { texts[index] } else { "\x01" };
        let parameters: Vec<_> = self.tree.arguments(definition).skip(1).collect();
        let named =
            parameters.iter().enumerate().map(|(index, it)| (it.1.to_string(), at(index).into()));
        let numbered = (0..placed.min(10)).map(|index| (format!("ARGV{index}"), at(index).into()));
        let rest = texts[parameters.len().min(placed)..].join(";");
        let lists = [("ARGV", texts.join(";")), ("ARGN", rest)];
        let lists = lists.map(|(name, text)| (name.to_owned(), Value::assigned(&text).text));
        named.chain(numbered).chain(lists).collect()
    }

    /// For a block that is not run this time: whatever it sets for its surroundings is unknown now.
    pub(super) fn forget_writes(&mut self, opener: Site, shares_scope: bool) {
        for site in self.tree.block(opener) {
            let command = self.tree.command(site);
            let position = match &*command.name {
                "set" if shares_scope || self.tree.has_argument(site, "PARENT_SCOPE") => 0,
                "list" | "string" if shares_scope => 1,
                _ => continue,
            };
            let Some((_, name)) = self.tree.arguments(site).nth(position) else { continue };
            if let Some(old) = self.variables.get(&name).filter(|it| !it.text.ends_with(UNKNOWN)) {
                let value = Value::join(
                    Some(old),
                    Some(&Value::assigned(&format!("{};{UNKNOWN}", old.text))),
                );
                self.variables.set(&name, value);
            }
        }
    }

    pub(super) fn parse_arguments(&mut self, words: &[Word]) {
        let texts: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
        let all = self.variables.get("ARGV").map_or("\x01".into(), |it| it.text.clone());
        let (prefix, options, single, multiple, given): (_, _, _, _, Vec<_>) = match texts[..] {
            ["PARSE_ARGV", skip, prefix, options, single, multiple] => (
                prefix,
                options,
                single,
                multiple,
                all.split(';').skip(skip.parse().unwrap_or(0)).collect(),
            ),
            [prefix, options, single, multiple, ref given @ ..] => (
                prefix,
                options,
                single,
                multiple,
                given.iter().flat_map(|it| it.split(';')).collect(),
            ),
            _ => return,
        };
        let mut parsed: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        let mut keyword = "UNPARSED_ARGUMENTS";
        let has = |list: &str, word: &str| list.split(';').any(|it| it == word);
        for &word in given.iter().filter(|word| !word.is_empty()) {
            if has(options, word) {
                parsed.insert(word, vec!["TRUE"]);
                keyword = "UNPARSED_ARGUMENTS";
            } else if has(single, word) || has(multiple, word) {
                keyword = word;
            } else {
                parsed.entry(keyword).or_default().push(word);
                keyword = if has(single, keyword) { "UNPARSED_ARGUMENTS" } else { keyword };
            }
        }
        let is_complete = !given.contains(&"\x01")
            && [options, single, multiple].into_iter().all(value::is_known);
        for keyword in [options, single, multiple, "UNPARSED_ARGUMENTS"]
            .into_iter()
            .flat_map(|it| it.split(';'))
        {
            let name = format!("{prefix}_{keyword}");
            let value = match parsed.get(keyword) {
                Some(words) => Value::assigned(&words.join(";")),
                None if is_complete => Value::assigned(""),
                None => Value::unknown(),
            };
            self.variables.set(&name, Some(value));
        }
    }
}
