//! Restricted maximum likelihood for a mean plus random intercepts. `docs/methods.md` has the algebra.

mod criterion;
mod dense;
mod grid;
mod newton;
mod sparse;
mod strata;

use std::cell::Cell;

use ai_core::control;
use ai_core::summary::variance;
use serde::{Deserialize, Serialize};

pub(crate) use self::criterion::Prediction;
use self::criterion::{Criterion, Engine, Evaluation};
use self::grid::{Grid, GridCost};
use self::newton::{Limits, Minimum, Point, minimise};
use self::sparse::Equations;
pub(crate) use self::strata::Strata;
use crate::Error;
use crate::structure::{Census, Layout, Mask};

/// The most memory that a solver may ask for.
const MEMORY_LIMIT: f64 = 8e9;

/// Why a solver cannot have this much memory, if it cannot.
fn shortage(bytes: f64) -> Option<String> {
    if bytes <= MEMORY_LIMIT {
        return ai_core::memory::shortage(bytes);
    }
    Some(format!("needs about {:.0} GB and the limit is {:.0} GB", bytes / 1e9, MEMORY_LIMIT / 1e9))
}

/// Each degree of freedom without any variance adds 1 to the slope of the deviance against the
/// logarithm of the residual.
const UNBOUNDED_SLOPE: f64 = 0.5;

/// A way to compute the REML fit. All are exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Solver {
    /// The mean squares of a complete grid, corrected for whatever cells are missing.
    Grid,
    /// Sparse mixed-model equations, for designs in which most cells are empty.
    Sparse,
}

/// A fit, in standardised units.
pub(crate) struct Fit {
    pub variances: Vec<f64>,
    /// `None` when the model leaves no residual, so that the likelihood has no maximum.
    pub deviance: Option<f64>,
    pub converged: bool,
    /// The passes made over the data.
    pub evaluations: usize,
    pub solver: Solver,
    /// The balanced design that carries the same information.
    pub strata: Strata,
    pub prediction: Prediction,
}

impl Fit {
    /// A term's mean square. It differs from its expectation only if some component is at zero.
    pub fn mean_square(&self, term: usize) -> f64 {
        let expected = self.strata.expectations(&self.variances)[term];
        let at_boundary = self.variances.contains(&0.0) && expected > 0.0;
        if at_boundary {
            self.strata.sums_of_squares[term] / self.strata.df[term]
        } else {
            expected
        }
    }
}

pub(crate) fn fit(
    layout: &Layout,
    census: &Census,
    terms: &[Mask],
    solver: Option<Solver>,
) -> Result<Fit, Error> {
    let first = fit_once(layout, census, terms, solver);
    let stalled = first.as_ref().map_or_else(
        |error| *error == Error::Singular,
        |fit| !fit.converged && fit.solver == Solver::Grid,
    );
    if !stalled || solver.is_some() {
        return first;
    }
    // The sparse equations keep their precision when the residual is tiny; the grid's do not.
    fit_once(layout, census, terms, Some(Solver::Sparse)).or(first)
}

fn fit_once(
    layout: &Layout,
    census: &Census,
    terms: &[Mask],
    solver: Option<Solver>,
) -> Result<Fit, Error> {
    let cells = layout.keys.len() as f64;
    let total = variance(&layout.scores);
    let start = vec![total / terms.len() as f64; terms.len()];
    let typical = Strata::typical(terms, census);
    if total == 0.0 {
        let prediction = Prediction { mean: 0.0, pulls: vec![0.0; layout.objects.len()] };
        return Ok(Fit {
            variances: start,
            deviance: None,
            converged: true,
            evaluations: 0,
            solver: Solver::Grid,
            strata: typical,
            prediction,
        });
    }

    let (solver, engine, mean_squares) = choose_engine(layout, census, terms, solver)?;
    let counted = Counted { engine: engine.as_ref(), evaluations: Cell::new(0) };
    let limits = |floor: f64| Limits { residual_floor: floor * total, tolerance: 1e-14 * cells };
    let minimum = match &mean_squares {
        Some(strata) => strata.fit(start, &limits(1e-26)),
        // With gaps the equations lose digits as the residual shrinks, so go only as low as needed.
        None => {
            search(&counted, &typical, start, &limits(1e-6), layout.keys.len()).map(|minimum| {
                if minimum.residual_slope() < UNBOUNDED_SLOPE {
                    return minimum;
                }
                let deeper = minimise(
                    &counted,
                    leap(&counted, &typical, minimum.last.clone(), &limits(1e-11)),
                    &limits(1e-11),
                );
                // If there is no residual at all, the first fit has kept more digits.
                if deeper.residual_slope() < UNBOUNDED_SLOPE { deeper } else { minimum }
            })
        }
    };
    let minimum = minimum.ok_or(Error::Singular)?;
    let slope = minimum.residual_slope();
    let Minimum { last, mut variances, converged, at_floor } = minimum;
    if at_floor {
        let floor = variances[terms.len() - 1];
        variances
            .iter_mut()
            .filter(|variance| **variance <= floor)
            .for_each(|variance| *variance = 0.0);
    }
    let constant = (cells - 1.0) * std::f64::consts::TAU.ln()
        + if mean_squares.is_some() { cells.ln() } else { 0.0 };
    Ok(Fit {
        variances,
        deviance: (slope < UNBOUNDED_SLOPE).then_some(last.at.deviance - slope + constant),
        converged,
        evaluations: counted.evaluations.get().max(1),
        solver,
        strata: typical.equivalent(&last).ok_or(Error::Singular)?,
        prediction: engine.predict(&last.variances, &last.at),
    })
}

type Chosen<'a> = (Solver, Box<dyn Engine + 'a>, Option<Strata>);

/// The cheaper engine, with the mean squares if the data is balanced.
fn choose_engine<'a>(
    layout: &'a Layout,
    census: &Census,
    terms: &[Mask],
    wanted: Option<Solver>,
) -> Result<Chosen<'a>, Error> {
    let grid = GridCost::cheapest(layout)
        .filter(|cost| wanted != Some(Solver::Sparse) && shortage(cost.bytes).is_none());
    let on_grid = |cost: GridCost| -> Chosen<'a> {
        let grid = Grid::new(layout, terms, cost.block_axis);
        let mean_squares = grid.mean_squares();
        (Solver::Grid, Box::new(grid), mean_squares)
    };
    match grid {
        Some(cost)
            if wanted.is_some()
                || layout.is_complete()
                || cost.flops <= Equations::flops(layout, census, terms) =>
        {
            Ok(on_grid(cost))
        }
        None if wanted == Some(Solver::Grid) => Err(Error::TooLarge(
            "too many cells are empty for the grid solver; use the sparse one".into(),
        )),
        _ => match Equations::new(layout, census, terms) {
            Ok(equations) => Ok((Solver::Sparse, Box::new(equations), None)),
            Err(error) => grid.map(on_grid).ok_or(error),
        },
    }
}

/// Minimises from `start`, and on small data from other starts too, since there the likelihood
/// can have more than one maximum.
fn search(
    criterion: &Counted,
    typical: &Strata,
    start: Vec<f64>,
    limits: &Limits,
    cells: usize,
) -> Option<Minimum> {
    const SMALL_DATA: usize = 400;
    let rough = criterion
        .engine
        .rough_estimate()
        .filter(|rough| rough.iter().all(|variance| variance.is_finite()));
    let rough = rough.map(|rough| {
        rough.iter().zip(&start).map(|(rough, even)| rough.max(0.01 * even)).collect()
    });
    let first = Point::new(criterion, rough.unwrap_or_else(|| start.clone()))?;
    let mut best = minimise(criterion, leap(criterion, typical, first, limits), limits);
    let restarts = if cells <= SMALL_DATA { start.len().min(16) } else { 0 };
    for favoured in (0..start.len()).rev().take(restarts) {
        let lopsided = start
            .iter()
            .enumerate()
            .map(|(term, even)| even * if term == favoured { start.len() as f64 } else { 0.05 });
        let Some(point) = Point::new(criterion, lopsided.collect()) else { continue };
        let other = minimise(criterion, point, limits);
        let margin = if other.converged && !best.converged { -1e-7 } else { 1e-7 };
        if other.last.at.deviance < best.last.at.deviance - margin {
            best = other;
        }
    }
    Some(best)
}

/// Jumps to the minimum of the equivalent balanced design for as long as that gains much. Unlike
/// a Newton step, it is right over several orders of magnitude.
fn leap(criterion: &Counted, typical: &Strata, mut point: Point, limits: &Limits) -> Point {
    for _ in 0..4 {
        let Some(strata) = typical.equivalent(&point) else { break };
        let Some((here, target)) =
            strata.evaluate(&point.variances).zip(strata.fit(point.variances.clone(), limits))
        else {
            break;
        };
        if here.deviance - target.last.at.deviance < 1e-3 {
            break;
        }
        match Point::new(criterion, target.variances) {
            Some(next) if next.at.deviance < point.at.deviance => point = next,
            _ => break,
        }
    }
    point
}

/// Counts an engine's evaluations and reports them as progress.
struct Counted<'a> {
    engine: &'a dyn Engine,
    evaluations: Cell<usize>,
}

impl Criterion for Counted<'_> {
    fn evaluate(&self, variances: &[f64]) -> Option<Evaluation> {
        control::report(
            "fitting variance components",
            self.evaluations.replace(self.evaluations.get() + 1),
        );
        self.engine.evaluate(variances)
    }
}
