//! The manual's page of options.

use indexmap::IndexMap;

use crate::{Command, Opt};

const INTRODUCTION: &str = "# Options

```sh
aieval compare simulated.csv --fixed prompt --confidence-level 0.9
```

Each option has the same name on the command line, in [`aieval.toml`](inputs.md#settings-in-a-file) and in
`Spec::set`. Their order changes nothing. A list of columns or labels is separated by commas, and a
name that holds a comma, such as `acc,none`, is recognised by the data having it.

`cargo xtask options` writes this page from the table of options.
";

/// The options under one heading, by name and help: one name can mean different things to different
/// commands.
type Rows = IndexMap<(&'static str, &'static str), (Opt, Vec<Command>)>;

impl Opt {
    /// Every option with the commands that take it, as a Markdown page.
    pub fn reference() -> String {
        let mut headings: IndexMap<&str, Rows> = IndexMap::new();
        for &command in Command::ALL {
            for option in command.options() {
                let rows = headings.entry(option.heading).or_default();
                let row = rows.entry((option.name, option.help)).or_insert((option, Vec::new()));
                row.1.push(command);
            }
        }
        let mut page = INTRODUCTION.to_owned();
        for (heading, rows) in headings {
            page += &format!("\n## {heading}\n\n| Option | Meaning | Default | Commands |\n");
            page += "|---|---|---|---|\n";
            for (option, commands) in rows.values() {
                page += &row(option, commands);
            }
        }
        page
    }
}

fn row(option: &Opt, commands: &[Command]) -> String {
    let names = |commands: &[Command]| {
        commands.iter().map(|command| format!("`{command}`")).collect::<Vec<_>>().join(", ")
    };
    let others: Vec<Command> =
        Command::ALL.iter().copied().filter(|command| !commands.contains(command)).collect();
    let taken_by = match others.len() {
        0 => "All".to_owned(),
        few if few < commands.len() => format!("All but {}", names(&others)),
        _ => names(commands),
    };
    let usage = match option.name {
        "files" => option.placeholder(),
        name => format!("--{name} {}", option.placeholder()),
    };
    let meaning = format!("{}.{}", option.help, if option.repeats { " Repeatable." } else { "" });
    let cells = [format!("`{usage}`"), meaning, option.default().unwrap_or_default(), taken_by];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}
