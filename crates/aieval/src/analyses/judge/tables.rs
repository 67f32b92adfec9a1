use super::JudgePanel;
use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

impl Tabulate for JudgePanel {
    fn tables(&self) -> Vec<DataTable> {
        let all = &self.panel.judges;
        let judges = TableOf::new("judges", all)
            .text("judge", |(name, _)| name)
            .count("cases", |(_, judge)| judge.cases)
            .count("unscored", |(_, judge)| judge.unscored)
            .flag("can_replace", |(_, judge)| judge.can_replace)
            .estimate("bias", |(_, judge)| &judge.bias)
            .estimate("alpha", |(_, judge)| &judge.alpha)
            .estimate("agreement", |(_, judge)| &judge.agreement)
            .number("winning_rate", |(_, judge)| {
                judge.alt_test.as_ref().map(|test| test.winning_rate)
            })
            .estimate("gain", |(_, judge)| {
                judge.constant_baseline.as_ref().map(|constant| &constant.gain)
            });
        let groups = all
            .iter()
            .flat_map(|(name, judge)| judge.groups.iter().map(move |group| (name, group)));
        let groups = TableOf::new("judge_groups", groups)
            .text("judge", |(name, _)| name)
            .text("group", |(_, (group, _))| group)
            .estimate("bias", |(_, (_, bias))| bias);
        let models = all
            .iter()
            .flat_map(|(name, judge)| judge.models.iter().map(move |model| (name, model)));
        let models = TableOf::new("judge_models", models)
            .text("judge", |(name, _)| name)
            .text("model", |(_, (name, _))| name)
            .estimate("judge_mean", |(_, (_, model))| &model.judge_mean)
            .estimate("human_mean", |(_, (_, model))| &model.human_mean)
            .estimate("bias", |(_, (_, model))| &model.bias)
            .estimate("corrected_mean", |(_, (_, model))| {
                model.powered.as_ref().map(|powered| &powered.mean)
            });
        vec![judges.finish(), groups.finish(), models.finish()]
    }
}
