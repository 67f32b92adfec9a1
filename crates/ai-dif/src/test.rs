use ai_core::distribution::{chi_square_tail, t_p_value, t_quantile};
use ai_core::{Confidence, Estimate};
use serde::{Deserialize, Serialize};

/// The p-value below which a test flags.
pub(crate) fn significance_level(confidence: Confidence) -> f64 {
    2.0 * confidence.tail()
}

/// A chi-square test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChiSquare {
    /// The statistic.
    pub chi2: f64,
    /// Its degrees of freedom.
    pub df: usize,
    /// Its p-value.
    pub p: f64,
}

impl ChiSquare {
    pub(crate) fn new(chi2: f64, df: usize) -> Self {
        let chi2 = chi2.max(0.0);
        Self { chi2, df, p: chi_square_tail(chi2, df as f64) }
    }
}

/// An estimate, and a two-sided test that it is zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wald {
    /// The estimate.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The estimate over its standard error; `None` if that is undefined or zero.
    pub z: Option<f64>,
    /// The p-value; `None` if there is no test.
    pub p: Option<f64>,
}

impl Wald {
    /// An estimate this small, of something in standard units, is rounding.
    const ROUNDING: f64 = 1e-9;

    /// `df` is infinite for a normal test.
    pub(crate) fn new(value: f64, se: f64, df: f64, confidence: Confidence) -> Self {
        let value = if value.abs() < Self::ROUNDING { 0.0 } else { value };
        let z = if value == 0.0 && se >= 0.0 { 0.0 } else { value / se };
        let margin = se * t_quantile(1.0 - confidence.tail(), df);
        let estimate = Estimate::new(value)
            .with_se(se)
            .with_interval((value - margin, value + margin), "Wald");
        Self {
            estimate,
            z: z.is_finite().then_some(z),
            p: Some(t_p_value(z, df)).filter(|p| p.is_finite()),
        }
    }

    /// A normal test, from a variance that rounding may have left below zero.
    pub(crate) fn normal(value: f64, variance: f64, confidence: Confidence) -> Self {
        Self::new(value, variance.max(0.0).sqrt(), f64::INFINITY, confidence)
    }

    /// Ranks significant tests, whose p-values can underflow. One without any error is clearest.
    pub(crate) fn clarity(&self) -> f64 {
        self.z.map_or(f64::INFINITY, f64::abs)
    }

    pub(crate) fn untested(reason: &str) -> Self {
        Self { estimate: Estimate::undefined(reason), z: None, p: None }
    }

    /// The same test of an estimate in other units.
    pub(crate) fn scaled(self, unit: f64) -> Self {
        Self { estimate: self.estimate.rescaled(0.0, unit), ..self }
    }
}
