//! The keys and strings of a JSON or TOML file, with their places.

use std::ops::Range;

use bstr::ByteSlice;
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use toml::de::{DeTable, DeValue};

use crate::tree::{Kind, Language, Source};

/// The JSON parser recurses, so a deeper file is passed over.
const MAX_DEPTH: usize = 128;

/// Both lists are in the order of the file.
#[derive(Default)]
pub struct Document {
    /// The keys that CMake is given as variables, each with a number for its table.
    definitions: Vec<(Range<usize>, usize)>,
    strings: Vec<(Range<usize>, String)>,
    /// Where the parsed text starts in the file.
    base: usize,
}

impl Document {
    /// `None` for a file of another format, or one that does not parse.
    pub fn parse(source: &Source) -> Option<Self> {
        let Kind::Driver(language @ (Language::Json | Language::Toml)) = source.kind else {
            return None;
        };
        let base = source.text_start();
        let mut document = Self { base, ..Self::default() };
        // One byte for each that is not UTF-8 keeps the offsets.
        let chunks = source.bytes[base..].utf8_chunks();
        let text: String =
            chunks.map(|it| it.valid().to_owned() + &"?".repeat(it.invalid().len())).collect();
        if language == Language::Toml {
            document.add_table(DeTable::parse(&text).ok()?.get_ref(), "");
        } else if depth(&text) <= MAX_DEPTH {
            let json = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default());
            document.add_json(&json.ok()?.value?, "");
            // A preset may inherit the flags of any other.
            if source.bytes.contains_str("\"inherits\"") {
                document.definitions.iter_mut().for_each(|it| it.1 = 0);
            }
        }
        document.definitions.sort_by_key(|it| it.0.start);
        document.strings.sort_by_key(|it| it.0.start);
        Some(document)
    }

    fn add_json(&mut self, value: &Value, key: &str) {
        match value {
            Value::StringLit(text) => {
                self.strings.push((text.start()..text.end(), text.value.to_string()))
            }
            Value::Array(array) => array.elements.iter().for_each(|it| self.add_json(it, key)),
            Value::Object(object) => {
                for property in &object.properties {
                    if key == "cacheVariables" || key.ends_with("configureSettings") {
                        let range = property.name.start()..property.name.end();
                        self.definitions.push((range, object.start()));
                    }
                    self.add_json(&property.value, property.name.as_str());
                }
            }
            _ => {}
        }
    }

    fn add_table(&mut self, table: &DeTable, path: &str) {
        let defines = [".define", ".defines", "cmake.options"].iter().any(|it| path.ends_with(it));
        for (key, value) in table {
            if defines {
                self.definitions.push((key.span(), 0));
            }
            self.add_toml(value, &format!("{path}.{}", key.get_ref()));
        }
    }

    fn add_toml(&mut self, value: &toml::Spanned<DeValue>, path: &str) {
        match value.get_ref() {
            DeValue::String(text) => self.strings.push((value.span(), text.to_string())),
            DeValue::Array(items) => items.iter().for_each(|it| self.add_toml(it, path)),
            DeValue::Table(table) => self.add_table(table, path),
            _ => {}
        }
    }

    /// If a variable's name is a key here: the number that the keys of its table share.
    pub fn definitions_around(&self, offset: usize) -> Option<usize> {
        self.find(&self.definitions, offset).map(|it| it.1)
    }

    /// Where the string starts, and its value.
    pub fn string_around(&self, offset: usize) -> Option<(usize, &str)> {
        self.find(&self.strings, offset).map(|it| (it.0.start, it.1.as_str()))
    }

    fn find<'d, T>(
        &self,
        all: &'d [(Range<usize>, T)],
        offset: usize,
    ) -> Option<&'d (Range<usize>, T)> {
        let offset = offset.checked_sub(self.base)?;
        all.get(all.partition_point(|it| it.0.end <= offset)).filter(|it| it.0.contains(&offset))
    }
}

fn depth(json: &str) -> usize {
    let mut scanner = jsonc_parser::Scanner::new(json, &Default::default());
    let (mut depth, mut deepest) = (0_usize, 0);
    while let Ok(Some(token)) = scanner.scan() {
        match token {
            Token::OpenBrace | Token::OpenBracket => depth += 1,
            Token::CloseBrace | Token::CloseBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
