//! Intraclass correlations.

mod anova;
mod classical;
mod complete;
mod crowd;
#[cfg(feature = "reml")]
mod incomplete;

use ai_core::{Estimate, Inference};
use serde::{Deserialize, Serialize};

pub use self::anova::MeanSquares;
pub(crate) use self::complete::with_cronbach;
use crate::Ratings;

/// The share of score variance that is real differences between cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Icc {
    /// ICC(2,1): how well one rater's score agrees, in absolute terms, with another's.
    pub single: Estimate,
    /// ICC(2,k): the same for the mean of a case's ratings.
    pub average: Estimate,
    /// The k of `average`; with gaps, the harmonic mean of the ratings for a case.
    pub ratings_per_case: f64,
    /// Where the variances came from.
    pub estimator: Estimator,
    /// ICC(2,1) and ICC(2,k) with the interval that other tools print. It is too narrow when
    /// there are many cases and few raters.
    pub mcgraw_wong: IccPair,
    /// ICC(1,1) and ICC(1,k), for when each case has raters of its own.
    pub one_way: IccPair,
    /// ICC(3,1) and ICC(3,k), which forgive a rater for being harsher throughout.
    pub consistency: IccPair,
    /// ICC(2,1) and ICC(2,k) with an interval for these very raters.
    pub bootstrap: IccBootstrap,
    /// The analysis of variance of a complete panel.
    pub mean_squares: Option<MeanSquares>,
}

/// An ICC for one rater and for the panel's mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IccPair {
    /// For one rater.
    pub single: Estimate,
    /// For the mean of all raters.
    pub average: Estimate,
}

/// ICCs with intervals from resampling cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IccBootstrap {
    /// ICC(2,1) and ICC(2,k).
    #[serde(flatten)]
    pub forms: IccPair,
    /// The resamples drawn.
    pub resamples: usize,
    /// Those on which ICC(2,1) was defined.
    pub usable: usize,
}

/// How an ICC's variances were estimated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Estimator {
    /// Mean squares, for a complete panel. Estimates can be negative.
    Anova,
    /// REML variance components, for a panel with gaps. No case is dropped.
    Reml,
    /// Moments, for a panel with gaps and over 2,000 of both cases and raters.
    Moments,
}

/// Estimates the six ICCs of Shrout and Fleiss (1979).
///
/// The intervals of `single` and `average` treat the raters as a sample from many, so they are
/// wide when a few raters differ in severity. With gaps those two come from REML (feature `reml`),
/// or from moments in a large crowd, and the other forms are undefined.
/// Matches pingouin and psych; see `fixtures/reliability.json`.
///
/// # Example
///
/// ```
/// use ai_reliability::{Inference, Ratings, icc};
///
/// let ratings = Ratings::from_rows(&[
///     [9., 2., 5., 8.], [6., 1., 3., 2.], [8., 4., 6., 8.],
///     [7., 1., 2., 6.], [10., 5., 6., 9.], [6., 2., 4., 7.],
/// ])?;
/// let single = icc(&ratings, &Inference::default()).single;
/// assert!((single.value.unwrap() - 0.2898).abs() < 1e-4);
/// # Ok::<(), ai_reliability::Error>(())
/// ```
pub fn icc(ratings: &Ratings, inference: &Inference) -> Icc {
    if ratings.is_complete() {
        return with_cronbach(ratings, inference).0;
    }
    let classical = Icc::undefined(ratings, "this form needs every rater to score every case");
    if ratings.cases().min(ratings.raters()) > crowd::LEVELS {
        return crowd::by_moments(classical, ratings, inference);
    }
    #[cfg(feature = "reml")]
    let classical = incomplete::with_reml(classical, ratings, inference);
    classical
}

impl IccPair {
    fn undefined(reason: &str) -> Self {
        Self { single: Estimate::undefined(reason), average: Estimate::undefined(reason) }
    }
}

impl Icc {
    pub(crate) fn undefined(ratings: &Ratings, reason: &str) -> Self {
        let pair = IccPair::undefined(reason);
        let harmonic = ratings.cases() as f64
            / ratings.spans.iter().map(|span| (span.len() as f64).recip()).sum::<f64>();
        Self {
            single: pair.single.clone(),
            average: pair.average.clone(),
            // Nine decimals hide the rounding of the sum, so that a whole number stays one.
            ratings_per_case: (1e9 * harmonic).round() / 1e9,
            estimator: if ratings.is_complete() { Estimator::Anova } else { Estimator::Reml },
            mcgraw_wong: pair.clone(),
            one_way: pair.clone(),
            consistency: pair.clone(),
            bootstrap: IccBootstrap { forms: pair, resamples: 0, usable: 0 },
            mean_squares: None,
        }
    }
}
