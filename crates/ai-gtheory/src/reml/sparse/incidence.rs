//! Which effects each cell has, and how often two effects meet.

use ai_core::{Factor, control};
use faer::sparse::SymbolicSparseColMat;
use rayon::prelude::*;

use crate::structure::{Layout, Mask};

/// The design matrix Z of the mean and the terms other than the residual.
pub(super) struct Incidence {
    /// Where the effects of the mean and of each term start, and where the last end.
    pub starts: Vec<usize>,
    /// Each cell's effect for the mean and for each term.
    effects: Vec<u32>,
    /// The upper triangle of Z'Z.
    pub pattern: SymbolicSparseColMat<usize>,
    pub counts: Vec<f64>,
}

impl Incidence {
    pub fn new(layout: &Layout, terms: &[Mask]) -> Self {
        let level_of = |term: &Mask| {
            control::checkpoint();
            let bits = layout.bits(*term);
            Factor::from_keys(layout.keys.iter().map(|key| key & bits))
        };
        let mut factors = vec![Factor::constant(layout.keys.len())];
        factors.par_extend(terms.par_iter().map(level_of));
        let mut starts = vec![0];
        for factor in &factors {
            starts.push(starts[starts.len() - 1] + factor.levels());
        }
        let width = factors.len();
        let mut effects = vec![0; layout.keys.len() * width];
        effects.par_chunks_mut(width).with_min_len(4096).enumerate().for_each(|(cell, effects)| {
            for (term, effect) in effects.iter_mut().enumerate() {
                *effect = starts[term] as u32 + factors[term].codes()[cell];
            }
        });

        let columns: Vec<_> = factors
            .par_iter()
            .enumerate()
            .map(|(term, factor)| meetings(factor, term, &effects, starts[term + 1]))
            .collect();
        let (mut column_starts, mut rows, mut counts) = (vec![0], Vec::new(), Vec::new());
        for (ends, entries) in columns {
            column_starts.extend(ends.iter().map(|end| rows.len() + end));
            rows.extend(entries.iter().map(|&(row, _)| row as usize));
            counts.extend(entries.iter().map(|&(_, count)| f64::from(count)));
        }
        let order = starts[width];
        Self {
            starts,
            effects,
            pattern: SymbolicSparseColMat::new_checked(order, order, column_starts, None, rows),
            counts,
        }
    }

    /// The number of effects.
    pub fn order(&self) -> usize {
        self.pattern.ncols()
    }

    /// Each cell's effects.
    pub fn cells(&self) -> std::slice::ChunksExact<'_, u32> {
        self.effects.chunks_exact(self.starts.len() - 1)
    }

    /// Z' times a vector over cells.
    pub fn sum_by_effect(&self, values: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.order()];
        for (effects, value) in self.cells().zip(values) {
            for &effect in effects {
                sums[effect as usize] += value;
            }
        }
        sums
    }

    /// The row and column of each entry of `counts`.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.order()).flat_map(|column| {
            self.pattern.row_idx_of_col_raw(column).iter().map(move |&row| (row, column))
        })
    }
}

/// One term's columns of Z'Z down to the diagonal: where each ends, and their rows and counts.
fn meetings(
    factor: &Factor,
    term: usize,
    effects: &[u32],
    bound: usize,
) -> (Vec<usize>, Vec<(u32, u32)>) {
    let width = effects.len() / factor.len();
    let (mut ends, mut entries) = (Vec::with_capacity(factor.levels()), Vec::new());
    let (mut counts, mut met) = (vec![0u32; bound], Vec::new());
    for cells in factor.groups().iter() {
        control::checkpoint();
        for &cell in cells {
            for &effect in &effects[cell as usize * width..][..=term] {
                if counts[effect as usize] == 0 {
                    met.push(effect);
                }
                counts[effect as usize] += 1;
            }
        }
        met.sort_unstable();
        entries.extend(
            met.drain(..).map(|effect| (effect, std::mem::take(&mut counts[effect as usize]))),
        );
        ends.push(entries.len());
    }
    (ends, entries)
}
