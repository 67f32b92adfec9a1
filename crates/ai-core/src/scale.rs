/// The widest range of scores whose variances fit in a double; its inverse is the narrowest.
const RANGE_LIMIT: f64 = 1e100;

/// Scores that no analysis can use.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ScoreError {
    /// A score is NaN or infinite.
    #[error("the score at index {0} is not a finite number; leave missing scores out")]
    NotFinite(usize),
    /// The variances would overflow or vanish.
    #[error("the scores span {0:e}, outside the limits of 1e-100 and 1e100; rescale them")]
    Range(f64),
}

/// A change of origin and unit that brings scores near [-1, 1], so that a huge offset or a tiny
/// scale costs no accuracy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scale {
    /// The middle of the scores' range.
    pub origin: f64,
    /// A power of two, so that dividing by it is exact.
    pub unit: f64,
    /// Whether every score is the same.
    pub constant: bool,
}

impl Scale {
    /// Finds the scale of `scores`, whatever their order.
    ///
    /// # Errors
    ///
    /// Fails if a score is not finite, or if their range is beyond 1e±100.
    pub fn of(scores: &[f64]) -> Result<Self, ScoreError> {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for (index, &score) in scores.iter().enumerate() {
            if !score.is_finite() {
                return Err(ScoreError::NotFinite(index));
            }
            low = if score < low { score } else { low };
            high = if score > high { score } else { high };
        }
        let range = high - low;
        if range <= 0.0 {
            return Ok(Self {
                origin: scores.first().copied().unwrap_or(0.0),
                unit: 1.0,
                constant: true,
            });
        }
        if !(1.0 / RANGE_LIMIT..=RANGE_LIMIT).contains(&range) {
            return Err(ScoreError::Range(range));
        }
        Ok(Self {
            origin: low + range / 2.0,
            unit: (range.log2().floor() - 1.0).exp2(),
            constant: false,
        })
    }

    /// A score in standard units.
    #[inline]
    pub fn standardise(&self, score: f64) -> f64 {
        (score - self.origin) / self.unit
    }

    /// A standardised score in the original units.
    pub fn restore(&self, standard: f64) -> f64 {
        self.origin + standard * self.unit
    }

    /// A variance of standardised scores in the original units.
    pub fn restore_variance(&self, variance: f64) -> f64 {
        variance * self.unit * self.unit
    }
}
