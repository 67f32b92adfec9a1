use ai_benchmark::Comparison;
use ai_core::Caveat;
use ai_report::format::{count, counted, estimate, listed, p_value, value};

use super::gate;
use super::present::Style;
use crate::Verdict;
use crate::outcome::{Assess, Fix, Judgement};
use crate::present::Words;
use crate::present::words::{named, trimmed};

pub(super) const CHECK: &str = "Comparison of models";
/// More tied leaders than this are counted, not named.
const MOST_NAMED: usize = 4;

impl Assess for Comparison {
    fn assess(&self, words: &Words) -> Judgement {
        let judgement = gate::assess(self).unwrap_or_else(|| ranking(self, words));
        if judgement.verdict != Verdict::Caution {
            return judgement;
        }
        // A tie is an answer, and no fault of the eval that is being audited.
        if words.in_audit {
            return Judgement { verdict: Verdict::Info, fixes: Vec::new(), ..judgement };
        }
        judgement.with_fixes(self.random_facets.iter().map(|facet| fix_the_facet(facet, words)))
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn gate(&self) -> Option<ai_benchmark::Verdict> {
        self.verdict
    }
}

fn ranking(found: &Comparison, words: &Words) -> Judgement {
    let Some((leader, first)) = found.models.first() else {
        return Judgement::new(Verdict::Info, "There are no models.");
    };
    let style = Style::of(found);
    let mean = estimate(&first.mean, |mean| style.number(mean));
    let Some(top) = found.pairs.first() else {
        let summary = format!("The mean over {} is {mean}.", counted(first.cases, "case"));
        return Judgement::new(Verdict::Info, summary).headed(CHECK, format!("mean {mean}"));
    };
    if found.constant {
        let summary = format!(
            "Every score of every model is {}, so nothing tells them apart. Check how answers are \
             extracted and scored.",
            value(&first.mean, trimmed)
        );
        return Judgement::new(Verdict::Poor, summary).headed(CHECK, "every score is the same");
    }
    let lead =
        if found.lower_is_better { top.difference.negated() } else { top.difference.clone() };
    let gap = estimate(&lead, |gap| style.number(gap));
    let (a, b, p) = (&top.a, &top.b, top.p_adjusted.map_or("no test is possible".into(), p_value));
    if first.worst_rank == 1 {
        let summary =
            format!("`{leader}` is the best, with a mean of {mean}. It beats `{b}` by {gap}, {p}.");
        return Judgement::new(Verdict::Good, summary)
            .headed(CHECK, format!("`{leader}` leads by {gap}"));
    }
    let contenders = found.models.iter().filter(|(_, model)| model.best_rank == 1);
    let contenders: Vec<&String> = contenders.map(|(name, _)| name).collect();
    let cause = match (contenders.len(), top.difference.value) {
        (_, None) => format!(": `{a}` and `{b}` share no case."),
        (_, Some(0.0)) => format!(": `{a}` and `{b}` are level, with a difference of {gap}."),
        (0 | 1, _) => format!(
            ". `{leader}` has the best mean, {mean}, but does not clearly beat every other model."
        ),
        (tied, _) => {
            let tied = if tied > MOST_NAMED {
                format!("{} models", count(tied))
            } else {
                named(contenders)
            };
            format!(": {tied} could each be the best. `{a}` is ahead of `{b}` by {gap}, {p}.")
        }
    };
    let mut more = vec!["cases".to_owned()];
    more.extend(found.random_facets.iter().map(|facet| words.many(facet)));
    let fix = format!(
        "Treat the leading models as tied and choose on cost or speed, or add {} to separate them.",
        listed(more)
    );
    Judgement::new(Verdict::Caution, format!("There is no clear winner{cause}"))
        .headed(CHECK, "no clear winner")
        .with_fix(fix)
}

fn fix_the_facet(facet: &str, words: &Words) -> Fix {
    let (many, name) = (words.many(facet), words.role(facet).map_or(facet, |role| role.name()));
    Fix::new(
        Verdict::Info,
        format!(
            "If these {many} are the only ones that you will ever use, say so with --fixed {name}."
        ),
    )
}

#[cfg(test)]
mod tests {
    use ai_core::Estimate;

    use super::*;
    use crate::testing::{assessed, audited};

    /// The first `leaders` models could each be the best.
    fn led_by(leaders: usize) -> impl Fn(&mut Comparison) {
        move |found| {
            for (place, model) in found.models.values_mut().enumerate() {
                (model.best_rank, model.worst_rank) =
                    if place < leaders { (1, leaders) } else { (place + 1, place + 1) };
            }
        }
    }

    fn tied(alter: impl FnOnce(&mut Comparison)) -> Judgement {
        assessed("compare", |found: &mut Comparison| {
            led_by(2)(found);
            alter(found);
        })
    }

    #[test]
    fn a_model_is_the_best_only_if_it_beats_every_other() {
        let won = assessed("compare", led_by(1));
        assert!(
            won.verdict == Verdict::Good
                && won.summary.contains("is the best")
                && won.fixes.is_empty()
        );
        let level = tied(|_| {});
        assert!(
            level.verdict == Verdict::Caution && level.summary.contains("could each be the best")
        );
        assert!(level.advises("as tied"));
    }

    #[test]
    fn a_tie_says_why_there_is_no_winner() {
        assert!(
            tied(|found| found.pairs[0].difference = Estimate::undefined(""))
                .summary
                .contains("share no case")
        );
        assert!(
            tied(|found| found.pairs[0].difference = Estimate::new(0.0))
                .summary
                .contains("are level")
        );
        assert!(
            tied(|found| found.models[1].best_rank = 2)
                .summary
                .contains("does not clearly beat every")
        );
    }

    #[test]
    fn a_tie_is_no_fault_of_an_audited_eval() {
        let judgement = audited("compare", led_by(2));
        assert!(judgement.verdict == Verdict::Info && judgement.fixes.is_empty());
    }

    #[test]
    fn a_tie_over_a_random_facet_offers_to_fix_it() {
        assert!(
            tied(|found| found.random_facets = vec!["prompt".into()]).advises("--fixed prompt")
        );
        assert!(!tied(|found| found.random_facets.clear()).advises("--fixed"));
    }

    #[test]
    fn one_model_is_a_fact_and_equal_scores_are_a_fault() {
        assert_eq!(tied(|found| found.pairs.clear()).verdict, Verdict::Info);
        assert_eq!(tied(|found| found.constant = true).verdict, Verdict::Poor);
    }
}
