//! What a design costs.

use super::facets::resizable;
use crate::{Error, FacetKind, Model, Plan};

/// Far above any real price, and low enough that no design's cost overflows.
const HIGHEST_PRICE: f64 = 1e15;

/// An amount that is paid once for every combination of the levels of some random facets.
struct Price {
    amount: f64,
    facets: Vec<usize>,
}

impl Price {
    /// The facets that cannot be resized are paid for at their observed size.
    fn new(model: &Model, cost: f64, facets: impl Iterator<Item = usize>) -> Result<Self, Error> {
        if !(0.0..=HIGHEST_PRICE).contains(&cost) {
            return Err(Error::Invalid(format!(
                "a cost is {cost}; give one from 0 to {HIGHEST_PRICE:e}"
            )));
        }
        let (random, held): (Vec<usize>, _) =
            facets.partition(|&facet| model.facets[facet].kind == FacetKind::Random);
        let levels: f64 = held.iter().map(|&facet| model.facets[facet].size).product();
        Ok(Self { amount: levels * cost, facets: random })
    }

    fn of(&self, sizes: &[u64]) -> f64 {
        self.facets.iter().fold(self.amount, |cost, &facet| cost * sizes[facet] as f64)
    }
}

/// A design's cost, as a sum of prices.
pub(super) struct Costs(Vec<Price>);

impl Costs {
    pub fn new(model: &Model, plan: &Plan) -> Result<Self, Error> {
        let objects = plan.objects.unwrap_or(1) as f64;
        if objects == 0.0 {
            return Err(Error::Invalid("a study needs at least one object".into()));
        }
        let usual = if plan.level_costs.is_empty() { 1.0 } else { 0.0 };
        let mut per_observation =
            Price::new(model, plan.observation_cost.unwrap_or(usual), 0..model.facets.len())?;
        per_observation.amount *= objects;
        let mut prices = vec![per_observation];
        for (name, cost) in &plan.level_costs {
            let facet = resizable(model, name)?;
            let parents = &model.facets[facet].nested_in;
            let levels = (0..model.facets.len())
                .filter(|&other| other == facet || parents.contains(&model.facets[other].name));
            let mut price = Price::new(model, *cost, levels)?;
            if parents.contains(&model.object) {
                price.amount *= objects;
            }
            prices.push(price);
        }
        Ok(Self(prices))
    }

    pub fn of(&self, sizes: &[u64]) -> f64 {
        self.0.iter().map(|price| price.of(sizes)).sum()
    }

    /// Whether more of this facet costs nothing.
    pub fn is_free(&self, facet: usize) -> bool {
        !self.0.iter().any(|price| price.amount > 0.0 && price.facets.contains(&facet))
    }
}
