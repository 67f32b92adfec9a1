//! Runs every analysis of a command on every slice, and records what could not be run.

use std::sync::atomic::{AtomicUsize, Ordering};

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::slice::Score;
use super::{Cells, Context, Method, Needs, Reading, Slice, Stage, Subject};
use crate::data::{self, Frame, Meaning, Part, Scored};
use crate::outcome::{Results, slice_of};
use crate::{Analysis, Command, Error, Skipped};

/// The most reasons that are given when nothing at all can be run.
const MOST_REFUSALS: usize = 3;

/// One reading of one analysis.
struct Task {
    reading: Reading,
    method: Box<dyn Method>,
    needs: Needs,
}

type Attempt = (Command, Result<Analysis, Error>);

pub(super) fn run(cx: &Context) -> Result<Results, Error> {
    let mut log = Log::default();
    let mut tasks = bind(cx, &mut log)?;
    let frame = load(&tasks, cx)?;
    let parts = data::parts(&frame, &cx.by)?;
    tasks.retain(|task| match task.method.check(&frame, cx) {
        Ok(()) => true,
        Err(error) => {
            log.refusals.push(error.clone());
            log.lacking.push((task.reading.command, error));
            false
        }
    });
    let runner = Runner { cx, frame: &frame, parts: &parts, finished: AtomicUsize::new(0) };
    runner.on_scores(&tasks, &mut log)?;
    runner.on_rows(&tasks, &mut log)?;
    let mut results = log.close()?;
    for command in cx.command.analyses() {
        if let Stage::Summary { of_results, .. } = command.info().stage {
            let found: Vec<&Analysis> = results.found.iter().map(|(_, found)| found).collect();
            if let Some(summary) = of_results(&found, cx.spec)? {
                results.found.push((IndexMap::new(), summary));
            }
        }
    }
    Ok(results)
}

/// An audit goes on without an analysis that lacks columns, unless they all do.
fn bind(cx: &Context, log: &mut Log) -> Result<Vec<Task>, Error> {
    let mut tasks = Vec::new();
    for command in cx.command.analyses() {
        let Stage::Slices(bind) = command.info().stage else { continue };
        match bind(cx) {
            Ok(methods) => {
                for (index, method) in methods.into_iter().enumerate() {
                    let needs = method.needs(cx);
                    tasks.push(Task { reading: Reading { command, index }, method, needs });
                }
            }
            Err(error) if error.is_skippable() => log.lacking.push((command, error)),
            Err(error) => return Err(error),
        }
    }
    match log.lacking.first() {
        Some((_, error)) if tasks.is_empty() => Err(error.clone()),
        _ => Ok(tasks),
    }
}

fn load<'a>(tasks: &[Task], cx: &Context<'a>) -> Result<Frame<'a>, Error> {
    let mut labels: IndexSet<usize> =
        cx.identity.all().flat_map(|key| key.columns.iter().copied()).collect();
    let (mut texts, mut values) = (Vec::new(), Vec::new());
    for Task { needs, .. } in tasks {
        labels.extend(&needs.labels);
        texts.extend(&needs.texts);
        values.extend(&needs.values);
        if let Subject::Scores(scores) = &needs.subject {
            values.extend(scores);
        }
    }
    labels.extend(&cx.by.columns);
    let labels = Vec::from_iter(labels);
    let values = Vec::from_iter(IndexSet::<usize>::from_iter(values));
    let Context { columns, spec, ledger, ref identity, ref by, .. } = *cx;
    let meaning = Meaning { columns, identity, by, spec, ledger };
    let as_text = labels.iter().copied().chain(texts).chain(meaning.witnesses(&values));
    let frame = data::load(columns, spec, as_text, &values, ledger, |frame| {
        data::check_labels(frame, &labels, spec.label_case)
    })?;
    meaning.settle(frame, &values)
}

struct Runner<'a> {
    cx: &'a Context<'a>,
    frame: &'a Frame<'a>,
    parts: &'a [Part],
    finished: AtomicUsize,
}

impl Runner<'_> {
    /// Runs the tasks that are about a column of scores, which they share.
    fn on_scores(&self, tasks: &[Task], log: &mut Log) -> Result<(), Error> {
        let mut by_column: IndexMap<usize, Vec<&Task>> = IndexMap::new();
        for task in tasks {
            if let Subject::Scores(columns) = &task.needs.subject {
                for &column in columns {
                    by_column.entry(column).or_default().push(task);
                }
            }
        }
        for (column, tasks) in by_column {
            let cells = if self.cx.in_audit() { &Cells::default() } else { &tasks[0].needs.cells };
            let all = Scored::read(self.frame, column, self.cx.spec)?;
            self.on_each_part(all.header(), log, |rows| {
                let scored = rows.map_or_else(|| all.clone(), |rows| all.take(rows));
                let score = Score::settle(scored, cells, self.cx)?;
                let slice = Slice { frame: &score.all.frame, score: Some(&score), earlier: None };
                Ok(self.attempt_all(&tasks, slice))
            })?;
        }
        Ok(())
    }

    /// Runs the tasks that read several columns of values together.
    fn on_rows(&self, tasks: &[Task], log: &mut Log) -> Result<(), Error> {
        for task in tasks {
            let Subject::Rows(column) = task.needs.subject else { continue };
            self.on_each_part(self.frame.header(column), log, |rows| {
                let frame = rows.map_or_else(|| self.frame.clone(), |rows| self.frame.take(rows));
                Ok(self.attempt_all(&[task], Slice { frame: &frame, score: None, earlier: None }))
            })?;
        }
        Ok(())
    }

    fn on_each_part(
        &self,
        subject: &str,
        log: &mut Log,
        attempt: impl Fn(Option<&[u32]>) -> Result<Vec<Attempt>, Error> + Sync,
    ) -> Result<(), Error> {
        let attempts: Vec<_> =
            self.parts.par_iter().map(|part| attempt(part.rows.as_deref())).collect();
        for (attempts, part) in attempts.into_iter().zip(self.parts) {
            log.record(&slice_of(subject, &part.values), attempts?)?;
        }
        Ok(())
    }

    /// Runs the tasks side by side, except that one which can use another's result waits for it.
    fn attempt_all(&self, tasks: &[&Task], slice: Slice) -> Vec<Attempt> {
        let waits = |task: &Task| tasks.iter().any(|other| Some(other.reading) == task.needs.after);
        let first = tasks.par_iter().filter(|task| !waits(task));
        first.flat_map_iter(|task| self.attempt_with_sequels(task, tasks, slice)).collect()
    }

    fn attempt_with_sequels(&self, task: &Task, tasks: &[&Task], slice: Slice) -> Vec<Attempt> {
        let command = task.reading.command;
        ai_core::control::report(command.name(), self.finished.load(Ordering::Relaxed));
        let found = task.method.run(&slice, self.cx);
        self.finished.fetch_add(1, Ordering::Relaxed);
        let with_result = Slice { earlier: Some(&found), ..slice };
        let mut attempts: Vec<Attempt> = tasks
            .par_iter()
            .filter(|sequel| sequel.needs.after == Some(task.reading))
            .flat_map_iter(|sequel| self.attempt_with_sequels(sequel, tasks, with_result))
            .collect();
        attempts.insert(0, (command, found));
        attempts
    }
}

/// What each attempt gave.
#[derive(Default)]
struct Log {
    results: Results,
    /// The analyses that the table as a whole cannot support.
    lacking: Vec<(Command, Error)>,
    /// Why the analyses that had their columns were skipped, in case nothing runs.
    refusals: Vec<Error>,
}

impl Log {
    fn record(
        &mut self,
        slice: &IndexMap<String, String>,
        attempts: Vec<Attempt>,
    ) -> Result<(), Error> {
        let start = self.results.skipped.len();
        for (command, attempt) in attempts {
            match attempt {
                Ok(found) => self.results.found.push((slice.clone(), found)),
                Err(error) if error.is_skippable() => {
                    // Two readings of one analysis often fail alike.
                    let skipped = Skipped::new(command, slice.clone(), &error);
                    if !self.results.skipped[start..].contains(&skipped) {
                        self.results.skipped.push(skipped);
                    }
                    self.refusals.push(error);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn close(mut self) -> Result<Results, Error> {
        if self.results.found.is_empty() {
            return Err(joined(self.refusals));
        }
        self.lacking.sort_by_key(|(command, _)| *command);
        let start = self.results.skipped.len();
        for (command, error) in &self.lacking {
            let skipped = Skipped::new(*command, IndexMap::new(), error);
            if !self.results.skipped[start..].contains(&skipped) {
                self.results.skipped.push(skipped);
            }
        }
        Ok(self.results)
    }
}

/// The first error, with the words of the next few that differ.
fn joined(errors: Vec<Error>) -> Error {
    let messages: IndexSet<String> = errors.iter().map(Error::to_string).collect();
    let message = Vec::from_iter(messages.into_iter().take(MOST_REFUSALS)).join(". Also, ");
    match errors.into_iter().next() {
        Some(first) => first.reworded(|_| message),
        None => Error::unsupported("there is nothing to analyse"),
    }
}
