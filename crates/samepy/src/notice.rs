//! Lines for stderr. A closed stderr is no reason to stop.

use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};
use samepy_python::Found;

fn line(label: &str, colour: AnsiColor, text: impl Display) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    anstream::stderr().write_all(format!("{style}{label}:{style:#} {text}\n").as_bytes()).ok();
}

pub fn error(text: impl Display) {
    line("error", AnsiColor::Red, text);
}

pub fn warnings(texts: &[impl Display]) {
    for text in texts {
        line("warning", AnsiColor::Yellow, text);
    }
}

pub fn status(text: impl Display) {
    line("samepy", AnsiColor::Green, text);
}

/// Which Python, and why.
pub fn chosen(found: &Found) {
    status(format!("using {} (from {})", found.python, found.origin));
}
