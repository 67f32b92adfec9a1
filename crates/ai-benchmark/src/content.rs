//! The dimensions that rest on what the items say, and on their labels.

use std::collections::BTreeMap;

use ai_core::distribution::{chi_square_tail, normal_quantile};
use ai_core::means::Mean;
use ai_core::summary::{Pairs, mean, with_fisher_interval};
use ai_core::{Confidence, Estimate};

use crate::dimension::ADEQUATE;
use crate::item::Flagged;
use crate::{Benchmark, Dimension};

const CANARY: &str = "canary";
/// An option is favoured if it is right this many times as often as by chance, at that p-value.
const FAVOURED_RATIO: f64 = 1.25;
const FAVOURED_P: f64 = 0.01;
/// Any two items lie on a line.
const FEWEST_JUDGED: f64 = 3.0;

pub(crate) fn redundancy(benchmark: &Benchmark, flagged: &Flagged) -> Dimension {
    let Flagged { duplicate: copies, conflicting_gold, .. } = flagged;
    let share = copies.len() as f64 / benchmark.ids.len() as f64;
    let mut graded = Dimension::new(1.0 - share);
    if !copies.is_empty() {
        graded.warn(
            format!("An earlier item is nearly repeated by {}.", benchmark.name_some(copies)),
            format!("Keep one item of each duplicate cluster, which removes {}.", copies.len()),
        );
    }
    if !conflicting_gold.is_empty() {
        graded.warn(
            format!("A duplicate has another gold for {}.", benchmark.name_some(conflicting_gold)),
            "Read the duplicates whose golds differ: one gold is wrong, or a small difference \
             matters.",
        );
    }
    graded.figure("duplicate_share", Estimate::new(share))
}

/// Each class with its count, the largest first.
fn tally<'a>(classes: &[&'a str]) -> Vec<(&'a str, f64)> {
    let mut counts = BTreeMap::new();
    for &class in classes {
        if !class.is_empty() {
            *counts.entry(class).or_insert(0.0) += 1.0;
        }
    }
    let mut counts: Vec<(&str, f64)> = counts.into_iter().collect();
    counts.sort_by(|a, b| b.1.total_cmp(&a.1));
    counts
}

fn has_canary(benchmark: &Benchmark) -> bool {
    let is_marked = |(name, marks): &(&str, &[&str])| {
        name.eq_ignore_ascii_case(CANARY) && marks.iter().any(|mark| !mark.is_empty())
    };
    let holds_one = |text: &&str| text.contains("CANARY") || text.contains("canary GUID");
    benchmark.labels.iter().any(is_marked)
        || benchmark.texts.unwrap_or_default().iter().any(holds_one)
}

/// Whether a gold is empty, or names an option as `B` and `(b)` do.
fn is_letter(gold: &str) -> bool {
    matches!(gold.trim_matches(['(', ')']).as_bytes(), [] | [b'A'..=b'J' | b'a'..=b'j'])
}

pub(crate) fn contamination_risk(
    benchmark: &Benchmark,
    golds: &[&str],
    leaked: &[usize],
) -> Dimension {
    let given = golds.iter().filter(|gold| !gold.is_empty()).count() as f64;
    let leaked_share = leaked.len() as f64 / given;
    let mut graded =
        Dimension::new(1.0 - leaked_share).figure("leaked_share", Estimate::new(leaked_share));
    if !leaked.is_empty() {
        graded.warn(
            format!("The answer is in the text of {}.", benchmark.name_some(leaked)),
            "Take the answers out of the items that show them.",
        );
    }
    if !has_canary(benchmark) {
        graded.warn(
            "There is no canary, so a leak into training data could not be traced.",
            "Add a unique string under `labels.canary`.",
        );
    }
    if !golds.iter().copied().all(is_letter) {
        return graded;
    }
    let counts = tally(golds);
    let options = counts.len().max(2) as f64;
    let chi2 = counts.iter().map(|(_, count)| count * count * options / given).sum::<f64>() - given;
    let (letter, share) = (counts[0].0, counts[0].1 / given);
    if share > FAVOURED_RATIO / options && chi_square_tail(chi2, options - 1.0) < FAVOURED_P {
        graded.warn(
            format!("Always answering `{letter}` scores {:.0}%.", 100.0 * share),
            "Shuffle the order of the options.",
        );
    }
    graded.figure("top_position_share", Estimate::new(share))
}

/// How evenly one label classes the items.
struct Balance<'a> {
    name: &'a str,
    /// The entropy, as a share of the most that so many classes allow.
    evenness: f64,
    largest_class: &'a str,
    largest_percent: f64,
}

impl<'a> Balance<'a> {
    fn of(&(name, classes): &(&'a str, &[&'a str])) -> Option<Self> {
        if name.eq_ignore_ascii_case(CANARY) {
            return None;
        }
        let counts = tally(classes);
        let &(largest_class, largest) = counts.first()?;
        let total: f64 = counts.iter().map(|(_, count)| count).sum();
        let entropy: f64 =
            counts.iter().map(|(_, count)| count / total * (total / count).ln()).sum();
        let evenness = entropy / (counts.len().max(2) as f64).ln();
        Some(Self { name, evenness, largest_class, largest_percent: 100.0 * largest / total })
    }
}

pub(crate) fn label_balance(benchmark: &Benchmark) -> Dimension {
    let labels: Vec<Balance> = benchmark.labels.iter().filter_map(Balance::of).collect();
    if labels.is_empty() {
        return Dimension::skipped("there are no labels");
    }
    let mut graded =
        Dimension::new(mean(&Vec::from_iter(labels.iter().map(|label| label.evenness))));
    for Balance { name, evenness, largest_class, largest_percent } in labels {
        if evenness < ADEQUATE {
            graded.warn(
                format!(
                    "In `{name}`, {largest_percent:.0}% of the items are `{largest_class:.40}`."
                ),
                format!("Add items of the rarer kinds of `{name}`, or report each kind apart."),
            );
        }
        graded = graded.figure(&format!("balance_of_{name}"), Estimate::new(evenness));
    }
    graded
}

pub(crate) fn judge_calibration(benchmark: &Benchmark, level: Confidence) -> Dimension {
    let (mut pairs, mut bias) = (Pairs::default(), Mean::default());
    let [people, judges] = benchmark.judged.unwrap_or_default();
    for (&human, &judge) in people.iter().zip(judges) {
        if !(human + judge).is_nan() {
            pairs.add(human, judge);
            bias.add(1.0, judge - human);
        }
    }
    let [human, judge] = pairs.variances();
    if pairs.count() < FEWEST_JUDGED || human == 0.0 {
        return Dimension::skipped(
            "it needs three items with a judge's score, and human labels that vary",
        );
    }
    let r = if judge == 0.0 { 0.0 } else { pairs.correlation() };
    let margin = normal_quantile(1.0 - level.tail()) / (pairs.count() - 3.0).sqrt();
    let concordance = 2.0 * r * (human * judge).sqrt() / (human + judge + bias.value().powi(2));
    let mut graded = Dimension::new(r);
    if r < ADEQUATE {
        graded.warn(
            format!("The judge correlates with people at only {r:.2}."),
            "Revise the judge's rubric, and check it against people again before using its scores.",
        );
    } else if concordance < ADEQUATE {
        graded.warn(
            format!(
                "The judge orders items as people do, but on another scale: it is off by {:.2} on \
                 average.",
                bias.value()
            ),
            "Rescale the judge to the human labels before reading its scores as levels.",
        );
    }
    graded
        .figure("correlation", with_fisher_interval(Estimate::new(r), margin))
        .figure("bias", bias.estimate(level))
        .figure("concordance", Estimate::new(concordance))
}
