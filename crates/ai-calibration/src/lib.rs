//! Does stated confidence match outcomes?
//!
//! ```
//! use ai_calibration::{Binning, Inference, Predictions, calibration};
//!
//! let correct: Vec<bool> = (0..200).map(|case| case % 5 < 3).collect();
//! let predictions = Predictions::new(&correct, &[0.9; 200])?;
//! let found = calibration(&predictions, Binning::default(), &Inference::default())?;
//! assert!((found.binned.ece.value.unwrap() - 0.3).abs() < 1e-12 && found.binned.p < 0.01);
//! # Ok::<(), ai_calibration::Error>(())
//! ```

mod binned;
mod error;
mod isotonic;
mod outputs;
mod predictions;
mod ranking;
mod summary;

pub use ai_core::{Caveat, Confidence, Control, Estimate, Factor, Inference, UnequalLengths};
pub use binned::{Bin, Binned, Binning, ece};
pub use error::Error;
pub use isotonic::{Corp, Plateau, corp};
pub use outputs::{OutputInterval, output_interval};
pub use predictions::Predictions;
pub use ranking::{Threshold, accuracy_by_coverage, auroc};
pub use summary::{Calibration, Direction, brier, calibration, log_loss, overconfidence};
