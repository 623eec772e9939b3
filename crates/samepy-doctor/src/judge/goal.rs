//! Which Python a case should have.

use std::cell::LazyCell;

use samepy_python::recognise::Part;

use super::group::Group;
use super::trial::Ask;
use crate::evidence::Case;
use crate::machine::{Access, Machine, Python};
use crate::wanted::Wanted;

/// The Python that the fix should pin: the one that was asked for, or else the likeliest.
pub fn of(
    wanted: Option<&Wanted>,
    asks: &[Ask],
    groups: &[Group],
    machine: &Machine,
    case: &Case,
) -> Python {
    // Another machine's build is best mended with one of its own Pythons.
    if let Some(python) = wanted.and_then(Wanted::named).filter(|_| machine.access != Access::Text)
    {
        return python.clone();
    }
    let mut used: Vec<_> = groups.iter().flat_map(Group::interpreters).collect();
    let asked = asks.iter().filter(|ask| ask.given.part().is_none_or(|it| it == Part::Interpreter));
    let as_used = |ask: &Ask| {
        used.iter().find(|it| it.executable == ask.python.executable).unwrap_or(&ask.python).clone()
    };
    let mut candidates: Vec<_> =
        asked.filter(|ask| !machine.lacks(&ask.given.value)).map(as_used).collect();
    let (active, default) =
        (LazyCell::new(|| machine.active()), LazyCell::new(|| machine.on_path("python3")));
    let is = |python: &Python, other: &Option<Python>| {
        other.as_ref().is_some_and(|it| it.same_environment(python))
    };
    // What is not the default Python was probably chosen on purpose.
    let is_too_old = |python: &Python| python.abi.version.is_some_and(|it| it < case.minimum());
    // A pin's is the first.
    if !case.circumstances.is_pinned {
        used.sort_by_key(|it| (is_too_old(it), !is(it, &active), !it.is_venv(), is(it, &default)));
    }
    candidates.extend(used.into_iter().chain(groups.iter().map(|it| it.python.clone())));
    let suits = |python: &&Python| wanted.is_none_or(|wanted| wanted.accepts_abi(python.abi));
    let installed = || wanted.filter(|_| machine.access != Access::Text)?.installed();
    candidates
        .iter()
        .find(suits)
        .or_else(installed)
        .or(candidates.first())
        .cloned()
        .unwrap_or_default()
}
