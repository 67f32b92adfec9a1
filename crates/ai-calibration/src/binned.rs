//! The calibration curve and its error, in bins.

use ai_core::distribution::{normal_cdf, t_quantile};
use ai_core::means::Mean;
use ai_core::{Estimate, Inference, control, random};
use rand_distr::{Binomial, Distribution};
use serde::{Deserialize, Serialize};

use crate::predictions::Point;
use crate::{Error, Predictions};

const MOST_BINS: usize = 1000;
/// Two ECEs this close are equal but for the order of their sums.
const ROUNDING: f64 = 1e-12;

/// How confidences are grouped. A bin is (low, high], with 0 in the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binning {
    /// This many bins of equal width. The default is 10.
    Uniform(usize),
    /// This many bins of about equal count. A tie is never split.
    Quantile(usize),
}

impl Binning {
    /// The number of bins.
    pub fn bins(self) -> usize {
        let (Self::Uniform(bins) | Self::Quantile(bins)) = self;
        bins
    }
}

impl Default for Binning {
    fn default() -> Self {
        Self::Uniform(10)
    }
}

/// The predictions whose confidence lies in one range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bin {
    /// The lower edge; with quantile bins, the least confidence in it.
    pub low: f64,
    /// The upper edge; with quantile bins, the greatest confidence in it.
    pub high: f64,
    /// The number of predictions.
    pub n: usize,
    /// Their mean confidence.
    pub confidence: f64,
    /// The share that were right.
    pub accuracy: Estimate,
}

/// The expected calibration error, beside what chance alone would give.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Binned {
    /// The mean gap between confidence and accuracy. It is biased upwards; its interval is not.
    pub ece: Estimate,
    /// Its mean value if these confidences were perfectly calibrated.
    pub ece_if_calibrated: f64,
    /// The chance of an ECE this large in that case.
    pub p: f64,
    /// The largest gap in any bin.
    pub max_error: Estimate,
    /// The bins that are not empty.
    pub curve: Vec<Bin>,
}

/// Estimates the expected calibration error and tests it against perfect calibration. Matches
/// scikit-learn's curve; see `fixtures/outcomes.json`.
///
/// ```
/// use ai_calibration::{Binning, Inference, Predictions, ece};
///
/// let predictions = Predictions::new(&[true, false, true, false], &[0.75; 4])?;
/// assert_eq!(ece(&predictions, Binning::default(), &Inference::default())?.ece.value, Some(0.25));
/// # Ok::<(), ai_calibration::Error>(())
/// ```
///
/// # Errors
///
/// Fails unless there are from 2 to 1,000 bins.
pub fn ece(
    predictions: &Predictions,
    binning: Binning,
    inference: &Inference,
) -> Result<Binned, Error> {
    let bins = binning.bins();
    if !(2..=MOST_BINS).contains(&bins) {
        return Err(Error::Setting("give from 2 to 1000 bins"));
    }
    let (points, n) = (&predictions.points, predictions.n);
    let bin_of = match binning {
        Binning::Uniform(_) => uniform_bins(points, bins),
        Binning::Quantile(_) => predictions.quantile_bins(bins),
    };
    let residual = |point: usize, hit: bool| f64::from(hit) - points[point].confidence;
    let (gaps, accuracies) = rayon::join(
        || predictions.means(bins, |point, hit| (bin_of[point] as usize, residual(point, hit))),
        || predictions.means(bins, |point, hit| (bin_of[point] as usize, f64::from(hit))),
    );

    let (mut curve, mut parts, mut start) = (Vec::new(), Vec::new(), 0);
    for same in bin_of.chunk_by(u32::eq) {
        let (bin, members) = (same[0] as usize, &points[start..start + same.len()]);
        start += same.len();
        let (low, high) = match binning {
            Binning::Uniform(_) => (edge(bin, bins), edge(bin + 1, bins)),
            Binning::Quantile(_) => (members[0].confidence, members[members.len() - 1].confidence),
        };
        let (mut total, mut variance) = (0.0, 0.0);
        for point in members {
            total += point.count() * point.confidence;
            variance += point.count() * point.confidence * (1.0 - point.confidence);
        }
        let count = gaps[bin].cases();
        let confidence = (total / count).clamp(low, high);
        parts.push(Part { count, confidence, variance, gap: gaps[bin] });
        curve.push(Bin {
            low,
            high,
            n: count as usize,
            confidence,
            accuracy: accuracies[bin].proportion(inference.confidence()),
        });
    }
    let ece = parts.iter().map(|part| part.count * part.gap.value().abs()).sum::<f64>() / n;
    let signed = predictions
        .mean(|point, hit| residual(point, hit) * gaps[bin_of[point] as usize].value().signum());
    let inflation = if predictions.is_clustered() {
        design_effect(
            predictions.mean(residual),
            predictions.mean(|point, hit| residual(point, hit).powi(2)),
        )
    } else {
        1.0
    };
    let null = under_calibration(&parts, inflation, inference);
    Ok(Binned {
        ece: with_limits(ece, &parts, signed, inference),
        ece_if_calibrated: ai_core::summary::mean(&null),
        p: (1 + null.iter().filter(|&&by_chance| by_chance >= ece - ROUNDING).count()) as f64
            / (1 + null.len()) as f64,
        max_error: Estimate::new(
            parts.iter().map(|part| part.gap.value().abs()).fold(0.0, f64::max),
        ),
        curve,
    })
}

/// The lower edge of one of `bins` bins of equal width.
fn edge(bin: usize, bins: usize) -> f64 {
    bin as f64 / bins as f64
}

/// The bin of each of the ascending `points`.
fn uniform_bins(points: &[Point], bins: usize) -> Vec<u32> {
    let mut bin = 0;
    let advance = |point: &Point| {
        while point.confidence > edge(bin + 1, bins) {
            bin += 1;
        }
        bin as u32
    };
    points.iter().map(advance).collect()
}

/// What one bin adds to the ECE.
struct Part {
    count: f64,
    confidence: f64,
    /// Of the number right, under perfect calibration.
    variance: f64,
    gap: Mean,
}

/// How much clusters add to the variance of the mean residual. Never below 1.
fn design_effect(residual: Mean, squared: Mean) -> f64 {
    (residual.se().powi(2) * residual.cases() / (squared.value() - residual.value().powi(2)))
        .max(1.0)
}

/// Draws of the ECE with outcomes that follow the confidences.
fn under_calibration(parts: &[Part], inflation: f64, inference: &Inference) -> Vec<f64> {
    let n: f64 = parts.iter().map(|part| part.count).sum();
    let mut draws = vec![0.0; inference.resamples()];
    for (part, stream) in parts.iter().filter(|part| part.variance > 0.0).zip(0..) {
        control::checkpoint();
        let Ok(binomial) = Binomial::new(part.count as u64, part.confidence) else { continue };
        // Unequal confidences vary a little less than their mean does.
        let expected = part.count * part.confidence;
        let scale = (inflation * (part.variance / (expected * (1.0 - part.confidence))).min(1.0))
            .sqrt()
            / n;
        let hits = binomial.sample_iter(random::stream(inference.seed(), stream));
        for (draw, hits) in draws.iter_mut().zip(hits) {
            *draw += scale * (hits as f64 - expected).abs();
        }
    }
    draws
}

/// Noise adds to a gap that is small beside it, so the lower limit takes off what it would add to
/// the smallest gaps that the data allows.
fn with_limits(ece: f64, parts: &[Part], signed: Mean, inference: &Inference) -> Estimate {
    let (n, reach) =
        (signed.cases(), t_quantile(1.0 - inference.confidence().tail(), signed.units() - 1.0));
    let (mut excess, mut variance) = (0.0, 0.0);
    for part in parts {
        let se = (part.gap.se() * part.count).max(part.variance.sqrt()) / n;
        let least = (part.gap.value().abs() * part.count / n / se - 1.0).max(0.0);
        if se > 0.0 {
            excess += 2.0
                * se
                * ((-least * least / 2.0).exp() / std::f64::consts::TAU.sqrt()
                    - least * normal_cdf(-least));
        }
        variance += se * se;
    }
    let se = signed.se().max(variance.sqrt());
    Estimate::new(ece)
        .with_se(se)
        .with_interval(
            (ece - excess - reach * se, ece + reach * se),
            "delta method, allowing for bias",
        )
        .within(0.0, 1.0)
}
