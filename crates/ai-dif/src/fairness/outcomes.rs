//! The input of a comparison of outcomes.

use ai_calibration::Binning;
use ai_core::{Factor, Scale, same_lengths};

use crate::{Calibration, Error};

/// What happened to each row, what was decided, and in which group. Give whichever columns you have.
#[derive(Clone, Copy, Debug)]
pub struct Outcomes<'a> {
    group: &'a Factor,
    outcome: Option<&'a [f64]>,
    predicted: Option<&'a [bool]>,
    confidence: Option<(&'a [f64], Binning)>,
    cluster: Option<&'a Factor>,
    pub(super) items: Option<[&'a [Calibration; 2]; 2]>,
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

    /// Item parameters under each scorer, which add [`scoring_bias`](crate::scoring_bias) to the summary.
    #[must_use]
    pub fn item_parameters(
        self,
        human: &'a [Calibration; 2],
        machine: &'a [Calibration; 2],
    ) -> Self {
        Self { items: Some([human, machine]), ..self }
    }
}

/// Columns of one length, with something to compare.
pub(super) struct Checked<'a> {
    pub group: &'a Factor,
    pub outcome: Option<&'a [f64]>,
    /// That of the outcomes, unless they are all 0 or 1.
    pub scale: Option<Scale>,
    pub predicted: Option<&'a [bool]>,
    pub confidence: Option<(&'a [f64], Binning)>,
    /// `None` if each row is its own.
    pub cluster: Option<&'a Factor>,
}

impl<'a> Checked<'a> {
    pub fn new(data: &Outcomes<'a>) -> Result<Self, Error> {
        let Outcomes { group, outcome, predicted, confidence, cluster, .. } = *data;
        let lengths = [
            outcome.map(<[_]>::len),
            predicted.map(<[_]>::len),
            confidence.map(|(stated, _)| stated.len()),
            cluster.map(Factor::len),
        ];
        same_lengths(group.len(), lengths.into_iter().flatten())?;
        if group.levels() < 2 || (outcome.is_none() && predicted.is_none()) {
            return Err(Error::TooLittleData(
                "a disparity needs at least two groups, and an outcome or a decision".into(),
            ));
        }
        let known = outcome.unwrap_or_default().iter().copied().filter(|value| !value.is_nan());
        // The product has no branch for the processor to mispredict.
        let is_binary = known.clone().all(|value| value * (1.0 - value) == 0.0);
        let scale = if is_binary { None } else { Some(Scale::of(&known.collect::<Vec<_>>())?) };
        let cluster = cluster.filter(|cluster| cluster.levels() < cluster.len());
        Ok(Self { group, outcome, scale, predicted, confidence, cluster })
    }

    /// The outcomes, if each that is known is 0 or 1.
    pub fn binary_outcome(&self) -> Option<&'a [f64]> {
        if self.scale.is_none() { self.outcome } else { None }
    }
}
