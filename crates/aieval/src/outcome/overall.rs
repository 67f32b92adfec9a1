//! The assessment of a whole report.

use ai_report::format::{counted, listed};
use indexmap::IndexSet;

use super::{Assessment, Finding, Judgement, Outcome, Verdict};
use crate::Command;

/// The worst answer leads, since a good average must not hide it. `judgements` are those of the results.
pub(super) fn assess(outcome: &Outcome, judgements: &[Judgement]) -> Assessment {
    let checks: Vec<&Finding> = outcome.checks().collect();
    let worst = checks.iter().rev().max_by_key(|check| check.assessment.verdict.prominence());
    let mut verdict = worst.map_or(Verdict::Info, |worst| worst.assessment.verdict);
    let mut sentences = outcome.warnings();
    if !sentences.is_empty() {
        verdict = verdict.max(Verdict::Caution);
    }
    if let Some(worst) = worst {
        sentences.extend(tally(&checks, worst.assessment.verdict));
        sentences.push(within(outcome, worst, &worst.assessment.summary));
    }
    let mut fixes = Vec::new();
    for (finding, judgement) in outcome.results.iter().zip(judgements) {
        let own = judgement.fixes.iter();
        fixes.extend(own.map(|fix| (fix.urgency, within(outcome, finding, &fix.text))));
    }
    fixes.sort_by_key(|&(urgency, _)| std::cmp::Reverse(urgency));
    let fixes: IndexSet<String> = fixes.into_iter().map(|(_, fix)| fix).collect();
    Assessment {
        verdict,
        summary: sentences.join(" "),
        fixes: Vec::from_iter(fixes),
        headline: None,
    }
}

fn within(outcome: &Outcome, finding: &Finding, text: &str) -> String {
    match outcome.slice_label(&finding.slice) {
        slice if slice.is_empty() => text.to_owned(),
        slice => format!("For {slice}: {text}"),
    }
}

fn tally(checks: &[&Finding], worst: Verdict) -> Option<String> {
    let short = checks.iter().filter(|check| check.assessment.verdict > Verdict::Info).count();
    Some(match (short, checks.len()) {
        (_, 1) => return None,
        _ if worst == Verdict::Info => return None,
        (0, 2) => "Both checks hold.".to_owned(),
        (0, all) => format!("All {all} checks hold."),
        (1, all) => format!("1 of {all} checks falls short."),
        (short, all) => format!("{short} of {all} checks fall short."),
    })
}

impl Outcome {
    /// The results that the verdict rests on. In an audit, plans and the dashboard are not among them.
    pub(crate) fn checks(&self) -> impl Iterator<Item = &Finding> {
        let is_audit = self.command == Command::Audit;
        self.results
            .iter()
            .filter(move |finding| !is_audit || finding.assessment.headline.is_some())
    }

    /// What keeps the report from being good, whatever its results say.
    pub(crate) fn warnings(&self) -> Vec<String> {
        [self.incomplete_logs(), self.undecided_gate()].into_iter().flatten().collect()
    }

    fn incomplete_logs(&self) -> Option<String> {
        let mut partial = self.input.incomplete();
        let (name, why) = partial.next()?;
        let others = match partial.count() {
            0 => String::new(),
            more => format!(" That also goes for {}.", counted(more, "other file")),
        };
        Some(format!(
            "`{name}` is incomplete. {why}{others} The figures are for that part only, and no gate \
             passes on them."
        ))
    }

    /// A gate that passes where it could be run is still not decided.
    fn undecided_gate(&self) -> Option<String> {
        let skipped = self.skipped.first()?;
        if self.verdict() != Some(ai_benchmark::Verdict::Inconclusive) {
            return None;
        }
        let slice = listed(skipped.slice.values().map(|value| format!("`{value}`")));
        Some(format!("Inconclusive. The gate could not be run for {slice}: {}.", skipped.reason))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::Fix;
    use crate::testing::released;

    /// The first results of an audit, judged as given. Its third result is a plan.
    fn overall(verdicts: &[Verdict], prepare: impl FnOnce(&mut Outcome)) -> Assessment {
        let mut outcome = released("audit");
        outcome.results.truncate(verdicts.len());
        let mut judgements = Vec::new();
        for (index, (finding, &verdict)) in outcome.results.iter_mut().zip(verdicts).enumerate() {
            (finding.assessment.verdict, finding.assessment.summary) =
                (verdict, format!("No. {index}."));
            let fixes =
                [Fix::new(verdict, format!("fix {index}")), Fix::new(Verdict::Info, "shared")];
            judgements.push(Judgement::new(verdict, "").with_fixes(fixes));
        }
        prepare(&mut outcome);
        assess(&outcome, &judgements)
    }

    #[test]
    fn the_first_of_the_worst_checks_leads_and_a_plan_never_does() {
        use Verdict::{Caution, Good, Poor};
        let whole = overall(&[Good, Caution, Poor, Caution], |_| {});
        assert_eq!((whole.verdict, &*whole.summary), (Caution, "2 of 3 checks fall short. No. 1."));
        assert_eq!(whole.fixes, ["fix 2", "fix 1", "fix 3", "shared", "fix 0"]);
    }

    #[test]
    fn a_fact_leads_only_where_there_is_no_verdict() {
        use Verdict::{Good, Info};
        let whole = overall(&[Info, Good], |_| {});
        assert_eq!((whole.verdict, &*whole.summary), (Good, "Both checks hold. No. 1."));
        let whole = overall(&[Info, Info], |_| {});
        assert_eq!((whole.verdict, &*whole.summary), (Info, "No. 0."));
    }

    #[test]
    fn an_incomplete_log_is_never_good_and_hides_no_fault() {
        let cut = |outcome: &mut Outcome| outcome.input.files[0].incomplete = Some("Cut.".into());
        let whole = overall(&[Verdict::Good], cut);
        assert_eq!(whole.verdict, Verdict::Caution);
        assert!(whole.summary.starts_with("`ratings.csv` is incomplete. Cut."));
        assert_eq!(overall(&[Verdict::Poor], cut).verdict, Verdict::Poor);
    }
}
