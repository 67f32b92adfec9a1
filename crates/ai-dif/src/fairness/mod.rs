//! Disparities in outcomes and errors between groups.

mod calibration;
mod gap;
mod measures;
mod outcomes;
mod rates;

use ai_core::{Caveat, Estimate, Inference};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use self::calibration::GroupCalibration;
pub use self::gap::Gap;
use self::measures::Measure;
use self::outcomes::Checked;
pub use self::outcomes::Outcomes;
use crate::{Error, ScoringBias, ScoringOptions, scoring_bias};

/// How outcomes and errors differ between groups. A disparity need not be a bias.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fairness {
    /// Whether every outcome is 0 or 1.
    pub binary: bool,
    /// The range of the groups' mean outcomes: aiEvalR's parity difference.
    pub outcome_gap: Gap,
    /// The range of their rates of positive decisions: fairlearn's parity difference.
    pub selection_gap: Gap,
    /// The range of their true-positive rates.
    pub tpr_gap: Gap,
    /// The range of their false-positive rates.
    pub fpr_gap: Gap,

    /// If item parameters were given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scoring_bias: Option<ScoringBias>,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
    /// Each group's rates.
    pub groups: IndexMap<String, GroupRates>,
}

/// One group's rates. One that it has no rows for is undefined, and takes no part in the gap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupRates {
    /// The number of its rows.
    pub n: usize,
    /// Its mean outcome.
    pub outcome: Estimate,
    /// The share that were decided positive.
    pub selection: Estimate,
    /// That share among those whose outcome was 1.
    pub tpr: Estimate,
    /// That share among those whose outcome was 0.
    pub fpr: Estimate,
    /// If confidences were given.
    #[serde(flatten)]
    pub calibration: Option<GroupCalibration>,
}

/// Estimates each group's rates and the gaps between them, with a permutation test of each gap.
/// Matches fairlearn; see `fixtures/outcomes.json`.
///
/// # Errors
///
/// Fails with fewer than two groups, without an outcome or a decision, or if a confidence is
/// outside [0, 1].
///
/// # Example
///
/// ```
/// use ai_dif::{Factor, Inference, Outcomes, fairness};
///
/// let group = Factor::from_labels(["en", "en", "en", "en", "fr", "fr", "fr", "fr"]);
/// let passed = [true, true, true, false, true, false, false, false];
/// let found = fairness(&Outcomes::new(&group).predicted(&passed), &Inference::default())?;
/// assert_eq!(found.groups["fr"].selection.value, Some(0.25));
/// assert_eq!(found.selection_gap.size.value, Some(0.5));
/// # Ok::<(), ai_dif::Error>(())
/// ```
pub fn fairness(data: &Outcomes, inference: &Inference) -> Result<Fairness, Error> {
    let (items, data) = (data.items, Checked::new(data)?);
    let measure = |measure: Measure| measure.of(&data, inference);
    let (((outcome, mut selection), (mut tpr, mut fpr)), calibrations) = rayon::join(
        || {
            rayon::join(
                || rayon::join(|| measure(Measure::Outcome), || measure(Measure::Selection)),
                || {
                    rayon::join(
                        || measure(Measure::TruePositives),
                        || measure(Measure::FalsePositives),
                    )
                },
            )
        },
        || calibration::by_group(&data, inference),
    );
    // A gap in outcomes describes the world. Only the others are the system's doing, and one family.
    gap::adjust(&mut [&mut selection.gap, &mut tpr.gap, &mut fpr.gap]);

    let rates = |(level, (n, calibration)): (usize, (u32, Option<GroupCalibration>))| GroupRates {
        n: n as usize,
        outcome: outcome.by_group[level].clone(),
        selection: selection.by_group[level].clone(),
        tpr: tpr.by_group[level].clone(),
        fpr: fpr.by_group[level].clone(),
        calibration,
    };
    let groups =
        data.group.keyed(data.group.counts().into_iter().zip(calibrations?).enumerate().map(rates));
    let options =
        ScoringOptions { confidence: inference.confidence(), ..ScoringOptions::default() };
    let scoring_bias =
        items.map(|[human, machine]| scoring_bias(human, machine, &options)).transpose()?;
    Ok(Fairness {
        binary: data.binary_outcome().is_some(),
        outcome_gap: outcome.gap,
        selection_gap: selection.gap,
        tpr_gap: tpr.gap,
        fpr_gap: fpr.gap,
        scoring_bias,
        caveats: Vec::new(),
        groups,
    })
}
