//! Whether a judge can take a person's place.

use std::collections::BTreeMap;

use ai_core::distribution::t_p_value;
use ai_core::means::Mean;
use ai_core::{Confidence, Estimate, control};
use serde::{Deserialize, Serialize};

use super::panel::{Label, Labels, Panel, Scored};

/// The fewest cases on which a judge can be set against one person.
const FEWEST_CASES: usize = 30;
/// Distances this close, in standard units, are equal.
const TIE: f64 = 1e-12;

/// The alternative annotator test of Calderon, Reichart and Dror (2025). Each person is left out
/// in turn, and the judge competes with them at matching the others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AltTest {
    /// Whether it wins against at least half of the people.
    pub passed: bool,
    /// The people who share enough cases to be tested.
    pub humans: usize,
    /// The share of them that it wins against, after Benjamini and Yekutieli's correction.
    pub winning_rate: f64,
    /// The share of cases on which it matches the others at least as well as the person does.
    pub advantage: f64,
    /// The one-sided p-value against each of those people, before the correction.
    pub p: Vec<f64>,
}

/// The judge against the one answer that, given every time, comes closest to the people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ConstantBaseline {
    /// Whether the judge is clearly closer.
    pub beaten: bool,
    /// That answer.
    pub answer: f64,
    /// The share of its error that the judge removes: 1 is perfect, and 0 is no better. Errors are
    /// squared differences or, for unordered labels, mismatches.
    pub gain: Estimate,
}

/// The chance of a mean this far above `null` if it is no more than that.
fn p_above(mean: &Mean, null: f64) -> f64 {
    let excess = mean.value() - null;
    let tail = if mean.se() > 0.0 {
        t_p_value(excess / mean.se(), mean.effective_units() - 1.0) / 2.0
    } else {
        0.5f64.powf(mean.units())
    };
    if excess > TIE { tail } else { 1.0 - tail }
}

/// `None` unless some person shares enough cases with the judge and another person.
pub(super) fn alt_test(
    panel: &Panel,
    labels: &Labels,
    shared: &[Scored],
    confidence: Confidence,
) -> Option<AltTest> {
    // For each person: the cluster, and whether the judge was closer, as close or further.
    let mut contests: BTreeMap<u32, Vec<(u32, f64)>> = BTreeMap::new();
    for case in shared.iter().filter(|case| case.humans.len() > 1) {
        control::checkpoint();
        let of_judge = labels.loss(case.code, case.humans) * case.humans.len() as f64;
        for &Label { rater: human, code: own } in case.humans {
            let lead = labels.loss(own, case.humans) * case.humans.len() as f64
                - (of_judge - labels.distance(case.code, own));
            contests
                .entry(human)
                .or_default()
                .push((case.cluster, if lead.abs() <= TIE { 0.0 } else { lead.signum() }));
        }
    }
    let tested: Vec<_> = contests
        .values()
        .filter(|cases| cases.len() >= FEWEST_CASES && cases[0].0 != cases[cases.len() - 1].0)
        .collect();
    let p: Vec<f64> = tested
        .iter()
        .map(|cases| p_above(&Mean::of_runs(cases.iter().copied()), -panel.epsilon))
        .collect();
    if p.is_empty() {
        return None;
    }
    let (humans, wins) = (p.len() as f64, discoveries(&p, 2.0 * confidence.tail()) as f64);
    let not_worse = |cases: &&Vec<(u32, f64)>| {
        cases.iter().filter(|case| case.1 >= 0.0).count() as f64 / cases.len() as f64
    };
    Some(AltTest {
        passed: 2.0 * wins >= humans,
        humans: p.len(),
        winning_rate: wins / humans,
        advantage: tested.iter().map(not_worse).sum::<f64>() / humans,
        p,
    })
}

/// How many of `p` are significant at this false discovery `rate`, by Benjamini and Yekutieli.
fn discoveries(p: &[f64], rate: f64) -> usize {
    let mut sorted = p.to_vec();
    sorted.sort_by(f64::total_cmp);
    let harmonic: f64 = (1..=p.len()).map(|rank| 1.0 / rank as f64).sum();
    let step = rate / p.len() as f64 / harmonic;
    (1..=p.len()).rfind(|&rank| sorted[rank - 1] <= step * rank as f64).unwrap_or(0)
}

/// Why [`alt_test`] gave nothing.
pub(super) fn what_is_missing(labels: &Labels, shared: &[Scored]) -> String {
    let people = labels.is_human.iter().filter(|&&is_human| is_human).count();
    let with_two = shared.iter().filter(|case| case.humans.len() > 1).count();
    if people == 1 {
        format!("it needs a second person's scores on {FEWEST_CASES} of the same cases")
    } else if with_two < FEWEST_CASES {
        format!(
            "it needs {FEWEST_CASES} cases that the judge and two people all scored, \
             and there are {with_two}"
        )
    } else {
        format!(
            "it needs a person who shares {FEWEST_CASES} cases, in several clusters, \
             with the judge and another person"
        )
    }
}

pub(super) fn constant_baseline(
    panel: &Panel,
    labels: &Labels,
    shared: &[Scored],
    confidence: Confidence,
) -> Option<ConstantBaseline> {
    let mut weights = vec![0.0; labels.values.len()];
    for case in shared {
        for label in case.humans {
            weights[label.code as usize] += 1.0 / case.humans.len() as f64;
        }
    }
    let centre =
        weights.iter().zip(&labels.values).map(|(weight, value)| weight * value).sum::<f64>()
            / shared.len() as f64;
    let cost = |&code: &u32| {
        if labels.has_distances {
            (labels.value(code) - centre).abs()
        } else {
            -weights[code as usize]
        }
    };
    let best = (0..weights.len() as u32)
        .filter(|&code| weights[code as usize] > 0.0)
        .min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
    let of_constant =
        shared.iter().map(|case| labels.loss(best, case.humans)).sum::<f64>() / shared.len() as f64;
    let saved =
        |case: &Scored| labels.loss(best, case.humans) - labels.loss(case.code, case.humans);
    let saving = Mean::of_runs(shared.iter().map(|case| (case.cluster, saved(case))));
    let gain = saving.value() / of_constant;
    // The delta method, since the constant's own error is estimated too.
    let influence = |case: &Scored| {
        (case.cluster, gain + (saved(case) - gain * labels.loss(best, case.humans)) / of_constant)
    };
    Some(ConstantBaseline {
        beaten: p_above(&saving, 0.0) < 2.0 * confidence.tail(),
        answer: panel.ratings.values[best as usize],
        gain: Mean::of_runs(shared.iter().map(influence))
            .estimate(confidence)
            .within(f64::MIN, 1.0)
            .or_reason("the people always give that answer"),
    })
}
