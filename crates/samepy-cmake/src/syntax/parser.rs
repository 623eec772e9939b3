//! Groups tokens into commands, and links the commands that make a block.

use std::ops::Range;

use super::lexer::{Token, TokenKind, bracket_opener, is_name_byte, tokens};
use super::{Argument, Command, Quoting, Script, SyntaxError};

const BLOCKS: [&str; 6] = ["if", "foreach", "while", "function", "macro", "block"];

pub fn parse(source: &[u8]) -> Script {
    let mut parser = Parser { source, tokens: tokens(source), script: Script::default() };
    while let Some(token) = parser.next() {
        if token.kind != TokenKind::Newline {
            parser.command(token);
        }
    }
    link_blocks(&mut parser.script);
    parser.script
}

struct Parser<'a, I> {
    source: &'a [u8],
    tokens: I,
    script: Script,
}

impl<I: Iterator<Item = Token>> Parser<'_, I> {
    /// The next token that is neither a blank nor a comment.
    fn next(&mut self) -> Option<Token> {
        loop {
            let token = self.tokens.next()?;
            match token.kind {
                TokenKind::Space => {}
                TokenKind::Comment => self.script.comments.push(token.range),
                TokenKind::Unterminated => self.error(token.range, "this is never closed"),
                _ => return Some(token),
            }
        }
    }

    fn error(&mut self, range: Range<usize>, message: &'static str) {
        self.script.errors.push(SyntaxError { range, message });
    }

    fn command(&mut self, first: Token) {
        let name = &self.source[first.range.clone()];
        let mut last = Some(first.clone());
        if name.iter().all(|&byte| is_name_byte(byte)) {
            last = self.next();
            if last.as_ref().is_some_and(|token| token.kind == TokenKind::Open) {
                return self.arguments(first.range);
            }
        }
        self.error(first.range, "expected a command");
        while last.is_some_and(|token| token.kind != TokenKind::Newline) {
            last = self.next();
        }
    }

    fn arguments(&mut self, name: Range<usize>) {
        let mut arguments = Vec::new();
        let mut depth = 0_usize;
        while let Some(Token { kind, range }) = self.next() {
            let (quoting, edge) = match kind {
                TokenKind::Newline => continue,
                TokenKind::Quoted => (Quoting::Quoted, 1),
                TokenKind::Bracket => {
                    (Quoting::Bracket, bracket_opener(&self.source[range.clone()]).unwrap_or(0))
                }
                TokenKind::Close if depth == 0 => {
                    let lower = String::from_utf8_lossy(&self.source[name.clone()]).to_lowercase();
                    return self.script.commands.push(Command {
                        name: lower.into(),
                        range: name.start..range.end,
                        arguments: arguments.into(),
                        closer: None,
                    });
                }
                _ => (Quoting::Unquoted, 0),
            };
            depth += usize::from(kind == TokenKind::Open);
            depth -= usize::from(kind == TokenKind::Close);
            arguments.push(Argument {
                quoting,
                content: range.start + edge..range.end - edge,
                range,
            });
        }
        self.error(name, "this command has no closing parenthesis");
    }
}

fn link_blocks(Script { commands, errors, .. }: &mut Script) {
    let mut open: Vec<(&str, usize)> = Vec::new();
    for index in 0..commands.len() {
        let name = &*commands[index].name;
        if let Some(kind) = BLOCKS.into_iter().find(|&kind| kind == name) {
            open.push((kind, index));
            continue;
        }
        let is_arm = matches!(name, "else" | "elseif");
        let ends = if is_arm { Some("if") } else { name.strip_prefix("end") };
        let Some(kind) = BLOCKS.into_iter().find(|&kind| Some(kind) == ends) else { continue };
        match open.pop_if(|(innermost, _)| *innermost == kind) {
            Some((_, opener)) => {
                commands[opener].closer = Some(index);
                open.extend(is_arm.then_some((kind, index)));
            }
            None => errors.push(SyntaxError {
                range: commands[index].range.clone(),
                message: "this matches no open block",
            }),
        }
    }
    errors.extend(open.into_iter().map(|(_, opener)| SyntaxError {
        range: commands[opener].range.clone(),
        message: "this block is never ended",
    }));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn arguments(source: &str) -> Vec<&str> {
        let script = parse(source.as_bytes());
        assert_eq!(script.errors, []);
        script.commands[0]
            .arguments
            .iter()
            .map(|argument| &source[argument.content.clone()])
            .collect()
    }

    #[test]
    fn reads_every_kind_of_argument() {
        assert_eq!(arguments("\u{feff}F (a \"b\\\" c\" [=[d]]e]=])"), ["a", "b\\\" c", "d]]e"]);
        assert_eq!(arguments("f(a\"b c\"d $(MAKE) e\\ f)"), ["a\"b c\"d", "$(MAKE)", "e\\ f"]);
        assert_eq!(arguments("f((a) # )\r\n #[[ ) ]] b#c\n)"), ["(", "a", ")", "b"]);
    }

    #[test]
    fn links_the_arms_of_a_block() {
        let script = parse(b"if(a)\nforeach(b)\nendforeach()\nELSE()\nendif()");
        let closers: Vec<_> = script.commands.iter().map(|command| command.closer).collect();
        assert_eq!(closers, [Some(3), Some(2), None, Some(4), None]);
        assert_eq!(script.block_end(0), 4);
    }

    #[test]
    fn goes_on_after_an_error() {
        for broken in ["@INIT@\n", "word\n", "endif()\n", "if(a)\n", ") (\n"] {
            let script = parse(format!("{broken}last()").as_bytes());
            assert_eq!(script.errors.len(), 1, "{broken}");
            assert_eq!(&*script.commands.last().unwrap().name, "last");
        }
        for broken in ["f(", "f(\"a)", "f([[a)", "#[[ a"] {
            assert!(!parse(broken.as_bytes()).errors.is_empty(), "{broken}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000)
        })]

        #[test]
        fn tokens_cover_any_bytes(source in prop::collection::vec(
            prop::sample::select(&b"if()\"\\[]=#$ \r\n\xff\0"[..]), 0..40
        )) {
            let printed: Vec<u8> = tokens(&source).flat_map(|t| source[t.range].to_vec()).collect();
            prop_assert_eq!(&printed, &source);
            for argument in parse(&source).commands.iter().flat_map(|command| &command.arguments) {
                prop_assert!(source.get(argument.content.clone()).is_some());
            }
        }
    }
}
