//! Modules and packages that are installed where their Python does not look.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use samepy_cmake::cache::FILE_NAME;
use samepy_python::files;
use samepy_python::recognise::path::{self, file_name, parent, slashed};
use samepy_python::recognise::{Owner, Tag, layout};
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::build::Build;
use crate::judge::home::Home;
use crate::judge::origin::Origin;
use crate::judge::trial::Trial;
use crate::machine::Python;
use crate::read::generated::install::Installed;
use crate::text::listed;
use crate::walk;
use crate::wanted::Wanted;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "install-destination",
        summary: "A module or a package is installed where its Python does not look",
        explanation: "It is a warning if the folder is inside this Python's prefix and never searched, is \
            misspelt for it, belongs to another environment or to the build machine, or lies \
            outside an install prefix that you chose. A proper layout under another prefix gets a \
            note, with the `PYTHONPATH` that it needs. An installed tree with the site folders of two \
            versions gets a warning.",
    },
    stops_a_build: false,
    check: Check::Case(check),
};

const CURE: &str = "work the folder out from this Python: run `samepy init`, call `samepy_site_dir(site)`, and install to ${site}";

fn check(trial: &Trial) -> Vec<Finding> {
    // A sub-build installs wherever its parent needs the files.
    let top = trial.builds.first().filter(|_| trial.searched.is_some());
    top.map_or_else(|| of_log(trial), of_rules)
}

fn of_rules(build: &Build) -> Vec<Finding> {
    let rules = &build.generated.install;
    if rules.installed.is_empty() {
        return Vec::new();
    }
    let mut home = match build.target {
        Some(target) => Home::of_target(target),
        None if build.is_cross => Home::unknown(),
        None => Home::of(&build.python, build.tree.is_local),
    };
    if build.is_cross {
        // A system's own folders are the target's too, under DESTDIR.
        let own = Home::of(&build.python, build.tree.is_local).searched;
        home.build_machines =
            own.into_iter().filter(|site| !path::is_inside(site, "/usr")).collect();
    }
    home.chosen_prefix = is_chosen(build, &rules.prefix).then(|| home.resolved(&rules.prefix));
    judge(&home, &rules.installed, Some(build))
}

/// Where a log shows modules and packages going.
fn of_log(trial: &Trial) -> Vec<Finding> {
    let installed = &trial.case.installed;
    let holds_one = |python: &&Python| {
        python.environment.as_ref().is_some_and(|prefix| {
            installed.iter().any(|it| path::is_inside(&it.destination, prefix))
        })
    };
    // A log of `cmake --install` alone has no search, but its modules have tags.
    let tagged = || {
        installed.iter().find_map(|it| {
            Some(Tag::split(path::file_name(&it.file))?.1.abi()).filter(|abi| abi.version.is_some())
        })
    };
    let searched = || {
        trial.searched.clone().or_else(|| Some(Owner { abi: tagged()?, ..Owner::default() }.into()))
    };
    let python = trial.wanted.and_then(Wanted::named).filter(holds_one).cloned().or_else(searched);
    let python = python.filter(|_| !installed.is_empty() && !trial.case.circumstances.is_cross);
    python.map(|python| judge(&Home::of(&python, false), installed, None)).unwrap_or_default()
}

/// For files that are where they are on purpose, as those of a tree that is named.
pub fn in_place(python: &Python, installed: &[Installed]) -> Vec<Finding> {
    let mut home = Home::of(python, true);
    home.is_local = false;
    let mut findings = judge(&home, installed, None);
    findings.retain(Finding::fails);
    findings
}

/// A prefix in an installed tree that has site folders of two versions, and is not a home of both.
pub fn of_two_versions(top: &Path) -> Vec<Finding> {
    let is_inside_one = |folder: &Path| {
        folder.parent().is_some_and(files::is_site) || folder.join(FILE_NAME).exists()
    };
    let folders = walk::entries(top, is_inside_one).take(walk::MOST_FILES).filter(walk::is_folder);
    let sites = folders
        .map(|it| it.into_path())
        .filter(|it| files::is_site(it) && !files::children(it).is_empty());
    let mut prefixes: BTreeMap<String, BTreeMap<String, String>> = BTreeMap::new();
    for site in sites.map(|it| slashed(&it)) {
        let series = file_name(parent(&site));
        let is_python3s = layout::is_series_name(series) && !layout::is_python2(series);
        if let Some(prefix) = layout::site_prefix(&site).filter(|_| is_python3s) {
            prefixes.entry(prefix.to_owned()).or_default().insert(series.to_owned(), site.clone());
        }
    }
    let is_a_home = |prefix: &str, series: &str| {
        // The system's Pythons each keep a folder in these two.
        file_name(prefix) == ".local"
            || prefix == "/usr/local"
            || Path::new(&format!("{prefix}/bin/{series}")).exists()
    };
    prefixes
        .retain(|prefix, sites| sites.len() > 1 && !sites.keys().all(|it| is_a_home(prefix, it)));
    let finding = |(prefix, sites): (String, BTreeMap<String, String>)| {
        let message =
            format!("{prefix} has the site folders of {}", listed(&sites.keys().collect_vec()));
        RULE.finding(Severity::Warning, message)
            .details(sites.into_values())
            .cause("an install adds files and removes none, so those of an earlier Python stay")
            .help("unless the tree serves both, delete the folder of the Python that you no longer use")
    };
    prefixes.into_iter().map(finding).collect()
}

/// `build` is given where these are its rules, and nothing has been installed yet.
fn judge(home: &Home, installed: &[Installed], build: Option<&Build>) -> Vec<Finding> {
    let mut folders: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for it in installed.iter().filter(|it| !it.is_program) {
        // A package is judged by the site folder that it goes into.
        let folder = layout::site_folder(&it.destination).unwrap_or(&it.destination);
        let inside = it.destination[folder.len()..].split('/').nth(1);
        let name = inside.unwrap_or(file_name(it.file.trim_end_matches('/')));
        folders.entry(folder.to_owned()).or_default().push(name);
    }
    folders.retain(|folder, _| !layout::is_python2(parent(folder)));
    let finding = |(folder, names): (&String, &Vec<&str>)| {
        let names = names.iter().map(|name| format!("`{name}`")).unique().collect_vec();
        let verb = match (build, names.len()) {
            (Some(_), _) => "will be",
            (None, 1) => "is",
            (None, _) => "are",
        };
        let (severity, predicate, help) = fault(home, &home.resolved(folder))?;
        let message = format!("{} {verb} installed in {folder}, {predicate}", listed(&names));
        let finding = RULE.finding(severity, message).help(help);
        let cause = build.filter(|_| finding.fails()).and_then(|it| source_of(it, folder));
        Some(finding.causes(cause))
    };
    // A package's modules may lie in dozens of folders.
    let (mut findings, mut note) = (Vec::new(), None);
    for finding in folders.iter().filter_map(finding) {
        match finding.fails() {
            true => findings.push(finding),
            false => note = note.or(Some(finding)),
        }
        if findings.len() == 8 {
            break;
        }
    }
    findings.extend(note);
    findings
}

fn fault(home: &Home, folder: &str) -> Option<(Severity, String, String)> {
    let python = &home.described;
    let warning =
        |predicate: String, help: &str| Some((Severity::Warning, predicate, help.to_owned()));
    let is_site = layout::site_folder(folder).is_some();
    if home.build_machines.iter().any(|site| path::same_folder(site, folder))
        && !home.searches(folder)
    {
        return warning(
            "which belongs to the build machine's Python, and not to the target's".to_owned(),
            CURE,
        );
    }
    if is_site && !home.searches(folder) {
        let prefix = layout::site_prefix(folder).unwrap_or(parent(folder));
        let proper =
            home.searched.first().map(|site| format!("; it searches {site}")).unwrap_or_default();
        if home.is_other_environment(prefix) {
            return warning(format!("which belongs to another environment than {python}"), CURE);
        } else if let Some(slip) = home.misspelling(folder) {
            return warning(
                format!("which {python} never searches: {slip}"),
                &format!("{CURE}{proper}"),
            );
        } else if home.is_own_prefix(prefix) && !home.searched.is_empty() {
            return warning(format!("which {python} never searches"), &format!("{CURE}{proper}"));
        }
    }
    if let Some(chosen) =
        home.chosen_prefix.as_ref().filter(|prefix| !path::is_inside(folder, prefix))
    {
        let help = format!("the destination is absolute, as Python3_SITEARCH is; {CURE}");
        return warning(format!("outside the install prefix that was chosen, {chosen}"), &help);
    }
    let own = home
        .prefix
        .as_ref()
        .filter(|_| is_site)
        .map(|prefix| format!(", or install with --prefix {prefix}"));
    let place = if is_site { folder } else { "that folder, or the one that holds its package," };
    let help =
        format!("to import it from there, put {place} on PYTHONPATH{}", own.unwrap_or_default());
    let is_known =
        home.prefix.is_some() && !home.searches(folder) && (!home.searched.is_empty() || !is_site);
    // With no prefix chosen, such a destination is most often meant for a wheel.
    (is_known && (is_site || home.chosen_prefix.is_some() || !home.is_local))
        .then(|| (Severity::Note, format!("where {python} does not look by itself"), help))
}

/// The line or the cache entry that names a folder: whole, below the prefix, or by its end. It may go
/// on to name a destination inside.
fn source_of(build: &Build, folder: &str) -> Option<String> {
    let below_prefix = folder.strip_prefix(&build.generated.install.prefix);
    let mut spellings = vec![folder.to_owned()];
    spellings.extend(below_prefix.and_then(|it| it.strip_prefix('/')).map(str::to_owned));
    if build
        .python
        .installation()
        .iter()
        .any(|it| path::same_folder(&slashed(&it.paths.platlib), folder))
    {
        let names = ["Python3_SITEARCH", "Python_SITEARCH", "Python3_SITELIB", "Python_SITELIB"];
        spellings.extend(names.map(|name| format!("${{{name}}}")));
    }
    if layout::site_folder(folder).is_some() {
        spellings.push(format!("/{}", file_name(folder)));
    }
    let installed = build.generated.install.installed.iter();
    let insides = installed
        .filter_map(|it| it.destination.strip_prefix(folder))
        .take(100)
        .unique()
        .collect_vec();
    let ends = || [""].into_iter().chain(insides.iter().copied().filter(|it| it.starts_with('/')));
    let spellings: Vec<_> =
        spellings.iter().flat_map(|start| ends().map(move |end| format!("{start}{end}"))).collect();
    let mut origin = Origin::of(build, &spellings.iter().map(String::as_str).collect::<Vec<_>>());
    // Other entries merely lie in a site folder, as a package's does.
    origin.entries.retain(|(entry, spelling)| {
        entry.kind != "INTERNAL" && entry.value.trim_end_matches('/') == spelling
    });
    origin.written.take_if(|written| written.package.is_some());
    (origin.written.is_some() || !origin.entries.is_empty())
        .then(|| format!("the folder comes from {origin}"))
}

/// A project may change the default itself, and then gives the entry a help text of its own.
fn is_chosen(build: &Build, prefix: &str) -> bool {
    let is_default = matches!(prefix, "" | "/usr/local")
        || prefix.get(1..).is_some_and(|it| it.starts_with(":/Program Files"));
    let is_users = |help: &str| {
        help.contains("Install path prefix, prepended") || help.contains("on the command line")
    };
    let text = || files::text(&build.tree.folder.join(FILE_NAME));
    let help = || {
        Some(
            text()?
                .lines()
                .nth(build.tree.cache.entry("CMAKE_INSTALL_PREFIX")?.line.checked_sub(2)?)?
                .to_owned(),
        )
    };
    let is_cached = build
        .tree
        .cache
        .value("CMAKE_INSTALL_PREFIX")
        .is_some_and(|it| path::same_folder(it, prefix));
    !is_default && is_cached && help().is_some_and(|help| is_users(&help))
}
