//! Cutting a log into configures. A log may be gigabytes of the same few lines, so each distinct
//! line is parsed once, and each distinct configure is kept once.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use memchr::{memchr3, memrchr3};
use regex::bytes::Regex;
use samepy_python::files;

use super::event::{self, Context, Event};
use super::messages::{self, Said, Weight};
use super::scene::{self, Scene};
use super::stream;
use crate::error::Problem;
use crate::scan::{Block, Literals, Visitor, scan};

const MOST_EVENTS: usize = 20_000;
/// How many jobs may write to one log at once.
const MOST_JOBS: usize = 64;
/// One line may have many hits, and each must not cost the whole of it.
const REACH: usize = 8 << 10;
/// How often a configure keeps one entry of the table. A link may fail with thousands of symbols.
const MOST_ALIKE: usize = 4;

#[rustfmt::skip]
const LITERALS: &[&str] = &[
    // These start a phrase, and are told apart by their first letter in `Splitter::visit_phrase`.
    "Found Python", "Found pybind11", "Could NOT find", "Could not find a package config",
    "Configuring done", "Configuring incomplete",
    "Build files have been written to: ", "Manually-specified", " compiler identification",
    "_EXECUTABLE", "_ROOT_DIR", "_FIND_VIRTUALENV",
    // These are part of a word.
    "/include/python", "/libpython", "/bin/python", "/bin/f2py", ".cpython-", ".cp3", ".pypy3",
    "python.exe", "libs/python3", "libs\\python3", "-packages/numpy", "-packages/pybind11",
    "-packages/nanobind",
];

/// What follows a configure: the end of a build that failed, and the files that are installed.
const OUTCOMES: &[&str] = &[
    "ninja: build stopped",
    "]: *** [",
    "make: *** [",
    "Build FAILED",
    "** BUILD FAILED",
    "subprocess-exited-with-error",
    "Generate step failed",
    "Installing: ",
    "Up-to-date: ",
];

/// What an installer prints while a build is isolated, and when that is over.
const ISOLATION: &[&str] =
    &["Installing build dependencies", "Creating isolated env", "build-env-", "/builds-v"];
const END_OF_ISOLATION: &[&str] = &["Successfully built", "Successfully installed"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum End {
    #[default]
    Unseen,
    Done,
    Failed,
}

/// A configure, and the build steps that follow it.
#[derive(Clone, Default)]
pub struct Configure {
    /// Counted from 1.
    pub number: usize,
    /// Indices into `Log::events`, each with its line.
    pub events: Vec<(usize, usize)>,
    pub end: End,
    /// How many of the events came before the end of the configure.
    pub events_before_end: usize,
    pub build_dir: Option<String>,
    /// The label of the job that printed it, in a log that has labels.
    job: Vec<u8>,
    known: HashSet<usize>,
    has_searched: bool,
    /// The messages among the events.
    said: Vec<Said>,
}

#[derive(Default)]
pub struct Log {
    /// Each with the first line that said it.
    pub events: Vec<(Event, String)>,
    pub configures: Vec<Configure>,
    /// How many configures there were, repeats included.
    pub count: usize,
    /// The number and the text of the first line that speaks of Python.
    pub mention: Option<(usize, String)>,
}

#[derive(Default)]
struct Splitter {
    log: Log,
    parsed: HashMap<Vec<u8>, usize>,
    kept: HashSet<(Vec<usize>, End)>,
    current: Configure,
    /// The configures of the other jobs, which may yet go on; the longest idle first.
    waiting: Vec<Configure>,
    /// The latest words of this configure that need no second look.
    recent: Vec<Vec<u8>>,
    /// The line of the last warning about unused variables.
    unused_warning: Option<usize>,
    keys: usize,
    /// Where the last line ends that was looked up in the table.
    looked_up: usize,
    /// How much of the block the phrases and words have taken.
    read_to: usize,
    is_isolated: bool,
}

pub fn split(reader: impl Read + Send) -> Result<Log, Problem> {
    let keys = messages::keys();
    let mut splitter = Splitter { keys: keys.len(), ..Splitter::default() };
    let others = [LITERALS, OUTCOMES, ISOLATION, END_OF_ISOLATION].concat();
    scan(reader, &Literals::new(&[&keys, &others]), &mut splitter)?;
    if splitter.is_full() {
        let limit = format!(
            "a log may have at most {MOST_EVENTS} different configures or lines about Python; split it"
        );
        return Err(Problem::TooLarge(limit));
    }
    let last = std::mem::take(&mut splitter.current);
    for configure in std::mem::take(&mut splitter.waiting).into_iter().chain([last]) {
        splitter.keep(configure);
    }
    Ok(splitter.log)
}

impl Visitor for Splitter {
    fn enter(&mut self, block: &Block) {
        #[allow(clippy::unwrap_used, reason = "the pattern is a constant")]
        static MENTION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i-u)python|pybind11|nanobind|numpy|\.py[d]?\b|\bpip3?\b|conda[0-9]*\b|venv\b|Traceback|\.whl\b")
                .unwrap()
        });
        (self.looked_up, self.read_to) = (0, 0);
        if self.log.mention.is_none()
            && let Some(found) = MENTION.find(block.bytes)
        {
            let line = event::cleaned(&block.bytes[block.line_within(found.start(), 200)]);
            self.log.mention = Some((block.clone().line_number(found.start()), line));
        }
    }

    fn visit(&mut self, block: &mut Block, hit: Range<usize>, literal: usize) {
        let isolation = LITERALS.len() + OUTCOMES.len();
        match literal.checked_sub(self.keys) {
            _ if self.is_full() => {}
            None => self.visit_message(block, hit.start),
            Some(other) if other >= isolation => {
                self.is_isolated = other < isolation + ISOLATION.len()
            }
            Some(_) if hit.start < self.read_to => {}
            Some(other) if other < LITERALS.len() => self.read_to = self.visit_phrase(block, hit),
            Some(_) => self.read_to = self.visit_outcome(block, hit),
        }
    }
}

impl Splitter {
    fn is_full(&self) -> bool {
        self.log.events.len().max(self.log.configures.len()) > MOST_EVENTS
    }

    fn visit_message(&mut self, block: &mut Block, at: usize) {
        if at < self.looked_up {
            return;
        }
        let line = block.line_within(at, REACH);
        self.looked_up = line.end;
        let lines = scene::plain_lines(&block.after(line.start, line.len() + 2048), 7);
        let Some(said) = Said::of(&lines) else { return };
        self.turn_to(&block.bytes[line.start..at], false);
        // CMake's errors after a configure that finished are those of the next.
        if self.current.end == End::Done && lines.iter().take(2).any(|it| it.contains("Could ")) {
            self.finish();
        }
        let alike = self.current.said.iter().filter(|it| it.index == said.index);
        if alike.count() == MOST_ALIKE || self.current.said.contains(&said) {
            return;
        }
        self.current.said.push(said.clone());
        let scene = match said.message().weight {
            Weight::Echo => Scene::default(),
            _ => Scene::read(&block.before(line.start), &lines, self.is_isolated),
        };
        let key = format!("\0{}", files::digest(format!("{said:?}{scene:?}")));
        let event = |_: &str| Event::Message(said.clone(), scene.clone());
        let index = self.parse(key.as_bytes(), &block.bytes[line], event);
        self.add(index, block.line_number(at));
    }

    fn visit_phrase(&mut self, block: &mut Block, hit: Range<usize>) -> usize {
        let bytes = block.bytes;
        if !matches!(bytes[hit.start], b'A'..=b'Z' | b' ' | b'_') {
            return self.visit_word(block, hit);
        }
        let line = block.line_within(hit.start, REACH);
        let (whole, rest) = (&bytes[line.clone()], &bytes[hit.start..line.end]);
        self.turn_to(&bytes[line.start..hit.start], true);
        let index = match rest {
            [b'F', ..] => self.parse(rest, whole, event::found),
            [b'C', b'o', b'u', ..] => {
                let goes_on = bytes[line.start..hit.start].contains_str("-- ")
                    || is_in_a_warning(&bytes[..hit.start]);
                let message = match goes_on {
                    true => [b"-- ", rest].concat(),
                    false => event::unwrapped(bytes, hit.start, hit.start - line.start).into(),
                };
                self.parse(&message, whole, event::not_found)
            }
            [b'C', ..] => {
                self.end(if rest.starts_with(b"Configuring done") {
                    End::Done
                } else {
                    End::Failed
                });
                return line.end;
            }
            [b'B', ..] => {
                self.current.end = End::Done;
                self.current.build_dir = Some(event::cleaned(&bytes[hit.end..line.end]));
                return line.end;
            }
            [b'M', ..] => {
                self.unused_warning = Some(block.line_number(hit.start));
                return line.end;
            }
            [b' ', ..] => {
                let language =
                    bytes[line.start..hit.start].rsplit_str(" ").next().unwrap_or_default();
                self.parse(language, whole, |_| Event::Compiler)
            }
            // In a message or a compiler's command, the name is not being passed to CMake.
            _ if context(whole).is_some() => return hit.end,
            _ => {
                // What stands before the variables, such as a time, would make each line distinct.
                let start =
                    whole.find("-D").or_else(|| whole[..hit.start - line.start].rfind("  "));
                let index =
                    self.parse(&whole[start.unwrap_or_default()..], whole, event::variables);
                // Python's traceback quotes the command after its output.
                if whole.contains_str("returned non-zero") && index != usize::MAX {
                    self.add(index, block.line_number(hit.start));
                    return line.end;
                }
                index
            }
        };
        self.record(index, block.line_number(hit.start));
        line.end
    }

    fn visit_outcome(&mut self, block: &mut Block, hit: Range<usize>) -> usize {
        let bytes = block.bytes;
        let line = block.line_within(hit.start, REACH);
        let whole = &bytes[line.clone()];
        let index = match bytes[hit.start] {
            b'I' | b'U' => match event::installed_part(&bytes[hit.end..line.end]) {
                Some(part) => {
                    self.parse(part, whole, |path| Event::Installed(path.replace('\\', "/")))
                }
                None => return line.end,
            },
            b'G' => {
                self.current.end = End::Failed;
                return line.end;
            }
            _ => self.parse(b"\0failed", whole, |_| Event::BuildFailed),
        };
        self.turn_to(&bytes[line.start..hit.start], false);
        self.add(index, block.line_number(hit.start));
        line.end
    }

    fn visit_word(&mut self, block: &mut Block, hit: Range<usize>) -> usize {
        let bytes = block.bytes;
        let length = memchr3(b' ', b'\n', b';', &bytes[hit.end..]).unwrap_or(bytes.len() - hit.end);
        let after = hit.end + length;
        let start = memrchr3(b' ', b'\n', b';', &bytes[..hit.start]).map_or(0, |at| at + 1);
        // A module's name and the files of a package vary, and do not matter.
        let word = match bytes[hit.start] {
            b'.' => &bytes[hit.start..after],
            b'-' => &bytes[start..hit.end],
            _ => &bytes[start..after],
        };
        if self.recent.iter().any(|recent| recent == word) {
            return after;
        }
        let line = &bytes[block.line_within(hit.start, REACH)];
        let Some(context) = context(line) else { return after };
        self.turn_to(line, context == Context::Status);
        let key = [word, &[context as u8]].concat();
        let index = self.parse(&key, line, |_| event::word(&event::cleaned(word), context));
        self.record(index, block.line_number(hit.start));
        if context != Context::Status {
            self.recent.truncate(15);
            self.recent.insert(0, word.to_vec());
        }
        after
    }

    fn parse(&mut self, key: &[u8], line: &[u8], parse: impl Fn(&str) -> Event) -> usize {
        let key = &key[..key.len().min(4096)];
        if let Some(&index) = self.parsed.get(key) {
            return index;
        }
        let event = parse(&event::cleaned(key));
        if event == Event::Nothing {
            // These are not worth the memory, however many a log has.
            if self.parsed.len() < 2 * MOST_EVENTS && key.len() < 256 {
                self.parsed.insert(key.to_vec(), usize::MAX);
            }
            return usize::MAX;
        }
        self.log.events.push((event, event::cleaned(&line[..line.len().min(400)])));
        self.parsed.insert(key.to_vec(), self.log.events.len() - 1);
        self.log.events.len() - 1
    }

    /// Makes the configure of this line's job the current one. The build may be a later step,
    /// with a label of its own, so its lines bring in no new job.
    fn turn_to(&mut self, prefix: &[u8], may_be_new: bool) {
        let job = stream::label(prefix);
        if job.is_empty() || job == self.current.job {
            return;
        }
        let next = match self.waiting.iter().position(|configure| configure.job == job) {
            Some(position) => self.waiting.remove(position),
            None if !may_be_new => return,
            None if self.current.job.is_empty() => return self.current.job = job,
            None => Configure { job, ..Configure::default() },
        };
        self.waiting.push(std::mem::replace(&mut self.current, next));
        self.recent.clear();
        if self.waiting.len() > MOST_JOBS {
            let idle = self.waiting.remove(0);
            self.keep(idle);
        }
    }

    fn add(&mut self, index: usize, line: usize) {
        if self.current.known.insert(index) {
            self.current.events.push((index, line));
            self.current.has_searched |= matches!(self.log.events[index].0, Event::Uses { .. });
        }
    }

    fn record(&mut self, index: usize, line: usize) {
        let has_ended = self.current.end != End::Unseen;
        let starts_another = match self.log.events.get(index) {
            None => return,
            Some((Event::Unused(_), _)) if self.unused_warning.is_none_or(|at| line > at + 100) => {
                return;
            }
            Some((Event::Unused(_) | Event::Uses { is_build_step: true, .. }, _)) => false,
            // Errors go to another stream, and may be logged after the end.
            Some((Event::NotFound { is_fatal: true, .. }, _)) => self.current.end == End::Done,
            Some((Event::Compiler, _)) => has_ended || self.current.known.contains(&index),
            // The last one was interrupted, or its end was not pasted.
            Some((Event::Passed(_), text)) => {
                has_ended || (text.contains("cmake ") && self.current.has_searched)
            }
            Some(_) => has_ended,
        };
        if starts_another {
            self.finish();
        }
        self.add(index, line);
    }

    fn end(&mut self, end: End) {
        if self.current.end != End::Unseen {
            self.finish();
        }
        self.current.end = end;
        self.current.events_before_end = self.current.events.len();
    }

    fn finish(&mut self) {
        let next = Configure { job: self.current.job.clone(), ..Configure::default() };
        let configure = std::mem::replace(&mut self.current, next);
        self.recent.clear();
        self.keep(configure);
    }

    fn keep(&mut self, configure: Configure) {
        if configure.events.is_empty() && configure.end == End::Unseen {
            return;
        }
        self.log.count += 1;
        if self
            .kept
            .insert((configure.events.iter().map(|&(index, _)| index).collect(), configure.end))
        {
            self.log.configures.push(Configure { number: self.log.count, ..configure });
        }
    }
}

/// Whether the nearest heading above is a warning's, as it is for a package that is optional.
fn is_in_a_warning(before: &[u8]) -> bool {
    let above = &before[before.len().saturating_sub(1024)..];
    above.rfind("CMake Warning") > above.rfind("CMake Error").max(above.rfind("-- "))
}

fn context(line: &[u8]) -> Option<Context> {
    // Whatever stands before the dashes is a prefix: a time, a job's name, pip's indentation.
    let head = &line[..line.len().min(200)];
    match head.find("-- ").map(|at| line.split_at(at)) {
        Some((prefix, message)) if !prefix.contains_str(" -") && !prefix.contains_str("cmake ") => {
            let idle =
                ["not found", "NOTFOUND", "Installing", "Up-to-date", "runtime path", "gnoring"];
            (!idle.iter().any(|it| message.contains_str(it))).then_some(Context::Status)
        }
        _ if head.contains_str("Linking C") || head.contains_str(".vcxproj -> ") => {
            Some(Context::Linking)
        }
        _ => {
            (line.contains_str(".dir/") || line.contains_str(".dir\\")).then_some(Context::Command)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const CONFIGURE: &str = "-- Found Python3: /a/bin/python3 (found version \"3.9.1\")\n\
        -- extension = '.cpython-37m-darwin.so\n-- Configuring done\n";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn decoration_changes_nothing(
            prefix in r"( {0,6}|2024-01-0[1-9]T10:00:00\.[0-9]{7}Z |#[0-9] 1\.2 |\[cmake\] |1> )(\x1b\[3[0-7]m)?",
            ending in r"(\x1b\[0m)? ?\r?\n",
        ) {
            let decorated: String = CONFIGURE.lines().map(|line| format!("{prefix}{line}{ending}")).collect();
            let events = |text: &str| split(text.as_bytes()).unwrap().events.into_iter().map(|it| it.0).collect::<Vec<_>>();
            prop_assert_eq!(events(&decorated), events(CONFIGURE));
            prop_assert_eq!(split(decorated.repeat(3).as_bytes()).unwrap().count, 3);
        }

        #[test]
        fn scraps_never_panic(scraps in prop::collection::vec(prop::sample::select([LITERALS, OUTCOMES, &messages::keys(), &["\n", "-- ", "é", "  ", "-D"]].concat()), 0..20)) {
            prop_assert!(split(scraps.concat().as_bytes()).unwrap().count <= scraps.len());
        }
    }
}
