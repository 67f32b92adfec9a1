use ai_core::summary::quantile;
use serde::{Deserialize, Serialize};

use crate::Error;

/// The spread of repeated outputs for one query. It describes those outputs, and promises nothing
/// about the true answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutputInterval {
    /// The number of outputs.
    pub n: usize,
    /// The lower end.
    pub lower: f64,
    /// Their median.
    pub median: f64,
    /// The upper end.
    pub upper: f64,
}

/// The range that holds the `central` share of `outputs`, by R's type 7 quantiles.
///
/// ```
/// let found = ai_calibration::output_interval(&[1.0, 2.0, 3.0, 4.0, 5.0], 0.5)?;
/// assert_eq!((found.lower, found.median, found.upper), (2.0, 3.0, 4.0));
/// # Ok::<(), ai_calibration::Error>(())
/// ```
///
/// # Errors
///
/// Fails without outputs, if one is not finite, or unless `central` is above 0 and at most 1.
pub fn output_interval(outputs: &[f64], central: f64) -> Result<OutputInterval, Error> {
    if !(central > 0.0 && central <= 1.0) {
        return Err(Error::Setting("the central share must be above 0 and at most 1, such as 0.9"));
    }
    if outputs.is_empty() || ai_core::Scale::of(outputs).is_err() {
        return Err(Error::Setting(
            "give at least one output, all finite and spanning less than 1e100",
        ));
    }
    let mut outputs = outputs.to_vec();
    let [lower, median, upper] =
        [-central, 0.0, central].map(|side| quantile(&mut outputs, (1.0 + side) / 2.0));
    Ok(OutputInterval { n: outputs.len(), lower, median, upper })
}
