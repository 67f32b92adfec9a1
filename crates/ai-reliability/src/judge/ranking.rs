//! Whether a judge orders the models as people do.

use ai_core::distribution::normal_p_value;
use ai_core::{Confidence, Estimate, control, holm};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::ModelByJudge;

/// Means that differ by this share of their size are equal but for rounding.
const ROUNDING: f64 = 1e-12;

/// The judge's order of the models beside the people's, on the cases that both scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RankAgreement {
    /// Kendall's tau-b between the two sets of means.
    pub kendall_tau: Estimate,
    /// Whether the judge's best model is the people's.
    pub same_best: bool,
    /// The pairs of models that people clearly tell apart, after Holm's correction.
    pub clear_pairs: usize,
}

/// One model's means on the cases that both sides scored.
struct Means<'a> {
    model: &'a str,
    human: f64,
    human_se: f64,
    judge: f64,
}

/// Two models, the people's choice first.
struct Pair<'a> {
    models: [&'a str; 2],
    judge_agrees: bool,
}

/// 1 if `a` is greater, -1 if `b` is, and 0 for a tie.
fn direction(a: f64, b: f64) -> f64 {
    if (a - b).abs() <= ROUNDING * (a.abs() + b.abs()) { 0.0 } else { (a - b).signum() }
}

/// Also gives the clear pairs that the judge does not put in the same order. `None` unless two
/// models have labelled cases.
pub(super) fn agreement(
    models: &IndexMap<String, ModelByJudge>,
    confidence: Confidence,
) -> Option<(RankAgreement, Vec<[String; 2]>)> {
    let mut known = Vec::new();
    for (model, found) in models {
        if let (Some(human), Some(bias)) = (found.human_mean.value, found.bias.value) {
            let human_se = found.human_mean.se.unwrap_or(f64::NAN);
            known.push(Means { model, human, human_se, judge: human + bias });
        }
    }
    if known.len() < 2 {
        return None;
    }
    let (mut concordance, mut untied_by_people, mut untied_by_judge) = (0.0, 0.0, 0.0);
    let (mut pairs, mut p) = (Vec::new(), Vec::new());
    for (index, a) in known.iter().enumerate() {
        control::checkpoint();
        for b in &known[..index] {
            let (human, judge) = (direction(a.human, b.human), direction(a.judge, b.judge));
            concordance += human * judge;
            untied_by_people += human * human;
            untied_by_judge += judge * judge;
            let models = if human > 0.0 { [a.model, b.model] } else { [b.model, a.model] };
            pairs.push(Pair { models, judge_agrees: human == judge });
            p.push(normal_p_value((a.human - b.human) / a.human_se.hypot(b.human_se)));
        }
    }
    let (mut clear_pairs, mut reversed) = (0, Vec::new());
    for (pair, p) in pairs.iter().zip(holm(&p)) {
        if p < 2.0 * confidence.tail() {
            clear_pairs += 1;
            if !pair.judge_agrees {
                reversed.push(pair.models.map(str::to_owned));
            }
        }
    }
    let best = known.iter().max_by(|a, b| a.human.total_cmp(&b.human))?;
    let same_best = known.iter().all(|other| {
        direction(best.human, other.human) == 0.0 || direction(best.judge, other.judge) > 0.0
    });
    let kendall_tau = Estimate::or_undefined(
        concordance / f64::sqrt(untied_by_people * untied_by_judge),
        "one side gives every model the same mean",
    );
    Some((RankAgreement { kendall_tau, same_best, clear_pairs }, reversed))
}
