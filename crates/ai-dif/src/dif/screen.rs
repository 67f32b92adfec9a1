//! Zumbo's screen: three nested proportional-odds fits, with a bootstrap of their effect sizes.

use ai_core::{Estimate, Inference};
use serde::{Deserialize, Serialize};

use super::brant;
use super::matched::{FOCAL, Matched, Overlap};
use super::nested::{Nested, r2_change};
use super::resample::resample;
use crate::ChiSquare;
use crate::ordinal::totals;

/// Jodoin and Gierl's bounds for the rise in R².
const MODERATE_CHANGE: f64 = 0.035;
const LARGE_CHANGE: f64 = 0.070;
const SEPARATED: &str =
    "a group's scores never overlap the other's at equal quality, so the odds ratio is infinite";

/// The size of an effect, by the convention of its method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Class {
    /// Negligible.
    A,
    /// Moderate.
    B,
    /// Large.
    C,
}

/// One of the two groups of a contrast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// The group under study.
    Focal,
    /// The group that it is compared with.
    Reference,
}

/// The classical screen. Its p-values treat ratings as independent and the conditioner as exact,
/// so they raise false alarms; read it for the size and direction of an effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Screen {
    /// The ratings used.
    pub ratings: usize,
    /// A shift that is the same at every quality.
    pub uniform: ChiSquare,
    /// A shift that changes with quality.
    pub nonuniform: ChiSquare,
    /// Both together.
    pub total: ChiSquare,
    /// The rise in Nagelkerke's R² from both.
    pub r2_change: Estimate,
    /// Its class, at Jodoin and Gierl's 0.035 and 0.070.
    pub class: Class,
    /// The focal group's log odds of a higher score at equal quality.
    pub log_odds: Estimate,
    /// The group that scores higher at equal quality.
    pub favours: Side,
    /// Whether the group, or quality, predicts some scores perfectly.
    pub separation: bool,
    /// The Brant test of proportional odds; `None` with two categories or under separation.
    pub brant: Option<ChiSquare>,
    /// How far the groups cover the same quality.
    pub overlap: Overlap,
    /// The resamples behind the intervals.
    pub bootstrap: Resampling,
}

/// The resamples drawn, and those that could be fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Resampling {
    /// Drawn.
    pub resamples: usize,
    /// Fitted.
    pub usable: usize,
}

impl Class {
    fn of_r2_change(change: f64) -> Self {
        if change >= LARGE_CHANGE {
            Self::C
        } else if change >= MODERATE_CHANGE {
            Self::B
        } else {
            Self::A
        }
    }
}

pub(super) fn screen(matched: &Matched, fits: &Nested, inference: &Inference) -> Screen {
    let [quality, uniform, nonuniform] = fits.all().map(|fit| fit.log_likelihood);
    let change = r2_change(&totals(&matched.rows, matched.categories), quality, nonuniform);
    let log_odds = fits.uniform.model.slopes()[FOCAL];
    let (resampled, brant) =
        rayon::join(|| resample(matched, fits, inference), || brant::test(matched));
    let mut overlap = matched.overlap();
    overlap.quality_gap = resampled.quality_gap.estimate(overlap.quality_gap);
    Screen {
        ratings: matched.ratings(),
        uniform: ChiSquare::new(2.0 * (uniform - quality), 1),
        nonuniform: ChiSquare::new(2.0 * (nonuniform - uniform), 1),
        total: ChiSquare::new(2.0 * (nonuniform - quality), 2),
        r2_change: resampled.r2_change.estimate(Estimate::new(change)).within(0.0, 1.0),
        class: Class::of_r2_change(change),
        log_odds: if fits.uniform.separated {
            Estimate::undefined(SEPARATED)
        } else {
            resampled.log_odds.estimate(Estimate::new(log_odds))
        },
        favours: if log_odds > 0.0 { Side::Focal } else { Side::Reference },
        separation: fits.all().iter().any(|fit| fit.separated),
        brant,
        overlap,
        bootstrap: Resampling {
            resamples: inference.resamples(),
            usable: resampled.r2_change.values().len(),
        },
    }
}
