//! Puts two groups on one scale, with a robust estimate that items with DIF do not drag.

use ai_core::distribution::normal_quantile;
use ai_core::summary::{mean, quantile, variance};
use ai_core::vector::dot;
use ai_core::{Confidence, control};
use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::calibration::{Calibration, Step};

use crate::{Error, Wald};

/// Fewer items cannot identify a trait, nor outvote one with DIF.
pub(super) const FEWEST_ITEMS: usize = 3;
/// One start is the best of a grid of leads this far each way, in standard deviations,
const GRID_REACH: f64 = 2.0;
/// and this far apart.
const GRID_STEP: f64 = 0.01;
/// The most gaps that serve as starts too.
const MOST_GAP_STARTS: usize = 20;
const MOST_DESCENT_STEPS: usize = 100;
const DESCENT_TOLERANCE: f64 = 1e-7;
/// Solutions closer than this are one.
const SAME_SOLUTION: f64 = 1e-3;
/// A rival loses less than this more, which is what one outlier costs.
const RIVAL_MARGIN: f64 = 1.0;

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
        if groups[0].items.len() < FEWEST_ITEMS {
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
        let (low, high) = (sorted[0].max(-GRID_REACH), sorted[sorted.len() - 1].min(GRID_REACH));
        let grid = (0u32..)
            .map(|step| low + GRID_STEP * f64::from(step))
            .take_while(|&theta| theta <= high);
        let best =
            grid.map(|theta| (theta, self.loss(theta, k))).min_by(|a, b| a.1.total_cmp(&b.1));
        let usual =
            [median, tightest.map_or(median, mean), best.map_or(median, |(theta, _)| theta)];
        usual
            .into_iter()
            .chain(sorted.iter().copied().step_by(sorted.len().div_ceil(MOST_GAP_STARTS)))
            .collect()
    }

    fn descend(&self, mut theta: f64, k: f64) -> f64 {
        for _ in 0..MOST_DESCENT_STEPS {
            control::checkpoint();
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
            let moved = (theta - next).abs();
            theta = next;
            if moved <= DESCENT_TOLERANCE {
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

/// A weighted mean of estimates with a known covariance.
pub(super) struct WeightedMean {
    /// Scaled to sum to one.
    pub weights: Vec<f64>,
    pub variance: f64,
    /// With each estimate.
    pub covariances: Vec<f64>,
}

impl WeightedMean {
    pub fn new(covariance: &Mat<f64>, mut weights: Vec<f64>) -> Self {
        let total: f64 = weights.iter().sum();
        for weight in &mut weights {
            *weight /= total;
        }
        let covariances: Vec<f64> =
            (0..weights.len()).map(|index| dot(covariance.col_as_slice(index), &weights)).collect();
        Self { variance: dot(&covariances, &weights), weights, covariances }
    }
}

/// Links the reference and the focal group by Tukey's bisquare, and tests each item for DIF.
///
/// The confidence level sets the bisquare's cut-off, so it changes the estimate too.
///
/// # Errors
///
/// Fails if the groups' items or their names differ, or if there are fewer than three.
///
/// # Example
///
/// ```
/// use ai_dif::{Calibration, Confidence, Item, ScaleBy, link};
///
/// let calibration = |intercepts: [f64; 4]| {
///     let items = intercepts.map(|intercept| Item { slope: 1.0, intercepts: vec![intercept] });
///     Calibration::new(items.into(), |i, j| if i == j { 0.001 } else { 0.0 })
/// };
/// // The focal group leads by 0.5, and the last item has DIF.
/// let groups = [calibration([0.0; 4])?, calibration([0.5, 0.5, 0.5, 1.5])?];
/// let found = link(&groups, ScaleBy::Pooled, Confidence::P95)?;
/// assert_eq!(format!("{:.2}", found.theta.estimate.value.unwrap()), "0.50");
/// assert_eq!(found.steps[3].anchor_weight, 0.0);
/// # Ok::<(), ai_dif::Error>(())
/// ```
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
    let rival = solutions.into_iter().find(|(other, other_loss)| {
        other.is_finite()
            && (other - theta).abs() > SAME_SOLUTION
            && *other_loss < loss + RIVAL_MARGIN
    });
    let wald = |value: f64, variance: f64| Wald::normal(value, variance, confidence);

    let null = Mat::from_fn(count, count, |a, b| gaps.covariance((a, theta), (b, theta)));
    let precisions = (0..count).map(|index| null[(index, index)].recip()).collect();
    let anchors = WeightedMean::new(&null, precisions);
    let linked = |(index, (variance, q)): (usize, (f64, f64))| Linked {
        delta: wald(
            values[index] - theta,
            variance - 2.0 * anchors.covariances[index] + anchors.variance,
        ),
        anchor_weight: (1.0 - q).powi(2),
    };

    let raw = Mat::from_fn(count, count, |a, b| gaps.covariance((a, values[a]), (b, values[b])));
    // The slope of the bisquare's score function, which falls below zero far out.
    let influence = gaps
        .distances(theta, k)
        .map(|(variance, q)| ((1.0 - q) * (1.0 - 5.0 * q)).max(0.0) / variance)
        .collect();
    let WeightedMean { variance: of_theta, covariances: with_theta, .. } =
        WeightedMean::new(&raw, influence);
    let of_mean = WeightedMean::new(&raw, vec![1.0; count]).variance;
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
