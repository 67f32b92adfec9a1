//! A gate with three answers.

use std::ops::RangeInclusive;

use ai_core::{Confidence, Estimate, control};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::contrast::Contrast;
use super::grid::{Cell, Grid, case_means};
use super::spread::ROUNDING;
use super::trials::{Gate, Trials};
use crate::Error;

/// Beside a baseline that never passes 1, a top score in this range looks like a percentage.
const PERCENTAGES: RangeInclusive<f64> = 10.0..=100.0;
/// The most cases listed in each direction.
const MOST_FLIPS: usize = 1000;

/// Whether a change is safe, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The whole interval shows that it is not worse by more than the margin.
    Pass,
    /// The interval holds the margin.
    Inconclusive,
    /// The whole interval shows that it is.
    Fail,
}

/// One model against the baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Regression {
    /// The answer for this model.
    pub verdict: Verdict,
    /// Its mean less the baseline's. The intervals of all candidates hold together.
    pub change: Estimate,
    /// The cases that both have.
    pub cases: usize,
    /// The share of the baseline's cases, or of its own attempts, that it has no score for.
    pub missing: f64,
    /// Whether only those stand in the way of a pass.
    pub blocked_by_missing: bool,
    /// The cases that would decide an inconclusive gate, if the change stays as it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cases_needed: Option<Estimate>,
    /// The number of cases on which it is worse.
    pub worse: usize,
    /// The number on which it is better.
    pub better: usize,
    /// Up to 1,000 of the first, the largest change first.
    pub worsened: Vec<Flip>,
    /// Up to 1,000 of the second.
    pub improved: Vec<Flip>,
}

/// A case whose score changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Flip {
    /// Its name.
    pub case: String,
    /// The baseline's score.
    pub before: f64,
    /// The candidate's.
    pub after: f64,
}

/// One case's means, in standard units.
struct Change {
    case: u32,
    before: f64,
    after: f64,
}

impl Change {
    fn amount(&self) -> f64 {
        self.after - self.before
    }
}

/// Refuses a gate that could not fail.
pub(super) fn check_scales(grid: &Grid, gate: Gate, sign: f64) -> Result<(), Error> {
    let Gate { baseline, margin } = gate;
    let top = |model: usize| {
        let values = grid.of_model(model).iter().map(|cell| cell.value);
        grid.scale.restore(values.fold(f64::MIN, f64::max))
    };
    if sign > 0.0
        && top(baseline) <= 1.0
        && let Some(model) = (0..grid.names.len()).find(|&model| PERCENTAGES.contains(&top(model)))
    {
        return Err(Error::Invalid(format!(
            "the scores of `{}` reach {} and the baseline's only {}; put them on one scale",
            grid.names[model],
            top(model),
            top(baseline)
        )));
    }
    let range = grid.score_range();
    if margin >= range && range > 0.0 {
        return Err(Error::Invalid(format!(
            "the margin is {margin} and the scores span only {range}, so the gate could not fail; \
             give it in their units, such as 0.01"
        )));
    }
    Ok(())
}

/// Each other model against the baseline, with intervals that hold together by Bonferroni's rule.
pub(super) fn candidates(
    trials: &Trials,
    grid: &Grid,
    contrasts: &[Contrast],
    gate: Gate,
    confidence: Confidence,
) -> IndexMap<String, Regression> {
    let confidence = confidence.shared_among(grid.names.len() - 1);
    let mut candidates = IndexMap::new();
    for contrast in contrasts {
        let contrast = if contrast.b == gate.baseline {
            contrast.clone()
        } else if contrast.a == gate.baseline {
            contrast.clone().reversed()
        } else {
            continue;
        };
        control::report("checking candidates against the baseline", candidates.len());
        let found = judge(trials, grid, &contrast, gate.margin, confidence);
        candidates.insert(grid.names[contrast.a].clone(), found);
    }
    candidates
}

/// `contrast` is the candidate less the baseline.
fn judge(
    trials: &Trials,
    grid: &Grid,
    contrast: &Contrast,
    margin: f64,
    confidence: Confidence,
) -> Regression {
    let (change, sign) = (contrast.difference(grid, confidence), trials.sign);
    let [after, before] = grid.shared(contrast.a, contrast.b);
    let mut changes: Vec<Change> = case_means(&before)
        .zip(case_means(&after))
        .map(|((case, before), (_, after))| Change { case, before, after })
        .collect();
    let cases = changes.len();
    let (missing, at_stake) = gaps(trials, grid, contrast, &before);
    let gains = change.interval().map(|(lower, upper)| [sign * lower, sign * upper]);
    let passes = |loss: f64, kept: f64| {
        gains.is_some_and(|gains| gains.iter().all(|&gain| kept * gain - loss >= -margin))
    };
    let blocked_by_missing =
        passes(0.0, 1.0) && !trials.forgives_gaps && !passes(at_stake, 1.0 - missing);
    let verdict = match gains {
        _ if passes(0.0, 1.0) && !blocked_by_missing => Verdict::Pass,
        Some(gains) if gains.iter().all(|&gain| gain < -margin) => Verdict::Fail,
        _ => Verdict::Inconclusive,
    };
    changes.sort_by(|a, b| b.amount().abs().total_cmp(&a.amount().abs()));
    let moved = |direction: f64| {
        changes.iter().filter(move |change| direction * change.amount() > ROUNDING)
    };
    let flip = |change: &Change| Flip {
        case: trials.case.label(grid.given_level(change.case)).into_owned(),
        before: grid.scale.restore(change.before),
        after: grid.scale.restore(change.after),
    };
    let cases_needed = (verdict == Verdict::Inconclusive && !blocked_by_missing).then(|| {
        let room = change.value.map_or(f64::NAN, |change| (sign * change + margin).abs());
        let now = if cases > 0 { cases as f64 } else { contrast.spread.units };
        let reason = match change.interval() {
            None => "there are too few shared cases to tell",
            _ if room < ROUNDING => "the change lies at the margin; allow a wider one",
            _ => "more cases alone cannot decide it; add prompts or judges",
        };
        let needed = contrast.cases_for(grid, confidence, room, now);
        Estimate::or_undefined(if needed <= now { now + 1.0 } else { needed }, reason)
    });
    Regression {
        verdict,
        change,
        cases,
        missing,
        blocked_by_missing,
        cases_needed,
        worse: moved(-sign).count(),
        better: moved(sign).count(),
        worsened: moved(-sign).take(MOST_FLIPS).map(flip).collect(),
        improved: moved(sign).take(MOST_FLIPS).map(flip).collect(),
    }
}

/// The share that the candidate lacks, and what its mean would lose if all of that were the worst.
fn gaps(trials: &Trials, grid: &Grid, contrast: &Contrast, shared: &[Cell]) -> (f64, f64) {
    let above_worst = |cells| {
        let (mut cases, mut total) = (0.0, 0.0);
        for (_, mean) in case_means(cells) {
            cases += 1.0;
            total = total + grid.range / 2.0 + trials.sign * mean;
        }
        (cases, total)
    };
    let ((all, total), (kept, kept_total)) =
        (above_worst(grid.of_model(contrast.b)), above_worst(shared));
    let absent = if kept > 0.0 {
        (1.0 - kept / all, (total - kept_total).max(0.0) / all)
    } else {
        (0.0, 0.0)
    };
    let span = grid.spans[contrast.a].clone();
    let scored = grid
        .runs
        .get(span.clone())
        .map_or(span.len() as f64, |runs| runs.iter().sum::<u32>().into());
    let failed = f64::from(grid.unscored[contrast.a]);
    let unscored = failed / (failed + scored);
    let (share, loss) =
        if unscored > absent.0 + ROUNDING { (unscored, unscored * total / all) } else { absent };
    (share, grid.scale.unit * loss)
}
