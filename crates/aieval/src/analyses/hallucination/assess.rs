use ai_core::{Caveat, Estimate};
use ai_report::Module;
use ai_report::format::{counted, estimate, percent};

use super::Hallucination;
use crate::Verdict;
use crate::outcome::{Assess, Judgement, ModuleEvidence};
use crate::present::Words;
use crate::present::words::brief;

const CHECK: &str = "Hallucination";
/// A share that is made up is good if it is under the first, and surely under the second.
const RARE: f64 = 0.05;
const SURELY_UNDER: f64 = 0.1;
/// It is poor from this.
const COMMON: f64 = 0.2;

impl Assess for Hallucination {
    fn assess(&self, _: &Words) -> Judgement {
        let parts = [self.of_claims(), self.of_citations(), self.of_overlap()];
        Judgement::combined(parts.into_iter().flatten().collect())
            .unwrap_or_else(|| Judgement::new(Verdict::Info, "Nothing is cited."))
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn module(&self) -> Option<ModuleEvidence> {
        let (score, derived_from) = match self.rate.value {
            Some(rate) => (1.0 - rate, "1 - share unsupported"),
            None => (self.citations.as_ref()?.exists_rate.value?, "share of citations that exist"),
        };
        Some(ModuleEvidence { module: Module::Hallucination, score, derived_from })
    }
}

fn verdict_of(share: &Estimate) -> Verdict {
    match (share.value, share.upper) {
        (Some(value), _) if value >= COMMON => Verdict::Poor,
        (Some(value), Some(upper)) if value < RARE && upper < SURELY_UNDER => Verdict::Good,
        _ => Verdict::Caution,
    }
}

impl Hallucination {
    fn of_claims(&self) -> Option<Judgement> {
        let (share, rate) = (self.rate.value?, estimate(&self.rate, percent));
        let summary =
            format!("{rate} of {} say that the claim is unsupported.", counted(self.n, "verdict"));
        let judgement = Judgement::new(verdict_of(&self.rate), summary)
            .headed(CHECK, format!("{rate} unsupported"));
        if judgement.verdict == Verdict::Good {
            return Some(judgement);
        }
        if share < RARE {
            return Some(judgement.with_fix("Judge more claims to narrow the interval."));
        }
        let start = self.worst_first().first().map(|(name, _)| format!(", starting with `{name}`"));
        let start = start.unwrap_or_default();
        Some(judgement.with_fix(format!(
            "Check claims against their sources before they reach users{start}."
        )))
    }

    fn of_citations(&self) -> Option<Judgement> {
        let citations = self.citations.as_ref().filter(|citations| citations.n > 0)?;
        let invented = citations.exists_rate.negated().rescaled(1.0, 1.0);
        let share = estimate(&invented, percent);
        let summary =
            format!("{share} of {} are of no known source.", counted(citations.n, "citation"));
        let judgement = Judgement::new(verdict_of(&invented), summary)
            .headed(CHECK, format!("{share} invented"));
        if citations.invented.is_empty() {
            return Some(judgement);
        }
        Some(judgement.with_fix(
            "Look up the unknown citations, and let the system cite only what it has retrieved.",
        ))
    }

    fn of_overlap(&self) -> Option<Judgement> {
        let mean = estimate(&self.lexical_overlap.as_ref()?.mean, brief);
        let summary = format!(
            "Claims share {mean} of their words with their passages. That is no fact check: a claim and its \
             denial share nearly all."
        );
        Some(Judgement::new(Verdict::Info, summary).headed(CHECK, format!("word overlap {mean}")))
    }
}

#[cfg(test)]
mod tests {
    use super::super::Overlap;
    use super::*;
    use crate::testing::{assessed, between};

    fn with(rate: Estimate, alter: impl FnOnce(&mut Hallucination)) -> Judgement {
        assessed("hallucination", |found: &mut Hallucination| {
            found.rate = rate;
            alter(found);
        })
    }

    #[test]
    fn the_rate_is_good_if_it_is_surely_low_and_poor_from_a_fifth() {
        let rules = [
            (between(0.0, 0.049, 0.099), Verdict::Good, None),
            (between(0.0, 0.049, 0.1), Verdict::Caution, Some("Judge more claims")),
            (between(0.0, 0.05, 0.06), Verdict::Caution, Some("starting with")),
            (between(0.1, 0.2, 0.3), Verdict::Poor, Some("starting with")),
        ];
        for (rate, verdict, advice) in rules {
            let judgement = with(rate, |_| {});
            assert_eq!(judgement.verdict, verdict);
            assert!(advice.map_or(judgement.fixes.is_empty(), |advice| judgement.advises(advice)));
        }
    }

    #[test]
    fn invented_citations_are_judged_alike_and_lead_if_they_are_worse() {
        let citations = serde_json::json!({
            "n": 40,
            "exists_rate": between(0.6, 0.75, 0.85),
            "invented": [{ "citation": "10.1/x", "times": 10 }],
        });
        let judgement = with(between(0.0, 0.01, 0.02), |found| {
            found.citations = serde_json::from_value(citations).ok()
        });
        assert_eq!(judgement.verdict, Verdict::Poor);
        assert!(
            judgement.summary.starts_with("25% (15% to 40%) of 40 citations")
                && judgement.advises("Look up")
        );
    }

    #[test]
    fn overlap_of_words_is_only_a_fact() {
        let overlap = Overlap { n: 9, mean: Estimate::new(0.99) };
        let judgement =
            with(Estimate::undefined(""), |found| found.lexical_overlap = Some(overlap));
        assert!(judgement.verdict == Verdict::Info && judgement.summary.contains("no fact check"));
    }
}
