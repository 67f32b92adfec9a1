//! What a test of differential functioning finds.

use ai_core::Caveat;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::curves::QualityBin;
use super::mantel_haenszel::MantelHaenszel;
use super::raters::RaterBias;
use super::screen::Screen;
use crate::Wald;

/// Whether any group is scored differently at equal quality.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dif {
    /// What `flagged` rests on.
    pub basis: Basis,
    /// Whether any contrast is flagged.
    pub flagged: bool,
    /// Reasons to read the result with care. They name any group that could not be compared.
    pub caveats: Vec<Caveat>,
    /// Each other group against the reference.
    pub contrasts: Vec<Contrast>,
    /// Each group's mean score along the scale of quality.
    #[serde(default)]
    pub curves: IndexMap<String, Vec<QualityBin>>,
}

/// The test behind a flag. Each holds its error rate when the groups truly differ in quality.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// With rest scores: whether some rater is biased against the others.
    Raters,
    /// With one outside conditioner, taken as exact: a test on clusters.
    ClusterTest,
    /// With several outside ratings of quality: a test that allows for their noise.
    Instrumented,
}

/// One group against the reference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contrast {
    /// The group under study.
    pub focal: String,
    /// The group that it is compared with.
    pub reference: String,
    /// The verdict.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The classical screen, for the size and direction of the effect.
    #[serde(flatten)]
    pub screen: Screen,

    /// For scores of two values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mantel_haenszel: Option<MantelHaenszel>,
    /// Each rater against the others; empty with fewer than three.
    pub raters: IndexMap<String, RaterBias>,
}

/// The outcome of the test named by [`Dif::basis`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether bias was found.
    pub flagged: bool,
    /// Whether the test could be run. If not, `flagged` is false and clears nobody.
    pub tested: bool,
    /// The p-value, adjusted for every rater and contrast tried.
    pub p_adjusted: Option<f64>,
    /// The independent units in the reference group and in the focal group.
    pub clusters: [usize; 2],
    /// With several outside ratings, the focal group's extra score at equal quality.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instrumented_gap: Option<Wald>,
}
