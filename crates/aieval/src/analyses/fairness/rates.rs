//! The four things that can differ between groups.

use ai_core::Estimate;
use ai_dif::{Gap, GroupRates};
use ai_report::format::p_value;

use super::Disparity;
use crate::present::Words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rate {
    Outcome,
    Selection,
    TruePositive,
    FalsePositive,
}

impl Rate {
    pub const OF_DECISIONS: [Self; 3] = [Self::Selection, Self::TruePositive, Self::FalsePositive];

    /// As a sentence names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Outcome => "mean outcome",
            Self::Selection => "rate of positive decisions",
            Self::TruePositive => "true-positive rate",
            Self::FalsePositive => "false-positive rate",
        }
    }

    pub fn of(self, group: &GroupRates) -> &Estimate {
        match self {
            Self::Outcome => &group.outcome,
            Self::Selection => &group.selection,
            Self::TruePositive => &group.tpr,
            Self::FalsePositive => &group.fpr,
        }
    }
}

impl Disparity {
    pub(super) fn gap(&self, rate: Rate) -> &Gap {
        match rate {
            Rate::Outcome => &self.fairness.outcome_gap,
            Rate::Selection => &self.fairness.selection_gap,
            Rate::TruePositive => &self.fairness.tpr_gap,
            Rate::FalsePositive => &self.fairness.fpr_gap,
        }
    }

    /// Those that have a gap on this data.
    pub(super) fn measured(&self) -> Vec<Rate> {
        let all = [Rate::Outcome].into_iter().chain(Rate::OF_DECISIONS);
        all.filter(|&rate| self.gap(rate).size.value.is_some()).collect()
    }

    /// An outcome may also be any number.
    pub(super) fn is_a_share(&self, rate: Rate) -> bool {
        self.fairness.binary || rate != Rate::Outcome
    }

    /// A permutation test cannot see below one in its number of draws.
    pub(super) fn test(&self, rate: Rate, words: &Words) -> String {
        let gap = self.gap(rate);
        let text = gap.p_adjusted.map(p_value).unwrap_or_default();
        let is_the_least = gap.p.is_some_and(|p| p * words.settings.resamples() as f64 <= 1.0);
        if is_the_least { text.replace('=', "≤") } else { text }
    }
}
