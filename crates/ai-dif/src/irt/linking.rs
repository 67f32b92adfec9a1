//! Puts two groups on one scale, with a robust estimate that items with DIF do not drag.

use ai_core::Confidence;
use ai_core::distribution::normal_quantile;
use ai_core::summary::{mean, quantile, variance};
use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::calibration::{Calibration, Step};
use crate::linear::dot;
use crate::{Error, Wald};

/// The slope that an item's gap in intercepts is divided by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ScaleBy {
    /// The root mean square of the two groups' slopes.
    #[default]
    Pooled,
    /// The reference group's.
    Reference,
    /// The focal group's.
    Focal,
}

/// Two groups linked under one scorer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Linking {
    /// The focal group's lead in the trait, in standard deviations, as the anchor items show it.
    pub theta: Wald,
    /// The bisquare loss there.
    pub loss: f64,
    /// Another local solution and its loss, if one fits nearly as well.
    pub rival: Option<(f64, f64)>,
    /// The same lead as all items show it.
    pub mean_gap: Wald,
    /// Their difference: the effect of DIF on the whole test.
    pub whole_test: Wald,
    /// Each step of each item.
    #[serde(default)]
    pub steps: Vec<Linked>,
}

/// One step of one item, after linking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Linked {
    /// How much easier it is for the focal group than the anchors imply. The p-value is unadjusted.
    pub delta: Wald,
    /// Its weight as an anchor, from 0 to 1.
    pub anchor_weight: f64,
}

/// The standardised gaps in intercepts between two groups.
pub(super) struct Gaps<'a> {
    groups: &'a [Calibration; 2],
    scale_by: ScaleBy,
    pub steps: Vec<Step>,
    pub values: Vec<f64>,
}

impl<'a> Gaps<'a> {
    pub fn new(groups: &'a [Calibration; 2], scale_by: ScaleBy) -> Result<Self, Error> {
        groups[0].require_same_items(&groups[1])?;
        let steps = groups[0].steps();
        if groups[0].items.len() < 3 {
            return Err(Error::TooLittleData(format!(
                "linking needs at least three items, and the data has {}",
                groups[0].items.len()
            )));
        }
        let mut gaps = Self { groups, scale_by, steps, values: Vec::new() };
        gaps.values = gaps
            .steps
            .iter()
            .map(|&step| {
                (groups[1].intercept(step) - groups[0].intercept(step)) / gaps.scale(step).0
            })
            .collect();
        Ok(gaps)
    }

    /// A step's divisor, and the derivative of its logarithm in each group's slope.
    fn scale(&self, step: Step) -> (f64, [f64; 2]) {
        let [reference, focal] = [0, 1].map(|group| self.groups[group].slope(step));
        let squares = reference * reference + focal * focal;
        match self.scale_by {
            ScaleBy::Pooled => (
                (squares / 2.0).sqrt().copysign(reference + focal),
                [reference / squares, focal / squares],
            ),
            ScaleBy::Reference => (reference, [reference.recip(), 0.0]),
            ScaleBy::Focal => (focal, [0.0, focal.recip()]),
        }
    }

    /// The derivatives of one gap in one group's parameters, if the gap were `at`.
    pub fn gradient(&self, index: usize, group: usize, at: f64) -> [(usize, f64); 2] {
        let (step, (scale, rates)) = (self.steps[index], self.scale(self.steps[index]));
        [(step.slope, -at * rates[group]), (step.intercept, [-1.0, 1.0][group] / scale)]
    }

    fn covariance(&self, (a, at_a): (usize, f64), (b, at_b): (usize, f64)) -> f64 {
        let of_group = |group: usize| {
            form(
                self.groups[group].covariance.as_ref(),
                &self.gradient(a, group, at_a),
                &self.gradient(b, group, at_b),
            )
        };
        of_group(0) + of_group(1)
    }

    /// Each gap's variance and squared share of the cut-off `k`, if the true lead were `theta`.
    fn distances(&self, theta: f64, k: f64) -> impl Iterator<Item = (f64, f64)> {
        self.values.iter().enumerate().map(move |(index, value)| {
            let variance = self.covariance((index, theta), (index, theta));
            (variance, ((value - theta).powi(2) / (variance * k * k)).min(1.0))
        })
    }

    fn loss(&self, theta: f64, k: f64) -> f64 {
        self.distances(theta, k).map(|(_, q)| 1.0 - (1.0 - q).powi(3)).sum()
    }

    /// The median, the tightest half and the best of a grid; then some of the gaps, to find rivals.
    fn starts(&self, k: f64) -> Vec<f64> {
        let mut sorted = self.values.clone();
        let median = quantile(&mut sorted, 0.5);
        sorted.sort_by(f64::total_cmp);
        let tightest = sorted
            .windows((sorted.len() / 2).max(1))
            .min_by(|a, b| variance(a).total_cmp(&variance(b)));
        let (low, high) = (sorted[0].max(-2.0), sorted[sorted.len() - 1].min(2.0));
        let grid =
            (0..=400).map(|step| low + 0.01 * f64::from(step)).take_while(|&theta| theta <= high);
        let best =
            grid.map(|theta| (theta, self.loss(theta, k))).min_by(|a, b| a.1.total_cmp(&b.1));
        let usual =
            [median, tightest.map_or(median, mean), best.map_or(median, |(theta, _)| theta)];
        usual.into_iter().chain(sorted.iter().copied().step_by(sorted.len().div_ceil(20))).collect()
    }

    fn descend(&self, mut theta: f64, k: f64) -> f64 {
        for _ in 0..100 {
            let weights: Vec<f64> = self
                .distances(theta, k)
                .map(|(variance, q)| (1.0 - q).powi(2) / variance)
                .collect();
            let next = match weights.iter().sum::<f64>() {
                0.0 => self
                    .values
                    .iter()
                    .copied()
                    .min_by(|a, b| (a - theta).abs().total_cmp(&(b - theta).abs()))
                    .unwrap_or(theta),
                total => dot(&weights, &self.values) / total,
            };
            if (std::mem::replace(&mut theta, next) - next).abs() <= 1e-7 {
                break;
            }
        }
        theta
    }
}

/// a'Mb, for sparse a and b.
pub(super) fn form(matrix: MatRef<f64>, a: &[(usize, f64)], b: &[(usize, f64)]) -> f64 {
    a.iter()
        .flat_map(|&(row, left)| {
            b.iter().map(move |&(column, right)| left * matrix[(row, column)] * right)
        })
        .sum()
}

/// For estimates with this covariance: the variance of their weighted mean, and its covariance
/// with each. The weights are scaled to sum to one.
pub(super) fn weighted_mean_covariances(
    covariance: &Mat<f64>,
    weights: &mut [f64],
) -> (f64, Vec<f64>) {
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    let with_each: Vec<f64> =
        (0..weights.len()).map(|index| dot(covariance.col_as_slice(index), weights)).collect();
    (dot(&with_each, weights), with_each)
}

/// Links the reference and the focal group by Tukey's bisquare, and tests each item for DIF.
///
/// The confidence level sets the bisquare's cut-off, so it changes the estimate too.
///
/// # Errors
///
/// Fails if the groups' items differ, or if there are fewer than three.
pub fn link(
    groups: &[Calibration; 2],
    scale_by: ScaleBy,
    confidence: Confidence,
) -> Result<Linking, Error> {
    let (gaps, k) = (Gaps::new(groups, scale_by)?, normal_quantile(1.0 - confidence.tail()));
    let (values, count) = (&gaps.values, gaps.values.len());
    let ends = gaps.starts(k).into_iter().map(|start| gaps.descend(start, k));
    let mut solutions: Vec<(f64, f64)> = ends.map(|theta| (theta, gaps.loss(theta, k))).collect();
    solutions.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (theta, loss) = solutions[0];
    let rival = solutions
        .into_iter()
        .find(|(other, other_loss)| (other - theta).abs() > 1e-3 && *other_loss < loss + 1.0);
    let wald = |value: f64, variance: f64| {
        Wald::new(value, variance.max(0.0).sqrt(), f64::INFINITY, confidence)
    };

    let null = Mat::from_fn(count, count, |a, b| gaps.covariance((a, theta), (b, theta)));
    let mut precisions: Vec<f64> = (0..count).map(|index| null[(index, index)].recip()).collect();
    let (of_link, with_link) = weighted_mean_covariances(&null, &mut precisions);
    let linked = |(index, (variance, q)): (usize, (f64, f64))| Linked {
        delta: wald(values[index] - theta, variance - 2.0 * with_link[index] + of_link),
        anchor_weight: (1.0 - q).powi(2),
    };

    let raw = Mat::from_fn(count, count, |a, b| gaps.covariance((a, values[a]), (b, values[b])));
    let mut influence: Vec<f64> = gaps
        .distances(theta, k)
        .map(|(variance, q)| ((1.0 - q) * (1.0 - 5.0 * q)).max(0.0) / variance)
        .collect();
    let (of_theta, with_theta) = weighted_mean_covariances(&raw, &mut influence);
    let (of_mean, _) = weighted_mean_covariances(&raw, &mut vec![1.0; count]);
    let robust = |value: f64, variance: f64| {
        if of_theta.is_nan() {
            Wald::new(value, f64::NAN, f64::INFINITY, confidence)
        } else {
            wald(value, variance)
        }
    };
    Ok(Linking {
        theta: robust(theta, of_theta),
        loss,
        rival,
        mean_gap: wald(mean(values), of_mean),
        whole_test: robust(mean(values) - theta, of_mean - 2.0 * mean(&with_theta) + of_theta),
        steps: gaps.distances(theta, k).enumerate().map(linked).collect(),
    })
}
