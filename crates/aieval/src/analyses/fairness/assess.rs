use ai_core::{Caveat, Estimate};
use ai_report::Module;
use ai_report::format::{percent, quantity, value};

use super::Disparity;
use super::rates::Rate;
use crate::Verdict;
use crate::outcome::{Assess, Judgement, ModuleEvidence};
use crate::present::Words;
use crate::present::words::brief;

const CHECK: &str = "Disparity between groups";
/// A gap in a rate that matters in practice.
const NOTABLE: f64 = 0.1;
/// One that is surely below this does not, even if it is real.
const NEGLIGIBLE: f64 = 0.05;
/// The least ratio of two rates that is usually accepted.
const FOUR_FIFTHS: f64 = 0.8;

/// A group and its rate.
type End<'a> = (&'a String, &'a Estimate);

impl Assess for Disparity {
    fn assess(&self, words: &Words) -> Judgement {
        // Outcomes are judged only when there are no decisions to judge.
        let mut judged = self.measured();
        if judged.len() > 1 {
            judged.retain(|&rate| rate != Rate::Outcome);
        }
        let is_real =
            |&rate: &Rate| self.gap(rate).p_adjusted.is_some_and(|p| words.is_significant(p));
        let least = |rate: Rate| self.gap(rate).size.lower.unwrap_or(0.0);
        if let Some(worst) =
            judged.iter().copied().filter(is_real).max_by(|&a, &b| least(a).total_cmp(&least(b)))
        {
            return self.finding(worst, words);
        }
        let could_matter = |&rate: &Rate| {
            self.is_a_share(rate) && self.gap(rate).size.upper.is_none_or(|upper| upper > NOTABLE)
        };
        if judged.iter().any(could_matter) {
            let summary = "No gap between groups is beyond chance, but there is too little data to rule one out.";
            return Judgement::new(Verdict::Caution, summary)
                .headed(CHECK, "too little data")
                .with_fix("Collect more rows for the smallest groups.");
        }
        Judgement::new(Verdict::Good, "No gap between groups is beyond chance.")
            .headed(CHECK, "no gap beyond chance")
    }

    fn caveats(&self) -> &[Caveat] {
        &self.fairness.caveats
    }

    fn module(&self) -> Option<ModuleEvidence> {
        // Tiny groups raise the gap that chance gives, and must not excuse one that is proven.
        let beyond_chance = |rate: Rate| {
            let gap = self.gap(rate);
            Some((gap.size.value? - gap.by_chance?).max(gap.size.lower.unwrap_or(0.0)))
        };
        let (gap, derived_from) =
            match Rate::OF_DECISIONS.into_iter().filter_map(beyond_chance).reduce(f64::max) {
                Some(gap) => (gap, "1 - largest gap in decisions beyond chance"),
                None if self.fairness.binary => {
                    (beyond_chance(Rate::Outcome)?, "1 - gap in outcomes beyond chance")
                }
                None => return None,
            };
        Some(ModuleEvidence { module: Module::Fairness, score: 1.0 - gap, derived_from })
    }
}

impl Disparity {
    /// The groups that are surely highest and lowest, which a tiny group is not by luck alone.
    fn ends(&self, rate: Rate) -> Option<(End<'_>, End<'_>)> {
        let all = self.fairness.groups.iter().map(|(name, group)| (name, rate.of(group)));
        let defined = all.filter(|(_, rate)| rate.value.is_some());
        let least = |end: &End| end.1.lower.unwrap_or(f64::MIN);
        let most = |end: &End| end.1.upper.unwrap_or(f64::MAX);
        let high = defined.clone().max_by(|a, b| least(a).total_cmp(&least(b)))?;
        let low =
            defined.filter(|end| end.0 != high.0).min_by(|a, b| most(a).total_cmp(&most(b)))?;
        Some((high, low))
    }

    /// The judgement of a gap that is beyond chance.
    fn finding(&self, rate: Rate, words: &Words) -> Judgement {
        let (name, is_a_share, ends) = (rate.name(), self.is_a_share(rate), self.ends(rate));
        let if_too_low = |low: Option<f64>, high: Option<f64>| {
            Some(low? / high?).filter(|&ratio| is_a_share && ratio < FOUR_FIFTHS)
        };
        let low_ratio = ends.and_then(|(high, low)| if_too_low(low.1.value, high.1.value));
        let is_surely_low =
            ends.is_some_and(|(high, low)| if_too_low(low.1.upper, high.1.lower).is_some());
        let size = &self.gap(rate).size;
        let verdict = if !is_a_share {
            Verdict::Caution
        } else if size.lower >= Some(NOTABLE) || (rate == Rate::Selection && is_surely_low) {
            Verdict::Poor
        } else if low_ratio.is_none() && size.upper.is_some_and(|upper| upper < NEGLIGIBLE) {
            Verdict::Good
        } else {
            Verdict::Caution
        };

        let style = if is_a_share { percent } else { quantity };
        let end = |(name, rate): End| format!("{} for `{name}`", value(rate, style));
        let between =
            ends.map(|(high, low)| format!(": {} and {}", end(high), end(low))).unwrap_or_default();
        let mut summary =
            format!("The {name} differs between groups{between} ({}).", self.test(rate, words));
        if let (Some(ratio), Rate::Selection) = (low_ratio, rate) {
            summary +=
                &format!(" Their ratio is {}, below the usual bar of four fifths.", brief(ratio));
        }
        let judgement = Judgement::new(verdict, summary).headed(CHECK, format!("{name} differs"));
        if verdict == Verdict::Good {
            return judgement;
        }
        judgement.with_fix(format!(
            "Find out why the {name} differs: read cases from the groups at each end. A disparity is not \
             proof of bias."
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assessed, between, sample};

    /// Only the rate of positive decisions is measured: these rates, each within 0.005, and this gap.
    fn selecting(found: &mut Disparity, rates: [f64; 2], gap: Estimate, p: f64) {
        let all = &mut found.fairness;
        for other in [&mut all.outcome_gap, &mut all.tpr_gap, &mut all.fpr_gap] {
            other.size = Estimate::undefined("");
        }
        (all.selection_gap.size, all.selection_gap.p_adjusted) = (gap, Some(p));
        for (group, rate) in all.groups.values_mut().zip(rates) {
            group.selection = between(rate - 0.005, rate, rate + 0.005);
        }
    }

    fn with(rates: [f64; 2], gap: Estimate, p: f64) -> Judgement {
        assessed("fairness", |found| selecting(found, rates, gap, p))
    }

    #[test]
    fn finding_no_gap_is_good_only_if_a_notable_one_is_ruled_out() {
        assert_eq!(with([0.5, 0.52], between(0.0, 0.02, 0.1), 0.06).verdict, Verdict::Good);
        let judgement = with([0.5, 0.52], between(0.0, 0.02, 0.11), 0.06);
        assert!(judgement.verdict == Verdict::Caution && judgement.advises("Collect more rows"));
    }

    #[test]
    fn a_real_gap_is_judged_by_its_interval() {
        let verdict = |gap| with([0.8, 0.84], gap, 0.01).verdict;
        assert_eq!(verdict(between(0.01, 0.04, 0.049)), Verdict::Good);
        assert_eq!(verdict(between(0.01, 0.04, 0.05)), Verdict::Caution);
        assert_eq!(verdict(between(0.1, 0.12, 0.14)), Verdict::Poor);
    }

    #[test]
    fn selection_surely_under_four_fifths_is_poor_however_small_the_gap() {
        let judgement = with([0.02, 0.05], between(0.02, 0.03, 0.04), 0.01);
        assert_eq!(judgement.verdict, Verdict::Poor);
        assert!(
            judgement.summary.contains("Their ratio is 0.40") && judgement.advises("Find out why")
        );
        assert_eq!(
            with([0.039, 0.05], between(0.001, 0.011, 0.02), 0.01).verdict,
            Verdict::Caution
        );
    }

    #[test]
    fn outcomes_are_judged_only_without_decisions_and_numbers_are_never_poor() {
        let verdict = |has_decisions: bool, binary: bool| {
            let judgement = assessed("fairness", |found: &mut Disparity| {
                let selection =
                    if has_decisions { between(0.0, 0.01, 0.02) } else { Estimate::undefined("") };
                selecting(found, [0.5, 0.51], selection, 0.9);
                let gap = &mut found.fairness.outcome_gap;
                (gap.size, gap.p_adjusted) = (between(0.3, 0.4, 0.5), Some(0.001));
                found.fairness.binary = binary;
            });
            judgement.verdict
        };
        assert_eq!(verdict(true, true), Verdict::Good);
        assert_eq!(verdict(false, true), Verdict::Poor);
        assert_eq!(verdict(false, false), Verdict::Caution);
    }

    #[test]
    fn chance_never_excuses_a_proven_gap_in_the_dashboard() {
        let score = |by_chance: f64| {
            let mut found = sample("fairness");
            selecting(&mut found, [0.5, 0.75], between(0.125, 0.25, 0.5), 0.01);
            found.fairness.selection_gap.by_chance = Some(by_chance);
            found.module().unwrap().score
        };
        assert_eq!((score(0.0625), score(0.25)), (0.8125, 0.875));
    }
}
