use ai_core::Caveat;
use ai_report::format::listed;

use super::Scorecard;
use crate::Verdict;
use crate::outcome::{Assess, Judgement};
use crate::present::Words;
use crate::present::words::brief;

impl Assess for Scorecard {
    /// The weakest module decides, whatever the index.
    fn assess(&self, _: &Words) -> Judgement {
        let board = &self.dashboard;
        let verdicts = board.modules.values().map(|module| Verdict::of_grade(module.grade));
        let verdict = verdicts.max().unwrap_or(Verdict::Info);
        let overall = format!("is {} (grade {})", brief(board.index), board.grade);
        let summary = match verdict {
            Verdict::Good | Verdict::Info => format!("The index {overall}, and no module is weak."),
            Verdict::Caution => format!("The index {overall}, and some modules are below a B."),
            Verdict::Poor => {
                let failing = listed(board.failing.iter().map(|module| module.name()));
                format!("The grade for {failing} is F, whatever the index, which {overall}.")
            }
        };
        Judgement::new(verdict, summary)
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }
}

#[cfg(test)]
mod tests {
    use crate::{Spec, Verdict};

    #[test]
    fn the_weakest_module_decides_whatever_the_index() {
        for (fairness, verdict) in
            [("0.8", Verdict::Good), ("0.79", Verdict::Caution), ("0.4", Verdict::Poor)]
        {
            let mut spec = Spec::default();
            for (option, value) in
                [("reliability", "1"), ("calibration", "1"), ("fairness", fairness)]
            {
                spec.set(option, value).unwrap();
            }
            let assessment = crate::dashboard(&spec).unwrap().assessment;
            assert_eq!(assessment.verdict, verdict);
            assert_eq!(assessment.summary.contains("for fairness is F"), verdict == Verdict::Poor);
        }
    }
}
