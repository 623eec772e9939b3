//! Deciding conditions. Most can go either way; those about CMake's version say for which versions.

use samepy_cmake::version::CmakeVersion;

use super::Interpreter;
use super::value::{self, CMAKE_MAJOR, CMAKE_MINOR, UNKNOWN};
use crate::facts::{Comparison, Policies, Use, Versions, Word};
use crate::name::Name;
use crate::tree::Site;

const MAX_PARENTHESES: usize = 64;

/// The CMake versions on which a condition can hold, and those on which it can fail.
#[derive(Clone, Copy)]
pub(super) struct Truth {
    pub yes: Option<Versions>,
    pub no: Option<Versions>,
}

impl Truth {
    fn of(known: Option<bool>) -> Self {
        let unless = |value| (known != Some(value)).then_some(Versions::ALL);
        Self { yes: unless(false), no: unless(true) }
    }

    fn from_version(version: CmakeVersion) -> Self {
        Self {
            yes: Some(Versions { from: version, ..Versions::ALL }),
            no: Some(Versions { before: version, ..Versions::ALL }),
        }
    }

    fn not(self) -> Self {
        Self { yes: self.no, no: self.yes }
    }

    fn and(self, other: Self) -> Self {
        Self {
            yes: self.yes.zip(other.yes).and_then(|(a, b)| a.within(b)),
            no: self.no.into_iter().chain(other.no).reduce(Versions::hull),
        }
    }
}

fn is(word: &Word, keyword: &str) -> bool {
    !word.is_quoted && word.text == keyword
}

impl Interpreter<'_> {
    pub(super) fn condition(&mut self, site: Site) -> Truth {
        let words = self.expand(site);
        self.expression(site, &mut &words[..], 0)
    }

    /// `AND` and `OR` have one precedence in CMake.
    fn expression(&mut self, site: Site, words: &mut &[Word], depth: usize) -> Truth {
        let mut truth = self.term(site, words, depth);
        while let Some(operator) = words.split_off_first().filter(|word| !is(word, ")")) {
            let next = self.term(site, words, depth);
            truth = match operator.text.as_str() {
                "AND" => truth.and(next),
                "OR" => truth.not().and(next.not()).not(),
                _ => Truth::of(None),
            };
        }
        truth
    }

    fn term(&mut self, site: Site, words: &mut &[Word], depth: usize) -> Truth {
        let negations = words.iter().take_while(|word| is(word, "NOT")).count();
        *words = &words[negations..];
        let truth = if depth < MAX_PARENTHESES && words.first().is_some_and(|word| is(word, "(")) {
            *words = &words[1..];
            self.expression(site, words, depth + 1)
        } else {
            let ends = |word: &Word| is(word, "AND") || is(word, "OR") || is(word, ")");
            let (test, rest) = words.split_at(words.iter().position(ends).unwrap_or(words.len()));
            *words = rest;
            self.test(site, test)
        };
        if negations % 2 == 1 { truth.not() } else { truth }
    }

    fn test(&mut self, site: Site, words: &[Word]) -> Truth {
        match words {
            [word] => Truth::of(value::constant(&word.text).or_else(|| self.truthy(site, word))),
            [keyword, word] if is(keyword, "DEFINED") => {
                let value = self.read(site, word.span, &word.text, Use::Probe);
                Truth::of(value.filter(|it| it.known().is_some()).map(|_| true))
            }
            [keyword, word] if is(keyword, "POLICY") => {
                Policies::introduced(&word.text).map_or(Truth::of(None), Truth::from_version)
            }
            [keyword, word] if is(keyword, "EXISTS") => {
                Truth::of(self.cmake_file_exists(&word.text))
            }
            [left, operator, right] => self.compare(site, left, operator, right),
            _ => Truth::of(None),
        }
    }

    fn truthy(&mut self, site: Site, word: &Word) -> Option<bool> {
        let value =
            self.read(site, word.span, &word.text, Use::Test).filter(|_| !word.is_quoted)?;
        value.known().map(|text| value::constant(text).unwrap_or(true))
    }

    /// A side of a comparison. A bare word that is not known to be a variable may be a user's.
    fn operand(&mut self, site: Site, word: &Word) -> String {
        if word.is_quoted || word.text.starts_with(|c: char| c.is_ascii_digit() || c.is_control()) {
            return word.text.to_string();
        }
        // `STREQUAL Python3_FOUND` may well compare with that very text, but is hardly ever meant to.
        match self.read(site, word.span, &word.text, Use::Test) {
            Some(value) if value.maybe => format!("{}{UNKNOWN}", value.text),
            Some(value) => value.text.to_string(),
            None => UNKNOWN.to_string(),
        }
    }

    fn compare(&mut self, site: Site, left: &Word, operator: &Word, right: &Word) -> Truth {
        let values = [left, right].map(|word| self.operand(site, word));
        let names_python = |word: &Word| {
            Name::parse(&word.text).is_some() || !self.tree.mentions_in(word.span).is_empty()
        };
        if names_python(left)
            || names_python(right)
            || values.iter().any(|it| it.contains(value::MINOR))
        {
            let at = self.point(site);
            let sides = [left.clone(), right.clone()];
            self.facts.comparisons.push(Comparison {
                at,
                sides,
                operator: operator.clone(),
                values: values.clone().map(Into::into),
            });
        }
        let [a, b] = &values;
        let is_cmake = |text: &str| {
            text.trim_end_matches([CMAKE_MINOR, '.', UNKNOWN]).chars().eq([CMAKE_MAJOR])
                && text.len() > 1
        };
        let relation = operator.text.strip_prefix("VERSION_").unwrap_or(&operator.text);
        match relation {
            _ if is_cmake(a) => compare_cmake(relation, b),
            _ if is_cmake(b) => compare_cmake(&mirror(relation), a),
            "STREQUAL" if value::is_known(a) && value::is_known(b) => Truth::of(Some(a == b)),
            _ => Truth::of(None),
        }
    }
}

fn mirror(relation: &str) -> String {
    match relation.strip_prefix("LESS") {
        Some(rest) => format!("GREATER{rest}"),
        None => relation.replace("GREATER", "LESS"),
    }
}

fn compare_cmake(relation: &str, text: &str) -> Truth {
    let Some(version) = CmakeVersion::parse(text) else { return Truth::of(None) };
    let next = CmakeVersion::new(version.major, version.minor.saturating_add(1));
    let has_patch = text.split('.').nth(2).is_some_and(|patch| patch != "0");
    // Patch releases of one minor version fall on both sides.
    let split = Truth { no: Truth::from_version(next).no, ..Truth::from_version(version) };
    let at_least = if has_patch { split } else { Truth::from_version(version) };
    match relation {
        "GREATER_EQUAL" => at_least,
        "LESS" => at_least.not(),
        // People write "greater than 3.11" for "3.12 or later".
        "GREATER" => Truth::from_version(next),
        "LESS_EQUAL" => Truth::from_version(next).not(),
        _ => Truth::of(None),
    }
}
