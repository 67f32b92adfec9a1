//! One score for each cell.

use ai_core::summary::orderless_mean;
use ai_io::{Column, Want};
use ai_report::format::listed;

use super::{Frame, Ledger, Scored};
use crate::error::quoted;
use crate::{Duplicates, Error};

/// The most other columns that are searched for what tells two rows apart.
const MOST_CLUES: usize = 64;

/// The mean of one or more scores, sorted so that their order cannot change the rounding.
pub(crate) fn mean_of_repeats(scores: impl Iterator<Item = f64>) -> f64 {
    orderless_mean(&mut Vec::from_iter(scores))
}

impl Scored<'_> {
    /// Applies `--duplicates`, and records the rows that remain as used.
    pub fn one_per_cell(
        self,
        cell: &[usize],
        policy: Option<Duplicates>,
        ledger: &Ledger,
    ) -> Result<Self, Error> {
        let factor = policy.map(|_| self.frame.factor(cell));
        let repeating = factor.filter(|factor| factor.levels() < factor.len());
        let Some((policy, factor)) = policy.zip(repeating) else {
            ledger.use_rows(&self.frame);
            return Ok(self);
        };
        let groups = factor.groups();
        let mut groups: Vec<&[u32]> = groups.iter().collect();
        let kept =
            |rows: &[u32]| if policy == Duplicates::Last { rows[rows.len() - 1] } else { rows[0] };
        groups.sort_unstable_by_key(|rows| kept(rows));
        let rows: Vec<u32> = groups.iter().map(|rows| kept(rows)).collect();
        if policy != Duplicates::Mean {
            let which = if policy == Duplicates::First { "first" } else { "last" };
            ledger.drop_rows(&self.frame, factor.len() - rows.len(), || {
                format!("duplicates of a cell whose {which} {} was kept", quoted(self.header()))
            });
            let single = self.take(&rows);
            ledger.use_rows(&single.frame);
            return Ok(single);
        }
        if self.words.as_ref().is_some_and(|words| !words.ordered) {
            return Err(Error::usage(format!(
                "--duplicates mean cannot average the words in {}; use first or last",
                quoted(self.header())
            )));
        }
        ledger.use_rows(&self.frame);
        ledger.merge_rows(factor.len() - rows.len());
        let average =
            |rows: &&[u32]| mean_of_repeats(rows.iter().map(|&row| self.scores()[row as usize]));
        Ok(self.with_scores(self.frame.take(&rows), groups.iter().map(average).collect()))
    }

    pub fn require_one_per_cell(&self, cell: &[usize]) -> Result<(), Error> {
        match self.frame.factor(cell).first_repeat() {
            Some((first, second)) => Err(self.duplicate_cell(cell, first, second)),
            None => Ok(()),
        }
    }

    pub fn duplicate_cell(&self, cell: &[usize], first: usize, second: usize) -> Error {
        self.frame.duplicate_cell(self.column, cell, first, second)
    }
}

impl Frame<'_> {
    /// The error for two rows in one cell.
    pub fn duplicate_cell(
        &self,
        score: usize,
        cell: &[usize],
        first: usize,
        second: usize,
    ) -> Error {
        let surplus = self.len() - self.factor(cell).levels();
        let count =
            if surplus > 1 { format!(" ({surplus} rows repeat a cell)") } else { String::new() };
        let clues = self.columns_that_differ(&[cell, &[score]].concat(), first, second);
        let remedy = match &clues[..] {
            [] => "Pass".to_owned(),
            _ => format!(
                "The two rows differ in {}: if that tells them apart, add it to --case (or to \
                 --facets in a G-study), give it a role such as --rater, or split on it with --by. \
                 If not, pass",
                listed(clues.iter().take(6).map(|name| quoted(name)))
            ),
        };
        let (labels, earlier) = (self.describe(cell, second), self.place_beside(first, second));
        let cause = format!("{labels} already has a score on {earlier}{count}");
        self.fault(second, format!("{cause}. {remedy} --duplicates first, last or mean"))
    }

    fn columns_that_differ(&self, known: &[usize], first: usize, second: usize) -> Vec<&str> {
        let others: Vec<usize> = (0..self.table.names().len())
            .filter(|column| !known.contains(column))
            .take(MOST_CLUES)
            .collect();
        let loaded = self
            .table
            .load(&others.iter().map(|&column| Want::Labels(column)).collect::<Vec<_>>())
            .unwrap_or_default();
        let differs = |loaded: &Column| match loaded {
            Column::Labels(labels) => {
                labels.of_row(self.origin(first)) != labels.of_row(self.origin(second))
            }
            Column::Numbers(_) => false,
        };
        others
            .iter()
            .zip(&loaded)
            .filter(|(_, loaded)| differs(loaded))
            .map(|(&column, _)| self.header(column))
            .collect()
    }

    /// A row that does not say which cell it belongs to is an error, not a cell of its own.
    pub fn require_labels(&self, columns: &[usize]) -> Result<(), Error> {
        for &column in columns {
            let labels = self.labels(column);
            if self.has_blanks(column) {
                let problem = format!(
                    "{} is empty or absent; fill it in on every row of every file, or remove the \
                     row if it is a total or a note",
                    quoted(self.header(column))
                );
                return Err(self.fault(labels.first_row(0), problem));
            }
        }
        Ok(())
    }

    /// Each level of `inner` must lie in one level of `outer`.
    pub fn require_nested(&self, inner: &[usize], outer: &[usize]) -> Result<(), Error> {
        self.factor(inner).parents_in(&self.factor(outer)).map(drop).map_err(|(first, second)| {
            let names: Vec<&str> =
                outer.iter().chain(inner).map(|&column| self.header(column)).collect();
            let problem = format!(
                "{} is in {} here but in {} on {}; if ids restart in each, pass --case {}",
                self.describe(inner, second),
                self.describe(outer, second),
                self.describe(outer, first),
                self.place_beside(first, second),
                names.join(",")
            );
            self.fault(second, problem)
        })
    }
}
