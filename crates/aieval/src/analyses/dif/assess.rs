use ai_core::Caveat;
use ai_dif::{Basis, Class, Contrast, RaterBias, Side, Wald};
use ai_report::format::{p_value, quantity};

use super::Bias;
use crate::outcome::{Assess, Fix, Judgement};
use crate::present::Words;
use crate::present::words::{clearest_first, named};
use crate::{Role, Verdict};

const CHECK: &str = "Bias between groups";
const GROUPS_TO_NAME: usize = 3;
const RATERS_TO_NAME: usize = 5;

impl Assess for Bias {
    fn assess(&self, words: &Words) -> Judgement {
        let rater = words.of_role(Role::Rater);
        let judgement = match self.clearest_first().first() {
            Some(clearest) => self.answer(clearest, &rater),
            None => untested("there is no second group"),
        };
        let fixes = self.fixes(judgement.verdict, &rater);
        judgement.with_fixes(fixes)
    }

    fn caveats(&self) -> &[Caveat] {
        &self.dif.caveats
    }
}

pub(super) fn size(class: Class) -> &'static str {
    match class {
        Class::A => "negligible",
        Class::B => "moderate",
        _ => "large",
    }
}

fn untested(obstacle: &str) -> Judgement {
    Judgement::new(Verdict::Caution, format!("Bias cannot be tested on this data: {obstacle}."))
        .headed(CHECK, "cannot be tested")
}

fn flagged_raters(contrast: &Contrast) -> Vec<(&String, &RaterBias)> {
    let mut flagged: Vec<_> = contrast.raters.iter().filter(|(_, rater)| rater.flagged).collect();
    flagged.sort_by(|a, b| clearest_first(a.1.p_adjusted, b.1.p_adjusted));
    flagged
}

/// A gap as in `0.3 higher`.
fn apart(gap: &Wald) -> String {
    let gap = gap.estimate.value.unwrap_or(0.0);
    format!("{} {}", quantity(gap.abs()), if gap > 0.0 { "higher" } else { "lower" })
}

impl Bias {
    fn answer(&self, clearest: &Contrast, rater: &str) -> Judgement {
        let p = clearest.verdict.p_adjusted.map_or("not tested".into(), p_value);
        if self.dif.flagged {
            return Judgement::new(Verdict::Poor, self.finding(clearest, rater, &p))
                .headed(CHECK, format!("bias found, {p}"));
        }
        if !self.dif.contrasts.iter().any(|contrast| contrast.verdict.tested) {
            return untested(&self.obstacle(clearest, rater));
        }
        match self.dif.basis {
            // A sizeable effect that falls short of significance is no all-clear.
            Basis::ClusterTest if clearest.screen.class > Class::A => {
                let (focal, effect) = (&clearest.focal, size(clearest.screen.class));
                let summary = format!(
                    "The gap for `{focal}` looks {effect}, but there is too little data to be sure ({p})."
                );
                Judgement::new(Verdict::Caution, summary).headed(CHECK, "too little data")
            }
            Basis::Raters => {
                let summary = format!(
                    "No {rater} was found to treat a group differently from the other {rater}s."
                );
                Judgement::new(Verdict::Good, summary)
                    .headed(CHECK, format!("no {rater} stands out"))
            }
            _ => {
                let summary = "No group was found to be scored differently at equal quality.";
                Judgement::new(Verdict::Good, summary).headed(CHECK, "none found")
            }
        }
    }

    fn finding(&self, contrast: &Contrast, rater: &str, p: &str) -> String {
        let Contrast { focal, reference, screen, .. } = contrast;
        if self.dif.basis == Basis::Raters
            && let Some((name, worst)) = flagged_raters(contrast).first()
        {
            let gap = apart(&worst.bias);
            return format!(
                "`{name}` scores `{focal}` {gap} than `{reference}` where the other {rater}s see equal \
                 quality ({p})."
            );
        }
        if let Some(gap) = &contrast.verdict.instrumented_gap {
            return format!(
                "At equal quality, `{focal}` is scored {} than `{reference}` ({p}).",
                apart(gap)
            );
        }
        if screen.nonuniform.chi2 > screen.uniform.chi2 {
            return format!(
                "At equal quality, `{focal}` and `{reference}` are scored differently, by a gap that \
                 changes with quality ({p})."
            );
        }
        let (way, effect) =
            (if screen.favours == Side::Focal { "higher" } else { "lower" }, size(screen.class));
        format!(
            "At equal quality, `{focal}` is scored {way} than `{reference}` ({p}). The effect is {effect}."
        )
    }

    fn obstacle(&self, contrast: &Contrast, rater: &str) -> String {
        if contrast.verdict.clusters.contains(&1) {
            return "a group has only one independent unit".into();
        }
        let raters = contrast.raters.values().map(|rater| &rater.bias);
        let mut tests = contrast.verdict.instrumented_gap.iter().chain(raters);
        match tests.find_map(|test| test.estimate.undefined.clone()) {
            Some(reason) => reason,
            None if self.dif.basis == Basis::Raters => {
                format!("telling bias from a real gap in quality takes three {rater}s")
            }
            None => "the conditioner tells the groups apart, so no case has a match".into(),
        }
    }

    fn fixes(&self, verdict: Verdict, rater: &str) -> Vec<Fix> {
        let (contrasts, mut fixes) = (&self.dif.contrasts, Vec::new());
        let flagged = contrasts.iter().filter(|contrast| contrast.verdict.flagged);
        for Contrast { focal, reference, .. } in flagged.take(GROUPS_TO_NAME) {
            let text = format!(
                "Do not compare `{focal}` with `{reference}` on these scores yet. Read matched cases from \
                 both, and hide from the {rater}s what tells them apart."
            );
            fixes.push(Fix::new(verdict, text));
        }
        let with_raters =
            contrasts.iter().map(|contrast| (&contrast.focal, flagged_raters(contrast)));
        for (focal, raters) in
            with_raters.filter(|(_, raters)| !raters.is_empty()).take(GROUPS_TO_NAME)
        {
            let names = named(raters.into_iter().take(RATERS_TO_NAME).map(|(name, _)| name));
            let text = format!(
                "Review, or score without, {names}: out of line with the other {rater}s on `{focal}`."
            );
            fixes.push(Fix::new(Verdict::Poor, text));
        }
        if self.dif.basis == Basis::Raters && !self.dif.flagged {
            let lead = match verdict {
                Verdict::Caution => format!("Add a third {rater}, or give"),
                _ => "To test the panel as a whole, give".into(),
            };
            let text = format!("{lead} an outside measure of quality with --conditioner.");
            fixes.push(Fix::new(verdict.max(Verdict::Info), text));
        }
        fixes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assessed;

    /// One contrast, tested and not flagged unless it is altered.
    fn with(basis: Basis, alter: impl FnOnce(&mut Contrast)) -> Judgement {
        assessed("dif", |found: &mut Bias| {
            let contrast = &mut found.dif.contrasts[0];
            (contrast.verdict.flagged, contrast.screen.class) = (false, Class::A);
            for rater in contrast.raters.values_mut() {
                rater.flagged = false;
            }
            alter(contrast);
            (found.dif.flagged, found.dif.basis) = (contrast.verdict.flagged, basis);
        })
    }

    #[test]
    fn a_flagged_rater_is_poor_and_named() {
        let judgement = with(Basis::Raters, |contrast| {
            (contrast.verdict.flagged, contrast.raters["llm"].flagged) = (true, true);
        });
        assert_eq!(judgement.verdict, Verdict::Poor);
        assert!(judgement.summary.starts_with("`llm` scores `b` 0.311 lower than `a`"));
        assert!(
            judgement.advises("Do not compare `b` with `a`") && judgement.advises("without, `llm`")
        );
    }

    #[test]
    fn a_flagged_group_is_told_by_the_larger_of_its_two_effects() {
        for (uniform, words) in [(9.0, "is scored higher"), (1.0, "changes with quality")] {
            let judgement = with(Basis::ClusterTest, |contrast| {
                (contrast.verdict.flagged, contrast.screen.favours) = (true, Side::Focal);
                (contrast.screen.uniform.chi2, contrast.screen.nonuniform.chi2) = (uniform, 5.0);
            });
            assert!(judgement.verdict == Verdict::Poor && judgement.summary.contains(words));
        }
    }

    #[test]
    fn a_sizeable_effect_without_a_flag_is_no_all_clear() {
        let verdict = |basis, class| with(basis, |contrast| contrast.screen.class = class).verdict;
        assert_eq!(verdict(Basis::ClusterTest, Class::A), Verdict::Good);
        assert_eq!(verdict(Basis::ClusterTest, Class::B), Verdict::Caution);
        // The other raters' mean is too noisy for the effect to count.
        assert_eq!(verdict(Basis::Raters, Class::B), Verdict::Good);
    }

    #[test]
    fn what_was_not_tested_is_not_good_and_says_why() {
        let rules = [
            (Basis::Raters, [9, 9], "takes three raters"),
            (Basis::ClusterTest, [9, 9], "no case has a match"),
            (Basis::ClusterTest, [9, 1], "only one independent unit"),
        ];
        for (basis, clusters, words) in rules {
            let judgement = with(basis, |contrast| {
                (contrast.verdict.tested, contrast.verdict.clusters) = (false, clusters);
            });
            assert!(judgement.verdict == Verdict::Caution && judgement.summary.contains(words));
            assert_eq!(judgement.advises("Add a third rater"), basis == Basis::Raters);
        }
    }

    #[test]
    fn a_clean_panel_is_told_that_it_could_share_a_bias() {
        assert!(with(Basis::Raters, |_| {}).advises("To test the panel as a whole"));
    }
}
