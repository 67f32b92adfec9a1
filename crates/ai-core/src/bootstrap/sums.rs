//! A bootstrap whose cost does not grow with the data, for statistics that are functions of sums.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::scheme::Scheme;
use super::{Bootstrap, Replicates};
use crate::{Inference, control, random, vector};

/// More kinds of unit than this are dealt at random into this many batches, which are resampled in
/// their place. A batch's sums vary as its units' do, so the standard error moves by about 2%.
const BATCHES: usize = 1000;

/// The sums of one unit or batch, and how many there are like it.
struct Reduced {
    sums: Vec<f64>,
    count: f64,
}

impl Bootstrap {
    /// Like [`Bootstrap::run_many`], for statistics of `width` sums over cases.
    /// `add(pattern, times, sums)` adds that many cases of a pattern to the sums.
    pub fn run_on_sums<S: AsRef<[f64]> + Send>(
        &self,
        inference: &Inference,
        width: usize,
        add: impl Fn(usize, f64, &mut [f64]) + Sync,
        statistics: impl Fn(&[f64]) -> S + Sync,
    ) -> Vec<Replicates> {
        let (mut rows, mut counts, mut strata) = (Vec::new(), Vec::new(), Vec::new());
        for (scheme, index) in self.strata.iter().zip(0..) {
            let reduced = if scheme.kinds() <= BATCHES {
                sum_each_kind(scheme, width, &add)
            } else {
                // The resamples own the streams from zero up.
                let rng = random::stream(inference.seed(), u64::MAX - index);
                sum_batches(scheme, width, &add, rng)
            };
            let mut kinds = Vec::with_capacity(reduced.len());
            for Reduced { sums, count } in reduced {
                kinds.push((counts.len() as u32, count));
                rows.extend(sums);
                counts.push(count);
            }
            strata.push(Scheme::of_cases(kinds));
        }
        Self { counts, strata, method: self.method }.run_many(inference, |counts| {
            let mut sums = vec![0.0; width];
            for (row, &count) in rows.chunks_exact(width.max(1)).zip(counts) {
                vector::add_scaled(&mut sums, count, row);
            }
            statistics(&sums)
        })
    }
}

fn sum_each_kind(
    scheme: &Scheme,
    width: usize,
    add: &impl Fn(usize, f64, &mut [f64]),
) -> Vec<Reduced> {
    let mut reduced = Vec::with_capacity(scheme.kinds());
    for (members, count) in scheme.each_kind() {
        control::checkpoint();
        let mut sums = vec![0.0; width];
        for (pattern, times) in members {
            add(pattern as usize, times, &mut sums);
        }
        reduced.push(Reduced { sums, count });
    }
    reduced
}

fn sum_batches(
    scheme: &Scheme,
    width: usize,
    add: &(impl Fn(usize, f64, &mut [f64]) + Sync),
    mut rng: ChaCha8Rng,
) -> Vec<Reduced> {
    let mut units: Vec<u32> = (0..scheme.units() as u32).collect();
    units.shuffle(&mut rng);
    let start_of = |batch: usize| batch * units.len() / BATCHES;
    let sum = |batch: usize| {
        control::checkpoint();
        let mut sums = vec![0.0; width];
        for &unit in &units[start_of(batch)..start_of(batch + 1)] {
            scheme.visit(unit as usize, |pattern, times| add(pattern as usize, times, &mut sums));
        }
        Reduced { sums, count: 1.0 }
    };
    (0..BATCHES).into_par_iter().map(sum).collect()
}
