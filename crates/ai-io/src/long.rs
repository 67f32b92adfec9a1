//! An object of scores, read as one row for each model.

use rayon::prelude::*;

use crate::column::{Batch, Builder};
use crate::source::Source;
use crate::{Error, Place, Want};

const OBJECTS: [&str; 2] = ["system_scores.", "model_scores."];
const ADDED: [&str; 2] = ["model", "score"];

struct Long {
    wide: Box<dyn Source>,
    /// The other columns' names, and then those added.
    names: Vec<String>,
    others: Vec<usize>,
    /// Each model's column and name.
    models: Vec<(usize, String)>,
}

/// The source itself, unless it has an object of scores and no columns of the names to add.
pub(crate) fn lengthened(wide: Box<dyn Source>) -> Box<dyn Source> {
    let (mut names, mut others, mut models) = (Vec::new(), Vec::new(), Vec::new());
    for (column, name) in wide.names().iter().enumerate() {
        let starts = |object: &&&str| {
            name.get(..object.len()).is_some_and(|start| start.eq_ignore_ascii_case(object))
        };
        if let Some(object) = OBJECTS.iter().find(starts) {
            models.push((column, name[object.len()..].to_owned()));
        } else {
            names.push(name.clone());
            others.push(column);
        }
    }
    if models.is_empty() || names.iter().any(|name| ADDED.contains(&&*name.to_lowercase())) {
        return wide;
    }
    names.extend(ADDED.map(String::from));
    Box::new(Long { wide, names, others, models })
}

fn repeated<T: Copy>(values: &[T], times: usize) -> Vec<T> {
    let mut all = Vec::with_capacity(values.len() * times);
    values.iter().for_each(|&value| all.extend(std::iter::repeat_n(value, times)));
    all
}

impl Source for Long {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn scan(&self, empty: &Batch) -> Result<Vec<Batch>, Error> {
        let wanted = empty.iter().map(|(column, builder)| {
            (column.and_then(|column| self.others.get(column).copied()), builder.clone())
        });
        let scores = self
            .models
            .iter()
            .map(|&(column, _)| (Some(column), Builder::new(Want::Labels(column))));
        let lengthen = |mut batch: Batch| {
            let as_text = |(_, builder)| {
                if let Builder::Labels(cells) = builder { Some(cells) } else { None }
            };
            let scores: Vec<_> =
                batch.split_off(empty.len()).into_iter().filter_map(as_text).collect();
            for ((_, builder), (column, blank)) in batch.iter_mut().zip(empty) {
                match (
                    column.and_then(|column| column.checked_sub(self.others.len())),
                    &mut *builder,
                ) {
                    (Some(added), _) => {
                        *builder = blank.clone();
                        builder.reserve(scores[0].codes.len() * scores.len());
                        for row in 0..scores[0].codes.len() {
                            for (cells, (_, model)) in scores.iter().zip(&self.models) {
                                builder.push(if added == 0 {
                                    model.as_bytes()
                                } else {
                                    cells.label(cells.codes[row])
                                });
                            }
                        }
                    }
                    (None, Builder::Labels(cells)) => {
                        cells.codes = repeated(&cells.codes, scores.len())
                    }
                    (None, Builder::Numbers(numbers)) => *numbers = repeated(numbers, scores.len()),
                    (None, Builder::NotPlain) => {}
                }
            }
            batch
        };
        Ok(self.wide.scan(&wanted.chain(scores).collect())?.into_par_iter().map(lengthen).collect())
    }

    fn place(&self, row: usize) -> Result<Place, usize> {
        self.wide.place(row / self.models.len()).map_err(|rows| rows * self.models.len())
    }
}
