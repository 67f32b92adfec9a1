//! Disparities in outcomes and errors between groups.

mod gap;
mod rates;

use ai_calibration::{Binning, Predictions};
use ai_core::{Caveat, Estimate, Factor, Inference, Scale, same_lengths};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::gap::Gap;
use self::rates::Rates;

use crate::{Calibration, Error, ScoringBias, ScoringOptions, scoring_bias};

/// What happened to each row, what was decided, and in which group. Give whichever columns you have.
#[derive(Clone, Copy, Debug)]
pub struct Outcomes<'a> {
    group: &'a Factor,
    outcome: Option<&'a [f64]>,
    predicted: Option<&'a [bool]>,
    confidence: Option<(&'a [f64], Binning)>,
    cluster: Option<&'a Factor>,
    items: Option<[&'a [Calibration; 2]; 2]>,
}

impl<'a> Outcomes<'a> {
    /// Rows in these groups. For intersections, combine factors with [`Factor::join`].
    pub fn new(group: &'a Factor) -> Self {
        Self { group, outcome: None, predicted: None, confidence: None, cluster: None, items: None }
    }

    /// What happened: 0 or 1, or any number. NaN is unknown, and its decision still counts.
    #[must_use]
    pub fn outcome(self, outcome: &'a [f64]) -> Self {
        Self { outcome: Some(outcome), ..self }
    }

    /// What was decided.
    #[must_use]
    pub fn predicted(self, predicted: &'a [bool]) -> Self {
        Self { predicted: Some(predicted), ..self }
    }

    /// The stated probability of an outcome of 1, for calibration by group. NaN is unknown.
    #[must_use]
    pub fn confidence(self, confidence: &'a [f64], binning: Binning) -> Self {
        Self { confidence: Some((confidence, binning)), ..self }
    }

    /// The independent unit that each row lies in.
    #[must_use]
    pub fn clusters(self, cluster: impl Into<Option<&'a Factor>>) -> Self {
        Self { cluster: cluster.into(), ..self }
    }

    /// Item parameters under each scorer, which add [`scoring_bias`] to the summary.
    #[must_use]
    pub fn item_parameters(
        self,
        human: &'a [Calibration; 2],
        machine: &'a [Calibration; 2],
    ) -> Self {
        Self { items: Some([human, machine]), ..self }
    }
}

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

/// One group's calibration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupCalibration {
    /// The expected calibration error. It is larger in a small group by chance alone.
    pub ece: Estimate,
    /// Its value under perfect calibration.
    pub ece_if_calibrated: f64,
    /// The Brier score.
    pub brier: Estimate,
    /// The mean confidence less the mean outcome.
    pub overconfidence: Estimate,
}

/// Estimates each group's rates and the gaps between them, with a permutation test of each gap.
/// Matches fairlearn; see `fixtures/outcomes.json`.
///
/// # Errors
///
/// Fails with fewer than two groups, without an outcome or a decision, or if a confidence is
/// outside [0, 1].
pub fn fairness(data: &Outcomes, inference: &Inference) -> Result<Fairness, Error> {
    let Outcomes { group, outcome, predicted, confidence, cluster, items } = *data;
    let lengths = [
        outcome.map(<[_]>::len),
        predicted.map(<[_]>::len),
        confidence.map(|given| given.0.len()),
        cluster.map(Factor::len),
    ];
    same_lengths(group.len(), lengths.into_iter().flatten())?;
    let cluster = cluster.filter(|cluster| cluster.levels() < cluster.len());
    let data = &Outcomes { cluster, ..*data };
    if group.levels() < 2 || (outcome.is_none() && predicted.is_none()) {
        return Err(Error::TooLittleData(
            "a disparity needs at least two groups, and an outcome or a decision".into(),
        ));
    }
    let binary = outcome.is_some_and(|outcome| {
        outcome.iter().all(|&value| value * (1.0 - value) == 0.0 || value.is_nan())
    });
    let scale = outcome
        .filter(|_| !binary)
        .map(|outcome| {
            Scale::of(&outcome.iter().copied().filter(|value| !value.is_nan()).collect::<Vec<_>>())
        })
        .transpose()?;
    let among = |wanted: f64| {
        predicted.zip(outcome.filter(|_| binary)).map(|(predicted, outcome)| {
            Rates::new(group, cluster, None, |row| (outcome[row] == wanted, predicted[row].into()))
        })
    };
    let measure = |which: usize| {
        let (rates, reason) = match which {
            0 => (
                outcome.map(|outcome| {
                    Rates::new(group, cluster, scale, |row| (!outcome[row].is_nan(), outcome[row]))
                }),
                "there is no outcome",
            ),
            1 => (
                predicted.map(|predicted| {
                    Rates::new(group, cluster, None, |row| (true, predicted[row].into()))
                }),
                "there is no decision",
            ),
            _ => (among(f64::from(which == 2)), "it needs a decision and an outcome of 0 or 1"),
        };
        let empty = match which {
            2 => "no outcome in this group is positive",
            3 => "no outcome in this group is negative",
            _ => "no outcome in this group is known",
        };
        let each = |level: usize| {
            rates.as_ref().map_or_else(
                || Estimate::undefined(reason),
                |rates| rates.estimate(level, inference.confidence()).or_reason(empty),
            )
        };
        (
            (0..group.levels()).map(each).collect::<Vec<_>>(),
            rates
                .as_ref()
                .map_or_else(|| Gap::undefined(reason), |rates| gap::estimate(rates, inference)),
        )
    };
    let calibrations = || {
        confidence
            .zip(outcome.filter(|_| binary))
            .map(|(confidence, outcome)| by_group(data, outcome, confidence, inference))
            .transpose()
    };
    let (mut measures, calibrations) =
        rayon::join(|| (0..4).into_par_iter().map(measure).collect::<Vec<_>>(), calibrations);
    let mut calibrations = calibrations?.into_iter().flatten();

    // A gap in outcomes describes the world. Only the others are the system's doing, and one family.
    let p_values: Vec<f64> =
        measures[1..].iter().map(|(_, gap)| gap.p.unwrap_or(f64::NAN)).collect();
    measures[1..]
        .iter_mut()
        .zip(ai_core::holm(&p_values))
        .for_each(|((_, gap), p)| gap.p_adjusted = gap.p.map(|_| p));
    let rates = |(level, n): (usize, u32)| {
        let [outcome, selection, tpr, fpr] =
            [0, 1, 2, 3].map(|which| measures[which].0[level].clone());
        GroupRates {
            n: n as usize,
            outcome,
            selection,
            tpr,
            fpr,
            calibration: calibrations.next().flatten(),
        }
    };
    let groups = group.keyed(group.counts().into_iter().enumerate().map(rates));
    let options =
        ScoringOptions { confidence: inference.confidence(), ..ScoringOptions::default() };
    let [outcome_gap, selection_gap, tpr_gap, fpr_gap] =
        [0, 1, 2, 3].map(|which| measures[which].1.clone());
    let scoring_bias =
        items.map(|[human, machine]| scoring_bias(human, machine, &options)).transpose()?;
    Ok(Fairness {
        binary,
        outcome_gap,
        selection_gap,
        tpr_gap,
        fpr_gap,
        groups,
        scoring_bias,
        caveats: Vec::new(),
    })
}

fn by_group(
    data: &Outcomes,
    outcome: &[f64],
    (confidence, binning): (&[f64], Binning),
    inference: &Inference,
) -> Result<Vec<Option<GroupCalibration>>, Error> {
    let calibrate = |rows: &[u32]| {
        let pairs = rows.iter().map(|&row| (row, outcome[row as usize], confidence[row as usize]));
        let known = pairs.filter(|(_, outcome, stated)| !(outcome + stated).is_nan());
        let mut columns = (
            Vec::with_capacity(rows.len()),
            Vec::with_capacity(rows.len()),
            Vec::with_capacity(rows.len()),
        );
        columns.extend(known.map(|(row, outcome, stated)| (row, outcome == 1.0, stated)));
        let (rows, hits, stated) = columns;
        if rows.is_empty() {
            return Ok(None);
        }
        let cluster = data.cluster.map(|cluster| cluster.take(&rows));
        let predictions = Predictions::new(&hits, &stated)?.clusters(cluster.as_ref())?;
        let (binned, level) =
            (ai_calibration::ece(&predictions, binning, inference)?, inference.confidence());
        let (brier, overconfidence) = (
            ai_calibration::brier(&predictions, level),
            ai_calibration::overconfidence(&predictions, level),
        );
        Ok(Some(GroupCalibration {
            ece: binned.ece,
            ece_if_calibrated: binned.ece_if_calibrated,
            brier,
            overconfidence,
        }))
    };
    let groups = data.group.groups();
    let calibrations: Result<_, ai_calibration::Error> =
        groups.iter().collect::<Vec<_>>().into_par_iter().map(calibrate).collect();
    calibrations.map_err(|error| Error::Invalid(error.to_string()))
}
