//! Newton's method under lower bounds. It works in variances: in standard deviations the
//! gradient vanishes at zero and traps the search there.
//!
//! Only the step halving is that of [`ai_core::newton`]. Here a step solves a bounded quadratic
//! problem, the curvature learns from the last step, and a step must earn part of its promise.

use ai_core::newton::halve_step;
use ai_core::vector::dot;
use faer::Mat;

use super::criterion::{Criterion, Evaluation};
use super::dense::ScaledCholesky;

const MOST_STEPS: usize = 300;
const MOST_STEPS_IN_NOISE: usize = 12;
const MOST_HALVINGS: usize = 30;
/// The first steps are left alone, since a secant over a long step says little about its end.
const STEPS_BEFORE_SECANTS: usize = 3;
/// A secant takes away at most this share of the curvature, so a flat stretch earns a longer step
/// but only so much longer.
const MOST_FLATTENING: f64 = 0.95;
/// A step must gain this share of what the gradient promises (Armijo's rule).
const SUFFICIENT_GAIN: f64 = 0.05;
/// Rounding hides a gain of the tolerance times total over residual variance, kept within these.
const LEAST_NOISE: f64 = 1e4;
const MOST_NOISE: f64 = 1e10;
/// A variance leaves its bound only if the slope, in standard errors, is more than rounding.
const LEAST_PULL: f64 = 1e-10;

/// A point and the criterion there.
#[derive(Clone, Debug)]
pub(super) struct Point {
    pub variances: Vec<f64>,
    pub at: Evaluation,
}

impl Point {
    pub fn new(criterion: &(impl Criterion + ?Sized), variances: Vec<f64>) -> Option<Self> {
        let at = criterion.evaluate(&variances).filter(|at| at.deviance.is_finite())?;
        Some(Self { variances, at })
    }
}

#[derive(Debug)]
pub(super) struct Minimum {
    /// The last point evaluated.
    pub last: Point,
    /// That point after one more step, which was too small to be worth evaluating.
    pub variances: Vec<f64>,
    pub converged: bool,
    /// Whether the residual is as small as it may be.
    pub at_floor: bool,
}

impl Minimum {
    fn new(last: Point, variances: Vec<f64>, converged: bool, limits: &Limits) -> Self {
        Self {
            at_floor: variances[variances.len() - 1] <= limits.residual_floor,
            last,
            variances,
            converged,
        }
    }

    /// What the deviance would lose, to first order, if a residual at its floor went to zero.
    pub fn residual_slope(&self) -> f64 {
        let residual = self.variances.len() - 1;
        if self.at_floor {
            self.last.at.gradient()[residual] * self.last.variances[residual]
        } else {
            0.0
        }
    }
}

pub(super) struct Limits {
    /// The smallest residual variance allowed; the others may reach zero.
    pub residual_floor: f64,
    /// Stop when a step promises less deviance than this.
    pub tolerance: f64,
}

impl Limits {
    fn floor(&self, term: usize, terms: usize) -> f64 {
        if term + 1 == terms { self.residual_floor } else { 0.0 }
    }
}

pub(super) fn minimise(
    criterion: &(impl Criterion + ?Sized),
    mut point: Point,
    limits: &Limits,
) -> Minimum {
    let mut previous: Option<(Vec<f64>, Vec<f64>)> = None;
    let mut steps_in_noise = 0;
    for steps in 0..MOST_STEPS {
        let gradient = point.at.gradient();
        let mut curvature = point.at.curvature.clone();
        if let Some((variances, old_gradient)) = &previous
            && steps >= STEPS_BEFORE_SECANTS
        {
            correct_by_secant(
                &mut curvature,
                &difference(&point.variances, variances),
                &difference(&gradient, old_gradient),
            );
        }
        let Some(target) = bounded_step(&point.variances, &gradient, &curvature, limits) else {
            break;
        };
        let promised = -dot(&gradient, &difference(&target, &point.variances));
        if promised < limits.tolerance {
            return Minimum::new(point, target, true, limits);
        }
        let next = line_search(criterion, &point, &target, promised, limits);
        let in_noise = promised < noise(&point.variances, limits);
        steps_in_noise += usize::from(in_noise);
        let next = match next {
            Some(next) if steps_in_noise <= MOST_STEPS_IN_NOISE => next,
            _ => return Minimum::new(point.clone(), point.variances, in_noise, limits),
        };
        previous = Some((point.variances, gradient));
        point = next;
    }
    Minimum::new(point.clone(), point.variances, false, limits)
}

/// The furthest point towards `target` that gains enough of the deviance `promised` there.
fn line_search(
    criterion: &(impl Criterion + ?Sized),
    from: &Point,
    target: &[f64],
    promised: f64,
    limits: &Limits,
) -> Option<Point> {
    halve_step(MOST_HALVINGS, |share| {
        let is_worth_trying = share * promised >= limits.tolerance;
        if !is_worth_trying {
            return None;
        }
        let between =
            from.variances.iter().zip(target).map(|(from, to)| to + (1.0 - share) * (from - to));
        let enough = from.at.deviance - SUFFICIENT_GAIN * share * promised + limits.tolerance;
        Point::new(criterion, between.collect()).filter(|next| next.at.deviance <= enough)
    })
}

/// The gain that rounding can hide, which grows as the residual nears zero.
fn noise(variances: &[f64], limits: &Limits) -> f64 {
    let spread = variances.iter().sum::<f64>() / variances[variances.len() - 1];
    limits.tolerance * spread.clamp(LEAST_NOISE, MOST_NOISE)
}

/// The BFGS update. Average information can misjudge one direction badly on small data, and the
/// last step has just measured the true curvature along it.
fn correct_by_secant(curvature: &mut Mat<f64>, step: &[f64], change: &[f64]) {
    let expected: Vec<f64> =
        (0..step.len()).map(|term| dot(curvature.col_as_slice(term), step)).collect();
    let (assumed, found) = (dot(step, &expected), dot(step, change));
    if assumed > 0.0 && found > 0.0 {
        let trust = if found < assumed {
            (MOST_FLATTENING * assumed / (assumed - found)).min(1.0)
        } else {
            1.0
        };
        let change: Vec<f64> = change
            .iter()
            .zip(&expected)
            .map(|(seen, guess)| guess + trust * (seen - guess))
            .collect();
        let found = dot(step, &change);
        for row in 0..step.len() {
            for column in 0..step.len() {
                curvature[(row, column)] += change[row] * change[column] / found
                    - expected[row] * expected[column] / assumed;
            }
        }
    }
}

/// The minimum of the quadratic model within the bounds, by the active-set method.
pub(super) fn bounded_step(
    from: &[f64],
    gradient: &[f64],
    curvature: &Mat<f64>,
    limits: &Limits,
) -> Option<Vec<f64>> {
    let terms = from.len();
    let floor = |term: usize| limits.floor(term, terms);
    let mut to = from.to_vec();
    let mut held: Vec<bool> =
        (0..terms).map(|term| from[term] <= floor(term) && gradient[term] >= 0.0).collect();
    let slopes_at = |to: &[f64]| -> Vec<f64> {
        let moved = difference(to, from);
        (0..terms).map(|term| gradient[term] + dot(curvature.col_as_slice(term), &moved)).collect()
    };
    for _ in 0..4 * terms {
        let free: Vec<usize> = (0..terms).filter(|&term| !held[term]).collect();
        let slopes = slopes_at(&to);
        let downhill: Vec<f64> = free.iter().map(|&term| -slopes[term]).collect();
        let step =
            ScaledCholesky::new(free.len(), |row, column| curvature[(free[row], free[column])])?
                .solve(&downhill);

        let room = free
            .iter()
            .zip(&step)
            .filter(|(_, step)| **step < 0.0)
            .map(|(&term, step)| ((floor(term) - to[term]) / step, term));
        let blocker = room.filter(|(share, _)| *share < 1.0).min_by(|a, b| a.0.total_cmp(&b.0));
        let share = blocker.map_or(1.0, |(share, _)| share);
        for (&term, step) in free.iter().zip(&step) {
            to[term] = (to[term] + share * step).max(floor(term));
        }
        if let Some((_, term)) = blocker {
            (to[term], held[term]) = (floor(term), true);
            continue;
        }
        let slopes = slopes_at(&to);
        let pull = |term: usize| -slopes[term] / curvature[(term, term)].sqrt();
        let eager = (0..terms).filter(|&term| held[term] && pull(term) > LEAST_PULL);
        match eager.max_by(|&a, &b| pull(a).total_cmp(&pull(b))) {
            Some(term) => held[term] = false,
            None => break,
        }
    }
    to.iter().all(|variance| variance.is_finite()).then_some(to)
}

fn difference(left: &[f64], right: &[f64]) -> Vec<f64> {
    left.iter().zip(right).map(|(left, right)| left - right).collect()
}
