//! The best design, what stands in its way, and what each facet is worth.

use ai_core::Caveat;
use serde::{Deserialize, Serialize};

use super::costs::Costs;
use super::facets::{default_sizes, random_facets};
use super::search::{Goal, ROUNDING, Search, first_passing};
use super::space::{LARGEST_SIZE, Region};
use crate::{Error, FacetKind, Model, Plan};

/// Levels are spare if dropping them lowers the coefficient by less than this,
const SPARE_LOSS: f64 = 0.01;
/// and multiplies the error variance by at most this.
const SPARE_ERROR: f64 = 1.1;
/// A bound holds the coefficient down only if lifting it gains more than this.
const LEAST_GAIN: f64 = 1e-9;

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

/// The design chosen, if any, and what keeps it from the target.
#[derive(Default)]
pub(super) struct Choice {
    pub best: Option<Vec<u64>>,
    pub ceiling: Option<Ceiling>,
}

pub(super) struct Planner<'a> {
    pub model: &'a Model,
    pub plan: &'a Plan,
    pub costs: &'a Costs,
    pub region: &'a Region,
}

impl Planner<'_> {
    /// The coefficient, taken as zero where no variance defines it.
    fn value(&self, sizes: &[u64]) -> f64 {
        self.plan.coefficient.of(self.model.variances(self.model.weights_at(sizes))).max(0.0)
    }

    fn search(&self, goal: Goal, caveats: &mut Vec<Caveat>) -> Option<Vec<u64>> {
        let search =
            Search { value: &|sizes| self.value(sizes), cost: &|sizes| self.costs.of(sizes) };
        let found = search.run(self.region, goal)?;
        if !found.proven {
            let message = "Very many designs are almost equally good, so the search stopped early. \
                           A slightly better one may exist.";
            caveats.push(Caveat::new("search_stopped", message));
        }
        Some(found.sizes)
    }

    pub fn choose(&self, caveats: &mut Vec<Caveat>) -> Result<Choice, Error> {
        let mut choice = Choice::default();
        if let Some(target) = self.plan.target {
            choice.best = self.search(Goal::Cheapest(target), caveats);
            if choice.best.is_none() {
                choice.ceiling = Some(self.ceiling());
            }
        }
        let Some(budget) = self.plan.budget else { return Ok(choice) };
        if let Some(cheapest) = &choice.best
            && self.costs.of(cheapest) <= budget * (1.0 + ROUNDING)
        {
            return Ok(choice);
        }
        let Some(affordable) = self.search(Goal::Best(budget), caveats) else {
            return Err(Error::Invalid(format!(
                "the smallest design costs {} and the budget is {budget}; raise the budget",
                self.costs.of(&self.region.low)
            )));
        };
        if choice.best.is_some() {
            choice.ceiling =
                Some(Ceiling { value: self.value(&affordable), facet: None, budget: true });
        }
        choice.best = Some(affordable);
        Ok(choice)
    }

    fn ceiling(&self) -> Ceiling {
        let (facets, largest) = (&self.model.facets, &self.region.high);
        let value = self.value(largest);
        let freed = |facet: usize| {
            let mut sizes = largest.clone();
            sizes[facet] = u64::MAX;
            self.value(&sizes)
        };
        let mut facet = random_facets(self.model)
            .filter(|&facet| largest[facet] < LARGEST_SIZE && freed(facet) > value + LEAST_GAIN)
            .max_by(|&a, &b| freed(a).total_cmp(&freed(b)));
        if facet.is_none() && value > 0.0 {
            facet = facets.iter().position(|facet| {
                matches!(facet.kind, FacetKind::OnePerObject | FacetKind::Confounded)
            });
        }
        Ceiling { value, facet: facet.map(|facet| facets[facet].name.clone()), budget: false }
    }

    /// The best buy comes first.
    pub fn marginals(&self) -> Vec<Marginal> {
        let mut marginals: Vec<Marginal> =
            random_facets(self.model).map(|facet| self.marginal(facet)).collect();
        let worth = |marginal: &Marginal| {
            if marginal.gain > 0.0 { marginal.gain / marginal.cost } else { 0.0 }
        };
        marginals.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        marginals
    }

    fn marginal(&self, facet: usize) -> Marginal {
        let current = default_sizes(self.model);
        let (size, value, cost) = (current[facet], self.value(&current), self.costs.of(&current));
        let resized = |size: u64| {
            let mut sizes = current.clone();
            sizes[facet] = size;
            sizes
        };
        let odds = |value: f64| value / (1.0 - value);
        let enough = first_passing(self.region.low[facet].min(size), size, |fewer| {
            let lower = self.value(&resized(fewer));
            lower > value - SPARE_LOSS && odds(lower) * SPARE_ERROR >= odds(value)
        });
        let more = resized(size + 1);
        let more_cost = self.costs.of(&more);
        Marginal {
            facet: self.model.facets[facet].name.clone(),
            gain: self.value(&more) - value,
            cost: more_cost - cost,
            allowed: size < self.region.high[facet]
                && self.plan.budget.is_none_or(|budget| more_cost <= budget),
            enough,
            saving: cost - self.costs.of(&resized(enough)),
        }
    }
}
