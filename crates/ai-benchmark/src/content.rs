//! The dimensions that rest on what the items say, and on their labels.

use std::collections::BTreeMap;

use ai_core::distribution::{chi_square_tail, normal_quantile};
use ai_core::means::Mean;
use ai_core::summary::{Pairs, mean};
use ai_core::{Confidence, Estimate};

use crate::{Benchmark, Dimension};

const CANARY: &str = "canary";

pub(crate) fn redundancy(
    benchmark: &Benchmark,
    copies: &[usize],
    conflicting: &[usize],
) -> Dimension {
    let share = copies.len() as f64 / benchmark.ids.len() as f64;
    Dimension::new(1.0 - share)
        .warn(!copies.is_empty(), format!("An earlier item is nearly repeated by {}.", benchmark.name_some(copies)), format!("Keep one item of each duplicate cluster, which removes {}.", copies.len()))
        .warn(!conflicting.is_empty(), format!("A duplicate has another gold for {}.", benchmark.name_some(conflicting)), "Read the duplicates whose golds differ: one gold is wrong, or a small difference matters.")
        .figure("duplicate_share", Estimate::new(share))
}

/// Each class with its count, the largest first.
fn tally<'a>(classes: &[&'a str]) -> Vec<(&'a str, f64)> {
    let mut counts = BTreeMap::new();
    classes
        .iter()
        .filter(|class| !class.is_empty())
        .for_each(|&class| *counts.entry(class).or_insert(0.0) += 1.0);
    let mut counts: Vec<(&str, f64)> = counts.into_iter().collect();
    counts.sort_by(|a, b| b.1.total_cmp(&a.1));
    counts
}

pub(crate) fn contamination_risk(
    benchmark: &Benchmark,
    golds: &[&str],
    leaked: &[usize],
) -> Dimension {
    let given = golds.iter().filter(|gold| !gold.is_empty()).count() as f64;
    let has_canary = benchmark.labels.iter().any(|(name, marks)| {
        name.eq_ignore_ascii_case(CANARY) && marks.iter().any(|mark| !mark.is_empty())
    }) || benchmark
        .texts
        .into_iter()
        .flatten()
        .any(|text| text.contains("CANARY") || text.contains("canary GUID"));
    let graded = Dimension::new(1.0 - leaked.len() as f64 / given)
        .warn(
            !leaked.is_empty(),
            format!("The answer is in the text of {}.", benchmark.name_some(leaked)),
            "Take the answers out of the items that show them.",
        )
        .warn(
            !has_canary,
            "There is no canary, so a leak into training data could not be traced.".into(),
            "Add a unique string under `labels.canary`.",
        )
        .figure("leaked_share", Estimate::new(leaked.len() as f64 / given));
    let is_letter = |gold: &&str| matches!(gold.trim_matches(['(', ')']).as_bytes(), [] | [b'A'..=b'J' | b'a'..=b'j']);
    if !golds.iter().all(is_letter) {
        return graded;
    }
    let counts = tally(golds);
    let options = counts.len().max(2) as f64;
    let chi2 = counts.iter().map(|(_, count)| count * count * options / given).sum::<f64>() - given;
    let (letter, share) = (counts[0].0, counts[0].1 / given);
    let lopsided = share > 1.25 / options && chi_square_tail(chi2, options - 1.0) < 0.01;
    graded
        .warn(
            lopsided,
            format!("Always answering `{letter}` scores {:.0}%.", 100.0 * share),
            "Shuffle the order of the options.",
        )
        .figure("top_position_share", Estimate::new(share))
}

pub(crate) fn label_balance(benchmark: &Benchmark) -> Dimension {
    let balance = |&(name, classes): &(&str, &[&str])| {
        let counts = tally(classes);
        let total: f64 = counts.iter().map(|(_, count)| count).sum();
        let entropy: f64 =
            counts.iter().map(|(_, count)| count / total * (total / count).ln()).sum();
        let (largest, count) = counts.first().filter(|_| !name.eq_ignore_ascii_case(CANARY))?;
        let warning =
            format!("In `{name}`, {:.0}% of the items are `{largest:.40}`.", 100.0 * count / total);
        Some((name.to_owned(), entropy / (counts.len().max(2) as f64).ln(), warning))
    };
    let labels: Vec<_> = benchmark.labels.iter().filter_map(balance).collect();
    if labels.is_empty() {
        return Dimension::skipped("there are no labels");
    }
    let score = mean(&labels.iter().map(|label| label.1).collect::<Vec<_>>());
    labels.into_iter().fold(Dimension::new(score), |graded, (name, balance, warning)| {
        graded
            .warn(
                balance < 0.7,
                warning,
                format!("Add items of the rarer kinds of `{name}`, or report each kind apart."),
            )
            .figure(&format!("balance_of_{name}"), Estimate::new(balance))
    })
}

pub(crate) fn judge_calibration(benchmark: &Benchmark, level: Confidence) -> Dimension {
    let (mut pairs, mut bias) = (Pairs::default(), Mean::default());
    for (&human, &judge) in
        benchmark.judged.iter().flat_map(|[human, judge]| human.iter().zip(*judge))
    {
        if !(human + judge).is_nan() {
            pairs.add(human, judge);
            bias.add(1.0, judge - human);
        }
    }
    let [human, judge] = pairs.variances();
    if pairs.count() < 3.0 || human == 0.0 {
        return Dimension::skipped(
            "it needs three items with a judge's score, and human labels that vary",
        );
    }
    let r = if judge == 0.0 { 0.0 } else { pairs.correlation() };
    let margin = normal_quantile(1.0 - level.tail()) / (pairs.count() - 3.0).sqrt();
    let concordance = 2.0 * r * (human * judge).sqrt() / (human + judge + bias.value().powi(2));
    Dimension::new(r)
        .warn(r < 0.7, format!("The judge correlates with people at only {r:.2}."), "Revise the judge's rubric, and check it against people again before using its scores.")
        .warn(r >= 0.7 && concordance < 0.7, format!("The judge orders items as people do, but on another scale: it is off by {:.2} on average.", bias.value()), "Rescale the judge to the human labels before reading its scores as levels.")
        .figure("correlation", Estimate::new(r).with_interval(((r.atanh() - margin).tanh(), (r.atanh() + margin).tanh()), "Fisher's z"))
        .figure("bias", bias.estimate(level))
        .figure("concordance", Estimate::new(concordance))
}
