//! What a command has to say about one fault.

use std::fmt::Display;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::{Fix, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Information; it does not change the exit status.
    Note,
    /// Works on some machines only, or is deprecated.
    Warning,
    /// Wrong as written, or shown to mix.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A rule as `samepy rule`, SARIF and the docs describe it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleDoc {
    /// Kebab-case, and stable between releases.
    pub name: &'static str,
    /// One line.
    pub summary: &'static str,
    /// Markdown with no headings.
    pub explanation: &'static str,
}

/// Another place that explains a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Label {
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
}

/// The evidence under a message, and what follows from it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Account {
    /// Lines shown as they are.
    pub details: Vec<String>,
    pub causes: Vec<String>,
    /// The command that ends the finding.
    pub command: Option<String>,
}

impl Account {
    /// All of it as it is printed. An empty line is a blank one.
    pub fn lines(&self) -> Vec<String> {
        let causes = self.causes.iter().map(|cause| format!("cause: {cause}"));
        let ending: Vec<_> =
            causes.chain(self.command.iter().map(|it| format!("fix:   {it}"))).collect();
        let gap = (!self.details.is_empty() && !ending.is_empty()).then(String::new);
        self.details.iter().cloned().chain(gap).chain(ending).collect()
    }
}

/// `details` is the whole account as it is printed, and the other fields give its parts.
impl Serialize for Account {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (name, lines) in [("details", &self.lines()), ("causes", &self.causes)] {
            if !lines.is_empty() {
                map.serialize_entry(name, lines)?;
            }
        }
        if let Some(command) = &self.command {
            map.serialize_entry("command", command)?;
        }
        map.end()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    #[serde(flatten)]
    pub place: Option<Place>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<Label>,
    #[serde(flatten)]
    pub account: Account,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
}

impl Finding {
    pub fn new(rule: &'static str, severity: Severity, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity,
            message: message.into(),
            place: None,
            labels: Vec::new(),
            account: Account::default(),
            help: None,
            fix: None,
        }
    }

    pub fn at(mut self, place: Place) -> Self {
        self.place = Some(place);
        self
    }

    pub fn label(mut self, place: Place, message: impl Into<String>) -> Self {
        self.labels.push(Label { place, message: message.into() });
        self
    }

    pub fn detail(mut self, line: impl Into<String>) -> Self {
        self.account.details.push(line.into());
        self
    }

    pub fn details(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.account.details.extend(lines);
        self
    }

    pub fn cause(self, cause: impl Display) -> Self {
        self.causes([cause])
    }

    pub fn causes(mut self, causes: impl IntoIterator<Item = impl Display>) -> Self {
        self.account.causes.extend(causes.into_iter().map(|it| it.to_string()));
        self
    }

    /// The command that ends the finding, if one does.
    pub fn cure(mut self, command: Option<impl Display>) -> Self {
        self.account.command = command.map(|it| it.to_string());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Whether it makes the exit status 1.
    pub fn fails(&self) -> bool {
        self.severity > Severity::Note
    }
}
