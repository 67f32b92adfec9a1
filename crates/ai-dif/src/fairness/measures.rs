//! The four rates that groups are compared on.

use ai_core::{Estimate, Inference};

use super::gap::{self, Gap};
use super::outcomes::Checked;
use super::rates::Rates;

#[derive(Clone, Copy)]
pub(super) enum Measure {
    Outcome,
    Selection,
    TruePositives,
    FalsePositives,
}

/// One rate in each group, and its range.
pub(super) struct Measured {
    pub by_group: Vec<Estimate>,
    pub gap: Gap,
}

impl Measure {
    pub fn of(self, data: &Checked, inference: &Inference) -> Measured {
        let Some(rates) = self.rates(data) else {
            let reason = self.if_columns_are_missing();
            let by_group = vec![Estimate::undefined(reason); data.group.levels()];
            return Measured { by_group, gap: Gap::undefined(reason) };
        };
        let of_group = |level: usize| {
            rates.estimate(level, inference.confidence()).or_reason(self.if_no_row_counts())
        };
        Measured {
            by_group: (0..data.group.levels()).map(of_group).collect(),
            gap: gap::estimate(&rates, inference),
        }
    }

    fn rates(self, data: &Checked) -> Option<Rates> {
        let Checked { group, cluster, .. } = *data;
        let selected_among = |wanted: f64| {
            let (predicted, outcome) = (data.predicted?, data.binary_outcome()?);
            Some(Rates::new(group, cluster, None, |row| {
                (outcome[row] == wanted, predicted[row].into())
            }))
        };
        match self {
            Self::Outcome => {
                let outcome = data.outcome?;
                Some(Rates::new(group, cluster, data.scale, |row| {
                    (!outcome[row].is_nan(), outcome[row])
                }))
            }
            Self::Selection => {
                let predicted = data.predicted?;
                Some(Rates::new(group, cluster, None, |row| (true, predicted[row].into())))
            }
            Self::TruePositives => selected_among(1.0),
            Self::FalsePositives => selected_among(0.0),
        }
    }

    fn if_columns_are_missing(self) -> &'static str {
        match self {
            Self::Outcome => "there is no outcome",
            Self::Selection => "there is no decision",
            Self::TruePositives | Self::FalsePositives => {
                "it needs a decision and an outcome of 0 or 1"
            }
        }
    }

    fn if_no_row_counts(self) -> &'static str {
        match self {
            Self::Outcome | Self::Selection => "no outcome in this group is known",
            Self::TruePositives => "no outcome in this group is positive",
            Self::FalsePositives => "no outcome in this group is negative",
        }
    }
}
