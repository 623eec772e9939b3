//! The CMake language, over bytes. Parsing always gives commands plus errors, and holds only ranges
//! of the source, so nothing is lost. Blocks are links in a flat list: no depth can overflow a stack.

mod lexer;
mod parser;

use std::ops::Range;

pub use lexer::{Token, TokenKind, is_name_byte, tokens};
pub use parser::parse;

#[derive(Debug, Default)]
pub struct Script {
    pub commands: Vec<Command>,
    pub comments: Vec<Range<usize>>,
    pub errors: Vec<SyntaxError>,
}

#[derive(Debug)]
pub struct Command {
    /// In lower case.
    pub name: Box<str>,
    /// From the name to the closing parenthesis.
    pub range: Range<usize>,
    /// Inner parentheses are unquoted arguments of their own, as CMake passes them.
    pub arguments: Box<[Argument]>,
    /// For a command that opens a block or an arm: the index of the one that ends it.
    pub closer: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Unquoted,
    Quoted,
    Bracket,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    pub quoting: Quoting,
    /// With its quotes or brackets.
    pub range: Range<usize>,
    /// Without them.
    pub content: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub range: Range<usize>,
    pub message: &'static str,
}

impl Script {
    /// The index of the last command of the block that `index` opens, or `index` if it opens none.
    pub fn block_end(&self, mut index: usize) -> usize {
        while let Some(closer) = self.commands[index].closer {
            index = closer;
        }
        index
    }

    /// The index of the command that holds this byte.
    pub fn command_at(&self, offset: usize) -> Option<usize> {
        let index = self.commands.partition_point(|command| command.range.end <= offset);
        self.commands.get(index)?.range.contains(&offset).then_some(index)
    }

    pub fn is_comment(&self, offset: usize) -> bool {
        let index = self.comments.partition_point(|comment| comment.end <= offset);
        self.comments.get(index).is_some_and(|comment| comment.contains(&offset))
    }
}
