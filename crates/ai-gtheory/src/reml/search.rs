//! The search for the minimum on data with gaps: where it starts, and its first long steps.

use std::cell::Cell;

use ai_core::control;

use super::criterion::{Criterion, Engine, Evaluation};
use super::newton::{Limits, Minimum, Point, minimise};
use super::strata::Strata;

/// Each degree of freedom without any variance adds 1 to the slope of the deviance against the
/// logarithm of the residual.
pub(super) const UNBOUNDED_SLOPE: f64 = 0.5;

/// A rough estimate starts no lower than this share of an even split, to keep off the boundary.
const LEAST_ROUGH_SHARE: f64 = 0.01;
/// Up to this many cells, the likelihood can have more than one maximum.
const SMALL_DATA: usize = 400;
const MOST_RESTARTS: usize = 16;
/// A restart gives one term all the variance, and each other this share of an even split.
const UNFAVOURED_SHARE: f64 = 0.05;
/// Minima whose deviances differ by less than this are the same.
const SAME_DEVIANCE: f64 = 1e-7;
const MOST_LEAPS: usize = 4;
/// Less deviance than this is left to Newton's method.
const WORTH_A_LEAP: f64 = 1e-3;

/// Counts an engine's evaluations and reports them as progress.
pub(super) struct Counted<'a> {
    engine: &'a dyn Engine,
    evaluations: Cell<usize>,
}

impl<'a> Counted<'a> {
    pub fn new(engine: &'a dyn Engine) -> Self {
        Self { engine, evaluations: Cell::new(0) }
    }

    pub fn evaluations(&self) -> usize {
        self.evaluations.get()
    }
}

impl Criterion for Counted<'_> {
    fn evaluate(&self, variances: &[f64]) -> Option<Evaluation> {
        control::report("fitting variance components", self.evaluations());
        self.evaluations.set(self.evaluations() + 1);
        self.engine.evaluate(variances)
    }
}

/// Minimises from a rough estimate, else from the `even` split. Small data gets other starts too.
pub(super) fn search(
    criterion: &Counted,
    typical: &Strata,
    even: Vec<f64>,
    limits: &Limits,
    cells: usize,
) -> Option<Minimum> {
    let start = match criterion.engine.rough_estimate() {
        Some(rough) if rough.iter().all(|variance| variance.is_finite()) => rough
            .iter()
            .zip(&even)
            .map(|(rough, even)| rough.max(LEAST_ROUGH_SHARE * even))
            .collect(),
        _ => even.clone(),
    };
    let first = Point::new(criterion, start)?;
    let mut best = minimise(criterion, leap(criterion, typical, first, limits), limits);
    if cells > SMALL_DATA {
        return Some(best);
    }
    for favoured in (0..even.len()).rev().take(MOST_RESTARTS) {
        let mut lopsided: Vec<f64> = even.iter().map(|even| even * UNFAVOURED_SHARE).collect();
        lopsided[favoured] = even[favoured] * even.len() as f64;
        let Some(point) = Point::new(criterion, lopsided) else { continue };
        let other = minimise(criterion, point, limits);
        let margin =
            if other.converged && !best.converged { -SAME_DEVIANCE } else { SAME_DEVIANCE };
        if other.last.at.deviance < best.last.at.deviance - margin {
            best = other;
        }
    }
    Some(best)
}

/// Goes on under `lower` limits, if the residual's floor is what stopped `minimum`.
pub(super) fn go_below_floor(
    criterion: &Counted,
    typical: &Strata,
    minimum: Minimum,
    lower: &Limits,
) -> Minimum {
    if minimum.residual_slope() < UNBOUNDED_SLOPE {
        return minimum;
    }
    let deeper = minimise(criterion, leap(criterion, typical, minimum.last.clone(), lower), lower);
    // If there is no residual at all, the first fit has kept more digits.
    if deeper.residual_slope() < UNBOUNDED_SLOPE { deeper } else { minimum }
}

/// Jumps to the minimum of the equivalent balanced design for as long as that gains much. Unlike
/// a Newton step, it is right over several orders of magnitude.
fn leap(criterion: &Counted, typical: &Strata, mut point: Point, limits: &Limits) -> Point {
    for _ in 0..MOST_LEAPS {
        let Some(strata) = typical.equivalent(&point) else { break };
        let Some(here) = strata.evaluate(&point.variances) else { break };
        let Some(target) = strata.fit(point.variances.clone(), limits) else { break };
        if here.deviance - target.last.at.deviance < WORTH_A_LEAP {
            break;
        }
        match Point::new(criterion, target.variances) {
            Some(next) if next.at.deviance < point.at.deviance => point = next,
            _ => break,
        }
    }
    point
}
