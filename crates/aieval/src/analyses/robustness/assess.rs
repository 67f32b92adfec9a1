use ai_core::Caveat;
use ai_report::Module;
use ai_report::format::{estimate, percent, quantity, value};
use ai_robust::{Perturbation, PromptSensitivity};

use super::Robustness;
use crate::Verdict;
use crate::outcome::{Assess, Judgement, ModuleEvidence};
use crate::present::Words;
use crate::present::words::{brief, named};

const CHECK: &str = "Robustness";
/// On a scale where 1 is no change at all, outputs hold from the first, and give way below the second.
const HOLDS: f64 = 0.8;
const GIVES_WAY: f64 = 0.6;
/// With fewer paired cases, outputs are not said to hold.
const FEWEST_CASES: usize = 10;
const CASES_TO_NAME: usize = 3;

impl Assess for Robustness {
    fn assess(&self, _: &Words) -> Judgement {
        let stress = self.worst_first().first().map(|(name, worst)| self.under_stress(name, worst));
        let wording = self.prompt_sensitivity.as_ref().map(under_paraphrase);
        Judgement::combined(stress.into_iter().chain(wording).collect())
            .unwrap_or_else(|| Judgement::new(Verdict::Info, "Nothing was varied."))
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn module(&self) -> Option<ModuleEvidence> {
        let flips = self.perturbations.values().filter_map(|found| found.flip_rate.value);
        let (score, derived_from) = match (self.deciding_index(), flips.reduce(f64::max)) {
            (Some(index), _) => (index, "the stress test's index"),
            (None, Some(flips)) => (1.0 - flips, "1 - highest flip rate"),
            (None, None) => {
                (steadiness(self.prompt_sensitivity.as_ref()?)?, "1 / (1 + sensitivity ratio)")
            }
        };
        Some(ModuleEvidence { module: Module::Robustness, score, derived_from })
    }
}

fn verdict_of(score: f64) -> Verdict {
    match score {
        _ if score >= HOLDS => Verdict::Good,
        _ if score >= GIVES_WAY => Verdict::Caution,
        _ => Verdict::Poor,
    }
}

/// The share of variance that is between cases, and not between wordings.
fn steadiness(sensitivity: &PromptSensitivity) -> Option<f64> {
    Some(1.0 / (1.0 + sensitivity.ratio.value?))
}

fn under_paraphrase(sensitivity: &PromptSensitivity) -> Judgement {
    let verdict = steadiness(sensitivity).map_or(Verdict::Caution, verdict_of);
    let lead = if verdict == Verdict::Good { "Wording matters little" } else { "Wording matters" };
    let ratio = estimate(&sensitivity.ratio, brief);
    let judgement = Judgement::new(
        verdict,
        format!("{lead}: its variance over that between cases is {ratio}."),
    )
    .headed(CHECK, format!("sensitivity ratio {ratio}"));
    if verdict == Verdict::Good {
        return judgement;
    }
    judgement.with_fix(
        "Average over several wordings; a result from one prompt is partly that prompt's.",
    )
}

/// Whether a perturbation does no more than a rerun of the baseline.
fn is_only_noise(found: &Perturbation) -> bool {
    found.noise.as_ref().is_some_and(|noise| {
        noise.excess_flip_rate.lower <= Some(0.0)
            && noise.mean_abs_change.upper >= found.mean_abs_change.lower
    })
}

impl Robustness {
    fn under_stress(&self, name: &str, worst: &Perturbation) -> Judgement {
        let holding = |flips: Option<f64>| flips.map(|flips| 1.0 - flips);
        let (seen, at_worst, figure, effect);
        if let Some(index) = self.deciding_index() {
            (seen, at_worst) = (Some(index), self.index.lower);
            figure = format!("index {}", estimate(&self.index, brief));
            effect = format!(
                "moves an output by {} on average",
                value(&worst.mean_abs_change, quantity)
            );
        } else {
            (seen, at_worst) = (holding(worst.flip_rate.value), holding(worst.flip_rate.upper));
            figure = format!("flip rate {}", estimate(&worst.flip_rate, percent));
            effect = format!("flips {} of the outputs", value(&worst.flip_rate, percent));
        }
        let [seen, at_worst] = [seen, at_worst].map(|score| verdict_of(score.unwrap_or(0.0)));
        let judged = |verdict, lead: &str| {
            Judgement::new(verdict, format!("{lead}: {figure}. The worst, `{name}`, {effect}."))
                .headed(CHECK, &figure)
        };
        if seen != Verdict::Good {
            return self.with_remedy(judged(seen, "Outputs change under perturbation"), name);
        }
        let is_gappy = self.caveats.iter().any(|caveat| caveat.code == "many_unpaired_cases");
        if is_gappy || at_worst == Verdict::Poor || worst.cases < FEWEST_CASES {
            return judged(
                Verdict::Caution,
                "Outputs seem to hold, but too few cases have both to tell",
            )
            .with_fix(
                "Run more cases under every perturbation, and score an empty output as a failure.",
            );
        }
        judged(Verdict::Good, "Outputs hold under perturbation")
    }

    fn with_remedy(&self, mut judgement: Judgement, worst: &str) -> Judgement {
        if self.perturbations.values().all(is_only_noise) {
            judgement.summary += " That is no more than rerunning the baseline gives.";
            return judgement.with_fix(
                "Make runs repeatable, or average more of them, before blaming the perturbations.",
            );
        }
        let mut fix = format!("Harden the system against `{worst}`.");
        if !self.brittle.is_empty() {
            let cases = named(self.brittle.iter().take(CASES_TO_NAME).map(|case| &case.case));
            fix += &format!(" Start with the most brittle cases: {cases}.");
        }
        judgement.with_fix(fix)
    }
}

#[cfg(test)]
mod tests {
    use ai_core::Estimate;

    use super::*;
    use crate::testing::{assessed, between};

    fn with(index: Estimate, alter: impl FnOnce(&mut Robustness)) -> Judgement {
        assessed("robustness", |found: &mut Robustness| {
            found.index = index;
            alter(found);
        })
    }

    #[test]
    fn the_index_is_judged_by_two_bars() {
        for (index, verdict) in [
            (0.8, Verdict::Good),
            (0.79, Verdict::Caution),
            (0.6, Verdict::Caution),
            (0.59, Verdict::Poor),
        ] {
            let judgement = with(between(index - 0.1, index, 0.9), |_| {});
            assert_eq!((judgement.verdict, judgement.advises("Harden")), (verdict, index < 0.8));
        }
    }

    #[test]
    fn with_a_tolerance_the_flips_decide() {
        let verdict = |flips| {
            let judgement = with(Estimate::new(0.1), |found| {
                (found.tolerance, found.perturbations[0].flip_rate) = (0.5, flips);
            });
            judgement.verdict
        };
        assert_eq!(verdict(between(0.1, 0.15, 0.2)), Verdict::Good);
        assert_eq!(verdict(between(0.4, 0.45, 0.5)), Verdict::Poor);
    }

    #[test]
    fn outputs_are_not_said_to_hold_on_thin_evidence() {
        let sure = || between(0.85, 0.9, 0.95);
        let thin = [
            with(between(0.59, 0.9, 0.95), |_| {}),
            with(sure(), |found| found.perturbations[0].cases = 9),
            with(sure(), |found| found.caveats.push(Caveat::new("many_unpaired_cases", ""))),
        ];
        for judgement in thin {
            assert!(judgement.verdict == Verdict::Caution && judgement.advises("Run more cases"));
        }
    }

    #[test]
    fn a_change_that_reruns_give_too_is_not_blamed_on_the_perturbation() {
        let blames = |least_excess: f64| {
            let noise = serde_json::json!({
                "mean_abs_change": between(0.0, 5.0, 9.0),
                "flip_rate": between(0.2, 0.3, 0.4),
                "excess_flip_rate": between(least_excess, 0.1, 0.2),
            });
            let judgement = with(Estimate::new(0.5), |found| {
                found.perturbations[0].noise = serde_json::from_value(noise).ok();
            });
            assert_ne!(judgement.advises("Harden"), judgement.advises("Make runs repeatable"));
            judgement.advises("Harden")
        };
        assert!(blames(0.01) && !blames(0.0));
    }

    #[test]
    fn wording_is_judged_by_its_share_of_the_variance() {
        let rules = [
            (Estimate::new(0.25), Verdict::Good),
            (Estimate::new(0.26), Verdict::Caution),
            (Estimate::new(0.7), Verdict::Poor),
            (Estimate::undefined(""), Verdict::Caution),
        ];
        for (ratio, verdict) in rules {
            let judgement = assessed("wording", |found: &mut Robustness| {
                found.prompt_sensitivity.as_mut().unwrap().ratio = ratio;
            });
            assert_eq!(
                (judgement.verdict, judgement.fixes.is_empty()),
                (verdict, verdict == Verdict::Good)
            );
        }
    }
}
