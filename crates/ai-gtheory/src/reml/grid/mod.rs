//! REML on a grid that is complete or nearly so.
//!
//! A complete grid's covariance has one eigenvalue a stratum, so its likelihood needs only mean
//! squares. Giving each empty cell a free parameter makes any grid complete without changing
//! the likelihood. The work then grows with the gaps, not with the effects in the model.

mod blocks;
mod gaps;
mod lattice;

use std::cell::RefCell;

use ai_core::control;
use ai_core::vector::{add_scaled, dot};
use faer::Mat;

use self::blocks::{Analysis, Blocks};
use self::gaps::{Agreements, GapSystem};
use self::lattice::Lattice;
use super::criterion::{Criterion, Engine, Evaluation, Prediction};
use super::dense::{LANES, product};

use super::strata::Strata;
use crate::structure::{Layout, Mask};

/// What one evaluation would cost with blocks along one axis.
pub(super) struct GridCost {
    pub block_axis: usize,
    pub flops: f64,
    pub bytes: f64,
}

impl GridCost {
    pub fn cheapest(layout: &Layout) -> Option<Self> {
        // Blocks this many times larger than the smallest never win, so their gaps are not counted.
        const HOPELESS: f64 = 4.0;
        let axes = varying_axes(layout);
        let smallest = axes
            .axes()
            .map(|axis| layout.grid_size(axes - Mask::of(axis)))
            .fold(f64::INFINITY, f64::min);
        let promising = axes
            .axes()
            .filter(|&axis| layout.grid_size(axes - Mask::of(axis)) <= HOPELESS * smallest);
        promising
            .map(|axis| Self::along(layout, axes, axis))
            .min_by(|a, b| a.flops.total_cmp(&b.flops))
    }

    fn along(layout: &Layout, axes: Mask, block_axis: usize) -> Self {
        control::checkpoint();

        // A step of scalar code takes about as long as this many flops in a matrix product.
        const SCALAR: f64 = 30.0;
        // The other multiples are rough counts of the operations and arrays of one evaluation.
        let (all, cells) = (layout.grid_size(axes), layout.grid_size(axes - Mask::of(block_axis)));
        let strata = f64::from(1 << (axes.len() - 1));
        let mut cost = Self {
            block_axis,
            flops: 4.0 * SCALAR * all + cells,
            bytes: 8.0 * (all + 16.0 * cells * strata),
        };
        if !layout.is_complete() {
            let mut gaps = vec![cells; layout.axes[block_axis].size];
            for &key in &layout.keys {
                gaps[layout.fields[block_axis].read(key)] -= 1.0;
            }
            cost.flops += 13.0 * cells.powi(3);
            cost.flops += gaps
                .iter()
                .map(|gaps| 5.0 * gaps.powi(3) + 6.0 * SCALAR * gaps * (gaps + strata))
                .sum::<f64>();
            cost.bytes += 8.0 * (LANES as f64 + 6.0) * cells * cells;
            cost.bytes += gaps.iter().map(|gaps| 8.0 * gaps * (gaps + 3.0 * strata)).sum::<f64>();
        }
        cost
    }
}

fn varying_axes(layout: &Layout) -> Mask {
    layout.active.axes().filter(|&axis| layout.axes[axis].size > 1).collect()
}

pub(super) struct Grid<'a> {
    layout: &'a Layout,
    block_axis: usize,
    blocks: Blocks,
    /// The axes of each stratum but the grand mean's, in the order of [`Analysis::sums_of_squares`].
    masks: Vec<Mask>,
    /// Those strata, with zero in the gaps.
    strata: Strata,
    unfilled: Analysis,
    agreements: Option<Agreements>,
    /// Memory for [`GapSystem`], kept because fresh pages cost as much as the arithmetic.
    inverses: RefCell<Vec<Vec<f64>>>,
}

impl<'a> Grid<'a> {
    pub fn new(layout: &'a Layout, terms: &[Mask], block_axis: usize) -> Self {
        let axes = varying_axes(layout);
        let blocks = Blocks::new(layout, axes, block_axis);
        let unfilled = blocks.analyse(&vec![0.0; blocks.gap_count()]);
        let within = blocks.lattice.axes.subsets();
        let masks: Vec<Mask> =
            within.clone().skip(1).chain(within.map(|mask| mask | Mask::of(block_axis))).collect();
        let loading = |mask: Mask, term: Mask| {
            if term.contains(mask) { layout.grid_size(axes - term) } else { 0.0 }
        };
        let strata = Strata {
            loadings: masks
                .iter()
                .map(|&mask| terms.iter().map(|&term| loading(mask, term)).collect())
                .collect(),
            df: masks
                .iter()
                .map(|mask| mask.axes().map(|axis| layout.axes[axis].size as f64 - 1.0).product())
                .collect(),
            sums_of_squares: unfilled.sums_of_squares[1..].to_vec(),
        };
        let agreements = (blocks.gap_count() > 0).then(|| Agreements::new(&blocks));
        Self {
            layout,
            block_axis,
            blocks,
            masks,
            strata,
            unfilled,
            agreements,
            inverses: RefCell::default(),
        }
    }

    /// All that the likelihood needs, if there are no gaps.
    pub fn mean_squares(&self) -> Option<Strata> {
        self.agreements.is_none().then(|| self.strata.clone())
    }

    /// For each cell of a block, the effect on it of each shared stratum.
    fn shared_effects(&self, analysis: &Analysis) -> Mat<f64> {
        let lattice = &self.blocks.lattice;
        Mat::from_fn(lattice.cells(), lattice.strata(), |cell, stratum| {
            analysis.shared[lattice.slots_of(cell)[stratum] as usize][0]
        })
    }

    /// The values that make P y vanish in the gaps, and so add nothing to the likelihood.
    fn fill_gaps(&self, system: &GapSystem, shared: &[f64], local: &[f64]) -> Vec<f64> {
        let from_mean = product(
            self.shared_effects(&self.unfilled).as_ref(),
            faer::ColRef::from_slice(shared).as_mat(),
        );
        let effects = self.unfilled.local.iter().flat_map(|lane| lane.chunks_exact(local.len()));
        let right = self
            .blocks
            .gaps()
            .zip(effects)
            .map(|((_, cell), effects)| -dot(effects, local) - from_mean[(cell, 0)]);
        system.solve(right.collect())
    }
}

impl Criterion for Grid<'_> {
    fn evaluate(&self, variances: &[f64]) -> Option<Evaluation> {
        let half = self.blocks.lattice.strata();
        // REML projects the grand mean out, which is a precision of zero.
        let expected = self.strata.expectations(variances);
        let precisions: Vec<f64> =
            std::iter::once(0.0).chain(expected.iter().map(|expected| expected.recip())).collect();
        let (shared, local) = precisions.split_at(half);
        let inverses = &mut *self.inverses.borrow_mut();
        let system =
            GapSystem::new(&self.blocks, self.agreements.as_ref()?, shared, local, inverses)?;
        let fill = self.fill_gaps(&system, shared, local);
        let analysis = self.blocks.analyse(&fill);
        let moments = system.moments(&analysis.local);

        let filled = Strata {
            sums_of_squares: analysis.sums_of_squares[1..].to_vec(),
            ..self.strata.clone()
        };
        let mut at = filled.evaluate(variances)?;
        at.deviance += system.log_determinant + self.layout.grid_size(self.layout.active).ln();
        let lost =
            filled.combine(|stratum| moments.traces[stratum + 1] / expected[stratum].powi(2));
        add_scaled(&mut at.traces, -1.0, &lost);

        // Σ θₖ tr(P Vₖ) is N − 1. It strays when a tiny residual has cost the traces their digits.
        const MOST_STRAY: f64 = 1e-7;
        let cells = self.layout.keys.len() as f64;
        if (dot(&at.traces, variances) - (cells - 1.0)).abs() > MOST_STRAY * cells.sqrt() {
            return None;
        }

        // P Vₖ P y in the gaps is A·local_weights + E·by_cell; its part in them is taken out.
        let weights = Mat::from_fn(2 * half, variances.len(), |stratum, term| match stratum {
            0 => 0.0,
            _ => filled.loadings[stratum - 1][term] * precisions[stratum].powi(2),
        });
        let (shared_weights, local_weights) = weights.split_at_row(half);
        let by_cell = product(self.shared_effects(&analysis).as_ref(), shared_weights);
        let from_local = product(moments.gathered.as_ref(), local_weights);
        let gathered = &from_local + product(system.gathered.as_ref(), by_cell.as_ref());
        at.curvature = filled
            .outer(|stratum| filled.sums_of_squares[stratum] / expected[stratum].powi(3))
            - product(
                local_weights.transpose(),
                product(moments.within.as_ref(), local_weights).as_ref(),
            )
            - product(from_local.transpose(), by_cell.as_ref())
            - product(by_cell.transpose(), gathered.as_ref())
            - product(
                gathered.transpose(),
                product(system.coupling.as_ref(), gathered.as_ref()).as_ref(),
            );
        at.solution = fill;
        Some(at)
    }
}

impl Engine for Grid<'_> {
    fn predict(&self, variances: &[f64], at: &Evaluation) -> Prediction {
        let layout = self.layout;
        let side = Lattice::new(layout, varying_axes(layout) & layout.object_side());
        let locate = side.locator(layout);
        let place_of = |cells: &std::ops::Range<usize>| locate(layout.keys[cells.start]);
        let mut totals = vec![0.0; side.cells()];
        for cells in &layout.objects {
            totals[place_of(cells)] = layout.scores[cells.clone()].iter().sum();
        }
        let cell_keys = self.blocks.lattice.keys(layout);
        for ((block, cell), value) in self.blocks.gaps().zip(&at.solution) {
            totals[locate(layout.fields[self.block_axis].write(block) | cell_keys[cell])] += value;
        }
        let effects = side.effects(&totals);
        let expected = self.strata.expectations(variances);
        let precision = |mask: Mask| {
            self.masks
                .iter()
                .position(|&known| known == mask)
                .map_or(0.0, |stratum| expected[stratum].recip())
        };
        let precisions: Vec<f64> = side.axes.subsets().map(precision).collect();
        let pull = |cells| {
            side.slots_of(place_of(cells))
                .iter()
                .zip(&precisions)
                .map(|(&slot, precision)| effects[slot as usize][0] * precision)
                .sum()
        };
        Prediction {
            mean: totals.iter().sum::<f64>() / layout.grid_size(layout.active),
            pulls: layout.objects.iter().map(pull).collect(),
        }
    }
}
