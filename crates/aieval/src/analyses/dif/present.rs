use ai_dif::{Basis, Contrast, RaterBias};
use ai_report::format::{
    coefficient, estimate, fixed, interval, p_value, percent, quantity, value,
};
use ai_report::{Chart, Section, Table};

use super::assess::size;
use super::{Bias, INFO, charts};
use crate::Role;
use crate::present::methods::{HOLM, Source, bootstrap};
use crate::present::words::{brief, capitalised, clearest_first, named, test_result};
use crate::present::{Methods, Present, Words};

const MOST_CONTRASTS: usize = 12;
const MOST_RATERS: usize = 8;

const MANTEL: Source = Source {
    cited: "Mantel and Haenszel, 1959",
    rest: "Statistical aspects of the analysis of data from retrospective studies of disease. \
        Journal of the National Cancer Institute, 22(4), 719–748.",
};
const ZUMBO: Source = Source {
    cited: "Zumbo, 1999",
    rest: "A Handbook on the Theory and Methods of Differential Item Functioning (DIF). \
        Department of National Defence, Ottawa.",
};

/// One rater's test on one group.
#[derive(Clone, Copy)]
pub(super) struct RaterTest<'a> {
    pub rater: &'a String,
    pub contrast: &'a Contrast,
    pub test: &'a RaterBias,
}

impl Present for Bias {
    fn question(&self, _: &Words) -> String {
        INFO.question.into()
    }

    fn body(&self, words: &Words) -> Section {
        Section::new("")
            .table(self.contrasts(words))
            .table(self.raters(words))
            .table(self.mantel_haenszel())
            .paragraph(self.basis(words))
    }

    fn charts(&self, words: &Words) -> Vec<Chart> {
        charts::all(self, words)
    }

    fn methods(&self, words: &Words) -> Option<Methods> {
        let test = match self.dif.basis {
            Basis::Raters => {
                "Each rater's scores were regressed on the group and on another rater's scores, \
                 instrumented by the rest, with jackknife standard errors"
            }
            Basis::Instrumented => {
                "Scores were regressed on the group and on one outside rating of quality, instrumented \
                 by the others, with jackknife standard errors"
            }
            _ => {
                "Scores were compared at equal values of an outside measure of quality, by a \
                 cluster-level test of spline residuals"
            }
        };
        let text = format!(
            "{test}; p-values were adjusted for multiplicity {HOLM}. Effect sizes come from nested \
             proportional-odds models {ZUMBO}, with intervals from {}.",
            bootstrap(words)
        );
        let is_binary =
            self.dif.contrasts.iter().any(|contrast| contrast.mantel_haenszel.is_some());
        let odds =
            format!("The common odds ratio across strata of quality is also given {MANTEL}.");
        Some(Methods::new(text, &[MANTEL, ZUMBO]).and_if(is_binary, odds))
    }
}

fn result(p: Option<f64>, flagged: bool) -> String {
    p.map_or("not tested".into(), |p| test_result(p, flagged))
}

impl Bias {
    /// The clearest first.
    pub(super) fn rater_tests(&self) -> Vec<RaterTest<'_>> {
        let mut tests = Vec::new();
        for contrast in &self.dif.contrasts {
            tests.extend(contrast.raters.iter().map(|(rater, test)| RaterTest {
                rater,
                contrast,
                test,
            }));
        }
        tests.sort_by(|a, b| clearest_first(a.test.bias.p, b.test.bias.p));
        tests
    }

    fn contrasts(&self, words: &Words) -> Table {
        let contrasts = self.clearest_first();
        let Some(first) = contrasts.first() else { return Table::default() };
        let row = |Contrast { focal, screen, verdict, .. }: &Contrast| {
            let odds = screen.log_odds.map(f64::exp);
            [
                focal.clone(),
                value(&odds, quantity),
                interval(&odds, quantity),
                format!("{} ({})", size(screen.class), value(&screen.r2_change, coefficient)),
                percent(screen.overlap.share),
                result(verdict.p_adjusted, verdict.flagged),
            ]
        };
        Table::new([format!("Against {}", first.reference)])
            .numeric("Odds ratio")
            .numeric(&words.interval)
            .text("Effect (R² change)")
            .numeric("Overlap")
            .text("Test")
            .first_rows(contrasts.iter().copied().map(row), MOST_CONTRASTS, "groups")
    }

    fn raters(&self, words: &Words) -> Table {
        let mut tests = self.rater_tests();
        tests.retain(|row| row.test.bias.p.is_some());
        let row = |RaterTest { rater, contrast, test }| {
            [
                rater.clone(),
                contrast.focal.clone(),
                value(&test.bias.estimate, quantity),
                interval(&test.bias.estimate, quantity),
                result(test.p_adjusted, test.flagged),
            ]
        };
        Table::new([capitalised(&words.of_role(Role::Rater)), "Group".into()])
            .numeric("Extra score")
            .numeric(&words.interval)
            .text("Test")
            .first_rows(tests.into_iter().map(row), MOST_RATERS, "tests")
    }

    fn mantel_haenszel(&self) -> Table {
        let row = |contrast: &Contrast| {
            let test = contrast.mantel_haenszel.as_ref()?;
            let class = test.class.map(|class| format!("{class:?}")).unwrap_or_default();
            Some([contrast.focal.clone(), estimate(&test.delta, brief), class, p_value(test.p?)])
        };
        let rows: Vec<_> = self.dif.contrasts.iter().filter_map(row).collect();
        Table::new(["Mantel-Haenszel"])
            .numeric("ETS delta (below 0 is against it)")
            .text("ETS class")
            .text("Plain test")
            .first_rows(rows.into_iter(), MOST_CONTRASTS, "groups")
    }

    fn basis(&self, words: &Words) -> String {
        let mut text = match &self.conditioner[..] {
            [] => format!(
                "Quality is the mean of the other {}s' scores, so the odds ratio (of a higher score) and \
                 the effect also hold some of any real gap in quality.",
                words.of_role(Role::Rater)
            ),
            names => format!(
                "Quality comes from {}. The odds ratio is that of a higher score at equal quality.",
                named(names)
            ),
        };
        text += " Overlap is the share of scores at a quality that both groups reach.";
        if let (Some(unit), [only]) = (&self.tested_by, &self.dif.contrasts[..]) {
            let [in_reference, in_focal] =
                only.verdict.clusters.map(|units| words.count(units as u64, unit));
            let gap = only.screen.overlap.quality_gap.value.unwrap_or(0.0);
            let lead = format!(
                "{} SD {}",
                fixed(gap.abs(), 2),
                if gap < 0.0 { "lower" } else { "higher" }
            );
            let Contrast { focal, reference, .. } = only;
            text += &format!(
                " `{focal}` ({in_focal}) is {lead} in quality than `{reference}` ({in_reference})."
            );
        }
        text
    }
}
