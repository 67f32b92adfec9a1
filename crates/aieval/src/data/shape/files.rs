//! Gives the name of each stacked file a role, where the columns leave one open.

use std::collections::HashSet;

use ai_io::Table;

use super::cell_columns;
use crate::data::{Columns, Frame, Ledger};
use crate::{Command, Error, LabelCase, Role, Spec};

/// What a command takes several files for, when they score the same cells. Files that do not are
/// parts of one table, except to a command whose files are `Rivals`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FilesAre {
    /// Models, or raters if a column already names the models.
    Models,
    Raters,
    /// Raters, unless each has runs or prompts to agree on by itself.
    RatersUnlessRepeated,
    /// Always models, one of which may be the baseline.
    Rivals,
}

/// The files of one table, with the roles that its columns already have.
struct Stack<'a> {
    frame: Frame<'a>,
    /// The column of the files' names.
    file: usize,
    model: Option<Vec<usize>>,
    has_raters: bool,
    has_runs: bool,
    has_repeats: bool,
    /// Whether some cell is in two files.
    overlaps: bool,
}

pub(super) fn assign_role(
    command: Command,
    table: &Table,
    are_judges: bool,
    spec: &mut Spec,
    ledger: &Ledger,
) -> Result<(), Error> {
    let Some(file) = table.file_column() else { return Ok(()) };
    let stack = Stack::load(table, file, spec)?;
    let header = &table.names()[file];
    if spec.gives_a_role(header) {
        return Ok(());
    }
    let files_are = command.info().files_are;
    if files_are == FilesAre::Rivals {
        stack.assign_to_models(spec, ledger);
        return Ok(());
    }
    let prefers_raters = are_judges
        || files_are == FilesAre::Raters
        || (files_are == FilesAre::RatersUnlessRepeated && !stack.has_repeats);
    let role = match (stack.model.is_some(), stack.has_raters) {
        _ if !stack.overlaps => return Ok(()),
        (true, true) => return Ok(()),
        (true, false) => Role::Rater,
        (false, false) if prefers_raters => Role::Rater,
        (false, _) => Role::Model,
    };
    spec.roles.insert(role, vec![header.clone()]);
    Ok(())
}

impl<'a> Stack<'a> {
    fn load(table: &'a Table, file: usize, spec: &Spec) -> Result<Self, Error> {
        let columns = Columns::new(table, spec)?;
        let of = |role| columns.optional(role).ok().flatten().map(|key| key.columns);
        let mut cell = cell_columns(&columns, spec);
        cell.retain(|&column| column != file);
        let mut frame = Frame::load(table, cell.iter().copied().chain([file]), &[])?;
        if spec.label_case == Some(LabelCase::Ignore) {
            crate::data::check_labels(&mut frame, &cell, spec.label_case)?;
        }
        let files = frame.labels(file);
        let present: HashSet<&str> = files.names().collect();
        for (label, path) in table.file_labels() {
            if !present.contains(label.trim()) {
                let problem =
                    format!("{path} has a header but no rows; leave it out, or save it again");
                return Err(Error::usage(problem));
            }
        }
        let overlaps = spec.duplicates.is_none()
            && of(Role::Case).is_some()
            && frame.factor(&cell).parents_in(files.factor()).is_err();
        Ok(Self {
            file,
            model: of(Role::Model),
            has_raters: of(Role::Rater).is_some(),
            has_runs: of(Role::Run).is_some(),
            has_repeats: of(Role::Run).or(of(Role::Prompt)).is_some(),
            overlaps,
            frame,
        })
    }

    /// The label of the file that `--baseline` names, unless it names a model.
    fn baseline_file(&self, spec: &Spec) -> Option<String> {
        let baseline = spec.outcomes.baseline.as_ref()?;
        if self
            .model
            .as_ref()
            .is_some_and(|model| self.frame.labelled(model).level_of(baseline).is_ok())
        {
            return None;
        }
        let as_path = baseline.trim_end_matches(['/', '\\']);
        let mut files = self.frame.table.file_labels().into_iter();
        files.find(|(label, path)| label == baseline || path == as_path).map(|(label, _)| label)
    }

    /// The models were named, so files that score one again are its runs.
    fn assign_to_runs(&self, spec: &mut Spec, ledger: &Ledger) {
        if !self.has_runs {
            spec.roles.insert(Role::Run, vec![self.frame.header(self.file).to_owned()]);
            ledger.note(
                "Some files score the same model on the same cases, and count as its runs.".into(),
            );
        }
    }

    fn assign_to_models(&self, spec: &mut Spec, ledger: &Ledger) {
        let (frame, baseline) = (&self.frame, self.baseline_file(spec));
        let mut columns = Vec::new();
        if let Some(model) = &self.model {
            if !self.overlaps && baseline.is_none() {
                return;
            }
            if spec.roles.contains_key(&Role::Model) && baseline.is_none() {
                return self.assign_to_runs(spec, ledger);
            }
            let one_each =
                frame.labels(self.file).factor().parents_in(&frame.factor(model)).is_ok();
            if !one_each {
                columns.extend(model);
            }
        }
        columns.push(self.file);
        let headers = columns.iter().map(|&column| frame.header(column).to_owned());
        spec.roles.insert(Role::Model, headers.collect());
        if baseline.is_some() {
            spec.outcomes.baseline = baseline;
        }
    }
}
