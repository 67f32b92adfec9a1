//! The difference between models that cases are counted for. It is in the units of the scores.

use crate::Error;

/// The default on a scale of this width: 2% of it.
pub(crate) fn usual(range: f64) -> f64 {
    range / 50.0
}

pub(crate) fn check(difference: Option<f64>) -> Result<(), Error> {
    if difference.is_some_and(|difference| !(difference > 0.0 && difference.is_finite())) {
        return Err(Error::Invalid("the difference must be above zero, such as 0.02".into()));
    }
    Ok(())
}
