use ai_core::Caveat;
use ai_reliability::{Judge, Judges};
use ai_report::format::{counted, fixed, listed, percent, quantity};

use super::JudgePanel;
use crate::Verdict;
use crate::outcome::{Assess, Fix, Judgement};
use crate::present::Words;
use crate::present::words::{brief, named, score_label, trimmed};

/// How far a judge's alpha may surely lie below the people's.
const NOTABLE_LAG: f64 = 0.1;
/// The cases that a judge may skip, for each that it scores.
const TOLERABLE_GAPS: f64 = 0.05;
/// Below this alpha, matching the people means little.
const WEAK_AGREEMENT: f64 = 0.4;
/// The labelled cases are called unlike the rest below this corrected p-value.
const UNREPRESENTATIVE_P: f64 = 0.01;
/// A score that people gave less often is too rare to quote the misses of.
const FEWEST_TO_QUOTE: usize = 10;
/// More fit judges than this are counted, not named.
const MOST_NAMED: usize = 3;

impl Assess for JudgePanel {
    fn assess(&self, _: &Words) -> Judgement {
        let ranked = self.ranked();
        let Some(&(name, best)) = ranked.first() else {
            return Judgement::new(Verdict::Info, "There are no judges.");
        };
        let fit = ranked.iter().filter(|(_, judge)| judge.can_replace == Some(true));
        let fit: Vec<&String> = fit.map(|&(name, _)| name).collect();
        let (mut verdict, mut summary) = self.answer(name, best, &fit);
        summary += &self.alphas(name, best).unwrap_or_default();
        let doubts = self.doubts(best);
        if verdict == Verdict::Good && !doubts.is_empty() {
            verdict = Verdict::Caution;
            summary += &format!(" But {}.", listed(doubts));
        }
        let figure =
            format!("{} of {} can replace a person", fit.len(), counted(ranked.len(), "judge"));
        let notes =
            [read_with_bias(name, best), self.report_corrected_means(best)].into_iter().flatten();
        Judgement::new(verdict, summary)
            .headed("Judges against people", figure)
            .with_fixes(remedy(name, best, verdict).map(|fix| Fix::new(verdict, fix)))
            .with_fixes(notes.map(|fix| Fix::new(Verdict::Info, fix)))
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }
}

impl JudgePanel {
    /// Those that can replace a person come first, and then those that agree most.
    pub(super) fn ranked(&self) -> Vec<(&String, &Judge)> {
        let is_fit = |judge: &Judge| judge.can_replace == Some(true);
        let alpha = |judge: &Judge| judge.alpha.value.unwrap_or(f64::MIN);
        let mut ranked: Vec<_> = self.panel.judges.iter().collect();
        ranked.sort_by(|(_, a), (_, b)| {
            is_fit(b).cmp(&is_fit(a)).then(alpha(b).total_cmp(&alpha(a)))
        });
        ranked
    }

    fn answer(&self, name: &str, best: &Judge, fit: &[&String]) -> (Verdict, String) {
        let judges = self.panel.judges.len();
        match (&best.undecided, fit.len()) {
            (Some(missing), 0) => {
                (Verdict::Caution, format!("There is no verdict on `{name}`: {missing}."))
            }
            (None, 0) if judges == 1 => (
                Verdict::Poor,
                format!("`{name}` cannot stand in for the people: {}.", self.shortfall(best)),
            ),
            (None, 0) => {
                let none = "No judge is shown to be able to stand in for the people";
                (
                    Verdict::Poor,
                    format!("{none}. The closest is `{name}`, and {}.", self.shortfall(best)),
                )
            }
            (_, ..=MOST_NAMED) => {
                (Verdict::Good, format!("{} can stand in for a person.", named(fit)))
            }
            (_, many) => {
                let summary = format!(
                    "{many} of {judges} judges can stand in for a person, and `{name}` is the closest."
                );
                (Verdict::Good, summary)
            }
        }
    }

    fn alphas(&self, name: &str, best: &Judge) -> Option<String> {
        let who = if self.panel.judges.len() == 1 { "it".into() } else { format!("`{name}`") };
        let mut text =
            format!(" Between {who} and a person, alpha is {}", brief(best.alpha.value?));
        if let Some(people) = self.panel.human_alpha.value {
            text += &format!(", and among the people it is {}", brief(people));
        }
        Some(text + ".")
    }

    fn shortfall(&self, judge: &Judge) -> String {
        let mut failures = Vec::new();
        if let Some(test) = judge.alt_test.as_ref().filter(|test| !test.passed) {
            let matched = fixed(test.winning_rate * test.humans as f64, 0);
            failures.push(format!("it is shown to match only {matched} of {} people", test.humans));
        }
        if let Some(constant) = judge.constant_baseline.as_ref().filter(|constant| !constant.beaten)
        {
            let answer = score_label(&self.labels, constant.answer);
            failures.push(format!("it does no better than always answering {answer}"));
        }
        listed(failures)
    }

    /// What speaks against a judge that passes both tests.
    fn doubts(&self, judge: &Judge) -> Vec<String> {
        let mut doubts = Vec::new();
        // Where one score is rare, the test's handicap can exceed all that there is to get wrong.
        let bounds = judge.alpha.upper.zip(self.panel.human_alpha.lower);
        if bounds.is_some_and(|(judge, people)| judge < people - NOTABLE_LAG) {
            let misses = self.worst_misses(judge).unwrap_or_default();
            doubts.push(format!(
                "it agrees with people clearly less than they do with each other{misses}"
            ));
        }
        if let Some([better, worse]) = judge.reversed.first() {
            doubts
                .push(format!("it does not put `{better}` above `{worse}`, as people clearly do"));
        }
        if judge.unscored as f64 > TOLERABLE_GAPS * judge.cases as f64 {
            let cases = counted(judge.unscored, "case");
            doubts.push(format!(
                "it has no score for {cases} that people scored, which may be the hard ones"
            ));
        }
        doubts
    }

    /// The people's score that the judge departs from most often.
    fn worst_misses(&self, judge: &Judge) -> Option<String> {
        let confusion = judge.confusion.as_ref()?;
        let mut misses = Vec::new();
        for (own, (&score, row)) in confusion.scores.iter().zip(&confusion.counts).enumerate() {
            let all: usize = row.iter().sum();
            if all >= FEWEST_TO_QUOTE {
                misses.push((1.0 - *row.get(own)? as f64 / all as f64, score));
            }
        }
        let (share, score) = misses.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let (share, score) = (percent(share), score_label(&self.labels, score));
        Some(format!(", and gives another score to {share} of what they score {score}"))
    }

    fn report_corrected_means(&self, best: &Judge) -> Option<String> {
        best.models.values().find_map(|model| model.powered.as_ref())?;
        Some(format!(
            "Report the corrected means, which use the people's labels to remove the judge's bias. \
             \"To label\" is how many more labels an interval {} wide needs; set that with --width.",
            trimmed(self.panel.width)
        ))
    }
}

fn remedy(name: &str, best: &Judge, verdict: Verdict) -> Option<String> {
    Some(match best.can_replace {
        None => {
            "Have two people, and better three, score the same 50 to 100 cases as the judge.".into()
        }
        Some(false) => format!(
            "Keep people in the loop. Revise the rubric of `{name}` where it departs from them, and \
             test it again on fresh cases."
        ),
        Some(true) if verdict == Verdict::Good => return None,
        Some(true) => format!(
            "Do not rely on `{name}` alone: have people check close calls, and the cases that it gets \
             wrong or skips."
        ),
    })
}

/// For a bias whose interval leaves out zero.
fn read_with_bias(name: &str, judge: &Judge) -> Option<String> {
    let (lower, upper) = judge.bias.interval()?;
    let bias = judge.bias.value.filter(|_| lower * upper > 0.0)?;
    let (size, direction) = (quantity(bias.abs()), if bias > 0.0 { "higher" } else { "lower" });
    Some(format!("Do not read the scores of `{name}` as people's: they run {size} {direction}."))
}

/// What the figures themselves warn of.
pub(super) fn caveats_on(panel: &Judges) -> Vec<Caveat> {
    let mut caveats = Vec::new();
    let models = panel.judges.values().flat_map(|judge| judge.models.values());
    let p: Vec<f64> =
        models.filter_map(|model| model.powered.as_ref()?.p_unrepresentative).collect();
    if ai_core::holm(&p).iter().any(|&p| p < UNREPRESENTATIVE_P) {
        let message = "A judge scores the labelled cases unlike the rest, so they may not be a random \
                       sample. The corrected means assume that they are.";
        caveats.push(Caveat::new("labels_not_random", message));
    }
    if panel.human_alpha.value.is_some_and(|alpha| alpha < WEAK_AGREEMENT) {
        let message = "The people agree little with each other, so matching them is a low bar. Tighten \
                       their rubric before relying on any verdict.";
        caveats.push(Caveat::new("people_disagree", message));
    }
    caveats
}

#[cfg(test)]
mod tests {
    use ai_core::Estimate;

    use super::*;
    use crate::testing::{assessed, between, sample};

    /// One judge that nothing speaks against, until it is altered.
    fn with(alter: impl FnOnce(&mut Judge)) -> Judgement {
        assessed("judge", |found: &mut JudgePanel| {
            found.panel.human_alpha = between(0.75, 0.8, 0.85);
            found.panel.judges.truncate(1);
            let judge = &mut found.panel.judges[0];
            (judge.can_replace, judge.cases, judge.unscored) = (Some(true), 100, 0);
            (judge.alpha, judge.bias) = (between(0.7, 0.8, 0.9), between(-0.1, 0.0, 0.1));
            judge.reversed.clear();
            alter(judge);
        })
    }

    #[test]
    fn the_verdict_follows_the_two_tests() {
        let fit = with(|_| {});
        assert!(fit.verdict == Verdict::Good && fit.fixes.is_empty());
        let unfit = with(|judge| {
            judge.can_replace = Some(false);
            judge.alt_test.as_mut().unwrap().passed = false;
            judge.constant_baseline.as_mut().unwrap().beaten = false;
        });
        assert!(unfit.verdict == Verdict::Poor && unfit.advises("Keep people in the loop"));
        assert!(
            unfit.summary.contains("shown to match only")
                && unfit.summary.contains("always answering")
        );
        let open =
            with(|judge| (judge.can_replace, judge.undecided) = (None, Some("too few".into())));
        assert!(open.verdict == Verdict::Caution && open.advises("Have two people"));
    }

    #[test]
    fn each_doubt_takes_a_pass_down_to_caution() {
        let verdict = |alter: fn(&mut Judge)| with(alter).verdict;
        assert_eq!(verdict(|judge| judge.alpha = between(0.5, 0.6, 0.64)), Verdict::Caution);
        assert_eq!(verdict(|judge| judge.alpha = between(0.5, 0.6, 0.66)), Verdict::Good);
        assert_eq!(verdict(|judge| judge.unscored = 6), Verdict::Caution);
        assert_eq!(verdict(|judge| judge.unscored = 5), Verdict::Good);
        let reversed = with(|judge| judge.reversed.push(["a", "b"].map(Into::into)));
        assert!(
            reversed.summary.contains("put `a` above `b`") && reversed.advises("Do not rely on")
        );
    }

    #[test]
    fn only_a_clear_bias_is_pointed_out() {
        assert!(with(|judge| judge.bias = between(-0.5, -0.3, -0.1)).advises("lower."));
        assert!(!with(|judge| judge.bias = between(-0.1, 0.3, 0.5)).advises("they run"));
    }

    #[test]
    fn a_judge_that_passes_is_ranked_above_one_that_only_agrees_more() {
        let mut found: JudgePanel = sample("judge");
        let mut other = found.panel.judges[0].clone();
        (other.can_replace, other.alpha) = (Some(true), Estimate::new(0.0));
        for judge in found.panel.judges.values_mut() {
            judge.can_replace = Some(false);
        }
        found.panel.judges.insert("other".into(), other);
        assert_eq!(found.ranked()[0].0, "other");
    }

    #[test]
    fn people_who_barely_agree_are_a_caveat() {
        let mut panel = sample::<JudgePanel>("judge").panel;
        for (alpha, caveats) in [(0.39, 1), (0.4, 0)] {
            panel.human_alpha = Estimate::new(alpha);
            assert_eq!(caveats_on(&panel).len(), caveats);
        }
    }
}
