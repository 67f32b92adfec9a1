//! The likelihood of a balanced design: independent mean squares whose expectations are linear
//! in the variances. Data with gaps is approximated by one, for long steps and for intervals.

use ai_core::vector::{add_scaled, dot};
use faer::Mat;

use super::criterion::{Criterion, Evaluation};
use super::dense::{ScaledCholesky, product};
use super::newton::{Limits, Minimum, Point, bounded_step, minimise};
use crate::structure::{Census, Mask};

#[derive(Clone, Debug)]
pub(crate) struct Strata {
    /// For each stratum, the multiple of each variance in its expected mean square.
    pub loadings: Vec<Vec<f64>>,
    pub df: Vec<f64>,
    pub sums_of_squares: Vec<f64>,
}

impl Strata {
    /// The expected mean squares.
    pub fn expectations(&self, variances: &[f64]) -> Vec<f64> {
        self.loadings.iter().map(|loadings| dot(loadings, variances)).collect()
    }

    /// Σ weightₛ · loadingsₛ.
    pub(super) fn combine(&self, weight: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut total = vec![0.0; self.loadings[0].len()];
        for (stratum, loadings) in self.loadings.iter().enumerate() {
            add_scaled(&mut total, weight(stratum), loadings);
        }
        total
    }

    /// Σ weightₛ · loadingsₛ loadingsₛ'.
    pub(super) fn outer(&self, weight: impl Fn(usize) -> f64) -> Mat<f64> {
        let roots: Vec<f64> = (0..self.df.len()).map(|stratum| weight(stratum).sqrt()).collect();
        let scaled = Mat::from_fn(roots.len(), self.loadings[0].len(), |stratum, term| {
            roots[stratum] * self.loadings[stratum][term]
        });
        product(scaled.transpose(), scaled.as_ref())
    }

    /// The exact minimum within the bounds. Setting negative ANOVA estimates to zero is not REML.
    pub(super) fn fit(&self, mut variances: Vec<f64>, limits: &Limits) -> Option<Minimum> {
        // Fisher scoring lands on the ANOVA solution at once, and near the minimum if that is
        // out of bounds.
        const SCORING_STEPS: usize = 3;
        for _ in 0..SCORING_STEPS {
            let expected = self.expectations(&variances);
            let information = self.outer(|stratum| self.df[stratum] / expected[stratum].powi(2));
            variances = bounded_step(
                &variances,
                &self.evaluate(&variances)?.gradient(),
                &information,
                limits,
            )?;
        }
        Some(minimise(self, Point::new(self, variances)?, limits))
    }

    /// One stratum a term, as if every level had the average number of observations.
    pub(super) fn typical(terms: &[Mask], census: &Census) -> Self {
        let mut df: Vec<f64> = Vec::new();
        for (index, &term) in terms.iter().enumerate() {
            let coarser =
                terms[..index].iter().zip(&df).filter(|(coarser, _)| term.contains(**coarser));
            df.push((census.levels(term) - 1.0 - coarser.map(|(_, df)| df).sum::<f64>()).max(1.0));
        }
        let loading = |term: Mask, finer: Mask| {
            if finer.contains(term) { census.levels(term) / census.levels(finer) } else { 0.0 }
        };
        let loadings = terms
            .iter()
            .map(|&term| terms.iter().map(|&finer| loading(term, finer)).collect())
            .collect();
        Self { loadings, sums_of_squares: Vec::new(), df }
    }

    /// The balanced design that has the same gradient at `point`, and nearly the same information.
    ///
    /// Balanced information is A'DA, with A the unit triangular matrix of loadings, so a Cholesky
    /// factor recovers A from any design. The traces then give the degrees of freedom.
    pub(super) fn equivalent(&self, point: &Point) -> Option<Self> {
        // A stratum with few degrees of freedom can have no curvature by chance, so a few
        // degrees of the typical design steady it.
        const STEADYING_DF: f64 = 4.0;
        const FEWEST_DF: f64 = 0.5;
        // Chance can make a loading negative, so it keeps this share of the typical one.
        const LEAST_LOADING: f64 = 0.1;
        let terms = self.df.len();
        let typical = self.expectations(&point.variances);
        let steadying =
            self.outer(|stratum| self.df[stratum].min(STEADYING_DF) / typical[stratum].powi(2));
        let factor = ScaledCholesky::new(terms, |row, column| {
            point.at.curvature[(row, column)] + steadying[(row, column)]
        })?;
        let loading = |stratum: usize, term: usize| match term.cmp(&stratum) {
            std::cmp::Ordering::Less => 0.0,
            std::cmp::Ordering::Equal => 1.0,
            std::cmp::Ordering::Greater => {
                factor.unit_upper(stratum, term).max(LEAST_LOADING * self.loadings[stratum][term])
            }
        };
        let loadings = (0..terms)
            .map(|stratum| (0..terms).map(|term| loading(stratum, term)).collect())
            .collect();
        let mut strata = Self { loadings, df: Vec::new(), sums_of_squares: Vec::new() };

        let traces = strata.per_stratum(&point.at.traces);
        let squares = strata.per_stratum(&point.at.squares);
        for (stratum, expected) in strata.expectations(&point.variances).into_iter().enumerate() {
            let (df, standardised) = (traces[stratum] * expected, squares[stratum] * expected);
            // Adding the same to both leaves the gradient as it is.
            let shortfall = (FEWEST_DF - df).max(-standardised).max(0.0);
            strata.df.push(df + shortfall);
            strata.sums_of_squares.push((standardised + shortfall) * expected);
        }
        Some(strata)
    }

    /// Undoes [`Strata::combine`] for unit triangular loadings.
    fn per_stratum(&self, combined: &[f64]) -> Vec<f64> {
        let mut weights: Vec<f64> = Vec::new();
        for (term, combined) in combined.iter().enumerate() {
            let coarser: f64 = weights
                .iter()
                .zip(&self.loadings)
                .map(|(weight, loadings)| weight * loadings[term])
                .sum();
            weights.push(combined - coarser);
        }
        weights
    }
}

impl Criterion for Strata {
    fn evaluate(&self, variances: &[f64]) -> Option<Evaluation> {
        let expected = self.expectations(variances);
        let (df, squares) = (&self.df, &self.sums_of_squares);
        let deviance =
            (0..df.len()).map(|s| df[s] * expected[s].ln() + squares[s] / expected[s]).sum();
        Some(Evaluation {
            deviance,
            traces: self.combine(|s| df[s] / expected[s]),
            squares: self.combine(|s| squares[s] / expected[s].powi(2)),
            // The larger of the expected and the true curvature: always positive, never overshooting.
            curvature: self
                .outer(|s| df[s].max(2.0 * squares[s] / expected[s] - df[s]) / expected[s].powi(2)),
            solution: Vec::new(),
        })
    }
}
