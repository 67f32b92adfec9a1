use ai_calibration::{Calibration, Direction, Threshold};
use ai_core::Caveat;
use ai_report::Module;
use ai_report::format::{coefficient, estimate, percent, quantity, value};

use crate::Verdict;
use crate::outcome::{Assess, Fix, Judgement, ModuleEvidence};
use crate::present::Words;
use crate::present::words::brief;

/// An ECE from here up changes decisions.
const NOTABLE: f64 = 0.05;
/// One from here up misleads.
const MISLEADING: f64 = 0.1;
/// Of the thresholds that help, the one that answers nearest to this share of cases is advised.
const USEFUL_COVERAGE: f64 = 0.7;
/// An AUROC that is surely below this is little better than chance.
const USELESS_AUROC: f64 = 0.6;

impl Assess for Calibration {
    fn assess(&self, _: &Words) -> Judgement {
        let verdict = verdict(self);
        Judgement::new(verdict, summary(self, verdict))
            .headed("Calibration", format!("ECE {}", estimate(&self.binned.ece, brief)))
            .with_fixes(remedy(self, verdict))
            .with_fixes(abstaining(self))
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn module(&self) -> Option<ModuleEvidence> {
        let score = 1.0 - self.binned.ece.value?;
        Some(ModuleEvidence { module: Module::Calibration, score, derived_from: "1 - ECE" })
    }
}

fn verdict(found: &Calibration) -> Verdict {
    let ece = &found.binned.ece;
    let beyond_chance = ece.value.unwrap_or(0.0) - found.binned.ece_if_calibrated;
    match found.direction {
        Direction::None if ece.upper.is_some_and(|upper| upper <= MISLEADING) => Verdict::Good,
        Direction::None => Verdict::Caution,
        _ if beyond_chance >= MISLEADING => Verdict::Poor,
        _ if ece.value >= Some(NOTABLE) => Verdict::Caution,
        _ => Verdict::Good,
    }
}

fn summary(found: &Calibration, verdict: Verdict) -> String {
    let (ece, by_chance) =
        (estimate(&found.binned.ece, brief), brief(found.binned.ece_if_calibrated));
    let figure = format!("ECE is {ece}, where chance alone gives {by_chance}");
    let stated =
        percent(found.accuracy.value.unwrap_or(0.0) + found.overconfidence.value.unwrap_or(0.0));
    let versus =
        format!("it averages {stated} against an accuracy of {}", value(&found.accuracy, percent));
    match (found.direction, verdict) {
        (Direction::None, Verdict::Good) => format!("Confidence matches outcomes: {figure}."),
        (Direction::None, _) => {
            format!(
                "No miscalibration was found, but there is too little data to rule it out: {figure}."
            )
        }
        (_, Verdict::Good) => format!("Confidence is off, but only slightly: {figure}."),
        (Direction::Overconfident, _) => format!("Confidence is too high: {versus}. {figure}."),
        (Direction::Underconfident, _) => format!("Confidence is too low: {versus}. {figure}."),
        _ => format!("Confidence is too high in some ranges and too low in others: {figure}."),
    }
}

fn remedy(found: &Calibration, verdict: Verdict) -> Option<Fix> {
    let text = match found.direction {
        _ if verdict == Verdict::Good => return None,
        Direction::None => "Collect more predictions before trusting the stated confidence.".into(),
        _ => format!(
            "Do not read stated confidence as a probability. Recalibrating it on held-out data could take \
             up to {} off the Brier score.",
            coefficient(found.corp.miscalibration)
        ),
    };
    Some(Fix::new(verdict, text))
}

fn abstaining(found: &Calibration) -> Option<Fix> {
    let helps =
        |kept: &&Threshold| kept.coverage < 1.0 && kept.accuracy.lower > found.accuracy.value;
    let distance = |kept: &Threshold| (kept.coverage - USEFUL_COVERAGE).abs();
    if let Some(kept) =
        found.coverage.iter().filter(helps).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    {
        let text = format!(
            "Abstaining below a confidence of {} answers {} of cases, and lifts accuracy from {} to {}.",
            quantity(kept.threshold),
            percent(kept.coverage),
            value(&found.accuracy, percent),
            value(&kept.accuracy, percent)
        );
        return Some(Fix::new(Verdict::Info, text));
    }
    let text = "Confidence hardly tells right answers from wrong ones, so do not abstain by it.";
    (found.auroc.upper? < USELESS_AUROC).then(|| Fix::new(Verdict::Caution, text))
}

#[cfg(test)]
mod tests {
    use ai_core::Estimate;

    use super::*;
    use crate::testing::{assessed, between};

    fn with(direction: Direction, ece: Estimate) -> Judgement {
        assessed("calibration", |found: &mut Calibration| {
            (found.direction, found.binned.ece, found.binned.ece_if_calibrated) =
                (direction, ece, 0.02);
        })
    }

    #[test]
    fn finding_nothing_is_good_only_if_a_misleading_error_is_ruled_out() {
        assert_eq!(with(Direction::None, between(0.0, 0.03, 0.1)).verdict, Verdict::Good);
        for ece in [between(0.0, 0.03, 0.11), Estimate::new(0.03)] {
            let judgement = with(Direction::None, ece);
            assert!(judgement.verdict == Verdict::Caution && judgement.advises("Collect more"));
        }
    }

    #[test]
    fn a_real_error_is_judged_by_its_size_beyond_chance() {
        let rules = [
            (0.049, Verdict::Good),
            (0.05, Verdict::Caution),
            (0.119, Verdict::Caution),
            (0.121, Verdict::Poor),
        ];
        for (ece, verdict) in rules {
            let judgement = with(Direction::Overconfident, Estimate::new(ece));
            assert_eq!(
                (judgement.verdict, judgement.advises("Recalibrating")),
                (verdict, ece >= 0.05)
            );
        }
    }

    #[test]
    fn the_summary_gives_the_direction() {
        let directions = [
            (Direction::Overconfident, "too high:"),
            (Direction::Underconfident, "too low:"),
            (Direction::Mixed, "in some ranges"),
        ];
        for (direction, words) in directions {
            assert!(with(direction, Estimate::new(0.2)).summary.contains(words));
        }
    }

    #[test]
    fn abstaining_is_advised_if_it_surely_helps_and_warned_of_if_it_surely_cannot() {
        let advice = |lower: f64, auroc: f64| {
            let judgement = assessed("calibration", |found: &mut Calibration| {
                (found.accuracy, found.auroc) = (Estimate::new(0.7), between(0.4, 0.5, auroc));
                for kept in &mut found.coverage {
                    kept.accuracy = between(lower, 0.8, 0.9);
                }
            });
            (judgement.advises("Abstaining below"), judgement.advises("do not abstain"))
        };
        assert_eq!(advice(0.71, 0.59), (true, false));
        assert_eq!(advice(0.7, 0.59), (false, true));
        assert_eq!(advice(0.7, 0.6), (false, false));
    }
}
