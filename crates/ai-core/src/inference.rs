use serde::{Deserialize, Serialize};

/// A setting outside its range.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingError {
    /// The confidence level is not a usable proportion.
    #[error("the confidence level is {0}; give one from 0.5 to 0.999, such as 0.95")]
    Confidence(f64),
    /// There are too few resamples for an interval, or more than the limit.
    #[error("the number of resamples is {0}; give one from 100 to 100000")]
    Resamples(usize),
}

/// The confidence level of an interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Confidence(f64);

impl Confidence {
    /// 95%, the default.
    pub const P95: Self = Self(0.95);

    /// The level as a proportion.
    pub fn level(self) -> f64 {
        self.0
    }

    /// The level at which this many intervals hold together at this one, by Bonferroni's rule.
    #[must_use]
    pub fn shared_among(self, intervals: usize) -> Self {
        Self(1.0 - (1.0 - self.0) / intervals.max(1) as f64)
    }

    /// The probability outside each limit: 0.025 at 95%.
    pub fn tail(self) -> f64 {
        (1.0 - self.0) / 2.0
    }

    /// The largest share of units that a sample of this many could have missed altogether.
    pub fn unseen_share(self, units: f64) -> f64 {
        1.0 - self.tail().powf(units.recip())
    }
}

impl TryFrom<f64> for Confidence {
    type Error = SettingError;

    fn try_from(level: f64) -> Result<Self, SettingError> {
        if (0.5..=0.999).contains(&level) {
            Ok(Self(level))
        } else {
            Err(SettingError::Confidence(level))
        }
    }
}

/// How intervals are computed. The default is 95%, 1,000 resamples and seed 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Inference {
    #[serde(rename = "confidence_level")]
    confidence: Confidence,
    resamples: usize,
    seed: u64,
}

#[derive(Deserialize)]
struct Unchecked {
    confidence_level: f64,
    resamples: usize,
    seed: u64,
}

impl TryFrom<Unchecked> for Inference {
    type Error = SettingError;

    fn try_from(read: Unchecked) -> Result<Self, SettingError> {
        Self::new(read.confidence_level, read.resamples, read.seed)
    }
}

impl Inference {
    /// Checks and gathers the three settings.
    ///
    /// # Errors
    ///
    /// Fails unless the level is from 0.5 to 0.999 and there are 100 to 100,000 resamples.
    pub fn new(confidence_level: f64, resamples: usize, seed: u64) -> Result<Self, SettingError> {
        if !(100..=100_000).contains(&resamples) {
            return Err(SettingError::Resamples(resamples));
        }
        Ok(Self { confidence: confidence_level.try_into()?, resamples, seed })
    }

    /// The confidence level.
    pub fn confidence(&self) -> Confidence {
        self.confidence
    }

    /// The number of bootstrap resamples.
    pub fn resamples(&self) -> usize {
        self.resamples
    }

    /// The seed of every random stream.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}

impl Default for Inference {
    fn default() -> Self {
        Self { confidence: Confidence::P95, resamples: 1000, seed: 0 }
    }
}
