//! Splits any bytes into tokens that cover them exactly.

use std::ops::Range;

use bstr::ByteSlice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Blanks, and a byte order mark at the start.
    Space,
    Newline,
    Comment,
    Open,
    Close,
    Unquoted,
    Quoted,
    Bracket,
    /// A quote, bracket argument or bracket comment that is never closed.
    Unterminated,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
}

pub fn tokens(source: &[u8]) -> impl Iterator<Item = Token> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (kind, length) = match source.get(at..)? {
            [] => return None,
            [0xef, 0xbb, 0xbf, ..] if at == 0 => (TokenKind::Space, 3),
            rest => token(rest),
        };
        at += length;
        Some(Token { kind, range: at - length..at })
    })
}

fn token(rest: &[u8]) -> (TokenKind, usize) {
    let closed = |kind, length: Option<usize>| match length {
        Some(length) => (kind, length),
        None => (TokenKind::Unterminated, rest.len()),
    };
    match rest[0] {
        b'\n' => (TokenKind::Newline, 1),
        b'(' => (TokenKind::Open, 1),
        b')' => (TokenKind::Close, 1),
        b' ' | b'\t' | b'\r' => (
            TokenKind::Space,
            rest.iter().take_while(|b| matches!(b, b' ' | b'\t' | b'\r')).count(),
        ),
        b'"' => closed(TokenKind::Quoted, quoted(rest)),
        b'#' => match bracket_opener(&rest[1..]) {
            Some(opener) => closed(TokenKind::Comment, bracket(&rest[1..], opener).map(|n| n + 1)),
            None => (TokenKind::Comment, rest.find_byte(b'\n').unwrap_or(rest.len())),
        },
        _ => match bracket_opener(rest) {
            Some(opener) => closed(TokenKind::Bracket, bracket(rest, opener)),
            None => (TokenKind::Unquoted, unquoted(rest)),
        },
    }
}

/// The length of a leading `[[` or `[==[`.
pub(super) fn bracket_opener(text: &[u8]) -> Option<usize> {
    let equals = text.strip_prefix(b"[")?.iter().take_while(|&&byte| byte == b'=').count();
    (text.get(equals + 1) == Some(&b'[')).then_some(equals + 2)
}

fn bracket(text: &[u8], opener: usize) -> Option<usize> {
    let closer = text[..opener].replace("[", "]");
    Some(opener + text[opener..].find(closer)? + opener)
}

fn quoted(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', text.get(at..)?)?;
        if text[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// CMake also takes `a"b c"` and `$(MAKEVAR)` as part of one unquoted argument.
fn unquoted(text: &[u8]) -> usize {
    let mut at = 0;
    while let Some(length) = element(&text[at..]).or_else(|| inner_quote(&text[at..])) {
        at += length;
    }
    at.max(1)
}

fn element(text: &[u8]) -> Option<usize> {
    match text {
        [b'$', b'(', name @ ..] => {
            let length = name.iter().take_while(|&&byte| is_name_byte(byte)).count();
            Some(if name.get(length) == Some(&b')') { length + 3 } else { 1 })
        }
        [b'\\', escaped, ..] if *escaped != b'\n' => Some(2),
        [] | [b' ' | b'\t' | b'\r' | b'\n' | b'(' | b')' | b'#' | b'"' | b'\\', ..] => None,
        _ => Some(1),
    }
}

fn inner_quote(text: &[u8]) -> Option<usize> {
    text.strip_prefix(b"\"")?;
    let mut at = 1;
    loop {
        at += match text.get(at)? {
            b'"' => return Some(at + 1),
            b' ' | b'\t' => 1,
            _ => element(&text[at..])?,
        };
    }
}

/// Whether a command's name, or a plain variable's, can hold this byte.
pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
