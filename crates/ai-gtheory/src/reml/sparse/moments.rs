use faer::Mat;
use faer::linalg::solvers::Solve;

use super::incidence::Incidence;

/// Henderson's first method: equates each term's sum of squares with its expectation. It lands
/// within a standard error or so of REML, and saves a factorisation. Estimates can be negative.
///
/// `totals` holds the sum of the scores for each effect, and `squares` their sum of squares.
pub(super) fn henderson(incidence: &Incidence, totals: &[f64], squares: f64) -> Vec<f64> {
    let (groups, cells) = (incidence.starts.len() - 1, incidence.cells().len() as f64);
    let spans = incidence.starts.windows(2).enumerate();
    let group_of: Vec<usize> =
        spans.flat_map(|(group, ends)| std::iter::repeat_n(group, ends[1] - ends[0])).collect();
    let sizes: Vec<f64> =
        incidence.pattern.col_ptr()[1..].iter().map(|end| incidence.counts[end - 1]).collect();

    // The groups are the mean, each term, and last the residual.
    let mut sums = vec![0.0; groups + 1];
    let mut expected =
        Mat::<f64>::from_fn(
            groups + 1,
            groups + 1,
            |row, _| if row == groups { cells } else { 0.0 },
        );
    sums[groups] = squares;
    for (effect, &group) in group_of.iter().enumerate() {
        sums[group] += totals[effect].powi(2) / sizes[effect];
        expected[(group, groups)] += 1.0;
    }
    for ((row, column), count) in incidence.entries().zip(&incidence.counts) {
        expected[(group_of[row], group_of[column])] += count * count / sizes[row];
        if row != column {
            expected[(group_of[column], group_of[row])] += count * count / sizes[column];
        }
    }
    let about_mean = Mat::from_fn(groups, groups, |row, column| {
        expected[(row + 1, column + 1)] - expected[(0, column + 1)]
    });
    about_mean
        .partial_piv_lu()
        .solve(Mat::from_fn(groups, 1, |row, _| sums[row + 1] - sums[0]))
        .col_as_slice(0)
        .to_vec()
}
