use std::fmt;

use ai_io::{Table, TextFile};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use super::analyses::{self, Identity};
use super::data::{self, Columns, Frame, Key, Ledger, Scored};
use super::outcome::SCHEMA_VERSION;
use super::saved;
use crate::{Analysis, Error, Finding, Input, Outcome, Role, Skipped, Spec};

/// A question to put to the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Command {
    /// Can I trust this eval? Runs every analysis that the columns support.
    Audit,
    /// Do the raters, or the repeated runs, agree?
    Reliability,
    /// Where does the variance come from?
    GStudy,
    /// How many of each facet do I need, and what is the cheapest design?
    DStudy,
}

impl Command {
    /// Every command.
    pub const ALL: [Self; 4] = [Self::Audit, Self::Reliability, Self::GStudy, Self::DStudy];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Audit => "audit",
            Self::Reliability => "reliability",
            Self::GStudy => "gstudy",
            Self::DStudy => "dstudy",
        }
    }

    fn runs(self, analysis: Self) -> bool {
        self == analysis || self == Self::Audit
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Runs a command on files, stacked into one table. `dstudy` also takes a saved JSON report.
///
/// # Errors
///
/// As for [`run`], and if a file is in none of the formats.
pub fn run_files(command: Command, files: Vec<TextFile>, spec: &Spec) -> Result<Outcome, Error> {
    if let Some(report) = files.iter().find(|file| saved::is_report(file)) {
        return match (command, files.len()) {
            (Command::DStudy, 1) => saved::dstudy(report, spec),
            _ => Err(Error::Usage(format!(
                "{} is a saved report, not data; only `dstudy` reads those, one at a time",
                report.name()
            ))),
        };
    }
    let reader = spec.reader();
    let tables = files.into_iter().map(|file| reader.parse(file)).collect::<Result<Vec<_>, _>>()?;
    let table = tables
        .into_iter()
        .reduce(Table::stack)
        .ok_or_else(|| Error::Usage("name at least one file".into()))?;
    run(command, &table, spec)
}

/// Runs a command on a table.
///
/// An analysis that some slice cannot support is listed in [`Outcome::skipped`].
///
/// # Errors
///
/// Fails if a setting does not fit the table, if a value cannot be used, or if no analysis at
/// all can be run.
pub fn run(command: Command, table: &Table, spec: &Spec) -> Result<Outcome, Error> {
    let columns = Columns::new(table, spec)?;
    let by = columns.joined(&spec.by, "by")?;
    let score = columns.required(Role::Score)?;
    let identity = Identity::new(&columns, spec, &by)?;
    let filters =
        spec.filters.iter().map(
            |filter| match columns.named(&filter.column, "where")?.columns[..] {
                [column] => Ok((column, filter)),
                _ => Err(Error::Usage(format!(
                    "--where: the {} is several columns; name one of them",
                    filter.column
                ))),
            },
        );
    let filters = filters.collect::<Result<Vec<_>, Error>>()?;

    let labelled: Vec<usize> =
        identity.all().chain([&by]).flat_map(|key| key.columns.iter().copied()).collect();
    let mut frame = Frame::load(
        table,
        labelled.iter().copied().chain(filters.iter().map(|&(column, _)| column)),
        &score.columns,
    )?;
    let mut input = Input {
        files: table.files().cloned().collect(),
        roles: identity.roles(table.names()),
        ..Input::default()
    };
    input.roles.insert(
        Role::Score,
        score.columns.iter().map(|&column| table.names()[column].clone()).collect(),
    );
    let ledger = Ledger::new(frame.len());
    data::check_labels(&mut frame, &labelled, spec.label_case)?;
    let frame = data::filter(frame, &filters, &ledger)?;
    let slices = data::slices(&frame, &by)?;

    let job = Job {
        command,
        spec,
        columns: &columns,
        identity: &identity,
        input: &input,
        ledger: &ledger,
    };
    let (mut results, mut skipped) = (Vec::new(), Vec::new());
    for &column in &score.columns {
        let all = Scored::read(&frame, column, spec)?;
        let analyse = |(_, rows): &(_, Option<Vec<u32>>)| {
            job.analyse(&rows.as_ref().map_or_else(|| all.clone(), |rows| all.take(rows)))
        };
        for (attempts, (values, _)) in
            slices.par_iter().map(analyse).collect::<Vec<_>>().into_iter().zip(&slices)
        {
            let slice: IndexMap<String, String> = [("score".to_owned(), all.header().to_owned())]
                .into_iter()
                .chain(values.iter().cloned())
                .collect();
            for (analysis, attempt) in attempts? {
                match attempt {
                    Ok(analysis) => results.push(Finding { slice: slice.clone(), analysis }),
                    Err(Error::Unsupported(reason)) => {
                        skipped.push(Skipped { analysis, slice: slice.clone(), reason })
                    }
                    Err(error) => return Err(error),
                }
            }
        }
    }
    if results.is_empty() {
        let reasons: indexmap::IndexSet<String> =
            skipped.into_iter().map(|skipped| skipped.reason).take(3).collect();
        return Err(Error::Unsupported(Vec::from_iter(reasons).join(". Also, ")));
    }
    ledger.close(&mut input);
    Ok(Outcome {
        schema_version: SCHEMA_VERSION,
        command,
        input,
        settings: spec.inference,
        results,
        skipped,
    })
}

/// What every slice of one run shares.
struct Job<'a> {
    command: Command,
    spec: &'a Spec,
    columns: &'a Columns<'a>,
    identity: &'a Identity,
    input: &'a Input,
    ledger: &'a Ledger,
}

type Attempt = (Command, Result<Analysis, Error>);

impl Job<'_> {
    fn analyse(&self, data: &Scored) -> Result<Vec<Attempt>, Error> {
        let Self { command, spec, columns, identity, ledger, .. } = *self;
        let data = data.without_missing(ledger);
        if data.frame.len() == 0 {
            return Ok(vec![(
                command,
                Err(Error::Unsupported(format!("every value of `{}` is missing", data.header()))),
            )]);
        }
        identity.all().try_for_each(|key| data.frame.require_labels(&key.columns))?;
        if let Some((case, cluster)) = identity.with_role(Role::Case).zip(identity.cluster.as_ref())
        {
            data.frame.require_nested(&case.columns, &cluster.columns)?;
        }
        let data = data.one_per_cell(&identity.cell(), spec.duplicates, ledger)?;

        let agreement = || {
            analyses::agreement(&data, identity, columns, spec)
                .map(|found| Analysis::Reliability(Box::new(found)))
        };
        let (agreement, studies) = rayon::join(
            || command.runs(Command::Reliability).then(|| (Command::Reliability, agreement())),
            || if command == Command::Reliability { Vec::new() } else { self.studies(&data) },
        );
        Ok(agreement.into_iter().chain(studies).collect())
    }

    /// An audit measures the cases, and also the models if there are several.
    fn studies(&self, data: &Scored) -> Vec<Attempt> {
        let identity = self.identity;
        let first = identity.object.as_ref().or(identity.with_role(Role::Case));
        let models = identity.with_role(Role::Model).filter(|models| {
            self.command == Command::Audit && identity.object.is_none() && data.frame.varies(models)
        });
        let objects: Vec<&Key> = first.into_iter().chain(models).collect();
        if objects.is_empty() {
            return vec![(Command::GStudy, Err(self.columns.missing(&[Role::Case])))];
        }
        objects.into_par_iter().flat_map_iter(|object| self.study(data, object)).collect()
    }

    fn study(&self, data: &Scored, object: &Key) -> Vec<Attempt> {
        let Self { command, spec, columns, identity, input, .. } = *self;
        let variance = match analyses::variance(data, identity, object, columns, spec) {
            Ok(variance) => variance,
            Err(error) => return vec![(Command::GStudy, Err(error))],
        };
        let plan = || {
            analyses::plan(
                command,
                &variance.study.model,
                &variance.study.caveats,
                &input.roles,
                spec,
            )
        };
        let plan = command
            .runs(Command::DStudy)
            .then(|| (Command::DStudy, plan().map(|plan| Analysis::DStudy(Box::new(plan)))));
        let variance = command
            .runs(Command::GStudy)
            .then(|| (Command::GStudy, Ok(Analysis::GStudy(Box::new(variance)))));
        variance.into_iter().chain(plan).collect()
    }
}
