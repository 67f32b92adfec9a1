mod replicates;
mod scheme;
mod sums;

use rayon::prelude::*;

use self::replicates::Context;
pub use self::replicates::Replicates;
use self::scheme::{Members, Scheme};
use crate::{Factor, Inference, control, random};

/// A seeded, parallel bootstrap of cases, or of the clusters that they were sampled in.
///
/// Cases with the same data share a *pattern*. A resample is the number of times that each
/// pattern was drawn, so with few patterns its cost does not grow with the cases.
///
/// ```
/// use ai_core::{Bootstrap, Factor, Inference};
///
/// let passed = Factor::from_labels((0..400).map(|case| case % 4 == 0));
/// let inference = Inference::default();
/// let [rate] = Bootstrap::new(&passed, None).run(&inference, |counts| [counts[1] / 400.0]);
/// let (lower, upper) = rate.estimate(ai_core::Estimate::new(0.25)).interval().unwrap();
/// assert!((lower - 0.21).abs() < 0.01 && (upper - 0.29).abs() < 0.01);
/// ```
#[derive(Clone, Debug)]
pub struct Bootstrap {
    /// The number of cases with each pattern.
    counts: Vec<f64>,
    strata: Vec<Scheme>,
    method: &'static str,
}

impl Bootstrap {
    /// Prepares to resample cases, given each one's `pattern` and, optionally, its `cluster`.
    pub fn new(pattern: &Factor, cluster: Option<&Factor>) -> Self {
        Self::stratified(pattern, cluster, &Factor::constant(pattern.len()))
    }

    /// Like [`Bootstrap::new`], but every resample keeps the size of each `stratum`. Strata are
    /// ignored if a cluster spans two, or without clusters if a pattern does.
    pub fn stratified(pattern: &Factor, cluster: Option<&Factor>, stratum: &Factor) -> Self {
        let counts: Vec<f64> = pattern.counts().into_iter().map(f64::from).collect();
        let kinds = cluster.unwrap_or(pattern);
        let stratum = Factor::from_codes(
            kinds.parents_in(stratum).unwrap_or_else(|_| vec![0; kinds.levels()]),
        );
        let groups = stratum.groups();
        let Some(cluster) = cluster else {
            let scheme = |patterns: &[u32]| {
                Scheme::of_cases(
                    patterns.iter().map(|&pattern| (pattern, counts[pattern as usize])).collect(),
                )
            };
            return Self {
                strata: groups.iter().map(scheme).collect(),
                counts,
                method: "case bootstrap",
            };
        };
        let pairs = cluster.cross(pattern);
        let mut members = vec![Members::new(); cluster.levels()];
        for (case, count) in pairs.first_rows().into_iter().zip(pairs.counts()) {
            members[cluster.codes()[case as usize] as usize]
                .push((pattern.codes()[case as usize], f64::from(count)));
        }
        let scheme = |clusters: &[u32]| {
            Scheme::Clusters(
                clusters
                    .iter()
                    .map(|&cluster| std::mem::take(&mut members[cluster as usize]))
                    .collect(),
            )
        };
        Self { strata: groups.iter().map(scheme).collect(), counts, method: "cluster bootstrap" }
    }

    /// The count of each pattern in the data itself.
    pub fn observed(&self) -> &[f64] {
        &self.counts
    }

    /// The number of independent units: clusters if there are any, else cases.
    pub fn units(&self) -> usize {
        self.strata.iter().map(Scheme::units).sum()
    }

    /// Computes `N` statistics on each resample, from the count of each pattern in it.
    /// A statistic that is not finite makes that resample unusable for it.
    pub fn run<const N: usize>(
        &self,
        inference: &Inference,
        statistics: impl Fn(&[f64]) -> [f64; N] + Sync,
    ) -> [Replicates; N] {
        let mut all = self.run_many(inference, statistics);
        std::array::from_fn(|_| all.remove(0))
    }

    /// Like [`Bootstrap::run`], for any number of statistics. It must not vary between resamples.
    pub fn run_many<S: AsRef<[f64]> + Send>(
        &self,
        inference: &Inference,
        statistics: impl Fn(&[f64]) -> S + Sync,
    ) -> Vec<Replicates> {
        let resample = |counts: &mut Vec<f64>, index: u64| {
            control::checkpoint();
            let rng = &mut random::stream(inference.seed(), index);
            counts.fill(0.0);
            for stratum in &self.strata {
                stratum.draw(counts, rng);
            }
            statistics(counts)
        };
        let resamples: Vec<S> = (0..inference.resamples() as u64)
            .into_par_iter()
            .map_init(|| self.counts.clone(), resample)
            .collect();
        let without = |(members, times): (Members, f64)| {
            control::checkpoint();
            let mut counts = self.counts.clone();
            for (pattern, count) in members {
                counts[pattern as usize] -= count;
            }
            (statistics(&counts), times)
        };
        let jackknife: Vec<(S, f64)> =
            self.jackknife_units().into_par_iter().map(without).collect();
        let (units, fewest) =
            (self.units(), self.strata.iter().map(Scheme::units).min().unwrap_or(0));
        let replicates = |(index, &point): (usize, &f64)| {
            let jackknife =
                jackknife.iter().map(|(all, times)| (all.as_ref()[index], *times)).collect();
            let context = Context {
                point,
                jackknife,
                units,
                fewest,
                tail: inference.confidence().tail(),
                method: self.method,
            };
            Replicates::new(resamples.iter().map(|all| all.as_ref()[index]).collect(), &context)
        };
        statistics(&self.counts).as_ref().iter().enumerate().map(replicates).collect()
    }

    /// None when there are many kinds of unit: what the jackknife corrects is then negligible,
    /// and costly to find.
    fn jackknife_units(&self) -> Vec<(Members, f64)> {
        const MOST_KINDS: usize = 200;
        if self.strata.iter().map(Scheme::kinds).sum::<usize>() > MOST_KINDS {
            return Vec::new();
        }
        self.strata.iter().flat_map(Scheme::each_kind).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::summary::variance;

    fn se_of_rate(bootstrap: &Bootstrap) -> f64 {
        let [rate] = bootstrap.run(&Inference::new(0.95, 4000, 3).unwrap(), |counts| {
            [counts[1] / counts.iter().sum::<f64>()]
        });
        variance(rate.values()).sqrt()
    }

    #[test]
    fn each_scheme_gives_the_binomial_standard_error() {
        for cases in [20, 2000] {
            let passed = Factor::from_labels((0..cases).map(|case| case % 4 == 0));
            let exact = (0.25 * 0.75 / f64::from(cases)).sqrt();
            assert!((se_of_rate(&Bootstrap::new(&passed, None)) / exact - 1.0).abs() < 0.04);
        }
    }

    #[test]
    fn every_resample_has_as_many_cases_as_the_data() {
        let pattern = Factor::from_labels((0..3000).map(|case| case % 7));
        let [sizes] = Bootstrap::new(&pattern, None)
            .run(&Inference::default(), |counts| [counts.iter().sum()]);
        assert_eq!(sizes.values(), [3000.0; 1000]);
    }

    #[test]
    fn a_stratified_resample_keeps_each_stratum_whole() {
        let pattern = Factor::from_labels((0..300).map(|case| case % 6));
        let bootstrap = Bootstrap::stratified(
            &pattern,
            None,
            &Factor::from_labels((0..300).map(|case| case % 6 < 2)),
        );
        let [sizes] = bootstrap.run(&Inference::default(), |counts| [counts[0] + counts[1]]);
        assert_eq!(sizes.values(), [100.0; 1000]);
    }

    #[test]
    fn resampling_sums_of_many_cases_gives_the_standard_error_of_their_mean() {
        let values = random::normals(30_000, random::stream(1, 0));
        let bootstrap = Bootstrap::new(&Factor::from_codes((0..30_000).collect()), None);
        let features = |case: usize, times: f64, sums: &mut [f64]| {
            crate::vector::add_scaled(sums, times, &[1.0, values[case]]);
        };
        let mean = bootstrap
            .run_on_sums(&Inference::default(), 2, features, |sums| [sums[1] / sums[0]])
            .remove(0)
            .to_estimate("");
        assert!((mean.value.unwrap() - crate::summary::mean(&values)).abs() < 1e-15);
        assert!((mean.se.unwrap() * 30_000f64.sqrt() - 1.0).abs() < 0.08);
    }

    #[test]
    fn copies_within_a_cluster_add_no_precision() {
        let cluster = Factor::from_labels((0..1000).map(|case| case / 10));
        let passed = Factor::from_labels((0..1000).map(|case| case / 10 % 4 == 0));
        let exact = (0.25f64 * 0.75 / 100.0).sqrt();
        assert!((se_of_rate(&Bootstrap::new(&passed, Some(&cluster))) / exact - 1.0).abs() < 0.04);
    }
}
