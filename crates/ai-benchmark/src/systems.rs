//! The dimensions that rest on systems' scores.

use ai_core::means::Mean;
use ai_core::{Bootstrap, Estimate, Factor, Inference};
use ai_gtheory::{Design, gstudy};

use crate::dimension::ADEQUATE;
use crate::item::Flagged;
use crate::scores::{SYSTEMS_FOR_WRONG_GOLDS, Scores, rounded};
use crate::{Benchmark, Dimension, difference};

/// A gap between the best and worst systems of this share of the scale earns full marks.
const AMPLE_GAP: f64 = 0.25;
/// It must also be a large effect by Cohen's rule.
const AMPLE_EFFECT: f64 = 0.8;
/// A mean that is known no better than this earns no marks.
const USELESS_MARGIN: f64 = 0.15;
/// More than this share of saturated or of impossible items earns a warning.
const TOLERABLE_SHARE: f64 = 0.1;
/// A benchmark with fewer items than this is too small to trust.
pub const FEWEST_ITEMS: usize = 30;
pub(crate) const NOT_CROSSED: &str = "it needs two systems' scores on the same items";

/// How well the benchmark ranks systems.
pub(crate) struct Ranking {
    /// The G coefficient.
    pub reliability: Estimate,
    /// The least difference that it detects, as a share of the scale.
    pub detectable: Estimate,
}

impl Ranking {
    pub fn undefined(reason: &str) -> Self {
        Self { reliability: Estimate::undefined(reason), detectable: Estimate::undefined(reason) }
    }

    pub fn new(benchmark: &Benchmark, scores: &Scores, inference: &Inference) -> Self {
        if let Some((g, detectable)) = benchmark.ranking {
            return Self {
                reliability: g.clone(),
                detectable: detectable.rescaled(0.0, scores.range.recip()),
            };
        }
        let (items, system, values) = scores.long();
        let cluster = benchmark.cluster().map(|cluster| cluster.take(&items));
        let item = Factor::from_codes(items);
        let mut design = Design::new("system", &system).facet("item", &item);
        if let Some(cluster) = &cluster {
            design = design.facet("cluster", cluster);
        }
        match gstudy(&values, &design, inference) {
            Ok(study) => Self {
                reliability: study.coefficients.g,
                detectable: study.coefficients.detectable_difference,
            },
            Err(error) => Self::undefined(&error.to_string()),
        }
    }
}

/// The best system's mean less the worst's, and Cohen's d, from each one's count, total and squares.
fn gap_and_effect(sums: &[f64]) -> [f64; 2] {
    let mean_and_variance = |&[n, total, squares]: &[f64; 3]| {
        (total / n, (squares - total * total / n).max(0.0) / (n - 1.0))
    };
    let systems =
        sums.as_chunks().0.iter().filter(|[n, ..]: &&[f64; 3]| *n > 1.0).map(mean_and_variance);
    let by_mean = |a: &(f64, f64), b: &(f64, f64)| a.0.total_cmp(&b.0);
    let (Some(best), Some(worst)) = (systems.clone().max_by(by_mean), systems.min_by(by_mean))
    else {
        return [f64::NAN; 2];
    };
    let gap = best.0 - worst.0;
    [gap, gap / ((best.1 + worst.1) / 2.0).sqrt()]
}

pub(crate) fn discrimination(
    benchmark: &Benchmark,
    scores: &Scores,
    reliability: &Estimate,
    inference: &Inference,
) -> Dimension {
    let add = |item: usize, times: f64, sums: &mut [f64]| {
        for (sums, score) in sums
            .as_chunks_mut::<3>()
            .0
            .iter_mut()
            .zip(scores.item(item))
            .filter(|(_, score)| !score.is_nan())
        {
            *sums = [sums[0] + times, sums[1] + times * score, sums[2] + times * score * score];
        }
    };
    let items = Factor::from_codes((0..benchmark.ids.len() as u32).collect());
    let replicates = Bootstrap::new(&items, benchmark.cluster()).run_on_sums(
        inference,
        3 * scores.systems,
        add,
        gap_and_effect,
    );
    let [gap, effect] =
        [0, 1].map(|which| replicates[which].to_estimate("the scores do not vary between items"));
    // Equal systems show a gap too, so only the part that is dependable earns credit.
    let proven = reliability.lower.or(reliability.value).is_some_and(|lower| lower > 0.0);
    let credit = if proven { reliability.value.unwrap_or(0.0).sqrt() } else { 0.0 };
    let size = gap.value.unwrap_or(0.0);
    let score = credit
        * (size / AMPLE_GAP).min(effect.value.map_or(f64::MAX, |effect| effect / AMPLE_EFFECT));
    let mut graded = Dimension::new(score);
    if score < ADEQUATE {
        let size = size * scores.range;
        let chance = if proven { "" } else { ", which chance alone can give" };
        graded.warn(
            format!("The best and worst systems differ by only {size:.3}{chance}."),
            "Add items that only strong systems get right, or score a weaker baseline to see if \
             the systems are just alike.",
        );
    }
    graded.figure("gap", gap).figure("cohens_d", effect).figure("reliability", reliability.clone())
}

/// `scored` is the number of items that have a score.
pub(crate) fn difficulty_spread(
    benchmark: &Benchmark,
    scores: &Scores,
    scored: usize,
    flagged: &Flagged,
) -> Dimension {
    let Flagged { saturated, impossible, suspect_gold, .. } = flagged;
    let share = |items: &[usize]| items.len() as f64 / scored as f64;
    let mut graded = Dimension::new(1.0 - share(saturated) - share(impossible));
    if share(saturated) > TOLERABLE_SHARE {
        let are_few = scores.systems < SYSTEMS_FOR_WRONG_GOLDS;
        let when = if are_few { " once more systems confirm them" } else { "" };
        graded.warn(
            format!("Every system passes {}.", benchmark.name_some(saturated)),
            format!("Replace the {} saturated items with harder ones{when}.", saturated.len()),
        );
    }
    if share(impossible) > TOLERABLE_SHARE {
        graded.warn(
            format!("No system passes {}.", benchmark.name_some(impossible)),
            format!(
                "Check the golds of the {} items that no system passes; keep the sound ones as \
                 headroom.",
                impossible.len()
            ),
        );
    }
    if !suspect_gold.is_empty() {
        graded.warn(
            format!(
                "Weak systems pass and strong ones fail {}.",
                benchmark.name_some(suspect_gold)
            ),
            "Check the golds of the items that strong systems fail and weak ones pass.",
        );
    }
    graded
        .figure("saturated_share", Estimate::new(share(saturated)))
        .figure("impossible_share", Estimate::new(share(impossible)))
}

pub(crate) fn statistical_power(
    benchmark: &Benchmark,
    scores: &Scores,
    detectable: &Estimate,
    inference: &Inference,
) -> Dimension {
    let scored = (0..scores.systems)
        .filter(|&system| scores.items().filter(|item| !item[system].is_nan()).nth(1).is_some());
    let best = scored
        .max_by(|&a, &b| scores.system_mean(a).total_cmp(&scores.system_mean(b)))
        .unwrap_or(0);
    let cluster = benchmark.cluster();
    let unit = |item: usize| cluster.map_or(item as u32, |cluster| cluster.codes()[item]);
    let mut own: Vec<(u32, f64)> = scores
        .items()
        .enumerate()
        .map(|(item, scores)| (unit(item), scores[best]))
        .filter(|(_, score)| !score.is_nan())
        .collect();
    own.sort_by_key(|&(unit, _)| unit);
    let (items, binary) = (own.len(), own.iter().all(|&(_, score)| score == 0.0 || score == 1.0));
    let (mean, level) = (Mean::of_runs(own), inference.confidence());
    let mean = if binary { mean.proportion(level) } else { mean.estimate(level) };
    let margin = mean.interval().map_or(0.0, |(lower, upper)| (upper - lower) / 2.0);
    let score = 1.0 - margin / USELESS_MARGIN;
    let (difference, share) = match benchmark.difference {
        Some(given) => (given, given / scores.range),
        None => (rounded(difference::usual(scores.range), 3), difference::usual(1.0)),
    };
    let needed = detectable
        .map(|detectable| (benchmark.ids.len() as f64 * (detectable / share).powi(2)).ceil());
    let mut graded = Dimension::new(score);
    if score < ADEQUATE || items < FEWEST_ITEMS {
        let fix = match needed.value {
            Some(needed) if needed > items as f64 => format!(
                "Add items: telling apart systems that differ by {difference} takes about \
                 {needed:.0}."
            ),
            _ => format!("Add items: {} would halve the margin.", (4 * items).max(FEWEST_ITEMS)),
        };
        let ((name, _), margin) = (benchmark.systems[best], margin * scores.range);
        graded.warn(
            format!("With {items} items, the mean of `{name}` is known to within {margin:.3}."),
            fix,
        );
    }
    graded
        .figure("best_mean", mean)
        .figure("half_width", Estimate::new(margin))
        .figure("detectable_difference", detectable.clone())
        .figure("difference", Estimate::new(share))
        .figure("items_needed", needed)
}
