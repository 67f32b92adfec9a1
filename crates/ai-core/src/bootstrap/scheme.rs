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
        let share = 1.0 - 1.5 / (patterns.len() as f64).sqrt();
        let pays = patterns.len() > (PICKS_PER_COUNT * kinds.len()).max(100);
        let tables = kinds
            .par_iter()
            .filter(|_| pays)
            .map(|(_, count)| PoissonTable::new(share * count))
            .collect();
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
                clusters[unit].iter().for_each(|&(pattern, count)| visit(pattern, count))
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
                    let drawn = tables.iter().zip(kinds).map(|(table, &(pattern, _))| {
                        counts[pattern as usize] = table.sample(rng);
                        counts[pattern as usize]
                    });
                    if let Some(short) = patterns.len().checked_sub(drawn.sum::<f64>() as usize) {
                        break short;
                    }
                };
                (0..short)
                    .for_each(|_| counts[patterns[pick.sample(rng) as usize] as usize] += 1.0);
            }
            Self::Clusters(clusters) => {
                let mut times = vec![0.0; clusters.len()];
                (0..clusters.len()).for_each(|_| times[pick.sample(rng) as usize] += 1.0);
                for (members, times) in clusters.iter().zip(times).filter(|(_, times)| *times > 0.0)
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
