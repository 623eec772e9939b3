//! A Python dictionary of strings and numbers, read as data.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::str::Chars;

/// The dictionary that `source` assigns to `name`. A value that is no string is kept as written.
pub(super) fn dictionary(source: &str, name: &str) -> Option<BTreeMap<String, String>> {
    let body = source.match_indices(name).find_map(|(at, _)| {
        source[at + name.len()..].trim_start().strip_prefix('=')?.trim_start().strip_prefix('{')
    })?;
    let mut rest = body.chars().peekable();
    let mut entries = BTreeMap::new();
    // Strings that stand side by side are one.
    let (mut key, mut text) = (None, String::new());
    loop {
        match rest.next()? {
            quote @ ('\'' | '"') => string(&mut rest, quote, &mut text)?,
            '#' => while rest.next_if(|c| *c != '\n').is_some() {},
            ':' => key = Some(std::mem::take(&mut text)),
            end @ (',' | '}') => {
                entries.extend(key.take().zip(Some(std::mem::take(&mut text))));
                if end == '}' {
                    return Some(entries);
                }
            }
            other if other.is_whitespace() || "()\\".contains(other) => {}
            other => text.push(other),
        }
    }
}

fn string(rest: &mut Peekable<Chars>, quote: char, text: &mut String) -> Option<()> {
    loop {
        match rest.next()? {
            end if end == quote => return Some(()),
            '\\' => match rest.next()? {
                'n' => text.push('\n'),
                't' => text.push('\t'),
                '\n' => {}
                kind @ ('x' | 'u') => {
                    let digits: String = rest.take(if kind == 'x' { 2 } else { 4 }).collect();
                    text.extend(char::from_u32(u32::from_str_radix(&digits, 16).ok()?));
                }
                other => text.push(other),
            },
            other => text.push(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_what_pprint_writes() {
        let source = "# vars\r\nvars = {'A': 'a '\r\n  \"b's\",  # c\r\n 'N': -8, 'P': ('/é:' '{x}, \\xe9')}";
        let entries: Vec<_> = dictionary(source, "vars").unwrap().into_values().collect();
        assert_eq!(entries, ["a b's", "-8", "/é:{x}, é"]);
        assert_eq!(dictionary("vars = load()", "vars"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_strings_are_read_back(entries in prop::collection::btree_map("[A-Z_]{1,5}", r#"[ a'"\\,:{}#é\n]{0,8}"#, 0..5)) {
            let source = format!("vars = {}", serde_json::json!(entries));
            prop_assert_eq!(dictionary(&source, "vars"), Some(entries));
            prop_assert_eq!(dictionary(&source[..source.len() - 1], "vars"), None);
        }
    }
}
