//! How far each case's mean moves, with a bootstrap of the cases.

use ai_core::summary::variance_of_sums;
use ai_core::{Estimate, Inference, Replicates};

use crate::Outputs;
use crate::outputs::{Row, cells, runs_under};

/// For each condition, the sums of 1, x, y, xx, yy, xy, |y − x| and (y − x)², with x the baseline.
const SUMS: usize = 8;
/// For each condition: the mean change, its size, its mean square and the correlation.
const STATISTICS: usize = 4;

/// In standard units.
pub(super) struct Changes {
    by_condition: Vec<Replicates>,
    /// The mean size of a change, in standard deviations of the baseline.
    relative: Replicates,
}

impl Changes {
    pub fn resample(
        outputs: &Outputs,
        cases: &[&[Row]],
        baseline: usize,
        inference: &Inference,
    ) -> Self {
        let add = |case: usize, times: f64, sums: &mut [f64]| {
            let Some(before) = runs_under(cases[case], baseline) else { return };
            let x = outputs.mean(before);
            for runs in cells(cases[case]) {
                let y = outputs.mean(runs);
                let parts = [1.0, x, y, x * x, y * y, x * y, (y - x).abs(), (y - x).powi(2)];
                for (sum, part) in sums[runs[0].condition as usize * SUMS..].iter_mut().zip(parts) {
                    *sum += times * part;
                }
            }
        };
        let conditions = outputs.condition.levels();
        let mut by_condition =
            outputs
                .bootstrap()
                .run_on_sums(inference, SUMS * conditions, add, |sums| statistics(sums, baseline));
        let relative = by_condition.remove(STATISTICS * conditions);
        Self { by_condition, relative }
    }

    /// The mean change, its size, its mean square and the correlation.
    pub fn of(&self, condition: usize) -> &[Replicates; STATISTICS] {
        &self.by_condition.as_chunks().0[condition]
    }

    pub fn index(&self) -> Estimate {
        let relative = self
            .relative
            .to_spread("the baseline does not vary between cases, so a change has no scale");
        relative
            .negated()
            .map(|less| (1.0 + less).max(0.0))
            .with_se(relative.se.unwrap_or(f64::NAN))
    }
}

/// The statistics of each condition, and last the relative change.
fn statistics(sums: &[f64], baseline: usize) -> Vec<f64> {
    let by_condition = sums.as_chunks::<SUMS>().0;
    let (mut all, mut total_change, mut compared) = (Vec::new(), 0.0, 0.0);
    for (condition, &[n, x, y, xx, yy, xy, size, squares]) in by_condition.iter().enumerate() {
        let spread = (variance_of_sums(n, x, xx) * variance_of_sums(n, y, yy)).sqrt();
        let correlation = if spread > 0.0 {
            ((xy - x * y / n) / (n - 1.0) / spread).clamp(-1.0, 1.0)
        } else {
            f64::NAN
        };
        all.extend([(y - x) / n, size / n, squares / n, correlation]);
        if condition != baseline && n > 0.0 {
            total_change += size / n;
            compared += 1.0;
        }
    }
    let [n, x, _, xx, ..] = by_condition[baseline];
    all.push(total_change / compared / variance_of_sums(n, x, xx).sqrt());
    all
}
