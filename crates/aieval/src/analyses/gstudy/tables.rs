use ai_gtheory::Coefficients;

use super::Variance;
use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

impl Tabulate for Variance {
    fn tables(&self) -> Vec<DataTable> {
        let study = &self.study;
        let whole = TableOf::new("dependability", [study])
            .text("object", |_| &self.object)
            .count("observations", |study| study.observations)
            .flag("converged", |study| study.converged)
            .coefficients(|study| &study.coefficients);
        let components = TableOf::new("components", &study.components)
            .text("object", |_| &self.object)
            .text("term", |(name, _)| name)
            .word("role", |(_, component)| component.role)
            .estimate("variance", |(_, component)| &component.variance)
            .number("share", |(_, component)| component.share)
            .number("error_share", |(_, component)| component.error_share);
        let scores = TableOf::new("scores", &study.scores)
            .text("object", |_| &self.object)
            .text("label", |score| &score.object)
            .count("observations", |score| score.observations)
            .number("observed", |score| score.observed)
            .number("shrunken", |score| score.shrunken);
        vec![whole.finish(), components.finish(), scores.finish()]
    }
}

impl<Row: Copy> TableOf<Row> {
    /// The columns that a G-study and each design of a D-study have.
    pub(in crate::analyses) fn coefficients<'a>(
        self,
        of: impl Fn(Row) -> &'a Coefficients,
    ) -> Self {
        self.estimate("g", |row| &of(row).g)
            .estimate("phi", |row| &of(row).phi)
            .estimate("phi_lambda", |row| &of(row).phi_lambda)
            .estimate("relative_sem", |row| &of(row).relative_sem)
            .estimate("absolute_sem", |row| &of(row).absolute_sem)
            .estimate("detectable_difference", |row| &of(row).detectable_difference)
    }
}
