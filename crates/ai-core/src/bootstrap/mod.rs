use std::iter::repeat_n;

use rand::distr::Uniform;
use rand_chacha::ChaCha8Rng;
use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;
use rayon::prelude::*;
use statrs::distribution::{Discrete, Poisson};

use crate::replicates::Context;
use crate::{Factor, Inference, Replicates, random};

/// Drawing a count costs about as much as picking this many cases one at a time.
const PICKS_PER_COUNT: usize = 4;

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
    counts: Vec<u32>,
    scheme: Scheme,
}

#[derive(Clone, Debug)]
enum Scheme {
    /// Draw most of each pattern's count directly, and pick the rest as for `Cases`.
    Poisson(Vec<PoissonTable>, Vec<u32>),
    /// Pick cases one at a time; this holds each case's pattern.
    Cases(Vec<u32>),
    /// Pick clusters; this holds each cluster's patterns with their counts.
    Clusters(Vec<Vec<(u32, f64)>>),
}

impl Bootstrap {
    /// Prepares to resample cases, given each one's `pattern` and, optionally, its `cluster`.
    pub fn new(pattern: &Factor, cluster: Option<&Factor>) -> Self {
        let counts = pattern.counts();
        let scheme = match cluster {
            Some(cluster) => {
                let pairs = cluster.cross(pattern);
                let mut members = vec![Vec::new(); cluster.levels()];
                for (case, count) in pairs.first_rows().into_iter().zip(pairs.counts()) {
                    let member = (pattern.codes()[case as usize], f64::from(count));
                    members[cluster.codes()[case as usize] as usize].push(member);
                }
                Scheme::Clusters(members)
            }
            None => {
                // In order, so that the draws do not depend on what the cases are called.
                let patterns = counts
                    .iter()
                    .zip(0..)
                    .flat_map(|(&count, pattern)| repeat_n(pattern, count as usize))
                    .collect();
                if pattern.len() > (PICKS_PER_COUNT * counts.len()).max(100) {
                    let share = 1.0 - 1.5 / (pattern.len() as f64).sqrt();
                    Scheme::Poisson(
                        counts
                            .par_iter()
                            .map(|&count| PoissonTable::new(share * f64::from(count)))
                            .collect(),
                        patterns,
                    )
                } else {
                    Scheme::Cases(patterns)
                }
            }
        };
        Self { counts, scheme }
    }

    /// The count of each pattern in the data itself.
    pub fn observed(&self) -> Vec<f64> {
        self.counts.iter().map(|&count| f64::from(count)).collect()
    }

    /// The number of independent units: clusters if there are any, else cases.
    pub fn units(&self) -> usize {
        match &self.scheme {
            Scheme::Clusters(members) => members.len(),
            _ => self.counts.iter().map(|&count| count as usize).sum(),
        }
    }

    /// Computes `N` statistics on each resample, from the count of each pattern in it.
    /// A statistic that is not finite makes that resample unusable for it.
    pub fn run<const N: usize>(
        &self,
        inference: &Inference,
        statistics: impl Fn(&[f64]) -> [f64; N] + Sync,
    ) -> [Replicates; N] {
        let units = self.units();
        let resamples: Vec<[f64; N]> = (0..inference.resamples() as u64)
            .into_par_iter()
            .map_init(
                || vec![0.0; self.counts.len()],
                |counts, resample| {
                    self.draw(units, counts, random::stream(inference.seed(), resample));
                    statistics(counts)
                },
            )
            .collect();
        let point = statistics(&self.observed());
        let jackknife: Vec<([f64; N], f64)> = self
            .jackknife()
            .into_par_iter()
            .map(|(counts, times)| (statistics(&counts), times))
            .collect();
        let clustered = matches!(self.scheme, Scheme::Clusters(_));
        std::array::from_fn(|index| {
            let context = Context {
                point: point[index],
                jackknife: jackknife.iter().map(|(all, times)| (all[index], *times)).collect(),
                units,
                tail: inference.confidence().tail(),
                method: if clustered { "cluster bootstrap" } else { "case bootstrap" },
            };
            Replicates::new(resamples.iter().map(|all| all[index]).collect(), &context)
        })
    }

    /// The counts without each kind of unit in turn, and how many units are of that kind. It is
    /// empty when there are many kinds: what it corrects is then negligible, and costly to find.
    fn jackknife(&self) -> Vec<(Vec<f64>, f64)> {
        const MOST_KINDS: usize = 200;
        let without = |members: &[(u32, f64)]| {
            let mut counts = self.observed();
            members.iter().for_each(|&(pattern, count)| counts[pattern as usize] -= count);
            counts
        };
        match &self.scheme {
            Scheme::Clusters(clusters) if clusters.len() <= MOST_KINDS => {
                clusters.iter().map(|members| (without(members), 1.0)).collect()
            }
            Scheme::Poisson(..) | Scheme::Cases(_) if self.counts.len() <= MOST_KINDS => self
                .counts
                .iter()
                .zip(0..)
                .map(|(&count, pattern)| (without(&[(pattern, 1.0)]), f64::from(count)))
                .collect(),
            _ => Vec::new(),
        }
    }

    fn draw(&self, units: usize, counts: &mut [f64], mut rng: ChaCha8Rng) {
        counts.fill(0.0);
        let Ok(pick) = Uniform::new(0, units as u32) else { return };
        match &self.scheme {
            Scheme::Poisson(tables, patterns) => {
                // Independent Poisson counts are a multinomial resample of whatever size they sum
                // to. Their means fall a little short, and single picks make up the rest.
                let short = loop {
                    let drawn = tables.iter().zip(&mut *counts).map(|(table, count)| {
                        *count = table.sample(&mut rng);
                        *count
                    });
                    if let Some(short) = units.checked_sub(drawn.sum::<f64>() as usize) {
                        break short;
                    }
                };
                (0..short)
                    .for_each(|_| counts[patterns[pick.sample(&mut rng) as usize] as usize] += 1.0);
            }
            Scheme::Cases(patterns) => {
                for _ in 0..units {
                    counts[patterns[pick.sample(&mut rng) as usize] as usize] += 1.0;
                }
            }
            Scheme::Clusters(members) => {
                let mut times = vec![0.0; units];
                (0..units).for_each(|_| times[pick.sample(&mut rng) as usize] += 1.0);
                for (members, times) in members.iter().zip(times).filter(|(_, times)| *times > 0.0)
                {
                    members
                        .iter()
                        .for_each(|&(pattern, count)| counts[pattern as usize] += count * times);
                }
            }
        }
    }
}

/// A Poisson distribution, tabulated so that a draw takes constant time.
#[derive(Clone, Debug)]
struct PoissonTable {
    least: u64,
    alias: Option<WeightedAliasIndex<f32>>,
}

impl PoissonTable {
    fn new(mean: f64) -> Self {
        // Less than one draw in a billion lies further out.
        let reach = 6.5 * mean.sqrt() + 6.0;
        let (least, most) = ((mean - reach) as u64, (mean + reach) as u64);
        let masses = Poisson::new(mean)
            .map(|poisson| (least..=most).map(|count| poisson.pmf(count) as f32).collect());
        Self { least, alias: masses.ok().and_then(|masses| WeightedAliasIndex::new(masses).ok()) }
    }

    #[inline]
    fn sample(&self, rng: &mut ChaCha8Rng) -> f64 {
        self.alias
            .as_ref()
            .map_or(0.0, |alias| (self.least as u32 + alias.sample(rng) as u32).into())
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
    fn copies_within_a_cluster_add_no_precision() {
        let cluster = Factor::from_labels((0..1000).map(|case| case / 10));
        let passed = Factor::from_labels((0..1000).map(|case| case / 10 % 4 == 0));
        let exact = (0.25f64 * 0.75 / 100.0).sqrt();
        assert!((se_of_rate(&Bootstrap::new(&passed, Some(&cluster))) / exact - 1.0).abs() < 0.04);
    }
}
