//! The plain facts that following a project gives.

use samepy_cmake::names::Family;

use super::{Point, Text, Versions};
use crate::name::Name;
use crate::tree::{Span, Tree};

/// An argument after expansion.
#[derive(Clone, Debug)]
pub struct Word {
    pub text: Text,
    /// The argument that it came from, less any quotes.
    pub span: Span,
    pub is_quoted: bool,
}

impl Word {
    /// Whether it stands in the file as it is, and does not come from a variable.
    pub fn is_written_out(&self, tree: &Tree) -> bool {
        tree.text(self.span) == *self.text
    }

    /// The whole argument that it came from.
    pub fn with_quotes(&self, tree: &Tree) -> Span {
        let arguments = tree.site(self.span).map_or(&[][..], |site| &tree.command(site).arguments);
        let argument = arguments.iter().find(|it| it.content == self.span.range());
        argument.map_or(self.span, |it| Span::new(self.span.file, &it.range))
    }
}

/// How much the code that the model can't see may have done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    None,
    /// An unknown package, which may have searched for Python.
    Package,
    /// Source code that is not in the tree.
    Subproject,
    /// An unknown include or a computed name.
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Value,
    /// `if(NAME)`, or a side of a comparison.
    Test,
    /// `if(DEFINED NAME)`.
    Probe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Unset,
    /// Only the cache has it.
    Cache,
    Maybe,
    Set,
}

/// One evaluation of a Python variable.
pub struct Read {
    pub at: Point,
    /// `None` if the name is computed.
    pub span: Option<Span>,
    pub text: String,
    pub name: Name,
    pub how: Use,
    pub binding: Binding,
    /// Whether the value can be a search's result.
    pub searched: bool,
    /// Whether it can be what a user has passed.
    pub may_be_passed: bool,
    /// Whether some path leads here on which nothing has set it.
    pub is_partial: bool,
    pub visible: Option<Family>,
    pub doubt: Doubt,
    pub versions: Versions,
}

impl Read {
    /// Whether a configure reaches it with no value, and users could not be expected to give one.
    pub fn is_empty_result(&self) -> bool {
        self.binding == Binding::Unset
            && !self.at.detached
            && !(self.name.is_input() && self.may_be_passed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Scope,
    Parent,
    Cache,
    /// A cache entry that users may override.
    CacheDefault,
}

/// The project setting or unsetting a Python variable.
pub struct Write {
    pub at: Point,
    /// `None` if the name is computed.
    pub span: Option<Span>,
    pub text: String,
    pub name: Name,
    pub reach: Reach,
    pub value: Option<Text>,
    pub versions: Versions,
}

/// A comparison with a Python variable or version on one side.
pub struct Comparison {
    pub at: Point,
    pub sides: [Word; 2],
    pub operator: Word,
    pub values: [Text; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    Pybind11,
    Nanobind,
}

/// A binding library being loaded that does not search, and relies on `family`'s targets.
pub struct Bindings {
    pub at: Point,
    pub library: Library,
    pub family: Family,
    pub has_interpreter: bool,
    pub has_module: bool,
    pub doubt: Doubt,
}

/// Something that kept the model from following the project.
pub struct Problem {
    pub span: Span,
    pub message: String,
}
