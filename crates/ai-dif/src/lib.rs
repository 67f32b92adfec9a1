//! Is the same quality scored differently for one group?
//!
//! - [`dif`] tests ratings for differential functioning, against the other raters or an outside
//!   measure of quality.
//! - [`scoring_bias`] and [`scoring_bias_from_responses`] test whether an AI scorer shifts the
//!   difficulty of items by group, against human scoring.
//! - [`fairness`] measures disparities in outcomes and errors, whatever their cause.
//!
//! ```
//! use ai_dif::{Factor, Inference, Panel, dif};
//!
//! // Rater `al` gives the group `odd` an extra point.
//! let rows = || (0..200).flat_map(|case| (0..3).map(move |rater| (case, rater)));
//! let score = |(case, rater): (usize, usize)| {
//!     let (quality, noise) = (case / 2 % 4, (case * 7 + rater * 3) % 5 / 4);
//!     (quality + noise + if rater == 0 { case % 2 } else { 0 }) as f64
//! };
//! let scores: Vec<f64> = rows().map(score).collect();
//! let case = Factor::from_labels(rows().map(|(case, _)| case));
//! let rater = Factor::from_labels(rows().map(|(_, rater)| ["al", "bo", "cy"][rater]));
//! let group = Factor::from_labels(rows().map(|(case, _)| ["even", "odd"][case % 2]));
//! let found = dif(&Panel::new(&case, &group, &scores).raters(&rater), &Inference::default())?;
//! let raters = &found.contrasts[0].raters;
//! assert!(raters["al"].flagged && !raters["bo"].flagged);
//! # Ok::<(), ai_dif::Error>(())
//! ```

mod dif;
mod error;
mod fairness;
mod groups;
mod irt;
mod linear;
mod ordinal;
mod test;

pub use ai_calibration::Binning;
pub use ai_core::{
    Caveat, Confidence, Control, Estimate, Factor, Inference, ScoreError, UnequalLengths,
    UnknownLabel,
};
pub use dif::{
    Basis, Class, Contrast, Dif, MantelHaenszel, Overlap, Panel, QualityBin, RaterBias, Resampling,
    Screen, Side, Verdict, dif,
};
pub use error::Error;
pub use fairness::{Fairness, Gap, GroupCalibration, GroupRates, Outcomes, fairness};
pub use groups::reference_group;
pub use irt::{
    Calibration, Entry, FitRecord, Item, ItemResult, ItemShift, Linked, Linking, Responses,
    ScaleBy, ScoringBias, ScoringOptions, Status, calibrate, link, scoring_bias,
    scoring_bias_from_responses,
};
pub use test::{ChiSquare, Wald};
