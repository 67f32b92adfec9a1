//! What the aieval crates share: [`Factor`]s, [`Estimate`]s, [`Caveat`]s and seeded resampling.
//!
//! ```
//! use ai_core::Factor;
//!
//! let rater = Factor::from_labels(["bo", "al", "bo"]);
//! assert_eq!(rater.codes(), [1, 0, 1]);
//! assert_eq!((rater.levels(), &*rater.label(0)), (2, "al"));
//! ```

mod bootstrap;
pub mod control;
pub mod distribution;
mod estimate;
mod factor;
mod holm;
mod inference;
mod lengths;
pub mod means;
pub mod memory;
pub mod mover;
pub mod newton;
pub mod random;
mod scale;
pub mod summary;
pub mod vector;

pub use bootstrap::{Bootstrap, Replicates};
pub use control::Control;
pub use estimate::{Caveat, Estimate};
pub use factor::{Factor, Groups, Names, UnknownLabel, joined_label};
pub use holm::holm;
pub use inference::{Confidence, Inference, SettingError};
pub use lengths::{UnequalLengths, same_lengths};
pub use scale::{Scale, ScoreError};
