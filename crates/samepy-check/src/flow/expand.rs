//! Turning arguments into words, and noting each Python variable that is read on the way.

use std::rc::Rc;

use samepy_cmake::syntax::{Argument, Quoting};

use super::Interpreter;
use super::value::{self, UNKNOWN, Value};
use crate::facts::{Binding, Read, Use, Word};
use crate::name::Name;
use crate::tree::{Site, Span};

/// A `${` that is not closed yet.
struct Reference {
    /// Where the name starts, in the source and in the text so far.
    source: usize,
    text: usize,
    is_environment: bool,
}

impl Interpreter<'_> {
    pub(super) fn expand(&mut self, site: Site) -> Vec<Word> {
        let arguments = &self.tree.command(site).arguments;
        if !self.tree.mentions_in(self.tree.span(site)).is_empty() {
            self.facts.executed.insert(site);
        }
        let mut words = Vec::with_capacity(arguments.len());
        for argument in arguments {
            let span = Span::new(site.file, &argument.content);
            let text = self.expand_argument(site, argument);
            let word = |text: String| Word {
                text: text.into(),
                span,
                is_quoted: argument.quoting != Quoting::Unquoted,
            };
            if argument.quoting != Quoting::Unquoted || !(text.is_empty() || text.contains(';')) {
                words.push(word(text));
            } else {
                words.extend(
                    text.split(';').filter(|it| !it.is_empty()).map(|it| word(it.to_owned())),
                );
            }
        }
        words
    }

    fn expand_argument(&mut self, site: Site, argument: &Argument) -> String {
        let source = &self.tree.source(site.file).bytes[..argument.content.end];
        let mut at = argument.content.start;
        if argument.quoting == Quoting::Bracket
            || memchr::memchr2(b'$', b'\\', &source[at..]).is_none()
        {
            return String::from_utf8_lossy(&source[at..]).into_owned();
        }
        let mut text = Vec::new();
        let mut open: Vec<Reference> = Vec::new();
        while let Some(&byte) = source.get(at) {
            let opens = |opener: &&str| byte == b'$' && source[at..].starts_with(opener.as_bytes());
            let opener = ["${", "$ENV{", "$CACHE{"].into_iter().find(opens);
            at += opener.map_or(1, str::len);
            if let Some(opener) = opener {
                open.push(Reference {
                    source: at,
                    text: text.len(),
                    is_environment: opener == "$ENV{",
                });
            } else if byte == b'\\' {
                text.extend(
                    source.get(at).map(|&it| if b"ntr;".contains(&it) { b' ' } else { it }),
                );
                at += 1;
            } else if let Some(reference) = open.pop_if(|_| byte == b'}') {
                let name = text.split_off(reference.text);
                let span = Span::new(site.file, &(reference.source..at - 1));
                match self.dereference(site, span, &String::from_utf8_lossy(&name), &reference) {
                    Some(value) => text.extend(value.as_bytes()),
                    None => text.push(UNKNOWN as u8),
                }
            } else {
                text.push(byte);
            }
        }
        String::from_utf8_lossy(&text).into_owned()
    }

    fn dereference(
        &mut self,
        site: Site,
        span: Span,
        name: &str,
        reference: &Reference,
    ) -> Option<Rc<str>> {
        if reference.is_environment {
            return None;
        }
        if let Some(text) = self.macro_arguments.last().and_then(|arguments| arguments.get(name)) {
            return Some(text.clone());
        }
        match self.read(site, span, name, Use::Value) {
            // A value that may be missing is one of two things.
            Some(value) if value.maybe && value::is_known(&value.text) => {
                Some(format!("{UNKNOWN};{}", value.text).into())
            }
            Some(value) => Some(value.text),
            // Users may pass it, and then it is that family's.
            None => Name::parse(name)
                .map(|name| format!("{}{}", value::mark(name.family), value::PASSED).into()),
        }
    }

    /// A variable's value, with a note of the read if it is one of Python's.
    pub(super) fn read(&mut self, site: Site, span: Span, text: &str, how: Use) -> Option<Value> {
        let value = self.variables.get(text).cloned();
        let Some(name) = Name::parse(text) else { return value };
        let binding = match (&value, self.variables.normal(text)) {
            (None, _) => Binding::Unset,
            (Some(_), None) => Binding::Cache,
            (Some(value), _) if value.maybe => Binding::Maybe,
            _ => Binding::Set,
        };
        let read = Read {
            span: self.where_written(span, text),
            at: self.point(site),
            text: text.to_owned(),
            name,
            how,
            binding,
            searched: value.as_ref().is_some_and(|value| value.searched),
            may_be_passed: value.as_ref().is_none_or(|value| value.maybe && !value.searched),
            is_partial: [self.variables.normal(text), self.variables.cached(text)]
                .into_iter()
                .all(|it| it.is_none_or(|it| it.maybe)),
            visible: self.visible_family(),
            doubt: self.doubt,
            versions: self.versions,
        };
        self.facts.reads.push(read);
        value
    }

    /// Where `text` stands in so many letters: at `span`, or in a call that led here.
    pub(super) fn where_written(&self, span: Span, text: &str) -> Option<Span> {
        if self.tree.text(span) == text {
            return Some(span);
        }
        let calls = self.facts.trail.calls(self.step).take(8);
        calls.flat_map(|call| self.tree.arguments(call)).find(|it| it.1 == text).map(|it| it.0)
    }
}
