//! Which analyses a command runs, and on which columns.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::analyses::{self, DifColumns, Identity, ItemColumns};
use super::data::{Columns, Frame, Key, Ledger, Scored};
use crate::{Analysis, Command, Error, Role, Skipped, Spec};

pub(super) type Attempt = (Command, Result<Analysis, Error>);

pub(super) struct Job<'a> {
    command: Command,
    spec: &'a Spec,
    columns: &'a Columns<'a>,
    identity: Identity,
    scores: Vec<usize>,
    dif: Option<DifColumns>,
    items: Option<ItemColumns>,
    /// What an audit passes over for lack of columns.
    skipped: Vec<Skipped>,
}

impl<'a> Job<'a> {
    pub fn new(
        command: Command,
        columns: &'a Columns<'a>,
        spec: &'a Spec,
        by: &Key,
    ) -> Result<Self, Error> {
        let scores = if command == Command::ScoringBias {
            Vec::new()
        } else {
            columns.required(Role::Score)?.columns
        };
        let identity = Identity::new(columns, spec, by)?;
        let mut job = Self {
            command,
            spec,
            columns,
            identity,
            scores,
            dif: None,
            items: None,
            skipped: Vec::new(),
        };
        job.dif =
            job.if_possible(Command::Dif, |job| DifColumns::new(columns, &job.identity, spec))?;
        job.items =
            (command == Command::ScoringBias).then(|| ItemColumns::new(columns)).transpose()?;
        Ok(job)
    }

    /// An analysis's columns, if the command runs it. An audit goes on without one that lacks some.
    fn if_possible<T>(
        &mut self,
        analysis: Command,
        find: impl FnOnce(&Self) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        match self.command.runs(analysis).then(|| find(self)).transpose() {
            Err(error @ Error::Missing { .. }) if self.command == Command::Audit => {
                self.skipped.push(Skipped::new(analysis, IndexMap::new(), error));
                Ok(None)
            }
            found => found,
        }
    }

    /// The columns to load as labels, and as values.
    pub fn columns(&self) -> (Vec<usize>, Vec<usize>) {
        let mut keys: Vec<&Key> = self.identity.all().collect();
        let mut values = self.scores.clone();
        if let Some(dif) = &self.dif {
            keys.push(&dif.group);
            values.extend(dif.conditioner.columns());
        }
        if let Some(items) = &self.items {
            keys.extend([&items.item, &items.group]);
            values.extend(items.values());
        }
        (keys.into_iter().flat_map(|key| key.columns.iter().copied()).collect(), values)
    }

    /// The columns that [`Job::on_scores`] is run on, one at a time.
    pub fn scores(&self) -> &[usize] {
        &self.scores
    }

    /// The analyses for [`Job::on_rows`], each with the name of what it is about.
    pub fn tables(&self) -> Vec<(Command, String)> {
        self.items.iter().map(|items| (Command::ScoringBias, items.subject(self.columns))).collect()
    }

    pub fn into_skipped(self) -> Vec<Skipped> {
        self.skipped
    }

    /// Runs an analysis that reads several columns of values together.
    pub fn on_rows(
        &self,
        analysis: Command,
        frame: &Frame,
        ledger: &Ledger,
    ) -> Result<Analysis, Error> {
        match (analysis, &self.items) {
            (Command::ScoringBias, Some(items)) => items
                .run(frame, &self.identity, self.columns, self.spec, ledger)
                .map(|found| Analysis::ScoringBias(Box::new(found))),
            _ => Err(Error::Unsupported(format!("{analysis} has no columns"))),
        }
    }

    /// Runs every analysis of one score.
    pub fn on_scores(&self, data: &Scored, ledger: &Ledger) -> Result<Vec<Attempt>, Error> {
        let Self { command, spec, columns, ref identity, .. } = *self;
        let data = data.without_missing(ledger);
        if data.frame.len() == 0 {
            return Ok(vec![(
                command,
                Err(Error::Unsupported(format!("every value of `{}` is missing", data.header()))),
            )]);
        }
        identity.check(&data.frame)?;
        // Only DIF lets one case stand in two groups, as a text and its counterfactual do.
        let mut cell = identity.cell();
        cell.extend(
            self.dif.iter().filter(|_| command == Command::Dif).flat_map(|dif| &dif.group.columns),
        );
        let has_cases = identity.object.is_some()
            || identity.with_role(Role::Case).is_some()
            || command != Command::Dif;
        let data = data.one_per_cell(&cell, spec.duplicates.filter(|_| has_cases), ledger)?;

        let attempt = |analysis: Command| match (analysis, &self.dif) {
            (Command::Reliability, _) if command.runs(analysis) => {
                vec![(
                    analysis,
                    analyses::agreement(&data, identity, columns, spec)
                        .map(|found| Analysis::Reliability(Box::new(found))),
                )]
            }
            (Command::GStudy, _)
                if command.runs(Command::GStudy) || command.runs(Command::DStudy) =>
            {
                self.studies(&data)
            }
            (Command::Dif, Some(dif)) => vec![(
                analysis,
                dif.run(&data, identity, spec, ledger).map(|found| Analysis::Dif(Box::new(found))),
            )],
            _ => Vec::new(),
        };
        Ok([Command::Reliability, Command::GStudy, Command::Dif]
            .into_par_iter()
            .flat_map_iter(attempt)
            .collect())
    }

    /// An audit measures the cases, and also the models if there are several.
    fn studies(&self, data: &Scored) -> Vec<Attempt> {
        let identity = &self.identity;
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
        let Self { command, spec, columns, ref identity, .. } = *self;
        let variance = match analyses::variance(data, identity, object, columns, spec) {
            Ok(variance) => variance,
            Err(error) => return vec![(Command::GStudy, Err(error))],
        };
        let plan = || {
            analyses::plan(
                command,
                &variance.study.model,
                &variance.study.caveats,
                &columns.taken_roles(),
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
