//! The table of known messages, `messages.toml`, which describes its own fields.

use std::sync::{LazyLock, OnceLock};

use itertools::Itertools;
use regex::Regex;
use serde::Deserialize;

use crate::read::binary::demangle;
use crate::scan::regex;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Weight {
    #[default]
    Cause,
    Unknown,
    Echo,
}

#[derive(Deserialize)]
pub struct Message {
    texts: Vec<String>,
    keys: Vec<String>,
    pub rule: String,
    meaning: String,
    cure: String,
    package: Option<String>,
    #[serde(default)]
    pub covers: Vec<String>,
    #[serde(default)]
    pub weight: Weight,
    #[cfg(test)]
    example: String,
    #[serde(skip)]
    patterns: OnceLock<Vec<Regex>>,
}

pub static MESSAGES: LazyLock<Vec<Message>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Table {
        message: Vec<Message>,
    }
    #[allow(clippy::unwrap_used, reason = "the table is a constant")]
    toml::from_str::<Table>(include_str!("../../../messages.toml")).unwrap().message
});

/// What the scan looks for.
pub fn keys() -> Vec<&'static str> {
    MESSAGES.iter().flat_map(|message| &message.keys).map(String::as_str).unique().collect()
}

/// A message as it was printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Said {
    /// Its place in the table.
    pub index: usize,
    values: Vec<(String, String)>,
}

impl Said {
    /// The message that starts in the first of these lines.
    pub fn of(lines: &[String]) -> Option<Self> {
        let (first, rest) = lines.split_first()?;
        let starts_another = |line: &str| {
            ["-- ", "Call Stack", "CMake Error", "CMake Warning", "Traceback"]
                .iter()
                .any(|it| line.starts_with(it))
        };
        let text =
            [first].into_iter().chain(rest.iter().take_while(|it| !starts_another(it))).join("\n");
        let has_key = |it: &(usize, &Message)| it.1.keys.iter().any(|key| first.contains(key));
        MESSAGES.iter().enumerate().filter(has_key).find_map(|(index, message)| {
            let patterns = message
                .patterns
                .get_or_init(|| message.texts.iter().map(|it| pattern(it)).collect());
            patterns.iter().find_map(|pattern| {
                let found =
                    pattern.captures(&text).filter(|it| it.get_match().start() < first.len())?;
                let value = |name: &str| {
                    Some((name.to_owned(), found.name(name)?.as_str().split_whitespace().join(" ")))
                };
                Some(Self {
                    index,
                    values: pattern.capture_names().flatten().filter_map(value).collect(),
                })
            })
        })
    }

    pub fn message(&self) -> &'static Message {
        &MESSAGES[self.index]
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values.iter().find(|it| it.0 == name).map(|it| it.1.as_str())
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|it| it.1.as_str())
    }

    pub fn meaning(&self) -> String {
        self.filled(&self.message().meaning)
    }

    pub fn cure(&self) -> String {
        self.filled(&self.message().cure)
    }

    /// The package or module whose absence it shows.
    pub fn package(&self) -> Option<String> {
        self.message().package.as_ref().map(|it| self.filled(it))
    }

    fn filled(&self, template: &str) -> String {
        let value = |found: &regex::Captures| match (&found[1], self.value(&found[1])) {
            ("SYMBOL", Some(symbol)) => demangle::signature(symbol),
            (_, value) => value.unwrap_or(&found[0]).chars().take(300).collect(),
        };
        regex!(r"\{([A-Z]+)\}").replace_all(template, value).into_owned()
    }
}

fn pattern(template: &str) -> Regex {
    let fixed = |text: &str| regex::escape(text).replace(' ', r"\s+").replace('…', r"[^\n]*?");
    let (template, mut pattern, mut done) = (template.trim_end(), String::new(), 0);
    for field in regex!(r"\{([A-Z_]+)(?::((?:[^{}]|\{[0-9,]+\})*))?\}").captures_iter(template) {
        let before = &template[done..field.get_match().start()];
        let class = match field.get(2) {
            Some(own) => own.as_str(),
            None if before.ends_with(['"', '\'']) => r#"[^'"]+"#,
            None => r#"[^\s'"`(),;]+"#,
        };
        // Names and blanks are ASCII, and their classes for all of Unicode are slow to compile.
        let class =
            class.replace(' ', r"\s+").replace(r"\w", "[0-9A-Za-z_]").replace(r"\b", r"(?-u:\b)");
        let name = if &field[1] == "_" { ":".to_owned() } else { format!("<{}>", &field[1]) };
        pattern += &format!("{}(?{name}{class})", fixed(before));
        done = field.get_match().end();
    }
    #[allow(clippy::unwrap_used, reason = "the table is a constant, and a test compiles all of it")]
    Regex::new(&(pattern + &fixed(&template[done..]))).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_example_gets_its_own_entry_with_every_name_filled() {
        for (index, message) in MESSAGES.iter().enumerate() {
            let lines = message
                .example
                .lines()
                .filter(|it| !it.is_empty())
                .map(|it| it.trim().to_owned())
                .collect_vec();
            let said = (0..lines.len()).find_map(|start| Said::of(&lines[start..]));
            assert_eq!(said.map(|it| it.index), Some(index), "{}", message.example);
            for text in &message.texts {
                let names = pattern(text)
                    .capture_names()
                    .flatten()
                    .map(|it| (it.to_owned(), String::new()))
                    .collect();
                let said = Said { index, values: names };
                let all =
                    [said.meaning(), said.cure(), said.package().unwrap_or_default()].concat();
                assert!(!all.contains('{'), "{text}: {all}");
            }
        }
    }
}
