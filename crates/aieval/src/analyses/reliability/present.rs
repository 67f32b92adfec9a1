use ai_reliability::{Estimator, Level, RaterSummary};
use ai_report::format::{coefficient, count, counted, percent, quantity};
use ai_report::{Chart, Section, Table};

use super::{Agreement, charts};
use crate::Role;
use crate::present::methods::{KRIPPENDORFF, PATTERSON, Source, bootstrap, mover};
use crate::present::words::{Measure, Optional, brief, capitalised, sparse_table};
use crate::present::{Methods, Present, Words};

const MOST_RATERS: usize = 8;
/// A range of the scale with fewer cases has too rough an error to quote.
const FEWEST_IN_A_BIN: usize = 5;

const SHROUT: Source = Source {
    cited: "Shrout and Fleiss, 1979",
    rest: "Intraclass correlations: Uses in assessing rater reliability. Psychological \
        Bulletin, 86(2), 420–428.",
};

impl Present for Agreement {
    fn question(&self, words: &Words) -> String {
        format!("Do the {}s agree?", words.one(&self.repeats_column))
    }

    fn body(&self, words: &Words) -> Section {
        let one = words.one(&self.repeats_column);
        Section::new("")
            .table(words.measures(self.measures(&one)))
            .paragraph(self.basis(&one))
            .table(self.raters(&one))
            .paragraph(self.error_along_the_scale(&one))
    }

    fn charts(&self, words: &Words) -> Vec<Chart> {
        charts::all(self, words)
    }

    fn methods(&self, words: &Words) -> Option<Methods> {
        let result = &self.reliability;
        let fitted = match result.icc.estimator {
            Estimator::Reml => format!(
                ", were estimated by restricted maximum likelihood {PATTERSON}, and have intervals by {}",
                mover()
            ),
            Estimator::Moments => ", were estimated by the method of moments, and have jackknife \
                                   intervals over cases and raters"
                .into(),
            _ => format!(" and have intervals by {}", mover()),
        };
        let alpha = format!(
            "Agreement among {} on {} was measured by Krippendorff's alpha at the {} level \
             {KRIPPENDORFF}, with an interval from {}.",
            words.count(result.raters as u64, &self.repeats_column),
            counted(result.cases, "case"),
            result.level,
            bootstrap(words)
        );
        let icc = format!(
            "Intraclass correlations are for absolute agreement in a two-way random model {SHROUT}{fitted}."
        );
        Some(Methods::new(alpha, &[SHROUT]).and_if(result.icc.single.value.is_some(), icc))
    }
}

impl Agreement {
    fn measures(&self, one: &str) -> Vec<Measure<'_>> {
        let result = &self.reliability;
        let (icc, chance) = (&result.icc, &result.chance_corrected);
        let is_nominal = result.level == Level::Nominal;
        let alpha = format!("Krippendorff's alpha ({})", result.level);
        let mut rows =
            vec![Measure::new(alpha, &result.alpha, "agreement beyond chance; 1 is perfect")];
        let mut add =
            |name: &str, estimate, meaning: &str| rows.push(Measure::new(name, estimate, meaning));
        if is_nominal || result.has_dominant_label() {
            add(
                "Raw agreement",
                &chance.raw_agreement,
                &format!("share of pairs of {one}s who match"),
            );
            add("Gwet's AC1", &chance.gwet_ac1, "beyond chance, unmoved by rare labels");
            add("Fleiss' kappa", &chance.fleiss_kappa, "beyond chance, much like alpha");
        }
        match &result.cohen_kappa {
            Some(kappa) if is_nominal => {
                add("Cohen's kappa", &kappa.unweighted, "beyond chance, for this pair");
            }
            Some(kappa) => {
                let meaning = "the same, with credit for near misses";
                add("Cohen's kappa (quadratic)", &kappa.quadratic, meaning);
            }
            None => {}
        }
        if !is_nominal && result.alpha.value.is_some() {
            let is_complete = Some(result.ratings) == result.cases.checked_mul(result.raters);
            let panel = if is_complete {
                format!("all {} {one}s", result.raters)
            } else {
                "a case's scores".into()
            };
            add("ICC(2,1)", &icc.single, &format!("share of one {one}'s score that is real"));
            add("ICC(2,k)", &icc.average, &format!("the same for the mean of {panel}"));
        }
        if !is_nominal && result.cronbach_alpha.value.is_some() {
            let meaning = format!("the same, forgiving a {one}'s offset");
            add("Cronbach's alpha", &result.cronbach_alpha, &meaning);
        }
        if let Some(decisions) = &result.decision_consistency {
            let meaning = format!("all {one}s agree on passing at {}", decisions.cutpoint);
            add("Decision consistency", &decisions.consistency, &meaning);
            add("Decision kappa", &decisions.kappa, "pairs agree on it, beyond chance");
        }
        if let Some(stability) = &self.stability {
            add("Stability", &stability.within_judges, &format!("alpha between runs of one {one}"));
            add(
                "Agreement of means",
                &stability.between_judge_means,
                "alpha once runs are averaged",
            );
        }
        rows
    }

    fn basis(&self, one: &str) -> String {
        let result = &self.reliability;
        let mut text = format!(
            "From {} of {}",
            counted(result.ratings, "score"),
            counted(result.cases, "case")
        );
        if self.unit.len() > 1 {
            text += &format!(" (each `{}`)", self.unit.join("` × `"));
        }
        text += &format!(" by {} {one}s.", count(result.raters));
        if result.icc.estimator != Estimator::Anova && result.icc.single.value.is_some() {
            text += " The panel has gaps; the ICCs allow for them, and no case is dropped.";
        }
        if self.repeats == Role::Rater && result.alpha.value > Some(0.0) {
            text += &format!(" Agreement is not validity: {one}s can share a mistake.");
        }
        text
    }

    /// Those without whom alpha would be highest come first.
    fn raters(&self, one: &str) -> Table {
        type Rater<'a> = (&'a String, &'a RaterSummary);
        let without = |rater: &RaterSummary| rater.alpha_without.value.unwrap_or(f64::NEG_INFINITY);
        let mut raters: Vec<(&String, Rater)> =
            self.reliability.by_rater.iter().map(|rater| (rater.0, rater)).collect();
        raters.sort_by(|(_, a), (_, b)| without(b.1).total_cmp(&without(a.1)));
        let stability = |name: &String| self.stability.as_ref()?.by_judge.get(name)?.value;
        let columns: [Optional<Rater>; 7] = [
            Optional("Mean", &|(_, rater)| rater.mean.value.map(quantity)),
            Optional("Spread", &|(_, rater)| rater.spread.value.map(quantity)),
            Optional("Harsher by", &|(_, rater)| rater.severity.value.map(quantity)),
            Optional("Correlation", &|(_, rater)| rater.correlation.value.map(brief)),
            Optional("Same score", &|(_, rater)| rater.agreement.value.map(percent)),
            Optional("Alpha without", &|(_, rater)| rater.alpha_without.value.map(coefficient)),
            Optional("Stability", &|(name, _)| stability(name).map(coefficient)),
        ];
        sparse_table(&capitalised(one), &columns, &raters, MOST_RATERS, &format!("{one}s"))
    }

    /// Where on the scale one score is least sure.
    fn error_along_the_scale(&self, one: &str) -> String {
        let mut errors = Vec::new();
        for bin in
            self.reliability.conditional_sem.iter().filter(|bin| bin.cases >= FEWEST_IN_A_BIN)
        {
            if let Some(error) = bin.sem.value {
                errors.push((error, format!("{} to {}", quantity(bin.low), quantity(bin.high))));
            }
        }
        errors.sort_by(|a, b| a.0.total_cmp(&b.0));
        match &errors[..] {
            [(least, best), .., (most, worst)] if *most > 0.0 => format!(
                "One {one}'s typical error runs from {} on cases that average {best}, to {} on those \
                 that average {worst}.",
                quantity(*least),
                quantity(*most)
            ),
            _ => String::new(),
        }
    }
}
