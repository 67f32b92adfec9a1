use ai_core::Caveat;
use ai_gtheory::{Ceiling, Marginal, Projection};
use ai_report::format::{coefficient, count, counted, estimate, listed, percent, quantity};

use super::Plan;
use crate::Verdict;
use crate::analyses::gstudy::TENTATIVE;
use crate::outcome::{Assess, Fix, Judgement};
use crate::present::Words;
use crate::present::words::{brief, capitalised};

/// A plan rests on point estimates, so it is good news only if the interval stays this near the target.
const NEAR_THE_TARGET: f64 = 0.1;
/// A facet is called wasted if this share of the cost can go at almost no loss.
const WASTED_SHARE: f64 = 0.2;
/// Below this a coefficient has nothing to lose, so every cut would look free.
const LEAST_WORTH_KEEPING: f64 = 0.1;

impl Assess for Plan {
    fn assess(&self, words: &Words) -> Judgement {
        let mut judgement = self.answer(words);
        let verdict = judgement.verdict;
        let mut fixes = Vec::from_iter(self.allow_more(verdict, words));
        fixes.extend(self.reach_the_target(verdict, words));
        if fixes.is_empty() {
            fixes.extend(self.spend_the_budget(verdict, words));
        }
        // An audit keeps to one piece of advice, and leaves the next buy to `dstudy`.
        if !words.in_audit {
            fixes.extend(self.next_buy(words));
        }
        if !words.in_audit || fixes.is_empty() {
            fixes.extend(self.waste(words));
        }
        judgement.fixes = fixes;
        judgement
    }

    fn caveats(&self) -> &[Caveat] {
        &self.study.caveats
    }
}

impl Plan {
    fn outcome_of(&self, design: &Projection) -> String {
        let coefficient = self.study.coefficient;
        format!("{coefficient} {}", estimate(design.coefficients.get(coefficient), brief))
    }

    fn sizes(&self, design: &Projection, words: &Words) -> String {
        listed(design.sizes.iter().map(|(facet, &size)| {
            words.size(size as f64, facet, self.nested_in.get(facet).map_or(&[], Vec::as_slice))
        }))
    }

    fn described(&self, design: &Projection, words: &Words) -> String {
        format!("{}, for {}", self.sizes(design, words), self.outcome_of(design))
    }

    fn goal(&self) -> String {
        let study = &self.study;
        study.target.map(|target| format!("{} {target}", study.coefficient)).unwrap_or_default()
    }

    fn answer(&self, words: &Words) -> Judgement {
        let study = &self.study;
        if self.as_it_stands().value.is_none() {
            let summary = "There is nothing to plan for, since the scores do not vary.";
            return Judgement::new(Verdict::Caution, summary);
        }
        if study.current.sizes.is_empty() {
            let summary = "No facet of this design can be projected to another size.";
            return Judgement::new(Verdict::Caution, summary);
        }
        match (&study.ceiling, &study.best) {
            (Some(ceiling), _) => self.out_of_reach(ceiling, words),
            (None, Some(best)) => self.within_reach(best, words),
            (None, None) => self.projected(words),
        }
    }

    fn out_of_reach(&self, ceiling: &Ceiling, words: &Words) -> Judgement {
        let (study, goal) = (&self.study, self.goal());
        if let Some(best) = study.best.as_ref().filter(|_| ceiling.budget) {
            let best = self.described(best, words);
            let summary =
                format!("The budget is too small for {goal}. The best that it buys is {best}.");
            return Judgement::new(Verdict::Caution, summary);
        }
        let most = format!("the ceiling is {}", coefficient(ceiling.value));
        let obstacle = match &ceiling.facet {
            Some(facet) if ceiling.facet == self.held => {
                let (models, most) = (words.many(facet), brief(ceiling.value));
                let summary = format!(
                    "With the {models} held as they are, {} cannot pass {most}.",
                    study.coefficient
                );
                return Judgement::new(Verdict::Info, summary);
            }
            Some(facet) => format!("{most}, set by the number of {}", words.many(facet)),
            None if ceiling.value == 0.0 => {
                format!("{most}, since the {} show no real differences", words.many(&study.object))
            }
            None => format!("{most} at any feasible size"),
        };
        Judgement::new(Verdict::Poor, format!("{goal} is out of reach: {obstacle}."))
    }

    fn within_reach(&self, best: &Projection, words: &Words) -> Judgement {
        let (now, goal, design) = (self.as_it_stands(), self.goal(), self.described(best, words));
        let Some(target) = self.study.target else {
            return Judgement::new(
                Verdict::Info,
                format!("The best design within the budget is {design}."),
            );
        };
        if now.value < Some(target) {
            let summary = format!(
                "The data in hand falls short of {goal}. The cheapest complete design that reaches it \
                 is {design}."
            );
            return Judgement::new(Verdict::Caution, summary);
        }
        let summary = if best.sizes == self.study.current.sizes {
            format!("The current design is the cheapest that reaches {goal}: {design}.")
        } else {
            format!("The current design reaches {goal}. The cheapest that does is {design}.")
        };
        let is_sure = now.lower >= Some(target - NEAR_THE_TARGET);
        Judgement::new(if is_sure { Verdict::Good } else { Verdict::Info }, summary)
    }

    fn projected(&self, words: &Words) -> Judgement {
        let study = &self.study;
        let strength =
            |design: &Projection| design.coefficients.get(study.coefficient).value.unwrap_or(0.0);
        let top = study.projections.iter().rev().max_by(|a, b| strength(a).total_cmp(&strength(b)));
        let top = top.unwrap_or(&study.current);
        let lead = if study.projections.len() > 1 { "At best, with" } else { "With" };
        let summary =
            format!("{lead} {}, expect {}.", self.sizes(top, words), self.outcome_of(top));
        Judgement::new(Verdict::Info, summary)
    }

    fn allow_more(&self, urgency: Verdict, words: &Words) -> Option<Fix> {
        let facet = self.study.ceiling.as_ref()?.facet.as_ref()?;
        let (many, one) = (words.many(facet), words.one(&self.study.object));
        let text = format!("Allow more {many} for each {one}, or lower the target.");
        (self.held.as_ref() != Some(facet)).then(|| Fix::new(urgency, text))
    }

    fn reach_the_target(&self, verdict: Verdict, words: &Words) -> Option<Fix> {
        let (study, now) = (&self.study, self.as_it_stands().value);
        let (best, target) = study.best.as_ref().zip(study.target)?;
        if now >= Some(target) || study.ceiling.is_some() {
            return None;
        }
        let text = format!(
            "To measure {} dependably, use {}. That gives {}, at a cost of {} against {} now.",
            words.many(&study.object),
            self.sizes(best, words),
            self.outcome_of(best),
            self.price(best.cost),
            self.price(study.current.cost)
        );
        Some(Fix::new(if now < Some(TENTATIVE) { Verdict::Poor } else { verdict }, text))
    }

    fn spend_the_budget(&self, urgency: Verdict, words: &Words) -> Option<Fix> {
        self.study.budget?;
        let best = self.study.best.as_ref()?;
        let (sizes, cost) = (self.sizes(best, words), self.price(best.cost));
        Some(Fix::new(urgency, format!("Within the budget, use {sizes}, at a cost of {cost}.")))
    }

    /// With one facet there is nothing to choose.
    fn next_buy(&self, words: &Words) -> Option<Fix> {
        let study = &self.study;
        if study.marginals.len() < 2 {
            return None;
        }
        let buy =
            study.marginals.iter().find(|buy| buy.allowed && buy.gain > 0.0 && buy.cost > 0.0)?;
        let extra = if self.priced {
            self.price(buy.cost)
        } else {
            counted(buy.cost.round() as usize, "more score")
        };
        let text = format!(
            "From the current design, the best next buy is another {}: it adds {} to {} for {extra}.",
            words.one(&buy.facet),
            quantity(buy.gain),
            study.coefficient
        );
        Some(Fix::new(Verdict::Info, text))
    }

    /// Cutting is unsafe while the interval is wide, and absurd where the plan wants more.
    fn waste(&self, words: &Words) -> Option<Fix> {
        let (study, now) = (&self.study, self.as_it_stands());
        if now.value <= Some(LEAST_WORTH_KEEPING) || (words.in_audit && now.lower < Some(TENTATIVE))
        {
            return None;
        }
        let is_wasted = |marginal: &&Marginal| {
            let planned = study.best.as_ref().and_then(|best| best.sizes.get(&marginal.facet));
            planned <= Some(&marginal.enough)
                && marginal.saving > 0.0
                && marginal.saving >= WASTED_SHARE * study.current.cost
        };
        let spare = study
            .marginals
            .iter()
            .filter(is_wasted)
            .max_by(|a, b| a.saving.total_cmp(&b.saving))?;
        let text = format!(
            "{} are being wasted when measuring {}: {} instead of {} would save {} of the cost and lose \
             under 0.01 of {}.",
            capitalised(&words.many(&spare.facet)),
            words.many(&study.object),
            count(spare.enough as usize),
            count(*study.current.sizes.get(&spare.facet)? as usize),
            percent(spare.saving / study.current.cost),
            study.coefficient
        );
        Some(Fix::new(Verdict::Info, text))
    }
}

#[cfg(test)]
mod tests {
    use ai_core::Estimate;
    use serde_json::json;

    use super::*;
    use crate::testing::{assessed, audited, between};

    /// A plan with a target of 0.85, which the current design is the cheapest to reach.
    fn plain(found: &mut Plan, phi: Estimate) {
        found.study.current.coefficients.phi = phi;
        found.study.best = Some(found.study.current.clone());
        found.study.ceiling = None;
        for marginal in &mut found.study.marginals {
            marginal.saving = 0.0;
        }
    }

    fn with(phi: Estimate, alter: impl FnOnce(&mut Plan)) -> Judgement {
        assessed("dstudy", |found: &mut Plan| {
            plain(found, phi);
            alter(found);
        })
    }

    #[test]
    fn a_target_that_is_met_is_good_only_if_the_interval_is_near_it() {
        assert_eq!(with(between(0.76, 0.9, 0.95), |_| {}).verdict, Verdict::Good);
        assert_eq!(with(between(0.74, 0.9, 0.95), |_| {}).verdict, Verdict::Info);
    }

    #[test]
    fn a_shortfall_is_urgent_below_the_bar_for_rough_use() {
        for (phi, urgency) in [(0.7, Verdict::Caution), (0.69, Verdict::Poor)] {
            let judgement = with(between(0.5, phi, 0.9), |_| {});
            assert_eq!(
                (judgement.verdict, judgement.fixes[0].urgency),
                (Verdict::Caution, urgency)
            );
            assert!(judgement.summary.contains("falls short") && judgement.advises("dependably"));
        }
    }

    #[test]
    fn a_ceiling_is_poor_unless_the_budget_or_the_held_models_set_it() {
        let rules = [
            (
                json!({"value": 0.6, "facet": "rater", "budget": false}),
                Verdict::Poor,
                "number of raters",
            ),
            (
                json!({"value": 0.0, "facet": null, "budget": false}),
                Verdict::Poor,
                "no real differences",
            ),
            (
                json!({"value": 0.6, "facet": null, "budget": false}),
                Verdict::Poor,
                "any feasible size",
            ),
            (
                json!({"value": 0.6, "facet": null, "budget": true}),
                Verdict::Caution,
                "budget is too small",
            ),
            (
                json!({"value": 0.6, "facet": "model", "budget": false}),
                Verdict::Info,
                "held as they are",
            ),
        ];
        for (ceiling, verdict, words) in rules {
            let can_be_lifted = ceiling["facet"] == "rater";
            let judgement = with(between(0.4, 0.5, 0.6), |found| {
                found.held = Some("model".into());
                found.study.ceiling = serde_json::from_value(ceiling).ok();
            });
            assert_eq!(
                (judgement.verdict, judgement.advises("Allow more")),
                (verdict, can_be_lifted)
            );
            assert!(judgement.summary.contains(words), "{}", judgement.summary);
        }
    }

    #[test]
    fn without_a_target_a_plan_is_a_fact() {
        let budget = with(between(0.4, 0.5, 0.6), |found| {
            (found.study.target, found.study.budget) = (None, Some(50.0));
        });
        assert!(budget.verdict == Verdict::Info && budget.advises("Within the budget"));
        let sizes = with(between(0.4, 0.5, 0.6), |found| {
            (found.study.target, found.study.best) = (None, None)
        });
        assert!(sizes.verdict == Verdict::Info && sizes.summary.starts_with("At best, with"));
    }

    #[test]
    fn nothing_is_planned_without_variance_or_without_facets() {
        let constant = with(Estimate::undefined(""), |_| {});
        assert!(constant.verdict == Verdict::Caution && constant.summary.contains("do not vary"));
        let bare = with(between(0.8, 0.9, 1.0), |found| found.study.current.sizes.clear());
        assert!(bare.verdict == Verdict::Caution && bare.summary.starts_with("No facet"));
    }

    #[test]
    fn waste_is_named_from_a_fifth_of_the_cost_and_in_an_audit_only_if_cutting_is_safe() {
        let wasting = |share: f64, lower: f64| {
            move |found: &mut Plan| {
                plain(found, between(lower, 0.9, 0.95));
                (found.study.target, found.study.best) = (None, None);
                found.study.marginals[0].saving = share * found.study.current.cost;
            }
        };
        assert!(assessed("dstudy", wasting(0.21, 0.6)).advises("being wasted"));
        assert!(!assessed("dstudy", wasting(0.19, 0.6)).advises("being wasted"));
        assert!(audited("dstudy", wasting(0.21, 0.7)).advises("being wasted"));
        assert!(!audited("dstudy", wasting(0.21, 0.6)).advises("being wasted"));
    }

    #[test]
    fn an_audit_does_not_advise_the_next_buy() {
        assert!(assessed("dstudy", |_: &mut Plan| {}).advises("best next buy"));
        assert!(!audited("dstudy", |_: &mut Plan| {}).advises("best next buy"));
    }
}
