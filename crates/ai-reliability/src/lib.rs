//! Do the raters, or the repeated runs, agree?
//!
//! Build [`Ratings`] once, then ask for one statistic, such as [`alpha`] or [`icc`], or for all of
//! them with [`reliability`].
//!
//! ```
//! use ai_reliability::{Inference, Level, Ratings, alpha};
//!
//! let ratings = Ratings::from_rows(&[[1., 1., 2.], [3., 3., 3.], [4., 5., 4.], [2., 2., f64::NAN]])?;
//! let agreement = alpha(&ratings, Level::Ordinal, &Inference::default())?;
//! assert!(agreement.value > Some(0.8));
//! # Ok::<(), ai_reliability::Error>(())
//! ```
//!
//! Agreement is not validity: raters can share a mistake.

mod alpha;
mod chance;
mod cohen;
mod cronbach;
mod decisions;
mod disputed;
mod error;
mod icc;
mod judge;
mod multisets;
mod profile;
mod raters;
mod ratings;
mod sem;
mod stability;
mod summary;

pub use ai_core::{
    Caveat, Confidence, Control, Estimate, Factor, Inference, ScoreError, UnequalLengths,
    UnknownLabel,
};
pub use alpha::{Level, alpha};
pub use chance::{ChanceCorrected, chance_corrected};
pub use cohen::{CohenKappa, cohen_kappa};
pub use cronbach::cronbach_alpha;
pub use decisions::{DecisionConsistency, decision_consistency};
pub use disputed::DisputedCase;
pub use error::Error;
pub use icc::{Estimator, Icc, IccBootstrap, IccPair, MeanSquares, icc};
pub use judge::{
    AltTest, Confusion, ConstantBaseline, Judge, Judges, ModelByJudge, Panel, PoweredMean,
    RankAgreement, judges,
};
pub use profile::Profile;
pub use raters::{RaterSummary, rater_summaries};
pub use ratings::Ratings;
pub use sem::{SemBin, conditional_sem};
pub use stability::{RepeatedRatings, Stability, stability};
pub use summary::{Reliability, reliability};
