//! A bootstrap whose cost does not grow with the data, for statistics that are functions of sums.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::scheme::{Members, Scheme};
use super::{Bootstrap, Replicates};
use crate::{Inference, random};

/// More kinds of unit than this are dealt at random into this many batches, which are resampled in
/// their place. A batch's sums vary as its units' do, so the standard error moves by about 2%.
const BATCHES: usize = 1000;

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
            let add_to =
                |row: &mut Vec<f64>, pattern: u32, times: f64| add(pattern as usize, times, row);
            let reduced: Vec<(Vec<f64>, f64)> = if scheme.kinds() <= BATCHES {
                let sum = |(members, count): (Members, f64)| {
                    let mut row = vec![0.0; width];
                    members
                        .into_iter()
                        .for_each(|(pattern, times)| add_to(&mut row, pattern, times));
                    (row, count)
                };
                scheme.each_kind().into_iter().map(sum).collect()
            } else {
                // The resamples own the streams from zero up.
                let mut units: Vec<u32> = (0..scheme.units() as u32).collect();
                units.shuffle(&mut random::stream(inference.seed(), u64::MAX - index));
                let sum = |batch: usize| {
                    let mut row = vec![0.0; width];
                    for &unit in
                        &units[batch * units.len() / BATCHES..(batch + 1) * units.len() / BATCHES]
                    {
                        scheme.visit(unit as usize, |pattern, times| {
                            add_to(&mut row, pattern, times)
                        });
                    }
                    (row, 1.0)
                };
                (0..BATCHES).into_par_iter().map(sum).collect()
            };
            strata.push(Scheme::of_cases(
                (counts.len() as u32..).zip(reduced.iter().map(|(_, count)| *count)).collect(),
            ));
            for (row, count) in reduced {
                rows.extend(row);
                counts.push(count);
            }
        }
        Self { counts, strata, method: self.method }.run_many(inference, |counts| {
            let mut sums = vec![0.0; width];
            for (row, count) in rows.chunks_exact(width.max(1)).zip(counts) {
                sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += count * value);
            }
            statistics(&sums)
        })
    }
}
