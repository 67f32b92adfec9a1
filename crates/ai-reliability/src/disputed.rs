use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::multisets::{Multisets, Spread, equal_pairs};
use crate::{Level, Ratings};

/// A case on which the raters differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DisputedCase {
    /// Its label.
    pub case: String,
    /// The standard deviation of its scores; for unordered labels, the share of pairs that differ.
    pub disagreement: f64,
    /// Each rater's score.
    pub scores: IndexMap<String, f64>,
}

/// The `count` cases with most disagreement, worst first.
pub(crate) fn most_disputed(
    ratings: &Ratings,
    sets: &Multisets,
    level: Level,
    count: usize,
) -> Vec<DisputedCase> {
    let values = ratings.standard_values();
    let of_set = |codes: &[u32]| match ratings.has_distances(level) {
        true => ratings.scale.unit * Spread::of(codes, &values).variance().sqrt(),
        false => 1.0 - equal_pairs(codes),
    };
    let disagreements: Vec<f64> = sets.iter().map(of_set).collect();
    let of_case = sets.of_case.codes().iter().map(|&set| disagreements[set as usize]);
    let mut cases: Vec<(usize, f64)> =
        of_case.enumerate().filter(|(_, disagreement)| *disagreement > 0.0).collect();
    let worst_first = |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if cases.len() > count {
        cases.select_nth_unstable_by(count, worst_first);
        cases.truncate(count);
    }
    cases.sort_by(worst_first);
    let score = |(rater, code): (u32, u32)| {
        (ratings.rater.label(rater as usize).into_owned(), ratings.values[code as usize])
    };
    let labelled = |(case, disagreement): (usize, f64)| DisputedCase {
        case: ratings.case.label(case).into_owned(),
        disagreement,
        scores: ratings.rated(&ratings.spans[case]).map(score).collect(),
    };
    cases.into_iter().map(labelled).collect()
}
