use super::Bias;
use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

impl Tabulate for Bias {
    fn tables(&self) -> Vec<DataTable> {
        let contrasts = TableOf::new("contrasts", &self.dif.contrasts)
            .text("focal", |contrast| &contrast.focal)
            .text("reference", |contrast| &contrast.reference)
            .flag("tested", |contrast| contrast.verdict.tested)
            .flag("flagged", |contrast| contrast.verdict.flagged)
            .number("p_adjusted", |contrast| contrast.verdict.p_adjusted)
            .estimate("log_odds", |contrast| &contrast.screen.log_odds)
            .estimate("r2_change", |contrast| &contrast.screen.r2_change)
            .word("class", |contrast| contrast.screen.class)
            .number("overlap", |contrast| contrast.screen.overlap.share)
            .estimate("ets_delta", |contrast| Some(&contrast.mantel_haenszel.as_ref()?.delta));
        let raters = TableOf::new("rater_bias", self.rater_tests())
            .text("rater", |row| row.rater)
            .text("focal", |row| &row.contrast.focal)
            .text("reference", |row| &row.contrast.reference)
            .estimate("bias", |row| &row.test.bias.estimate)
            .number("p", |row| row.test.bias.p)
            .number("p_adjusted", |row| row.test.p_adjusted)
            .flag("flagged", |row| row.test.flagged);
        vec![contrasts.finish(), raters.finish()]
    }
}
