use std::collections::BTreeMap;

use ai_core::Estimate;
use serde::{Deserialize, Serialize};

/// A score below this, which is worse than a C, earns a warning.
pub(crate) const ADEQUATE: f64 = 0.7;

/// One aspect of a benchmark's health.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dimension {
    /// From 0 to 1, where 1 is best. It is undefined, with the reason, if the data cannot support it.
    pub score: Estimate,
    /// The rest, if it can.
    #[serde(flatten)]
    pub graded: Option<Graded>,
}

/// What stands behind a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Graded {
    /// From A to F.
    pub grade: char,
    /// The raw figures.
    #[serde(flatten)]
    pub figures: BTreeMap<String, Estimate>,
    /// What is wrong.
    pub warnings: Vec<String>,
    /// What to do about it.
    pub fixes: Vec<String>,
}

impl Dimension {
    pub(crate) fn skipped(reason: &str) -> Self {
        Self { score: Estimate::undefined(reason), graded: None }
    }

    pub(crate) fn new(score: f64) -> Self {
        let score = score.clamp(0.0, 1.0);
        let graded = Graded {
            grade: ai_core::summary::grade(score),
            figures: BTreeMap::new(),
            warnings: Vec::new(),
            fixes: Vec::new(),
        };
        Self { score: Estimate::new(score), graded: Some(graded) }
    }

    pub(crate) fn figure(mut self, name: &str, figure: Estimate) -> Self {
        if let Some(graded) = &mut self.graded {
            graded.figures.insert(name.to_owned(), figure);
        }
        self
    }

    pub(crate) fn warn(&mut self, warning: impl Into<String>, fix: impl Into<String>) {
        if let Some(graded) = &mut self.graded {
            graded.warnings.push(warning.into());
            graded.fixes.push(fix.into());
        }
    }
}
