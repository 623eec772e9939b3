//! Which executables a project would treat differently if they were set before it has searched.
//!
//! The pin sets `PYTHON_EXECUTABLE` and its like for code that reads one with no search before it.
//! That would skip a search under `if(NOT PYTHON_EXECUTABLE)`, and answer a search for Python 2.

use super::sources::Call;
use crate::pin::executable_names;

pub(super) fn withheld(calls: &[Call]) -> Vec<String> {
    let is_mentioned = |call: &Call| call.words.iter().any(|word| word.contains("_EXECUTABLE"));
    let mut names = Vec::new();
    for (index, call) in calls.iter().enumerate().filter(|(_, call)| is_mentioned(call)) {
        names.extend(executable_names().filter(|name| {
            match call.name {
                "if" | "elseif" => holds_when_set(&call.words, name)
                    .is_some_and(|holds| decides_more_than_a_default(calls, index, holds)),
                "set" => {
                    call.first() == name && call.words.contains(&"CACHE") && wants_python2(call)
                }
                command => {
                    command.ends_with("program") && call.first() == name && wants_python2(call)
                }
            }
        }));
    }
    names
}

/// Whether the first Python that it names is a Python 2.
fn wants_python2(call: &Call) -> bool {
    let mut commands = call.words.iter().filter_map(|word| word.rsplit('/').next());
    commands.find_map(|it| it.strip_prefix("python")).is_some_and(|rest| rest.starts_with('2'))
}

/// For a condition that tests whether `name` is set: whether that test holds if it is.
fn holds_when_set(words: &[&str], name: &str) -> Option<bool> {
    let reference = format!("${{{name}}}");
    let spellings = [name.to_owned(), format!("CACHE{{{name}}}"), reference.clone()];
    let at = words
        .iter()
        .position(|word| spellings.iter().any(|it| it == word) || word.contains(&reference))?;
    let is_comparison = |word: &str| word.ends_with("EQUAL") || word == "MATCHES";
    let (before, mut holds) = (&words[..at], true);
    match (before.last(), words.get(at + 1), words.get(at + 2)) {
        (_, Some(next), Some(other)) if is_comparison(next) => {
            let is_nothing = other.len() <= 2 || other.contains("NOTFOUND");
            holds = is_nothing.then_some(false)?;
        }
        (Some(last), ..) if is_comparison(last) => return None,
        _ => {}
    }
    let operators = before.iter().rev().take_while(|word| {
        matches!(**word, "NOT" | "(" | "DEFINED" | "EXISTS" | "IS_ABSOLUTE" | "IS_EXECUTABLE")
    });
    Some(holds ^ (operators.filter(|word| **word == "NOT").count() % 2 == 1))
}

/// `index` is that of an `if` or an `elseif`, whose own arm is taken if the name is set or if it is not.
fn decides_more_than_a_default(calls: &[Call], index: usize, holds_when_set: bool) -> bool {
    let Some(closer) = calls[index].closer else { return false };
    let end = std::iter::successors(Some(closer), |at| calls[*at].closer).last().unwrap_or(closer);
    let (own, others) = (&calls[index + 1..closer], &calls[closer..end]);
    let (if_set, if_unset) = if holds_when_set { (own, others) } else { (others, own) };
    let gives_a_default = |call: &Call| match call.name {
        "if" | "elseif" | "else" | "endif" | "message" | "return" | "mark_as_advanced" => true,
        "set" | "unset" | "find_program" => executable_names().any(|name| name == call.first()),
        _ => false,
    };
    let ends_the_file = |call: &Call| {
        call.name == "return" || (call.name == "message" && call.first().ends_with("_ERROR"))
    };
    let mut unconditional = if_set.iter().take_while(|call| call.closer.is_none());
    !if_unset.iter().all(gives_a_default) || unconditional.any(ends_the_file)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use samepy_cmake::syntax;

    use super::*;

    fn is_withheld(code: &str) -> bool {
        let text =
            code.replace('X', "PYTHON_EXECUTABLE").replace("EPYTHON_EXECUTABLEISTS", "EXISTS");
        let script = syntax::parse(text.as_bytes());
        let calls: Vec<_> =
            script.commands.iter().map(|it| Call::of(it, text.as_bytes())).collect();
        !withheld(&calls).is_empty()
    }

    #[test]
    fn a_guard_in_any_spelling() {
        for code in [
            "if(NOT X)\nfind_package(PythonInterp)\nendif()",
            "IF (A AND NOT DEFINED X)\r\nmy_search()\r\nENDIF ()",
            "if(NOT (EXISTS \"${X}\"))\ninclude(FindPythonInterp)\nendif()",
            "if(\"${X}\" STREQUAL \"\")\nfind_package(PythonInterp)\nendif()",
            "if(A)\nelseif(X)\nelse()\nfind_package(PythonInterp)\nendif()",
            "if(X)\nreturn()\nendif()",
            "if(DEFINED X)\nmessage(FATAL_ERROR no)\nendif()",
            "find_program(X NAMES python2.7 python)",
            "set(X /usr/bin/python2 CACHE FILEPATH doc)",
        ] {
            assert!(is_withheld(code), "{code}");
        }
    }

    #[test]
    fn a_leftover_a_default_or_a_demand() {
        for code in [
            "execute_process(COMMAND ${X} -V)",
            "if(NOT DEFINED X)\nset(X /usr/bin/python3)\nendif()",
            "if(NOT X)\nmessage(FATAL_ERROR pass)\nendif()",
            "if(X)\nadd_test(t ${X})\nendif()",
            "if(NOT \"${X}\" STREQUAL \"${LAST}\")\nforget()\nendif()",
            "find_program(X NAMES python3 python2)",
            "# if(NOT X)\nfind_package(PythonInterp)",
        ] {
            assert!(!is_withheld(code), "{code}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn only_a_test_of_the_name_withholds_it(code in r"((if|elseif|else|endif|foreach|f)\((NOT |X |\(|\)|STREQUAL ){0,4}\)\n){0,6}") {
            prop_assert!(!is_withheld(&code) || code.contains('X'));
        }
    }
}
