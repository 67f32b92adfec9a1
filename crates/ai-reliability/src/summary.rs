use ai_core::{Caveat, Estimate, Inference};
use serde::Serialize;

use crate::{Error, Icc, Level, Ratings, alpha, icc};

/// Below this many independent units, a bootstrap interval is rough.
const FEW_UNITS: usize = 20;

/// Every measure of agreement that suits the ratings.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reliability {
    /// The number of cases.
    pub cases: usize,
    /// The number of raters.
    pub raters: usize,
    /// The number of ratings.
    pub ratings: usize,
    /// The level of measurement.
    pub level: Level,
    /// Krippendorff's alpha.
    pub alpha: Estimate,
    /// The intraclass correlations.
    pub icc: Icc,
    /// Reasons to read the estimates with care.
    pub caveats: Vec<Caveat>,
}

/// Computes every measure of agreement that suits the ratings at this `level`.
///
/// # Errors
///
/// Fails at the ratio level if a score is negative.
pub fn reliability(
    ratings: &Ratings,
    level: Level,
    inference: &Inference,
) -> Result<Reliability, Error> {
    let has_distances = level != Level::Nominal || ratings.values.len() <= 2;
    let (alpha, icc) = rayon::join(
        || alpha(ratings, level, inference),
        || {
            if has_distances {
                icc(ratings, inference)
            } else {
                Icc::undefined(ratings, "categories without an order have no variance")
            }
        },
    );
    Ok(Reliability {
        cases: ratings.cases(),
        raters: ratings.raters(),
        ratings: ratings.value.len(),
        level,
        alpha: alpha?,
        caveats: caveats(ratings, &icc),
        icc,
    })
}

fn caveats(ratings: &Ratings, icc: &Icc) -> Vec<Caveat> {
    let mut caveats = Vec::new();
    let lone = ratings.spans.iter().filter(|span| span.len() == 1).count();
    if lone > 0 {
        let message = format!(
            "Alpha leaves out the cases that have only one score: {lone} of {}.",
            ratings.cases()
        );
        caveats.push(Caveat::new("lone_scores", message));
    }
    let (units, noun) = ratings
        .cluster
        .as_ref()
        .map_or((ratings.cases() - lone, "cases"), |cluster| (cluster.levels(), "clusters"));
    if units < FEW_UNITS {
        let message = format!(
            "With so few {noun} ({units}), the intervals are rough. Aim for {FEW_UNITS} or more."
        );
        caveats.push(Caveat::new("few_cases", message));
    }
    let (usable, resamples) = (icc.bootstrap.usable, icc.bootstrap.resamples);
    if icc.single.value.is_some() && 10 * usable < 9 * resamples {
        let message = format!(
            "Only {usable} of {resamples} resamples had any variance, so the bootstrap intervals are rough."
        );
        caveats.push(Caveat::new("few_usable_resamples", message));
    }
    caveats
}
