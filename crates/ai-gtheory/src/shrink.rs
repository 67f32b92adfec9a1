use ai_core::summary::mean;
use ai_core::{Factor, Scale};
use serde::Serialize;

use crate::model::Weights;
use crate::reml::Fit;
use crate::structure::{Layout, Mask};

/// One object's score before and after allowing for error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ObjectScore {
    /// The index of one of its scores in the data, by which to look up its label.
    #[serde(skip)]
    pub row: usize,
    /// The number of its scores.
    pub observations: usize,
    /// Their plain mean.
    pub observed: f64,
    /// The best linear prediction of its universe score: corrected for the conditions that it
    /// happened to meet, and drawn towards the mean by as much as its data is unreliable.
    pub shrunken: f64,
}

/// `layout` is `full`, or its cell means if some repeats were identical.
pub(crate) fn object_scores(
    full: &Layout,
    layout: &Layout,
    terms: &[Mask],
    weights: &[Weights],
    fit: &Fit,
    scale: &Scale,
) -> Vec<ObjectScore> {
    let mut shrunken = vec![fit.prediction.mean; layout.objects.len()];
    for ((&term, variance), weights) in terms.iter().zip(&fit.variances).zip(weights) {
        let variance = variance * weights.universe;
        if variance == 0.0 {
            continue;
        }
        let bits = layout.bits(term & layout.object_side());
        let level =
            Factor::from_keys(layout.objects.iter().map(|cells| layout.keys[cells.start] & bits));
        let mut pulls = vec![0.0; level.levels()];
        level
            .codes()
            .iter()
            .zip(&fit.prediction.pulls)
            .for_each(|(&level, pull)| pulls[level as usize] += pull);
        shrunken
            .iter_mut()
            .zip(level.codes())
            .for_each(|(score, &level)| *score += variance * pulls[level as usize]);
    }
    let objects = full.objects.iter().zip(&full.object_rows).zip(shrunken);
    objects
        .map(|((cells, &row), shrunken)| ObjectScore {
            row: row as usize,
            observations: cells.len(),
            observed: scale.restore(mean(&full.scores[cells.clone()])),
            shrunken: scale.restore(shrunken),
        })
        .collect()
}
