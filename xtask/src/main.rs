//! The project's own tools, run as `cargo xtask`.

mod bench;
mod demo;
mod fixtures;
mod grouped;
mod items;
mod judged;
mod outside;
mod predicted;
mod simulate;
mod validate;

use clap::Parser;

/// The project's own tools.
#[derive(Parser)]
enum Task {
    /// Regenerate the oracle values in `fixtures` and the demo data, from R and Python
    Fixtures {
        /// Change nothing, and fail if what is committed has drifted
        #[arg(long)]
        check: bool,
        /// Only the files whose names contain one of these
        names: Vec<String>,
    },
    /// Time the binary and the library beside their peers
    Bench(bench::Options),
    /// Time every command at several sizes
    Sweep(bench::sweep::Options),
    /// Measure the coverage of intervals by simulation
    Validate(validate::Options),
    /// Write `docs/options.md` from the table of options
    Options,
    /// Check the Python scripts with ruff and mypy
    LintScripts,
}

/// Whether `name` is among those asked for. Asking for none asks for all.
fn is_chosen(name: &str, wanted: &[String]) -> bool {
    wanted.is_empty() || wanted.iter().any(|part| name.contains(part))
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Fixtures { check, names } => fixtures::run(check, &names),
        Task::Bench(options) => bench::run(&options),
        Task::Sweep(options) => bench::sweep::run(&options),
        Task::Validate(options) => validate::run(&options),
        Task::Options => {
            Ok(std::fs::write(outside::root().join("docs/options.md"), aieval::Opt::reference())?)
        }
        Task::LintScripts => outside::lint_scripts(),
    }
}
