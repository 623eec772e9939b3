use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use samepy_doctor::{Doctor, Options, RULES, Report};
use samepy_python::Host;
use samepy_report::Finding;

use crate::output::{self, Format};
use crate::progress;

/// Say why a build or an import fails, or which Pythons it uses, and how to mend it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  samepy doctor                           Does ./build use one Python?
  samepy doctor build --python .venv      Is it the one that I want?
  samepy doctor build --trace             Where is each search made?
  samepy doctor --import demo             Why does this not import?
  pip install -v . 2>&1 | samepy doctor - Judge a log or a traceback
  samepy doctor dist/*.whl --python 3.12  Do these wheels suit Python 3.12?
  samepy doctor /opt/demo                 Will the installed modules load?")]
pub struct Args {
    /// A build directory or a folder of them, CMakeCache.txt, log or traceback (`-` for standard
    /// input), module, wheel, program that embeds Python, or installed tree [default: build]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Say why `import NAME` would fail here. Nothing of it is run or loaded
    #[arg(long = "import", value_name = "NAME", conflicts_with = "target_python")]
    imports: Vec<String>,
    /// The Python that was wanted: an executable, a prefix, a venv, a version or a range
    #[arg(long, value_name = "REQ")]
    python: Option<String>,
    /// The Python that a cross build is for: a prefix, a sysroot or a build-details.json
    #[arg(long, value_name = "DIR")]
    target_python: Option<PathBuf>,
    /// Start no interpreter, and judge from the files alone
    #[arg(long)]
    no_run: bool,
    /// Configure again in a scratch directory, to name the line of each search and execute_process
    #[arg(long, conflicts_with = "no_run")]
    trace: bool,
    /// List every piece of evidence
    #[arg(short, long)]
    verbose: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(mut self) -> anyhow::Result<ExitCode> {
        let host = Host::current()?;
        if self.paths.is_empty() && self.imports.is_empty() {
            anyhow::ensure!(
                host.absolute("build").is_dir(),
                "there is no ./build; name a build directory, a log or a module, or pass --import NAME"
            );
            self.paths.push("build".into());
        }
        let options = Options {
            python: self.python.as_deref(),
            target_python: self.target_python.as_deref(),
            no_run: self.no_run,
            trace: self.trace,
        };
        let doctor = Doctor::new(&host, options)?;
        let (mut reports, mut refused) = (Vec::new(), false);
        let paths = self.paths.iter().flat_map(|path| samepy_doctor::expanded(path));
        let imports = self.imports.iter().map(|name| doctor.import(name).map(|it| vec![it]));
        let mut examinations = paths.map(|path| doctor.examine(&path)).chain(imports);
        let mut next = || {
            let _spinner = progress::spinner("Examining");
            examinations.next()
        };
        while let Some(examined) = next() {
            match examined {
                Ok(more) => reports.extend(more),
                // The other inputs still get their verdicts.
                Err(error) => {
                    anstream::eprintln!("error: {error}");
                    refused = true;
                }
            }
        }
        let findings: Vec<_> = reports.iter().flat_map(|report| report.findings.clone()).collect();
        match self.print(&reports, &findings) {
            // A reader such as `head` has seen enough, and the status is still the verdict.
            Err(error)
                if error
                    .downcast_ref::<io::Error>()
                    .is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) => {}
            result => result?,
        }
        Ok(ExitCode::from(if refused { 2 } else { u8::from(findings.iter().any(Finding::fails)) }))
    }

    fn print(&self, reports: &[Report], findings: &[Finding]) -> anyhow::Result<()> {
        let mut out = anstream::stdout();
        match self.format {
            _ if reports.is_empty() => {}
            Format::Text => {
                for report in reports {
                    writeln!(out, "{}", report.overview(self.verbose).join("\n"))?;
                    if !report.findings.is_empty() {
                        write!(out, "\n{}", samepy_report::render::text(&report.findings))?;
                    }
                }
                if let Some(summary) = samepy_report::render::summary(findings) {
                    writeln!(out, "Found {summary}.")?;
                }
            }
            Format::Json => {
                let mut json: serde_json::Value = samepy_report::render::json(findings).parse()?;
                json["inputs"] = serde_json::to_value(reports)?;
                writeln!(out, "{json:#}")?;
            }
            Format::Sarif => {
                let placed: Vec<_> = reports.iter().flat_map(Report::placed_findings).collect();
                output::report(&placed, Format::Sarif, &RULES)?;
            }
            format => drop(output::report(findings, format, &RULES)?),
        }
        Ok(())
    }
}
