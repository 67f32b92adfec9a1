use super::Agreement;
use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

impl Tabulate for Agreement {
    fn tables(&self) -> Vec<DataTable> {
        let (result, stability) = (&self.reliability, self.stability.as_ref());
        let whole = TableOf::new("agreement", [result])
            .count("cases", |result| result.cases)
            .count("raters", |result| result.raters)
            .count("ratings", |result| result.ratings)
            .word("level", |result| result.level)
            .estimate("alpha", |result| &result.alpha)
            .estimate("icc_single", |result| &result.icc.single)
            .estimate("icc_average", |result| &result.icc.average)
            .estimate("cronbach_alpha", |result| &result.cronbach_alpha)
            .estimate("raw_agreement", |result| &result.chance_corrected.raw_agreement)
            .estimate("fleiss_kappa", |result| &result.chance_corrected.fleiss_kappa)
            .estimate("gwet_ac1", |result| &result.chance_corrected.gwet_ac1)
            .number("raters_needed", |result| result.raters_needed.value);
        let raters = TableOf::new("raters", &result.by_rater)
            .text("rater", |(name, _)| name)
            .count("ratings", |(_, rater)| rater.ratings)
            .number("mean", |(_, rater)| rater.mean.value)
            .number("spread", |(_, rater)| rater.spread.value)
            .estimate("severity", |(_, rater)| &rater.severity)
            .estimate("correlation", |(_, rater)| &rater.correlation)
            .estimate("agreement", |(_, rater)| &rater.agreement)
            .number("alpha_without", |(_, rater)| rater.alpha_without.value)
            .estimate("stability", |(name, _)| stability?.by_judge.get(name));
        let disputed = TableOf::new("disputed", &result.disputed)
            .text("case", |dispute| &dispute.case)
            .number("disagreement", |dispute| dispute.disagreement);
        let errors = TableOf::new("conditional_sem", &result.conditional_sem)
            .number("low", |bin| bin.low)
            .number("high", |bin| bin.high)
            .count("cases", |bin| bin.cases)
            .estimate("sem", |bin| &bin.sem);
        vec![whole.finish(), raters.finish(), disputed.finish(), errors.finish()]
    }
}
