use ai_core::{Caveat, Confidence, Estimate, Inference};
use serde::{Deserialize, Serialize};

use crate::{
    Binned, Binning, Corp, Error, Predictions, Threshold, accuracy_by_coverage, auroc, corp, ece,
};

/// From this ECE by chance alone, the estimate says little.
const NOISY_ECE: f64 = 0.05;
/// The upper limit of the log loss allows for one unseen outcome that was given this probability.
const UNSEEN_SURPRISE: f64 = 0.05;

/// Every measure of calibration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Calibration {
    /// The number of predictions.
    pub n: usize,
    /// The share that were right.
    pub accuracy: Estimate,
    /// The mean confidence less that share.
    pub overconfidence: Estimate,
    /// Which way confidence errs.
    pub direction: Direction,
    /// The ECE and its curve.
    #[serde(flatten)]
    pub binned: Binned,
    /// The Brier score.
    pub brier: Estimate,
    /// The log loss.
    pub log_loss: Estimate,
    /// How well confidence sorts right answers from wrong ones.
    pub auroc: Estimate,
    /// The isotonic curve, and the Brier score split by it.
    pub corp: Corp,
    /// Accuracy when abstaining below each of several confidences.
    pub coverage: Vec<Threshold>,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
}

/// Which way confidence errs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// No error beyond chance was found.
    None,
    /// It is higher than accuracy.
    Overconfident,
    /// It is lower.
    Underconfident,
    /// It is too high in some ranges and too low in others.
    Mixed,
}

/// Estimates the mean squared gap between confidence and outcome. Lower is better.
pub fn brier(predictions: &Predictions, confidence: Confidence) -> Estimate {
    predictions
        .mean(|point, hit| (predictions.points[point].confidence - f64::from(hit)).powi(2))
        .of_losses(confidence, 1.0)
        .within(0.0, 1.0)
}

/// Estimates the mean of minus the log probability given to what happened. It is undefined, not
/// clipped, if a certain prediction was wrong.
pub fn log_loss(predictions: &Predictions, confidence: Confidence) -> Estimate {
    let loss = predictions
        .mean(|point, hit| -(f64::from(!hit) - predictions.points[point].confidence).abs().ln());
    loss.of_losses(confidence, -UNSEEN_SURPRISE.ln())
        .or_reason("a prediction stated with certainty was wrong, which costs without limit")
}

/// Estimates the mean confidence less the accuracy.
pub fn overconfidence(predictions: &Predictions, confidence: Confidence) -> Estimate {
    predictions
        .mean(|point, hit| predictions.points[point].confidence - f64::from(hit))
        .estimate(confidence)
        .within(-1.0, 1.0)
}

/// Computes every measure of calibration.
///
/// # Errors
///
/// Fails unless there are from 2 to 1,000 bins.
pub fn calibration(
    predictions: &Predictions,
    binning: Binning,
    inference: &Inference,
) -> Result<Calibration, Error> {
    let level = inference.confidence();
    let ((binned, corp), ((brier, log_loss, overconfidence), (auroc, coverage))) = rayon::join(
        || rayon::join(|| ece(predictions, binning, inference), || corp(predictions)),
        || {
            rayon::join(
                || {
                    (
                        brier(predictions, level),
                        log_loss(predictions, level),
                        overconfidence(predictions, level),
                    )
                },
                || (auroc(predictions, level), accuracy_by_coverage(predictions, level)),
            )
        },
    );
    let binned = binned?;
    let direction = direction(&binned, overconfidence.value.unwrap_or(0.0), level);
    let mut caveats = Vec::new();
    if binned.ece_if_calibrated >= NOISY_ECE {
        let message = format!(
            "With so few predictions, chance alone gives an ECE near {:.2}. Use more, or fewer bins.",
            binned.ece_if_calibrated
        );
        caveats.push(Caveat::new("few_predictions", message));
    }
    let accuracy = coverage[0].accuracy.clone();
    Ok(Calibration {
        n: predictions.n as usize,
        accuracy,
        overconfidence,
        direction,
        binned,
        brier,
        log_loss,
        auroc,
        corp,
        coverage,
        caveats,
    })
}

/// Errors are mixed when more than half of them cancel in the net `overconfidence`.
fn direction(binned: &Binned, overconfidence: f64, level: Confidence) -> Direction {
    if binned.p >= 2.0 * level.tail() {
        Direction::None
    } else if binned.ece.value.is_some_and(|ece| 2.0 * overconfidence.abs() < ece) {
        Direction::Mixed
    } else if overconfidence > 0.0 {
        Direction::Overconfident
    } else {
        Direction::Underconfident
    }
}
