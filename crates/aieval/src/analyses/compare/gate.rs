//! The assessment of a regression gate.

use ai_benchmark::Verdict::{Fail, Inconclusive, Pass};
use ai_benchmark::{Comparison, Regression};
use ai_report::format::{counted, estimate, percent};

use super::assess::CHECK;
use super::present::Style;
use crate::Verdict;
use crate::outcome::Judgement;
use crate::present::words::capitalised;

/// The first of the candidates with the worst verdict.
pub(super) fn worst_candidate(found: &Comparison) -> Option<(&String, &Regression)> {
    found.candidates.iter().rev().max_by_key(|(_, candidate)| candidate.verdict)
}

pub(super) fn name_of(verdict: ai_benchmark::Verdict) -> &'static str {
    match verdict {
        Pass => "pass",
        Inconclusive => "inconclusive",
        Fail => "fail",
    }
}

/// `None` unless the comparison is a gate.
pub(super) fn assess(found: &Comparison) -> Option<Judgement> {
    let ((name, worst), baseline, margin) =
        (worst_candidate(found)?, found.baseline.as_ref()?, found.margin?);
    let beyond = if margin > 0.0 { format!(" by more than {margin}") } else { String::new() };
    let (verdict, claim) = match worst.verdict {
        _ if worst.blocked_by_missing => {
            let share = percent(worst.missing);
            let claim = format!(
                "lacks {share} of its scores, which could hide a drop from `{baseline}`. On the rest"
            );
            (Verdict::Caution, claim)
        }
        Pass => (Verdict::Good, format!("is not worse than `{baseline}`{beyond}")),
        Inconclusive => {
            (Verdict::Caution, format!("may or may not be worse than `{baseline}`{beyond}"))
        }
        Fail => (Verdict::Poor, format!("is worse than `{baseline}`{beyond}")),
    };
    let (style, answer) = (Style::of(found), name_of(worst.verdict));
    let change = estimate(&worst.change, |change| style.signed(change));
    let summary = format!("{}. `{name}` {claim}: the change is {change}.", capitalised(answer));
    let judgement =
        Judgement::new(verdict, summary).headed(CHECK, format!("{answer}, change {change}"));
    Some(match worst.verdict {
        Pass => judgement,
        Inconclusive => judgement.with_fix(how_to_decide(found, margin)),
        Fail => judgement.with_fix(
            "Read the cases that got worse, and hold the change back until they are explained.",
        ),
    })
}

fn how_to_decide(found: &Comparison, margin: f64) -> String {
    let Some(needed) =
        found.candidates.values().find_map(|candidate| candidate.cases_needed.as_ref())
    else {
        return "Score what is missing. If the gaps have nothing to do with the change, pass --missing ignore.".into();
    };
    let allow = if margin == 0.0 {
        "say how large a drop is acceptable, as in --margin 0.01"
    } else {
        "widen --margin"
    };
    match needed.value {
        Some(cases) => {
            format!("Run about {} to decide it, or {allow}.", counted(cases as usize, "case"))
        }
        None => format!(
            "{}. You can also {allow}.",
            capitalised(needed.undefined.as_deref().unwrap_or_default())
        ),
    }
}

#[cfg(test)]
mod tests {
    use ai_core::Estimate;

    use super::*;
    use crate::testing::assessed;

    /// Every candidate passes, but for what is done to the last.
    fn with(margin: f64, alter: impl FnOnce(&mut Regression)) -> Judgement {
        assessed("gate", |found: &mut Comparison| {
            found.margin = Some(margin);
            for candidate in found.candidates.values_mut() {
                (candidate.verdict, candidate.cases_needed) = (Pass, None);
            }
            alter(found.candidates.last_mut().unwrap().1);
        })
    }

    #[test]
    fn the_worst_candidate_decides() {
        let rules = [
            (Pass, Verdict::Good, "Pass."),
            (Inconclusive, Verdict::Caution, "Inconclusive."),
            (Fail, Verdict::Poor, "Fail."),
        ];
        for (answer, verdict, opening) in rules {
            let judgement = with(0.01, |candidate| candidate.verdict = answer);
            assert!(
                judgement.summary.starts_with(opening)
                    && judgement.summary.contains("by more than 0.01")
            );
            assert_eq!((judgement.verdict, judgement.fixes.is_empty()), (verdict, answer == Pass));
        }
    }

    #[test]
    fn missing_scores_are_named_as_what_blocks_a_pass() {
        let judgement = with(0.0, |candidate| {
            (candidate.verdict, candidate.blocked_by_missing, candidate.missing) =
                (Inconclusive, true, 0.2);
        });
        assert!(judgement.summary.contains("lacks 20") && judgement.advises("--missing ignore"));
    }

    #[test]
    fn an_open_gate_says_what_would_decide_it() {
        let open = |margin, needed| {
            with(margin, |candidate| {
                (candidate.verdict, candidate.cases_needed) = (Inconclusive, Some(needed))
            })
        };
        assert!(
            open(0.0, Estimate::new(900.0))
                .advises("Run about 900 cases to decide it, or say how large")
        );
        assert!(
            open(0.01, Estimate::undefined("add prompts"))
                .advises("Add prompts. You can also widen --margin")
        );
    }
}
