//! The edits that rules offer. Nothing here touches the disk.

mod branch;
mod comments;
mod ignore;
mod layout;
pub mod migrate;
pub mod search;
mod stray;
mod tidy;
pub mod tie;
mod twin;

use std::rc::Rc;

use samepy_report::Safety;

pub use self::comments::{
    defends_old_modules, remove_remarks, remove_reminders, remove_stale_introduction,
};
pub use self::ignore::ignore;
pub use self::layout::{
    disjoint, gap_after, insert_after, insert_before, line_ending, move_before, remove,
    remove_setting,
};
pub use self::tidy::tidy;
pub use self::twin::{twin, twin_argument};
use crate::tree::{Site, Span, Tree};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub span: Span,
    pub text: Vec<u8>,
}

impl Change {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into().into_bytes() }
    }
}

/// Changes that are made together or not at all.
#[derive(Clone)]
pub struct Repair {
    pub description: String,
    pub safety: Safety,
    pub changes: Rc<[Change]>,
}

impl Repair {
    pub fn new(description: impl Into<String>, changes: impl IntoIterator<Item = Change>) -> Self {
        Self {
            description: description.into(),
            safety: Safety::Safe,
            changes: changes.into_iter().collect(),
        }
    }

    pub fn replace(span: Span, text: &str) -> Self {
        Self::new(format!("changes it to `{text}`"), [Change::new(span, text)])
    }

    pub fn unsafe_because(self, reason: impl Into<String>) -> Self {
        Self { safety: Safety::Unsafe { reason: reason.into() }, ..self }
    }

    pub fn unsafe_if(self, condition: bool, reason: impl Into<String>) -> Self {
        match &self.safety {
            _ if !condition => self,
            Safety::Safe => self.unsafe_because(reason),
            Safety::Unsafe { reason: first } => {
                let both = format!("{first}; {}", reason.into());
                self.unsafe_because(both)
            }
        }
    }
}

/// Lines that put variables in the cache, where every scope sees them.
pub fn export<'a>(tree: &Tree, after: Site, names: impl IntoIterator<Item = &'a str>) -> Change {
    let lines =
        names.into_iter().map(|name| format!("set({name} \"${{{name}}}\" CACHE INTERNAL \"\")\n"));
    let snippet =
        format!("# Code outside this scope uses the result too.\n{}", lines.collect::<String>());
    insert_after(tree, after, &snippet)
}

pub fn is_in_block(tree: &Tree, site: Site) -> bool {
    branch::Arm::of(tree, site).is_some()
}

/// Sets CMP0094, after the command that chose the policy version. `is_known` says that every CMake has it.
pub fn prefer_location(tree: &Tree, after: Site, is_known: bool) -> Change {
    let source = tree.source(after.file);
    let next_line = source.bytes[tree.span(after).end..].split(|&byte| byte == b'\n').nth(1);
    let next = source.script.commands.get(after.index + 1);
    let ends_block =
        next.is_some_and(|it| it.name.starts_with("end") || it.name.starts_with("else"));
    let is_crowded = !ends_block && next_line.is_some_and(|line| !line.trim_ascii().is_empty());
    let gap = if is_crowded { "\n" } else { "" };
    let set = "cmake_policy(SET CMP0094 NEW)";
    let lines =
        if is_known { set.to_owned() } else { format!("if(POLICY CMP0094)\n  {set}\nendif()") };
    let comment = "# Take the Python of the active environment or PATH, and not the newest one.";
    insert_after(tree, after, &format!("\n{comment}\n{lines}\n{gap}"))
}
