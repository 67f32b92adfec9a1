//! From raw scores to the categories that the graded response model is fitted on.

use ai_core::{Factor, Scale, control};

use super::graded::{self, Answer, Diverged, Fit};
use crate::Error;
use crate::error::quoted;

/// The information matrix is dense, so the work grows with the square of this for each person.
const MOST_PARAMETERS: usize = 1000;
const MOST_CATEGORIES: usize = 20;

/// The responses of one group under one scorer.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    /// Sorted by person and then by item.
    pub rows: &'a [u32],
    /// The whole column.
    pub scores: &'a [f64],
}

/// Each item's categories, the same in every sample.
pub(super) struct Categories<'a> {
    item: &'a Factor,
    /// For each item, the scores at which a new category begins.
    cuts: Vec<Vec<f64>>,
    /// The items that have two or more categories, and so can be fitted.
    pub usable: Vec<usize>,
    /// Those of them in which two scores share a category.
    pub merged: Vec<usize>,
}

impl<'a> Categories<'a> {
    /// A score is merged with its neighbour until each sample has `fewest` in the category.
    pub fn new(item: &'a Factor, samples: &[Sample], fewest: usize) -> Result<Self, Error> {
        let mut seen = vec![Vec::new(); item.levels()];
        for (index, sample) in samples.iter().enumerate() {
            Scale::of(sample.scores)?;
            for &row in sample.rows {
                let (level, score) = (item.codes()[row as usize], sample.scores[row as usize]);
                seen[level as usize].push((score, index));
            }
        }
        let mut found = Self { item, cuts: Vec::new(), usable: Vec::new(), merged: Vec::new() };
        for (level, mut seen) in seen.into_iter().enumerate() {
            control::checkpoint();
            seen.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let (mut starts, mut counts, mut distinct) =
                (Vec::new(), vec![fewest; samples.len()], 0);
            for same in seen.chunk_by(|a, b| a.0 == b.0) {
                if counts.iter().all(|&count| count >= fewest) {
                    starts.push(same[0].0);
                    counts.fill(0);
                }
                for &(_, sample) in same {
                    counts[sample] += 1;
                }
                distinct += 1;
            }
            if distinct > MOST_CATEGORIES {
                return Err(Error::Invalid(format!(
                    "an item has {distinct} different scores and the limit is {MOST_CATEGORIES}; \
                     round them to a short scale"
                )));
            }
            if counts.iter().any(|&count| count < fewest) {
                starts.pop();
            }
            if starts.len() > 1 {
                found.usable.push(level);
                if starts.len() < distinct {
                    found.merged.push(level);
                }
            }
            found.cuts.push(starts.into_iter().skip(1).collect());
        }
        let parameters: usize = found.cuts.iter().map(|cuts| cuts.len() + 1).sum();
        if parameters > MOST_PARAMETERS {
            return Err(Error::Invalid(format!(
                "the items have {parameters} parameters and the limit is {MOST_PARAMETERS}; test a \
                 part of them"
            )));
        }
        Ok(found)
    }

    /// Fits the usable items, under their labels. People are numbered as the sample has them.
    pub fn fit(&self, person: &Factor, sample: Sample) -> Result<Fit, Error> {
        let answer = |&row: &u32| {
            let (level, score) =
                (self.item.codes()[row as usize] as usize, sample.scores[row as usize]);
            let item = self.usable.binary_search(&level).ok()?;
            Some(Answer { item, category: self.cuts[level].partition_point(|&cut| cut <= score) })
        };
        let people =
            sample.rows.chunk_by(|&a, &b| person.codes()[a as usize] == person.codes()[b as usize]);
        let answers: Vec<Vec<Answer>> =
            people.map(|rows| rows.iter().filter_map(answer).collect()).collect();
        let categories: Vec<usize> =
            self.usable.iter().map(|&level| self.cuts[level].len() + 1).collect();
        let names: Vec<String> =
            self.usable.iter().map(|&level| self.item.label(level).into_owned()).collect();
        let mut fit = graded::fit(&answers, &categories).map_err(|Diverged { item }| {
            Error::TooLittleData(format!(
                "the item response model did not converge, most likely because of item {}; it \
                 needs more people, or that item left out",
                quoted(&names[item])
            ))
        })?;
        fit.calibration = fit.calibration.named(names)?;
        Ok(fit)
    }
}
