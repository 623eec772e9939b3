use std::io::Write;
use std::process::ExitCode;

use anyhow::bail;
use samepy_report::RuleDoc;

/// Explain a finding, or list every rule
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  samepy rule\n  samepy rule unset-variable")]
pub struct Args {
    /// The name in a finding's brackets
    name: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// The rules' page of the manual
    Markdown,
}

/// The rules of one command.
type Group = (&'static str, Vec<RuleDoc>);

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut groups: Vec<Group> =
            vec![("check", samepy_check::rule_docs()), ("doctor", samepy_doctor::RULES.to_vec())];
        if let Some(name) = &self.name {
            let all: Vec<_> = groups.iter().flat_map(|group| group.1.clone()).collect();
            find(&all, name)?;
            groups.iter_mut().for_each(|group| group.1.retain(|rule| rule.name == name));
            groups.retain(|group| !group.1.is_empty());
        }
        let text = match self.format {
            Format::Text if self.name.is_some() => explanations(&groups),
            Format::Text => list(&groups),
            Format::Json => json(&groups),
            Format::Markdown => markdown(&groups),
        };
        writeln!(anstream::stdout(), "{}", text.trim_end())?;
        Ok(ExitCode::SUCCESS)
    }
}

pub fn find<'a>(rules: &'a [RuleDoc], name: &str) -> anyhow::Result<&'a RuleDoc> {
    if let Some(rule) = rules.iter().find(|rule| rule.name == name) {
        return Ok(rule);
    }
    let shared = |rule: &&RuleDoc| {
        rule.name.bytes().zip(name.to_lowercase().bytes()).take_while(|(a, b)| a == b).count()
    };
    match rules.iter().max_by_key(shared).filter(|rule| shared(rule) >= 4) {
        Some(near) => bail!("no such rule: `{name}`; did you mean `{}`?", near.name),
        None => bail!("no such rule: `{name}`; `samepy rule` lists them"),
    }
}

fn each_rule(groups: &[Group]) -> impl Iterator<Item = (&str, &RuleDoc)> {
    groups.iter().flat_map(|(command, rules)| rules.iter().map(move |rule| (*command, rule)))
}

fn explanations(groups: &[Group]) -> String {
    let explain = |(command, rule): (&str, &RuleDoc)| {
        format!(
            "{} (samepy {command}): {}\n\n{}\n\n",
            rule.name,
            rule.summary,
            rule.explanation.trim_end()
        )
    };
    each_rule(groups).map(explain).collect()
}

fn list(groups: &[Group]) -> String {
    let width = each_rule(groups).map(|(_, rule)| rule.name.len()).max().unwrap_or(0);
    let group = |(command, rules): &Group| {
        let lines = rules.iter().map(|rule| format!("  {:width$}  {}\n", rule.name, rule.summary));
        format!("samepy {command}\n{}\n", lines.collect::<String>())
    };
    groups.iter().map(group).collect()
}

fn json(groups: &[Group]) -> String {
    let rule = |(command, RuleDoc { name, summary, explanation }): (&str, &RuleDoc)| serde_json::json!({"name": name, "command": command, "summary": summary, "explanation": explanation});
    let rules: Vec<_> = each_rule(groups).map(rule).collect();
    format!("{:#}", serde_json::json!({"schema": 1, "rules": rules}))
}

fn markdown(groups: &[Group]) -> String {
    let mut page = "# Rules\n\n<!-- Written by `samepy rule --format markdown`; edit the rules' source instead. -->\n\n\
        `samepy rule NAME` prints the same text.\n\n| Rule | Command | Finds |\n|---|---|---|\n"
        .to_owned();
    for (command, RuleDoc { name, summary, .. }) in each_rule(groups) {
        page += &format!("| [`{name}`](#{name}) | `{command}` | {summary} |\n");
    }
    for (_, RuleDoc { name, summary, explanation }) in each_rule(groups) {
        page += &format!("\n## {name}\n\n{summary}.\n\n{}\n", explanation.trim_end());
    }
    page
}
