//! The D-study: projections to other sizes, and the search for the best design.

mod costs;
mod facets;
mod planner;
mod request;
mod search;
mod space;

use ai_core::{Caveat, Inference, control};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::costs::Costs;
use self::facets::{default_sizes, random_facets};
pub use self::planner::{Ceiling, Marginal};
use self::planner::{Choice, Planner};
pub use self::request::Plan;
use crate::intervals::Intervals;
use crate::{Coefficient, Coefficients, Error, Model};

/// Gaps that move G and Phi by no more than this do not show at two decimals.
const VISIBLE_DIFFERENCE: f64 = 0.005;

/// How dependable other designs would be, and which is best.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DStudy {
    /// The object of measurement.
    pub object: String,
    /// The coefficient that `best`, `ceiling` and `marginals` are about.
    pub coefficient: Coefficient,
    /// The value asked for.
    pub target: Option<f64>,
    /// The cost allowed.
    pub budget: Option<f64>,
    /// The observed sizes, without any gaps.
    pub current: Projection,
    /// The coefficients of the data as it was collected, if gaps make them differ from `current`.
    pub collected: Option<Coefficients>,
    /// The designs asked for.
    pub projections: Vec<Projection>,
    /// The cheapest design that reaches the target, or the best within the budget.
    pub best: Option<Projection>,
    /// What stands in the way, if the target cannot be reached.
    pub ceiling: Option<Ceiling>,
    /// What each facet is worth at the current design, the best buy first.
    pub marginals: Vec<Marginal>,
    /// Reasons to read the plan with care.
    pub caveats: Vec<Caveat>,
}

/// One design and its dependability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Projection {
    /// The size of each random facet.
    pub sizes: IndexMap<String, u64>,
    /// What it costs.
    pub cost: f64,
    /// G, Phi and the rest.
    #[serde(flatten)]
    pub coefficients: Coefficients,
}

/// Projects a G-study's [`Model`] to other sizes without refitting, and plans the best design.
///
/// The search is exact over whole numbers, on the point estimates. Read the interval of the
/// design that it picks: a variance estimated from three prompts may be far larger than it seems.
///
/// # Errors
///
/// Fails if the plan resizes something other than a random facet, has a target outside (0, 1),
/// cannot afford the smallest design, or asks for more than 10,000 projections. Fails too on a
/// saved model that was damaged.
///
/// # Example
///
/// ```
/// use ai_gtheory::{Coefficient, Design, Factor, Inference, Plan, dstudy, gstudy};
///
/// let scores = [9., 2., 5., 8., 6., 1., 3., 2., 8., 4., 6., 8.];
/// let case = Factor::from_labels((0..12).map(|row| row / 4));
/// let judge = Factor::from_labels((0..12).map(|row| row % 4));
/// let inference = Inference::default();
/// let study = gstudy(&scores, &Design::new("case", &case).facet("judge", &judge), &inference)?;
/// let plan = dstudy(&study.model, &Plan::new().target(Coefficient::Phi, 0.8), &inference)?;
/// assert_eq!(plan.best.unwrap().sizes["judge"], 8);
/// # Ok::<(), ai_gtheory::Error>(())
/// ```
pub fn dstudy(model: &Model, plan: &Plan, inference: &Inference) -> Result<DStudy, Error> {
    model.check()?;
    check_goal(plan)?;
    let costs = Costs::new(model, plan)?;
    let designs = space::designs(model, plan)?;
    let mut caveats = Vec::new();
    let region = space::region(model, plan, &costs, &mut caveats)?;
    let planner = Planner { model, plan, costs: &costs, region: &region };
    let Choice { best, ceiling } = planner.choose(&mut caveats)?;
    if plan.target.or(plan.budget).is_none() {
        caveats.clear();
    }

    let intervals = Intervals::new(model, inference.confidence());
    let project = |sizes: &Vec<u64>| {
        control::checkpoint();
        let weights: Vec<_> = model.weights_at(sizes).collect();
        let named_size = |facet: usize| (model.facets[facet].name.clone(), sizes[facet]);
        Projection {
            sizes: random_facets(model).map(named_size).collect(),
            cost: costs.of(sizes),
            coefficients: intervals.coefficients(&weights, plan.cutpoint),
        }
    };
    let current = project(&default_sizes(model));
    let collected = intervals.coefficients(&model.collected_weights(), plan.cutpoint);
    Ok(DStudy {
        object: model.object.clone(),
        coefficient: plan.coefficient,
        target: plan.target,
        budget: plan.budget,
        collected: differ(&collected, &current.coefficients).then_some(collected),
        current,
        projections: designs.par_iter().with_min_len(64).map(project).collect(),
        best: best.as_ref().map(project),
        ceiling,
        marginals: planner.marginals(),
        caveats,
    })
}

fn differ(first: &Coefficients, second: &Coefficients) -> bool {
    [Coefficient::G, Coefficient::Phi].into_iter().any(|which| {
        match (first.get(which).value, second.get(which).value) {
            (Some(first), Some(second)) => (first - second).abs() > VISIBLE_DIFFERENCE,
            _ => false,
        }
    })
}

fn check_goal(plan: &Plan) -> Result<(), Error> {
    if let Some(target) = plan.target
        && !(target > 0.0 && target < 1.0)
    {
        return Err(Error::Invalid(format!(
            "the target is {target}; give one between 0 and 1, such as 0.8"
        )));
    }
    if plan.budget.iter().chain(&plan.cutpoint).any(|value| !value.is_finite()) {
        return Err(Error::Invalid("the budget and the cut point must be finite numbers".into()));
    }
    Ok(())
}
