use ai_core::summary::Pairs;
use ai_core::{Estimate, Inference};

use crate::{Ratings, icc};

pub(crate) const NO_VARIANCE: &str = "the cases' total scores do not vary";
const TOO_FEW: &str = "fewer than two cases were scored by every rater";

/// Estimates Cronbach's alpha, with the raters as the items: the consistency of their sum.
///
/// It uses the cases that every rater scored, since pairwise covariances can give a value above
/// 1. It assumes that the items measure one thing. Matches psych; see `fixtures/reliability.json`.
pub fn cronbach_alpha(ratings: &Ratings, inference: &Inference) -> Estimate {
    let rows: Vec<u32> = complete_cases(ratings)
        .into_iter()
        .flat_map(|case| ratings.spans[case as usize].clone())
        .map(|row| row as u32)
        .collect();
    let scores: Vec<f64> =
        rows.iter().map(|&row| ratings.values[ratings.value[row as usize] as usize]).collect();
    let (case, rater) = (ratings.case.take(&rows), ratings.rater.take(&rows));
    let cluster =
        ratings.cluster.as_ref().map(|cluster| cluster.take(ratings.case.codes()).take(&rows));
    match Ratings::new(&case, &rater, &scores)
        .and_then(|complete| complete.clusters(cluster.as_ref()))
    {
        Ok(complete) => icc::with_cronbach(&complete, inference).1,
        Err(_) => Estimate::undefined(TOO_FEW),
    }
}

/// Cronbach's alpha without each rater in turn, on the same cases.
pub(crate) fn if_dropped(ratings: &Ratings) -> Vec<Estimate> {
    let (k, values, cases) = (ratings.raters(), ratings.standard_values(), complete_cases(ratings));
    if k < 3 || cases.len() < 2 {
        return vec![
            Estimate::undefined(if k < 3 { "one rater would be left" } else { TOO_FEW });
            k
        ];
    }
    let mut with_rest = vec![Pairs::default(); k];
    for case in cases {
        let scores = ratings.value[ratings.spans[case as usize].clone()]
            .iter()
            .map(|&code| values[code as usize]);
        let total: f64 = scores.clone().sum();
        for (pairs, score) in with_rest.iter_mut().zip(scores) {
            pairs.add(score, total - score);
        }
    }
    let of_items: f64 = with_rest.iter().map(|pairs| pairs.variances()[0]).sum();
    let without = |pairs: &Pairs| {
        let ([own, rest], items) = (pairs.variances(), k as f64 - 1.0);
        Estimate::or_undefined(items / (items - 1.0) * (1.0 - (of_items - own) / rest), NO_VARIANCE)
    };
    with_rest.iter().map(without).collect()
}

pub(crate) fn complete_cases(ratings: &Ratings) -> Vec<u32> {
    (0..ratings.cases() as u32)
        .filter(|&case| ratings.spans[case as usize].len() == ratings.raters())
        .collect()
}
