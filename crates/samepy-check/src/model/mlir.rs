//! Hints for another build that runs both FindPython3 and FindPython, as MLIR's does.

use std::cell::LazyCell;

use bstr::ByteSlice;
use samepy_cmake::names::{Family, Part};

use super::{Call, Project, Word};
use crate::inputs::{self, Flag};
use crate::name::{self, MLIR_BINDINGS, Name};
use crate::tree::{Kind, Language, Span, Tree};

/// A hint that another build is given for only one of its two searches.
pub struct LoneHint<'p> {
    pub span: Span,
    pub twin: String,
    pub other: Family,
    /// `None` for an argument of a CMake command.
    pub flag: Option<&'p Flag>,
    pub is_mlir: bool,
}

/// Whether the flag's command builds MLIR and its bindings, from sources that are not in the tree.
/// `is_ours` says that it seems to configure a project of the tree.
pub(super) fn is_for_outside_mlir(tree: &Tree, flag: &Flag, is_ours: bool) -> bool {
    let context = flag.context(tree);
    let is_in_a_sentence = flag.invocation.command.is_none()
        && tree.source(flag.span.file).kind == Kind::Driver(Language::Prose);
    inputs::switches(context, MLIR_BINDINGS).any(|is_on| is_on)
        && (!is_ours || (context.contains_str("LLVM_ENABLE_PROJECTS") && !is_in_a_sentence))
        && tree.files_named("MLIRDetectPythonEnv.cmake").is_empty()
}

/// The other modern family, where it lacks a hint that chooses the Python.
fn lacking(hint: Name, all: impl Iterator<Item = Name>) -> Option<Family> {
    let other = match hint.family {
        Family::Python3 => Family::Python,
        Family::Python => Family::Python3,
        Family::Legacy => return None,
    };
    let mut theirs = all.filter(|it| it.exact && it.family == other);
    let is_choice = hint.exact
        && hint.is_input()
        && hint.part != Part::NumPy
        && !hint.suffix().starts_with("ARTIFACTS");
    (is_choice && !theirs.any(|it| it.suffix() == hint.suffix() || it.suffix() == "EXECUTABLE"))
        .then_some(other)
}

impl Project<'_> {
    pub fn lone_hints(&self) -> Vec<LoneHint<'_>> {
        let in_scripts = self.mlir_flags.iter().filter_map(|flag| {
            let key = |it: &Flag| (it.span.file, it.command);
            let beside = self.mlir_flags.iter().filter(|it| key(it) == key(flag));
            let other = lacking(flag.name, beside.map(|it| it.name))?;
            let twin = flag.name.input_in(other)?;
            Some(LoneHint { span: flag.span, twin, other, flag: Some(flag), is_mlir: true })
        });
        let calls = self.calls.iter().enumerate();
        let in_calls = calls.flat_map(|(index, call)| self.lone_arguments(index, call));
        let is_old = LazyCell::new(|| self.tree.builds_on_old_mlir());
        in_scripts.chain(in_calls).filter(|it| !(it.is_mlir && *is_old)).collect()
    }

    fn lone_arguments(&self, index: usize, call: &Call) -> Vec<LoneHint<'_>> {
        let turns_on = |word: &Word| {
            word.text.starts_with("-D")
                && inputs::switches(word.text.as_bytes(), MLIR_BINDINGS).any(|is_on| is_on)
        };
        let is_mlir = call.words.iter().any(turns_on);
        if !is_mlir && !self.sub_builds.iter().any(|it| it.call == index && it.is_split) {
            return Vec::new();
        }
        let hint = |word: &Word| {
            let text = word.text.strip_prefix("-D")?.split([':', '=']).next()?;
            Some((Name::parse(text)?, word.span))
        };
        let hints: Vec<_> = call.words.iter().filter_map(hint).collect();
        let lone = |&(name, word): &(Name, Span)| {
            let other = lacking(name, hints.iter().map(|it| it.0))?;
            // The flag may have been put into a list further up.
            let source = self.tree.source(word.file);
            let above = self.tree.mentions_in(Span { start: 0, ..word });
            let is_flag = |it: &&name::Mention| {
                it.name == name
                    && source.bytes[..it.range.start].ends_with(b"-D")
                    && !source.script.is_comment(it.range.start)
            };
            let span =
                above.iter().rfind(is_flag).map_or(word, |it| Span::new(word.file, &it.range));
            Some(LoneHint { span, twin: name.input_in(other)?, other, flag: None, is_mlir })
        };
        hints.iter().filter_map(lone).collect()
    }
}
