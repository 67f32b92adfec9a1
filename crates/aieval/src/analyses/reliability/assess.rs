use ai_core::Caveat;
use ai_report::Module;
use ai_report::format::{count, estimate, percent, value};

use super::Agreement;
use crate::outcome::{Assess, Fix, Judgement, ModuleEvidence, Standing};
use crate::present::Words;
use crate::present::words::{brief, named};
use crate::{Role, Verdict};

/// Krippendorff's bars for relying on data, and for tentative conclusions.
const RELIABLE: f64 = 0.8;
const TENTATIVE: f64 = 0.667;
/// A change is worth advising if it raises a coefficient by this much.
const NOTABLE_GAIN: f64 = 0.05;
const DISPUTES_TO_READ: usize = 3;

impl Assess for Agreement {
    fn assess(&self, words: &Words) -> Judgement {
        let (alpha, one) = (&self.reliability.alpha, words.one(&self.repeats_column));
        let standing = Standing::of(alpha, RELIABLE, TENTATIVE);
        let verdict = standing.verdict();
        let remedies = self.remedies(standing, &one).into_iter();
        let offsets = self.offsets(&one).map(|fix| Fix::new(verdict.min(Verdict::Caution), fix));
        Judgement::new(verdict, self.summary(standing, &one))
            .headed(
                format!("Agreement between {one}s"),
                format!("alpha {}", estimate(alpha, brief)),
            )
            .with_fixes(remedies.map(|fix| Fix::new(verdict, fix)))
            .with_fixes(offsets)
    }

    fn caveats(&self) -> &[Caveat] {
        &self.reliability.caveats
    }

    fn module(&self) -> Option<ModuleEvidence> {
        let score = self.reliability.alpha.value?;
        Some(ModuleEvidence {
            module: Module::Reliability,
            score,
            derived_from: "Krippendorff's alpha",
        })
    }
}

impl Agreement {
    fn summary(&self, standing: Standing, one: &str) -> String {
        let (result, chance) = (&self.reliability, &self.reliability.chance_corrected);
        let alpha = estimate(&result.alpha, brief);
        let short = format!("alpha is {alpha}, and {RELIABLE} is the usual bar");
        match standing {
            Standing::Reliable => {
                format!(
                    "The {one}s agree well enough to rely on one {one}'s score: alpha is {alpha}."
                )
            }
            Standing::Unproven => format!(
                "The {one}s seem to agree, but there are too few cases to be sure: alpha is {alpha}."
            ),
            Standing::Tentative => {
                format!("The {one}s agree only enough for tentative conclusions: {short}.")
            }
            Standing::Unreliable
                if result.has_dominant_label() && chance.gwet_ac1.value >= Some(RELIABLE) =>
            {
                format!(
                    "The {one}s mostly give one label, and do not agree on the exceptions: raw \
                     agreement is {}, but alpha is {alpha}.",
                    value(&chance.raw_agreement, percent)
                )
            }
            Standing::Unreliable => {
                format!("The {one}s disagree too often to rely on one {one}'s score: {short}.")
            }
            Standing::Undefined => {
                let reason = result.alpha.undefined.as_deref().unwrap_or_default();
                format!("Agreement cannot be measured: {reason}.")
            }
        }
    }

    fn remedies(&self, standing: Standing, one: &str) -> Vec<String> {
        match standing {
            Standing::Reliable => Vec::new(),
            Standing::Undefined => {
                vec![
                    "Add cases that differ in quality, so that there is something to agree on."
                        .into(),
                ]
            }
            Standing::Unproven => {
                vec![
                    "Score more cases: four times as many halves the width of the interval.".into(),
                ]
            }
            Standing::Tentative | Standing::Unreliable => {
                let fixes = [
                    self.report_the_mean(one),
                    self.add_raters(one),
                    self.review_an_outlier(one),
                    self.average_the_runs(one),
                    Some(self.mend_the_cause(one)),
                ];
                fixes.into_iter().flatten().collect()
            }
        }
    }

    fn report_the_mean(&self, one: &str) -> Option<String> {
        let average = self.reliability.icc.average.value.filter(|&average| average >= RELIABLE)?;
        Some(format!(
            "Report the mean of all {one}s, never one {one}'s score: the mean's reliability is {}.",
            brief(average)
        ))
    }

    fn add_raters(&self, one: &str) -> Option<String> {
        let result = &self.reliability;
        let needed =
            result.raters_needed.value.filter(|&needed| needed > result.icc.ratings_per_case)?;
        let needed = count(needed as usize);
        Some(format!(
            "Average {needed} {one}s for each case: that many reach a reliability of {RELIABLE}."
        ))
    }

    fn review_an_outlier(&self, one: &str) -> Option<String> {
        let alpha = self.reliability.alpha.value?;
        let raters = self.reliability.by_rater.iter().rev();
        let (name, without) = raters
            .filter_map(|(name, rater)| Some((name, rater.alpha_without.value?)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|(_, without)| without - alpha >= NOTABLE_GAIN)?;
        let (from, to) = (brief(alpha), brief(without));
        Some(format!("Review `{name}`: without that {one}, alpha rises from {from} to {to}."))
    }

    fn average_the_runs(&self, one: &str) -> Option<String> {
        let alpha = self.reliability.alpha.value?;
        let averaged = self.stability.as_ref()?.between_judge_means.value;
        let averaged = brief(averaged.filter(|averaged| averaged - alpha >= NOTABLE_GAIN)?);
        Some(format!(
            "Each {one} varies from run to run. Averaging its runs lifts alpha to {averaged}."
        ))
    }

    fn mend_the_cause(&self, one: &str) -> String {
        let remedy = match self.repeats {
            Role::Run => "Make runs repeatable, with a lower temperature or a fixed seed.",
            Role::Prompt => "The wording changes the scores, so report their spread over prompts.",
            _ => "Sharpen the rubric, with an example for each score.",
        };
        let disputed = self.reliability.disputed.iter().take(DISPUTES_TO_READ);
        let cases = named(disputed.map(|dispute| &dispute.case));
        format!("{remedy} Start by reading where the {one}s differ most: {cases}.")
    }

    /// Raters who differ in severity cost agreement, whatever the verdict.
    fn offsets(&self, one: &str) -> Option<String> {
        let icc = &self.reliability.icc;
        let (single, consistent) = icc.single.value.zip(icc.consistency.single.value)?;
        (consistent - single >= NOTABLE_GAIN).then(|| {
            format!(
                "Some {one}s score higher throughout. Use the same ones for every case, or align \
                 them: that lifts the ICC from {} to {}.",
                brief(single),
                brief(consistent)
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use ai_core::Estimate;

    use super::*;
    use crate::testing::{assessed, between};

    /// Alpha is 0.6 unless it is altered.
    fn with(alter: impl FnOnce(&mut Agreement)) -> Judgement {
        assessed("reliability", |found: &mut Agreement| {
            found.reliability.alpha = between(0.5, 0.6, 0.7);
            for rater in found.reliability.by_rater.values_mut() {
                rater.alpha_without = Estimate::new(0.6);
            }
            alter(found);
        })
    }

    #[test]
    fn alpha_is_judged_by_krippendorffs_bars() {
        let rules = [
            (between(0.667, 0.8, 0.9), Verdict::Good, "agree well enough"),
            (between(0.66, 0.8, 0.9), Verdict::Caution, "too few cases"),
            (between(0.6, 0.667, 0.7), Verdict::Caution, "tentative"),
            (between(0.6, 0.66, 0.7), Verdict::Poor, "disagree too often"),
            (Estimate::undefined("no variance"), Verdict::Caution, "measured: no variance"),
        ];
        for (alpha, verdict, words) in rules {
            let judgement = with(|found| found.reliability.alpha = alpha);
            assert_eq!(judgement.verdict, verdict);
            assert!(judgement.summary.contains(words), "{}", judgement.summary);
            assert_eq!(judgement.fixes.is_empty(), verdict == Verdict::Good);
        }
    }

    #[test]
    fn a_dominant_label_is_named_as_the_cause() {
        let judgement = with(|found| {
            found.reliability.chance_corrected.dominant_share = 0.97;
            found.reliability.chance_corrected.gwet_ac1 = Estimate::new(0.95);
        });
        assert_eq!(judgement.verdict, Verdict::Poor);
        assert!(judgement.summary.contains("mostly give one label"));
    }

    #[test]
    fn the_mean_is_advised_if_it_is_reliable_and_more_raters_if_there_are_too_few() {
        let advice = |average: f64, needed: f64| {
            let judgement = with(|found| {
                found.reliability.icc.average = Estimate::new(average);
                found.reliability.raters_needed = Estimate::new(needed);
            });
            (judgement.advises("Report the mean"), judgement.advises("raters for each case"))
        };
        assert_eq!(advice(0.8, 3.0), (true, false));
        assert_eq!(advice(0.79, 4.0), (false, true));
    }

    #[test]
    fn a_rater_is_named_only_for_a_notable_gain() {
        let names = |without: f64| {
            with(|found| found.reliability.by_rater["llm"].alpha_without = Estimate::new(without))
                .advises("Review `llm`")
        };
        assert!(names(0.66) && !names(0.64));
    }

    #[test]
    fn averaging_runs_is_advised_only_for_a_notable_gain() {
        let advises = |averaged: f64| {
            let stability = serde_json::json!({
                "within_judges": Estimate::new(0.5),
                "between_judge_means": Estimate::new(averaged),
                "by_judge": {},
            });
            with(|found| found.stability = serde_json::from_value(stability).ok())
                .advises("Averaging its runs")
        };
        assert!(advises(0.66) && !advises(0.64));
    }

    #[test]
    fn offsets_are_never_more_urgent_than_caution() {
        let offsets = |consistent: f64| {
            let judgement = with(|found| {
                found.reliability.icc.single = Estimate::new(0.6);
                found.reliability.icc.consistency.single = Estimate::new(consistent);
            });
            let mut fixes = judgement.fixes.into_iter();
            fixes.find(|fix| fix.text.contains("higher throughout")).map(|fix| fix.urgency)
        };
        assert_eq!((offsets(0.66), offsets(0.64)), (Some(Verdict::Caution), None));
    }

    #[test]
    fn the_remedy_follows_what_is_repeated() {
        let remedies =
            [(Role::Rater, "rubric"), (Role::Run, "temperature"), (Role::Prompt, "wording")];
        for (repeats, remedy) in remedies {
            assert!(with(|found| found.repeats = repeats).advises(remedy));
        }
    }
}
