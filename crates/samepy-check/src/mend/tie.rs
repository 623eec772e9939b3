//! Making two families agree, once, in the build system.

use samepy_cmake::names::{Family, Part};

use super::{Change, Repair, insert_after, insert_before, stray};
use crate::model::{Pair, Point, Project, Search, Use};
use crate::name::{self, Name};

/// The inputs that bear on which Python is found.
const HINTS: &str = "EXECUTABLE ROOT_DIR INCLUDE_DIR LIBRARY FIND_ABI FIND_FRAMEWORK\n    FIND_IMPLEMENTATIONS FIND_REGISTRY FIND_STRATEGY FIND_UNVERSIONED_NAMES FIND_VIRTUALENV";

pub const ACCEPT_INTERPRETER: &str = "# Accept the interpreter under either name.\n";

fn fill(snippet: &str, first: Family, second: Family) -> String {
    snippet.replace("FIRST", first.prefix()).replace("SECOND", second.prefix())
}

/// Lines that let the input `old` stand for `new`. Where the project puts `new` in the cache, it is
/// there on the next configure, and a change of `old` must not pass in silence.
pub fn accept(old: &str, new: &str, is_cached: bool) -> String {
    let snippet = if is_cached {
        include_str!("snippets/accept_cached_input.cmake")
    } else {
        include_str!("snippets/accept_input.cmake")
    };
    snippet.replace("OLD", old).replace("NEW", new)
}

/// Lets `other`'s `*_EXECUTABLE` stand for `family`'s at all of these points.
pub fn accept_flag(
    project: &Project,
    points: &[Point],
    family: Family,
    other: Family,
) -> Option<Change> {
    Some(insert_before(project.tree, project.anchor(points)?, &hand_on(other, family)))
}

fn hand_on(from: Family, to: Family) -> String {
    let lines = accept(&name::executable(from), &name::executable(to), false);
    match [from, to].contains(&Family::Legacy) {
        true => format!("{ACCEPT_INTERPRETER}{lines}"),
        false => {
            format!("# {} reads only its own name for the interpreter.\n{lines}", name::module(to))
        }
    }
}

/// The smallest change after which the two searches agree. For a deprecated search of the project's
/// own that is the move.
pub fn unite(project: &Project, pair: Pair) -> Option<Repair> {
    if project.has_own_deprecated(pair) {
        return None;
    }
    stray::rename(project, pair).or_else(|| tie(project, pair))
}

fn tie(project: &Project, pair: Pair) -> Option<Repair> {
    let Pair { first, second } = pair;
    let is_exact = |it: &Search| {
        it.family == second.family
            && it.request.is_exact
            && it.request.version.as_ref().is_some_and(|it| it.is_known())
            && it.request.version != first.request.version
    };
    // The first one's Python would seldom be the very version that the second must have.
    if !pair.is_tied() && project.searches_after(first.at).any(is_exact) {
        return None;
    }
    // An optional search whose result is never used must not come to steer one whose result is.
    let is_used =
        |family| project.reads.iter().any(|it| it.name.family == family && it.how == Use::Value);
    let has_users = project.code_holds(&[&format!("{}::", first.family.prefix())])
        || !project.bindings.is_empty();
    if first.is_own()
        && !first.request.is_required
        && second.is_own()
        && is_used(second.family)
        && !is_used(first.family)
        && !has_users
    {
        return None;
    }
    // The first family may search in each arm of a branch.
    let arms: Vec<_> =
        project.pairs().into_iter().filter(|it| std::ptr::eq(it.second, second)).collect();
    // One block must reach every search of either family, in whichever directory.
    let others = project.live_searches().filter(|it| {
        [first.family, second.family].contains(&it.family) && it.at.order > first.at.order
    });
    let points: Vec<_> = arms
        .iter()
        .map(|it| it.first)
        .chain([second])
        .chain(others)
        .map(|it| project.written(it))
        .collect();
    let mut changes = Vec::new();
    if pair.is_tied() || !pair.shares_inputs() {
        changes.extend(share_hints(project, &points, pair)?);
    }
    if !pair.is_one_call() && !pair.is_tied() {
        let is_first_sure = first.is_own()
            && first.is_top_scope
            && arms.len() == 1
            && project.implies(second.at, first.at);
        if project.runs_both(pair) && is_first_sure {
            // MLIR may search again before the second, where it is added from source.
            let site = project.own_site(project.written(first));
            changes.push(insert_after(project.tree, site, &hand_on(first.family, second.family)));
        } else if project.runs_both(pair) {
            // The first search may not have run, and a user's flag must reach both all the same.
            let later = project.live_searches().filter(|it| it.family == second.family);
            let points: Vec<_> = later.map(|it| project.written(it)).collect();
            changes.push(accept_flag(project, &points, second.family, first.family)?);
        } else {
            for &pair in &arms {
                changes.push(share_interpreter(project, pair)?);
            }
        }
    }
    let is_pickier =
        project.searches_after(first.at).filter(|it| it.family == second.family).any(|later| {
            let version = later.request.version.as_ref();
            version.is_some_and(|it| *it != "3" && version != first.request.version.as_ref())
        });
    let repair = Repair::new(format!("ties {} to {}", second.label(), first.label()), changes);
    let reason = "the second search has its own demands, which the first one's Python may not meet";
    let takes_newest = first.family != Family::Legacy
        && !first.policies.prefers_location
        && second.family == Family::Legacy;
    Some(
        repair
            .unsafe_if(
                !pair.is_tied() && takes_newest,
                "the second search then gets the newest Python too",
            )
            .unsafe_if(
                !pair.is_tied()
                    && (is_pickier || second.inputs.iter().any(|it| !it.1.is_from_python())),
                reason,
            ),
    )
}

/// Lines for the hints that the project passes or sets. Where it has one, they are for that alone.
fn share_hints(project: &Project, points: &[Point], pair: Pair) -> Option<Vec<Change>> {
    let (first, second) = (pair.first.family, pair.second.family);
    let flags = project.unpaired_flags().into_iter().map(|it| it.0.name);
    let settings = project.unpaired_settings().into_iter().map(|it| it.0.name);
    let mut hints: Vec<_> = flags.chain(settings).collect();
    // The second search gets the first one's interpreter, which says all.
    let is_enough = |it: &Name| it.family == first && it.suffix() == "EXECUTABLE";
    hints.retain(|it| {
        [first, second].contains(&it.family)
            && (pair.is_one_call() || pair.is_tied() || !is_enough(it))
    });
    let Some(&hint) = hints.first() else { return Some(Vec::new()) };
    let other = if hint.family == first { second } else { first };
    if !pair.is_modern() || hints.iter().all(|it| *it == hint && it.suffix() == "EXECUTABLE") {
        return Some(vec![accept_flag(project, points, other, hint.family)?]);
    }
    let snippet =
        fill(include_str!("snippets/share_hints.cmake"), first, second).replace("HINTS", HINTS);
    Some(vec![insert_before(project.tree, project.anchor(points)?, &snippet)])
}

fn share_interpreter(project: &Project, Pair { first, second }: Pair) -> Option<Change> {
    let at = project.written(first);
    let site = project.own_site(at);
    let is_in_sight = second.in_sight.contains(&first.family);
    if !first.request.asks_for(Part::Interpreter) || (site != at.site && !is_in_sight) {
        return None;
    }
    // The deprecated modules' result is seen everywhere, though a variable set beside it is not.
    let reaches = |later: &Search| {
        (later.in_sight.contains(&first.family)
            && first.family != Family::Legacy
            && !project.maybe_searched.contains(&first.family))
            || project.encloses(at, later.at)
    };
    let stays = first.is_top_scope
        || project.searches_after(first.at).filter(|it| it.family == second.family).all(reaches);
    let snippet =
        fill(include_str!("snippets/share_interpreter.cmake"), first.family, second.family)
            .replace("MODULE", name::module(second.family))
            .replace(" REACH", if stays { "" } else { " CACHE INTERNAL \"\"" });
    // In the cache an old name would also steer a parent project, and outlast the option that needs it.
    (stays || second.family != Family::Legacy).then(|| insert_after(project.tree, site, &snippet))
}
