//! Restricted maximum likelihood for a mean plus random intercepts. `docs/methods.md` has the algebra.

mod criterion;
mod dense;
mod grid;
mod newton;
mod search;
mod sparse;
mod strata;

use ai_core::summary::variance;
use serde::{Deserialize, Serialize};

use self::criterion::Engine;
pub(crate) use self::criterion::Prediction;
use self::grid::{Grid, GridCost};
use self::newton::{Limits, Minimum};
use self::search::{Counted, UNBOUNDED_SLOPE, go_below_floor, search};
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

/// The search ends when a step promises less deviance than this for each cell.
const TOLERANCE: f64 = 1e-14;
/// The least residual, as a share of the total variance, for mean squares, which keep every digit.
const BALANCED_FLOOR: f64 = 1e-26;
/// With gaps the equations lose digits as the residual shrinks, so the search first stops here,
const FIRST_FLOOR: f64 = 1e-6;
/// and goes on to here only if the residual wants to be smaller.
const SECOND_FLOOR: f64 = 1e-11;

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
    let stalled = match &first {
        Ok(fit) => !fit.converged && fit.solver == Solver::Grid,
        Err(error) => *error == Error::Singular,
    };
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

    let Chosen { solver, engine, mean_squares } = choose_engine(layout, census, terms, solver)?;
    let counted = Counted::new(engine.as_ref());
    let limits =
        |floor: f64| Limits { residual_floor: floor * total, tolerance: TOLERANCE * cells };
    let minimum = match &mean_squares {
        Some(strata) => strata.fit(start, &limits(BALANCED_FLOOR)),
        None => search(&counted, &typical, start, &limits(FIRST_FLOOR), layout.keys.len())
            .map(|minimum| go_below_floor(&counted, &typical, minimum, &limits(SECOND_FLOOR))),
    };
    let minimum = minimum.ok_or(Error::Singular)?;
    let slope = minimum.residual_slope();
    let Minimum { last, mut variances, converged, at_floor } = minimum;
    if at_floor {
        let floor = variances[terms.len() - 1];
        for variance in &mut variances {
            if *variance <= floor {
                *variance = 0.0;
            }
        }
    }
    let constant = (cells - 1.0) * std::f64::consts::TAU.ln()
        + if mean_squares.is_some() { cells.ln() } else { 0.0 };
    Ok(Fit {
        variances,
        deviance: (slope < UNBOUNDED_SLOPE).then_some(last.at.deviance - slope + constant),
        converged,
        evaluations: counted.evaluations().max(1),
        solver,
        strata: typical.equivalent(&last).ok_or(Error::Singular)?,
        prediction: engine.predict(&last.variances, &last.at),
    })
}

struct Chosen<'a> {
    solver: Solver,
    engine: Box<dyn Engine + 'a>,
    /// If the data is balanced.
    mean_squares: Option<Strata>,
}

/// The cheaper engine, unless one is `wanted`.
fn choose_engine<'a>(
    layout: &'a Layout,
    census: &Census,
    terms: &[Mask],
    wanted: Option<Solver>,
) -> Result<Chosen<'a>, Error> {
    let grid = match wanted {
        Some(Solver::Sparse) => None,
        _ => GridCost::cheapest(layout).filter(|cost| shortage(cost.bytes).is_none()),
    };
    let on_grid = |cost: GridCost| -> Chosen<'a> {
        let grid = Grid::new(layout, terms, cost.block_axis);
        let mean_squares = grid.mean_squares();
        Chosen { solver: Solver::Grid, engine: Box::new(grid), mean_squares }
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
            Ok(equations) => Ok(Chosen {
                solver: Solver::Sparse,
                engine: Box::new(equations),
                mean_squares: None,
            }),
            Err(error) => grid.map(on_grid).ok_or(error),
        },
    }
}
