//! Prints the files named on standard input that have a syntax error or don't print back exactly.
//! The end-to-end tests compare the list with what CMake itself rejects.

use std::io::{self, Write};

use samepy_cmake::syntax::{parse, tokens};

fn main() -> io::Result<()> {
    for path in io::stdin().lines() {
        let path = path?;
        let source = std::fs::read(&path)?;
        let printed: Vec<_> = tokens(&source).map(|token| &source[token.range]).collect();
        if printed.concat() != source || !parse(&source).errors.is_empty() {
            writeln!(io::stdout(), "{path}")?;
        }
    }
    Ok(())
}
