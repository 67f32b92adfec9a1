//! The complete grid's REML projection, restricted to the empty cells.
//!
//! That matrix is block diagonal less a part that all blocks share. With W the inverse of the
//! blocks and E the map from gaps to cells, its inverse is W + W E H E'W for a small matrix H.

use ai_core::control;
use ai_core::vector::{add, add_scaled, dot};
use faer::dyn_stack::MemStack;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::blocks::{Blocks, Lane, Pattern};
use crate::reml::dense::{invert, mirror, parallelism, product, scratch};

/// Matrices over a block's cells whose entries depend only on the axes where two cells agree.
pub(super) struct Agreements {
    cells: usize,
    table: Vec<u16>,
    /// Each stratum's projector, by agreement.
    projectors: Vec<Vec<f64>>,
}

impl Agreements {
    pub fn new(blocks: &Blocks) -> Self {
        let (lattice, strata) = (&blocks.lattice, 0..blocks.lattice.strata());
        let projector = |stratum| {
            strata.clone().map(|agreement| lattice.projector(stratum, agreement)).collect()
        };
        Self {
            cells: lattice.cells(),
            table: lattice.agreements(),
            projectors: strata.clone().map(projector).collect(),
        }
    }

    fn with(&self, cell: usize) -> &[u16] {
        &self.table[cell * self.cells..][..self.cells]
    }

    /// The entries, by agreement, of the matrix with these eigenvalues on the strata.
    fn entries(&self, eigenvalues: &[f64]) -> Vec<f64> {
        let entry = |agreement: usize| {
            self.projectors
                .iter()
                .zip(eigenvalues)
                .map(|(projector, value)| projector[agreement] * value)
                .sum()
        };
        (0..self.projectors.len()).map(entry).collect()
    }

    /// Adds a symmetric matrix over `cells` into totals by agreement.
    fn tally(&self, cells: &[u32], matrix: &[f64], times: f64, totals: &mut [f64]) {
        for (index, (&cell, column)) in
            cells.iter().zip(matrix.chunks_exact(cells.len())).enumerate()
        {
            let with = self.with(cell as usize);
            totals[with[cell as usize] as usize] += times * column[index];
            for (&other, value) in cells[..index].iter().zip(column) {
                totals[with[other as usize] as usize] += 2.0 * times * value;
            }
        }
    }

    /// The trace of each stratum's projector times the matrices tallied.
    fn traces(&self, totals: &[f64]) -> Vec<f64> {
        self.projectors.iter().map(|projector| dot(projector, totals)).collect()
    }
}

pub(super) struct GapSystem<'a> {
    blocks: &'a Blocks,
    agreements: &'a Agreements,
    /// For each lane, each pattern's W in turn.
    inverses: &'a [Vec<f64>],
    /// G = E'WE.
    pub gathered: Mat<f64>,
    /// H.
    pub coupling: Mat<f64>,
    pub log_determinant: f64,
}

/// What a pass over the blocks finds for one column of gap values a stratum, called A here.
pub(super) struct Moments {
    /// A'WA.
    pub within: Mat<f64>,
    /// E'WA.
    pub gathered: Mat<f64>,
    /// The trace of the whole inverse against each shared stratum, then each local one.
    pub traces: Vec<f64>,
}

/// One lane's part in the [`Moments`].
struct LaneMoments {
    within: Mat<f64>,
    /// Cell after cell.
    gathered: Vec<f64>,
    /// The diagonal blocks of the whole inverse, tallied by agreement.
    diagonal: Vec<f64>,
}

impl<'a> GapSystem<'a> {
    /// `shared` and `local` are the precisions of the strata of the mean block and of departures.
    pub fn new(
        blocks: &'a Blocks,
        agreements: &'a Agreements,
        shared: &[f64],
        local: &[f64],
        inverses: &'a mut Vec<Vec<f64>>,
    ) -> Option<Self> {
        let cells = agreements.cells;
        let entries = agreements.entries(local);
        inverses.resize(blocks.lanes.len(), Vec::new());
        let lanes = blocks.lanes.par_iter().zip(&mut *inverses);
        let lanes: Vec<_> = lanes
            .map(|(lane, inverses)| invert_lane(lane, agreements, &entries, inverses))
            .collect::<Option<_>>()?;
        let (mut gathered, mut log_determinant) = (Mat::zeros(cells, cells), 0.0);
        for (part, log_part) in lanes {
            gathered += part;
            log_determinant += log_part;
        }
        mirror(gathered.as_mut());

        let roots: Vec<f64> = local
            .iter()
            .zip(shared)
            .map(|(local, shared)| ((local - shared).max(0.0) / blocks.count as f64).sqrt())
            .collect();
        let entries = agreements.entries(&roots);
        let root = Mat::from_fn(cells, cells, |row, column| {
            entries[agreements.with(column)[row] as usize]
        });
        let sandwich = |middle: &Mat<f64>| {
            product(root.as_ref(), product(middle.as_ref(), root.as_ref()).as_ref())
        };
        let mut core = Mat::<f64>::identity(cells, cells) - sandwich(&gathered);
        let mut inverse = Mat::zeros(cells, cells);
        log_determinant += invert(
            core.as_mut(),
            inverse.as_mut(),
            parallelism(cells),
            MemStack::new(&mut scratch(cells)),
        )?;
        Some(Self {
            blocks,
            agreements,
            inverses,
            gathered,
            coupling: sandwich(&inverse),
            log_determinant,
        })
    }

    /// Solves for a value in each gap.
    pub fn solve(&self, mut right: Vec<f64>) -> Vec<f64> {
        let mut gathered = Mat::zeros(self.agreements.cells, 1);
        for ((_, cell), value) in self.blocks.gaps().zip(self.apply_inverses(&right)) {
            gathered[(cell, 0)] += value;
        }
        let coupled = product(self.coupling.as_ref(), gathered.as_ref());
        for ((_, cell), value) in self.blocks.gaps().zip(&mut right) {
            *value += coupled[(cell, 0)];
        }
        self.apply_inverses(&right)
    }

    fn apply_inverses(&self, vector: &[f64]) -> Vec<f64> {
        let apply = |(lane, inverses): (&Lane, &Vec<f64>)| {
            let mut rest = &vector[lane.gaps.clone()];
            let mut out = Vec::with_capacity(rest.len());
            for (pattern, inverse) in with_inverses(lane, inverses) {
                let values;
                (values, rest) = rest.split_at(pattern.gaps());
                for values in values.chunks_exact(pattern.cells.len()) {
                    out.resize(out.len() + values.len(), 0.0);
                    let start = out.len() - values.len();
                    for (column, value) in inverse.chunks_exact(values.len()).zip(values) {
                        add_scaled(&mut out[start..], *value, column);
                    }
                }
            }
            out
        };
        self.blocks.lanes.par_iter().zip(self.inverses).map(apply).collect::<Vec<_>>().concat()
    }

    /// `effects` holds, for each lane, a value for each of its gaps and each stratum.
    pub fn moments(&self, effects: &[Vec<f64>]) -> Moments {
        let (cells, strata) = (self.agreements.cells, self.agreements.projectors.len());
        let lanes = self.blocks.lanes.par_iter().zip(self.inverses).zip(effects);
        let lanes: Vec<_> = lanes
            .map(|((lane, inverses), effects)| self.lane_moments(lane, inverses, effects))
            .collect();
        let (mut within, mut gathered, mut diagonal) =
            (Mat::zeros(strata, strata), Mat::zeros(cells, strata), vec![0.0; strata]);
        for lane in lanes {
            within += lane.within;
            gathered += MatRef::from_row_major_slice(&lane.gathered, cells, strata);
            add(&mut diagonal, &lane.diagonal);
        }

        let across = product(
            self.gathered.as_ref(),
            product(self.coupling.as_ref(), self.gathered.as_ref()).as_ref(),
        );
        let mut whole = vec![0.0; strata];
        for cell in 0..cells {
            let entries = across.col_as_slice(cell).iter().zip(self.gathered.col_as_slice(cell));
            for (&agreement, (across, within)) in self.agreements.with(cell).iter().zip(entries) {
                whole[agreement as usize] += (across + within) / self.blocks.count as f64;
            }
        }
        let mut traces = self.agreements.traces(&whole);
        let local: Vec<f64> = self
            .agreements
            .traces(&diagonal)
            .iter()
            .zip(&traces)
            .map(|(all, shared)| all - shared)
            .collect();
        traces.extend(local);
        Moments { within, gathered, traces }
    }

    fn lane_moments(&self, lane: &Lane, inverses: &[f64], effects: &[f64]) -> LaneMoments {
        // Enough values for a matrix product to pay off, and few enough to stay in the cache.
        const BATCH: usize = 4096;
        let strata = self.agreements.projectors.len();
        let (mut diagonal, mut room) = (vec![0.0; strata], Default::default());
        let mut gathered = vec![0.0; self.agreements.cells * strata];
        let (mut within, mut weighted) = (Mat::zeros(strata, strata), Vec::new());
        let mut done = 0;
        for (pattern, inverse) in with_inverses(lane, inverses) {
            control::checkpoint();
            let order = pattern.cells.len();
            let w = MatRef::from_column_major_slice(inverse, order, order);
            for _ in &pattern.blocks {
                let start = weighted.len();
                weighted.resize(start + order * strata, 0.0);
                let out =
                    MatMut::from_column_major_slice_mut(&mut weighted[start..], strata, order);
                matmul(
                    out,
                    Accum::Replace,
                    by_gap(&effects[done + start..][..order * strata], strata),
                    w,
                    1.0,
                    Par::Seq,
                );
                for (&cell, values) in
                    pattern.cells.iter().zip(weighted[start..].chunks_exact(strata))
                {
                    add(&mut gathered[cell as usize * strata..], values);
                }
                if weighted.len() >= BATCH || done + weighted.len() == effects.len() {
                    let plain = by_gap(&effects[done..][..weighted.len()], strata);
                    matmul(
                        &mut within,
                        Accum::Add,
                        plain,
                        by_gap(&weighted, strata).transpose(),
                        1.0,
                        Par::Seq,
                    );
                    done += weighted.len();
                    weighted.clear();
                }
            }
            // In the same pass, since this pattern's inverse is in the cache now.
            self.tally_diagonal(pattern, inverse, &mut room, &mut diagonal);
        }
        LaneMoments { within, gathered, diagonal }
    }

    /// Each diagonal block of the whole inverse is W + WHW. `room` is scratch memory.
    fn tally_diagonal(
        &self,
        pattern: &Pattern,
        inverse: &[f64],
        room: &mut [Vec<f64>; 2],
        totals: &mut [f64],
    ) {
        let ([coupling, half], order) = (room, pattern.cells.len());
        let w = MatRef::from_column_major_slice(inverse, order, order);
        coupling.clear();
        for &cell in &pattern.cells {
            let column = self.coupling.col_as_slice(cell as usize);
            coupling.extend(pattern.cells.iter().map(|&other| column[other as usize]));
        }
        half.resize(order * order, 0.0);
        matmul(square(half, order), Accum::Replace, square(coupling, order), w, 1.0, Par::Seq);
        coupling.copy_from_slice(inverse);
        matmul(square(coupling, order), Accum::Add, w, square(half, order), 1.0, Par::Seq);
        self.agreements.tally(&pattern.cells, coupling, pattern.blocks.len() as f64, totals);
    }
}

fn by_gap(values: &[f64], strata: usize) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(values, strata, values.len() / strata)
}

fn square(values: &mut [f64], order: usize) -> MatMut<'_, f64> {
    MatMut::from_column_major_slice_mut(values, order, order)
}

/// The lane's patterns that have gaps, each with its W.
fn with_inverses<'a>(
    lane: &'a Lane,
    mut inverses: &'a [f64],
) -> impl Iterator<Item = (&'a Pattern, &'a [f64])> {
    lane.patterns.iter().filter(|pattern| !pattern.cells.is_empty()).map(move |pattern| {
        let inverse;
        (inverse, inverses) = inverses.split_at(pattern.cells.len().pow(2));
        (pattern, inverse)
    })
}

/// Writes each pattern's W. Returns the lower triangle of the lane's share of G, and its log
/// determinant.
fn invert_lane(
    lane: &Lane,
    agreements: &Agreements,
    entries: &[f64],
    inverses: &mut Vec<f64>,
) -> Option<(Mat<f64>, f64)> {
    let orders = lane.patterns.iter().map(|pattern| pattern.cells.len());
    let mut memory = scratch(orders.clone().max().unwrap_or(0));
    inverses.resize(orders.map(|order| order * order).sum(), 0.0);
    let mut unwritten = &mut inverses[..];
    let mut gathered = Mat::zeros(agreements.cells, agreements.cells);
    let (mut block, mut log_determinant) = (Vec::new(), 0.0);
    for pattern in lane.patterns.iter().filter(|pattern| !pattern.cells.is_empty()) {
        let (cells, order, times) =
            (&pattern.cells, pattern.cells.len(), pattern.blocks.len() as f64);
        block.resize(order * order, 0.0);
        for (index, column) in block.chunks_exact_mut(order).enumerate() {
            let with = agreements.with(cells[index] as usize);
            for (entry, &other) in column[index..].iter_mut().zip(&cells[index..]) {
                *entry = entries[with[other as usize] as usize];
            }
        }
        let inverse;
        (inverse, unwritten) = unwritten.split_at_mut(order * order);
        log_determinant += times
            * invert(
                square(&mut block, order),
                square(inverse, order),
                Par::Seq,
                MemStack::new(&mut memory),
            )?;
        for (index, column) in inverse.chunks_exact(order).enumerate() {
            let totals = gathered.col_as_slice_mut(cells[index] as usize);
            for (value, &other) in column[index..].iter().zip(&cells[index..]) {
                totals[other as usize] += times * value;
            }
        }
    }
    Some((gathered, log_determinant))
}
