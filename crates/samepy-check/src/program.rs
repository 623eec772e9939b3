//! Recognising the commands that belong to one Python.

/// A program that is, or belongs to, one Python.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Program {
    Interpreter,
    /// `python3-config`.
    Config,
    /// With the module that does the same, if there is one.
    Tool(Option<&'static str>),
}

#[rustfmt::skip]
const TOOLS: [(&str, Option<&str>); 7] = [
    ("f2py", Some("numpy.f2py")), ("pip", Some("pip")), ("pytest", Some("pytest")), ("cython", Some("cython")),
    ("pybind11-config", Some("pybind11")), ("pybind11-stubgen", Some("pybind11_stubgen")),
    ("numpy-config", None),
];

impl Program {
    /// From a name as PATH would look it up, or a path in one of the system's folders.
    pub fn named(text: &str) -> Option<Self> {
        let text = ["/usr/bin/", "/usr/local/bin/"]
            .iter()
            .find_map(|it| text.strip_prefix(it))
            .unwrap_or(text);
        let text = text.trim_end_matches(".exe");
        let is_it = |name: &str| {
            if name.as_bytes().first() != text.as_bytes().first() {
                return false;
            }
            let (start, end) = name.split_at(name.find('-').unwrap_or(name.len()));
            let version = text.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
            version.is_some_and(|it| {
                it.is_empty()
                    || (it.starts_with('3') && it.chars().all(|c| c.is_ascii_digit() || c == '.'))
            })
        };
        let tool = TOOLS.iter().find(|tool| is_it(tool.0)).map(|tool| Self::Tool(tool.1));
        tool.or(is_it("python-config").then_some(Self::Config))
            .or(is_it("python").then_some(Self::Interpreter))
    }

    /// Whether it names an interpreter for PATH to find.
    pub fn is_bare_interpreter(text: &str) -> bool {
        !text.contains('/') && Self::named(text) == Some(Self::Interpreter)
    }

    /// The words that run it with the interpreter in `variable`.
    pub fn through(self, variable: &str) -> Option<String> {
        let interpreter = format!("\"${{{variable}}}\"");
        match self {
            Self::Interpreter => Some(interpreter),
            Self::Config => None,
            Self::Tool(module) => Some(format!("{interpreter} -m {}", module?)),
        }
    }
}
