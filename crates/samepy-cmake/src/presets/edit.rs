//! Setting one value in a presets file, with every other byte kept.

use jsonc_parser::ast::{Array, Object, Value as Node};
use jsonc_parser::common::{Range, Ranged};
use serde_json::{Value, json};

pub const CONFIGURE: &str = "configurePresets";

/// Text that a preset will not take for a macro.
pub fn literal(text: &str) -> String {
    text.replace('$', "${dollar}")
}

/// The text of a presets file with `value` at `keys` inside the preset `name` of `kind`.
/// The preset, and objects on the way, are added if need be.
pub fn set(
    text: &str,
    kind: &str,
    name: &str,
    keys: &[&str],
    value: &Value,
) -> Result<String, String> {
    if let Some(rest) = text.strip_prefix('\u{feff}') {
        return Ok(format!("\u{feff}{}", set(rest, kind, name, keys, value)?));
    }
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    let Some(Node::Object(root)) = parsed.map_err(|error| error.to_string())?.value else {
        return Err("it is not a JSON object".to_owned());
    };
    let with_preset = match root.get(kind).map(|property| &property.value) {
        None => {
            let others = root.properties.iter().rfind(|it| it.name.as_str().ends_with("Presets"));
            let before = others.or(root.properties.last()).map(Ranged::range);
            append(text, root.range, before, &format!("\"{kind}\": "), &json!([{ "name": name }]))
        }
        Some(Node::Array(list)) => match named(list, name) {
            Some(preset) => return Ok(set_within(text, preset, keys, value)),
            None => append(
                text,
                list.range,
                list.elements.last().map(Ranged::range),
                "",
                &json!({ "name": name }),
            ),
        },
        Some(_) => return Err(format!("`{kind}` is not an array")),
    };
    set(&with_preset, kind, name, keys, value)
}

/// The text without `variable` among the cache variables of the preset `name`.
pub fn unset(text: &str, name: &str, variable: &str) -> String {
    if let Some(rest) = text.strip_prefix('\u{feff}') {
        return format!("\u{feff}{}", unset(rest, name, variable));
    }
    let range = || {
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
        let root = parsed.ok()?.value?;
        let preset = named(root.as_object()?.get_array(CONFIGURE)?, name)?;
        let all = &preset.get_object("cacheVariables")?.properties;
        let at = all.iter().position(|property| property.name.as_str() == variable)?;
        // One of the commas beside it goes too.
        Some(match (all[..at].last(), all.get(at + 1)) {
            (Some(before), _) => Range { start: before.end(), end: all[at].end() },
            (None, Some(after)) => Range { start: all[at].start(), end: after.start() },
            (None, None) => all[at].range,
        })
    };
    range().map_or_else(|| text.to_owned(), |range| splice(text, range, ""))
}

fn named<'a>(list: &'a Array<'a>, name: &str) -> Option<&'a Object<'a>> {
    let mut presets = list.elements.iter().filter_map(Node::as_object);
    presets.find(|preset| preset.get_string("name").is_some_and(|own| own.value == name))
}

fn set_within(text: &str, object: &Object, keys: &[&str], value: &Value) -> String {
    let Some((key, deeper)) = keys.split_first() else { return text.to_owned() };
    let nested = deeper.iter().rev().fold(value.clone(), |inner, key| json!({ *key: inner }));
    match object.get(key).map(|property| &property.value) {
        Some(Node::Object(inner)) if !deeper.is_empty() => set_within(text, inner, deeper, value),
        Some(old) if Value::from(old.clone()) == nested => text.to_owned(),
        Some(old) => {
            splice(text, old.range(), &render(text, &nested, indent_at(text, old.start())))
        }
        None => append(
            text,
            object.range,
            object.properties.last().map(Ranged::range),
            &format!("{}: ", json!(key)),
            &nested,
        ),
    }
}

/// Adds `label` and `value` after the item `last` of the array or object at `container`.
fn append(text: &str, container: Range, last: Option<Range>, label: &str, value: &Value) -> String {
    let (newline, outer) = (newline(text), indent_at(text, container.start));
    let own_line = last.filter(|last| text[container.start..last.start].contains('\n'));
    let indent = own_line.map_or_else(
        || format!("{outer}{}", indent_unit(text)),
        |last| indent_at(text, last.start).to_owned(),
    );
    let item = format!("{newline}{indent}{label}{}", render(text, value, &indent));
    let (at, addition) = match last {
        Some(last) => (last.end, format!(",{item}")),
        None => (container.start + 1, format!("{item}{newline}{outer}")),
    };
    splice(text, Range { start: at, end: at }, &addition)
}

/// JSON in the file's own indentation and line ends.
fn render(text: &str, value: &Value, indent: &str) -> String {
    let pretty = format!("{value:#}");
    let lines = pretty.lines().map(|line| {
        let content = line.trim_start();
        indent_unit(text).repeat((line.len() - content.len()) / 2) + content
    });
    lines.collect::<Vec<_>>().join(&format!("{}{indent}", newline(text)))
}

fn splice(text: &str, range: Range, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}

fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn leading_blanks(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn indent_at(text: &str, offset: usize) -> &str {
    leading_blanks(text[..offset].rsplit('\n').next().unwrap_or_default())
}

fn indent_unit(text: &str) -> &str {
    text.lines().map(leading_blanks).find(|indent| !indent.is_empty()).unwrap_or("  ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn follows_the_files_style() {
        let before = "\u{feff}{\r\n\t\"version\": 3, // mine\r\n\t\"configurePresets\": [\r\n\t\t{\"name\":\"é\"}\r\n\t]\r\n}";
        let added = ",\r\n\t\t{\r\n\t\t\t\"name\": \"py\",\r\n\t\t\t\"a\": {\r\n\t\t\t\t\"b\": 1\r\n\t\t\t}\r\n\t\t}";
        let after = set(before, CONFIGURE, "py", &["a", "b"], &json!(1)).unwrap();
        assert_eq!(after, before.replace("\"é\"}", &format!("\"é\"}}{added}")));
        assert_eq!(
            set(&after, CONFIGURE, "py", &["a", "b"], &json!(2)).unwrap(),
            after.replace('1', "2")
        );
    }

    #[test]
    fn a_variable_is_removed_from_any_place() {
        let file = |variables: &str| {
            format!(
                "\u{feff}{{\"{CONFIGURE}\": [{{\"name\": \"p\", \"cacheVariables\": {{{variables}}}}}]}}"
            )
        };
        let both = file(r#""a": null, "b": "é""#);
        assert_eq!(unset(&both, "p", "a"), file(r#""b": "é""#));
        assert_eq!(unset(&unset(&both, "p", "b"), "p", "a"), file(""));
        assert_eq!(unset(&both, "other", "a"), both);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_stays_text(name in "\\PC*", value in "\\PC*", start in prop::sample::select(&["{}", "{\"configurePresets\":[]}", "{\n  \"configurePresets\": [{\"x\": 1}]\n}\n"][..])) {
            let after = set(start, CONFIGURE, &name, &["cacheVariables", "X"], &json!(value)).unwrap();
            let parsed: Value = serde_json::from_str(&after).unwrap();
            prop_assert_eq!(parsed[CONFIGURE].as_array().unwrap().last().unwrap(), &json!({"name": name, "cacheVariables": {"X": value}}));
            prop_assert_eq!(set(&after, CONFIGURE, &name, &["cacheVariables", "X"], &json!(value)).unwrap(), after);
        }
    }
}
