use serde::{Deserialize, Serialize};

use crate::Predictions;

/// The CORP decomposition of Dimitriadis, Gneiting and Jordan, which needs no bins:
/// Brier = miscalibration − discrimination + uncertainty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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

/// A plateau in whole numbers, so that accuracies compare exactly.
struct Block {
    low: f64,
    high: f64,
    hits: u64,
    count: u64,
}

/// Fits the isotonic curve by pooling adjacent violators, and splits the Brier score by it.
pub fn corp(predictions: &Predictions) -> Corp {
    let mut blocks: Vec<Block> = Vec::new();
    let mut squared_error = 0.0;
    for point in &predictions.points {
        squared_error += f64::from(point.counts[0]) * point.confidence.powi(2)
            + point.hits() * (1.0 - point.confidence).powi(2);
        let mut block = Block {
            low: point.confidence,
            high: point.confidence,
            hits: u64::from(point.counts[1]),
            count: point.count() as u64,
        };
        while let Some(earlier) =
            blocks.pop_if(|earlier| earlier.hits * block.count >= block.hits * earlier.count)
        {
            block.low = earlier.low;
            block.hits += earlier.hits;
            block.count += earlier.count;
        }
        blocks.push(block);
    }
    let curve: Vec<Plateau> = blocks
        .into_iter()
        .map(|Block { low, high, hits, count }| Plateau {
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
