use std::io::Write;
use std::process::ExitCode;

use samepy_pin::Pin;
use samepy_pin::preset::UserPreset;
use samepy_python::Host;

use crate::choice::{self, PinOptions};
use crate::notice;

/// Write the pin for plain CMake, an IDE or another tool
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmake -C \"$(samepy pin --python 3.12)\" -S . -B build
  samepy pin --python .venv --preset py --inherits dev    For cmake --preset, VS Code and CLion
  eval \"$(samepy pin --format env)\"
  samepy pin --format meson > python.ini")]
pub struct Args {
    #[command(flatten)]
    options: PinOptions,
    /// Add or update this preset in CMakeUserPresets.json
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    preset: Option<String>,
    /// A preset that it inherits from; may be repeated
    #[arg(long, value_name = "NAME", requires = "preset")]
    inherits: Vec<String>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// The path of the file for `cmake -C`, or of the presets file
    #[default]
    Text,
    /// CMake arguments, quoted for a POSIX shell
    Args,
    /// Variables, for a POSIX shell's `eval`
    Env,
    /// All of these, as data
    Json,
    /// A Meson native file
    Meson,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut host = Host::current()?;
        let preset = self
            .preset
            .as_ref()
            .map(|name| UserPreset::read(&host, name, &self.inherits))
            .transpose()?;
        if let Some(preset) = &preset {
            preset.enter(&mut host);
        }
        let mut question = choice::question(&host, self.options.python.as_deref())?;
        // `--python` overrides what a preset has: that is what a user's preset is for.
        if let Some(preset) = preset.as_ref().filter(|_| question.wishes.is_empty()) {
            preset.ask(&host, &mut question)?;
        }
        let presets_target = preset.as_ref().and_then(UserPreset::target);
        let (choice, chosen) = self.options.choose(&host, question, presets_target)?;
        let pin = Pin::in_project(&host, &host.cwd, choice)?;
        let file =
            preset.map_or_else(|| Ok(pin.initial_cache()), |preset| preset.write(&host, &pin))?;
        notice::chosen(&chosen);
        let text = match self.format {
            Format::Text => file.display().to_string(),
            Format::Args => pin.as_arguments(),
            Format::Env => pin.as_shell_script(),
            Format::Json => format!("{:#}", pin.as_json()),
            Format::Meson => pin.as_meson_file(),
        };
        writeln!(std::io::stdout(), "{text}")?;
        Ok(ExitCode::SUCCESS)
    }
}
