//! Each model's own figures, and its place.

use ai_core::distribution::normal_quantile;
use ai_core::means::wilson;
use ai_core::{Confidence, Estimate, control};
use indexmap::IndexMap;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use super::grid::{Cell, Grid, case_means};
use super::spread::{ROUNDING, Spread};

/// With this many scores, no true mean lies outside their range.
const SHOWS_THE_SCALE: usize = 200;
const USUAL_K: [u32; 11] = [1, 2, 3, 4, 5, 8, 10, 16, 20, 50, 100];

/// One model on the leaderboard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// The mean over its cases of its mean on each.
    pub mean: Estimate,
    /// The number of its cases.
    pub cases: usize,
    /// Its place by that mean, from 1.
    pub rank: usize,
    /// One more than the number of models that clearly beat it.
    pub best_rank: usize,
    /// The number of models, less those that it clearly beats.
    pub worst_rank: usize,
    /// By k, the chance that at least one of k runs passes.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty", deserialize_with = "by_k")]
    pub pass_at_k: IndexMap<u32, Estimate>,
    /// By k, the chance that all k do.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty", deserialize_with = "by_k")]
    pub pass_all_k: IndexMap<u32, Estimate>,
}

/// Under `flatten`, serde hands over the keys of a JSON object as text, which no integer accepts.
fn by_k<'de, D: Deserializer<'de>>(deserializer: D) -> Result<IndexMap<u32, Estimate>, D::Error> {
    #[derive(PartialEq, Eq, Hash, Deserialize)]
    #[serde(untagged)]
    enum Key {
        Number(u32),
        Text(String),
    }
    let parse = |(key, chance): (Key, Estimate)| match key {
        Key::Number(k) => Ok((k, chance)),
        Key::Text(text) => text.parse().map(|k| (k, chance)).map_err(D::Error::custom),
    };
    IndexMap::<Key, Estimate>::deserialize(deserializer)?.into_iter().map(parse).collect()
}

impl Standing {
    pub(super) fn new(grid: &Grid, model: usize, spread: &Spread, confidence: Confidence) -> Self {
        let has_passes = grid.binary && !grid.runs.is_empty();
        let runs = if has_passes { &grid.runs[grid.spans[model].clone()] } else { &[] };
        let (mut pass_at_k, mut pass_all_k) = (IndexMap::new(), IndexMap::new());
        for k in reported_k(runs) {
            control::checkpoint();
            let (mut any, mut all) = (Vec::new(), Vec::new());
            for (cell, &runs) in grid.of_model(model).iter().zip(runs) {
                if runs >= k {
                    let passes = (grid.scale.restore(cell.value) * f64::from(runs)).round() as u32;
                    let with =
                        |chance: f64| Cell { value: grid.scale.standardise(chance), ..*cell };
                    any.push(with(1.0 - all_drawn_from(runs - passes, runs, k)));
                    all.push(with(all_drawn_from(passes, runs, k)));
                }
            }
            let estimate =
                |cells: &[Cell]| mean(grid, cells, &Spread::new(grid, &[cells]), confidence);
            pass_at_k.insert(k, estimate(&any));
            pass_all_k.insert(k, estimate(&all));
        }
        Self {
            mean: mean(grid, grid.of_model(model), spread, confidence),
            cases: spread.naive.cases() as usize,
            rank: 1,
            best_rank: 1,
            worst_rank: grid.spans.len(),
            pass_at_k,
            pass_all_k,
        }
    }
}

/// The usual values of k up to the median number of `runs`, if that is more than one.
fn reported_k(runs: &[u32]) -> Vec<u32> {
    let mut sorted = runs.to_vec();
    sorted.sort_unstable();
    match sorted.get(sorted.len() / 2) {
        Some(&median) if median > 1 => {
            USUAL_K.into_iter().filter(|&k| k < median).chain([median]).collect()
        }
        _ => Vec::new(),
    }
}

/// The chance that `k` of the `runs`, drawn without replacement, all come from a `pool` of them.
fn all_drawn_from(pool: u32, runs: u32, k: u32) -> f64 {
    (0..k).map(|drawn| f64::from(pool.saturating_sub(drawn)) / f64::from(runs - drawn)).product()
}

fn mean(grid: &Grid, cells: &[Cell], spread: &Spread, confidence: Confidence) -> Estimate {
    let (value, se) = (grid.scale.restore(spread.value), grid.scale.unit * spread.se());
    let estimate = Estimate::new(value).with_se(se);
    if grid.is_bernoulli() {
        return estimate
            .with_interval(wilson(value, spread.units, confidence), "Wilson")
            .covering_value();
    }
    let critical = spread.critical(confidence);
    if grid.binary {
        let as_precise = value * (1.0 - value)
            / (se * critical / normal_quantile(1.0 - confidence.tail())).powi(2);
        let cases = if spread.se() > ROUNDING { as_precise } else { spread.units };
        return estimate
            .with_interval(wilson(value, cases, confidence), "Wilson, for an effective size")
            .covering_value();
    }
    if spread.se().is_nan() || spread.se() <= ROUNDING {
        return estimate;
    }
    // Johnson's shift for skewness, given to the long side only.
    let shift = skewness(grid, cells, spread.value) * (2.0 * critical * critical + 1.0) / 6.0
        * grid.scale.unit
        * spread.of_cases.sqrt();
    let shift = shift.clamp(-critical * se, critical * se);
    let reach = if grid.cells.len() < SHOWS_THE_SCALE { f64::INFINITY } else { grid.range / 2.0 };
    estimate
        .with_interval(
            (value - critical * se + shift.min(0.0), value + critical * se + shift.max(0.0)),
            "t, widened for skewness",
        )
        .within(grid.scale.restore(-reach), grid.scale.restore(reach))
}

/// The skewness of the mean itself, from the sampled units.
fn skewness(grid: &Grid, cells: &[Cell], centre: f64) -> f64 {
    let residuals: Vec<(u32, f64)> =
        case_means(cells).map(|(case, value)| (grid.unit(case), value - centre)).collect();
    let (mut squares, mut cubes) = (0.0, 0.0);
    for unit in residuals.chunk_by(|a, b| a.0 == b.0) {
        let sum: f64 = unit.iter().map(|(_, residual)| residual).sum();
        squares += sum * sum;
        cubes += sum.powi(3);
    }
    if squares > ROUNDING { cubes / f64::powf(squares, 1.5) } else { 0.0 }
}

/// The longest runs of neighbours in `order` in which no two models differ clearly.
pub(super) fn tied_groups(order: &[usize], differ: impl Fn(usize, usize) -> bool) -> Vec<&[usize]> {
    let (mut groups, mut start) = (Vec::new(), 0);
    for (end, &model) in order.iter().enumerate() {
        if let Some(rival) = (start..end).rfind(|&earlier| differ(order[earlier], model)) {
            groups.push(&order[start..end]);
            start = rival + 1;
        }
    }
    groups.push(&order[start..]);
    groups
}
