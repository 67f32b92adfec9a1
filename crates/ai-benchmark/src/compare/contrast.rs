//! The test and the interval of one difference.

use std::fmt;

use ai_core::distribution::{binomial_p_value, normal_quantile, t_p_value};
use ai_core::{Confidence, Estimate, control};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::spread::{LANES, ROUNDING, Spread, detectable_per_margin};

/// Rows with gaps are quicker than lists of cells, up to this many places for each cell.
const MOST_PLACES_PER_CELL: usize = 8;

/// The test of a difference between two models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PairTest {
    /// For single scores of 0 and 1 on independent, shared cases.
    #[serde(rename = "exact McNemar")]
    ExactMcNemar,
    /// For any other scores on shared cases.
    #[serde(rename = "paired t")]
    PairedT,
    /// For models that share no case.
    #[serde(rename = "Welch's t")]
    WelchT,
}

impl fmt::Display for PairTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ExactMcNemar => "exact McNemar",
            Self::PairedT => "paired t",
            Self::WelchT => "Welch's t",
        })
    }
}

/// In standard units.
struct Interval {
    centre: f64,
    margin: f64,
    method: &'static str,
}

/// One model less another.
#[derive(Clone, Debug)]
pub(super) struct Contrast {
    pub a: usize,
    pub b: usize,
    pub spread: Spread,
    paired: bool,
}

/// Every pair, the better model first. `means` holds each model's own spread.
pub(super) fn all(grid: &Grid, means: &[Spread], paired: bool, sign: f64) -> Vec<Contrast> {
    let (models, width) = (means.len(), grid.cases.div_ceil(LANES));
    let is_dense =
        paired && grid.is_plain() && models * grid.cases <= MOST_PLACES_PER_CELL * grid.cells.len();
    let row = |model: usize| {
        let mut row = vec![[f64::NAN; LANES]; width];
        for cell in grid.of_model(model) {
            row.as_flattened_mut()[cell.case as usize] = cell.value;
        }
        row
    };
    let rows: Vec<_> =
        if is_dense { (0..models).into_par_iter().map(row).collect() } else { Vec::new() };
    let contrast = |(a, b): (usize, usize)| {
        control::checkpoint();
        let spread = if is_dense {
            Spread::of_rows(&rows[a], &rows[b])
        } else if paired {
            let [a, b] = grid.shared(a, b);
            Spread::new(grid, &[&a, &b])
        } else {
            Spread::unpaired(&means[a], &means[b])
        };
        let contrast = Contrast { a, b, spread, paired };
        if sign * contrast.spread.value < 0.0 { contrast.reversed() } else { contrast }
    };
    let pairs: Vec<(usize, usize)> =
        (0..models).flat_map(|a| (a + 1..models).map(move |b| (a, b))).collect();
    pairs.into_par_iter().map(contrast).collect()
}

impl Contrast {
    #[must_use]
    pub fn reversed(self) -> Self {
        Self { a: self.b, b: self.a, spread: self.spread.negated(), ..self }
    }

    fn is_mcnemar(&self, grid: &Grid) -> bool {
        self.paired && grid.is_bernoulli()
    }

    pub fn test(&self, grid: &Grid) -> PairTest {
        if self.is_mcnemar(grid) {
            PairTest::ExactMcNemar
        } else if self.paired {
            PairTest::PairedT
        } else {
            PairTest::WelchT
        }
    }

    /// NaN with fewer than two independent units.
    pub fn p(&self, grid: &Grid) -> f64 {
        let spread = &self.spread;
        if self.is_mcnemar(grid) && spread.units > 1.0 {
            binomial_p_value(spread.wins, spread.losses)
        } else {
            p_value(spread.value, spread.se(), spread.df(), spread.units)
        }
    }

    /// The p-value if the cases were independent and the prompts and judges were all that matter.
    pub fn naive_p(&self, grid: &Grid) -> f64 {
        let Spread { naive, wins, losses, .. } = self.spread;
        if grid.binary && grid.runs.is_empty() && !grid.has_conditions {
            binomial_p_value(wins, losses)
        } else {
            p_value(naive.value(), naive.se(), naive.cases() - 1.0, naive.cases())
        }
    }

    /// In the units of the scores.
    pub fn difference(&self, grid: &Grid, confidence: Confidence) -> Estimate {
        let (spread, unit) = (&self.spread, grid.scale.unit);
        let Interval { centre, margin, method } = self.interval(grid, confidence);
        let widest = if grid.binary { 1.0 } else { f64::INFINITY };
        Estimate::or_undefined(unit * spread.value, "the two models share no case")
            .with_se(unit * spread.se())
            .with_interval((unit * (centre - margin), unit * (centre + margin)), method)
            .within(-widest, widest)
    }

    fn interval(&self, grid: &Grid, confidence: Confidence) -> Interval {
        let spread = &self.spread;
        if spread.units < 2.0 {
            Interval { centre: f64::NAN, margin: f64::NAN, method: "" }
        } else if self.is_mcnemar(grid) {
            let [wins, losses] =
                [spread.wins, spread.losses].map(|count| (count + 1.0) / (spread.units + 2.0));
            let se = ((wins + losses - (wins - losses).powi(2)) / (spread.units + 2.0)).sqrt();
            Interval {
                centre: grid.range * (wins - losses),
                margin: grid.range * normal_quantile(1.0 - confidence.tail()) * se,
                method: "Bonett-Price",
            }
        } else {
            // A share of units this large can differ without one of them being drawn.
            let unseen = confidence.unseen_share(spread.units);
            let margin = spread.critical(confidence) * spread.se();
            if margin > ROUNDING {
                Interval { centre: spread.value, margin, method: "t" }
            } else {
                Interval {
                    centre: spread.value,
                    margin: unseen * grid.range,
                    method: "bound for equal differences",
                }
            }
        }
    }

    /// The least difference that these data would show four times in five.
    pub fn detectable(&self, grid: &Grid, confidence: Confidence) -> f64 {
        grid.scale.unit * self.interval(grid, confidence).margin * detectable_per_margin(confidence)
    }

    /// The cases at which the interval's half-width is `wanted`; infinite if the facets alone make
    /// it wider.
    pub fn cases_for(&self, grid: &Grid, confidence: Confidence, wanted: f64, cases: f64) -> f64 {
        let (now, variance) = (
            (grid.scale.unit * self.interval(grid, confidence).margin).powi(2),
            self.spread.se().powi(2),
        );
        let floor = if variance > 0.0 { now * self.spread.of_facets() / variance } else { 0.0 };
        (cases * (now - floor) / (wanted * wanted - floor).max(0.0)).ceil()
    }
}

/// Differences that are all equal leave only their signs to test.
fn p_value(value: f64, se: f64, df: f64, units: f64) -> f64 {
    if units < 2.0 {
        f64::NAN
    } else if se > ROUNDING {
        t_p_value(value / se, df)
    } else if value.abs() > ROUNDING {
        binomial_p_value(units, 0.0)
    } else {
        1.0
    }
}
