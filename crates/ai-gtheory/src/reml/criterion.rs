use faer::Mat;

/// The REML deviance and its derivatives at one set of variances.
///
/// With V = Σ θₖVₖ and P the REML projection, the gradient is `traces − squares`.
#[derive(Clone, Debug)]
pub(super) struct Evaluation {
    /// Without the constant (N − 1) log 2π.
    pub deviance: f64,
    /// tr(P Vₖ).
    pub traces: Vec<f64>,
    /// y'P Vₖ P y.
    pub squares: Vec<f64>,
    /// A positive semidefinite stand-in for the Hessian, such as y'P Vₖ P Vₗ P y.
    pub curvature: Mat<f64>,
    /// Whatever the criterion needs to predict from this point.
    pub solution: Vec<f64>,
}

impl Evaluation {
    pub fn gradient(&self) -> Vec<f64> {
        self.traces.iter().zip(&self.squares).map(|(trace, square)| trace - square).collect()
    }
}

/// A way to evaluate the REML deviance. The residual is always the last variance.
pub(super) trait Criterion {
    /// `None` where the equations are numerically singular.
    fn evaluate(&self, variances: &[f64]) -> Option<Evaluation>;
}

/// What shrunken scores are made from.
#[derive(Clone, Debug)]
pub(crate) struct Prediction {
    /// The generalised least-squares mean.
    pub mean: f64,
    /// The sum of P y over each object's cells. A variance times it is a predicted effect.
    pub pulls: Vec<f64>,
}

/// A criterion that holds the data itself.
pub(super) trait Engine: Criterion {
    /// Variances to start from, if there is a way to them that is far cheaper than an evaluation.
    fn rough_estimate(&self) -> Option<Vec<f64>> {
        None
    }

    fn predict(&self, variances: &[f64], at: &Evaluation) -> Prediction;
}
