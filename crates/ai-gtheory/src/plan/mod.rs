//! The D-study: projections to other sizes, and the search for the best design.

mod costs;
mod request;
mod search;
mod space;

use ai_core::{Caveat, Inference};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::costs::Costs;
pub use self::request::Plan;
use self::search::{Goal, Search, first_passing};
use self::space::{LARGEST_SIZE, Region, default_sizes, random_facets};
use crate::intervals::Intervals;
use crate::{Coefficient, Coefficients, Error, Facet, FacetKind, Model};

const MOST_PROJECTIONS: usize = 10_000;
/// Levels are spare if dropping them lowers the coefficient by less than this,
const SPARE_LOSS: f64 = 0.01;
/// and multiplies the error variance by at most this.
const SPARE_ERROR: f64 = 1.1;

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

/// The most that can be reached, when that is short of the target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ceiling {
    /// The coefficient of the best design allowed.
    pub value: f64,
    /// The facet whose bound holds it down most, if one does.
    pub facet: Option<String>,
    /// Whether it is the budget that holds it down.
    pub budget: bool,
}

/// What one more, or fewer, of a facet would do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Marginal {
    /// The facet.
    pub facet: String,
    /// The rise in the coefficient from one more level.
    pub gain: f64,
    /// The cost of that level.
    pub cost: f64,
    /// Whether the plan's bounds and budget leave room for that level.
    pub allowed: bool,
    /// The fewest levels that lose under 0.01 of the coefficient and add at most a tenth to the
    /// error variance.
    pub enough: u64,
    /// The cost saved by having only those.
    pub saving: f64,
}

/// Projects a G-study's [`Model`] to other sizes without refitting, and plans the best design.
///
/// The search is exact over whole numbers, on the point estimates. Read the interval of the
/// design that it picks: a variance estimated from three prompts may be far larger than it seems.
///
/// # Errors
///
/// Fails if the plan resizes something other than a random facet, has a target outside (0, 1),
/// cannot afford the smallest design, or asks for more than 10,000 projections.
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
    let planner = Planner { model, plan, costs: Costs::new(model, plan)? };
    let designs = space::designs(model, plan)?;
    let mut caveats = Vec::new();
    let region = space::region(model, plan, &planner.costs, &mut caveats)?;
    let (best, ceiling) = planner.choose(&region, &mut caveats)?;
    if plan.target.or(plan.budget).is_none() {
        caveats.clear();
    }

    let intervals = Intervals::new(model, inference.confidence());
    let project = |sizes: &Vec<u64>| Projection {
        sizes: random_facets(model)
            .map(|facet| (model.facets[facet].name.clone(), sizes[facet]))
            .collect(),
        cost: planner.costs.of(sizes),
        coefficients: intervals
            .coefficients(&model.weights_at(sizes).collect::<Vec<_>>(), plan.cutpoint),
    };
    let current = project(&default_sizes(model));
    let differs = |collected: &Coefficients| {
        let pairs = [Coefficient::G, Coefficient::Phi]
            .map(|which| collected.get(which).value.zip(current.coefficients.get(which).value));
        pairs
            .into_iter()
            .flatten()
            .any(|(collected, complete)| (collected - complete).abs() > 0.005)
    };
    Ok(DStudy {
        object: model.object.clone(),
        coefficient: plan.coefficient,
        target: plan.target,
        budget: plan.budget,
        collected: Some(intervals.coefficients(&model.collected_weights(), plan.cutpoint))
            .filter(differs),
        current,
        projections: designs.par_iter().with_min_len(64).map(project).collect(),
        best: best.as_ref().map(project),
        ceiling,
        marginals: planner.marginals(&region),
        caveats,
    })
}

fn check_goal(plan: &Plan) -> Result<(), Error> {
    if let Some(target) = plan.target.filter(|&target| !(target > 0.0 && target < 1.0)) {
        return Err(Error::Invalid(format!(
            "the target is {target}; give one between 0 and 1, such as 0.8"
        )));
    }
    if plan.budget.iter().chain(&plan.cutpoint).any(|value| !value.is_finite()) {
        return Err(Error::Invalid("the budget and the cut point must be finite numbers".into()));
    }
    Ok(())
}

struct Planner<'a> {
    model: &'a Model,
    plan: &'a Plan,
    costs: Costs,
}

impl Planner<'_> {
    /// The coefficient, taken as zero where no variance defines it.
    fn value(&self, sizes: &[u64]) -> f64 {
        self.plan.coefficient.of(self.model.variances(self.model.weights_at(sizes))).max(0.0)
    }

    fn choose(
        &self,
        region: &Region,
        caveats: &mut Vec<Caveat>,
    ) -> Result<(Option<Vec<u64>>, Option<Ceiling>), Error> {
        let search =
            Search { value: &|sizes| self.value(sizes), cost: &|sizes| self.costs.of(sizes) };
        let mut run = |goal: Goal| {
            let found = search.run(region, goal)?;
            if !found.proven {
                let message = "Very many designs are almost equally good, so the search stopped early. A slightly better one may exist.";
                caveats.push(Caveat::new("search_stopped", message));
            }
            Some(found.sizes)
        };
        let cheapest = self.plan.target.and_then(|target| run(Goal::Cheapest(target)));
        let ceiling = self.plan.target.filter(|_| cheapest.is_none()).map(|_| self.ceiling(region));
        let affordable = |budget: &f64| {
            cheapest.as_ref().is_some_and(|sizes| self.costs.of(sizes) <= budget * (1.0 + 1e-12))
        };
        let Some(budget) = self.plan.budget.filter(|budget| !affordable(budget)) else {
            return Ok((cheapest, ceiling));
        };
        let best = run(Goal::Best(budget)).ok_or_else(|| {
            Error::Invalid(format!(
                "the smallest design costs {} and the budget is {budget}; raise the budget",
                self.costs.of(&region.low)
            ))
        })?;
        let by_budget =
            cheapest.map(|_| Ceiling { value: self.value(&best), facet: None, budget: true });
        Ok((Some(best), ceiling.or(by_budget)))
    }

    fn ceiling(&self, region: &Region) -> Ceiling {
        let value = self.value(&region.high);
        let freed = |facet: usize| {
            let mut sizes = region.high.clone();
            sizes[facet] = u64::MAX;
            self.value(&sizes)
        };
        let bounded = random_facets(self.model)
            .filter(|&facet| region.high[facet] < LARGEST_SIZE && freed(facet) > value + 1e-9);
        let by_bound = bounded.max_by(|&a, &b| freed(a).total_cmp(&freed(b)));
        let unresizable =
            |facet: &&Facet| matches!(facet.kind, FacetKind::OnePerObject | FacetKind::Confounded);
        let facet = by_bound.map(|facet| &self.model.facets[facet]).or(self
            .model
            .facets
            .iter()
            .find(unresizable)
            .filter(|_| value > 0.0));
        Ceiling { value, facet: facet.map(|facet| facet.name.clone()), budget: false }
    }

    fn marginals(&self, region: &Region) -> Vec<Marginal> {
        let current = default_sizes(self.model);
        let (value, cost) = (self.value(&current), self.costs.of(&current));
        let odds = |value: f64| value / (1.0 - value);
        let marginal = |facet: usize| {
            let at = |size: u64| {
                let mut sizes = current.clone();
                sizes[facet] = size;
                (self.value(&sizes), self.costs.of(&sizes))
            };
            let (more_value, more_cost) = at(current[facet].saturating_add(1));
            let enough =
                first_passing(region.low[facet].min(current[facet]), current[facet], |size| {
                    at(size).0 > value - SPARE_LOSS && odds(at(size).0) * SPARE_ERROR >= odds(value)
                });
            let allowed = current[facet] < region.high[facet]
                && self.plan.budget.is_none_or(|budget| more_cost <= budget);
            let facet = self.model.facets[facet].name.clone();
            Marginal {
                facet,
                allowed,
                gain: more_value - value,
                cost: more_cost - cost,
                enough,
                saving: cost - at(enough).1,
            }
        };
        let mut marginals: Vec<Marginal> = random_facets(self.model).map(marginal).collect();
        let worth = |marginal: &Marginal| {
            if marginal.gain > 0.0 { marginal.gain / marginal.cost } else { 0.0 }
        };
        marginals.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        marginals
    }
}
