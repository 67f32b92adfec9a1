//! How one stratum is resampled.

use std::iter::repeat_n;

use rand::distr::Uniform;
use rand_chacha::ChaCha8Rng;
use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;
use rayon::prelude::*;
use statrs::distribution::{Discrete, Poisson};

/// Drawing a count costs about as much as picking this many cases one at a time.
const PICKS_PER_COUNT: usize = 4;
/// Up to this many cases, tables of counts cost more to build than they save.
const FEW_CASES: usize = 100;
/// The Poisson counts aim this many standard deviations below the total, so that few draws pass it.
const SHORTFALL: f64 = 1.5;

/// Some patterns, each with a number of cases.
pub(super) type Members = Vec<(u32, f64)>;

#[derive(Clone, Debug)]
pub(super) enum Scheme {
    Cases {
        kinds: Members,
        /// Each case's pattern, in order, so that the draws do not depend on what cases are called.
        patterns: Vec<u32>,
        /// If it pays, a way to draw most of each kind's count at once.
        tables: Vec<PoissonTable>,
    },
    Clusters(Vec<Members>),
}

impl Scheme {
    pub fn of_cases(kinds: Members) -> Self {
        let patterns: Vec<u32> =
            kinds.iter().flat_map(|&(pattern, count)| repeat_n(pattern, count as usize)).collect();
        let mut tables = Vec::new();
        if patterns.len() > (PICKS_PER_COUNT * kinds.len()).max(FEW_CASES) {
            let share = 1.0 - SHORTFALL / (patterns.len() as f64).sqrt();
            tables = kinds.par_iter().map(|(_, count)| PoissonTable::new(share * count)).collect();
        }
        Self::Cases { kinds, patterns, tables }
    }

    pub fn units(&self) -> usize {
        match self {
            Self::Cases { patterns, .. } => patterns.len(),
            Self::Clusters(clusters) => clusters.len(),
        }
    }

    /// The number of units that differ from each other, at most.
    pub fn kinds(&self) -> usize {
        match self {
            Self::Cases { kinds, .. } => kinds.len(),
            Self::Clusters(clusters) => clusters.len(),
        }
    }

    /// One unit of each kind, and how many there are of it.
    pub fn each_kind(&self) -> Vec<(Members, f64)> {
        match self {
            Self::Cases { kinds, .. } => {
                kinds.iter().map(|&(pattern, count)| (vec![(pattern, 1.0)], count)).collect()
            }
            Self::Clusters(clusters) => {
                clusters.iter().map(|members| (members.clone(), 1.0)).collect()
            }
        }
    }

    /// Calls `visit` on each pattern of one unit, with its count.
    pub fn visit(&self, unit: usize, mut visit: impl FnMut(u32, f64)) {
        match self {
            Self::Cases { patterns, .. } => visit(patterns[unit], 1.0),
            Self::Clusters(clusters) => {
                for &(pattern, count) in &clusters[unit] {
                    visit(pattern, count);
                }
            }
        }
    }

    /// Adds one resample to `counts`, where this stratum's patterns start at zero.
    pub fn draw(&self, counts: &mut [f64], rng: &mut ChaCha8Rng) {
        let Ok(pick) = Uniform::new(0, self.units() as u32) else { return };
        match self {
            Self::Cases { kinds, patterns, tables } => {
                // Independent Poisson counts are a multinomial resample of whatever size they sum
                // to. Their means fall a little short, and single picks make up the rest.
                let short = loop {
                    let mut drawn = 0.0;
                    for (table, &(pattern, _)) in tables.iter().zip(kinds) {
                        let count = table.sample(rng);
                        counts[pattern as usize] = count;
                        drawn += count;
                    }
                    if let Some(short) = patterns.len().checked_sub(drawn as usize) {
                        break short;
                    }
                };
                for _ in 0..short {
                    counts[patterns[pick.sample(rng) as usize] as usize] += 1.0;
                }
            }
            Self::Clusters(clusters) => {
                let mut times = vec![0.0; clusters.len()];
                for _ in 0..clusters.len() {
                    times[pick.sample(rng) as usize] += 1.0;
                }
                for (members, times) in clusters.iter().zip(times) {
                    if times > 0.0 {
                        for &(pattern, count) in members {
                            counts[pattern as usize] += count * times;
                        }
                    }
                }
            }
        }
    }
}

/// A Poisson distribution, tabulated so that a draw takes constant time.
#[derive(Clone, Debug)]
pub(super) struct PoissonTable {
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
