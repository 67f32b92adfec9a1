//! The command line's grammar, which follows from the library's commands and options.

use std::ffi::OsString;
use std::path::PathBuf;

use aieval::io::TextFile;
use aieval::{Command, Config, Demo, Error, Opt, OptKind, Spec};
use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, ValueHint, value_parser};

pub const DEMO: &str = "demo";
pub const COMPLETIONS: &str = "completions";
const CONFIG: &str = "config";
/// The option that stands without a name.
const FILES: &str = "files";
const WIDEST_HELP: usize = 110;

pub fn command_line() -> clap::Command {
    let closing = "Start with `aieval demo`. Exit status: 0 done, 1 a gate failed, 2 bad input or usage, \
                   3 a regression gate was inconclusive.";
    clap::Command::new("aieval")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Tells you whether an AI evaluation's numbers can be trusted, and what to change if not")
        .after_help(closing)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .max_term_width(WIDEST_HELP)
        .subcommands(Command::ALL.iter().copied().map(analysis))
        .subcommands([demo(), completions()])
}

fn analysis(command: Command) -> clap::Command {
    let config = Arg::new(CONFIG)
        .long(CONFIG)
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .help("Take options and files from this aieval.toml, unless they are given here")
        .help_heading("Reading");
    clap::Command::new(command.name())
        .about(command.question())
        .after_help(format!("Example:\n  aieval {command} {}", command.example()))
        .arg_required_else_help(true)
        .args(command.options().iter().map(argument))
        .arg(config)
}

fn demo() -> clap::Command {
    let name = Arg::new("NAME")
        .value_parser(PossibleValuesParser::new(Demo::ALL.iter().map(|demo| demo.name)))
        .help("The data set [default: the first]");
    let folder = Arg::new("write")
        .long("write")
        .value_name("DIR")
        .value_parser(value_parser!(PathBuf))
        .help("Also save the data there, as a template for your own");
    clap::Command::new(DEMO)
        .about("Audit data that comes with aieval")
        .after_help("Example:\n  aieval demo simulated --write template")
        .args([name, folder])
        .args(Demo::settings().iter().map(argument))
}

fn completions() -> clap::Command {
    let example = "aieval completions bash > ~/.local/share/bash-completion/completions/aieval";
    clap::Command::new(COMPLETIONS)
        .about("Print the script that completes commands in a shell")
        .after_help(format!("Example:\n  {example}"))
        .arg(Arg::new("SHELL").required(true).value_parser(value_parser!(clap_complete::Shell)))
}

fn argument(option: &Opt) -> Arg {
    let help = match option.default() {
        Some(default) => format!("{} [default: {default}]", option.help()),
        None => option.help().to_owned(),
    };
    let is_path = matches!(option.kind(), OptKind::Path | OptKind::NameOrPath);
    let argument = Arg::new(option.name())
        .value_name(option.placeholder())
        .value_parser(value_parser!(OsString))
        .value_hint(if is_path { ValueHint::AnyPath } else { ValueHint::Other })
        .action(if option.repeats() { ArgAction::Append } else { ArgAction::Set })
        .help(help);
    if option.name() == FILES {
        return argument.required_unless_present(CONFIG);
    }
    argument
        .long(option.name())
        .short((option.name() == "output").then_some('o'))
        .allow_negative_numbers(true)
        // A list such as -1,99 is no number.
        .allow_hyphen_values(option.name() == "missing-codes")
        .help_heading(option.heading())
}

/// The settings that the arguments give for some options.
pub fn spec(options: &[Opt], matches: &ArgMatches) -> Result<Spec, Error> {
    let mut spec = Spec::default();
    for option in options {
        if let Some(values) = matches.get_many::<OsString>(option.name()) {
            spec.set_all(option.name(), values)?;
        }
    }
    Ok(spec)
}

pub fn config_file(matches: &ArgMatches) -> Option<&PathBuf> {
    matches.get_one(CONFIG)
}

/// The settings of a command, with whatever the arguments leave open taken from `--config`.
pub fn configured_spec(command: Command, matches: &ArgMatches) -> Result<Spec, Error> {
    let mut spec = spec(&command.options(), matches)?;
    if let Some(file) = config_file(matches) {
        Config::parse(&TextFile::read(file)?)?.apply(command, &mut spec)?;
    }
    Ok(spec)
}
