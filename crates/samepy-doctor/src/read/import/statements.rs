//! The imports that running a Python file makes. It is no parser: it follows only indentation.

use std::path::Path;

use samepy_python::files;

const LARGEST: u64 = 8 << 20;

/// How sure it is that an import runs, and that its failure is the file's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// In a function, or for a type checker.
    Later,
    /// Its failure is caught.
    Guarded,
    Conditional,
    Always,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub line: usize,
    /// With the dots of a relative import.
    pub module: String,
    /// What follows `from … import`.
    pub names: Vec<String>,
    pub reach: Reach,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Source {
    pub statements: Vec<Statement>,
    /// Whether it may define a name before one of its `from . import`.
    pub defines_first: bool,
    /// Whether it may change what later imports find.
    pub meddles: bool,
    /// Whether it may load a library by its path.
    pub opens_libraries: bool,
    /// Whether it may make a library's symbols visible to every module.
    pub shares_symbols: bool,
}

struct Block {
    indent: usize,
    reach: Reach,
    /// For a handler of ImportError that has not raised yet: the statements of its `try`.
    swallows: Option<std::ops::Range<usize>>,
    /// For a `try` and its handlers: where its statements start, and once that is known, where they end.
    tried: Option<(usize, Option<usize>)>,
}

impl Source {
    pub fn read(file: &Path) -> Self {
        let is_plain = file.metadata().is_ok_and(|it| it.is_file() && it.len() < LARGEST);
        is_plain
            .then(|| files::text(file))
            .flatten()
            .map(|text| Self::parse(&text))
            .unwrap_or_default()
    }

    fn parse(text: &str) -> Self {
        let (mut source, mut blocks) = (Self::default(), Vec::<Block>::new());
        let mut has_defined = false;
        for Line { number, indent, code } in lines(text) {
            let mut previous = None;
            while let Some(block) = blocks.pop_if(|block| block.indent >= indent) {
                source.close(&block);
                previous = Some(block);
            }
            let has = |pieces: &[&str]| pieces.iter().any(|piece| code.contains(piece));
            source.meddles |=
                has(&["sys.path", "sys.modules", "meta_path", "__path__", "addsitedir"]);
            source.opens_libraries |= has(&["CDLL", "LoadLibrary", "load_library"]);
            source.shares_symbols |= has(&["RTLD_GLOBAL", "setdlopenflags"]);
            let reach = blocks.last().map_or(Reach::Always, |block| block.reach);
            let keyword =
                code.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
            match (keyword, code.ends_with(':')) {
                (_, true) => blocks.push(source.open(keyword, &code, indent, reach, previous)),
                ("import" | "from", _) => {
                    source.defines_first |= has_defined && code.starts_with("from . ");
                    source.add(number, &code, reach);
                }
                _ if keyword == "raise" || code.starts_with("sys.exit(") => {
                    blocks.last_mut().and_then(|block| block.swallows.take());
                }
                _ => {}
            }
            has_defined |= matches!(keyword, "def" | "class")
                || (code.contains('=') && !code.starts_with("__"))
                || code.contains(" as ") && keyword != "except";
        }
        blocks.iter().for_each(|block| source.close(block));
        source
    }

    fn open(
        &self,
        keyword: &str,
        code: &str,
        indent: usize,
        outer: Reach,
        previous: Option<Block>,
    ) -> Block {
        let count = self.statements.len();
        let tried =
            previous.and_then(|it| it.tried).map(|(start, end)| (start, end.or(Some(count))));
        let tried = match keyword {
            "try" => Some((count, None)),
            "except" | "else" | "finally" => tried,
            _ => None,
        };
        let reach = match keyword {
            "def" | "async" | "class" => Reach::Later,
            "if" if code.contains("TYPE_CHECKING") || code.contains("__name__ ==") => Reach::Later,
            "with" if code.contains("suppress") => Reach::Guarded,
            "try" | "with" | "finally" => Reach::Always,
            _ if tried.is_some() => Reach::Guarded,
            _ => Reach::Conditional,
        };
        let catches = code == "except:"
            || ["ImportError", "ModuleNotFoundError", "Exception"]
                .iter()
                .any(|it| code.contains(it));
        let swallows = tried.filter(|_| keyword == "except" && catches);
        let swallows = swallows.map(|(start, end)| start..end.unwrap_or(count));
        Block { indent, reach: reach.min(outer), swallows, tried }
    }

    fn close(&mut self, block: &Block) {
        for statement in &mut self.statements[block.swallows.clone().unwrap_or_default()] {
            statement.reach = statement.reach.min(Reach::Guarded);
        }
    }

    fn add(&mut self, line: usize, code: &str, reach: Reach) {
        let code =
            code.replace(['(', ')'], " ").replace('*', " * ").replace(".import ", ". import ");
        let names = |list: &str| -> Vec<String> {
            list.split(',')
                .filter_map(|it| it.split_whitespace().next())
                .map(str::to_owned)
                .collect()
        };
        let from = code.strip_prefix("from").and_then(|rest| rest.split_once(" import "));
        let statement = |module, names| Statement { line, module, names, reach };
        match from {
            Some((module, list)) => {
                self.statements.push(statement(module.replace(' ', ""), names(list)))
            }
            None => {
                let modules = code.strip_prefix("import ").map(names).unwrap_or_default();
                self.statements.extend(modules.into_iter().map(|it| statement(it, Vec::new())));
            }
        }
    }
}

/// A statement or the head of a block, less its comments and the contents of its strings.
#[derive(Default)]
struct Line {
    number: usize,
    indent: usize,
    code: String,
}

fn lines(text: &str) -> Vec<Line> {
    let (mut all, mut line) = (Vec::new(), Line::default());
    let (mut rest, mut number, mut depth) = (text, 1, 0usize);
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        let mut next_indent = None;
        match c {
            '#' => length = rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' => {
                length = string_length(rest);
                line.code.push_str("''");
            }
            '\\' => {
                length = rest.find('\n').map_or(rest.len(), |at| at + 1);
                line.code.push(' ');
            }
            '\n' if depth == 0 => next_indent = Some(0),
            ';' if depth == 0 => next_indent = Some(line.indent),
            ':' if depth == 0 && starts_a_block(&line.code) && !rest.starts_with(":=") => {
                line.code = format!("{}:", line.code.trim_end());
                next_indent = Some(line.indent + 1);
            }
            ' ' | '\t' if line.code.is_empty() => line.indent += usize::from(line.number == 0),
            '\r' | '\x0c' if line.code.is_empty() => {}
            _ => {
                match c {
                    '(' | '[' | '{' => depth += 1,
                    ')' | ']' | '}' => depth = depth.saturating_sub(1),
                    _ => {}
                }
                line.code.push(if c.is_whitespace() { ' ' } else { c });
            }
        }
        if line.number == 0 && !line.code.is_empty() {
            line.number = number;
        }
        number += rest.as_bytes()[..length].iter().filter(|&&byte| byte == b'\n').count();
        rest = &rest[length..];
        if let Some(indent) = next_indent {
            // What follows on the same line has its number, and its blanks are no indentation.
            let next =
                Line { number: if c == '\n' { 0 } else { number }, indent, code: String::new() };
            all.push(std::mem::replace(&mut line, next));
        }
    }
    all.push(line);
    all.retain(|line| !line.code.is_empty());
    all
}

fn starts_a_block(code: &str) -> bool {
    const KEYWORDS: &str =
        "if elif else try except finally with for while def class async match case";
    let first = code.split(|c: char| !c.is_alphanumeric() && c != '_').next();
    KEYWORDS.split(' ').any(|keyword| Some(keyword) == first)
}

/// Of the literal that `text` starts with. One that is not closed ends with its line.
fn string_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let quote = &bytes[..if bytes.starts_with(&[bytes[0]; 3]) { 3 } else { 1 }];
    let mut at = quote.len();
    while at < bytes.len() {
        match &bytes[at..] {
            rest if rest.starts_with(quote) => return at + quote.len(),
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', ..] => at += 2,
            [b'\n', ..] if quote.len() == 1 => return at,
            _ => at += 1,
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const FILE: &str = r#""""Café.
import prose
"""
import a.b as c, d  # import comment
from . import (e,
    f as g)
try:
    from .raised import*
except ImportError as error:
    raise SystemError("'") from error
try: import caught
except (OSError, ImportError):
    if x:
        raise
    import fallback
if (n := {1: 2}): import maybe; import also
else:
    def f(x: int):
        import later
import \
    last
"#;

    fn summary(text: &str) -> Vec<String> {
        let statements = Source::parse(text).statements.into_iter();
        statements
            .map(|it| format!("{} {} {} {:?}", it.line, it.module, it.names.join(","), it.reach))
            .collect()
    }

    #[test]
    fn each_import_has_its_reach() {
        let expected = "4 a.b  Always|4 d  Always|5 . e,f Always|8 .raised * Always|11 caught  Guarded|\
            15 fallback  Guarded|16 maybe  Conditional|16 also  Conditional|19 later  Later|20 last  Always";
        assert_eq!(summary(FILE).join("|"), expected);
        assert_eq!(summary(&FILE.replace('\n', "\r\n").replace("    ", "\t")), summary(FILE));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 128, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn scraps_never_panic(text in r#"(import |from |try:|except:|raise|else:|"""|["'\\\n\r ():;#.,éx]){0,40}"#) {
            prop_assert!(Source::parse(&text).statements.len() <= text.len());
        }
    }
}
