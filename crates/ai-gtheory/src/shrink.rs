//! Each object's score, before and after allowing for error.

use ai_core::summary::mean;
use ai_core::{Factor, Names, Scale, joined_label};
use serde::{Deserialize, Serialize};

use crate::Design;
use crate::model::Weights;
use crate::reml::Fit;
use crate::structure::{Layout, Mask};

/// One object's score before and after allowing for error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ObjectScore {
    /// Its label, after those of any factors that it was declared nested in, as in `math / 17`.
    pub object: String,
    /// The number of its scores.
    pub observations: usize,
    /// Their plain mean.
    pub observed: f64,
    /// The best linear prediction of its universe score: corrected for the conditions that it
    /// happened to meet, and drawn towards the mean by as much as its data is unreliable.
    pub shrunken: f64,
}

/// Each object's predicted universe score in standard units, for the layout that was fitted.
pub(crate) fn shrunken_scores(
    layout: &Layout,
    terms: &[Mask],
    weights: &[Weights],
    fit: &Fit,
) -> Vec<f64> {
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
        for (&level, pull) in level.codes().iter().zip(&fit.prediction.pulls) {
            pulls[level as usize] += pull;
        }
        for (score, &level) in shrunken.iter_mut().zip(level.codes()) {
            *score += variance * pulls[level as usize];
        }
    }
    shrunken
}

/// `layout` holds every score, identical repeats included.
pub(crate) fn object_scores(
    layout: &Layout,
    design: &Design,
    shrunken: &[f64],
    scale: &Scale,
) -> Vec<ObjectScore> {
    let parts = label_parts(layout, design);
    let mut texts = Vec::with_capacity(parts.len());
    let mut scores = Vec::with_capacity(shrunken.len());
    for ((cells, &row), &shrunken) in layout.objects.iter().zip(&layout.object_rows).zip(shrunken) {
        texts.clear();
        for (factor, names) in &parts {
            texts.push(names.get(factor.codes()[row as usize] as usize));
        }
        scores.push(ObjectScore {
            object: joined_label(&texts),
            observations: cells.len(),
            observed: scale.restore(mean(&layout.scores[cells.clone()])),
            shrunken: scale.restore(shrunken),
        });
    }
    scores
}

/// The lists that an object's label is joined from, each with the factor that indexes it. A label
/// that is itself joined gives its parts, so that none is quoted twice.
fn label_parts<'a>(layout: &Layout, design: &Design<'a>) -> Vec<(&'a Factor, Names)> {
    let mut parts = Vec::new();
    for &index in &layout.naming {
        let factor = design.factors[index].1;
        match factor.label_parts() {
            [] => parts.push((factor, factor.labels().collect())),
            own => parts.extend(own.iter().map(|names| (factor, names.clone()))),
        }
    }
    parts
}
