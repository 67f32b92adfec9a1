//! Runs a command: files → table → checked data → findings → outcome.

mod context;
mod method;
mod schedule;
mod slice;

use ai_io::Table;

pub(crate) use self::context::Context;
pub(crate) use self::method::{Bound, Cells, Info, Method, Needs, Reading, Stage, Subject, one};
pub(crate) use self::slice::Slice;
use crate::data::{self, Columns, Frame, Ledger};
use crate::outcome::Results;
use crate::{Command, Error, Input, Outcome, Role, Spec};

/// Runs a command on files and folders in any format, stacked into one table. `dstudy` also takes a
/// saved JSON report, and `dashboard` needs no file.
///
/// ```
/// use aieval::prelude::*;
///
/// let mut spec = Spec::default();
/// spec.set("reliability", "0.85")?;
/// let outcome = run_files(Command::Dashboard, spec.inputs()?, &spec)?;
/// assert!(outcome.assessment.summary.contains("grade B"));
/// # Ok::<(), aieval::Error>(())
/// ```
///
/// # Errors
///
/// As for [`run`], and if an input cannot be read.
pub fn run_files(
    command: Command,
    files: Vec<impl Into<ai_io::Input>>,
    spec: &Spec,
) -> Result<Outcome, Error> {
    let files: Vec<ai_io::Input> = files.into_iter().map(Into::into).collect();
    spec.controlled(|| {
        if let Stage::Summary { alone, .. } = command.info().stage {
            return summarise(command, alone(spec, !files.is_empty())?, spec);
        }
        match (&files[..], command.info().from_saved) {
            ([], _) => {
                let remedy = "name a file to read, or list some under `files` in the settings";
                return Err(Error::usage(remedy).blaming("files"));
            }
            ([report], Some(from_saved)) if report.is_report() => {
                return from_saved(&report.text()?, spec);
            }
            _ => {}
        }
        let needs_text = command.roles().contains(&Role::Text) || spec.names_text();
        let reader = if needs_text { spec.reader() } else { spec.reader().without_text() };
        let reader = if shows_text(spec) { reader.hiding_variables() } else { reader };
        ai_core::control::report("reading", 0);
        on_table(command, &reader.read_all(files)?, spec)
    })
}

/// Whether the text or the gold is put to another use than its own, in which it could be printed.
fn shows_text(spec: &Spec) -> bool {
    let mut others = spec.clone();
    others.roles.retain(|role, _| !matches!(role, Role::Text | Role::Gold));
    let is_facet = ["text", "gold"].iter().any(|header| others.gives_a_role(header));
    others.names_text() || is_facet || !spec.wide.columns.is_empty()
}

/// Runs a command on a table.
///
/// An analysis that some slice cannot support is listed in [`Outcome::skipped`].
///
/// # Errors
///
/// Fails if a setting does not fit the table, if a value cannot be used, if no analysis at all can
/// be run, or if [`Spec::control`] is cancelled.
pub fn run(command: Command, table: &Table, spec: &Spec) -> Result<Outcome, Error> {
    spec.controlled(|| match command.info().stage {
        Stage::Summary { alone, .. } => summarise(command, alone(spec, true)?, spec),
        _ => on_table(command, table, spec),
    })
}

/// Whether an analysis has its columns, as far as the labels in `frame` show. It is `None` for a
/// command that does not work on slices.
pub(crate) fn support(
    command: Command,
    columns: &Columns,
    spec: &Spec,
    frame: &Frame,
) -> Option<Result<(), Error>> {
    let Stage::Slices(bind) = command.info().stage else { return None };
    let check = || {
        let unused = Ledger::default();
        let cx = Context::new(command, columns, spec, &unused)?;
        bind(&cx)?.iter().try_for_each(|method| method.check(frame, &cx))
    };
    Some(check())
}

fn summarise(command: Command, summary: crate::Analysis, spec: &Spec) -> Result<Outcome, Error> {
    Ok(Outcome::new(command, Input::default(), spec.inference, Results::of(summary)))
}

fn on_table(command: Command, table: &Table, spec: &Spec) -> Result<Outcome, Error> {
    let ledger = Ledger::default();
    let (table, spec) = data::prepare(command, table, spec, &ledger)?;
    match on_prepared(command, &table, &spec, &ledger) {
        Err(error) if error.is_of_lists() => {
            on_prepared(command, &data::one_rating_a_row(&table, &spec, &ledger)?, &spec, &ledger)
        }
        outcome => outcome,
    }
}

fn on_prepared(
    command: Command,
    table: &Table,
    spec: &Spec,
    ledger: &Ledger,
) -> Result<Outcome, Error> {
    require_memory(command, table)?;
    let columns = Columns::new(table, spec)?;
    let results = match command.info().stage {
        Stage::Table(describe) => Results::of(describe(&columns, spec, ledger)?),
        _ => schedule::run(&Context::new(command, &columns, spec, ledger)?)?,
    };
    let mut input = Input {
        files: table.files().cloned().collect(),
        roles: columns.taken_roles(),
        notes: notes(table, spec),
        ..Input::default()
    };
    ledger.close(&mut input);
    Ok(Outcome::new(command, input, spec.inference, results))
}

fn notes(table: &Table, spec: &Spec) -> Vec<String> {
    let has_tasks = table.layout().is_some_and(|layout| layout.case.len() > 1);
    let parts_tasks = spec.selecting_columns().any(|name| name.eq_ignore_ascii_case("task"));
    let mut notes = Vec::new();
    if has_tasks && !parts_tasks {
        let pooled = "The logs hold several tasks, whose cases are pooled.";
        notes.push(format!("{pooled} For each task's own figures, add `--by task`."));
    }
    notes.extend_from_slice(table.notes());
    notes
}

fn require_memory(command: Command, table: &Table) -> Result<(), Error> {
    let bytes = command.info().bytes_per_row * table.approximate_rows() as f64;
    match ai_core::memory::shortage(bytes) {
        Some(shortage) => Err(Error::usage(format!(
            "{table}: `{command}` {shortage}; keep a sample of the cases, or use a larger machine"
        ))),
        None => Ok(()),
    }
}
