use ai_core::Caveat;
use ai_gtheory::{Coefficient, Component, Facet, FacetKind, TermRole};
use ai_report::format::{estimate, quantity};

use super::Variance;
use crate::outcome::{Assess, Fix, Judgement, Standing};
use crate::present::Words;
use crate::present::words::{brief, capitalised, named};
use crate::{Role, Verdict};

/// The conventional bars for a dependable score, and for one that is good for rough use.
pub(crate) const DEPENDABLE: f64 = 0.8;
pub(crate) const TENTATIVE: f64 = 0.7;
/// An object is thin if the typical one has over this many times its scores.
const THIN: usize = 4;
const THIN_TO_NAME: usize = 5;

impl Assess for Variance {
    fn assess(&self, words: &Words) -> Judgement {
        let (one, many, main) = (words.one(&self.object), words.many(&self.object), self.main());
        let result = self.study.coefficients.get(main);
        let standing = Standing::of(result, DEPENDABLE, TENTATIVE);
        let (subject, check) = if self.ranks_models() {
            (format!("The ranking of {many}"), format!("Ranking of {many}"))
        } else {
            (format!("Each {one}'s mean score"), format!("Mean score of each {one}"))
        };
        let mut summary = self.summary(&subject, standing);
        if let Some((name, component)) = self.largest_error() {
            summary += &format!(
                " The largest source of error is {}.",
                self.meaning(name, component, words)
            );
        }
        let is_aside = self.is_beside_the_point(words);
        let mut verdict = if is_aside { Verdict::Info } else { standing.verdict() };
        if !self.study.converged {
            verdict = Verdict::Poor;
            summary =
                format!("The fit did not converge, so do not rely on these figures. {summary}");
        }
        let judgement = Judgement::new(verdict, summary)
            .headed(check, format!("{main} {}", estimate(result, brief)));
        if is_aside {
            return judgement;
        }
        let remedies = [self.remedy(standing, words), self.fill_in_gaps(standing, words)];
        judgement
            .with_fixes(remedies.into_iter().flatten().map(|fix| Fix::new(standing.verdict(), fix)))
            .with_fixes(self.expect_to_miss(words).map(|fix| Fix::new(Verdict::Info, fix)))
    }

    fn caveats(&self) -> &[Caveat] {
        &self.study.caveats
    }
}

impl Variance {
    /// Models are ranked against each other, and anything else is scored against a bar.
    fn main(&self) -> Coefficient {
        if self.ranks_models() { Coefficient::G } else { Coefficient::Phi }
    }

    fn random_facets(&self) -> impl Iterator<Item = &Facet> {
        self.study.model.facets().iter().filter(|facet| facet.kind == FacetKind::Random)
    }

    fn summary(&self, subject: &str, standing: Standing) -> String {
        let result = self.study.coefficients.get(self.main());
        let figure = format!("{} is {}", self.main(), estimate(result, brief));
        let short = format!("{figure}, and {DEPENDABLE} is the usual bar");
        match standing {
            Standing::Reliable => format!("{subject} is dependable: {figure}."),
            Standing::Unproven => {
                format!("{subject} looks dependable, but this data cannot prove it: {figure}.")
            }
            Standing::Tentative => format!("{subject} is good for rough use only: {short}."),
            Standing::Unreliable => format!("{subject} is too noisy to rely on: {short}."),
            Standing::Undefined => {
                let reason = result.undefined.as_deref().unwrap_or_default();
                format!("Dependability cannot be measured: {reason}.")
            }
        }
    }

    /// On a plain leaderboard the cases are the instrument, and nobody relies on one case's mean.
    fn is_beside_the_point(&self, words: &Words) -> bool {
        words.in_audit
            && self.random_facets().next().is_some()
            && self.random_facets().all(|facet| words.role(&facet.name) == Some(Role::Model))
    }

    fn largest_error(&self) -> Option<(&String, &Component)> {
        let counts = |component: &Component| {
            component.error_share > Some(0.0)
                && (!self.ranks_models() || component.role == TermRole::RelativeError)
        };
        let errors = self.study.components.iter().filter(|(_, component)| counts(component));
        errors.max_by(|a, b| {
            a.1.error_share.unwrap_or(0.0).total_cmp(&b.1.error_share.unwrap_or(0.0))
        })
    }

    fn remedy(&self, standing: Standing, words: &Words) -> Option<String> {
        let many = words.many(&self.object);
        Some(match standing {
            Standing::Reliable => return None,
            Standing::Undefined => {
                format!("Add {many} that differ in quality, so that there is something to measure.")
            }
            Standing::Unproven => {
                let few = match self.most_doubtful() {
                    Some(facet) => words.count(facet.levels as u64, &facet.name),
                    None => words.count(self.study.model.objects() as u64, &self.object),
                };
                format!(
                    "{} say little about how much others would differ. Try more, to narrow the \
                     interval for {many}.",
                    capitalised(&few)
                )
            }
            _ if self.study.coefficients.universe_variance.value == Some(0.0) => {
                format!(
                    "The {many} differ no more than chance here. Do not rank them on this data."
                )
            }
            Standing::Tentative | Standing::Unreliable => self.average_over_more(words)?,
        })
    }

    fn average_over_more(&self, words: &Words) -> Option<String> {
        let (_, worst) = self.largest_error()?;
        let can_grow = |facet: &&Facet| {
            worst.factors.contains(&facet.name) && words.role(&facet.name) != Some(Role::Model)
        };
        let facets: Vec<String> =
            self.random_facets().filter(can_grow).map(|facet| words.many(&facet.name)).collect();
        if facets.is_empty() || words.in_audit {
            return None;
        }
        Some(format!(
            "Average over more {}. `aieval dstudy` finds how many are enough.",
            facets.join(" or ")
        ))
    }

    /// The facet whose variance could add most to the error, unless the objects are fewer still.
    fn most_doubtful(&self) -> Option<&Facet> {
        let doubt = |facet: &Facet| {
            let counts = |component: &&Component| {
                let others =
                    self.innermost(component).into_iter().filter(|name| **name != self.object);
                others.eq([&facet.name])
                    && (!self.ranks_models() || component.role == TermRole::RelativeError)
            };
            let room =
                |component: &Component| Some(component.variance.upper? - component.variance.value?);
            self.study.components.values().filter(counts).filter_map(room).sum::<f64>() / facet.size
        };
        let most = self.random_facets().max_by(|a, b| doubt(a).total_cmp(&doubt(b)));
        most.filter(|facet| facet.levels < self.study.model.objects())
    }

    fn fill_in_gaps(&self, standing: Standing, words: &Words) -> Option<String> {
        if standing == Standing::Reliable {
            return None;
        }
        let typical = self.study.observations.checked_div(self.study.model.objects())?;
        let thin = self
            .study
            .scores
            .iter()
            .filter(|entry| entry.observations.saturating_mul(THIN) < typical);
        let thin = named(thin.take(THIN_TO_NAME).map(|entry| &entry.object));
        (!thin.is_empty()).then(|| {
            format!(
                "Some {} have far fewer scores than the rest, such as {thin}. Fill in their gaps, or \
                 leave them out.",
                words.many(&self.object)
            )
        })
    }

    fn expect_to_miss(&self, words: &Words) -> Option<String> {
        let gap = self.study.coefficients.detectable_difference.value?;
        (gap > 0.0 && self.ranks_models()).then(|| {
            let many = words.many(&self.object);
            format!("Expect to miss real gaps between {many} that are under {}.", quantity(gap))
        })
    }
}

#[cfg(test)]
mod tests {
    use ai_core::Estimate;

    use super::*;
    use crate::testing::{assessed, audited, between};
    use crate::{Analysis, Command, Spec, run_files};

    /// The models' ranking, with a G of 0.5 unless it is altered.
    fn with(alter: impl FnOnce(&mut Variance)) -> Judgement {
        assessed("gstudy", |found: &mut Variance| {
            found.study.coefficients.g = between(0.4, 0.5, 0.6);
            alter(found);
        })
    }

    #[test]
    fn the_coefficient_is_judged_by_the_usual_bars() {
        let rules = [
            (between(0.7, 0.8, 0.9), Verdict::Good, "is dependable", "Expect to miss"),
            (between(0.69, 0.8, 0.9), Verdict::Caution, "cannot prove it", "2 models say little"),
            (between(0.6, 0.7, 0.9), Verdict::Caution, "rough use", "Average over more"),
            (between(0.6, 0.69, 0.9), Verdict::Poor, "too noisy", "Average over more"),
            (Estimate::undefined("no variance"), Verdict::Caution, "no variance", "Add models"),
        ];
        for (g, verdict, words, advice) in rules {
            let judgement = with(|found| found.study.coefficients.g = g);
            assert_eq!(judgement.verdict, verdict);
            assert!(
                judgement.summary.contains(words) && judgement.advises(advice),
                "{judgement:?}"
            );
        }
    }

    #[test]
    fn models_are_judged_by_g_and_anything_else_by_phi() {
        let verdict = |object_role| {
            let judgement = with(|found| {
                found.object_role = object_role;
                found.study.coefficients.phi = between(0.85, 0.9, 0.95);
            });
            judgement.verdict
        };
        assert_eq!((verdict(Some(Role::Model)), verdict(None)), (Verdict::Poor, Verdict::Good));
    }

    #[test]
    fn a_fit_that_did_not_converge_is_poor_whatever_it_says() {
        let judgement = with(|found| {
            found.study.coefficients.g = between(0.85, 0.9, 0.95);
            found.study.converged = false;
        });
        assert_eq!(judgement.verdict, Verdict::Poor);
        assert!(judgement.summary.starts_with("The fit did not converge"));
    }

    #[test]
    fn objects_that_do_not_differ_are_not_to_be_ranked() {
        let judgement =
            with(|found| found.study.coefficients.universe_variance = Estimate::new(0.0));
        assert!(judgement.advises("Do not rank them") && !judgement.advises("Average over"));
    }

    #[test]
    fn an_object_with_under_a_quarter_of_the_scores_is_named() {
        let names =
            |scores| with(|found| found.study.scores[0].observations = scores).advises("`new`");
        assert!(names(29) && !names(30));
    }

    #[test]
    fn an_audit_leaves_the_sizes_to_its_plan() {
        let judgement = audited("gstudy", |found: &mut Variance| {
            found.study.coefficients.g = between(0.4, 0.5, 0.6);
        });
        assert!(!judgement.advises("dstudy"));
    }

    #[test]
    fn the_cases_of_a_plain_leaderboard_are_no_check_of_an_audit() {
        let rows = (0..60).map(|row| format!("{},{},{}\n", row % 20, row / 20, row * row % 7));
        let csv = format!("case,model,score\n{}", String::from_iter(rows));
        let verdict = |command| {
            let file = ai_io::Input::bytes("f.csv", csv.as_str());
            let first = run_files(command, vec![file], &Spec::default()).unwrap().results.remove(0);
            assert!(matches!(first.analysis, Analysis::GStudy(found) if found.object == "case"));
            first.assessment.verdict
        };
        assert_eq!(
            (verdict(Command::Audit), verdict(Command::GStudy)),
            (Verdict::Info, Verdict::Poor)
        );
    }
}
