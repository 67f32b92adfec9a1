//! Each rater's bias against the rest of the panel.

use ai_core::Confidence;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cases::{Cases, Pair};
use super::instrumented::{Part, gap, pooled_sums, sums};
use crate::Wald;

/// Up to this many raters, each other rater gets a regression of its own. In a larger pool their
/// differences in slope average out, and one regression serves.
const SMALL_PANEL: usize = 8;

/// How one rater scores the focal group, against the other raters at equal quality.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RaterBias {
    /// The extra score that it gives the focal group.
    pub bias: Wald,
    /// The p-value, adjusted by Holm's method over raters and by Bonferroni's over contrasts.
    pub p_adjusted: Option<f64>,
    /// Whether that is below the significance level.
    pub flagged: bool,
}

/// A biased rater makes the others look biased the opposite way. So in a small panel the clearest
/// is flagged first, and is then no longer a yardstick for the rest.
pub(super) fn test(
    all: &Cases,
    pair: &Pair,
    contrasts: usize,
    confidence: Confidence,
) -> Vec<RaterBias> {
    let small = all.raters <= SMALL_PANEL;
    let mut results: Vec<Option<RaterBias>> = vec![None; all.raters];
    let mut floor = 0.0f64;
    loop {
        let open: Vec<bool> = results.iter().map(Option::is_none).collect();
        let tests = if small {
            against_each(all, pair, &open, confidence)
        } else {
            against_pool(all, pair, confidence)
        };
        let adjusted =
            ai_core::holm(&tests.iter().map(|test| test.p.unwrap_or(f64::NAN)).collect::<Vec<_>>());
        let result = |rater: usize| {
            let p_adjusted =
                tests[rater].p.map(|_| (adjusted[rater] * contrasts as f64).clamp(floor, 1.0));
            RaterBias {
                bias: tests[rater].clone().scaled(all.scale.unit),
                p_adjusted,
                flagged: p_adjusted.is_some_and(|p| p < 2.0 * confidence.tail()),
            }
        };
        // Far out in the tail p-values underflow, and the statistics still tell which is clearest.
        let size = |rater: &usize| tests[*rater].z.map_or(f64::INFINITY, f64::abs);
        let clearest = (0..all.raters)
            .filter(|&rater| result(rater).flagged)
            .max_by(|a, b| size(a).total_cmp(&size(b)));
        match clearest.filter(|_| small && open.iter().filter(|&&open| open).count() > 2) {
            Some(rater) => {
                let found = result(rater);
                floor = found.p_adjusted.unwrap_or(floor);
                results[rater] = Some(found);
            }
            None => {
                return results
                    .into_iter()
                    .enumerate()
                    .map(|(rater, found)| found.unwrap_or_else(|| result(rater)))
                    .collect();
            }
        }
    }
}

/// Tests the `open` raters, each on every other open one. Any rater can be an instrument, since a
/// shift by group leaves covariances within groups as they are.
fn against_each(all: &Cases, pair: &Pair, open: &[bool], confidence: Confidence) -> Vec<Wald> {
    let test = |rater: usize| {
        let mut parts = Vec::new();
        for &(case, focal) in pair.iter().filter(|(case, _)| case.ratings.len() > 2 && open[rater])
        {
            let (raters, scores) =
                (&all.rater[case.ratings.clone()], &all.score[case.ratings.clone()]);
            let Some(own) = raters.iter().position(|&known| known as usize == rater) else {
                continue;
            };
            let (others, share) =
                (scores.iter().sum::<f64>() - scores[own], (scores.len() as f64 - 2.0).recip());
            let measures = raters
                .iter()
                .zip(scores)
                .filter(|&(&other, _)| other as usize != rater && open[other as usize]);
            parts.extend(measures.map(|(&slot, &x)| Part {
                cluster: case.cluster,
                focal,
                slot,
                sums: sums(scores[own], x, (others - x) * share),
            }));
        }
        gap(&parts, all.raters, confidence)
    };
    (0..all.raters).into_par_iter().map(test).collect()
}

fn against_pool(all: &Cases, pair: &Pair, confidence: Confidence) -> Vec<Wald> {
    let centred = without_severity(all, pair);
    let mut parts: Vec<Vec<Part>> = (0..all.raters).map(|_| Vec::new()).collect();
    for &(case, focal) in pair.iter().filter(|(case, _)| case.ratings.len() > 2) {
        let scores = &centred[case.ratings.clone()];
        let (total, squares) = scores
            .iter()
            .fold((0.0, 0.0), |(total, squares), score| (total + score, squares + score * score));
        for (&rater, &own) in all.rater[case.ratings.clone()].iter().zip(scores) {
            let sums =
                pooled_sums(own, scores.len() as f64 - 1.0, total - own, squares - own * own);
            parts[rater as usize].push(Part { cluster: case.cluster, focal, slot: 0, sums });
        }
    }
    parts.par_iter().map(|parts| gap(parts, 1, confidence)).collect()
}

/// The scores less each rater's mean difference from the others, so that it does not matter which
/// others a case happened to meet.
fn without_severity(all: &Cases, pair: &Pair) -> Vec<f64> {
    let mut offsets = vec![(0.0, 0.0); all.raters];
    for (case, _) in pair {
        let mean = ai_core::summary::mean(&all.score[case.ratings.clone()]);
        for rating in case.ratings.clone() {
            let (total, count) = &mut offsets[all.rater[rating] as usize];
            (*total, *count) = (*total + all.score[rating] - mean, *count + 1.0);
        }
    }
    all.score
        .iter()
        .zip(&all.rater)
        .map(|(score, &rater)| {
            score - offsets[rater as usize].0 / f64::max(offsets[rater as usize].1, 1.0)
        })
        .collect()
}

/// The gap in the cases' mean score, on each outside rating of quality with the rest as instrument.
pub(super) fn against_conditioners(all: &Cases, pair: &Pair, confidence: Confidence) -> Wald {
    let mut parts = Vec::new();
    for &(case, focal) in pair {
        let mean = |values: &[f64]| ai_core::summary::mean(&values[case.ratings.clone()]);
        let measures: Vec<(u32, f64)> = (0..)
            .zip(all.conditioners.iter().map(|values| mean(values)))
            .filter(|(_, x)| !x.is_nan())
            .collect();
        let (y, total, rest) = (
            mean(&all.score),
            measures.iter().map(|(_, x)| x).sum::<f64>(),
            measures.len() as f64 - 1.0,
        );
        let part = |&(slot, x): &(u32, f64)| Part {
            cluster: case.cluster,
            focal,
            slot,
            sums: sums(y, x, (total - x) / rest),
        };
        parts.extend(measures.iter().filter(|_| rest > 0.0).map(part));
    }
    gap(&parts, all.conditioners.len(), confidence).scaled(all.scale.unit)
}
