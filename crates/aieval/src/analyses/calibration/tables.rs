use ai_calibration::Calibration;

use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

impl Tabulate for Calibration {
    fn tables(&self) -> Vec<DataTable> {
        let whole = TableOf::new("calibration", [self])
            .count("n", |found| found.n)
            .word("direction", |found| found.direction)
            .estimate("accuracy", |found| &found.accuracy)
            .estimate("overconfidence", |found| &found.overconfidence)
            .estimate("ece", |found| &found.binned.ece)
            .number("ece_if_calibrated", |found| found.binned.ece_if_calibrated)
            .number("p", |found| found.binned.p)
            .estimate("brier", |found| &found.brier)
            .estimate("log_loss", |found| &found.log_loss)
            .estimate("auroc", |found| &found.auroc);
        let curve = TableOf::new("curve", &self.binned.curve)
            .number("low", |bin| bin.low)
            .number("high", |bin| bin.high)
            .count("n", |bin| bin.n)
            .number("confidence", |bin| bin.confidence)
            .estimate("accuracy", |bin| &bin.accuracy);
        let coverage = TableOf::new("coverage", &self.coverage)
            .number("threshold", |kept| kept.threshold)
            .number("coverage", |kept| kept.coverage)
            .estimate("accuracy", |kept| &kept.accuracy);
        vec![whole.finish(), curve.finish(), coverage.finish()]
    }
}
