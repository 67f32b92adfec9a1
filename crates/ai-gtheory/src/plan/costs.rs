use super::space::resizable;
use crate::{Error, FacetKind, Model, Plan};

/// A design's cost as a sum of prices, each paid once for every combination of some facets.
pub(super) struct Costs(Vec<(f64, Vec<usize>)>);

impl Costs {
    pub fn new(model: &Model, plan: &Plan) -> Result<Self, Error> {
        let objects = plan.objects.unwrap_or(1) as f64;
        if objects == 0.0 {
            return Err(Error::Invalid("a study needs at least one object".into()));
        }
        let price = |cost: f64, facets: Vec<usize>| {
            if !(0.0..=1e15).contains(&cost) {
                return Err(Error::Invalid(format!("a cost is {cost}; give one from 0 to 1e15")));
            }
            let (random, held): (Vec<usize>, _) = facets
                .into_iter()
                .partition(|&facet| model.facets[facet].kind == FacetKind::Random);
            Ok((held.iter().map(|&facet| model.facets[facet].size).product::<f64>() * cost, random))
        };
        let per_observation =
            plan.observation_cost.unwrap_or(f64::from(plan.level_costs.is_empty()));
        let (cost, facets) = price(per_observation, (0..model.facets.len()).collect())?;
        let mut prices = vec![(cost * objects, facets)];
        for (name, cost) in &plan.level_costs {
            let facet = resizable(model, name)?;
            let parents = &model.facets[facet].nested_in;
            let levels = (0..model.facets.len())
                .filter(|&other| other == facet || parents.contains(&model.facets[other].name));
            let (cost, facets) = price(*cost, levels.collect())?;
            prices.push((
                if parents.contains(&model.object) { cost * objects } else { cost },
                facets,
            ));
        }
        Ok(Self(prices))
    }

    pub fn of(&self, sizes: &[u64]) -> f64 {
        self.0
            .iter()
            .map(|(price, facets)| {
                facets.iter().fold(*price, |cost, &facet| cost * sizes[facet] as f64)
            })
            .sum()
    }

    /// Whether more of this facet costs nothing.
    pub fn is_free(&self, facet: usize) -> bool {
        !self.0.iter().any(|(price, facets)| *price > 0.0 && facets.contains(&facet))
    }
}
