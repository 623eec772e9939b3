//! Signs of Python 2 in a file: code that needs it, and lines that choose or offer it.

use std::ops::Range;

use regex::bytes::Regex;

use super::Source;
use super::pattern::{Pattern, pattern};

/// Matches strings and comments whole, so that the group is found only in code.
static OLD_STATEMENT: Pattern = pattern!(
    r#"(?xm-u) """(?s:.*?)""" | '''(?s:.*?)''' | \#.*
    | (?: ^ (?:\xEF\xBB\xBF)? | [:;] ) [\ \t]* (
        print [\ \t]+ [\w"'>] | print ["'] | except [\ \t]+ [\w.]+ , [\ \t]* \w+ : | raise [\ \t]+ [\w.]+ ,
    ) | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*'"#
);

/// Python 3 lacks these, but a script may reach them only on Python 2, or get them from an import.
static OLD_IDIOM: Pattern = pattern!(r"(?-u)\bxrange\(|\.iter(?:items|values)\(\)");

static OLD_CALL: Pattern = pattern!(r"(?-u)\bexecfile\(");

/// A script with one of these tells Python 2 from Python 3 as it runs.
static VERSION_GUARD: Pattern =
    pattern!(r"(?-u)version_info|sys\.version|hexversion|PY[23]|NameError");

/// A `print` statement among the few lines of Python that a CMake argument holds.
static INLINE_PRINT: Pattern = pattern!(r#"(?-u)\bimport\b[^"]*?[;\n] *(print +[\w'\\])"#);

static SHEBANG: Pattern = pattern!(r"(?-u)\A(?:\xEF\xBB\xBF)?(#!.*python2[\d.]*)");

/// A variable that is given Python 2, or an option for it that is not turned off.
static CHOICE: Pattern = pattern!(
    r#"(?xim-u)
        \w+ = [^\s=]* python2 [\d.]* | -D \w* py (?:thon)? _? 2 (?: :\w+ )? = (?: on | 1 | true | yes | \$ )
        | \w* py \w* (?: ver | desired | major ) [\w-]* \ ? [=:] \ ? ["'\[]* 2 (?: \.[67] )? (?: $ | [\s"',\]] )"#
);

/// It is meant to miss little, as it only keeps Python 2 from being given up unasked.
static OFFER: Pattern = pattern!(
    r#"(?xi-u) (?: \b | _ ) (?: py2 \d? | python27 | python (?: [_-]? (?: ver | desired | major ) [a-z_]* )? [\ _(:=>"'\[*`]* (?: version\ | v )? 2 (?: \.[\dx] )? ) \b"#
);

static DENIAL: Pattern = pattern!(r"(?i-u)\b(not?|drop\w*|remov\w*|unsupported|deprecated|eol)\b");

fn group(regex: &Regex, text: &[u8]) -> Option<Range<usize>> {
    regex.captures_iter(text).find_map(|it| Some(it.get(1)?.range()))
}

impl Source {
    /// Whether it is Python that does not drive the build.
    pub fn is_python_code(&self) -> bool {
        self.file_name().ends_with(".py")
            && !["setup.py", "conanfile.py"].contains(&self.file_name())
    }

    /// The first place in a Python script that Python 3 can't run.
    pub fn python2_syntax(&self) -> Option<Range<usize>> {
        // A statement fails to compile wherever it stands; a call fails only if it is reached.
        group(&OLD_STATEMENT, &self.bytes).or_else(|| {
            self.in_code(&OLD_CALL).next().filter(|_| !VERSION_GUARD.is_match(&self.bytes))
        })
    }

    /// The same, for Python code in the arguments of a CMake file.
    pub fn inline_python2(&self) -> Option<Range<usize>> {
        let arguments = self.script.commands.iter().flat_map(|it| &it.arguments);
        arguments.map(|it| it.content.clone()).find_map(|it| {
            let found = group(&INLINE_PRINT, &self.bytes[it.clone()])?;
            Some(it.start + found.start..it.start + found.end)
        })
    }

    pub fn python2_shebang(&self) -> Option<Range<usize>> {
        group(&SHEBANG, &self.bytes)
    }

    /// The first sign that it was written for Python 2 alone, though Python 3 can parse it.
    pub fn python2_habit(&self) -> Option<Range<usize>> {
        let idiom =
            || self.in_code(&OLD_IDIOM).next().filter(|_| !VERSION_GUARD.is_match(&self.bytes));
        self.python2_shebang().or_else(idiom)
    }

    /// The first place where a script gives Python 2 to a variable, or passes an option for it.
    pub fn choice_of_python2(&self) -> Option<Range<usize>> {
        self.in_code(&CHOICE).next()
    }

    /// The first place that names Python 2, other than in a comment or to say that it won't do.
    pub fn offer_of_python2(&self) -> Option<Range<usize>> {
        self.python2_offer.get_or_init(|| self.find_offer()).clone()
    }

    fn find_offer(&self) -> Option<Range<usize>> {
        let needs = self.needs("python").into_iter().filter(|it| it.version.major == 2);
        let named = OFFER.find_iter(&self.bytes).map(|it| it.range());
        named.chain(needs.map(|it| it.range)).find(|it| {
            let (before, after) = super::line_around(self, it.start);
            (self.is_prose() || !before.contains(&b'#'))
                && !DENIAL.is_match(before)
                && !DENIAL.is_match(after)
        })
    }
}
