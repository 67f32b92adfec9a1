use ai_core::means::Mean;
use ai_core::{Estimate, Inference};
use serde::{Deserialize, Serialize};

use crate::multisets::Multisets;
use crate::{Level, Ratings, chance};

/// Whether a pass or fail would come out the same with another rater.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DecisionConsistency {
    /// The least score that passes.
    pub cutpoint: f64,
    /// The share of ratings that pass.
    pub pass_rate: f64,
    /// The share of cases on which all raters make the same decision. It falls with more raters.
    pub consistency: Estimate,
    /// The share of pairs of raters that do.
    pub pairwise: Estimate,
    /// That share corrected for chance, as Fleiss' kappa.
    pub kappa: Estimate,
}

/// Estimates the consistency of passing at `cutpoint` or above, on cases with two scores or more.
pub fn decision_consistency(
    ratings: &Ratings,
    cutpoint: f64,
    inference: &Inference,
) -> DecisionConsistency {
    let decisions = ratings.decisions(cutpoint);
    let agreement =
        chance::estimate(&decisions, &Multisets::new(&decisions), Level::Nominal, inference);
    let unanimous = ratings.cases_by_cluster().into_iter().filter_map(|(cluster, case)| {
        let [first, rest @ ..] = &decisions.value[ratings.spans[case as usize].clone()] else {
            return None;
        };
        (!rest.is_empty())
            .then(|| (cluster, f64::from(rest.iter().all(|decision| decision == first))))
    });
    DecisionConsistency {
        cutpoint,
        pass_rate: f64::from(decisions.value.iter().sum::<u32>()) / decisions.value.len() as f64,
        consistency: Mean::of_runs(unanimous).proportion(inference.confidence()),
        pairwise: agreement.raw_agreement,
        kappa: agreement.fleiss_kappa.or_reason("every score is on one side of the cut point"),
    }
}
