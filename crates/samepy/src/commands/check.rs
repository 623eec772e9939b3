use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use samepy_check::{Concessions, Fixing, Options, Outcome};
use samepy_report::{Finding, Safety, counted, render};

use super::rule;
use crate::config::{Config, FailOn};
use crate::output::{self, Format};
use crate::progress;

/// Find, and mend, the ways in which a source tree can end up with the wrong Python
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  samepy check                        Check the project in this folder
  samepy check --diff                 Show what --fix would change
  samepy check --fix --unsafe-fixes   Make every fix, such as the move to FindPython3
  samepy check --add-ignores          Silence what is there today, to gate on what is new
  samepy check --format github        Annotate a pull request

`samepy rule` lists the rules. To silence one in a file: # samepy: ignore[RULE]")]
pub struct Args {
    /// Files or folders; each is judged as a part of its whole project
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Make the safe fixes
    #[arg(long)]
    fix: bool,
    /// With --fix or --diff: also the fixes that change behaviour for someone
    #[arg(long)]
    unsafe_fixes: bool,
    /// With --unsafe-fixes: the move to FindPython3 may give up Python 2, and the branches for it
    #[arg(long, requires = "unsafe_fixes")]
    drop_python2: bool,
    /// With --unsafe-fixes: the move leaves out the lines that keep -DPYTHON_EXECUTABLE working
    #[arg(long, requires = "unsafe_fixes")]
    drop_old_inputs: bool,
    /// Write a comment that silences each finding, so that only new ones fail
    #[arg(long, conflicts_with_all = ["fix", "unsafe_fixes"])]
    add_ignores: bool,
    /// The least severity that gives status 1 [default: warning]
    #[arg(long, value_enum, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,
    /// Print the fixes as a patch, and write nothing
    #[arg(long, conflicts_with = "format")]
    diff: bool,
    /// Run only these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    select: Vec<String>,
    /// Leave these rules out
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Also report and fix third_party, extern and the like
    #[arg(long)]
    include_vendored: bool,
    /// Pass over vendored and excluded files even when they are named, as a hook needs
    #[arg(long)]
    force_exclude: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let paths = self
            .paths
            .iter()
            .map(|path| samepy_check::resolve(path))
            .collect::<Result<Vec<_>, _>>()?;
        let config = Config::discover(common_ancestor(&paths))?;
        let options = self.options(&config)?;
        let outcome = {
            let _spinner = progress::spinner("Checking");
            samepy_check::check(&paths, &options)?
        };
        let least = self.fail_on.unwrap_or(config.fail_on).severity();
        let fails = outcome.findings.iter().any(|it| it.severity >= least)
            || (self.diff && !outcome.fixed.is_empty());
        let printed = if self.diff {
            self.print_diff(&outcome, &options.working_directory)
        } else {
            samepy_check::save(&outcome)?;
            self.print_report(&outcome)
        };
        output::unless_closed(printed)?;
        Ok(ExitCode::from(u8::from(fails)))
    }

    fn print_report(&self, outcome: &Outcome) -> io::Result<()> {
        let verb = if self.add_ignores { "Silenced" } else { "Fixed" };
        if self.format.is_prose() {
            print_fixed(outcome, verb, &mut anstream::stdout())?;
        } else {
            print_fixed(outcome, verb, &mut anstream::stderr())?;
        }
        output::report(&outcome.findings, self.format, &samepy_check::rule_docs())?;
        if self.format.is_prose() {
            self.print_closing(outcome, &mut anstream::stderr())?;
        }
        Ok(())
    }

    fn options(&self, config: &Config) -> anyhow::Result<Options> {
        let docs = samepy_check::rule_docs();
        let named = |names: &[String]| {
            let found = names.iter().map(|name| Ok(rule::find(&docs, name.trim())?.name));
            found.collect::<anyhow::Result<Vec<_>>>()
        };
        let in_file =
            || format!("can't use {}", config.file.as_deref().unwrap_or(Path::new("")).display());
        let mut ignored = named(&config.ignore).with_context(in_file)?;
        let mut rules = match &config.select {
            Some(names) => named(names).with_context(in_file)?,
            None => docs.iter().map(|doc| doc.name).collect(),
        };
        // The command line's choice replaces the file's.
        if !self.select.is_empty() {
            (rules, ignored) = (named(&self.select)?, Vec::new());
        }
        ignored.extend(named(&self.ignore)?);
        rules.retain(|rule| !ignored.contains(rule));
        let working_directory = samepy_check::resolve(Path::new("."))?;
        let base = config.file.as_deref().and_then(Path::parent).unwrap_or(&working_directory);
        Ok(Options {
            rules,
            excluded: samepy_check::exclusions(base, &config.exclude).with_context(in_file)?,
            include_vendored: self.include_vendored || config.include_vendored,
            force_exclude: self.force_exclude,
            fixing: match (self.fix || self.diff, self.unsafe_fixes) {
                _ if self.add_ignores => Fixing::Ignores,
                (false, _) => Fixing::None,
                (true, false) => Fixing::Safe,
                (true, true) => Fixing::All,
            },
            concessions: Concessions {
                python2: self.drop_python2,
                old_inputs: self.drop_old_inputs,
            },
            working_directory,
        })
    }

    fn print_diff(&self, outcome: &Outcome, base: &Path) -> io::Result<()> {
        let mut patch = io::BufWriter::new(io::stdout().lock());
        samepy_check::write_patch(&outcome.rewrites, base, &mut patch)?;
        patch.flush()?;
        let notices = &mut anstream::stderr();
        print_fixed(
            outcome,
            if self.add_ignores { "Would silence" } else { "Would fix" },
            notices,
        )?;
        if let Some(summary) = render::summary(&outcome.findings) {
            writeln!(notices, "{summary} would remain; `samepy check` explains.")?;
        }
        self.print_closing(outcome, notices)
    }

    fn print_closing(&self, outcome: &Outcome, out: &mut impl Write) -> io::Result<()> {
        let fixes = || outcome.findings.iter().filter_map(|finding| finding.fix.as_ref());
        let safe = fixes().filter(|fix| fix.safety == Safety::Safe).count();
        match (safe, fixes().count() - safe) {
            _ if outcome.findings.is_empty() && outcome.fixed.is_empty() => {
                writeln!(out, "No problems found.")
            }
            _ if self.add_ignores && outcome.findings.iter().any(Finding::fails) => writeln!(
                out,
                "No comment can stand beside what is left: mend it, or add its file to `exclude` in samepy.toml."
            ),
            (0, 0) => Ok(()),
            (safe, 0) => writeln!(out, "{safe} fixable with `--fix`."),
            (0, other) => writeln!(out, "{other} fixable with `--fix --unsafe-fixes`."),
            (safe, other) => writeln!(
                out,
                "{safe} fixable with `--fix`, and {other} more with `--unsafe-fixes`."
            ),
        }
    }
}

fn print_fixed(outcome: &Outcome, verb: &str, out: &mut impl Write) -> io::Result<()> {
    if outcome.fixed.is_empty() {
        return Ok(());
    }
    let (findings, files) =
        (counted(outcome.fixed.len(), "finding"), counted(outcome.rewrites.len(), "file"));
    writeln!(out, "{verb} {findings} in {files}:\n{}", render::fixes(&outcome.fixed))
}

fn common_ancestor(paths: &[PathBuf]) -> &Path {
    let mut candidates = paths.first().into_iter().flat_map(|first| first.ancestors());
    candidates
        .find(|folder| paths.iter().all(|path| path.starts_with(folder)))
        .unwrap_or(Path::new(""))
}
