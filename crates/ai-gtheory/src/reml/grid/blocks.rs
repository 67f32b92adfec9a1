//! The scores as a complete grid cut into blocks along one axis, with a list of its empty cells.

use std::ops::Range;

use ai_core::{control, vector};
use rayon::prelude::*;

use super::lattice::Lattice;
use crate::reml::dense::LANES;
use crate::structure::{Layout, Mask};

/// Blocks are analysed this many at a time, so that the arithmetic runs on whole vectors.
const TILE: usize = 8;

/// Blocks that lack the same cells, and so share one factorisation.
pub(super) struct Pattern {
    pub cells: Vec<u32>,
    pub blocks: Vec<u32>,
}

impl Pattern {
    pub fn gaps(&self) -> usize {
        self.cells.len() * self.blocks.len()
    }
}

/// A fixed share of the blocks, which one thread works through in order.
pub(super) struct Lane {
    pub patterns: Vec<Pattern>,
    /// Its part of any vector with a value for each gap.
    pub gaps: Range<usize>,
}

impl Lane {
    /// Each block with the cells that it lacks.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, &[u32])> + Clone {
        self.patterns.iter().flat_map(|pattern| {
            pattern.blocks.iter().map(|&block| (block as usize, &pattern.cells[..]))
        })
    }
}

pub(super) struct Blocks {
    /// The grid within one block.
    pub lattice: Lattice,
    pub count: usize,
    pub lanes: Vec<Lane>,
    /// Block after block, with zero in the gaps.
    values: Vec<f64>,
    /// Their sum over blocks.
    totals: Vec<f64>,
}

/// The analysis of variance of the grid with its gaps filled in.
pub(super) struct Analysis {
    /// The strata of the mean block, from the grand mean on, then those of departures from it.
    pub sums_of_squares: Vec<f64>,
    /// The effects of the mean block.
    pub shared: Vec<[f64; 1]>,
    /// For each lane, each of its gaps and each stratum, the effect of the block's departure.
    pub local: Vec<Vec<f64>>,
}

impl Blocks {
    pub fn new(layout: &Layout, axes: Mask, block_axis: usize) -> Self {
        let lattice = Lattice::new(layout, axes - Mask::of(block_axis));
        let (count, cells) = (layout.axes[block_axis].size, lattice.cells());
        let (block_field, locate) = (layout.fields[block_axis], lattice.locator(layout));
        let mut values = vec![f64::NAN; count * cells];
        for (&key, &score) in layout.keys.iter().zip(&layout.scores) {
            values[block_field.read(key) * cells + locate(key)] = score;
        }
        let find_gaps = |(block, values): (usize, &mut [f64])| {
            let gaps: Vec<u32> =
                (0..cells as u32).filter(|&cell| values[cell as usize].is_nan()).collect();
            for &cell in &gaps {
                values[cell as usize] = 0.0;
            }
            (gaps, block as u32)
        };
        let mut lacking: Vec<(Vec<u32>, u32)> =
            values.par_chunks_mut(cells).enumerate().with_min_len(256).map(find_gaps).collect();
        let mut totals = vec![0.0; cells];
        for values in values.chunks(cells) {
            vector::add(&mut totals, values);
        }
        lacking.par_sort_unstable();
        Self { lanes: share_out(&lacking, cells), lattice, count, values, totals }
    }

    pub fn gap_count(&self) -> usize {
        self.lanes.last().map_or(0, |lane| lane.gaps.end)
    }

    /// The block and cell of every gap, in the order of a vector over gaps.
    pub fn gaps(&self) -> impl Iterator<Item = (usize, usize)> {
        let blocks = self.lanes.iter().flat_map(Lane::blocks);
        blocks.flat_map(|(block, cells)| cells.iter().map(move |&cell| (block, cell as usize)))
    }

    /// Analyses the grid with `fill` in its gaps.
    pub fn analyse(&self, fill: &[f64]) -> Analysis {
        let mut mean = self.totals.clone();
        for ((_, cell), value) in self.gaps().zip(fill) {
            mean[cell] += value;
        }
        for total in &mut mean {
            *total /= self.count as f64;
        }
        let shared = self.lattice.effects(&mean);

        let lanes: Vec<_> = self
            .lanes
            .par_iter()
            .map(|lane| self.analyse_lane(lane, &mean, &fill[lane.gaps.clone()]))
            .collect();
        let mut sums_of_squares: Vec<f64> = self
            .lattice
            .sums_of_squares(&shared)
            .iter()
            .map(|sum| sum * self.count as f64)
            .collect();
        sums_of_squares.extend(
            (0..self.lattice.strata())
                .map(|stratum| lanes.iter().map(|(sums, _)| sums[stratum]).sum::<f64>()),
        );
        Analysis {
            sums_of_squares,
            shared,
            local: lanes.into_iter().map(|(_, local)| local).collect(),
        }
    }

    fn analyse_lane(&self, lane: &Lane, mean: &[f64], fill: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let lattice = &self.lattice;
        let homes: Vec<usize> = (0..mean.len()).map(|cell| lattice.home_of(cell)).collect();
        let mut sums = vec![0.0; lattice.strata()];
        let mut local = Vec::with_capacity(fill.len() * lattice.strata());
        let mut tile = vec![[0.0; TILE]; lattice.slot_count()];
        let mut fill = fill.iter();
        let blocks: Vec<_> = lane.blocks().collect();
        for blocks in blocks.chunks(TILE) {
            control::checkpoint();
            if blocks.len() < TILE {
                tile.fill([0.0; TILE]);
            }
            for (column, &(block, gaps)) in blocks.iter().enumerate() {
                let values = &self.values[block * mean.len()..][..mean.len()];
                for ((&home, value), mean) in homes.iter().zip(values).zip(mean) {
                    tile[home][column] = value - mean;
                }
                for (&cell, value) in gaps.iter().zip(&mut fill) {
                    tile[homes[cell as usize]][column] += value;
                }
            }
            lattice.decompose(&mut tile);
            vector::add(&mut sums, &lattice.sums_of_squares(&tile));
            for (column, (_, gaps)) in blocks.iter().enumerate() {
                for &cell in *gaps {
                    local.extend(
                        lattice
                            .slots_of(cell as usize)
                            .iter()
                            .map(|&slot| tile[slot as usize][column]),
                    );
                }
            }
        }
        (sums, local)
    }
}

/// Deals the blocks, sorted by what they lack, into lanes of about equal work.
fn share_out(lacking: &[(Vec<u32>, u32)], cells: usize) -> Vec<Lane> {
    const WORK_WORTH_A_LANE: usize = 100_000;
    let work = |gaps: &Vec<u32>| 8 * cells + gaps.len().pow(2) * (20 + gaps.len() / 4);
    let total: usize = lacking.iter().map(|(gaps, _)| work(gaps)).sum();
    let quota = total.div_ceil(LANES).max(WORK_WORTH_A_LANE);
    let (mut lanes, mut done) = (Vec::<Lane>::new(), 0);
    for (gaps, block) in lacking {
        if done >= lanes.len() * quota {
            let end = lanes.last().map_or(0, |lane| lane.gaps.end);
            lanes.push(Lane { patterns: Vec::new(), gaps: end..end });
        }
        done += work(gaps);
        let last = lanes.len() - 1;
        let lane = &mut lanes[last];
        lane.gaps.end += gaps.len();
        match lane.patterns.last_mut() {
            Some(pattern) if pattern.cells == *gaps => pattern.blocks.push(*block),
            _ => lane.patterns.push(Pattern { cells: gaps.clone(), blocks: vec![*block] }),
        }
    }
    lanes
}
