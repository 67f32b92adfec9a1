//! The few dense operations that every solver needs.

use ai_core::control;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::matmul::matmul;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef, Par};

/// Work is always split this many ways, whatever the thread count, so that sums keep their order.
pub(super) const LANES: usize = 8;

/// Below this order, threads cost more than they save.
const PARALLEL_ORDER: usize = 256;
/// What is added to a unit diagonal, in turn, until the matrix can be factorised.
const RIDGES: [f64; 4] = [1e-13, 1e-9, 1e-5, 1e-1];

/// Parallelism for an operation on matrices of this order.
pub(super) fn parallelism(order: usize) -> Par {
    if order < PARALLEL_ORDER { Par::Seq } else { Par::rayon(LANES) }
}

pub(super) fn product(left: MatRef<f64>, right: MatRef<f64>) -> Mat<f64> {
    control::checkpoint();
    let mut out = Mat::zeros(left.nrows(), right.ncols());
    let par = parallelism(left.nrows().min(right.ncols()));
    matmul(&mut out, Accum::Replace, left, right, 1.0, par);
    out
}

/// Copies the lower triangle onto the upper.
pub(super) fn mirror(mut matrix: MatMut<f64>) {
    const BLOCK: usize = 32;
    let order = matrix.nrows();
    for first in (0..order).step_by(BLOCK) {
        for row in first + 1..order {
            for column in first..row.min(first + BLOCK) {
                matrix[(column, row)] = matrix[(row, column)];
            }
        }
    }
}

/// Replaces the lower triangle by its Cholesky factor and returns the log determinant, or `None`
/// if the matrix is not positive definite.
pub(super) fn factorise(mut matrix: MatMut<f64>, par: Par, stack: &mut MemStack) -> Option<f64> {
    llt::factor::cholesky_in_place(
        matrix.rb_mut(),
        Default::default(),
        par,
        stack,
        Default::default(),
    )
    .ok()?;
    Some(log_determinant(matrix.rb()))
}

/// The log determinant of LL', from the diagonal of L.
pub(super) fn log_determinant(factor: MatRef<f64>) -> f64 {
    // A logarithm costs far more than a product, so take one only when the product nears overflow.
    let (mut sum, mut product) = (0.0, 1.0f64);
    for index in 0..factor.ncols() {
        product *= factor[(index, index)];
        if !(1e-100..1e100).contains(&product) {
            sum += std::mem::replace(&mut product, 1.0).ln();
        }
    }
    2.0 * (sum + product.ln())
}

/// Scratch memory for [`factorise`] and [`invert`] up to this order.
pub(super) fn scratch(order: usize) -> MemBuffer {
    MemBuffer::new(llt::inverse::inverse_scratch::<f64>(order.max(1), Par::Seq))
}

/// Writes the whole inverse of a positive definite matrix, which it overwrites, and returns its
/// log determinant.
pub(super) fn invert(
    mut matrix: MatMut<f64>,
    mut inverse: MatMut<f64>,
    par: Par,
    stack: &mut MemStack,
) -> Option<f64> {
    control::checkpoint();
    let log_determinant = factorise(matrix.rb_mut(), par, stack)?;
    llt::inverse::inverse(inverse.rb_mut(), matrix.rb(), par, stack);
    mirror(inverse);
    Some(log_determinant)
}

/// The Cholesky factor of a curvature matrix scaled to a unit diagonal, which keeps variances of
/// very different sizes apart. A ridge is added if it is singular.
pub(super) struct ScaledCholesky {
    factor: Mat<f64>,
    scales: Vec<f64>,
}

impl ScaledCholesky {
    pub fn new(order: usize, entry: impl Fn(usize, usize) -> f64) -> Option<Self> {
        let scales: Vec<f64> =
            (0..order).map(|index| entry(index, index).max(f64::MIN_POSITIVE).sqrt()).collect();
        let mut memory = scratch(order);
        RIDGES.into_iter().find_map(|ridge| {
            let mut factor = Mat::from_fn(order, order, |row, column| {
                if row == column {
                    1.0 + ridge
                } else {
                    entry(row, column) / scales[row] / scales[column]
                }
            });
            factorise(factor.as_mut(), Par::Seq, MemStack::new(&mut memory))?;
            Some(Self { factor, scales: scales.clone() })
        })
    }

    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        let mut column = Mat::from_fn(right.len(), 1, |row, _| right[row] / self.scales[row]);
        llt::solve::solve_in_place(
            self.factor.as_ref(),
            column.as_mut(),
            Par::Seq,
            MemStack::new(&mut []),
        );
        (0..right.len()).map(|row| column[(row, 0)] / self.scales[row]).collect()
    }

    /// An entry above the diagonal of the unit upper triangular A in A'DA.
    pub fn unit_upper(&self, row: usize, column: usize) -> f64 {
        self.factor[(column, row)] * self.scales[column]
            / (self.factor[(row, row)] * self.scales[row])
    }
}
