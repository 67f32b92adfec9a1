use serde::Serialize;

use crate::Predictions;

/// The CORP decomposition of Dimitriadis, Gneiting and Jordan, which needs no bins:
/// Brier = miscalibration − discrimination + uncertainty.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Corp {
    /// What the best recalibration would take off the Brier score.
    pub miscalibration: f64,
    /// What the recalibrated confidence gains over always stating the base rate.
    pub discrimination: f64,
    /// The Brier score of always stating the base rate.
    pub uncertainty: f64,
    /// That recalibration: the isotonic regression of outcome on confidence.
    pub curve: Vec<Plateau>,
}

/// A range of confidence with one fitted accuracy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Plateau {
    /// The least confidence in it.
    pub low: f64,
    /// The greatest.
    pub high: f64,
    /// The number of predictions.
    pub n: usize,
    /// The share that were right.
    pub accuracy: f64,
}

/// Fits the isotonic curve by pooling adjacent violators, and splits the Brier score by it.
pub fn corp(predictions: &Predictions) -> Corp {
    let mut blocks: Vec<(f64, f64, u64, u64)> = Vec::new();
    let mut squared_error = 0.0;
    for point in &predictions.points {
        squared_error += f64::from(point.counts[0]) * point.confidence.powi(2)
            + point.hits() * (1.0 - point.confidence).powi(2);
        let (mut low, mut hits, mut count) =
            (point.confidence, u64::from(point.counts[1]), point.count() as u64);
        while let Some((earlier, _, more_hits, more)) =
            blocks.pop_if(|block| block.2 * count >= hits * block.3)
        {
            (low, hits, count) = (earlier, hits + more_hits, count + more);
        }
        blocks.push((low, point.confidence, hits, count));
    }
    let curve: Vec<Plateau> = blocks
        .into_iter()
        .map(|(low, high, hits, count)| Plateau {
            low,
            high,
            n: count as usize,
            accuracy: hits as f64 / count as f64,
        })
        .collect();
    let mean = |value: fn(f64) -> f64| {
        curve.iter().map(|plateau| plateau.n as f64 * value(plateau.accuracy)).sum::<f64>()
            / predictions.n
    };
    let (base_rate, recalibrated) =
        (mean(|accuracy| accuracy), mean(|accuracy| accuracy * (1.0 - accuracy)));
    let uncertainty = base_rate * (1.0 - base_rate);
    Corp {
        miscalibration: (squared_error / predictions.n - recalibrated).max(0.0),
        discrimination: (uncertainty - recalibrated).max(0.0),
        uncertainty,
        curve,
    }
}
