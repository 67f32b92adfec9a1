use faer::linalg::solvers::{DenseSolveCore, Llt, Solve};
use faer::{Mat, MatRef, Side};

/// The Cholesky factor of an information matrix, of which only the lower triangle is read.
pub(crate) struct Information(Llt<f64>);

impl Information {
    /// `None` unless the matrix is positive definite.
    pub fn exact(matrix: MatRef<f64>) -> Option<Self> {
        matrix.llt(Side::Lower).ok().map(Self)
    }

    /// With a ridge too small to matter unless the matrix is singular, as it is under separation
    /// or when two predictors coincide.
    pub fn steadied(matrix: MatRef<f64>) -> Option<Self> {
        let largest = (0..matrix.nrows())
            .map(|index| matrix[(index, index)])
            .fold(f64::MIN_POSITIVE, f64::max);
        [1e-14, 1e-11, 1e-7].into_iter().find_map(|ridge| {
            let mut matrix = matrix.to_owned();
            (0..matrix.nrows()).for_each(|index| matrix[(index, index)] += ridge * largest);
            Self::exact(matrix.as_ref())
        })
    }

    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        self.0.solve(faer::ColRef::from_slice(right).as_mat()).col_as_slice(0).to_vec()
    }

    pub fn inverse(&self) -> Mat<f64> {
        self.0.inverse()
    }
}

pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}
