//! Zumbo's screen: three nested proportional-odds fits, with a bootstrap of their effect sizes.

use ai_core::{Estimate, Inference, Replicates};
use serde::{Deserialize, Serialize};

use super::brant;
use super::matched::{Matched, Overlap, quality_gap, quality_sums};
use crate::ChiSquare;
use crate::linear::{Information, dot};
use crate::ordinal::{Fit, Model, Row, null_log_likelihood, totals};

/// Up to this many distinct rows each resample is refitted. With more, there is enough data for
/// one Newton step from the full fit to land in the same place.
const MOST_REFITTED_ROWS: usize = 300;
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

/// The fits on quality alone, with the group, and with their interaction.
pub(super) fn fit_nested(matched: &Matched) -> Option<[Fit; 3]> {
    let tolerance = 1e-12 * matched.ratings() as f64;
    let first = Model::null(&totals(&matched.rows, matched.categories))
        .with_slopes(1)
        .fit(&matched.rows, tolerance)?;
    let second = first.model.with_slopes(2).fit(&matched.rows, tolerance)?;
    let third = second.model.with_slopes(3).fit(&matched.rows, tolerance)?;
    Some([first, second, third])
}

fn r2_change(totals: &[f64], without: f64, with: f64) -> f64 {
    let (null, n) = (null_log_likelihood(totals), totals.iter().sum::<f64>());
    let r2 = |log_likelihood: f64| {
        (2.0 * (null - log_likelihood) / n).exp_m1() / (2.0 * null / n).exp_m1()
    };
    let change = r2(with) - r2(without);
    if change < 0.0 { 0.0 } else { change }
}

pub(super) fn screen(matched: &Matched, fits: &[Fit; 3], inference: &Inference) -> Screen {
    let [first, second, third] = fits.each_ref().map(|fit| fit.log_likelihood);
    let change = r2_change(&totals(&matched.rows, matched.categories), first, third);
    let log_odds = fits[1].model.slopes()[1];
    let (replicates, brant) = rayon::join(
        || resample(matched, fits, inference),
        || brant::test(&matched.rows, matched.categories),
    );
    let overlap = matched.overlap();
    Screen {
        ratings: matched.ratings(),
        uniform: ChiSquare::new(2.0 * (second - first), 1),
        nonuniform: ChiSquare::new(2.0 * (third - second), 1),
        total: ChiSquare::new(2.0 * (third - first), 2),
        r2_change: replicates[0].estimate(Estimate::new(change)).within(0.0, 1.0),
        class: [Class::A, Class::B, Class::C]
            [usize::from(change >= 0.035) + usize::from(change >= 0.070)],
        log_odds: if fits[1].separated {
            Estimate::undefined(SEPARATED)
        } else {
            replicates[1].estimate(Estimate::new(log_odds))
        },
        favours: if log_odds > 0.0 { Side::Focal } else { Side::Reference },
        separation: fits.iter().any(|fit| fit.separated),
        brant,
        overlap: Overlap { quality_gap: replicates[2].estimate(overlap.quality_gap), ..overlap },
        bootstrap: Resampling {
            resamples: inference.resamples(),
            usable: replicates[0].values().len(),
        },
    }
}

/// Replicates of the R² change, the log odds and the quality gap.
fn resample(matched: &Matched, fits: &[Fit; 3], inference: &Inference) -> Vec<Replicates> {
    let (bootstrap, patterns) = matched.bootstrap();
    if matched.rows.len() <= MOST_REFITTED_ROWS {
        let add = |pattern: usize, times: f64, weights: &mut [f64]| {
            patterns[pattern].iter().for_each(|&row| weights[row as usize] += times)
        };
        return bootstrap.run_on_sums(inference, matched.rows.len(), add, |weights| {
            refit(matched, fits, weights).unwrap_or([f64::NAN; 3])
        });
    }
    // The sums are the category totals, the quality sums, and each model's likelihood and score.
    let (categories, stride) = (matched.categories, matched.categories + 3);
    let informations = fits.each_ref().map(|fit| {
        Information::steadied(fit.model.derivatives(&matched.rows).information.as_ref())
    });
    let add = |pattern: usize, times: f64, sums: &mut [f64]| {
        for &row in patterns[pattern] {
            let row = Row { weight: times, ..matched.rows[row as usize] };
            sums[row.category] += times;
            sums[categories..]
                .iter_mut()
                .zip(quality_sums(&[row]))
                .for_each(|(sum, part)| *sum += part);
            for (fit, sums) in fits.iter().zip(sums[categories + 4..].chunks_mut(stride)) {
                sums[0] += times * fit.model.add_score(&row, &mut sums[1..]);
            }
        }
    };
    bootstrap.run_on_sums(inference, categories + 4 + 3 * stride, add, |sums| {
        let stepped = |index: usize| {
            let (model, sums) = (&fits[index].model, &sums[categories + 4 + index * stride..]);
            let score = &sums[1..=model.parameters.len()];
            let step = informations[index]
                .as_ref()
                .map_or(vec![f64::NAN; score.len()], |information| information.solve(score));
            (sums[0] + dot(&step, score) / 2.0, model.moved(&step, 1.0))
        };
        [
            r2_change(&sums[..categories], stepped(0).0, stepped(2).0),
            stepped(1).1.slopes()[1],
            quality_gap(&sums[categories..]),
        ]
    })
}

fn refit(matched: &Matched, fits: &[Fit; 3], weights: &[f64]) -> Option<[f64; 3]> {
    // The final step is added to the likelihood unchecked, which squares this.
    const TOLERANCE: f64 = 1e-3;
    let drawn = matched.rows.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
    let mut rows: Vec<Row> = drawn.map(|(row, &weight)| Row { weight, ..*row }).collect();
    let (totals, gap) = (totals(&rows, matched.categories), quality_gap(&quality_sums(&rows)));
    let present: Vec<usize> =
        (0..totals.len()).filter(|&category| totals[category] > 0.0).collect();
    if present.len() < 2 || gap.is_nan() {
        return None;
    }
    rows.iter_mut().for_each(|row| {
        row.category = present.partition_point(|&category| category < row.category)
    });
    let fitted = |fit: &Fit| {
        let thresholds =
            present[..present.len() - 1].iter().map(|&category| fit.model.parameters[category]);
        Model {
            cuts: present.len() - 1,
            parameters: thresholds.chain(fit.model.slopes().iter().copied()).collect(),
        }
        .fit(&rows, TOLERANCE)
    };
    Some([
        r2_change(&totals, fitted(&fits[0])?.log_likelihood, fitted(&fits[2])?.log_likelihood),
        fitted(&fits[1])?.model.slopes()[1],
        gap,
    ])
}
