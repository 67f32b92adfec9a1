use super::Disparity;
use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

impl Tabulate for Disparity {
    fn tables(&self) -> Vec<DataTable> {
        let gaps = TableOf::new("gaps", self.measured())
            .text("gap_in", |rate| rate.name())
            .estimate("size", |rate| &self.gap(rate).size)
            .number("by_chance", |rate| self.gap(rate).by_chance)
            .number("p", |rate| self.gap(rate).p)
            .number("p_adjusted", |rate| self.gap(rate).p_adjusted);
        let groups = TableOf::new("groups", &self.fairness.groups)
            .text("group", |(name, _)| name)
            .count("n", |(_, group)| group.n)
            .estimate("outcome", |(_, group)| &group.outcome)
            .estimate("selection", |(_, group)| &group.selection)
            .estimate("tpr", |(_, group)| &group.tpr)
            .estimate("fpr", |(_, group)| &group.fpr)
            .estimate("ece", |(_, group)| Some(&group.calibration.as_ref()?.ece));
        vec![gaps.finish(), groups.finish()]
    }
}
