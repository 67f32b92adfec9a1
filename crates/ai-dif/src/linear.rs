use faer::linalg::solvers::{DenseSolveCore, Llt, Solve};
use faer::{Mat, MatRef, Side};

/// The shares of the largest diagonal entry that are added, in turn, to a singular matrix.
const RIDGES: [f64; 3] = [1e-14, 1e-11, 1e-7];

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
        RIDGES.into_iter().find_map(|ridge| {
            let mut matrix = matrix.to_owned();
            for index in 0..matrix.nrows() {
                matrix[(index, index)] += ridge * largest;
            }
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
