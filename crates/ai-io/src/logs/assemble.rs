//! Makes tables of several logs, in which a case or a run means the same throughout.

use std::iter::repeat_n;

use ai_core::control;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::pairing::pair_cases;
use super::{Log, Subject};
use crate::memory::Memory;
use crate::{Column, Error, Labels, Layout, Table};

/// A digest of each item. It is not passed on.
pub(super) const HASH: &str = "item hash";

/// Each log comes with the input that it goes by.
pub(crate) fn assemble(logs: Vec<(Log, Option<String>)>) -> Result<Vec<Table>, Error> {
    let (mut logs, origins): (Vec<Log>, Vec<_>) = logs.into_iter().unzip();
    for log in &logs {
        refuse_if_empty(log)?;
    }
    part_namesakes(&mut logs);
    pair_cases(&mut logs);
    number_runs(&mut logs, &origins);
    let keys = Keys::of(&logs);
    let layout = layout(&logs, &keys);
    let mut tables = Vec::new();
    for (mut log, origin) in logs.into_iter().zip(origins) {
        keys.align(&mut log);
        let (names, columns) =
            log.columns.into_iter().map(|(name, labels)| (name, Column::Labels(labels))).unzip();
        let source = Memory { file: log.info.name.clone(), names, columns };
        let table = Table::new(log.info, source)?;
        tables.push(table.with_layout(layout.clone()).with_notes(log.notes).with_origin(origin));
    }
    Ok(tables)
}

fn refuse_if_empty(log: &Log) -> Result<(), Error> {
    let Some(why) = log.emptiness() else { return Ok(()) };
    let detail: String =
        log.info.incomplete.iter().chain(&log.notes).map(|note| format!(" {note}")).collect();
    let problem =
        format!("this log {why}; run the eval again, with its samples logged and scored.{detail}");
    Err(Error::file(&log.info.name, problem))
}

/// Which of the columns that tell rows apart are needed, over all logs.
struct Keys {
    task: bool,
    filter: bool,
    run: bool,
    prompt: bool,
    model: bool,
}

impl Keys {
    fn of(logs: &[Log]) -> Self {
        let distinct = |column: &str| {
            let columns = logs.iter().filter_map(|log| log.columns.get(column));
            columns.flat_map(Labels::names).collect::<HashSet<_>>().len()
        };
        Self {
            task: distinct("task") > 1,
            filter: distinct("filter") > 1,
            run: distinct("run") > 1,
            prompt: distinct("prompt") > 1,
            model: distinct("model") > 0,
        }
    }

    /// Drops the columns that say nothing. A log that lacks a key of the others must not leave it empty.
    fn align(&self, log: &mut Log) {
        for (column, needed) in [("run", self.run), ("prompt", self.prompt), (HASH, false)] {
            if !needed {
                log.columns.shift_remove(column);
            }
        }
        let keys = [
            ("task", self.task),
            ("filter", self.filter),
            ("prompt", self.prompt),
            ("model", self.model),
        ];
        for (column, needed) in keys {
            if needed && !log.columns.contains_key(column) {
                log.columns.insert(column.to_owned(), repeat_n("none", log.rows()).collect());
            }
        }
    }
}

fn layout(logs: &[Log], keys: &Keys) -> Layout {
    let scores: IndexSet<&String> = logs.iter().flat_map(|log| &log.scores).collect();
    Layout {
        case: if keys.task { vec!["task".into(), "case".into()] } else { vec!["case".into()] },
        scores: scores.into_iter().cloned().collect(),
        slices: if keys.filter { vec!["filter".into()] } else { Vec::new() },
        outcome: logs.iter().find_map(|log| log.outcome.clone()),
    }
}

/// Logs that give one name to models with other settings, such as two checkpoints, are two models.
fn part_namesakes(logs: &mut [Log]) {
    let mut of_model: HashMap<String, IndexSet<u32>> = HashMap::default();
    let mut of_subject: HashMap<Subject, u32> = HashMap::default();
    let mut shared = HashSet::default();
    for log in logs.iter() {
        let (model, task) = (log.label("model", 0).to_owned(), log.label("task", 0).to_owned());
        of_model.entry(model.clone()).or_default().insert(log.settings);
        let first =
            of_subject.entry(Subject { task, model: model.clone() }).or_insert(log.settings);
        if *first != log.settings {
            shared.insert(model);
        }
    }
    for log in logs {
        let model = log.label("model", 0);
        if shared.contains(model)
            && let Some(index) = of_model[model].get_index_of(&log.settings)
        {
            let name = format!("{model} ({})", index + 1);
            log.notes.push(format!(
                "The model of {} is called `{name}`, since another log has that name with other settings.",
                log.info.name
            ));
            log.relabel("model", |_, _| name.clone());
        }
    }
}

/// Another log of the same model and task holds further runs.
fn number_runs(logs: &mut [Log], origins: &[Option<String>]) {
    let mut earlier: HashMap<(String, Vec<String>), (usize, _)> = HashMap::default();
    for (log, origin) in logs.iter_mut().zip(origins) {
        control::checkpoint();
        let models = log
            .columns
            .get("model")
            .into_iter()
            .flat_map(Labels::names)
            .map(String::from)
            .collect();
        let (before, previous) =
            earlier.entry((log.label("task", 0).to_owned(), models)).or_insert((0, origin));
        let own = |log: &Log, row| log.label("run", row).parse::<u32>().unwrap_or(1) as usize;
        let (offset, last) = (*before, (0..log.rows()).map(|row| own(log, row)).max().unwrap_or(1));
        log.relabel("run", |log, row| (offset + own(log, row)).to_string());
        *before += last;
        // Inputs that were named apart are told apart by the column of files.
        if std::mem::replace(previous, origin) == origin && offset > 0 {
            log.notes.push(format!(
                "{} has the model and the task of an earlier log, and counts as further runs. \
                 If it replaces that log, name only the one to keep.",
                log.info.name
            ));
        }
    }
}
