use super::Robustness;
use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

impl Tabulate for Robustness {
    fn tables(&self) -> Vec<DataTable> {
        let wording = self.prompt_sensitivity.as_ref();
        let whole = TableOf::new("robustness", [self])
            .maybe_text("baseline", |found| found.baseline.as_ref())
            .estimate("index", |found| &found.index)
            .estimate("sensitivity_ratio", |_| Some(&wording?.ratio))
            .estimate("noise_ratio", |_| wording?.noise_ratio.as_ref());
        let perturbations = TableOf::new("perturbations", &self.perturbations)
            .text("perturbation", |(name, _)| name)
            .count("cases", |(_, found)| found.cases)
            .estimate("flip_rate", |(_, found)| &found.flip_rate)
            .estimate("mean_change", |(_, found)| &found.mean_change)
            .estimate("mean_abs_change", |(_, found)| &found.mean_abs_change)
            .estimate("correlation", |(_, found)| &found.correlation)
            .estimate("excess_flip_rate", |(_, found)| {
                Some(&found.noise.as_ref()?.excess_flip_rate)
            });
        let brittle = TableOf::new("brittle", &self.brittle)
            .text("case", |case| &case.case)
            .number("flip_rate", |case| case.flip_rate)
            .number("mean_abs_change", |case| case.mean_abs_change);
        vec![whole.finish(), perturbations.finish(), brittle.finish()]
    }
}
