//! REML through the sparse mixed-model equations, for any pattern of cells.
//!
//! With Λ the standard deviations relative to the residual's, and 1 for the mean, the matrix is
//! C = ΛZ'ZΛ + I, without the I on the mean.

mod incidence;
mod inverse;
mod moments;
mod ordering;

use std::cell::RefCell;

use ai_core::control;
use ai_core::vector::{add, dot};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SparseColMatRef;
use faer::sparse::linalg::cholesky::{LltRef, SymbolicCholesky, SymbolicCholeskyRaw};
use faer::{Conj, Mat, MatRef, Par, Side};

use self::incidence::Incidence;
use self::inverse::{Buffers, Supernodes};
use super::criterion::{Criterion, Engine, Evaluation, Prediction};
use super::dense::{parallelism, product};

use super::shortage;
use crate::Error;
use crate::structure::{Census, Layout, Mask};

/// Stands in for a relative standard deviation of zero. It is too small to alter any sum, and
/// the gradient there follows from the same formula as everywhere else.
const NEGLIGIBLE: f64 = 1e-20;
/// About what a pair of effects that meet takes, in Z'Z and its copies.
const BYTES_A_MEETING: f64 = 40.0;
/// About what an entry of the factor takes, with the scratch for its inverse.
const BYTES_A_FACTOR_ENTRY: f64 = 20.0;
const REFUSED: &str = "needs more memory than is free";

pub(super) struct Equations<'a> {
    layout: &'a Layout,
    incidence: Incidence,
    symbolic: SymbolicCholesky<usize>,
    /// Where the factor stores each entry of Z'Z.
    locations: Vec<usize>,
    par: Par,
    /// The sum of the scores for each effect.
    totals: Vec<f64>,
    workspace: RefCell<Workspace>,
}

/// Memory that every evaluation reuses, since fresh pages cost as much as the arithmetic.
struct Workspace {
    factor: Vec<f64>,
    scratch: MemBuffer,
    inversion: Buffers,
}

impl<'a> Equations<'a> {
    /// The rough cost of one evaluation, from the counts alone, in the units of the grid's.
    pub fn flops(layout: &Layout, census: &Census, terms: &[Mask]) -> f64 {
        // A scattered addition takes about as long as this many flops in a matrix product.
        const SCATTERED: f64 = 60.0;
        let random = &terms[..terms.len() - 1];
        let by_blocks = |axis: usize| {
            let block = layout.closure(Mask::of(axis));
            let effects = |local: bool, within: Mask| -> f64 {
                random
                    .iter()
                    .filter(|term| term.has(axis) == local)
                    .map(|&term| census.levels(term | within))
                    .sum()
            };
            let met = effects(false, block) / census.levels(block);
            met * met * (effects(true, block) + SCATTERED * census.levels(block))
                + effects(false, Mask::EMPTY).powi(3)
        };
        let passes = SCATTERED * (layout.keys.len() * (terms.len() + 2).pow(2)) as f64;
        passes + layout.active.axes().map(by_blocks).fold(f64::INFINITY, f64::min)
    }

    pub fn new(layout: &'a Layout, census: &Census, terms: &[Mask]) -> Result<Self, Error> {
        let random = &terms[..terms.len() - 1];
        let too_large = |shortage: &str| too_large(layout, census, random, shortage);
        let require = |bytes| match shortage(bytes) {
            Some(why) => Err(too_large(&why)),
            None => Ok(()),
        };
        let meetings: f64 =
            random.iter().flat_map(|&a| random.iter().map(move |&b| census.levels(a | b))).sum();
        let bytes = BYTES_A_MEETING * meetings + 8.0 * (layout.keys.len() * terms.len()) as f64;
        require(bytes)?;
        let incidence = Incidence::new(layout, random);
        let symbolic =
            ordering::analyse(layout, random, &incidence).ok_or_else(|| too_large(REFUSED))?;
        let bytes = bytes + BYTES_A_FACTOR_ENTRY * symbolic.len_val() as f64;
        require(bytes)?;
        let supernodes = supernodes(&symbolic).ok_or(Error::Singular)?;
        let place = symbolic.perm().ok_or(Error::Singular)?.arrays().1;
        let locations = incidence
            .entries()
            .map(|(row, column)| supernodes.locate(place[row], place[column]))
            .collect();
        let par = parallelism(supernodes.nodes.iter().map(|node| node.width).max().unwrap_or(0));
        let scratch = MemBuffer::try_new(
            symbolic.factorize_numeric_llt_scratch::<f64>(par, Default::default()),
        )
        .map_err(|_| too_large(REFUSED))?;
        let workspace = RefCell::new(Workspace {
            factor: vec![0.0; symbolic.len_val()],
            scratch,
            inversion: Buffers::default(),
        });
        Ok(Self {
            layout,
            totals: incidence.sum_by_effect(&layout.scores),
            incidence,
            symbolic,
            locations,
            par,
            workspace,
        })
    }

    fn factorise(&self, scales: &[f64], factor: &mut [f64], scratch: &mut MemBuffer) -> Option<()> {
        let entry = |((row, column), count): ((usize, usize), &f64)| {
            count * scales[row] * scales[column] + f64::from(row == column && row > 0)
        };
        let values: Vec<f64> =
            self.incidence.entries().zip(&self.incidence.counts).map(entry).collect();
        let matrix = SparseColMatRef::new(self.incidence.pattern.as_ref(), &values);
        control::checkpoint();
        let stack = MemStack::new(scratch);
        self.symbolic
            .factorize_numeric_llt(
                factor,
                matrix,
                Side::Upper,
                Default::default(),
                self.par,
                stack,
                Default::default(),
            )
            .ok()
            .map(drop)
    }

    /// ΛC⁻¹Λ times `right`: the effects that best explain columns with these sums by effect.
    fn solve(&self, factor: &[f64], scales: &[f64], right: MatRef<f64>) -> Mat<f64> {
        control::checkpoint();
        let mut solution = Mat::from_fn(right.nrows(), right.ncols(), |row, column| {
            scales[row] * right[(row, column)]
        });
        let mut memory =
            MemBuffer::new(self.symbolic.solve_in_place_scratch::<f64>(right.ncols(), Par::Seq));
        LltRef::new(&self.symbolic, factor).solve_in_place_with_conj(
            Conj::No,
            solution.as_mut(),
            Par::Seq,
            MemStack::new(&mut memory),
        );
        Mat::from_fn(right.nrows(), right.ncols(), |row, column| {
            scales[row] * solution[(row, column)]
        })
    }

    /// The scores less the `fitted` effects, which is P y times the residual variance.
    fn residuals(&self, fitted: &[f64]) -> Vec<f64> {
        let residual = |(effects, score): (&[u32], &f64)| {
            score - effects.iter().map(|&effect| fitted[effect as usize]).sum::<f64>()
        };
        self.incidence.cells().zip(&self.layout.scores).map(residual).collect()
    }

    /// With U the columns VₖPy, this gives U'U and Z'U.
    fn working_moments(&self, pulls: &[f64], weighted: &[f64]) -> (Mat<f64>, Mat<f64>) {
        const BATCH: usize = 1024;
        let terms = self.incidence.starts.len() - 1;
        let mut gram = Mat::zeros(terms, terms);
        let mut sums = vec![0.0; self.incidence.order() * terms];
        let (mut cells, mut batch) = (self.incidence.cells(), Vec::with_capacity(BATCH * terms));
        for weighted in weighted.chunks(BATCH) {
            batch.clear();
            for (&own, effects) in weighted.iter().zip(&mut cells) {
                batch.extend(effects[1..].iter().map(|&effect| pulls[effect as usize]));
                batch.push(own);
                let row = &batch[batch.len() - terms..];
                for &effect in effects {
                    add(&mut sums[effect as usize * terms..], row);
                }
            }
            let columns = MatRef::from_column_major_slice(&batch, terms, weighted.len());
            gram += product(columns, columns.transpose());
        }
        (gram, MatRef::from_row_major_slice(&sums, self.incidence.order(), terms).to_owned())
    }

    /// The diagonal of Z'PZ times the residual variance, as Λ⁻¹C⁻¹ΛZ'Z. The usual form, from the
    /// diagonal of C⁻¹ alone, cancels to nothing as a variance nears zero.
    fn projected_diagonal(&self, inverse: &[f64], scales: &[f64]) -> Vec<f64> {
        let mut diagonal = vec![0.0; scales.len()];
        for (((row, column), count), &location) in
            self.incidence.entries().zip(&self.incidence.counts).zip(&self.locations)
        {
            diagonal[column] += inverse[location] * count * scales[row];
            if row != column {
                diagonal[row] += inverse[location] * count * scales[column];
            }
        }
        diagonal.iter().zip(scales).map(|(sum, scale)| sum / scale).collect()
    }
}

/// Blames the largest term that crosses the largest factor.
fn too_large(layout: &Layout, census: &Census, random: &[Mask], shortage: &str) -> Error {
    let levels = |term: &Mask| census.partition(*term).levels;
    let factors = layout.active.axes().map(|axis| layout.closure(Mask::of(axis)));
    let largest = factors.max_by_key(levels).unwrap_or_default();
    let crossing = random.iter().copied().filter(|term| !term.contains(largest));
    let culprit = crossing.max_by_key(levels).unwrap_or(largest);
    Error::TooLarge(format!(
        "the fit {shortage}, mostly because `{}` has {} levels that cross with `{}`; fit fewer \
         interactions, or a part of the data",
        layout.term_name(culprit),
        census.levels(culprit),
        layout.term_name(largest)
    ))
}

fn supernodes(symbolic: &SymbolicCholesky<usize>) -> Option<Supernodes<'_>> {
    match symbolic.raw() {
        SymbolicCholeskyRaw::Supernodal(supernodal) => Some(Supernodes::new(supernodal)),
        SymbolicCholeskyRaw::Simplicial(_) => None,
    }
}

impl Criterion for Equations<'_> {
    fn evaluate(&self, variances: &[f64]) -> Option<Evaluation> {
        let (&residual, random) = variances.split_last()?;
        let spans: Vec<_> =
            self.incidence.starts[1..].windows(2).map(|ends| ends[0]..ends[1]).collect();
        let mut scales = vec![1.0; self.incidence.order()];
        for (span, variance) in spans.iter().zip(random) {
            scales[span.clone()].fill((variance / residual).sqrt().max(NEGLIGIBLE));
        }
        let Workspace { factor, scratch, inversion } = &mut *self.workspace.borrow_mut();
        self.factorise(&scales, factor, scratch)?;
        let fitted = self
            .solve(factor, &scales, faer::ColRef::from_slice(&self.totals).as_mat())
            .col_as_slice(0)
            .to_vec();
        let residuals = self.residuals(&fitted);
        let penalty: f64 = fitted
            .iter()
            .zip(&scales)
            .skip(1)
            .map(|(effect, scale)| (effect / scale).powi(2))
            .sum();
        let weighted: Vec<f64> = residuals.iter().map(|value| value / residual).collect();
        let pulls: Vec<f64> = fitted
            .iter()
            .zip(&scales)
            .map(|(effect, scale)| effect / (scale * scale * residual))
            .collect();
        let (gram, sums) = self.working_moments(&pulls, &weighted);
        let explained =
            product(sums.transpose(), self.solve(factor, &scales, sums.as_ref()).as_ref());

        let supernodes = supernodes(&self.symbolic)?;
        let df = residuals.len() as f64 - 1.0;
        let deviance = supernodes.log_determinant(factor)
            + df * residual.ln()
            + (dot(&residuals, &residuals) + penalty) / residual;
        supernodes.invert(factor, inversion);
        let diagonal = self.projected_diagonal(factor, &scales);
        let mut traces: Vec<f64> = spans
            .iter()
            .map(|span| diagonal[span.clone()].iter().sum::<f64>() / residual)
            .collect();
        traces.push((df - dot(&traces, random)) / residual);
        let mut squares: Vec<f64> =
            spans.iter().map(|span| dot(&pulls[span.clone()], &pulls[span.clone()])).collect();
        squares.push(dot(&weighted, &weighted));
        Some(Evaluation {
            deviance,
            traces,
            squares,
            curvature: (gram - explained) / residual,
            solution: fitted,
        })
    }
}

impl Engine for Equations<'_> {
    fn rough_estimate(&self) -> Option<Vec<f64>> {
        Some(moments::henderson(
            &self.incidence,
            &self.totals,
            dot(&self.layout.scores, &self.layout.scores),
        ))
    }

    fn predict(&self, variances: &[f64], at: &Evaluation) -> Prediction {
        let residuals = self.residuals(&at.solution);
        let pull = |cells: &std::ops::Range<usize>| {
            residuals[cells.clone()].iter().sum::<f64>() / variances[variances.len() - 1]
        };
        Prediction { mean: at.solution[0], pulls: self.layout.objects.iter().map(pull).collect() }
    }
}
