//! Columns of scores, read as one row for each.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::column::{Batch, Builder};
use crate::source::Source;
use crate::{Error, Place};

const OBJECTS: [&str; 2] = ["system_scores.", "model_scores."];
pub(crate) const SCORE: &str = "score";

pub(crate) struct Long {
    wide: Arc<dyn Source>,
    /// The other columns' names, then those of the levels and the scores, and any of the rows' numbers.
    names: Vec<String>,
    pub others: Vec<usize>,
    /// Each level's column and name.
    levels: Vec<(usize, String)>,
    /// What goes before a row's number.
    prefix: String,
}

/// Where a long column's cells come from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// A wide column, unless the file lacks it.
    Wide(Option<usize>),
    Level,
    Score,
    RowNumber,
}

impl Long {
    pub fn new(
        wide: Arc<dyn Source>,
        levels: Vec<(usize, String)>,
        added: &[&str],
        prefix: String,
    ) -> Self {
        let mut is_other = vec![true; wide.names().len()];
        for &(column, _) in &levels {
            is_other[column] = false;
        }
        let others: Vec<usize> = (0..is_other.len()).filter(|&column| is_other[column]).collect();
        let names = others
            .iter()
            .map(|&column| wide.names()[column].clone())
            .chain(added.iter().map(|&name| name.to_owned()))
            .collect();
        Self { wide, names, others, levels, prefix }
    }

    fn origin(&self, column: Option<usize>) -> Origin {
        let Some(column) = column else { return Origin::Wide(None) };
        match column.checked_sub(self.others.len()) {
            None => Origin::Wide(Some(self.others[column])),
            Some(0) => Origin::Level,
            Some(1) => Origin::Score,
            Some(_) => Origin::RowNumber,
        }
    }

    /// The columns of `empty`, from the wide ones that were scanned for them on `rows`.
    fn lengthen(&self, empty: &Batch, wide: Batch, rows: Range<usize>) -> Batch {
        let times = self.levels.len();
        let mut scanned = wide.into_iter().map(|(_, builder)| builder);
        let mut long = Vec::new();
        for (column, blank) in empty {
            ai_core::control::checkpoint();
            let origin = self.origin(*column);
            if origin == Origin::Score {
                long.push((*column, Builder::interleaved(scanned.by_ref().take(times).collect())));
                continue;
            }
            let Some(mut builder) = scanned.next() else { break };
            match origin {
                Origin::Level => {
                    builder = blank.clone();
                    for (_, name) in &self.levels {
                        builder.push(name.as_bytes());
                    }
                    builder.repeat(times, rows.len());
                }
                Origin::RowNumber => {
                    builder = blank.clone();
                    for row in rows.clone() {
                        builder.push(format!("{}{}", self.prefix, row + 1).as_bytes());
                    }
                    builder.repeat(1, times);
                }
                Origin::Wide(_) | Origin::Score => builder.repeat(1, times),
            }
            long.push((*column, builder));
        }
        long
    }
}

/// The source itself, unless it has an object of scores and no columns of the names to add.
pub(crate) fn with_score_objects(wide: Arc<dyn Source>) -> Arc<dyn Source> {
    const ADDED: [&str; 2] = ["model", SCORE];
    let model = |(column, name): (usize, &String)| {
        let object = OBJECTS.iter().find(|object| {
            name.get(..object.len()).is_some_and(|start| start.eq_ignore_ascii_case(object))
        })?;
        Some((column, name[object.len()..].to_owned()))
    };
    let models: Vec<_> = wide.names().iter().enumerate().filter_map(model).collect();
    if models.is_empty() || wide.names().iter().any(|name| ADDED.contains(&&*name.to_lowercase())) {
        return wide;
    }
    Arc::new(Long::new(wide, models, &ADDED, String::new()))
}

impl Source for Long {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn scan(&self, empty: &Batch) -> Result<Vec<Batch>, Error> {
        let mut wanted: Batch = Vec::new();
        for (column, builder) in empty {
            match self.origin(*column) {
                Origin::Wide(column) => wanted.push((column, builder.clone())),
                Origin::Score => {
                    wanted.extend(
                        self.levels.iter().map(|&(column, _)| (Some(column), builder.clone())),
                    );
                }
                // An absent column counts the rows for one that is added.
                Origin::Level | Origin::RowNumber => wanted.push((None, builder.clone())),
            }
        }
        let (mut batches, mut start) = (Vec::new(), 0);
        for batch in self.wide.scan(&wanted)? {
            let rows = batch.iter().map(|(_, builder)| builder.rows()).max().unwrap_or(0);
            batches.push((batch, start..start + rows));
            start += rows;
        }
        Ok(batches.into_par_iter().map(|(batch, rows)| self.lengthen(empty, batch, rows)).collect())
    }

    fn approximate_rows(&self) -> usize {
        self.wide.approximate_rows() * self.levels.len()
    }

    fn place(&self, row: usize) -> Result<Place, usize> {
        self.wide.place(row / self.levels.len()).map_err(|rows| rows * self.levels.len())
    }
}
