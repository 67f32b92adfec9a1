//! Intervals from bootstrap replicates: Efron's BCa, widened for small samples.

use crate::Estimate;
use crate::distribution::{normal_cdf, normal_quantile, t_quantile};
use crate::summary::{quantile, variance};

/// Values that differ by less than this share are equal but for rounding.
const ROUNDING: f64 = 1e-12;
/// Fewer units than this cannot be resampled into anything far from themselves.
const FEW_UNITS: f64 = 50.0;
/// A spread's margin on the scale of logarithms grows by this over the number of units,
const SPREAD_WIDENING: f64 = 8.0;
/// up to this, since a spread near zero would have no bound.
const WIDEST_LOG_MARGIN: f64 = 2.0;

/// One statistic's values over the usable resamples.
#[derive(Clone, Debug)]
pub struct Replicates {
    point: f64,
    values: Vec<f64>,
    /// The probabilities at which the limits lie; `None` with one unit.
    levels: Option<(f64, f64)>,
    reach: f64,
    units: f64,
    method: &'static str,
}

/// What else is known of a statistic.
pub(super) struct Context {
    pub point: f64,
    /// Its value without each kind of unit, and how many units are of that kind. It may be empty.
    pub jackknife: Vec<(f64, f64)>,
    pub units: usize,
    /// The units in the smallest stratum.
    pub fewest: usize,
    pub tail: f64,
    pub method: &'static str,
}

impl Replicates {
    pub(super) fn new(mut values: Vec<f64>, context: &Context) -> Self {
        values.retain(|value| value.is_finite());
        let n = context.units as f64;
        let (skewness, kurtosis) = shape(&context.jackknife).unwrap_or((0.0, 3.0));
        // A bootstrap is too narrow by √((n − 1)/n), and by the ratio of z to t. Its standard
        // error has fewer degrees of freedom still when a few units carry most of the influence.
        let fewest = context.fewest as f64;
        let df = (2.0 * n / (kurtosis - 1.0).max(0.0)).min(n - 1.0).min(2.0 * (fewest - 1.0));
        let reach = (fewest / (fewest - 1.0)).sqrt() * t_quantile(1.0 - context.tail, df);

        let tie = ROUNDING * context.point.abs();
        let is_below = |&value: &f64| {
            if (value - context.point).abs() <= tie {
                0.5
            } else {
                f64::from(value < context.point)
            }
        };
        let below = values.iter().map(is_below).sum::<f64>() / values.len() as f64;
        let bias = Some(normal_quantile(below)).filter(|bias| bias.is_finite()).unwrap_or(0.0);
        let acceleration = -skewness / (6.0 * n.sqrt());
        let level =
            |z: f64| normal_cdf(bias + (bias + z) / (1.0 - acceleration * (bias + z)).max(0.0));
        Self {
            point: context.point,
            levels: reach.is_finite().then(|| (level(-reach), level(reach))),
            values,
            reach,
            units: n,
            method: context.method,
        }
    }

    /// The values, in the order of the resamples.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Half the width of a symmetric interval; NaN with one unit.
    pub fn margin(&self) -> f64 {
        self.reach * variance(&self.values).sqrt()
    }

    /// The statistic on the data itself with its interval, or undefined for `reason`.
    pub fn to_estimate(&self, reason: &str) -> Estimate {
        self.estimate(Estimate::or_undefined(self.point, reason))
    }

    /// As [`Replicates::to_estimate`], for a variance or the like. A small sample tends to miss the
    /// large values behind one, so the upper limit also holds on the scale of logarithms.
    pub fn to_spread(&self, reason: &str) -> Estimate {
        let estimate = self.to_estimate(reason);
        let Some((lower, upper)) = estimate.interval() else { return estimate };
        let log_margin = (1.0 + SPREAD_WIDENING / self.units) * self.margin() / self.point;
        let by_logarithm = self.point * log_margin.min(WIDEST_LOG_MARGIN).exp();
        estimate.with_interval((lower.max(0.0), upper.max(by_logarithm)), self.method)
    }

    /// Adds the standard error and the interval to `point`.
    pub fn estimate(&self, point: Estimate) -> Estimate {
        let Some((lower, upper)) = self.levels else { return point };
        let mut values = self.values.clone();
        let mut interval = (quantile(&mut values, lower), quantile(&mut values, upper));
        // Resamples that all agree show that the data is too thin to vary, not that it is exact.
        if interval.1 - interval.0 <= ROUNDING * self.point.abs() {
            return point;
        }
        if let Some(value) = point.value
            && self.units < FEW_UNITS
        {
            interval =
                (interval.0.min(value - self.margin()), interval.1.max(value + self.margin()));
        }
        point
            .with_se(variance(&self.values).sqrt())
            .with_interval(interval, self.method)
            .covering_value()
    }
}

/// The skewness and kurtosis of weighted values, if they vary and are all finite.
fn shape(values: &[(f64, f64)]) -> Option<(f64, f64)> {
    let count: f64 = values.iter().map(|(_, times)| times).sum();
    let mean = values.iter().map(|(value, times)| value * times).sum::<f64>() / count;
    let moment = |power: i32| {
        values.iter().map(|(value, times)| (value - mean).powi(power) * times).sum::<f64>() / count
    };
    let (skewness, kurtosis) = (moment(3) / moment(2).powf(1.5), moment(4) / moment(2).powi(2));
    // A variance below this share of the squared mean is rounding.
    const LEAST_VARIANCE: f64 = 1e-26;
    (kurtosis.is_finite() && moment(2) > LEAST_VARIANCE * mean * mean)
        .then_some((skewness, kurtosis))
}
