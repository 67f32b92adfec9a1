//! G, Phi and their kin.

use std::fmt;

use ai_core::Estimate;
use serde::{Deserialize, Serialize};

use crate::model::Weights;

/// One of the two reliability coefficients.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Coefficient {
    /// For ranking objects.
    G,
    /// For comparing a score with a fixed bar.
    #[default]
    Phi,
}

impl Coefficient {
    /// NaN when there is no variance at all.
    pub(crate) fn of(self, variances: Weights) -> f64 {
        let error = if self == Self::G { variances.relative } else { variances.absolute };
        variances.universe / (variances.universe + error)
    }
}

impl fmt::Display for Coefficient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::G { "G" } else { "Phi" })
    }
}

/// How dependable an object's mean score is under one design.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coefficients {
    /// The generalizability coefficient: how reliably objects are ranked.
    pub g: Estimate,
    /// The dependability index: how reliably a score stands against a fixed bar.
    pub phi: Estimate,
    /// Phi(λ): the dependability of passing or failing at the cut point, if one was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phi_lambda: Option<Estimate>,
    /// The variance of the objects' true scores.
    pub universe_variance: Estimate,
    /// The error variance of a score compared with other objects' scores.
    pub relative_error_variance: Estimate,
    /// The error variance of a score taken on its own.
    pub absolute_error_variance: Estimate,
    /// The standard error of measurement for comparisons, in score units.
    pub relative_sem: Estimate,
    /// The standard error of measurement of one score, in score units.
    pub absolute_sem: Estimate,
    /// The smallest true difference between two objects that a two-sided test at the confidence
    /// level finds 80% of the time.
    pub detectable_difference: Estimate,
}

impl Coefficients {
    /// G or Phi.
    pub fn get(&self, coefficient: Coefficient) -> &Estimate {
        if coefficient == Coefficient::G { &self.g } else { &self.phi }
    }
}
