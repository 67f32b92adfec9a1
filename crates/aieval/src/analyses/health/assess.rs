use ai_benchmark::{FEWEST_ITEMS, Graded, Health};
use ai_core::Caveat;
use ai_report::format::counted;

use crate::Verdict;
use crate::outcome::{Assess, Fix, Judgement};
use crate::present::Words;
use crate::present::words::brief;

/// A dimension that has a score.
pub(super) struct Ranked<'a> {
    pub name: String,
    pub score: f64,
    pub graded: &'a Graded,
}

/// The weakest comes first.
pub(super) fn ranked(found: &Health) -> Vec<Ranked<'_>> {
    let mut all = Vec::new();
    for (name, dimension) in &found.dimensions {
        if let Some((score, graded)) = dimension.score.value.zip(dimension.graded.as_ref()) {
            all.push(Ranked { name: name.replace('_', " "), score, graded });
        }
    }
    all.sort_by(|a, b| a.score.total_cmp(&b.score));
    all
}

impl Assess for Health {
    fn assess(&self, _: &Words) -> Judgement {
        let (ranked, figure) =
            (ranked(self), format!("grade {} ({})", self.grade, brief(self.score)));
        let mut summary =
            format!("Over {}, the benchmark gets {figure}.", counted(self.items, "item"));
        // A good mean must not hide a failing dimension.
        let weakest = ranked
            .first()
            .filter(|weakest| Verdict::of_grade(weakest.graded.grade) != Verdict::Good);
        let verdict = match weakest {
            Some(Ranked { name, graded, .. }) => {
                summary +=
                    &format!(" Its weakest dimension is {name}, with grade {}.", graded.grade);
                Verdict::of_grade(graded.grade)
            }
            None if self.items < FEWEST_ITEMS || self.saturated_items.is_none() => {
                summary += &format!(
                    " To clear it takes {FEWEST_ITEMS} items, with two systems' scores on them."
                );
                Verdict::Caution
            }
            None => Verdict::Good,
        };
        let mut fixes = Vec::new();
        for Ranked { graded, .. } in &ranked {
            let urgency = Verdict::of_grade(graded.grade).max(Verdict::Info);
            fixes.extend(graded.fixes.iter().map(|fix| Fix::new(urgency, fix)));
        }
        Judgement::new(verdict, summary).headed("Benchmark health", figure).with_fixes(fixes)
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }
}

#[cfg(test)]
mod tests {
    use ai_core::Estimate;

    use super::*;
    use crate::testing::assessed;

    /// Every dimension has an A, but for the discrimination.
    fn with(score: f64, alter: impl FnOnce(&mut Health)) -> Judgement {
        assessed("health", |found: &mut Health| {
            found.items = FEWEST_ITEMS;
            for (name, dimension) in &mut found.dimensions {
                let Some(graded) = &mut dimension.graded else { continue };
                let score = if name == "discrimination" { score } else { 1.0 };
                (dimension.score, graded.grade) =
                    (Estimate::new(score), ai_core::summary::grade(score));
                graded.fixes = vec![name.clone()];
            }
            alter(found);
        })
    }

    #[test]
    fn the_weakest_dimension_decides_and_its_fix_comes_first() {
        for (score, verdict) in
            [(0.85, Verdict::Good), (0.75, Verdict::Caution), (0.3, Verdict::Poor)]
        {
            let judgement = with(score, |found| (found.score, found.grade) = (0.95, 'A'));
            assert_eq!(judgement.verdict, verdict);
            assert_eq!(
                judgement.summary.contains("weakest dimension is discrimination"),
                verdict != Verdict::Good
            );
            let first = &judgement.fixes[0];
            assert_eq!(
                (&*first.text, first.urgency),
                ("discrimination", verdict.max(Verdict::Info))
            );
        }
    }

    #[test]
    fn too_few_items_or_systems_clear_nothing() {
        assert_eq!(with(1.0, |found| found.items -= 1).verdict, Verdict::Caution);
        assert_eq!(with(1.0, |found| found.saturated_items = None).verdict, Verdict::Caution);
    }
}
