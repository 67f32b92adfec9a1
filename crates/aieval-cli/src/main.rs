//! The `aieval` command: arguments in, a report and an exit status out.

mod arguments;
mod files;
mod interrupt;
mod memory_cap;
mod output;
mod progress;
mod target;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use aieval::report::printable;
use aieval::{Check, Command, Control, Demo, Outcome, Spec};
use anyhow::{Context, Result};
use clap::ArgMatches;

use crate::output::Destination;
use crate::progress::Spinner;

/// It reuses pages that the system allocator hands back and faults in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    if let Some(status) = memory_cap::delegate() {
        return status;
    }
    match execute(&arguments::command_line().get_matches()) {
        Ok(check) => {
            for failure in &check.failures {
                complain("gate failed", failure);
            }
            ExitCode::from(check.exit_status())
        }
        Err(error) => {
            // The library's messages already hold their causes.
            let is_whole = error.is::<aieval::Error>();
            complain("error", &if is_whole { error.to_string() } else { format!("{error:#}") });
            ExitCode::from(BAD_INPUT)
        }
    }
}

fn complain(kind: &str, message: &str) {
    // There is nowhere left to report a closed standard error.
    let _ = writeln!(std::io::stderr(), "{kind}: {}", printable(message));
}

fn execute(matches: &ArgMatches) -> Result<Check> {
    match matches.subcommand().context("name a command")? {
        (arguments::COMPLETIONS, matches) => completions(matches),
        (arguments::DEMO, matches) => demo(matches),
        (name, matches) => {
            analyse(Command::named(name).context("there is no such command")?, matches)
        }
    }
}

fn completions(matches: &ArgMatches) -> Result<Check> {
    let shell: clap_complete::Shell = *matches.get_one("SHELL").context("name a shell")?;
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut arguments::command_line(), "aieval", &mut script);
    target::print(&script)?;
    Ok(Check::default())
}

fn analyse(command: Command, matches: &ArgMatches) -> Result<Check> {
    let spec = arguments::configured_spec(command, matches)?;
    let mut inputs: Vec<&Path> = spec.paths_read().collect();
    inputs.extend(arguments::config_file(matches).map(PathBuf::as_path));
    let destination = Destination::new(&spec.output, &inputs)?;
    report(spec, &destination, |spec| aieval::run_files(command, spec.inputs()?, &spec))
}

fn demo(matches: &ArgMatches) -> Result<Check> {
    let chosen = matches.get_one::<String>("NAME");
    let demo = Demo::ALL.iter().find(|demo| chosen.is_none_or(|name| name == demo.name));
    let (demo, spec) =
        (demo.context("there is no such demo")?, arguments::spec(&Demo::settings(), matches)?);
    let mut destination = Destination::new(&spec.output, &[])?;
    destination.preface = demo.about.to_owned();
    if let Some(folder) = matches.get_one::<PathBuf>("write") {
        files::write_new(folder, demo.files)?;
        let options: String =
            demo.options.iter().map(|(option, value)| format!(" --{option} {value}")).collect();
        let table = folder.join(demo.files[0].0);
        destination.preface += &format!(
            " It is saved; audit it again with `aieval audit {}{options}`.",
            table.display()
        );
    }
    report(spec, &destination, |spec| demo.audit(spec))
}

/// Finds the outcome and writes it, both on the threads that were asked for.
fn report(
    mut spec: Spec,
    destination: &Destination,
    find: impl FnOnce(Spec) -> Result<Outcome, aieval::Error> + Send,
) -> Result<Check> {
    let spinner = Spinner::start();
    let mut control = spinner.following(Control::new());
    if let Some(threads) = spec.threads.take() {
        control = control.threads(threads);
    }
    let work = || {
        let outcome = find(spec)?;
        drop(spinner);
        destination.write(&outcome)
    };
    control.run(work).map_err(aieval::Error::from)?
}
