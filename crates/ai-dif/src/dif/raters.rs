//! Each rater's bias against the rest of the panel.

use ai_core::summary::mean;
use ai_core::{Confidence, control, holm};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cases::{Cases, Pair};
use super::instrumented::{Part, Sums, gap};
use crate::Wald;
use crate::test::significance_level;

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
            holm(&tests.iter().map(|test| test.p.unwrap_or(f64::NAN)).collect::<Vec<_>>());
        let result = |rater: usize| {
            let p_adjusted =
                tests[rater].p.map(|_| (adjusted[rater] * contrasts as f64).clamp(floor, 1.0));
            RaterBias {
                bias: tests[rater].clone().scaled(all.scale.unit),
                p_adjusted,
                flagged: p_adjusted.is_some_and(|p| p < significance_level(confidence)),
            }
        };
        let clearest = (0..all.raters)
            .filter(|&rater| result(rater).flagged)
            .max_by(|&a, &b| tests[a].clarity().total_cmp(&tests[b].clarity()));
        let others_suffice = open.iter().filter(|&&open| open).count() > 2;
        if let Some(rater) = clearest
            && small
            && others_suffice
        {
            let found = result(rater);
            floor = found.p_adjusted.unwrap_or(floor);
            results[rater] = Some(found);
            continue;
        }
        let settle =
            |(rater, found): (usize, Option<RaterBias>)| found.unwrap_or_else(|| result(rater));
        return results.into_iter().enumerate().map(settle).collect();
    }
}

/// Tests the `open` raters, each on every other open one. Any rater can be an instrument, since a
/// shift by group leaves covariances within groups as they are.
fn against_each(all: &Cases, pair: &Pair, open: &[bool], confidence: Confidence) -> Vec<Wald> {
    let test = |rater: usize| {
        control::checkpoint();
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
            for (&slot, &x) in raters.iter().zip(scores) {
                if slot as usize != rater && open[slot as usize] {
                    let sums = Sums::of_case(scores[own], x, (others - x) * share);
                    parts.push(Part { cluster: case.cluster, focal, slot, sums });
                }
            }
        }
        gap(&parts, all.raters, confidence)
    };
    (0..all.raters).into_par_iter().map(test).collect()
}

fn against_pool(all: &Cases, pair: &Pair, confidence: Confidence) -> Vec<Wald> {
    let centred = without_severity(all, pair);
    let mut parts: Vec<Vec<Part>> = (0..all.raters).map(|_| Vec::new()).collect();
    for &(case, focal) in pair.iter().filter(|(case, _)| case.ratings.len() > 2) {
        control::checkpoint();
        let scores = &centred[case.ratings.clone()];
        let (mut total, mut squares) = (0.0, 0.0);
        for score in scores {
            total += score;
            squares += score * score;
        }
        for (&rater, &own) in all.rater[case.ratings.clone()].iter().zip(scores) {
            let sums =
                Sums::pooled(own, scores.len() as f64 - 1.0, total - own, squares - own * own);
            parts[rater as usize].push(Part { cluster: case.cluster, focal, slot: 0, sums });
        }
    }
    parts.par_iter().map(|parts| gap(parts, 1, confidence)).collect()
}

/// The scores less each rater's mean difference from the others, so that it does not matter which
/// others a case happened to meet.
fn without_severity(all: &Cases, pair: &Pair) -> Vec<f64> {
    let (mut totals, mut counts) = (vec![0.0; all.raters], vec![0.0f64; all.raters]);
    for (case, _) in pair {
        let centre = mean(&all.score[case.ratings.clone()]);
        for rating in case.ratings.clone() {
            let rater = all.rater[rating] as usize;
            totals[rater] = totals[rater] + all.score[rating] - centre;
            counts[rater] += 1.0;
        }
    }
    let severities: Vec<f64> =
        totals.iter().zip(counts).map(|(total, count)| total / count.max(1.0)).collect();
    all.score
        .iter()
        .zip(&all.rater)
        .map(|(score, &rater)| score - severities[rater as usize])
        .collect()
}

/// The gap in the cases' mean score, on each outside rating of quality with the rest as instrument.
pub(super) fn against_conditioners(all: &Cases, pair: &Pair, confidence: Confidence) -> Wald {
    let mut parts = Vec::new();
    for &(case, focal) in pair {
        let of_case = |values: &[f64]| mean(&values[case.ratings.clone()]);
        let measures: Vec<(u32, f64)> = (0..)
            .zip(all.conditioners.iter().map(|values| of_case(values)))
            .filter(|(_, x)| !x.is_nan())
            .collect();
        if measures.len() < 2 {
            continue;
        }
        let (y, total) = (of_case(&all.score), measures.iter().map(|(_, x)| x).sum::<f64>());
        for &(slot, x) in &measures {
            let sums = Sums::of_case(y, x, (total - x) / (measures.len() as f64 - 1.0));
            parts.push(Part { cluster: case.cluster, focal, slot, sums });
        }
    }
    gap(&parts, all.conditioners.len(), confidence).scaled(all.scale.unit)
}
